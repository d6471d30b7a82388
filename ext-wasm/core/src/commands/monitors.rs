use tabroost_features::monitor::{Monitor, MonitorStatus, Monitors, alerts, history};
use tabroost_features::{monitor, visibility};
use tabroost_protocol::commands::monitors::{ListAlerts, MonitorAction, MonitorPage, OpenDashboard};

use super::prelude::*;

const RESULTS: usize = 10;

/// An argument that seems to narrow a deletion, or to change a monitor, must not be passed over.
fn refuse_unused(call: &MonitorPage) -> Result<()> {
    use MonitorAction::*;
    let mut given = serde_json::Map::new();
    tabroost_protocol::args::Fields::put(call.watching.clone(), &mut given);
    given.insert("limit".to_owned(), call.limit.into());
    let is_unused =
        |(_, value): &(&String, &Value)| !value.is_null() && matches!(call.action, Clear | Stop | Pause | Resume);
    let Some((name, _)) = given.iter().find(is_unused) else { return Ok(()) };
    let advice = "Name the monitor by `monitorId` alone; the status action lists them.";
    Err(Problem::invalid(
        name,
        format!("means nothing to the {} action, so nothing was done. {advice}", call.action.as_str()),
    ))
}

async fn described(cx: &Cx, monitor: &Monitor, with_text: bool) -> Result<Value> {
    let mut view = monitor.view();
    if with_text {
        let snapshots = history::snapshots(&*cx.ports().store, &monitor.id, 1).await?;
        view["lastSnapshot"] = snapshots
            .first()
            .filter(|snapshot| cx.may_see(&snapshot.url))
            .map(|snapshot| snapshot.text.as_str())
            .into();
    }
    if monitor.settings.notify
        && cx.browser().call("permissions.contains", json!([{ "permissions": ["notifications"] }])).await? != true
    {
        view["warning"] =
            "Notifications are not allowed yet. The person can allow them from the extension's toolbar button.".into();
    }
    Ok(view)
}

impl HandleWith for MonitorPage {
    type Cx = Cx;
    type State = Rc<Monitors>;

    async fn run(self, cx: &Cx, monitors: &Self::State) -> Result<Output> {
        refuse_unused(&self)?;
        let (store, with_text) = (&*cx.ports().store, self.include_snapshot);
        let missing = || Problem::invalid("monitorId", format!("is required for the {} action.", self.action.as_str()));
        let id = self.monitor_id.as_deref().ok_or_else(missing);
        let one =
            async |monitor: Monitor| Ok::<_, Problem>(json!({ "monitor": described(cx, &monitor, with_text).await? }));
        if !matches!(self.action, MonitorAction::Status | MonitorAction::Results) {
            cx.settings().policy.check_write(cx.spec.name)?;
        }
        if let Ok(id) = id.as_ref()
            && self.action != MonitorAction::Status
            && history::exists(store, id).await?
        {
            cx.check_may_see(&history::monitor(store, id).await?.settings.url)?;
        }
        let mut result = match self.action {
            MonitorAction::Start => {
                let (monitor, baseline) = monitor::start(cx, monitors, self.monitor_id.clone(), self.watching).await?;
                let mut result = one(monitor).await?;
                result["baseline"] = baseline.view(with_text);
                result
            }
            MonitorAction::Status => {
                let mut views = Vec::new();
                for monitor in history::monitors(store).await?.iter().filter(|monitor| {
                    id.as_ref().ok().is_none_or(|id| monitor.id == *id) && cx.may_see(&monitor.settings.url)
                }) {
                    views.push(described(cx, monitor, with_text).await?);
                }
                let (used, limit) = (history::used(store).await?, monitor::MAX_MONITORS * history::BYTES_EACH);
                json!({ "monitors": views, "storage": { "usedBytes": used, "limitBytes": limit } })
            }
            MonitorAction::Results => {
                let mut result = one(history::monitor(store, id.clone()?).await?).await?;
                let mut snapshots = history::snapshots(store, id?, self.limit.unwrap_or(RESULTS)).await?;
                snapshots.retain(|snapshot| cx.may_see(&snapshot.url));
                result["snapshots"] = snapshots.iter().map(|snapshot| snapshot.view(with_text)).collect();
                result["count"] = snapshots.len().into();
                result
            }
            MonitorAction::Check => {
                let (monitor, snapshot) = monitor::check(monitors, id?).await?;
                cx.check_may_see(&snapshot.url)?;
                let mut result = one(monitor).await?;
                result["snapshot"] = snapshot.view(with_text);
                result
            }
            MonitorAction::Pause => one(monitor::set_status(monitors, id?, MonitorStatus::Paused).await?).await?,
            MonitorAction::Resume => one(monitor::set_status(monitors, id?, MonitorStatus::Active).await?).await?,
            MonitorAction::Stop => one(monitor::set_status(monitors, id?, MonitorStatus::Stopped).await?).await?,
            MonitorAction::Update => one(monitor::update(cx, monitors, id?, self.watching).await?).await?,
            MonitorAction::Clear => json!({ "cleared": monitor::clear(cx, monitors, id.ok()).await? }),
        };
        (result["resident"], result["bridgeRequiredForCollection"]) = (true.into(), false.into());
        Ok(Output::json(result))
    }
}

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

impl Handle for OpenDashboard {
    type Cx = Cx;

    async fn run(self, cx: &Cx) -> Result<Output> {
        let url = cx.browser().call("runtime.getURL", json!(["ui/dashboard.html"])).await?;
        let url = url.as_str().unwrap_or_default();
        let id = match cx.browser().tabs().await?.iter().find(|tab| tab.url.starts_with(url)) {
            Some(tab) => tab.tab_id,
            None => cx.browser().open_tab(url, true).await?,
        };
        cx.browser().bring_to_front(id).await?;
        Ok(Output::json(json!({ "tabId": id, "url": url })).shown(Shown::Own))
    }
}
