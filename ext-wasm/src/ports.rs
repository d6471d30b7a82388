//! The core's ports in a service worker.

use std::rc::Rc;

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use gloo::timers::future::TimeoutFuture;
use js_sys::Promise;
use serde::Serialize;
use serde_json::Value;
use serde_wasm_bindgen::Serializer;
use tabroost_base::ports::{Chrome, Host, Offscreen, Ports, Runtime};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{Response, WorkerGlobalScope};

use crate::store::Database;

#[wasm_bindgen]
extern "C" {
    /// The `shell` object of `worker.ts`.
    #[derive(Clone)]
    pub type Shell;

    #[wasm_bindgen(method, getter)]
    fn build(this: &Shell) -> String;

    #[wasm_bindgen(method, getter)]
    fn store(this: &Shell) -> Database;

    #[wasm_bindgen(method, js_name = callChrome)]
    fn call_chrome(this: &Shell, path: &str, args: JsValue) -> Promise;

    #[wasm_bindgen(method, js_name = send)]
    fn post(this: &Shell, json: &str) -> Option<String>;

    #[wasm_bindgen(method, js_name = postToSandbox)]
    fn post_to_sandbox(this: &Shell, json: &str);

    #[wasm_bindgen(method)]
    pub fn panicked(this: &Shell, cause: &str);
}

pub fn on(shell: Shell) -> Ports {
    let shell = Rc::new(shell);
    Ports {
        build: shell.build(),
        chrome: shell.clone(),
        host: shell.clone(),
        store: Rc::new(shell.store()),
        sandbox: shell,
        runtime: Rc::new(Worker),
    }
}

fn scope() -> WorkerGlobalScope {
    js_sys::global().unchecked_into()
}

fn message_of(error: JsValue) -> String {
    error.dyn_ref::<js_sys::Error>().map_or_else(|| format!("{error:?}"), |error| error.message().into())
}

impl Chrome for Shell {
    fn call(&self, path: &str, args: &Value) -> LocalBoxFuture<'static, Result<String, String>> {
        let args = args.serialize(&Serializer::json_compatible()).unwrap_or_else(|_| js_sys::Array::new().into());
        let reply = JsFuture::from(self.call_chrome(path, args));
        reply.map(|reply| reply.map(|json| json.as_string().unwrap_or_default()).map_err(message_of)).boxed_local()
    }

    fn file(&self, path: &str) -> LocalBoxFuture<'static, Result<String, String>> {
        let response = JsFuture::from(scope().fetch_with_str(path));
        let text = async {
            let response: Response = response.await?.unchecked_into();
            Ok(JsFuture::from(response.text()?).await?.as_string().unwrap_or_default())
        };
        text.map(|text| text.map_err(message_of)).boxed_local()
    }
}

impl Host for Shell {
    fn send(&self, json: &str) -> Result<(), String> {
        self.post(json).map_or(Ok(()), Err)
    }
}

impl Offscreen for Shell {
    fn post(&self, json: &str) {
        self.post_to_sandbox(json);
    }
}

struct Worker;

impl Runtime for Worker {
    fn now(&self) -> f64 {
        js_sys::Date::now()
    }

    fn utc_offset(&self, at: f64) -> i32 {
        -js_sys::Date::new(&at.into()).get_timezone_offset() as i32
    }

    fn sleep(&self, ms: f64) -> LocalBoxFuture<'static, ()> {
        TimeoutFuture::new(ms.ceil().clamp(0.0, f64::from(i32::MAX)) as u32).boxed_local()
    }

    fn spawn(&self, task: LocalBoxFuture<'static, ()>) {
        spawn_local(task);
    }

    fn random(&self) -> u64 {
        let mut bytes = [0; 8];
        scope().crypto().and_then(|crypto| crypto.get_random_values_with_u8_array(&mut bytes)).expect("Web Crypto");
        u64::from_le_bytes(bytes)
    }
}
