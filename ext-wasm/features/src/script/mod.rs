//! `execute`: scripts run in the sandbox, as jobs. They reach the browser only through the dispatcher.

mod api;
pub mod failure;
pub mod jobs;
pub mod journal;
mod page_states;
pub mod sandbox;

use std::future::poll_fn;
use std::rc::Rc;
use std::task::Poll;

use api::ScriptApi;
use futures::StreamExt;
use futures::stream::FuturesUnordered;
use jobs::Job;
use sandbox::{Event, Sandbox};
use serde::Deserialize;
use serde_json::Value;
use tabroost_base::output::Output;
use tabroost_call::context::Caller;
use tabroost_protocol::{Code, Problem, Result};

/// Runs the code to its end. Dropping the future stops the script, and the commands that it has open.
pub async fn run(caller: Caller, sandbox: &Sandbox, job: Rc<Job>, code: &str) -> Result<Output> {
    let slice_ms = caller.settings().script_slice_ms;
    let (run, mut events) = sandbox.start(code, slice_ms).await?;
    let api = ScriptApi::new(&caller, &job);
    let mut asks = FuturesUnordered::new();
    let json = loop {
        let event = poll_fn(|task| {
            while let Poll::Ready(Some(())) = asks.poll_next_unpin(task) {}
            events.poll_next_unpin(task)
        });
        match event.await.ok_or_else(sandbox_gone)? {
            Event::Ask { id, json } => {
                let (api, run) = (&api, &run);
                asks.push(async move { run.answer(id, api.answer(&json).await) });
            }
            Event::Note { json } => take_note(&job, &json, caller.now()),
            Event::Failed { cause, thrown } => return Err(failure::explain(cause, thrown.as_deref(), code, slice_ms)),
            Event::Returned { json } => break json,
        }
    };
    // An action or a save that the script forgot to await still has to happen.
    while job.journal.borrow().has_open_action() && asks.next().await.is_some() {}
    let value: Value = serde_json::from_str(&json).map_err(|error| {
        Problem::new(Code::LimitExceeded, format!("The result nests too deeply ({error}). Return something flatter."))
    })?;
    Ok(api.page_states.borrow().present(value))
}

fn sandbox_gone() -> Problem {
    Problem::new(
        Code::OutcomeUnknown,
        "The script's sandbox closed while it ran. Look at the page before you repeat it.",
    )
}

fn take_note(job: &Job, json: &str, now: f64) {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    enum Note {
        Log(String),
        Phase { name: String, percent: Option<f64> },
    }
    match serde_json::from_str(json) {
        Ok(Note::Log(line)) => job.journal.borrow_mut().log(line),
        Ok(Note::Phase { name, percent }) => job.enter_phase(&name, percent, now),
        Err(_) => {}
    }
}
