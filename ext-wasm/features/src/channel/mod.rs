//! Channels: the named places that alerts are sent to, such as a mailbox or a chat.

pub mod message;
pub mod send;
mod settings;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
pub(crate) use settings::kind_of;
use tabroost_base::json::drop_nulls;
use tabroost_base::ports::Ports;
use tabroost_base::store::{Store, Write};
use tabroost_base::text::{listed, quoted};
use tabroost_protocol::commands::alerts::ChannelKind;
use tabroost_protocol::policy::Policy;
use tabroost_protocol::{Code, Problem, Result};
use url::Url;

use crate::hours::Hours;

pub const VERSION: u32 = 1;
pub(crate) const CHANNELS: &str = "channel/";
pub const MOST_CHANNELS: usize = 50;

type AnyStore = dyn Store + 'static;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Channel {
    pub version: u32,
    pub name: String,
    pub kind: ChannelKind,
    pub address: String,
    pub to: Vec<String>,
    pub from: Option<String>,
    pub user: Option<String>,
    /// The name of a stored secret.
    pub secret: Option<String>,
    pub is_default: bool,
    pub quiet_hours: Option<String>,
    pub digest: Option<String>,
    /// That of the client which set it up. It gets no alert of a site that this hides.
    pub policy: Policy,
}

impl Channel {
    /// Also of a mail server.
    pub fn origin(&self) -> String {
        let origin = |url: Url| {
            let port = url.port().map(|port| format!(":{port}")).unwrap_or_default();
            format!("{}://{}{port}", url.scheme(), url.host_str().unwrap_or_default().to_lowercase())
        };
        Url::parse(&self.address).map(origin).unwrap_or_default()
    }

    /// The path of an address is its password, so only its origin is shown.
    pub fn view(&self) -> Value {
        let has_path = !matches!(self.kind, ChannelKind::Email | ChannelKind::Telegram);
        let mut view = json!({
            "name": self.name, "kind": self.kind, "address": self.origin() + if has_path { "/…" } else { "" },
            "to": Some(&self.to).filter(|to| !to.is_empty()), "from": self.from, "user": self.user, "secret": self.secret,
            "isDefault": self.is_default, "quietHours": self.quiet_hours, "digest": self.digest,
        });
        drop_nulls(&mut view);
        view
    }

    /// When an alert that was raised at `raised_at` may go out, and not before `now`.
    pub fn release_at(&self, ports: &Ports, raised_at: f64, now: f64) -> f64 {
        let digest = self.digest.as_ref().and_then(|times| Hours::parse_times("digest", times).ok());
        let quiet = self.quiet_hours.as_ref().and_then(|hours| Hours::parse("quietHours", hours).ok());
        let next_minute = (raised_at / 60_000.0).ceil() * 60_000.0;
        let due = digest.and_then(|times| times.next(ports, next_minute, true)).map_or(now, |due| due.max(now));
        quiet.and_then(|hours| hours.next(ports, due, false)).unwrap_or(due)
    }

    pub fn write(&self) -> Write {
        Write::put(format!("{CHANNELS}{}", self.name), self)
    }
}

pub async fn all(store: &AnyStore) -> Result<Vec<Channel>> {
    store.load_all(CHANNELS, VERSION).await
}

pub async fn find(store: &AnyStore, name: &str) -> Result<Option<Channel>> {
    store.load(&format!("{CHANNELS}{name}"), VERSION).await
}

pub async fn load(store: &AnyStore, name: &str) -> Result<Channel> {
    if let Some(channel) = find(store, name).await? {
        return Ok(channel);
    }
    let advice = match all(store).await?.into_iter().map(|channel| channel.name).collect::<Vec<_>>() {
        names if names.is_empty() => "Set one up with `tabroost channels set`, or set_alert_channel.".to_owned(),
        names => format!("There are: {}.", listed(&names, 20, ", ")),
    };
    Err(Problem::new(Code::NotFound, format!("There is no channel {}. {advice}", quoted(name, 64))))
}

pub async fn check_names(store: &AnyStore, names: &[String]) -> Result<()> {
    for name in names {
        load(store, name).await?;
    }
    Ok(())
}

/// The channels that were named, or else the default ones.
pub async fn chosen(store: &AnyStore, named: &[String]) -> Result<Vec<String>> {
    if !named.is_empty() {
        return Ok(named.to_vec());
    }
    Ok(all(store).await?.into_iter().filter(|channel| channel.is_default).map(|channel| channel.name).collect())
}
