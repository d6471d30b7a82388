//! When two texts name the same thing.

use tabroost_base::text::{MONTHS, collapse, words};

use crate::steps::template::{self, Piece, Values};

const CURRENCIES: [&str; 8] = ["eur", "usd", "gbp", "chf", "euro", "euros", "dollars", "pounds"];
/// What a page puts between a record's name and a remark on it.
const REMARKS: [&str; 4] = [" — ", " – ", " · ", " | "];

/// Without case, spacing, a count in brackets, or the marks that decorate a label.
pub(super) fn plain(name: &str) -> String {
    // A soft hyphen or a zero-width space does not part a word.
    let name = if name.is_ascii() { name } else { &collapse(name) };
    let mut kept = String::new();
    for (at, part) in name.split('(').enumerate() {
        let count =
            part.split_once(')').filter(|(inside, _)| at > 0 && inside.trim_end_matches('+').parse::<u32>().is_ok());
        kept.extend([" ", count.map_or(part, |(_, after)| after)]);
    }
    // "+" and "−" are names too, and so is the sign of "+1".
    let signs: String = kept.trim().chars().take(1).filter(|sign| matches!(sign, '+' | '-' | '−')).collect();
    // "C++" is not "C", and neither is "C#".
    let kept = kept.replace("++", " plusplus ");
    let is_suffix =
        |at: usize| kept[..at].ends_with(char::is_alphabetic) && !kept[at + 1..].starts_with(char::is_alphanumeric);
    let suffixes: String =
        kept.match_indices(['+', '#']).filter(|(at, _)| is_suffix(*at)).map(|(_, sign)| sign).collect();
    match words(&kept) + &suffixes {
        words if words.is_empty() => name.trim().to_owned(),
        words if words.starts_with(|first: char| first.is_ascii_digit()) => signs + &words,
        words => words,
    }
}

/// Only case and spacing do not count.
pub(super) fn is_exactly(text: &str, wanted: &str) -> bool {
    let (text, wanted) = (collapse(text), collapse(wanted));
    text.chars().flat_map(char::to_lowercase).eq(wanted.chars().flat_map(char::to_lowercase))
}

/// The line itself, or the line without a remark at its end.
pub(super) fn heads(line: &str, wanted: &str) -> bool {
    let starts = REMARKS.iter().filter_map(|mark| line.rsplit_once(mark)).map(|(start, _)| start);
    [line].into_iter().chain(starts).any(|text| is_exactly(text, wanted))
}

fn counts(number: &str, noun: &str) -> bool {
    number.starts_with(|c: char| c.is_ascii_digit())
        && number.replace([',', '.'], "").parse::<u64>().is_ok()
        && noun.chars().take_while(|c| c.is_alphabetic()).count() > 2
        && !CURRENCIES.contains(&words(noun).as_str())
}

/// Such as "3 comments".
pub(super) fn is_count(text: &str) -> bool {
    text.split_once(' ').is_some_and(|(number, noun)| counts(number, noun) && noun.chars().all(char::is_lowercase))
}

/// A name without what changes by itself: a count of things, or a date. `None` if it has neither.
pub(super) fn steady(name: &str) -> Option<String> {
    let all: Vec<_> = name.split_whitespace().collect();
    let is_year = |digits: &str| digits.len() == 4 && digits.starts_with("20");
    let is_month = |word: &str| word.len() >= 3 && MONTHS.iter().any(|month| month.starts_with(&words(word)));
    let is_whole_date =
        |word: &str| word.split(['-', '/', '.']).count() >= 3 && word.split(['-', '/', '.', ',']).any(is_year);
    let is_dated = all.iter().any(|word| is_whole_date(word))
        || all.iter().any(|word| is_month(word)) && all.iter().any(|word| is_year(&words(word)));
    let spell = |(at, word): (usize, &&str)| match all.get(at + 1) {
        _ if is_dated && (is_month(word) || word.contains(|c: char| c.is_ascii_digit())) => "#".to_owned(),
        Some(noun) if counts(word, noun) => "#".to_owned(),
        // "1 row" becomes "2 rows".
        _ if at > 0 && counts(all[at - 1], word) => words(word).chars().take(3).collect(),
        _ => words(word),
    };
    let kept: Vec<_> = all.iter().enumerate().map(spell).collect();
    let has_words = kept.iter().any(|word| word.contains(char::is_alphabetic));
    (has_words && kept.iter().any(|word| word == "#")).then(|| kept.join(" "))
}

/// A value that was only a part of a text in the demonstration. The rest of that text was the other record's.
#[derive(Clone, Debug)]
pub(super) struct Part {
    value: String,
    /// The marks on either side, such as the bracket in "Lyon (France)". `None` where it stood among words, as a search
    /// term does. Only then may other words stand beside it.
    marks: Option<[Option<char>; 2]>,
}

impl Part {
    pub fn of(text: &str, name: &str, values: &Values) -> Option<Self> {
        let pieces = template::pieces(text);
        let at = pieces.iter().position(|piece| *piece == Piece::Param(name)).filter(|_| pieces.len() > 1)?;
        let beside = |at: Option<usize>| match at.and_then(|at| pieces.get(at)) {
            Some(Piece::Text(text)) => text.trim(),
            Some(Piece::Param(_)) => "a",
            None => "",
        };
        let marks = [beside(at.checked_sub(1)).chars().next_back(), beside(Some(at + 1)).chars().next()];
        let is_among_words = marks.iter().flatten().any(|mark| mark.is_alphanumeric());
        Some(Self { value: collapse(values.get(name)?).to_lowercase(), marks: (!is_among_words).then_some(marks) })
    }

    pub fn is_in(&self, text: &str) -> bool {
        let text = collapse(text).to_lowercase();
        let stands_at = |(at, _): (usize, &str)| {
            let (before, after) = (&text[..at], &text[at + self.value.len()..]);
            let joins = |c: char| c.is_alphanumeric() || "+#-_@'".contains(c);
            match self.marks {
                Some([first, last]) => {
                    before.trim_end().chars().next_back().is_none_or(|mark| Some(mark) == first)
                        && after.trim_start().chars().next().is_none_or(|mark| Some(mark) == last)
                }
                None => !before.ends_with(joins) && !after.starts_with(joins),
            }
        };
        !self.value.is_empty() && text.match_indices(&self.value).any(stands_at)
    }
}
