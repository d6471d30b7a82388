use tabroost_features::video::Videos;
use tabroost_protocol::commands::screenshot::{StartVideo, StopVideo};

use super::prelude::*;

impl HandleWith for StartVideo {
    type Cx = Cx;
    type State = Rc<Videos>;

    async fn run(self, cx: &Cx, videos: &Self::State) -> Result<Output> {
        videos.start(cx, self.filename, "filename").await?;
        Ok(Output::json(json!({ "started": true })).shown(Shown::Own))
    }
}

impl HandleWith for StopVideo {
    type Cx = Cx;
    type State = Rc<Videos>;

    async fn run(self, cx: &Cx, videos: &Self::State) -> Result<Output> {
        let none = "No video is being made. One ends when the extension restarts. Call start_video.";
        videos.take(&cx.client().id).ok_or_else(|| Problem::new(Code::NotFound, none))?.save(cx).await
    }
}
