//! Finds where the demonstrated values went in a step's writes.

use tabroost_act::controls::compare::{self, Likeness};
use tabroost_base::text::{has_words, snake_case};

use super::Compiler;
use crate::recording::run::{Caused, Step, is_write};
use crate::routine::expect::{PATH, Payload, Sends, spells};
use crate::steps::template::literal;
use crate::tracking::is_analytics;

/// A shorter value may stand anywhere by chance.
const TELLING_CHARS: usize = 4;

/// A value that the person gave a control.
pub(super) struct Entered {
    /// Its parameter's placeholder.
    pub template: String,
    pub shown: String,
    pub codes: Vec<String>,
    /// The control's label and its `name`.
    pub names: String,
    /// The page on which it was typed. `None` for one that was chosen.
    pub typed_on: Option<usize>,
}

impl Entered {
    fn is_meant(&self, place: &str, content: &str) -> bool {
        let (place, names) = (snake_case(place), snake_case(&self.names));
        let is_named = place.split('_').any(|word| word.len() > 2 && word != "value" && has_words(&names, word));
        let is_number = content.parse::<f64>().is_ok();
        !content.trim().is_empty() && (is_named || content.chars().count() >= TELLING_CHARS - usize::from(!is_number))
    }
}

impl Compiler {
    /// A record's id or name in a field's name is another for the next record.
    fn place(&self, name: &str) -> String {
        let is_changing = |word: &str| {
            word.contains(|c: char| c.is_ascii_digit()) && word.parse::<u64>().is_ok() || self.echoes.has(word)
        };
        let parts = name.split_inclusive(|c: char| !c.is_alphanumeric()).enumerate().map(|(at, part)| {
            let word = part.trim_end_matches(|c: char| !c.is_alphanumeric());
            if at > 0 && is_changing(word) { part.replacen(word, "*", 1) } else { part.to_owned() }
        });
        literal(&parts.collect::<String>())
    }

    fn sent(&self, entered: &Entered, request: &str, payload: &Payload, visit: usize) -> Option<Sends> {
        let holding = |test: &dyn Fn(&str) -> bool| {
            let found = payload
                .0
                .iter()
                .filter(|(place, content)| place != PATH && test(content) && entered.is_meant(place, content));
            Some(found.collect::<Vec<_>>()).filter(|found| !found.is_empty())
        };
        // What was typed on an earlier page only led here, and the page may send its own spelling of it.
        let as_typed = holding(&|content| entered.typed_on == Some(visit) && spells(content, &entered.shown));
        let is_form = |content: &str| {
            entered.codes.iter().any(|code| code == content)
                || compare::line(&entered.shown, content) != Likeness::Different
        };
        let (mut found, was) = match as_typed {
            Some(found) => (found, ""),
            None => holding(&is_form).map(|found| (found.clone(), found[0].1.as_str()))?,
        };
        found.retain(|(_, content)| was.is_empty() || content == was);
        if found.iter().any(|(_, content)| *content == entered.shown) {
            found.retain(|(_, content)| *content == entered.shown);
        }
        let mut at: Vec<_> = found.iter().map(|(place, _)| self.place(place)).collect();
        at.dedup();
        Some(Sends {
            request: request.to_owned(),
            at,
            value: entered.template.clone(),
            was: literal(was),
            ..Sends::default()
        })
    }

    /// For each value, the last of these writes that has it. A tab that closed before that would lose the work.
    pub(super) fn saved_later(&self, late: &[Caused]) -> Vec<Sends> {
        let payload =
            |caused: &Caused| Payload::of(&caused.url, self.bodies.get(&caused.request).map_or("", String::as_str));
        let writes = late.iter().rev().filter(|caused| !is_analytics(&caused.url));
        let writes: Vec<_> = writes.map(|caused| (self.echoes.request(caused, false), payload(caused))).collect();
        let last = |entered: &Entered| {
            let is_address =
                |(place, part): &(String, String)| place == PATH && *part == entered.shown && self.echoes.has(part);
            let by_address =
                writes.iter().find(|(_, payload)| payload.0.iter().any(is_address)).map(|(request, _)| Sends {
                    request: request.clone(),
                    at: vec![PATH.to_owned()],
                    value: entered.template.clone(),
                    ..Sends::default()
                });
            // What a search sends depends on how fast it is typed.
            let mut targets = self.steps.iter().filter_map(|step| step.action.target());
            let is_search = targets
                .any(|target| target.row.iter().chain(&target.name).any(|text| text.contains(&entered.template)));
            let in_body =
                || writes.iter().find_map(|(request, payload)| self.sent(entered, request, payload, entered.typed_on?));
            by_address.or_else(|| in_body().filter(|_| !is_search && !entered.names.to_lowercase().contains("search")))
        };
        let mut all: Vec<_> =
            self.entered.iter().filter_map(last).map(|sends| Sends { later: true, ..sends }).collect();
        all.dedup();
        all
    }

    pub(super) fn sends(&self, step: &Step, follows_value: bool) -> Vec<Sends> {
        let writes = step
            .effects
            .requests
            .iter()
            .filter(|caused| is_write(&caused.method) && (200..400).contains(&caused.status));
        let writes: Vec<_> = writes
            .filter_map(|caused| {
                let payload = Payload::of(&caused.url, self.bodies.get(&caused.request)?);
                Some((self.echoes.request(caused, follows_value), payload))
            })
            .collect();
        let mut all: Vec<Sends> = Vec::new();
        for (request, payload) in &writes {
            let among_several = writes.iter().filter(|(other, _)| other == request).count() > 1;
            let found = self.entered.iter().filter_map(|entered| self.sent(entered, request, payload, step.visit));
            for sends in found.map(|sends| Sends { among_several, ..sends }) {
                if !all.contains(&sends) {
                    all.push(sends);
                }
            }
        }
        all
    }
}
