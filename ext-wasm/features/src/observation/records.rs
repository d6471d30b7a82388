//! Task views: the whole records that hold what was asked for.

use std::rc::Rc;

use serde_json::{Map, Value, json};
use tabroost_act::condition::look::lines_of;
use tabroost_act::locate::matching::{Fit, fit};
use tabroost_base::text::{collapse, shorten};
use tabroost_page::scripts::LikeSiblings;
use tabroost_page::snapshot::diff::Diff;
use tabroost_page::snapshot::{Item, Key};
use tabroost_page::tab::{Page, Tab};
use tabroost_protocol::Result;
use tabroost_protocol::commands::observation::{Intent, TaskView};

use super::collections::is_header;
use super::controls::is_scope;
use super::{controls, reference};

/// Anything with more lines than this is a part of the page, not one record.
const RECORD_LINES: usize = 60;
/// Of matches that no role places, so many are traced to their records.
const MOST_TRACED: usize = 200;
const VALUE_CHARS: usize = 1000;

/// An item with its ancestors, from the top down.
pub type Place = Vec<Rc<Item>>;

pub struct Record {
    pub key: Key,
    /// Its own line, or else its content.
    pub lines: Vec<Rc<Item>>,
    above: Place,
}

pub fn places(page: &Page, mut test: impl FnMut(&Rc<Item>) -> bool) -> Vec<Place> {
    let mut found = Vec::new();
    page.root.walk(&mut |item, path| {
        if !path.is_empty() && test(item) {
            found.push(path.iter().copied().chain([item]).cloned().collect());
        }
    });
    found
}

fn squeezed(text: &str) -> String {
    text.chars().filter(|letter| !letter.is_whitespace()).flat_map(char::to_lowercase).collect()
}

/// Where the query stands. If it does so as whole words anywhere, the places where it is only a part of one are just counted.
pub fn matches(page: &Page, query: &str) -> (Vec<Place>, usize) {
    let (wanted, spaced) = (squeezed(query), collapse(query));
    let texts = |item: &Item| [item.name.clone(), item.text.clone(), item.value.clone()];
    let mut found = places(page, |item| {
        [&item.name, &item.text, &item.value].iter().any(|text| !text.is_empty() && squeezed(text).contains(&wanted))
    });
    if found.is_empty() {
        found = places(page, |item| {
            item.is_record() && squeezed(&lines_of(std::slice::from_ref(item)).concat()).contains(&wanted)
        });
    }
    let is_whole = |place: &Place| {
        place.last().is_some_and(|item| {
            texts(item)
                .iter()
                .any(|text| squeezed(text) == wanted || fit(text, &spaced).is_some_and(|fit| fit != Fit::Part))
        })
    };
    let (whole, partial): (Vec<_>, Vec<_>) = found.into_iter().partition(is_whole);
    if whole.is_empty() { (partial, 0) } else { (whole, partial.len()) }
}

impl Record {
    pub fn at(place: &Place, depth: usize) -> Self {
        Self { key: place[depth].key, lines: vec![place[depth].clone()], above: place[..depth].to_vec() }
    }

    fn by_role(place: &Place) -> Option<Self> {
        let is_group = |item: &Rc<Item>| matches!(item.role.as_str(), "form" | "group" | "dialog" | "alertdialog");
        let is_small = |item: &Rc<Item>| item.line_count() <= RECORD_LINES;
        let depth = place
            .iter()
            .rposition(|item| item.role == "row" || ((item.is_record() || is_group(item)) && is_small(item)));
        depth.map(|depth| Self::at(place, depth))
    }

    /// The element around it that has the most siblings of its kind, as a card in a list has.
    async fn by_likeness(tab: &Tab, page: &Page, place: &Place) -> Result<Self> {
        let (own, depth) = (Self::at(place, place.len() - 1), place.len() - 1);
        let Some(document) = page.document_of(own.key) else { return Ok(own) };
        let size = |id| document.mirror.borrow().outline_of(id).iter().map(|item| item.line_count()).sum::<usize>();
        let lineage: Vec<_> = document.mirror.borrow().lineage(own.key.node).collect();
        let ids: Vec<_> =
            lineage.into_iter().take_while(|id| size(*id) <= RECORD_LINES).filter(|id| size(*id) > 1).collect();
        let siblings = tab.ask(document, LikeSiblings { ids: ids.clone() }).await?;
        let counted = siblings.into_iter().zip(ids.iter().copied());
        let best = counted
            .filter(|(count, _)| *count > 0)
            .max_by_key(|(count, _)| *count)
            .map(|(_, id)| id)
            .or(ids.first().copied());
        let mirror = document.mirror.borrow();
        Ok(best.map_or(own, |id| Self {
            key: mirror.key(id),
            lines: mirror.outline_of(id).to_vec(),
            above: place[..depth].to_vec(),
        }))
    }

    fn own(&self) -> Option<&Rc<Item>> {
        self.lines.first().filter(|item| self.lines.len() == 1 && !item.children.is_empty())
    }

    /// A row's cells by their headers, fields by their labels, and texts that read "label: value".
    fn fields(&self) -> Map<String, Value> {
        let mut fields = Map::new();
        let mut add = |label: &str, value: String| {
            let label = (1..)
                .map(|count| if count == 1 { label.to_owned() } else { format!("{label} ({count})") })
                .find(|label| !fields.contains_key(label));
            fields.insert(label.unwrap_or_default(), shorten(&value, VALUE_CHARS).into());
        };
        if let Some(row) = self.own().filter(|row| row.role == "row") {
            let headers = self.above.last().and_then(|table| table.children.iter().rfind(|row| is_header(row)));
            let headers = headers.filter(|headers| headers.children.len() == row.children.len());
            for (at, cell) in row.children.iter().enumerate() {
                let (mut said, label) =
                    (Vec::new(), headers.map(|headers| lines_of(&headers.children[at..=at]).join(" ")));
                cell.walk(&mut |item, _| {
                    said.extend([if item.value.is_empty() && item.role != "button" && item.role != "option" {
                        item.words()
                    } else {
                        &item.value
                    }])
                });
                let value = collapse(&said.join(" "));
                if !value.is_empty() {
                    add(
                        &label.filter(|label| !label.is_empty()).unwrap_or_else(|| format!("column {}", at + 1)),
                        value,
                    );
                }
            }
            return fields;
        }
        for top in &self.lines {
            let mut term = None;
            top.walk(&mut |item, _| match (item.role.as_str(), item.text.split_once(": ")) {
                ("term", _) => term = Some(item.words()),
                ("definition", _) => {
                    term.take().into_iter().for_each(|term| add(term, lines_of(std::slice::from_ref(item)).join(" ")))
                }
                _ if !item.value.is_empty() => add(&item.name, item.value.clone()),
                (_, Some((label, value))) if label.len() <= 40 => add(label, value.to_owned()),
                _ => {}
            });
        }
        fields
    }

    /// `changes` are those since the last observation.
    pub async fn bundle(
        &self,
        tab: &Tab,
        page: &Page,
        view: &TaskView,
        changes: &Diff,
        is_placed: bool,
    ) -> Result<Value> {
        let (own, mut gaps) = (self.own(), Vec::new());
        let is_row = own.is_some_and(|item| item.role == "row");
        let mut bundle = json!({ "kind": own.map_or("block", |item| &item.role) });
        own.and_then(|item| item.reference).into_iter().for_each(|number| bundle["ref"] = reference(Some(number)));
        let around =
            self.above.iter().skip(1).rfind(|above| !above.name.is_empty() && (is_scope(above) || !above.is_usable()));
        around.into_iter().for_each(|around| bundle["within"] = around.label().into());

        let mut fields = self.fields();
        for label in view.fields.iter().rev() {
            let known = fields.keys().filter_map(|known| Some((fit(known, &collapse(label))?, known.clone()))).min();
            match known.and_then(|(_, known)| fields.shift_remove_entry(&known)) {
                Some((label, value)) => drop(fields.shift_insert(0, label, value)),
                None => gaps.insert(0, format!("no field is labelled {label:?}")),
            }
        }
        let text = lines_of(&self.lines).join(" | ");
        gaps.extend(
            (text.len() > 4 * VALUE_CHARS).then(|| "long values are cut: read them with browser_snapshot".to_owned()),
        );
        match view.intent {
            Intent::Locate => bundle["text"] = shorten(&text, 200).into(),
            _ if is_row => bundle["fields"] = fields.into(),
            _ => (bundle["fields"], bundle["text"]) = (fields.into(), shorten(&text, 4 * VALUE_CHARS).into()),
        }
        let controls = controls::within(&self.lines);
        let placements = if is_placed { controls::placements(tab, page, &controls).await? } else { Default::default() };
        bundle["controls"] = controls
            .iter()
            .map(|control| control.brief(placements.get(&control.item.key).copied().unwrap_or_default()))
            .collect();
        if view.intent == Intent::Check {
            let is_own = |key: Key| self.lines.iter().any(|top| top.first(&|item| item.key == key).is_some());
            let own = changes
                .changes
                .iter()
                .filter(|change| is_own(change.item.key) || change.row.as_ref().is_some_and(|row| row.key == self.key));
            bundle["changes"] =
                json!(Diff { changes: own.cloned().collect() }.render(2000).lines().skip(1).collect::<Vec<_>>());
        }
        bundle["gaps"] = json!(gaps);
        Ok(bundle)
    }
}

/// One for each element, however alike they read.
pub async fn around(tab: &Tab, page: &Page, places: &[Place]) -> Result<Vec<Record>> {
    let (mut records, mut traced, mut keys) = (Vec::new(), 0, std::collections::HashSet::new());
    for place in places {
        let record = match Record::by_role(place) {
            Some(record) => record,
            None if traced < MOST_TRACED => {
                traced += 1;
                Record::by_likeness(tab, page, place).await?
            }
            None => Record::at(place, place.len() - 1),
        };
        records.extend(keys.insert(record.key).then_some(record));
    }
    Ok(records)
}
