use serde_json::{Value, json};
use tabroost_features::script::failure::{Cause, explain};
use tabroost_features::script::journal::Journal;
use tabroost_protocol::script::smart;
use tabroost_protocol::{Code, Problem};
use wasm_bindgen_test::wasm_bindgen_test;

#[wasm_bindgen_test(unsupported = test)]
fn smart_arguments_become_a_command_s_parameters() {
    for (method, given, expected) in [
        ("click", json!(["[ref=e3]", { "settle": 500 }]), json!({ "ref": "e3" })),
        (
            "type",
            json!(["em", "hi", { "clearFirst": true }]),
            json!({ "selector": "em", "text": "hi", "clearFirst": true }),
        ),
        ("waitFor", json!(["#a", null]), json!({ "timeout": 5000, "selector": "#a" })),
        ("diffSnapshots", json!([{ "snapshot": "page" }]), json!({ "baseline": "page" })),
    ] {
        let arguments = smart::find(method).unwrap().arguments(given.as_array().unwrap().clone());
        assert_eq!(Value::Object(arguments.unwrap()), expected);
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_failure_is_placed_in_the_script_s_own_lines() {
    let place = |stack: &str| {
        let thrown = json!({ "name": "Error", "message": "no", "stack": stack }).to_string();
        explain(Cause::Thrown, Some(&thrown), "one();\n  two(", 1000).into_message()
    };
    assert_eq!(place("at g (guest.js:1:9)\nat f (script.js:3:6)"), "Error: no\nat line 2, column 6: two(");
    assert_eq!(place("at script.js:4:1"), "Error: no\nat line 2, column 7: two(");
    assert_eq!(place("at script.js:0:0"), "Error: no");
}

#[wasm_bindgen_test(unsupported = test)]
fn the_journal_keeps_the_latest_and_states_what_it_dropped() {
    let mut journal = Journal::default();
    let numbers: Vec<_> = (0..32).map(|n| journal.begin_action(format!("click {n}"))).collect();
    numbers[..30].iter().for_each(|number| journal.end_action(*number, None));
    journal.end_action(numbers[30], Some(&Problem::new(Code::StaleRef, "")));
    let actions = journal.actions();
    assert_eq!(actions[..2], ["[2 earlier actions left out]", "click 2"]);
    assert_eq!(actions[29..], ["click 30 (failed: stale_ref)", "click 31 (outcome unknown)"]);
    (0..250).for_each(|n| journal.log(n.to_string()));
    assert_eq!(journal.console()[..2], ["[50 earlier lines left out]", "50"]);
}
