//! What a monitor compares: a page's words, states and targets as lines, without refs, nesting or secrets.

use std::collections::HashMap;
use std::rc::Rc;

use regex_lite::Regex;
use sha2::{Digest, Sha256};
use tabroost_base::text::collapse;
use tabroost_page::snapshot::marks::{STROKE, with_strokes};
use tabroost_page::snapshot::{Flags, Item, Key};
use tabroost_privacy::redact;
use tabroost_protocol::{Code, Problem, Result};

/// A row with more lines than this is a section of the page, not a record.
const LARGEST_ROW: usize = 25;
/// A page with more text is refused, never watched in part.
const MOST_BYTES: usize = 5_000_000;
/// A stored baseline that ends in this line holds only the page's first `CUT_BYTES`.
const CUT_NOTE: &str = "note: the page is compared only up to here";
const CUT_BYTES: usize = 200_000;

/// Around where a link or a picture leads, which is compared but is none of the page's words.
const TARGET: [char; 2] = ['⟨', '⟩'];

/// What the outline does not hold of an element.
pub enum Detail {
    Target(String),
    /// All of a select's options, each with its state.
    Options(Vec<String>),
    /// The words that are shown by a link which is only the time of a post.
    Stamp(String),
}

pub type Details = HashMap<Key, Detail>;

/// A role, and the cells of a line.
pub type Piece<'a> = (&'a str, Vec<String>);

/// Each line is a role and a colon, then words. Without `details`, they are the plain words alone.
pub fn lines(items: &[Rc<Item>], ignored: &[Regex], details: Option<&Details>) -> Vec<String> {
    let mut pieces = Vec::new();
    items.iter().for_each(|item| add(item, details, &mut pieces));
    finished(pieces, ignored)
}

/// Without what is to be ignored, and with secrets masked.
pub fn finished(pieces: Vec<Piece>, ignored: &[Regex]) -> Vec<String> {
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
fn add<'a>(item: &'a Rc<Item>, details: Option<&Details>, pieces: &mut Vec<Piece<'a>>) {
    if item.is_record() && item.own_line_count() <= LARGEST_ROW {
        let mut parts = Vec::new();
        item.walk(&mut |inner, _| parts.push(own_words(inner, details)));
        return pieces.push(("row", parts));
    }
    // Which element holds a plain text is a matter of layout.
    let role =
        if item.is_usable() && item.role != "generic" || matches!(item.role.as_str(), "heading" | "img" | "option") {
            &item.role
        } else {
            "text"
        };
    pieces.extend(own_words(item, details).lines().map(|words| (role, vec![words.to_owned()])));
    match details.and_then(|details| details.get(&item.key)) {
        Some(Detail::Options(options)) => pieces.extend(options.iter().map(|option| ("option", vec![option.clone()]))),
        _ => item.children.iter().for_each(|child| add(child, details, pieces)),
    }
}

fn own_words(item: &Item, details: Option<&Details>) -> String {
    if item.is_supplement {
        return String::new();
    }
    let states = [(Flags::DISABLED, "[disabled]"), (Flags::CHECKED, "[checked]")];
    let states = states.into_iter().filter(|(flag, _)| item.flags.has(*flag)).map(|(_, state)| state);
    let as_shown = |plain: &str, marked: &str| match details.is_some() && marked.contains(STROKE[0]) {
        true => with_strokes(marked),
        false => plain.to_owned(),
    };
    let name = as_shown(item.brief_name.as_deref().unwrap_or(&item.name), &item.marked_name);
    let target = match details.and_then(|details| details.get(&item.key)).filter(|_| !item.is_text()) {
        Some(Detail::Target(address)) => format!("{}{address}{}", TARGET[0], TARGET[1]),
        Some(Detail::Stamp(words)) => return words.clone(),
        _ => String::new(),
    };
    [name.as_str(), &as_shown(&item.text, &item.marked_text), &item.value]
        .into_iter()
        .chain(states)
        .chain([target.as_str()])
        .filter(|part| !part.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}

/// The lines' words alone.
pub fn words(lines: &[String]) -> impl Iterator<Item = String> {
    lines.iter().filter(|line| !super::picture::is_tile(line)).map(|line| {
        let words = line.split_once(": ").map_or(line.as_str(), |(_, words)| words);
        collapse(&words.split(TARGET).step_by(2).collect::<String>().replace("~~", ""))
    })
}

/// Stands for a text where only its sameness counts. It fits a JavaScript number.
pub fn digest(text: impl AsRef<[u8]>) -> u64 {
    Sha256::digest(text)[..6].iter().fold(0, |all, byte| all << 8 | u64::from(*byte))
}
