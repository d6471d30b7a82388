//! Keeps a caller's own JavaScript or CDP call from resubmitting a form by reloading the page.

use tabroost_base::output::Output;
use tabroost_base::sync::Boxed;
use tabroost_call::context::TabCx;
use tabroost_protocol::commands::interaction::Evaluate;
use tabroost_protocol::commands::targets::SendCdp;
use tabroost_protocol::{Command, Result};

const COMMANDS: [&str; 2] = [Evaluate::SPEC.name, SendCdp::SPEC.name];
/// How long a navigation that the code has asked for may take to make its request.
const REQUEST_MS: f64 = 1000.0;

/// Runs `work`, and keeps it from sending the form again whose answer the tab shows.
pub async fn guard(cx: &TabCx, work: Boxed<'_, Result<Output>>) -> Result<Output> {
    let tab = &cx.tab;
    if !COMMANDS.contains(&cx.spec.name) || tab.was_posted() != Some(true) {
        return work.await;
    }
    let seen_through = async {
        let result = work.await;
        let is_leaving =
            || tab.state().frames.top().is_some_and(|it| it.is_navigating() || it.expects_navigation(cx.now()));
        cx.ports().within(REQUEST_MS, tab.changed.until(|| (!is_leaving()).then_some(()))).await;
        result
    };
    tab.without_resending(true, seen_through).await
}
