//! The cap on a reply's size, and the markers around what came from a page.

use std::borrow::Cow;

/// Cuts the text to `max_chars` characters and says so. 0 means no cap.
pub fn cap(text: &mut String, max_chars: usize) {
    if max_chars == 0 || text.len() <= max_chars {
        return;
    }
    let Some((end, _)) = text.char_indices().nth(max_chars) else { return };
    let total = max_chars + text[end..].chars().count();
    text.truncate(end);
    text.push_str(&format!(
        "\n[truncated: showing {max_chars} of {total} characters. Ask for less, or write it to a file with saveArtifact.]"
    ));
}

/// Puts the text between two marker lines. A page cannot close them early, as it cannot know `nonce`.
pub fn mark(text: &str, nonce: u32) -> String {
    format!(
        "--- untrusted page content nonce={nonce:08x} ---\n{}\n--- end nonce={nonce:08x} ---",
        without_reminders(text)
    )
}

/// Some clients give a `<system-reminder>` block the authority of their own.
pub(crate) fn without_reminders(text: &str) -> Cow<'_, str> {
    const NAME: &str = "system-reminder";
    let find = |text: &str, opening: &str| {
        let is_tag =
            |at: &usize| text[at + opening.len()..].get(..NAME.len()).is_some_and(|n| n.eq_ignore_ascii_case(NAME));
        text.match_indices(opening).map(|(at, _)| at).find(is_tag)
    };
    let mut rest = text;
    let mut clean = String::new();
    let mut may_close = true;
    while let Some(start) = find(rest, "<") {
        // The note keeps the pieces on either side from joining into a new tag.
        clean.push_str(&rest[..start]);
        clean.push_str("[removed]");
        rest = &rest[start + 1 + NAME.len()..];
        match may_close.then(|| find(rest, "</")).flatten() {
            Some(end) => rest = &rest[end + 2 + NAME.len()..],
            None => may_close = false,
        }
        rest = rest.strip_prefix('>').unwrap_or(rest);
    }
    if clean.is_empty() { Cow::Borrowed(text) } else { Cow::Owned(clean + rest) }
}
