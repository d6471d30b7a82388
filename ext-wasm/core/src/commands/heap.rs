use tabroost_call::{artifact, pipe};
use tabroost_cdp::{heap_profiler, network};
use tabroost_page::scripts::{ForgetAnswers, Passwords};
use tabroost_page::tab::ReadOptions;
use tabroost_privacy::known::Known;
use tabroost_protocol::commands::performance::TakeHeapSnapshot;
use tabroost_protocol::host_request::{Contents, HostRequest, SavedFile, Spooled};

use super::prelude::*;

/// Chrome cuts a longer text short.
const CUT_AT: usize = 1024;

/// In a heap a value stands without its name, so the page's passwords and cookies have to be known.
async fn page_secrets(cx: &TabCx) -> Result<Known> {
    const SHORTEST_COOKIE: usize = 12;
    let mut known = Known::default();
    for document in cx.tab.read(ReadOptions::default()).await?.documents {
        for password in cx.tab.ask(&document, Passwords {}).await? {
            known.add(&password);
        }
    }
    for cookie in cx.send(network::GetCookies::default()).await?.cookies {
        if cookie.text("value").len() >= SHORTEST_COOKIE {
            known.add(cookie.text("value"));
        }
    }
    Ok(known)
}

impl Handle for TakeHeapSnapshot {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let name = artifact::name(cx, self.filename, "heap", ".heapsnapshot");
        let file = artifact::request(cx, name.clone(), Contents::Text(String::new()), false)?;
        for document in cx.tab.open_documents() {
            drop(cx.tab.ask(&document, ForgetAnswers {}).await);
        }
        let spooled = pipe::spool(
            cx,
            heap_profiler::TakeHeapSnapshot,
            [heap_profiler::AddHeapSnapshotChunk::NAME, "chunk", "\"strings\":"],
            file,
        )
        .await;
        let Spooled { head, held, .. } = spooled.map_err(|mut problem| {
            if problem.code == Code::Unsupported {
                problem.message += " get_dom_counters gives the heap's size here.";
            }
            artifact::as_filename(problem)
        })?;
        // The heap's texts come last. They pass through here, so that their secrets are removed.
        let mut texts: Vec<String> =
            serde_json::from_str(held.trim_end().trim_end_matches('}')).map_err(Problem::internal)?;
        let known = if cx.settings().redact_secrets { page_secrets(cx).await? } else { Known::default() };
        for text in &mut texts {
            if text.len() >= CUT_AT {
                // Its last word may be the first half of a secret, in any encoding.
                text.truncate(text.trim_end_matches(|letter: char| !" \n\"'".contains(letter)).trim_end().len());
                text.push('…');
            }
            cx.vault().mask(text);
            if cx.settings().redact_secrets {
                *text = known.redact(text).into_owned();
                cx.vault().redact(text);
            }
        }
        let rest = artifact::request(cx, name, Contents::Text(format!("{}}}", json!(texts))), true)?;
        let saved: SavedFile = cx.env.host().ask_host(HostRequest::SaveArtifact(rest)).await?;
        let count = |key: &str| head.split_once(key)?.1.split([',', '}']).next()?.parse::<u64>().ok();
        let summary = json!({ "totalNodes": count("\"node_count\":"), "totalEdges": count("\"edge_count\":"), "snapshotSizeBytes": saved.bytes });
        Ok(artifact::output(Some(&saved), "application/json", json!({ "summary": summary })))
    }
}
