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
    assert_eq!(rig.open_tabs(), 1, "that of the new check alone");
    rig.advance(MINUTE);
    assert_eq!(rig.open_tabs(), 0);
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

fn monitor(rig: &Rig) -> Value {
    rig.call("monitor_page", json!({ "action": "status" })).unwrap()["monitors"][0].take()
}

/// The loads of the page while `minutes` pass.
fn loads_in(rig: &Rig, minutes: f64) -> usize {
    let before = rig.count(&format!("GET {LAMP}"));
    rig.advance(minutes * MINUTE);
    rig.count(&format!("GET {LAMP}")) - before
}

#[test]
fn a_quiet_page_costs_one_load_a_check_and_checks_do_not_drift() {
    let rig = watching(json!({}));
    rig.serve(LAMP, lamp("$59").takes(15_000.0));
    assert_eq!(loads_in(&rig, 601.0), 60);
}

#[test]
fn checks_keep_to_their_hours() {
    let rig = watching(json!({ "hours": "tue 9am-10am" }));
    assert_eq!([32.9, 1.2, 24.0].map(|hours| loads_in(&rig, hours * 60.0)), [0, 6, 0]);
    assert!(reasons(&rig).is_empty());
}

#[test]
fn a_site_that_answers_429_is_asked_less_and_less_and_then_as_before() {
    let rig = watching(json!({}));
    rig.serve(LAMP, lamp("Slow down").status(429));
    // After 10, 30, 70 and 150 minutes, and then after 310.
    assert_eq!(loads_in(&rig, 300.0), 4);
    rig.serve(LAMP, lamp("$59"));
    assert_eq!((loads_in(&rig, 45.0), monitor(&rig)["health"].take()), (4, json!("ok")));
}

#[test]
fn imported_monitors_of_one_host_are_spread_out_and_keep_their_times() {
    let rig = Rig::start();
    let urls: Vec<_> = (0..40).map(|at| format!("{LAMP}/{at}")).collect();
    urls.iter().for_each(|url| rig.serve(url, lamp("$59")));
    let import = || rig.call("import_monitors", json!({ "file": { "text": urls.join("\n") } })).unwrap();
    assert_eq!(import()["imported"].as_array().unwrap().len(), 40);
    assert_eq!(import()["skipped"][39]["reason"], "It is being watched already.");
    let read = || urls.iter().filter(|url| rig.count(&format!("GET {url}")) > 0).count();
    rig.advance(19_000.0);
    assert_eq!(read(), 10);
    rig.advance(4.0 * MINUTE);
    rig.serve(&urls[7], lamp("$49"));
    rig.advance(15.0 * MINUTE);
    let all = rig.call("monitor_page", json!({ "action": "status" })).unwrap();
    assert!(all["monitors"].as_array().unwrap().iter().all(|it| it["captureCount"] == 4 && it["health"] == "ok"));
    assert_eq!(reasons(&rig), ["the page changed"]);
}

#[test]
fn changes_and_numbers_are_kept_for_a_year() {
    let rig = watching(json!({ "when": { "below": 1 } }));
    let id = monitor(&rig)["monitorId"].take();
    let order = |mut args: Value| {
        args["monitorId"] = id.clone();
        rig.call("monitor_page", args).unwrap()
    };
    order(json!({ "action": "pause" }));
    let week = |number: usize| {
        rig.serve(LAMP, lamp(&format!("${}", 100 + number)));
        rig.restart_browser(7.0 * 1440.0 * MINUTE);
        order(json!({ "action": "check" }));
    };
    (1..=52).for_each(week);
    let latest = order(json!({ "action": "history", "limit": 50 }));
    let rest = order(json!({ "action": "history", "before": latest["changes"][49]["capturedAt"] }));
    assert_eq!(rest["changes"].as_array().unwrap().len(), 2);
    assert!(rest["changes"][1]["diff"].as_str().unwrap().ends_with("- text: $59\n+ text: $101"));
    assert_eq!((latest["numbers"].as_array().unwrap().len(), &latest["numbers"][0]["value"]), (53, &json!(59.0)));
    (53..=55).for_each(week);
    assert_eq!(order(json!({ "action": "history" }))["numbers"][0]["value"], 103.0);
    order(json!({ "action": "clear" }));
    assert!(rig.call("monitor_page", json!({ "action": "status" })).unwrap()["storage"]["usedBytes"] == 0);
}
