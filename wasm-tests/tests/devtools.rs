//! The judgement behind the DevTools commands.

use serde_json::{Value, json};
use tabroost_call::artifact::plain_name;
use tabroost_features::devtools::confine::{active_content, check_raw};
use tabroost_features::devtools::semantic::Query;
use tabroost_features::devtools::trace::Trace;
use tabroost_features::devtools::{cookies, coverage, fonts, generalise, har, ocr, vitals};
use tabroost_page::tab::intercept::Rules;
use tabroost_protocol::args::Arg;
use wasm_bindgen_test::wasm_bindgen_test;

use crate::random;

#[wasm_bindgen_test(unsupported = test)]
fn the_newest_rule_that_matches_decides() {
    let mut rules = Rules::default();
    let mut add = |rule| rules.add(Arg::read(json!([rule]), "patterns").unwrap(), &|_, field| field.to_owned());
    add(json!({ "urlPattern": "https://a.test/*", "action": "block" })).unwrap();
    add(json!({ "urlPattern": "/api?x", "action": "mock", "method": "POST" })).unwrap();
    assert!(add(json!({ "urlPattern": "*", "action": "modify" })).is_err());
    for (method, url, expected) in [
        ("POST", "https://a.test/api?x=1", "Fetch.fulfillRequest"),
        ("POST", "https://a.test/api/x", "Fetch.failRequest"),
        ("GET", "https://a.test/api?x=1", "Fetch.failRequest"),
        ("GET", "https://b.test/?https://a.test/", "Fetch.continueRequest"),
    ] {
        let paused = serde_json::from_value(json!({ "request": { "method": method, "url": url } })).unwrap();
        assert_eq!(rules.answer(&paused).call.method, expected, "{method} {url}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_site_never_extends_to_a_public_suffix() {
    let domains = ["www.gov.uk", "tax.gov.uk", ".shop.co.uk", "api.shop.co.uk", "myshop.co.uk", "0.1", "127.0.0.1"];
    let all = domains.map(|domain| json!({ "domain": domain }));
    let own = |host| cookies::of_site(&all, host).into_iter().map(|cookie| cookie["domain"].clone()).collect::<Value>();
    assert_eq!(own("www.gov.uk"), json!(["www.gov.uk"]));
    assert_eq!(own("www.shop.co.uk"), json!([".shop.co.uk", "api.shop.co.uk"]));
    assert_eq!(own("127.0.0.1"), json!(["127.0.0.1"]));
}

#[wasm_bindgen_test(unsupported = test)]
fn nested_ranges_count_as_painting_them_in_turn_does() {
    fn nest(rng: &mut random::Rng, mut at: u64, end: u64, depth: u32, ranges: &mut Vec<coverage::Range>) {
        while at < end && depth > 0 && rng.u32(..4) > 0 {
            let start = rng.u64(at..end);
            at = rng.u64(start + 1..=end);
            ranges.push((start, at, rng.bool()));
            nest(rng, start, at, depth - 1, ranges);
        }
    }
    for (seed, mut rng) in random::seeded(300) {
        let (mut ranges, mut painted) = (Vec::new(), [false; 100]);
        nest(&mut rng, 0, 100, 4, &mut ranges);
        ranges.iter().for_each(|(start, end, is_used)| painted[*start as usize..*end as usize].fill(*is_used));
        assert_eq!(coverage::used_length(ranges), painted.iter().filter(|used| **used).count() as u64, "seed {seed}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn only_style_rules_are_counted() {
    let css = r#"@import "a{"; /* b{} */ a { content: "\"{"; & b {} } @media print { c {} } @keyframes k { from {} } @font-face {}"#;
    assert_eq!(coverage::count_rules(css), 3);
}

#[wasm_bindgen_test(unsupported = test)]
fn vitals_follow_their_definitions() {
    assert_eq!(vitals::cls(&[(0.0, 0.25), (900.0, 0.25), (1900.0, 0.375)]), 0.5);
    let steady: Vec<_> = (0..20).map(|step| (f64::from(step) * 500.0, 0.125)).collect();
    assert_eq!(vitals::cls(&steady), 1.25);
    let events = [(1, 40.0), (1, 300.0), (2, 200.0), (3, 24.0)];
    assert_eq!([3, 50, 500].map(|count| vitals::inp(&events, count)), [Some(300.0), Some(200.0), Some(24.0)]);
    let (hidden, gaps) =
        vitals::of_page(&serde_json::from_value(json!({ "hiddenAt": 0, "fcp": 9000, "lcp": 9000 })).unwrap());
    assert_eq!((&hidden["lcp"], &hidden["cls"], gaps.as_object().unwrap().len()), (&Value::Null, &Value::Null, 5));
}

#[wasm_bindgen_test(unsupported = test)]
fn the_phases_of_a_request_add_up() {
    let marks = json!({
        "requestTime": 10.002, "dnsStart": 1, "dnsEnd": 3, "connectStart": 3, "connectEnd": 9, "sslStart": 5, "sslEnd": 9,
        "sendStart": 9, "sendEnd": 10, "receiveHeadersEnd": 30,
    });
    let phases = json!({ "blocked": 3, "dns": 2, "connect": 6, "ssl": 4, "send": 1, "wait": 20, "receive": 8 });
    assert_eq!(har::timings(&marks, 10.0, 40.0), phases);
    assert_eq!(har::timings(&Value::Null, 10.0, 5.0)["dns"], -1);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_trace_without_a_load_says_so_and_counts_only_the_main_thread() {
    let mut trace = Trace::new("TOP", "https://a.test/");
    let added = [
        r#"{"args":{"name":"CrRendererMain"},"name":"thread_name","ph":"M","pid":1,"tid":1,"ts":0},"#,
        r#"{"args":{},"dur":80000,"name":"RunTask","ph":"X","pid":1,"tid":2,"ts":1000},"#,
        r#"{"args":{"frame":"TOP"},"name":"Layout","ph":"X","pid":1,"tid":1,"ts":2000},"#,
        r#"{"args":{},"dur":70000,"name":"RunTask","ph":"X","pid":1,"tid":1,"ts":3000}],"metadata":{}}"#,
    ]
    .map(|line| trace.read_line(line).contains("TracingStartedInBrowser"));
    assert_eq!(added, [false, false, true, false]);
    let summary = trace.summary();
    assert_eq!(
        summary["longTasks"],
        json!({ "count": 1, "blockingMs": 20, "longest": [{ "startMs": 2, "durationMs": 70 }] })
    );
    assert!(summary["lcp"].is_null() && summary["gaps"]["lcp"].is_string());
}

#[wasm_bindgen_test(unsupported = test)]
fn markup_that_can_run_code_is_told_from_markup_that_cannot() {
    let active = [
        "<SCRIPT>1</SCRIPT>",
        "<svg/onload=1>",
        "<img alt='>' onerror = 1>",
        "<a href=' java\nscript:1'>",
        "<a href='j&#97;vascript:1'>",
    ];
    assert!(active.iter().all(|html| active_content(html).is_some()));
    assert!(
        ["<p>only one = 1</p>", "<scripture>", "<a href='/?a=1&amp;b'>&lt;script&gt;</a>"]
            .iter()
            .all(|html| active_content(html).is_none())
    );
}

#[wasm_bindgen_test(unsupported = test)]
fn raw_commands_stay_within_their_tab() {
    let allows = |method: &&str| check_raw(method, &json!({})).is_ok();
    assert!(["DOM.getDocument", "Page.getFrameTree"].iter().all(allows));
    let refused = [
        "Storage.getCookies",
        "Page.getCookies",
        "Network.loadNetworkResource",
        "IO.read",
        "DOM",
        "Page.navigate",
        "DOM.getFileInfo",
    ];
    assert!(!refused.iter().any(allows));
}

#[wasm_bindgen_test(unsupported = test)]
fn small_readings() {
    assert_eq!(generalise(&["/a[1]/b[1]/c[1]", "/a[1]/b[3]/c[1]"]).as_deref(), Some("/a[1]/b/c[1]"));
    assert_eq!([generalise(&["/a[1]/b[1]", "/a[2]/b[2]"]), generalise(&["/a[1]", "/b[1]"])], [None, None]);
    let rule =
        fonts::rule(&json!({ "src": "local(X), url(\"//fonts.gstatic.com/x.woff2\")", "base": "https://a.test/" }));
    assert_eq!([&rule["provider"], &rule["format"]], ["google", "woff2"]);
    let read =
        ocr::read("5\t1\t1\t1\t1\t1\t10\t20\t30\t10\t90\tPay\r\n5\t1\t1\t1\t1\t2\t50\t18\t30\t10\t70\t42\r\n", 2.0);
    let bounds = json!({ "x": 5, "y": 9, "width": 35, "height": 6 });
    assert_eq!(read["regions"], json!([{ "text": "Pay 42", "confidence": 0.8, "bounds": bounds }]));
}

#[wasm_bindgen_test(unsupported = test)]
fn any_text_is_read_without_a_panic() {
    for (seed, mut rng) in random::seeded(200) {
        let (text, other) = (random::text(&mut rng, 30), random::text(&mut rng, 30));
        assert!(coverage::count_rules(&text) <= text.matches('{').count(), "seed {seed}");
        assert_eq!(ocr::read(&text, 1.0)["regionCount"], 0, "seed {seed}");
        assert_eq!(Trace::new("TOP", "").read_line(&text), "", "seed {seed}");
        assert!((0.0..=1.0).contains(&Query::new(&text).score(&other).0), "seed {seed}");
        let name = plain_name(&format!("../{text}.."));
        assert!(!name.is_empty() && !name.contains("..") && !name.ends_with('.') && name.is_ascii(), "seed {seed}");
    }
}
