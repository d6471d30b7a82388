use serde_json::{Value, json};
use tabroost_act::condition::phrases::{fits, resembles, states};
use tabroost_base::text::snake_case;
use tabroost_features::routine::{Demonstration, Routine, compile};
use tabroost_features::steps::template::{Values, fill, literal};
use tabroost_features::tracking::is_analytics;
use wasm_bindgen_test::wasm_bindgen_test;

use crate::random;
use crate::random::{below, pick, seeded};

fn compiled(interactions: Value) -> Value {
    let session = json!({ "pages": [{ "url": "https://shop.test/new?key=[REDACTED]", "interactions": interactions }] });
    json!(compile(Demonstration::of_session(&session).unwrap(), "task").unwrap().0)
}

fn field(name: &str, value: &str) -> Value {
    json!({ "at": 0, "action": "fill", "target": { "role": "textbox", "name": name, "locators": { "css": name } }, "label": name, "value": value })
}

#[wasm_bindgen_test(unsupported = test)]
fn labels_become_names() {
    let cases = [
        ("Customer name", "customer_name"),
        ("E-mail *", "e_mail"),
        ("firstName", "first_name"),
        ("Owner's ZIP:", "owners_zip"),
        ("Straße", "straße"),
    ];
    assert_eq!(cases.map(|(label, _)| snake_case(label)), cases.map(|(_, name)| name));
}

#[wasm_bindgen_test(unsupported = test)]
fn effects_become_patterns_that_hold_for_other_values() {
    let requests = json!([
        { "method": "POST", "url": "https://shop.test/api/v2/orders/17/lines?x=1", "status": 201 },
        { "method": "POST", "url": "https://www.google-analytics.com/g/collect", "status": 200 },
        { "method": "GET", "url": "https://shop.test/api/stock", "status": 200 },
    ]);
    let effects = json!({ "requests": requests, "announced": ["Order #17: Ada has 1 item"] });
    let click = json!({ "at": 0, "action": "click", "target": { "role": "button", "name": "Edit", "row": ["Ada"] }, "effects": effects });
    let routine =
        compiled(json!([{ "steps": [field("Name", "Adx"), field("City", "Oslo"), field("Name", "Ada"), click] }]));
    let params = json!([
        { "name": "key", "secret": true },
        { "name": "name", "secret": false, "default": "Ada" },
        { "name": "city", "secret": false, "default": "Oslo" },
    ]);
    assert_eq!(routine["params"], params);
    let Value::Object(click) = &routine["steps"][3] else { panic!("{routine}") };
    assert_eq!(click["target"]["row"], json!(["{{name}}"]));
    assert_eq!(
        click["expect"],
        json!({ "requests": ["POST /api/v2/orders/*/*"], "shows": ["Order * {{name}} has * item*"] })
    );
    assert!(fits("Order * for Bo has * item*", "order #9 for Bo has 2 items"));
    assert!(!fits("Order * saved", "Order 9 saved twice"));
}

#[wasm_bindgen_test(unsupported = test)]
fn a_step_in_a_tab_that_cannot_exist_is_refused() {
    let steps = json!([{ "at": 0, "action": "reload", "tab": u32::MAX }]);
    let session = json!({ "pages": [{ "url": "https://shop.test/", "interactions": [{ "steps": steps }] }] });
    let problem = compile(Demonstration::of_session(&session).unwrap(), "task").unwrap_err();
    assert!(problem.message.contains("a tab that no step opens"), "{problem}");
}

#[wasm_bindgen_test(unsupported = test)]
fn a_session_with_only_selectors_compiles_too() {
    let routine = compiled(json!([
        { "tool": "user_type", "args": { "selector": "#password", "text": "[REDACTED]" } },
        { "tool": "user_keypress", "args": { "key": "Enter" } },
    ]));
    assert_eq!(
        routine["steps"][1],
        json!({ "action": "fill", "target": { "locators": { "css": "#password" } }, "value": "{{password}}" })
    );
    assert_eq!(routine["params"][1], json!({ "name": "password", "secret": true }));
}

#[wasm_bindgen_test(unsupported = test)]
fn what_is_wrong_with_a_routine_is_named() {
    let with = |step: Value| json!({ "steps": [{ "action": "reload" }, step] });
    let cases = [
        (json!("{"), "`routine` is not JSON"),
        (json!({ "steps": [] }), "`routine.steps` must list"),
        (json!({ "version": 99 }), "A newer tabroost"),
        (json!({ "step": [] }), "`routine.step` is not part"),
        (
            json!({ "params": [{ "name": "pin", "secret": true, "default": "1" }], "steps": [{ "action": "back" }] }),
            "cannot have a default",
        ),
        (with(json!({ "action": "teleport" })), "`routine.steps[1]` is wrong: unknown variant `teleport`"),
        (with(json!({ "action": "click" })), "missing field `target`"),
        (with(json!({ "action": "click", "target": { "nmae": "Go" } })), "unknown field `nmae`"),
        (with(json!({ "action": "click", "target": {} })), "`routine.steps[1].target` names no element"),
        (with(json!({ "action": "navigate", "url": "javascript:go()" })), "`routine.steps[1].url`"),
        (with(json!({ "action": "press", "key": "{{which}}" })), "uses {{which}}"),
        (with(json!({ "action": "back", "tab": 1 })), "`routine.steps[1].tab`"),
    ];
    for (document, complaint) in cases {
        let message = Routine::parse(document, "task").unwrap_err().into_message();
        assert!(message.contains(complaint), "{message}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_routine_survives_its_own_json_and_damage_never_panics() {
    let routine =
        compiled(json!([{ "steps": [field("Name", "Ada"), { "at": 0, "action": "press", "key": "Enter" }] }]));
    assert_eq!(json!(Routine::parse(routine.to_string().into(), "task").unwrap()), routine);
    for (_, mut rng) in seeded(300) {
        let mut damaged = routine.clone();
        let place = pick(
            &mut rng,
            &["/steps", "/steps/1", "/steps/1/target", "/steps/1/value", "/steps/2/key", "/params/1", "/version"],
        );
        *damaged.pointer_mut(place).unwrap() = random::json(&mut rng, 2);
        drop(Routine::parse(damaged, "task"));
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn any_text_can_be_a_literal() {
    let values = Values::from([("a".to_owned(), "value".to_owned())]);
    for (seed, mut rng) in seeded(500) {
        let text: String =
            (0..below(&mut rng, 9)).map(|_| *pick(&mut rng, &["{", "{{", "}}", "a", " ", "é"])).collect();
        assert_eq!(fill(&literal(&text), &values), text, "seed {seed}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn analytics_are_known_by_host_or_format_and_never_by_path() {
    for url in ["region1.google-analytics.com/g/collect", "o1.ingest.sentry.io/api/1/", "shop.test/m/g/c?v=2&tid=G-1"] {
        assert!(is_analytics(&format!("https://{url}")), "{url}");
    }
    let own = [
        "shop.test/api/payments/collect",
        "shop.test/g/collect",
        "shop.test/track/7",
        "shop.test/sites/hotjar.io/ping",
    ];
    for url in own.into_iter().chain(["acme.sentry.io/api/0/issues/", "us.posthog.com/api/flags", "notclarity.ms/save"])
    {
        assert!(!is_analytics(&format!("https://{url}")), "{url}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_recording_that_a_limit_ended_says_so_in_its_skill() {
    let compiled = |reason: &str| {
        let session = json!({ "pages": [], "metadata": { "initialUrl": "https://shop.test/", "stopReason": reason } });
        let skill = tabroost_features::export::skill::compile(&session, "task", None).unwrap();
        (skill.warnings.len(), skill.skill_markdown.contains("Incomplete"))
    };
    assert_eq!(["max_duration", "max_interactions", "manual"].map(compiled), [(1, true), (1, true), (0, false)]);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_message_may_differ_in_its_data_and_not_in_its_verdict() {
    for (pattern, text, is_same) in [
        ("Order placed", "Your order was placed", true),
        ("The customer “Alder” was changed", "The customer “old birch” was changed", true),
        ("Saved for Ida on * March", "Saved for Ida on 2 April", true),
        ("Sent to the team of ida", "Sent to the team of bo", true),
        ("Bestellung * gespeichert", "Bestellung 1001 gespeichert", true),
        ("Bestellung * gespeichert", "Bestellung 1001 nicht gespeichert", false),
        ("Gespeichert", "Nicht gespeichert", false),
        ("Ihre Bestellung wurde gespeichert", "Ihre Bestellung wurde abgelehnt", false),
        ("Your order was placed", "Your order was blocked", false),
        ("State of the order: Paid", "State of the order: Held", false),
    ] {
        assert_eq!(states(pattern, text, "bo") || resembles(pattern, text, "bo"), is_same, "{text}");
    }
}
