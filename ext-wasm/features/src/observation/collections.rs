//! A page's tables and lists, and whether all of each is there.

use std::rc::Rc;

use serde::Deserialize;
use serde_json::{Value, json};
use tabroost_base::text::words;
use tabroost_page::page_functions;
use tabroost_page::snapshot::lines::{Filter, flatten};
use tabroost_page::snapshot::{Flags, Item, Key, NodeId};
use tabroost_page::tab::{Page, Tab};
use tabroost_protocol::Result;

use super::reference;
use crate::content::pager;

const FEWEST: usize = 2;
const MOST: usize = 30;
const LISTED_REFS: usize = 10;
/// How many lines after a list may hold its pager.
const PAGER_LINES: usize = 25;

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Extent {
    /// By ARIA; -1 means that the page itself does not know.
    pub declared_rows: Option<f64>,
    pub declared_items: Option<f64>,
    pub items_height: f64,
    pub room_height: f64,
}

pub struct Collection {
    key: Key,
    /// Its own line, if it has one.
    item: Option<Rc<Item>>,
    /// The element and the lines of each.
    members: Vec<(Key, Vec<Rc<Item>>)>,
    header_rows: usize,
    extent: Extent,
    /// The control that brings more, and whether it adds to the list rather than turning a page.
    pager: Option<(Rc<Item>, bool)>,
}

page_functions! {
    Isolated("looks");
    /// A list is given as its own id and those of its first and last item.
    "extents" => Extents { lists: Vec<(NodeId, NodeId, NodeId)> } -> Vec<Option<Extent>>;
}

pub(crate) fn is_header(row: &Item) -> bool {
    row.role == "row" && row.children.iter().any(|cell| cell.role == "columnheader")
}

fn by_roles(page: &Page) -> Vec<Collection> {
    let mut found = Vec::new();
    page.root.walk(&mut |item, path| {
        let is_menu = path.iter().any(|above| matches!(above.role.as_str(), "navigation" | "banner" | "contentinfo"));
        let records = item
            .children
            .iter()
            .filter(|child| child.is_record() || (child.role == "option" && child.reference.is_some()));
        let (headers, members): (Vec<_>, Vec<_>) = records.partition(|row| is_header(row));
        if members.len() >= FEWEST && !is_menu {
            let members = members.into_iter().map(|member| (member.key, vec![member.clone()])).collect();
            let (extent, pager) = Default::default();
            found.push(Collection {
                key: item.key,
                item: Some(item.clone()),
                members,
                header_rows: headers.len(),
                extent,
                pager,
            });
        }
    });
    found
}

fn by_likeness(page: &Page) -> Vec<Collection> {
    let mut found = Vec::new();
    for document in &page.documents {
        let mirror = document.mirror.borrow();
        let repeats = mirror.repeats();
        let is_member = |id| repeats.iter().any(|(_, members)| members.contains(&id));
        let is_enclosure = |item: Rc<Item>| item.is_record() || matches!(item.role.as_str(), "form" | "navigation");
        let is_nested = |id| mirror.lineage(id).any(|id| is_member(id) || mirror.item(id).is_some_and(is_enclosure));
        for (id, members) in repeats.iter().take(10 * MOST).filter(|(id, _)| !is_nested(*id)) {
            let members =
                members.iter().map(|member| (mirror.key(*member), mirror.outline_of(*member).to_vec())).collect();
            let (item, extent, pager) = Default::default();
            found.push(Collection { key: mirror.key(*id), item, members, header_rows: 0, extent, pager });
        }
    }
    found
}

/// `Some(true)` for "load more", and `Some(false)` for "next". This only informs, so it also takes a label that goes on,
/// which the pager would not dare to click.
fn loads_more(control: &Item) -> Option<bool> {
    if !control.is_usable() || control.flags.has(Flags::DISABLED) {
        return None;
    }
    let name = words(&control.name);
    let starts = name.match_indices(' ').take(3).map(|(end, _)| &name[..end]);
    let kind = [control.name.as_str()].into_iter().chain(starts).find_map(pager::kind_of);
    kind.map(|kind| kind == pager::Kind::More).or((name == "more").then_some(true))
}

/// The largest, with what the page says of their size.
pub async fn find(tab: &Tab, page: &Page) -> Result<Vec<Collection>> {
    let mut all = by_roles(page);
    all.extend(by_likeness(page));
    all.sort_by_key(|collection| std::cmp::Reverse(collection.members.len()));
    all.truncate(MOST);
    let lines = flatten(&page.root.children, &Filter::default());
    for collection in &mut all {
        let Some((((first, _), (last, last_lines)), document)) =
            collection.members.first().zip(collection.members.last()).zip(page.document_of(collection.key))
        else {
            continue;
        };
        let lists = vec![(collection.key.node, first.node, last.node)];
        collection.extent = tab.ask(document, Extents { lists }).await?.pop().flatten().unwrap_or_default();
        let end = last_lines
            .last()
            .and_then(|item| Some(lines.iter().position(|line| std::ptr::eq(line.item, &**item))? + item.line_count()));
        let after = lines
            .iter()
            .skip(end.unwrap_or(lines.len()))
            .take(PAGER_LINES)
            .take_while(|line| !matches!(line.item.role.as_str(), "table" | "grid" | "heading"));
        collection.pager = after.filter_map(|line| Some((Rc::new(line.item.clone()), loads_more(line.item)?))).next();
    }
    Ok(all)
}

/// How complete `observed` items are, and how many there are in all if that is known.
pub fn completeness(
    observed: usize,
    header_rows: usize,
    extent: Extent,
    loads_more: Option<bool>,
) -> (&'static str, Option<usize>) {
    let declared = extent
        .declared_rows
        .filter(|rows| *rows != 0.0)
        .map(|rows| rows - header_rows as f64)
        .or(extent.declared_items.filter(|items| *items != 0.0));
    let total = declared.filter(|total| *total >= observed as f64).map(|total| total as usize);
    let has_room = extent.items_height > 0.0 && extent.room_height > 2.0 * extent.items_height + 500.0;
    match loads_more {
        Some(true) => ("lazy", total),
        Some(false) => ("paginated", total),
        None if total == Some(observed) => ("complete", total),
        None if total.is_some() || has_room => ("virtualized", total),
        None if declared.is_some_and(|total| total < 0.0) => ("lazy", None),
        None => ("complete", Some(observed)),
    }
}

impl Collection {
    fn completeness(&self) -> (&'static str, Option<usize>) {
        completeness(self.members.len(), self.header_rows, self.extent, self.pager.as_ref().map(|(_, adds)| *adds))
    }

    fn reference(&self) -> Value {
        reference(self.item.as_ref().and_then(|item| item.reference))
    }

    pub fn view(&self) -> Value {
        let (completeness, total) = self.completeness();
        let first_ref = |(_, lines): &(Key, Vec<Rc<Item>>)| {
            lines.iter().find_map(|line| line.first(&|item| item.reference.is_some())?.reference)
        };
        let refs: Vec<_> =
            self.members.iter().filter_map(first_ref).take(LISTED_REFS).map(|number| reference(Some(number))).collect();
        let own = self
            .item
            .as_ref()
            .filter(|item| matches!(item.role.as_str(), "table" | "grid" | "treegrid" | "list" | "listbox" | "feed"));
        json!({
            "ref": self.reference(),
            "kind": own.map_or("list", |item| &item.role),
            "name": own.map_or("", |item| &item.name),
            "observed": self.members.len(),
            "total": total,
            "completeness": completeness,
            "itemRefs": refs,
        })
    }

    /// Its entry in the frontier, unless it is complete.
    pub fn gap(&self) -> Option<Value> {
        let (state, total) = Some(self.completeness()).filter(|(state, _)| *state != "complete")?;
        let control = reference(self.pager.as_ref().and_then(|(control, _)| control.reference));
        Some(json!({
            "ref": self.reference(), "kind": "collection-window", "state": state,
            "observed": self.members.len(), "total": total, "controlRef": control,
        }))
    }
}
