//! Scripts and their jobs. These descriptions are all that a model reads by default, and share a budget of 6,000 bytes.

use serde_json::Value;

choices! {
    ObserveAction {
        TrainingStart = "training_start", TrainingStatus = "training_status", TrainingStop = "training_stop",
        TrainingClear = "training_clear", TrainingArtifacts = "training_artifacts",
        RecordingStart = "recording_start", RecordingStatus = "recording_status", RecordingStop = "recording_stop",
        RecordingClear = "recording_clear", RecordingArtifacts = "recording_artifacts",
        MonitorStart = "monitor_start", MonitorStatus = "monitor_status", MonitorResults = "monitor_results",
        MonitorCheck = "monitor_check", MonitorPause = "monitor_pause", MonitorResume = "monitor_resume",
        MonitorUpdate = "monitor_update", MonitorStop = "monitor_stop", MonitorClear = "monitor_clear",
    }
}

family! {
    "code-mode";

    /// Find commands and smart.* helpers for execute, with their schemas and examples.
    "search" => Search {
        /// What you want to do.
        query: String [1..=200],
        /// Most hits.
        limit: usize [1..=50] = 10,
    }
    scope: Browser, effect: Read, example: {"query": "upload a file"};

    /// Drive the user's Chrome with an async JavaScript body. `await browser.<command>(params)` runs any command (see search).
    /// Loop: `return browser.navigate({url})` shows the page with [ref=e3] on each control; act by ref, as in
    /// `return browser.click({ref:"e3"})`, and read the diff (+ added, ~ changed, - removed). Actions wait for their effects:
    /// never sleep. Also type({ref,text,submit}), fill_form({fields:[{label,value}]}), select_option({ref,value}),
    /// press_key({key}), snapshot({query}), evaluate({expression}) → {result}, take_screenshot(). text or selector can replace ref.
    /// Do many steps in one script and return only what you need. Pass tabId to use tabs in parallel. Failures throw, with .problem.
    /// In scope: bridge.send({type,...params}), smart, console, sleep, reportPhase(name,percent), saveArtifact(name,text); no DOM or
    /// fetch. After 45 s you get a jobId; timeoutMs is 120000 by default.
    "execute" => Execute {
        /// The function body.
        code: String [1..=200_000],
        /// The tab to start in.
        tab_id: Option<i32>,
        /// Return a jobId at once.
        background: bool = false,
    }
    scope: Browser, effect: Write, timeout_ms: 120_000, example: {"code": "return browser.snapshot()"};

    /// Get a job's progress and result.
    "get_job_result" => GetJobResult {
        /// From execute.
        job_id: String,
        /// Wait for its end.
        wait_ms: u32 [0..=45_000] = 0,
    }
    scope: Browser, effect: Read, timeout_ms: 50_000, example: {"jobId": "job_5f0c9a1e77d2b3a4", "waitMs": 30000};

    /// List your recent jobs.
    "list_jobs" => ListJobs {}
    scope: Browser, effect: Read, example: {};

    /// Stop a running job.
    "cancel_job" => CancelJob {
        /// From execute.
        job_id: String,
    }
    scope: Browser, effect: Configure, example: {"jobId": "job_5f0c9a1e77d2b3a4"};

    /// With no client connected, record a person's demonstration or monitor a page. Then in execute: save_routine({name,runId}),
    /// run_routine({name,params}), list_alerts().
    "observe" => Observe {
        /// recording = training.
        action: ObserveAction,
        /// To open.
        url: Option<String>,
        /// From start.
        run_id: Option<String>,
        /// As runId.
        bundle_id: Option<String> as "bundleID",
        /// For files.
        output_dir: Option<String>,
        /// Default 600.
        max_duration_sec: Option<f64>,
        /// Default 500.
        max_interactions: Option<usize>,
        /// Show the tab.
        active: Option<bool>,
        /// On start.
        capture_storage_values: Option<bool>,
        /// On stop.
        fetch_bodies: Option<bool>,
        /// On stop.
        close_tab: Option<bool>,
        /// To clear.
        confirm: Option<bool>,
        /// From start.
        monitor_id: Option<String>,
        /// A name.
        label: Option<String>,
        /// Default 5.
        interval_minutes: Option<f64>,
        /// CSS.
        selector: Option<String>,
        /// Its value now.
        number: Option<f64>,
        /// CSS or /regex/.
        ignore: Option<Vec<String>>,
        /// Not noise.
        keep: Option<Vec<String>>,
        /// Run first.
        routine: Option<String>,
        /// One key: contains, absent, below, above, inStock, newItems, changedByPercent, unchangedForMinutes.
        when: Option<Value>,
        /// A URL.
        webhook: Option<String>,
        /// On desktop.
        notify: Option<bool>,
        /// A routine.
        on_alert: Option<String>,
        /// Results.
        limit: Option<usize>,
        /// Page text.
        include_snapshot: Option<bool>,
    }
    scope: Browser, effect: Write, timeout_ms: 58_000, example: {"action": "training_start", "url": "https://example.com/orders"};
}
