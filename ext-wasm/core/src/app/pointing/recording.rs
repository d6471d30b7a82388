//! A recording that the person steers from the side panel.

use std::rc::Rc;

use serde_json::{Value, json};
use tabroost_base::json::Fields;
use tabroost_call::context::Caller;
use tabroost_chrome::debugger::TabId;
use tabroost_features::pointing::draft;
use tabroost_features::replay::{self, Options};
use tabroost_features::routine::{Earlier, Program, Routine, Step, storage};
use tabroost_features::steps::action::{Action, Locators, Target};
use tabroost_features::steps::template::Values;
use tabroost_protocol::{Code, Problem, Result};

use super::{App, enter, in_tab, read, tab_in, unknown, until_cancelled};

/// How long a view waits for news, and then for the rest of it.
const NEWS_MS: f64 = 1000.0;
const GATHER_MS: f64 = 120.0;

pub async fn ask(app: &Rc<App>, caller: &Caller, request: &str, args: &Value) -> Result<Value> {
    let (recorder, ports) = (&app.state.recorder, caller.ports());
    match request {
        "begin" => return draft::begin(&enter(app, caller, args).await?, recorder, None).await.map(|()| Value::Null),
        "needs" => {
            let Earlier { routine, .. } = earlier_of(caller, args).await?.0;
            return Ok(json!(routine.params.iter().filter(|param| param.default.is_none()).collect::<Vec<_>>()));
        }
        "beginFrom" => return until_cancelled(app, tab_in(args), begin_from(app, caller, args)).await,
        "view" if args["waits"] == true => {
            match recorder.live() {
                Some(live) => drop(ports.within(NEWS_MS, live.next_change()).await),
                None => ports.runtime.sleep(NEWS_MS).await,
            }
            ports.runtime.sleep(GATHER_MS).await;
        }
        _ => {}
    }
    let draft = match draft::load(recorder).await? {
        Some(draft) => draft,
        None if request == "view" => return Ok(Value::Null),
        None => return Err(Problem::new(Code::NotFound, "Nothing is being recorded.")),
    };
    match request {
        "view" => return draft.view(recorder).await,
        "pause" => draft.live(recorder)?.set_paused(args["isPaused"] == true).await,
        "undo" => draft.undo(recorder).await?,
        "fix" => draft.set_fixed(recorder, args.text("name"), args["isFixed"] == true).await?,
        "add" => {
            let (handle, keeps) = (read!(args["handle"])?, args["keeps"] == true);
            return in_tab(app, caller, args, async |cx| {
                draft.add(cx, recorder, &handle, keeps).await.map(|()| Value::Null)
            })
            .await;
        }
        "finish" => draft.finish(recorder).await?,
        "discard" => draft.discard(recorder).await?,
        "save" => {
            let name = args.text("name").trim();
            let replaces = args["replaces"] == true || draft.replaces() == Some(name);
            let saved = save_as(caller, &draft.routine(recorder, name).await?, replaces).await?;
            if saved["isTaken"] != true {
                draft.discard(recorder).await?;
            }
            return Ok(saved);
        }
        _ => return unknown(request),
    }
    Ok(Value::Null)
}

/// Saves nothing under a name that is taken, unless the person has said so.
pub async fn save_as(caller: &Caller, routine: &Routine, replaces: bool) -> Result<Value> {
    let store = &*caller.ports().store;
    let is_taken = !replaces && !storage::load(store, &routine.name).await.is_err_and(|it| it.code == Code::NotFound);
    if !is_taken {
        storage::save(store, routine, caller.now()).await?;
    }
    Ok(json!({ "name": routine.name, "isTaken": is_taken }))
}

/// What stays of the routine, and what to play before the recording begins: at least the step that opens its page.
async fn earlier_of(caller: &Caller, args: &Value) -> Result<(Earlier, usize)> {
    let (routine, step) =
        (storage::load(&*caller.ports().store, args.text("name")).await?, args.number("step") as usize);
    if step == 0 && !matches!(routine.steps[0].action, Action::Navigate { .. }) {
        let message = "This routine does not begin by opening a page. Record a new task on the page instead.";
        return Err(Problem::new(Code::InvalidParam, message));
    }
    Ok((Earlier::of(routine, step.max(1)), step))
}

async fn begin_from(app: &Rc<App>, caller: &Caller, args: &Value) -> Result<Value> {
    app.env.tabs.check_not_stopped()?;
    draft::check_free(&app.state.recorder).await?;
    let (mut earlier, step) = earlier_of(caller, args).await?;
    let (mut played, given): (Routine, Values) = (earlier.routine.clone(), read!(args["params"])?);
    // A run ends in the tab of its last step.
    let locators = Locators { css: Some("body".to_owned()), ..Locators::default() };
    let there = Step {
        tab: earlier.tab,
        optional: true,
        ..Action::Wait { target: Target { locators, ..Target::default() } }.into()
    };
    played.steps.extend(played.steps.last().is_some_and(|last| last.tab != earlier.tab).then_some(there));
    let values = played.values(&given, 0, "params")?;
    let program = Program::load(&*caller.ports().store, played).await?;
    let options = Options { tab: Some(tab_in(args)), ..Options::default() };
    let outcome = replay::run(caller, &app.state.replays, &program, &values, options).await?;
    if let Some(failure) = outcome.failure {
        return Err(Problem::new(failure.code, format!("Step {} failed: {}", failure.step + 1, failure.reason)));
    }
    let tab: TabId = outcome.tab_id.unwrap_or(tab_in(args));
    let cx = enter(app, caller, &json!({ "tabId": tab })).await?;
    cx.browser().bring_to_front(tab).await?;
    let secrets = earlier.routine.params.iter().filter(|param| param.secret).filter_map(|param| given.get(&param.name));
    let secrets: Vec<_> = secrets.cloned().collect();
    if step == 0 {
        (earlier.routine.steps, earlier.routine.params, earlier.tab) = Default::default();
    }
    draft::begin(&cx, &app.state.recorder, Some(earlier)).await?;
    app.state.recorder.live().inspect(|live| live.learn_secrets(&secrets));
    Ok(Value::Null)
}
