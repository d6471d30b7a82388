//! What only the person can do, from the extension's own pages and shortcuts. No command leads here.

mod deleting;
mod runs;
mod secrets;

use std::rc::Rc;

use futures::future::AbortHandle;
use serde_json::{Value, json};
use tabroost_base::json::Fields;
use tabroost_base::text::from_iso;
use tabroost_call::client::Client;
use tabroost_call::clients::BACKGROUND;
use tabroost_call::context::Caller;
use tabroost_call::profile;
use tabroost_features::crawl::frontier::CrawlState;
use tabroost_features::recording::recorder;
use tabroost_features::replay::watched;
use tabroost_features::schedule::{Order, Timing};
use tabroost_features::{crawl, monitor, routine_users, schedule};
use tabroost_protocol::args::Args;
use tabroost_protocol::wire::HOST;
use tabroost_protocol::{LAUNCHED_MARK, Problem, Result, VERSION};

use super::App;
use crate::dispatch::private;

pub async fn ask(app: &Rc<App>, request: &str, args: &Value) -> Result<Value> {
    let (state, store, name) = (&app.state, &*app.env.ports.store, args.text("name"));
    let caller = Caller::background(app.env.clone());
    if let Some(answer) = private::answer(state, &caller, request, &mut args.clone()) {
        return answer.await;
    }
    match request {
        "monitors" => {
            let mut all = monitor::history::monitors(store).await?.iter().map(monitor::Monitor::summary).collect();
            app.env.vault.mask_json(&mut all);
            return Ok(all);
        }
        "unsavedRecordings" => {
            let heads = tabroost_features::recording::run::storage::heads(store).await?;
            let mut unsaved = heads.iter().filter(|head| !head.is_saved).map(|head| json!(head.view())).collect();
            app.env.vault.mask_json(&mut unsaved);
            return Ok(unsaved);
        }
        "delete" => return deleting::delete(app, args).await,
        "undo" => deleting::undo(app, args.text("deletion")).await?,
        "renameRoutine" => {
            routine_users::rename((&state.monitors, &state.schedules, &state.replays), name, args.text("to").trim())
                .await?
        }
        "run" => runs::start(app, args).await?,
        "stopRun" => watched::stop(&state.replays, name),
        "progress" => return Ok(watched::progress(&state.replays)),
        "result" => return watched::result(store, name).await,
        "columns" => return runs::columns(app, args).await,
        "table" => return runs::table(app, args),
        "comingTimes" => {
            let timing: Timing = serde_json::from_value(args["timing"].clone()).map_err(Problem::internal)?;
            let from = from_iso(args.text("from")).unwrap_or(caller.now());
            return Ok(timing.coming(&app.env.ports, from, 3)?.into());
        }
        "changeSchedule" => {
            let order = Order::of(Args::new(args["order"].clone(), "")?.finish()?)?;
            schedule::change(&caller, &state.schedules, args.text("id"), order).await?
        }
        "secrets" => return Ok(app.env.vault.listing()),
        "setSecret" => secrets::set(app, args).await?,
        "removeSecret" => secrets::remove(app, name).await?,
        "undoRemoveSecret" => secrets::undo_removal(app, name).await?,
        "status" => {}
        "stop" => stop(app),
        "resume" => resume(app).await,
        "siteRules" => {
            return Ok(json!({ "dashboard": app.env.stored_rules.dashboard(), "files": app.env.stored_rules.files() }));
        }
        "setSiteRules" => app.env.stored_rules.set_dashboard(args.clone()).await?,
        "audit" => return app.env.audit_log.read(args.clone()).await,
        "approvals" => return Ok(app.env.approvals.list()),
        "answer" => {
            app.env.approvals.answer(args.text("id"), args["allowed"].as_bool());
            app.env.show_badge();
        }
        "nameProfile" => {
            app.env.profile.replace(Some(profile::rename(&app.env.ports, name).await?));
            app.welcome(HOST);
        }
        _ => return Err(Problem::internal(format!("There is no request `{request}`"))),
    }
    status(app).await
}

/// Ends every call, script and recording, lets go of every tab, and refuses more until [`resume`].
pub fn stop(app: &Rc<App>) {
    app.env.tabs.set_stopped(true);
    for connection in app.env.clients.connections() {
        connection.calls.borrow().values().for_each(AbortHandle::abort);
    }
    app.state.jobs.cancel_all();
    watched::stop_all(&app.state.replays);
    recorder::on_tabs_changed(&app.state.recorder, "debugger.onDetach");
    app.env.show_badge();
}

/// Chrome's bar does not say that closing it stops monitors and schedules too, so a window of ours does.
pub fn on_bar_closed(app: &Rc<App>) {
    // Chrome tells it once for each tab.
    if app.env.tabs.check_not_stopped().is_err() {
        return;
    }
    stop(app);
    let app = app.clone();
    app.clone().env.ports.spawn(async move {
        if has_unattended_work(&app).await.unwrap_or(true) {
            app.env.browser.open_small_window("ui/stopped.html").await;
        }
    });
}

async fn has_unattended_work(app: &App) -> Result<bool> {
    let monitors = monitor::history::monitors(&*app.env.ports.store).await?;
    Ok(monitors.iter().any(|monitor| monitor.status == monitor::MonitorStatus::Active)
        || !app.env.ports.store.sizes(schedule::SCHEDULES).await?.is_empty()
        || crawl::unfinished(&app.state.crawls).await?.iter().any(|crawl| crawl.state() == CrawlState::Running))
}

/// What came due meanwhile runs once.
async fn resume(app: &Rc<App>) {
    app.env.tabs.set_stopped(false);
    monitor::restore(&app.state.monitors);
    crawl::restore(&app.state.crawls);
    schedule::restore(&app.state.schedules).await;
}

async fn status(app: &App) -> Result<Value> {
    let (open, mut clients) = (app.env.browser.tabs().await?, app.env.clients.all());
    clients.sort_by(|a, b| a.id.cmp(&b.id));
    let user = |holder: &String| match clients.iter().find(|client| client.id == *holder) {
        Some(client) => app.env.clients.title(client),
        None if holder == BACKGROUND => "a monitor, a routine or a crawl".to_owned(),
        None if holder.starts_with(tabroost_act::outcome::operation::HOLDER) => {
            "an action that awaits its answer".to_owned()
        }
        None => "a recording".to_owned(),
    };
    let controlled = open.iter().filter_map(|info| {
        let mut users: Vec<_> = app.env.tabs.get(info.tab_id)?.holders().iter().map(user).collect();
        users.sort();
        Some(json!({ "tabId": info.tab_id, "title": info.title, "url": info.url, "users": users }))
    });
    let describe = |client: &Rc<Client>| json!({ "title": app.env.clients.title(client), "connected": client.left_at().is_none() });
    Ok(json!({
        "version": VERSION,
        "hostConnected": app.env.launched.get().is_some(),
        "stopped": app.env.tabs.check_not_stopped().is_err(),
        "profileName": app.env.profile.borrow().as_ref().and_then(|profile| profile.name.clone()),
        "unreadAlerts": app.env.badge.unread_alerts.get(),
        "clients": clients.iter().map(describe).collect::<Vec<_>>(),
        "tabs": controlled.collect::<Vec<_>>(),
    }))
}

/// Opens the first page after an install. A browser that we launched installs anew each time, and needs none.
pub async fn greet(app: Rc<App>) {
    if app.env.ports.chrome.file(LAUNCHED_MARK).await.is_err() {
        drop(app.env.browser.call("tabs.create", json!([{ "url": "ui/dashboard.html#/start" }])));
    }
}
