//! Runs the commands and helpers that a script calls.

use std::cell::RefCell;

use serde::Deserialize;
use serde_json::{Value, json};
use tabroost_base::output::Shown;
use tabroost_base::text::shorten;
use tabroost_call::context::Caller;
use tabroost_privacy::redact;
use tabroost_protocol::commands::code_mode::Execute;
use tabroost_protocol::commands::framework::DetectFramework;
use tabroost_protocol::commands::interaction::Type;
use tabroost_protocol::host_request::{Contents, HostRequest};
use tabroost_protocol::problem::Complaint;
use tabroost_protocol::script::smart::Form;
use tabroost_protocol::script::{crawlio, smart};
use tabroost_protocol::{Code, Command, Effect, Invoke, Problem, Result, catalog};

use super::jobs::Job;
use super::page_states::PageStates;

const MOST_ANSWER_BYTES: usize = 24 << 20;

/// The arguments that tell one action from another. What is typed is not among them, as it may be a password.
const NAMING_ARGUMENTS: [&str; 6] = ["url", "ref", "selector", "label", "role", "tabId"];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Ask {
    Send {
        command: String,
        #[serde(default)]
        args: Value,
        /// The arguments that are `undefined`, which JSON leaves out.
        #[serde(default)]
        unset: Vec<String>,
    },
    Smart {
        method: String,
        args: Vec<Value>,
    },
    Crawlio {
        method: String,
        args: Vec<Value>,
    },
    Namespaces {},
    Rebuild {},
    SaveArtifact {
        name: String,
        append: bool,
        contents: Option<Value>,
        base64: Option<String>,
    },
}

pub struct ScriptApi<'a> {
    caller: &'a Caller,
    job: &'a Job,
    pub page_states: RefCell<PageStates>,
}

impl<'a> ScriptApi<'a> {
    pub fn new(caller: &'a Caller, job: &'a Job) -> Self {
        Self { caller, job, page_states: RefCell::default() }
    }

    /// JSON in, and `{ok}` or `{error}` out. The error's fields go on the Error that the script catches.
    pub async fn answer(&self, json: &str) -> String {
        let answer = self.serve(json).await.and_then(|value| match format!("{{\"ok\":{value}}}") {
            answer if answer.len() <= MOST_ANSWER_BYTES => Ok(answer),
            _ => Err(Problem::new(Code::LimitExceeded, "The reply is over 24 MiB. Ask for less at a time.")),
        });
        answer.unwrap_or_else(|problem| {
            let Complaint { code, message, details } = *problem.0;
            let mut error = details.unwrap_or_default();
            error.extend([("problem".to_owned(), json!(code)), ("message".to_owned(), message.into())]);
            json!({ "error": error }).to_string()
        })
    }

    async fn serve(&self, json: &str) -> Result<Value> {
        let ask = serde_json::from_str(json)
            .map_err(|error| Problem::invalid("arguments", format!("are unreadable: {error}.")))?;
        let (name, result) = match ask {
            Ask::Send { command, mut args, unset } => {
                let narrowing = tabroost_call::admission::narrowed_by(&command, &args);
                if let Some(name) = unset.into_iter().find(|name| narrowing == Some(name)) {
                    args.as_object_mut().map(|args| args.insert(name, Value::Null));
                }
                let result = self.send(&command, args, Form::Raw, true).await;
                (shorten(&command, 64), result)
            }
            Ask::Smart { method, args } => (format!("smart.{method}"), self.smart(&method, args).await),
            Ask::Crawlio { method, args } => (format!("crawlio.{method}"), self.crawlio(&method, args).await),
            Ask::Namespaces {} => return Ok(self.namespaces().await.into()),
            Ask::Rebuild {} => {
                return Ok(smart::higher_order().map(Value::from).chain(self.namespaces().await).collect());
            }
            Ask::SaveArtifact { name, append, contents, base64 } => {
                let saved = self.save(name.clone(), append, contents, base64);
                (
                    "saveArtifact".to_owned(),
                    self.journalled(format!("saveArtifact {}", shorten(&name, 80)), saved).await,
                )
            }
        };
        result.map_err(|problem| problem.with("command", name))
    }

    async fn smart(&self, name: &str, args: Vec<Value>) -> Result<Value> {
        let method = smart::find(name)?;
        self.send(method.command, method.arguments(args)?.into(), method.form, false).await
    }

    async fn crawlio(&self, name: &str, args: Vec<Value>) -> Result<Value> {
        let request = crawlio::Request::of(name, args)?;
        let action =
            (request.method != "GET").then(|| format!("crawlio {} {}", request.method, shorten(&request.path, 80)));
        let call = crate::crawlio_app::call(self.caller, name, request);
        match action {
            Some(action) => self.journalled(action, call).await,
            None => call.await,
        }
    }

    /// Without `wants_receipt`, a plain value keeps the shape that `smart` gives it.
    async fn send(&self, command: &str, args: Value, form: Form, wants_receipt: bool) -> Result<Value> {
        let spec = catalog::find(command)?;
        if spec.name == Execute::SPEC.name {
            return Err(Problem::new(
                Code::Unsupported,
                "A script cannot start another script. Call a function instead.",
            ));
        }
        let action = (spec.effect != Effect::Read).then(|| describe(command, &args));
        let call = self.caller.call(command, args);
        let output = match action {
            Some(action) => self.journalled(action, call).await,
            None => call.await,
        }?;
        let mut value = output.summary.filter(|_| form == Form::Summary).unwrap_or(output.raw);
        if let (Shown::JsonWithout(receipt), Some(fields), false) =
            (&output.shown, value.as_object_mut(), wants_receipt)
        {
            fields.retain(|key, _| !receipt.contains(&key.as_str()));
        }
        self.page_states.borrow_mut().remember(&value, output.shown);
        Ok(value)
    }

    async fn journalled<T>(&self, action: String, work: impl Future<Output = Result<T>>) -> Result<T> {
        let number = self.job.journal.borrow_mut().begin_action(action);
        let result = work.await;
        self.job.journal.borrow_mut().end_action(number, result.as_ref().err());
        result
    }

    /// None where the page cannot be asked, so that `if (smart.react)` never throws.
    async fn namespaces(&self) -> Vec<Value> {
        let found = self.caller.run(DetectFramework { versions: false }.within(10_000)).await;
        found.ok().and_then(|output| output.raw["namespaces"].as_array().cloned()).unwrap_or_default()
    }

    async fn save(&self, name: String, append: bool, contents: Option<Value>, base64: Option<String>) -> Result<Value> {
        let settings = self.caller.settings();
        let contents = match (base64, contents) {
            (Some(bytes), _) => Contents::Base64(bytes),
            (None, Some(mut value)) => {
                if settings.redact_secrets {
                    self.caller.vault().redact_json(&mut value);
                }
                Contents::Text(value.as_str().map_or_else(|| value.to_string(), str::to_owned))
            }
            (None, None) => {
                return Err(Problem::invalid("contents", "is required: text, bytes or a value to write as JSON."));
            }
        };
        let artifact = tabroost_call::artifact::request(self.caller, name, contents, append)?;
        self.caller.env.host().request_host(HostRequest::SaveArtifact(artifact)).await
    }
}

fn describe(command: &str, args: &Value) -> String {
    let names_element = command != Type::SPEC.name;
    let keys = NAMING_ARGUMENTS.into_iter().chain(names_element.then_some("text"));
    let named = keys.filter_map(|key| Some(format!(" {key}={}", args.get(key)?)));
    shorten(&redact::text(&named.fold(command.to_owned(), |line, part| line + &part)), 160)
}
