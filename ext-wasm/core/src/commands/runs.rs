use std::collections::BTreeSet;

use base64::prelude::{BASE64_STANDARD, Engine};
use tabroost_base::sync::Finally;
use tabroost_call::admission::admit;
use tabroost_features::recording::recorder::Recorder;
use tabroost_features::replay::input::{Input, check_uploads, plain};
use tabroost_features::replay::rows::{Batch, BatchRow};
use tabroost_features::replay::sent::{List, Repeats};
use tabroost_features::replay::{Options, Outcome, Replays, StepStatus, files, pictures, results, rows};
use tabroost_features::routine::{Program, storage};
use tabroost_features::sheet::{Row, write};
use tabroost_features::steps::template::{Values, literal};
use tabroost_features::video::{Video, Videos};
use tabroost_features::{replay, visibility};
use tabroost_privacy::redact::REDACTED;
use tabroost_protocol::commands::routines::{GetPicture, ReadRows, RowsInput, RunRoutine, SaveRoutine};

use super::prelude::*;
use super::routines::from_run;

fn repeats(run: &RunRoutine) -> Result<Repeats> {
    let flags = [
        (run.resume && !run.retry_failed, Repeats::Resume),
        (run.retry_failed, Repeats::RetryFailed),
        (run.new_list, Repeats::NewList),
        (run.restart, Repeats::Restart),
    ];
    let mut given = flags.into_iter().filter(|(is_set, _)| *is_set).map(|(_, repeats)| repeats);
    match (given.next(), given.next()) {
        (first, None) => Ok(first.unwrap_or_default()),
        _ => Err(Problem::invalid(
            "resume",
            "or `retryFailed`, `newList` and `restart` contradict each other. Give one.",
        )),
    }
}

fn refuse_contradictions(run: &RunRoutine) -> Result<()> {
    let has_rows = run.input.rows.is_some() || run.input.file.is_some();
    let (field, complaint) = match () {
        () if run.save_repairs && (run.name.is_none() || has_rows || run.dry_run) => {
            ("saveRepairs", "needs a saved routine's `name`, and cannot go with `rows` or `dryRun`.")
        }
        () if has_rows && run.from_step > 0 => ("fromStep", "cannot go with `rows`. Resume one row with `params`."),
        () if !has_rows && run.results_as.is_some() => ("resultsAs", "goes with `rows` or `file`."),
        () if run.dry_run && (run.tab_id.is_some() || run.from_step > 0) => {
            ("dryRun", "starts in a tab of its own, so it cannot go with `tabId` or `fromStep`.")
        }
        () => return Ok(()),
    };
    Err(Problem::invalid(field, complaint))
}

/// Notes the run, and gives a client the picture of its failure as a file. The run has acted, so neither may fail it.
async fn conclude(cx: &Cx, run: &RunRoutine, outcome: &mut Outcome) {
    if let Some(name) = run.name.as_ref().filter(|_| !run.dry_run) {
        drop(replay::note_last_run(cx, name, outcome.status, outcome.failure.as_ref()).await);
    }
    if let Some(failure) = outcome.failure.as_mut().filter(|_| !cx.connection.is_host())
        && let Some(id) = &failure.picture_id
    {
        failure.picture = pictures::save(cx, id).await.ok();
    }
}

async fn run_rows(
    cx: &Cx,
    replays: &Replays,
    run: &RunRoutine,
    (program, params, input): (&Program, &Values, Input),
    options: Options,
) -> Result<Value> {
    // The reply may have the results of rows that were sent earlier.
    let own = input.sets.iter().flat_map(|values| visibility::sites_of(&program.main, values));
    let called = program.called.values().flat_map(|routine| visibility::sites_of(routine, &routine.defaults()));
    for site in own.chain(called).filter(|site| site.contains("://")).collect::<BTreeSet<_>>() {
        cx.admit_site(&site).await?;
    }
    let list = List { name: run.list.as_deref().or(input.path.as_deref()), shared: params, rows: &input.identities() };
    let Batch { mut rows, held } = rows::run(cx, replays, program, &list, &input, options, repeats(run)?).await?;

    // The whole is as good as its worst row, whose steps it shows.
    let ran = || rows.iter().filter(|row| row.outcome.status != StepStatus::Skipped);
    let worst = ran().find(|row| row.outcome.status != StepStatus::Passed).or(ran().next_back());
    let mut outcome = worst.filter(|_| held.is_none()).map(|row| row.outcome.clone()).unwrap_or_default();
    outcome.status = if outcome.status == StepStatus::Passed { StepStatus::Passed } else { StepStatus::Failed };
    rows.iter_mut().for_each(BatchRow::drop_plain_steps);
    rows.iter_mut().zip(&input.table.rows).for_each(|(row, given)| row.line = given.line);
    if held.is_none() {
        outcome.duration_ms = rows.iter().map(|row| row.outcome.duration_ms).sum();
        conclude(cx, run, &mut outcome).await;
    }
    if outcome.status == StepStatus::Passed && rows.iter().any(|row| row.outcome.status == StepStatus::Skipped) {
        outcome.status = StepStatus::Skipped;
    }
    let mut reply = json!(outcome);
    if let Some(held) = held {
        let note = format!(
            "{} To send only the others, call again with `resume: true`. Only if the user wants all of them sent once \
             more, pass `{}: true`.",
            held.reason, held.to_send_all
        );
        rows.iter_mut().for_each(|row| row.outcome.steps.clear());
        (reply["note"], reply["held"]) = (note.into(), json!(held));
    }
    let file = |format| results::file(cx, replays, &program.main, &input.table, &rows, format);
    if let Some(format) = run.results_as {
        let base64 = BASE64_STANDARD.encode(file(format)?);
        reply["results"] = json!({ "mimeType": write::mime_type(format), "base64": base64 });
    }
    if let Some((name, format)) = run.input.results.as_ref().and_then(|name| Some((name, write::format_of(name)?))) {
        match files::keep(cx, files::name(&literal(name), params), &file(format)?, None).await {
            Ok(path) => reply["results"]["path"] = path.into(),
            Err(problem) => reply["warnings"] = json!([format!("The results were not saved. {}", problem.message)]),
        }
    }
    reply["rows"] = json!(rows);
    Ok(reply)
}

async fn run_routine(
    mut run: RunRoutine,
    cx: &Cx,
    recorder: &Rc<Recorder>,
    replays: &Replays,
    video: Option<Rc<Video>>,
) -> Result<Output> {
    let routine = match (&run.name, &run.run_id) {
        (Some(name), None) => storage::load(&*cx.ports().store, name).await?,
        (None, Some(id)) => from_run(cx, recorder, id, id, false).await?.0,
        _ => return Err(Problem::invalid("name", "or `runId` is required, and only one of them.")),
    };
    refuse_contradictions(&run)?;
    repeats(&run)?;
    if run.save_repairs {
        admit(cx, SaveRoutine::SPEC)?;
    }
    let program = Program::load(&*cx.ports().store, routine).await?;
    let (routine, params, from_step) = (&program.main, plain(std::mem::take(&mut run.params)), run.from_step);
    let options = Options {
        tab: run.tab_id,
        from_step,
        keeps_failed_tab: !run.dry_run,
        relocates: run.save_repairs,
        is_dry: run.dry_run,
    };
    let given = RowsInput { rows: run.input.rows.take(), file: run.input.file.take(), ..run.input.clone() };
    let hide = |values: &Values| {
        let secrets = routine.params.iter().filter(|param| param.secret);
        video.as_ref().inspect(|video| video.hide(secrets.filter_map(|param| values.get(&param.name).cloned())));
    };
    if let Some(input) = Input::read(cx, routine, given, &params).await? {
        input.sets.iter().for_each(hide);
        check_uploads(cx, routine, 0, &input.sets).await?;
        return run_rows(cx, replays, &run, (&program, &params, input), options).await.map(Output::json);
    }
    let values = routine.values(&params, from_step, "params")?;
    check_uploads(cx, routine, from_step, std::slice::from_ref(&values)).await?;
    hide(&values);
    let mut outcome = replay::run(cx, replays, &program, &values, options).await?;
    conclude(cx, &run, &mut outcome).await;
    let mut reply = json!(outcome);
    if run.save_repairs {
        // The run has acted, so its result must not be lost to a full store.
        match replay::save_repairs(cx, routine, &outcome).await {
            Ok(steps) => reply["savedRepairs"] = json!(steps),
            Err(problem) => reply["warnings"] = json!([format!("No repair was saved. {}", problem.message)]),
        }
    }
    Ok(Output::json(reply))
}

impl HandleWith for RunRoutine {
    type Cx = Cx;
    type State = ((Rc<Recorder>, Rc<Replays>), Rc<Videos>);

    async fn run(mut self, cx: &Cx, ((recorder, replays), videos): &Self::State) -> Result<Output> {
        let Some(name) = self.video.take() else {
            return run_routine(self, cx, recorder, replays, videos.of(cx)).await;
        };
        let video = videos.start(cx, Some(name), "video").await?;
        let _over = Finally(|| drop(videos.take(&cx.client().id)));
        let mut output = run_routine(self, cx, recorder, replays, Some(video.clone())).await?;
        // The run has acted, so its result must not be lost with the video.
        output.raw["video"] = video.save(cx).await.map_or_else(|it| json!({ "error": it.message }), |saved| saved.raw);
        Ok(output)
    }
}

impl Handle for ReadRows {
    type Cx = Cx;

    async fn run(self, cx: &Cx) -> Result<Output> {
        let routine = storage::load(&*cx.ports().store, &self.name).await?;
        visibility::check_routine(cx, &routine)?;
        let given = RowsInput { file: Some(self.file), use_defaults: self.use_defaults, ..RowsInput::defaults() };
        let input = Input::read(cx, &routine, given, &plain(self.params)).await?;
        let Input { table, sets, .. } = input.ok_or_else(|| Problem::internal("A file gave no rows"))?;
        let describe = |(row, values): (&Row, &Values)| {
            let shown = routine.params.iter().filter_map(|param| {
                values.get(&param.name).map(|value| (&param.name, if param.secret { REDACTED } else { value }))
            });
            json!({ "line": row.line, "values": shown.collect::<Value>() })
        };
        let columns = table.columns.iter().map(|(header, param)| json!({ "header": header, "param": param }));
        Ok(Output::json(json!({
            "sheet": table.sheet,
            "columns": columns.collect::<Value>(),
            "total": table.rows.len(),
            "rows": table.rows.iter().zip(&sets).take(self.limit).map(describe).collect::<Value>(),
        })))
    }
}

impl Handle for GetPicture {
    type Cx = Cx;

    async fn run(self, cx: &Cx) -> Result<Output> {
        let picture = pictures::load(cx, &self.picture_id).await?;
        Ok(Output::json(json!({ "mimeType": "image/jpeg", "data": picture.data })).shown(Shown::Image(None)))
    }
}
