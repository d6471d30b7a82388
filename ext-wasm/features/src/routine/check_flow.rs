//! Names what is wrong with a flow step.

use regex_lite::Regex;
use tabroost_act::controls::dates::Date;
use tabroost_protocol::{Problem, Result};

use super::{Expect, Routine, Step};
use crate::sheet::{dates, write};
use crate::steps::action::Action;
use crate::steps::flow::{Collect, ForEach, ForEachPage, If, Set};
use crate::steps::template;

const LONGEST_WAIT_MS: u32 = 600_000;
const MOST_DAYS: u32 = 36_500;

pub(super) fn check(routine: &Routine, step: &Step, path: &str) -> Result<()> {
    fault(routine, step)
        .map_or(Ok(()), |(field, complaint)| Err(Problem::invalid(&format!("{path}{field}"), complaint)))
}

fn is_inside_folder(file: &str) -> bool {
    file.split('/').all(|step| !step.trim().is_empty() && !step.starts_with('.') && !step.contains(['\\', ':']))
}

/// The field that is wrong, and why.
fn fault(routine: &Routine, step: &Step) -> Option<(&'static str, &'static str)> {
    let has_steps = matches!(step.action, Action::ForEach(_) | Action::ForEachPage(_) | Action::If(_));
    let is_free = |name: &str| template::is_name(name) && routine.params.iter().all(|param| param.name != name);
    let own_name = "needs a name of letters, digits and _ that no parameter has.";
    let inside = "must be a name inside the artifact folder, such as invoices/{{number}}.pdf.";
    Some(match &step.action {
        _ if !has_steps && !step.steps.is_empty() => (".steps", "goes only with for_each, for_each_page and if."),
        action if !matches!(action, Action::If(_)) && !step.otherwise.is_empty() => (".else", "goes only with if."),
        action if !action.is_flow() => return None,
        _ if has_steps && step.steps.is_empty() && step.otherwise.is_empty() => (".steps", "must list a step."),
        _ if step.optional => (".optional", "goes only with a step on the page. Use an if step."),
        _ if step.expect != Expect::default() => (".expect", "goes only with a step on the page."),
        action if action.output().is_some_and(|name| !is_free(&name)) => (".output", own_name),
        Action::ForEach(ForEach { limit: Some(0), .. })
        | Action::ForEachPage(ForEachPage { limit: Some(0), .. })
        | Action::Collect(Collect { limit: Some(0), .. }) => (".limit", "must be at least 1."),
        Action::ForEach(ForEach { file: Some(file), .. }) | Action::Collect(Collect { file: Some(file), .. })
            if !is_inside_folder(file) || write::format_of(file).is_none() =>
        {
            (".file", "must be a .csv or .xlsx file inside the artifact folder, such as orders-{{today}}.xlsx.")
        }
        Action::KeepDownload(keep) if !is_inside_folder(&keep.file) => (".file", inside),
        Action::ForEach(each) if each.list.is_some() == each.target.is_some() => {
            ("", "needs either `list` or `target`.")
        }
        Action::ForEach(each) if !is_free(each.item()) => (".as", own_name),
        Action::Collect(Collect { output: None, file: None, .. }) => ("", "needs an `output` or a `file`."),
        Action::If(test) => return fault_of_test(test),
        Action::Set(set) => return fault_of_value(set),
        _ => return None,
    })
}

fn fault_of_test(test: &If) -> Option<(&'static str, &'static str)> {
    let If { condition, wait_ms, value, equals, contains, below, above } = test;
    let comparisons = [equals, contains, below, above].into_iter().flatten().count();
    let is_number = |text: &String| template::names(text).next().is_some() || text.parse::<f64>().is_ok();
    Some(match (condition, value, comparisons) {
        (Some(_), None, 0) if *wait_ms > Some(LONGEST_WAIT_MS) => (".waitMs", "must be at most 600000."),
        (None, Some(_), 1) if !below.iter().chain(above).all(is_number) => ("", "must compare with a number."),
        (Some(_), None, 0) | (None, Some(_), 1) => return None,
        _ => ("", "needs either a `condition`, or a `value` with one of `equals`, `contains`, `below` and `above`."),
    })
}

fn fault_of_value(Set { pattern, add_days, format, .. }: &Set) -> Option<(&'static str, &'static str)> {
    // A letter that is left over is a slip, such as `dd` or `%Y`.
    let is_form = |form: &String| {
        let rest = dates::written(Date { year: 2031, month: 5, day: 24 }, form).replace("May", "");
        rest != *form && !rest.contains(['y', 'Y', 'm', 'M', 'd', 'D', '%'])
    };
    Some(match () {
        () if pattern.as_ref().is_some_and(|it| Regex::new(it).is_err()) => (".pattern", "is no regular expression."),
        () if add_days.unsigned_abs() > MOST_DAYS => (".addDays", "must be from -36500 to 36500."),
        () if !format.iter().all(is_form) => {
            (".format", "must be made of YYYY, YY, MMMM, MMM, MM, M, DD and D, such as DD.MM.YYYY.")
        }
        () => return None,
    })
}
