//! Whether a bundle's files are well formed, and agree with each other.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value;
use tabroost_base::json::Fields;

use super::files::{GRAPH_SCHEMA, MANIFEST, RECIPE_SCHEMA, SCHEMA};

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Flaw {
    pub file: &'static str,
    pub problem: String,
}

type Kind = (&'static str, fn(&Value) -> bool);
const TEXT: Kind = ("text", Value::is_string);
const NUMBER: Kind = ("a number", Value::is_number);
const LIST: Kind = ("a list", Value::is_array);
const OBJECT: Kind = ("an object", Value::is_object);

/// What must be where. In a path, `*` is each entry of a list or an object.
const SHAPES: &[(&str, &[(&str, Kind)])] = &[
    (MANIFEST, &[("id", TEXT), ("targetURL", TEXT), ("counts", OBJECT), ("artifacts", OBJECT)]),
    ("raw-dump.json", &[("recording", OBJECT), ("network", LIST), ("bodies", OBJECT), ("stateLog", LIST)]),
    ("recording.json", &[("id", TEXT), ("pages", LIST), ("pages.*.interactions", LIST)]),
    ("recording.json", &[("pages.*.url", TEXT), ("pages.*.interactions.*.tool", TEXT)]),
    ("network.json", &[("", LIST), ("*.url", TEXT), ("*.method", TEXT), ("*.status", NUMBER)]),
    ("bodies.json", &[("", OBJECT), ("*.url", TEXT)]),
    ("state-log.json", &[("", LIST), ("*.reason", TEXT)]),
    ("state.json", &[("consoleLogs", LIST), ("cookies", LIST)]),
    ("causal-graph.json", &[("summary", OBJECT), ("edges", LIST), ("edges.*.from", TEXT), ("edges.*.to", TEXT)]),
    ("recipe.json", &[("steps", LIST), ("steps.*.kind", TEXT)]),
    ("flows.jsonl", &[("*.request.method", TEXT), ("*.request.url", TEXT), ("*.response.status", NUMBER)]),
    (
        "api.openapi.yaml",
        &[("openapi", TEXT), ("info.title", TEXT), ("paths", OBJECT), ("paths.*.*.responses", OBJECT)],
    ),
];

/// The files that are sound in themselves. Only these are compared, so that one fault is reported once.
struct Documents(BTreeMap<&'static str, Value>);

/// `texts` are the files that are there, by name.
pub fn flaws(texts: &[(&'static str, String)]) -> Vec<Flaw> {
    let (mut documents, mut flaws) = (Documents(BTreeMap::new()), Vec::new());
    for &(file, ref text) in texts {
        match parse(file, text).and_then(|document| check_shape(file, &document).map(|()| document)) {
            Ok(document) => _ = documents.0.insert(file, document),
            Err(problem) => flaws.push(Flaw { file, problem }),
        }
    }
    for (&file, document) in &documents.0 {
        flaws.extend(documents.disagreement(file, document).map(|problem| Flaw { file, problem }));
    }
    flaws
}

fn parse(file: &str, text: &str) -> Result<Value, String> {
    let line = |(line, number): (&str, usize)| {
        serde_json::from_str::<Value>(line).map_err(|_| format!("Line {number} is not JSON."))
    };
    match file.rsplit('.').next() {
        Some("md") => Ok(text.into()),
        Some("jsonl") => text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty()).map(line).collect(),
        _ => serde_json::from_str(text).map_err(|error| format!("It is not JSON: {error}.")),
    }
}

fn check_shape(file: &str, document: &Value) -> Result<(), String> {
    let mut rules = SHAPES.iter().filter(|(name, _)| *name == file).flat_map(|(_, rules)| *rules);
    rules.try_for_each(|(path, kind)| check_at(document, path, "$", kind))?;
    let version = match file {
        MANIFEST => SCHEMA,
        "causal-graph.json" => GRAPH_SCHEMA,
        "recipe.json" => RECIPE_SCHEMA,
        _ => return Ok(()),
    };
    if document["schemaVersion"] == version { Ok(()) } else { Err(format!("Its schemaVersion is not {version}.")) }
}

fn check_at(value: &Value, path: &str, place: &str, kind: &Kind) -> Result<(), String> {
    let (step, rest) = path.split_once('.').unwrap_or((path, ""));
    match (step, value) {
        ("", _) => kind.1(value).then_some(()).ok_or_else(|| format!("{place} must be {}.", kind.0)),
        ("*", Value::Array(items)) => {
            items.iter().enumerate().try_for_each(|(at, item)| check_at(item, rest, &format!("{place}[{at}]"), kind))
        }
        ("*", Value::Object(fields)) => {
            fields.iter().try_for_each(|(key, item)| check_at(item, rest, &format!("{place}.{key}"), kind))
        }
        ("*", _) => Err(format!("{place} must be a list or an object.")),
        (key, _) => check_at(&value[key], rest, &format!("{place}.{key}"), kind),
    }
}

fn interaction_count(session: &Value) -> usize {
    session.list("pages").iter().map(|page| page.list("interactions").len()).sum()
}

impl Documents {
    fn disagreement(&self, file: &str, document: &Value) -> Option<String> {
        let length = document.as_array().map_or(0, Vec::len);
        match file {
            MANIFEST => (document["status"] == "recording")
                .then(|| "The run had not stopped. robot_training_stop writes the whole bundle.".to_owned()),
            "recording.json" => (self.miscount("pages", document.list("pages").len()))
                .or_else(|| self.miscount("interactions", interaction_count(document))),
            "network.json" => self.miscount("networkEntries", length),
            "state-log.json" => self.miscount("stateEvents", length),
            "flows.jsonl" => self.miscount("flows", length),
            "bodies.json" => self.miscount("bodyRecords", document.as_object()?.len()),
            "raw-dump.json" => self.stale_copy(document),
            "causal-graph.json" => self.stranger(document.text("bundleId")).or_else(|| self.loose_edge(document)),
            "recipe.json" => self.stranger(document.text("bundleId")),
            "api.openapi.yaml" => self.stranger(document.text("x-crawlio-source-bundle")),
            _ => self.stranger(document.as_str()?),
        }
    }

    fn miscount(&self, count: &str, found: usize) -> Option<String> {
        let stated = &self.0.get(MANIFEST)?["counts"][count];
        (*stated != found).then(|| format!("It has {found} {count}, but the manifest counts {stated}."))
    }

    fn stranger(&self, mention: &str) -> Option<String> {
        let id = self.0.get(MANIFEST)?.text("id");
        (!mention.contains(id)).then(|| format!("It does not name the bundle {id}."))
    }

    fn stale_copy(&self, dump: &Value) -> Option<String> {
        let copies = super::files::FILES.iter().filter(|(key, _)| dump.get(key).is_some());
        copies.into_iter().find_map(|(key, file)| {
            let original = self.0.get(file).filter(|original| self.disagreement(file, original).is_none())?;
            (dump[key] != *original).then(|| format!("Its {key} differs from {file}."))
        })
    }

    fn loose_edge(&self, graph: &Value) -> Option<String> {
        let (interactions, network) = (interaction_count(self.0.get("recording.json")?), self.0.get("network.json")?);
        let index = |node: &str, kind: &str| node.strip_prefix(kind)?.parse::<usize>().ok()?.checked_sub(1);
        let is_sound = |edge: &Value| {
            index(edge.text("from"), "interaction:").is_some_and(|from| from < interactions)
                && index(edge.text("to"), "network:").is_some_and(|to| network[to]["url"] == edge["url"])
        };
        let loose = graph.list("edges").iter().position(|edge| !is_sound(edge))?;
        Some(format!("$.edges[{loose}] joins an interaction and a request that the bundle does not hold."))
    }
}
