//! A second way for a page's last steps to reach us. A page that is left while another extension has cut the debugger
//! off could not report the click that left it.

use std::rc::Rc;

use serde_json::json;
use tabroost_chrome::debugger::TabId;
use tabroost_page::scripts::UseSpareRoute;
use tabroost_page::tab::Tab;

use super::{Recorder, messages};

/// For each document that the tab now has.
pub(super) fn open(tab: &Tab) {
    // It names a DOM event, which the page must not be able to hear or fake.
    let name = format!("{:x}", tab.ports.runtime.random());
    let (opened, documents) = (tab.browser.call("shell.spareRoute", json!([tab.id, name])), tab.open_documents());
    tab.ports.spawn(async move {
        if opened.await.is_ok() {
            documents.iter().for_each(|document| document.post(UseSpareRoute { name: name.to_owned() }));
        }
    });
}

/// One that has come by the debugger too is dropped by its number.
pub fn on_message(recorder: &Rc<Recorder>, tab: TabId, json: &str) {
    let live = recorder.live().filter(|live| live.place_of(tab).is_some());
    if let Some((live, tab)) = live.zip(recorder.env.tabs.get(tab).filter(|tab| !tab.is_on_closed_site())) {
        messages::receive(&live, &tab, json);
        live.changed.notify();
    }
}
