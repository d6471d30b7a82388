//! Repeated blocks, such as products or search results, as rows.

use std::collections::HashMap;

use super::Node;
use super::rows::{Column, Row, Rows, snake_case};
use super::tree::{BLOCK, STRUCK};

const MOST_COLUMNS: usize = 100;

/// Its first class that is neither numbered nor a state.
fn class_of<'a>(node: Node<'a>) -> Option<&'a str> {
    let is_state = |class: &str| ["odd", "even", "first", "last", "active", "selected"].contains(&class);
    node.get("class")
        .split_whitespace()
        .find(|class| !is_state(class) && !class.ends_with(|c: char| c.is_ascii_digit()))
}

fn shape<'a>(node: Node<'a>) -> (&'a str, Option<&'a str>) {
    (node.tag(), class_of(node))
}

/// The children of the commonest kind, and their share of all that say something. Empty unless they are most of them.
pub fn of(container: Node<'_>) -> (Vec<Node<'_>>, f64) {
    let says = |node: Node| node.source().is_some() || (node.is_text() && !node.record().name.trim().is_empty());
    let children: Vec<_> = container.elements().filter(|child| child.subtree().any(says)).collect();
    let mut counts = HashMap::new();
    children.iter().for_each(|child| *counts.entry(shape(*child)).or_insert(0) += 1);
    let Some((tag, class)) = children.iter().rev().map(|child| shape(*child)).max_by_key(|shape| counts[shape]) else {
        return (Vec::new(), 0.0);
    };
    let has_class = |node: &Node, class| node.get("class").split_whitespace().any(|its| its == class);
    let fits = |node: &&Node| node.tag() == tag && class.is_none_or(|class| has_class(node, class));
    let cards: Vec<_> = children.iter().filter(fits).copied().collect();
    let share = cards.len() as f64 / children.len() as f64;
    if share >= 0.5 { (cards, share) } else { (Vec::new(), 0.0) }
}

fn is_price(text: &str) -> bool {
    let amount = |c: char| c.is_ascii_digit() || " .,-".contains(c);
    let unit = text.trim_matches(amount);
    let is_unit = (unit.chars().count() <= 3 && unit.contains(['$', '€', '£', '¥', '₹']))
        || ["USD", "EUR", "GBP", "CHF", "kr", "zł"].contains(&unit);
    is_unit && text.contains(|c: char| c.is_ascii_digit())
}

fn is_domain(text: &str) -> bool {
    let name = text.trim_matches(['(', ')']);
    let ending = name.rsplit_once('.').map_or("", |(_, ending)| ending);
    name.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || ".-".contains(c))
        && ["com", "org", "net", "io", "dev", "edu", "gov", "co", "uk", "de"].contains(&ending)
}

/// By the page's own word for it, else by what it is. Classes that only set a style are no word for anything.
fn name_of(node: Node, card: Node) -> String {
    let around = || [node].into_iter().chain(node.ancestors()).take_while(|outer| outer.at > card.at);
    let word = |node: Node| {
        let class = class_of(node)?.rsplit("__").next()?;
        let styles = ["text", "font", "flex", "grid", "block", "col", "row", "css", "sc", "bg", "inline", "truncate"];
        let is_style = class.contains(|c: char| c.is_ascii_digit() || c == ':')
            || (class != "text" && styles.contains(&class.split('-').next()?));
        (!is_style).then(|| snake_case(class))
    };
    let is_title = around().any(|outer| outer.heading_level().is_some());
    let given = node.attribute("itemprop").map(snake_case).or_else(|| word(node));
    let inherited =
        || node.parent().filter(|parent| parent.at > card.at && parent.elements().count() == 1).and_then(word);
    let plain = match node.tag() {
        _ if is_title => "title",
        "a" => "link",
        "img" => "image",
        "p" | "span" | "div" | "li" => "text",
        tag => tag,
    };
    given.or_else(inherited).filter(|name| !name.is_empty()).unwrap_or_else(|| snake_case(plain))
}

struct Reader<'a> {
    card: Node<'a>,
    row: Row,
    columns: &'a mut Vec<Column>,
}

impl Reader<'_> {
    fn put(&mut self, path: String, value: &str, name: impl FnOnce(Node) -> String) {
        if !self.columns.iter().any(|column| column.path == path) {
            if value.is_empty() || self.columns.len() >= MOST_COLUMNS {
                return;
            }
            self.columns.push(Column { name: name(self.card), path: path.clone(), is_named: false });
        }
        self.row.set(path, value);
    }

    /// `is_said` if its text is part of a sentence that a column already holds.
    fn read(&mut self, node: Node, path: &str, is_said: bool) {
        if let Some(address) = node.href() {
            let name = |card: Node| if node.at == card.at { "url".to_owned() } else { name_of(node, card) + "_url" };
            self.put(format!("{path}@href"), address, name);
        }
        if let Some(address) = node.source() {
            self.put(format!("{path}@src"), address, |card| name_of(node, card) + "_url");
        }
        let is_sentence = node.children().any(|child| child.is_text() && child.text().contains(char::is_alphanumeric))
            || (node.children().any(Node::is_text) && (node.elements().next().is_none() || is_price(&node.text())));
        if is_sentence && !is_said {
            let inline = node.children().map(|child| if child.has(BLOCK) { " ".to_owned() } else { child.raw_text() });
            let text = tabroost_base::text::collapse(&inline.collect::<String>());
            let is_struck = node.has(STRUCK) || matches!(node.tag(), "s" | "del");
            let name = |card: Node| match &text {
                text if is_price(text) && is_struck => "old_price".to_owned(),
                text if is_price(text) => "price".to_owned(),
                text if is_domain(text) => "source_domain".to_owned(),
                _ => name_of(node, card),
            };
            self.put(path.to_owned(), &text, name);
        }
        let mut counts = HashMap::new();
        for child in node.elements() {
            let (tag, class) = shape(child);
            let count = *counts.entry((tag, class)).and_modify(|count| *count += 1).or_insert(1);
            let class = class.map(|class| format!(".{class}")).unwrap_or_default();
            let place = if count > 1 { format!("[{count}]") } else { String::new() };
            self.read(child, &format!("{path}/{tag}{class}{place}"), (is_said || is_sentence) && !child.has(BLOCK));
        }
    }
}

pub fn rows(cards: &[Node]) -> Rows {
    let (mut columns, mut rows) = (Vec::new(), Vec::new());
    for card in cards {
        let mut reader = Reader { card: *card, row: Row::of(*card), columns: &mut columns };
        reader.read(*card, ".", false);
        rows.push(reader.row);
    }
    columns.sort_by_key(|column| !column.path.ends_with("@href"));
    Rows::of_cards(columns, rows)
}
