//! Follows a download to its end, and finds out where it went.

use std::rc::Rc;

use serde_json::{Value, json};
use tabroost_base::json::Fields;
use tabroost_base::ports::Ports;
use tabroost_call::context::Env;
use tabroost_call::pipe;
use tabroost_chrome::debugger::{TabId, post_to_pipe};
use tabroost_page::tab::Download;

/// Asks a launched browser to say where its downloads go. It treats them as before.
pub fn watch(ports: &Ports) {
    post_to_pipe(ports, "Browser.setDownloadBehavior", json!({ "behavior": "default", "eventsEnabled": true }));
}

pub fn on_progress(env: &Rc<Env>, tab: TabId, json: &str) {
    let (Some(tab), Ok(progress)) = (env.tabs.get(tab), serde_json::from_str::<Value>(json)) else { return };
    let env = env.clone();
    tab.ports.clone().spawn(async move {
        let guid = progress.text("guid");
        let download = tab.state().downloads.iter().find(|download| download.guid == guid).cloned();
        let Some(mut download) = download.filter(Download::is_running) else { return };
        download.received_bytes = progress.number("receivedBytes") as u64;
        match progress.text("state") {
            "completed" => (download.state, download.path) = ("completed", path_of(&env, &download).await),
            "canceled" => download.state = "canceled",
            _ => {}
        }
        tab.update_download(download);
    });
}

/// The page's events never hold it. A launched browser tells it, and so does the optional `downloads` permission.
async fn path_of(env: &Env, download: &Download) -> Option<String> {
    if let Ok(events) = pipe::events(env, "Browser.downloadProgress").await {
        let mut own = events.as_array()?.iter().filter(|event| event["guid"] == download.guid);
        if let Some(path) = own.find_map(|event| event["filePath"].as_str()) {
            return Some(path.to_owned());
        }
    }
    let query = json!([{ "finalUrl": download.url, "state": "complete", "orderBy": ["-endTime"], "limit": 1 }]);
    env.browser.call("downloads.search", query).await.ok()?[0]["filename"].as_str().map(str::to_owned)
}
