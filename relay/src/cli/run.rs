//! `tabroost run`: a routine, once or for each row of a spreadsheet.

use std::collections::BTreeMap;
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use clap::{Args, ValueEnum};
use serde_json::{Value, json};
use tabroost_protocol::commands::routines::{GetRoutine, ReadRows, RunRoutine};
use tabroost_protocol::parameters::{self, Parameter};
use tabroost_protocol::{Code, Command, Problem};

use super::rows::{RowsArgs, in_own_words};
use super::session::Session;
use super::terminal::{items, text};
use super::{BrowserArgs, print};

type Values = BTreeMap<String, String>;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum DryRun {
    /// Print the values that each run would get, and run nothing
    Values,
    /// Do the steps in the browser, and stop before the first that writes
    Steps,
}

#[derive(Args)]
pub struct RunArgs {
    /// A saved routine
    name: String,
    /// A parameter's value; with --rows, it fills what a row lacks. $TABROOST_PARAM_<NAME> gives one too
    #[arg(long = "param", value_name = "NAME=VALUE")]
    params: Vec<String>,
    #[command(flatten)]
    sheet: RowsArgs,
    /// This is an earlier list: send only the rows that have not been sent
    #[arg(long, requires = "rows", group = "repeats")]
    resume: bool,
    /// As --resume, and send the rows that failed again
    #[arg(long, requires = "rows", group = "repeats")]
    retry_failed: bool,
    /// This is a new list: send the rows too that an earlier list had
    #[arg(long, requires = "rows", group = "repeats")]
    new_list: bool,
    /// Send every row, whatever was sent before
    #[arg(long, requires = "rows", group = "repeats")]
    restart: bool,
    /// Go on from this step, in the tab where the last run failed
    #[arg(long, value_name = "STEP", conflicts_with = "rows")]
    from_step: Option<u32>,
    /// Change nothing on the site
    #[arg(long, value_name = "WHAT", num_args = 0..=1, require_equals = true, default_missing_value = "values")]
    dry_run: Option<DryRun>,
    /// Film the run as this .gif file in the artifact folder
    #[arg(long, value_name = "NAME")]
    video: Option<String>,
    /// Print only the result as JSON, or {"error": {"code", "message"}}
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    browser: BrowserArgs,
}

pub async fn run(args: RunArgs) -> Result<ExitCode> {
    let as_json = args.json;
    match replay(args).await {
        Ok(true) => return Ok(ExitCode::SUCCESS),
        Ok(false) => {}
        Err(error) if as_json => {
            let problem =
                error.downcast().unwrap_or_else(|error| Problem::new(Code::InvalidParam, format!("{error:#}")));
            print(json!({ "error": problem }))?;
        }
        Err(error) => return Err(error),
    }
    Ok(ExitCode::FAILURE)
}

/// Whether everything passed.
async fn replay(args: RunArgs) -> Result<bool> {
    let (file, results_as) = (args.sheet.file()?, args.sheet.results_format()?);
    let session = Session::open(args.browser)?;
    let parameters = &parameters::of(&session.call(GetRoutine::SPEC.name, json!({ "name": args.name })).await?);
    let given = given(parameters, &args.params)?;
    let defaults =
        args.sheet.use_default.iter().map(|spelling| name_of(parameters, spelling)).collect::<Result<Vec<_>>>()?;
    // Later steps may not need it, which the browser knows.
    let is_missing = |one: &&Parameter| one.default.is_none() && !given.contains_key(&one.name);
    if let Some(Parameter { name, .. }) =
        parameters.iter().find(is_missing).filter(|_| args.from_step.is_none() && file.is_none())
    {
        bail!("The parameter {name} is missing. Pass --param {name}=VALUE, or set {}.", variable(name));
    }
    let mut call = json!({ "name": args.name, "params": given, "file": file, "useDefaults": defaults });
    if args.dry_run == Some(DryRun::Values) {
        return print_values(&session, call, parameters).await.map(|()| true);
    }

    let list = args.sheet.rows.as_deref().filter(|path| *path != "-").map(std::path::absolute).transpose()?;
    for (name, value) in [
        ("list", json!(list)),
        ("resultsAs", json!(results_as)),
        ("fromStep", json!(args.from_step)),
        ("video", json!(args.video)),
        ("dryRun", json!(args.dry_run.is_some())),
        ("resume", json!(args.resume)),
        ("retryFailed", json!(args.retry_failed)),
        ("newList", json!(args.new_list)),
        ("restart", json!(args.restart)),
    ] {
        call[name] = value;
    }
    let mut result = session.call(RunRoutine::SPEC.name, call).await.map_err(in_own_words)?;
    let written = args.sheet.write_results(&mut result);
    if args.json {
        print(&result)?;
    } else if args.sheet.rows.is_none() {
        print(verdict(&result))?;
    } else {
        for (row, number) in items(&result["rows"]).iter().zip(1..) {
            print(format_args!("row {number} (line {}): {}", row["line"], verdict(row)))?;
        }
        print(summary(&result))?;
    }
    if !args.json && !result["failure"]["picture"].is_null() {
        eprintln!("A picture of where it failed is in {}", text(&result["failure"]["picture"]));
    }
    if let Some(said) = result["video"]["path"].as_str().or(result["video"]["error"].as_str()).filter(|_| !args.json) {
        eprintln!("Video: {said}");
    }
    written.context("The rows have run, but their results were not saved")?;
    Ok(result["status"] == "passed")
}

async fn print_values(session: &Session, mut call: Value, parameters: &[Parameter]) -> Result<()> {
    if call["file"].is_null() {
        let show = |one: &Parameter| {
            let value = call["params"][&one.name].as_str()?;
            Some((one.name.clone(), if one.secret { "[REDACTED]" } else { value }))
        };
        return Ok(print(parameters.iter().filter_map(show).collect::<Value>())?);
    }
    call["limit"] = 10_000.into();
    let read = session.call(ReadRows::SPEC.name, call).await.map_err(in_own_words)?;
    Ok(items(&read["rows"]).iter().try_for_each(|row| print(&row["values"]))?)
}

/// The last line for a list.
fn summary(result: &Value) -> String {
    let (rows, held) = (items(&result["rows"]), &result["held"]);
    if !held.is_null() {
        let all = if held["toSendAll"] == "restart" { "--restart" } else { "--new-list" };
        return format!(
            "{} To send only the others, add --resume. To send them all, add {all}.",
            text(&held["reason"])
        );
    }
    let with = |status: &'static str| rows.iter().filter(move |row| row["status"] == status);
    let mut line = format!("{} of {} rows passed", with("passed").count(), rows.len());
    if rows.iter().any(|row| !row["dryRun"].is_null()) {
        line += " the dry run, which sent none";
    }
    match with("passed").filter(|row| row["earlier"] == true).count() {
        0 => {}
        earlier => line += &format!(", {earlier} of them in an earlier run"),
    }
    if with("failed").any(|row| row["earlier"] == true) {
        line += ". To send the rows that failed earlier again, add --retry-failed.";
    }
    line
}

fn name_of<'a>(parameters: &'a [Parameter], spelling: &str) -> Result<&'a String> {
    let unknown = || format!("There is no parameter {spelling:?}. {}", parameters::advise(parameters, spelling));
    Ok(&parameters::find(parameters, spelling).with_context(unknown)?.name)
}

fn variable(name: &str) -> String {
    format!("TABROOST_PARAM_{}", name.to_uppercase())
}

fn given(parameters: &[Parameter], options: &[String]) -> Result<Values> {
    let mut values = Values::new();
    for (option, number) in options.iter().zip(1..) {
        // Without its name, the option may be a bare password, so it is not repeated unless it is a name.
        let Some((spelling, value)) = option.split_once('=') else {
            let name = parameters::find(parameters, option).map_or("NAME", |parameter| &parameter.name);
            bail!("--param number {number} has no `=`. Write it as {name}=VALUE.");
        };
        let name = name_of(parameters, spelling)?;
        ensure!(values.insert(name.clone(), value.to_owned()).is_none(), "--param gives {name} twice. Keep one.");
    }
    let inherited =
        parameters.iter().filter_map(|one| Some((one.name.clone(), std::env::var(variable(&one.name)).ok()?)));
    Ok(inherited.chain(values).collect())
}

/// One run, on one line.
fn verdict(result: &Value) -> String {
    let mut line = text(&result["status"]).replace('_', " ");
    let failure = &result["failure"];
    if !result["dryRun"].is_null() {
        line = format!("dry run: {}", text(&result["dryRun"]));
    }
    if !failure["step"].is_null() {
        line += &format!(" at step {}", failure["step"]);
    }
    if !failure["reason"].is_null() {
        line += &format!(": {}", text(&failure["reason"]));
    }
    if !result["note"].is_null() {
        line += &format!(": {}", text(&result["note"]));
    } else if result["earlier"] == true {
        line += " (in an earlier run, so it was not repeated)";
    }
    for step in items(&result["steps"]).iter().filter(|step| step["repaired"] == true) {
        line += &format!("; repaired step {}: {}", step["index"], text(&step["repair"]));
    }
    for file in items(&result["files"]) {
        line += &format!("; saved {}", text(file));
    }
    if result["outputs"].as_object().is_some_and(|outputs| !outputs.is_empty()) {
        line += &format!(" {}", text(&result["outputs"]));
    }
    line
}
