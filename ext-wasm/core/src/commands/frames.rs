use tabroost_page::tab::Frame;
use tabroost_protocol::commands::tabs_frames::{GetFrameTree, SwitchToFrame, SwitchToMainFrame};

use super::prelude::*;

impl Handle for GetFrameTree {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        cx.tab.top_document().await?;
        let active = cx.view.frame.borrow().clone();
        let describe = |frame: &Frame| {
            if !cx.tab.access_in(&frame.id).0.may_read() {
                return json!({ "frameId": frame.id, "parentFrameId": frame.parent, "withheld": true });
            }
            json!({
                "frameId": frame.id,
                "parentFrameId": frame.parent,
                "url": frame.url,
                "name": frame.name,
                "securityOrigin": frame.origin,
                "contextId": cx.tab.main_context(&frame.id).map(|context| context.id),
                "isActive": active.as_ref().map_or(frame.parent.is_none(), |id| *id == frame.id),
            })
        };
        let frames: Vec<_> = cx.tab.state().frames.iter().map(describe).collect();
        Ok(Output::json(json!({ "action": "get_frame_tree", "frames": frames, "activeFrameId": active })))
    }
}

impl Handle for SwitchToFrame {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        cx.tab.document_in(&self.frame_id).await?;
        let unknown =
            || Problem::new(Code::NotFound, "The page has no frame with that id. Call get_frame_tree for the ids.");
        let frame = cx.tab.state().frames.get(&self.frame_id).cloned().ok_or_else(unknown)?;
        cx.view.frame.replace(frame.parent.is_some().then_some(self.frame_id));
        let context = cx.tab.main_context(&frame.id).map(|context| context.id);
        Ok(Output::json(
            json!({ "action": "switch_to_frame", "frameId": frame.id, "url": frame.url, "name": frame.name, "contextId": context }),
        ))
    }
}

impl Handle for SwitchToMainFrame {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        cx.view.frame.take();
        Ok(Output::json(json!({ "action": "switch_to_main_frame", "activeFrameId": null })))
    }
}
