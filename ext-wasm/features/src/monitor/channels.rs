//! Setting up, testing and deleting a channel, with what that means for the alerts that wait for it.

use std::rc::Rc;

use serde_json::Value;
use tabroost_base::store::Write;
use tabroost_base::text::counted;
use tabroost_call::context::Caller;
use tabroost_protocol::commands::alerts::{ChannelKind, ChannelSettings};
use tabroost_protocol::{Code, Problem, Result};

use super::alerts::{Alert, OWN_LABEL};
use super::delivery::Delivery;
use super::{Monitors, history, outbox};
use crate::channel;
use crate::channel::send::Verdict;
use crate::channel::{CHANNELS, Channel, MOST_CHANNELS, message, send};

fn check_allowed(caller: &Caller, channel: &Channel) -> Result<()> {
    let origin = channel.origin();
    match origin.split_once("://").filter(|_| channel.kind == ChannelKind::Email) {
        Some((_, server)) => caller.check_not_denied(&format!("https://{server}")),
        None => caller.check_not_denied(&channel.address),
    }
}

/// The last week's alerts that did not reach it are sent again.
pub async fn set(caller: &Caller, monitors: &Rc<Monitors>, name: &str, change: ChannelSettings) -> Result<Value> {
    let store = &*caller.ports().store;
    let old = channel::find(store, name).await?;
    let channel = Channel::changed(old.as_ref(), name, change, caller.settings().policy.clone())?;
    check_allowed(caller, &channel)?;
    send::secret_of(&monitors.env, &channel).await?;
    let _writing = monitors.writing.turn().await;
    if old.is_none() && store.sizes(CHANNELS).await?.len() >= MOST_CHANNELS {
        return Err(Problem::new(
            Code::LimitExceeded,
            format!("There are {MOST_CHANNELS} channels already. Delete one."),
        ));
    }
    let watched = history::monitors(store).await?;
    let again = |alert: &Alert, delivery: &Delivery| {
        let monitor = watched.iter().find(|monitor| monitor.id == alert.monitor_id);
        let is_own = delivery.channel.as_deref() == Some(name) && delivery.is_undelivered();
        let anew = delivery.anew("", alert.at, caller.now()).filter(|_| is_own)?;
        let has_ended = !alert.monitor_id.is_empty() && anew.following(alert.at, monitor, caller.now()).is_some();
        (!has_ended).then_some(anew)
    };
    outbox::store_with(monitors, vec![channel.write()], again).await?;
    Ok(channel.view())
}

/// Whatever its quiet hours.
pub async fn test(caller: &Caller, name: &str) -> Result<()> {
    let channel = channel::load(&*caller.ports().store, name).await?;
    check_allowed(caller, &channel)?;
    let reason = format!("This is a test. Alerts for the channel {name} arrive here.");
    let alert = Alert {
        label: OWN_LABEL.to_owned(),
        ..Alert::raised(caller.now(), reason, None, caller.ports().runtime.random())
    };
    let (body, _) = message::compose(channel.kind, &[alert.notice()]);
    match send::send(&caller.env, &channel, &alert.id, body).await {
        Verdict::Taken => Ok(()),
        Verdict::TryLater { error, .. } | Verdict::Refused(error) => {
            Err(Problem::new(Code::Rejected, format!("The test message was not delivered. {error}")))
        }
    }
}

/// `schedules` is how many of those name it.
pub async fn delete(monitors: &Rc<Monitors>, name: &str, schedules: usize) -> Result<()> {
    let (store, _writing) = (&*monitors.env.ports.store, monitors.writing.turn().await);
    channel::load(store, name).await?;
    let watched = history::monitors(store).await?;
    let watching = watched.iter().filter(|monitor| monitor.settings.channels.iter().any(|own| own == name)).count();
    if watching + schedules > 0 {
        let users = format!("{} and {}", counted(watching, "monitor"), counted(schedules, "schedule"));
        return Err(Problem::invalid(
            "name",
            format!("is the channel of {users}, whose alerts would reach nobody. Give them other `channels` first."),
        ));
    }
    let end = |_: &Alert, delivery: &Delivery| {
        delivery.ended("its channel was deleted").filter(|_| delivery.channel.as_deref() == Some(name))
    };
    outbox::store_with(monitors, vec![Write::Delete(format!("{CHANNELS}{name}"))], end).await
}
