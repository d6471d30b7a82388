//! What each of a bundle's files holds.

use serde_json::{Value, json};
use tabroost_base::text::{counted, iso, portable};
use url::Url;

use super::{openapi, reports};
use crate::recording::run::{Body, Interaction, RecordingState, Request, Run, is_write};

pub(crate) const SCHEMA: &str = "crawlio.recordingBundle.v1";
pub(crate) const GRAPH_SCHEMA: &str = "crawlio.causalGraph.v1";
pub(crate) const RECIPE_SCHEMA: &str = "crawlio.recipe.v1";
pub(super) const PRODUCER: &str = "chrome";
pub(super) const FIDELITY: &str = "cdpFull";
pub(crate) const MANIFEST: &str = "manifest.json";

/// Each file's key in the manifest, and its name.
pub const FILES: [(&str, &str); 13] = [
    ("manifest", MANIFEST),
    ("rawDump", "raw-dump.json"),
    ("recording", "recording.json"),
    ("network", "network.json"),
    ("bodies", "bodies.json"),
    ("stateLog", "state-log.json"),
    ("state", "state.json"),
    ("causalGraph", "causal-graph.json"),
    ("causalMarkdown", "CAUSAL.md"),
    ("recipe", "recipe.json"),
    ("registry", "REGISTRY.md"),
    ("flows", "flows.jsonl"),
    ("openapi", "api.openapi.yaml"),
];

/// Names and texts in the order of [`FILES`]. A run that is still recording has only a manifest.
pub fn render(run: &Run, now: f64) -> Vec<(&'static str, String)> {
    let pretty = |document: &Value| format!("{document:#}\n");
    let interactions = run.interactions();
    let mut texts = vec![pretty(&manifest(run, interactions.len(), now))];
    if run.head.status != RecordingState::Recording {
        let state = run.state();
        let mut dump = json!({ "recording": run.session(), "network": run.network(), "bodies": run.bodies(), "stateLog": run.states });
        let parts = ["recording", "network", "bodies", "stateLog"].map(|key| pretty(&dump[key]));
        state.as_object().into_iter().flatten().for_each(|(key, value)| dump[key] = value.clone());
        texts.push(format!("{dump}\n"));
        texts.extend(parts);
        texts.extend([
            pretty(&state),
            pretty(&causal_graph(run, &interactions)),
            reports::causes(run, &interactions),
            pretty(&recipe(run, &interactions)),
            reports::registry(run, &interactions),
            answered(run).map(|request| format!("{}\n", flow(request))).collect(),
            portable(&pretty(&openapi::describe(run))),
        ]);
    }
    FILES.iter().map(|(_, name)| *name).zip(texts).collect()
}

pub(super) fn answered(run: &Run) -> impl Iterator<Item = &Request> {
    run.requests.iter().filter(|request| request.status > 0)
}

pub(super) fn writes(run: &Run) -> usize {
    run.requests.iter().filter(|request| is_write(&request.method)).count()
}

/// The requests that an interaction caused, each with its place in `network.json`, from 1.
pub(super) fn caused<'a>(run: &'a Run, interaction: &Interaction) -> Vec<(usize, &'a Request)> {
    let mut indexes: Vec<_> = interaction.requests().collect();
    indexes.sort();
    indexes.dedup();
    indexes.into_iter().filter_map(|index| Some((index + 1, run.requests.get(index)?))).collect()
}

fn manifest(run: &Run, interactions: usize, now: f64) -> Value {
    let head = &run.head;
    let bodies = || run.requests.iter().filter_map(|request| request.body.as_ref());
    let cut = bodies().filter(|body| matches!(body, Body::Text { truncated: true, .. })).count();
    let cuts = (cut > 0).then(|| format!("The body of {} was too long to keep whole.", counted(cut, "response")));
    let mut manifest = json!({
        "id": head.id,
        "schemaVersion": SCHEMA,
        "targetURL": head.target_url,
        "producer": PRODUCER,
        "fidelity": FIDELITY,
        "startedAt": iso(head.started_at),
        "stoppedAt": head.stopped_at.map(iso),
        "createdAt": iso(now),
        "privacy": "local-sensitive",
        "bodyPolicy": { "captureBody": head.status == RecordingState::Recording || bodies().next().is_some(), "truncated": cut > 0 },
        "counts": {
            "pages": run.visits.len(),
            "interactions": interactions,
            "networkEntries": run.requests.len(),
            "bodyRecords": run.bodies().as_object().map_or(0, |bodies| bodies.len()),
            "stateEvents": run.states.len(),
            "flows": answered(run).count(),
        },
        "artifacts": FILES.into_iter().collect::<Value>(),
        "warnings": head.all_warnings().into_iter().chain(cuts.as_deref()).collect::<Value>(),
        "status": head.status,
        "resident": true,
        "bridgeRequiredForCollection": false,
    });
    if head.status == RecordingState::Recording {
        manifest["monitor"] = json!({ "installed": head.logs_state });
    }
    head.last_error.iter().for_each(|error| manifest["lastError"] = error.as_str().into());
    manifest
}

fn causal_graph(run: &Run, interactions: &[Interaction]) -> Value {
    let edges = interactions.iter().zip(1..).flat_map(|(interaction, number)| {
        caused(run, interaction).into_iter().map(move |(place, request)| {
            json!({
                "from": format!("interaction:{number}"), "to": format!("network:{place}"),
                "method": request.method, "url": request.url, "status": request.status, "requestId": request.request_id,
            })
        })
    });
    json!({
        "schemaVersion": GRAPH_SCHEMA,
        "bundleId": run.head.id,
        "summary": {
            "interactions": interactions.len(),
            "networkEntries": run.requests.len(),
            "stateEvents": run.states.len(),
            "stateChangingCalls": writes(run),
        },
        "edges": edges.collect::<Value>(),
    })
}

fn recipe(run: &Run, interactions: &[Interaction]) -> Value {
    let mut steps = Vec::new();
    for (index, visit) in run.visits.iter().enumerate() {
        steps.push(json!({ "kind": "navigate", "url": visit.url }));
        steps.extend(interactions.iter().filter(|one| one.visit == index).map(|one| {
            let kernel = one.steps.iter().find_map(|step| step.action.target()).map(|target| target.kernel());
            let kernel = kernel.unwrap_or_default();
            json!({
                "kind": one.tool, "source": one.source, "pageUrl": visit.url, "args": one.args,
                "selector": kernel["selector"], "verified": kernel["verified"] == true, "rails": kernel["rails"],
            })
        }));
    }
    let head = &run.head;
    json!({ "schemaVersion": RECIPE_SCHEMA, "bundleId": head.id, "targetURL": head.target_url, "fidelity": FIDELITY, "steps": steps })
}

pub(super) fn response_text(request: &Request) -> Option<&str> {
    if let Some(Body::Text { text, .. }) = &request.body { Some(text) } else { None }
}

fn flow(request: &Request) -> Value {
    let pairs = |headers: &serde_json::Map<_, _>| headers.iter().map(|pair| json!(pair)).collect::<Value>();
    let content_type = (!request.mime_type.is_empty()).then_some(["content-type", &request.mime_type]);
    json!({
        "timestamp": iso(request.at),
        "request": { "method": request.method, "url": request.url, "headers": pairs(&request.request_headers), "body": request.request_body },
        "response": { "status": request.status, "headers": content_type.as_slice(), "body": response_text(request) },
        "latency_ms": request.duration_ms.map(|ms| ms.round() as u64),
        "tls_sni": Url::parse(&request.url).ok().as_ref().and_then(Url::host_str),
    })
}
