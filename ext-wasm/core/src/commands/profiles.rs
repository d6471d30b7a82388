use tabroost_protocol::commands::connection::{ListProfiles, SwitchProfile};
use tabroost_protocol::host_request::HostRequest;

use super::prelude::*;

// The relay answers a client's own calls of these, so only a script's come here.

impl Handle for ListProfiles {
    type Cx = Cx;

    async fn run(self, cx: &Cx) -> Result<Output> {
        Ok(Output::json(cx.connection.request_host(HostRequest::ListProfiles).await?).shown(Shown::Own))
    }
}

impl Handle for SwitchProfile {
    type Cx = Cx;

    async fn run(self, cx: &Cx) -> Result<Output> {
        let result = cx.connection.request_host(HostRequest::SwitchProfile { profile: self.profile_id }).await?;
        if let Some(chosen) = result["preferred"].as_str() {
            let is_here = cx.env.profile.borrow().as_ref().is_some_and(|here| here.id == chosen);
            cx.client().has_moved.set(!is_here);
            cx.connection.about.borrow_mut().rivals.retain(|_| !is_here);
        }
        Ok(Output::json(result).shown(Shown::Own))
    }
}
