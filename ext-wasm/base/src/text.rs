//! Making page text safe and comparable.

pub use tabroost_protocol::sites::matches_glob;

/// In English and in lower case, from January on.
pub const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// Characters that draw nothing but can carry a message or reorder one. The joiners that scripts and emoji need stay.
fn is_invisible(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{ad}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}')
        || matches!(c, '\u{feff}' | '\u{e0000}'..='\u{e007f}')
}

/// With its lines and tabs, but nothing else that draws nothing.
pub fn visible(text: &str) -> String {
    text.chars().filter(|c| matches!(c, '\n' | '\t') || !is_invisible(*c)).collect()
}

/// On one line, with single spaces.
pub fn collapse(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for word in text.split_whitespace() {
        if !line.is_empty() && !line.ends_with(' ') {
            line.push(' ');
        }
        line.extend(word.chars().filter(|c| !is_invisible(*c)));
    }
    line.truncate(line.trim_end().len());
    line
}

/// Appends `text` so that it can neither start a line nor pose as a ref.
pub fn push_escaped(line: &mut String, text: &str, in_quotes: bool) {
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~') && !matches!(byte, b'"' | b'\\' | b'=')) {
        return line.push_str(text);
    }
    for c in text.chars() {
        match c {
            '\n' | '\u{85}' | '\u{2028}' | '\u{2029}' => line.push_str("\\n"),
            '\t' => line.push_str("\\t"),
            '"' | '\\' if in_quotes => line.extend(['\\', c]),
            '=' if line.ends_with("[ref") => line.push_str("\\="),
            _ if is_invisible(c) => {}
            _ => line.push(c),
        }
    }
}

pub fn escaped(text: &str) -> String {
    let mut line = String::new();
    push_escaped(&mut line, text, false);
    line
}

/// In quotes, and at most `max` characters of it.
pub fn quoted(text: &str, max: usize) -> String {
    let mut line = String::from('"');
    push_escaped(&mut line, &shorten(text, max), true);
    line + "\""
}

pub fn shorten(text: &str, max: usize) -> String {
    match text.char_indices().nth(max) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// JSON as YAML and JavaScript read it too, and that cannot end a fence in Markdown.
pub fn portable(json: &str) -> String {
    let mut text = String::with_capacity(json.len());
    for c in json.chars() {
        match c {
            '`' | '\u{7f}'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}' => {
                text.push_str(&format!("\\u{:04x}", c as u32));
            }
            _ => text.push(c),
        }
    }
    text
}

/// With each number as `#`, so that a counter or a clock compares equal to itself.
pub fn without_numbers(text: &str) -> String {
    let mut masked = String::with_capacity(text.len());
    for c in text.chars() {
        if !c.is_ascii_digit() {
            masked.push(c);
        } else if !masked.ends_with('#') {
            masked.push('#');
        }
    }
    masked
}

/// `1 field`, `2 fields`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The first `max` of `parts`, then how many more there are.
pub fn listed(parts: &[String], max: usize, separator: &str) -> String {
    let shown = parts[..parts.len().min(max)].join(separator);
    if parts.len() > max { format!("{shown}{separator}and {} more", parts.len() - max) } else { shown }
}

/// Epoch milliseconds as an ISO 8601 time in UTC.
pub fn iso(at: f64) -> String {
    format!("{:.3}", jiff::Timestamp::from_millisecond(at as i64).unwrap_or_default())
}

/// Epoch milliseconds.
pub fn from_iso(text: &str) -> Option<f64> {
    text.parse::<jiff::Timestamp>().ok().map(|time| time.as_millisecond() as f64)
}

pub fn first_sentence(text: &str) -> &str {
    text.split(". ").next().unwrap_or_default()
}

/// Escaped for the text of an HTML element.
pub fn in_markup(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

pub fn is_base64(text: &str) -> bool {
    text.trim_end_matches('=').bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/'))
}

/// A label as a parameter's name: "Customer name" is `customer_name`.
pub fn snake_case(label: &str) -> String {
    let mut name = String::new();
    let mut previous = ' ';
    for letter in label.chars().filter(|letter| !matches!(letter, '\'' | '’')) {
        let starts_word = !previous.is_alphanumeric() || (previous.is_lowercase() && letter.is_uppercase());
        if letter.is_alphanumeric() {
            name.extend((starts_word && !name.is_empty()).then_some('_'));
            name.extend(letter.to_lowercase().filter(|lower| lower.is_alphanumeric()));
        }
        previous = letter;
    }
    name
}

/// In lower case, as words with single spaces between them.
pub fn words(text: &str) -> String {
    let lower = text.to_lowercase();
    lower.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

pub fn has_words(text: &str, part: &str) -> bool {
    let part = words(part);
    !part.is_empty() && format!(" {} ", words(text)).contains(&format!(" {part} "))
}
