//! Replay, on the fake Chrome.

use serde_json::{Value, json};
use tabroost_fakes::{Click, MINUTE, Page, Rig};

const ORDER: &str = "https://shop.test/orders/7";
const SHIP: &str = "https://shop.test/api/ship";

fn with_routine(page: Page) -> Rig {
    let rig = Rig::start();
    rig.serve(ORDER, page);
    let expect = json!({ "requests": ["POST /api/ship"], "shows": ["Order * shipped"] });
    let steps = json!([
        { "action": "navigate", "url": "https://shop.test/orders/{{order}}" },
        { "action": "click", "target": { "role": "button", "name": "Ship" }, "expect": expect },
    ]);
    let routine = json!({ "version": 1, "params": [{ "name": "order" }], "steps": steps });
    rig.call("save_routine", json!({ "name": "ship", "routine": routine })).unwrap();
    rig
}

fn order(click: Click) -> Page {
    Page::titled("Order").button("Ship", click)
}

fn run(rig: &Rig) -> Value {
    rig.call("run_routine", json!({ "name": "ship", "params": { "order": "7" } })).unwrap()
}

fn shipments(rig: &Rig) -> usize {
    rig.count(&format!("POST {SHIP}"))
}

#[test]
fn a_run_waits_out_a_slow_server_and_closes_its_tab() {
    let rig = with_routine(order(Click::posts(SHIP).takes(20_000.0).shows("Order 7 shipped")));
    let outcome = run(&rig);
    assert_eq!(outcome["status"], "passed", "{outcome}");
    assert_eq!((shipments(&rig), rig.open_tabs()), (1, 0));
}

#[test]
fn a_step_fails_unless_its_request_succeeds_and_its_message_shows() {
    let shipped = || Click::posts(SHIP).shows("Order 7 shipped");
    for (click, reason) in [
        (shipped().status(500), "POST /api/ship failed with HTTP 500"),
        (shipped().takes(f64::INFINITY), "POST /api/ship got no answer"),
        (Click::posts("https://shop.test/api/other").shows("Order 7 shipped"), "the page did not send POST /api/ship"),
        (Click::posts(SHIP), "the page does not show"),
    ] {
        let rig = with_routine(order(click));
        let failure = &run(&rig)["failure"];
        assert!(failure["reason"].as_str().is_some_and(|it| it.contains(reason)), "{failure}");
        assert_eq!((&failure["step"], &failure["acted"]), (&json!(1), &json!(true)));
        assert_eq!(rig.open_tabs(), 1, "the tab stays open, so that the run can be resumed");
    }
}

#[test]
fn no_other_button_is_clicked_in_place_of_a_missing_one_or_of_twins() {
    let ship = || Click::posts(SHIP);
    for (page, code) in [
        (Page::titled("Order").button("Cancel order", ship()), "not_found"),
        (order(ship()).button("Ship", ship()), "ambiguous"),
    ] {
        let rig = with_routine(page);
        assert_eq!(run(&rig)["failure"]["code"], code);
        assert_eq!(shipments(&rig), 0);
    }
}

#[test]
fn a_row_that_a_dying_worker_cut_off_is_in_doubt_and_not_sent_again() {
    let rig = with_routine(order(Click::posts(SHIP).takes(3000.0).shows("Order 7 shipped")));
    let mut args = json!({ "name": "ship", "rows": [{ "order": "7" }] });
    rig.send("run_routine", args.clone());
    rig.advance(1000.0);
    rig.restart_worker();
    args["resume"] = true.into();
    assert_eq!(rig.call("run_routine", args).unwrap()["rows"][0]["status"], "in_doubt");
    rig.advance(MINUTE);
    assert_eq!(shipments(&rig), 1);
}
