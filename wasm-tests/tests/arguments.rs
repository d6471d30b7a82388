//! Reading a command's arguments.

use serde_json::{Value, json};
use tabroost_protocol::args::{Args, Fields};
use tabroost_protocol::commands::interaction::{Click, FillForm, Type};
use tabroost_protocol::commands::register_all;
use tabroost_protocol::commands::shared::Observe;
use tabroost_protocol::{Code, Command, Register, Result, Spec, catalog};
use wasm_bindgen_test::wasm_bindgen_test;

use crate::random;

fn read<T: Fields>(args: Value) -> Result<T> {
    Args::new(args, "")?.finish()
}

fn refusal<T: Fields + std::fmt::Debug>(args: Value) -> String {
    let problem = read::<T>(args).unwrap_err();
    assert_eq!(problem.code, Code::InvalidParam);
    problem.into_message()
}

type Reader = fn(Value) -> Result<()>;

#[derive(Default)]
struct Readers(Vec<(&'static Spec, Reader)>);

impl<C: Command> Register<C> for Readers {
    fn register(&mut self) {
        self.0.push((C::SPEC, |args| read::<C>(args).map(drop)));
    }
}

fn readers() -> Vec<(&'static Spec, Reader)> {
    let mut readers = Readers::default();
    register_all(&mut readers);
    readers.0
}

#[wasm_bindgen_test(unsupported = test)]
fn every_declared_example_is_valid() {
    for (spec, read) in readers() {
        let example = serde_json::from_str(spec.example).unwrap_or_else(|error| panic!("{}: {error}", spec.name));
        assert_eq!(read(example), Ok(()), "{}", spec.name);
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn defaults_fill_what_is_absent_or_null() {
    let click: Click = read(json!({ "ref": "e1", "observe": null })).unwrap();
    assert_eq!(click.target.locator.r#ref.as_deref(), Some("e1"));
    assert_eq!(click.acting.observe, Observe::Diff);
}

#[wasm_bindgen_test(unsupported = test)]
fn values_sent_as_json_strings_are_accepted_but_text_stays_text() {
    let typed: Type = read(json!(r#"{"ref": "e1", "text": "[1]", "clearFirst": "true"}"#)).unwrap();
    assert!(typed.clear_first);
    assert!(format!("{:?}", typed.text).contains("\"[1]\""));
    let form: FillForm = read(json!({ "fields": r#"[{"ref": "e1", "value": 5}]"# })).unwrap();
    assert_eq!(form.fields.len(), 1);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_refusal_names_the_field_and_the_way_out() {
    assert!(refusal::<Type>(json!({ "ref": "e1" })).starts_with("`text` is required."));
    assert_eq!(
        refusal::<Click>(json!({ "selecter": "a" })),
        "`selecter` is not a parameter here. Did you mean `selector`?"
    );
    assert_eq!(
        refusal::<Click>(json!({ "observe": "all" })),
        "`observe` must be one of diff, full, none, not \"all\"."
    );
    // The missing `fields` cuts the reading short.
    assert_eq!(refusal::<FillForm>(json!({ "zzz": 1 })).matches("fields").count(), 1);
    assert_eq!(refusal::<Click>(json!([1])), "`arguments` must be an object, not a list.");
    let nested = refusal::<FillForm>(json!({ "fields": [{ "ref": "e1", "value": "a" }, { "ref": 2, "value": "b" }] }));
    assert_eq!(nested, "`fields[1].ref` must be a string, not 2.");
}

#[wasm_bindgen_test(unsupported = test)]
fn any_value_in_any_field_is_read_or_refused_by_name() {
    let readers = readers();
    for (seed, mut rng) in random::seeded(2000) {
        let (spec, read) = random::pick(&mut rng, &readers);
        let params = (spec.own_params)();
        if params.is_empty() {
            continue;
        }
        let name = &random::pick(&mut rng, &params).name;
        let mut args: Value = serde_json::from_str(spec.example).unwrap();
        args[name] = random::json(&mut rng, 2);
        if let Err(problem) = read(args) {
            assert_eq!(problem.code, Code::InvalidParam, "seed {seed}");
            assert!(problem.message.starts_with(&format!("`{name}")), "seed {seed}: {problem}");
        }
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn an_unknown_command_is_met_with_the_nearest_names() {
    for slip in ["browser_clik", "click", "Browser_Click"] {
        assert!(catalog::find(slip).unwrap_err().message.contains("Did you mean browser_click"), "{slip}");
    }
}
