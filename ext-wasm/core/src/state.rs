//! The state of each feature. Only the app and the dispatcher see all of it: a handler names the [`Part`] that it needs.

use std::rc::Rc;

use serde_json::Value;

use crate::context::Env;
use crate::observation::Frozen;
use crate::outcome::Operations;
use crate::resident::crawl::Crawls;
use crate::resident::monitor::Monitors;
use crate::resident::recorder::Recorder;
use crate::resident::replay::Replays;
use crate::resident::schedule::Schedules;
use crate::script::jobs::Jobs;
use crate::script::sandbox::Sandbox;
use crate::sessions::Sessions;

/// One feature's state, or a pair of them.
pub trait Part {
    fn of(state: &State) -> Self;
}

impl Part for () {
    fn of(_: &State) {}
}

impl<A: Part, B: Part> Part for (A, B) {
    fn of(state: &State) -> Self {
        (A::of(state), B::of(state))
    }
}

macro_rules! state {
    ($($field:ident: $type:ty,)+) => {
        pub struct State {
            $(pub $field: Rc<$type>,)+
        }

        $(impl Part for Rc<$type> {
            fn of(state: &State) -> Self {
                state.$field.clone()
            }
        })+
    };
}

state! {
    crawls: Crawls,
    frozen: Frozen,
    jobs: Jobs,
    monitors: Monitors,
    operations: Operations,
    recorder: Recorder,
    replays: Replays,
    sandbox: Sandbox,
    schedules: Schedules,
    sessions: Sessions,
}

impl State {
    pub fn new(env: &Rc<Env>, remembered: &Value) -> Self {
        let replays = Rc::<Replays>::default();
        Self {
            crawls: Crawls::new(env.clone()),
            frozen: Rc::default(),
            jobs: Rc::default(),
            monitors: Monitors::new(env.clone()),
            operations: Rc::new(Operations::restore(env.ports.clone(), remembered)),
            recorder: Recorder::new(env.clone()),
            sandbox: Rc::new(Sandbox::new(env.ports.clone())),
            schedules: Schedules::new(env.clone(), replays.clone()),
            sessions: Rc::new(Sessions::restore(env.ports.clone(), remembered)),
            replays,
        }
    }
}
