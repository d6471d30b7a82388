//! What to call the value that a control takes.

const MOST_LABEL_WORDS: usize = 5;

/// An example of a value, advice on the keys, or the widget's name for itself.
fn is_poor(name: &str) -> bool {
    let lower = name.to_lowercase();
    !name.contains(char::is_alphabetic)
        || name.ends_with('.') && name.contains(' ')
        || lower.contains(" 1 of ")
        || name.split(' ').count() > MOST_LABEL_WORDS
        || ["editor", "@", "e.g.", "yyyy", "select…", "select..."].iter().any(|sign| lower.contains(sign))
}

pub(super) fn best_label(name: Option<String>, caption: Option<String>, field: &str) -> String {
    // The browser's own name for a file input says nothing of the file.
    let name = name.filter(|name| !matches!(name.as_str(), "" | "Choose File") && !name.starts_with('['));
    let is_readable = field.len() > 2 && field.chars().all(|c| c.is_alphabetic() || "_-".contains(c));
    let others = [caption.filter(|caption| !is_poor(caption)), is_readable.then(|| field.to_owned())];
    let better = others.into_iter().flatten().find(|_| name.as_deref().is_none_or(is_poor));
    better.or(name).unwrap_or_else(|| field.to_owned())
}
