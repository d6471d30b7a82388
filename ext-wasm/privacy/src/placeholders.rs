//! A backup leaves the machine, so it names the stored secrets that it would hold, and a restore puts them back.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use tabroost_base::text::{in_markup, quoted};
use tabroost_protocol::{Code, Problem, Result};

use crate::redact::REDACTED;
use crate::vault::{Vault, spellings};

const OPENING: &str = "{{stored-secret:";
/// What JavaScript's `encodeURIComponent` escapes.
const IN_COMPONENT: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'!')
    .remove(b'~')
    .remove(b'*')
    .remove(b'\'')
    .remove(b'(')
    .remove(b')');

/// Each way to write a secret, with its placeholder: `{{stored-secret:NAME:FORM:CHECK}}`. Backups depend on the order of
/// the forms. The check is one byte, which mostly tells a changed value and is too little to find the value by.
fn forms(vault: &Vault) -> Vec<(String, String)> {
    let mut all = Vec::new();
    for (name, value) in vault.current().into_iter().filter_map(|secret| Some((secret.name, secret.value?))) {
        let check = value.bytes().fold(0_u32, |sum, byte| (sum * 31 + u32::from(byte)) % 251);
        let mut forms = vec![value.clone(), utf8_percent_encode(&value, IN_COMPONENT).to_string(), in_markup(&value)];
        forms.extend(spellings(&value));
        let placeholder = |(at, form)| (form, format!("{OPENING}{name}:{at}:{check:02x}}}}}"));
        all.extend(forms.into_iter().enumerate().map(placeholder));
    }
    all
}

/// Keys too, as some are lines of a page. Those of one word are our own.
fn rewrite(value: &mut Value, with: &mut dyn FnMut(&str) -> String) {
    match value {
        Value::String(text) => *text = with(text),
        Value::Array(items) => items.iter_mut().for_each(|item| rewrite(item, with)),
        Value::Object(fields) => {
            for (key, mut item) in std::mem::take(fields) {
                rewrite(&mut item, with);
                fields.insert(if key.contains(' ') { with(&key) } else { key }, item);
            }
        }
        _ => {}
    }
}

/// Puts placeholders into `{backup}`. A secret in a form that has none is masked, and its document is named in `warnings`.
pub fn take_out(vault: &Vault, taken: &mut Value) {
    let (forms, mut masked) = (forms(vault), Vec::new());
    // One that has been removed could not be put back.
    let named = Vault::default();
    named.set(vault.current());
    for (key, document) in taken["backup"]["documents"].as_object_mut().into_iter().flatten() {
        let mut is_whole = true;
        rewrite(document, &mut |text| {
            let (mut clean, mut kept) = (String::new(), 0);
            for span in named.spans(text) {
                let form = forms.iter().find(|(form, _)| *form == text[span.clone()]);
                is_whole &= form.is_some();
                clean.extend([&text[kept..span.start], form.map_or(REDACTED, |(_, placeholder)| placeholder)]);
                kept = span.end;
            }
            clean + &text[kept..]
        });
        masked.extend(
            (!is_whole).then(|| {
                format!("{key} holds a stored secret in an unusual form, which the backup has as {REDACTED}.")
            }),
        );
    }
    taken["warnings"] = json!(masked);
}

pub fn put_back(vault: &Vault, backup: &mut Value) -> Result<()> {
    let (forms, mut missing) = (forms(vault), None);
    rewrite(backup, &mut |mut text| {
        let mut whole = String::new();
        while let Some((start, length)) = text.find(OPENING).and_then(|at| Some((at, text[at..].find("}}")? + 2))) {
            let placeholder = &text[start..start + length];
            let form = forms.iter().find(|(_, other)| other == placeholder);
            missing = missing.take().or(form.is_none().then(|| placeholder.to_owned()));
            whole.extend([&text[..start], form.map_or("", |(form, _)| form)]);
            text = &text[start + length..];
        }
        whole + text
    });
    let Some(placeholder) = missing else { return Ok(()) };
    let name = quoted(placeholder[OPENING.len()..].split(':').next().unwrap_or_default(), 64);
    let message = format!(
        "Nothing was restored: the backup needs the secret {name}, with the value that it had then. Store it with \
         `tabroost secret set`, or replace {} in the file by the text that it stands for.",
        quoted(&placeholder, 120)
    );
    Err(Problem::new(Code::NotFound, message))
}
