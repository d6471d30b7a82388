use serde_json::json;
use tabroost_act::actionability::{Facts, Motion, Needs, Obstacle, judge};
use tabroost_act::controls::options::{Choice, WantedOption, choose};
use tabroost_act::input::keys::{Key, parse_chord};
use tabroost_act::locate::Purpose;
use tabroost_act::locate::matching::{Wanted, find, regions};
use tabroost_chrome::browser::web_url;
use tabroost_protocol::Code;
use tabroost_protocol::commands::shared::Modifiers;
use wasm_bindgen_test::wasm_bindgen_test;

use crate::outlines::{block, button, mirror_of, page_of, rows, with_role};
use crate::random;

#[wasm_bindgen_test(unsupported = test)]
fn an_element_is_judged_by_what_the_action_needs() {
    let ready = || Facts { visible: true, enabled: true, point: Some([1.0, 2.0]), ..Facts::default() };
    let veiled = Facts { point: None, covered_by: Some("div#veil".into()), ..ready() };
    let bouncing = Facts { motion: Motion::Endless, ..ready() };
    assert_eq!(judge(&ready(), Needs::Click, 0.0), Ok([1.0, 2.0]));
    assert_eq!(judge(&ready(), Needs::Text, 0.0), Err(Obstacle::NotEditable));
    assert_eq!(judge(&veiled, Needs::Keyboard, 0.0), Err(Obstacle::Covered("div#veil".into())));
    assert_eq!(judge(&Facts { visible: false, ..veiled }, Needs::Click, 0.0), Err(Obstacle::Hidden));
    assert_eq!(judge(&Facts { enabled: false, ..ready() }, Needs::Click, 0.0), Err(Obstacle::Disabled));
    assert!(judge(&Facts { enabled: false, ..ready() }, Needs::Hover, 0.0).is_ok());
    assert_eq!(judge(&Facts { motion: Motion::Passing, ..ready() }, Needs::Click, 9000.0), Err(Obstacle::Moving));
    assert_eq!(judge(&bouncing, Needs::Click, 0.0), Err(Obstacle::Moving));
    assert!(judge(&bouncing, Needs::Click, 1000.0).is_ok());
}

#[wasm_bindgen_test(unsupported = test)]
fn the_best_fit_of_a_text_wins_and_never_part_of_a_word() {
    let heading = with_role(2, "heading", json!(["Save"]));
    let page = page_of(&mirror_of(vec![
        block(1, json!([2, 3, 4, 5])),
        heading,
        button(3, "SAVE"),
        button(4, "Save all"),
        button(5, "Undelete"),
    ]));
    let found = |text: &str, purpose| -> Vec<_> {
        find(&page.children, &Wanted { text: Some(text.into()), role: None, purpose })
            .iter()
            .map(|found| found.item.key.node)
            .collect()
    };
    assert_eq!(found("Save", Purpose::Use), [3]);
    assert_eq!(found("Save", Purpose::Look), [2]);
    assert_eq!(found("all", Purpose::Use), [4]);
    assert!(found("delete", Purpose::Use).is_empty());
    assert_eq!(found("delete", Purpose::Look), [5]);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_region_is_the_row_that_says_exactly_that() {
    let page = page_of(&mirror_of(rows(&[&["Invoice 1"], &["Invoice 17"], &["Invoice 1 copy"]])));
    assert_eq!(regions(&page.children, "invoice 1").iter().map(|row| row.key.node).collect::<Vec<_>>(), [10]);
}

#[wasm_bindgen_test(unsupported = test)]
fn an_option_is_chosen_by_value_before_label_and_never_by_a_part() {
    let option = |(id, value, label): (u32, &str, &str)| Choice {
        id,
        value: value.into(),
        label: label.into(),
        ..Choice::default()
    };
    let options = [(1, "2", "1"), (2, "1", "Guinea-Bissau"), (3, "a", "Twin"), (4, "b", "Twin")].map(option);
    let chosen = |wish| choose(&options, &wish).map(|option| option.id).map_err(|problem| problem.code);
    assert_eq!(chosen(WantedOption::Value("1".into())), Ok(2));
    assert_eq!(chosen(WantedOption::Label("1".into())), Ok(1));
    assert_eq!(chosen(WantedOption::Value("guinea-bissau".into())), Ok(2));
    assert_eq!(chosen(WantedOption::Value("Guinea".into())), Err(Code::NotFound));
    assert_eq!(chosen(WantedOption::Label("Twin".into())), Err(Code::Ambiguous));
}

#[wasm_bindgen_test(unsupported = test)]
fn chords_name_a_key_and_its_modifiers() {
    let read = |chord| {
        parse_chord(chord, Modifiers::default()).map(|(key, held)| (key.code, key.key_code, held.ctrl, held.shift)).ok()
    };
    assert_eq!(read("esc"), Some(("Escape".into(), 27, false, false)));
    assert_eq!(read("Control+Shift+k"), Some(("KeyK".into(), 75, true, true)));
    assert_eq!(read("ctrl++"), Some(("Equal".into(), 187, true, false)));
    assert_eq!(read("F5"), Some(("F5".into(), 116, false, false)));
    assert_eq!([read("a+b"), read("F99"), read("hello")], [None, None, None]);
    assert_eq!(Key::of_char('1').with_shift().text, "!");
    for (seed, mut rng) in random::seeded(300) {
        let chord = random::text(&mut rng, 3).replace('-', "+");
        assert!(
            parse_chord(&chord, Modifiers::default()).is_ok_and(|(key, _)| !key.key.is_empty())
                || chord.chars().count() != 1
                || chord == "\0",
            "seed {seed}"
        );
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn an_address_gets_a_scheme_or_a_reason() {
    let read = |given| web_url("url", given).map(String::from).map_err(|problem| problem.code);
    assert_eq!(read("example.com/a?b=c:d"), Ok("https://example.com/a?b=c:d".into()));
    assert_eq!(read("localhost:3000"), Ok("http://localhost:3000/".into()));
    assert_eq!(read("localhost.example.com"), Ok("https://localhost.example.com/".into()));
    assert_eq!(read("chrome://flags"), Err(Code::RestrictedPage));
    assert_eq!([read("javascript:alert(1)"), read("/path"), read("two words")], [const { Err(Code::InvalidParam) }; 3]);
}
