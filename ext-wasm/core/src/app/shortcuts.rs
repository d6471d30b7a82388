//! The keyboard shortcuts of `manifest.json`. Each says how it went on the extension's icon.

use std::rc::Rc;

use serde_json::json;
use tabroost_base::text::iso;
use tabroost_call::context::Caller;
use tabroost_chrome::debugger::TabId;
use tabroost_features::recording::run::StopReason;
use tabroost_protocol::commands::capture::CapturePage;
use tabroost_protocol::commands::connection::ConnectTab;
use tabroost_protocol::commands::screenshot::{ImageFormat, TakeScreenshot};
use tabroost_protocol::host_request::{Artifact, Contents, HostRequest, SavedFile};
use tabroost_protocol::replies::Screenshot;
use tabroost_protocol::{Code, Invoke, Problem, Result};

use super::App;

const SHOWN_MS: f64 = 4000.0;

pub async fn run(app: Rc<App>, name: String) {
    let Ok(Some(tab)) = app.env.browser.active_tab().await else { return };
    let outcome = match name.as_str() {
        "connect-tab" => connect(&app, tab).await,
        "capture-page" | "take-screenshot" => save(&app, tab, name == "take-screenshot").await,
        "stop-recording" => stop_recording(&app).await,
        _ => return,
    };
    let show = |badge: &str, title: String| {
        drop(app.env.browser.call("action.setBadgeText", json!([{ "tabId": tab, "text": badge }])));
        drop(app.env.browser.call("action.setTitle", json!([{ "tabId": tab, "title": title }])));
    };
    match outcome {
        Ok(done) => show("ok", done),
        Err(problem) => show("!", problem.into_message()),
    }
    app.env.ports.runtime.sleep(SHOWN_MS).await;
    let is_recorded = app.state.recorder.records(tab);
    drop(app.env.browser.call("action.setBadgeText", json!([{ "tabId": tab, "text": is_recorded.then_some("REC") }])));
}

/// As the connected client that called last.
fn latest_client(app: &Rc<App>) -> Option<Caller> {
    let clients = app.env.clients.connections().into_iter().filter(|connection| !connection.is_host());
    let latest = clients.max_by(|a, b| a.client.called_at.get().total_cmp(&b.client.called_at.get()))?;
    Some(Caller::unasked(app.env.clone(), latest))
}

async fn connect(app: &Rc<App>, tab: TabId) -> Result<String> {
    let caller = latest_client(app).ok_or_else(|| Problem::new(Code::NotConnected, "No agent is connected."))?;
    caller.run(ConnectTab { url: None, tab_id: Some(tab), background: true }).await?;
    Ok(format!("{} now works in this tab.", app.env.clients.title(caller.client())))
}

async fn save(app: &Rc<App>, tab: TabId, is_picture: bool) -> Result<String> {
    let caller = Caller::background(app.env.clone());
    let was_attached = app.env.tabs.get(tab).is_some();
    let command = match is_picture {
        true => TakeScreenshot { format: ImageFormat::Png, ..TakeScreenshot::defaults() }.in_tab(tab),
        false => CapturePage::defaults().in_tab(tab),
    };
    let taken = caller.run(command).await;
    if !was_attached {
        app.env.tabs.release(tab, &caller.client().id);
    }
    let (extension, contents) = match is_picture {
        true => {
            let Screenshot { format, data, .. } = taken?.read()?;
            (format, Contents::Base64(data))
        }
        false => {
            let mut result = taken?.raw;
            caller.vault().redact_json(&mut result);
            ("json".to_owned(), Contents::Text(format!("{result:#}")))
        }
    };
    app.env.need_host("Saving a capture")?;
    let settings = latest_client(app).unwrap_or(caller).settings();
    let name = format!("captures/{}.{extension}", iso(app.env.ports.now()).replace(':', "-"));
    let (folder, max_bytes) = (settings.artifact_dir.clone().unwrap_or_default(), settings.artifact_max_bytes);
    let artifact =
        Artifact { folder, name, contents, append: false, max_bytes, policy_file: settings.policy.source.file.clone() };
    let saved: SavedFile = app.env.host().ask_host(HostRequest::SaveArtifact(artifact)).await?;
    Ok(format!("Saved as {}", saved.path))
}

async fn stop_recording(app: &Rc<App>) -> Result<String> {
    let _turn = app.state.recorder.turn.turn().await;
    let live = app.state.recorder.live().ok_or_else(|| Problem::new(Code::NotFound, "Nothing is being recorded."))?;
    live.stop(StopReason::Manual).await?;
    Ok("The recording has ended.".to_owned())
}
