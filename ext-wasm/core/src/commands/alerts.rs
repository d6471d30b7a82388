use tabroost_features::monitor::{Monitors, alerts, channels};
use tabroost_features::{channel, schedule, visibility};
use tabroost_protocol::commands::alerts::{
    DeleteAlertChannel, ListAlertChannels, ListAlerts, SetAlertChannel, TestAlertChannel,
};

use super::prelude::*;

impl HandleWith for ListAlerts {
    type Cx = Cx;
    type State = Rc<Monitors>;

    async fn run(self, cx: &Cx, monitors: &Self::State) -> Result<Output> {
        let is_after = self.since.as_ref().map(|since| alerts::is_after(&since.0)).transpose()?;
        let mut all = alerts::all(monitors).await?;
        all.retain(|alert| {
            is_after.as_ref().is_none_or(|is_after| is_after(alert))
                && self.monitor_id.as_ref().is_none_or(|id| alert.monitor_id == *id)
                && cx.may_see(&alert.url)
                && visibility::check_sites(cx, &alert.sites).is_ok()
        });
        let listed = &all[all.len().saturating_sub(self.limit)..];
        if self.mark_read {
            for alert in listed.iter().filter(|alert| !alert.read) {
                alerts::edit(monitors, &alert.id, |alert| alert.read = true).await?;
            }
            alerts::show_badge(monitors).await;
        }
        let views: Vec<_> = listed.iter().map(alerts::Alert::view).collect();
        Ok(Output::json(json!({ "alerts": views, "count": listed.len(), "total": all.len() })))
    }
}

impl HandleWith for SetAlertChannel {
    type Cx = Cx;
    type State = Rc<Monitors>;

    async fn run(self, cx: &Cx, monitors: &Self::State) -> Result<Output> {
        Ok(Output::json(json!({ "channel": channels::set(cx, monitors, &self.name, self.settings).await? })))
    }
}

impl Handle for ListAlertChannels {
    type Cx = Cx;

    async fn run(self, cx: &Cx) -> Result<Output> {
        let views: Vec<_> = channel::all(&*cx.ports().store).await?.iter().map(channel::Channel::view).collect();
        Ok(Output::json(json!({ "channels": views })))
    }
}

impl Handle for TestAlertChannel {
    type Cx = Cx;

    async fn run(self, cx: &Cx) -> Result<Output> {
        channels::test(cx, &self.name).await.map(|()| Output::json(json!({ "delivered": true })))
    }
}

impl HandleWith for DeleteAlertChannel {
    type Cx = Cx;
    type State = Rc<Monitors>;

    async fn run(self, cx: &Cx, monitors: &Self::State) -> Result<Output> {
        let schedules = schedule::naming_channel(cx.ports(), &self.name).await?;
        channels::delete(monitors, &self.name, schedules).await.map(|()| Output::json(json!({ "deleted": self.name })))
    }
}
