//! Training runs. Each `recording_*` command is a `robot_training_*` one with the id called `bundleID`.

fields! {
    /// When a recording stops itself.
    Limits {
        /// Stop after this many seconds.
        max_duration_sec: f64 [10..=86_400] = 600,
        /// Stop after this many interactions.
        max_interactions: usize [1..=5000] = 500,
    }

    /// How a training run starts.
    Training with limits: Limits {
        /// The page to start on.
        url: String [1..=100_000],
        /// The folder for the bundle. By default a new one under runs/.
        output_dir: Option<String> [1..=2000],
        /// Bring the new tab to the front.
        active: bool = true,
        /// Log the page's state around each action.
        inject_monitor: bool = true,
        /// Keep the values in local and session storage, except secrets.
        capture_storage_values: bool = false,
    }

    /// How a training run stops.
    Stopping {
        /// Keep the bodies of responses.
        fetch_bodies: bool = true,
        /// Close the run's tabs.
        close_tab: bool = false,
    }
}

family! {
    "resident";

    /// Open a tab and record a person's demonstration of a task. It goes on with no client connected; save_routine
    /// makes it replayable.
    "robot_training_start" => TrainingStart with training: Training {
        /// A name for the run, of letters, digits, _ . and -.
        run_id: Option<String> [1..=100],
    }
    scope: Browser, effect: Write, timeout_ms: 45_000, example: {"url": "https://example.com/orders"};

    /// List the training runs that are kept, and report on the one that is recording.
    "robot_training_status" => TrainingStatus {
        /// Only this run.
        run_id: Option<String> [1..=100],
        /// Add what was done in each run.
        include_steps: bool = false,
    }
    scope: Browser, effect: Read, example: {};

    /// End a training run and write its bundle. For a run that has ended, write it again.
    "robot_training_stop" => TrainingStop with stopping: Stopping {
        /// From robot_training_start.
        run_id: String [1..=100],
    }
    scope: Browser, effect: Write, timeout_ms: 55_000, example: {"runId": "rt_5f0c9a1e77d2"};

    /// Delete a finished training run from the browser. Its files and routines stay.
    "robot_training_clear" => TrainingClear {
        /// From robot_training_start.
        run_id: String [1..=100],
        /// Must be true.
        confirm: bool,
    }
    scope: Browser, effect: Write, example: {"runId": "rt_5f0c9a1e77d2", "confirm": true};

    /// As robot_training_start.
    "recording_start" => RecordingStart with training: Training {
        /// A name for the run, of letters, digits, _ . and -.
        bundle_id: Option<String> as "bundleID" [1..=100],
    }
    scope: Browser, effect: Write, timeout_ms: 45_000, example: {"url": "https://example.com/orders"};

    /// As robot_training_status.
    "recording_status" => RecordingStatus {
        /// Only this run.
        bundle_id: Option<String> as "bundleID" [1..=100],
    }
    scope: Browser, effect: Read, example: {};

    /// As robot_training_stop.
    "recording_stop" => RecordingStop with stopping: Stopping {
        /// From recording_start.
        bundle_id: String as "bundleID" [1..=100],
    }
    scope: Browser, effect: Write, timeout_ms: 55_000, example: {"bundleID": "rt_5f0c9a1e77d2"};

    /// As robot_training_clear.
    "recording_clear" => RecordingClear {
        /// From recording_start.
        bundle_id: String as "bundleID" [1..=100],
        /// Must be true.
        confirm: bool,
    }
    scope: Browser, effect: Write, example: {"bundleID": "rt_5f0c9a1e77d2", "confirm": true};
}
