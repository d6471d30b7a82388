use serde_json::{Value, json};
use tabroost_features::channel::Channel;
use tabroost_features::channel::message::{Notice, compose};
use tabroost_features::hours::Hours;
use tabroost_features::monitor::{archive, health};
use tabroost_protocol::args::Args;
use tabroost_protocol::commands::alerts::ChannelKind::{self, *};
use tabroost_protocol::policy::Policy;
use wasm_bindgen_test::wasm_bindgen_test;

use crate::random::{below, pick, seeded};

/// The hours of the week that it has, counted from Monday.
fn hours_in(text: &str) -> Vec<i64> {
    let hours = Hours::parse("hours", text).unwrap();
    (0..168).filter(|hour| hours.has((4 * 24 + hour) * 60)).collect()
}

#[wasm_bindgen_test(unsupported = test)]
fn hours_are_read_as_people_write_them() {
    for text in ["tue 9-11", "Tuesday 09:00–11:00", "TUE 9 am to 11 am", " tues, 9.00 - 11.00;", "9-11 tue"] {
        assert_eq!(hours_in(text), [33, 34], "{text}");
    }
    assert_eq!(hours_in("sun 23:00-01:00"), [0, 167]);
    assert_eq!(hours_in("mon 1-2, tue 3-4; wed 12am-1am"), [1, 27, 48]);
    assert_eq!((hours_in("weekends"), hours_in("sat-sun 0-24")), ((120..168).collect(), (120..168).collect()));
    assert_eq!(hours_in("22-7").len(), 63);
    for text in ["", "9-5", "1-5pm", "noon", "25:00-26:00", "9:5-10", "mo 9-10", "8-8"] {
        assert!(Hours::parse("hours", text).is_err(), "{text}");
    }
}

fn channel(settings: Value) -> Result<Channel, String> {
    let settings = Args::new(settings, "").and_then(Args::finish).unwrap();
    Channel::changed(None, "one", settings, Policy::default()).map_err(|problem| problem.into_message())
}

#[wasm_bindgen_test(unsupported = test)]
fn a_channel_is_known_by_its_address_and_a_mistake_is_named() {
    for (address, kind) in [
        ("https://hooks.slack.com/services/a", Slack),
        ("https://discord.com/api/webhooks/1/a", Discord),
        ("ntfy.sh/lamp", Ntfy),
        ("https://a.b.environment.api.powerplatform.com:443/powerautomate/a?sig=b", Teams),
        ("https://example.com/in", Webhook),
    ] {
        assert_eq!(channel(json!({ "address": address })).unwrap().kind, kind);
    }
    let mail = channel(json!({ "address": "smtp.example.com:465", "to": ["a@example.com; b@example.com"] })).unwrap();
    assert_eq!((mail.origin().as_str(), mail.to.len()), ("smtps://smtp.example.com:465", 2));
    for (settings, field) in [
        (json!({ "address": "ada@example.com" }), "`address`"),
        (json!({ "address": "smtp://ada:hunter2@mail.test", "to": ["a@b.c"] }), "`address`"),
        (json!({ "address": "smtp://mail.test", "to": ["a@b.c\r\nBcc: d@e.f"] }), "`to`"),
        (json!({ "kind": "telegram", "to": ["1"], "secret": "123:abc" }), "`secret`"),
        (json!({ "address": "https://ntfy.sh" }), "`address`"),
        (json!({ "address": "https://ntfy.sh/a", "quietHours": "daily" }), "`quietHours`"),
    ] {
        let message = channel(settings).unwrap_err();
        assert!(
            message.starts_with(field) && !message.contains("hunter2") && !message.contains("123:abc"),
            "{message}"
        );
    }
}

fn size(kind: ChannelKind, body: &Value) -> (usize, usize) {
    let units = |field: &str| body[field].as_str().unwrap().encode_utf16().count();
    match kind {
        Telegram => (units("text"), 4096),
        Slack => (units("text"), 4000),
        Discord => (units("content"), 2000),
        Ntfy => (body["message"].as_str().unwrap().len(), 4096),
        _ => (body.to_string().len(), 28_000),
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn every_message_fits_its_service_and_every_alert_is_in_one() {
    for (_, mut rng) in seeded(10) {
        let rng = &mut rng;
        let mut text = |most| {
            (0..below(rng, most)).map(|_| *pick(rng, &["a ", "\n", "😀", "<&", "*_", "@x", "価"])).collect::<String>()
        };
        let mut notice = |at| {
            let link = Some(format!("https://a.test/{}", "x".repeat(text(900).len())));
            Notice { title: format!("No{at}. {}", text(200)), details: text(3000), link, fields: Value::Null }
        };
        let notices: Vec<_> = (0..6).map(&mut notice).collect();
        for kind in [Telegram, Slack, Discord, Ntfy, Teams] {
            let mut done = 0;
            while done < notices.len() {
                let (body, count) = compose(kind, &notices[done..]);
                let (size, most) = size(kind, &body);
                assert!(size <= most && count > 0, "{kind:?}");
                assert!((done..done + count).all(|at| body.to_string().contains(&format!("No{at}."))), "{kind:?}");
                done += count;
            }
        }
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn the_words_of_a_page_mention_nobody_and_make_no_link() {
    let words = "<!channel> @ada ``` [pay](https://evil.test)";
    let sent = |kind| compose(kind, &[Notice { title: words.into(), details: words.into(), ..Notice::default() }]).0;
    assert!(!sent(Slack).to_string().contains('<') && !sent(Telegram).to_string().contains("@ada"));
    let content = sent(Discord)["content"].as_str().unwrap().to_owned();
    assert!(content.matches("```").count() == 2 && content.contains(r"\[pay\]\("), "{content}");
    assert_eq!(
        sent(Teams)["attachments"][0]["content"]["body"][1]["inlines"],
        json!([{ "type": "TextRun", "text": words }])
    );
}

#[wasm_bindgen_test(unsupported = test)]
fn a_pause_is_asked_for_in_seconds_or_by_a_date() {
    let pause = |header| health::asked_pause(header, 1_931_249_220_000.0);
    assert_eq!([pause("120"), pause("Fri, 14 Mar 2031 10:09:00 GMT")], [Some(120_000.0); 2]);
    assert_eq!([pause("99999999"), pause("soon")], [Some(86_400_000.0), None]);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_thinned_plot_keeps_its_ends_and_its_peaks() {
    let points: Vec<_> =
        (0..10_000).map(|at| (f64::from(at), if at == 4321 { 1.0 } else { 50.0 + f64::from(at % 7) })).collect();
    let thin = archive::thinned(&points, 500);
    assert!(thin.len() <= 500 && [points[0], points[4321], points[9999]].iter().all(|point| thin.contains(point)));
}
