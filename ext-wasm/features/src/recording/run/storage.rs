//! Runs in the store. Each part has a key of its own, so that a step costs one small write.

use serde::de::DeserializeOwned;
use tabroost_base::json::Fields;
use tabroost_base::store::{Store, Write};
use tabroost_base::text::quoted;
use tabroost_protocol::{Code, Problem, Result};

use super::{Run, RunHeader, VERSION};

pub(crate) const HEADS: &str = "run/";
pub const PARTS: &str = "part/";

/// An entry of one of a run's lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Visit(usize),
    Step(usize),
    Call(usize),
    Request(usize),
    Log(usize),
    State(usize),
}

/// The prefix of the keys of a run's parts.
fn parts_of(id: &str) -> String {
    format!("{PARTS}{id}/")
}

impl Run {
    pub fn parts(&self) -> impl Iterator<Item = Part> + use<> {
        let of = |count: usize, part: fn(usize) -> Part| (0..count).map(part);
        of(self.visits.len(), Part::Visit)
            .chain(of(self.steps.len(), Part::Step))
            .chain(of(self.calls.len(), Part::Call))
            .chain(of(self.requests.len(), Part::Request))
            .chain(of(self.logs.len(), Part::Log))
            .chain(of(self.states.len(), Part::State))
    }

    /// What stores the head and these parts. A part that no longer exists is deleted.
    pub fn writes(&self, parts: impl IntoIterator<Item = Part>) -> Vec<Write> {
        fn write<T: serde::Serialize>(prefix: &str, kind: &str, list: &[T], index: usize) -> Write {
            let key = format!("{prefix}{kind}/{index:06}");
            list.get(index).map_or_else(|| Write::Delete(key.clone()), |part| Write::put(&key, part))
        }
        let prefix = &parts_of(&self.head.id);
        let parts = parts.into_iter().map(|part| match part {
            Part::Visit(index) => write(prefix, "visit", &self.visits, index),
            Part::Step(index) => write(prefix, "step", &self.steps, index),
            Part::Call(index) => write(prefix, "call", &self.calls, index),
            Part::Request(index) => write(prefix, "request", &self.requests, index),
            Part::Log(index) => write(prefix, "log", &self.logs, index),
            Part::State(index) => write(prefix, "state", &self.states, index),
        });
        parts.chain([Write::put(format!("{HEADS}{}", self.head.id), &self.head)]).collect()
    }
}

/// The newest first.
pub async fn heads(store: &(dyn Store + 'static)) -> Result<Vec<RunHeader>> {
    let mut heads: Vec<RunHeader> = store.load_all(HEADS, VERSION).await?;
    heads.sort_by(|a, b| b.started_at.total_cmp(&a.started_at));
    Ok(heads)
}

pub async fn head(store: &(dyn Store + 'static), id: &str) -> Result<RunHeader> {
    let missing = || format!("There is no run {}. robot_training_status lists those that are kept.", quoted(id, 100));
    store.load(&format!("{HEADS}{id}"), VERSION).await?.ok_or_else(|| Problem::new(Code::NotFound, missing()))
}

pub async fn load(store: &(dyn Store + 'static), id: &str) -> Result<Run> {
    async fn list<T: DeserializeOwned>(store: &(dyn Store + 'static), id: &str, kind: &str) -> Result<Vec<T>> {
        let entries = store.list(&format!("{}{kind}/", parts_of(id))).await?;
        entries.iter().map(|(key, text)| tabroost_base::store::decode(key, text, VERSION)).collect()
    }
    let mut run = Run {
        head: head(store, id).await?,
        visits: list(store, id, "visit").await?,
        steps: list(store, id, "step").await?,
        calls: list(store, id, "call").await?,
        requests: list(store, id, "request").await?,
        logs: list(store, id, "log").await?,
        states: list(store, id, "state").await?,
    };
    // While a run is recorded, its states overwrite the oldest in turn.
    if run.head.status != super::RecordingState::Recording {
        run.states.sort_by_key(|state| state.number("id") as u64);
    }
    Ok(run)
}

pub async fn bytes(store: &(dyn Store + 'static), id: &str) -> Result<usize> {
    Ok(store.sizes(&parts_of(id)).await?.iter().map(|(_, bytes)| bytes).sum())
}

/// Stores a change to a run that has ended. Hold the recorder's turn.
pub async fn save_head(store: &(dyn Store + 'static), head: RunHeader) -> Result<()> {
    Ok(store.write(Run { head, ..Run::default() }.writes([])).await?)
}

pub async fn delete(store: &(dyn Store + 'static), id: &str) -> Result<()> {
    let mut writes = store.deletions(&parts_of(id)).await?;
    writes.push(Write::Delete(format!("{HEADS}{id}")));
    Ok(store.write(writes).await?)
}
