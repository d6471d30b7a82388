//! SKILL.md: a task as instructions and scripts for an agent.

use std::collections::BTreeSet;

use serde::Serialize;
use serde_json::{Value, json};
use tabroost_base::json::Fields;
use tabroost_base::text::{collapse, counted, portable, shorten, snake_case};
use tabroost_privacy::redact::REDACTED;
use tabroost_protocol::commands::code_mode::{Execute, Search};
use tabroost_protocol::commands::connection::ConnectTab;
use tabroost_protocol::commands::dialog::HandleDialog;
use tabroost_protocol::commands::interaction::{Click, Evaluate, Navigate, Type};
use tabroost_protocol::{Command, Problem, Result, script};

use super::{Export, literal};
use crate::recording::run::{given_session, shortfall_of};
use crate::routine::{Routine, Step};
use crate::steps::wording::host_of;

const LONGEST_NAME: usize = 50;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Compiled {
    pub skill_markdown: String,
    pub name: String,
    pub page_count: usize,
    pub interaction_count: usize,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<&'static str>,
}

pub fn skill_name(name: &str) -> String {
    let name = name.to_lowercase().replace(|c: char| c.is_whitespace() || c == '_', "-");
    let kept: String = name.chars().filter(|c| c.is_ascii_alphanumeric() || *c == '-').collect();
    let mut name = kept.split('-').filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
    name.truncate(LONGEST_NAME);
    Some(name.trim_end_matches('-')).filter(|name| !name.is_empty()).unwrap_or("unnamed-skill").to_owned()
}

/// A page's own words, on one line and with no code in them.
fn prose(text: &str) -> String {
    shorten(&collapse(text), 200).replace('`', "'")
}

fn head(name: &str, description: &str) -> String {
    let description = collapse(description);
    let is_plain = description.starts_with(char::is_alphabetic)
        && description.contains(' ')
        && description.chars().all(|c| c.is_alphanumeric() || " .,()-'".contains(c));
    let description = if is_plain { description } else { literal(shorten(&description, 1000)) };
    let tools = [Search::SPEC.name, Execute::SPEC.name, ConnectTab::SPEC.name]
        .map(|tool| format!("mcp__tabroost__{tool}"))
        .join(", ");
    format!(
        "---\nname: {}\ndescription: {description}\nallowed-tools: {tools}\n---\n\n# {}",
        skill_name(name),
        prose(name)
    )
}

fn block(lines: &[String]) -> String {
    format!("```js\n{}\n```", lines.join("\n"))
}

/// A numbered list, with the steps inside a step indented.
fn outline(steps: &[Step]) -> Vec<String> {
    let lines = |(index, step): (usize, &Step)| {
        let target = step.action.target().or(step.action.flow_targets().next());
        let target = target.map(|target| format!(" {}", prose(&target.label())));
        let otherwise = (!step.otherwise.is_empty()).then(|| "- else".to_owned());
        let inner = outline(&step.steps).into_iter().chain(otherwise).chain(outline(&step.otherwise));
        let own = format!("{index}. {}{}", step.action.name(), target.unwrap_or_default());
        [own].into_iter().chain(inner.map(|line| format!("    {line}"))).collect::<Vec<_>>()
    };
    steps.iter().enumerate().flat_map(lines).collect()
}

fn installation(routine: &Routine) -> [String; 4] {
    let (name, document) = (literal(&routine.name), portable(&format!("{:#}", json!(routine))));
    [
        format!("await browser.get_routine({{ name: {name} }}).catch((error) => {{"),
        "  if (error.problem !== \"not_found\") throw error;".to_owned(),
        format!("  return browser.save_routine({{ name: {name}, routine: {} }});", document.replace('\n', "\n  ")),
        "});".to_owned(),
    ]
}

/// A skill that installs the routine where it is missing, and runs it.
pub fn of_routine(routine: &Routine) -> Export {
    with_called(routine, [])
}

/// As [`of_routine`]. It also installs the routines that this one calls.
pub fn with_called<'a>(routine: &'a Routine, called: impl IntoIterator<Item = &'a Routine>) -> Export {
    let name = literal(&routine.name);
    let fallback = format!("Runs the browser routine {} with new values", routine.name);
    let description = if routine.description.is_empty() { &fallback } else { &routine.description };
    let values = routine.params.iter().map(|param| match &param.default {
        Some(default) => format!("  {}: {},", literal(&param.name), literal(default)),
        None => format!(
            "  // Add {}, which is required{}.",
            literal(&param.name),
            if param.secret { " and secret" } else { "" }
        ),
    });
    let run = [format!("return browser.run_routine({{ name: {name}, params: {{")].into_iter().chain(values);
    let parts = [
        head(&routine.name, description),
        "## Steps".to_owned(),
        outline(&routine.steps).join("\n"),
        "## Prerequisites\n\nRun this with `execute`. It saves the routine, unless the browser has it.".to_owned(),
        block(&called.into_iter().chain([routine]).flat_map(installation).collect::<Vec<_>>()),
        "## Run\n\nPut in the values that the user wants, and run this with `execute`.".to_owned(),
        block(&run.chain(["} });".to_owned()]).collect::<Vec<_>>()),
        "If `status` is `failed`, `failure` has the step, the reason and a snapshot. Do not start again, as earlier steps \
         have had their effect: repair the routine with `save_routine`, and go on with `fromStep`.\n"
            .to_owned(),
    ];
    Export { content: parts.join("\n\n"), warnings: Vec::new() }
}

/// Turns a RecordingSession into the calls that repeat it.
pub fn compile(session: &Value, name: &str, description: Option<&str>) -> Result<Compiled> {
    let session = &given_session(session)?;
    let pages = session.list("pages");
    if let Some(at) = pages.iter().position(|page| !page["url"].is_string() || !page["interactions"].is_array()) {
        return Err(Problem::invalid(&format!("session.pages[{at}]"), "needs a `url` and a list of `interactions`."));
    }
    let interaction_count = pages.iter().map(|page| page.list("interactions").len()).sum();
    let counts = format!("{}, {}", counted(pages.len(), "page"), counted(interaction_count, "interaction"));
    let summary = format!("Repeats a recorded browser session ({counts})");
    let metadata = &session["metadata"];
    let start = metadata["initialUrl"].as_str().unwrap_or_else(|| session["pages"][0].text("url"));

    let mut parts = vec![
        head(name, description.filter(|text| !text.trim().is_empty()).unwrap_or(&summary)),
        format!("{summary}. Run each block with `execute`, in order."),
        "## Prerequisites".to_owned(),
        block(&[connect(start), format!("await smart.navigate({});", literal(start))]),
    ];
    let shortfall = shortfall_of(session);
    shortfall.inspect(|why| parts.insert(1, format!("**Incomplete.** {why} Tell the user before you run it.")));
    let mut script = Script::default();
    for (at, (index, interactions)) in stays(pages).into_iter().enumerate() {
        let page = &pages[index];
        if at > 0 {
            parts.push(block(&["await smart.snapshot();".to_owned()]));
        }
        let title = Some(page.text("title")).filter(|title| !title.is_empty()).unwrap_or(page.text("url"));
        parts.push(format!("## Page {}: {}", index + 1, prose(title)));
        parts.extend(
            Some(script.stay(page, &interactions)).filter(|lines| !lines.is_empty()).map(|lines| block(&lines)),
        );
    }
    parts.push(format!(
        "## Session Info\n\n- Recorded: {}\n- Duration: {}s\n- Stop reason: {}\n",
        prose(session.text("startedAt")),
        session.number("duration"),
        prose(metadata.text("stopReason")),
    ));
    Ok(Compiled {
        skill_markdown: parts.join("\n\n"),
        name: skill_name(name),
        page_count: pages.len(),
        interaction_count,
        warnings: shortfall.into_iter().collect(),
    })
}

/// Each stay on a page, as the page's index and what was done. A page in one tab can be left for another and returned to.
fn stays(pages: &[Value]) -> Vec<(usize, Vec<&Value>)> {
    let mut events = Vec::new();
    for (index, page) in pages.iter().enumerate() {
        let done = page.list("interactions");
        events.extend(done.is_empty().then(|| (page.text("enteredAt"), index, None)));
        events.extend(done.iter().map(|interaction| (interaction.text("timestamp"), index, Some(interaction))));
    }
    if events.iter().filter_map(|event| event.2).any(|interaction| interaction["steps"][0].number("tab") > 0.0) {
        events.sort_by_key(|(time, ..)| *time);
    }
    events
        .chunk_by(|a, b| a.1 == b.1)
        .map(|stay| (stay[0].1, stay.iter().filter_map(|event| event.2).collect()))
        .collect()
}

fn connect(url: &str) -> String {
    format!("await browser.connect_tab({{ url: {}, background: true }});", literal(url))
}

#[derive(Default)]
struct Script {
    /// Which of the recording's tabs is the current one.
    tab: u64,
    /// The variables of this page's block that stand for what was not recorded.
    secrets: BTreeSet<String>,
}

impl Script {
    fn stay(&mut self, page: &Value, interactions: &[&Value]) -> Vec<String> {
        let mut calls = Vec::new();
        for interaction in interactions {
            let tab = interaction.list("steps").first().map_or(self.tab, |step| step.number("tab") as u64);
            if std::mem::replace(&mut self.tab, tab) != tab {
                calls.push(connect(page.text("url")));
            }
            let known = self.secrets.len();
            let mut own = self.calls(interaction);
            if let Some(host) = host_of(page.text("url")).filter(|_| self.secrets.len() > known) {
                // The element comes first, as the page may still be on its way to another host.
                let wait =
                    interaction["args"]["selector"].as_str().map(|it| format!("await smart.waitFor({});", literal(it)));
                let check = format!(
                    "if ((await browser.evaluate({{ expression: \"location.hostname\" }})).result !== {}) throw new Error({});",
                    literal(&host),
                    literal(format!("The page is not on {host}, so the secret was not typed."))
                );
                own.splice(0..0, wait.into_iter().chain([check]));
            }
            calls.extend(own);
        }
        let declare = |name| format!("var {name} = null; // A secret, which was not recorded. Put its value here.");
        std::mem::take(&mut self.secrets).into_iter().map(declare).chain(calls).collect()
    }

    fn calls(&mut self, interaction: &Value) -> Vec<String> {
        let (tool, step) = (interaction.text("tool"), &interaction["steps"][0]);
        let mut args = interaction["args"].as_object().cloned().unwrap_or_default();
        // A tab's id means nothing in another session, and a ref is no CSS.
        args.retain(|key, value| !matches!(key.as_str(), "tabId" | "type") && !value.is_null());
        if let Some(Value::String(reference)) = args.shift_remove("ref") {
            args.entry("selector").or_insert(format!("[ref={reference}]").into());
        }
        let label = [&step["label"], &step["target"]["name"]]
            .into_iter()
            .filter_map(Value::as_str)
            .find(|text| !text.is_empty());
        let label = label.unwrap_or("value");
        let selector = args.get("selector").map(literal);
        let mut take = |key: &str| self.expression(&args.shift_remove(key).unwrap_or_default(), label);
        let (method, positional) = match (tool, &selector) {
            (Navigate::NAME, _) => return vec![format!("await smart.navigate({});", take("url"))],
            (Evaluate::NAME, _) => return vec![format!("await smart.evaluate({});", take("expression"))],
            ("user_click", Some(selector)) => return vec![format!("await smart.click({selector});")],
            ("user_keypress", _) => {
                return vec![format!("await bridge.send({{ type: \"browser_press_key\", key: {} }});", take("key"))];
            }
            (Click::NAME, Some(_)) => ("click", take("selector")),
            (Type::NAME | "user_type", Some(_)) => ("type", format!("{}, {}", take("selector"), take("text"))),
            _ if script::commands().any(|spec| spec.name == tool) && tool.starts_with("browser_")
                || tool == HandleDialog::SPEC.name =>
            {
                let waits =
                    ["hover", "select_option", "double_click", "file_upload"].contains(&script::method_name(tool));
                let wait = selector.filter(|_| waits).map(|selector| format!("await smart.waitFor({selector});"));
                args.shift_insert(0, "type".to_owned(), tool.into());
                return wait
                    .into_iter()
                    .chain([format!("await bridge.send({});", self.expression(&args.into(), label))])
                    .collect();
            }
            _ => return vec![format!("// {} cannot be repeated.", literal(tool))],
        };
        if tool == "user_type" {
            args.insert("clearFirst".to_owned(), true.into());
        }
        let options = (!args.is_empty()).then(|| format!(", {}", self.expression(&args.into(), label)));
        vec![format!("await smart.{method}({positional}{});", options.unwrap_or_default())]
    }

    /// The value as JavaScript, with a variable in place of each secret.
    fn expression(&mut self, value: &Value, label: &str) -> String {
        match value {
            Value::String(text) if text == REDACTED => {
                let stem: String = snake_case(label).chars().filter(char::is_ascii).collect();
                let mut names =
                    (1..).map(|n| if n == 1 { format!("secret_{stem}") } else { format!("secret_{stem}_{n}") });
                names.find(|name| self.secrets.insert(name.clone())).unwrap_or_default()
            }
            Value::Array(items) => {
                format!("[{}]", items.iter().map(|item| self.expression(item, label)).collect::<Vec<_>>().join(", "))
            }
            Value::Object(fields) => {
                let label = ["label", "selector"].iter().find_map(|key| fields.get(*key)?.as_str()).unwrap_or(label);
                let field = |(key, value): (&String, &Value)| {
                    let is_plain = !key.is_empty() && key.chars().all(|c| c.is_ascii_alphabetic());
                    format!("{}: {}", if is_plain { key.clone() } else { literal(key) }, self.expression(value, label))
                };
                format!("{{ {} }}", fields.iter().map(field).collect::<Vec<_>>().join(", "))
            }
            _ => literal(value),
        }
    }
}
