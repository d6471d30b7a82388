//! Whether what a control holds is the value that was meant, allowing what a page may rightly make of it.

use tabroost_base::text::collapse;

use super::{dates, numbers};

/// How much of two long texts is shown before the place where they part.
const LEAD_CHARS: usize = 40;
const LONGEST_CALLING_CODE: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Likeness {
    Same,
    /// The same value in the page's own form.
    Reformed,
    Different,
}

use Likeness::{Different, Reformed, Same};

fn reformed_if(agrees: bool) -> Likeness {
    if agrees { Reformed } else { Different }
}

fn letters(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn digit_groups(text: &str) -> Vec<&str> {
    text.split(|c: char| !c.is_ascii_digit()).filter(|group| !group.is_empty()).collect()
}

/// A text of one line. The page may change its case and spacing, punctuate it, or write a number or a date its own way.
pub fn line(wanted: &str, held: &str) -> Likeness {
    if wanted == held {
        return Same;
    }
    if collapse(wanted).to_lowercase() == collapse(held).to_lowercase() {
        return Reformed;
    }
    if let Some(agrees) = dates::agree(wanted, held) {
        let groups = digit_groups(held);
        let is_as_typed = letters(wanted) == letters(held) && (groups.len() == 1 || groups == digit_groups(wanted));
        return reformed_if(agrees || is_as_typed);
    }
    let (given, kept) = (letters(wanted), letters(held));
    let has_calling_code = held.starts_with('+')
        && !wanted.starts_with('+')
        && (given.is_empty() || given.len() > 6)
        && kept.strip_suffix(&given).is_some_and(|code| code.len() <= LONGEST_CALLING_CODE);
    if has_calling_code {
        return Reformed;
    }
    if let Some(agrees) = numbers::agree(wanted, held) {
        return reformed_if(agrees);
    }
    // Only among digits are these marks mere separators.
    let is_code = wanted.contains(|c: char| c.is_ascii_digit()) && !wanted.contains('@');
    let may_go = |c: &char| c.is_alphanumeric() || c.is_whitespace() || is_code && "()-./:+".contains(*c);
    let mut marks = held.chars();
    reformed_if(given == kept && wanted.chars().filter(|c| !may_go(c)).all(|mark| marks.any(|c| c == mark)))
}

/// The value of a native date or time field, which leaves out seconds that are zero.
pub fn moment(wanted: &str, held: &str) -> Likeness {
    let digits = |text: &str| digit_groups(text).concat().trim_end_matches('0').to_owned();
    if wanted == held {
        Same
    } else {
        reformed_if(wanted.is_empty() == held.is_empty() && digits(wanted) == digits(held))
    }
}

/// Editors keep a line break of their own at the end, and spaces that do not break.
fn tidy(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\u{a0}', " ").trim_end_matches('\n').to_owned()
}

/// Lines in which every character counts, but for spaces at their ends.
pub fn code(wanted: &str, held: &str) -> Likeness {
    let (wanted, held) = (tidy(wanted), tidy(held));
    let trimmed = |text: &str| text.trim_end().lines().map(|line| line.trim_end().to_owned()).collect::<Vec<_>>();
    if wanted == held { Same } else { reformed_if(trimmed(&wanted) == trimmed(&held)) }
}

/// A line's indentation and words, without the marks that an editor turns into formatting.
fn unformatted(line: &str) -> (usize, String) {
    let plain = line.replace(['‘', '’'], "'").replace(['“', '”'], "\"").replace('…', "...").replace('—', "--");
    let is_number = |word: &str| word.strip_suffix('.').is_some_and(|number| number.parse::<u32>().is_ok());
    let is_marker = |word: &&str| word.chars().all(|c| "#>-*+".contains(c)) || is_number(word);
    let mut words = plain.split_whitespace().peekable();
    let is_marked = words.next_if(is_marker).is_some();
    let words: Vec<_> = words.map(|word| word.trim_matches(['*', '_', '`', '~'])).collect();
    (if is_marked { 0 } else { line.len() - line.trim_start().len() }, words.join(" "))
}

/// A rich editor may make paragraphs of blank lines, and formatting of Markdown.
pub fn prose(wanted: &str, held: &str) -> Likeness {
    if code(wanted, held) != Different {
        return Same;
    }
    let lines =
        |text: &str| tidy(text).lines().filter(|line| !line.trim().is_empty()).map(unformatted).collect::<Vec<_>>();
    reformed_if(lines(wanted) == lines(held))
}

pub fn blank_lines(text: &str) -> usize {
    tidy(text).lines().filter(|line| line.trim().is_empty()).count()
}

/// `text` was typed where the caret stood in `before`. `whole` compares whole values.
pub fn added(before: &str, text: &str, held: &str, whole: fn(&str, &str) -> Likeness) -> Likeness {
    let appended = whole(&format!("{before}{text}"), held);
    if before.is_empty() || appended == Same {
        return appended;
    }
    if held == before {
        return Different;
    }
    let (before, text, held) = (tidy(before), tidy(text), tidy(held));
    let size = |text: &str| text.chars().filter(|c| !c.is_whitespace()).count();
    let around = |(at, _): (usize, &str)| {
        let (head, tail) = (held[..at].trim_end(), held[at + text.len()..].trim_start());
        let kept = size(head) + size(tail);
        (before.starts_with(head) && before.ends_with(tail) && kept <= size(&before)).then_some(kept)
    };
    match held.match_indices(&text).filter(|_| !text.is_empty()).filter_map(around).max() {
        Some(kept) if kept == size(&before) => Same,
        // It took the place of what was selected.
        Some(_) => Reformed,
        None => appended,
    }
}

/// Whether `held` is as much of `wanted` as fits in `most` of the units that `maxlength` counts.
pub fn is_cut(wanted: &str, held: &str, most: usize) -> bool {
    let is_full = held.encode_utf16().count() + 1 >= most && wanted.encode_utf16().count() > most;
    is_full && wanted.starts_with(held) && (held.encode_utf16().count() == most || !wanted[held.len()..].is_ascii())
}

/// Whether each item of a list is now a tag, but for a last one that is still in the field.
pub fn is_in_tags(text: &str, held: &str, tags: &[String]) -> bool {
    let is_tag = |item: &str| tags.iter().any(|tag| collapse(tag).to_lowercase() == collapse(item).to_lowercase());
    let Some(taken) = text.trim_end().strip_suffix(held.trim()).filter(|taken| !taken.trim().is_empty()) else {
        return false;
    };
    let mut items = taken.split([',', ';', '\n']).filter(|item| !item.trim().is_empty()).peekable();
    is_tag(taken) || items.peek().is_some() && items.all(|item| is_tag(item) || item.split_whitespace().all(is_tag))
}

/// Both texts, without a long start that they share.
pub fn from_difference(one: &str, other: &str) -> [String; 2] {
    let shared = one.chars().zip(other.chars()).take_while(|(a, b)| a == b).count();
    let skipped = if shared > 2 * LEAD_CHARS { shared - LEAD_CHARS } else { 0 };
    [one, other].map(|text| (skipped > 0).then_some('…').into_iter().chain(text.chars().skip(skipped)).collect())
}

/// Whether `held` has just the letters and digits of `wanted`, in another order.
pub fn is_scrambled(wanted: &str, held: &str) -> bool {
    let mut both = [wanted, held].map(|text| text.chars().filter(|c| c.is_alphanumeric()).collect::<Vec<_>>());
    let is_in_order = both[0] == both[1];
    both.iter_mut().for_each(|letters| letters.sort_unstable());
    !is_in_order && both[0] == both[1]
}
