//! How a caller names an element.

fields! {
    /// An element, by everything but its text.
    #[derive(Default)]
    Locator {
        /// The element's ref from a snapshot, such as e3. Wins over the other ways to name it.
        r#ref: Option<String> [1..=40],
        /// A CSS selector that matches one element.
        selector: Option<String> [1..=1000],
        /// Only an element of this role, such as button.
        role: Option<String> [1..=40],
        /// Only inside this landmark, dialog, form or row, given by name, role or ref.
        region: Option<String> [1..=1000],
    }

    /// An element.
    #[derive(Default)]
    Target with locator: Locator {
        /// The element's visible text or accessible name.
        text: Option<String> [1..=1000],
    }
}

impl Target {
    pub fn selected_by(selector: impl Into<Option<String>>) -> Self {
        Self { locator: Locator { selector: selector.into(), ..Locator::default() }, text: None }
    }

    pub fn is_empty(&self) -> bool {
        let Locator { r#ref, selector, role, region } = &self.locator;
        [r#ref, selector, role, region, &self.text].iter().all(|part| part.is_none())
    }
}
