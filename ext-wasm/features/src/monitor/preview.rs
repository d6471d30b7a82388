//! What a monitor would read, before it exists: in the person's own tab, and then on a fresh load.

use std::rc::Rc;

use serde::Deserialize;
use serde_json::{Value, json};
use similar::{Algorithm, DiffTag, capture_diff_slices};
use tabroost_base::sync::Finally;
use tabroost_base::text::shorten;
use tabroost_call::context::{Caller, TabCx};
use tabroost_protocol::{Code, Problem, Result};

use super::condition::Condition;
use super::health::{self, Health};
use super::reading::{self, Seen};
use super::settings::Settings;
use super::visit::{Manner, Visit};
use super::{Monitors, content, prices};

const MOST_LINES: usize = 100;
const MAX_LINE: usize = 300;
const MOST_NUMBERS: usize = 12;
/// The share of its words that a part keeps from one load to the next, though its clock has moved on.
const ALIKE: f32 = 0.9;

#[derive(Deserialize)]
pub struct Part {
    url: String,
    /// Ways to name it, the sturdiest first. None stands for the whole page.
    selectors: Vec<String>,
    ignore: Vec<String>,
}

impl Part {
    fn settings(&self, selector: Option<&String>, when: Option<Condition>) -> Settings {
        Settings {
            url: self.url.clone(),
            selector: selector.cloned(),
            ignore: self.ignore.clone(),
            when,
            ..Settings::default()
        }
    }
}

fn shown(caller: &Caller, seen: &Seen) -> Vec<String> {
    let line = |mut words: String| {
        caller.vault().redact(&mut words);
        shorten(&words, MAX_LINE)
    };
    content::words(&seen.reading.lines).take(MOST_LINES).map(line).collect()
}

pub async fn here(cx: &TabCx, part: &Part) -> Result<Value> {
    let read = async |when| {
        // The tab is not the monitor's own, so what is ignored must not stay out of its mirror.
        let _restore =
            Finally(|| cx.tab.open_documents().iter().for_each(|it| it.mirror.borrow_mut().take_back_left_out()));
        reading::of_page(cx, &part.settings(part.selectors.first(), Some(when)), false).await
    };
    let (seen, stock) = (read(Condition::Below(0.0)).await?, read(Condition::InStock(true)).await?.findings);
    let (numbers, entries) = (&seen.findings.numbers, read(Condition::NewItems(true)).await?.findings.entries);
    let has_prices = numbers.candidates.iter().any(|candidate| candidate.currency.is_some());
    let choices = numbers.candidates.iter().filter(|candidate| candidate.currency.is_some() == has_prices);
    let mut found = json!({
        "number": numbers.main(None, !part.selectors.is_empty()).map(prices::Candidate::view),
        "numbers": choices.take(MOST_NUMBERS).map(prices::Candidate::view).collect::<Value>(),
        "title": seen.signs.title,
    });
    cx.vault().redact_json(&mut found);
    let more = json!({
        "lines": shown(cx, &seen),
        "lineCount": seen.reading.lines.len(),
        "inStock": stock.tells_stock.then_some(stock.holds),
        "items": entries.len(),
    });
    tabroost_base::json::add_fields(&mut found, more);
    Ok(found)
}

/// Loads the page as a check does, and gives the first selector that reads as `lines` there, or else the first that reads
/// at all. Null if none does.
pub async fn anew(caller: &Caller, monitors: &Rc<Monitors>, part: &Part, lines: &[String]) -> Result<Value> {
    let (visit, wanted, mut other) = (Visit::begin(caller.clone(), monitors).await?, lines.join(" "), Value::Null);
    for at in 0..part.selectors.len().max(1) {
        let selector = part.selectors.get(at);
        let manner = Manner { usual: None, lingers: true, is_patient: at == 0, is_plain: false, is_file: false };
        let seen = visit.load(&part.settings(selector, Some(Condition::Below(0.0))), manner).await?.seen;
        match health::judge(&seen.signs, None, &part.url, false) {
            Err((Health::Missing, _)) => continue,
            Err((_, why)) => return Err(Problem::new(Code::NavigationFailed, why)),
            Ok(()) => {}
        }
        let read = shown(caller, &seen);
        let is_same = is_alike(&wanted, &read.join(" "));
        let found = json!({ "selector": selector, "lines": read, "isSame": is_same });
        if is_same {
            return Ok(found);
        }
        other = if other.is_null() { found } else { other };
    }
    Ok(other)
}

fn is_alike(one: &str, other: &str) -> bool {
    let [one, other] = [one, other].map(|text| text.split_whitespace().collect::<Vec<_>>());
    let parts = capture_diff_slices(Algorithm::Myers, &one, &other);
    let same: usize = parts.iter().filter(|part| part.tag() == DiffTag::Equal).map(|part| part.old_range().len()).sum();
    same as f32 >= ALIKE * one.len().max(other.len()) as f32
}
