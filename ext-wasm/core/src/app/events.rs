//! Events from Chrome, passed on to whatever they concern.

use std::rc::Rc;

use serde_json::Value;
use tabroost_act::outcome;
use tabroost_base::json::Fields;
use tabroost_cdp::Event;
use tabroost_chrome::debugger::TabId;
use tabroost_features::recording::recorder;
use tabroost_features::{monitor, schedule};

use super::{App, person, shortcuts, waker};

/// The alarm that `worker.ts` sets for every half minute.
const HEARTBEAT: &str = "reconnect";

pub fn on_debugger_event(app: &Rc<App>, tab: TabId, session: Option<String>, method: &str, json: &str) {
    let session =
        session.map(|id| app.env.tabs.get(tab).map(|tab| tab.session.attachment().first_id(&id)).unwrap_or(id));
    let event = Event::decode(method, json).unwrap_or_else(|_| {
        app.env.tabs.on_unreadable_event(tab, session.clone(), method, json);
        Event::Other
    });
    // `Other` is passed on too, as any event wakes those who wait on the tab.
    outcome::verify::on_debugger_event(&app.state.operations, tab, session.as_ref(), &event);
    app.env.tabs.on_event(tab, session.clone(), &event);
    match &event {
        Event::PageDownloadProgress(progress) => tabroost_act::downloads::on_progress(&app.env, tab, progress),
        Event::PageDomContentEventFired(_) if session.is_none() => {
            tabroost_features::page_audit::serp::on_page_loaded(&app.env, tab, app.state.recorder.live().is_some())
        }
        _ => {}
    }
    recorder::on_debugger_event(&app.state.recorder, tab, session.as_ref(), &event);
}

pub fn on_chrome_event(app: &Rc<App>, name: &str, json: &str) {
    let mut args: Value = serde_json::from_str(json).unwrap_or_default();
    match name {
        "debugger.onDetach" if args[1] == "canceled_by_user" => person::on_bar_closed(app),
        "debugger.onDetach" => {
            let (app, decided) = (app.clone(), app.env.tabs.on_detached(args[0].number("tabId") as TabId));
            app.clone().env.ports.spawn(async move {
                decided.await;
                recorder::on_tabs_changed(&app.state.recorder, "debugger.onDetach");
            });
        }
        "tabs.onRemoved" => {
            let id = args[0].as_i64().unwrap_or_default() as TabId;
            app.env.tabs.on_closed(id);
            app.env.owned_tabs.forget(id);
            app.env.popups.refresh();
            app.state.sessions.on_tab_closed(id);
        }
        "tabs.onCreated" => {
            let id = args[0].number("id") as TabId;
            if let Some(opener) = app.env.tabs.on_created(&args[0]) {
                app.env.owned_tabs.on_popup(id, opener);
                tabroost_act::popup_downloads::watch(&app.env, opener, id);
            }
            app.env.popups.on_created(id);
        }
        "tabs.onActivated" => app.env.owned_tabs.on_activated(args[0].number("tabId") as TabId),
        "commands.onCommand" => {
            app.env.ports.spawn(shortcuts::run(app.clone(), args[0].as_str().unwrap_or_default().to_owned()))
        }
        "runtime.onInstalled" if args[0]["reason"] == "install" => app.env.ports.spawn(person::greet(app.clone())),
        "alarms.onAlarm" => on_alarm(app, args[0].text("name")),
        "recorder.onMessage" => {
            let (tab, json) = (args[0].as_i64().unwrap_or_default() as TabId, args[1].as_str().unwrap_or_default());
            recorder::spare_route::on_message(&app.state.recorder, tab, json);
        }
        "sandbox.onConnected" => {
            app.state.sandbox.on_connected();
            waker::disarm(app);
        }
        "sandbox.onDisconnected" => {
            app.state.sandbox.on_disconnected();
            waker::arm(app);
        }
        "sandbox.onMessage" => app.state.sandbox.on_message(args.get_mut(0).map(Value::take).unwrap_or_default()),
        _ => {}
    }
    if matches!(name, "tabs.onRemoved" | "tabs.onCreated") {
        recorder::on_tabs_changed(&app.state.recorder, name);
    }
}

fn on_alarm(app: &Rc<App>, name: &str) {
    if name == HEARTBEAT {
        let app = app.clone();
        app.clone().env.ports.spawn(async move { app.tidy().await });
    } else if name == waker::ALARM {
        waker::open(app);
    } else if app.env.tabs.check_not_stopped().is_ok() {
        monitor::on_alarm(&app.state.monitors, name);
        schedule::on_alarm(&app.state.schedules, name);
    }
}
