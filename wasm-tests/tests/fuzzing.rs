//! Seeded fuzzing of the parsers: sound input is damaged at random, and must be refused or read, never panic.
//! `FUZZ_CASES=1000000 cargo test -p tabroost-wasm-tests fuzzing` runs more of it.

use serde_json::{Value, json};
use tabroost_features::backup;
use tabroost_features::export::import::import;
use tabroost_features::export::{playwright, recorder, skill};
use tabroost_features::routine::Routine;
use tabroost_features::site::robots::Robots;
use tabroost_features::site::sitemap;
use tabroost_privacy::redact;
use tabroost_protocol::args::Arg;
use tabroost_protocol::condition::Condition;
use tabroost_protocol::policy::Policy;
use tabroost_protocol::wire::{Envelope, Request};
use wasm_bindgen_test::wasm_bindgen_test;

use crate::random;
use crate::random::{Rng, below, pick, seeded};

const CASES: u64 = 500;
const PIECES: &[&str] = &[
    "*",
    "$",
    "%",
    "%2",
    "%FF",
    "%e9",
    "&",
    "&#",
    "&#x110000;",
    ";",
    "<",
    ">",
    "</",
    "/>",
    "<!--",
    "]]>",
    "{{",
    "}}",
    "{{a}}",
    "://",
    "/",
    "?",
    "#",
    "=",
    "@",
    ".",
    ",",
    "'",
    "`",
    "+",
    "\\u",
    "\\\"",
    "\r",
    "\u{feff}",
    "\u{a0}",
    "\u{2028}",
    "İ",
    "ß",
    "-1",
    "1e999",
];

/// Runs `check` on damaged copies of the samples. A panic in it is reported with its input.
fn fuzz<T: std::fmt::Debug>(samples: &[T], damage: fn(&mut Rng, &T, &T) -> T, check: impl Fn(&T)) {
    struct Culprit<'a, T: std::fmt::Debug>(u64, &'a T);
    impl<T: std::fmt::Debug> Drop for Culprit<'_, T> {
        fn drop(&mut self) {
            if std::thread::panicking() {
                eprintln!("seed {}: {:?}", self.0, self.1);
            }
        }
    }
    samples.iter().for_each(&check);
    let cases = std::env::var("FUZZ_CASES").map_or(CASES, |cases| cases.parse().expect("FUZZ_CASES is a number"));
    for (seed, mut rng) in seeded(cases) {
        let (sample, donor) = (pick(&mut rng, samples), pick(&mut rng, samples));
        let mut input = damage(&mut rng, sample, donor);
        while rng.bool() {
            input = damage(&mut rng, &input, donor);
        }
        let _culprit = Culprit(seed, &input);
        check(&input);
    }
}

/// The text before, in and after a random stretch.
fn cut<'a>(rng: &mut Rng, text: &'a str) -> [&'a str; 3] {
    let start = text.floor_char_boundary(below(rng, text.len() + 1));
    let longest = *pick(rng, &[1, 2, 12, 200]);
    let end = text.floor_char_boundary(start + below(rng, longest));
    [&text[..start], &text[start..end], &text[end..]]
}

fn damaged(rng: &mut Rng, text: &str, donor: &str) -> String {
    let [before, stretch, after] = cut(rng, text);
    let middle = match below(rng, 6) {
        0 => return before.to_owned(),
        1 => stretch.repeat(below(rng, 4)),
        2 => cut(rng, donor)[1].to_owned(),
        3 => random::text(rng, 3),
        _ => (*pick(rng, PIECES)).to_owned(),
    };
    [before, &middle, after].concat()
}

fn fuzz_text(samples: &[&str], check: impl Fn(&str)) {
    let samples: Vec<_> = samples.iter().map(|sample| (*sample).to_owned()).collect();
    fuzz(&samples, |rng, text, donor| damaged(rng, text, donor), |text| check(text));
}

fn any_part<'a>(rng: &mut Rng, value: &'a mut Value) -> &'a mut Value {
    let length = value.as_array().map(Vec::len).or(value.as_object().map(|fields| fields.len())).unwrap_or(0);
    if length == 0 || below(rng, 8) == 0 {
        return value;
    }
    let at = below(rng, length);
    match value {
        Value::Array(items) => any_part(rng, &mut items[at]),
        value => any_part(rng, value.as_object_mut().and_then(|fields| fields.values_mut().nth(at)).unwrap()),
    }
}

/// Stays JSON, so that it gets past the first check.
fn damaged_json(rng: &mut Rng, value: &Value, donor: &Value) -> Value {
    let (mut whole, graft) = (value.clone(), any_part(rng, &mut donor.clone()).take());
    match (any_part(rng, &mut whole), below(rng, 4)) {
        (Value::String(text), 0..3) => *text = damaged(rng, text, &graft.to_string()),
        (Value::Array(items), 0) => items.push(graft),
        (Value::Object(fields), 0) => fields.retain(|_, _| below(rng, 4) > 0),
        (Value::Object(fields), 1) => fields.extend(graft.as_object().cloned().unwrap_or_default()),
        (part, 2) => *part = graft,
        (part, _) => *part = random::json(rng, 2),
    }
    whole
}

fn conditions() -> [Value; 3] {
    [
        json!({ "allOf": [{ "text": { "contains": "Paid" } },
            { "anyOf": [{ "url": { "equals": "https://a.test/" } }, { "ref": "e1", "state": "visible" }] }] }),
        json!({ "request": { "url": "/pay", "method": "POST", "status": 201, "json": [{ "pointer": "/a/0", "equals": 1 }] } }),
        json!({ "anyOf": [{ "selector": "#a", "state": { "checked": true } }, { "value": { "selector": "input", "match": { "equals": 7 } } }] }),
    ]
}

#[wasm_bindgen_test(unsupported = test)]
fn a_condition_that_is_read_can_be_stored_and_read_again() {
    assert!(conditions().into_iter().all(|given| Condition::read(given, "expect").is_ok()));
    fuzz(&conditions(), damaged_json, |given| match Condition::read(given.clone(), "expect") {
        Ok(condition) => {
            assert!(!condition.test.leaves().is_empty());
            assert_eq!(serde_json::from_value::<Condition>(json!(condition)).unwrap(), condition);
        }
        Err(problem) => assert!(problem.message.contains("`expect"), "{problem}"),
    });
}

#[wasm_bindgen_test(unsupported = test)]
fn a_policy_that_is_read_denies_what_it_lists() {
    let sample = json!({ "version": 1, "default": "deny", "allow": ["browser_*", "list_tabs"], "deny": ["browser_evaluate", "get_*"] });
    let check = |text: &str| {
        let Ok(policy) = Policy::parse(text) else { return };
        assert!(policy.deny.iter().all(|entry| policy.check(&entry.replace('*', "x")).is_err()));
        assert_eq!(Policy::parse(&json!(policy).to_string()), Ok(policy));
    };
    fuzz_text(&[&sample.to_string()], check);
    fuzz(&[sample], damaged_json, |given| check(&given.to_string()));
}

#[wasm_bindgen_test(unsupported = test)]
fn a_routine_that_is_imported_can_be_stored_and_exported() {
    let flow = json!({ "title": "Order", "steps": [
        { "type": "setViewport", "width": 800, "height": 600 },
        { "type": "navigate", "url": "https://a.test/", "assertedEvents": [{ "type": "navigation", "url": "https://a.test/" }] },
        { "type": "change", "value": "Ada", "selectors": [["aria/Name[role=\"textbox\"]"], ["#name"], ["xpath///input"]] },
        { "type": "keyDown", "key": "Control" }, { "type": "keyDown", "key": "a" }, { "type": "keyUp", "key": "Control" },
        { "type": "click", "button": "primary", "target": "main", "selectors": [["text/Pay"], ["pierce/#pay"], ["x-shop", "button"]] },
        { "type": "waitForElement", "selectors": ["#done"] }, { "type": "waitForExpression", "expression": "paid" },
    ] });
    let samples = [flow, serde_json::from_str(include_str!("../fixtures/v1/routine.json")).unwrap()];
    assert!(samples.iter().all(|sample| import(sample.clone(), "task").is_ok()));
    fuzz(&samples, damaged_json, |given| {
        let Ok((routine, _)) = import(given.clone(), "task") else { return };
        assert_eq!(Routine::parse(json!(routine), "task").unwrap(), routine);
        assert!(serde_json::from_str::<Value>(&recorder::export(&routine).content).is_ok());
        assert!(!playwright::export(&routine).content.is_empty() && !skill::of_routine(&routine).content.is_empty());
    });
}

#[wasm_bindgen_test(unsupported = test)]
fn a_backup_is_read_whole_or_refused() {
    let sample: Value = serde_json::from_str(include_str!("../fixtures/v1/backup.json")).unwrap();
    fuzz(&[sample], damaged_json, |given| match backup::read(given) {
        Ok(documents) => assert_eq!(documents.len(), given["documents"].as_object().unwrap().len()),
        Err(problem) => assert!(problem.message.starts_with("Nothing was restored"), "{problem}"),
    });
}

#[wasm_bindgen_test(unsupported = test)]
fn a_message_that_is_read_can_be_written_again() {
    let samples = [
        json!({ "conn": 1, "message": { "hello": { "client": "a", "named": false, "settings": { "maxOutput": 5, "policy": { "default": "allow" } } } } }),
        json!({ "conn": 1, "message": { "call": { "id": 1, "command": "list_tabs", "args": { "a": [1] }, "format": "json" } } }),
        json!({ "conn": 1, "message": { "lent": { "id": 1, "result": { "Err": { "code": "not_found", "message": "No." } } } } }),
    ];
    let read = |given: &Value| serde_json::from_str::<Envelope<Request>>(&given.to_string()).map(|read| json!(read));
    assert!(samples.iter().all(|sample| read(sample).is_ok()));
    fuzz(&samples, damaged_json, |given| {
        read(given).iter().for_each(|written| assert_eq!(read(written).unwrap(), *written));
    });
}

#[wasm_bindgen_test(unsupported = test)]
fn robots_txt_is_read_alike_with_any_line_ending() {
    let sample = "\u{feff}# Rules\nUser-agent: *\nUser-Agent: tabroost/1.0\nDisallow: /a*b$ # no\nAllow: /a/%7Eé?x=\n\
        Crawl-delay: 1.5\n\nSitemap: https://a.test/s.xml\nuser-agent: other\ndisallow: /";
    fuzz_text(&[sample], |text| {
        let robots = Robots::parse(text);
        assert_eq!(robots.groups, Robots::parse(&text.replace('\n', "\r\n")).groups);
        let group = robots.group_for("tabroost");
        assert!(group.crawl_delay.is_none_or(|delay| delay.is_finite() && delay >= 0.0));
        assert!(group.rule_for("/robots.txt").is_none());
        for rule in group.rules.iter().filter(|rule| !rule.path.contains(['*', '$']) && rule.path != "/robots.txt") {
            assert!(group.rule_for(&rule.path).is_some(), "{rule:?} does not match its own path");
        }
    });
}

#[wasm_bindgen_test(unsupported = test)]
fn a_sitemap_gives_only_addresses() {
    let samples = [
        "<?xml version=\"1.0\"?><!-- a --><urlset xmlns=\"x\"><url><loc>https://a.test/?a=1&amp;b=&#xe9;</loc>\
         <lastmod>2030</lastmod><image:loc>https://a.test/i</image:loc></url><url><loc><![CDATA[https://a.test/b]]></loc></url></urlset>",
        "<s:sitemapindex><s:sitemap><s:loc>https://a.test/s.xml</s:loc></s:sitemap></s:sitemapindex>",
        "https://a.test/\r\nhttps://a.test/b\n",
    ];
    fuzz_text(&samples, |text| {
        for url in sitemap::parse(text).into_iter().flat_map(|sitemap| sitemap.urls) {
            assert!(url.starts_with("http") && url == url.trim() && !url.contains(['\n', '\r', '<']), "{url:?}");
        }
    });
}

#[wasm_bindgen_test(unsupported = test)]
fn the_redactor_hides_a_secret_whatever_stands_before_it_and_keeps_json_whole() {
    let key = ["ghp", "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"].join("_");
    let samples = [
        "GET https://ada:hunter22@a.test/?token=abc123def456&q=é#access_token=x9y8z7w6v5 Authorization: Bearer a1b2c3d4e5f6g7h8",
        r#"{"password": "hunter\"2", "body": "{\"api_key\":\"k1k2k3k4k5k6\"}", "card": "4242 4242 4242 4242"}"#,
        "Cookie: sid=0a1b2c3d4e5f6a7b; theme=dark\nSet-Cookie: a=b; Path=/\npassword=p%40ss <input name=\"csrf\" value=\"t0k3nt0k3n\">",
        "-----BEGIN PRIVATE KEY-----\nMIIB\n-----END PRIVATE KEY----- eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2lnbmF0dXJl",
    ];
    fuzz_text(&samples, |text| {
        assert!(!redact::text(&format!("{text}\n {key}")).contains(&key));
        let quoted = json!({ "note": text }).to_string();
        let clean = redact::text(&quoted);
        // Nothing tells where a private key or a value in single quotes ends if it is cut short, so all the rest goes.
        let may_be_open = text.contains('\'') || text.contains("-----BEGIN");
        assert!(may_be_open || serde_json::from_str::<Value>(&clean).is_ok(), "{clean}");
    });
    fuzz(
        &[
            json!({ "headers": [["authorization", "Bearer a1b2c3d4e5"]], "cookies": [{ "name": "sid", "value": samples[0] }] }),
        ],
        damaged_json,
        |given| {
            let mut value = json!([given, { "password": "hunter22" }]);
            redact::json(&mut value);
            assert_eq!(value[1]["password"], redact::REDACTED);
        },
    );
}

#[wasm_bindgen_test(unsupported = test)]
fn found_by_fuzzing_a_sitemap_whose_lines_end_in_carriage_returns() {
    assert_eq!(
        sitemap::parse("https://a.test/\rhttps://a.test/b\r").unwrap().urls,
        ["https://a.test/", "https://a.test/b"]
    );
}

#[wasm_bindgen_test(unsupported = test)]
fn found_by_fuzzing_secrets_that_end_with_the_string_around_them() {
    for (text, clean) in [
        (r#"{"password": "hunter2"#, r#"{"password": "[REDACTED]"#),
        ("Password:", "Password:"),
        ("?token=", "?token="),
    ] {
        assert_eq!(redact::text(&json!([{ "note": text }]).to_string()), json!([{ "note": clean }]).to_string());
    }
}
