//! Finding commands and `smart.*` methods by plain words, ranked by BM25. It needs no browser.

pub mod words;

use std::collections::BTreeMap;
use std::sync::OnceLock;

use serde_json::{Value, json};

use crate::script::crawlio::{self, Endpoint};
use crate::script::namespaces::{NAMESPACES, Namespace};
use crate::script::smart::{METHODS, Method};
use crate::script::{self, typings};
use crate::{Spec, catalog, schema};

/// BM25's usual constants: how soon repeats of a word stop counting, and how much a long text is discounted.
const K1: f64 = 1.2;
const B: f64 = 0.75;
const NAME_WEIGHT: f64 = 3.0;
const PARAM_WEIGHT: f64 = 0.3;
const SYNONYM_WEIGHT: f64 = 0.8;
/// A `smart` method that only wraps a command ranks below that command, unless the query says "smart".
const WRAPPER_WEIGHT: f64 = 0.6;
/// Few people have the Crawlio app.
const APP_WEIGHT: f64 = 0.3;

/// The first hit always has its schema. Later ones do while all fit in this many characters.
const WHOLE_CHARS: usize = 3000;

/// The best hits first, with their schemas and examples. The others have only a name and a sentence.
pub fn search(query: &str, limit: usize) -> Value {
    let index = index();
    let mut scores = vec![0.0; index.len()];
    for word in words::stems(query) {
        // A word counts once, by whichever of its meanings fits an entry best.
        let mut best = term_scores(index, &word);
        for synonym in words::synonyms(&word) {
            let meant = term_scores(index, synonym);
            best.iter_mut().zip(meant).for_each(|(best, meant)| *best = best.max(meant * SYNONYM_WEIGHT));
        }
        scores.iter_mut().zip(best).for_each(|(score, best)| *score += best);
    }
    let wanted = query.trim().to_lowercase();
    let weigh = |entry: &Entry, score: f64| match entry.subject {
        _ if [&entry.name, script::method_name(&entry.name)].iter().any(|name| name.eq_ignore_ascii_case(&wanted)) => {
            f64::MAX
        }
        Subject::Endpoint(Endpoint { name, .. }) if name == wanted => f64::MAX / 2.0,
        Subject::Endpoint(_) if !wanted.contains("crawlio") => score * APP_WEIGHT,
        Subject::Method(_) if !wanted.contains("smart") => score * WRAPPER_WEIGHT,
        _ => score,
    };
    let mut hits: Vec<_> = index.iter().zip(scores).map(|(entry, score)| (weigh(entry, score), entry)).collect();
    hits.retain(|(score, _)| *score > 0.0);
    hits.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut chars = 0;
    let shown = |(at, (_, entry)): (usize, (f64, &Entry))| {
        let hit = entry.hit();
        chars += hit.to_string().len();
        if at == 0 || chars <= WHOLE_CHARS {
            return hit;
        }
        let sentence = entry.description.split_inclusive(". ").next().unwrap_or_default().trim_end();
        json!({ "name": entry.name, "description": sentence, "more": "search for its name" })
    };
    hits.into_iter().take(limit).enumerate().map(shown).collect()
}

fn term_scores(index: &[Entry], term: &str) -> Vec<f64> {
    let entries = index.len() as f64;
    let holders = index.iter().filter(|entry| entry.terms.contains_key(term)).count() as f64;
    let rarity = (1.0 + (entries - holders + 0.5) / (holders + 0.5)).ln();
    let mean_length = index.iter().map(|entry| entry.length).sum::<f64>() / entries;
    let score = |entry: &Entry| {
        let count = entry.terms.get(term).copied().unwrap_or_default();
        rarity * count * (K1 + 1.0) / (count + K1 * (1.0 - B + B * entry.length / mean_length))
    };
    index.iter().map(score).collect()
}

enum Subject {
    Command(&'static Spec),
    Method(&'static Method),
    Namespace(&'static Namespace),
    Endpoint(Endpoint),
}

struct Entry {
    subject: Subject,
    name: String,
    description: String,
    /// Weighted counts by stem.
    terms: BTreeMap<String, f64>,
    length: f64,
}

fn index() -> &'static [Entry] {
    static INDEX: OnceLock<Vec<Entry>> = OnceLock::new();
    INDEX.get_or_init(|| {
        let commands = script::commands().map(Subject::Command);
        let smart = METHODS.iter().map(Subject::Method).chain(NAMESPACES.iter().map(Subject::Namespace));
        commands.chain(smart).chain(crawlio::endpoints().map(Subject::Endpoint)).map(Entry::new).collect()
    })
}

impl Entry {
    fn new(subject: Subject) -> Self {
        let (name, description, params) = match subject {
            Subject::Command(spec) => (spec.name.to_owned(), spec.description().to_owned(), (spec.own_params)()),
            Subject::Method(method) => (format!("smart.{}", method.name), method.description.to_owned(), vec![]),
            Subject::Endpoint(Endpoint { name, description, .. }) => {
                let name = if catalog::find(name).is_ok() { format!("crawlio.{name}") } else { name.to_owned() };
                (name, format!("Needs the Crawlio app, and is reached only through crawlio.*. {description}"), vec![])
            }
            Subject::Namespace(Namespace { name, frameworks, methods }) => {
                let description = format!("Exists on {} sites: {}.", frameworks.join(", "), methods.join(", "));
                (format!("smart.{name}"), description, vec![])
            }
        };
        let mut terms = BTreeMap::new();
        let mut count = |text: &str, weight: f64| {
            words::stems(text).into_iter().for_each(|stem| *terms.entry(stem).or_default() += weight);
        };
        count(script::method_name(&name), NAME_WEIGHT);
        count(&description, 1.0);
        let length = words::stems(&description).len() as f64
            + NAME_WEIGHT * words::stems(script::method_name(&name)).len() as f64;
        params.iter().for_each(|param| count(&format!("{} {}", param.name, param.description), PARAM_WEIGHT));
        Self { subject, name, description, terms, length }
    }

    fn hit(&self) -> Value {
        let name = &self.name;
        let mut hit = json!({ "name": name, "description": self.description });
        match self.subject {
            Subject::Command(spec) => {
                let args = spec.example.split_whitespace().collect::<Vec<_>>().join(" ");
                hit["inputSchema"] = spec.input_schema();
                hit["example"] = format!("await browser.{}({args})", script::method_name(name)).into();
            }
            Subject::Method(method) => {
                hit["inputSchema"] = catalog::find(method.command).map(Spec::input_schema).unwrap_or_default();
                hit["codeMode"] = format!("smart.{}", typings::signature(method)).into();
                hit["example"] = format!("await {name}({})", method.example).into();
            }
            Subject::Endpoint(endpoint) => {
                hit["inputSchema"] = endpoint.schema();
                hit["codeMode"] = format!("crawlio.{}", endpoint.signature()).into();
                hit["example"] = format!("await crawlio.api({:?}, {:?})", endpoint.method, endpoint.path).into();
            }
            Subject::Namespace(namespace) => {
                hit["inputSchema"] = schema::object(&[]);
                hit["codeMode"] = format!("{name}.<method>(): Promise<{{result, type}}>").into();
                hit["example"] = format!("await {name}?.{}()", namespace.methods[0]).into();
            }
        }
        hit
    }
}
