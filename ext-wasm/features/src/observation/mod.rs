//! `observe_page`: a page's controls and records as data, made from the same outline as a snapshot. What does not fit
//! in the reply is cached, to be read by its address.

pub mod collections;
pub mod controls;
pub mod overview;
pub mod records;

use std::cell::RefCell;
use std::collections::VecDeque;

use serde_json::{Value, json};
use tabroost_base::ports::Ports;
use tabroost_protocol::{Code, Problem, Result};

const SCHEME: &str = "tabroost://observation/";
const KEPT_MS: f64 = 30.0 * 60_000.0;
const MOST_BYTES: usize = 32 << 20;
/// Each part fits a reply.
const PART_CHARS: usize = 30_000;

pub fn reference(number: Option<u32>) -> Value {
    json!(number.map(|number| format!("e{number}")))
}

struct Part {
    uri: String,
    /// Of the page that it is from.
    url: String,
    at: f64,
    text: String,
}

#[derive(Default)]
pub struct CursorCache(RefCell<VecDeque<Part>>);

impl CursorCache {
    /// Keeps `items` as parts that each name the next, and gives the address of the first.
    fn keep(&self, ports: &Ports, url: &str, items: Vec<Value>) -> String {
        let (token, at, mut groups, mut size) = (ports.runtime.random(), ports.now(), vec![Vec::new()], 0);
        for item in items {
            let chars = item.to_string().len();
            size += chars;
            if size > PART_CHARS && size > chars {
                size = chars;
                groups.push(Vec::new());
            }
            groups.last_mut().into_iter().for_each(|group| group.push(item.clone()));
        }
        let (uri, count) = (|index: usize| format!("{SCHEME}{token:016x}/{index}"), groups.len());
        let mut parts = self.0.borrow_mut();
        for (index, items) in groups.into_iter().enumerate() {
            let text = json!({ "items": items, "next": (index + 1 < count).then(|| uri(index + 1)) }).to_string();
            parts.push_back(Part { uri: uri(index), url: url.to_owned(), at, text });
        }
        let mut bytes: usize = parts.iter().map(|part| part.text.len()).sum();
        while parts.front().is_some_and(|oldest| bytes > MOST_BYTES || at > oldest.at + KEPT_MS) {
            bytes -= parts.pop_front().map_or(0, |oldest| oldest.text.len());
        }
        uri(0)
    }

    /// The address of its page, and the part.
    pub fn read(&self, uri: &str) -> Result<(String, Value)> {
        let opened = |part: &Part| Some((part.url.clone(), serde_json::from_str(&part.text).ok()?));
        let part = self.0.borrow().iter().find(|part| part.uri == uri).and_then(opened);
        part.ok_or_else(|| {
            Problem::new(
                Code::NotFound,
                "That part of an observation has expired, or never was. Call observe_page again.",
            )
        })
    }
}

/// What an observation leaves out, and how to get it.
pub struct Frontier<'a> {
    pub cursors: &'a CursorCache,
    pub ports: &'a Ports,
    pub url: String,
    pub items: Vec<Value>,
}

impl Frontier<'_> {
    /// As many whole items as fit in `chars`, and one at least. The rest are folded.
    pub fn fit(&mut self, kind: &str, mut items: Vec<Value>, chars: usize) -> Vec<Value> {
        let (mut used, total) = (0, items.len());
        let is_over = |item: &Value| {
            used += item.to_string().len() + 1;
            used > chars
        };
        if let Some(kept) = items.iter().position(is_over).map(|kept| kept.max(1)).filter(|kept| *kept < total) {
            let uri = self.cursors.keep(self.ports, &self.url, items.split_off(kept));
            self.items
                .push(json!({ "kind": kind, "state": "folded", "observed": kept, "total": total, "resourceUri": uri }));
        }
        items
    }
}
