//! Makes sure that something wakes the worker if Chrome stops it: the offscreen page, or an alarm while there is none.

use std::rc::Rc;

use serde_json::json;

use super::App;

pub const ALARM: &str = "waker";
/// Late enough for the page not to slow a launched browser's first call. A packed extension's alarms take 30 seconds.
const DELAY_MS: f64 = 700.0;

pub fn arm(app: &App) {
    if !app.state.sandbox.is_open() {
        let alarm = json!({ "when": app.env.ports.now() + DELAY_MS, "periodInMinutes": DELAY_MS / 60_000.0 });
        drop(app.env.browser.call("alarms.create", json!([ALARM, alarm])));
    }
}

pub fn disarm(app: &App) {
    drop(app.env.browser.call("alarms.clear", json!([ALARM])));
}

pub fn open(app: &Rc<App>) {
    if app.state.sandbox.is_open() {
        disarm(app);
    } else if !app.state.sandbox.is_opening() {
        let app = app.clone();
        app.clone().env.ports.spawn(async move { drop(app.state.sandbox.open().await) });
    }
}
