use std::rc::Rc;

use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use futures::FutureExt;
use serde_json::{Value, json};
use tabroost_base::store::{Memory, Store, Write};
use tabroost_privacy::sealed_store::SealedStore;
use tabroost_privacy::vault::Vault;
use tabroost_privacy::vault::seen::{Kind, Seen};
use tabroost_privacy::{placeholders, write_back};
use tabroost_protocol::secrets::Secret;
use wasm_bindgen_test::wasm_bindgen_test;

use crate::random::{below, pick, seeded};

fn vault(value: &str) -> Vault {
    let vault = Vault::default();
    vault.set(vec![Secret { name: "a".to_owned(), origins: Vec::new(), value: Some(value.to_owned()) }]);
    vault
}

#[wasm_bindgen_test(unsupported = test)]
fn a_value_is_masked_in_each_encoding_wherever_it_starts() {
    let letters: Vec<char> = "abXY09 \"\\%&+/<>?é😀".chars().collect();
    for (seed, mut rng) in seeded(300) {
        let value: String = (0..8 + below(&mut rng, 12)).map(|_| *pick(&mut rng, &letters)).collect();
        let (vault, whole) = (vault(&value), format!("{}{value}~", "~".repeat(seed as usize % 4)));
        let escape = |text: &str| text.bytes().map(|byte| format!("%{byte:02X}")).collect::<String>();
        for text in [
            json!(whole).to_string(),
            json!(json!(whole).to_string()).to_string(),
            escape(&whole),
            whole.replace('&', "&amp;").replace('<', "&lt;"),
            whole.bytes().map(|byte| format!("{byte:02x}")).collect(),
            BASE64_STANDARD.encode(&whole),
            BASE64_URL_SAFE_NO_PAD.encode(&whole),
            escape(&BASE64_STANDARD.encode(&whole)),
            whole.clone(),
        ] {
            assert!(vault.masked(&text).contains("[REDACTED]"), "seed {seed}: {value:?} in {text}");
        }
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_value_that_was_cut_short_or_removed_stays_masked_and_a_body_stays_base64() {
    let vault = vault("correct horse");
    vault.set(Vec::new());
    assert_eq!(vault.masked("is correct ho… or cor… or correct"), "is [REDACTED]… or cor… or correct");
    let body = |bytes: &[u8]| json!({ "base64Encoded": true, "body": BASE64_STANDARD.encode(bytes) });
    let mut reply = body(b"\xff correct horse");
    vault.mask_json(&mut reply);
    assert_eq!(reply, body(b"\xff *************"));
}

fn done<T>(work: impl Future<Output = T>) -> T {
    work.now_or_never().unwrap()
}

#[wasm_bindgen_test(unsupported = test)]
fn a_document_with_a_secret_is_stored_unreadably_and_outlasts_the_secret() {
    let disk = Rc::new(Memory::default());
    let open = |vault| done(SealedStore::open(disk.clone(), Rc::new(vault), Box::new(|| 7)));
    let record = json!({ "status": "active", "url": "https://a.test/active" });
    let writes = vec![Write::put("monitor/a", &record), Write::put("monitor/b", &json!({ "plain": 1 }))];
    done(open(vault("active")).write(writes)).unwrap();
    let stored = format!("{:?}", done(disk.list("")).unwrap());
    assert!(!stored.contains("active") && stored.contains("plain"), "{stored}");
    assert_eq!(done(open(Vault::default()).get("monitor/a")).unwrap(), Some(record.to_string()));
}

#[wasm_bindgen_test(unsupported = test)]
fn a_backup_names_its_secrets_and_is_restored_only_with_the_same() {
    let documents = json!({ "routine/a": { "url": "https://a.test/?q=ad%20min", "text": "AD MIN, ad min" } });
    let mut taken = json!({ "backup": { "documents": documents } });
    placeholders::take_out(&vault("ad min"), &mut taken);
    assert!(!taken.to_string().to_lowercase().contains("min"), "{taken}");
    for other in [Vault::default(), vault("root")] {
        let refusal = placeholders::put_back(&other, &mut taken["backup"].clone()).unwrap_err();
        assert!(refusal.message.contains("needs the secret \"a\""));
    }
    placeholders::put_back(&vault("ad min"), &mut taken["backup"]).unwrap();
    assert_eq!(taken["backup"]["documents"], documents);
}

#[wasm_bindgen_test(unsupported = test)]
fn what_a_page_held_is_masked_but_not_the_addresses_and_names_that_share_its_letters() {
    let seen = Seen::default();
    for typed in ["Wint", "Winterthur", "Winterthur7"].windows(2) {
        seen.learn(Kind::Typing, typed[0]);
        seen.supersede(typed[0]);
        seen.learn(Kind::Typing, typed[1]);
    }
    seen.learn(Kind::Typed, "admin");
    seen.learn_cookie("keep", "4c1e9a7b20d3f586", true);
    seen.learn_cookie("cart", "9b2d41c7e05a4f68", false);
    seen.learn_cookie("theme", "dark", true);
    for (text, masked) in [
        ("Winterthur: x=Winterthur7, or Winterth…", "Winterthur: x=#, or #…"),
        (
            "a=admin&admin=1 /wp-admin/ admin@a.test {\"admin\":\"admin\"}",
            "a=#&admin=1 /wp-admin/ admin@a.test {\"admin\":\"#\"}",
        ),
        (
            "theme=dark; cart=9b2d41c7e05a4f68 /9b2d41c7e05a4f68 4c1e9a7b20d3f586",
            "theme=dark; cart=# /9b2d41c7e05a4f68 #",
        ),
    ] {
        assert_eq!(seen.masked(text), masked.replace('#', "[REDACTED]"));
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_masked_line_goes_back_only_unchanged() {
    let (vault, held) = (vault("marmot"), "a\ntoken=abcdef1\nthe marmot\ntoken=abcdef2");
    let typed = |text: &str| write_back::into_field(&vault, &text.replace('#', "[REDACTED]"), held).ok();
    assert_eq!(typed("b\ntoken=#\ntoken=#\nthe #").unwrap(), "b\ntoken=abcdef1\ntoken=abcdef2\nthe marmot");
    assert_eq!(["token=#", "the # here", "#"].map(typed), [None, None, None]);
    assert_eq!(typed("[REDACTED!]").unwrap(), "[REDACTED]");
}

#[wasm_bindgen_test(unsupported = test)]
fn a_routine_keeps_its_masked_values_unless_they_could_go_somewhere_new() {
    let vault = vault("marmot");
    let routine = |default: &str, urls: &[&str]| {
        let steps: Vec<_> = urls.iter().map(|url| json!({ "action": "navigate", "url": url })).collect();
        json!({ "params": [{ "name": "p", "default": default }], "steps": steps })
    };
    let saved =
        |mut new: Value, old: &Value| write_back::into_document(&vault, "routine", &mut new, old).ok().map(|()| new);
    let (whole, shown, mark) =
        ("https://a.test/marmot?token=abcdef1", "https://a.test/[REDACTED]?token=[REDACTED]", "[REDACTED]");
    let (plain, secret, key) =
        (routine("x", &[whole]), routine("marmot", &[whole]), format!("ghp_{}", "a1".repeat(18)));
    assert_eq!(
        saved(routine("y", &["https://b.test/", shown]), &plain),
        Some(routine("y", &["https://b.test/", whole]))
    );
    assert_eq!(saved(routine("x", &[&shown.replace("a.test", "b.test")]), &plain), None);
    assert_eq!(saved(routine(mark, &[shown]), &secret), Some(secret.clone()));
    assert_eq!(saved(routine(mark, &[shown, "https://a.test/?q={{p}}"]), &secret), None);
    assert_eq!(saved(routine(mark, &[shown, "https://b.test/?q={{p}}"]), &routine(&key, &[whole])), None);
    assert_eq!(saved(routine(mark, &[shown]), &Value::Null), None);
}
