use base64::prelude::{BASE64_STANDARD, Engine};
use futures::StreamExt;
use tabroost_act::navigation;
use tabroost_act::settle::Action;
use tabroost_call::artifact::{File, Stream};
use tabroost_cdp::{Event, tracing};
use tabroost_features::devtools::trace::{CATEGORIES, Trace};
use tabroost_page::tab::Running;
use tabroost_privacy::redact;
use tabroost_protocol::commands::performance::{StartTrace, StopTrace};
use tabroost_protocol::host_request::Contents;

use super::prelude::*;

impl Handle for StartTrace {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        cx.expect_running(Running::Trace, false)?;
        let config = tracing::TraceConfig {
            included_categories: Some(CATEGORIES.map(str::to_owned).into()),
            excluded_categories: Some(vec!["*".to_owned()]),
        };
        let started = cx
            .send(tracing::Start { transfer_mode: Some("ReturnAsStream".to_owned()), trace_config: Some(config) })
            .await;
        started.map_err(|problem| match problem.code {
            Code::Unknown => Problem::new(
                Code::NotActionable,
                "The browser is busy with another trace. Stop that one, then call again.",
            ),
            _ => problem,
        })?;
        cx.tab.set_running(Running::Trace, true);
        if self.reload
            && let Err(problem) = navigation::reload(&Action::new(cx), false, false).await
        {
            cx.tab.session.post(tracing::End);
            cx.tab.set_running(Running::Trace, false);
            return Err(problem);
        }
        Ok(Output::json(json!({ "action": "trace_started", "reloaded": self.reload })))
    }
}

impl Handle for StopTrace {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        cx.expect_running(Running::Trace, true)?;
        // First, so that a name that cannot be written does not cost the trace.
        let mut file = File::new(cx, self.filename, "traces", ".json");
        file.write(Contents::Text(String::new())).await?;
        let mut completions = cx.tab.subscribe(|event| match event {
            Event::TracingTracingComplete(complete) => Some(complete.clone()),
            _ => None,
        });
        cx.tab.set_running(Running::Trace, false);
        cx.tab.session.send(tracing::End).await?;
        let complete = completions.next().await.ok_or_else(tabroost_chrome::debugger::tab_closed)?;
        let mut stream = Stream::new(&cx.tab.session, complete.stream.unwrap_or_default());
        let top = cx.tab.state().frames.top().cloned().unwrap_or_default();
        let (mut trace, mut rest, redacts) = (Trace::new(&top.id, &top.url), Vec::new(), cx.settings().redact_secrets);
        loop {
            let chunk = stream.next().await?;
            match &chunk {
                Some(Contents::Text(text)) => rest.extend_from_slice(text.as_bytes()),
                Some(Contents::Base64(text)) => {
                    BASE64_STANDARD.decode_vec(text, &mut rest).map_err(Problem::internal)?
                }
                None => rest.push(b'\n'),
            }
            let lines: Vec<u8> =
                rest.drain(..rest.iter().rposition(|byte| *byte == b'\n').map_or(0, |at| at + 1)).collect();
            let mut text = String::with_capacity(lines.len());
            for line in String::from_utf8_lossy(&lines).split_inclusive('\n') {
                let lines = trace.read_line(line) + line;
                // Secrets come with addresses and headers.
                let is_guarded = redacts && (lines.contains("://") || lines.contains("\"headers\""));
                text += &if is_guarded { redact::text(&lines) } else { lines.as_str().into() };
            }
            file.write(Contents::Text(text)).await?;
            if chunk.is_none() {
                break;
            }
        }
        let mut summary = trace.summary();
        if complete.data_loss_occurred {
            summary["gaps"]["events"] =
                "Chrome's buffer filled up, so some are missing. Trace for a shorter time.".into();
        }
        Ok(file.output("application/json", summary))
    }
}
