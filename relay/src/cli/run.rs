//! `tabroost run`: a routine, once or for each row of a spreadsheet.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::Args;
use encoding_rs::Encoding;
use serde_json::{Value, json};
use tabroost_protocol::commands::routines::{GetRoutine, RunRoutine};
use tabroost_protocol::{Code, Command, Problem};

use super::rows::{self, Parameter, Row, Sheet, Values};
use super::session::Session;
use super::terminal::{items, text};
use super::{BrowserArgs, print};

#[derive(Args)]
pub struct RunArgs {
    /// A saved routine
    name: String,
    /// A parameter's value; with --rows, it fills what a row lacks. $TABROOST_PARAM_<NAME> gives one too
    #[arg(long = "param", value_name = "NAME=VALUE")]
    params: Vec<String>,
    /// Run once for each row of this CSV file, whose header names parameters; - is stdin
    #[arg(long, value_name = "FILE")]
    rows: Option<PathBuf>,
    /// Leave out this column, given by its header or its number
    #[arg(long, value_name = "COLUMN", requires = "rows")]
    ignore_column: Vec<String>,
    /// The file's encoding, if it is neither UTF-8 nor marked, such as windows-1252
    #[arg(long, requires = "rows", value_parser = encoding)]
    encoding: Option<&'static Encoding>,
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
    /// Print the values that each run would get, and run nothing
    #[arg(long)]
    dry_run: bool,
    /// Print only the result as JSON, or {"error": {"code", "message"}}
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    browser: BrowserArgs,
}

fn encoding(label: &str) -> Result<&'static Encoding> {
    Encoding::for_label(label.as_bytes()).context("it is no encoding; try windows-1252, shift_jis or utf-16le")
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
    let file = args.rows.as_deref().map(|path| read(path, args.encoding).with_context(|| refusal(path))).transpose()?;
    let session = Session::open(args.browser)?;
    let parameters = &parameters(&session.call(GetRoutine::SPEC.name, json!({ "name": args.name })).await?);
    let given = &given(parameters, &args.params)?;
    let sheet = Sheet { parameters, given, ignored: &args.ignore_column };
    let rows = args
        .rows
        .as_deref()
        .zip(file)
        .map(|(path, text)| sheet.read(&text).with_context(|| refusal(path)))
        .transpose()?;

    let once = [Row { line: 0, values: Values::new() }];
    let runs = rows.as_deref().unwrap_or(&once);
    let is_missing = |name: &String| !given.contains_key(name) && runs.iter().any(|row| !row.values.contains_key(name));
    // Later steps may not need it, which the browser knows.
    let missing =
        parameters.iter().find(|one| one.required && is_missing(&one.name)).filter(|_| args.from_step.is_none());
    if let Some(Parameter { name, .. }) = missing {
        bail!("The parameter {name} is missing. Pass --param {name}=VALUE, or set {}.", variable(name));
    }
    if args.dry_run {
        for row in runs {
            let show = |one: &Parameter| {
                let value = row.values.get(&one.name).or(given.get(&one.name))?;
                Some((one.name.clone(), if one.secret { "[REDACTED]" } else { value }))
            };
            print(parameters.iter().filter_map(show).collect::<Value>())?;
        }
        return Ok(true);
    }

    let values = rows.as_ref().map(|rows| rows.iter().map(|row| &row.values).collect::<Vec<_>>());
    let list = args.rows.as_deref().filter(|path| *path != "-").map(std::path::absolute).transpose()?;
    let call = json!({
        "name": args.name, "params": given, "fromStep": args.from_step,
        "rows": values, "list": list.map(|path| path.display().to_string()),
        "resume": args.resume, "retryFailed": args.retry_failed, "newList": args.new_list, "restart": args.restart,
    });
    let result = session.call(RunRoutine::SPEC.name, call).await?;
    match &rows {
        _ if args.json => print(&result)?,
        None => print(verdict(&result))?,
        Some(rows) => {
            let results = items(&result["rows"]);
            for ((row, result), number) in rows.iter().zip(results).zip(1..) {
                print(format_args!("row {number} (line {}): {}", row.line, verdict(result)))?;
            }
            print(summary(&result))?;
        }
    }
    Ok(result["status"] == "passed")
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
    match with("passed").filter(|row| row["earlier"] == true).count() {
        0 => {}
        earlier => line += &format!(", {earlier} of them in an earlier run"),
    }
    if with("failed").any(|row| row["earlier"] == true) {
        line += ". To send the rows that failed earlier again, add --retry-failed.";
    }
    line
}

fn refusal(path: &Path) -> String {
    format!("Nothing was run, as {} cannot be used", path.display())
}

fn read(path: &Path, encoding: Option<&'static Encoding>) -> Result<String> {
    let source: Box<dyn io::Read> = if path == "-" { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    crate::text::read_as(source, encoding).map_err(|error| match error.kind() {
        ErrorKind::InvalidData => anyhow!(
            "It is not UTF-8 text. In your spreadsheet, save it as CSV UTF-8, or pass its --encoding, such as windows-1252."
        ),
        _ => error.into(),
    })
}

fn parameters(routine: &Value) -> Vec<Parameter> {
    let describe = |param: &Value| {
        let name = text(&param["name"]);
        let placeholder = format!("{{{{{name}}}}}");
        let takes_it =
            |step: &&Value| [&step["value"], &step["values"][0], &step["files"][0]].contains(&&json!(placeholder));
        let labels = items(&routine["steps"]).iter().filter(takes_it).map(|step| text(&step["target"]["name"]));
        Parameter {
            name,
            labels: labels.collect(),
            secret: param["secret"] == true,
            required: param["default"].is_null(),
        }
    };
    items(&routine["params"]).iter().map(describe).collect()
}

fn variable(name: &str) -> String {
    format!("TABROOST_PARAM_{}", name.to_uppercase())
}

fn given(parameters: &[Parameter], options: &[String]) -> Result<Values> {
    let mut values = Values::new();
    for (option, number) in options.iter().zip(1..) {
        // Without its name, the option may be a bare password, so it is not repeated unless it is a name.
        let Some((spelling, value)) = option.split_once('=') else {
            let name = rows::find(parameters, option).map_or("NAME", |parameter| &parameter.name);
            bail!("--param number {number} has no `=`. Write it as {name}=VALUE.");
        };
        let unknown = || format!("There is no parameter {spelling:?}. {}", rows::advise(parameters, spelling));
        let name = &rows::find(parameters, spelling).with_context(unknown)?.name;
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
    if result["outputs"].as_object().is_some_and(|outputs| !outputs.is_empty()) {
        line += &format!(" {}", text(&result["outputs"]));
    }
    line
}
