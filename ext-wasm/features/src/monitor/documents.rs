//! What is no web page: JSON, feeds and other XML, PDFs, text files and any other file.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::Value;
use serde_json_path::JsonPath;
use tabroost_act::pdf;
use tabroost_call::context::TabCx;
use tabroost_page::page_functions;
use tabroost_protocol::{Code, Problem, Result};

use super::addresses;
use super::content::{Piece, digest};
use super::entries::Entry;
use super::numbers::numbers_in;
use super::prices::Candidate;

pub(super) const MOST_BYTES: usize = 32 << 20;
/// The fields by which an object of an array is known, named and linked, the likeliest first.
const IDS: [&str; 7] = ["id", "_id", "uuid", "guid", "key", "sku", "number"];
const TITLES: [&str; 5] = ["title", "name", "subject", "summary", "label"];
const LINKS: [&str; 6] = ["html_url", "web_url", "absolute_url", "url", "link", "href"];

#[derive(Default)]
pub struct Contents {
    pub pieces: Vec<Piece<'static>>,
    pub numbers: Vec<Candidate>,
    pub entries: Vec<Entry>,
    /// The path selects nothing.
    pub is_missing: bool,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
struct FeedItem {
    id: String,
    title: String,
    link: String,
    text: String,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
struct Xml {
    /// Of an RSS or an Atom feed.
    items: Option<Vec<FeedItem>>,
    /// Of any other document: the path and the text of each attribute, and of each element that holds none.
    values: Vec<(String, String)>,
}

page_functions! {
    Isolated("xml");
    /// Null if it is malformed.
    "read" => ReadXml { text: String } -> Option<Xml>;
}

/// Whether Chrome shows a response of this type in the tab, and does not save it or hand it to its PDF viewer.
pub(super) fn is_shown(kind: &str) -> bool {
    let kind = kind.split(';').next().unwrap_or_default().trim();
    let is_markup = ["html", "xml", "json"]
        .iter()
        .any(|end| kind.ends_with(&format!("/{end}")) || kind.ends_with(&format!("+{end}")));
    is_markup || matches!(kind, "" | "text/plain" | "text/css" | "text/javascript")
}

fn flatten(value: &Value, path: &str, contents: &mut Contents) {
    let joined = |name: &str| if path.is_empty() { name.to_owned() } else { format!("{path}.{name}") };
    match value {
        // Without their places, so that a new item is one change.
        Value::Array(items) if !items.is_empty() => {
            items.iter().for_each(|item| flatten(item, &format!("{path}[]"), contents))
        }
        Value::Object(fields) if !fields.is_empty() => {
            fields.iter().for_each(|(name, inner)| flatten(inner, &joined(name), contents))
        }
        value => {
            let shown = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            let line = if path.is_empty() { shown.clone() } else { format!("{path} = {shown}") };
            let printed = || Some(numbers_in(&shown)).filter(|all| all.len() == 1 && all[0].currency.is_some())?.pop();
            let number = shown
                .parse()
                .ok()
                .filter(|it: &f64| it.is_finite())
                .map(|value| (value, None))
                .or_else(|| printed().map(|it| (it.value, it.currency)));
            let candidate = |(value, currency): (f64, Option<&str>)| Candidate {
                value,
                currency: currency.map(str::to_owned),
                shown: shown.clone(),
                context: line.clone(),
                place: path.to_owned(),
                ..Candidate::default()
            };
            contents.numbers.extend(number.map(candidate));
            contents.pieces.push(("value", vec![line]));
        }
    }
}

fn entry_of(item: &Value) -> Entry {
    let field =
        |names: &[&str]| names.iter().find_map(|name| item.get(name).filter(|it| it.is_string() || it.is_number()));
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let (title, link) = (field(&TITLES).unwrap_or(item), field(&LINKS));
    Entry::new(&text(field(&IDS).or(link).unwrap_or(title)), &text(title), link.and_then(Value::as_str), &text(item))
}

/// The longest array that is not in another.
fn main_array(value: &Value) -> Option<&Vec<Value>> {
    value.as_array().or_else(|| value.as_object()?.values().filter_map(main_array).max_by_key(|items| items.len()))
}

pub fn of_json(document: &Value, path: Option<&JsonPath>) -> Contents {
    let parts = path.map_or_else(|| vec![document], |path| path.query(document).all());
    let mut contents = Contents { is_missing: parts.is_empty(), ..Contents::default() };
    parts.iter().for_each(|part| flatten(part, "", &mut contents));
    contents.entries = match parts.as_slice() {
        [part] if (path.is_none() || part.is_array()) && main_array(part).is_some() => {
            main_array(part).into_iter().flatten().map(entry_of).collect()
        }
        parts => parts.iter().copied().map(entry_of).collect(),
    };
    contents
}

fn of_text<'a>(lines: impl Iterator<Item = &'a str>) -> Contents {
    let mut contents = Contents::default();
    for line in lines.filter(|line| !line.trim().is_empty()) {
        let label: String = line.chars().filter(|c| c.is_alphabetic()).collect();
        contents.numbers.extend(numbers_in(line).into_iter().enumerate().map(|(at, number)| Candidate {
            value: number.value,
            currency: number.currency.map(str::to_owned),
            shown: line[number.span].to_owned(),
            context: tabroost_base::text::shorten(line, 90),
            place: format!("{:x}|{at}", digest(&label)),
            ..Candidate::default()
        }));
        contents.entries.push(Entry::new(line, line, None, ""));
        contents.pieces.push(("text", line.split('\t').map(str::to_owned).collect()));
    }
    contents
}

fn of_xml(Xml { items, values }: Xml) -> Contents {
    let mut contents = Contents::default();
    values.into_iter().for_each(|(path, text)| flatten(&text.into(), &path, &mut contents));
    for FeedItem { id, title, link, text } in items.into_iter().flatten() {
        let link = addresses::cleaned(&link, false).map(String::from);
        let identity = [&id, link.as_deref().unwrap_or_default(), &title].into_iter().find(|it| !it.is_empty());
        contents.entries.push(Entry::new(identity.unwrap_or(&text), &title, link.as_deref(), &text));
        contents.pieces.push(("item", [title].into_iter().chain(link).chain([text]).collect()));
    }
    contents
}

/// `kind` is the response's content type.
pub(super) async fn read(cx: &TabCx, kind: &str, bytes: &[u8], path: Option<&JsonPath>) -> Result<Contents> {
    if bytes.len() > MOST_BYTES {
        return Err(Problem::new(Code::LimitExceeded, "The file has over 32 MiB, which is too much to watch."));
    }
    let text = String::from_utf8_lossy(bytes);
    let text = text.trim_start_matches('\u{feff}');
    match serde_json::from_str::<Value>(text) {
        Ok(json) if json.is_object() || json.is_array() || kind.contains("json") => return Ok(of_json(&json, path)),
        Err(error) if kind.contains("json") && path.is_some() => {
            return Err(Problem::new(Code::NavigationFailed, format!("The JSON is malformed: {error}.")));
        }
        _ if path.is_some() => return Err(not_json()),
        _ => {}
    }
    let mut contents = if bytes.starts_with(b"%PDF") {
        let pdf = pdf::parse(cx, BASE64_STANDARD.encode(bytes)).await?;
        let contents = of_text(pdf.pages.iter().flat_map(|page| page.lines()));
        if pdf.pages_without_text().is_empty() {
            return Ok(contents);
        }
        contents
    } else if bytes.contains(&0) {
        Contents::default()
    } else {
        let xml = match text.trim_start().starts_with('<') {
            true => cx.tab.ask(&*cx.document().await?, ReadXml { text: text.to_owned() }).await?,
            false => None,
        };
        let contents = xml.map_or_else(|| of_text(text.lines()), of_xml);
        if str::from_utf8(bytes).is_ok() {
            return Ok(contents);
        }
        contents
    };
    // What cannot be read as text may still change.
    contents.pieces.push(("file", vec![format!("{} bytes, with the checksum {:x}", bytes.len(), digest(bytes))]));
    Ok(contents)
}

pub(super) fn not_json() -> Problem {
    Problem::new(Code::NavigationFailed, "The address gave no JSON, which `jsonPath` needs. Check it, and the login.")
}
