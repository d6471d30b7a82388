//! Notices which clients have left, and releases their tabs and data.

use std::rc::Rc;

use tabroost_call::client::Client;
use tabroost_call::clients::{BACKGROUND, GRACE_MS};
use tabroost_call::idle;

use super::App;

const NAMED_CLIENT_MS: f64 = 30.0 * 60_000.0;

impl App {
    /// A client has not left while it has a name, a connection or a running job.
    pub(super) fn dismiss_if_gone(self: &Rc<Self>, client: &Client) {
        match client.named {
            _ if self.is_present(client) || client.id == BACKGROUND => {}
            true => client.set_left_at(Some(self.env.ports.now())),
            false => self.dismiss(client),
        }
    }

    fn is_present(&self, client: &Client) -> bool {
        self.env.clients.is_connected(client) || self.state.jobs.of(&client.id).iter().any(|job| job.is_running())
    }

    /// Forgets a client, and lets go of the tabs that only it used.
    fn dismiss(self: &Rc<Self>, client: &Client) {
        self.env.clients.forget(client);
        self.state.sessions.abandon(&client.id);
        self.state.journals.forget(&client.id);
        self.state.videos.take(&client.id);
        self.env.tabs.release_all(&client.id);
        self.env.owned_tabs.abandon(&client.id);
        self.tidy_after_grace();
    }

    pub(super) fn tidy_after_grace(self: &Rc<Self>) {
        let app = self.clone();
        self.env.ports.spawn(async move {
            app.env.ports.runtime.sleep(GRACE_MS + 100.0).await;
            app.tidy().await;
        });
    }

    /// Whatever has come due. An alarm calls this too, as timers end with the worker.
    pub(super) async fn tidy(self: &Rc<Self>) {
        let now = self.env.ports.now();
        for client in self.env.clients.all().iter().filter(|client| !self.is_present(client)) {
            let patience = if client.named { NAMED_CLIENT_MS } else { GRACE_MS };
            match client.left_at() {
                Some(at) if now >= at + patience => self.dismiss(client),
                Some(_) => {}
                None => client.set_left_at(Some(now)),
            }
        }
        // What an earlier run of the worker attached has no record of who used it.
        if self.env.clients.all().is_empty() {
            self.env.tabs.release_unused(now - GRACE_MS);
        }
        // An event alone attaches a tab that an earlier run of the worker had.
        let is_in_use = |id| self.env.tabs.get(id).is_some_and(|tab| !tab.holders().is_empty());
        self.env.owned_tabs.close_abandoned(is_in_use).await;
        self.env.popups.refresh();
        self.env.show_badge();
        drop(tabroost_features::trash::sweep(&self.env.ports).await);
        self.release_idle_tabs().await;
        tabroost_features::evidence::ledger::sweep(&self.env).await;
        drop(self.state.operations.forget_old_keys().await);
    }

    async fn release_idle_tabs(&self) {
        if self.env.tabs.attached().is_empty() {
            return;
        }
        let Some(limit) = idle::limit(&self.env.ports).await.ok().filter(|limit| *limit > 0) else { return };
        for tab in self.env.tabs.attached() {
            let is_held = self.state.recorder.records(tab.id)
                || self.state.sessions.holding(tab.id).is_some()
                || tab.needs_debugger();
            if !is_held && self.env.ports.now() >= tab.used_at.get() + f64::from(limit) {
                self.env.tabs.park(&tab);
            }
        }
    }
}
