//! Which sites a routine or a recording involves. It is hidden from a client whose site rules block one of them.

use std::collections::BTreeSet;

use tabroost_call::context::Caller;
use tabroost_privacy::site_rules::{Access, origin_of};
use tabroost_protocol::Result;

use crate::recording::run::{Run, RunHeader};
use crate::routine::{Routine, all_steps};
use crate::steps::action::Action;
use crate::steps::template;
use crate::steps::template::Values;

/// The origins that it opens with these values, and the bare hosts that its steps expect.
pub fn sites_of(routine: &Routine, values: &Values) -> BTreeSet<String> {
    let steps = all_steps(&routine.steps);
    let opened = steps.iter().filter_map(|step| match &step.action {
        Action::Navigate { url } => origin_of(&template::fill(url, values)),
        _ => None,
    });
    opened.chain(steps.iter().filter_map(|step| step.expect.host.clone())).collect()
}

pub fn check_sites(caller: &Caller, sites: &BTreeSet<String>) -> Result<()> {
    sites.iter().try_for_each(|site| {
        // An `allow` entry may have a port, which a bare host cannot be held to.
        let origin = if site.contains("://") { site.clone() } else { format!("https://{site}") };
        let is_exempt = origin != *site && caller.site_rules().access(&origin) == Access::Unlisted;
        if is_exempt { Ok(()) } else { caller.check_may_see(&origin) }
    })
}

pub fn check_routine(caller: &Caller, routine: &Routine) -> Result<()> {
    check_sites(caller, &sites_of(routine, &Values::default()))
}

pub fn may_see_head(caller: &Caller, head: &RunHeader) -> bool {
    caller.may_see(&head.target_url) && head.final_state.as_ref().is_none_or(|state| caller.may_see(&state.url))
}

pub fn check_run(caller: &Caller, run: &Run) -> Result<()> {
    let visited = run.visits.iter().map(|visit| &visit.url);
    visited.chain([&run.head.target_url]).try_for_each(|url| caller.check_may_see(url))
}
