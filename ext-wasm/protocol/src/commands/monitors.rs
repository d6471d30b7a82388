//! Page monitors, their alerts, and the dashboard.

use crate::args::Scalar;

choices! {
    MonitorAction {
        Start = "start", Status = "status", Results = "results", Check = "check", Pause = "pause", Resume = "resume",
        Update = "update", Stop = "stop", Clear = "clear",
    }
}

fields! {
    /// At most one of these. With none, any change alerts.
    #[derive(Default)]
    When {
        /// This text appears.
        contains: Option<String> [1..=1000],
        /// This text disappears.
        absent: Option<String> [1..=1000],
        /// The number falls below this.
        below: Option<f64>,
        /// The number rises above this.
        above: Option<f64>,
        /// The number, or without one the text, changes by this much.
        changed_by_percent: Option<f64> [0..=1_000_000],
        /// A condition, as for a write's expect, comes to hold.
        holds: Option<crate::condition::Condition>,
        /// What was marked as sold out no longer is.
        in_stock: Option<bool>,
        /// A list, a feed or a JSON array has an item that it never had. Each raises its own alert.
        new_items: Option<bool>,
        /// Nothing changes for this long.
        unchanged_for_minutes: Option<f64> [0..=5_256_000],
    }

    /// What a monitor watches, and whom it tells. In an update, what is left out stays, and an empty value removes.
    #[derive(Default)]
    Watching {
        /// The page to watch.
        url: Option<String> [1..=100_000],
        /// A name for people.
        label: Option<String> [0..=120],
        /// Minutes between checks; 5 by default.
        interval_minutes: Option<f64> [0.5..=10_080],
        /// A CSS selector for the region to watch.
        selector: Option<String> [0..=1000],
        /// A JSONPath for the part of a JSON document to watch, such as $.items[*].price.
        json_path: Option<String> [0..=1000],
        /// Also compare how the region or the page looks, and keep a picture of what changed.
        picture: Option<bool>,
        /// Start even if the region or the page is not there yet.
        wait: Option<bool>,
        /// If several numbers are shown, the present value of the one to follow.
        number: Option<f64>,
        /// CSS selectors of parts to leave out, or /regex/ for text.
        ignore: Option<Vec<String>> [0..=50],
        /// Patterns from the monitor's noise list that do matter.
        keep: Option<Vec<String>> [0..=50],
        /// A routine that reaches the page.
        routine: Option<String> [0..=100],
        /// When to alert. By default on any change.
        when: Option<When>,
        /// An address to POST alerts to, such as Slack's, Discord's or ntfy's.
        webhook: Option<String> [0..=2000],
        /// Show alerts as Chrome notifications.
        notify: Option<bool>,
        /// A routine to run on each alert.
        on_alert: Option<String> [0..=100],
    }
}

family! {
    "resident";

    /// Watch a page for changes, or a price for a threshold, on a timer and with no client connected. Clocks and other
    /// noise raise no alert.
    "monitor_page" => MonitorPage with watching: Watching {
        /// start needs url. results, check, pause, resume, update and stop need monitorId. clear without one deletes all.
        action: MonitorAction,
        /// Of letters, digits, _ . : and -.
        monitor_id: Option<String> [1..=100],
        /// How many checks results returns, the newest first; 10 by default.
        limit: Option<usize> [1..=50],
        /// Add the page's text to each.
        include_snapshot: bool = false,
        /// Not needed: a monitor's tab is open only during a check.
        close_tab: Option<bool>,
    }
    scope: Browser, effect: Write, timeout_ms: 180_000,
    example: {"action": "start", "url": "https://example.com/lamp", "selector": ".price", "when": {"below": 50}};

    /// List the alerts that monitors raised, the oldest first.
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

    /// Show the person the dashboard of monitors, routines and alerts.
    "open_dashboard" => OpenDashboard {}
    scope: Browser, effect: Configure, example: {};
}
