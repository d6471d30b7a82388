//! What a monitor compares: a page's words and states as lines, without refs, nesting or secrets.

use std::rc::Rc;

use regex_lite::Regex;
use tabroost_base::text::collapse;
use tabroost_page::snapshot::{Flags, Item};
use tabroost_privacy::redact;
use tabroost_protocol::{Code, Problem, Result};

/// A row with more lines than this is a section of the page, not a record.
const LARGEST_ROW: usize = 25;
/// A page with more text is refused, never watched in part.
const MOST_BYTES: usize = 5_000_000;
/// A stored baseline that ends in this line holds only the page's first `CUT_BYTES`.
const CUT_NOTE: &str = "note: the page is compared only up to here";
const CUT_BYTES: usize = 200_000;

/// Each line is a role and a colon, then words.
pub fn lines(items: &[Rc<Item>], ignored: &[Regex]) -> Vec<String> {
    let mut pieces = Vec::new();
    items.iter().for_each(|item| add(item, &mut pieces));
    let without_ignored = |text: String| {
        collapse(&ignored.iter().fold(text, |text, pattern| pattern.replace_all(&text, " ").into_owned()))
    };
    let line = |(role, parts): (&str, Vec<String>)| {
        let parts: Vec<_> = parts.into_iter().map(without_ignored).filter(|part| !part.is_empty()).collect();
        (!parts.is_empty()).then(|| format!("{role}: {}", masked(&parts.join(" | "))))
    };
    pieces.into_iter().filter_map(line).collect()
}

/// A line with a secret ends in four letters that change when the secret does, and are too few to find it by.
fn masked(words: &str) -> String {
    let spans = redact::spans(words);
    if spans.is_empty() {
        return words.to_owned();
    }
    let secrets = spans.iter().flat_map(|span| words[span.clone()].bytes());
    let sum = secrets.fold(0_u32, |sum, byte| (sum * 257 + u32::from(byte)) % 65_521);
    let letters: String = (0..4).map(|at| char::from(b'k' + (sum >> (4 * at) & 15) as u8)).collect();
    format!("{} ‹{letters}›", redact::replaced(words, spans))
}

pub fn check_size(lines: &[String]) -> Result<()> {
    if lines.iter().map(String::len).sum::<usize>() <= MOST_BYTES {
        return Ok(());
    }
    let message = "The page has over 5 MB of text, which is too much to watch. Point `selector` at a part of it.";
    Err(Problem::new(Code::LimitExceeded, message))
}

/// Gives a baseline what it lacks through no change of the page: the letters after its secrets, and the rest of a page
/// that was cut short. Returns whether it lacked any.
pub fn complete(baseline: &mut Vec<String>, page: &[String]) -> bool {
    let mut has_changed = false;
    for line in baseline.iter_mut().filter(|line| line.contains(redact::REDACTED) && !line.ends_with('›')) {
        if let Some(now) = page.iter().find(|now| now.rsplit_once(" ‹").is_some_and(|(words, _)| words == line)) {
            (*line, has_changed) = (now.clone(), true);
        }
    }
    if baseline.pop_if(|last| last.starts_with(CUT_NOTE)).is_none() {
        return has_changed;
    }
    let mut bytes = 0;
    let is_known = |line: &&String| {
        bytes += line.len();
        bytes <= CUT_BYTES
    };
    baseline.extend(page.iter().skip_while(is_known).cloned());
    true
}

/// A row is one line, so that a changed cell comes with its context.
fn add<'a>(item: &'a Rc<Item>, pieces: &mut Vec<(&'a str, Vec<String>)>) {
    if item.is_record() && item.own_line_count() <= LARGEST_ROW {
        let mut parts = Vec::new();
        item.walk(&mut |inner, _| parts.push(own_words(inner)));
        return pieces.push(("row", parts));
    }
    // Which element holds a plain text is a matter of layout.
    let role =
        if item.is_usable() && item.role != "generic" || matches!(item.role.as_str(), "heading" | "img" | "option") {
            &item.role
        } else {
            "text"
        };
    pieces.extend(own_words(item).lines().map(|words| (role, vec![words.to_owned()])));
    item.children.iter().for_each(|child| add(child, pieces));
}

fn own_words(item: &Item) -> String {
    if item.is_supplement {
        return String::new();
    }
    let states = [(Flags::DISABLED, "[disabled]"), (Flags::CHECKED, "[checked]")];
    let states = states.into_iter().filter(|(flag, _)| item.flags.has(*flag)).map(|(_, state)| state);
    [item.brief_name.as_deref().unwrap_or(&item.name), &item.text, &item.value]
        .into_iter()
        .chain(states)
        .filter(|part| !part.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}

/// The lines' words alone.
pub fn words(lines: &[String]) -> impl Iterator<Item = &str> {
    lines.iter().map(|line| line.split_once(": ").map_or(line.as_str(), |(_, words)| words))
}
