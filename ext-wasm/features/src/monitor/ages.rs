//! "Five minutes ago", in some forty languages.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::LazyLock;

/// A line for each language, with the forms that Unicode's locale data gives. `#` stands for the amount.
const FORMS: &str = include_str!("ages.txt");
/// These are ages only where they are all of a line or a cell, as in "opened | now", or where they take turns with an age.
const PRESENT: &str = "now|jetzt|maintenant|ahora|agora|сейчас|今|现在";
const RECENT: &str = "last week|last month|last year|letzte woche|letzten monat|la semaine dernière|le mois dernier|\
                      la semana pasada|el mes pasado|先週|先月|上周|上个月";
const PLAIN_AGE: &str = "just now";
/// Amounts in words.
const AMOUNTS: &str = "a an one few ein eine einem einer wenigen einigen un une quelques uno una unos unas um uma alguns \
                       qualche een enkele en ett";
const QUALIFIERS: [&str; 14] = [
    "about",
    "over",
    "almost",
    "than",
    "less",
    "a",
    "etwa",
    "ca.",
    "environ",
    "de",
    "cerca",
    "alrededor",
    "circa",
    "ongeveer",
];

/// What stands before and after the amount, by the first letter after it. A form without an amount has no "before".
type Index = HashMap<char, Vec<(Option<&'static str>, &'static str)>>;

static INDEX: LazyLock<Index> = LazyLock::new(|| {
    let mut index = Index::new();
    for form in FORMS.split(['|', '\n']) {
        let (before, after) = form.split_once('#').map_or((None, form), |(before, after)| (Some(before), after));
        after.chars().next().into_iter().for_each(|first| index.entry(first).or_default().push((before, after)));
    }
    index
});

/// In a script that puts spaces between words.
fn is_letter(c: char) -> bool {
    c.is_alphabetic() && c < '\u{e00}'
}

/// Where the amount begins that `text` ends in.
fn amount_start(text: &str) -> Option<usize> {
    let text = text.trim_end();
    let digits = text.trim_end_matches(char::is_numeric).len();
    let word = text.trim_end_matches(is_letter).len();
    (digits < text.len()).then_some(digits).or(AMOUNTS.split(' ').any(|amount| amount == &text[word..]).then_some(word))
}

/// The text, and what is left as each word such as "about" is taken from its end.
fn without_qualifiers(text: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(text.trim_end()), |text| {
        let word = text.rsplit(' ').next().filter(|word| QUALIFIERS.contains(word))?;
        Some(text[..text.len() - word.len()].trim_end())
    })
}

/// The age whose unit, or whose whole phrase, begins at `at`.
fn age_at(line: &str, at: usize, forms: &[(Option<&str>, &str)]) -> Option<Range<usize>> {
    let fit = |(before, after): &(Option<&str>, &str)| {
        let rest = line[at..].strip_prefix(after)?;
        // "Until three days before" is a rule, and no age.
        if rest.starts_with(is_letter) && after.ends_with(is_letter)
            || rest.starts_with("まで")
            || rest.starts_with("から")
        {
            return None;
        }
        let Some(before) = before else { return Some(at..at + after.len()) };
        let amount = amount_start(&line[..at])?;
        let start = match without_qualifiers(&line[..amount]).filter_map(|lead| lead.strip_suffix(before)).last()? {
            head if before.is_empty() => line.len() - line[head.len()..].trim_start().len(),
            head if head.ends_with(is_letter) => return None,
            head => head.len(),
        };
        Some(start..at + after.len())
    };
    forms.iter().filter_map(fit).max_by_key(Range::len)
}

fn alone_at(line: &str, at: usize) -> Option<Range<usize>> {
    let is_start = line[..at].ends_with("| ") || line[..at].strip_suffix(": ").is_some_and(|role| !role.contains(' '));
    let cell = is_start.then(|| line[at..].split(" |").next())??;
    PRESENT.split('|').chain(RECENT.split('|')).any(|age| age == cell).then(|| at..at + cell.len())
}

/// The line with a plain age for the first of `phrases` in it.
fn with_plain_age<'a>(line: &str, mut phrases: impl Iterator<Item = &'a str>) -> Option<String> {
    phrases.find_map(|phrase| {
        let mut places = line.match_indices(phrase).map(|(at, _)| (&line[..at], &line[at + phrase.len()..]));
        let (head, tail) = places.find(|(head, tail)| !head.ends_with(is_letter) && !tail.starts_with(is_letter))?;
        Some(format!("{head}{PLAIN_AGE}{tail}"))
    })
}

/// The lines that have only grown older, as from "opened now by" to "opened 1 minute ago by", or from "opened 6 days ago
/// by" to "opened last week by". Each comes with a spelling that [`masked`] knows. A line that comes to say "now" is news.
pub fn grown_older<'a>(gone: &HashSet<&'a String>, come: &HashSet<&'a String>) -> HashMap<&'a String, String> {
    let mut found = HashMap::new();
    for (own, others, present) in [(gone, come, PRESENT), (come, gone, "")] {
        for line in own {
            let phrases = RECENT.split('|').chain(present.split_terminator('|'));
            found.extend(with_plain_age(line, phrases).map(|plain| (*line, plain)));
        }
        if found.keys().any(|line| own.contains(line)) {
            let ageless: HashSet<_> = others.iter().map(|line| masked(line, "\0")).collect();
            found.retain(|line, plain| !own.contains(line) || ageless.contains(&masked(plain, "\0")));
        }
    }
    found
}

/// The line with `mask` in the place of each age.
pub fn masked(line: &str, mask: &str) -> String {
    // Of the same length, so that places in the one are places in the other.
    let lower: String = line
        .chars()
        .map(|c| c.to_lowercase().next().filter(|low| low.len_utf8() == c.len_utf8()).unwrap_or(c))
        .collect();
    let (mut shown, mut done, mut last) = (String::new(), 0, ' ');
    for (at, c) in lower.char_indices() {
        let begins_word = !is_letter(std::mem::replace(&mut last, c)) && at >= done;
        let age = || alone_at(&lower, at).or_else(|| age_at(&lower, at, INDEX.get(&c)?));
        if let Some(age) = begins_word.then(age).flatten() {
            shown.extend([&line[done..age.start.max(done)], mask]);
            done = age.end;
        }
    }
    shown + &line[done..]
}
