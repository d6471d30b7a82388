//! Analytics beacons: what they say, and whether their vendors would accept it.

mod decode;
mod rules;
mod vendors;

pub use decode::{Beacon, is_analytics, is_beacon_like, vendor_of};
pub use rules::validate;
use serde_json::{Map, Value, json};
pub use vendors::Vendor;

#[derive(Clone, Debug)]
pub struct Event {
    pub vendor: Vendor,
    pub pixel_id: String,
    pub name: String,
    pub parameters: Map<String, Value>,
    /// The page that it is about.
    pub url: String,
    /// `{method, timestamp, status, requestUrl}`.
    pub request: Value,
}

impl Event {
    fn is_standard(&self) -> bool {
        self.vendor.standard_names().any(|name| self.vendor.is_same_name(name, &self.name))
    }

    fn is_page_view(&self) -> bool {
        self.vendor.page_views().iter().any(|name| self.vendor.is_same_name(name, &self.name))
    }

    fn pixel(&self) -> Value {
        json!({ "vendor": self.vendor.name(), "pixelId": self.pixel_id })
    }

    pub fn to_json(&self) -> Value {
        let mut event = self.pixel();
        event["eventName"] = self.name.as_str().into();
        event["eventType"] = if self.is_standard() { "standard" } else { "custom" }.into();
        (event["parameters"], event["url"]) = (self.parameters.clone().into(), self.url.as_str().into());
        self.request.as_object().into_iter().flatten().for_each(|(key, value)| event[key] = value.clone());
        event
    }
}

/// In the order in which each group first came.
fn grouped<'a>(events: impl IntoIterator<Item = &'a Event>, belong: fn(&Event, &Event) -> bool) -> Vec<Vec<&'a Event>> {
    let mut groups: Vec<Vec<&Event>> = Vec::new();
    for event in events {
        match groups.iter_mut().find(|group| belong(group[0], event)) {
            Some(group) => group.push(event),
            None => groups.push(vec![event]),
        }
    }
    groups
}

fn same_pixel(a: &Event, b: &Event) -> bool {
    a.vendor == b.vendor && a.pixel_id == b.pixel_id
}

fn repeats(events: &[Event]) -> impl Iterator<Item = Vec<&Event>> {
    let counted = events.iter().filter(|event| !event.is_page_view());
    grouped(counted, |a, b| same_pixel(a, b) && a.name == b.name && a.url == b.url)
        .into_iter()
        .filter(|group| group.len() > 1)
}

pub fn duplicates(events: &[Event]) -> Value {
    let row = |group: Vec<&Event>| {
        let mut row = group[0].pixel();
        (row["eventName"], row["url"]) = (group[0].name.as_str().into(), group[0].url.as_str().into());
        row["count"] = group.len().into();
        row["timestamps"] = group.iter().map(|event| event.request["timestamp"].clone()).collect();
        row
    };
    repeats(events).map(row).collect()
}

pub fn summary(events: &[Event]) -> Value {
    let pixel = |group: &Vec<&Event>| {
        let mut pixel = group[0].pixel();
        pixel["eventCount"] = group.len().into();
        let by_name = grouped(group.iter().copied(), |a, b| a.name == b.name);
        pixel["uniqueEventNames"] = by_name.iter().map(|same| same[0].name.as_str()).collect();
        pixel["events"] = group.iter().map(|event| event.to_json()).collect();
        pixel
    };
    json!({
        "totalPixelFires": events.len(),
        "vendors": grouped(events, |a, b| a.vendor == b.vendor).iter().map(|group| group[0].vendor.name()).collect::<Value>(),
        "pixels": grouped(events, same_pixel).iter().map(pixel).collect::<Value>(),
        "events": events.iter().map(Event::to_json).collect::<Value>(),
    })
}
