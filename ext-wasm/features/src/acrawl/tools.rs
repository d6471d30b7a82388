//! acrawl's page tools, as our commands.

use serde_json::{Map, Value, json};
use tabroost_act::background_tab::BackgroundTab;
use tabroost_base::json::Fields;
use tabroost_base::output::Output;
use tabroost_base::text::shorten;
use tabroost_page::tab::parse_ref;
use tabroost_protocol::commands::connection::ConnectTab;
use tabroost_protocol::commands::emulation::{EmulateDevice, SetUserAgent, SetViewport};
use tabroost_protocol::commands::interaction::{
    Click, Evaluate, FillForm, GoBack, Hover, Navigate, PressKey, Reload, Scroll, SelectOption,
};
use tabroost_protocol::commands::reading::{GetPageContent, ListResources, ReadContent};
use tabroost_protocol::commands::screenshot::TakeScreenshot;
use tabroost_protocol::commands::shared::Budget;
use tabroost_protocol::commands::snapshot::Snapshot;
use tabroost_protocol::commands::traffic::DownloadFile;
use tabroost_protocol::commands::wait::WaitFor;
use tabroost_protocol::locator::Target;
use tabroost_protocol::replies::Stretch;
use tabroost_protocol::{Command, Invocation, Invoke, Problem, Result, Scope, catalog};

/// Each tool, the command that does most of it, and the inputs that keep their meaning, as `theirs=ours` if renamed.
const TOOLS: [(&str, &str, &str); 19] = [
    ("navigate", Navigate::SPEC.name, "url"),
    ("go_back", GoBack::SPEC.name, ""),
    ("refresh", Reload::SPEC.name, "resend"),
    ("page_map", Snapshot::SPEC.name, "depth=maxDepth"),
    ("read_content", ReadContent::SPEC.name, "heading selector offset max_chars"),
    ("list_resources", ListResources::SPEC.name, ""),
    ("click", Click::SPEC.name, "selector text role region"),
    ("click_at", Click::SPEC.name, "x y"),
    ("fill_form", FillForm::SPEC.name, ""),
    ("select_option", SelectOption::SPEC.name, "selector value label index"),
    ("hover", Hover::SPEC.name, "selector"),
    ("press_key", PressKey::SPEC.name, "key selector"),
    ("scroll", Scroll::SPEC.name, ""),
    ("wait", WaitFor::SPEC.name, "selector state"),
    ("switch_tab", ConnectTab::SPEC.name, ""),
    ("execute_js", Evaluate::SPEC.name, "script=expression"),
    ("screenshot", TakeScreenshot::SPEC.name, "selector full_page=fullPage format quality save filename"),
    ("save_file", DownloadFile::SPEC.name, "url filename headers"),
    ("set_device", EmulateDevice::SPEC.name, "device"),
];

/// The page command that a tool's name means. Our own names work too.
pub(crate) fn command_of(tool: &str) -> Option<&'static str> {
    let own = || catalog::find(tool).ok().filter(|spec| spec.scope != Scope::Browser).map(|spec| spec.name);
    TOOLS.iter().find(|(name, ..)| *name == tool).map(|(_, command, _)| *command).or_else(own)
}

pub fn check(tool: &str, path: &str) -> Result<()> {
    let known = || TOOLS.map(|(name, ..)| name).join(", ");
    command_of(tool).map(drop).ok_or_else(|| {
        Problem::invalid(path, format!("names no tool: {:?}. Use a page command, or {}.", shorten(tool, 64), known()))
    })
}

async fn send(tab: &BackgroundTab, command: &str, mut args: Value) -> Result<Value> {
    // A script keeps to its own tabs.
    args["tabId"] = tab.caller.current_tab()?.into();
    let output = tab.caller.call(command, args).await?;
    Ok(output.summary.unwrap_or(output.raw))
}

async fn run(tab: &BackgroundTab, command: impl Invoke) -> Result<Value> {
    let Invocation { name, args } = command.invocation();
    send(tab, name, args.into()).await
}

fn interaction(mut done: Value) -> Value {
    (done["success"], done["message"], done["page_state"]) =
        (true.into(), done["summary"].clone(), done["snapshot"].take());
    done.as_object_mut().into_iter().for_each(|done| drop(done.shift_remove("snapshot")));
    done
}

async fn navigate(tab: &BackgroundTab, input: &Value, args: Value) -> Result<Value> {
    let mut done = send(tab, Navigate::SPEC.name, args).await?;
    let (depth, format) =
        (input["content_depth"].as_str().unwrap_or("main"), input["format"].as_str().unwrap_or("fit_markdown"));
    let format = if depth == "full" && format == "fit_markdown" { "markdown" } else { format };
    let read = match depth {
        "none" => Stretch::default(),
        _ => Output::json(send(tab, GetPageContent::SPEC.name, json!({ "format": format })).await?).read()?,
    };
    let content: String = read.content.chars().take(if depth == "slim" { 2000 } else { usize::MAX }).collect();
    let is_cut = content.len() < read.content.len() || read.has_more;
    let map = Some(done["snapshot"].take()).filter(|_| input["page_map_depth"] != "none");
    Ok(json!({
        "seq": done["seq"], "url": done["url"], "title": done["title"], "content_length": content.chars().count(), "content": content,
        "truncated": is_cut, "page_map": map,
    }))
}

/// A key is a ref, a name, an id, CSS or a label.
async fn field_for(tab: &BackgroundTab, key: &str, form: &str) -> Value {
    let quoted = Value::from(key);
    let by_attribute = format!("{form} :is(input,select,textarea):is([name={quoted}],[id={quoted}])");
    let is_css = key.contains(['#', '.', '[']) || matches!(key, "input" | "select" | "textarea");
    for selector in
        [parse_ref(key).map(|_| key.to_owned()), Some(by_attribute), is_css.then(|| format!("{form} {key}"))]
            .into_iter()
            .flatten()
    {
        let (target, budget) = (Target::selected_by(selector.clone()), Budget { max_chars: 1 });
        if run(tab, Snapshot { target, budget, ..Snapshot::defaults() }).await.is_ok() {
            return json!({ "selector": selector });
        }
    }
    if form.is_empty() { json!({ "label": key }) } else { json!({ "selector": form, "label": key }) }
}

async fn fill_form(tab: &BackgroundTab, input: &Value) -> Result<Value> {
    let given =
        input["fields"].as_object().ok_or_else(|| Problem::invalid("fields", "must map fields to their values."))?;
    let mut fields = Vec::new();
    for (key, value) in given {
        let mut field = field_for(tab, key, input.text("form_selector")).await;
        field["value"] = value.clone();
        fields.push(field);
    }
    let mut done = send(tab, FillForm::SPEC.name, json!({ "fields": fields })).await?;
    if let Some(last) = fields.last().filter(|_| input["submit"] == true) {
        let form = match (input["form_selector"].as_str(), last["selector"].as_str()) {
            (Some(form), _) => form.to_owned(),
            (None, Some(field)) if parse_ref(field).is_none() => format!("form:has({})", field.trim()),
            // CSS cannot name a field by its label or ref, but the one that was filled last has the focus.
            (None, _) => "form:focus-within".to_owned(),
        };
        let target = Target::selected_by(format!("{form} :is([type=submit],button:not([type]))"));
        done = match run(tab, Snapshot { target: target.clone(), ..Snapshot::defaults() }).await {
            Ok(_) => run(tab, Click { target, ..Click::defaults() }).await?,
            Err(_) => run(tab, PressKey { key: "Enter".to_owned(), ..PressKey::defaults() }).await?,
        };
    }
    Ok(interaction(done))
}

async fn set_device(tab: &BackgroundTab, input: &Value) -> Result<Value> {
    if let Some(size) = input.get("viewport") {
        let args = json!({
            "width": size["width"], "height": size["height"], "deviceScaleFactor": input["deviceScaleFactor"],
            "mobile": input["isMobile"], "hasTouch": input["hasTouch"],
        });
        send(tab, SetViewport::SPEC.name, args).await?;
    }
    if let Some(agent) = input.get("userAgent") {
        send(tab, SetUserAgent::SPEC.name, json!({ "userAgent": agent })).await?;
    }
    Ok(json!({ "success": true }))
}

pub async fn call(tab: &BackgroundTab, tool: &str, input: Value) -> Result<Value> {
    let Some((_, command, inputs)) = TOOLS.iter().find(|(name, ..)| *name == tool) else {
        return send(tab, tool, input).await;
    };
    let pair = |names: &str| {
        let (theirs, ours) = names.split_once('=').unwrap_or((names, names));
        Some((ours.to_owned(), input.get(theirs)?.clone()))
    };
    let mut args = Value::from(inputs.split_whitespace().filter_map(pair).collect::<Map<_, _>>());
    match tool {
        "navigate" => return navigate(tab, &input, args).await,
        "fill_form" => return fill_form(tab, &input).await,
        "set_device" if input.get("device").is_none() => return set_device(tab, &input).await,
        "wait" if input.get("selector").is_none() => {
            let seconds = input["seconds"].as_f64().filter(|seconds| (0.0..=300.0).contains(seconds));
            let unfit = || Problem::invalid("seconds", "must be from 0 to 300, unless a selector is given.");
            tab.caller.ports().runtime.sleep(1000.0 * seconds.ok_or_else(unfit)?).await;
            return Ok(json!({ "success": true }));
        }
        "wait" if input.get("state").is_none() => args["state"] = "attached".into(),
        "switch_tab" => {
            let (tabs, index) = (tab.tabs(), input["index"].as_i64().unwrap_or(-1));
            let id = usize::try_from(if index < 0 { tabs.len() as i64 + index } else { index })
                .ok()
                .and_then(|index| tabs.get(index));
            let id = *id.ok_or_else(|| {
                Problem::invalid("index", format!("must be below {}, the number of the script's tabs.", tabs.len()))
            })?;
            tab.caller.client().set_current_tab(Some(id));
            return run(tab, Snapshot::defaults()).await.map(interaction);
        }
        "scroll" => {
            let (direction, pixels) =
                (input["direction"].as_str().unwrap_or("down"), input["pixels"].as_f64().unwrap_or(500.0));
            args[if matches!(direction, "left" | "right") { "deltaX" } else { "deltaY" }] =
                json!(if matches!(direction, "up" | "left") { -pixels } else { pixels });
        }
        "page_map" => match input.text("scope") {
            "" => {}
            scope if parse_ref(scope).is_some() => args["ref"] = scope.into(),
            scope => args["role"] = if scope == "sidebar" { "complementary" } else { scope }.into(),
        },
        "execute_js" if input.get("hover_selector").is_some() => {
            drop(send(tab, Hover::SPEC.name, json!({ "selector": input["hover_selector"] })).await?)
        }
        _ => {}
    }
    let mut done = send(tab, command, args).await?;
    if let Some(ms) = input["settle_ms"].as_f64() {
        tab.caller.ports().runtime.sleep(ms).await;
    }
    Ok(match tool {
        "page_map" => done["snapshot"].take(),
        "execute_js" => json!({ "success": true, "result": done["result"].take() }),
        _ if done.get("seq").is_some() => interaction(done),
        _ => done,
    })
}
