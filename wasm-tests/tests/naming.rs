//! Names, rows and sections, from the collector's records to a target and back to an element.

use serde_json::{Value, from_value, json};
use tabroost_features::steps::action::Target;
use tabroost_features::steps::identity::{Context, Pointed, Sighting, Stage, Wanted};
use tabroost_features::steps::template::Values;
use tabroost_page::snapshot::{Boxes, Elements, Flags, NodeId, Peers, Transparent};
use wasm_bindgen_test::wasm_bindgen_test;

use crate::outlines::{block, button, mirror_of, with_role};

/// Element 1 is the root and 2 the body.
fn page(body: Value, records: impl IntoIterator<Item = Value>) -> Vec<Value> {
    [block(1, json!([2])), block(2, body)].into_iter().chain(records).collect()
}

fn named(id: NodeId, role: &str, name: &str, children: Value) -> Value {
    json!([id, 2, Flags::BLOCK.0, children, role, name, id])
}

fn field(id: NodeId, placeholder: &str) -> Value {
    json!([id, 4, (Flags::SPACED | Flags::WEAK_NAME).0, [], "textbox", placeholder, id])
}

fn label(id: NodeId, text: &str) -> Value {
    json!([id, 5, Flags::CAPTION.0, [text]])
}

/// The row of the person at place `n` is element `100 + 10n`, and its Delete button the next.
fn people(names: &[&str]) -> Vec<Value> {
    let ids = || (100..).step_by(10).take(names.len());
    let row = |(id, name): (NodeId, &&str)| {
        [
            with_role(id, "row", json!([id + 2, id + 1])),
            button(id + 1, "Delete"),
            with_role(id + 2, "cell", json!([name])),
        ]
    };
    let around = [named(3, "form", "Team", json!([4, 5])), with_role(4, "heading", json!(["Staff"]))];
    let table = named(5, "grid", "People", ids().collect());
    page(json!([3]), around.into_iter().chain([table]).chain(ids().zip(names).flat_map(row)))
}

fn whole(patch: String) -> Value {
    json!({ "base": 0, "moment": 1, "patch": patch })
}

fn record(records: &[Value], id: NodeId) -> Target {
    let records = json!({ "root": 1, "records": records, "removed": [] }).to_string();
    let sighting: Sighting =
        from_value(json!({ "spot": { "id": id, "place": id }, "records": whole(records) })).unwrap();
    Stage::default().show(sighting).unwrap().target().0
}

fn find(records: &[Value], target: &Target) -> Option<NodeId> {
    let (mirror, wanted) = (mirror_of(records.to_vec()), Wanted::new(target, &Values::new(), &Values::new()));
    let elements = Elements::new(&mirror);
    let all = wanted.candidates(&elements, &Pointed::default());
    let shortlist = wanted.shortlist(&all);
    let transparent = Transparent::new();
    let peers = Peers::new(&elements, &transparent, shortlist.iter().map(|one| one.place));
    let context = |place| Context { around: peers.surroundings(place, &Boxes::default()), ..Context::default() };
    let examined: Vec<_> = shortlist.iter().map(|one| (*one, context(one.place))).collect();
    wanted.choose(&examined).ok().map(|one| one.id)
}

fn target(fields: Value) -> Target {
    from_value(fields).unwrap()
}

#[wasm_bindgen_test(unsupported = test)]
fn a_step_stores_the_outlines_name_and_what_is_read_on_the_element_leads_there_too() {
    let cases = [
        (json!([3, 3, Flags::TEXT_AFTER.0, ["Reports", " New"], "button", "", 3]), "Reports New", "Reports"),
        (json!([3, 3, 0, [4, " Inbox"], "button", "", 3]), "3 unread Inbox", "3 Inbox"),
        (json!([3, 3, 0, [5], "button", "", 3]), "delete", ""),
        (json!([3, 3, Flags::CLICKABLE.0, ["Plan A", 6], "", "", 3]), "Plan A Ten seats", "Plan A"),
        (json!([3, 3, 0, ["Sub\u{200b}scribe"], "link", "", 3]), "Subscribe", "Sub\u{200b}scribe"),
    ];
    for (element, name, read) in cases {
        let parts = [
            json!([4, 4, 0, ["3"], "", "3 unread", 0]),
            json!([5, 4, Flags::UNSPOKEN.0, ["delete"]]),
            block(6, json!(["Ten seats"])),
        ];
        let records = page(json!([3]), parts.into_iter().chain([element]));
        let (stored, line) = (record(&records, 3), mirror_of(records.clone()).item(3).unwrap());
        assert_eq!((stored.role.as_str(), stored.name(), line.name.as_str()), (line.role.as_str(), name, name));
        assert_eq!(find(&records, &stored), Some(3), "{name}");
        assert_eq!(find(&records, &Target { name: Some(read.to_owned()), ..stored }), Some(3), "{read}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn an_authors_name_is_the_only_one() {
    let records = page(json!([3]), [named(3, "button", "Delete all", json!(["Delete"]))]);
    assert_eq!(find(&records, &target(json!({ "role": "button", "name": "Delete" }))), None);
}

#[wasm_bindgen_test(unsupported = test)]
fn fields_with_one_placeholder_are_told_apart_by_their_labels() {
    let form = |order: Value| page(order, [label(3, "From"), field(4, "Date"), label(5, "To"), field(6, "Date")]);
    let stored = record(&form(json!([3, 4, 5, 6])), 6);
    assert_eq!((stored.name(), &stored.row, stored.twins), ("Date", &vec!["To".to_owned()], 0));
    assert_eq!(find(&form(json!([5, 6, 3, 4])), &stored), Some(6));
    assert_eq!(find(&form(json!([5, 6])), &stored), Some(6));
    assert_eq!(find(&form(json!([3, 4])), &stored), None);
    assert_eq!(find(&form(json!([3, 4, 5, 6])), &target(json!({ "role": "textbox", "name": "From" }))), Some(4));
}

#[wasm_bindgen_test(unsupported = test)]
fn a_recorded_row_is_found_wherever_it_moves_and_no_other_in_its_place() {
    let stored = record(&people(&["Ada", "Bo", "Cy"]), 111);
    assert_eq!((&stored.row[..], &*stored.section, &*stored.heading), (&["Bo".to_owned()][..], "People", "Staff"));
    assert_eq!(find(&people(&["Cy", "Ada", "Bo"]), &stored), Some(121));
    assert_eq!(find(&people(&["Bo"]), &stored), Some(101));
    assert_eq!(find(&people(&["Ada", "Bo II", "Cy"]), &stored), None);
    assert_eq!(find(&people(&["Bo", "Bo"]), &stored), None);
    assert_eq!(record(&people(&["Bo", "Bo", "Cy"]), 111).twins, 1);
}

#[wasm_bindgen_test(unsupported = test)]
fn what_is_in_a_table_is_also_in_the_section_around_it() {
    let within =
        |section: &str| target(json!({ "role": "button", "name": "Delete", "row": ["Bo"], "section": section }));
    let found = ["People", "Team", "Guests"].map(|section| find(&people(&["Ada", "Bo"]), &within(section)));
    assert_eq!(found, [Some(111), Some(111), None]);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_text_is_one_element_whatever_holds_it() {
    let (records, text) = (people(&["Ada", "Bo"]), target(json!({ "role": "generic", "name": "Bo" })));
    assert_eq!((record(&records, 112).role.as_str(), find(&records, &text)), ("cell", Some(112)));
    let wrapped = page(json!([3]), [block(3, json!([4, 5])), block(4, json!(["Bo"])), block(5, json!(["Bern"]))]);
    assert_eq!((find(&wrapped, &text), record(&wrapped, 4)), (Some(4), text));
}

#[wasm_bindgen_test(unsupported = test)]
fn what_every_row_shows_under_the_pointer_does_not_set_one_apart() {
    let mut records = people(&["Ada", "Bo"]);
    records.extend([100, 110].map(|id| with_role(id, "row", json!([id + 2, id + 1, id + 3]))));
    records.push(block(113, json!(["Archive"])));
    let records = json!({ "root": 1, "records": records, "removed": [] }).to_string();
    let sighting = json!({ "spot": { "id": 111, "place": 111 }, "records": whole(records), "transparent": { "103": ["Archive"] } });
    let sighting: Sighting = serde_json::from_str(&sighting.to_string()).unwrap();
    assert_eq!(Stage::default().show(sighting).unwrap().target().0.row, ["Bo"]);
}
