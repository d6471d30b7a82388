//! Matches a page's signals against `technologies.txt`, whose head describes its format.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::framework::{Clue, Detection, Signals};

const LONGEST_VERSION: usize = 15;

pub struct Technology {
    pub name: &'static str,
    website: &'static str,
    category: (u32, &'static str),
    pub clues: Vec<(Clue, u32)>,
    pub implies: Vec<(&'static str, u32)>,
    pub excludes: Vec<&'static str>,
}

/// The error is the line that cannot be read.
pub fn parse(text: &'static str) -> Result<Vec<Technology>, &'static str> {
    let (mut all, mut category) = (Vec::new(), (0, ""));
    for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        if let Some(heading) = line.strip_prefix('[') {
            let (id, name) = heading.trim_end_matches(']').split_once(' ').ok_or(line)?;
            category = (id.parse().map_err(|_| line)?, name);
            continue;
        }
        let mut parts = line.split(" | ");
        let (name, website) = parts.next().zip(parts.next()).ok_or(line)?;
        let mut one =
            Technology { name, website, category, clues: Vec::new(), implies: Vec::new(), excludes: Vec::new() };
        for part in parts {
            let (part, weight) = part.split_once(" ~").unwrap_or((part, "100"));
            let ((kind, what), weight) = part.split_once(' ').zip(weight.parse().ok()).ok_or(line)?;
            let (header, value) = what.split_once(' ').unwrap_or((what, ""));
            match kind {
                "implies" => one.implies.push((what, weight)),
                "excludes" => one.excludes.push(what),
                "global" => one.clues.push((Clue::Global(what), weight)),
                "dom" => one.clues.push((Clue::Dom(what), weight)),
                "generator" => one.clues.push((Clue::Generator(what), weight)),
                "asset" => one.clues.push((Clue::Asset(what), weight)),
                "cookie" => one.clues.push((Clue::Cookie(what), weight)),
                "header" => one.clues.push((Clue::Header(header, value), weight)),
                _ => return Err(line),
            }
        }
        all.push(one);
    }
    Ok(all)
}

/// In a header or an address, it is the dotted number right after what was looked for.
fn version(clue: Clue, signals: &Signals) -> Option<String> {
    let (Clue::Header(_, part) | Clue::Asset(part)) = clue else { return clue.version(signals).map(str::to_owned) };
    let text = clue.find(signals)?.to_lowercase();
    let rest = text.split_once(part)?.1.trim_start_matches(['/', '@', '-', ' ', '(', 'v']);
    let number = rest.split(|c: char| !c.is_ascii_digit() && c != '.').next()?.trim_end_matches('.');
    (number.contains('.') && !number.starts_with('.')).then(|| number.to_owned())
}

#[derive(Default)]
struct Hit {
    confidence: u32,
    version: Option<String>,
    signals: Vec<String>,
}

fn observe(one: &Technology, signals: &Signals, frameworks: &[Detection]) -> Hit {
    let mut held: Vec<_> = one.clues.iter().copied().filter(|(clue, _)| clue.find(signals).is_some()).collect();
    let mut versions: Vec<_> = held.iter().filter_map(|(clue, _)| version(*clue, signals)).collect();
    if let Some(found) = frameworks.iter().find(|found| found.rule.name == one.name) {
        held.extend(found.clues.iter().map(|clue| (*clue, if found.sure { 100 } else { 50 })));
        versions.extend(found.version.clone());
    }
    Hit {
        confidence: held.iter().map(|(_, weight)| weight).sum::<u32>().min(100),
        version: versions.into_iter().filter(|version| version.len() <= LONGEST_VERSION).max_by_key(String::len),
        signals: held.iter().map(|(clue, _)| clue.parts()).map(|(kind, what)| format!("{kind} {what}")).collect(),
    }
}

/// The result of `detect_technologies`.
pub fn detect(all: &[Technology], signals: &Signals, frameworks: &[Detection], threshold: u32) -> Value {
    let mut hits: Vec<_> = all.iter().map(|one| observe(one, signals, frameworks)).collect();
    let place = |name: &str| all.iter().position(|one| one.name == name);
    let seen = || all.iter().zip(&hits).filter(|(_, hit)| hit.confidence > 0);
    let excluded: Vec<_> = seen().flat_map(|(one, _)| &one.excludes).filter_map(|name| place(name)).collect();
    excluded.iter().for_each(|at| hits[*at].confidence = 0);
    // Confidence only rises, so this ends even if two imply each other.
    let mut waiting: Vec<_> = (0..all.len()).collect();
    while let Some(from) = waiting.pop() {
        for (name, share) in &all[from].implies {
            let confidence = hits[from].confidence * share / 100;
            if let Some(to) = place(name).filter(|to| !excluded.contains(to) && hits[*to].confidence < confidence) {
                hits[to].confidence = confidence;
                hits[to].signals.push(format!("implied by {}", all[from].name));
                waiting.push(to);
            }
        }
    }
    let found = all.iter().zip(hits).enumerate().filter(|(_, (_, hit))| hit.confidence >= threshold.max(1));
    let found: BTreeMap<_, _> = found.map(|(at, (one, hit))| ((100 - hit.confidence, at), (one, hit))).collect();
    let mut categories = BTreeMap::<_, Vec<_>>::new();
    found.values().for_each(|(one, _)| categories.entry(one.category.1).or_default().push(one.name));
    let row = |(one, hit): &(&Technology, Hit)| {
        let (id, name) = one.category;
        json!({
            "name": one.name, "confidence": hit.confidence, "version": hit.version,
            "categories": [{ "id": id, "name": name, "slug": name.to_lowercase().replace(' ', "-") }],
            "website": format!("https://{}", one.website), "matchedSignals": hit.signals,
        })
    };
    let kinds = [
        ("headers", signals.headers.len()),
        ("assets", signals.assets.len()),
        ("globals", signals.globals.len()),
        ("meta", signals.generators.len()),
        ("cookies", signals.cookies.len()),
        ("dom", signals.selectors.len() + signals.properties.len() + signals.classes.len()),
    ];
    json!({
        "technologies": found.values().map(row).collect::<Value>(), "categories": categories, "totalDetected": found.len(),
        "highConfidenceCount": found.values().filter(|(_, hit)| hit.confidence >= 50).count(),
        "signalsUsed": kinds.into_iter().filter(|(_, count)| *count > 0).map(|(kind, _)| kind).collect::<Value>(),
    })
}
