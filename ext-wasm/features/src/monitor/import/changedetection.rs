//! The backup of changedetection.io: a zip with its settings, and its watches and groups among them or in a folder each.

use std::io::{Cursor, Read};

use serde_json::Value;
use tabroost_base::json::Fields;
use tabroost_protocol::Result;
use tabroost_protocol::commands::monitors::When;
use tabroost_protocol::sites::matches_glob;
use zip::ZipArchive;

use super::{Entry, refusal, texts};

const SETTINGS: [&str; 2] = ["changedetection.json", "url-watches.json"];
const MOST_UNPACKED_BYTES: u64 = 64 << 20;
const SHARED_LISTS: [&str; 8] = [
    "include_filters",
    "subtractive_selectors",
    "ignore_text",
    "trigger_text",
    "text_should_not_be_present",
    "extract_text",
    "extract_lines_containing",
    "notification_urls",
];
const UNITS: [(&str, f64); 5] =
    [("weeks", 10_080.0), ("days", 1440.0), ("hours", 60.0), ("minutes", 1.0), ("seconds", 1.0 / 60.0)];
const DAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

/// `None` if it is another kind of zip.
pub(super) fn from_backup(bytes: &[u8]) -> Result<Option<Vec<Entry>>> {
    let Ok(mut archive) = ZipArchive::new(Cursor::new(bytes)) else { return Ok(None) };
    let Some(main) = SETTINGS.into_iter().find_map(|name| archive.index_for_name(name)) else { return Ok(None) };
    let damaged = |cause: &dyn std::fmt::Display| refusal(format!("It is damaged ({cause}). Make the backup again."));
    let (mut settings, mut watches, mut groups, mut room) = (Value::Null, Vec::new(), Vec::new(), MOST_UNPACKED_BYTES);
    for at in 0..archive.len() {
        let part = archive.by_index(at).map_err(|error| damaged(&error))?;
        let is_group = part.name_raw().ends_with(b"/tag.json");
        if at == main || is_group || part.name_raw().ends_with(b"/watch.json") {
            let mut text = Vec::new();
            room -= part.take(room).read_to_end(&mut text).map_err(|error| damaged(&error))? as u64;
            let document = serde_json::from_slice(&text).map_err(|error| damaged(&error))?;
            match (at == main, is_group) {
                (true, _) => settings = document,
                (_, true) => groups.push(document),
                _ => watches.push(document),
            }
        }
    }
    let listed =
        settings["watching"].as_object().into_iter().flat_map(|all| all.values()).filter(|_| watches.is_empty());
    Ok(Some(entries(&settings, watches.iter().chain(listed), &groups)))
}

pub(super) fn entries<'a>(export: &Value, watches: impl Iterator<Item = &'a Value>, groups: &[Value]) -> Vec<Entry> {
    let settings = &export["settings"];
    let listed = settings["application"]["tags"].as_object().into_iter().flat_map(|all| all.values());
    let groups: Vec<_> = groups.iter().chain(listed).collect();
    watches.map(|watch| entry(&with_groups(watch, &groups), settings)).collect()
}

/// A group adds its filters and the like to those of each watch that names it, or whose address fits its pattern.
fn with_groups(watch: &Value, groups: &[&Value]) -> Value {
    let has_watch = |group: &&&Value| {
        let (url, pattern) = (watch.text("url").to_lowercase(), group.text("url_match_pattern").trim().to_lowercase());
        let fits = if pattern.contains('*') { matches_glob(&pattern, &url) } else { url.contains(&pattern) };
        fits && !pattern.is_empty() || texts(&watch["tags"]).any(|id| id == group.text("uuid"))
    };
    let mut merged = watch.as_object().cloned().unwrap_or_default();
    for group in groups.iter().filter(has_watch) {
        for field in SHARED_LISTS {
            if let (Value::Array(own), Value::Array(added)) =
                (merged.entry(field).or_insert(Value::Array(Vec::new())), &group[field])
            {
                own.extend(added.iter().cloned());
            }
        }
    }
    merged.into()
}

fn number(value: &Value) -> f64 {
    super::number(value).unwrap_or_default()
}

/// It leaves out each line that has the text, in any case, or that matches a `/regex/`.
fn line_pattern(text: &str) -> String {
    let source = text.strip_prefix('/').and_then(|rest| rest.rsplit_once('/')).filter(|(_, flags)| flags.len() < 4);
    format!("/.*(?:{}).*/i", source.map_or_else(|| regex_lite::escape(text), |(source, _)| source.to_owned()))
}

fn hours(limit: &Value) -> String {
    let of_day = |day: &&str| {
        let (hour, minute) = limit[day].text("start_time").split_once(':').filter(|_| limit[day]["enabled"] == true)?;
        let (hour, minute): (u32, u32) = (hour.parse().ok()?, minute.parse().ok()?);
        let length = number(&limit[day]["duration"]["hours"]) * 60.0 + number(&limit[day]["duration"]["minutes"]);
        let end = (hour * 60 + minute + length as u32) % 1440;
        Some(if length >= 1440.0 {
            (*day).to_owned()
        } else {
            format!("{day} {hour:02}:{minute:02}-{:02}:{:02}", end / 60, end % 60)
        })
    };
    DAYS.iter().filter_map(of_day).collect::<Vec<_>>().join("; ")
}

fn set_filters(entry: &mut Entry, watch: &Value, application: &Value) {
    let xpath = |filter| {
        ["xpath:", "xpath1:"]
            .iter()
            .find_map(|start| str::strip_prefix(filter, start))
            .or(Some(filter).filter(|it: &&str| it.starts_with('/')))
    };
    let filters: Vec<_> = texts(&watch["include_filters"]).collect();
    let is_query = |filter: &&&str| ["json:", "jq:", "jqraw:"].iter().any(|start| filter.starts_with(start));
    let xpaths: Vec<_> = filters.iter().copied().filter_map(xpath).collect();
    let css: Vec<_> = filters.iter().filter(|filter| !is_query(filter) && xpath(filter).is_none()).copied().collect();
    match filters[..] {
        [one]
            if let Some(path) =
                one.strip_prefix("json:").filter(|path| serde_json_path::JsonPath::parse(path).is_ok()) =>
        {
            entry.watching.json_path = Some(path.to_owned());
        }
        _ => entry.set_regions(&css, &xpaths, filters.iter().filter(is_query).count()),
    }
    let parts = texts(&watch["subtractive_selectors"]).chain(texts(&application["global_subtractive_selectors"]));
    let parts = parts.map(|part| xpath(part).map_or_else(|| part.to_owned(), |path| format!("xpath={path}")));
    let lines = texts(&watch["ignore_text"]).chain(texts(&application["global_ignore_text"])).map(line_pattern);
    let (usable, others): (Vec<_>, Vec<_>) =
        lines.partition(|pattern| regex_lite::Regex::new(&pattern[1..pattern.len() - 2]).is_ok());
    entry.notes.extend(
        others.iter().map(|pattern| format!("The pattern {pattern} cannot be used here, so that text is watched.")),
    );
    entry.watching.ignore = Some(parts.chain(usable).collect());
}

fn entry(watch: &Value, settings: &Value) -> Entry {
    let mut entry = Entry::of(watch.text("url"), watch.text("title"));
    entry.is_paused = watch["paused"] == true;
    let minutes = |time: &Value| {
        Some(UNITS.iter().map(|(unit, minutes)| number(&time[unit]) * minutes).sum::<f64>()).filter(|sum| *sum > 0.0)
    };
    let timing = if watch["time_between_check_use_default"] == true { &settings["requests"] } else { watch };
    minutes(&timing["time_between_check"])
        .or(minutes(&settings["requests"]["time_between_check"]))
        .into_iter()
        .for_each(|minutes| entry.set_interval(minutes));
    let limit = &timing["time_schedule_limit"];
    if limit["enabled"] == true {
        entry.watching.hours = Some(hours(limit));
        let zones = [limit.text("timezone"), settings["application"].text("scheduler_timezone_default")];
        let zone = zones.into_iter().find(|zone| !zone.is_empty()).unwrap_or("its server's time zone");
        entry.notes.push(format!("Its hours were in {zone}, and are now in this computer's time."));
    }
    set_filters(&mut entry, watch, &settings["application"]);

    let has = |field: &str| watch[field].as_array().is_some_and(|list| !list.is_empty());
    let mut note = |holds: bool, text: &str| entry.notes.extend(holds.then(|| text.to_owned()));
    let is_restock = watch["processor"] == "restock_diff";
    let conditions =
        ["trigger_text", "text_should_not_be_present", "conditions", "extract_text", "extract_lines_containing"];
    note(conditions.into_iter().any(has), "Its triggers and conditions were not carried over, so any change alerts.");
    note(has("notification_urls"), "Its notification addresses were not carried over. Set up a channel.");
    note(
        is_restock && watch["follow_price_changes"] != false,
        "It alerts on stock alone. Add a monitor for its price.",
    );
    note(
        watch["headers"].as_object().is_some_and(|all| !all.is_empty()),
        "Its headers are not sent. It has this browser's logins.",
    );
    entry.watching.when = is_restock.then(|| When { in_stock: Some(true), ..When::default() });
    entry.watching.picture = Some(watch["processor"] == "image_ssim_diff");

    let is_step = |step: &Value| !matches!(step.text("operation"), "" | "Choose one" | "Goto site");
    let obstacles = [
        (
            watch["browser_steps"].as_array().is_some_and(|steps| steps.iter().any(is_step)),
            "It has browser steps. Record them as a routine, and watch the page with it.",
        ),
        (
            !watch.text("webdriver_js_execute_code").trim().is_empty(),
            "It runs a script in the page first. Record a routine for that.",
        ),
        (
            !matches!(watch.text("method"), "" | "GET"),
            "It sends a request that is no GET, and a monitor only loads pages.",
        ),
        (["{{", "{%"].iter().any(|start| watch.text("url").contains(start)), "Its address is a template."),
    ];
    entry.obstacle = obstacles.into_iter().find(|(holds, _)| *holds).map(|(_, why)| why.to_owned());
    entry
}
