//! An element as the recorder saw it. The page sends how the collector's records of that moment differ from the last, and they are read as replay
//! reads the mirror.

use serde::Deserialize;
use tabroost_page::snapshot::{Boxes, Elements, Mirror, NodeId, Peers, Transparent, is_field, is_plain};

use super::{Context, Pointed, Record, RecordedElement, Spot, Wanted};
use crate::steps::action::{Locators, Target};

const MOST_RIVALS: usize = 200;

/// `identity/sighting.ts` collects it.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
pub struct Sighting {
    spot: Spot,
    locators: Locators,
    records: Records,
    frame: String,
    shadow: bool,
    icon: String,
    /// The elements of its kind with the same icon. `None` if the page did not look.
    same_icon: Option<Vec<NodeId>>,
    boxes: Boxes,
    transparent: Transparent,
    /// Its text is a value, which changes, so it is known by its place.
    is_value: Option<bool>,
    offset: Option<[i32; 2]>,
}

/// What makes the records of one moment from those of another.
#[derive(Debug, Default, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "MomentRecords"))]
struct Records {
    /// The number of that other moment, or 0 for an empty mirror.
    base: u32,
    moment: u32,
    /// As JSON.
    patch: String,
}

/// A document's records, as of the last sighting in it.
#[derive(Default)]
pub struct Stage {
    pub mirror: Mirror,
    moment: u32,
}

/// A sighting whose records have been read.
pub struct Scene<'a> {
    sighting: Sighting,
    pub mirror: &'a Mirror,
}

impl Stage {
    /// False if it lacks the records that the sighting builds on.
    pub fn can_show(&self, sighting: &Sighting) -> bool {
        [0, self.moment].contains(&sighting.records.base)
    }

    pub fn show(&mut self, mut sighting: Sighting) -> serde_json::Result<Scene<'_>> {
        let Records { base, moment, patch } = std::mem::take(&mut sighting.records);
        if base == 0 {
            self.mirror.clear();
        }
        self.mirror.apply(serde_json::from_str(&patch)?, |ordinal| ordinal);
        self.moment = moment;
        Ok(Scene { sighting, mirror: &self.mirror })
    }

    /// The one element that shows just this text, known by the text before it.
    pub fn source_of(&self, text: &str) -> Option<Target> {
        let elements = Elements::new(&self.mirror);
        let wanted =
            Wanted::exactly(Target { role: "generic".to_owned(), name: Some(text.to_owned()), ..Target::default() });
        let found = wanted.candidates(&elements, &Pointed::default());
        let [only] = &found[..] else { return None };
        let after = elements.text_before(only.id);
        (only.name == text && is_label(&after)).then_some(Target { name: None, after, ..wanted.target })
    }
}

fn is_label(text: &str) -> bool {
    text.contains(char::is_alphabetic) && !text.contains(|c: char| c.is_ascii_digit())
}

impl<'a> Scene<'a> {
    /// For a sighting without records, of a moment at which the core had them.
    pub fn new(sighting: Sighting, mirror: &'a Mirror) -> Self {
        Self { sighting, mirror }
    }

    pub fn is_in_frame(&self) -> bool {
        !self.sighting.frame.is_empty()
    }

    /// Its role, name and locators alone, which take no records but its own.
    pub fn named(&self) -> Target {
        let called = self.sighting.spot.called(&Elements::new(self.mirror));
        let name = self
            .sighting
            .spot
            .steady_name
            .clone()
            .filter(|name| !name.is_empty() || !is_field(&called.role) || called.is_listed);
        // The step is on a text, whatever box holds it.
        let role = if is_plain(&called.role) && !called.is_listed { "generic".to_owned() } else { called.role };
        Target {
            role,
            name: Some(name.unwrap_or(called.name)),
            locators: self.sighting.locators.clone(),
            ..Target::default()
        }
    }

    /// What to call the value that a control takes. A field's label says that better than its placeholder.
    pub fn label_of(&self, control: &Spot) -> String {
        if let Some(name) = &control.steady_name {
            return name.clone();
        }
        let called = control.called(&Elements::new(self.mirror));
        called.alias.filter(|alias| is_field(&called.role) && !alias.is_empty()).unwrap_or(called.name)
    }

    pub fn target(&self) -> (Target, Record) {
        let Sighting { spot, frame, shadow, icon, same_icon, boxes, transparent, is_value, offset, .. } =
            &self.sighting;
        let (elements, mut named) = (Elements::new(self.mirror), self.named());
        let (column, mut spot) = (elements.column_of(spot.place), spot.clone());
        if *is_value == Some(true) {
            named.name = None;
            let is_cell = |id: &NodeId| elements.called(*id).is_some_and(|called| called.role.ends_with("cell"));
            let cell = elements.lineage(spot.place).find(is_cell).zip(column.clone());
            match cell
                .filter(|(id, _)| *id == spot.id || elements.called(*id).map(|cell| cell.name) == self.named().name)
            {
                Some((id, column)) => {
                    let role = elements.called(id).map(|called| called.role).unwrap_or_default();
                    (named, spot) = (Target { role, column, ..Target::default() }, Spot { id, place: id, ..spot });
                }
                None => {
                    named.after =
                        Some(elements.text_before(spot.place)).filter(|text| is_label(text)).unwrap_or_default()
                }
            }
        }
        let is_bare = named.name.as_deref() == Some("");
        let pictures = same_icon.iter().flatten().map(|&id| Spot { id, place: id, ..Spot::default() });
        let pointed = Pointed { located: vec![Some(spot.clone())], others: pictures.filter(|_| is_bare).collect() };
        // Not through `Wanted::new`: a page's text may look like a parameter.
        let wanted = Wanted::exactly(Target { locators: Locators::default(), ..named.clone() });
        let all = wanted.candidates(&elements, &pointed);
        let rivals: Vec<_> = wanted
            .shortlist(&all)
            .into_iter()
            .filter(|one| !one.is_located() && (named.name.is_some() || !named.column.is_empty()))
            .collect();
        let places: Vec<_> = rivals.iter().map(|one| one.place).chain([spot.place]).collect();
        let peers = Peers::new(&elements, transparent, places.into_iter());
        let context = |id: NodeId, place: NodeId| {
            let has_icon = is_bare && (id == spot.id || same_icon.as_ref().is_none_or(|ids| ids.contains(&id)));
            // A rival's icon matters only in that it differs.
            let icon = if has_icon {
                icon.clone()
            } else if is_bare {
                format!("not {icon}")
            } else {
                String::new()
            };
            Context { icon, around: peers.surroundings(place, boxes), ..Context::default() }
        };
        let element = RecordedElement {
            context: context(spot.id, spot.place),
            rivals: rivals.iter().take(MOST_RIVALS).map(|one| context(one.id, one.place)).collect(),
            name: named.name().to_owned(),
            role: named.role,
            frame: frame.clone(),
            shadow: *shadow,
            locators: named.locators,
        };
        let mut around = elements.lineage(spot.place).filter_map(|id| elements.called(id));
        let item = around.find(|called| matches!(called.role.as_str(), "listitem" | "article"));
        let record =
            element.record(column, item.is_some_and(|item| !item.name.is_empty() && item.name != element.name));
        (
            Target { name: named.name, column: named.column, after: named.after, offset: *offset, ..element.target() },
            record,
        )
    }
}
