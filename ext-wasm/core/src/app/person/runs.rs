//! Running a routine from the dashboard.

use std::rc::Rc;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tabroost_base::json::Fields;
use tabroost_base::sync::Finally;
use tabroost_call::clients::BACKGROUND;
use tabroost_call::context::{Caller, Cx};
use tabroost_chrome::debugger::TabId;
use tabroost_features::replay::input::bytes_of;
use tabroost_features::replay::{files, watched};
use tabroost_features::routine::storage;
use tabroost_features::sheet::{self, write};
use tabroost_protocol::args::Args;
use tabroost_protocol::commands::routines::{ReadRows, RunRoutine, SheetFormat};
use tabroost_protocol::{Command, Result, parameters};

use super::App;
use crate::dispatch::call_for_person;

/// `run` has the arguments of `run_routine`. With `inView` it gets a tab in front, which is the person's afterwards.
pub async fn start(app: &Rc<App>, args: &Value) -> Result<()> {
    app.env.tabs.check_not_stopped()?;
    let (caller, mut run, is_in_view) =
        (Caller::background(app.env.clone()), args["run"].clone(), args["inView"] == true);
    let most_rows = args["mostRows"].as_u64().map(|most| most as usize);
    let order = watched::Order { name: run.text("name").to_owned(), has_rows: run.get("file").is_some(), most_rows };
    let (own, own_caller) = (app.clone(), caller.clone());
    let work = async move {
        let tab = if is_in_view { Some(own.env.browser.open_tab("about:blank", true).await?) } else { None };
        // Else Chrome's bar would stay for as long as the tab does.
        let release = |tab: Option<TabId>| tab.into_iter().for_each(|tab| own.env.tabs.release(tab, BACKGROUND));
        let _release = Finally(|| release(tab));
        tab.into_iter().for_each(|tab| run["tabId"] = tab.into());
        let reply = call_for_person(&own.state, &own_caller, RunRoutine::NAME, run).await?.raw;
        release(reply["tabId"].as_i64().map(|id| id as TabId));
        Ok(reply)
    };
    watched::start(&caller, &app.state.replays, order, work).await
}

/// For the arguments of `read_rows`: the file's headers, each with the parameter that it seems to mean.
pub async fn columns(app: &App, args: &Value) -> Result<Value> {
    let ReadRows { name, file, .. } = Args::new(args.clone(), "")?.finish()?;
    let cx = Cx::new(Caller::background(app.env.clone()), ReadRows::SPEC, None);
    let parameters = parameters::of(&json!(storage::load(&*app.env.ports.store, &name).await?));
    let headers = sheet::headers(&bytes_of(&cx, &file).await?.0, &file, &parameters)?;
    let describe = |header: &String| json!({ "header": header, "param": parameters::find(&parameters, header).map(|it| &it.name) });
    Ok(headers.iter().map(describe).collect())
}

/// A table that a run read, as a file that is safe to open.
pub fn table(app: &App, args: &Value) -> Result<Value> {
    let format = write::format_of(args.text("name")).unwrap_or(SheetFormat::Csv);
    let bytes = files::table(&Caller::background(app.env.clone()), format, &[], args.list("records").to_vec())?;
    Ok(json!({ "mimeType": write::mime_type(format), "base64": BASE64_STANDARD.encode(bytes) }))
}
