//! An element as the recorder saw it. The page sends the collector's records of that moment, and they are read as replay
//! reads the mirror.

use serde::Deserialize;
use tabroost_page::snapshot::{Boxes, Elements, Mirror, NodeId, Peers, Transparent, is_field, is_plain};

use super::{Context, Pointed, RecordedElement, Spot, Wanted};
use crate::steps::action::{Locators, Target};

const MOST_RIVALS: usize = 200;

/// `identity/sighting.ts` collects it.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
pub struct Sighting {
    spot: Spot,
    locators: Locators,
    /// A patch that fills an empty mirror, as JSON.
    records: String,
    frame: String,
    shadow: bool,
    icon: String,
    /// The elements of its kind with the same icon. `None` if the page did not look.
    same_icon: Option<Vec<NodeId>>,
    boxes: Boxes,
    transparent: Transparent,
}

/// A sighting whose records have been read.
pub struct Scene {
    sighting: Sighting,
    mirror: Mirror,
}

impl Sighting {
    pub fn read(mut self) -> serde_json::Result<Scene> {
        let mut mirror = Mirror::new(0);
        mirror.apply(serde_json::from_str(&std::mem::take(&mut self.records))?, |ordinal| ordinal);
        Ok(Scene { sighting: self, mirror })
    }
}

impl Scene {
    /// Its role, name and locators alone, which take no records but its own.
    pub fn named(&self) -> Target {
        let called = self.sighting.spot.called(&Elements::new(&self.mirror));
        // The step is on a text, whatever box holds it.
        let role = if is_plain(&called.role) && !called.is_listed { "generic".to_owned() } else { called.role };
        Target { role, name: Some(called.name), locators: self.sighting.locators.clone(), ..Target::default() }
    }

    /// What to call the value that a control takes. A field's label says that better than its placeholder.
    pub fn label_of(&self, control: &Spot) -> String {
        let called = control.called(&Elements::new(&self.mirror));
        called.alias.filter(|alias| is_field(&called.role) && !alias.is_empty()).unwrap_or(called.name)
    }

    pub fn target(&self) -> Target {
        let Sighting { spot, frame, shadow, icon, same_icon, boxes, transparent, .. } = &self.sighting;
        let (elements, named) = (Elements::new(&self.mirror), self.named());
        let is_bare = named.name().is_empty();
        let pictures = same_icon.iter().flatten().map(|&id| Spot { id, place: id, ..Spot::default() });
        let pointed = Pointed { located: vec![Some(spot.clone())], others: pictures.filter(|_| is_bare).collect() };
        // Not through `Wanted::new`: a page's text may look like a parameter.
        let wanted = Wanted::exactly(Target { locators: Locators::default(), ..named.clone() });
        let all = wanted.candidates(&elements, &pointed);
        let rivals: Vec<_> = wanted.shortlist(&all).into_iter().filter(|one| !one.is_located()).collect();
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
            Context { icon, around: peers.surroundings(place, boxes) }
        };
        RecordedElement {
            context: context(spot.id, spot.place),
            rivals: rivals.iter().take(MOST_RIVALS).map(|one| context(one.id, one.place)).collect(),
            name: named.name.unwrap_or_default(),
            role: named.role,
            frame: frame.clone(),
            shadow: *shadow,
            locators: named.locators,
        }
        .target()
    }
}
