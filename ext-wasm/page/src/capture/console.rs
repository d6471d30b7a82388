//! Console messages, uncaught exceptions and the browser's own complaints.

use serde_json::Value;
use tabroost_base::text::shorten;
use tabroost_cdp::Event;
use tabroost_cdp::runtime::{CallFrame, PropertyPreview, RemoteObject, StackTrace};
use tabroost_chrome::debugger::exception_text;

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

/// What the three kinds of event have in common.
#[derive(Default)]
struct Message<'a> {
    at: f64,
    level: &'a str,
    source: &'a str,
    text: String,
    url: Option<&'a str>,
    line: i64,
    stack: Option<&'a StackTrace>,
    request_id: Option<&'a str>,
}

fn message_in(event: &Event) -> Option<Message<'_>> {
    Some(match event {
        Event::RuntimeConsoleApiCalled(call) if !matches!(call.r#type.as_str(), "endGroup" | "clear") => Message {
            at: call.timestamp,
            level: &call.r#type,
            source: "console",
            text: format(&call.args),
            stack: call.stack_trace.as_ref(),
            ..Message::default()
        },
        Event::RuntimeExceptionThrown(thrown) => {
            let details = &thrown.exception_details;
            Message {
                at: thrown.timestamp,
                level: "error",
                source: "exception",
                text: exception_text(details).split("\n    at ").next().unwrap_or_default().to_owned(),
                url: details.url.as_deref(),
                line: details.line_number,
                stack: details.stack_trace.as_ref(),
                request_id: None,
            }
        }
        Event::LogEntryAdded(added) => {
            let entry = &added.entry;
            Message {
                at: entry.timestamp,
                level: &entry.level,
                source: &entry.source,
                text: entry.text.clone(),
                url: entry.url.as_deref(),
                line: entry.line_number.unwrap_or_default(),
                stack: entry.stack_trace.as_ref(),
                request_id: entry.network_request_id.as_deref(),
            }
        }
        _ => return None,
    })
}

/// Messages up to `logged_until` are here already. One without a time counts as new.
pub(super) fn record(logs: &mut Ring<Log>, event: &Event, stamp: Stamp, logged_until: f64) {
    if let Some(message) = message_in(event).filter(|message| message.at == 0.0 || message.at > logged_until) {
        add(logs, message, stamp);
    }
}

pub(super) fn record_own_warning(logs: &mut Ring<Log>, text: String, stamp: Stamp) {
    add(logs, Message { level: "warning", source: "tabroost", text, ..Message::default() }, stamp);
}

fn add(logs: &mut Ring<Log>, message: Message<'_>, stamp: Stamp) {
    // Our own wrappers have no address.
    let frames: Vec<_> =
        message.stack.iter().flat_map(|stack| &stack.call_frames).filter(|frame| !frame.url.is_empty()).collect();
    let (url, line) = match (message.url.unwrap_or_default(), frames.first()) {
        ("", Some(frame)) => (frame.url.as_str(), frame.line_number),
        (url, _) => (url, message.line),
    };
    logs.push(|number| Log {
        number,
        stamp: if message.at == 0.0 { stamp } else { Stamp { at: message.at, ..stamp } },
        level: match message.level {
            "error" | "assert" => "error",
            "warning" => "warning",
            "debug" | "verbose" => "debug",
            _ => "info",
        },
        source: message.source.to_owned(),
        text: shorten(&message.text, MAX_TEXT),
        url: shorten(url, 1000),
        line: u32::try_from(line).unwrap_or_default(),
        stack: frames.iter().take(MAX_STACK).map(|frame| stack_line(frame)).collect(),
        request_id: message.request_id.map(str::to_owned),
    });
}

fn stack_line(frame: &CallFrame) -> String {
    let (line, column) = (frame.line_number + 1, frame.column_number + 1);
    format!("{} {}:{line}:{column}", frame.function_name, shorten(&frame.url, 300)).trim_start().to_owned()
}

/// The arguments of a console call as DevTools prints them, with `%s` and the like filled in.
pub fn format(args: &[RemoteObject]) -> String {
    let mut rest = args.iter();
    let mut text = String::new();
    if let Some(template) = args.first().and_then(|first| first.value.as_ref()?.as_str()) {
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

fn show(object: &RemoteObject) -> String {
    let is_array = object.subtype.as_deref() == Some("array");
    if let Some(preview) = object.preview.as_ref().filter(|_| is_array || object.subtype.is_none()) {
        let entry = |property: &PropertyPreview| {
            let value = property.value.clone();
            let value =
                if property.r#type == "string" { Value::from(value).to_string() } else { value.unwrap_or_default() };
            if is_array { value } else { format!("{}: {value}", property.name) }
        };
        let more = preview.overflow.then(|| "…".to_owned());
        let entries = preview.properties.iter().map(entry).chain(more).collect::<Vec<_>>().join(", ");
        return if is_array { format!("[{entries}]") } else { format!("{{{entries}}}") };
    }
    match &object.value {
        Some(Value::String(text)) => text.clone(),
        Some(value) => value.to_string(),
        None => object.description.as_ref().unwrap_or(&object.r#type).clone(),
    }
}
