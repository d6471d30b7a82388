//! Checks a run's values against a routine's parameters, before its first step.

use std::collections::HashSet;

use tabroost_act::controls::truth;
use tabroost_base::text::shorten;
use tabroost_chrome::browser::web_url;
use tabroost_protocol::spelling::nearest;
use tabroost_protocol::{Problem, Result};

use super::{Param, Routine, Step, all_steps};
use crate::steps::action::Action;
use crate::steps::template;
use crate::steps::template::{Piece, Values};

impl Routine {
    pub fn defaults(&self) -> Values {
        self.params.iter().filter_map(|param| Some((param.name.clone(), param.default.clone()?))).collect()
    }

    /// With the defaults of some parameters in their place.
    pub fn with_fixed(&self, is_fixed: impl Fn(&str) -> bool) -> Self {
        let mut fixed = self.defaults();
        fixed.retain(|name, _| is_fixed(name));
        let spell = |piece: Piece| match piece {
            Piece::Text(text) => template::literal(text),
            Piece::Param(name) => {
                fixed.get(name).map_or_else(|| template::placeholder(name), |it| template::literal(it))
            }
        };
        let steps = template::rewrite(&self.steps, |text| template::pieces(text).into_iter().map(spell).collect());
        let params = self.params.iter().filter(|param| !fixed.contains_key(&param.name)).cloned().collect();
        Self { steps, params, ..self.clone() }
    }

    /// Refuses a name that is no parameter. `path` names the values in an error, such as `rows[2]`.
    pub fn know(&self, given: &Values, path: &str) -> Result<()> {
        let names = || self.params.iter().map(|param| param.name.as_str());
        let Some(unknown) = given.keys().find(|name| !names().any(|known| known == *name)) else { return Ok(()) };
        let advice = match nearest(unknown, names()).first() {
            Some(known) => format!("Did you mean `{known}`?"),
            None if self.params.is_empty() => "It has none.".to_owned(),
            None => format!("Use: {}.", names().collect::<Vec<_>>().join(", ")),
        };
        Err(Problem::invalid(
            &format!("{path}.{}", shorten(unknown, 64)),
            format!("is not a parameter of this routine. {advice}"),
        ))
    }

    pub fn param(&self, name: &str) -> Option<&Param> {
        self.params.iter().find(|param| param.name == name)
    }

    /// The parameters that the steps from `from_step` on use.
    pub fn needed(&self, from_step: usize) -> Vec<&Param> {
        let steps = all_steps(self.steps.get(from_step..).unwrap_or_default());
        let used: HashSet<_> = steps.into_iter().flat_map(Step::sources).collect();
        self.params.iter().filter(|param| used.contains(&param.name)).collect()
    }

    pub(super) fn require(&self, values: &Values, from_step: usize, path: &str) -> Result<()> {
        let Some(Param { name, secret, .. }) =
            self.needed(from_step).into_iter().find(|it| !values.contains_key(&it.name))
        else {
            return Ok(());
        };
        let why = if *secret { "a secret is never stored" } else { "it has no default" };
        Err(Problem::invalid(&format!("{path}.{name}"), format!("is required, as {why}. Nothing was done.")))
    }

    /// A value for each parameter that the steps from `from_step` on need.
    pub fn values(&self, given: &Values, from_step: usize, path: &str) -> Result<Values> {
        self.know(given, path)?;
        let mut values = self.defaults();
        values.extend(given.clone());
        if self.params.iter().any(|param| !values.contains_key(&param.name)) {
            self.require(&values, from_step, path)?;
        }
        // What is read from a page is not known yet, and a step inside another may not be reached.
        let is_known = |text: &str| template::names(text).all(|name| values.contains_key(name));
        let field = |text: &str| format!("{path}.{}", template::names(text).next().unwrap_or_default());
        for step in self.steps.iter().skip(from_step) {
            match &step.action {
                Action::Check { value, .. } if is_known(value) => {
                    truth(&template::fill(value, &values))
                        .map_err(|_| Problem::invalid(&field(value), "must be true or false."))?;
                }
                Action::Navigate { url } if is_known(url) => drop(web_url(&field(url), &template::fill(url, &values))?),
                _ => {}
            }
        }
        Ok(values)
    }
}
