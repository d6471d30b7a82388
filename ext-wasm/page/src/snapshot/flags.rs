use serde::Deserialize;

/// Facts about an element. The collector's `flags.ts` has the same bits, and says what they mean.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(transparent)]
pub struct Flags(pub u32);

impl Flags {
    pub const BLOCK: Self = Self(1);
    pub const SPACED: Self = Self(1 << 1);
    pub const PREFORMATTED: Self = Self(1 << 2);
    pub const CONCEALED: Self = Self(1 << 3);
    pub const UNSPOKEN: Self = Self(1 << 4);
    pub const LABEL: Self = Self(1 << 5);
    pub const WEAK_NAME: Self = Self(1 << 6);
    pub const CLICKABLE: Self = Self(1 << 7);
    pub const LISTENS: Self = Self(1 << 8);
    pub const CHECKED: Self = Self(1 << 9);
    pub const MIXED: Self = Self(1 << 10);
    pub const DISABLED: Self = Self(1 << 11);
    pub const EXPANDED: Self = Self(1 << 12);
    pub const COLLAPSED: Self = Self(1 << 13);
    pub const SELECTED: Self = Self(1 << 14);
    pub const PRESSED: Self = Self(1 << 15);
    pub const REQUIRED: Self = Self(1 << 16);
    pub const READONLY: Self = Self(1 << 17);
    pub const INVALID: Self = Self(1 << 18);
    pub const CURRENT: Self = Self(1 << 19);
    pub const FILLED: Self = Self(1 << 20);
    pub const DRAGGABLE: Self = Self(1 << 21);
    pub const SCROLLABLE: Self = Self(1 << 22);
    pub const TEXT_CONCEALED: Self = Self(1 << 23);
    pub const CAPTION: Self = Self(1 << 24);
    pub const HEADER: Self = Self(1 << 25);
    pub const TEXT_BEFORE: Self = Self(1 << 26);
    pub const TEXT_AFTER: Self = Self(1 << 27);
    pub const EDITOR: Self = Self(1 << 28);

    /// The flags that a snapshot shows, in its words.
    pub(super) const STATES: [(Self, &'static str); 15] = [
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
