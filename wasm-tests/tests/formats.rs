//! Versions and migrations. `e2e/formats.test.mjs` opens the same fixtures in a browser.

use futures::FutureExt;
use serde_json::{Map, Value, json};
use tabroost_base::store::{Memory, Migration, Store, Write, migrate};
use tabroost_features::backup;
use tabroost_protocol::Code;
use wasm_bindgen_test::wasm_bindgen_test;

#[wasm_bindgen_test(unsupported = test)]
fn a_document_takes_each_step_from_its_version_on() {
    let steps = [
        Migration { prefix: "note/", from: 2, apply: |note| note["lines"] = json!([note["text"].take()]) },
        Migration { prefix: "list/", from: 1, apply: |list| *list = json!({}) },
        Migration { prefix: "note/", from: 1, apply: |note| note["text"] = note["body"].take() },
    ];
    let migrated =
        |mut note: Value| migrate("note/a", &mut note, 3, &steps).map(|()| json!([note["version"], note["lines"]]));
    for note in
        [json!({ "body": "Hi" }), json!({ "version": 2, "text": "Hi" }), json!({ "version": 3, "lines": ["Hi"] })]
    {
        assert_eq!(migrated(note).unwrap(), json!([3, ["Hi"]]));
    }
    assert_eq!(migrated(json!({ "version": 4 })).unwrap_err().code, Code::Unsupported);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_backup_holds_what_was_set_up_and_names_what_it_cannot_read() {
    let stored: Map<String, Value> = serde_json::from_str(include_str!("../fixtures/v1/store.json")).unwrap();
    let unreadable =
        [Write::Put("routine/cut".to_owned(), "{".to_owned()), Write::put("script/new", &json!({ "version": 99 }))];
    let store = Memory::default();
    drop(store.write(stored.iter().map(|(key, document)| Write::put(key, document)).chain(unreadable).collect()));

    let taken = backup::take(&store, 0.0).now_or_never().unwrap().unwrap();
    let fixture: Value = serde_json::from_str(include_str!("../fixtures/v1/backup.json")).unwrap();
    assert_eq!(backup::read(&taken["backup"]).unwrap(), backup::read(&fixture).unwrap());
    assert_eq!([&taken["leftOut"][0]["key"], &taken["leftOut"][1]["key"]], ["routine/cut", "script/new"]);
}
