//! One line of a snapshot, with those under it.

use std::borrow::Cow;
use std::fmt::Write;
use std::rc::Rc;

use tabroost_base::text::{collapse, escaped, push_escaped, quoted, shorten};

use super::marks::with_strokes;
use super::supplements::write_latent;
use super::{Flags, Latent, NodeId};

/// An element of one document.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Key {
    pub document: u32,
    pub node: NodeId,
}

/// Items never change. A new outline shares every unchanged subtree with the old one, so a client's last view costs
/// nothing to keep, and a diff skips what is shared.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Item {
    /// For text, the element that holds it.
    pub key: Key,
    pub role: String,
    pub name: String,
    /// The name without what sliders and icons add to it. Monitors compare this one, as their stored baselines do.
    pub brief_name: Option<String>,
    pub flags: Flags,
    /// Such as `level=2`.
    pub notes: Vec<String>,
    pub reference: Option<u32>,
    /// A field's value.
    pub value: String,
    /// Text that is all of the item's content.
    pub text: String,
    /// The name and the text as they look, if they are struck out or are code. Only the line shows these: what finds or
    /// compares an item goes by its plain words.
    pub marked_name: String,
    pub marked_text: String,
    pub children: Vec<Rc<Item>>,
    /// What is hidden beside it. That comes and goes with the pointer, so it counts as no change.
    pub latent: Vec<Latent>,
    /// It is no part of the page's own text and controls.
    pub is_supplement: bool,
}

type Visit<'a, 'f> = dyn FnMut(&'a Rc<Item>, &[&'a Rc<Item>]) + 'f;

pub fn is_control(role: &str) -> bool {
    is_field(role) || is_named_by_content(role)
}

pub fn is_field(role: &str) -> bool {
    matches!(role, "textbox" | "searchbox" | "combobox" | "listbox" | "slider" | "spinbutton")
}

pub(super) fn is_named_by_content(role: &str) -> bool {
    matches!(role, "button" | "link" | "checkbox" | "radio" | "switch" | "tab" | "option" | "treeitem")
        || role.starts_with("menuitem")
}

/// The page's words, so that they cannot end the brackets of a note.
pub(super) fn in_note(words: &str) -> String {
    escaped(&collapse(words).replace('[', "(").replace(']', ")"))
}

fn as_shown<'a>(plain: &'a str, marked: &str) -> Cow<'a, str> {
    if marked.is_empty() { plain.into() } else { with_strokes(marked).into() }
}

impl Item {
    pub fn is_text(&self) -> bool {
        self.role == "text"
    }

    /// A control, or something that works as one.
    pub fn is_usable(&self) -> bool {
        self.reference.is_some() && (is_control(&self.role) || self.flags.has(Flags::CLICKABLE | Flags::DRAGGABLE))
    }

    pub fn is_password(&self) -> bool {
        self.notes.iter().any(|note| note == "type=password")
    }

    pub fn is_record(&self) -> bool {
        matches!(self.role.as_str(), "row" | "listitem" | "article")
    }

    /// Appends the item's own line, without indentation or sign.
    pub fn write(&self, line: &mut String, context: Option<&str>) {
        line.push_str(&self.role);
        let (name, text) = (as_shown(&self.name, &self.marked_name), as_shown(&self.text, &self.marked_text));
        if !name.is_empty() || self.role == "page" {
            line.push_str(" \"");
            push_escaped(line, &name, true);
            line.push('"');
        }
        if self.role == "page" {
            line.push(' ');
            return push_escaped(line, &shorten(&self.value, 2000), false);
        }
        let states = Flags::STATES.iter().filter(|(flag, _)| self.flags.has(*flag)).map(|(_, state)| *state);
        let notes = |has_colon| self.notes.iter().map(String::as_str).filter(move |it| it.contains(": ") == has_colon);
        for note in notes(false).chain(states) {
            line.extend([" [", note, "]"]);
        }
        if let Some(reference) = self.reference {
            let _ = write!(line, " [ref=e{reference}]");
        }
        // After the ref, as programs look for that before the line's first colon.
        notes(true).for_each(|note| line.extend([" [", note, "]"]));
        write_latent(&self.latent, line);
        if let Some(context) = context {
            line.extend([" [in ", context, "]"]);
        }
        if let Some(content) = [self.value.as_str(), &text].into_iter().find(|content| !content.is_empty()) {
            line.push_str(": ");
            push_escaped(line, content, false);
        }
    }

    pub fn line(&self) -> String {
        let mut line = String::new();
        self.write(&mut line, None);
        line
    }

    /// Whether the two would show the same line.
    pub fn reads_as(&self, other: &Self) -> bool {
        (&self.role, &self.name, self.flags, &self.notes) == (&other.role, &other.name, other.flags, &other.notes)
            && (self.reference, &self.value, &self.text) == (other.reference, &other.value, &other.text)
            && (&self.marked_name, &self.marked_text) == (&other.marked_name, &other.marked_text)
    }

    /// For a sentence: `button "Pay"`. An item without a name goes by its first words.
    pub fn label(&self) -> String {
        let words = self.first(&|item| !item.words().is_empty()).map(Item::words);
        words.map_or_else(|| self.role.clone(), |words| format!("{} {}", self.role, quoted(words, 60)))
    }

    /// The name, or else the text.
    pub fn words(&self) -> &str {
        if self.name.is_empty() { &self.text } else { &self.name }
    }

    /// The first in reading order that passes `test`, starting with this one.
    pub fn first(&self, test: &dyn Fn(&Item) -> bool) -> Option<&Item> {
        if test(self) { Some(self) } else { self.children.iter().find_map(|child| child.first(test)) }
    }

    /// Calls `visit` with each item, starting with this one, and its ancestors from the top down.
    pub fn walk<'a>(self: &'a Rc<Self>, visit: &mut Visit<'a, '_>) {
        fn step<'a>(item: &'a Rc<Item>, path: &mut Vec<&'a Rc<Item>>, visit: &mut Visit<'a, '_>) {
            visit(item, path);
            path.push(item);
            item.children.iter().for_each(|child| step(child, path, visit));
            path.pop();
        }
        step(self, &mut Vec::new(), visit);
    }

    /// Without supplements.
    pub fn own_line_count(&self) -> usize {
        usize::from(!self.is_supplement) + self.children.iter().map(|child| child.own_line_count()).sum::<usize>()
    }

    pub fn line_count(&self) -> usize {
        1 + self.children.iter().map(|child| child.line_count()).sum::<usize>()
    }
}
