//! Drawing on a page, for a person to see.

use crate::locator::Target;

family! {
    "visual";

    /// Draw a lasting coloured box over an element. Without an element, remove it.
    "highlight_element" => HighlightElement with target: Target {
        /// RRGGBB or RRGGBBAA.
        color: String [6..=9] = "#6FA8DC",
    }
    scope: Tab, effect: Configure, example: {"selector": "h1"};

    /// Flash the regions that shift.
    "show_layout_shifts" => ShowLayoutShifts {
        /// On or off.
        enabled: bool,
    }
    scope: Tab, effect: Configure, example: {"enabled": true};

    /// Flash the regions that repaint.
    "show_paint_rects" => ShowPaintRects {
        /// On or off.
        enabled: bool,
    }
    scope: Tab, effect: Configure, example: {"enabled": true};

    /// Show the tab and let the person point at elements, for their refs and verified selectors. Escape cancels.
    "pick_element" => PickElement {
        /// Collect elements until Enter, and generalise them to a list.
        multiple: bool = false,
        /// What to ask the person for.
        label: Option<String> [0..=200],
    }
    scope: Tab, effect: Configure, timeout_ms: 120_000, example: {"label": "Click the price"};

    /// End a waiting pick_element.
    "cancel_picker" => CancelPicker {}
    scope: Tab, effect: Configure, example: {};
}
