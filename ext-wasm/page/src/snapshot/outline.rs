//! Turns the mirror's elements into the lines worth showing: text joins into runs, wrappers vanish, and each text is
//! said once.

use std::rc::Rc;

use tabroost_base::text::{collapse, escaped};

use super::item::{in_note, is_control, is_named_by_content};
use super::marks::{Marks, is_all_struck};
use super::mirror::{Child, Items, Node};
use super::supplements::{Placed, add_to_wrapped, interleaved, note_latent, supplement};
use super::{Flags, Item, Key, Mirror};

/// A dropdown with more options than this only says how many.
const LISTED_OPTIONS: usize = 15;
/// An element with a mouse listener and more lines than this is taken to listen for its descendants.
const LISTENER_LINES: usize = 6;

/// Collects the items under one element.
#[derive(Default)]
struct Flow {
    owner: Key,
    items: Vec<Rc<Item>>,
    supplements: Placed,
    run: String,
    marks: Marks,
    preformatted: bool,
}

impl Flow {
    fn end_run(&mut self) {
        let text = if self.preformatted { self.run.trim().to_owned() } else { collapse(&self.run) };
        let marked_text = std::mem::take(&mut self.marks).apply(&self.run, self.preformatted);
        self.run.clear();
        self.preformatted = false;
        if !text.is_empty() {
            let role = "text".to_owned();
            self.items.push(Rc::new(Item { key: self.owner, role, text, marked_text, ..Item::default() }));
        } else if !marked_text.is_empty() {
            self.add(Rc::new(Item { text: collapse(&marked_text), ..supplement(self.owner, "text") }));
        }
    }

    /// A supplement does not end the run that it is in, and follows it.
    fn add(&mut self, item: Rc<Item>) {
        if item.is_supplement {
            self.supplements.push((self.items.len() + usize::from(!self.run.trim().is_empty()), item));
        } else {
            self.items.push(item);
        }
    }
}

impl Node {
    pub(super) fn has_own_line(&self) -> bool {
        (!self.role.is_empty() || self.reference != 0) && !self.flags.has(Flags::CONCEALED)
    }
}

impl Mirror {
    pub(super) fn items(&self, node: &Node) -> Items {
        if let Some(items) = self.built.borrow().get(&node.id) {
            return items.clone();
        }
        let mut flow = Flow { owner: self.key(node.id), ..Flow::default() };
        self.pour(node, &mut flow);
        flow.end_run();
        let Flow { mut items, mut supplements, .. } = flow;
        if node.flags.has(Flags::LABEL) {
            items.retain(|item| !item.is_text());
        }
        drop_captions(&mut items);
        note_latent(&mut items, &mut supplements);
        let items: Items = match node.has_own_line() {
            true => add_to_wrapped(node.id, self.wrap(node, items), supplements),
            false => interleaved(items, supplements),
        }
        .into();
        self.built.borrow_mut().insert(node.id, items.clone());
        items
    }

    fn pour(&self, node: &Node, flow: &mut Flow) {
        if let Some(sign) = self.sign_of(node.id) {
            flow.marks.note_sign(flow.run.len(), sign);
        }
        for child in &node.children {
            match child {
                Child::Text(_) if node.flags.has(Flags::CONCEALED | Flags::TEXT_CONCEALED) => {}
                Child::Text(text) => {
                    flow.preformatted |= node.flags.has(Flags::PREFORMATTED);
                    flow.marks.note(flow.run.len()..flow.run.len() + text.len(), node.flags);
                    flow.run.push_str(text);
                }
                Child::Element(id) => match self.node(*id) {
                    Some(child) if child.has_own_line() || child.flags.has(Flags::BLOCK | Flags::LABEL) => {
                        flow.end_run();
                        self.items(child).iter().for_each(|item| flow.add(item.clone()));
                    }
                    Some(child) => {
                        let gap = if child.flags.has(Flags::SPACED) { " " } else { "" };
                        flow.run.push_str(gap);
                        self.pour(child, flow);
                        flow.run.push_str(gap);
                    }
                    None => {}
                },
            }
            if let Child::Element(id) = child {
                self.supplements_of(*id).into_iter().for_each(|item| flow.add(Rc::new(item)));
            }
        }
    }

    /// The element's own item around `content`, or the content alone if the element adds nothing to it.
    fn wrap(&self, node: &Node, content: Vec<Rc<Item>>) -> Vec<Rc<Item>> {
        let holds_usable =
            content.iter().any(|item| item.first(&|part| part.is_usable() && !part.is_supplement).is_some());
        let mut flags = node.flags.states();
        // Only a box to tick has this of itself, from its label. Other elements have it of their text.
        flags.set(Flags::STRUCK, flags.has(Flags::STRUCK) && node.children.is_empty());
        flags.set(Flags::CLICKABLE, is_clickable(node, &content, holds_usable));
        let afforded = flags.has(Flags::CLICKABLE | Flags::DRAGGABLE | Flags::SCROLLABLE);
        if node.role.is_empty() && !afforded {
            return content;
        }
        let with_latent: Vec<_> = content.iter().filter(|item| !item.latent.is_empty()).cloned().collect();
        let is_picture = node.role == "img" && !afforded;
        let mut item = Item {
            key: self.key(node.id),
            role: if node.role.is_empty() { "generic".to_owned() } else { node.role.clone() },
            name: collapse(&node.name),
            flags,
            reference: (node.reference != 0).then_some(node.reference),
            children: content,
            ..Item::default()
        };
        self.add_extras(node, &mut item);
        self.name_by_content(node, &mut item, holds_usable);
        absorb_text(&mut item);
        let absorbed = with_latent.iter().filter(|part| !item.children.iter().any(|child| Rc::ptr_eq(child, part)));
        item.latent = absorbed.flat_map(|part| part.latent.iter().cloned()).collect();

        let is_empty =
            item.name.is_empty() && item.text.is_empty() && item.value.is_empty() && item.children.is_empty();
        let counts_when_empty = item.is_usable()
            || item.role.ends_with("cell")
            || matches!(
                item.role.as_str(),
                "columnheader" | "iframe" | "canvas" | "video" | "audio" | "dialog" | "progressbar"
            );
        let is_decoration = is_picture && node.flags.has(Flags::UNSPOKEN);
        if (is_empty && !counts_when_empty) || is_decoration { Vec::new() } else { vec![Rc::new(item)] }
    }

    fn add_extras(&self, node: &Node, item: &mut Item) {
        if node.role == "iframe" {
            item.children = self.embedded.get(&node.id).map(|items| items.to_vec()).unwrap_or_default();
        }
        let Some(extras) = &node.extras else { return };
        item.brief_name = extras.brief.as_deref().map(collapse);
        item.value = extras.value.clone().unwrap_or_default();
        item.notes.extend(extras.level.map(|level| format!("level={level}")));
        item.notes.extend(extras.r#type.as_ref().map(|kind| format!("type={kind}")));
        item.notes.extend(extras.error.as_ref().map(|message| format!("error: {}", in_note(message))));
        match extras.options.as_deref() {
            Some(options) if options.len() > LISTED_OPTIONS => item.notes.push(format!("options={}", options.len())),
            Some(options) => {
                let option = |label: &String| Item {
                    key: item.key,
                    role: "option".to_owned(),
                    name: collapse(label),
                    ..Item::default()
                };
                item.children = options.iter().map(option).map(Rc::new).collect();
            }
            None => {}
        }
    }

    fn name_by_content(&self, node: &Node, item: &mut Item, holds_usable: bool) {
        let has_authored_name = !item.name.is_empty() && !node.flags.has(Flags::WEAK_NAME);
        let is_control = is_named_by_content(&item.role);
        let is_brief = || item.children.iter().all(|child| child.children.is_empty()) && item.children.len() <= 3;
        let takes_name = match item.role.as_str() {
            "heading" => !holds_usable,
            "generic" => item.is_usable() && !holds_usable && is_brief(),
            "cell" | "gridcell" | "columnheader" | "rowheader" | "status" | "alert" | "tooltip" => {
                matches!(item.children.as_slice(), [only] if only.is_text())
            }
            _ => is_control,
        };
        if takes_name && !has_authored_name {
            let mut spoken = String::new();
            if is_control || item.is_usable() {
                self.speak(node, &mut spoken);
            }
            let mut name = collapse(&spoken);
            if name.is_empty() && (item.name.is_empty() || !is_control) {
                name = visible_words(&item.children);
            }
            if !name.is_empty() {
                item.name = name;
                mark_name(item);
            }
            item.children = usable_parts(&item.children, &item.role);
        } else if is_control {
            let is_echo =
                |child: &Rc<Item>| child.role == "img" || (child.is_text() && item.name.contains(&child.text));
            item.children =
                item.children.iter().filter(|child| child.is_usable() || !is_echo(child)).cloned().collect();
        }
        let Some(extras) = node.extras.as_ref().filter(|_| item.name.is_empty()) else { return };
        item.notes.extend(extras.hint.as_ref().map(|hint| format!("hint: {}", in_note(hint))));
        if let Some(url) = &extras.url {
            item.notes.push(format!("url={}", escaped(url).replace([' ', '[', ']'], "_")));
        }
    }

    /// The content as a screen reader says it, less the controls and groups inside.
    fn speak(&self, node: &Node, spoken: &mut String) {
        for child in &node.children {
            match child {
                Child::Text(text) => spoken.push_str(text),
                Child::Element(id) => {
                    let Some(child) = self.node(*id).filter(|child| !child.flags.has(Flags::UNSPOKEN)) else {
                        continue;
                    };
                    if is_control(&child.role) || matches!(child.role.as_str(), "group" | "menu") {
                        continue;
                    }
                    let is_named =
                        !child.name.is_empty() && (!child.flags.has(Flags::WEAK_NAME) || child.children.is_empty());
                    let gap = if is_named || child.flags.has(Flags::BLOCK | Flags::SPACED) { " " } else { "" };
                    spoken.push_str(gap);
                    if is_named {
                        spoken.push_str(&child.name)
                    } else {
                        self.speak(child, spoken)
                    }
                    spoken.push_str(gap);
                }
            }
        }
    }
}

fn is_clickable(node: &Node, content: &[Rc<Item>], holds_usable: bool) -> bool {
    if node.flags.has(Flags::CLICKABLE) {
        return !matches!(content, [only] if only.is_usable() && node.role.is_empty());
    }
    let is_small =
        || !holds_usable && content.iter().map(|item| item.own_line_count()).sum::<usize>() <= LISTENER_LINES;
    node.flags.has(Flags::LISTENS)
        && match node.role.as_str() {
            "row" | "listitem" => true,
            "" | "cell" | "gridcell" | "columnheader" | "img" | "heading" | "article" => is_small(),
            _ => false,
        }
}

fn visible_words(items: &[Rc<Item>]) -> String {
    let mut words = Vec::new();
    for item in items {
        item.walk(&mut |item, _| words.extend((!item.is_supplement).then(|| item.words())));
    }
    collapse(&words.join(" "))
}

/// Carries the look of an item's content over to the name that was made of it.
fn mark_name(item: &mut Item) {
    let has_marks = |part: &Item| !part.marked_text.is_empty() || !part.marked_name.is_empty();
    if item.first(&has_marks).is_none() {
        return;
    }
    let mut name = item.name.clone();
    let (mut from, mut is_marked) = (0, false);
    for child in &item.children {
        child.walk(&mut |part, _| {
            let marked = if part.name.is_empty() { &part.marked_text } else { &part.marked_name };
            let words = collapse(part.words());
            let Some(start) = name[from..].find(&words).map(|at| from + at) else { return };
            from = start + words.len();
            if !marked.is_empty() {
                name.replace_range(start..from, marked);
                (from, is_marked) = (start + marked.len(), true);
            }
        });
    }
    if is_all_struck(&name) {
        item.flags.set(Flags::STRUCK, true);
    } else if is_marked {
        item.marked_name = name;
    }
}

/// What is left to show of content that has become the name of a `role`.
fn usable_parts(items: &[Rc<Item>], role: &str) -> Vec<Rc<Item>> {
    let is_whole = matches!(role, "button" | "link");
    let keep = |item: &Rc<Item>| {
        let is_own = if is_whole { is_control(&item.role) } else { item.is_usable() };
        if is_own || matches!(item.role.as_str(), "group" | "menu") {
            vec![item.clone()]
        } else {
            usable_parts(&item.children, role)
        }
    };
    items.iter().flat_map(keep).collect()
}

/// Drops a text that only repeats the name of the control or group next to it.
fn drop_captions(items: &mut Vec<Rc<Item>>) {
    items.dedup_by(|next, text| {
        let is_caption =
            text.is_text() && !next.is_text() && next.name == text.text && !is_named_by_content(&next.role);
        let is_caption = is_caption && next.reference.is_some() && next.role != "generic";
        if is_caption {
            *text = next.clone();
        }
        is_caption
    });
}

/// Drops a legend or caption that is the item's name, and moves a lone text onto the item's own line.
fn absorb_text(item: &mut Item) {
    if let Some(caption) = item.children.iter().position(|child| child.is_text() && child.text == item.name) {
        item.children.remove(caption);
    }
    if let [only] = item.children.as_slice()
        && only.is_text()
        && item.value.is_empty()
    {
        (item.text, item.marked_text) = (only.text.clone(), only.marked_text.clone());
        item.children.clear();
    }
}
