//! Messages from the native host: connections, and the calls that they carry.

use std::rc::Rc;

use futures::future::abortable;
use serde_json::json;
use tabroost_call::client::Connection;
use tabroost_call::context::Caller;
use tabroost_privacy::reply::ReplyFilter;
use tabroost_protocol::settings::Settings;
use tabroost_protocol::wire::{Call, Envelope, HOST, Hello, HostInfo, Reply, Request, Response};
use tabroost_protocol::{Code, Problem};

use super::{App, person, pointing, waker};
use crate::dispatch;

pub fn connected(app: &Rc<App>) {
    waker::arm(app);
    app.welcome(HOST);
    app.env.announce_keep_alive();
    tabroost_act::downloads::watch(&app.env.ports);
}

/// The host is gone. Its clients keep their tabs, as they will connect to the next one.
pub fn disconnected(app: &Rc<App>) {
    app.env.clients.disconnect_all();
    app.env.launched.take();
    app.tidy_after_grace();
}

pub fn receive(app: &Rc<App>, json: &str) {
    let Ok(Envelope { conn, message }) = serde_json::from_str::<Envelope<Request>>(json) else { return };
    let connection = app.env.clients.connection(conn);
    match (message, connection) {
        (Request::Hello(hello), _) => greet(app, conn, hello),
        (Request::Host(info), _) if conn == HOST => learn_host_info(app, info),
        (Request::About(about), Some(connection)) => drop(connection.about.replace(about)),
        (Request::Call(call), Some(connection)) => start(app, connection, call),
        (Request::Cancel { id }, Some(connection)) => {
            connection.calls.borrow().get(&id).inspect(|call| call.abort());
        }
        (Request::HostReply { id, result }, Some(connection)) => connection.answer_host_request(id, result),
        (Request::Gone, Some(connection)) => part(app, conn, &connection),
        _ => {}
    }
}

fn learn_host_info(app: &Rc<App>, HostInfo { launched, artifact_dir, policy, secrets }: HostInfo) {
    tabroost_features::channel::send::note_secrets(&app.env, !secrets.is_empty());
    app.env.vault.set(secrets);
    app.env.launched.set(Some(launched));
    // No call is waiting for the person's own browser to start, and its extension may be a packed one.
    if !launched {
        waker::open(app);
    }
    policy.iter().for_each(|policy| app.env.stored_rules.learn(policy, true));
    let policy = policy.unwrap_or_default();
    app.env.host().settings.replace(Rc::new(Settings {
        artifact_dir: Some(artifact_dir),
        policy,
        ..Settings::default()
    }));
}

fn greet(app: &App, conn: u32, hello: Hello) {
    let connection = app.env.clients.connect(conn, &hello.client, hello.named);
    app.env.stored_rules.learn(&hello.settings.policy, false);
    connection.settings.replace(Rc::new(hello.settings));
    app.welcome(conn);
}

fn part(app: &Rc<App>, conn: u32, connection: &Connection) {
    app.env.clients.disconnect(conn);
    app.dismiss_if_gone(&connection.client);
}

fn start(app: &Rc<App>, connection: Rc<Connection>, Call { id, command, mut args, format, operation }: Call) {
    let caller = Caller::new(app.env.clone(), connection.clone(), id, operation);
    let filter = ReplyFilter::new(
        app.env.vault.clone(),
        &caller.settings(),
        &args,
        format,
        app.env.ports.runtime.random() as u32,
    );
    connection.client.called_at.set(caller.now());
    let (tabs, state) = (app.env.tabs.clone(), app.state.clone());
    let (work, handle) = abortable(async move {
        if let Some(answer) = dispatch::private::answer(&state, &caller, &command, &mut args) {
            return answer.await.map(Reply::Json);
        }
        filter.pass(caller.call(&command, args).await)
    });
    connection.calls.borrow_mut().insert(id, handle);
    app.env.ports.spawn(async move {
        let cancelled = |_| {
            tabs.check_not_stopped()?;
            Err(Problem::new(Code::Cancelled, "The call was cancelled. What it had already done stays done."))
        };
        let result = work.await.unwrap_or_else(cancelled);
        connection.calls.borrow_mut().remove(&id);
        if let Err(refusal) = connection.send(Response::Reply { id, result }) {
            let problem =
                Problem::new(Code::LimitExceeded, format!("The reply is too large ({refusal}). Ask for less."));
            drop(connection.send(Response::Reply { id, result: Err(problem) }));
        }
    });
}

/// A command from one of the extension's own pages, or a request that only they can make. Gives `{result}` or `{error}` as JSON.
pub async fn call_from_page(app: Rc<App>, command: &str, args: &str) -> String {
    let args = serde_json::from_str(args).unwrap_or_default();
    let result = match command.split_once('.') {
        Some(("person", request)) => person::ask(&app, request, &args).await,
        Some(("pointing", request)) => pointing::ask(&app, request, &args).await,
        _ => dispatch::call_for_person(&app.state, &Caller::background(app.env.clone()), command, args)
            .await
            .map(|output| output.summary.unwrap_or(output.raw)),
    };
    match result {
        Ok(result) => json!({ "result": result }),
        Err(problem) => json!({ "error": problem }),
    }
    .to_string()
}
