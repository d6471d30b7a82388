//! Routines: demonstrations that replay without a model.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::args::Scalar;

family! {
    "routines";

    /// Save a demonstration as a routine that replays without a model, or save an edited one. Each typed or chosen value
    /// becomes a parameter.
    "save_routine" => SaveRoutine {
        /// The routine's name. One of the same name is replaced.
        name: String [1..=100],
        /// A training run.
        run_id: Option<String> [1..=100],
        /// A session from stop_recording.
        session: Option<Value>,
        /// A document as get_routine gives it.
        routine: Option<Value>,
        /// Save a recording even though its limit of time or interactions ended it.
        partial: bool = false,
        /// What it is for.
        description: Option<String> [0..=2000],
    }
    scope: Browser, effect: Write, example: {"name": "new-order", "runId": "rt_5f0c9a1e77d2"};

    /// Replay a routine with new values, once or for each of many rows. It stops before acting on an element whose
    /// meaning has changed, and checks what each step caused.
    "run_routine" => RunRoutine {
        /// A saved routine.
        name: Option<String> [1..=100],
        /// A training run, instead of a saved routine.
        run_id: Option<String> [1..=100],
        /// Values by parameter name. With rows, they fill what a row lacks.
        params: BTreeMap<String, Scalar> = {},
        /// Run once for each of these sets of values. After a crash, the same call goes on where it stopped. If rows were
        /// sent before and it is not plain why, nothing runs, and `held` says so.
        rows: Option<Vec<BTreeMap<String, Scalar>>> [1..=10_000],
        /// The rows' name, such as their file's, by which a mended list is known again.
        list: Option<String> [1..=4096],
        /// These rows are an earlier list: send only those that have not been sent.
        resume: bool = false,
        /// As resume, and send the rows that failed again.
        retry_failed: bool = false,
        /// These rows are a new list: send those too that an earlier list had.
        new_list: bool = false,
        /// Send all rows, whatever was sent before.
        restart: bool = false,
        /// The tab to use, instead of a new one in the background.
        tab_id: Option<i32> [1..=2_147_483_647],
        /// Start at this step, counted from 0, as after a failure. By default in the tab where it failed.
        from_step: usize = 0,
        /// If the run passes, store new locators for the steps whose element only moved or changed its id or class.
        save_repairs: bool = false,
    }
    scope: Browser, effect: Write, timeout_ms: 3_600_000, example: {"name": "new-order", "params": {"customer_name": "Ada"}};

    /// List the saved routines with their parameters and last results.
    "list_routines" => ListRoutines {}
    scope: Browser, effect: Read, example: {};

    /// Get a routine's document, to read it or to edit it for save_routine.
    "get_routine" => GetRoutine {
        /// The routine's name.
        name: String [1..=100],
    }
    scope: Browser, effect: Read, example: {"name": "new-order"};

    /// Delete a saved routine.
    "delete_routine" => DeleteRoutine {
        /// The routine's name.
        name: String [1..=100],
    }
    scope: Browser, effect: Write, example: {"name": "new-order"};
}
