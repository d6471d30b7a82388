//! Fits a snapshot into a budget, keeping what matters most and saying how to get the rest.

use std::collections::HashSet;
use std::fmt::Write;

use tabroost_base::text::{counted, shorten};

use super::lines::{Line, end_of, parents};
use super::{Item, Key};

const ADVICE: &str =
    "\nSome lines are folded. To read them, call browser_snapshot with cursor, ref or query, or with maxChars: 0.";
/// The most that the note on a run of folded lines takes.
const MARKER_CHARS: usize = 44;

fn size(text: &str) -> usize {
    text.encode_utf16().count()
}

/// All of the lines, or `None` as soon as they pass `budget`.
pub fn whole(page: &Item, lines: &[Line], budget: usize) -> Option<String> {
    let mut text = page.line();
    for line in lines {
        line.write(&mut text);
        if text.len() / 3 > budget {
            return None;
        }
    }
    (text.len() <= budget || size(&text) <= budget).then_some(text)
}

/// The lines from `cursor` on, as many as fit. At least one is shown, so that reading on always gets further.
pub fn from_cursor(page: &Item, lines: &[Line], cursor: usize, budget: usize) -> String {
    let mut text = page.line();
    let mut room = budget.saturating_sub(size(&text) + MARKER_CHARS + ADVICE.len());
    for (at, line) in lines.iter().enumerate().skip(cursor) {
        let rendered = render(line, if at == cursor { room } else { usize::MAX });
        if at > cursor && size(&rendered) > room {
            mark(&mut text, at, lines.len());
            return text + ADVICE;
        }
        room = room.saturating_sub(size(&rendered));
        text += &rendered;
    }
    text
}

/// Dialogs and alerts first, then what is in view, then headings and landmarks, then the rest from the top.
pub fn folded(page: &Item, lines: &[Line], in_view: &HashSet<Key>, budget: usize) -> String {
    let mut text = page.line();
    let room = budget.saturating_sub(size(&text) + MARKER_CHARS + ADVICE.len());
    let mut choice = Choice { lines, parents: parents(lines), kept: vec![None; lines.len()], room, longest: room / 4 };
    let all = || 0..lines.len();
    let role = |at: &usize| lines[*at].item.role.as_str();

    let urgent = all().filter(|at| matches!(role(at), "dialog" | "alertdialog" | "alert"));
    choice.take(urgent.flat_map(|at| at..end_of(lines, at)), room / 5);
    let outline: Vec<_> = all().filter(|at| is_signpost(role(at))).collect();
    let for_outline = (outline.len() * 2 * MARKER_CHARS).min(room / 4);
    choice.take(all().filter(|at| in_view.contains(&lines[*at].item.key)), for_outline);
    let is_major = |at: &&usize| {
        role(at) != "heading" || lines[**at].item.notes.iter().any(|note| note == "level=1" || note == "level=2")
    };
    choice.take(outline.iter().filter(is_major).chain(&outline).copied(), 0);
    choice.take(all(), 0);

    let mut next = 0;
    for (at, rendered) in choice.kept.iter().enumerate() {
        let Some(rendered) = rendered else { continue };
        mark(&mut text, next, at);
        text += rendered;
        next = at + 1;
    }
    mark(&mut text, next, lines.len());
    text + ADVICE
}

fn is_signpost(role: &str) -> bool {
    matches!(
        role,
        "heading"
            | "main"
            | "navigation"
            | "banner"
            | "contentinfo"
            | "complementary"
            | "form"
            | "search"
            | "region"
            | "table"
            | "iframe"
    )
}

fn mark(text: &mut String, from: usize, to: usize) {
    if from < to {
        let _ = write!(text, "\n… {} folded [cursor={from}]", counted(to - from, "line"));
    }
}

/// A line, with its text cut if it alone is longer than `longest`.
fn render(line: &Line, longest: usize) -> String {
    let mut text = String::new();
    line.write(&mut text);
    if size(&text) <= longest.max(200) {
        return text;
    }
    let Item { name, text: content, value, .. } = line.item;
    let share = longest.max(200).saturating_sub(100) / 2;
    let mut item = Item {
        name: shorten(name, share),
        text: shorten(content, share),
        value: shorten(value, share),
        marked_name: shorten(&line.item.marked_name, share),
        marked_text: shorten(&line.item.marked_text, share),
        ..line.item.clone()
    };
    item.notes.push(format!("cut from {} characters", size(&text)));
    text.clear();
    Line { item: &item, ..*line }.write(&mut text);
    text
}

struct Choice<'a> {
    lines: &'a [Line<'a>],
    parents: Vec<Option<usize>>,
    kept: Vec<Option<String>>,
    room: usize,
    longest: usize,
}

impl Choice<'_> {
    /// Keeps each of `wanted`, with its ancestors, until only `reserve` is left.
    fn take(&mut self, wanted: impl Iterator<Item = usize>, reserve: usize) {
        for at in wanted {
            let missing =
                std::iter::successors(Some(at), |at| self.parents[*at]).take_while(|at| self.kept[*at].is_none());
            let missing: Vec<_> = missing.map(|at| (at, render(&self.lines[at], self.longest))).collect();
            // A line that does not follow a kept one splits a folded run in two.
            let follows =
                |at: usize| at == 0 || self.kept[at - 1].is_some() || missing.iter().any(|(other, _)| *other == at - 1);
            let cost: usize =
                missing.iter().map(|(at, text)| size(text) + if follows(*at) { 0 } else { MARKER_CHARS }).sum();
            if cost > self.room.saturating_sub(reserve) {
                return;
            }
            self.room -= cost;
            for (at, text) in missing {
                self.kept[at] = Some(text);
            }
        }
    }
}
