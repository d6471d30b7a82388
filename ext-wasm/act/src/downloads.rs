//! Follows a download to its end, and finds out where it went.

use std::rc::Rc;

use serde_json::json;
use tabroost_base::ports::Ports;
use tabroost_call::context::Env;
use tabroost_call::pipe;
use tabroost_cdp::{browser, page};
use tabroost_chrome::debugger::{TabId, post_to_pipe};
use tabroost_page::tab::Download;

/// Asks a launched browser to say where its downloads go. It treats them as before.
pub fn watch(ports: &Ports) {
    post_to_pipe(ports, browser::SetDownloadBehavior { behavior: "default".to_owned(), events_enabled: Some(true) });
}

pub fn on_progress(env: &Rc<Env>, tab: TabId, progress: &page::DownloadProgress) {
    let Some(tab) = env.tabs.get(tab) else { return };
    let (env, progress) = (env.clone(), progress.clone());
    tab.ports.clone().spawn(async move {
        let download = tab.state().downloads.iter().find(|download| download.guid == progress.guid).cloned();
        let Some(mut download) = download.filter(Download::is_running) else { return };
        download.received_bytes = progress.received_bytes as u64;
        match progress.state.as_str() {
            "completed" => (download.state, download.path) = ("completed", path_of(&env, &download).await),
            "canceled" => download.state = "canceled",
            _ => {}
        }
        tab.update_download(download);
    });
}

/// The page's events never hold it. A launched browser tells it, and so does the optional `downloads` permission.
async fn path_of(env: &Env, download: &Download) -> Option<String> {
    let events: Vec<browser::DownloadProgress> =
        pipe::events(env, browser::DownloadProgress::NAME).await.unwrap_or_default();
    if let Some(path) = events.into_iter().filter(|event| event.guid == download.guid).find_map(|event| event.file_path)
    {
        return Some(path);
    }
    let query = json!([{ "finalUrl": download.url, "state": "complete", "orderBy": ["-endTime"], "limit": 1 }]);
    env.browser.call("downloads.search", query).await.ok()?[0]["filename"].as_str().map(str::to_owned)
}
