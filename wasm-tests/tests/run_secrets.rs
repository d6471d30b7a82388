use serde_json::json;
use tabroost_features::recording::run::{Log, Part, Run};
use tabroost_features::recording::secrets::{Hints, Secrets};
use wasm_bindgen_test::wasm_bindgen_test;

use crate::random;
use crate::random::{pick, seeded};

#[wasm_bindgen_test(unsupported = test)]
fn a_field_is_secret_by_its_label_or_its_value() {
    let cases = [
        ("Card number", "1", true),
        ("CVV", "123", true),
        ("Verification code", "1", true),
        ("apiKey", "k", true),
        ("Reference", "4242 4242 4242 4242", true),
        ("Reference", "4242 4242 4242 4241", false),
        ("Kennwort", "geheim", true),
        ("License key", "k", true),
        ("PIN", "1", true),
        ("Author", "Ada", false),
        ("Shipping", "Post", false),
        ("Postal code", "0150", false),
        ("Card title", "Plan", false),
    ];
    for (label, value, is_secret) in cases {
        assert_eq!(Hints { names: vec![label.to_owned()], ..Hints::default() }.is_secret(value), is_secret, "{label}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_typed_secret_is_found_however_it_is_escaped() {
    let escapes: [fn(char) -> String; 4] = [
        String::from,
        |letter| letter.to_string().bytes().map(|byte| format!("%{byte:02x}")).collect(),
        |letter| letter.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04X}")).collect(),
        |letter| format!("&#{};", u32::from(letter)),
    ];
    for (seed, mut rng) in seeded(300) {
        let secret = format!("open{}sesame", random::text(&mut rng, 6).replace('\\', "/"));
        let mut secrets = Secrets::default();
        secrets.learn_typed(&secret, "");
        let spelt: String = secret.chars().map(|letter| pick(&mut rng, &escapes)(letter)).collect();
        assert_eq!(secrets.text(&format!("é<{spelt}>%")), "é<[REDACTED]>%", "seed {seed}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_short_secret_leaves_longer_numbers_and_its_own_beginnings_alone() {
    let mut secrets = Secrets::default();
    secrets.learn_typed("123", "12");
    secrets.learn_typed("1234", "123");
    assert_eq!(
        secrets.body(r#"{"a":1234,"b":123,"c":"no. 912345, 1234"}"#, ""),
        r#"{"a":"[REDACTED]","b":123,"c":"no. 912345, [REDACTED]"}"#
    );
}

#[wasm_bindgen_test(unsupported = test)]
fn what_headers_and_addresses_give_away_is_swept_from_what_came_before() {
    let mut run = Run {
        logs: vec![Log { text: "got plain-grant, crumbs and x9y8z7w6".to_owned(), ..Log::default() }],
        ..Run::default()
    };
    let mut secrets = Secrets::default();
    let headers = secrets
        .headers(&json!({ "Authorization": "Bearer plain-grant", "Cookie": "a=crumbs; lang=en", "Accept": "*/*" }));
    assert_eq!(
        json!(headers),
        json!({ "Authorization": "Bearer [REDACTED]", "Cookie": "a=[REDACTED]; lang=[REDACTED]", "Accept": "*/*" })
    );
    assert_eq!(
        secrets.url("https://ada:pw@shop.test/a?page=2#code=x9y8z7w6"),
        "https://shop.test/a?page=2#code=[REDACTED]"
    );
    assert_eq!(secrets.sweep(&mut run), [Part::Log(0)]);
    assert_eq!(run.logs[0].text, "got [REDACTED], [REDACTED] and [REDACTED]");
}
