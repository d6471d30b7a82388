//! Asks a model through the client's relay, which alone has the key.

use serde_json::{Map, Value};
use tabroost_base::text::shorten;
use tabroost_call::context::Caller;
use tabroost_protocol::host_request::{HostRequest, Model, ModelAnswer};
use tabroost_protocol::{Code, Problem, Result};

use super::wire::ModelReply;

const EFFORT: &str = "reasoning_effort";
const ATTEMPTS: u32 = 5;
const FIRST_PAUSE_MS: f64 = 500.0;
const LONGEST_PAUSE_MS: f64 = 60_000.0;
/// How long a goal waits for a client that has gone, as `tabroost call` does between two calls.
const RETURN_MS: f64 = 120_000.0;

pub async fn choose(caller: &Caller, name: Option<String>) -> Result<Model> {
    caller.connection.ask_host(HostRequest::ChooseModel { name }).await
}

async fn post(caller: &Caller, model: &Model, body: &Value) -> Result<ModelAnswer> {
    let give_up = caller.now() + RETURN_MS;
    loop {
        let own = caller
            .env
            .clients
            .connections()
            .iter()
            .find(|connection| connection.client.id == caller.client().id)
            .cloned();
        let request = HostRequest::AskModel { provider: model.provider.clone(), body: body.clone() };
        match own {
            Some(connection) => return connection.ask_host(request).await,
            None if caller.now() < give_up => caller.ports().runtime.sleep(200.0).await,
            None => {
                return Err(Problem::new(
                    Code::NotConnected,
                    "The client that holds the model's key has left. Keep it connected.",
                ));
            }
        }
    }
}

/// Asking does nothing in the browser, so it can be tried again.
/// `extras` go with the request, and gain what the provider turns out to need.
pub async fn ask(
    caller: &Caller,
    model: &Model,
    mut body: Value,
    extras: &mut Map<String, Value>,
) -> Result<ModelReply> {
    let (mut pause, mut why) = (0.0, String::new());
    for attempt in 0..ATTEMPTS {
        caller.ports().runtime.sleep(pause).await;
        pause = FIRST_PAUSE_MS * f64::from(1 << attempt);
        extras.iter().for_each(|(name, value)| body[name] = value.clone());
        let reply = match post(caller, model, &body).await {
            Err(problem) if problem.code == Code::Disconnected => {
                why = problem.into_message();
                continue;
            }
            reply => reply?,
        };
        let (status, answer) = (reply.status, ModelReply::read(model.api, &reply.body));
        why = match answer {
            Ok(answer) if status == 200 => return Ok(answer),
            Err(why) if status == 200 => why,
            _ => format!("HTTP {status} {}", shorten(reply.body.trim(), 300)),
        };
        pause = reply.retry_after_seconds.map_or(pause, |seconds| (seconds * 1000.0).min(LONGEST_PAUSE_MS));
        // OpenAI's newer models take tools at this API only if they are told not to reason.
        if status == 400 && reply.body.contains(EFFORT) && extras.insert(EFFORT.to_owned(), "none".into()).is_none() {
            pause = 0.0;
            continue;
        }
        if !reply.served.is_empty() {
            let complaint = format!(
                "is not one that {} serves: {}. Use one of: {}.",
                model.provider,
                model.name,
                reply.served.join(", ")
            );
            return Err(Problem::invalid("model", complaint));
        }
        if !matches!(status, 200 | 408 | 409 | 429 | 500..) {
            let code = if matches!(status, 401 | 403) { Code::PermissionDenied } else { Code::Rejected };
            return Err(Problem::new(
                code,
                format!("{} refused the request: {why}. Check the key and the model's name.", model.provider),
            ));
        }
    }
    Err(Problem::new(
        Code::Disconnected,
        format!("{} failed {ATTEMPTS} times: {why}. Try again later.", model.provider),
    ))
}
