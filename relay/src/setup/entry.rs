//! A server's entry in an MCP client's configuration, in each client's format.

use std::path::Path;

use anyhow::Result;
use serde_json::{Map, Value, json};

use super::config::Config;

pub const NAME: &str = "tabroost";

#[derive(Clone, Debug, PartialEq)]
pub enum ServerEntry {
    Stdio { command: String, args: Vec<String>, env: Map<String, Value> },
    Http { url: String, headers: Map<String, Value> },
}

#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    /// No `type`, and the address under this key.
    Plain(&'static str),
    StdioOnly,
    Typed,
    Cline,
    Copilot,
    Codex,
    Goose,
    OpenCode,
    McPorter,
}

impl Dialect {
    /// The keys of the command, the environment, the address and the headers.
    fn keys(self) -> [&'static str; 4] {
        match self {
            Self::Plain(url) => ["command", "env", url, "headers"],
            Self::Codex => ["command", "env", "url", "http_headers"],
            Self::Goose => ["cmd", "envs", "uri", "headers"],
            Self::OpenCode => ["command", "environment", "url", "headers"],
            Self::McPorter => ["command", "env", "baseUrl", "headers"],
            _ => ["command", "env", "url", "headers"],
        }
    }

    /// What the client wants besides those.
    fn extras(self, is_stdio: bool) -> Value {
        let kind = |stdio, http| if is_stdio { stdio } else { http };
        match self {
            Self::Typed => json!({ "type": kind("stdio", "http") }),
            Self::Cline => json!({ "type": kind("stdio", "streamableHttp"), "disabled": false }),
            Self::Copilot => json!({ "type": kind("local", "http"), "tools": ["*"] }),
            Self::Goose => {
                json!({ "name": NAME, "type": kind("stdio", "streamable_http"), "enabled": true, "timeout": 300 })
            }
            Self::OpenCode => json!({ "type": kind("local", "remote") }),
            // Otherwise each of its calls starts a new server, which has no current tab.
            Self::McPorter => json!({ "lifecycle": "keep-alive" }),
            Self::Plain(_) | Self::StdioOnly | Self::Codex => json!({}),
        }
    }

    pub fn write(self, entry: &ServerEntry) -> Value {
        let [command_key, env_key, url_key, headers_key] = self.keys();
        let mut fields = self.extras(matches!(entry, ServerEntry::Stdio { .. }));
        match entry {
            ServerEntry::Stdio { command, args, env } => {
                if self == Self::OpenCode {
                    fields[command_key] = [command].into_iter().chain(args).cloned().collect();
                } else {
                    fields[command_key] = json!(command);
                    fields["args"] = json!(args);
                }
                if !env.is_empty() {
                    fields[env_key] = json!(env);
                }
            }
            ServerEntry::Http { url, headers } => {
                fields[url_key] = json!(url);
                fields[headers_key] = json!(headers);
            }
        }
        fields
    }

    pub fn read(self, fields: &Value) -> Option<ServerEntry> {
        let [command_key, env_key, url_key, headers_key] = self.keys();
        let object = |key| fields[key].as_object().cloned().unwrap_or_default();
        if let Some(url) = fields[url_key].as_str().or(fields["url"].as_str()) {
            return Some(ServerEntry::Http { url: url.to_owned(), headers: object(headers_key) });
        }
        let listed = |key| match &fields[key] {
            Value::Array(items) => items.as_slice(),
            Value::Null => &[],
            one => std::slice::from_ref(one),
        };
        let word = |word: &Value| word.as_str().map_or_else(|| word.to_string(), Into::into);
        let mut words = listed(command_key).iter().chain(listed("args")).map(word);
        listed(command_key).first()?.as_str()?;
        Some(ServerEntry::Stdio { command: words.next()?, args: words.collect(), env: object(env_key) })
    }

    /// Adds the entry, or changes only those of its fields that must differ.
    pub fn put(self, config: &mut Config, key: &[&str], wanted: &ServerEntry) -> Result<()> {
        let Some(present) = config.get(key).and_then(|fields| self.read(fields)) else {
            return config.set(key, Some(&self.write(wanted)));
        };
        let (before, after) = (self.write(&present), self.write(&wanted.over(present)));
        let names = [&before, &after].into_iter().filter_map(Value::as_object).flat_map(Map::keys);
        for name in names.filter(|name| before.get(name) != after.get(name)) {
            config.set(&[key, &[name]].concat(), after.get(name))?;
        }
        Ok(())
    }
}

impl ServerEntry {
    /// This entry, with what the user has made of the `present` one.
    fn over(&self, present: Self) -> Self {
        let merged = |mut theirs: Map<String, Value>, ours: &Map<String, Value>| {
            theirs.extend(ours.clone());
            theirs
        };
        match (self, present) {
            (Self::Stdio { command, args, env }, Self::Stdio { command: theirs, args: their_args, env: their_env }) => {
                // A wrapper, such as npx or a script, is their choice.
                let is_ours = Path::new(&theirs).is_absolute() && Path::new(&theirs).file_stem() == Some(NAME.as_ref());
                let command = if is_ours { command.clone() } else { theirs };
                Self::Stdio { command, args: with_options(their_args, args), env: merged(their_env, env) }
            }
            (Self::Http { url, headers }, Self::Http { url: theirs, headers: their_headers }) => {
                let query = theirs.find('?').map_or("", |at| &theirs[at..]);
                Self::Http { url: format!("{url}{query}"), headers: merged(their_headers, headers) }
            }
            // Running `init` after an upgrade must not take a client off the portal.
            (Self::Stdio { .. }, present) => present,
            (Self::Http { .. }, _) => self.clone(),
        }
    }
}

/// `args`, with each option of `wanted` in place of any that it rules out.
fn with_options(mut args: Vec<String>, wanted: &[String]) -> Vec<String> {
    for option in wanted.chunk_by(|_, next| !next.starts_with("--")) {
        if args.windows(option.len()).any(|present| present == option) {
            continue;
        }
        let rivals = if matches!(&*option[0], "--full" | "--tools") { ["--full", "--tools"] } else { [&*option[0]; 2] };
        if let Some(at) = args.iter().position(|arg| rivals.iter().any(|rival| arg.split('=').next() == Some(rival))) {
            let words = if args[at].contains('=') || args[at] == "--full" { 1 } else { 2 };
            args.drain(at..args.len().min(at + words));
        }
        args.extend_from_slice(option);
    }
    args
}
