use serde_json::{Value, json};
use tabroost_features::framework::{RULES, Signals};
use tabroost_features::page_audit::technologies::{detect, parse};
use tabroost_features::tracking::{Beacon, Event, validate};
use wasm_bindgen_test::wasm_bindgen_test;

use crate::random::{seeded, text};

const TECHNOLOGIES: &str = include_str!("../../extension-shell/static/technologies.txt");

fn events(url: &str, body: &str) -> Vec<Event> {
    Beacon { url: &url.parse().unwrap(), body, referrer: "", request: Value::Null }.events()
}

fn column(rows: &Value, key: &str) -> Value {
    rows.as_array().unwrap().iter().map(|row| row[key].clone()).collect()
}

#[wasm_bindgen_test(unsupported = test)]
fn technology_rules_name_only_each_other_and_exclude() {
    let all = parse(TECHNOLOGIES).unwrap();
    assert!(all.len() >= 209);
    let named = all.iter().flat_map(|one| one.implies.iter().map(|(name, _)| name).chain(&one.excludes));
    for name in named.chain(RULES.iter().map(|rule| &rule.name)) {
        assert_eq!(all.iter().filter(|one| one.name == *name).count(), 1, "{name}");
    }
    let signals = json!({ "globals": { "_.differenceBy": "", "_.VERSION": "4.17.21" }, "cookies": ["connect.sid"] });
    let signals: Signals = serde_json::from_value(signals).unwrap();
    let found = &detect(&all, &signals, &[], 1)["technologies"];
    assert_eq!(column(found, "name"), json!(["Lodash", "Express", "Node.js"]));
    assert_eq!(column(found, "confidence"), json!([100, 50, 50]));
    assert_eq!(found[0]["version"], "4.17.21");
}

#[wasm_bindgen_test(unsupported = test)]
fn ga4_parameters_get_their_own_names_and_are_checked() {
    let found =
        events("https://a.example/g/collect?tid=G-1&cu=usd", "en=purchase&epn.value=4.5&pr1=idA~qt2\r\nen=purchse");
    assert_eq!(events("https://a.example/k7/ga/g/c?v=2&tid=G-1&en=login", "").len(), 1);
    let parameters = json!({ "currency": "usd", "value": 4.5, "items": [{ "item_id": "A", "quantity": "2" }] });
    assert_eq!(found[0].to_json()["parameters"], parameters);
    let codes = json!(["MISSING_REQUIRED_PARAM", "INVALID_CURRENCY", "POSSIBLE_TYPO", "NO_PAGEVIEW"]);
    assert_eq!(column(&validate(&found, true)["issues"], "code"), codes);
}

#[wasm_bindgen_test(unsupported = test)]
fn each_vendor_is_known_by_its_own_host() {
    assert_eq!(events("https://px.ads.linkedin.com/collect/?pid=7&conversionId=1", "")[0].name, "conversion");
    assert_eq!(
        events(r#"https://ct.pinterest.com/v3/?tid=7&event=checkout&ed={"value":5}"#, "")[0].parameters["ed.value"],
        5
    );
    assert_eq!(
        events("https://analytics.tiktok.com/api", r#"{"pixel_code":"T","batch":[{"event":"A"},{"event":"B"}]}"#).len(),
        2
    );
    assert!(events("https://notfacebook.com/tr?id=1&ev=Lead", "").is_empty());
}

#[wasm_bindgen_test(unsupported = test)]
fn any_parameter_survives_a_body() {
    for (seed, mut rng) in seeded(200) {
        let value = text(&mut rng, 12);
        let body = format!("--x\r\nContent-Disposition: form-data; name=\"cd[a]\"\r\n\r\n{value}\r\n--x--\r\n");
        assert_eq!(events("https://facebook.com/tr?id=1&ev=Lead", &body)[0].parameters["cd.a"], value, "seed {seed}");
    }
}
