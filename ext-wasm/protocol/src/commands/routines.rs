//! Routines: demonstrations that replay without a model.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::args::Scalar;

choices! {
    SheetFormat { Csv = "csv", Xlsx = "xlsx" }
    DateOrder { DayFirst = "dmy", MonthFirst = "mdy" }
    DecimalMark { Point = ".", Comma = "," }
}

fields! {
    /// A CSV, .xlsx or .ods file whose header names parameters.
    RowsFile {
        /// Where it is, in a folder that uploads may come from.
        path: Option<String> [1..=4096],
        /// Or its bytes.
        base64: Option<String> [0..=22_369_624],
        /// Or CSV, or cells that were copied from a spreadsheet.
        text: Option<String> [0..=16_777_216],
        /// That of a CSV file which is neither UTF-8 nor marked, such as windows-1252.
        encoding: Option<String> [1..=40],
        /// A workbook's sheet, if several have such rows.
        sheet: Option<String> [1..=200],
        /// Parameters by header, where the header is not the parameter's name or its field's label.
        columns: BTreeMap<String, String> = {},
        /// Columns to leave out, by header or by number from 1.
        ignore_columns: Vec<String> [0..=256] = [],
        /// Columns whose cells are typed as they stand, and not read as dates or numbers.
        as_written: Vec<String> [0..=256] = [],
        /// Whether 03/04/2031 starts with its day or its month.
        date_order: Option<DateOrder>,
        /// The mark before a number's decimals.
        decimal_mark: Option<DecimalMark>,
    }

    /// Many sets of values.
    RowsInput {
        /// Run once for each of these sets of values.
        rows: Option<Vec<BTreeMap<String, Scalar>>> [1..=10_000],
        /// Or for each row of a spreadsheet.
        file: Option<RowsFile>,
        /// Parameters that the rows lack, and that are to have the demonstration's value.
        use_defaults: Vec<String> [0..=256] = [],
        /// Save each row with its status, reason and outputs as this .csv or .xlsx file in the artifact folder.
        results: Option<String> [1..=200],
    }
}

family! {
    "routines";

    /// Save the job that you have just done as a routine that replays without a model, less its false starts and reads.
    /// Or save a demonstration, or an edited routine. Each typed or chosen value becomes a parameter.
    "save_routine" => SaveRoutine {
        /// The routine's name. One of the same name becomes an earlier version.
        name: String [1..=100],
        /// The job is this many of your latest actions. By default its start is worked out.
        last_actions: Option<usize> [1..=200],
        /// A training run, instead of your own job.
        run_id: Option<String> [1..=100],
        /// A session from stop_recording.
        session: Option<Value>,
        /// A document as get_routine gives it.
        routine: Option<Value>,
        /// Save a recording that a limit ended, or a job without the actions that a routine cannot do.
        partial: bool = false,
        /// What it is for.
        description: Option<String> [0..=2000],
    }
    scope: Browser, effect: Write, example: {"name": "new-order"};

    /// Replay a routine with new values, once or for each of many rows. It stops before acting on an element whose
    /// meaning has changed, and checks what each step caused. After a crash, the same call goes on where it stopped. If
    /// rows were sent before and it is not plain why, nothing runs, and `held` says so.
    "run_routine" => RunRoutine with input: RowsInput {
        /// A saved routine.
        name: Option<String> [1..=100],
        /// A training run, instead of a saved routine.
        run_id: Option<String> [1..=100],
        /// Values by parameter name. With rows, they fill what a row lacks.
        params: BTreeMap<String, Scalar> = {},
        /// Return the file of the rows' results as base64, in this format.
        results_as: Option<SheetFormat>,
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
        /// Stop before the first step that would change something on the site.
        dry_run: bool = false,
        /// Film the run as this .gif file in the artifact folder.
        video: Option<String> [1..=200],
    }
    scope: Browser, effect: Write, timeout_ms: 86_400_000, example: {"name": "new-order", "params": {"customer_name": "Ada"}};

    /// Preview a CSV, Excel (.xlsx) or .ods spreadsheet as the values that a routine would get for each row.
    "read_rows" => ReadRows {
        /// A saved routine.
        name: String [1..=100],
        /// The spreadsheet.
        file: RowsFile,
        /// Values by parameter name, which fill what a row lacks.
        params: BTreeMap<String, Scalar> = {},
        /// Parameters that the rows lack, and that are to have the demonstration's value.
        use_defaults: Vec<String> [0..=256] = [],
        /// The most rows to return. All are checked.
        limit: usize [1..=10_000] = 20,
    }
    scope: Browser, effect: Read, timeout_ms: 120_000, example: {"name": "new-order", "file": {"path": "orders.xlsx"}};

    /// Get the picture that a routine's run kept of the page where it failed, or a monitor of what changed.
    "get_picture" => GetPicture {
        /// From the run's failure, or from an alert.
        picture_id: String [1..=100],
    }
    scope: Browser, effect: Read, example: {"pictureId": "pic_1924992000000_5f0c"};

    /// List the saved routines with their parameters and last results.
    "list_routines" => ListRoutines {}
    scope: Browser, effect: Read, example: {};

    /// Get a routine's document, to read it or to edit it for save_routine.
    "get_routine" => GetRoutine {
        /// The routine's name.
        name: String [1..=100],
        /// An earlier version, from list_routine_versions.
        version_id: Option<String> [1..=40],
    }
    scope: Browser, effect: Read, example: {"name": "new-order"};

    /// List the earlier versions of a routine, which were kept when it was saved again, the newest first.
    "list_routine_versions" => ListRoutineVersions {
        /// The routine's name.
        name: String [1..=100],
    }
    scope: Browser, effect: Read, example: {"name": "new-order"};

    /// Go back to an earlier version of a routine. The present one becomes an earlier version.
    "restore_routine" => RestoreRoutine {
        /// The routine's name.
        name: String [1..=100],
        /// From list_routine_versions. By default the newest.
        version_id: Option<String> [1..=40],
    }
    scope: Browser, effect: Write, example: {"name": "new-order"};

    /// Delete a saved routine, with its earlier versions.
    "delete_routine" => DeleteRoutine {
        /// The routine's name.
        name: String [1..=100],
    }
    scope: Browser, effect: Write, example: {"name": "new-order"};
}
