//! A routine's parameters as people name them, in a file's header or on the command line.

use serde_json::Value;

use crate::spelling::nearest;

#[derive(Clone, Debug, Default)]
pub struct Parameter {
    pub name: String,
    /// Its own, and those of the fields that it fills.
    pub labels: Vec<String>,
    pub secret: bool,
    /// What the demonstration had.
    pub default: Option<String>,
    /// It is all that some field is given.
    pub is_typed: bool,
    /// That field takes only numbers.
    pub takes_number: bool,
}

fn each_step<'a>(list: &'a Value, steps: &mut Vec<&'a Value>) {
    for step in list.as_array().into_iter().flatten() {
        steps.push(step);
        each_step(&step["steps"], steps);
        each_step(&step["else"], steps);
    }
}

/// Those of a routine's document.
pub fn of(routine: &Value) -> Vec<Parameter> {
    let mut steps = Vec::new();
    each_step(&routine["steps"], &mut steps);
    let describe = |param: &Value| {
        let name = param["name"].as_str().unwrap_or_default().to_owned();
        let placeholder = Value::from(format!("{{{{{name}}}}}"));
        let takes_it = |step: &&&Value| [&step["value"], &step["values"][0], &step["files"][0]].contains(&&placeholder);
        let takers = || steps.iter().filter(takes_it);
        let typists = || takers().filter(|step| step["action"] == "fill");
        let labels = takers().filter_map(|step| step["target"]["name"].as_str()).chain(param["label"].as_str());
        Parameter {
            labels: labels.map(str::to_owned).collect(),
            secret: param["secret"] == true,
            default: param["default"].as_str().map(str::to_owned),
            is_typed: typists().next().is_some(),
            takes_number: typists()
                .any(|step| matches!(step["target"]["role"].as_str(), Some("spinbutton" | "slider"))),
            name,
        }
    };
    routine["params"].as_array().into_iter().flatten().map(describe).collect()
}

/// Without case, spaces and punctuation.
pub fn fold(text: &str) -> String {
    text.to_uppercase().chars().filter(|letter| letter.is_alphanumeric()).collect()
}

/// The parameter that a header or an option means: by its name, else by its field's label.
pub fn find<'a>(parameters: &'a [Parameter], spelling: &str) -> Option<&'a Parameter> {
    let folded = Some(fold(spelling)).filter(|folded| !folded.is_empty());
    let only = |fits: &dyn Fn(&Parameter) -> bool| {
        let mut fitting = parameters.iter().filter(|parameter| fits(parameter));
        fitting.next().filter(|_| fitting.next().is_none())
    };
    only(&|parameter| parameter.name == spelling)
        .or_else(|| only(&|parameter| Some(fold(&parameter.name)) == folded))
        .or_else(|| only(&|parameter| parameter.labels.iter().any(|label| Some(fold(label)) == folded)))
}

/// A sentence that helps with a name that is no parameter.
pub fn advise(parameters: &[Parameter], spelling: &str) -> String {
    let names: Vec<_> = parameters.iter().map(|parameter| parameter.name.as_str()).collect();
    match nearest(spelling, names.iter().copied()).first() {
        Some(name) => format!("Did you mean {name}?"),
        None if names.is_empty() => "The routine has no parameters.".to_owned(),
        None => format!("The parameters are: {}.", names.join(", ")),
    }
}
