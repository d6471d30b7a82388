//! A dry run. It stops before a step that is known to write, and holds back the request of one that turns out to.

use serde_json::json;
use tabroost_act::condition::requests::request_line;
use tabroost_protocol::Result;
use tabroost_protocol::args::Arg;
use tabroost_protocol::commands::traffic::InterceptRule;

use super::flow::{Halt, Run};
use super::locate::PATIENCE_MS;
use super::step::{Replayer, Writes, writes};
use crate::recording::run::is_write;
use crate::routine::{Program, Step, all_steps};
use crate::steps::action::Action;
use crate::steps::template::{self, Values};
use crate::tracking::is_analytics;

fn in_order<'a>(program: &'a Program, steps: &'a [Step]) -> Vec<&'a Step> {
    let unfold = |step: &'a Step| match &step.action {
        Action::Call(call) => in_order(program, &program.callee(call).steps),
        action if action.is_flow() => Vec::new(),
        _ => vec![step],
    };
    all_steps(steps).into_iter().flat_map(unfold).collect()
}

/// A site may write by a link or a socket. So a step that expects no write is trusted only where a later one does.
fn may_write(program: &Program, step: &Step) -> bool {
    let steps = in_order(program, &program.main.steps);
    let later: Vec<_> = steps.into_iter().skip_while(|other| !std::ptr::eq(*other, step)).skip(1).collect();
    let is_harmless = match step.action {
        Action::Back {} | Action::Forward {} | Action::Reload {} => true,
        Action::Navigate { .. } | Action::Select { .. } | Action::Check { .. } => !later.is_empty(),
        Action::Evaluate { .. } | Action::Handover { .. } => false,
        _ => later.iter().any(|later| writes(later) == Writes::Yes),
    };
    writes(step) == Writes::Yes || writes(step) == Writes::Maybe && !is_harmless
}

impl Run<'_> {
    pub(super) async fn stop_if_writing(
        &mut self,
        step: &Step,
        values: &Values,
        defaults: &Values,
    ) -> Result<(), Halt> {
        let replayer = Replayer::new(self.caller, &self.state, values, defaults);
        let tab = replayer.tab(step.tab).await?;
        if may_write(self.program, step) {
            let mut what = format!("The {}", step.action.name());
            if let Some(target) = step.action.target() {
                if !step.optional {
                    replayer.find(&self.page(step).await?.tab, target, PATIENCE_MS).await?;
                }
                what += &format!(" on the {}", template::rewrite(target, |text| template::fill(text, values)).label());
            }
            return Err(Halt::BeforeWrite(format!("{what} may change something on the site, so it was not done.")));
        }
        // Until then, as a page may load what it shows by a POST.
        let sends_input =
            step.action.output().is_none() && !matches!(step.action, Action::Navigate { .. } | Action::Wait { .. });
        if sends_input && !self.guarded.contains(&tab.id) {
            let _alone = tab.overriding.turn().await;
            let block =
                |method| InterceptRule::read(json!({ "urlPattern": "*", "action": "block", "method": method }), "");
            let mut rules = tab.overrides().rules.clone();
            rules.add(
                ["POST", "PUT", "PATCH", "DELETE"].into_iter().map(block).collect::<Result<_>>()?,
                &|_, field| field.to_owned(),
            )?;
            tab.set_rules(rules).await?;
            self.guarded.push(tab.id);
        }
        Ok(())
    }

    /// After a step that began at `since`.
    pub(super) fn stop_if_held_back(&self, since: f64) -> Result<(), Halt> {
        let Some(tab) = self.tab.filter(|id| self.guarded.contains(id)).and_then(|id| self.caller.env.tabs.get(id))
        else {
            return Ok(());
        };
        let capture = tab.capture.borrow();
        let mut own =
            capture.requests.iter().filter(|it| it.stamp.at >= since && (it.stamp.caused || it.kind == "Document"));
        own.find(|request| is_write(&request.method) && !is_analytics(&request.url)).map_or(Ok(()), |request| {
            let line = request_line(&request.method, &request.url);
            Err(Halt::BeforeWrite(format!("The page was about to send {line}, which was held back.")))
        })
    }
}
