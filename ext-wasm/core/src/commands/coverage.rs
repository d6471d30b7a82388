use std::collections::BTreeMap;

use tabroost_act::inspector;
use tabroost_act::inspector::Domain;
use tabroost_base::text::shorten;
use tabroost_call::pipe;
use tabroost_cdp::{css, debugger, profiler};
use tabroost_features::devtools::coverage::{count_rules, summary, used_length, with_figures};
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
        inspector::enable(cx, &cx.tab.session, Domain::Css).await?;
        cx.send(css::StartRuleUsageTracking).await?;
        cx.tab.set_running(Running::CssCoverage, true);
        Ok(Output::json(json!({ "action": "css_coverage_started" })))
    }
}

impl Handle for StopCssCoverage {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        cx.expect_running(Running::CssCoverage, true)?;
        let usage = cx.send(css::StopRuleUsageTracking).await?;
        cx.tab.set_running(Running::CssCoverage, false);
        // An earlier run of the worker was told of the sheets.
        if cx.tab.state().sheets.is_empty() {
            cx.tab.session.post(css::Disable);
            cx.send(css::Enable).await?;
        }
        let mut sheets: BTreeMap<String, Value> =
            cx.tab.state().sheets.iter().map(|(id, url)| (id.clone(), url.as_str().into())).collect();
        for rule in &usage.rule_usage {
            sheets.entry(rule.style_sheet_id.clone()).or_default();
        }
        let (mut rows, mut rules) = (Vec::new(), 0);
        for (id, url) in sheets {
            // One of a page that has been left is gone.
            let Ok(sheet) = cx.send(css::GetStyleSheetText { style_sheet_id: id.clone() }).await else { continue };
            let used = usage.rule_usage.iter().filter(|rule| rule.style_sheet_id == id && rule.used);
            let used = used_length(used.map(|rule| (rule.start_offset as u64, rule.end_offset as u64, true)).collect());
            rules += count_rules(&sheet.text);
            rows.push(with_figures(json!({ "styleSheetId": id, "url": url }), length(&sheet.text), used));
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
        pipe::to_tab(cx, profiler::Enable).await?;
        pipe::to_tab(cx, profiler::StartPreciseCoverage { call_count: Some(true), detailed: Some(self.detailed) })
            .await?;
        cx.tab.set_running(Running::JsCoverage, true);
        Ok(Output::json(json!({ "action": "js_coverage_started", "detailed": self.detailed })))
    }
}

impl Handle for StopJsCoverage {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        pipe::to_tab(cx, profiler::Enable).await?;
        cx.expect_running(Running::JsCoverage, true)?;
        let taken = pipe::to_tab(cx, profiler::TakePreciseCoverage).await?;
        pipe::to_tab(cx, profiler::Disable).await?;
        cx.tab.set_running(Running::JsCoverage, false);
        let (mut rows, mut needs_sources) = (Vec::new(), false);
        for script in taken.result.iter().filter(|script| !script.url.is_empty()) {
            let functions = &script.functions;
            let ranges = functions.iter().flat_map(|function| &function.ranges);
            let ranges: Vec<_> =
                ranges.map(|it| (it.start_offset as u64, it.end_offset as u64, it.count > 0)).collect();
            // The range of the whole script is there only if it started while coverage was on.
            let whole = ranges
                .first()
                .filter(|first| first.0 == 0 && functions[0].function_name.is_empty())
                .map(|first| first.1);
            let total = match whole {
                Some(total) => total,
                None => {
                    if !std::mem::replace(&mut needs_sources, true) {
                        pipe::to_tab(cx, debugger::Enable).await?;
                        pipe::to_tab(cx, debugger::SetSkipAllPauses { skip: true }).await?;
                    }
                    let source =
                        pipe::to_tab(cx, debugger::GetScriptSource { script_id: script.script_id.clone() }).await;
                    let Ok(source) = source else { continue };
                    length(&source.script_source)
                }
            };
            let row = json!({ "scriptId": script.script_id, "url": shorten(&script.url, 300), "functionCount": functions.len() });
            rows.push(with_figures(row, total, used_length(ranges)));
        }
        if needs_sources {
            pipe::to_tab(cx, debugger::Disable).await?;
        }
        Ok(Output::json(json!({ "summary": summary(&rows, "totalScripts"), "scripts": rows })))
    }
}
