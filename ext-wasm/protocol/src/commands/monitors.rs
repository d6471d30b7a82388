//! Page monitors and the dashboard.

use super::routines::RowsFile;

choices! {
    MonitorAction {
        Start = "start", Status = "status", Results = "results", History = "history", Check = "check", Pause = "pause", Resume = "resume",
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
        /// Words to group it by.
        tags: Option<Vec<String>> [0..=20],
        /// Minutes between checks; 5 by default.
        interval_minutes: Option<f64> [0.5..=10_080],
        /// Check only at these local times, such as mon-fri 9:00-17:00.
        hours: Option<String> [0..=500],
        /// A CSS selector or an XPath for the region to watch.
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
        /// The channels to send alerts to, instead of the default ones.
        channels: Option<Vec<String>> [0..=10],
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
        /// start needs url. results, history, check, pause, resume, update and stop need monitorId. clear without one deletes all.
        action: MonitorAction,
        /// Of letters, digits, _ . : and -.
        monitor_id: Option<String> [1..=100],
        /// For history, a year of changes and numbers: only the changes before this ISO time.
        before: Option<String> [1..=100],
        /// How many checks results returns, or changes history does, the newest first; 10 by default.
        limit: Option<usize> [1..=50],
        /// Add the page's text to each.
        include_snapshot: bool = false,
        /// Not needed: a monitor's tab is open only during a check.
        close_tab: Option<bool>,
    }
    scope: Browser, effect: Write, timeout_ms: 180_000,
    example: {"action": "start", "url": "https://example.com/lamp", "selector": ".price", "when": {"below": 50}};

    /// Start monitors from a list of addresses, a spreadsheet, Distill's export or changedetection.io's backup.
    "import_monitors" => ImportMonitors {
        /// A spreadsheet's columns are url, label, selector and intervalMinutes.
        file: RowsFile,
        /// Minutes between checks, where the file does not say; 5 by default.
        interval_minutes: Option<f64> [0.5..=10_080],
        /// The channels to send alerts to, instead of the default ones.
        channels: Option<Vec<String>> [0..=10],
    }
    scope: Browser, effect: Write, example: {"file": {"text": "https://example.com/lamp"}, "intervalMinutes": 60};

    /// Show the person the dashboard of monitors, routines and alerts.
    "open_dashboard" => OpenDashboard {}
    scope: Browser, effect: Configure, example: {};
}
