//! A routine's loops, branches and values in a Playwright script.

use super::playwright::{statement, text};
use super::{late_value, literal, with_dialogs};
use crate::routine::{Routine, Step};
use crate::steps::action::Action;
use crate::steps::flow::{ForEach, If, Set};
use crate::steps::template::{self, Piece};

pub(super) struct Writer<'a> {
    pub routine: &'a Routine,
    /// A sentence for each step that the script cannot do.
    pub lost: Vec<String>,
    pub unchecked: Vec<String>,
}

impl Writer<'_> {
    /// `around` is the number of the step that holds these, with a point.
    pub fn block(&mut self, steps: &[Step], around: &str) -> String {
        let mut code = String::new();
        for (index, step, dialogs) in with_dialogs(steps) {
            let (number, name) = (format!("{around}{index}"), step.action.name());
            let own = self.step(step, dialogs, &number).unwrap_or_else(|| {
                self.lost.push(format!("Step {number} ({name}) cannot be said in this format."));
                format!("// Step {number} ({name}) is missing.")
            });
            if [step].into_iter().chain(dialogs).any(|it| it.expect.holds.is_some() || it.expect.business.is_some()) {
                let warning = "has conditions (`holds` or `business`), which the script does not check";
                self.unchecked.push(format!("Step {number} {warning}."));
            }
            if step.action.targets().any(|target| target.pager.is_some()) {
                self.unchecked
                    .push(format!("Step {number} may need another page of its list, which the script does not turn."));
            }
            code += &format!("  {own}\n");
            if matches!(step.action, Action::Copy { is_private: true, .. }) {
                continue;
            }
            if let Some(output) =
                step.action.output().filter(|name| template::is_name(name) && self.routine.param(name).is_none())
            {
                code += &format!("  params[{0}] = asValue(outputs[{0}]);\n", literal(output));
            }
        }
        code
    }

    fn inner(&mut self, steps: &[Step], number: &str) -> String {
        self.block(steps, &format!("{number}.")).lines().map(|line| format!("  {line}\n")).collect()
    }

    fn step(&mut self, step: &Step, dialogs: &[Step], number: &str) -> Option<String> {
        let compare = |helper: &str, value: &str, other: &str| format!("{helper}({}, {})", text(value), text(other));
        Some(match &step.action {
            action if action.is_flow() && !dialogs.is_empty() => return None,
            Action::Set(Set { output, value, pattern, add_days: 0, format: None }) => {
                let value =
                    pattern.as_ref().map_or(text(value), |it| format!("partOf({}, {})", text(value), literal(it)));
                format!("outputs[{}] = {value};", literal(output))
            }
            Action::If(test @ If { value: Some(value), .. }) => {
                let equals = test.equals.as_ref().map(|whole| compare("equals", value, whole));
                let test = equals.or(test.contains.as_ref().map(|part| compare("contains", value, part)))?;
                let (then, otherwise) =
                    (self.inner(&step.steps, number), self.inner(&step.otherwise, &format!("{number}.else")));
                let otherwise = if otherwise.is_empty() { otherwise } else { format!(" else {{\n{otherwise}  }}") };
                format!("if ({test}) {{\n{then}  }}{otherwise}")
            }
            Action::ForEach(each @ ForEach { list: Some(list), limit, output: None, file: None, .. }) => {
                let limit = limit.map(|limit| format!(".slice(0, {limit})")).unwrap_or_default();
                format!(
                    "await forEach(itemsIn(lookUp(params, {})){limit}, {{ params, outputs, tabs }}, async (item) => {{\n    \
                     params[{}] = asValue(item);\n{}  }});",
                    literal(list),
                    literal(each.item()),
                    self.inner(&step.steps, number)
                )
            }
            // What a page said must not become code.
            Action::Evaluate { .. } if late_value(self.routine, step).is_some() => return None,
            Action::Navigate { url } => statement(step, dialogs)?.replacen(&text(url), &self.address(url), 1),
            _ => statement(step, dialogs)?,
        })
    }

    /// As [`text`], with what was read escaped where it is only a part of the address.
    fn address(&self, url: &str) -> String {
        let mut before = String::new();
        let spell = |piece| match piece {
            Piece::Text(fixed) => {
                before += fixed;
                literal(fixed)
            }
            Piece::Param(name) if self.routine.param(name).is_none() && template::is_in_address(&before) => {
                format!("encodeURIComponent({})", text(&template::placeholder(name)))
            }
            Piece::Param(name) => text(&template::placeholder(name)),
        };
        template::pieces(url).into_iter().map(spell).collect::<Vec<_>>().join(" + ")
    }
}
