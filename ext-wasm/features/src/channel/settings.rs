//! Checks how a channel is set up, so that a mistake is told now and not by an alert that never comes.

use tabroost_chrome::browser::web_url;
use tabroost_protocol::commands::alerts::{ChannelKind, ChannelSettings};
use tabroost_protocol::policy::Policy;
use tabroost_protocol::secrets::{first_placeholder, is_name};
use tabroost_protocol::{Problem, Result};
use url::Url;

use super::{Channel, VERSION};
use crate::hours::Hours;

const TELEGRAM: &str = "https://api.telegram.org";
/// Those of Teams' workflows, and of its earlier connectors.
const TEAMS_DOMAINS: [&str; 3] = [".logic.azure.com", ".api.powerplatform.com", ".webhook.office.com"];

pub(crate) fn kind_of(url: &Url) -> ChannelKind {
    let (host, path) = (url.host_str().unwrap_or_default(), url.path());
    match () {
        () if url.scheme().starts_with("smtp") => ChannelKind::Email,
        () if host == "api.telegram.org" => ChannelKind::Telegram,
        () if host == "hooks.slack.com" => ChannelKind::Slack,
        () if path.starts_with("/api/") && path.contains("/webhooks/") => ChannelKind::Discord,
        () if host.split('.').any(|label| label == "ntfy") => ChannelKind::Ntfy,
        () if TEAMS_DOMAINS.iter().any(|domain| host.ends_with(domain)) => ChannelKind::Teams,
        () => ChannelKind::Webhook,
    }
}

/// A mail server may be given as providers list it, with no scheme.
fn read_address(given: &str, kind: Option<ChannelKind>) -> Result<Url> {
    let given = given.trim();
    if given.ends_with('…') {
        return Err(Problem::invalid("address", "is cut short, as results show it. Give the whole address."));
    }
    let is_mail = kind.map_or(given.to_lowercase().starts_with("smtp"), |kind| kind == ChannelKind::Email);
    if given.split('/').nth(if given.contains("://") { 2 } else { 0 }).is_some_and(|server| server.contains('@')) {
        let advice = "Give the server alone. Whom to write to goes in `to`, and a password in `secret`.";
        return Err(Problem::invalid("address", format!("has a user or an e-mail address in it. {advice}")));
    }
    if !is_mail {
        let url = web_url("address", given)?;
        return Some(url)
            .filter(|url| url.scheme().starts_with("http"))
            .ok_or_else(|| Problem::invalid("address", "must be an http or https address."));
    }
    let scheme = if given.contains("://") {
        ""
    } else if given.ends_with(":465") {
        "smtps://"
    } else {
        "smtp://"
    };
    let url = Url::parse(&format!("{scheme}{given}"))
        .ok()
        .filter(|url| matches!(url.scheme(), "smtp" | "smtps") && url.has_host());
    url.ok_or_else(|| {
        Problem::invalid("address", "must be a mail server, such as smtp.example.com:587 or smtps://smtp.example.com.")
    })
}

fn is_mailbox(text: &str) -> bool {
    let is_plain = !text.contains(|c: char| c.is_whitespace() || c.is_control() || "<>,;\"".contains(c));
    is_plain
        && text.split_once('@').is_some_and(|(user, host)| !user.is_empty() && !host.is_empty() && !host.contains('@'))
}

impl Channel {
    /// What `change` leaves out stays as in `old`, and an empty value removes.
    pub fn changed(old: Option<&Self>, name: &str, change: ChannelSettings, policy: Policy) -> Result<Self> {
        let optional = |given: Option<String>, part: fn(&Self) -> &Option<String>| {
            given.or_else(|| part(old?).clone()).map(|text| text.trim().to_owned()).filter(|text| !text.is_empty())
        };
        let given = change.address.filter(|given| old.is_none_or(|old| old.view()["address"] != **given));
        let kind = change.kind.or(old.filter(|_| given.is_none()).map(|old| old.kind));
        let address = given.or(old.map(|old| old.address.clone()));
        let address = address.or((kind == Some(ChannelKind::Telegram)).then(|| TELEGRAM.to_owned()));
        let url =
            read_address(&address.ok_or_else(|| Problem::invalid("address", "is required for a new channel."))?, kind)?;
        // A server of one's own does not show its kind by its address.
        let known = Some(kind_of(&url)).filter(|kind| *kind != ChannelKind::Webhook);
        let own = old.map(|old| old.kind).filter(|kind| *kind != ChannelKind::Email);
        let to = change.to.or(old.map(|old| old.to.clone())).unwrap_or_default();
        let secret = optional(change.secret, |old| &old.secret);
        let channel = Self {
            version: VERSION,
            name: name.to_owned(),
            kind: kind.or(known).or(own).unwrap_or(ChannelKind::Webhook),
            address: url.into(),
            to: to
                .iter()
                .flat_map(|list| list.split([',', ';']))
                .map(|one| one.trim().to_owned())
                .filter(|one| !one.is_empty())
                .collect(),
            from: optional(change.from, |old| &old.from),
            user: optional(change.user, |old| &old.user),
            secret: secret
                .as_deref()
                .map(|given| first_placeholder(given).map_or(given, |(_, name, _)| name).to_owned()),
            is_default: change.is_default.or(old.map(|old| old.is_default)).unwrap_or_default(),
            quiet_hours: optional(change.quiet_hours, |old| &old.quiet_hours),
            digest: optional(change.digest, |old| &old.digest),
            policy,
        };
        channel.check().map(|()| channel)
    }

    pub fn check(&self) -> Result<()> {
        use ChannelKind::*;
        let refuse = |field, complaint: &str| Err(Problem::invalid(field, complaint));
        let path = read_address(&self.address, Some(self.kind))?.path().trim_matches('/').to_owned();
        let quiet = self.quiet_hours.as_ref().map(|hours| Hours::parse("quietHours", hours)).transpose()?;
        self.digest.as_ref().map(|times| Hours::parse_times("digest", times)).transpose()?;
        match self.kind {
            _ if !is_name(&self.name) => refuse("name", "may hold only letters, digits, _ . and -."),
            _ if self.secret.as_ref().is_some_and(|name| !is_name(name)) => refuse(
                "secret",
                "must be the name of a stored secret, and not its value. Store that with `tabroost secret set`.",
            ),
            _ if quiet.is_some_and(|hours| (0..7 * 24 * 60).all(|minute| hours.has(minute))) => {
                refuse("quietHours", "leaves no time to send.")
            }
            Email if self.to.is_empty() || !self.to.iter().all(|to| is_mailbox(to)) => {
                refuse("to", "must be e-mail addresses, such as ada@example.com.")
            }
            Email if !self.from.iter().all(|from| is_mailbox(from)) => {
                refuse("from", "must be an e-mail address, such as ada@example.com.")
            }
            Email if self.user.is_some() && self.secret.is_none() => {
                refuse("user", "needs `secret`, the name of its stored password.")
            }
            Email => Ok(()),
            _ if self.from.is_some() || self.user.is_some() => {
                refuse(if self.from.is_some() { "from" } else { "user" }, "is only for e-mail.")
            }
            Telegram if path.starts_with("bot") => {
                refuse("address", "has the bot's token in it. Leave it out, and store the token as `secret`.")
            }
            Telegram if self.to.len() != 1 => refuse("to", "must be one chat: its id, or a channel's @name."),
            Telegram if self.secret.is_none() => {
                refuse("secret", "is required: the name of the stored token of the bot.")
            }
            Telegram => Ok(()),
            _ if !self.to.is_empty() => refuse("to", "is only for e-mail and Telegram."),
            Ntfy if path.is_empty() => refuse("address", "must end in the topic, as in https://ntfy.sh/my-topic."),
            Webhook if self.digest.is_some() => {
                refuse("digest", "is not for a webhook, which gets each alert by itself.")
            }
            Slack | Discord | Teams if self.secret.is_some() => {
                refuse("secret", "is not needed, as the address is the key.")
            }
            _ => Ok(()),
        }
    }

    /// The address that e-mail comes from.
    pub(super) fn sender(&self) -> &str {
        let own = self.from.iter().chain(&self.user).chain(&self.to).find(|address| is_mailbox(address));
        own.map_or("", String::as_str)
    }
}
