use serde_json::{Value, from_value, json};
use tabroost_features::steps::action::Target;
use tabroost_features::steps::identity::{Candidate, Context, Doubt, RecordedElement, Wanted};
use tabroost_features::steps::template::Values;
use wasm_bindgen_test::wasm_bindgen_test;

use crate::random::{below, seeded};

/// Each of `page` is a candidate's fields together with its context's. Gives the place of the one chosen.
fn choose_with(wanted: &Wanted, page: &[Value]) -> Result<u32, Doubt> {
    let candidate = |(id, one): (u32, &Value)| Candidate { id, ..from_value(one.clone()).unwrap() };
    let all: Vec<_> = (0..).zip(page).map(candidate).collect();
    let context = |one: &Candidate| from_value::<Context>(page[one.id as usize].clone()).unwrap();
    let examined: Vec<_> = wanted.shortlist(&all).into_iter().map(|one| (one, context(one))).collect();
    wanted.choose(&examined).map(|one| one.id)
}

fn choose(target: &Target, page: &[Value]) -> Option<u32> {
    choose_with(&Wanted::new(target, &Values::new(), &Values::new()), page).ok()
}

fn recorded(role: &str, name: &str, context: Value, rivals: &[Value]) -> Target {
    let sighting =
        json!({ "role": role, "name": name, "locators": { "attribute": "#it" }, "context": context, "rivals": rivals });
    from_value::<RecordedElement>(sighting).unwrap().target()
}

fn edit_in(row: &[&str]) -> Value {
    json!({ "role": "button", "name": "Edit", "row": row, "isRecord": true })
}

#[wasm_bindgen_test(unsupported = test)]
fn a_name_may_change_only_in_ways_that_keep_its_meaning() {
    let cases = [
        ("Save", "SAVE", true),
        ("Save", "Save changes", true),
        ("Email", "Your email address *", true),
        ("Cart (2)", "Cart (13)", true),
        ("Save", "Delete", false),
        ("Save", "Don't save", false),
        ("Save", "Save and publish", false),
        ("Pay $10", "Pay $1000", false),
        ("Order 17", "Order 18", false),
        ("+", "-", false),
        ("+1", "-1", false),
    ];
    for (was, is, fits) in cases {
        let page = [json!({ "role": "button", "name": is, "located": [true] })];
        assert_eq!(choose(&recorded("button", was, json!({}), &[]), &page).is_some(), fits, "{was} as {is}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn meaning_outranks_a_locator_and_two_that_fit_are_one_too_many() {
    let save = recorded("button", "Save", json!({ "section": "Profile" }), &[]);
    let button = |name: &str, located: bool, section: &str| json!({ "role": "button", "name": name, "located": [located], "section": section });
    assert_eq!(choose(&save, &[button("Delete", true, "Profile"), button("Save", false, "Profile")]), Some(1));
    assert_eq!(choose(&save, &[button("Save", true, "Billing"), button("Save", false, "Profile")]), Some(1));
    assert_eq!(choose(&save, &[button("Save", true, "Profile"), button("Save", false, "Profile")]), None);
    assert_eq!(choose(&save, &[button("Save", true, "Close your account")]), None);
    assert_eq!(choose(&save, &[json!({ "role": "link", "name": "Save", "located": [false] })]), None);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_row_is_known_by_what_stays_and_sets_it_apart() {
    let key = |row: &[&str], rival: &[&str]| recorded("button", "Edit", edit_in(row), &[edit_in(rival)]).row;
    assert_eq!(
        key(&["1", "Ada", "Open", "$4.00", "3 minutes ago"], &["2", "Bo", "Open", "$5.00", "just now"]),
        ["Ada"]
    );
    assert_eq!(key(&["Ada", "Oslo"], &["Ada", "Bern"]), ["Ada", "Oslo"]);
    assert_eq!(key(&["Ada", "$4.00"], &["Ada", "$5.00"]), ["Ada", "$4.00"]);
}

#[wasm_bindgen_test(unsupported = test)]
fn however_rows_move_or_go_no_other_is_chosen() {
    for (seed, mut rng) in seeded(300) {
        let mut rows: Vec<[&str; 2]> =
            ["Ann", "Ann Lee", "Lee"].iter().flat_map(|name| ["Oslo", "Bern"].map(|city| [*name, city])).collect();
        rng.shuffle(&mut rows);
        rows.truncate(2 + below(&mut rng, 5));
        let wanted = rows[0];
        let target =
            recorded("button", "Edit", edit_in(&wanted), &rows[1..].iter().map(|row| edit_in(row)).collect::<Vec<_>>());
        rng.shuffle(&mut rows);
        rows.truncate(1 + below(&mut rng, rows.len()));
        let mut page: Vec<_> = rows.iter().map(|row| edit_in(row)).collect();
        page[0]["located"] = json!([true]);
        assert_eq!(
            choose(&target, &page),
            rows.iter().position(|row| *row == wanted).map(|at| at as u32),
            "seed {seed}"
        );
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn of_twins_that_only_a_heading_told_apart_the_other_never_stands_in() {
    let under = |heading: &str| json!({ "role": "button", "name": "Save", "heading": heading, "located": [true] });
    let target = recorded("button", "Save", under("Billing"), &[under("Shipping")]);
    assert_eq!(choose(&target, &[under("Shipping"), under("Billing")]), Some(1));
    assert_eq!(choose(&target, &[under("Shipping")]), None);
}

#[wasm_bindgen_test(unsupported = test)]
fn another_value_leads_to_another_row() {
    let target = from_value(json!({ "role": "button", "name": "Edit", "row": ["{{who}} Byron", "Oslo"] })).unwrap();
    let values = |who: &str| Values::from([("who".to_owned(), who.to_owned())]);
    let page = [edit_in(&["Ada Byron", "Oslo"]), edit_in(&["Bo Chen", "Bern"]), edit_in(&["Cy Chen", "Bern"])];
    let with = |who| choose_with(&Wanted::new(&target, &values(who), &values("Ada")), &page);
    assert_eq!((with("Ada"), with("Bo"), with("Chen")), (Ok(0), Ok(1), Err(Doubt::Ambiguous(2))));
    assert!(with("B").is_err());
}

#[wasm_bindgen_test(unsupported = test)]
fn a_count_or_a_date_in_a_name_may_change_but_no_amount_or_id() {
    for (was, is, fits) in [
        ("Export 9 rows", "Export 1 row", true),
        ("Close the day 2031-03-04", "Close the day 2031-11-30", true),
        ("Export 9 rows", "Delete 9 rows", false),
        ("Pay 10 euros", "Pay 900 euros", false),
        ("March 4, 2031", "April 8, 2031", false),
    ] {
        let page = [json!({ "role": "button", "name": is, "located": [true] })];
        assert_eq!(choose(&recorded("button", was, json!({}), &[]), &page).is_some(), fits, "{was} as {is}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_value_names_its_row_to_the_letter_and_in_its_column() {
    let target = json!({ "role": "button", "name": "Edit", "row": ["{{course}}"], "rowColumn": "Course" });
    let row = |runs: &[&str], course: &str, follows: &str| {
        let mut row = edit_in(runs);
        row["lines"] = json!([{ "text": course, "column": "Course" }, { "text": follows, "column": "Follows" }]);
        row
    };
    // A search has marked the start of the second.
    let page = [row(&["C++", "Go"], "C++", "Go"), row(&["Art", "history", "C++"], "Art history", "C++")];
    let values = |course: &str| Values::from([("course".to_owned(), course.to_owned())]);
    let with = |course| {
        choose_with(&Wanted::new(&from_value(target.clone()).unwrap(), &values(course), &values("Yoga")), &page).ok()
    };
    assert_eq!(["c++", "Art history", "C", "Go", "Art"].map(with), [Some(0), Some(1), None, None, None]);
}
