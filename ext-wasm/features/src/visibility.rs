//! Which sites a routine or a recording involves. It is hidden from a client whose site rules block one of them.

use std::collections::BTreeSet;

use tabroost_call::context::Caller;
use tabroost_privacy::site_rules::{Access, EffectiveRules, origin_of};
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

/// `None` if the rules do not apply: an `allow` entry may have a port, which a bare host cannot be held to.
fn address_of(rules: &EffectiveRules, site: &str) -> Option<String> {
    let origin = if site.contains("://") { site.to_owned() } else { format!("https://{site}") };
    (origin == site || rules.access(&origin) != Access::Unlisted).then_some(origin)
}

pub fn check_sites(caller: &Caller, sites: &BTreeSet<String>) -> Result<()> {
    let rules = caller.site_rules();
    sites.iter().filter_map(|site| address_of(&rules, site)).try_for_each(|origin| caller.check_may_see(&origin))
}

/// A site that only needs the person's approval passes.
pub fn may_read_all<'a>(rules: &EffectiveRules, sites: impl Iterator<Item = &'a String>) -> bool {
    sites.filter_map(|site| address_of(rules, site)).all(|origin| rules.access(&origin) <= Access::Unapproved)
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
