use tabroost_base::text::{from_iso, iso};
use tabroost_features::monitor;
use tabroost_features::monitor::{Monitor, MonitorStatus, Monitors, archive, history, import};
use tabroost_features::replay::input::bytes_of;
use tabroost_protocol::commands::monitors::{ImportMonitors, MonitorAction, MonitorPage, OpenDashboard, Watching};

use super::prelude::*;

const RESULTS: usize = 10;
const MOST_POINTS: usize = 500;

/// An argument that seems to narrow a deletion, or to change a monitor, must not be passed over.
fn refuse_unused(call: &MonitorPage) -> Result<()> {
    use MonitorAction::*;
    let mut given = serde_json::Map::new();
    tabroost_protocol::args::Fields::put(call.watching.clone(), &mut given);
    given.extend([("limit".to_owned(), call.limit.into()), ("before".to_owned(), call.before.clone().into())]);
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

/// A monitor's changes and its numbers.
async fn past_of(cx: &Cx, id: &str, before: Option<&str>, limit: usize) -> Result<(Value, Value)> {
    let unclear = || Problem::invalid("before", "must be a time like 2031-01-01T08:00:00Z.");
    let (store, before) = (&*cx.ports().store, before.map_or(Some(f64::INFINITY), from_iso).ok_or_else(unclear)?);
    let recent = history::snapshots(store, id, history::SNAPSHOTS_EACH).await?;
    let changes = archive::changes(store, id, &recent, before, limit).await?;
    let numbers = archive::numbers(store, id, &recent, MOST_POINTS).await?;
    Ok((
        changes.iter().filter(|change| cx.may_see(&change.url)).map(|change| change.view(false)).collect(),
        numbers.into_iter().map(|(at, value)| json!({ "capturedAt": iso(at), "value": value })).collect(),
    ))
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
        if !matches!(self.action, MonitorAction::Status | MonitorAction::Results | MonitorAction::History) {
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
                let (used, limit) =
                    (history::used(store).await?, monitor::MAX_MONITORS as u64 * history::BYTES_EACH as u64);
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
            MonitorAction::History => {
                let mut result = one(history::monitor(store, id.clone()?).await?).await?;
                (result["changes"], result["numbers"]) =
                    past_of(cx, id?, self.before.as_deref(), self.limit.unwrap_or(RESULTS)).await?;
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

impl HandleWith for ImportMonitors {
    type Cx = Cx;
    type State = Rc<Monitors>;

    async fn run(self, cx: &Cx, monitors: &Self::State) -> Result<Output> {
        cx.settings().policy.check(MonitorPage::NAME)?;
        let entries = import::read(&bytes_of(cx, &self.file).await?.0, &self.file).map_err(|mut problem| {
            problem.message = format!("Nothing was imported, as the file cannot be used: {}", problem.message);
            problem
        })?;
        let usual =
            Watching { interval_minutes: self.interval_minutes, channels: self.channels, ..Watching::default() };
        import::add(cx, monitors, entries, usual).await.map(Output::json)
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
