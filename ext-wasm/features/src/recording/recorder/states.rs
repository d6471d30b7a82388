//! A run's state log: what the page's fields and storages held around each step, without secrets.

use serde::Deserialize;
use serde_json::{Map, Value, json};
use tabroost_base::json::Fields;
use tabroost_base::text::shorten;
use tabroost_privacy::redact::{REDACTED, Secrecy};

use super::ActiveRecording;
use crate::recording::run::Part;
use crate::recording::secrets::{Hints, Secrets, is_secret_name, may_begin_card_number};
use crate::steps::action::Target;

const MOST_STATES: usize = 600;
const MAX_STATE_BYTES: usize = 32 << 10;
const MAX_FIELD_CHARS: usize = 2048;

fn storage(entries: &[Value], keeps_values: bool, secrets: &mut Secrets) -> Value {
    let entry = |entry: &Value| {
        let (key, value) = (entry[0].as_str().unwrap_or_default(), entry[1].as_str().unwrap_or_default());
        let is_secret = is_secret_name(key) || Secrecy::of_parameter(key).covers(value);
        if is_secret {
            secrets.learn_seen(value.trim_matches('"'));
        }
        let value = secrets.body(value, "");
        (secrets.text(key), keeps_values.then(|| if is_secret { REDACTED.to_owned() } else { value }).into())
    };
    entries.iter().map(entry).collect::<Map<_, _>>().into()
}

pub(super) fn note(live: &ActiveRecording, at: f64, mut facts: Value) {
    let (mut run, mut secrets) = (live.run.borrow_mut(), live.secrets.borrow_mut());
    let is_repeat = |state: &Value| state["ts"] == at && state["reason"] == facts["reason"];
    if !run.head.logs_state || facts["url"] == "about:blank" || run.states.iter().any(is_repeat) {
        return;
    }
    let typed = live.typed.borrow();
    let field = |field: &Value| {
        let (hints, value) = (Hints::deserialize(&field["hints"]).unwrap_or_default(), field.text("value"));
        let is_choice = matches!(field.text("type"), "checkbox" | "radio") || field.text("type").starts_with("select");
        let is_unfinished_card =
            matches!(field.text("type"), "text" | "tel" | "number") && may_begin_card_number(value);
        let is_secret = !value.is_empty()
            && !is_choice
            && (hints.is_secret(value) || is_unfinished_card || typed.iter().any(|(_, typed)| typed == value));
        if is_secret && field["type"] == "hidden" {
            secrets.learn_seen(value);
        }
        let value = if is_secret { REDACTED.to_owned() } else { secrets.text(&shorten(value, MAX_FIELD_CHARS)) };
        (field.text("key").to_owned(), json!({ "value": value, "type": field["type"] }))
    };
    let fields: Map<_, _> = facts.list("fields").iter().map(field).collect();
    let mut target = |field: &str| serde_json::from_value::<Target>(facts[field].take()).ok();
    let (focused, subject) = (target("focused"), target("subject"));
    let mut extra = json!(subject.map(|subject| {
        let key = subject.locators.attribute.as_deref().unwrap_or_default().trim_start_matches('#');
        json!({ "bundle": subject.kernel(), "tag": facts["tag"], "text": subject.name(), "value": fields.get(key).map(|field| &field["value"]) })
    }));
    let mut focused = json!(focused.map(|focused| focused.kernel()));
    secrets.json(&mut extra);
    secrets.json(&mut focused);
    let (id, keeps_values) = (run.head.state_events + 1, run.head.capture_storage_values);
    let event = json!({
        "id": id,
        "ts": at,
        "receivedAt": live.now(),
        "reason": facts["reason"],
        "url": secrets.url(facts.text("url")),
        "title": secrets.text(facts.text("title")),
        "localStorage": storage(facts.list("localStorage"), keeps_values, &mut secrets),
        "sessionStorage": storage(facts.list("sessionStorage"), keeps_values, &mut secrets),
        "fields": fields,
        "focused": focused,
        "scroll": facts["scroll"],
        "extra": extra,
    });
    if event.to_string().len() > MAX_STATE_BYTES || !live.has_room_for(&event) {
        drop(run);
        return live.warn("Some state events were too large to keep.");
    }
    let slot = run.head.state_events % MOST_STATES;
    run.head.state_events = id;
    match run.states.get_mut(slot) {
        Some(oldest) => *oldest = event,
        None => run.states.push(event),
    }
    live.touch(Part::State(slot));
}
