//! The picker, and what a monitor would make of a pick.

use std::rc::Rc;

use serde_json::{Value, json};
use tabroost_act::locate::Element;
use tabroost_base::json::Fields;
use tabroost_call::context::{Caller, TabCx};
use tabroost_features::monitor::preview;
use tabroost_features::pointing::pick::{self, Handle};
use tabroost_features::pointing::picker::{self, MarkElements, PickOptions, ROUND_MS, Round};
use tabroost_protocol::Result;

use super::{App, in_tab, read, tab_in, unknown};

pub async fn ask(app: &Rc<App>, caller: &Caller, request: &str, args: &Value) -> Result<Value> {
    match request {
        "end" => {
            app.env.tabs.get(tab_in(args)).inspect(|tab| picker::end(tab, args.text("id")));
            Ok(Value::Null)
        }
        "previewAnew" => {
            app.env.tabs.check_not_stopped()?;
            caller.check_not_denied(args.text("url"))?;
            let lines: Vec<String> = read!(args["lines"])?;
            preview::anew(caller, &app.state.monitors, &read!(args)?, &lines).await
        }
        _ => in_tab(app, caller, args, async |cx| on_page(cx, request, args).await).await,
    }
}

async fn on_page(cx: &TabCx, request: &str, args: &Value) -> Result<Value> {
    match request {
        "pick" => Ok(match picker::round(cx, PickOptions { ms: ROUND_MS, multiple: false, ..read!(args)? }).await? {
            Round::Waiting { is_paused } => json!({ "status": "waiting", "isPaused": is_paused }),
            Round::Cancelled => json!({ "status": "cancelled" }),
            Round::Picked(document, picks) => {
                let handle = picks.first().map(|pick| Handle::new(&document, Element::new(&document, &pick.found).id));
                json!({ "status": "picked", "handle": handle })
            }
        }),
        "steer" => {
            let mut text = picker::steer(&cx.tab, args.text("key").to_owned()).await;
            cx.vault().redact(&mut text);
            Ok(text.into())
        }
        "describe" => pick::describe(cx, &read!(args["handle"])?, read!(args["purpose"])?).await,
        "mark" => {
            let (chosen, ignored): (Vec<Handle>, Vec<Handle>) = (read!(args["chosen"])?, read!(args["ignored"])?);
            for document in cx.tab.open_documents() {
                let own = |all: &[Handle]| all.iter().filter(|it| it.is_in(&document)).map(|it| it.id).collect();
                document.post(MarkElements { chosen: own(&chosen), ignored: own(&ignored) });
            }
            Ok(Value::Null)
        }
        "preview" => preview::here(cx, &read!(args)?).await,
        _ => unknown(request),
    }
}
