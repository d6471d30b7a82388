//! A client's link to a browser. It reconnects when a connection drops, and never sends a call twice.

use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use async_trait::async_trait;
use serde_json::{Value, json};
use tabroost_protocol::args::{Args, Fields};
use tabroost_protocol::commands::code_mode::Search;
use tabroost_protocol::commands::connection::{ListProfiles, SwitchProfile};
use tabroost_protocol::commands::shared::Deadline;
use tabroost_protocol::policy::{Policy, Source};
use tabroost_protocol::search::search;
use tabroost_protocol::wire::{Format, Reply};
use tabroost_protocol::{Code, Command, Effect, Problem, Result, Spec};
use tokio::sync::Mutex;
use tokio::time::{Instant, sleep, timeout_at};

use crate::connection::{CallUpdate, Connection};
use crate::limits::{RateLimiter, check_nesting};
use crate::services::Log;

/// How often a waiting call looks for the host.
const RETRY: Duration = Duration::from_millis(5);
/// The longest pause between looks when no call is waiting.
const IDLE_RETRY: Duration = Duration::from_secs(1);

/// How long after its own deadline the extension may still answer.
const LATE_ANSWER: Duration = Duration::from_secs(10);

const LONGEST_VERIFICATION: Duration = Duration::from_secs(45);

const POLICY_POLL: Duration = Duration::from_millis(500);

/// Finds the browser that a client asked for, and holds the connection to it.
#[async_trait]
pub trait Connector: Send + Sync {
    /// The open connection, or `None` after one step towards it. It may launch a browser.
    async fn try_connect(&mut self) -> Result<Option<Arc<Connection>>>;
    /// As [`Self::try_connect`], but launches nothing.
    async fn reconnect(&mut self) -> Option<Arc<Connection>>;
    /// How long a call should keep trying.
    fn connect_timeout(&self) -> Duration;
    /// Says why no connection came in that time.
    async fn give_up(&mut self) -> Problem;
    /// The next attempt goes back to the same host.
    fn disconnect(&mut self);
    /// Whether a host listens where this client would look.
    async fn has_host(&self) -> bool;
    /// What the MCP client calls itself, for this connection and later ones.
    fn set_title(&mut self, title: Option<&String>);
    /// For this connection and later ones.
    fn set_policy(&mut self, policy: Policy);
    /// The result of `list_profiles`.
    async fn list_profiles(&self) -> Value;
    /// The result of `switch_profile`.
    fn switch_profile(&self, profile: Option<&str>) -> Result<Value>;
}

/// Reads a client's policy as it is now.
pub trait PolicyReader: Send {
    fn read(&mut self, source: &Source) -> Result<Policy>;
}

pub struct Link {
    connector: Mutex<Box<dyn Connector>>,
    policy_reader: std::sync::Mutex<Box<dyn PolicyReader>>,
    policy: std::sync::Mutex<Policy>,
    build: &'static str,
    log: &'static dyn Log,
    title: OnceLock<String>,
    rate: std::sync::Mutex<RateLimiter>,
}

impl Link {
    /// `build` is the id of the extension that this program was built with.
    pub fn new(
        connector: Box<dyn Connector>,
        policy: Policy,
        policy_reader: Box<dyn PolicyReader>,
        build: &'static str,
        log: &'static dyn Log,
    ) -> Self {
        Self {
            connector: connector.into(),
            policy_reader: policy_reader.into(),
            policy: policy.into(),
            build,
            log,
            title: OnceLock::new(),
            rate: RateLimiter::new(std::time::Instant::now()).into(),
        }
    }

    /// Dropping the future cancels the call.
    pub async fn call<F: Future<Output = ()>>(
        &self,
        spec: &Spec,
        args: Value,
        format: Format,
        on_progress: impl FnMut(String, Option<f64>) -> F,
    ) -> Result<Reply> {
        self.rate.lock().unwrap().admit(std::time::Instant::now())?;
        check_nesting(&args)?;
        if [Search::SPEC, ListProfiles::SPEC, SwitchProfile::SPEC].iter().any(|offline| offline.name == spec.name) {
            return self.answer_offline(spec, args).await.map(Reply::Json);
        }
        let outcome = self.send(spec, args, format, on_progress).await;
        outcome.inspect_err(|problem| self.log.note(format_args!("{} failed: {}", spec.name, problem.code)))
    }

    async fn send<F: Future<Output = ()>>(
        &self,
        spec: &Spec,
        args: Value,
        format: Format,
        mut on_progress: impl FnMut(String, Option<f64>) -> F,
    ) -> Result<Reply> {
        let connection = self.connect().await?;
        let is_other_build = connection.welcome.build != self.build;
        let deadline = Instant::now() + time_allowed(spec, &args) + LATE_ANSWER;
        let operation =
            spec.gives_receipt().then(|| format!("op_{:012x}", RandomState::new().hash_one(deadline) >> 16));
        let in_doubt = |problem: Problem| operation.iter().fold(problem, |problem, id| problem.in_doubt_as(id));
        let mut call = connection.start(spec.name, args, format, operation.clone())?;
        loop {
            match timeout_at(deadline, call.next()).await.map_err(|_| in_doubt(timed_out(spec)))? {
                Some(CallUpdate::Progress { message, percent }) => on_progress(message, percent).await,
                Some(CallUpdate::Done(Err(problem))) if is_other_build => return Err(note_other_build(problem)),
                Some(CallUpdate::Done(result)) => return result,
                None => return Err(in_doubt(dropped(spec))),
            }
        }
    }

    pub async fn has_host(&self) -> bool {
        self.connector.lock().await.has_host().await
    }

    /// Leaves the browser until the next call.
    pub(crate) fn disconnect(&self) {
        self.connector.try_lock().iter_mut().for_each(|connector| connector.disconnect());
    }

    /// The catalog and the list of profiles are here too, so these need no browser.
    async fn answer_offline(&self, spec: &Spec, args: Value) -> Result<Value> {
        self.policy.lock().unwrap().check(spec.name)?;
        let mut args = Args::new(args, "")?;
        Deadline::take(&mut args)?;
        if spec.name == Search::SPEC.name {
            let Search { query, limit } = args.finish()?;
            return Ok(search(&query, limit));
        }
        let mut connector = self.connector.lock().await;
        if spec.name == SwitchProfile::SPEC.name {
            return connector.switch_profile(args.finish::<SwitchProfile>()?.profile_id.as_deref());
        }
        args.finish::<ListProfiles>()?;
        connector.reconnect().await;
        Ok(connector.list_profiles().await)
    }

    /// Tells the extension what the MCP client calls itself, for the popup.
    pub(crate) fn set_title(self: &Arc<Self>, title: &str) {
        if self.title.set(title.to_owned()).is_ok() {
            let link = self.clone();
            tokio::spawn(async move { link.connector.lock().await.set_title(link.title.get()) });
        }
    }

    /// Passes on each change of the policy file. An edit that cannot be read leaves the policy as it was.
    pub(crate) async fn watch_policy(self: Arc<Self>) {
        let mut complaint = None;
        loop {
            sleep(POLICY_POLL).await;
            let read = self.policy_reader.lock().unwrap().read(&self.policy.lock().unwrap().source);
            match read {
                Ok(policy) => {
                    complaint = None;
                    self.set_policy(policy).await;
                }
                Err(problem) if complaint.as_ref() != Some(&problem) => {
                    eprintln!("tabroost: keeping the last policy. {}", problem.message);
                    complaint = Some(problem);
                }
                Err(_) => {}
            }
        }
    }

    /// The MCP client's folders, from which uploads may come.
    pub(crate) async fn set_roots(&self, roots: Vec<String>) {
        let mut policy = self.policy.lock().unwrap().clone();
        policy.source.roots = roots;
        self.set_policy(policy).await;
    }

    async fn set_policy(&self, policy: Policy) {
        if std::mem::replace(&mut *self.policy.lock().unwrap(), policy.clone()) != policy {
            self.connector.lock().await.set_policy(policy);
        }
    }

    /// Connects ahead of the first call, and again after each loss, so that the extension sees the client is still
    /// there. A browser that was closed is launched again only by a call.
    pub(crate) async fn maintain(self: Arc<Self>) {
        let mut connection = self.connect().await.ok();
        let mut pause = RETRY;
        loop {
            if let Some(connection) = connection {
                connection.closed().await;
                pause = RETRY;
            }
            sleep(pause).await;
            pause = IDLE_RETRY.min(pause * 2);
            connection = self.connector.lock().await.reconnect().await;
        }
    }

    async fn connect(&self) -> Result<Arc<Connection>> {
        let start = Instant::now();
        loop {
            let mut connector = self.connector.lock().await;
            // The first call must not overtake it, or the audit trail would not name its client.
            connector.set_title(self.title.get());
            if let Some(connection) = connector.try_connect().await? {
                return Ok(connection);
            }
            if start.elapsed() > connector.connect_timeout() {
                return Err(connector.give_up().await);
            }
            drop(connector);
            sleep(RETRY).await;
        }
    }
}

fn time_allowed(spec: &Spec, args: &Value) -> Duration {
    let given =
        Args::new(json!({ "timeoutMs": args.get("timeoutMs") }), "").and_then(|mut args| Deadline::take(&mut args));
    let is_verified = args.get("expect").or(args.get("business")).is_some();
    let verification = if is_verified { LONGEST_VERIFICATION } else { Duration::ZERO };
    Duration::from_millis(given.ok().and_then(|given| given.timeout_ms).unwrap_or(spec.timeout_ms).into())
        + verification
}

fn dropped(spec: &Spec) -> Problem {
    unanswered(spec, Code::Disconnected, &format!("The link to the browser dropped during `{}`.", spec.name))
}

fn timed_out(spec: &Spec) -> Problem {
    let cause = format!("The extension did not answer `{}`, even after its deadline.", spec.name);
    let mut problem = unanswered(spec, Code::Timeout, &cause).with("link", "extension");
    problem.message += " If no call is answered, reload the extension at chrome://extensions, or restart the browser.";
    problem
}

/// `code` is for a call that only reads.
fn unanswered(spec: &Spec, code: Code, cause: &str) -> Problem {
    let (code, advice) = match spec.effect {
        Effect::Read => (code, "Call it again."),
        _ => (Code::OutcomeUnknown, "It may have taken effect. Look at the page before you repeat it."),
    };
    Problem::new(code, format!("{cause} {advice}"))
}

/// Another build may not know a command or a parameter that this one offers.
fn note_other_build(mut problem: Problem) -> Problem {
    if matches!(problem.code, Code::InvalidParam | Code::Unsupported | Code::InternalError) {
        problem.message +=
            "\nThe extension is from another build of tabroost. Run `tabroost init`, and restart this client.";
    }
    problem
}
