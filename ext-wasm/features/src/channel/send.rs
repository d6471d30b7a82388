//! Hands a message to a channel's service, and reads its answer.

use serde_json::{Value, json};
use tabroost_base::json::Fields;
use tabroost_base::text::{collapse, quoted, shorten};
use tabroost_call::context::Env;
use tabroost_protocol::commands::alerts::ChannelKind;
use tabroost_protocol::host_request::{HostRequest, Mail, Posted};
use tabroost_protocol::{Code, Problem, Result};
use url::Url;

use super::Channel;

/// The relay has its own, shorter limit. This one is for a host that is not there to answer.
const ANSWER_MS: f64 = 45_000.0;
const HAS_SECRETS: &str = "hasSecrets";

/// What came of one attempt.
#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    Taken,
    /// `pause_ms` is what the service asks for.
    TryLater {
        error: String,
        pause_ms: f64,
    },
    /// The same again would fare no better.
    Refused(String),
}

impl Verdict {
    pub fn of_http(who: &str, Posted { status, retry_after_seconds, said }: Posted) -> Self {
        let answer: Value = serde_json::from_str(&said).unwrap_or_default();
        let own_words = ["description", "message", "error"].iter().find_map(|field| answer[field].as_str());
        // Slack answers with one word. Anything longer is a server's own page.
        let words =
            own_words.or(Some(said.trim()).filter(|word| word.chars().all(|c| c.is_ascii_lowercase() || c == '_')));
        let cause =
            words.filter(|words| !words.is_empty()).map(|words| format!(": {}", shorten(&collapse(words), 200)));
        let error = format!("{who} answered HTTP {status}{}.", cause.unwrap_or_default().trim_end_matches('.'));
        let asked =
            answer["retry_after"].as_f64().or(answer["parameters"]["retry_after"].as_f64()).or(retry_after_seconds);
        match status {
            200..300 => Self::Taken,
            408 | 429 | 500.. => Self::TryLater { error, pause_ms: asked.unwrap_or_default() * 1000.0 },
            _ => Self::Refused(error),
        }
    }

    fn of_smtp(Posted { status, said, .. }: Posted) -> Self {
        let error = format!("The mail server answered {status}: {}", shorten(&collapse(&said), 200));
        match status {
            200..300 => Self::Taken,
            500.. => Self::Refused(error),
            _ => Self::TryLater { error, pause_ms: 0.0 },
        }
    }

    fn of_problem(problem: Problem) -> Self {
        match problem.code {
            Code::InvalidParam => Self::Refused(problem.into_message()),
            _ => Self::TryLater { error: problem.into_message(), pause_ms: 0.0 },
        }
    }
}

/// What the host last said, for the times when it is not there.
pub fn note_secrets(env: &Env, has_secrets: bool) {
    drop(env.browser.call("storage.local.set", json!([{ HAS_SECRETS: has_secrets }])));
}

/// `None` if the browser cannot reach the service, or if it is mail.
async fn post_from_browser(env: &Env, mut request: HostRequest) -> Option<Posted> {
    env.vault.mask_host_request(&mut request);
    let HostRequest::PostJson { url, headers, body } = request else { return None };
    serde_json::from_value(env.browser.call("shell.postJson", json!([url, headers, body])).await.ok()?).ok()
}

async fn post(env: &Env, who: &str, request: HostRequest) -> Result<Posted> {
    if env.launched.get().is_none() {
        // Only the host knows the secrets that a message must not show.
        let has_secrets = env.browser.call("storage.local.get", json!([HAS_SECRETS])).await?[HAS_SECRETS] == true;
        if env.launched.get().is_none() {
            if has_secrets || matches!(request, HostRequest::SendMail(_)) {
                return Err(Env::lacks_host("This"));
            }
            let unreachable = || Problem::new(Code::Disconnected, format!("{who} could not be reached."));
            return post_from_browser(env, request).await.ok_or_else(unreachable);
        }
    }
    match env
        .ports
        .within(ANSWER_MS, env.host().ask_host(request.clone()))
        .await
        .ok_or_else(|| Env::lacks_host("This"))?
    {
        // The browser may know a way, such as a company's proxy script or its login.
        Err(problem) if problem.code == Code::Disconnected && env.launched.get().is_some() => {
            post_from_browser(env, request).await.ok_or(problem)
        }
        answer => answer,
    }
}

/// `who` names the service in an error.
pub async fn ask(env: &Env, who: &str, request: HostRequest) -> Verdict {
    let is_mail = matches!(request, HostRequest::SendMail(_));
    match post(env, who, request).await {
        Ok(answer) if is_mail => Verdict::of_smtp(answer),
        Ok(answer) => Verdict::of_http(who, answer),
        Err(problem) => Verdict::of_problem(problem),
    }
}

/// The value of the channel's secret. It goes only to a server that the person has stored it for.
pub async fn secret_of(env: &Env, channel: &Channel) -> Result<Option<String>> {
    let Some(name) = &channel.secret else { return Ok(None) };
    if env.vault.find(name).is_none_or(|secret| secret.value.is_none()) {
        env.need_host("This")?;
        let host = env.host();
        env.ports.within(ANSWER_MS, host.request_host(HostRequest::RereadSecrets)).await;
    }
    let origin = channel.origin();
    let advice = format!("`tabroost secret set NAME --origin {origin}`");
    // What was given for a name may be the password itself, so it is not repeated.
    let missing = || {
        Problem::new(
            Code::NotFound,
            format!("`secret` names no stored secret. Store one with {advice}, and give its name."),
        )
    };
    let secret = env.vault.find(name).ok_or_else(missing)?;
    if !secret.origins.contains(&origin) {
        let message = format!(
            "The secret {} is not for {origin}, so it was not sent there. Store one with {advice}.",
            quoted(name, 64)
        );
        return Err(Problem::new(Code::PolicyDenied, message));
    }
    let locked =
        || Problem::new(Code::PermissionDenied, format!("The keychain did not give the secret {name}. Unlock it."));
    secret.value.ok_or_else(locked).map(Some)
}

/// `body` is from [`super::message::compose`]. `id` is the same each time that one message is tried.
pub fn request(channel: &Channel, secret: Option<String>, id: &str, mut body: Value) -> Result<HostRequest> {
    let mut url = Url::parse(&channel.address).map_err(Problem::internal)?;
    let mut headers = vec![("Idempotency-Key".to_owned(), id.to_owned())];
    let path = url.path().trim_end_matches('/').to_owned();
    match channel.kind {
        ChannelKind::Email => {
            let (from, is_tls) = (channel.sender().to_owned(), url.scheme() == "smtps" || url.port() == Some(465));
            return Ok(HostRequest::SendMail(Box::new(Mail {
                host: url.host_str().unwrap_or_default().trim_matches(['[', ']']).to_owned(),
                port: url.port().unwrap_or(if is_tls { 465 } else { 587 }),
                starts_with_tls: is_tls,
                login: secret.map(|password| (channel.user.clone().unwrap_or_else(|| from.clone()), password)),
                from,
                to: channel.to.clone(),
                id: id.to_owned(),
                subject: body.text("subject").to_owned(),
                text: body.text("text").to_owned(),
            })));
        }
        ChannelKind::Telegram => {
            url.set_path(&format!("{path}/bot{}/sendMessage", secret.unwrap_or_default()));
            body["chat_id"] = channel.to.concat().into();
        }
        kind => {
            headers.extend(secret.map(|token| ("Authorization".to_owned(), format!("Bearer {token}"))));
            // ntfy reads JSON only at its root.
            if let (ChannelKind::Ntfy, Some((root, topic))) = (kind, path.rsplit_once('/')) {
                body["topic"] = topic.into();
                url.set_path(&format!("{root}/"));
            }
        }
    }
    Ok(HostRequest::PostJson { url: url.into(), headers, body })
}

pub async fn send(env: &Env, channel: &Channel, id: &str, body: Value) -> Verdict {
    let mut verdict = match secret_of(env, channel).await.and_then(|secret| request(channel, secret, id, body)) {
        Ok(request) => ask(env, "The service", request).await,
        Err(problem) => Verdict::of_problem(problem),
    };
    if let Verdict::TryLater { error, .. } | Verdict::Refused(error) = &mut verdict {
        env.vault.mask(error);
    }
    verdict
}
