//! Edits of a page's elements.

use crate::args::Scalar;
use crate::locator::Target;

family! {
    "dom";

    /// Replace an element with new markup.
    "set_outer_html" => SetOuterHtml with target: Target {
        /// The markup.
        html: String [1..=1_000_000],
        /// Allow scripts, frames and inline handlers in it.
        dangerous: bool = false,
    }
    scope: Tab, effect: Write, example: {"selector": "h1", "html": "<h1>Draft</h1>"};

    /// Set an element's attribute.
    "set_attribute" => SetAttribute with target: Target {
        /// The attribute's name.
        name: String [1..=200],
        /// Its value.
        value: Scalar [0..=10_000],
    }
    scope: Tab, effect: Write, example: {"selector": "details", "name": "open", "value": ""};

    /// Remove an element's attribute.
    "remove_attribute" => RemoveAttribute with target: Target {
        /// The attribute's name.
        name: String [1..=200],
    }
    scope: Tab, effect: Write, example: {"selector": "#panel", "name": "hidden"};

    /// Delete an element and all that is in it.
    "remove_node" => RemoveNode with target: Target {}
    scope: Tab, effect: Write, example: {"selector": ".banner"};
}
