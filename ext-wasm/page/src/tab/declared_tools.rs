//! The tools that a tab's pages declare by WebMCP.

use tabroost_cdp::{Event, web_mcp};
use tabroost_chrome::debugger::Session;

use super::Tab;

const MOST_TOOLS: usize = 500;

/// Has Chrome tell of the tools that are there already, and of later ones. Without WebMCP it tells of none.
pub(super) fn announce(session: &Session) {
    session.post(web_mcp::Disable);
    session.post(web_mcp::Enable);
}

pub(super) fn on_event(tools: &mut Vec<web_mcp::Tool>, session: &Session, event: &Event) {
    match event {
        Event::WebMcpToolsAdded(added) => {
            for tool in &added.tools {
                tools.retain(|known| (&known.name, &known.frame_id) != (&tool.name, &tool.frame_id));
                tools.extend((tools.len() < MOST_TOOLS).then(|| tool.clone()));
            }
        }
        Event::WebMcpToolsRemoved(removed) => tools
            .retain(|known| removed.tools.iter().all(|it| (&known.name, &known.frame_id) != (&it.name, &it.frame_id))),
        Event::PageFrameNavigated(navigated) => {
            tools.retain(|known| navigated.frame.parent_id.is_some() && known.frame_id != navigated.frame.id);
            if navigated.r#type == "BackForwardCacheRestore" {
                announce(session);
            }
        }
        _ => {}
    }
}

impl Tab {
    /// Those of the frames that the site rules let be read.
    pub fn declared_tools(&self) -> Vec<web_mcp::Tool> {
        let state = self.state();
        let is_open = |frame: &str| state.frames.get(frame).is_some() && self.access_in(frame).0.may_read();
        state.tools.iter().filter(|tool| is_open(&tool.frame_id)).cloned().collect()
    }
}
