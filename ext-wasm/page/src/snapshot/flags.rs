//! The yes-or-no facts that the collector reports of an element.

use serde::Deserialize;

use crate::page_flags;

/// Facts about an element.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(transparent)]
pub struct Flags(pub u32);

page_flags! {
    "Flag" impl Flags {
        BLOCK = 0,
        /// Inline, but a box of its own, so that its text is a separate word.
        SPACED = 1,
        PREFORMATTED = 2,
        /// Shown only to screen readers, or clipped away: it may name a control and is otherwise left out.
        CONCEALED = 3,
        /// `aria-hidden`: visible, but no part of a name.
        UNSPOKEN = 4,
        /// A label whose text its control already carries.
        LABEL = 5,
        /// The name is a tooltip, which gives way to content.
        WEAK_NAME = 6,
        CLICKABLE = 7,
        /// Has a mouse listener, which may only serve its descendants.
        LISTENS = 8,
        CHECKED = 9,
        MIXED = 10,
        DISABLED = 11,
        EXPANDED = 12,
        COLLAPSED = 13,
        SELECTED = 14,
        PRESSED = 15,
        REQUIRED = 16,
        READONLY = 17,
        INVALID = 18,
        CURRENT = 19,
        /// A password field that holds something.
        FILLED = 20,
        DRAGGABLE = 21,
        SCROLLABLE = 22,
        /// As `CONCEALED`, for the element's own text alone.
        TEXT_CONCEALED = 23,
        /// A `<label>`, whether or not it has a control.
        CAPTION = 24,
        HEADER = 25,
        /// Its first text, or its last, comes from a style sheet.
        TEXT_BEFORE = 26,
        TEXT_AFTER = 27,
        /// Its value is text of the page that can be edited in place.
        EDITOR = 28,
        /// Its own text has a line through it.
        STRUCK = 29,
        /// Its own text is code, whose spaces are drawn as they stand.
        CODE = 30,
    }
}

impl Flags {
    /// The flags that a snapshot shows, in its words.
    pub(super) const STATES: [(Self, &'static str); 16] = [
        (Self::CHECKED, "checked"),
        (Self::MIXED, "checked=mixed"),
        (Self::DISABLED, "disabled"),
        (Self::EXPANDED, "expanded"),
        (Self::COLLAPSED, "collapsed"),
        (Self::SELECTED, "selected"),
        (Self::PRESSED, "pressed"),
        (Self::REQUIRED, "required"),
        (Self::READONLY, "readonly"),
        (Self::INVALID, "invalid"),
        (Self::CURRENT, "current"),
        (Self::FILLED, "filled"),
        (Self::STRUCK, "struck"),
        (Self::CLICKABLE, "clickable"),
        (Self::DRAGGABLE, "draggable"),
        (Self::SCROLLABLE, "scrollable"),
    ];

    /// Whether any of `flags` is set.
    pub fn has(self, flags: Self) -> bool {
        self.0 & flags.0 != 0
    }

    pub(super) fn set(&mut self, flags: Self, on: bool) {
        self.0 = if on { self.0 | flags.0 } else { self.0 & !flags.0 };
    }

    pub(super) fn states(self) -> Self {
        Self(self.0 & Self::STATES.iter().fold(0, |mask, (flag, _)| mask | flag.0))
    }
}

impl std::ops::BitOr for Flags {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
