//! Styles, fonts, and how much of a page's code is used.

use crate::locator::Target;

choices! {
    PseudoState {
        Active = "active", Focus = "focus", Hover = "hover", Visited = "visited", FocusWithin = "focus-within",
        FocusVisible = "focus-visible",
    }
}

family! {
    "style-coverage";

    /// Begin to note which CSS rules apply.
    "start_css_coverage" => StartCssCoverage {}
    scope: Tab, effect: Configure, example: {};

    /// End CSS coverage, and total the used and unused text of each stylesheet.
    "stop_css_coverage" => StopCssCoverage {}
    scope: Tab, effect: Configure, example: {};

    /// Begin to note which JavaScript runs. Reload afterwards to include the page's start.
    "start_js_coverage" => StartJsCoverage {
        /// By block, not only by function.
        detailed: bool = false,
    }
    scope: TabOrNew, effect: Configure, needs: Launched, example: {"detailed": true};

    /// End JavaScript coverage, and total the used and unused text of each script.
    "stop_js_coverage" => StopJsCoverage {}
    scope: Tab, effect: Configure, needs: Launched, example: {};

    /// Read an element's computed CSS, such as its color or size.
    "get_computed_style" => GetComputedStyle with target: Target {
        /// Only these properties.
        properties: Option<Vec<String>> [0..=500],
    }
    scope: Tab, effect: Read, example: {"selector": "h1", "properties": ["color", "font-size"]};

    /// List the page's fonts, where they come from and where they are used.
    "detect_fonts" => DetectFonts {
        /// The elements whose fonts to name.
        selectors: Vec<String> [0..=100] = ["body", "h1", "h2", "h3", "p", "a", "button", "input", "span"],
    }
    scope: Tab, effect: Read, example: {};

    /// Pin CSS pseudo-classes on an element.
    "force_pseudo_state" => ForcePseudoState with target: Target {
        /// The pseudo-classes. An empty list clears them.
        states: Vec<PseudoState> [0..=6],
    }
    scope: Tab, effect: Configure, example: {"selector": "nav a", "states": ["hover"]};
}
