//! Acting on a page.

use std::collections::BTreeMap;

use super::shared::{Acting, At, Budget, Labelled, Modifiers};
use crate::args::Scalar;
use crate::locator::Target;

choices! {
    Button { Left = "left", Right = "right", Middle = "middle" }
    FieldType { Textbox = "textbox", Searchbox = "searchbox", Checkbox = "checkbox", Radio = "radio", Combobox = "combobox" }
}

fields! {
    FormField with field: Labelled {
        /// The text, option, number or ISO date, or true or false for a checkbox.
        value: Scalar,
        /// Not needed: the page says what kind of field it is.
        r#type: Option<FieldType>,
    }
}

family! {
    "interaction";

    /// Go to a URL, wait until the page has loaded its content, and return a snapshot. Opens a tab if there is no
    /// current one.
    "browser_navigate" => Navigate with acting: Acting, budget: Budget {
        /// An http(s) address.
        url: String [1..=100_000],
    }
    scope: TabOrNew, effect: Input, timeout_ms: 40_000, example: {"url": "https://example.com"};

    /// Go back to the previous page in the tab's history.
    "browser_go_back" => GoBack with acting: Acting, budget: Budget {}
    scope: Tab, effect: Input, timeout_ms: 40_000, example: {};

    /// Go forward to the next page in the tab's history.
    "browser_go_forward" => GoForward with acting: Acting, budget: Budget {}
    scope: Tab, effect: Input, timeout_ms: 40_000, example: {};

    /// Reload the page.
    "browser_reload" => Reload with acting: Acting, budget: Budget {
        /// Fetch everything again, bypassing the cache.
        ignore_cache: bool = false,
        /// If the page is the answer to a form, send that form again. It repeats what the form did, such as an order.
        resend: bool = false,
    }
    scope: Tab, effect: Input, timeout_ms: 40_000, example: {};

    /// Click an element once it is visible, still, enabled and uncovered, or click a point. Returns what the click
    /// caused and what changed.
    "browser_click" => Click with target: Target, at: At, acting: Acting {
        /// The mouse button.
        button: Button = "left",
        /// Keys to hold.
        modifiers: Modifiers = {},
        /// Keep the button down for this long.
        hold_ms: u32 [0..=20_000] = 0,
    }
    scope: Tab, effect: Input, example: {"ref": "e3"};

    /// Double-click an element or a point.
    "browser_double_click" => DoubleClick with target: Target, at: At, acting: Acting {}
    scope: Tab, effect: Input, example: {"ref": "e3"};

    /// Type text into a field, an editor or a terminal, or else into what has the focus, and read it back. Fails if the
    /// page holds another value.
    "browser_type" => Type with field: Labelled, acting: Acting {
        /// The text to type. {{secret:NAME}} types a secret that the person has stored: see get_capabilities.
        text: String,
        /// Replace what the field holds instead of adding to it.
        clear_first: bool = false,
        /// Press a key for every character, even if the page does not listen to keys.
        slowly: bool = false,
        /// Press Enter afterwards.
        submit: bool = false,
        /// Keys to hold.
        modifiers: Modifiers = {},
    }
    scope: Tab, effect: Input, example: {"label": "Search", "text": "lamp", "submit": true};

    /// Press and release a keyboard key or shortcut, in the focused element or the one named.
    "browser_press_key" => PressKey with target: Target, acting: Acting {
        /// A character, a key name such as Enter, Escape, ArrowDown or Space, or a chord such as ControlOrMeta+a.
        key: String [1..=50],
        /// Keys to hold.
        modifiers: Modifiers = {},
        /// Keep the key down for this long.
        hold_ms: u32 [0..=20_000] = 0,
    }
    scope: Tab, effect: Input, example: {"key": "Escape"};

    /// Move the mouse pointer onto an element, as for a menu or a tooltip.
    "browser_hover" => Hover with target: Target, at: At, acting: Acting {
        /// Keys to hold.
        modifiers: Modifiers = {},
    }
    scope: Tab, effect: Input, example: {"text": "Account"};

    /// Give an element the keyboard focus.
    "browser_focus" => Focus with target: Target, acting: Acting {}
    scope: Tab, effect: Input, example: {"ref": "e3"};

    /// Tick or untick a checkbox, radio button or switch. Does nothing if it is already so.
    "browser_check" => Check with target: Target, acting: Acting {
        /// The state wanted.
        checked: bool = true,
    }
    scope: Tab, effect: Input, example: {"text": "Gift wrap"};

    /// Choose an option of a select or an ARIA dropdown. Given no option, list them.
    "browser_select_option" => SelectOption with target: Target, acting: Acting {
        /// The option's value, or else its label.
        value: Option<Scalar> [0..=1000],
        /// Several options, for a list that takes more than one.
        values: Option<Vec<Scalar>> [0..=1000],
        /// The option's label.
        label: Option<String> [0..=1000],
        /// The option's position, from 0.
        index: Option<usize>,
    }
    scope: Tab, effect: Input, example: {"ref": "e3", "value": "Portugal"};

    /// Fill several form fields in one call: text, dropdowns, checkboxes, radio buttons, sliders and dates. If one
    /// misses, the rest are still filled, and the call fails and says which.
    "browser_fill_form" => FillForm with acting: Acting {
        /// Each field by ref, selector or label, with its value.
        fields: Vec<FormField> [1..=200],
    }
    scope: Tab, effect: Input, timeout_ms: 55_000, example: {"fields": [{"label": "Email", "value": "ada@example.com"}]};

    /// Scroll the page or an element by an offset, or, given no offset, bring an element into view.
    "browser_scroll" => Scroll with target: Target, acting: Acting {
        /// Pixels to the right.
        delta_x: f64 [-10_000_000..=10_000_000] = 0,
        /// Pixels down.
        delta_y: f64 [-10_000_000..=10_000_000] = 0,
    }
    scope: Tab, effect: Input, example: {"deltaY": 600};

    /// Drag from an element or a point, to another or by an offset, by mouse or by HTML drag and drop.
    "browser_drag" => Drag with acting: Acting {
        /// The ref of the element to drag.
        ref_from: Option<String> [1..=40],
        /// The ref of the element to drop on.
        ref_to: Option<String> [1..=40],
        /// A CSS selector for the element to drag.
        from: Option<String> [1..=1000],
        /// A CSS selector for the element to drop on.
        to: Option<String> [1..=1000],
        /// The text of the element to drag.
        text_from: Option<String> [1..=1000],
        /// The text of the element to drop on.
        text_to: Option<String> [1..=1000],
        /// CSS pixels from the viewport's left edge, instead of an element to drag.
        from_x: Option<f64> [0..=100_000],
        /// CSS pixels from the viewport's top edge.
        from_y: Option<f64> [0..=100_000],
        /// CSS pixels from the viewport's left edge, instead of an element to drop on.
        to_x: Option<f64> [0..=100_000],
        /// CSS pixels from the viewport's top edge.
        to_y: Option<f64> [0..=100_000],
        /// Pixels to the right of the start, instead of a destination.
        delta_x: Option<f64> [-100_000..=100_000],
        /// Pixels below the start.
        delta_y: Option<f64> [-100_000..=100_000],
        /// How many pointer moves to make on the way.
        steps: u32 [1..=100] = 10,
        /// Keys to hold.
        modifiers: Modifiers = {},
    }
    scope: Tab, effect: Input, example: {"refFrom": "e3", "refTo": "e8"};

    /// Upload local files or a folder through a file input, a button that opens the file chooser, or a drop zone.
    "browser_file_upload" => FileUpload with target: Target, acting: Acting {
        /// Paths of the files, or of a folder.
        files: Vec<String> [1..=100],
    }
    scope: Tab, effect: Input, example: {"ref": "e3", "files": ["/tmp/receipt.pdf"]};

    /// Answer a page's request for a user name and password by HTTP authentication, and load it again.
    "browser_http_login" => HttpLogin with acting: Acting {
        /// The user name.
        username: String [0..=1000],
        /// The password, or {{secret:NAME}} for one that the person has stored.
        password: String [0..=1000],
    }
    scope: Tab, effect: Input, timeout_ms: 40_000, example: {"username": "ada", "password": "{{secret:staff}}"};

    /// Run JavaScript in the page and return its value. Promises are awaited, and a top-level return is allowed.
    "browser_evaluate" => Evaluate {
        /// The code.
        expression: String [1..=1_000_000],
        /// Names for refs. The code then has tabroost.refs.NAME, resolve(ref), box(ref) and setValue(element, value).
        refs: Option<BTreeMap<String, String>> [0..=32],
    }
    scope: Tab, effect: Write, timeout_ms: 10_000, example: {"expression": "document.title"};
}

impl Navigate {
    pub fn to(url: impl Into<String>) -> Self {
        Self { url: url.into(), ..Self::defaults() }
    }
}
