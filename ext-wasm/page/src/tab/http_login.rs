//! HTTP authentication. Chrome asks for it in a dialog of its own, which no page script or input can reach.

use tabroost_base::sync::Finally;
use tabroost_cdp::fetch;
use tabroost_chrome::debugger::Session;
use tabroost_protocol::Result;

use super::Tab;

const SCHEMES: [&str; 4] = ["basic", "digest", "ntlm", "negotiate"];

pub struct Credentials {
    pub origin: String,
    /// The user name and the password. They are given once, so that a wrong pair locks no account.
    pub pair: Option<(String, String)>,
}

impl Tab {
    /// Whether the top document is a server's request for a password.
    pub fn asks_for_http_login(&self) -> bool {
        let asks = |request: &crate::capture::network::Request| {
            let is_challenge = |(name, value): (&String, &String)| {
                let value = value.to_lowercase();
                name.eq_ignore_ascii_case("www-authenticate") && SCHEMES.iter().any(|scheme| value.contains(scheme))
            };
            request.status() == 401 && request.response_headers().iter().any(is_challenge)
        };
        self.known_top().and_then(|top| self.load_of(&top, asks)).unwrap_or(false)
    }

    /// Answers the origin's next challenge while `load` runs. Chrome then remembers an answer that was accepted.
    pub async fn logging_in<T>(&self, credentials: Credentials, load: impl Future<Output = Result<T>>) -> Result<T> {
        self.login.replace(Some(credentials));
        let _done = Finally(|| {
            self.login.take();
            self.post_fetch();
        });
        self.update_fetch().await?;
        load.await
    }

    pub(super) fn on_challenge(&self, session: &Session, asked: &fetch::AuthRequired) {
        let challenge = &asked.auth_challenge;
        let is_meant =
            |login: &&mut Credentials| login.origin == challenge.origin && challenge.source.as_deref() != Some("Proxy");
        let pair = self.login.borrow_mut().as_mut().filter(is_meant).and_then(|login| login.pair.take());
        let response = if pair.is_some() { "ProvideCredentials" } else { "CancelAuth" }.to_owned();
        let (username, password) = pair.unzip();
        session.post(fetch::ContinueWithAuth {
            request_id: asked.request_id.clone(),
            auth_challenge_response: fetch::AuthChallengeResponse { response, username, password },
        });
    }
}
