//! What is around an element: its row, its section and its heading.

use std::collections::HashMap;
use std::ops::ControlFlow;

use serde::Deserialize;

use super::mirror::Node;
use super::naming::{Piece, tidy};
use super::{Elements, NodeId, is_field};

const MOST_TEXTS: usize = 30;

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Surroundings {
    pub row: Vec<String>,
    /// The same texts, joined where they stand side by side, as the halves of a word that a search has marked do.
    pub lines: Vec<RowLine>,
    /// The texts are of a row or a card, and not merely those nearby.
    pub is_record: bool,
    /// Other rows hide the same element.
    pub is_repeated: bool,
    pub section: String,
    /// A table or a panel is only a part of a section. These are the names from there out to that section's, which is
    /// empty if there is none.
    pub outer_sections: Vec<String>,
    pub heading: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RowLine {
    pub text: String,
    /// As [`Elements::column_of`] gives it. Empty outside a table.
    pub column: String,
    /// Its cell heads the row, or has a link.
    pub is_title: bool,
}

/// What hidden neighbours, which the mirror lacks, tell of an element's ancestors. The page collects it.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
pub struct Boxes {
    /// Those that are one of several of the same make, nearest first.
    pub cards: Vec<NodeId>,
    /// The one whose neighbour hides the same element.
    pub repeated: Option<NodeId>,
}

/// The texts of elements that are laid out but transparent, as parts of a row are until the pointer is over it. The page
/// collects them.
pub type Transparent = HashMap<NodeId, Vec<String>>;

/// Elements of one role and name. The row of each is a box that holds no other.
pub struct Peers<'a> {
    elements: &'a Elements<'a>,
    transparent: &'a Transparent,
    are_several: bool,
    /// How many of them each of their ancestors holds.
    held: HashMap<NodeId, usize>,
}

impl<'a> Peers<'a> {
    pub fn new(
        elements: &'a Elements<'a>,
        transparent: &'a Transparent,
        peers: impl ExactSizeIterator<Item = NodeId>,
    ) -> Self {
        let (are_several, mut held) = (peers.len() > 1, HashMap::new());
        for peer in peers {
            for at in elements.lineage(peer) {
                let count = held.entry(at).or_default();
                *count += 1;
                // Those further up are already known to hold several.
                if *count > 2 {
                    break;
                }
            }
        }
        Self { elements, transparent, are_several, held }
    }

    /// `boxes` matter only for an element that has no peer in sight.
    pub fn surroundings(&self, id: NodeId, boxes: &Boxes) -> Surroundings {
        let Self { elements, .. } = self;
        let ancestors: Vec<&Node> = elements.lineage(id).skip(1).filter_map(|at| elements.mirror.node(at)).collect();
        let heading = elements.lineage(id).find_map(|at| elements.mirror.node(elements.place(at)?.heading?));
        let mut sections = self.sections(&ancestors);
        let mut found = Surroundings {
            section: sections.remove(0),
            outer_sections: sections,
            heading: heading.map(|node| self.title(node)).unwrap_or_default(),
            ..self.row(id, &ancestors, boxes)
        };
        // Fields with the same placeholder may have no box each, and differ only in their labels.
        if elements.mirror.node(id).is_some_and(|node| is_field(&node.role))
            && let (caption, true) = elements.caption(id)
            && !found.row.contains(&caption)
        {
            found.row.push(caption);
            found.is_record |= self.are_several;
        }
        found
    }

    fn row(&self, id: NodeId, ancestors: &[&'a Node], boxes: &Boxes) -> Surroundings {
        // The last two are the body and the root.
        let inner = &ancestors[..ancestors.len().saturating_sub(2)];
        let alone =
            &inner[..inner.iter().take_while(|node| self.held.get(&node.id).is_none_or(|held| *held <= 1)).count()];
        let first_with_text = |test: &dyn Fn(&Node) -> bool| {
            let all = alone.iter().filter(|node| test(node)).map(|node| (*node, self.texts(node, id, false)));
            all.into_iter().find(|(_, texts)| !texts.is_empty())
        };
        let is_repeated = !self.are_several && boxes.repeated.is_some();
        let record = first_with_text(&|node| matches!(&*node.role, "row" | "listitem" | "article")).or_else(|| {
            if self.are_several {
                return alone.last().map(|node| (*node, self.texts(node, id, false)));
            }
            first_with_text(&|node| boxes.repeated == Some(node.id))
                .or_else(|| first_with_text(&|node| boxes.cards.contains(&node.id)))
        });
        let is_in_menu =
            || ancestors.iter().any(|node| matches!(&*node.role, "navigation" | "menu" | "menubar" | "tablist"));
        Surroundings {
            is_record: record.is_some() && (self.are_several || is_repeated || !is_in_menu()),
            is_repeated,
            lines: record.as_ref().map(|(holder, _)| self.lines(holder, id)).unwrap_or_default(),
            row: record.or_else(|| first_with_text(&|_| true)).map(|(_, texts)| texts).unwrap_or_default(),
            ..Surroundings::default()
        }
    }

    fn lines(&self, holder: &'a Node, element: NodeId) -> Vec<RowLine> {
        let cells = if holder.role == "row" { self.elements.columns(holder) } else { vec![(holder, String::new())] };
        let lines_in = |(cell, column): (&'a Node, String)| {
            let is_title = self.elements.first_in(cell, &|node| matches!(&*node.role, "rowheader" | "link")).is_some();
            let line = move |text| RowLine { text, column: column.clone(), is_title };
            self.texts(cell, element, true).into_iter().map(line)
        };
        cells.into_iter().filter(|(cell, _)| cell.id != element).flat_map(lines_in).take(MOST_TEXTS).collect()
    }

    /// Each run of text in `holder`, or each line, less the element's own and those of buttons. If it has none, what its
    /// fields hold.
    fn texts(&self, holder: &'a Node, element: NodeId, by_line: bool) -> Vec<String> {
        let skips =
            |inner: &Node| inner.id == element || matches!(&*inner.role, "button" | "menu" | "menuitem" | "tooltip");
        let (mut texts, mut run) = (Vec::new(), String::new());
        let mut take = |piece: Piece| {
            let following: &[String] = match piece {
                Piece::Text { text, .. } => {
                    run.push_str(text);
                    return ControlFlow::Continue(());
                }
                Piece::Edge("") if by_line => return ControlFlow::Continue(()),
                Piece::Edge(_) => &[],
                Piece::Hidden(id) => match self.transparent.get(&id).filter(|_| id != element) {
                    Some(texts) => texts,
                    None => return ControlFlow::Continue(()),
                },
            };
            let runs = [&run].into_iter().chain(following);
            texts.extend(runs.filter(|text| text.contains(char::is_alphanumeric)).map(|text| tidy(text)));
            run.clear();
            if texts.len() < MOST_TEXTS { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        if self.elements.pieces(holder, &skips, &mut take).is_continue() {
            let _ = take(Piece::Edge("\n"));
        }
        if texts.is_empty() {
            self.values(holder, element, &mut texts);
        }
        texts
    }

    fn values(&self, node: &Node, element: NodeId, values: &mut Vec<String>) {
        for child in self.elements.mirror.elements_in(node).filter(|child| child.id != element) {
            let is_text =
                child.role == "textbox" && child.extras.as_ref().is_some_and(|extras| extras.r#type.is_none());
            if is_text && !child.value().is_empty() {
                values.push(tidy(child.value()));
            }
            self.values(child, element, values);
        }
    }

    fn title(&self, node: &'a Node) -> String {
        match node.authored_name() {
            "" => self.elements.first_line(node, true),
            name => tidy(name),
        }
    }

    /// Never empty.
    fn sections(&self, ancestors: &[&'a Node]) -> Vec<String> {
        let mut names = Vec::new();
        for node in ancestors {
            let (name, is_whole) = match &*node.role {
                "dialog" | "alertdialog" => (self.title(node), true),
                "form" | "region" | "group" | "radiogroup" => (tidy(node.authored_name()), true),
                "table" | "grid" | "treegrid" | "tabpanel" | "search" => (tidy(node.authored_name()), false),
                _ => continue,
            };
            if !name.is_empty() {
                names.push(name);
                if is_whole {
                    return names;
                }
            }
        }
        names.push(String::new());
        names
    }
}
