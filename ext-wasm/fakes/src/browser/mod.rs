//! Chrome's extension APIs, and the sites that its tabs can reach. All of this outlives the service worker.

mod tab;

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use serde_json::{Map, Value, json};
use tabroost_core::app::{App, events};

use self::tab::Tab;
use crate::clock::Clock;
use crate::page::Page;

pub struct Browser {
    pub clock: Clock,
    /// The run of the worker that hears events, if one is going.
    pub app: RefCell<Option<Rc<App>>>,
    pub pages: RefCell<HashMap<String, Page>>,
    /// All that reached a site, each as `METHOD URL`.
    pub requests: RefCell<Vec<String>>,
    pub tabs: RefCell<BTreeMap<i32, Rc<Tab>>>,
    /// The id of each alarm's latest setting, by its name.
    alarms: RefCell<HashMap<String, u64>>,
    /// `chrome.storage`, by area.
    storage: RefCell<HashMap<String, Map<String, Value>>>,
    last_id: Cell<u64>,
}

impl Browser {
    pub fn new() -> Rc<Self> {
        let (app, pages, requests, tabs, alarms, storage, last_id) = Default::default();
        let browser = Rc::new(Self { clock: Clock::new(), app, pages, requests, tabs, alarms, storage, last_id });
        browser.open_tab();
        browser
    }

    pub fn next_id(&self) -> u64 {
        self.last_id.update(|id| id + 1);
        self.last_id.get()
    }

    pub fn page_at(&self, url: &str) -> Page {
        let page = self.pages.borrow().get(url).cloned();
        page.unwrap_or_else(|| Page::titled("Not found").status(404))
    }

    /// What the browser forgets when it closes.
    pub fn quit(self: &Rc<Self>) {
        self.tabs.take().values().for_each(|tab| tab.is_attached.set(false));
        self.alarms.take();
        self.storage.borrow_mut().remove("session");
        self.open_tab();
    }

    fn open_tab(self: &Rc<Self>) -> Rc<Tab> {
        let tab = Tab::blank(self);
        self.tabs.borrow_mut().insert(tab.id, tab.clone());
        tab
    }

    pub fn emit_debugger_event(&self, tab: i32, method: &str, params: &Value) {
        let app = self.app.borrow().clone();
        app.inspect(|app| events::on_debugger_event(app, tab, None, method, &params.to_string()));
    }

    fn emit(&self, name: &str, args: Value) {
        let app = self.app.borrow().clone();
        app.inspect(|app| events::on_chrome_event(app, name, &args.to_string()));
    }

    fn tab(&self, id: &Value) -> Result<Rc<Tab>, String> {
        let tab = self.tabs.borrow().get(&(id.as_i64().unwrap_or_default() as i32)).cloned();
        tab.ok_or_else(|| format!("No tab with id: {id}."))
    }

    /// `chrome.<path>(...args)`, or Chrome's error text. A function that is not named here succeeds and does nothing.
    pub async fn call(self: &Rc<Self>, path: &str, args: &Value) -> Result<Value, String> {
        let name = || args[0].as_str().unwrap_or_default().to_owned();
        match path.split('.').collect::<Vec<_>>()[..] {
            ["storage", area, verb] => return Ok(self.use_storage(area, verb, &args[0])),
            ["tabs", "query"] | ["debugger", "getTargets"] => {
                return Ok(self.tabs.borrow().values().map(|tab| tab.describe()).collect());
            }
            ["tabs", "get"] => return Ok(self.tab(&args[0])?.describe()),
            ["tabs", "create"] => return Ok(self.open_tab().describe()),
            ["tabs", "remove"] => {
                let tab = self.tab(&args[0])?;
                tab.is_attached.set(false);
                self.tabs.borrow_mut().remove(&tab.id);
                self.emit("tabs.onRemoved", json!([tab.id]));
            }
            ["debugger", "attach"] if self.tab(&args[0]["tabId"])?.is_attached.replace(true) => {
                return Err("Another debugger is already attached to the tab.".to_owned());
            }
            ["debugger", "detach"] => self.tab(&args[0]["tabId"])?.is_attached.set(false),
            ["debugger", "sendCommand"] => {
                let tab = self.tab(&args[0]["tabId"])?;
                return match tab.is_attached.get() {
                    true => Ok(tab.command(args[1].as_str().unwrap_or_default(), &args[2]).await),
                    false => Err("Debugger is not attached to the tab.".to_owned()),
                };
            }
            ["alarms", "create"] => self.set_alarm(name(), &args[1]),
            ["alarms", "clear"] => drop(self.alarms.borrow_mut().remove(&name())),
            ["offscreen", "createDocument"] => self.emit("sandbox.onConnected", json!([])),
            ["permissions", "contains"] => return Ok(true.into()),
            _ => {}
        }
        Ok(Value::Null)
    }

    fn use_storage(&self, area: &str, verb: &str, argument: &Value) -> Value {
        let mut storage = self.storage.borrow_mut();
        let area = storage.entry(area.to_owned()).or_default();
        match verb {
            "set" => area.extend(argument.as_object().cloned().unwrap_or_default()),
            "remove" => area.retain(|key, _| argument != key),
            _ => return area.clone().into_iter().filter(|(key, _)| argument.is_null() || argument == key).collect(),
        }
        Value::Null
    }

    fn set_alarm(self: &Rc<Self>, name: String, timing: &Value) {
        let (browser, id) = (self.clone(), self.next_id());
        self.alarms.borrow_mut().insert(name.clone(), id);
        let mut wait = timing["when"].as_f64().map(|when| when - self.clock.now());
        let period = timing["periodInMinutes"].as_f64().map(|minutes| minutes * crate::MINUTE);
        self.clock.spawn(async move {
            while let Some(ms) = wait.take().or(period) {
                browser.clock.sleep(ms).await;
                if browser.alarms.borrow().get(&name) != Some(&id) {
                    return;
                }
                browser.emit("alarms.onAlarm", json!([{ "name": name }]));
            }
        });
    }
}
