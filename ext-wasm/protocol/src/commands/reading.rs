//! A page as something to read.

choices! {
    ContentFormat { FitMarkdown = "fit_markdown", Markdown = "markdown", Text = "text", Html = "html" }
    ContentDepth { Main = "main", Full = "full", Slim = "slim", None = "none" }
}

fields! {
    /// A stretch of a long text.
    Paging {
        /// Start at this character.
        offset: usize [0..=100_000_000] = 0,
        /// The most characters to return.
        max_chars: Option<usize> as "max_chars" [1..=10_000_000],
        /// The same as max_chars.
        most: Option<usize> as "maxChars" [1..=10_000_000],
    }
}

family! {
    "reading";

    /// Read the page's article or whole text as Markdown, plain text or HTML, 40,000 characters at a time.
    "get_page_content" => GetPageContent with paging: Paging {
        /// fit_markdown is the main content alone.
        format: ContentFormat = "fit_markdown",
        /// The main content, the full page, the first 2,000 characters of the main content, or nothing.
        content_depth: Option<ContentDepth> as "content_depth",
        /// Leave images out of Markdown.
        strip_images: bool as "strip_images" = true,
    }
    scope: Tab, effect: Read, example: {"format": "fit_markdown"};

    /// Read one section of the page as Markdown, by its heading or a selector, 10,000 characters at a time.
    "read_content" => ReadContent with paging: Paging {
        /// The section's heading, in any case.
        heading: Option<String> [1..=1000],
        /// A CSS selector. Every match is read.
        selector: Option<String> [1..=1000],
    }
    scope: Tab, effect: Read, example: {"heading": "Installation"};

    /// Read a PDF as text, 40,000 characters at a time: the one that the tab shows or embeds, an address, or a file.
    "read_pdf" => ReadPdf with paging: Paging {
        /// Its address, which is loaded with the site's cookies.
        url: Option<String> [1..=100_000],
        /// The path of a download, or of another local file.
        path: Option<String> [1..=4096],
    }
    scope: Tab, effect: Read, timeout_ms: 55_000, example: {"url": "https://example.com/invoice.pdf"};

    /// List all links, images and forms that the page shows.
    "list_resources" => ListResources {}
    scope: Tab, effect: Read, example: {};
}
