//! Whether what a page says now is what it said in a demonstration.

use tabroost_base::text::{collapse, has_words, matches_glob, words};
use url::Url;

/// What a message may gain and still say the same.
const FILLERS: &str = "a an the your is are was were has have been now just successfully thanks thank you am pm";

const NEGATIONS: &str =
    "not nicht kein keine niet geen pas no non não nie ikke inte ei nem nu tidak không не δεν לא لم";

/// Whether `text` is `pattern`, in which `*` stands for anything. Case and spacing do not count.
pub fn fits(pattern: &str, text: &str) -> bool {
    matches_glob(&collapse(pattern).to_lowercase(), &collapse(text).to_lowercase())
}

/// As [`fits`], but a `*` that stands for a number in a sentence does not also take in a "not". `given` are the words of the
/// run's values.
pub fn states(pattern: &str, text: &str, given: &str) -> bool {
    let denies = |word: &str| has_words(text, word) && !has_words(pattern, word) && !has_words(given, word);
    // "No. 7" denies nothing.
    let is_numbered = |word: &str| word == "no" && text.to_lowercase().contains("no.");
    fits(pattern, text)
        && (pattern.starts_with('*') && pattern.ends_with('*')
            || !NEGATIONS.split(' ').any(|word| denies(word) && !is_numbered(word)))
}

/// Whether `text` is the message `pattern` about something else. It may differ in numbers, names, quotations and the words
/// in `given`. Any other new word may be the one that says "refused", in whatever language.
pub fn resembles(pattern: &str, text: &str, given: &str) -> bool {
    let (pattern, all) = (words(pattern), words(text));
    let shared = pattern.split(' ').filter(|word| all.split(' ').any(|other| other == *word)).count();
    let is_known = |word: &str| {
        let is_form =
            |own: &str| own == word || own.len() > 3 && word.strip_prefix(own).is_some_and(|end| end.len() < 3);
        word.contains(char::is_numeric)
            || pattern.split(' ').chain(given.split(' ')).chain(FILLERS.split(' ')).any(is_form)
    };
    let unquoted = text.split(['"', '“', '”', '„', '«', '»', '「', '」']).step_by(2).collect::<Vec<_>>().join(" ");
    let spelled: Vec<_> = unquoted.split_whitespace().collect();
    let is_prose = spelled.iter().any(|word| word.starts_with(char::is_lowercase));
    let is_name = |at: usize| {
        let is_capitalised = spelled[at].starts_with(char::is_uppercase) && spelled[at].contains(char::is_lowercase);
        is_prose && is_capitalised && at > 0 && !spelled[at - 1].ends_with([':', '.', '!'])
    };
    shared * 2 > pattern.split(' ').count().max(all.split(' ').count() * 2 / 3)
        && (0..spelled.len()).all(|at| is_name(at) || words(spelled[at]).split_whitespace().all(is_known))
}

/// An address's path, with the fragment if that is a route.
pub fn route(url: &str) -> String {
    let Ok(url) = Url::parse(url) else { return url.to_owned() };
    let inner = url.fragment().filter(|fragment| fragment.starts_with(['/', '!']));
    let inner = inner.map(|fragment| format!("#{}", fragment.split('?').next().unwrap_or_default()));
    format!("{}{}", url.path(), inner.unwrap_or_default())
}
