//! One run of the service worker: it starts the features, passes events and calls to them, and tidies up.

pub mod events;
pub mod link;
mod person;
mod pointing;
mod presence;
mod shortcuts;
mod waker;

use std::rc::Rc;

use tabroost_base::ports::Ports;
use tabroost_call::context::{Env, TabMarks};
use tabroost_cdp::target;
use tabroost_features::recording::recorder;
use tabroost_features::{crawl, monitor, schedule};
use tabroost_protocol::VERSION;
use tabroost_protocol::wire::{Response, Welcome};

use crate::state::State;

pub struct App {
    env: Rc<Env>,
    state: Rc<State>,
    pointing: pointing::Pointing,
}

impl App {
    pub async fn start(ports: Ports) -> Rc<Self> {
        let (env, remembered) = Env::open(ports).await;
        let state = Rc::new(State::new(&env, &remembered));
        env.set_dispatcher(state.clone());
        let app = Rc::new(Self { env, state, pointing: Default::default() });
        let listener = app.clone();
        app.state.jobs.on_end(Box::new(move |client| listener.dismiss_if_gone(client)));

        app.resume_interception();
        app.env.ports.spawn(TabMarks::clear(app.env.clone()));
        monitor::restore(&app.state.monitors);
        crawl::restore(&app.state.crawls);
        recorder::restore(&app.state.recorder, &remembered).await;
        schedule::restore(&app.state.schedules).await;
        app.tidy_after_grace();
        app
    }

    /// A request that the last worker left paused waits until its tab is taken over, so that is done at once.
    fn resume_interception(&self) {
        for session in self.env.tabs.left_intercepting() {
            let tabs = self.env.tabs.clone();
            self.env.ports.spawn(async move {
                // The person may have detached the tab meanwhile.
                if session.send(target::GetTargetInfo).await.is_ok() {
                    drop(tabs.attach(session.tab).await);
                }
            });
        }
    }

    fn welcome(&self, conn: u32) {
        let (version, build) = (VERSION.to_owned(), self.env.ports.build.clone());
        let welcome = Welcome { version, build, profile: self.env.profile.borrow().clone() };
        drop(self.env.ports.send(conn, Response::Welcome(welcome)));
    }
}
