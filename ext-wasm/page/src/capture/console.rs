//! Console messages, uncaught exceptions and the browser's own complaints.

use serde_json::Value;
use tabroost_base::json::Fields;
use tabroost_base::text::shorten;
use tabroost_chrome::debugger::{Event, exception_text};

use super::{Ring, Stamp};

const MAX_TEXT: usize = 4000;
const MAX_STACK: usize = 20;

pub struct Log {
    pub number: usize,
    pub stamp: Stamp,
    /// `debug`, `info`, `warning` or `error`.
    pub level: &'static str,
    /// `console`, `exception`, or the part of the browser that spoke, such as `network`.
    pub source: String,
    pub text: String,
    pub url: String,
    /// From 0, as the protocol counts.
    pub line: u32,
    pub stack: Vec<String>,
    /// The request that it is about.
    pub request_id: Option<String>,
}

pub(super) fn record(logs: &mut Ring<Log>, event @ Event { method, params, .. }: &Event, stamp: Stamp) {
    let (entry, level, source, text) = match method.as_str() {
        "Runtime.consoleAPICalled" if !matches!(params.text("type"), "endGroup" | "clear") => {
            (params, params.text("type"), "console", format(params.list("args")))
        }
        "Runtime.exceptionThrown" => {
            let details = &params["exceptionDetails"];
            let thrown = exception_text(details);
            (details, "error", "exception", thrown.split("\n    at ").next().unwrap_or_default().to_owned())
        }
        "Log.entryAdded" => {
            let entry = &params["entry"];
            (entry, entry.text("level"), entry.text("source"), entry.text("text").to_owned())
        }
        _ => return,
    };
    // Our own wrappers have no address.
    let frames: Vec<_> =
        entry["stackTrace"].list("callFrames").iter().filter(|frame| !frame.text("url").is_empty()).collect();
    let place = if entry.text("url").is_empty() { frames.first().copied().unwrap_or(entry) } else { entry };
    let at = time_of(event).unwrap_or(stamp.at);
    logs.push(|number| Log {
        number,
        stamp: Stamp { at, ..stamp },
        level: match level {
            "error" | "assert" => "error",
            "warning" => "warning",
            "debug" | "verbose" => "debug",
            _ => "info",
        },
        source: source.to_owned(),
        text: shorten(&text, MAX_TEXT),
        url: shorten(place.text("url"), 1000),
        line: place.number("lineNumber") as u32,
        stack: frames.iter().take(MAX_STACK).map(|frame| stack_line(frame)).collect(),
        request_id: entry["networkRequestId"].as_str().map(str::to_owned),
    });
}

fn stack_line(frame: &Value) -> String {
    let (line, column) = (frame.number("lineNumber") + 1.0, frame.number("columnNumber") + 1.0);
    format!("{} {}:{line}:{column}", frame.text("functionName"), shorten(frame.text("url"), 300))
        .trim_start()
        .to_owned()
}

/// The arguments of a console call as DevTools prints them, with `%s` and the like filled in.
pub fn format(args: &[Value]) -> String {
    let mut rest = args.iter();
    let mut text = String::new();
    if let Some(template) = args.first().and_then(|first| first["value"].as_str()) {
        rest.next();
        let mut chars = template.chars().peekable();
        while let Some(c) = chars.next() {
            let specifier = chars.next_if(|next| c == '%' && "sdifoOc".contains(*next) && rest.len() > 0);
            match specifier.zip(specifier.and_then(|_| rest.next())) {
                Some(('c', _)) => {}
                Some((_, arg)) => text += &show(arg),
                None => text.push(c),
            }
        }
    }
    [text].into_iter().filter(|text| !text.is_empty()).chain(rest.map(show)).collect::<Vec<_>>().join(" ")
}

fn show(object: &Value) -> String {
    let preview = &object["preview"];
    let is_array = object["subtype"] == "array";
    if preview.is_object() && (is_array || object.get("subtype").is_none()) {
        let entry = |property: &Value| {
            let value = if property["type"] == "string" {
                property["value"].to_string()
            } else {
                property.text("value").to_owned()
            };
            if is_array { value } else { format!("{}: {value}", property.text("name")) }
        };
        let more = (preview["overflow"] == true).then(|| "…".to_owned());
        let entries = preview.list("properties").iter().map(entry).chain(more).collect::<Vec<_>>().join(", ");
        return if is_array { format!("[{entries}]") } else { format!("{{{entries}}}") };
    }
    match object.get("value") {
        Some(Value::String(text)) => text.clone(),
        Some(value) => value.to_string(),
        None => object["description"].as_str().unwrap_or(object.text("type")).to_owned(),
    }
}

pub(super) fn time_of(Event { params, .. }: &Event) -> Option<f64> {
    params["timestamp"].as_f64().or(params["entry"]["timestamp"].as_f64())
}
