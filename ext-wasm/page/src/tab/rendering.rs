//! Whether anything in a document may look different. Styles change with no mutation near them, but not without Chrome
//! computing them, and it counts that work. While the counts stand, the collector need not ask every element again.

use tabroost_cdp::performance;

use super::Document;
use crate::scripts::Render;

/// Asking this many elements whether they are visible costs about as much as the two calls here.
const MANY_ELEMENTS: usize = 1500;
const COUNTERS: [&str; 4] = ["RecalcStyleCount", "RecalcStyleDuration", "LayoutCount", "LayoutDuration"];

impl Document {
    pub(super) fn is_large(&self) -> bool {
        self.mirror.borrow().size() > MANY_ELEMENTS
    }

    /// Equal only if no style or box has been computed in between. `None` if Chrome does not tell.
    pub(super) async fn rendering(&self) -> Option<String> {
        // Awaited, as the question below overtakes other calls.
        self.call(Render {}).await.ok()?;
        let reply = self.session().send(performance::GetMetrics).await.ok()?;
        let counters = reply.metrics.iter().filter(|metric| COUNTERS.contains(&metric.name.as_str()));
        let values: Vec<_> = counters.map(|counter| counter.value.to_string()).collect();
        (values.len() == COUNTERS.len()).then(|| values.join(" "))
    }
}
