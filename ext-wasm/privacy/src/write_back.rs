//! What a caller read masked and now writes back. A mask is restored where it can only mean what was there before, and
//! the secret goes nowhere new. Any other is refused, so that the mark itself never takes a value's place.

use serde_json::{Value, json};
use tabroost_protocol::{Problem, Result};

use crate::redact::REDACTED;
use crate::vault::Vault;

/// How a caller writes the mark as plain text.
const LITERAL: &str = "[REDACTED!]";
const IN_ADDRESS: &str = "%5BREDACTED%5D";

pub fn has_mask(text: &str) -> bool {
    text.contains(REDACTED) || text.contains(IN_ADDRESS)
}

fn refusal(field: &str, advice: &str) -> Problem {
    let complaint = format!(
        "holds {REDACTED}, which stands for a value that was masked when you read it, so nothing was written. {advice} \
         For the word itself, write {LITERAL}."
    );
    Problem::invalid(field, complaint)
}

/// Each text in a value, with the key that it is under and what its object is known by.
fn each_text(value: &mut Value, key: &str, owner: &str, visit: &mut dyn FnMut(&str, &str, &mut String)) {
    match value {
        Value::String(text) => visit(key, owner, text),
        Value::Array(items) => items.iter_mut().for_each(|item| each_text(item, key, owner, visit)),
        Value::Object(fields) => {
            let owner = json!([fields.get("name"), fields.get("target")]).to_string();
            fields.iter_mut().for_each(|(key, item)| each_text(item, key, &owner, visit));
        }
        _ => {}
    }
}

fn texts(value: &Value) -> Vec<[String; 3]> {
    let mut all = Vec::new();
    each_text(&mut value.clone(), "", "", &mut |key, owner, text| all.push([key, owner, text].map(str::to_owned)));
    all
}

pub fn refuse_masks(field: &str, value: &mut Value) -> Result<()> {
    let mut is_masked = false;
    each_text(value, "", "", &mut |_, _, text| is_masked |= has_mask(text));
    let advice = "Leave that value where it is: follow a link by its ref, change only the part that you mean to, \
                  or type a stored secret as {{secret:NAME}}.";
    if is_masked { Err(refusal(field, advice)) } else { Ok(()) }
}

pub fn spell_literals(value: &mut Value) {
    each_text(value, "", "", &mut |_, _, text| {
        if text.contains(LITERAL) {
            *text = text.replace(LITERAL, REDACTED);
        }
    });
}

/// What each of `given` was before it was masked. `known` pairs what was shown with what it was. Among several that look
/// alike only their order can decide, so none of them may be missing.
fn originals<'a, T: PartialEq>(given: &[T], known: &[(T, &'a str)]) -> Option<Vec<&'a str>> {
    let original = |(at, shown): (usize, &T)| {
        let alike: Vec<_> = known.iter().filter(|(other, _)| other == shown).map(|(_, original)| *original).collect();
        let count = |among: &[T]| among.iter().filter(|other| *other == shown).count();
        let first = *alike.first()?;
        if alike.iter().all(|other| *other == first) {
            return Some(first);
        }
        (alike.len() == count(given)).then(|| alike[count(&given[..at])])
    };
    given.iter().enumerate().map(original).collect()
}

/// Gives back each masked line that is as it was shown from `old`: to a model, or to a script, for which only stored
/// secrets are masked.
fn lines(vault: &Vault, new: &str, old: &str) -> Option<String> {
    let for_script = vault.masked(old).into_owned();
    let mut for_model = for_script.clone();
    vault.redact(&mut for_model);
    let given: Vec<_> = new.split('\n').filter(|line| has_mask(line)).collect();
    let from = |shown: &str| {
        let known: Vec<_> = shown.split('\n').zip(old.split('\n')).filter(|(line, _)| has_mask(line)).collect();
        let is_aligned = shown.split('\n').count() == old.split('\n').count();
        let mut originals = originals(&given, &known).filter(|_| is_aligned)?.into_iter();
        let restored = new.split('\n').map(|line| if has_mask(line) { originals.next() } else { Some(line) });
        Some(restored.collect::<Option<Vec<_>>>()?.join("\n"))
    };
    if new == for_model || new == for_script {
        Some(old.to_owned())
    } else {
        from(&for_model).or_else(|| from(&for_script))
    }
}

/// The text to type into a field that holds `held`. A mark alone may have been read anywhere.
pub fn into_field(vault: &Vault, text: &str, held: &str) -> Result<String> {
    let advice = "A masked line is kept only if this field holds it, and it is typed back unchanged. \
                  Type a stored secret as {{secret:NAME}}.";
    let restored = match has_mask(text) {
        true => lines(vault, text, held).filter(|_| text.trim() != REDACTED).ok_or_else(|| refusal("text", advice))?,
        false => text.to_owned(),
    };
    Ok(restored.replace(LITERAL, REDACTED))
}

/// The schemes and hosts of the addresses in it.
fn sites(value: &Value) -> Vec<String> {
    let site =
        |rest: &str| rest.split(['/', '?', '#', '"', '\'', '`', '\\', ' ']).next().unwrap_or_default().to_owned();
    value.to_string().split("//").skip(1).map(site).filter(|site| !site.is_empty()).collect()
}

/// Restores the masks in a routine or a script from `old`, which it is to replace.
pub fn into_document(vault: &Vault, field: &str, new: &mut Value, old: &Value) -> Result<()> {
    let given: Vec<_> = texts(new).into_iter().filter(|[.., text]| has_mask(text)).collect();
    if given.is_empty() {
        return Ok(());
    }
    let mut for_script = old.clone();
    vault.mask_json(&mut for_script);
    let mut for_model = for_script.clone();
    vault.redact_json(&mut for_model);
    let whole = texts(old);
    let from = |shown: &Value| {
        let shown = Some(texts(shown)).filter(|shown| shown.len() == whole.len())?;
        let known: Vec<_> = shown.into_iter().zip(whole.iter().map(|[.., text]| text.as_str())).collect();
        originals(&given, &known).map(|all| all.into_iter().map(str::to_owned).collect::<Vec<_>>())
    };
    let restored = match (new.as_str(), old.as_str()) {
        (Some(new), Some(old)) => lines(vault, new, old).map(|code| vec![code]),
        _ => from(&for_model).or_else(|| from(&for_script)),
    };
    let advice =
        "A masked value is kept only if it is saved unchanged, under the same name. Give the whole value otherwise.";
    let restored = restored.ok_or_else(|| refusal(field, advice))?;
    let mut next = restored.iter();
    each_text(new, "", "", &mut |_, _, text| {
        if let Some(original) = has_mask(text).then(|| next.next()).flatten() {
            text.clone_from(original);
        }
    });

    // An address goes where it went before. Anything else goes wherever the steps now take it.
    let is_sent = |key: &str, text: &str| {
        let is_address = key == "url" && text.starts_with("http");
        !is_address && !["name", "description", "row", "section"].contains(&key)
    };
    let sent = given.iter().zip(&restored).filter(|([key, _, shown], text)| shown != *text && is_sent(key, text));
    let sent: Vec<_> = sent.map(|(_, text)| text).collect();
    let does_the_same = new.get("steps").unwrap_or(new) == old.get("steps").unwrap_or(old);
    let known = sites(old);
    let has_new_site = sites(new).iter().any(|site| !known.contains(site));
    if !sent.is_empty() && has_new_site || !does_the_same && sent.iter().any(|text| !vault.spans(text).is_empty()) {
        let advice = "The changed steps could take that value somewhere new. Give it whole, or as {{secret:NAME}}.";
        return Err(refusal(field, advice));
    }
    Ok(())
}
