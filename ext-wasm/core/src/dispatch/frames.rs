//! Keeps a tab's frames coming during an action, as its animations and its checks for motion wait on them.

use futures::future::{Either, select};
use tabroost_base::output::Output;
use tabroost_base::sync::Boxed;
use tabroost_call::context::TabCx;
use tabroost_protocol::commands::interaction::Navigate;
use tabroost_protocol::commands::outcomes::RequestHandover;
use tabroost_protocol::{Command, Effect, Result};

pub async fn keep_coming(cx: &TabCx, work: Boxed<'_, Result<Output>>) -> Result<Output> {
    // Monitors and crawls load many pages at once, and draw only those that they scroll.
    let is_exempt = cx.spec.name == RequestHandover::NAME || cx.spec.name == Navigate::NAME && !cx.is_asked_for;
    if cx.spec.effect != Effect::Input || is_exempt {
        return work.await;
    }
    match select(work, Box::pin(cx.tab.until_frames_lag())).await {
        Either::Left((result, _)) => result,
        Either::Right(((), work)) => {
            let _drawing = cx.tab.keep_drawing();
            work.await
        }
    }
}
