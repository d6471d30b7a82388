//! acrawl's page tools, as our commands.

use serde_json::{Map, Value, json};
use tabroost_act::background_tab::BackgroundTab;
use tabroost_base::json::Fields;
use tabroost_base::text::shorten;
use tabroost_page::tab::parse_ref;
use tabroost_protocol::{Code, Problem, Result, Scope, catalog};

/// Each tool, the command that does most of it, and the inputs that keep their meaning, as `theirs=ours` if renamed.
const TOOLS: [(&str, &str, &str); 19] = [
    ("navigate", "browser_navigate", "url"),
    ("go_back", "browser_go_back", ""),
    ("refresh", "browser_reload", "resend"),
    ("page_map", "browser_snapshot", "depth=maxDepth"),
    ("read_content", "read_content", "heading selector offset max_chars"),
    ("list_resources", "list_resources", ""),
    ("click", "browser_click", "selector text role region"),
    ("click_at", "browser_click", "x y"),
    ("fill_form", "browser_fill_form", ""),
    ("select_option", "browser_select_option", "selector value label index"),
    ("hover", "browser_hover", "selector"),
    ("press_key", "browser_press_key", "key selector"),
    ("scroll", "browser_scroll", ""),
    ("wait", "browser_wait_for", "selector state"),
    ("switch_tab", "connect_tab", ""),
    ("execute_js", "browser_evaluate", "script=expression"),
    ("screenshot", "take_screenshot", "selector full_page=fullPage format quality save filename"),
    ("save_file", "download_file", "url filename headers"),
    ("set_device", "emulate_device", "device"),
];

/// The page command that a tool's name means. Our own names work too.
pub fn command_of(tool: &str) -> Option<&'static str> {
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

fn interaction(mut done: Value) -> Value {
    (done["success"], done["message"], done["page_state"]) =
        (true.into(), done["summary"].clone(), done["snapshot"].take());
    done.as_object_mut().into_iter().for_each(|done| drop(done.shift_remove("snapshot")));
    done
}

async fn navigate(tab: &BackgroundTab, input: &Value, args: Value) -> Result<Value> {
    let mut done = send(tab, "browser_navigate", args).await?;
    let (depth, format) =
        (input["content_depth"].as_str().unwrap_or("main"), input["format"].as_str().unwrap_or("fit_markdown"));
    let format = if depth == "full" && format == "fit_markdown" { "markdown" } else { format };
    let read =
        if depth == "none" { json!({}) } else { send(tab, "get_page_content", json!({ "format": format })).await? };
    let content: String = read.text("content").chars().take(if depth == "slim" { 2000 } else { usize::MAX }).collect();
    let is_cut = content.len() < read.text("content").len() || read["has_more"] == true;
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
        if send(tab, "browser_snapshot", json!({ "selector": selector, "maxChars": 1 })).await.is_ok() {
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
    let mut done = send(tab, "browser_fill_form", json!({ "fields": fields })).await?;
    // A form that was filled only in part is not sent.
    if done.list("fields").iter().any(|field| field.get("code").is_some()) {
        return Err(Problem::new(Code::NotActionable, done.text("summary")));
    }
    if let Some(last) = fields.last().filter(|_| input["submit"] == true) {
        let form = match (input["form_selector"].as_str(), last["selector"].as_str()) {
            (Some(form), _) => form.to_owned(),
            (None, Some(field)) if parse_ref(field).is_none() => format!("form:has({})", field.trim()),
            // CSS cannot name a field by its label or ref, but the one that was filled last has the focus.
            (None, _) => "form:focus-within".to_owned(),
        };
        let button = json!({ "selector": format!("{form} :is([type=submit],button:not([type]))") });
        done = match send(tab, "browser_snapshot", button.clone()).await {
            Ok(_) => send(tab, "browser_click", button).await?,
            Err(_) => send(tab, "browser_press_key", json!({ "key": "Enter" })).await?,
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
        send(tab, "set_viewport", args).await?;
    }
    if let Some(agent) = input.get("userAgent") {
        send(tab, "set_user_agent", json!({ "userAgent": agent })).await?;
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
            return send(tab, "browser_snapshot", json!({})).await.map(interaction);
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
            drop(send(tab, "browser_hover", json!({ "selector": input["hover_selector"] })).await?)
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
