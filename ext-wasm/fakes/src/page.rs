//! A page as a test describes it: a list of lines, some of which do something when clicked.

use serde_json::{Value, json};

/// The collector's id of the page's body. The lines follow it in order.
const BODY: usize = 1;
/// The collector's flag for an element that starts a line.
const BLOCK: u32 = 1;

#[derive(Clone)]
pub struct Page {
    pub(crate) title: String,
    pub(crate) status: u32,
    pub(crate) takes_ms: f64,
    pub(crate) lines: Vec<Line>,
}

#[derive(Clone)]
pub(crate) struct Line {
    pub role: &'static str,
    pub text: String,
    pub click: Option<Click>,
}

/// What a button does: it sends a request, and shows a message when that has been answered.
#[derive(Clone)]
pub struct Click {
    pub(crate) url: String,
    pub(crate) status: u32,
    pub(crate) takes_ms: f64,
    pub(crate) shows: Option<String>,
}

impl Click {
    pub fn posts(url: &str) -> Self {
        Self { url: url.to_owned(), status: 200, takes_ms: 20.0, shows: None }
    }

    pub fn status(self, status: u32) -> Self {
        Self { status, ..self }
    }

    /// Infinity for a server that never answers.
    pub fn takes(self, takes_ms: f64) -> Self {
        Self { takes_ms, ..self }
    }

    pub fn shows(self, message: &str) -> Self {
        Self { shows: Some(message.to_owned()), ..self }
    }
}

impl Page {
    pub fn titled(title: &str) -> Self {
        Self { title: title.to_owned(), status: 200, takes_ms: 20.0, lines: Vec::new() }
    }

    pub fn status(self, status: u32) -> Self {
        Self { status, ..self }
    }

    /// Infinity for a server that never answers.
    pub fn takes(self, takes_ms: f64) -> Self {
        Self { takes_ms, ..self }
    }

    pub fn text(self, text: &str) -> Self {
        self.with("paragraph", text, None)
    }

    pub fn button(self, name: &str, click: Click) -> Self {
        self.with("button", name, Some(click))
    }

    pub(crate) fn with(mut self, role: &'static str, text: &str, click: Option<Click>) -> Self {
        self.lines.push(Line { role, text: text.to_owned(), click });
        self
    }

    pub(crate) fn line(&self, id: usize) -> Option<&Line> {
        self.lines.get(id.checked_sub(BODY + 1)?)
    }

    /// As the collector's `readContent` gives it.
    pub(crate) fn content(&self) -> Value {
        let block = |(id, line): (usize, &Line)| [json!([1, "p", id, 1]), json!([2, line.text])];
        let nodes = [json!([0, "body", BODY, 1])].into_iter().chain((BODY + 1..).zip(&self.lines).flat_map(block));
        json!({ "url": "", "title": self.title, "nodes": nodes.collect::<Value>(), "cut": false, "view": [0, 0, 0, 0] })
    }

    /// The whole page as one of the collector's patches. An element's ordinal is its id.
    pub(crate) fn patch(&self) -> Value {
        let ids: Vec<_> = (BODY + 1..).take(self.lines.len()).collect();
        let record = |(id, line): (&usize, &Line)| {
            json!([id, 0, BLOCK, [line.text], line.role, "", if line.click.is_some() { *id } else { 0 }])
        };
        let body = json!([BODY, 0, BLOCK, ids]);
        let records: Vec<_> = [body].into_iter().chain(ids.iter().zip(&self.lines).map(record)).collect();
        json!({ "root": BODY, "records": records, "removed": [] })
    }
}
