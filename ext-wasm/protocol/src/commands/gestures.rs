//! Input at a lower level than a control's value: the mouse, the selection, pastes and drops.

use super::interaction::Button;
use super::shared::{Acting, At, Labelled, Modifiers};
use crate::locator::Target;

fields! {
    /// What a paste or a drop carries.
    Cargo {
        /// Plain text.
        text: Option<String> [1..=1_000_000],
        /// HTML. Scripts are taken out.
        html: Option<String> [1..=1_000_000],
        /// Paths of local files. A drop also takes folders.
        files: Option<Vec<String>> [1..=100],
    }
}

family! {
    "gestures";

    /// Move the mouse pointer to a point or an element, with any button that is held down.
    "browser_mouse_move" => MouseMove with target: Target, at: At, acting: Acting {
        /// How many moves to make on the way.
        steps: u32 [1..=100] = 1,
        /// Keys to hold.
        modifiers: Modifiers = {},
    }
    scope: Tab, effect: Input, example: {"x": 200, "y": 120};

    /// Press a mouse button and keep it down: at a point, on an element, or else where the pointer is.
    "browser_mouse_down" => MouseDown with target: Target, at: At, acting: Acting {
        /// The mouse button.
        button: Button = "left",
        /// Keys to hold.
        modifiers: Modifiers = {},
    }
    scope: Tab, effect: Input, example: {"x": 200, "y": 120};

    /// Release the mouse button that is held down: at a point, on an element, or else where the pointer is.
    "browser_mouse_up" => MouseUp with target: Target, at: At, acting: Acting {
        /// Keys to hold.
        modifiers: Modifiers = {},
    }
    scope: Tab, effect: Input, example: {};

    /// Turn the mouse wheel over a point or an element, as to zoom a map or move a canvas.
    "browser_mouse_wheel" => MouseWheel with target: Target, at: At, acting: Acting {
        /// Pixels to the right.
        delta_x: f64 [-100_000..=100_000] = 0,
        /// Pixels down.
        delta_y: f64 [-100_000..=100_000] = 0,
        /// Keys to hold.
        modifiers: Modifiers = {},
    }
    scope: Tab, effect: Input, example: {"x": 200, "y": 120, "deltaY": 120};

    /// Select (highlight) some text in an element, a field or the page, as before making it bold or copying it.
    "browser_select_text" => SelectText with field: Labelled, acting: Acting {
        /// The text to select. Without it, all of the element's text is selected.
        text: Option<String> [1..=100_000],
        /// Which one, from 0, if the text occurs several times.
        index: Option<usize>,
    }
    scope: Tab, effect: Input, example: {"label": "Message", "text": "today"};

    /// Paste text, HTML or files into an element, or else into what has the focus. The clipboard is left alone.
    "browser_paste" => Paste with field: Labelled, cargo: Cargo, acting: Acting {}
    scope: Tab, effect: Input, example: {"label": "Message", "html": "<b>Due</b> today"};

    /// Drop text, HTML, files or folders on an element or a point, as if dragged in from another program.
    "browser_drop" => DropOn with field: Labelled, at: At, cargo: Cargo, acting: Acting {}
    scope: Tab, effect: Input, example: {"ref": "e3", "files": ["/tmp/receipt.pdf"]};

    /// Read the text that this client's last action to copy something, such as a click on a Copy button, put on the
    /// clipboard. The system's clipboard is never read.
    "get_clipboard" => GetClipboard {}
    scope: Tab, effect: Read, example: {};
}
