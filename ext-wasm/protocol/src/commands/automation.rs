//! Work that runs as a job in a tab of its own: saved scripts, and a model's goals.

use serde_json::Value;

fields! {
    #[derive(Copy)]
    ScriptLimits {
        /// The most steps of a JSON script.
        max_steps: usize as "max_steps" [1..=100_000] = 200,
        /// For the whole script.
        max_timeout_secs: u32 as "max_timeout_secs" [1..=3600] = 300,
        /// For each tool call.
        per_step_timeout_secs: u32 as "per_step_timeout_secs" [1..=3600] = 30,
        /// Of all that it collects and yields.
        max_output_bytes: usize as "max_output_bytes" [1..=20_971_520] = 10_485_760,
        /// Of one parallel step.
        max_parallel_branches: usize as "max_parallel_branches" [1..=20] = 10,
    }
}

family! {
    "automation";

    /// Save a script under a name, to run it again later.
    "save_script" => SaveScript {
        /// Letters, digits, _, . and -.
        name: String [1..=100],
        /// JavaScript as for execute, or a JSON script: {schema_version: 1, steps}.
        script: Value,
    }
    scope: Browser, effect: Configure, example: {"name": "title", "script": "return (await browser.evaluate({expression: 'document.title'})).result"};

    /// List the saved scripts.
    "list_scripts" => ListScripts {}
    scope: Browser, effect: Read, example: {};

    /// Get a saved script's source.
    "read_script" => ReadScript {
        /// Its name.
        name: String [1..=100],
    }
    scope: Browser, effect: Read, example: {"name": "title"};

    /// Delete a saved script.
    "delete_script" => DeleteScript {
        /// Its name.
        name: String [1..=100],
    }
    scope: Browser, effect: Write, example: {"name": "title"};

    /// Start a script as a job in a background tab of its own, which opens at the current tab's address. Returns its id at once.
    "run_script" => RunScript {
        /// JavaScript as for execute, or a JSON script.
        script: Option<Value>,
        /// Instead, a saved script.
        name: Option<String> [1..=100],
        /// Also save it under this name.
        save_as: Option<String> as "save_as" [1..=100],
        /// Bounds on the run.
        limits: ScriptLimits = {},
    }
    scope: Browser, effect: Write, example: {"name": "title"};

    /// Wait for jobs to end, and get the result of each.
    "wait_for_jobs" => WaitForJobs {
        /// By default, all of this client's.
        job_ids: Option<Vec<String>> [0..=100],
        /// The same, by its other name.
        script_ids: Option<Vec<String>> as "script_ids" [0..=100],
        /// After this, those that still run are reported as running.
        wait_ms: u32 [0..=45_000] = 45_000,
    }
    scope: Browser, effect: Read, timeout_ms: 50_000, example: {"jobIds": ["job_5f0c9a1e77d2b3a4"]};

    /// Let another language model do a whole task in a tab of its own, under the same policy. It needs an API key. After 45 s you
    /// get a jobId.
    "run_goal" => RunGoal {
        /// The task, in words.
        goal: String [1..=20_000],
        /// As PROVIDER/NAME. By default the provider's newest of middle size.
        model: Option<String> [1..=200],
        /// The only commands that it may use.
        allowed_tools: Option<Vec<String>> as "allowed_tools" [1..=100],
        /// The most turns of the model.
        max_steps: usize as "max_steps" [1..=200] = 50,
        /// If it succeeds, save what it did as a routine of this name.
        save_as: Option<String> as "save_as" [1..=100],
        /// Return a jobId at once.
        background: bool = false,
    }
    scope: Browser, effect: Write, timeout_ms: 1_800_000, example: {"goal": "Find the price of the desk lamp at https://shop.example"};
}
