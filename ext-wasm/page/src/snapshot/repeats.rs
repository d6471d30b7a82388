//! Lists that no role marks, such as cards made of divs.

use super::mirror::Node;
use super::{Flags, Mirror, NodeId};

const FEWEST: usize = 4;

impl Mirror {
    /// Each element most of whose children show alike, with those children.
    pub fn repeats(&self) -> Vec<(NodeId, Vec<NodeId>)> {
        let mut found: Vec<_> = self
            .nodes()
            .filter(|node| node.role.is_empty())
            .filter_map(|node| Some((node.id, self.repeated_in(node)?)))
            .collect();
        found.sort();
        found
    }

    fn repeated_in(&self, node: &Node) -> Option<Vec<NodeId>> {
        let shown: Vec<_> = self
            .elements_in(node)
            .filter(|child| child.flags.has(Flags::BLOCK))
            .map(|child| (child.id, self.items(child)))
            .filter(|(_, items)| !items.is_empty())
            .collect();
        let (_, usual) = shown.get(shown.len() / 2)?;
        let is_alike = |items: &[std::rc::Rc<super::Item>]| {
            items.iter().map(|item| &item.role).eq(usual.iter().map(|item| &item.role))
        };
        let alike: Vec<_> = shown.iter().filter(|(_, items)| is_alike(items)).map(|(id, _)| *id).collect();
        // Paragraphs are no list, unless they are the rows of a box that scrolls.
        let scrolls =
            self.lineage(node.id).take(3).filter_map(|id| self.node(id)).any(|box_| box_.flags.has(Flags::SCROLLABLE));
        let is_record = usual.len() > 1 || usual[0].is_usable() || scrolls;
        (alike.len() >= FEWEST && alike.len() * 2 > shown.len() && is_record && !usual[0].is_record()).then_some(alike)
    }
}
