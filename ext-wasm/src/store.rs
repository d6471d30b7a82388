//! The store, on IndexedDB.

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use js_sys::Promise;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tabroost_base::store::{Fault, Store, Write};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

#[wasm_bindgen]
extern "C" {
    /// The `store` object of `worker/store.ts`.
    pub type Database;

    #[wasm_bindgen(method)]
    fn read(this: &Database, table: &str, first: &str, last: &str) -> Promise;

    #[wasm_bindgen(method, js_name = write)]
    fn commit(this: &Database, json: &str) -> Promise;
}

fn fault(error: JsValue) -> Fault {
    let error: js_sys::Error = error.unchecked_into();
    match error.is_object().then(|| String::from(error.name())).as_deref() {
        Some("VersionError") => Fault::Newer,
        Some("QuotaExceededError") => Fault::Full,
        Some(_) => Fault::Failed(error.message().into()),
        None => Fault::Failed("the transaction was aborted".to_owned()),
    }
}

impl Database {
    fn range<T: DeserializeOwned>(
        &self,
        table: &str,
        first: &str,
        last: &str,
    ) -> LocalBoxFuture<'static, Result<T, Fault>> {
        let parse = |json: JsValue| {
            serde_json::from_str(&json.as_string().unwrap_or_default())
                .map_err(|error| Fault::Failed(error.to_string()))
        };
        JsFuture::from(self.read(table, first, last)).map(move |json| parse(json.map_err(fault)?)).boxed_local()
    }
}

impl Store for Database {
    fn get(&self, key: &str) -> LocalBoxFuture<'static, Result<Option<String>, Fault>> {
        let found = self.range::<Vec<(String, String)>>("values", key, key);
        found.map(|found| Ok(found?.pop().map(|(_, text)| text))).boxed_local()
    }

    fn list(&self, prefix: &str) -> LocalBoxFuture<'static, Result<Vec<(String, String)>, Fault>> {
        self.range("values", prefix, &format!("{prefix}\u{ffff}"))
    }

    fn sizes(&self, prefix: &str) -> LocalBoxFuture<'static, Result<Vec<(String, usize)>, Fault>> {
        self.range("sizes", prefix, &format!("{prefix}\u{ffff}"))
    }

    fn write(&self, writes: Vec<Write>) -> LocalBoxFuture<'static, Result<(), Fault>> {
        let encode = |write| match write {
            Write::Put(key, text) => json!([key, text, text.len()]),
            Write::Delete(key) => json!([key]),
        };
        let json = writes.into_iter().map(encode).collect::<Value>().to_string();
        JsFuture::from(self.commit(&json)).map(|done| done.map(drop).map_err(fault)).boxed_local()
    }
}
