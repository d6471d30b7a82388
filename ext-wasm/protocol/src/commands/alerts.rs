//! Alerts, and the channels that they are sent to.

use crate::args::Scalar;

choices! {
    #[derive(serde::Serialize, serde::Deserialize)]
    #[serde(rename_all = "lowercase")]
    ChannelKind {
        Email = "email", Telegram = "telegram", Teams = "teams", Slack = "slack", Discord = "discord", Ntfy = "ntfy",
        Webhook = "webhook",
    }
}

fields! {
    /// For a channel that exists, what is left out stays, and an empty value removes.
    #[derive(Default)]
    ChannelSettings {
        /// By default it is told from the address.
        kind: Option<ChannelKind>,
        /// The service's webhook, an ntfy topic's address, or a mail server such as smtp.example.com:587.
        address: Option<String> [1..=2000],
        /// E-mail addresses, or the id of a Telegram chat.
        to: Option<Vec<String>> [0..=20],
        /// The address that e-mail comes from; by default user, or the first of to.
        from: Option<String> [0..=320],
        /// The mail account, if it is not from.
        user: Option<String> [0..=320],
        /// The name of the stored secret that is the mail password, the bot's token, or a bearer token.
        secret: Option<String> [0..=200],
        /// It gets the alerts of each monitor and schedule that names no channels.
        is_default: Option<bool>,
        /// Local times at which alerts wait, such as 22:00-07:00; sat,sun.
        quiet_hours: Option<String> [0..=500],
        /// Send alerts together: hourly, or at local times such as 08:00, 18:00.
        digest: Option<String> [0..=500],
    }
}

family! {
    "resident";

    /// List the alerts that monitors and schedules raised, the oldest first.
    "list_alerts" => ListAlerts {
        /// Only later ones: an alert's id, an ISO time, or epoch milliseconds.
        since: Option<Scalar> [1..=100],
        /// Only this monitor's.
        monitor_id: Option<String> [1..=100],
        /// The most to return; the newest are kept.
        limit: usize [1..=500] = 50,
        /// Mark those that are returned as read, which takes them off the toolbar's badge.
        mark_read: bool = false,
    }
    scope: Browser, effect: Configure, example: {"since": "2031-01-01T08:00:00Z"};

    /// Set up or change a named place to send alerts to: e-mail, Telegram, Teams, Slack, Discord, ntfy or a webhook.
    "set_alert_channel" => SetAlertChannel with settings: ChannelSettings {
        /// Of letters, digits, _ . and -.
        name: String [1..=64],
    }
    scope: Browser, effect: Write, example: {"name": "phone", "address": "https://ntfy.sh/my-topic", "isDefault": true};

    /// List the channels that alerts can be sent to.
    "list_alert_channels" => ListAlertChannels {}
    scope: Browser, effect: Read, example: {};

    /// Send a test message to a channel now. It fails with the service's own reason if that does not take it.
    "test_alert_channel" => TestAlertChannel {
        /// The channel's name.
        name: String [1..=64],
    }
    scope: Browser, effect: Write, timeout_ms: 55_000, example: {"name": "phone"};

    /// Delete a channel that no monitor or schedule names.
    "delete_alert_channel" => DeleteAlertChannel {
        /// The channel's name.
        name: String [1..=64],
    }
    scope: Browser, effect: Write, example: {"name": "phone"};
}
