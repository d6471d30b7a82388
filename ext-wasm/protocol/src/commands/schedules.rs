//! Routines that run at set times.

use std::collections::BTreeMap;

use super::routines::RowsInput;
use crate::args::Scalar;

choices! {
    RowsToSend { New = "new", All = "all" }
}

family! {
    "routines";

    /// Run a saved routine regularly, at an interval or by a cron line, with no client connected. A run that fails
    /// raises an alert.
    "schedule_routine" => ScheduleRoutine with input: RowsInput {
        /// The routine's name.
        name: String [1..=100],
        /// Run this often, starting one interval from now.
        every_minutes: Option<f64> [0.5..=525_600],
        /// Five fields in local time, such as "0 9 * * mon-fri".
        cron: Option<String> [1..=200],
        /// Values by parameter name. They are stored, so none may be a secret.
        params: BTreeMap<String, Scalar> = {},
        /// Which rows each run sends. By default the new ones of a file that is given by its path, and else all.
        send: Option<RowsToSend>,
        /// An address to post the alerts to.
        webhook: Option<String> [1..=2000],
        /// The channels to send them to, instead of the default ones.
        channels: Option<Vec<String>> [0..=10],
    }
    scope: Browser, effect: Write, example: {"name": "daily-report", "cron": "0 9 * * mon-fri"};

    /// List the schedules, each with its next time and the history of its runs.
    "list_schedules" => ListSchedules {
        /// Only this routine's.
        name: Option<String> [1..=100],
        /// How many runs of each to show, the newest first.
        limit: usize [1..=50] = 10,
        /// How many of the newest runs to pass over.
        offset: usize = 0,
    }
    scope: Browser, effect: Read, example: {};

    /// Cancel a schedule and delete its history. A run that has begun goes on to its end.
    "cancel_schedule" => CancelSchedule {
        /// From schedule_routine.
        schedule_id: Option<String> [1..=100],
        /// A routine, to cancel all its schedules.
        name: Option<String> [1..=100],
    }
    scope: Browser, effect: Write, example: {"scheduleId": "sch_5f0c9a1e77d2"};
}
