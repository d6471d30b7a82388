//! Pictures of a page.

use crate::locator::Target;

choices! {
    ImageFormat { Png = "png", Jpeg = "jpeg" }
    Paper { Letter = "letter", Legal = "legal", Tabloid = "tabloid", A3 = "a3", A4 = "a4", A5 = "a5" }
}

family! {
    "capture";

    /// Take a picture of the viewport, the whole page or one element.
    "take_screenshot" => TakeScreenshot with target: Target {
        /// Capture the whole page, not only the viewport.
        full_page: bool = false,
        /// The image format.
        format: ImageFormat = "jpeg",
        /// JPEG quality.
        quality: u32 [10..=100] = 85,
        /// Draw each control's ref on it.
        annotate: bool = false,
        /// Save it at full size in the artifact folder, and return its path.
        save: bool = false,
        /// A name in the artifact folder. Implies save, and png if it ends so.
        filename: Option<String> [1..=200],
    }
    scope: Tab, effect: Read, example: {"fullPage": true};

    /// Start to film your actions and routine runs as an animated GIF video, with clicks marked and secrets hidden.
    "start_video" => StartVideo {
        /// A name in the artifact folder, ending in .gif.
        filename: Option<String> [1..=200],
    }
    scope: Browser, effect: Configure, example: {"filename": "checkout.gif"};

    /// End the video, and save it as a GIF file.
    "stop_video" => StopVideo {}
    scope: Browser, effect: Configure, timeout_ms: 180_000, example: {};

    /// Read the text in a picture of the page by OCR, as on a canvas or an image. It needs tesseract installed.
    "ocr_screenshot" => OcrScreenshot with target: Target {
        /// Read the whole page, not only the viewport.
        full_page: bool = false,
        /// tesseract's languages, such as eng+deu.
        language: String [1..=100] = "eng",
    }
    scope: Tab, effect: Read, timeout_ms: 60_000, example: {"selector": "canvas"};

    /// Print the page to a PDF file.
    "print_to_pdf" => PrintToPdf {
        /// Turn the paper sideways.
        landscape: bool = false,
        /// Scale the page.
        scale: f64 [0.1..=2] = 1,
        /// The paper. Wins over its width and height.
        format: Option<Paper>,
        /// Inches.
        paper_width: f64 [0.1..=200] = 8.5,
        /// Inches.
        paper_height: f64 [0.1..=200] = 11,
        /// Inches.
        margin_top: f64 [0..=100] = 0.4,
        /// Inches.
        margin_bottom: f64 [0..=100] = 0.4,
        /// Inches.
        margin_left: f64 [0..=100] = 0.4,
        /// Inches.
        margin_right: f64 [0..=100] = 0.4,
        /// Such as 1-3, 5.
        page_ranges: Option<String> [0..=1000],
        /// Print backgrounds.
        print_background: bool = true,
        /// Print the title, address, date and page numbers.
        display_header_footer: bool = false,
        /// A name in the artifact folder.
        filename: Option<String> [1..=200],
    }
    scope: Tab, effect: Read, timeout_ms: 60_000, example: {"format": "a4"};
}
