//! Reaches language models. Keys and addresses come from this process's environment, and never go to the extension.

use std::io::Read;
use std::time::Duration;

use serde_json::Value;
use tabroost_protocol::host_request::{Api, Model, ModelAnswer};
use tabroost_protocol::{Code, Problem, Result};

use super::{http, model_names};

const TIMEOUT: Duration = Duration::from_secs(300);
const MOST_NAMED: usize = 30;
const MAX_BYTES: u64 = 16 << 20;

/// The name, the prefix of `_API_KEY` and `_BASE_URL`, the usual address, and a model for when the provider lists none.
/// Those without an address have one for each account.
const PROVIDERS: [(&str, &str, &str, &str); 22] = [
    ("anthropic", "ANTHROPIC", "https://api.anthropic.com", "claude-sonnet-5"),
    ("openai", "OPENAI", "https://api.openai.com/v1", "gpt-5.6-terra"),
    ("google", "GEMINI", "https://generativelanguage.googleapis.com/v1beta/openai", "gemini-flash-latest"),
    ("other", "TABROOST_MODEL", "", "default"),
    ("alibaba", "DASHSCOPE", "https://dashscope-intl.aliyuncs.com/compatible-mode/v1", ""),
    ("amazon-bedrock", "BEDROCK", "", ""),
    ("azure", "AZURE_OPENAI", "", ""),
    ("cerebras", "CEREBRAS", "https://api.cerebras.ai/v1", ""),
    ("cloudflare", "CLOUDFLARE", "", ""),
    ("cloudflare-gateway", "CLOUDFLARE_GATEWAY", "", ""),
    ("cohere", "COHERE", "https://api.cohere.ai/compatibility/v1", ""),
    ("deepinfra", "DEEPINFRA", "https://api.deepinfra.com/v1/openai", ""),
    ("deepseek", "DEEPSEEK", "https://api.deepseek.com/v1", ""),
    ("groq", "GROQ", "https://api.groq.com/openai/v1", ""),
    ("mistral", "MISTRAL", "https://api.mistral.ai/v1", ""),
    ("openrouter", "OPENROUTER", "https://openrouter.ai/api/v1", ""),
    ("perplexity", "PERPLEXITY", "https://api.perplexity.ai", ""),
    ("togetherai", "TOGETHER", "https://api.together.xyz/v1", ""),
    ("venice", "VENICE", "https://api.venice.ai/api/v1", ""),
    ("vercel", "AI_GATEWAY", "https://ai-gateway.vercel.sh/v1", ""),
    ("vertex", "VERTEX", "", ""),
    ("xai", "XAI", "https://api.x.ai/v1", ""),
];

/// The provider, how its models' names start, and the words for its middle size.
const MAKERS: [(&str, &str, &[&str]); 3] =
    [("anthropic", "claude", &["sonnet"]), ("openai", "gpt", &["terra", "mini"]), ("google", "gemini", &["flash"])];

struct Provider {
    name: &'static str,
    prefix: &'static str,
    key: Option<String>,
    base: Option<String>,
    /// A server that the person named may need no key.
    is_set_up: bool,
    usual_model: &'static str,
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

/// Whether it is a provider's key or address.
pub fn is_variable(name: &str) -> bool {
    let prefix = name.strip_suffix("_API_KEY").or(name.strip_suffix("_BASE_URL"));
    PROVIDERS.iter().any(|(_, own, ..)| Some(*own) == prefix)
}

/// Of the providers that are set up.
pub fn addresses() -> impl Iterator<Item = String> {
    providers().filter(|provider| provider.is_set_up).filter_map(|provider| provider.base)
}

fn providers() -> impl Iterator<Item = Provider> {
    PROVIDERS.into_iter().map(|(name, prefix, usual_base, usual_model)| {
        let (key, base) = (variable(&format!("{prefix}_API_KEY")), variable(&format!("{prefix}_BASE_URL")));
        let is_set_up = base.is_some() || (key.is_some() && !usual_base.is_empty());
        Provider {
            name,
            prefix,
            key,
            base: base.or(Some(usual_base.to_owned()).filter(|base| !base.is_empty())),
            is_set_up,
            usual_model,
        }
    })
}

impl Provider {
    fn api(&self) -> Api {
        if self.name == "anthropic" { Api::Anthropic } else { Api::OpenAi }
    }

    /// `path` is under the API's version.
    fn url(&self, path: &str) -> String {
        let base = self.base.as_deref().unwrap_or_default().trim_end_matches('/');
        match self.api() {
            Api::Anthropic => format!("{}/v1/{path}", base.trim_end_matches("/v1")),
            Api::OpenAi => format!("{base}/{path}"),
        }
    }

    fn signed<Body>(&self, request: ureq::RequestBuilder<Body>) -> ureq::RequestBuilder<Body> {
        let key = self.key.iter();
        match self.api() {
            Api::Anthropic => {
                key.fold(request.header("anthropic-version", "2023-06-01"), |it, key| it.header("x-api-key", key))
            }
            Api::OpenAi => key.fold(request, |it, key| it.header("authorization", format!("Bearer {key}"))),
        }
    }

    /// Empty if it does not say.
    fn served(&self) -> Vec<String> {
        let url = self.url("models");
        let bytes =
            self.signed(http::agent(&url).get(&url)).call().and_then(|mut answer| answer.body_mut().read_to_vec());
        let list: Value = serde_json::from_slice(&bytes.unwrap_or_default()).unwrap_or_default();
        let names = list["data"].as_array().into_iter().flatten().filter_map(|model| model["id"].as_str());
        names.map(|name| name.trim_start_matches("models/").to_owned()).collect()
    }

    /// `None` for a provider of many makers' models, among which nothing can choose for the person.
    fn usual(&self) -> Option<String> {
        let known = Some(self.usual_model).filter(|model| !model.is_empty())?;
        let (_, maker, sizes) = MAKERS.into_iter().find(|(name, ..)| *name == self.name).unwrap_or_default();
        Some(model_names::usual(&self.served(), maker, sizes).map_or(known, String::as_str).to_owned())
    }
}

fn not_set_up(what: &str) -> Problem {
    let place = "in the `env` of tabroost's entry in your MCP client, and restart the client. For the portal, set it in \
                 your shell and run `tabroost init --portal`";
    Problem::new(Code::PermissionDenied, format!("run_goal has no model to use. Set {what} {place}."))
}

pub fn choose(name: Option<String>) -> Result<Model> {
    let name = name.or_else(|| variable("TABROOST_MODEL")).unwrap_or_default();
    let (prefix, rest) = name.split_once('/').unwrap_or((&name, ""));
    let maker = MAKERS.into_iter().find(|(_, start, _)| name.starts_with(start));
    let (provider, model) = match providers().find(|provider| provider.name == prefix) {
        Some(provider) => (Some(provider), rest),
        None => {
            let of_maker = providers()
                .find(|provider| provider.is_set_up && maker.is_some_and(|(maker, ..)| provider.name == maker));
            (of_maker.or_else(|| providers().find(|provider| provider.is_set_up)), name.as_str())
        }
    };
    let any = "ANTHROPIC_API_KEY, OPENAI_API_KEY or another provider's key, or OPENAI_BASE_URL for a local server,";
    let provider = provider.ok_or_else(|| not_set_up(any))?;
    if !provider.is_set_up {
        let address =
            if provider.base.is_none() { format!(" and {}_BASE_URL", provider.prefix) } else { String::new() };
        return Err(not_set_up(&format!("{}_API_KEY{address}", provider.prefix)));
    }
    let model = if model.is_empty() { provider.usual() } else { Some(model.to_owned()) };
    let model = model.ok_or_else(|| {
        Problem::invalid("model", format!("is required. Give {}/NAME, or set TABROOST_MODEL.", provider.name))
    })?;
    Ok(Model { provider: provider.name.to_owned(), name: model, api: provider.api() })
}

pub fn ask(provider: &str, body: &Value) -> Result<ModelAnswer> {
    let provider = providers()
        .find(|known| known.name == provider && known.is_set_up)
        .ok_or_else(|| not_set_up("the provider's key"))?;
    let url = provider.url(if provider.api() == Api::Anthropic { "messages" } else { "chat/completions" });
    let (request, key) = (provider.signed(http::agent(&url).post(&url)), provider.key.as_deref());
    let without_key = |text: String| key.into_iter().fold(text, |text, key| text.replace(key, "[REDACTED]"));
    let sent =
        request.content_type("application/json").config().timeout_global(Some(TIMEOUT)).build().send(body.to_string());
    let mut response = sent
        .map_err(|error| Problem::new(Code::Disconnected, without_key(format!("it could not be reached ({error})"))))?;
    let mut bytes = Vec::new();
    // A stream that is cut shows in what came of it.
    let _ = response.body_mut().as_reader().take(MAX_BYTES).read_to_end(&mut bytes);
    let (status, text) = (response.status().as_u16(), String::from_utf8_lossy(&bytes).into_owned());
    // A refusal may quote the key. A local server's may be any word, which an answer is free to use.
    let body = if status == 200 && key.is_some_and(|key| key.len() < 16) { text } else { without_key(text) };
    let served = if status == 404 { provider.served() } else { Vec::new() };
    let served = served.into_iter().take(MOST_NAMED).map(without_key).collect();
    Ok(ModelAnswer { served, status, retry_after_seconds: http::retry_after(&response), body })
}
