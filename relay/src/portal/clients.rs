//! Chooses the link for an HTTP request. Each session has its own, and requests with the same client name share one.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use hyper::http::request::Parts;
use hyper::{StatusCode, Uri};
use tabroost_bridge::link::Link;
use tabroost_bridge::mcp::{ManagedLink, Server};
use tabroost_bridge::surface::Surface;
use tabroost_protocol::{Code, Problem, Result};

use super::http::{self, Refusal};

pub const SESSION_HEADER: &str = "mcp-session-id";
/// How long an idle client is remembered.
pub const IDLE_LIFETIME: Duration = Duration::from_secs(30 * 60);
/// How often idle named clients are disconnected. The extension counts their stay from then.
const SWEEP: Duration = Duration::from_secs(30);
const LONGEST_NAME: usize = 100;

/// Makes the link of a client, by its name if it has one.
pub type NewLink = Box<dyn Fn(Option<String>) -> anyhow::Result<Link> + Send + Sync>;

pub struct Clients {
    new_link: NewLink,
    /// Never connected. It tells where a new client would look.
    probe: Link,
    named: Mutex<HashMap<String, NamedClient>>,
}

struct NamedClient {
    link: Arc<ManagedLink>,
    used: Instant,
}

/// A session's link, made at its first call.
type SessionLink = Mutex<Option<Arc<ManagedLink>>>;

pub fn check_name(uri: &Uri) -> Result<(), Refusal> {
    let is_usable =
        |name: String| (1..=LONGEST_NAME).contains(&name.chars().count()) && !name.contains(char::is_control);
    match http::query(uri, "client").is_none_or(is_usable) {
        true => Ok(()),
        false => Err(Refusal::new(StatusCode::BAD_REQUEST, format!("`client` takes 1 to {LONGEST_NAME} characters."))),
    }
}

impl Clients {
    /// Fails on settings that would fail every client.
    pub fn start(new_link: NewLink) -> anyhow::Result<Arc<Self>> {
        let clients = Arc::new(Self { probe: new_link(None)?, new_link, named: Mutex::default() });
        tokio::spawn(clients.clone().sweep());
        Ok(clients)
    }

    pub async fn has_browser(&self) -> bool {
        self.probe.has_host().await
    }

    pub fn http_server(self: &Arc<Self>, surface: &Surface) -> Server {
        let (clients, own) = (self.clone(), SessionLink::default());
        Server::new(surface.clone(), move |context| {
            let request =
                context.extensions.get::<Parts>().ok_or_else(|| Problem::internal("A call has no request"))?;
            let name = http::query(&request.uri, "client").or_else(|| {
                // Without a session, the program's name is all that tells one client from another.
                let program = context.meta.client_info().map(|program| format!(":{}", program.name));
                (!request.headers.contains_key(SESSION_HEADER)).then(|| format!("http{}", program.unwrap_or_default()))
            });
            clients.link(name, &own)
        })
    }

    pub fn sse_server(self: &Arc<Self>, surface: &Surface, uri: &Uri) -> Server {
        let (clients, own, name) = (self.clone(), SessionLink::default(), http::query(uri, "client"));
        Server::new(surface.clone(), move |_| clients.link(name.clone(), &own))
    }

    fn link(&self, name: Option<String>, own: &SessionLink) -> Result<Arc<ManagedLink>> {
        let new_link =
            |name| (self.new_link)(name).map_err(|error| Problem::new(Code::InvalidParam, format!("{error:#}")));
        let Some(name) = name else {
            let mut own = own.lock().unwrap();
            let link = own.take().map_or_else(|| new_link(None).map(ManagedLink::staying_connected), Ok)?;
            return Ok(own.insert(link).clone());
        };
        let mut named = self.named.lock().unwrap();
        let link = match named.remove(&name) {
            Some(known) => known.link,
            None => ManagedLink::new(new_link(Some(name.clone()))?),
        };
        named.insert(name, NamedClient { link: link.clone(), used: Instant::now() });
        Ok(link)
    }

    async fn sweep(self: Arc<Self>) {
        loop {
            tokio::time::sleep(SWEEP).await;
            self.named.lock().unwrap().retain(|_, NamedClient { link, used }| {
                if Arc::strong_count(link) > 1 {
                    *used = Instant::now();
                } else if used.elapsed() > SWEEP {
                    link.disconnect();
                }
                used.elapsed() < IDLE_LIFETIME
            });
        }
    }
}
