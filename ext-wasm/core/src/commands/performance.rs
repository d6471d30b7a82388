use tabroost_cdp::{performance, runtime};
use tabroost_features::devtools::vitals::ReadVitals;
use tabroost_features::devtools::{picked, rounded, vitals};
use tabroost_protocol::commands::performance::{ForceGc, GetDomCounters, GetPerformanceMetrics};

use super::prelude::*;

const COUNTERS: [&str; 3] = ["documents", "nodes", "jsEventListeners"];
const METRICS: [&str; 12] = [
    "documents",
    "frames",
    "jsEventListeners",
    "nodes",
    "layoutCount",
    "recalcStyleCount",
    "layoutDuration",
    "recalcStyleDuration",
    "scriptDuration",
    "taskDuration",
    "jsHeapUsedSize",
    "jsHeapTotalSize",
];

/// The engine's counters, under our names for them.
async fn metrics(cx: &TabCx) -> Result<Value> {
    let reply = cx.send(performance::GetMetrics).await?;
    let value = |name: &str| reply.metrics.iter().find(|metric| metric.name.eq_ignore_ascii_case(name));
    Ok(METRICS.into_iter().filter_map(|name| Some((name, rounded(value(name)?.value, 6)))).collect())
}

impl Handle for GetPerformanceMetrics {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let facts = cx.tab.ask(&*cx.tab.top_document().await?, ReadVitals {}).await?;
        let ((vitals, mut gaps), mut chrome) = (vitals::of_page(&facts), metrics(cx).await?);
        // Chrome counts work only while the debugger is attached.
        if facts.is_late {
            METRICS[4..10].iter().for_each(|name| chrome[name] = Value::Null);
            gaps["chrome"] =
                "The page loaded before the tab was attached, so its work was not counted. Reload it to measure."
                    .into();
        }
        let mut result = json!({ "chrome": chrome, "webVitals": vitals, "timing": facts.timing });
        if gaps != json!({}) {
            result["gaps"] = gaps;
        }
        Ok(Output::json(result))
    }
}

impl Handle for GetDomCounters {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let metrics = metrics(cx).await?;
        let mut counters = picked(&metrics, &COUNTERS);
        (counters["jsHeapSizeUsed"], counters["jsHeapSizeTotal"]) =
            (metrics["jsHeapUsedSize"].clone(), metrics["jsHeapTotalSize"].clone());
        Ok(Output::json(counters))
    }
}

impl Handle for ForceGc {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        const GROUP: &str = "tabroost-gc";
        // `HeapProfiler` is closed to extensions, but V8 collects all garbage before it searches the heap.
        let anything = runtime::Evaluate {
            expression: "({})".to_owned(),
            unique_context_id: Some(cx.tab.top_document().await?.context.unique_id.clone()),
            object_group: Some(GROUP.to_owned()),
            ..Default::default()
        };
        let prototype_object_id = cx.send(anything).await?.result.object_id.unwrap_or_default();
        cx.send(runtime::QueryObjects { prototype_object_id, object_group: Some(GROUP.to_owned()) }).await?;
        cx.tab.session.post(runtime::ReleaseObjectGroup { object_group: GROUP.to_owned() });
        Ok(Output::json(json!({ "gcCompleted": true, "postGcCounters": picked(&metrics(cx).await?, &COUNTERS) })))
    }
}
