use tabroost_base::text::shorten;
use tabroost_features::devtools::rounded;
use tabroost_features::devtools::semantic::Query;
use tabroost_page::tab::ReadOptions;
use tabroost_protocol::commands::semantic::{SemanticClassify, SemanticFind};

use super::prelude::*;

fn answer(kind: &str, confidence: &Value, output: Value, evidence: Vec<Value>) -> Output {
    Output::json(json!({
        "provider": "heuristic", "kind": kind, "modelVersion": "word-overlap-1",
        "confidence": rounded(confidence.as_f64().unwrap_or_default(), 3),
        "output": output, "evidenceRefs": evidence, "routedBecause": "Words are compared; no model is used.",
    }))
}

/// `(ref, description)` of a snapshot's line.
fn candidate_in(line: &str) -> Option<(String, String)> {
    let (before, after) = line.split_once("[ref=")?;
    let (reference, rest) = after.split_once(']')?;
    Some((reference.to_owned(), [before.trim().trim_start_matches("- "), rest].concat()))
}

async fn on_page(cx: &Cx, tab_id: Option<i32>) -> Result<Vec<(String, String)>> {
    let cx = cx.in_tab(tab_id.map_or_else(|| cx.current_tab(), Ok)?).await?;
    let page = cx.tab.read(ReadOptions::default()).await?;
    if page.documents[0].facts.borrow().opt_out {
        return Err(Problem::new(
            Code::OptOut,
            "This page asks agents to stay out, by a meta tag. Navigate away, or tell the user.",
        ));
    }
    cx.view.known.replace(Some(page.root.clone()));
    let mut candidates = Vec::new();
    page.root.walk(&mut |item, ancestors| {
        let Some(number) = item.reference.filter(|_| item.is_usable() || !item.name.is_empty()) else { return };
        let row = ancestors.iter().rfind(|ancestor| ancestor.is_record()).map(|row| format!(" in {}", row.label()));
        candidates.push((format!("e{number}"), item.label() + &row.unwrap_or_default()));
    });
    Ok(candidates)
}

impl Handle for SemanticFind {
    type Cx = Cx;

    async fn run(self, cx: &Cx) -> Result<Output> {
        let (snapshot, actions, evidence) =
            self.context.map(|it| (it.page_snapshot, it.candidate_actions, it.evidence_refs)).unwrap_or_default();
        let (evidence, is_live) = (evidence.unwrap_or_default(), snapshot.is_none() && actions.is_none());
        let mut candidates = if is_live { on_page(cx, self.tab_id).await? } else { Vec::new() };
        for (at, action) in actions.into_iter().flatten().enumerate() {
            let reference = action.r#ref.or(action.selector.clone()).unwrap_or_else(|| at.to_string());
            let words: Vec<_> =
                [action.role, action.name, action.text, action.selector].into_iter().flatten().collect();
            candidates.push((reference, words.join(" ")));
        }
        candidates.extend(snapshot.iter().flat_map(|snapshot| snapshot.lines()).filter_map(candidate_in));
        let query = Query::new(&self.query);
        let mut scored: Vec<_> =
            candidates.iter().map(|(reference, text)| (query.score(text), reference, text)).collect();
        scored.retain(|((score, _), ..)| *score > 0.0);
        // Of two that fit as well, the one that says less besides.
        scored.sort_by(|a, b| b.0.0.total_cmp(&a.0.0).then(a.2.len().cmp(&b.2.len())));
        let rows: Value = scored.into_iter().take(self.limit).map(|((score, why), reference, text)| {
            json!({ "ref": reference, "score": rounded(score, 3), "why": format!("{} {why}", shorten(text, 160)), "evidenceRefs": evidence })
        }).collect();
        Ok(answer("find", &rows[0]["score"], json!({ "candidates": rows }), evidence))
    }
}

impl Handle for SemanticClassify {
    type Cx = Cx;

    async fn run(self, _: &Cx) -> Result<Output> {
        if let Some(at) = self.labels.iter().position(|label| !(1..=200).contains(&label.chars().count())) {
            return Err(Problem::invalid(&format!("labels[{at}]"), "must have 1 to 200 characters."));
        }
        let mut scored: Vec<_> =
            self.labels.iter().map(|label| (Query::new(label).score(&self.input).0, label)).collect();
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        let ranked: Value =
            scored.into_iter().map(|(score, label)| json!({ "label": label, "score": rounded(score, 3) })).collect();
        Ok(answer("classify", &ranked[0]["score"], json!({ "ranked": ranked }), Vec::new()))
    }
}
