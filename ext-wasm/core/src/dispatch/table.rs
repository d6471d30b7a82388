//! Command names to handlers, filled from the same list as the catalog.

use std::collections::HashMap;

use futures::future::LocalBoxFuture;
use tabroost_base::output::Output;
use tabroost_call::context::{Cx, TabCx};
use tabroost_protocol::args::Args;
use tabroost_protocol::commands::register_all;
use tabroost_protocol::{Register, Result, Scope, Spec};

use crate::commands::HandleWith;
use crate::state::{Part, State};

pub type Handler<C> = Box<dyn Start<C>>;

pub trait Start<C> {
    fn start<'a>(self: Box<Self>, cx: &'a C, state: &State) -> LocalBoxFuture<'a, Result<Output>>;
}

impl<C: HandleWith> Start<C::Cx> for C {
    fn start<'a>(self: Box<Self>, cx: &'a C::Cx, state: &State) -> LocalBoxFuture<'a, Result<Output>> {
        let part = C::State::of(state);
        Box::pin(async move { self.run(cx, &part).await })
    }
}

/// A handler with its arguments read.
pub enum Work {
    InBrowser(Handler<Cx>),
    InTab(Handler<TabCx>),
}

pub trait Context: Sized + 'static {
    const IN_TAB: bool;
    fn work(handler: Handler<Self>) -> Work;
}

impl Context for Cx {
    const IN_TAB: bool = false;

    fn work(handler: Handler<Self>) -> Work {
        Work::InBrowser(handler)
    }
}

impl Context for TabCx {
    const IN_TAB: bool = true;

    fn work(handler: Handler<Self>) -> Work {
        Work::InTab(handler)
    }
}

#[derive(Default)]
struct Table(HashMap<&'static str, fn(&mut Args) -> Result<Work>>);

impl<C: HandleWith<Cx: Context>> Register<C> for Table {
    fn register(&mut self) {
        const { assert!(C::Cx::IN_TAB != matches!(C::SPEC.scope, Scope::Browser), "the handler's Cx must suit the scope") };
        self.0.insert(C::SPEC.name, |args| Ok(C::Cx::work(Box::new(C::take(args)?))));
    }
}

thread_local! {
    static TABLE: Table = {
        let mut table = Table::default();
        register_all(&mut table);
        table
    };
}

pub fn prepare(spec: &Spec, mut args: Args) -> Result<Work> {
    // Programs pass their tab to every command alike.
    if spec.scope == Scope::Browser
        && spec.effect == tabroost_protocol::Effect::Read
        && !(spec.own_params)().iter().any(|param| param.name == "tabId")
    {
        args.ignore("tabId");
    }
    let work = TABLE.with(|table| table.0[spec.name])(&mut args);
    args.refuse_unknown(work.is_err().then_some(spec.own_params))?;
    work
}
