//! Pictures of where runs failed, and of what a monitor saw change.
//! They are in the store, so that the extension alone can show them.

use base64::prelude::{BASE64_STANDARD, Engine};
use tabroost_base::store::Write;
use tabroost_base::text::quoted;
use tabroost_call::context::Caller;
use tabroost_chrome::debugger::TabId;
use tabroost_privacy::vault::seen::Kind;
use tabroost_protocol::commands::screenshot::TakeScreenshot;
use tabroost_protocol::replies::Screenshot;
use tabroost_protocol::secrets::is_placeholder;
use tabroost_protocol::{Code, Command, Invoke, Problem, Result};

use super::files;
pub(crate) use crate::recording::pictures::sites_of;
use crate::recording::pictures::{self, Picture, STEP, VERSION};

const PICTURES: &str = "picture/";
const MOST_KEPT: usize = 200;
const SHOT_MS: u32 = 5000;

/// Gives its id. There is none if the page cannot be pictured, or not without showing one of the run's `secrets`.
pub(super) async fn keep(caller: &Caller, tab: Option<TabId>, secrets: &[String]) -> Option<String> {
    let (tab, seen) = (caller.env.tabs.get(tab?)?, &caller.vault().seen);
    for secret in secrets.iter().filter(|secret| !is_placeholder(secret)) {
        seen.learn(Kind::Typed, secret);
        if !caller.settings().redact_secrets || seen.spans(secret).is_empty() {
            return None;
        }
    }
    let shot = TakeScreenshot { quality: 70, ..TakeScreenshot::defaults() }.in_tab(tab.id).within(SHOT_MS);
    let Screenshot { data, .. } = caller.run(shot).await.ok()?.read().ok()?;
    store(caller, sites_of(&tab), data).await
}

/// Gives its id.
pub(crate) async fn store(caller: &Caller, sites: Vec<String>, data: String) -> Option<String> {
    let (ports, picture) = (caller.ports(), Picture { version: VERSION, sites, data });
    let id = format!("pic_{:013}_{:04x}", ports.now() as u64, ports.runtime.random() as u16);
    let old = ports.store.sizes(PICTURES).await.ok()?.into_iter().rev().skip(MOST_KEPT - 1);
    let writes = old.map(|(key, _)| Write::Delete(key)).chain([Write::put(format!("{PICTURES}{id}"), &picture)]);
    ports.store.write(writes.collect()).await.ok().map(|()| id)
}

pub async fn load(caller: &Caller, id: &str) -> Result<Picture> {
    caller.settings().policy.check(TakeScreenshot::NAME)?;
    let missing = || {
        Problem::new(
            Code::NotFound,
            format!("There is no picture {}. The latest {MOST_KEPT} are kept.", quoted(id, 100)),
        )
    };
    let key = if id.starts_with(STEP) { pictures::key(id) } else { format!("{PICTURES}{id}") };
    let picture: Picture = caller.ports().store.load(&key, VERSION).await?.ok_or_else(missing)?;
    picture.sites.iter().try_for_each(|site| caller.check_may_see(site)).map(|()| picture)
}

/// Copies it into the artifact folder, and gives its path.
pub async fn save(caller: &Caller, id: &str) -> Result<String> {
    let bytes = BASE64_STANDARD.decode(load(caller, id).await?.data).map_err(Problem::internal)?;
    files::keep(caller, format!("failures/{id}.jpg"), &bytes, None).await
}
