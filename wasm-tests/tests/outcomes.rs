use fastrand::Rng;
use serde_json::{Value, json};
use tabroost_act::condition::judge::{Before, Judge, Observed, VerdictStatus, business};
use tabroost_act::condition::requests::Sent;
use tabroost_features::acrawl::Flow;
use tabroost_features::goal::wire::ModelReply;
use tabroost_features::observation::collections::{Extent, completeness};
use tabroost_protocol::Code;
use tabroost_protocol::args::Arg;
use tabroost_protocol::condition::Condition;
use tabroost_protocol::host_request::Api;
use wasm_bindgen_test::wasm_bindgen_test;

use crate::random::{below, pick, seeded};

fn status(condition: Value, observations: &[Observed], before: &mut [Before]) -> VerdictStatus {
    let condition = Condition::read(condition, "expect").unwrap();
    Judge { observations: observations.iter(), before: before.iter_mut(), has_left: false }
        .verdict(&condition.test)
        .status
}

fn lines(text: &str) -> [Observed; 1] {
    [Observed::Lines(text.split('|').map(str::to_owned).collect())]
}

#[wasm_bindgen_test(unsupported = test)]
fn a_text_counts_only_if_there_is_more_of_it_than_before() {
    let (paid, mut before) = (json!({ "text": { "contains": "Paid" } }), [Before { occurrences: 1 }]);
    let seen =
        ["Paid|12:01", "Paid|Paid", "Working", "Paid"].map(|text| status(paid.clone(), &lines(text), &mut before));
    assert_eq!(
        seen,
        [VerdictStatus::Inconclusive, VerdictStatus::Verified, VerdictStatus::Unmet, VerdictStatus::Verified]
    );
}

#[wasm_bindgen_test(unsupported = test)]
fn a_request_is_judged_only_if_the_write_caused_exactly_one() {
    let sent = |id: &str, url: &str, status, is_caused| Sent {
        request_id: id.into(),
        url: format!("https://shop.test{url}"),
        method: "POST".into(),
        status,
        has_ended: status > 0,
        is_caused,
        ..Sent::default()
    };
    let judged = |all: Vec<Sent>| {
        status(json!({ "request": { "url": "/pay", "status": 201 } }), &[Observed::Requests(all)], &mut [])
    };
    assert_eq!(
        judged(vec![
            sent("1", "/pay?try=1", 201, true),
            sent("2", "/pay", 500, false),
            sent("3", "/payroll", 500, true)
        ]),
        VerdictStatus::Verified
    );
    assert_eq!(judged(vec![sent("1", "/pay", 402, true)]), VerdictStatus::Unmet);
    for doubtful in
        [vec![], vec![sent("1", "/pay", 0, true)], vec![sent("1", "/pay", 201, true), sent("2", "/pay", 201, true)]]
    {
        assert_eq!(judged(doubtful), VerdictStatus::Inconclusive);
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn success_needs_the_failure_ruled_out() {
    use VerdictStatus::*;
    let all = [None, Some(Unmet), Some(Inconclusive), Some(Verified)];
    assert_eq!(
        all.map(|failure| business(Some(Verified), failure).as_str()),
        ["succeeded", "succeeded", "unknown", "unknown"]
    );
    assert_eq!(
        all.map(|success| business(success, Some(Verified)).as_str()),
        ["failed", "failed", "failed", "unknown"]
    );
}

#[wasm_bindgen_test(unsupported = test)]
fn a_malformed_condition_is_named_by_its_path() {
    let url = json!({ "url": { "contains": "a" } });
    for (condition, path) in [
        (json!({}), "expect"),
        (json!({ "url": { "contains": "a" }, "text": { "contains": "b" } }), "expect"),
        (json!({ "url": { "contains": " " } }), "expect.url"),
        (json!({ "ref": "e1", "state": "shiny" }), "expect.state"),
        (json!({ "allOf": vec![&url; 9] }), "expect.allOf"),
        (json!({ "allOf": [{ "anyOf": [{ "allOf": [url] }] }] }), "expect.allOf[0].anyOf[0].allOf"),
        (json!({ "request": { "url": "/a", "json": [{ "pointer": "status" }] } }), "expect.request.json"),
    ] {
        assert_eq!(Condition::read(condition, "expect").unwrap_err().detail("field").unwrap(), path);
    }
}

fn any_json(random: &mut Rng, words: &[&str], depth: usize) -> Value {
    match below(random, if depth == 0 { 3 } else { 8 }) {
        0 => json!(below(random, 700) as i64 - 100),
        1 => [Value::Null, true.into()][below(random, 2)].clone(),
        2 => json!(*pick(random, words)),
        3 => (0..below(random, 3)).map(|_| any_json(random, words, depth - 1)).collect(),
        _ => (0..=below(random, 2)).map(|_| (*pick(random, words), any_json(random, words, depth - 1))).collect(),
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn any_json_is_a_condition_or_a_script_or_is_refused() {
    let mut read = 0;
    let words: Vec<_> = "url text value request allOf anyOf contains equals match selector state visible json pointer"
        .split(' ')
        .collect();
    let script_words: Vec<_> =
        "type steps collect value kind literal parallel branches field_access object".split(' ').collect();
    for (_, mut random) in seeded(5000) {
        match Condition::read(any_json(&mut random, &words, 4), "expect") {
            Ok(condition) => {
                read += 1;
                assert_eq!(serde_json::from_value::<Condition>(json!(condition)).unwrap(), condition);
            }
            Err(problem) => assert_eq!(problem.code, Code::InvalidParam),
        }
        let script = json!({ "steps": [any_json(&mut random, &script_words, 4)] });
        assert!(Flow::parse(&script).err().is_none_or(|problem| problem.message.starts_with("`script.steps[0]")));
    }
    assert!(read > 0);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_stream_cut_anywhere_gives_no_call() {
    let openai = [
        json!({
            "choices": [{ "delta": { "content": "Now", "tool_calls": [{ "index": 0,
            "id": "a", "function": { "name": "pay", "arguments": "{\"n\":" } }] } }],
        }),
        json!({ "choices": [{ "delta": { "tool_calls": [{ "index": 0, "function": { "arguments": "10}" } }] } }] }),
        json!({ "choices": [{ "delta": {}, "finish_reason": "tool_calls" }] }),
    ];
    let anthropic = [
        json!({ "type": "content_block_start", "content_block": { "type": "tool_use", "id": "a", "name": "pay", "input": {} } }),
        json!({ "type": "content_block_delta", "delta": { "partial_json": "{\"n\":10}" } }),
        json!({ "type": "message_stop" }),
    ];
    for (api, events) in [(Api::OpenAi, openai), (Api::Anthropic, anthropic)] {
        let stream = events.map(|event| format!("data: {event}")).join("\r\n\r\n");
        assert_eq!(ModelReply::read(api, &stream).unwrap().calls[0].parsed(), Some(json!({ "n": 10 })));
        assert!((0..stream.len()).all(|cut| ModelReply::read(api, &stream[..cut]).is_err()));
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn an_answer_that_did_not_end_by_itself_gives_no_call() {
    let calls = json!([{ "id": "a", "function": { "name": "finish", "arguments": "" } }]);
    let block = json!({ "type": "tool_use", "id": "a", "name": "finish", "input": {} });
    let bodies = |reason: &str| {
        let events = [
            json!({ "type": "content_block_start", "content_block": block }),
            json!({ "type": "message_delta", "delta": { "stop_reason": reason } }),
            json!({ "type": "message_stop" }),
        ];
        [
            (
                Api::OpenAi,
                format!(
                    "data: {}",
                    json!({ "choices": [{ "delta": { "tool_calls": calls }, "finish_reason": reason }] })
                ),
            ),
            (
                Api::OpenAi,
                json!({ "choices": [{ "message": { "tool_calls": calls }, "finish_reason": reason }] }).to_string(),
            ),
            (Api::Anthropic, events.map(|event| format!("data: {event}\n\n")).concat()),
            (Api::Anthropic, json!({ "content": [block], "stop_reason": reason }).to_string()),
        ]
    };
    for reason in ["length", "content_filter", "max_tokens", "refusal", "model_context_window_exceeded", "SAFETY"] {
        for (api, body) in bodies(reason) {
            let answer = ModelReply::read(api, &body).unwrap();
            assert_eq!((answer.stopped_by.as_deref(), answer.calls.len()), (Some(reason), 0), "{body}");
        }
    }
    for (api, body) in ["stop", "tool_calls", "tool_use", "end_turn"].into_iter().flat_map(bodies) {
        assert_eq!(ModelReply::read(api, &body).unwrap().calls.len(), 1, "{body}");
    }
    let refusal = json!({ "choices": [{ "message": { "refusal": "No." }, "finish_reason": "stop" }] });
    assert_eq!(ModelReply::read(Api::OpenAi, &refusal.to_string()).unwrap().stopped_by.as_deref(), Some("refusal"));
}

#[wasm_bindgen_test(unsupported = test)]
fn a_list_is_complete_only_if_nothing_says_otherwise() {
    let rows = |count| Extent { declared_rows: Some(count), ..Extent::default() };
    assert_eq!(completeness(10, 1, rows(11.0), None), ("complete", Some(10)));
    assert_eq!(completeness(10, 1, rows(501.0), None), ("virtualized", Some(500)));
    assert_eq!(completeness(10, 1, rows(-1.0), None), ("lazy", None));
    assert_eq!(completeness(10, 0, Extent::default(), Some(false)), ("paginated", None));
}
