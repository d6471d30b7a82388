//! The latest of what a session has seen and done. It is kept in the worker's memory only.

use std::collections::VecDeque;

use serde_json::{Value, json};
use tabroost_base::text::iso;
use tabroost_protocol::commands::agent_sessions::ArtifactKind;

const MOST: usize = 40;
const MOST_BYTES: usize = 16 << 20;

struct Artifact {
    number: usize,
    kind: ArtifactKind,
    at: f64,
    summary: String,
    bytes: usize,
    data: Value,
}

#[derive(Default)]
pub struct Artifacts {
    kept: VecDeque<Artifact>,
    made: usize,
}

impl Artifacts {
    pub fn add(&mut self, kind: ArtifactKind, at: f64, summary: &str, data: &Value) {
        self.made += 1;
        let (summary, bytes) = (tabroost_base::text::shorten(summary, 200), data.to_string().len());
        self.kept.push_back(Artifact { number: self.made, kind, at, summary, bytes, data: data.clone() });
        while self.kept.len() > MOST
            || (self.kept.len() > 1 && self.kept.iter().map(|one| one.bytes).sum::<usize>() > MOST_BYTES)
        {
            self.kept.pop_front();
        }
    }

    pub fn count(&self) -> usize {
        self.kept.len()
    }

    /// The newest `limit`, oldest first.
    pub fn list(&self, kind: Option<ArtifactKind>, limit: usize, with_data: bool) -> Vec<Value> {
        let describe = |one: &&Artifact| {
            let id = format!("artifact_{}", one.number);
            let mut view = json!({ "id": id, "kind": one.kind.as_str(), "createdAt": iso(one.at), "summary": one.summary, "bytes": one.bytes });
            if with_data {
                view["data"] = one.data.clone();
            }
            view
        };
        let fitting: Vec<_> = self.kept.iter().filter(|one| kind.is_none_or(|kind| one.kind == kind)).collect();
        fitting[fitting.len().saturating_sub(limit)..].iter().map(describe).collect()
    }
}
