//! One tab: its side of the debugger's protocol, and the collector in its page.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use serde_json::{Value, json};

use super::Browser;
use crate::page::{Click, Page};

const FRAME: &str = "top";
const PARSE_MS: f64 = 5.0;

pub struct Tab {
    pub id: i32,
    pub is_attached: Cell<bool>,
    browser: Rc<Browser>,
    /// The name of the collector's world.
    world: RefCell<Value>,
    document: RefCell<Document>,
}

struct Document {
    serial: u64,
    url: String,
    page: Page,
    reads: u32,
    /// The requests that the current action caused, each with its time, and those of them that are unanswered.
    requests: Vec<(String, f64)>,
    pending: Vec<String>,
}

impl Document {
    fn new(serial: u64, url: &str, page: Page) -> Self {
        Self { serial, url: url.to_owned(), page, reads: 0, requests: Vec::new(), pending: Vec::new() }
    }
}

impl Tab {
    pub fn blank(browser: &Rc<Browser>) -> Rc<Self> {
        let (id, is_attached, world) = (browser.next_id() as i32, Cell::default(), RefCell::default());
        let document = RefCell::new(Document::new(browser.next_id(), "about:blank", Page::titled("")));
        Rc::new(Self { id, is_attached, browser: browser.clone(), world, document })
    }

    /// As `chrome.tabs` and `chrome.debugger.getTargets` both list it.
    pub fn describe(&self) -> Value {
        let Document { url, page, .. } = &*self.document.borrow();
        json!({ "id": self.id, "tabId": self.id, "windowId": 1, "url": url, "title": page.title })
    }

    fn emit(&self, method: &str, params: Value) {
        if self.is_attached.get() {
            self.browser.emit_debugger_event(self.id, method, &params);
        }
    }

    /// A method that is not named here succeeds and does nothing.
    pub async fn command(self: &Rc<Self>, method: &str, params: &Value) -> Value {
        match method {
            "Page.getFrameTree" => return json!({ "frameTree": { "frame": self.frame() } }),
            "Page.captureScreenshot" => return json!({ "data": "/9j/" }),
            "Page.navigate" => return self.load(params["url"].as_str().unwrap_or_default()).await,
            "Runtime.callFunctionOn" => return self.call_function(params).await,
            "Page.addScriptToEvaluateOnNewDocument" if params["worldName"].is_string() => {
                self.world.replace(params["worldName"].clone());
            }
            "Runtime.enable" => self.announce_worlds(),
            // An element's point is its id, twice.
            "Input.dispatchMouseEvent" if params["type"] == "mouseReleased" => {
                let id = params["x"].as_f64().unwrap_or_default() as usize;
                let click = self.document.borrow().page.line(id).and_then(|line| line.click.clone());
                click.into_iter().for_each(|click| self.react(click));
            }
            _ => {}
        }
        json!({})
    }

    fn frame(&self) -> Value {
        let Document { url, serial, .. } = &*self.document.borrow();
        let origin = url.splitn(4, '/').take(3).collect::<Vec<_>>().join("/");
        json!({ "id": FRAME, "loaderId": serial.to_string(), "url": url, "securityOrigin": origin })
    }

    fn announce_worlds(&self) {
        let serial = self.document.borrow().serial;
        for (id, name) in [(2 * serial, json!("")), (2 * serial + 1, self.world.borrow().clone())] {
            let about = json!({ "frameId": FRAME, "isDefault": name == "" });
            let context = json!({ "id": id, "uniqueId": id.to_string(), "name": name, "auxData": about });
            self.emit("Runtime.executionContextCreated", json!({ "context": context }));
        }
    }

    fn begin_request(&self, id: u64, kind: &str, method: &str, url: &str) {
        self.browser.requests.borrow_mut().push(format!("{method} {url}"));
        let (id, seconds) = (id.to_string(), self.browser.clock.now() / 1000.0);
        let request = json!({
            "requestId": id, "loaderId": id, "frameId": FRAME, "type": kind, "timestamp": seconds, "wallTime": seconds,
            "request": { "method": method, "url": url, "headers": {} }, "initiator": { "type": "script" },
        });
        self.emit("Network.requestWillBeSent", request);
    }

    fn end_request(&self, id: u64, kind: &str, status: u32) {
        let (id, seconds) = (id.to_string(), self.browser.clock.now() / 1000.0);
        let response = json!({ "status": status, "headers": {} });
        self.emit(
            "Network.responseReceived",
            json!({ "requestId": id, "type": kind, "timestamp": seconds, "response": response }),
        );
        self.emit("Network.loadingFinished", json!({ "requestId": id, "timestamp": seconds }));
    }

    async fn load(&self, url: &str) -> Value {
        let (serial, page) = (self.browser.next_id(), self.browser.page_at(url));
        let start = json!({ "frameId": FRAME, "loaderId": serial.to_string(), "url": url, "navigationType": "differentDocument" });
        self.emit("Page.frameStartedNavigating", start);
        self.begin_request(serial, "Document", "GET", url);
        self.browser.clock.sleep(page.takes_ms).await;
        self.end_request(serial, "Document", page.status);
        self.document.replace(Document::new(serial, url, page));
        self.emit("Runtime.executionContextsCleared", json!({}));
        self.emit("Page.frameNavigated", json!({ "frame": self.frame(), "type": "Navigation" }));
        self.announce_worlds();
        self.browser.clock.sleep(PARSE_MS).await;
        self.emit("Page.domContentEventFired", json!({}));
        self.emit("Page.frameStoppedLoading", json!({ "frameId": FRAME }));
        json!({ "frameId": FRAME, "loaderId": serial.to_string() })
    }

    fn react(self: &Rc<Self>, Click { url, status, takes_ms, shows }: Click) {
        let (tab, id, line) = (self.clone(), self.browser.next_id(), format!("POST {url}"));
        self.begin_request(id, "Fetch", "POST", &url);
        self.document.borrow_mut().requests.push((url, self.browser.clock.now()));
        self.document.borrow_mut().pending.push(line.clone());
        self.browser.clock.spawn(async move {
            tab.browser.clock.sleep(takes_ms).await;
            tab.end_request(id, "Fetch", status);
            let mut document = tab.document.borrow_mut();
            document.pending.retain(|other| *other != line);
            if let Some(message) = shows {
                document.page = document.page.clone().with("status", &message, None);
            }
        });
    }

    /// A call of the collector's has a ticket, the function's name, and then its arguments. A batch has a list of those.
    async fn call_function(&self, params: &Value) -> Value {
        let all: Vec<_> = params["arguments"].as_array().into_iter().flatten().map(|it| it["value"].clone()).collect();
        if let Some(calls) = all.get(1).and_then(Value::as_array) {
            let mut answers = Vec::new();
            for call in calls.iter().filter_map(Value::as_array) {
                answers.push(self.collector(call[0].as_str().unwrap_or_default(), &call[1..]).await.to_string());
            }
            return json!({ "result": { "type": "string", "value": answers.join("\n") } });
        }
        let Some(name) = all.get(1).and_then(Value::as_str) else {
            return json!({ "result": { "type": "undefined" } });
        };
        json!({ "result": { "type": "string", "value": self.collector(name, &all[2..]).await.to_string() } })
    }

    async fn collector(&self, name: &str, args: &[Value]) -> Value {
        match name {
            "read" => self.read(),
            "waitForWork" => self.wait_for_work(&args[0]).await,
            "waitAndRead" => json!([self.wait_for_work(&args[0]).await, self.read()]),
            "waitForChange" => {
                self.browser.clock.sleep(args[0].as_f64().unwrap_or_default()).await;
                Value::Null
            }
            "aim" => {
                let id = &args[0]["id"];
                json!({ "visible": true, "enabled": true, "point": [id, id], "viewport": [1000, 1000] })
            }
            "examine" => {
                let facts = |id| json!({ "icon": "", "visible": true, "ordinal": id });
                json!([args[0].as_array().into_iter().flatten().map(facts).collect::<Vec<_>>(), {}])
            }
            "landing" => json!({ "landed": true }),
            "viewport" => json!({ "x": 0, "y": 0, "width": 1000, "height": 1000, "density": 1 }),
            "shownText" => "".into(),
            "notices" => json!([]),
            "lacksFrames" | "optsOut" | "scrollThrough" => false.into(),
            "offers" => json!({ "scripts": [], "prices": [], "availability": [] }),
            "readContent" => self.document.borrow().page.content(),
            "end" => {
                self.document.borrow_mut().requests.clear();
                Value::Null
            }
            "render" | "touch" | "usedElement" => Value::Null,
            _ => panic!("the fake collector has no function `{name}`"),
        }
    }

    fn read(&self) -> Value {
        let mut document = self.document.borrow_mut();
        document.reads += 1;
        let Document { serial, url, page, reads, .. } = &*document;
        let facts = json!({
            "token": serial.to_string(), "version": reads, "ordinals": page.lines.len() + 2, "url": url, "title": page.title,
            "readyState": "complete", "optOut": false, "takesInput": true, "probe": { "hosts": false, "listeners": false },
        });
        json!({ "facts": facts, "patch": page.patch() })
    }

    /// As the tracker does: until the action's requests have been answered, for one slice at most.
    async fn wait_for_work(&self, options: &Value) -> Value {
        let clock = &self.browser.clock;
        let end = clock.now() + options["sliceMs"].as_f64().unwrap_or_default();
        while clock.now() < end && !self.document.borrow().pending.is_empty() {
            clock.sleep(1.0).await;
        }
        let document = self.document.borrow();
        json!({ "pending": document.pending, "requests": document.requests })
    }
}
