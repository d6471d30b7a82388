//! Downloads that begin in a new tab. Chrome closes that tab at once, and tells the tab that opened it nothing.

use std::rc::Rc;

use serde_json::{Value, json};
use tabroost_base::json::Fields;
use tabroost_base::text::iso;
use tabroost_call::context::Env;
use tabroost_call::pipe;
use tabroost_cdp::browser;
use tabroost_chrome::debugger::TabId;
use tabroost_page::tab::{Download, Popup, Tab};

const LOOK_MS: f64 = 20.0;
const SLOWEST_LOOK_MS: f64 = 1000.0;
/// How long a server may take to answer the new tab.
const ANSWER_MS: f64 = 120_000.0;
/// Chrome may list a download only after it has closed the tab.
const LISTING_LOOKS: usize = 10;

/// Call when `opener` has opened the tab `id`.
pub fn watch(env: &Rc<Env>, opener: TabId, id: TabId) {
    let Some(tab) = env.tabs.get(opener) else { return };
    let Some(popup) = tab.state().popups.iter().find(|popup| popup.tab_id == Some(id)).cloned() else { return };
    tab.set_popup_blank(id, true);
    let env = env.clone();
    tab.ports.clone().spawn(async move {
        let earlier = latest(&env, popup.at).await;
        let found = if closes_unused(&env, id).await { find(&env, &popup, &earlier).await } else { None };
        found.iter().for_each(|download| tab.add_download(download.clone()));
        tab.set_popup_blank(id, false);
        if let Some(download) = found {
            follow(&env, &tab, download).await;
        }
    });
}

/// Looks often at first, and then ever more rarely.
async fn pause(env: &Env, since: f64) {
    env.ports.runtime.sleep(((env.ports.now() - since) / 4.0).clamp(LOOK_MS, SLOWEST_LOOK_MS)).await;
}

async fn closes_unused(env: &Env, id: TabId) -> bool {
    let since = env.ports.now();
    while env.ports.now() < since + ANSWER_MS {
        let Ok(tab) = env.browser.call("tabs.get", json!([id])).await else { return true };
        let url = tab.text("url");
        if !url.is_empty() && (url != "about:blank" || tab.text("pendingUrl").is_empty()) {
            break;
        }
        pause(env, since).await;
    }
    false
}

/// The newest that no tab has. After a redirect its address is another, but then it is not among the `earlier` ones.
async fn find(env: &Env, popup: &Popup, earlier: &[Download]) -> Option<Download> {
    let is_taken = |new: &Download| {
        let is_same = |known: &Download| known.guid == new.guid || (known.url == new.url && known.at >= popup.at);
        env.tabs.attached().iter().any(|tab| tab.state().downloads.iter().any(is_same))
    };
    for _ in 0..LISTING_LOOKS {
        let mut free = latest(env, popup.at).await;
        free.retain(|download| !is_taken(download));
        free.retain(|download| download.url == popup.url || earlier.iter().all(|old| old.guid != download.guid));
        if let Some(download) = free.into_iter().min_by_key(|download| download.url != popup.url) {
            return Some(download);
        }
        env.ports.runtime.sleep(LOOK_MS).await;
    }
    None
}

async fn follow(env: &Env, tab: &Tab, mut download: Download) {
    while download.is_running() && tab.state().ended.is_none() {
        pause(env, download.at).await;
        if let Some(now) = latest(env, download.at).await.into_iter().find(|now| now.guid == download.guid) {
            download = now;
            tab.update_download(download.clone());
        } else if let Some(progress) = progress(env).await.iter().find(|progress| progress.guid == download.guid) {
            // Its start is no longer among the events that are kept.
            download = advanced(download, progress);
            tab.update_download(download.clone());
        }
    }
}

async fn progress(env: &Env) -> Vec<browser::DownloadProgress> {
    pipe::events(env, browser::DownloadProgress::NAME).await.unwrap_or_default()
}

fn advanced(download: Download, progress: &browser::DownloadProgress) -> Download {
    let state = match progress.state.as_str() {
        "completed" => "completed",
        "canceled" => "canceled",
        _ => "in_progress",
    };
    Download { state, path: progress.file_path.clone(), received_bytes: progress.received_bytes as u64, ..download }
}

/// Newest first. A launched browser tells of them, and so does the optional `downloads` permission.
async fn latest(env: &Env, at: f64) -> Vec<Download> {
    let Ok(begun) = pipe::events::<browser::DownloadWillBegin>(env, browser::DownloadWillBegin::NAME).await else {
        let query = json!([{ "startedAfter": iso(at - SLOWEST_LOOK_MS), "orderBy": ["-startTime"] }]);
        let items = env.browser.call("downloads.search", query).await.unwrap_or_default();
        return items.as_array().into_iter().flatten().map(|item| listed(item, at)).collect();
    };
    let progress = if begun.is_empty() { Vec::new() } else { progress(env).await };
    let download = |begun: &browser::DownloadWillBegin| {
        let new = Download::new([&begun.guid, &begun.url, &begun.suggested_filename].map(String::as_str), at);
        progress.iter().find(|progress| progress.guid == begun.guid).into_iter().fold(new, advanced)
    };
    begun.iter().map(download).collect()
}

fn listed(item: &Value, at: f64) -> Download {
    let (id, path) = (item["id"].to_string(), item.text("filename"));
    let filename = path.rsplit(['/', '\\']).next().unwrap_or_default();
    let state = match item.text("state") {
        "complete" => "completed",
        "interrupted" => "canceled",
        _ => "in_progress",
    };
    Download {
        state,
        path: (state == "completed").then(|| path.to_owned()),
        received_bytes: item.number("bytesReceived") as u64,
        ..Download::new([&id, item.text("url"), filename], at)
    }
}
