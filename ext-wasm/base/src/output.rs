//! A command's result, in the forms that its callers need.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tabroost_protocol::wire::{Content, Format, Reply};
use tabroost_protocol::{Problem, Result};

use crate::json::Fields;
use crate::text::is_base64;

#[derive(Clone, Debug, PartialEq)]
pub struct Output {
    /// What a script gets.
    pub raw: Value,
    /// What a tool or `tabroost call` gets, where that differs.
    pub summary: Option<Value>,
    pub shown: Shown,
}

/// What a model is shown.
#[derive(Clone, Debug, PartialEq)]
pub enum Shown {
    /// The summary as compact JSON.
    Json,
    /// As `Json`, less these fields.
    JsonWithout(&'static [&'static str]),
    /// The text in the result's `snapshot` field.
    Snapshot,
    Text(String),
    /// The result's `data` and `mimeType`, with a note if the picture is not what was asked for.
    Image(Option<String>),
    /// As `Json`, then a link to the file that the result's `path` and `mimeType` name.
    File,
    /// As `Json`, for a result that holds nothing from a page and so needs no markers.
    Own,
    /// As `Returned`, then a link to each resource that the result's frontier names.
    Observation,
    /// What a script returned: JSON, with the pictures in it shown as pictures, then a note.
    Returned(Option<String>),
}

impl Output {
    pub fn json(raw: Value) -> Self {
        Self { raw, summary: None, shown: Shown::Json }
    }

    pub fn of(result: impl Serialize) -> Self {
        Self::json(serde_json::json!(result))
    }

    /// The result as the struct that its handler made it from.
    pub fn read<T: DeserializeOwned>(self) -> Result<T> {
        T::deserialize(self.raw).map_err(Problem::internal)
    }

    pub fn summarised(self, summary: Value) -> Self {
        Self { summary: Some(summary), ..self }
    }

    pub fn shown(self, shown: Shown) -> Self {
        Self { shown, ..self }
    }

    pub fn into_reply(self, format: Format) -> Reply {
        let mut value = self.summary.unwrap_or(self.raw);
        if format == Format::Json {
            return Reply::Json(value);
        }
        let mut take = |field: &str| match value[field].take() {
            Value::String(text) => text,
            _ => String::new(),
        };
        Reply::Content(match self.shown {
            Shown::Snapshot => vec![Content::Text(take("snapshot"))],
            Shown::Text(text) => vec![Content::Text(text)],
            Shown::Image(note) => {
                let image = Content::Image { data: take("data"), mime_type: take("mimeType") };
                [image].into_iter().chain(note.map(Content::Text)).collect()
            }
            Shown::Json | Shown::Own => vec![Content::Text(value.to_string())],
            Shown::File => vec![Content::Text(value.to_string()), link_to(&value)],
            Shown::JsonWithout(fields) => {
                value
                    .as_object_mut()
                    .into_iter()
                    .for_each(|value| value.retain(|key, _| !fields.contains(&key.as_str())));
                vec![Content::Text(value.to_string())]
            }
            Shown::Observation => {
                let mut images = Vec::new();
                lift_images(&mut value, &mut images);
                let links = value["frontier"].list("items").iter().filter_map(|item| {
                    let (uri, name) = (item["resourceUri"].as_str()?.to_owned(), item.text("kind").to_owned());
                    Some(Content::Link { uri, name, mime_type: "text/plain".to_owned() })
                });
                [Content::Text(value.to_string())].into_iter().chain(images).chain(links).collect()
            }
            Shown::Returned(note) => {
                let is_one_image = is_image(&value);
                let mut images = Vec::new();
                lift_images(&mut value, &mut images);
                let json = (!is_one_image).then(|| value.to_string());
                json.into_iter().chain(note).map(Content::Text).chain(images).collect()
            }
        })
    }
}

fn link_to(file: &Value) -> Content {
    let path = file.text("path").replace('\\', "/");
    let mut uri = url::Url::parse("file:///").expect("a valid address");
    uri.set_path(&path.replace('%', "%25"));
    let name = path.rsplit('/').next().unwrap_or_default().to_owned();
    Content::Link { uri: uri.into(), name, mime_type: file.text("mimeType").to_owned() }
}

const MOST_IMAGES: usize = 10;

fn is_image(value: &Value) -> bool {
    matches!(value.text("mimeType"), "image/png" | "image/jpeg" | "image/webp" | "image/gif")
        && value["data"].as_str().is_some_and(|data| data.len() > 40 && data.len() % 4 == 0 && is_base64(data))
}

fn lift_images(value: &mut Value, images: &mut Vec<Content>) {
    if is_image(value) {
        let (data, mime_type) = (value.text("data").to_owned(), value.text("mimeType").to_owned());
        value["data"] = if images.len() < MOST_IMAGES {
            images.push(Content::Image { data, mime_type });
            format!("[image {}]", images.len()).into()
        } else {
            format!("[left out: a reply holds {MOST_IMAGES} images]").into()
        };
    }
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| lift_images(item, images)),
        Value::Object(fields) => fields.values_mut().for_each(|item| lift_images(item, images)),
        _ => {}
    }
}
