//! The person's stored secrets, and masking them wherever they turn up.

pub mod codes;
pub mod seen;

use std::borrow::Cow;
use std::cell::RefCell;
use std::ops::Range;

use base64::prelude::{BASE64_STANDARD, BASE64_STANDARD_NO_PAD, Engine};
use seen::Seen;
use serde_json::{Value, json};
use tabroost_base::json::Fields;
use tabroost_base::output::{Output, Shown};
use tabroost_protocol::Result;
use tabroost_protocol::host_request::{Contents, HostRequest};
use tabroost_protocol::secrets::Secret;

use crate::known::Known;
use crate::redact;
use crate::redact::{REDACTED, replaced};

/// Less of a value that was cut short than this is left as it is.
const SHORTEST_START: usize = 4;

#[derive(Default)]
pub struct Vault {
    secrets: RefCell<Vec<Secret>>,
    /// Those that were removed or replaced too, as a page may still show them.
    values: RefCell<Vec<String>>,
    spellings: RefCell<Known>,
    /// The last that the person removed, so that they can undo it.
    pub removed: RefCell<Option<Secret>>,
    /// The secrets that pages have held. They are part of redaction, which a client can turn off.
    pub seen: Seen,
}

/// Backups number these, so a new one goes last.
///
/// [`Known`] reads one layer of escapes itself. These are the other forms that a value takes on its way to a server.
pub(super) fn spellings(value: &str) -> Vec<String> {
    let hex: String = value.bytes().map(|byte| format!("{byte:02x}")).collect();
    let in_json = json!(value).to_string();
    let in_form: String = url::form_urlencoded::byte_serialize(value.as_bytes()).collect();
    let mut all =
        vec![value.to_owned(), value.to_uppercase(), value.to_lowercase(), tabroost_base::text::collapse(value)];
    all.extend([
        hex.to_uppercase(),
        hex,
        in_json[1..in_json.len() - 1].to_owned(),
        in_form.replace('+', "%20"),
        in_form,
    ]);
    // As in a CSV file.
    all.push(value.replace('"', "\"\""));
    // Inside a longer text, its base64 depends on where it starts, and shares its first and last letters.
    for offset in 0..3_usize {
        let whole = BASE64_STANDARD_NO_PAD.encode([&[0; 2][..offset], value.as_bytes()].concat());
        let own = &whole[(offset * 4).div_ceil(3)..(offset + value.len()) * 4 / 3];
        for form in [own].into_iter().chain((offset == 0).then_some(&*whole)) {
            all.extend([form.to_owned(), form.replace('+', "-").replace('/', "_")]);
        }
    }
    all
}

/// For a binary file, in which nothing may move: in each line of text, what `clean` would change becomes stars.
pub fn star_out(bytes: &mut [u8], clean: &dyn Fn(&str) -> Cow<'_, str>) {
    let (mut at, mut spans) = (0, Vec::new());
    for chunk in bytes.utf8_chunks() {
        for line in chunk.valid().split_inclusive(char::is_control) {
            if let Cow::Owned(clean) = if line.len() < SHORTEST_START { Cow::Borrowed(line) } else { clean(line) } {
                let (before, after) = (clean.find(REDACTED), clean.rsplit(REDACTED).next().map_or(0, str::len));
                spans.push(at + before.unwrap_or_default()..at + line.len().saturating_sub(after));
            }
            at += line.len();
        }
        at += chunk.invalid().len();
    }
    for span in spans {
        bytes.get_mut(span).unwrap_or_default().fill(b'*');
    }
}

/// The spans, with those added in which a long text was shortened in the middle of one of the values.
pub(super) fn with_cut_values<'a>(
    text: &str,
    mut spans: Vec<Range<usize>>,
    values: impl Iterator<Item = &'a String> + Clone,
) -> Vec<Range<usize>> {
    for (end, _) in text.match_indices('…') {
        let starts =
            values.clone().flat_map(|value| value.char_indices().skip(SHORTEST_START).map(|(at, _)| &value[..at]));
        spans.extend(starts.filter(|start| text[..end].ends_with(start)).map(|start| end - start.len()..end));
    }
    redact::merged(spans)
}

impl Vault {
    pub fn set(&self, secrets: Vec<Secret>) {
        let (mut values, mut known) = (self.values.borrow_mut(), self.spellings.borrow_mut());
        let stored = secrets.iter().filter_map(|secret| secret.value.as_ref());
        for value in stored.flat_map(|value| codes::key_in(value).into_iter().chain([value.clone()])) {
            if !value.is_empty() && !values.contains(&value) {
                for spelling in spellings(&value) {
                    known.add_beyond_limit(&spelling);
                }
                values.push(value);
            }
        }
        self.secrets.replace(secrets);
    }

    pub fn is_empty(&self) -> bool {
        self.values.borrow().is_empty()
    }

    pub fn find(&self, name: &str) -> Option<Secret> {
        self.secrets.borrow().iter().find(|secret| secret.name == name).cloned()
    }

    /// Their names and origins.
    pub fn listing(&self) -> Value {
        self.secrets.borrow().iter().map(|secret| json!({ "name": secret.name, "origins": secret.origins })).collect()
    }

    pub fn current(&self) -> Vec<Secret> {
        self.secrets.borrow().clone()
    }

    /// Where the stored secrets stand, in order.
    pub fn spans(&self, text: &str) -> Vec<Range<usize>> {
        with_cut_values(text, self.spellings.borrow().spans(text), self.values.borrow().iter())
    }

    pub fn masked<'a>(&self, text: &'a str) -> Cow<'a, str> {
        replaced(text, self.spans(text))
    }

    /// Redaction, by what has been seen and by names and shapes.
    pub fn redact(&self, text: &mut String) {
        self.seen.mask(text);
        redact::in_place(text);
    }

    pub fn redact_json(&self, value: &mut Value) {
        self.seen.mask_json(value);
        redact::json(value);
    }

    pub fn mask(&self, text: &mut String) {
        if let Cow::Owned(clean) = self.masked(text) {
            *text = clean;
        }
    }

    /// Keeps it valid base64.
    fn mask_base64(&self, text: &mut String) {
        let Ok(bytes) = BASE64_STANDARD.decode(&*text) else { return self.mask(text) };
        let clean = String::from_utf8(bytes).map(|text| self.masked(&text).into_owned().into_bytes());
        *text = BASE64_STANDARD.encode(clean.unwrap_or_else(|binary| {
            let mut bytes = binary.into_bytes();
            star_out(&mut bytes, &|text| self.masked(text));
            bytes
        }));
    }

    pub fn mask_json(&self, value: &mut Value) {
        let is_picture = ["image/png", "image/jpeg", "image/webp", "application/pdf"].contains(&value.text("mimeType"));
        let is_encoded = is_picture || value["base64Encoded"] == true;
        match value {
            Value::String(text) => self.mask(text),
            Value::Number(number) if self.values.borrow().contains(&number.to_string()) => *value = REDACTED.into(),
            Value::Array(items) => items.iter_mut().for_each(|item| self.mask_json(item)),
            Value::Object(fields) => {
                for (mut key, mut item) in std::mem::take(fields) {
                    match &mut item {
                        Value::String(text) if is_encoded && matches!(&*key, "data" | "body") => self.mask_base64(text),
                        item => self.mask_json(item),
                    }
                    self.mask(&mut key);
                    fields.insert(key, item);
                }
            }
            _ => {}
        }
    }

    /// Whatever the settings, and before a script sees it.
    pub fn mask_result(&self, result: &mut Result<Output>) {
        match result {
            _ if self.is_empty() => {}
            Ok(Output { raw, summary, shown }) => {
                [raw].into_iter().chain(summary).for_each(|value| self.mask_json(value));
                if let Shown::Text(text) | Shown::Image(Some(text)) | Shown::Returned(Some(text)) = shown {
                    self.mask(text);
                }
            }
            Err(problem) => {
                self.mask(&mut problem.message);
                problem.details.iter_mut().flat_map(|details| details.values_mut()).for_each(|it| self.mask_json(it));
            }
        }
    }

    /// What is on its way to a file or a server.
    pub fn mask_host_request(&self, request: &mut HostRequest) {
        match request {
            HostRequest::WriteText { text, .. } => self.seen.mask_in_file(text),
            HostRequest::PostJson { body, .. } | HostRequest::AskModel { body, .. } => self.seen.mask_in_message(body),
            HostRequest::SendMail(mail) => {
                [&mut mail.subject, &mut mail.text].into_iter().for_each(|text| self.seen.mask_in_file(text))
            }
            _ => {}
        }
        match request {
            _ if self.is_empty() => {}
            HostRequest::SaveArtifact(artifact) => match &mut artifact.contents {
                Contents::Text(text) => self.mask(text),
                Contents::Base64(text) => self.mask_base64(text),
            },
            HostRequest::WriteText { text, .. } | HostRequest::WriteInHome { text, .. } => self.mask(text),
            HostRequest::PostJson { body, .. }
            | HostRequest::AskModel { body, .. }
            | HostRequest::Crux { query: body, .. } => self.mask_json(body),
            HostRequest::SendMail(mail) => {
                [&mut mail.subject, &mut mail.text].into_iter().for_each(|text| self.mask(text))
            }
            HostRequest::Crawlio(request) => request.body.iter_mut().for_each(|body| self.mask_json(body)),
            // A workbook is packed, so its cells are masked before it is made.
            HostRequest::KeepFile { artifact, .. } => self.mask(&mut artifact.name),
            HostRequest::ReadFile { .. }
            | HostRequest::ReadUpload { .. }
            | HostRequest::ListProfiles
            | HostRequest::SwitchProfile { .. }
            | HostRequest::ChooseModel { .. }
            | HostRequest::ListFolder { .. }
            | HostRequest::ReadText { .. }
            | HostRequest::Ocr { .. }
            | HostRequest::RereadSecrets
            | HostRequest::SetSecret { .. }
            | HostRequest::RemoveSecret { .. }
            | HostRequest::Pipe(_) => {}
        }
    }
}
