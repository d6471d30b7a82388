//! Hooks on the page's own functions. Each is an init script, named after its target.

use std::rc::Rc;

use serde_json::json;
use tabroost_cdp::runtime;
use tabroost_chrome::debugger::{Sent, Session};
use tabroost_protocol::Result;

use super::Tab;
use crate::capture::hooks::BINDING;
use crate::scripts::RaiseSignal;

fn script_name(target: &str) -> String {
    format!("{BINDING} {target}")
}

impl Tab {
    pub fn hooks(&self) -> Vec<String> {
        let prefix = script_name("");
        self.overrides()
            .scripts
            .iter()
            .filter_map(|script| script.name.strip_prefix(&prefix))
            .map(str::to_owned)
            .collect()
    }

    /// The DOM event at which a hook comes off.
    fn hook_signal(&self, target: &str) -> String {
        format!("{}-unhook-{target}", self.shared.channel)
    }

    pub async fn install_hook(self: &Rc<Self>, target: &str) -> Result<()> {
        self.take_off_hooks(Some(target));
        self.sessions().iter().for_each(|session| drop(bind(session)));
        let args = json!([target, BINDING, self.hook_signal(target)]);
        self.add_script(&script_name(target), format!("({}).install(...{args})", self.script("hooks").await?), true)
            .await
    }

    /// Whether there was such a hook.
    pub async fn remove_hook(&self, target: &str) -> bool {
        self.take_off_hooks(Some(target));
        self.remove_script(&script_name(target)).await
    }

    /// Gives the present documents their functions back: one, or all.
    pub fn take_off_hooks(&self, only: Option<&str>) {
        for target in self.hooks().iter().filter(|target| only.is_none_or(|only| only == *target)) {
            for document in &self.state().documents {
                document.post(RaiseSignal { name: self.hook_signal(target) });
            }
        }
    }

    /// For a new session, or one in which `Runtime` was turned off.
    pub(super) fn bind_hooks(&self, session: &Session) -> Option<Sent> {
        (!self.hooks().is_empty()).then(|| bind(session))
    }
}

fn bind(session: &Session) -> Sent {
    session.send(runtime::AddBinding { name: BINDING.to_owned(), execution_context_name: None })
}
