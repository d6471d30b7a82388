//! The two files of a bundle that are for reading.

use std::collections::{BTreeMap, BTreeSet};

use tabroost_base::text::{collapse, shorten};

use super::files::{FIDELITY, PRODUCER, caused, writes};
use crate::recording::run::{Interaction, Request, Run, is_write};

/// Page text as a code span, in which it can be no link, image or heading.
fn span(text: &str) -> String {
    format!("`{}`", shorten(&collapse(text), 300).replace('`', "'"))
}

fn address(request: &Request) -> String {
    span(&format!("{} {}", request.method, request.url))
}

fn request_line(place: usize, request: &Request) -> String {
    let outcome = if request.status == 0 { "no answer".to_owned() } else { request.status.to_string() };
    format!("   - {} → {outcome} (network:{place})", address(request))
}

fn interaction_line(number: usize, interaction: &Interaction) -> String {
    let targets = interaction.steps.iter().flat_map(|step| step.action.targets());
    let elements: String = targets.map(|target| format!(" {}", span(&target.label()))).collect();
    format!("{number}. {}{elements}", interaction.tool)
}

pub fn causes(run: &Run, interactions: &[Interaction]) -> String {
    let mut lines = vec![
        "# Causes\n".to_owned(),
        format!("- Bundle: {}", span(&run.head.id)),
        format!("- Producer: {PRODUCER}"),
        format!("- Fidelity: {FIDELITY}"),
        format!("- Interactions: {}", interactions.len()),
        format!("- Network entries: {}", run.requests.len()),
        format!("- State events: {}", run.states.len()),
        format!("- State-changing calls: {}", writes(run)),
        "\n## What each interaction caused\n".to_owned(),
    ];
    let mut explained = BTreeSet::new();
    for (interaction, number) in interactions.iter().zip(1..) {
        lines.push(interaction_line(number, interaction));
        for (place, request) in caused(run, interaction) {
            explained.insert(place);
            lines.push(request_line(place, request));
        }
        for effects in interaction.steps.iter().map(|step| &step.effects) {
            lines.extend(effects.url.iter().map(|url| format!("   - went to {}", span(url))));
            lines.extend(effects.opens_tab.then(|| "   - opened a tab".to_owned()));
            lines.extend(effects.announced.iter().map(|text| format!("   - announced {}", span(text))));
        }
    }
    let mut background = BTreeMap::<_, usize>::new();
    for (request, place) in run.requests.iter().zip(1..) {
        let is_call = matches!(request.resource_type.as_str(), "Fetch" | "XHR") || is_write(&request.method);
        if is_call && !explained.contains(&place) {
            let path = request.url.split('?').next().unwrap_or_default();
            *background.entry(span(&format!("{} {path}", request.method))).or_default() += 1;
        }
    }
    if !background.is_empty() {
        lines.push("\n## Calls that no interaction caused\n".to_owned());
        lines.extend(background.iter().map(|(address, times)| format!("- {address} × {times}")));
    }
    lines.join("\n") + "\n"
}

pub(crate) fn registry(run: &Run, interactions: &[Interaction]) -> String {
    let mut lines = vec![format!("# Registry\n\nBundle: {}\n", span(&run.head.id))];
    for (interaction, number) in interactions.iter().zip(1..) {
        let page = run.visits.get(interaction.visit).map(|visit| format!(" on {}", span(&visit.url)));
        lines.push(interaction_line(number, interaction) + &page.unwrap_or_default());
        let targets = interaction.steps.iter().flat_map(|step| step.action.targets());
        lines.extend(targets.map(|target| format!("   - selector {}", span(&target.selector()))));
        lines.extend(caused(run, interaction).into_iter().map(|(place, request)| request_line(place, request)));
    }
    lines.join("\n") + "\n"
}
