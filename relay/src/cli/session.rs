//! A subcommand's link to the browser. It returns results as JSON, for the subcommand to print.

use anyhow::Result;
use serde_json::Value;
use tabroost_bridge::link::Link;
use tabroost_protocol::wire::{Format, Reply};
use tabroost_protocol::{Problem, Spec, catalog};

use super::BrowserArgs;
use super::terminal::printable;

pub struct Session(Link);

impl Session {
    /// As the client that `tabroost call` is, so that one can go on where the other stopped.
    pub fn open(browser: BrowserArgs) -> Result<Self> {
        browser.link(Some("cli".to_owned())).map(Self)
    }

    pub async fn has_host(&self) -> bool {
        self.0.has_host().await
    }

    pub async fn call(&self, command: &str, args: Value) -> Result<Value, Problem> {
        self.send(catalog::find(command)?, args).await
    }

    /// Progress goes to stderr.
    pub async fn send(&self, spec: &Spec, mut args: Value) -> Result<Value, Problem> {
        args.as_object_mut().into_iter().for_each(|args| args.retain(|_, value| !value.is_null()));
        let show = |message, _| async move { eprintln!("{}", printable(message)) };
        match self.0.call(spec, args, Format::Json, show).await? {
            Reply::Json(value) => Ok(value),
            Reply::Content(_) => Err(Problem::internal("The browser did not answer with JSON")),
        }
    }
}
