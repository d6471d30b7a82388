//! Stored secrets, which a model uses by name and never sees.

use serde::{Deserialize, Serialize};

const OPENING: &str = "{{secret:";
/// How a value starts that is the key of one-time codes, and is never typed itself.
pub const CODE_KEY: &str = "otpauth://";

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Secret {
    pub name: String,
    /// Where it may be typed.
    pub origins: Vec<String>,
    /// `None` if the keychain did not give it.
    pub value: Option<String>,
}

impl std::fmt::Debug for Secret {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.name)
    }
}

pub fn is_name(name: &str) -> bool {
    (1..=64).contains(&name.len()) && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte))
}

/// What is before the first `{{secret:NAME}}`, the name, and what is after it.
pub fn first_placeholder(text: &str) -> Option<(&str, &str, &str)> {
    let (before, rest) = text.split_once(OPENING)?;
    let (name, after) = rest.split_once("}}")?;
    Some((before, name.trim(), after))
}

/// Whether the text is one placeholder and nothing else.
pub fn is_placeholder(text: &str) -> bool {
    matches!(first_placeholder(text), Some(("", name, "")) if is_name(name))
}
