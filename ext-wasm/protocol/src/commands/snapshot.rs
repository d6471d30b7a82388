//! Reading a page.

use super::shared::Budget;
use crate::locator::Target;

family! {
    "snapshot";

    /// Read the page as an outline of roles, names, values and states, with a ref on each control. Covers frames and
    /// shadow roots. Name an element to read only that part.
    "browser_snapshot" => Snapshot with target: Target, budget: Budget {
        /// Show only controls.
        interactive: bool = false,
        /// Leave out unnamed containers.
        compact: bool = false,
        /// Show only this many levels below the top.
        max_depth: Option<usize> [0..=50],
        /// Show only the lines that have this text or role, with what surrounds them.
        query: Option<String> [1..=1000],
        /// Go on reading from the place that a folded snapshot names.
        cursor: Option<usize>,
    }
    scope: Tab, effect: Read, timeout_ms: 55_000, example: {"query": "Total"};

    /// Compare the page, line by line, with an earlier snapshot.
    "diff_snapshot" => DiffSnapshot with target: Target {
        /// The earlier snapshot's text. By default, the last browser_snapshot or diff_snapshot.
        baseline: Option<String> [0..=20_000_000],
        /// Leave out unnamed containers.
        compact: bool = false,
    }
    scope: Tab, effect: Read, example: {};

    /// Get Chrome's own accessibility tree as JSON.
    "get_accessibility_tree" => GetAccessibilityTree {
        /// How many levels to return.
        depth: usize [1..=50] = 10,
        /// A CSS selector for the element to start from.
        root: Option<String> [1..=1000],
    }
    scope: Tab, effect: Read, example: {"root": "main", "depth": 3};
}
