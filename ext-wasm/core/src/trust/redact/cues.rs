//! What the text around a value says about it.

use super::names::Secrecy;

const SECRET_WORDS: &str = "key token secret passw credential auth bearer session cookie api access refresh \
                            signature schlüssel clé clave chave sleutel";
/// What may stand between a label and its value: in prose, in a snapshot or in markup.
const FILLERS: &str = "is number no nr text code cell generic definition textbox paragraph strong readonly ref \
                       td th dd dt span div pre b p n";
/// A label is looked for no further from its value.
const NEAR: usize = 80;
const LONGEST_TAG: usize = 600;

pub fn speaks_of_secrets(text: &str) -> bool {
    let text = text.to_lowercase();
    SECRET_WORDS.split(' ').any(|word| text.contains(word))
}

/// What the label says that `before` ends in, as in `API key: ` or `<th>Order</th><td>`.
pub fn label_before(before: &str) -> Secrecy {
    let near = &before[before.ceil_char_boundary(before.len().saturating_sub(NEAR))..];
    let is_filler = |word: &str| {
        let is_ref = word.strip_prefix('e').is_some_and(|number| number.parse::<u32>().is_ok());
        word.is_empty() || is_ref || FILLERS.split(' ').any(|filler| filler.eq_ignore_ascii_case(word))
    };
    let mut words = near.rsplit(|letter: char| !letter.is_alphanumeric()).filter(|word| !is_filler(word));
    let (last, other) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
    if last.contains(|letter: char| letter.is_ascii_digit()) {
        return Secrecy::Unknown;
    }
    Secrecy::of(&format!("{other} {last}"))
}

/// Whether `before` ends in words such as "Your new token has been generated. Copy it now".
pub fn announces_secret(before: &str) -> bool {
    let near = before[before.ceil_char_boundary(before.len().saturating_sub(3 * NEAR))..].to_lowercase();
    let words: Vec<_> = near.split(|letter: char| !letter.is_alphanumeric()).collect();
    let is_secret = |word: &&str| matches!(*word, "token" | "key" | "secret" | "password");
    let names_one = |at: usize| matches!(words[at], "your" | "copy") && words[at..].iter().take(5).any(is_secret);
    let is_new = |word: &&str| matches!(*word, "new" | "generated" | "created" | "copy" | "again");
    (0..words.len()).any(names_one) && words.iter().any(is_new)
}

/// What the name says of the HTML tag that `at` is in, as for `<input name="csrf_token" value="…">`.
pub fn tag_around(text: &str, at: usize) -> Secrecy {
    let from = text.floor_char_boundary(at.saturating_sub(LONGEST_TAG));
    let Some(start) = text[from..at].rfind(['<', '>']).filter(|start| text[from + start..].starts_with('<')) else {
        return Secrecy::Unknown;
    };
    let tag = text[from + start..text.floor_char_boundary(at + LONGEST_TAG)].split('>').next().unwrap_or_default();
    let name_in = |attribute: &str| {
        let name = tag.split_once(attribute)?.1.trim_start_matches(['\\', '"', '\'']);
        name.split(['\\', '"', '\'', ' ']).next().map(Secrecy::of_parameter)
    };
    [" name=", " id="].into_iter().filter_map(name_in).find(|it| *it != Secrecy::Unknown).unwrap_or(Secrecy::Unknown)
}

/// Whether an unquoted value is an expression of some program, as in `password=settings.db_password`. `after` follows it.
pub fn is_code(value: &str, after: &str) -> bool {
    let end = value.find(|letter: char| !letter.is_ascii_alphanumeric() && !"_.$?".contains(letter));
    let (name, rest) = value.split_at(end.unwrap_or(value.len()));
    // Its parts are words, perhaps with a number at their end, as in `sha256` or `dbPassword`.
    let is_wordy = |part: &str| {
        let letters = part.trim_end_matches(|letter: char| letter.is_ascii_digit());
        let capitals = letters.bytes().filter(u8::is_ascii_uppercase).count();
        part.len() - letters.len() <= 3
            && letters.bytes().all(|byte| byte.is_ascii_alphabetic())
            && (capitals * 4 <= letters.len() + 3 || capitals == letters.len())
    };
    let is_name = name.starts_with(|letter: char| letter.is_ascii_alphabetic() || "_$".contains(letter))
        && name.split(['_', '.', '$', '?']).all(is_wordy);
    let has_no_digit = !name.contains(|letter: char| letter.is_ascii_digit());
    let is_variable = || {
        let has_hump =
            name.as_bytes().windows(2).any(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
        name.contains(['.', '$'])
            || matches!(name, "None" | "nil" | "True" | "False")
            || Secrecy::of(name) != Secrecy::Unknown && !name.contains('-')
            || after.starts_with(')')
            || after.starts_with([',', ';']) && (has_hump || name.contains('_'))
    };
    value.starts_with(['=', '>'])
        || value.starts_with("$(")
        || is_name
            && (rest.starts_with(['(', '['])
                || rest.starts_with("||")
                || rest.starts_with("::")
                || matches!(rest, "" | "!") && has_no_digit && is_variable())
}
