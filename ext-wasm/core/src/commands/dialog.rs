use tabroost_act::controls::secrets;
use tabroost_act::settle::Action;
use tabroost_cdp::page;
use tabroost_privacy::site_rules::origin_of;
use tabroost_protocol::commands::dialog::{GetDialog, HandleDialog};

use super::prelude::*;

impl Handle for GetDialog {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        Ok(Output::json(json!({ "dialog": cx.tab.dialog() })))
    }
}

impl Handle for HandleDialog {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let none =
            || Problem::new(Code::NotFound, "No dialog is open. For one that the page draws itself, click its button.");
        let dialog = cx.tab.dialog().ok_or_else(none)?;
        if self.accept && !matches!(dialog.r#type.as_str(), "alert" | "beforeunload") {
            cx.check_write_to(&cx.tab.url())?;
            cx.check_write_to(&dialog.url)?;
        }
        let origin = origin_of(&dialog.url).unwrap_or_default();
        let text = match &self.prompt_text {
            Some(text) => secrets::fill(cx, text, &origin).await?,
            None => dialog.default_prompt.clone(),
        };
        let action = Action::new(cx);
        action.sending();
        // Forgotten first, as the next dialog may open before this answer is acknowledged.
        cx.tab.forget_dialog();
        if dialog.r#type == "beforeunload" && self.accept {
            cx.tab.expect_navigation();
        }
        let answer = page::HandleJavaScriptDialog { accept: self.accept, prompt_text: Some(text) };
        cx.tab.session.send(answer).await.map_err(|_| none())?;
        let did = format!("{} the {}", if self.accept { "accepted" } else { "dismissed" }, dialog.describe());
        action.settle().await?.reply(did, self.acting.observe, json!({ "accepted": self.accept })).await
    }
}
