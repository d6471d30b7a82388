//! The generated types against the JSON that Chrome sends and expects.

use serde_json::{Value, json};
use tabroost_cdp::{Event, Method, css, dom, network, page, runtime};

fn decode(method: &str, params: Value) -> Event {
    Event::decode(method, &params.to_string()).unwrap()
}

#[test]
fn an_event_may_have_unknown_fields_and_lack_known_ones() {
    let params = json!({ "frame": { "id": "F", "url": "https://a.example/", "later": [1] }, "later": {} });
    let event = decode("Page.frameNavigated", params);
    assert_eq!(page::FrameNavigated::NAME, "Page.frameNavigated");
    let Event::PageFrameNavigated(event) = event else { panic!("{event:?}") };
    assert_eq!((&*event.frame.id, &*event.frame.url), ("F", "https://a.example/"));
    assert_eq!((&*event.r#type, &*event.frame.loader_id, event.frame.parent_id), ("", "", None));
}

#[test]
fn an_event_outside_the_subset_is_skipped_and_a_damaged_one_fails() {
    assert!(matches!(decode("Page.somethingNew", json!({})), Event::Other));
    assert!(Event::decode("Page.frameNavigated", r#"{"frame": 1}"#).is_err());
}

#[test]
fn odd_numbers_do_not_lose_an_event() {
    let params =
        json!({ "timestamp": null, "redirectResponse": { "status": 12.5 }, "initiator": { "lineNumber": 1e30 } });
    let Event::NetworkRequestWillBeSent(event) = decode(network::RequestWillBeSent::NAME, params) else { panic!() };
    assert_eq!(
        (event.timestamp, event.redirect_response.unwrap().status, event.initiator.line_number),
        (0.0, 12, Some(i64::MAX))
    );
}

#[test]
fn parameters_leave_out_what_is_not_set() {
    let evaluate = runtime::Evaluate { expression: "1".into(), await_promise: Some(true), ..Default::default() };
    assert_eq!(json!(evaluate), json!({ "expression": "1", "awaitPromise": true }));
    assert_eq!((page::Enable::NAME, json!(page::Enable)), ("Page.enable", json!({})));
}

#[test]
fn acronyms_keep_their_spelling() {
    let call = dom::SetOuterHtml { node_id: 1, outer_html: "<p>".into() };
    assert_eq!(json!(call), json!({ "nodeId": 1, "outerHTML": "<p>" }));
    let header: css::CssStyleSheetHeader = serde_json::from_str(r#"{"sourceURL": "a.css"}"#).unwrap();
    assert_eq!(header.source_url, "a.css");
}

#[test]
fn a_null_value_differs_from_a_missing_one() {
    for (object, value) in
        [(json!({ "type": "object", "value": null }), Some(Value::Null)), (json!({ "type": "undefined" }), None)]
    {
        let reply: <runtime::Evaluate as Method>::Reply = serde_json::from_value(json!({ "result": object })).unwrap();
        assert_eq!((json!(reply.result), reply.result.value), (object, value));
    }
}

#[test]
fn a_raw_type_loses_no_field() {
    let cookies = json!({ "cookies": [{ "name": "a", "expires": -1, "later": true }] });
    assert_eq!(json!(serde_json::from_value::<network::GetCookiesReply>(cookies.clone()).unwrap()), cookies);
}
