//! Settling, on the fake Chrome.

use serde_json::{Value, json};
use tabroost_fakes::{Click, Page, Rig};
use tabroost_protocol::Code;

const CART: &str = "https://shop.test/cart";
const PAY: &str = "https://shop.test/api/pay";

/// Clicks Pay, and gives the reply and how long it took.
fn pay(click: Click, mut args: Value) -> (Rig, Value, f64) {
    let rig = Rig::start();
    rig.serve(CART, Page::titled("Cart").button("Pay", click));
    rig.call("browser_navigate", json!({ "url": CART })).unwrap();
    args["text"] = "Pay".into();
    let began = rig.now();
    let reply = rig.call("browser_click", args).unwrap();
    let took = rig.now() - began;
    (rig, reply, took)
}

fn shown(reply: &Value) -> &str {
    reply["snapshot"].as_str().unwrap()
}

#[test]
fn a_click_waits_for_its_request_and_no_longer() {
    for takes in [20.0, 800.0, 4000.0] {
        let (_, reply, took) = pay(Click::posts(PAY).takes(takes).shows("Paid"), json!({}));
        assert!(shown(&reply).contains("Paid"), "{reply}");
        assert!((takes..takes + 10.0).contains(&took), "{took} ms for a request of {takes} ms");
    }
}

#[test]
fn a_request_that_never_ends_is_named_after_five_seconds() {
    let (rig, reply, took) = pay(Click::posts(PAY).takes(f64::INFINITY).shows("Paid"), json!({}));
    assert!(shown(&reply).contains("still running") && shown(&reply).contains("/api/pay"), "{reply}");
    assert!((5000.0..5100.0).contains(&took), "{took} ms");
    assert_eq!(rig.count(&format!("POST {PAY}")), 1);
}

#[test]
fn a_short_deadline_still_gets_a_reply_that_says_what_is_running() {
    let (_, reply, took) = pay(Click::posts(PAY).takes(3000.0), json!({ "timeoutMs": 1000 }));
    assert!(shown(&reply).contains("still running"), "{reply}");
    assert!(took < 1000.0, "{took} ms");
}

#[test]
fn a_failed_request_is_in_the_reply() {
    let (_, reply, _) = pay(Click::posts(PAY).status(502), json!({}));
    assert!(shown(&reply).contains("/api/pay") && shown(&reply).contains("502"), "{reply}");
}

#[test]
fn a_server_that_never_answers_fails_a_navigation_at_its_deadline() {
    let rig = Rig::start();
    rig.serve(CART, Page::titled("Cart").takes(f64::INFINITY));
    let began = rig.now();
    let problem = rig.call("browser_navigate", json!({ "url": CART, "timeoutMs": 8000 })).unwrap_err();
    assert_eq!((problem.code, rig.now() - began), (Code::NavigationFailed, 8000.0));
}
