//! Monitors, on the fake Chrome.

use serde_json::{Value, json};
use tabroost_fakes::{MINUTE, Page, Rig};

const LAMP: &str = "https://shop.test/lamp";

fn lamp(price: &str) -> Page {
    Page::titled("Lamp").text("Desk lamp").text(price)
}

/// Checks the page every ten minutes.
fn watching(mut args: Value) -> Rig {
    let rig = Rig::start();
    rig.serve(LAMP, lamp("$59"));
    (args["action"], args["url"], args["intervalMinutes"]) = ("start".into(), LAMP.into(), 10.into());
    rig.call("monitor_page", args).unwrap();
    rig
}

fn reasons(rig: &Rig) -> Vec<String> {
    let listed = rig.call("list_alerts", json!({})).unwrap();
    listed["alerts"].as_array().unwrap().iter().map(|alert| alert["reason"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_change_alerts_once_at_the_next_check_and_leaves_no_tab() {
    let rig = watching(json!({}));
    rig.serve(LAMP, lamp("$49"));
    rig.advance(9.0 * MINUTE);
    assert!(reasons(&rig).is_empty());
    rig.advance(125.0 * MINUTE);
    assert_eq!(reasons(&rig), ["the page changed"]);
    assert_eq!(rig.open_tabs(), 0);
}

#[test]
fn a_condition_alerts_each_time_it_becomes_true() {
    for (when, reason) in [
        (json!({ "below": 50 }), "$45 is below 50"),
        (json!({ "contains": "SALE" }), "the page now says \"SALE\""),
        (json!({ "absent": "$59" }), "the page no longer says \"$59\""),
        (json!({ "holds": { "text": { "contains": "Sale" } } }), "the condition now holds"),
    ] {
        let rig = watching(json!({ "when": when }));
        for price in ["Sale $45", "Sale $45", "$59", "Sale $45"] {
            rig.serve(LAMP, lamp(price));
            rig.advance(10.2 * MINUTE);
        }
        assert_eq!(reasons(&rig), [reason, reason]);
    }
}

#[test]
fn a_page_that_is_down_or_asks_for_a_login_is_no_change_and_alerts_at_the_third_check() {
    for (page, health) in [
        (lamp("Try later").status(503), "error"),
        (lamp("$59").takes(f64::INFINITY), "error"),
        (Page::titled("Shop").text("Please sign in to continue"), "login_required"),
    ] {
        let rig = watching(json!({}));
        rig.serve(LAMP, page);
        rig.advance(25.0 * MINUTE);
        assert!(reasons(&rig).is_empty());
        rig.advance(30.0 * MINUTE);
        rig.serve(LAMP, lamp("$59"));
        rig.advance(20.0 * MINUTE);
        let all = reasons(&rig);
        assert!(
            matches!(&all[..], [one] if one.starts_with(&format!("3 checks in a row failed ({health})"))),
            "{all:?}"
        );
    }
}

#[test]
fn a_change_that_could_not_be_stored_is_found_again() {
    let rig = watching(json!({}));
    rig.serve(LAMP, lamp("$49"));
    rig.set_disk_full(true);
    rig.advance(15.0 * MINUTE);
    rig.set_disk_full(false);
    assert!(reasons(&rig).is_empty());
    rig.advance(10.0 * MINUTE);
    assert_eq!(reasons(&rig), ["the page changed"]);
}

#[test]
fn a_new_worker_closes_the_tab_of_a_check_that_was_cut_off_and_checks_again() {
    let rig = watching(json!({}));
    rig.serve(LAMP, lamp("$49").takes(5000.0));
    rig.advance(10.0 * MINUTE + 1000.0);
    assert_eq!(rig.open_tabs(), 1);
    rig.restart_worker();
    assert_eq!(rig.open_tabs(), 0);
    rig.advance(MINUTE);
    assert_eq!(reasons(&rig), ["the page changed"]);
}

#[test]
fn a_webhook_is_tried_until_it_is_taken_even_across_a_restart() {
    let rig = watching(json!({ "webhook": "https://hooks.test/in" }));
    rig.webhook_status.set(503);
    rig.serve(LAMP, lamp("$49"));
    rig.advance(15.0 * MINUTE);
    assert!(rig.webhooks.take().len() > 1);
    rig.webhook_status.set(200);
    rig.restart_browser(MINUTE);
    rig.advance(120.0 * MINUTE);
    assert_eq!(rig.webhooks.take().len(), 1);
}
