//! Parameters that many commands share.

use crate::args::Scalar;
use crate::condition::{Condition, Expectation};
use crate::locator::{Locator, Target};

choices! {
    Observe { Diff = "diff", Full = "full", None = "none" }
}

fields! {
    /// Read by the dispatcher for every page command.
    InTab {
        /// The tab to use instead of the current one.
        tab_id: Option<i32> [1..=2_147_483_647],
    }

    /// Read by the dispatcher for every command.
    Deadline {
        /// Give up after this.
        timeout_ms: Option<u32> [1..=3_600_000],
    }

    /// What a write means to the site's business.
    #[derive(Default, PartialEq, serde::Serialize, serde::Deserialize)]
    #[serde(deny_unknown_fields)]
    Business {
        /// A condition that shows success.
        success: Option<Condition>,
        /// A condition that shows failure.
        failure: Option<Condition>,
    }

    /// Read by the dispatcher for every page command that writes.
    Assurance {
        /// What should hold afterwards: JavaScript, or one of {text: {selector, match: {contains}}}, {value: {selector, equals}},
        /// {url: {contains}}, {request: {url, method, status, json: [{pointer, equals}]}}, {ref, state}, {allOf}, {anyOf}.
        expect: Option<Expectation>,
        /// Conditions that tell done from declined.
        business: Option<Business>,
        /// How long they may take.
        verification_wait_ms: u32 [100..=45_000] = 5000,
        /// A later write with this key does nothing.
        idempotency_key: Option<String> [1..=200],
    }

    /// A point that stands in for an element.
    #[derive(Copy, Default)]
    At {
        /// CSS pixels from the viewport's left edge, instead of an element.
        x: Option<f64> [0..=100_000],
        /// CSS pixels from the viewport's top edge.
        y: Option<f64> [0..=100_000],
    }

    /// A form field, for commands in which `text` is the thing typed.
    Labelled with locator: Locator {
        /// The field's label.
        label: Option<String> [1..=1000],
    }

    /// How an action reports back.
    Acting {
        /// What to show of the page afterwards.
        observe: Observe = "diff",
    }

    /// A stretch of a tab's capture, counted in actions.
    Window {
        /// From this action on: its seq, last or all.
        since: Option<Scalar> [1..=20],
        /// Up to, and without, this action: its seq, or now.
        until: Option<Scalar> [1..=20],
    }

    /// The size of a whole snapshot.
    Budget {
        /// Fold the snapshot to this many characters; 0 lifts the cap.
        max_chars: usize [0..=20_000_000] = 10_000,
    }

    #[derive(Copy, Default)]
    Modifiers {
        /// Hold Control.
        ctrl: bool = false,
        /// Hold Alt.
        alt: bool = false,
        /// Hold Shift.
        shift: bool = false,
        /// Hold Meta (Command).
        meta: bool = false,
    }
}

impl Acting {
    pub const UNOBSERVED: Self = Self { observe: Observe::None };
}

impl From<Labelled> for Target {
    fn from(field: Labelled) -> Self {
        Self { locator: field.locator, text: field.label }
    }
}
