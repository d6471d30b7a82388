//! Chrome may give a tab in the background one frame a second, or none, unless something captures it.

use tabroost_base::sync::Finally;
use tabroost_cdp::page;

use super::Tab;
use crate::page_functions;

const PROBE_MS: f64 = 100.0;

page_functions! {
    Collector;
    /// Whether a frame that is asked for now comes late.
    "lacksFrames" => LacksFrames {} -> bool;
}

impl Tab {
    /// Ends once the page is seen to get its frames late.
    pub async fn until_frames_lag(&self) {
        loop {
            self.ports.runtime.sleep(PROBE_MS).await;
            let Some(top) = self.known_top() else { continue };
            if self.answer_if_staying(top.call(LacksFrames {})).await.is_ok_and(|lacks| lacks == Some(true)) {
                return;
            }
        }
    }

    /// Has the tab draw its frames, by a tiny screencast, until the result is dropped.
    pub fn keep_drawing(&self) -> impl Drop {
        self.drawers.update(|count| count + 1);
        self.session.post(page::StartScreencast { quality: Some(1), max_width: Some(8), max_height: Some(8) });
        Finally(move || {
            self.drawers.update(|count| count - 1);
            if self.drawers.get() == 0 {
                self.session.post(page::StopScreencast);
            }
        })
    }
}
