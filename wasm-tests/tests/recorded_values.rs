use serde_json::{Value, from_value, json};
use tabroost_features::recording::run::Change;
use tabroost_features::routine::expect::{Payload, Wanted};
use tabroost_features::routine::{Demonstration, compile};
use tabroost_features::steps::action::Place;
use wasm_bindgen_test::wasm_bindgen_test;

use crate::random::{below, pick, seeded};

fn fields(body: &str) -> Vec<(String, String)> {
    Payload::of("", body).0
}

#[wasm_bindgen_test(unsupported = test)]
fn a_value_is_found_in_a_form_in_json_and_in_parts() {
    let parts = "--b\r\nContent-Disposition: form-data; name=\"town\"\r\n\r\nSão Paulo\r\n--b--\r\n";
    for (body, place) in [
        ("kind=1&town=S%C3%A3o+Paulo", "town"),
        (r#"{"stops": [{"town": "S\u00e3o Paulo"}]}"#, "stops[].town"),
        ("data=%7B%22town%22%3A%22S%C3%A3o+Paulo%22%7D", "data.town"),
        (parts, "town"),
        ("São Paulo", ""),
    ] {
        assert!(fields(body).contains(&(place.to_owned(), "São Paulo".to_owned())), "{body}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn any_text_that_a_form_or_json_sends_is_carried_and_no_body_panics() {
    let bits = ["a", "É", "7", " ", "\n", "&", "=", "<b>", "<", "\"", "{", "[", "%", "+", "--", "\r\n", ";", "語"];
    for (seed, mut rng) in seeded(500) {
        let value: String = (0..below(&mut rng, 8)).map(|_| *pick(&mut rng, &bits)).collect();
        let sends = from_value(json!({ "at": ["note"], "value": value })).unwrap();
        let wanted = Wanted { sends, shown: Some("old".to_owned()), ..Wanted::default() };
        let form: String = value.bytes().map(|byte| format!("%{byte:02X}")).collect();
        for body in [format!("note={form}"), json!({ "note": value }).to_string()] {
            assert_eq!(wanted.fault(&Payload::of("https://a.test/", &body)), None, "seed {seed}");
        }
        assert!(wanted.fault(&Payload::of(&value, "note=old")).is_some(), "seed {seed}");
        drop(wanted.fault(&Payload::of("https://a.test/", &value)));
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_write_must_have_the_new_value_in_any_right_form() {
    for (shown, was, value, sent, is_right) in [
        ("Ada", "", "Bo", "Bo", true),
        ("Ada Byron", "", "Ada", "Ada Byron", false),
        ("Ada", "", "Bo", "", false),
        ("Hello", "", "Fish & chips\nTea", "<p>Fish &amp; chips</p><p>Tea</p>", true),
        ("10", "", "1,250.50", "1250.5", true),
        ("10", "", "1250,50", "125050", false),
        ("10", "", "25", "250", false),
        ("Lyon", "2", "Porto", "3", true),
        ("Lyon", "2", "Lyon", "2", true),
        ("Lyon", "2", "Porto", "2", false),
        ("Lyon", "2", "Lyon", "", false),
    ] {
        let sends = from_value(json!({ "at": ["it"], "value": value, "was": was })).unwrap();
        let wanted = Wanted { sends, shown: Some(shown.to_owned()), ..Wanted::default() };
        let fault = wanted.fault(&Payload(vec![("it".to_owned(), sent.to_owned())]));
        assert_eq!(fault.is_none(), is_right, "{value} as {sent}: {fault:?}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn an_edit_is_kept_as_that_edit_and_makes_the_same_text_again() {
    let change =
        |before, after| Change::between(before, after, None).map(|it| (it.at, it.lead + &it.removed, it.added));
    let edit = |at, replacing: &str, added: &str| Some((at, replacing.to_owned(), added.to_owned()));
    assert_eq!(change("Mon: oiled.", "Mon: oiled. Tue"), edit(Place::End, "", " Tue"));
    assert_eq!(change("Lunch", "Re: Lunch"), edit(Place::Start, "", "Re: "));
    assert_eq!(change("Lunch at noon.", "Lunch at one."), edit(Place::Instead, "noon", "one"));
    assert_eq!([change("", "Ada"), change("Ada", "Adam"), change("250.50", "250.75")], [None, None, None]);
    for (seed, mut rng) in seeded(500) {
        let mut text =
            || (0..below(&mut rng, 7)).map(|_| *pick(&mut rng, &["ab", "é", " ", ".", "\n", "語"])).collect();
        let (before, after): (String, String) = (text(), text());
        let Some(Change { at, lead, removed, added, .. }) = Change::between(&before, &after, None) else { continue };
        let again = match at {
            Place::Start => added + &before,
            Place::End => before + &added,
            Place::Instead => before.replace(&format!("{lead}{removed}"), &(lead + &added)),
        };
        let letters = |text: &str| text.split_whitespace().collect::<String>();
        assert_eq!(letters(&again), letters(&after), "seed {seed}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_parameter_is_named_as_a_person_would_name_it() {
    for (label, name) in [
        ("Please enter your e-mail address (required)", "e_mail_address"),
        ("Add title", "title"),
        ("Type", "type"),
        ("id_due_date", "due_date"),
        ("q", "search"),
        (":r1:", "text"),
        ("Address line 2", "address_line_2"),
    ] {
        let step = json!({ "at": 0, "action": "fill", "target": { "name": label }, "label": label, "value": "x" });
        let session = json!({ "pages": [{ "url": "https://shop.test/", "interactions": [{ "steps": [step] }] }] });
        let (routine, _) = compile(Demonstration::of_session(&session).unwrap(), "task").unwrap();
        assert_eq!(json!(routine.params[0].name), Value::from(name));
    }
}
