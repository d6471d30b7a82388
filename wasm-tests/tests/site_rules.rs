use serde_json::json;
use tabroost_privacy::site_rules::{Access, EffectiveRules};
use tabroost_protocol::policy::Policy;
use tabroost_protocol::sites::{Pattern, Site};
use tabroost_protocol::{Effect, catalog};
use wasm_bindgen_test::wasm_bindgen_test;

fn site_rules(rules: serde_json::Value) -> EffectiveRules {
    EffectiveRules { rules: serde_json::from_value(rules).unwrap(), ..EffectiveRules::default() }
}

#[wasm_bindgen_test(unsupported = test)]
fn an_entry_covers_its_sites_however_they_are_spelt_and_no_others() {
    for (entry, covered, others) in [
        (
            "bank.example",
            "https://BANK.example./x http://me@bank.example:81 blob:https://bank.example/1 https://%62ank.example https://www.bank.example",
            "https://foodbank.example https://bank.example.evil.test https://bank.example@evil.test https://a.test/bank.example",
        ),
        ("*.Bank.example", "https://bank.example http://a.b.bank.example", "https://mybank.example"),
        ("https://bank.example/", "https://bank.example:443/a", "http://bank.example https://bank.example:8443"),
        ("http://localhost:*", "http://localhost http://localhost:3000", "https://localhost"),
        ("127.0.0.1:81", "http://127.1:81 https://2130706433:81", "http://127.0.0.1:8181"),
        ("[::1]", "http://[0::1]:3000", "http://[::2]"),
        ("http://*", "http://a.test http://a.test:81", "https://a.test"),
        ("*", "http://a.test", "about:blank data:text/plain,a"),
    ] {
        let site_rules = site_rules(json!([{ "deny": [entry] }]));
        covered.split(' ').for_each(|url| assert_eq!(site_rules.access(url), Access::Denied, "{entry} {url}"));
        others.split(' ').for_each(|url| assert_eq!(site_rules.access(url), Access::Full, "{entry} {url}"));
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_list_that_restricts_covers_subdomains_and_allow_does_not() {
    for (list, access) in [
        ("deny", Access::Denied),
        ("ask", Access::Unapproved),
        ("readOnly", Access::ReadOnly),
        ("allow", Access::Unlisted),
    ] {
        assert_eq!(
            site_rules(json!([{ list: ["bank.example"] }])).access("https://a.www.bank.example/"),
            access,
            "{list}"
        );
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn an_entrys_expression_fits_the_addresses_that_it_covers() {
    let entries =
        "a.test *.a.test https://a.test a.test:443 a.test:81 http://a.test:* *a.test a*.test [::1] 10.0.* http://* *";
    let hosts =
        "a.test a.test. www.a.test ba.test ab.test a.test.b.test axtest [::1] 10.0.0.1 a.test@b.test b.test@a.test";
    for pattern in entries.split(' ').map(|entry| Pattern::parse(entry).unwrap()) {
        let regex = regex_lite::Regex::new(&pattern.regex()).unwrap();
        for (scheme, port) in [("http", ""), ("https", ""), ("http", ":443"), ("https", ":81")] {
            for url in
                hosts.split(' ').map(|host| url::Url::parse(&format!("{scheme}://{host}{port}/a.test/")).unwrap())
            {
                let site = Site { scheme, host: url.host_str().unwrap(), port: url.port_or_known_default().unwrap() };
                assert_eq!(regex.is_match(url.as_str()), pattern.covers(site), "{regex} {url}");
            }
        }
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_denied_sites_sockets_have_its_scheme_and_port() {
    for (entry, sockets) in [
        ("a.test", "ws://*.a.test{.}?:*/* ws://a.test{.}?:*/* wss://*.a.test{.}?:*/* wss://a.test{.}?:*/*"),
        ("https://*.a.test", "wss://*.a.test{.}?/* wss://a.test{.}?/*"),
        ("10.0.0.1:443", "ws://10.0.0.1{.}?:443/* wss://10.0.0.1{.}?/*"),
        ("http://[::1]:*", r"ws://[\:\:1]:*/*"),
    ] {
        assert_eq!(site_rules(json!([{ "deny": [entry] }])).denied_sockets().collect::<Vec<_>>().join(" "), sockets);
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn the_stricter_rule_wins_and_an_approval_lifts_only_the_question() {
    let mut site_rules = site_rules(json!([
        { "allow": ["*.test"], "ask": ["ask.test", "both.test", "no.test"], "readOnly": ["both.test"] },
        { "allow": ["*"], "deny": ["no.test"] },
    ]));
    let judge = |site_rules: &EffectiveRules| {
        ["a.test", "ask.test", "both.test", "no.test", "a.example"]
            .map(|host| site_rules.access(&format!("https://{host}/")))
    };
    assert_eq!(
        judge(&site_rules),
        [Access::Full, Access::Unapproved, Access::Unapproved, Access::Denied, Access::Unlisted]
    );
    site_rules.approved = ["ask", "both", "no"].map(|name| format!("https://{name}.test")).into();
    assert_eq!(judge(&site_rules), [Access::Full, Access::Full, Access::ReadOnly, Access::Denied, Access::Unlisted]);
}

#[wasm_bindgen_test(unsupported = test)]
fn files_open_only_inside_the_folders_that_were_added() {
    assert_eq!(EffectiveRules::default().access("file:///docs/a.html"), Access::Denied);
    let site_rules = EffectiveRules { file_folders: vec!["/my docs".to_owned()], ..EffectiveRules::default() };
    assert_eq!(site_rules.access("file:///my docs/a/b.html"), Access::Full);
    for path in
        ["/my docs2/a", "/my docs/../a", "/my docs/.ssh/id", "/my docs/%2Essh/id", "/my docs/a%2F..", "host/my docs/a"]
    {
        assert_eq!(site_rules.access(&format!("file://{path}")), Access::Denied, "{path}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_rule_that_could_never_match_is_refused() {
    assert!(Policy::parse(r#"{"sites": {"deny": ["a.test"]}}"#).is_ok());
    for entry in ["", "a.test/admin", "ftp://a.test", ".a.test", "a b", "a.test:x", "bänk.test", "https://"] {
        let text = json!({ "sites": { "deny": [entry] } }).to_string();
        assert!(Policy::parse(&text).unwrap_err().contains("under `deny`"), "{entry}");
    }
    for text in [r#"{"sites": {"readonly": []}}"#, r#"{"sites": {}, "deny": []}"#, r#"{"sites": {}, "source": {}}"#] {
        assert!(Policy::parse(text).is_err(), "{text}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn read_only_leaves_no_input_but_moving_about() {
    let mut policy = Policy::default();
    policy.source.read_only = true;
    let left = catalog().iter().filter(|spec| spec.effect == Effect::Input && policy.check(spec.name).is_ok());
    let mut left: Vec<_> = left.map(|spec| spec.name.trim_start_matches("browser_")).collect();
    left.sort_unstable();
    assert_eq!(left.join(" "), "go_back go_forward navigate reload request_handover scroll scroll_capture");
    for command in ["browser_evaluate", "send_cdp", "add_init_script", "browser_intercept", "replay_request"] {
        assert!(policy.check(command).is_err(), "{command}");
    }
}
