//! Learns the secrets that a tab's pages hold, so that they can be masked wherever they show later.

use serde::Deserialize;
use serde_json::Value;
use tabroost_base::json::Fields;
use tabroost_cdp::{Event, network, runtime};
use tabroost_chrome::debugger::{Sent, Session};
use tabroost_privacy::redact;
use tabroost_privacy::redact::Secrecy;
use tabroost_privacy::vault::seen::{Kind, Seen};

use super::Tab;
use super::document::WORLD_NAME;
use crate::page_messages;

/// In session storage, which is never written to disk.
pub(crate) const SEEN_SECRETS: &str = "seenSecrets";
const BINDING: &str = "tabroostSecret";

/// What `page/collector/secrets.ts` tells.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "SecretReport"))]
struct Report {
    source: Source,
    #[cfg_attr(feature = "typescript", ts(as = "Option<bool>", optional))]
    is_password: bool,
    names: Vec<String>,
    value: String,
    /// What the field held before this key.
    #[cfg_attr(feature = "typescript", ts(as = "Option<String>", optional))]
    earlier: String,
}

page_messages!(Report);

#[derive(Default, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "SecretSource"))]
#[serde(rename_all = "camelCase")]
enum Source {
    /// These three are a field's.
    Filled,
    Typing,
    #[default]
    Typed,
    Cookie,
    Storage,
    /// An element's text.
    Shown,
}

fn learn_cookie(seen: &Seen, cookie: &Value) {
    seen.learn_cookie(cookie.text("name"), cookie.text("value"), cookie["httpOnly"] == true);
}

impl Tab {
    /// For a new session, or one in which `Runtime` was turned off.
    pub(super) fn watch_for_secrets(&self, session: &Session) -> Sent {
        let (vault, cookies) = (self.vault.clone(), session.send(network::GetCookies::default()));
        self.ports.spawn(async move {
            cookies.await.unwrap_or_default().cookies.iter().for_each(|cookie| learn_cookie(&vault.seen, cookie));
        });
        session
            .send(runtime::AddBinding { name: BINDING.to_owned(), execution_context_name: Some(WORLD_NAME.to_owned()) })
    }

    pub(super) fn learn_secrets(&self, event: &Event) {
        let seen = &self.vault.seen;
        match event {
            Event::NetworkRequestWillBeSentExtraInfo(info) => {
                info.associated_cookies.iter().for_each(|sent| learn_cookie(seen, &sent.cookie))
            }
            Event::NetworkResponseReceivedExtraInfo(info) => {
                let set = info.headers.iter().filter(|(name, _)| name.eq_ignore_ascii_case("set-cookie"));
                for line in set.filter_map(|(_, lines)| lines.as_str()).flat_map(str::lines) {
                    let mut parts = line.split(';').map(str::trim);
                    let Some((name, value)) = parts.next().and_then(|pair| pair.split_once('=')) else { continue };
                    seen.learn_cookie(name, value, parts.any(|part| part.eq_ignore_ascii_case("httponly")));
                }
            }
            Event::RuntimeBindingCalled(call) if call.name == BINDING => {
                self.learn_report(serde_json::from_str(&call.payload).unwrap_or_default())
            }
            _ => {}
        }
    }

    fn learn_report(&self, Report { source, is_password, names, value, earlier }: Report) {
        let seen = &self.vault.seen;
        let kind = match source {
            Source::Cookie => return names.iter().for_each(|name| seen.learn_cookie(name, &value, false)),
            // A column called Token may as well list currencies, or their contracts.
            Source::Shown if !redact::is_token(&value) || value.starts_with("0x") => return,
            Source::Storage | Source::Shown => Kind::Token,
            Source::Filled => Kind::Filled,
            Source::Typing => Kind::Typing,
            Source::Typed => Kind::Typed,
        };
        // A field that is called a token may as well hold the name of one.
        let says_so = |name: &String| match Secrecy::of_parameter(name) {
            _ if kind != Kind::Token && redact::field_holds_secret(name, &value) => true,
            // Such as the e-mail address in a field called `forgot-password`.
            Secrecy::Password if value.contains(['@', ' ']) => false,
            secrecy @ (Secrecy::Password | Secrecy::Card) if kind != Kind::Token => secrecy.covers(&value),
            Secrecy::Token | Secrecy::Password => Secrecy::Possible.covers(&value),
            secrecy => secrecy.covers(&value) && redact::is_token(&value),
        };
        seen.supersede(&earlier);
        if (is_password || names.iter().any(says_so)) && seen.learn(kind, &value) && kind != Kind::Token {
            if Secrecy::Card.covers(&value) && kind != Kind::Typing {
                seen.learn(kind, &value.replace([' ', '-'], ""));
            }
            self.ports.remember(SEEN_SECRETS, seen.to_remember());
        }
    }
}
