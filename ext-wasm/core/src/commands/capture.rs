use tabroost_base::text::shorten;
use tabroost_features::devtools::picked;
use tabroost_features::evidence::page::{capture_page, read_dom};
use tabroost_page::capture::console::Log;
use tabroost_page::capture::listing::{at_level, note_loss};
use tabroost_page::capture::window::{Seqs, number_in};
use tabroost_protocol::commands::capture::{CapturePage, GetConsoleLogs, GetDomSnapshot, InspectLog, Level};

use super::prelude::*;

/// The characters that the errors may take in a reply, and the warnings and the other messages each.
const ERROR_CHARS: usize = 2400;
const OTHER_CHARS: usize = 800;
const TEXT_CHARS: usize = 300;

/// The latest that fit, in their order, without their stacks.
fn latest(cx: &TabCx, logs: &[&Log], mut room: usize) -> Vec<Value> {
    let mut listed = Vec::new();
    for log in logs.iter().rev() {
        // A secret that is cut would no longer be known.
        let mut text = cx.vault().masked(&log.text).into_owned();
        if cx.settings().redact_secrets {
            cx.vault().redact(&mut text);
        }
        let mut entry = log.brief();
        let shown = text.split_once("\n    at ").map_or_else(|| text.clone(), |(message, _)| format!("{message}…"));
        entry["text"] = shorten(&shown, TEXT_CHARS).into();
        let size = entry.to_string().len();
        if size > room && !listed.is_empty() {
            break;
        }
        room = room.saturating_sub(size);
        listed.push(entry);
    }
    listed.reverse();
    listed
}

impl Handle for GetConsoleLogs {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let capture = cx.tab.capture.borrow();
        let seqs = Seqs::read(&self.window, capture.seq, "all")?;
        let read = match (&self.window.since, &self.window.until, self.level) {
            (None, None, Level::All) => cx.view.logs_read.replace(capture.logs.added()),
            (None, None, _) => cx.view.logs_read.get(),
            _ => 0,
        };
        let is_wanted = |log: &&Log| {
            log.number > read
                && seqs.holds(&log.stamp)
                && (self.level == Level::All || log.level == self.level.as_str())
        };
        let logs: Vec<_> = capture.logs.iter().filter(is_wanted).collect();
        let [errors, warnings, info, debug] = ["error", "warning", "info", "debug"].map(|level| at_level(&logs, level));
        let others: Vec<_> = logs.iter().copied().filter(|log| matches!(log.level, "info" | "debug")).collect();
        let listed = [(&errors, ERROR_CHARS), (&warnings, OTHER_CHARS), (&others, OTHER_CHARS)]
            .map(|(logs, room)| latest(cx, logs, if self.level == Level::All { room } else { ERROR_CHARS }));
        let mut summary = json!({
            "total": logs.len(),
            "errors": listed[0],
            "warnings": listed[1],
            "info": info.len(),
            "debug": debug.len(),
            "latest": listed[2],
        });
        if errors.len() > listed[0].len() {
            (summary["totalErrors"], summary["errorsTruncated"]) = (errors.len().into(), true.into());
        }
        if warnings.len() > listed[1].len() {
            summary["totalWarnings"] = warnings.len().into();
        }
        if listed.iter().map(Vec::len).sum::<usize>() < logs.len() {
            let more = "These are the latest. inspect_log shows any id whole, and in execute this command returns all, \
                        with since: \"all\".";
            summary["more"] = more.into();
        }
        note_loss(&mut summary, capture.logs.dropped().saturating_sub(read));
        Ok(Output::json(logs.iter().map(|log| log.entry()).collect()).summarised(summary))
    }
}

impl Handle for InspectLog {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let capture = cx.tab.capture.borrow();
        let unknown = || {
            Problem::new(Code::NotFound, "This tab has no message with that id, or no longer. See get_console_logs.")
        };
        let log = capture.logs.iter().find(|log| Some(log.number) == number_in(&self.id, "log")).ok_or_else(unknown)?;
        let same: Vec<_> =
            capture.logs.iter().filter(|other| (other.level, &other.text) == (log.level, &log.text)).collect();
        let with_stack = |log: &&Log| {
            let mut entry = log.entry();
            entry["stack"] = json!(log.stack);
            entry
        };
        let mut result = log.entry();
        result["count"] = same.len().into();
        result["instances"] = same[same.len().saturating_sub(self.limit)..].iter().map(with_stack).collect();
        Ok(Output::json(result))
    }
}

impl Handle for GetDomSnapshot {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let (snapshot, figures) = read_dom(cx, &*cx.document().await?, self.max_depth).await?;
        let output = Output::json(snapshot);
        Ok(if self.summarize {
            output.summarised(picked(&figures, &["nodeCount", "elementCount", "textLength", "depth"]))
        } else {
            output
        })
    }
}

impl Handle for CapturePage {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        capture_page(cx, |all| cx.view.logs_read.replace(all), 0.0).await
    }
}
