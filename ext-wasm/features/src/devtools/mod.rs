//! The judgement behind the DevTools commands, as pure functions over what Chrome reports.

pub mod confine;
pub mod cookies;
pub mod coverage;
pub mod fonts;
pub mod har;
pub mod ocr;
pub mod semantic;
pub mod trace;
pub mod vitals;

use serde_json::{Value, json};
use tabroost_base::text::first_sentence;
use tabroost_protocol::{Code, Problem};

pub fn round_to(number: f64, decimals: i32) -> f64 {
    let scale = 10_f64.powi(decimals);
    (number * scale).round() / scale
}

/// A number with at most that many decimals.
pub fn rounded(number: f64, decimals: i32) -> Value {
    let number = round_to(number, decimals);
    if number.fract() == 0.0 { json!(number as i64) } else { json!(number) }
}

/// An object with only these of another's fields.
pub fn picked(from: &Value, keys: &[&str]) -> Value {
    keys.iter().filter_map(|key| Some((*key, from.get(key)?.clone()))).collect()
}

/// For a call that Chrome can refuse only because of one argument.
pub fn blame(field: &'static str) -> impl Fn(Problem) -> Problem {
    move |problem| match problem.code {
        Code::Unknown | Code::InvalidParam => {
            Problem::invalid(field, format!("was refused. {}. Correct it.", first_sentence(&problem.message)))
        }
        _ => problem,
    }
}

/// The XPath of the whole list to which these belong, if they differ in just one step's index.
pub fn generalise(paths: &[&str]) -> Option<String> {
    let steps: Vec<Vec<&str>> = paths.iter().map(|path| path.split('/').collect()).collect();
    let mut first = steps.first().filter(|first| steps.iter().all(|other| other.len() == first.len()))?.clone();
    let differing: Vec<_> = (0..first.len()).filter(|at| steps.iter().any(|other| other[*at] != first[*at])).collect();
    let [at] = differing[..] else { return None };
    first[at] = first[at].split('[').next()?;
    steps.iter().all(|other| other[at].split('[').next() == Some(first[at])).then(|| first.join("/"))
}
