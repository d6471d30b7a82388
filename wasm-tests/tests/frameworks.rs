use std::collections::BTreeSet;

use serde_json::{Value, json};
use tabroost_features::framework;
use tabroost_features::framework::{Clue, RULES, Signals};
use tabroost_protocol::script::namespaces::NAMESPACES;
use wasm_bindgen_test::wasm_bindgen_test;

fn report(signals: Value) -> Value {
    let signals: Signals = serde_json::from_value(signals).unwrap();
    framework::report(&framework::detect(&signals), &signals)
}

#[wasm_bindgen_test(unsupported = test)]
fn there_are_64_frameworks_and_every_name_that_is_used_is_one() {
    let names: BTreeSet<_> = RULES.iter().map(|rule| rule.name).collect();
    assert_eq!((names.len(), NAMESPACES.len()), (64, 17));
    let parents = RULES.iter().filter_map(|rule| rule.parent);
    for name in parents.chain(NAMESPACES.iter().flat_map(|namespace| namespace.frameworks.iter().copied())) {
        assert!(names.contains(name), "{name}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn each_clue_alone_tells_its_own_framework_and_no_unrelated_one() {
    for rule in RULES {
        for clue in rule.sure.iter().chain(rule.likely) {
            let found = report(match *clue {
                Clue::Global(path) => json!({ "globals": { path: "" } }),
                Clue::Property(path) => json!({ "properties": { path: "" } }),
                Clue::Dom(selector) => json!({ "selectors": { selector: "" } }),
                Clue::Class(pattern) => json!({ "classes": { pattern: "" } }),
                Clue::Generator(name) => json!({ "generators": [name] }),
                Clue::Asset(part) => json!({ "assets": [part] }),
                Clue::Cookie(name) => json!({ "cookies": [name] }),
                Clue::Header(name, value) => json!({ "headers": { name: value } }),
            });
            let names: Vec<_> = found["detections"].as_array().unwrap().iter().map(|one| &one["name"]).collect();
            assert_eq!(names, [rule.name].into_iter().chain(rule.parent).collect::<Vec<_>>(), "{clue:?}");
        }
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn generator_tags_give_versions_and_match_whole_words() {
    for (tag, name, version) in [
        ("Jekyll v4.3.2", "Jekyll", json!("4.3.2")),
        ("Drupal 10 (https://www.drupal.org)", "Drupal", json!("10")),
        ("Joomla! - Open Source Content Management", "Joomla", Value::Null),
        ("Ghostwriter 2.0", "Unknown", Value::Null),
    ] {
        let found = report(json!({ "generators": [tag] }));
        assert_eq!((&found["framework"], &found["version"]), (&json!(name), &version));
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_bundle_gives_the_version_nearest_to_the_anchor() {
    let bundle = r#"var é="1.2.3",x={bundleType:0,version:"18.3.1",rendererPackageName:"react-dom"}"#;
    assert_eq!(framework::version_beside("rendererPackageName:", bundle), Some("18.3.1"));
    assert_eq!(framework::version_beside("absent", bundle), None);
}
