//! Key names, and the events that a US keyboard makes for them.

use tabroost_base::text::quoted;
use tabroost_protocol::commands::shared::Modifiers;
use tabroost_protocol::{Problem, Result};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Key {
    pub key: String,
    /// Empty for a character that no key makes.
    pub code: String,
    pub key_code: u32,
    /// What it types.
    pub text: String,
    pub shifted: bool,
}

const NAMED: [(&str, u32); 25] = [
    ("Backspace", 8),
    ("Tab", 9),
    ("Enter", 13),
    ("Shift", 16),
    ("Control", 17),
    ("Alt", 18),
    ("Pause", 19),
    ("CapsLock", 20),
    ("Escape", 27),
    ("PageUp", 33),
    ("PageDown", 34),
    ("End", 35),
    ("Home", 36),
    ("ArrowLeft", 37),
    ("ArrowUp", 38),
    ("ArrowRight", 39),
    ("ArrowDown", 40),
    ("PrintScreen", 44),
    ("Insert", 45),
    ("Delete", 46),
    ("Meta", 91),
    ("ContextMenu", 93),
    ("NumLock", 144),
    ("ScrollLock", 145),
    ("Clear", 12),
];

/// Plain, shifted, code and key code.
const PUNCTUATION: [(char, char, &str, u32); 12] = [
    (' ', ' ', "Space", 32),
    (';', ':', "Semicolon", 186),
    ('=', '+', "Equal", 187),
    (',', '<', "Comma", 188),
    ('-', '_', "Minus", 189),
    ('.', '>', "Period", 190),
    ('/', '?', "Slash", 191),
    ('`', '~', "Backquote", 192),
    ('[', '{', "BracketLeft", 219),
    ('\\', '|', "Backslash", 220),
    (']', '}', "BracketRight", 221),
    ('\'', '"', "Quote", 222),
];
const SHIFTED_DIGITS: &str = ")!@#$%^&*(";

impl Key {
    pub fn of_char(c: char) -> Self {
        let digit = c.to_digit(10).or(SHIFTED_DIGITS.find(c).map(|at| at as u32));
        let mark = PUNCTUATION.iter().find(|(plain, shifted, ..)| c == *plain || c == *shifted);
        let (code, key_code, shifted) = match (digit, mark) {
            _ if c.is_ascii_alphabetic() => {
                (format!("Key{}", c.to_ascii_uppercase()), c.to_ascii_uppercase() as u32, c.is_ascii_uppercase())
            }
            (Some(digit), _) => (format!("Digit{digit}"), 48 + digit, !c.is_ascii_digit()),
            (_, Some((plain, _, code, key_code))) => ((*code).to_owned(), *key_code, c != *plain),
            _ => (String::new(), 0, false),
        };
        Self { key: c.to_string(), code, key_code, text: c.to_string(), shifted }
    }

    /// A character, or a key's name in any case.
    pub fn named(name: &str) -> Option<Self> {
        let mut chars = name.chars();
        if let (Some(only), None) = (chars.next(), chars.next())
            && !only.is_control()
        {
            return Some(Self::of_char(only));
        }
        let lower = name.to_lowercase();
        let wanted = match lower.as_str() {
            "space" | "spacebar" => return Some(Self::of_char(' ')),
            "esc" => "escape",
            "return" | "\n" | "\r" => "enter",
            "\t" => "tab",
            "del" => "delete",
            "ctrl" => "control",
            "cmd" | "command" => "meta",
            "option" => "alt",
            "up" => "arrowup",
            "down" => "arrowdown",
            "left" => "arrowleft",
            "right" => "arrowright",
            other => other,
        };
        let function = wanted
            .strip_prefix('f')
            .and_then(|number| number.parse::<u32>().ok())
            .filter(|number| (1..=24).contains(number));
        let (key, key_code) = match function {
            Some(number) => (format!("F{number}"), 111 + number),
            None => NAMED
                .iter()
                .find(|(known, _)| known.eq_ignore_ascii_case(wanted))
                .map(|(key, code)| ((*key).to_owned(), *code))?,
        };
        let code = if matches!(key_code, 16..=18 | 91) { format!("{key}Left") } else { key.clone() };
        Some(Self { text: if key == "Enter" { "\r" } else { "" }.to_owned(), key, code, key_code, shifted: false })
    }

    /// The same key with Shift held.
    pub fn with_shift(self) -> Self {
        let Some(c) = self.text.chars().next().filter(|c| !c.is_control()) else { return self };
        let digit = c.to_digit(10).and_then(|digit| SHIFTED_DIGITS.chars().nth(digit as usize));
        let mark = PUNCTUATION.iter().find(|(plain, ..)| c == *plain).map(|(_, shifted, ..)| *shifted);
        Self::of_char(digit.or(mark).unwrap_or(c.to_ascii_uppercase()))
    }
}

/// Meta on macOS, and Control elsewhere.
const EITHER: &str = "ControlOrMeta";

pub fn depends_on_system(chord: &str) -> bool {
    chord.split('+').any(|part| part.eq_ignore_ascii_case(EITHER))
}

/// `os` is as `chrome.runtime.getPlatformInfo` names it.
pub fn on_system(chord: &str, os: &str) -> String {
    let own = if os == "mac" { "Meta" } else { "Control" };
    chord
        .split('+')
        .map(|part| if part.eq_ignore_ascii_case(EITHER) { own } else { part })
        .collect::<Vec<_>>()
        .join("+")
}

/// Reads `Enter`, `a` or `Control+Shift+k`, adding the chord's modifiers to `held`.
pub fn parse_chord(chord: &str, mut held: Modifiers) -> Result<(Key, Modifiers)> {
    let unknown = || {
        let advice = "Use one character, or a name such as Enter, Tab, Escape, ArrowDown, Space or F5; for text, use browser_type.";
        Problem::invalid("key", format!("is not a key: {}. {advice}", quoted(chord, 50)))
    };
    let mut rest = chord;
    while let Some((modifier, after)) =
        rest.split_once('+').filter(|(modifier, after)| !modifier.is_empty() && !after.is_empty())
    {
        let modifier = if modifier.eq_ignore_ascii_case(EITHER) { "Control" } else { modifier };
        match Key::named(modifier).ok_or_else(unknown)?.key.as_str() {
            "Control" => held.ctrl = true,
            "Alt" => held.alt = true,
            "Shift" => held.shift = true,
            "Meta" => held.meta = true,
            _ => return Err(unknown()),
        }
        rest = after;
    }
    Ok((Key::named(rest).ok_or_else(unknown)?, held))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_key_for_shortcuts_is_the_system_s_own() {
        let chords = ["mac", "win", "linux"].map(|os| on_system("controlormeta+Shift++", os));
        assert_eq!(chords, ["Meta+Shift++", "Control+Shift++", "Control+Shift++"]);
        assert!(parse_chord("ControlOrMeta+a", Modifiers::default()).is_ok());
    }
}
