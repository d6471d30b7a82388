//! A routine's loops, branches and values, as far as they need no page.

use serde_json::{Value, json};
use tabroost_features::export::{playwright, recorder};
use tabroost_features::replay::files;
use tabroost_features::routine::Routine;
use tabroost_features::steps::action::Action;
use tabroost_features::steps::template::{Values, fill};
use tabroost_privacy::vault::Vault;
use tabroost_privacy::vault::codes::Codes;
use tabroost_protocol::secrets::Secret;
use wasm_bindgen_test::wasm_bindgen_test;

use crate::random;
use crate::random::{below, pick, seeded};

fn with(step: Value) -> tabroost_protocol::Result<Routine> {
    Routine::parse(json!({ "params": [{ "name": "ids" }], "steps": [{ "action": "reload" }, step] }), "task")
}

#[wasm_bindgen_test(unsupported = test)]
fn what_is_wrong_with_a_flow_step_is_named() {
    let (back, table) = (json!([{ "action": "back" }]), json!({ "role": "table" }));
    for (step, complaint) in [
        (json!({ "action": "for_each", "steps": back }), "needs either `list` or `target`"),
        (json!({ "action": "for_each", "list": "ids" }), "`routine.steps[1].steps` must list a step"),
        (json!({ "action": "for_each", "list": "idz", "steps": back }), "uses {{idz}}"),
        (json!({ "action": "for_each", "list": "ids", "as": "ids", "steps": back }), "`routine.steps[1].as`"),
        (
            json!({ "action": "for_each", "list": "ids", "steps": [{ "action": "press", "key": "{{row.key}}" }] }),
            "`routine.steps[1].steps[0]` uses {{row}}",
        ),
        (json!({ "action": "if", "value": "{{ids}}", "steps": back }), "one of `equals`"),
        (json!({ "action": "if", "value": "{{ids}}", "below": "few", "steps": back }), "with a number"),
        (json!({ "action": "if", "condition": { "txet": {} }, "steps": back }), "txet"),
        (json!({ "action": "back", "else": back }), "`routine.steps[1].else` goes only with if"),
        (json!({ "action": "set", "output": "due", "value": "{{today}}", "format": "dd.mm.yyyy" }), ".format`"),
        (json!({ "action": "set", "output": "id", "value": "x", "pattern": "(" }), ".pattern`"),
        (json!({ "action": "collect", "target": table }), "needs an `output` or a `file`"),
        (json!({ "action": "collect", "target": table, "file": "all.pdf" }), ".csv or .xlsx"),
        (json!({ "action": "keep_download", "file": "../up.pdf" }), "inside the artifact folder"),
    ] {
        let message = with(step).unwrap_err().into_message();
        assert!(message.contains(complaint), "{message}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_routine_of_version_1_types_what_it_did() {
    let typed = |text: &str| {
        let step = json!({ "action": "evaluate", "expression": text });
        let routine =
            Routine::parse(json!({ "version": 1, "params": [{ "name": "a" }], "steps": [step] }), "old").unwrap();
        let Action::Evaluate { expression, .. } = &routine.steps[0].action else { panic!("{routine:?}") };
        fill(expression, &Values::from([("a".to_owned(), "A".to_owned())]))
    };
    assert_eq!(typed("Hi {{ user.name }}, {{a}} {{{{a}} {{{a}}}"), "Hi {{ user.name }}, A {{a}} {A}");
    for (seed, mut rng) in seeded(300) {
        let text: String =
            (0..below(&mut rng, 7)).map(|_| *pick(&mut rng, &["{ ", "{{a.a}}", "{{{a.a}}", "}}", "é"])).collect();
        assert_eq!(typed(&text), text, "seed {seed}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_value_stays_one_step_of_a_files_name() {
    let named =
        |template: &str, value: &str| files::name(template, &Values::from([("id".to_owned(), value.to_owned())]));
    for (value, name) in [
        ("Zoë 漢 2031/07", "bills/Zoë 漢 2031_07.pdf"),
        ("../../etc", "bills/_._etc.pdf"),
        ("con", "bills/_con.pdf"),
        ("", "bills/_.pdf"),
    ] {
        assert_eq!(named("bills/{{id}}.pdf", value), name);
    }
    for (seed, mut rng) in seeded(300) {
        let value = format!("{}{}", pick(&mut rng, &["", ".", "..", "/", " "]), random::text(&mut rng, 60));
        let name = named("{{id}}/{{id}}.pdf", &value);
        let is_plain = |step: &str| !step.is_empty() && !step.starts_with('.') && step.len() < 255;
        assert!(
            name.split('/').count() == 2 && name.split('/').all(is_plain) && name.ends_with(".pdf"),
            "seed {seed}: {name}"
        );
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn one_time_codes_are_those_of_rfc_6238_and_their_key_is_masked() {
    let key = "GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ";
    let address = format!("otpauth://totp/Shop:ada?secret={}&issuer=Other&digits=8", key.to_lowercase());
    let codes = Codes::of(&address).unwrap();
    assert_eq!([59e3, 1_111_111_109e3].map(|now| codes.at(now)), ["94287082", "07081804"]);
    assert_eq!(codes.time_left(59e3), 1000.0);
    assert!(
        ["otpauth://hotp/a?secret=GEZD", "otpauth://totp/a?secret=1", "otpauth://totp/a?secret=GEZD&period=0"]
            .map(Codes::of)
            .iter()
            .all(Option::is_none)
    );
    let vault = Vault::default();
    vault.set(vec![Secret { name: "shop".into(), origins: Vec::new(), value: Some(address) }]);
    assert_eq!(vault.masked(&format!("Your key is {key}")), "Your key is [REDACTED]");
}

#[wasm_bindgen_test(unsupported = test)]
fn an_export_names_the_steps_that_it_lacks_and_does_not_go_on_without_them() {
    let inner = json!([{ "action": "navigate", "url": "https://shop.test/{{item}}" }, { "action": "call", "routine": "log-in" }]);
    let routine = with(json!({ "action": "for_each", "list": "ids", "steps": inner })).unwrap();
    let (script, flow) = (playwright::export(&routine), recorder::export(&routine));
    assert_eq!(script.warnings, ["Step 1.1 (call) cannot be said in this format."]);
    assert!(script.content.find("throw new Error(\"Step 1.1").unwrap() < script.content.find("page.reload").unwrap());
    assert!(flow.warnings[1].starts_with("Step 1 (for_each) cannot be said"), "{:?}", flow.warnings);
    assert!(flow.content.contains("throw new Error"));
}
