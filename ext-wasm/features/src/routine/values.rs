//! Checks a run's values against a routine's parameters, before its first step.

use tabroost_act::controls::truth;
use tabroost_base::text::shorten;
use tabroost_chrome::browser::web_url;
use tabroost_protocol::spelling::nearest;
use tabroost_protocol::{Problem, Result};

use super::Routine;
use crate::steps::action::Action;
use crate::steps::template;
use crate::steps::template::Values;

impl Routine {
    pub fn defaults(&self) -> Values {
        self.params.iter().filter_map(|param| Some((param.name.clone(), param.default.clone()?))).collect()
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

    /// A value for each parameter that the steps from `from_step` on need.
    pub fn values(&self, given: &Values, from_step: usize, path: &str) -> Result<Values> {
        self.know(given, path)?;
        let mut values = self.defaults();
        values.extend(given.clone());
        for step in self.steps.iter().skip(from_step) {
            let is_param = |name: &&String| self.params.iter().any(|param| param.name == **name);
            if let Some(missing) = step.params().iter().filter(is_param).find(|name| !values.contains_key(*name)) {
                let is_secret = self.params.iter().any(|param| param.name == *missing && param.secret);
                let why = if is_secret { "a secret is never stored" } else { "it has no default" };
                return Err(Problem::invalid(
                    &format!("{path}.{missing}"),
                    format!("is required, as {why}. Nothing was done."),
                ));
            }
            if !step.params().iter().all(|name| is_param(&name)) {
                continue;
            }
            let field = |text: &str| format!("{path}.{}", template::names(text).next().unwrap_or_default());
            match &step.action {
                Action::Check { value, .. } => {
                    truth(&template::fill(value, &values))
                        .map_err(|_| Problem::invalid(&field(value), "must be true or false."))?;
                }
                Action::Navigate { url } => drop(web_url(&field(url), &template::fill(url, &values))?),
                _ => {}
            }
        }
        Ok(values)
    }
}
