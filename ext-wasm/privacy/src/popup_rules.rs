//! The site rules as Chrome's own request rules. A new tab sends its first request before any debugger can attach.

use serde_json::{Value, json};
use tabroost_protocol::sites::{Pattern, SiteRules};

use crate::site_rules::EffectiveRules;

/// Chrome takes 1,000 rules with a regular expression in all. A longer `allow` list goes by its domains alone.
const MOST_EXACT: usize = 100;

/// Of two rules that fit a request, the later kind wins.
#[derive(Clone, Copy)]
enum Rank {
    Unlisted = 1,
    Listed,
    Unapproved,
    Approved,
    Closed,
}

fn rule(rank: Rank, mut condition: Value) -> Value {
    let action = if matches!(rank, Rank::Listed | Rank::Approved) { "allow" } else { "block" };
    if condition.get("excludedResourceTypes").is_none() {
        condition["resourceTypes"] = json!(["main_frame", "sub_frame"]);
    }
    json!({ "priority": rank as u32, "action": { "type": action }, "condition": condition })
}

fn patterns(list: &[String]) -> impl Iterator<Item = Pattern> {
    list.iter().flat_map(|entry| Pattern::parse(entry))
}

/// The conditions that fit the sites of a list with their subdomains, each added to `base`.
fn restricted(list: &[String], base: Value) -> impl Iterator<Item = Value> {
    let (plain, others): (Vec<_>, Vec<_>) = patterns(list).partition(Pattern::is_whole_domain);
    let domains: Vec<_> = plain.iter().map(Pattern::domain).collect();
    let by_domain = (!domains.is_empty()).then(|| ("requestDomains", json!(domains)));
    let by_regex = others.into_iter().map(|pattern| ("regexFilter", pattern.with_subdomains().regex().into()));
    by_domain.into_iter().chain(by_regex).map(move |(key, value)| {
        let mut condition = base.clone();
        condition[key] = value;
        condition
    })
}

fn closed(rules: &SiteRules, may_write: bool) -> impl Iterator<Item = Value> {
    // Without this, a rule leaves out pages.
    let every_type = json!({ "excludedResourceTypes": ["csp_report"] });
    let mut writes = every_type.clone();
    writes["excludedRequestMethods"] = json!(["get", "head", "options"]);
    restricted(&rules.deny, every_type).chain(restricted(&rules.read_only, writes).filter(move |_| !may_write))
}

/// Rules without ids, for every tab. `is_read_only` if the opener is, whose own page may still post to its site.
pub fn of(site_rules: &EffectiveRules, is_read_only: bool) -> Vec<Value> {
    let (mut all, mut has_exact) = (Vec::new(), false);
    for rules in &site_rules.rules {
        all.extend(closed(rules, is_read_only).map(|condition| rule(Rank::Closed, condition)));
        all.extend(restricted(&rules.ask, json!({})).map(|condition| rule(Rank::Unapproved, condition)));
        if rules.allow.is_empty() {
            continue;
        }
        // An exception lifts every list's rule, so only one list can have exceptions.
        if rules.allow.len() <= MOST_EXACT && !std::mem::replace(&mut has_exact, true) {
            all.push(rule(Rank::Unlisted, json!({ "urlFilter": "|http" })));
            all.extend(patterns(&rules.allow).map(|it| rule(Rank::Listed, json!({ "regexFilter": it.regex() }))));
        } else if let Some(domains) = patterns(&rules.allow).map(|it| it.domain()).collect::<Option<Vec<_>>>() {
            all.push(rule(Rank::Closed, json!({ "urlFilter": "|http", "excludedRequestDomains": domains })));
        }
    }
    let approved = |origin| rule(Rank::Approved, json!({ "urlFilter": format!("|{origin}/") }));
    all.extend(site_rules.approved.iter().map(approved));
    all
}
