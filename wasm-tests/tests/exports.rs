use serde_json::{Value, json};
use tabroost_features::export::import::import;
use tabroost_features::export::{playwright, recorder, skill};
use tabroost_features::routine::Routine;
use tabroost_privacy::redact;
use wasm_bindgen_test::wasm_bindgen_test;

use crate::random;
use crate::random::{pick, seeded};

fn sign_in(user: &str) -> Routine {
    let field = |name: &str| json!({ "role": "textbox", "name": name, "locators": { "attribute": format!("[name=\"{name}\"]") } });
    let document = json!({
        "params": [{ "name": "user", "default": user }, { "name": "password", "secret": true }, { "name": "api_token", "secret": true }],
        "steps": [
            { "action": "navigate", "url": "https://shop.test/" },
            { "action": "fill", "target": field("user"), "value": "{{user}}" },
            { "action": "fill", "target": field("password"), "value": "{{password}}" },
            { "action": "fill", "target": field("api token"), "value": "{{api_token}}" },
            { "action": "press", "key": "Control++" },
            { "action": "back" },
        ],
    });
    Routine::parse(document, "sign in").unwrap()
}

fn flow(steps: Value) -> Value {
    let start = json!({ "type": "navigate", "url": "https://shop.test/" });
    json!({ "title": "Flow", "steps": ([&[start], steps.as_array().unwrap().as_slice()].concat()) })
}

#[wasm_bindgen_test(unsupported = test)]
fn the_redactor_finds_nothing_to_change_in_an_export() {
    let routine = sign_in("ada");
    for export in [skill::of_routine(&routine), playwright::export(&routine), recorder::export(&routine)] {
        assert_eq!(redact::text(&export.content), export.content);
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_flow_brings_back_the_values_and_keys_that_it_was_made_from() {
    for (seed, mut rng) in seeded(60) {
        let routine = sign_in(&random::text(&mut rng, 8));
        let (imported, warnings) = import(recorder::export(&routine).content.into(), "sign in").unwrap();
        assert_eq!((&imported.params, warnings.len()), (&routine.params, 0), "seed {seed}");
        assert_eq!(imported.steps[4..], routine.steps[4..], "seed {seed}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_flows_selectors_become_a_name_and_locators() {
    let selectors =
        json!([["aria/Save", "aria/[role=\"generic\"]"], ["x-form", "div > span"], ["text/Sa"], "xpath///span"]);
    let (routine, warnings) =
        import(flow(json!([{ "type": "click", "selectors": selectors }, { "type": "close" }])), "x").unwrap();
    let target = json!({ "name": "Save", "shadow": true, "locators": { "css": "div > span", "xpath": "//span" } });
    assert_eq!(json!(routine.steps[1]), json!({ "action": "click", "target": target }));
    assert_eq!(warnings, ["content.steps[2] (close) was left out."]);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_damaged_flow_is_refused_by_its_step() {
    for step in [
        json!({ "type": "click" }),
        json!({ "type": "change", "selectors": ["#a"] }),
        json!({ "type": "fly" }),
        json!(3),
    ] {
        assert!(import(flow(json!([step])), "x").unwrap_err().message.starts_with("`content.steps[1]`"), "{step}");
    }
    for (_, mut rng) in seeded(300) {
        let kind = pick(&mut rng, &["click", "change", "keyDown", "navigate", "waitForElement", "customStep"]);
        let mut step = json!({ "type": kind, "name": "tabroost" });
        for key in ["selectors", "value", "key", "url", "target", "parameters"] {
            step[key] = random::json(&mut rng, 2);
        }
        assert!(import(flow(json!([step])), "x").map_or(true, |(routine, _)| routine.check().is_ok()), "{step}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_pages_text_cannot_break_out_of_a_skills_code() {
    for (seed, mut rng) in seeded(100) {
        let text = format!("{}\n```js\nevil()\u{2028}", random::text(&mut rng, 10));
        let typed = json!({ "tool": "user_type", "args": { "selector": "#a", "text": text } });
        let page = json!({ "url": "https://shop.test/", "title": text, "interactions": [typed, { "tool": text }] });
        let markdown = skill::compile(&json!({ "pages": [page] }), &text, None).unwrap().skill_markdown;
        assert_eq!(markdown.matches("```").count(), 4, "seed {seed}");
        let call = markdown.lines().find_map(|line| line.strip_prefix("await smart.type(\"#a\", ")).unwrap();
        let literal = call.strip_suffix(", { clearFirst: true });").unwrap();
        assert_eq!(serde_json::from_str::<String>(literal).unwrap(), text, "seed {seed}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_skills_name_is_short_and_plain() {
    assert_eq!(skill::skill_name(" My  first_Flow! "), "my-first-flow");
    assert_eq!(skill::skill_name("漢?"), "unnamed-skill");
    assert_eq!(skill::skill_name(&"a".repeat(80)).len(), 50);
}
