//! The state of each feature. Only the app and the dispatcher see all of it: a handler names the [`Part`] that it needs.

use std::rc::Rc;

use serde_json::Value;
use tabroost_act::outcome::Operations;
use tabroost_call::context::Env;
use tabroost_features::crawl::Crawls;
use tabroost_features::monitor::Monitors;
use tabroost_features::observation::CursorCache;
use tabroost_features::recording::journal::Journals;
use tabroost_features::recording::recorder::Recorder;
use tabroost_features::replay::Replays;
use tabroost_features::schedule::Schedules;
use tabroost_features::script::jobs::Jobs;
use tabroost_features::script::sandbox::Sandbox;
use tabroost_features::sessions::Sessions;
use tabroost_features::video::Videos;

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
    cursors: CursorCache,
    jobs: Jobs,
    journals: Journals,
    monitors: Monitors,
    operations: Operations,
    recorder: Recorder,
    replays: Replays,
    sandbox: Sandbox,
    schedules: Schedules,
    sessions: Sessions,
    videos: Videos,
}

impl State {
    pub fn new(env: &Rc<Env>, remembered: &Value) -> Self {
        let (replays, monitors) = (Rc::<Replays>::default(), Monitors::new(env.clone()));
        Self {
            crawls: Crawls::new(env.clone()),
            cursors: Rc::default(),
            jobs: Rc::default(),
            journals: Rc::default(),
            videos: Rc::default(),
            operations: Rc::new(Operations::restore(env.ports.clone(), remembered)),
            recorder: Recorder::new(env.clone()),
            sandbox: Rc::new(Sandbox::new(env.ports.clone())),
            schedules: Schedules::new(env.clone(), replays.clone(), monitors.clone()),
            sessions: Rc::new(Sessions::restore(env.ports.clone(), remembered)),
            monitors,
            replays,
        }
    }
}
