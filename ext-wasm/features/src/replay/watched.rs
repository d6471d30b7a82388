//! The runs that the person started and can watch, stop and look at later. A routine has one at a time.

use std::rc::Rc;

use futures::future::{AbortHandle, abortable};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tabroost_base::store::{Store, Write};
use tabroost_base::sync::Finally;
use tabroost_base::text::iso;
use tabroost_call::context::Caller;
use tabroost_privacy::redact;
use tabroost_protocol::{Code, Problem, Result};

use super::Replays;
use crate::routine::storage;

const VERSION: u32 = 1;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Watched {
    #[serde(skip)]
    abort: AbortHandle,
    pub step: usize,
    pub rows: usize,
    pub rows_done: usize,
    pub rows_failed: usize,
    /// How many more rows may be sent, if not all.
    pub rows_allowed: Option<usize>,
}

/// A run that has not ended, and is not going, was cut off.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Record {
    version: u32,
    started_at: String,
    ended_at: Option<String>,
    has_rows: bool,
    is_stopped: bool,
    reply: Option<Value>,
    error: Option<String>,
}

pub struct Order {
    pub name: String,
    pub has_rows: bool,
    pub most_rows: Option<usize>,
}

/// Without the page's text, and with no secret in a reason.
fn for_store(mut reply: Value) -> Value {
    let tidy = |outcome: &mut Value| {
        let Some(failure) = outcome.get_mut("failure") else { return };
        failure["snapshot"] = Value::Null;
        redact::json(&mut failure["reason"]);
    };
    tidy(&mut reply);
    reply.get_mut("rows").and_then(Value::as_array_mut).into_iter().flatten().for_each(tidy);
    reply
}

/// Returns once the run is noted. `work` gives the reply of `run_routine`, and goes on with no page open.
pub async fn start(
    caller: &Caller,
    replays: &Rc<Replays>,
    Order { name, has_rows, most_rows }: Order,
    work: impl Future<Output = Result<Value>> + 'static,
) -> Result<()> {
    if replays.is_running(&name) {
        return Err(Problem::new(Code::LimitExceeded, "This routine is running already. Wait for its end."));
    }
    let ((work, abort), ports, key) = (abortable(work), caller.ports().clone(), storage::result_key(&name));
    let watched = Watched { abort, step: 0, rows: 0, rows_done: 0, rows_failed: 0, rows_allowed: most_rows };
    replays.watched.borrow_mut().insert(name.clone(), watched);
    let replays = replays.clone();
    let over = Finally(move || drop(replays.watched.borrow_mut().remove(&name)));
    let mut record = Record { version: VERSION, started_at: iso(ports.now()), has_rows, ..Record::default() };
    ports.store.replace(&key, VERSION, Write::put(&key, &record)).await?;
    caller.ports().spawn(async move {
        let _over = over;
        match work.await {
            Ok(Ok(reply)) => record.reply = Some(for_store(reply)),
            Ok(Err(problem)) => record.error = Some(redact::text(&problem.message).into_owned()),
            Err(_) => record.is_stopped = true,
        }
        record.ended_at = Some(iso(ports.now()));
        drop(ports.store.write(vec![Write::put(key, &record)]).await);
    });
    Ok(())
}

/// The runs that are going, by their routines' names.
pub fn progress(replays: &Replays) -> Value {
    json!(*replays.watched.borrow())
}

/// A list first ends its row, so that none is left in doubt. Asked again, it ends at once too.
pub fn stop(replays: &Replays, name: &str) {
    replays.tell(name, |run| match run.rows > 0 && run.rows_allowed != Some(0) {
        true => run.rows_allowed = Some(0),
        false => run.abort.abort(),
    });
}

pub fn stop_all(replays: &Replays) {
    replays.watched.borrow().values().for_each(|run| run.abort.abort());
}

/// How the routine's last such run ended, or null.
pub async fn result(store: &(dyn Store + 'static), name: &str) -> Result<Value> {
    Ok(json!(store.load::<Record>(&storage::result_key(name), VERSION).await?))
}
