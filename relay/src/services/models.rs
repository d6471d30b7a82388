//! Reaches language models. Keys and addresses come from this process's environment, and never go to the extension.

use std::io::Read;
use std::time::Duration;

use serde_json::Value;
use tabroost_protocol::host_request::{Api, Model, ModelAnswer};
use tabroost_protocol::{Code, Problem, Result};

use super::http;

const TIMEOUT: Duration = Duration::from_secs(300);
const MAX_BYTES: u64 = 16 << 20;

/// The name, the prefix of `_API_KEY` and `_BASE_URL`, the usual address, and the model that is used if none is named.
/// Those without an address have one for each account.
const PROVIDERS: [(&str, &str, &str, &str); 22] = [
    ("anthropic", "ANTHROPIC", "https://api.anthropic.com", "claude-sonnet-4-5"),
    ("openai", "OPENAI", "https://api.openai.com/v1", "gpt-5-mini"),
    ("google", "GEMINI", "https://generativelanguage.googleapis.com/v1beta/openai", "gemini-2.5-flash"),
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
}

fn not_set_up(what: &str) -> Problem {
    let place = "in the `env` of tabroost's entry in your MCP client, and restart the client";
    Problem::new(Code::PermissionDenied, format!("run_goal has no model to use. Set {what} {place}."))
}

pub fn choose(name: Option<String>) -> Result<Model> {
    let name = name.or_else(|| variable("TABROOST_MODEL")).unwrap_or_default();
    let (prefix, rest) = name.split_once('/').unwrap_or((&name, ""));
    let maker = [("claude", "anthropic"), ("gpt", "openai"), ("gemini", "google")]
        .into_iter()
        .find(|(start, _)| name.starts_with(start));
    let (provider, model) = match providers().find(|provider| provider.name == prefix) {
        Some(provider) => (Some(provider), rest),
        None => {
            let of_maker = providers()
                .find(|provider| provider.is_set_up && maker.is_some_and(|(_, maker)| provider.name == maker));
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
    let model = [model, provider.usual_model].into_iter().find(|model| !model.is_empty());
    let model = model.ok_or_else(|| {
        Problem::invalid("model", format!("is required. Give {}/NAME, or set TABROOST_MODEL.", provider.name))
    })?;
    Ok(Model { provider: provider.name.to_owned(), name: model.to_owned(), api: provider.api() })
}

pub fn ask(provider: &str, body: &Value) -> Result<ModelAnswer> {
    let provider = providers()
        .find(|known| known.name == provider && known.is_set_up)
        .ok_or_else(|| not_set_up("the provider's key"))?;
    let (base, key) = (provider.base.as_deref().unwrap_or_default().trim_end_matches('/'), provider.key.as_deref());
    let request = match provider.api() {
        Api::Anthropic => {
            let request = http::agent()
                .post(format!("{}/v1/messages", base.trim_end_matches("/v1")))
                .header("anthropic-version", "2023-06-01");
            key.into_iter().fold(request, |request, key| request.header("x-api-key", key))
        }
        Api::OpenAi => {
            let request = http::agent().post(format!("{base}/chat/completions"));
            key.into_iter().fold(request, |request, key| request.header("authorization", format!("Bearer {key}")))
        }
    };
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
    Ok(ModelAnswer { status, retry_after_seconds: http::retry_after(&response), body })
}
