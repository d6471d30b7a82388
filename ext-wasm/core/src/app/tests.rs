//! Calls that are cut short, on the fake Chrome.

use serde_json::json;
use tabroost_fakes::{Click, MINUTE, Page, Rig};
use tabroost_protocol::Code;

const CART: &str = "https://shop.test/cart";
const PAY: &str = "https://shop.test/api/pay";

fn at_cart() -> Rig {
    let rig = Rig::start();
    rig.serve(CART, Page::titled("Cart").button("Pay", Click::posts(PAY).takes(2000.0).shows("Paid")));
    rig.call("browser_navigate", json!({ "url": CART })).unwrap();
    rig
}

fn payments(rig: &Rig) -> usize {
    rig.count(&format!("POST {PAY}"))
}

#[test]
fn a_deadline_names_what_the_call_was_waiting_for() {
    let rig = at_cart();
    let began = rig.now();
    let problem = rig.call("browser_click", json!({ "text": "Refund", "timeoutMs": 700 })).unwrap_err();
    assert_eq!((problem.code, rig.now() - began), (Code::NotFound, 700.0));
}

#[test]
fn a_cancelled_call_frees_its_tab_and_one_that_was_queued_does_nothing() {
    let rig = at_cart();
    let [running, queued] = ["Refund", "Pay"].map(|text| rig.send("browser_click", json!({ "text": text })));
    rig.advance(100.0);
    for call in [queued, running] {
        rig.cancel(call);
        assert_eq!(rig.reply_to(call).unwrap_err().code, Code::Cancelled);
    }
    rig.advance(MINUTE);
    assert_eq!(payments(&rig), 0);
    rig.call("browser_click", json!({ "text": "Pay" })).unwrap();
    assert_eq!(payments(&rig), 1);
}

#[test]
fn a_new_worker_keeps_the_current_tab_and_repeats_no_write() {
    let (rig, pay) = (at_cart(), json!({ "text": "Pay", "idempotencyKey": "order-7" }));
    rig.send("browser_click", pay.clone());
    rig.advance(500.0);
    rig.restart_worker();
    rig.advance(MINUTE);
    assert_eq!(rig.call("browser_click", pay).unwrap()["repeated"], true);
    assert_eq!(payments(&rig), 1);
    let page = rig.call("browser_snapshot", json!({})).unwrap();
    assert!(page["snapshot"].as_str().unwrap().contains("Paid"), "{page}");
}

#[test]
fn a_write_whose_key_cannot_be_stored_is_not_sent() {
    let (rig, pay) = (at_cart(), json!({ "text": "Pay", "idempotencyKey": "order-7" }));
    rig.set_disk_full(true);
    assert_eq!(rig.call("browser_click", pay.clone()).unwrap_err().code, Code::LimitExceeded);
    assert_eq!(payments(&rig), 0);
    rig.set_disk_full(false);
    rig.call("browser_click", pay).unwrap();
    assert_eq!(payments(&rig), 1);
}
