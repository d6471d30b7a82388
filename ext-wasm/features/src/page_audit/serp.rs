//! The overlay on Google's results, and the settings that show it automatically.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use tabroost_base::ports::Ports;
use tabroost_base::store::Write;
use tabroost_base::text::{counted, shorten};
use tabroost_call::context::Env;
use tabroost_chrome::debugger::TabId;
use tabroost_page::scripts::{DrawNotes, NotesPlan, OptsOut, ResultAddresses};
use tabroost_page::tab::Tab;
use tabroost_protocol::Result;
use tabroost_protocol::commands::audits::{SiteNote, Widget};
use url::Url;

pub const KEY: &str = "settings/seo";
pub const VERSION: u32 = 1;
pub const WIDGETS: [Widget; 3] = [Widget::Badge, Widget::Header, Widget::Sidebar];

#[derive(serde::Deserialize)]
pub struct Stored {
    settings: serde_json::Map<String, Value>,
}

pub type Notes = BTreeMap<String, SiteNote>;

fn parameter(url: &Url, name: &str) -> Option<String> {
    url.query_pairs().find(|(key, _)| key == name).map(|(_, value)| value.into_owned())
}

fn is_google(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default();
    let ending = host.trim_start_matches("www.").strip_prefix("google.").unwrap_or_default();
    ending == "com" || ending.trim_start_matches("com.").trim_start_matches("co.").len() == 2
}

/// What was searched for, if this is a page of Google's results.
pub fn query_of(address: &str) -> Option<String> {
    parameter(&Url::parse(address).ok().filter(|url| is_google(url) && url.path() == "/search")?, "q")
}

/// The site that a result leads to, past Google's redirect.
fn site_of(address: &str) -> Option<String> {
    let url = Url::parse(address).ok()?;
    if is_google(&url) {
        return site_of(&parameter(&url, "url").or_else(|| parameter(&url, "q")).filter(|_| url.path() == "/url")?);
    }
    Some(url.host_str()?.trim_start_matches("www.").to_owned())
}

/// The texts that `page/serp` draws.
pub fn plan(query: &str, addresses: &[&str], widgets: &[Widget], notes: &Notes) -> NotesPlan {
    let mut rank = 0;
    let mut line = |site: String| {
        rank += 1;
        let note = notes.iter().find(|(host, _)| host.trim_start_matches("www.").eq_ignore_ascii_case(&site));
        let facts = note.into_iter().flat_map(|(_, note)| {
            [note.framework.clone(), note.perf_score.map(|score| format!("performance {score}"))]
        });
        facts.flatten().fold(format!("{rank}. {site}"), |line, fact| line + " · " + &fact)
    };
    let lines: Vec<_> = addresses.iter().map(|address| site_of(address).map(&mut line)).collect();
    let listed: Vec<_> = lines.iter().flatten().cloned().collect();
    let header = format!("{} for “{}”", counted(listed.len(), "result"), shorten(query, 200));
    NotesPlan {
        badges: if widgets.contains(&Widget::Badge) { lines } else { Vec::new() },
        header: widgets.contains(&Widget::Header).then_some(header),
        sidebar: (widgets.contains(&Widget::Sidebar) && !listed.is_empty()).then_some(listed),
    }
}

/// Replaces any earlier overlay, and says how many widgets there are.
pub async fn draw(tab: &Tab, query: &str, widgets: &[Widget], notes: &Notes) -> Result<u32> {
    let top = tab.top_document().await?;
    let found = tab.ask(&top, ResultAddresses {}).await?;
    let addresses: Vec<_> = found.iter().map(String::as_str).collect();
    tab.ask(&top, DrawNotes { plan: plan(query, &addresses, widgets, notes) }).await
}

pub async fn settings(ports: &Ports) -> Result<Value> {
    let stored: Option<Stored> = ports.store.load(KEY, VERSION).await?;
    Ok(stored.map_or_else(
        || json!({ "enabled": true, "autoOverlay": false, "autoBadge": true }),
        |stored| stored.settings.into(),
    ))
}

pub async fn keep_settings(ports: &Ports, settings: &Value) -> Result<()> {
    Ok(ports.store.write(vec![Write::put(KEY, &json!({ "version": VERSION, "settings": settings }))]).await?)
}

/// While `is_recording`, the recording's own badge matters more.
pub fn on_page_loaded(env: &Env, tab: TabId, is_recording: bool) {
    let Some(tab) = env.tabs.get(tab) else { return };
    let Some(query) = tab.state().frames.top().and_then(|top| query_of(&top.url)) else { return };
    let adorn = async move {
        let (settings, top) = (settings(&tab.ports).await?, tab.top_document().await?);
        if settings["enabled"] != true || tab.ask(&top, OptsOut {}).await? {
            return Ok(());
        }
        if settings["autoBadge"] == true && !is_recording {
            drop(tab.browser.call("action.setBadgeText", json!([{ "tabId": tab.id, "text": "SEO" }])));
        }
        if settings["autoOverlay"] == true {
            draw(&tab, &query, &WIDGETS, &Notes::new()).await?;
        }
        Result::<()>::Ok(())
    };
    env.ports.spawn(async { drop(adorn.await) });
}
