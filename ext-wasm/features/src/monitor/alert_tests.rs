//! How alerts reach the person, on the fake Chrome.

use serde_json::{Value, json};
use tabroost_fakes::{MINUTE, Page, Rig};

const LAMP: &str = "https://shop.test/lamp";
const HOUR: f64 = 60.0 * MINUTE;

fn show(rig: &Rig, price: usize) {
    rig.serve(LAMP, Page::titled("Lamp").text("Desk lamp").text(&format!("${price}")));
}

fn set(rig: &Rig, mut channel: Value) {
    channel["name"] = "team".into();
    rig.call("set_alert_channel", channel).unwrap();
}

/// A page that is checked every hour, and a default channel for Slack.
fn watching(channel: Value) -> Rig {
    let rig = Rig::start();
    show(&rig, 59);
    set(&rig, json!({ "address": "https://hooks.slack.com/services/a", "isDefault": true }));
    set(&rig, channel);
    let start = json!({ "action": "start", "monitorId": "lamp", "url": LAMP, "label": "Lamp", "intervalMinutes": 60 });
    rig.call("monitor_page", start).unwrap();
    rig.advance(MINUTE);
    rig
}

fn change_hourly(rig: &Rig, prices: &[usize]) {
    for price in prices {
        show(rig, *price);
        rig.advance(HOUR);
    }
}

fn sent(rig: &Rig) -> Vec<String> {
    rig.webhooks.take().iter().map(|body| body["text"].as_str().unwrap().to_owned()).collect()
}

fn alerts(rig: &Rig) -> Vec<Value> {
    rig.call("list_alerts", json!({})).unwrap()["alerts"].as_array().unwrap().clone()
}

#[test]
fn a_default_channel_gets_each_alert_once_in_words_that_need_no_dashboard() {
    let rig = watching(json!({}));
    change_hourly(&rig, &[49, 49]);
    assert_eq!(sent(&rig), ["Lamp: the page changed\n  Desk lamp\n- $59\n+ $49\nhttps://shop.test/lamp"]);
    assert_eq!(alerts(&rig)[0]["channels"][0]["status"], "delivered");
}

#[test]
fn alerts_wait_out_quiet_hours_and_a_restart_and_then_come_as_one_message() {
    let rig = watching(json!({ "quietHours": "22:00-07:30" }));
    change_hourly(&rig, &[49, 39, 29]);
    rig.restart_browser(HOUR);
    rig.advance(3.4 * HOUR);
    assert!(sent(&rig).is_empty());
    rig.advance(0.1 * HOUR);
    let all = sent(&rig);
    assert!(matches!(&all[..], [one] if ["+ $49", "+ $39", "+ $29"].iter().all(|part| one.contains(part))), "{all:?}");
}

#[test]
fn a_digest_holds_what_was_raised_before_its_time() {
    let rig = watching(json!({ "digest": "02:30, 12:00" }));
    change_hourly(&rig, &[49, 39, 29]);
    let count = || sent(&rig).iter().map(|text| text.matches("Lamp:").count()).collect::<Vec<_>>();
    assert_eq!(count(), [2]);
    rig.advance(8.9 * HOUR);
    assert!(count().is_empty());
    rig.advance(24.0 * HOUR);
    assert_eq!(count(), [1]);
}

#[test]
fn a_channel_that_is_down_is_told_of_once_and_loses_nothing() {
    let rig = watching(json!({}));
    rig.webhook_status.set(503);
    change_hourly(&rig, &[49, 39, 39]);
    let own: Vec<_> = alerts(&rig).into_iter().filter(|alert| alert["label"] == "tabroost").collect();
    assert!(
        matches!(&own[..], [one] if one["reason"].as_str().unwrap().starts_with("Alerts do not reach the channel team."))
    );
    rig.webhook_status.set(200);
    rig.webhooks.take();
    rig.advance(2.0 * HOUR);
    let all = sent(&rig);
    assert!(matches!(&all[..], [one] if one.contains("+ $49") && one.contains("+ $39")), "{all:?}");
}

#[test]
fn a_refused_alert_is_not_repeated_until_its_channel_is_corrected() {
    let rig = watching(json!({}));
    rig.webhook_status.set(404);
    change_hourly(&rig, &[49, 49]);
    assert_eq!((sent(&rig).len(), alerts(&rig).len()), (1, 2));
    rig.webhook_status.set(200);
    set(&rig, json!({ "address": "https://hooks.slack.com/services/b" }));
    rig.advance(MINUTE);
    assert!(sent(&rig)[0].contains("+ $49"));
}

#[test]
fn a_night_without_the_browser_is_no_news_and_days_are() {
    let rig = watching(json!({}));
    rig.restart_browser(10.0 * HOUR);
    rig.advance(2.0 * HOUR);
    assert!(sent(&rig).is_empty());
    rig.restart_browser(72.0 * HOUR);
    rig.advance(2.0 * HOUR);
    let all = sent(&rig);
    assert!(
        matches!(&all[..], [one] if one.starts_with("tabroost: 1 monitor stopped checking. The browser was closed or asleep for 3 days")),
        "{all:?}"
    );
}

#[test]
fn a_channel_that_a_monitor_names_cannot_be_deleted() {
    let rig = watching(json!({}));
    let name = |channels: Value| {
        rig.call("monitor_page", json!({ "action": "update", "monitorId": "lamp", "channels": channels }))
    };
    assert!(name(json!(["taem"])).unwrap_err().message.ends_with("There are: team."));
    name(json!(["team"])).unwrap();
    let delete = || rig.call("delete_alert_channel", json!({ "name": "team" }));
    assert!(delete().unwrap_err().message.contains("1 monitor"));
    name(json!([])).unwrap();
    assert_eq!(delete().unwrap()["deleted"], "team");
}
