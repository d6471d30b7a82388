//! What only the person can do, from the extension's own pages and shortcuts. No command leads here.

pub mod approval;
pub mod profile;
pub mod shortcuts;

use std::rc::Rc;

use futures::future::AbortHandle;
use serde_json::{Value, json};
use tabroost_protocol::{LAUNCHED_MARK, Problem, Result, VERSION};

use crate::app::App;
use crate::cdp::Fields;
use crate::client::Client;
use crate::presence::RESIDENT;
use crate::resident::crawl::frontier::State;
use crate::resident::{crawl, monitor, recorder, schedule};

pub const STOPPED_BADGE: &str = "off";

pub async fn ask(app: &Rc<App>, request: &str, args: &Value) -> Result<Value> {
    match request {
        "status" => {}
        "stop" => stop(app),
        "resume" => resume(app).await,
        "siteRules" => return Ok(json!({ "dashboard": app.standing.dashboard(), "files": app.standing.files() })),
        "setSiteRules" => app.standing.set_dashboard(args.clone()).await?,
        "audit" => return crate::trust::trail::read(app, args.clone()).await,
        "approvals" => return Ok(app.approvals.list()),
        "answer" => app.approvals.answer(args.text("id"), args["allowed"].as_bool()),
        "nameProfile" => profile::rename(app, args.text("name")).await?,
        _ => return Err(Problem::internal(format!("There is no request `{request}`"))),
    }
    status(app).await
}

/// Ends every call, script and recording, lets go of every tab, and refuses more until [`resume`].
pub fn stop(app: &Rc<App>) {
    app.tabs.set_stopped(true);
    for connection in app.connections.borrow().values() {
        connection.calls.borrow().values().for_each(AbortHandle::abort);
    }
    app.jobs.cancel_all();
    recorder::on_tabs_changed(app, "debugger.onDetach");
    drop(app.ports.call("action.setBadgeText", json!([{ "text": STOPPED_BADGE }])));
}

/// Chrome's bar does not say that closing it stops monitors and schedules too, so a window of ours does.
pub fn on_bar_closed(app: &Rc<App>) {
    // Chrome tells it once for each tab.
    if app.tabs.check_not_stopped().is_err() {
        return;
    }
    stop(app);
    let app = app.clone();
    app.clone().ports.spawn(async move {
        if has_unattended_work(&app).await.unwrap_or(true) {
            app.ports.open_small_window("ui/stopped.html", true).await;
        }
    });
}

async fn has_unattended_work(app: &App) -> Result<bool> {
    let monitors = monitor::history::monitors(&*app.ports.store).await?;
    Ok(monitors.iter().any(|monitor| monitor.status == monitor::Status::Active)
        || !app.ports.store.sizes(schedule::SCHEDULES).await?.is_empty()
        || crawl::unfinished(app).await?.iter().any(|crawl| crawl.state() == State::Running))
}

/// What came due meanwhile runs once.
async fn resume(app: &Rc<App>) {
    app.tabs.set_stopped(false);
    monitor::restore(app);
    crawl::restore(app);
    schedule::restore(app).await;
}

pub fn title(app: &App, client: &Client) -> String {
    if client.id == RESIDENT {
        return "A monitor, a routine or a crawl".to_owned();
    }
    let connections = app.connections.borrow();
    let mut own = connections.values().filter(|connection| connection.client.id == client.id);
    let given = own.find_map(|connection| connection.about.borrow().title.clone());
    let title = if client.named { client.id.clone() } else { given.unwrap_or_else(|| "An MCP client".to_owned()) };
    crate::text::shorten(&title, 60)
}

async fn status(app: &App) -> Result<Value> {
    let (open, mut clients) = (app.ports.tabs().await?, app.clients.all());
    clients.sort_by(|a, b| a.id.cmp(&b.id));
    let user = |holder: &String| match clients.iter().find(|client| client.id == *holder) {
        Some(client) => title(app, client),
        None if holder == RESIDENT => "a monitor, a routine or a crawl".to_owned(),
        None if holder.starts_with(crate::outcome::operation::HOLDER) => "an action that awaits its answer".to_owned(),
        None => "a recording".to_owned(),
    };
    let controlled = open.iter().filter_map(|info| {
        let mut users: Vec<_> = app.tabs.get(info.tab_id)?.holders().iter().map(user).collect();
        users.sort();
        Some(json!({ "tabId": info.tab_id, "title": info.title, "url": info.url, "users": users }))
    });
    let describe =
        |client: &Rc<Client>| json!({ "title": title(app, client), "connected": client.left_at().is_none() });
    Ok(json!({
        "version": VERSION,
        "hostConnected": app.launched.get().is_some(),
        "stopped": app.tabs.check_not_stopped().is_err(),
        "profileName": app.profile.borrow().as_ref().and_then(|profile| profile.name.clone()),
        "clients": clients.iter().map(describe).collect::<Vec<_>>(),
        "tabs": controlled.collect::<Vec<_>>(),
    }))
}

/// Opens the onboarding page after an install. A browser that we launched installs anew each time, and needs none.
pub async fn greet(app: Rc<App>) {
    if app.ports.chrome.file(LAUNCHED_MARK).await.is_err() {
        drop(app.ports.call("tabs.create", json!([{ "url": "ui/welcome.html" }])));
    }
}
