//! The module's exports, which hand the service worker's events to the core.

#![cfg(target_arch = "wasm32")]

mod ports;
mod store;

use std::cell::OnceCell;
use std::rc::Rc;

use ports::Shell;
use tabroost_core::app::{App, events, link};
use wasm_bindgen::prelude::*;

thread_local! {
    static APP: OnceCell<Rc<App>> = const { OnceCell::new() };
    static SHELL: OnceCell<Shell> = const { OnceCell::new() };
}

fn app() -> Rc<App> {
    APP.with(|app| app.get().cloned()).expect("the worker starts the core before anything else")
}

#[wasm_bindgen]
pub async fn start(shell: Shell) {
    SHELL.with(|slot| slot.get_or_init(|| shell.clone()).clone());
    std::panic::set_hook(Box::new(|panic| {
        SHELL.with(|shell| shell.get().map(|shell| shell.panicked(&panic.to_string())));
    }));
    let app = App::start(ports::on(shell)).await;
    APP.with(|slot| slot.get_or_init(|| app).clone());
}

#[wasm_bindgen]
pub fn on_connected() {
    link::connected(&app());
}

#[wasm_bindgen]
pub fn on_disconnected() {
    link::disconnected(&app());
}

#[wasm_bindgen]
pub fn on_message(json: &str) {
    link::receive(&app(), json);
}

#[wasm_bindgen]
pub fn on_debugger_event(tab_id: i32, session_id: Option<String>, method: &str, json: &str) {
    events::on_debugger_event(&app(), tab_id, session_id, method, json);
}

#[wasm_bindgen]
pub fn on_chrome_event(name: &str, json: &str) {
    events::on_chrome_event(&app(), name, json);
}

#[wasm_bindgen]
pub async fn call_from_page(command: String, args: String) -> String {
    link::call_from_page(app(), &command, &args).await
}
