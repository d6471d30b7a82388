//! What the look of a text adds to its words: a line through it, the spaces of code, and a diff's signs.

use std::ops::Range;

use tabroost_privacy::redact;

use super::Flags;

/// Noncharacters, which stand around struck-out text until [`with_strokes`] writes it.
pub const STROKE: [char; 2] = ['\u{fdd0}', '\u{fdd1}'];
const TILDES: &str = "~~";
/// From this length on, a word may be known as a secret only by what stands right before it.
const SHORTEST_TOKEN: usize = 16;

/// Writes struck-out text between `~~`. Those would hide a secret from redaction, so near one it is said in words.
pub fn with_strokes(line: &str) -> String {
    let (mut bare, mut shown) = (String::with_capacity(line.len()), String::with_capacity(line.len()));
    // Where the latest stroke starts in `bare`.
    let (mut rest, mut start, mut has_token) = (line, 0, false);
    let is_token = |word: &str| word.len() >= SHORTEST_TOKEN && word.is_ascii();
    while let Some((before, after)) = rest.split_once(STROKE[0]) {
        let (struck, after) = after.split_once(STROKE[1]).unwrap_or((after, ""));
        bare.extend([before, struck]);
        // Neighbours are one stroke.
        if rest.len() < line.len() && matches!(before, "" | " ") {
            shown.truncate(shown.len() - TILDES.len());
            shown.extend([before, struck, TILDES]);
        } else {
            shown.extend([before, TILDES, struck, TILDES]);
            start = bare.len() - struck.len();
        }
        let is_last = !after.strip_prefix(' ').unwrap_or(after).starts_with(STROKE[0]);
        has_token |= is_last && bare.len() - start >= SHORTEST_TOKEN && bare[start..].split_whitespace().any(is_token);
        rest = after;
    }
    bare.push_str(rest);
    if rest.len() == line.len() || !has_token && redact::spans(&bare).is_empty() {
        return shown + rest;
    }
    format!("{bare} ({}struck out)", if is_all_struck(line) { "" } else { "partly " })
}

pub(super) fn is_all_struck(line: &str) -> bool {
    line.contains(STROKE[0]) && line.split(STROKE).step_by(2).all(|rest| rest.trim().is_empty())
}

/// Appends `text`, with [`STROKE`] around the words of each line.
pub fn push_struck(line: &mut String, text: &str) {
    for part in text.split_inclusive('\n') {
        let (words, start) = (part.trim(), part.len() - part.trim_start().len());
        if words.is_empty() {
            line.push_str(part);
            continue;
        }
        line.push_str(&part[..start]);
        line.extend([STROKE[0]].into_iter().chain(words.chars()).chain([STROKE[1]]));
        line.push_str(&part[start + words.len()..]);
    }
}

/// The parts of a run of text that look special.
#[derive(Default)]
pub(super) struct Marks(Vec<(Range<usize>, Flags, Option<char>)>);

impl Marks {
    pub fn note(&mut self, part: Range<usize>, flags: Flags) {
        if flags.has(Flags::STRUCK | Flags::CODE) {
            self.0.push((part, flags, None));
        }
    }

    /// A diff's sign, which a style sheet draws there.
    pub fn note_sign(&mut self, at: usize, sign: char) {
        self.0.push((at..at, Flags::CODE, Some(sign)));
    }

    /// The run as it looks, with [`STROKE`] in it. Empty if nothing was noted.
    pub fn apply(self, run: &str, is_preformatted: bool) -> String {
        if self.0.is_empty() {
            return String::new();
        }
        let (mut shown, mut done) = (String::new(), 0);
        let mut push = |text: &str, flags: Flags| {
            let spaced = if is_preformatted || flags.has(Flags::CODE) {
                text.replace('\u{a0}', " ")
            } else {
                single_spaced(text, shown.is_empty() || shown.ends_with(char::is_whitespace))
            };
            if flags.has(Flags::STRUCK) { push_struck(&mut shown, &spaced) } else { shown.push_str(&spaced) }
        };
        for (part, flags, sign) in self.0 {
            push(&run[done..part.start], Flags::default());
            done = part.end;
            push(&sign.map_or_else(|| run[part].to_owned(), |sign| format!("{sign} ")), flags);
        }
        push(&run[done..], Flags::default());
        let blank = &shown[..shown.len() - shown.trim_start().len()];
        shown[blank.rfind('\n').map_or(0, |at| at + 1)..].trim_end().to_owned()
    }
}

fn single_spaced(text: &str, mut follows_space: bool) -> String {
    let keep = |c: char| {
        let is_space = c.is_whitespace();
        let repeats = std::mem::replace(&mut follows_space, is_space) && is_space;
        (!repeats).then_some(if is_space { ' ' } else { c })
    };
    text.chars().filter_map(keep).collect()
}
