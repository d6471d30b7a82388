//! Chrome may give a tab in the background one frame a second, or none, unless something captures it.

use tabroost_base::sync::Finally;
use tabroost_cdp::page;

use super::Tab;

impl Tab {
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
