//! What each element holds, counted in one pass.

use crate::content::{Node, Tree};

const COMMAS: [char; 3] = [',', '،', '，'];
const INLINE: &str = "a abbr audio b bdo br button cite code data del dfn em embed font i img input ins kbd label mark math meter \
    object output progress q ruby samp select small span strong sub sup textarea time var wbr";
/// A link within the page, as to a footnote, is less of a way out.
const ANCHOR_SHARE: f64 = 0.3;

#[derive(Clone, Copy, Default)]
pub struct Sum {
    pub chars: f64,
    pub commas: f64,
    /// Of the characters, those in links, in lists and in headings.
    pub linked: f64,
    pub listed: f64,
    pub headed: f64,
    pub paragraphs: f64,
    pub pictures: f64,
    pub fields: f64,
    pub embeds: f64,
    pub items: f64,
    /// Tables of data and blocks of code.
    pub listings: f64,
    /// It is text or markup within a line, and holds nothing else.
    pub is_inline: bool,
    /// It is a paragraph, or a box that stands for one.
    pub is_paragraph: bool,
}

impl Sum {
    pub(crate) fn link_density(&self) -> f64 {
        self.linked / self.chars.max(1.0)
    }

    /// The characters outside links.
    pub fn plain(&self) -> f64 {
        self.chars - self.linked
    }

    fn add(&mut self, other: &Self) {
        self.chars += other.chars;
        self.commas += other.commas;
        self.linked += other.linked;
        self.listed += other.listed;
        self.headed += other.headed;
        self.paragraphs += other.paragraphs;
        self.pictures += other.pictures;
        self.fields += other.fields;
        self.embeds += other.embeds;
        self.items += other.items;
        self.listings += other.listings;
    }
}

/// The paragraphs that no tag marks: the runs of inline content in a box, which an empty line ends too.
pub(crate) fn loose_paragraphs(node: Node, sums: &[Sum]) -> Vec<Sum> {
    let (mut runs, mut breaks, mut is_parted) = (vec![Sum::default()], 0, false);
    for child in node.children().filter(|child| !child.is_text() || sums[child.at].chars > 0.0) {
        breaks = if child.tag() == "br" { breaks + 1 } else { 0 };
        is_parted |= breaks == 2;
        match runs.last_mut() {
            Some(run) if sums[child.at].is_inline && breaks < 2 => run.add(&sums[child.at]),
            _ => runs.push(Sum::default()),
        }
    }
    runs.retain(|run| (is_parted || node.tag() == "div") && run.chars + run.pictures + run.fields > 0.0);
    runs
}

fn is_empty_box(node: Node, sum: &Sum) -> bool {
    matches!(node.tag(), "div" | "section") && sum.chars == 0.0 && node.elements().next().is_none()
}

fn is_data_table(table: Node) -> bool {
    let count = |tags: &[&str]| table.subtree().skip(1).filter(|node| tags.contains(&node.tag())).count();
    let (rows, cells) = (count(&["tr"]), count(&["td"]));
    let is_large = rows > 1 && cells > rows && (rows >= 10 || cells > 10);
    table.role() != "presentation"
        && (count(&["caption", "th", "thead", "tfoot"]) > 0 || (is_large && count(&["table"]) == 0))
}

/// By each node's place. What `keeps` refuses, once its own sum is known, does not count for the elements around it.
pub(crate) fn sums(tree: &Tree, mut keeps: impl FnMut(Node, &Sum) -> bool) -> Vec<Sum> {
    let mut sums = vec![Sum::default(); tree.root().end()];
    for node in tree.nodes().rev() {
        let (tag, mut sum) = (node.tag(), sums[node.at]);
        let one_if = |is_so: bool| f64::from(u8::from(is_so));
        if node.is_text() {
            let text = &node.record().name;
            sum.chars = text.split_whitespace().map(|word| word.chars().count() + 1).sum::<usize>() as f64;
            sum.commas = text.matches(COMMAS).count() as f64;
        }
        let is_wrapper = matches!(tag, "a" | "del" | "ins");
        sum.is_inline = node.is_text()
            || INLINE.split_whitespace().any(|inline| inline == tag)
                && (!is_wrapper || node.children().all(|child| sums[child.at].is_inline));
        let loose = if sum.is_inline { 0 } else { loose_paragraphs(node, &sums).len() };
        let blocks =
            || node.elements().filter(|child| !sums[child.at].is_inline && !is_empty_box(*child, &sums[child.at]));
        let holds_one = loose + blocks().count() == 1 && blocks().all(|block| block.tag() == "p");
        sum.is_paragraph = (tag == "p" && loose == 0) || (tag == "div" && holds_one && sum.link_density() < 0.25);
        sum.paragraphs += loose as f64 + one_if(tag == "p");
        match tag {
            "a" => sum.linked = sum.chars * if node.get("href").contains('#') { ANCHOR_SHARE } else { 1.0 },
            "ul" | "ol" => sum.listed = sum.chars,
            "table" => sum.listings += one_if(is_data_table(node)),
            "pre" => sum.listings += 1.0,
            _ if node.heading_level().is_some() => sum.headed = sum.chars,
            _ => {}
        }
        sum.pictures += one_if(tag == "img");
        sum.fields += one_if(tag == "input");
        sum.embeds += one_if(matches!(tag, "iframe" | "object" | "embed"));
        sum.items += one_if(tag == "li");
        sums[node.at] = sum;
        if let Some(parent) = node.parent().filter(|_| keeps(node, &sum)) {
            sums[parent.at].add(&sum);
        }
    }
    sums
}
