use std::collections::BTreeMap;

use tabroost_act::inspector;
use tabroost_base::text::shorten;
use tabroost_call::pipe;
use tabroost_features::devtools::coverage::{count_rules, range, summary, used_length, with_figures};
use tabroost_page::tab::Running;
use tabroost_protocol::commands::styles::{StartCssCoverage, StartJsCoverage, StopCssCoverage, StopJsCoverage};

use super::prelude::*;

fn length(text: &str) -> u64 {
    text.encode_utf16().count() as u64
}

impl Handle for StartCssCoverage {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        cx.expect_running(Running::CssCoverage, false)?;
        inspector::enable(cx, &cx.tab.session, "CSS").await?;
        cx.send("CSS.startRuleUsageTracking", json!({})).await?;
        cx.tab.set_running(Running::CssCoverage, true);
        Ok(Output::json(json!({ "action": "css_coverage_started" })))
    }
}

impl Handle for StopCssCoverage {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        cx.expect_running(Running::CssCoverage, true)?;
        let usage = cx.send("CSS.stopRuleUsageTracking", json!({})).await?;
        cx.tab.set_running(Running::CssCoverage, false);
        // An earlier run of the worker was told of the sheets.
        if cx.tab.state().sheets.is_empty() {
            cx.tab.session.post("CSS.disable", json!({}));
            cx.send("CSS.enable", json!({})).await?;
        }
        let mut sheets: BTreeMap<String, Value> =
            cx.tab.state().sheets.iter().map(|(id, url)| (id.clone(), url.as_str().into())).collect();
        for rule in usage.list("ruleUsage") {
            sheets.entry(rule.text("styleSheetId").to_owned()).or_default();
        }
        let (mut rows, mut rules) = (Vec::new(), 0);
        for (id, url) in sheets {
            // One of a page that has been left is gone.
            let Ok(sheet) = cx.send("CSS.getStyleSheetText", json!({ "styleSheetId": id })).await else { continue };
            let used = usage.list("ruleUsage").iter().filter(|rule| rule["styleSheetId"] == id && rule["used"] == true);
            let used = used_length(used.map(|rule| range(rule, true)).collect());
            rules += count_rules(sheet.text("text"));
            rows.push(with_figures(json!({ "styleSheetId": id, "url": url }), length(sheet.text("text")), used));
        }
        let mut summary = summary(&rows, "totalStylesheets");
        summary["totalRules"] = rules.into();
        Ok(Output::json(json!({ "summary": summary, "stylesheets": rows })))
    }
}

impl Handle for StartJsCoverage {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        cx.expect_running(Running::JsCoverage, false)?;
        pipe::to_tab(cx, "Profiler.enable", json!({})).await?;
        pipe::to_tab(cx, "Profiler.startPreciseCoverage", json!({ "callCount": true, "detailed": self.detailed }))
            .await?;
        cx.tab.set_running(Running::JsCoverage, true);
        Ok(Output::json(json!({ "action": "js_coverage_started", "detailed": self.detailed })))
    }
}

impl Handle for StopJsCoverage {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        pipe::to_tab(cx, "Profiler.enable", json!({})).await?;
        cx.expect_running(Running::JsCoverage, true)?;
        let taken = pipe::to_tab(cx, "Profiler.takePreciseCoverage", json!({})).await?;
        pipe::to_tab(cx, "Profiler.disable", json!({})).await?;
        cx.tab.set_running(Running::JsCoverage, false);
        let (mut rows, mut needs_sources) = (Vec::new(), false);
        for script in taken.list("result").iter().filter(|script| !script.text("url").is_empty()) {
            let functions = script.list("functions");
            let ranges = functions.iter().flat_map(|function| function.list("ranges"));
            let ranges: Vec<_> = ranges.map(|counted| range(counted, counted.number("count") > 0.0)).collect();
            // The range of the whole script is there only if it started while coverage was on.
            let whole =
                ranges.first().filter(|first| first.0 == 0 && functions[0]["functionName"] == "").map(|first| first.1);
            let total = match whole {
                Some(total) => total,
                None => {
                    if !std::mem::replace(&mut needs_sources, true) {
                        pipe::to_tab(cx, "Debugger.enable", json!({})).await?;
                        pipe::to_tab(cx, "Debugger.setSkipAllPauses", json!({ "skip": true })).await?;
                    }
                    let source =
                        pipe::to_tab(cx, "Debugger.getScriptSource", json!({ "scriptId": script["scriptId"] })).await;
                    let Ok(source) = source else { continue };
                    length(source.text("scriptSource"))
                }
            };
            let row = json!({ "scriptId": script["scriptId"], "url": shorten(script.text("url"), 300), "functionCount": functions.len() });
            rows.push(with_figures(row, total, used_length(ranges)));
        }
        if needs_sources {
            pipe::to_tab(cx, "Debugger.disable", json!({})).await?;
        }
        Ok(Output::json(json!({ "summary": summary(&rows, "totalScripts"), "scripts": rows })))
    }
}
