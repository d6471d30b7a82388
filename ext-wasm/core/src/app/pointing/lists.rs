//! A list that was pointed at: its preview, its rows, its file and its routine.

use std::rc::Rc;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tabroost_base::json::Fields;
use tabroost_call::context::Caller;
use tabroost_features::pointing::list::{self, Chosen};
use tabroost_features::pointing::pick::Handle;
use tabroost_features::replay::files;
use tabroost_features::sheet::write;
use tabroost_features::steps::action::Target;
use tabroost_protocol::{Problem, Result};

use super::recording::save_as;
use super::{App, enter, in_tab, read, unknown, until_cancelled};

pub async fn ask(app: &Rc<App>, caller: &Caller, request: &str, args: &Value) -> Result<Value> {
    let (replays, chosen) = (&app.state.replays, || -> Result<Chosen> { read!(args) });
    match request {
        "preview" => {
            let (handle, next): (Handle, Option<Target>) = (read!(args["handle"])?, read!(args["next"])?);
            in_tab(app, caller, args, async |cx| {
                list::preview(cx, &handle.document(cx).await?, handle.id, next.as_ref()).await
            })
            .await
        }
        "collect" => {
            let (tab, chosen) = (enter(app, caller, args).await?.tab.id, chosen()?);
            let mut rows = until_cancelled(app, tab, chosen.collect(caller, replays, tab)).await?;
            rows.iter_mut().for_each(|row| caller.vault().redact_json(row));
            Ok(rows.into())
        }
        "file" => {
            let format = write::format_of(args.text("name")).ok_or_else(|| Problem::internal("No such format"))?;
            let columns: Vec<String> = read!(args["columns"])?;
            let bytes = files::table(caller, format, &columns, args.list("rows").to_vec())?;
            Ok(json!({ "mimeType": write::mime_type(format), "base64": BASE64_STANDARD.encode(bytes) }))
        }
        "firstRowAnew" => {
            app.env.tabs.check_not_stopped()?;
            chosen()?.first_row_anew(caller, replays).await
        }
        "save" => save_as(caller, &chosen()?.routine(args.text("name").trim())?, args["replaces"] == true).await,
        _ => unknown(request),
    }
}
