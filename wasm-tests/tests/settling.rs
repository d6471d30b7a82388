use std::rc::Rc;

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use serde_json::{Value, json};
use tabroost_act::settle::causes::Causes;
use tabroost_act::settle::passing::Passing;
use tabroost_base::ports::Chrome;
use tabroost_base::sync::Queue;
use tabroost_cdp::Event;
use tabroost_chrome::debugger::{Session, call_chrome, is_document_gone};
use tabroost_page::capture::{Capture, console};
use tabroost_page::scripts::Report;
use tabroost_protocol::Code;
use wasm_bindgen_test::wasm_bindgen_test;

use crate::outlines::{block, mirror_of, page_of, with_role};

/// Answers every call with this error text.
struct Refusing(&'static str);

impl Chrome for Refusing {
    fn call(&self, _: &str, _: &Value) -> LocalBoxFuture<'static, Result<String, String>> {
        self.file("")
    }

    fn file(&self, _: &str) -> LocalBoxFuture<'static, Result<String, String>> {
        std::future::ready(Err(self.0.to_owned())).boxed_local()
    }
}

/// Requests, each with its address, kind and start in milliseconds.
fn capture_of(requests: &[(&str, &str, f64)]) -> Capture {
    let mut capture = Capture { seq: 1, ..Capture::default() };
    for (id, (url, kind, at)) in requests.iter().enumerate() {
        let params =
            json!({ "requestId": id.to_string(), "type": kind, "wallTime": at / 1000.0, "request": { "url": url } });
        let session = Session::of_tab(Rc::new(Refusing("")), 1);
        capture.on_event(&session, &Event::decode("Network.requestWillBeSent", &params.to_string()).unwrap(), *at);
    }
    capture
}

#[wasm_bindgen_test(unsupported = test)]
fn a_poll_that_leaves_while_the_actions_code_runs_is_not_the_actions() {
    let mut capture = capture_of(&[("/poll", "Fetch", 1011.0), ("/unseen", "Fetch", 1012.0)]);
    let report = Report {
        background_requests: vec![("/poll".into(), 1004.0)],
        caused: vec![[1010.0, 1020.0]],
        ..Report::default()
    };
    Causes { reports: vec![report], since: 1000.0, loading_since: None }.attribute(&mut capture, 1);
    assert_eq!(capture.requests.iter().map(|request| request.stamp.caused).collect::<Vec<_>>(), [false, true]);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_moment_between_two_callbacks_is_the_nearer_ones() {
    let report = Report { caused: vec![[1010.0, 1010.3]], background: vec![[1011.0, 1011.4]], ..Report::default() };
    let causes = Causes { reports: vec![report], since: 1000.0, loading_since: None };
    assert_eq!([1009.9, 1010.4, 1010.9, 1011.2].map(|at| causes.ran_at(at, 5.0)), [true, true, false, false]);
}

#[wasm_bindgen_test(unsupported = test)]
fn an_actions_requests_are_told_from_polling_even_at_one_address() {
    let mut capture = capture_of(&[
        ("/cart", "Fetch", 990.0),
        ("/cart", "Fetch", 1006.0),
        ("/cart", "Fetch", 1015.0),
        ("/chunk.js", "Script", 1021.0),
        ("/ad.js", "Script", 1400.0),
    ]);
    let report = Report {
        requests: vec![("/cart".into(), 1015.0)],
        caused: vec![[1000.0, 1020.0]],
        background: vec![[1005.0, 1007.0]],
        ..Report::default()
    };
    let unseen = Causes { reports: vec![report], since: 1000.0, loading_since: None }.attribute(&mut capture, 1);
    assert_eq!(
        capture.requests.iter().map(|request| request.stamp.caused).collect::<Vec<_>>(),
        [false, false, true, true, false]
    );
    assert_eq!(unseen, [4]);
}

#[wasm_bindgen_test(unsupported = test)]
fn the_capture_is_bounded_and_keeps_its_numbers() {
    let capture = capture_of(&[("/", "Image", 0.0); 1200]);
    assert_eq!(
        (capture.requests.dropped(), capture.requests.iter().next().map(|request| request.number)),
        (200, Some(201))
    );
}

#[wasm_bindgen_test(unsupported = test)]
fn two_bodies_are_the_same_only_if_both_are_known() {
    let are_same = |first: &Value, second: &Value| {
        let (mut capture, session) = (Capture::default(), Session::of_tab(Rc::new(Refusing("")), 1));
        for request in [first, second] {
            let event = Event::decode("Network.requestWillBeSent", &json!({ "request": request }).to_string());
            capture.on_event(&session, &event.unwrap(), 0.0);
        }
        let requests: Vec<_> = capture.requests.iter().collect();
        requests[0].has_same_body_as(requests[1])
    };
    let [a, b, binary] = ["a", "b", "\u{fffd}"].map(|body| json!({ "hasPostData": true, "postData": body }));
    let (absent, left_out) = (json!({}), json!({ "hasPostData": true }));
    assert!(are_same(&a, &a) && are_same(&absent, &absent));
    for (first, second) in
        [(&a, &b), (&a, &absent), (&a, &left_out), (&absent, &left_out), (&left_out, &left_out), (&binary, &binary)]
    {
        assert!(!are_same(first, second) && !are_same(second, first), "{first} {second}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn an_unreadable_event_leaves_a_warning_in_the_console() {
    let mut capture = Capture::default();
    capture.note_unreadable("Page.frameNavigated", 5.0);
    let log = capture.logs.iter().next().unwrap();
    assert_eq!((log.level, &*log.source, log.stamp.at), ("warning", "tabroost", 5.0));
    assert!(log.text.contains("Page.frameNavigated"));
}

#[wasm_bindgen_test(unsupported = test)]
fn console_arguments_read_as_in_devtools() {
    let args = [json!("%cTook %d ms, 100%"), json!("color: red"), json!(7), Value::Null]
        .map(|value| serde_json::from_value(json!({ "value": value })).unwrap());
    assert_eq!(console::format(&args), "Took 7 ms, 100% null");
}

#[wasm_bindgen_test(unsupported = test)]
fn a_toast_is_reported_and_a_counter_is_not() {
    let mut passing = Passing::default();
    for (count, toast) in [(1, ""), (2, "Card declined"), (3, "")] {
        let records = vec![
            block(1, json!([2, 3])),
            block(2, json!([format!("{count} online")])),
            with_role(3, "alert", json!([toast])),
        ];
        passing.see(&page_of(&mirror_of(records)));
    }
    assert_eq!(passing.report(), [r#"alert "Card declined""#]);
}

#[wasm_bindgen_test(unsupported = test)]
fn turns_come_in_order_and_a_cancelled_one_lets_nobody_jump() {
    let queue = Queue::default();
    let first = queue.turn().now_or_never().unwrap();
    let [mut second, mut third] = [queue.turn().boxed_local(), queue.turn().boxed_local()];
    assert!((&mut second).now_or_never().is_none() && (&mut third).now_or_never().is_none());
    drop(second);
    assert!((&mut third).now_or_never().is_none());
    drop(first);
    assert!(third.now_or_never().is_some());
}

#[wasm_bindgen_test(unsupported = test)]
fn chromes_errors_get_their_codes() {
    let problem =
        |text| call_chrome(&Refusing(text), "debugger.attach", json!([])).now_or_never().unwrap().unwrap_err();
    assert_eq!(problem("No tab with given id 7.").code, Code::TargetClosed);
    assert_eq!(problem("Cannot access a chrome:// URL").code, Code::RestrictedPage);
    assert_eq!(problem("Host access is restricted by policy.").code, Code::PolicyDenied);
    assert_eq!(problem(r#"{"code":-32000,"message":"Not allowed"}"#).code, Code::Unsupported);
    assert!(is_document_gone(&problem(r#"{"code":-32000,"message":"Inspected target navigated or closed"}"#)));
}
