//! `tabroost watch`, `tabroost monitors` and `tabroost import-monitors`.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use clap::Args;
use serde_json::{Value, json};
use tabroost_protocol::Command;
use tabroost_protocol::commands::monitors::{ImportMonitors, MonitorPage};

use super::session::Session;
use super::terminal::{aligned, items, printable, text};
use super::{BrowserArgs, print, rows};

#[derive(Args)]
pub struct WatchArgs {
    /// The page to watch
    url: String,
    /// The time between checks, such as 30s, 5m, 2h or 1d
    #[arg(long, value_name = "TIME", default_value = "5m", value_parser = minutes)]
    every: f64,
    /// Check only at these local times, such as "mon-fri 9:00-17:00"
    #[arg(long)]
    hours: Option<String>,
    /// Watch only this region
    #[arg(long, value_name = "CSS")]
    selector: Option<String>,
    /// Watch only this part of a JSON document, such as '$.items[0].price'
    #[arg(long, value_name = "PATH", conflicts_with_all = ["selector", "picture"])]
    json_path: Option<String>,
    /// Also compare how it looks
    #[arg(long)]
    picture: bool,
    /// Start even if the region or the page is not there yet
    #[arg(long)]
    wait: bool,
    /// If several numbers are shown, the present value of the one to follow
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = number)]
    number: Option<f64>,
    /// Leave out a region, or text given as /regex/
    #[arg(long, value_name = "CSS")]
    ignore: Vec<String>,
    /// Alert when the number falls below this, instead of on any change
    #[arg(long, value_name = "N", group = "when", allow_negative_numbers = true, value_parser = number)]
    below: Option<f64>,
    /// Alert when the number rises above this
    #[arg(long, value_name = "N", group = "when", allow_negative_numbers = true, value_parser = number)]
    above: Option<f64>,
    /// Alert when this text appears
    #[arg(long, value_name = "TEXT", group = "when")]
    contains: Option<String>,
    /// Alert when this text disappears
    #[arg(long, value_name = "TEXT", group = "when")]
    absent: Option<String>,
    /// Alert when a product is back in stock
    #[arg(long, group = "when")]
    in_stock: bool,
    /// Alert once for each new item of a list, a feed or a JSON array
    #[arg(long, group = "when")]
    new_items: bool,
    /// Send alerts to this channel, instead of the default ones
    #[arg(long, value_name = "NAME")]
    channel: Vec<String>,
    /// POST each alert to this address
    #[arg(long, value_name = "URL")]
    webhook: Option<String>,
    /// Show each alert as a notification
    #[arg(long)]
    notify: bool,
    /// Run this routine first, to reach the page
    #[arg(long, value_name = "NAME")]
    routine: Option<String>,
    /// A name for the monitor
    #[arg(long)]
    label: Option<String>,
    /// Print only the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    browser: BrowserArgs,
}

#[derive(Args)]
pub struct MonitorsArgs {
    /// Do this to one monitor, instead of listing them
    #[arg(requires = "id", value_parser = ["check", "pause", "resume", "stop", "clear"])]
    action: Option<String>,
    /// The monitor's id
    id: Option<String>,
    /// Print only the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    browser: BrowserArgs,
}

#[derive(Args)]
pub struct ImportArgs {
    /// A text file, a spreadsheet, Distill's JSON, changedetection.io's zip, or - for stdin
    file: PathBuf,
    /// The time between checks, where the file does not say
    #[arg(long, value_name = "TIME", default_value = "5m", value_parser = minutes)]
    every: f64,
    /// Send alerts to this channel, instead of the default ones
    #[arg(long, value_name = "NAME")]
    channel: Vec<String>,
    /// Leave out this column of a spreadsheet
    #[arg(long, value_name = "HEADER")]
    ignore_column: Vec<String>,
    /// Print only the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    browser: BrowserArgs,
}

fn number(given: &str) -> Result<f64> {
    given.trim().parse().ok().filter(|number: &f64| number.is_finite()).context("write a plain number, such as 1299.5")
}

/// A bare number is minutes.
fn minutes(given: &str) -> Result<f64> {
    let given = given.to_lowercase();
    let (amount, unit) = given.split_at(given.find(char::is_alphabetic).unwrap_or(given.len()));
    let units = [
        ("seconds secs", 1.0),
        ("minutes mins", 60.0),
        ("hours hrs", 3600.0),
        ("days", 86_400.0),
        ("weeks", 604_800.0),
    ];
    let unit = if unit.is_empty() { "m" } else { unit.trim() };
    let seconds = units.iter().find(|(names, _)| names.split(' ').any(|name| name.starts_with(unit)));
    let (amount, (_, seconds)) = number(amount).ok().zip(seconds).context("write a time such as 30s, 5m, 2h or 1d")?;
    ensure!((30.0..=604_800.0).contains(&(amount * seconds)), "it must be from 30s to 7d");
    Ok(amount * seconds / 60.0)
}

fn interval(monitor: &Value) -> String {
    let seconds = (monitor["intervalMinutes"].as_f64().unwrap_or_default() * 60.0).round() as u64;
    let unit = [(86_400, 'd'), (3600, 'h'), (60, 'm')].into_iter().find(|(length, _)| seconds.is_multiple_of(*length));
    let (length, letter) = unit.unwrap_or((1, 's'));
    format!("{}{letter}", seconds / length)
}

pub async fn watch(args: WatchArgs) -> Result<()> {
    let when = [
        ("below", json!(args.below)),
        ("above", json!(args.above)),
        ("contains", json!(args.contains)),
        ("absent", json!(args.absent)),
        ("inStock", json!(args.in_stock.then_some(true))),
        ("newItems", json!(args.new_items.then_some(true))),
    ];
    let when = when.into_iter().find(|(_, value)| !value.is_null()).map(|(kind, value)| json!({ kind: value }));
    let start = json!({
        "action": "start", "url": args.url, "intervalMinutes": args.every, "selector": args.selector, "ignore": args.ignore,
        "jsonPath": args.json_path, "picture": args.picture, "wait": args.wait, "number": args.number,
        "hours": args.hours, "channels": args.channel, "when": when, "webhook": args.webhook, "notify": args.notify, "routine": args.routine, "label": args.label,
    });
    let result = Session::open(args.browser)?.call(MonitorPage::SPEC.name, start).await?;
    if args.json {
        return Ok(print(result)?);
    }
    let monitor = &result["monitor"];
    let id = text(&monitor["monitorId"]);
    print(format_args!(
        "Watching {} every {} as {id}, whenever the browser is open.",
        text(&monitor["url"]),
        interval(monitor)
    ))?;
    if !monitor["value"].is_null() {
        print(format_args!("The number is now {}.", number_of(monitor)))?;
    }
    if let Some(context) = monitor["follows"].get("context") {
        print(format_args!("It is the one in \"{}\".", text(context)))?;
    }
    if monitor["waiting"] == true {
        print("What it watches is not there yet.")?;
    }
    if monitor["conditionHolds"] == true {
        print("The condition already holds.")?;
    }
    monitor.get("warning").inspect(|warning| eprintln!("warning: {}", text(warning)));
    Ok(print(format_args!("See it with `tabroost monitors`, and end it with `tabroost monitors stop {id}`."))?)
}

pub async fn import(ImportArgs { file, every, channel, ignore_column, json, browser }: ImportArgs) -> Result<()> {
    let bytes =
        rows::bytes_of(&file).with_context(|| format!("Nothing was imported, as {} cannot be used", file.display()))?;
    let file = json!({ "base64": BASE64_STANDARD.encode(bytes), "ignoreColumns": ignore_column });
    let call = json!({ "file": file, "intervalMinutes": every, "channels": channel });
    let result = Session::open(browser)?.call(ImportMonitors::NAME, call).await.map_err(rows::in_own_words)?;
    if json {
        return Ok(print(result)?);
    }
    let (imported, skipped) = (items(&result["imported"]), items(&result["skipped"]));
    for entry in imported {
        items(&entry["notes"])
            .iter()
            .try_for_each(|note| print(format_args!("{}: {}", text(&entry["url"]), text(note))))?;
    }
    skipped
        .iter()
        .try_for_each(|entry| print(format_args!("Skipped {}: {}", text(&entry["url"]), text(&entry["reason"]))))?;
    ensure!(!imported.is_empty(), "Nothing was imported.");
    let counts = format!("Imported {}, and skipped {}.", imported.len(), skipped.len());
    Ok(print(format_args!("{counts} Their pages are being read now: see `tabroost monitors`."))?)
}

pub async fn run(MonitorsArgs { action, id, json, browser }: MonitorsArgs) -> Result<()> {
    let call = json!({ "action": action.as_deref().unwrap_or("status"), "monitorId": id });
    let result = Session::open(browser)?.call(MonitorPage::SPEC.name, call).await?;
    let monitors = result.get("monitor").map_or(items(&result["monitors"]), std::slice::from_ref);
    match result.get("cleared") {
        _ if json => print(&result)?,
        Some(cleared) => items(cleared).iter().try_for_each(|id| print(format_args!("Deleted {}.", text(id))))?,
        None if monitors.is_empty() => print("There are no monitors. Start one with `tabroost watch URL`.")?,
        None => {
            table(monitors).into_iter().try_for_each(print)?;
            let diff = result["snapshot"]["diff"].as_str().unwrap_or_default();
            diff.lines().try_for_each(|line| print(printable(line)))?;
        }
    }
    Ok(())
}

/// Without the `.0` that JSON gives a whole number.
fn number_of(monitor: &Value) -> String {
    monitor["value"].as_f64().map(|value| value.to_string()).unwrap_or_default()
}

fn table(monitors: &[Value]) -> Vec<String> {
    let header = ["ID", "STATUS", "HEALTH", "EVERY", "CHANGES", "VALUE", "CHECKED (UTC)", "PAGE"].map(str::to_owned);
    let row = |monitor: &Value| {
        let field = |key: &str| text(&monitor[key]);
        let checked = field("lastRunAt").replace('T', " ").chars().take(16).collect();
        let about = [field("url"), field("label"), field("lastError")];
        let about: Vec<_> = about.into_iter().filter(|part| !part.is_empty()).collect();
        [
            field("monitorId"),
            field("status"),
            field("health"),
            interval(monitor),
            field("changeCount"),
            number_of(monitor),
            checked,
            about.join("  "),
        ]
    };
    let rows: Vec<_> = [header].into_iter().chain(monitors.iter().map(row)).collect();
    aligned(&rows)
}
