//! Tabs in which work goes on with nobody watching.

use tabroost_call::context::TabCx;
use tabroost_cdp::page;
use tabroost_protocol::Result;

/// Nobody is there to answer, and unattended work agrees to nothing but leaving.
pub async fn dismiss_dialog(cx: &TabCx) -> Result<()> {
    let accept = cx.tab.dialog().is_some_and(|dialog| dialog.r#type == "beforeunload");
    cx.tab.forget_dialog();
    cx.tab.session.send(page::HandleJavaScriptDialog { accept, prompt_text: None }).await.map(drop)
}
