//! What a monitor watches, checked before anything is loaded.

use regex_lite::{Regex, RegexBuilder};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use serde_json_path::JsonPath;
use tabroost_base::text::{quoted, shorten};
use tabroost_chrome::browser::web_url;
use tabroost_protocol::args::Args;
use tabroost_protocol::commands::monitors::Watching;
use tabroost_protocol::{Problem, Result};

use super::condition::Condition;
use crate::hours::Hours;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Settings {
    pub url: String,
    pub label: String,
    pub tags: Vec<String>,
    pub interval_minutes: f64,
    pub hours: Option<String>,
    pub selector: Option<String>,
    pub json_path: Option<String>,
    pub picture: bool,
    pub wait: bool,
    /// The value that the chosen number had when it was chosen.
    pub number: Option<f64>,
    pub ignore: Vec<String>,
    pub keep: Vec<String>,
    pub routine: Option<String>,
    pub when: Option<Condition>,
    pub webhook: Option<String>,
    pub channels: Vec<String>,
    pub notify: bool,
    pub on_alert: Option<String>,
}

impl Default for Settings {
    fn default() -> Self {
        let (url, label, selector, ignore, keep, routine, when, webhook, notify, on_alert) = Default::default();
        let (json_path, picture, wait, number, hours, channels, tags) = Default::default();
        Self {
            url,
            label,
            tags,
            interval_minutes: 5.0,
            hours,
            channels,
            selector,
            json_path,
            picture,
            wait,
            number,
            ignore,
            keep,
            routine,
            when,
            webhook,
            notify,
            on_alert,
        }
    }
}

pub(crate) fn http_url(field: &str, given: &str) -> Result<String> {
    // With a scheme put before it, `ada@example.com` would be the user ada at the mail provider's web site.
    if given.split(['/', '?', '#']).next().is_some_and(|start| start.contains('@')) {
        return Err(Problem::invalid(
            field,
            "is an e-mail address. Give an http or https address, or set up a channel for e-mail.",
        ));
    }
    match web_url(field, given) {
        Ok(url) if url.scheme().starts_with("http") => Ok(url.into()),
        Err(problem) if problem.detail("field").is_some() => Err(problem),
        _ => Err(Problem::invalid(field, "must be an http or https address.")),
    }
}

/// `None` for an entry that is a selector.
fn pattern(entry: &str) -> Option<Result<Regex>> {
    let invalid = |why: &dyn std::fmt::Display| {
        Problem::invalid("ignore", format!("has a bad pattern, {}: {why}.", quoted(entry, 100)))
    };
    let Some((source, flags)) = entry.strip_prefix('/')?.rsplit_once('/') else {
        return Some(Err(invalid(&"it must end with a slash too")));
    };
    if source.is_empty() || !flags.chars().all(|flag| "gimsu".contains(flag)) {
        return Some(Err(invalid(&"write it as /regex/ or /regex/i")));
    }
    Some(
        RegexBuilder::new(source)
            .case_insensitive(flags.contains('i'))
            .size_limit(1 << 18)
            .build()
            .map_err(|error| invalid(&error)),
    )
}

fn tidy_tags(given: Vec<String>) -> Vec<String> {
    let tags = given.iter().map(|tag| shorten(tag.trim(), 40)).filter(|tag| !tag.is_empty());
    tags.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}

impl Settings {
    pub(crate) fn changed_by(&self, change: Watching) -> Result<Self> {
        let optional =
            |given: Option<String>, old: &Option<String>| given.or(old.clone()).filter(|text| !text.is_empty());
        // What `view` shows of the webhook stands for all of it.
        let webhook = change.webhook.filter(|given| self.view().get("webhook").is_none_or(|shown| shown != given));
        if webhook.as_ref().is_some_and(|given| given.ends_with('…')) {
            return Err(Problem::invalid("webhook", "is cut short, as results show it. Give the whole address."));
        }
        let differs = |given: &Option<String>, old: &str| given.as_ref().is_some_and(|given| given != old);
        let is_moved =
            differs(&change.url, &self.url) || differs(&change.selector, self.selector.as_deref().unwrap_or(""));
        let settings = Self {
            url: http_url("url", change.url.as_ref().unwrap_or(&self.url))?,
            label: change.label.unwrap_or_else(|| self.label.clone()),
            tags: change.tags.map_or_else(|| self.tags.clone(), tidy_tags),
            interval_minutes: change.interval_minutes.unwrap_or(self.interval_minutes),
            hours: optional(change.hours, &self.hours),
            channels: change.channels.unwrap_or_else(|| self.channels.clone()),
            selector: optional(change.selector, &self.selector),
            json_path: optional(change.json_path, &self.json_path),
            picture: change.picture.unwrap_or(self.picture),
            wait: change.wait.unwrap_or(self.wait),
            number: change.number.or(self.number.filter(|_| !is_moved)),
            ignore: change.ignore.unwrap_or_else(|| self.ignore.clone()),
            keep: change.keep.unwrap_or_else(|| self.keep.clone()),
            routine: optional(change.routine, &self.routine),
            when: change.when.map_or_else(|| Ok(self.when.clone()), Condition::read)?,
            webhook: optional(webhook, &self.webhook).map(|url| http_url("webhook", &url)).transpose()?,
            notify: change.notify.unwrap_or(self.notify),
            on_alert: optional(change.on_alert, &self.on_alert),
        };
        if settings.json_path()?.is_some() && (settings.selector.is_some() || settings.picture) {
            return Err(Problem::invalid(
                "jsonPath",
                "is for a JSON document, and cannot go with `selector` or `picture`.",
            ));
        }
        settings.hours.iter().try_for_each(|hours| Hours::parse("hours", hours).map(drop))?;
        settings.patterns().map(|_| settings)
    }

    pub(super) fn interval_ms(&self) -> f64 {
        self.interval_minutes * 60_000.0
    }

    pub(super) fn hours(&self) -> Option<Hours> {
        Hours::parse("hours", self.hours.as_ref()?).ok()
    }

    pub(super) fn json_path(&self) -> Result<Option<JsonPath>> {
        let invalid =
            |error| Problem::invalid("jsonPath", format!("is not valid: {error}. Write it like $.items[0].price."));
        self.json_path.as_deref().map(|path| JsonPath::parse(path).map_err(invalid)).transpose()
    }

    /// Whether it may start before its region or its page exists.
    pub(super) fn waits(&self) -> bool {
        self.wait || matches!(self.when, Some(Condition::Contains(_) | Condition::Holds(_) | Condition::NewItems(_)))
    }

    pub(super) fn has_new_items(&self) -> bool {
        matches!(self.when, Some(Condition::NewItems(_)))
    }

    /// Whether a check has to find out which number is meant.
    pub(super) fn has_number(&self) -> bool {
        self.selector.is_some() || self.json_path.is_some() || self.when.as_ref().is_some_and(Condition::needs_number)
    }

    /// For settings that no command has read.
    pub fn check(&self) -> Result<()> {
        let interval = Args::new(json!({ "intervalMinutes": self.interval_minutes }), "")?.finish()?;
        self.changed_by(interval).map(drop)
    }

    pub fn patterns(&self) -> Result<Vec<Regex>> {
        self.ignore.iter().filter_map(|entry| pattern(entry)).collect()
    }

    pub(crate) fn ignored_selectors(&self) -> impl Iterator<Item = &String> {
        self.ignore.iter().filter(|entry| !entry.starts_with('/'))
    }

    /// Whether a baseline that was taken under `other` still holds.
    pub fn reads_as(&self, other: &Self) -> bool {
        (&self.url, &self.selector, &self.ignore, &self.routine)
            == (&other.url, &other.selector, &other.ignore, &other.routine)
            && (&self.json_path, self.picture, self.number) == (&other.json_path, other.picture, other.number)
            && self.when.as_ref().and_then(Condition::subject) == other.when.as_ref().and_then(Condition::subject)
    }

    /// A webhook's path is its password, so only its origin is shown.
    pub fn view(&self) -> Map<String, Value> {
        let Value::Object(mut view) = json!(self) else { return Map::new() };
        let origin =
            |url: &String| url::Url::parse(url).ok().map(|url| format!("{}/…", url.origin().ascii_serialization()));
        view["webhook"] = self.webhook.as_ref().and_then(origin).into();
        view.retain(|name, value| !value.is_null() && *value != json!([]) && (*value != false || name == "notify"));
        view
    }
}
