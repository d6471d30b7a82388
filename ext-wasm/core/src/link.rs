//! Messages from the native host: connections, and the calls that they carry.

use std::rc::Rc;

use futures::future::abortable;
use serde_json::json;
use tabroost_protocol::settings::Settings;
use tabroost_protocol::wire::{Call, Envelope, HOST, Hello, Reply, Request, Response, Surroundings};
use tabroost_protocol::{Code, Problem};

use crate::app::App;
use crate::client::Connection;
use crate::context::Caller;
use crate::trust::Exit;
use crate::{dispatch, person, waker};

pub fn connected(app: &Rc<App>) {
    waker::arm(app);
    app.welcome(HOST);
    app.announce_residents();
    crate::downloads::watch(&app.ports);
}

/// The host is gone. Its clients keep their tabs, as they will connect to the next one.
pub fn disconnected(app: &Rc<App>) {
    for connection in app.connections.take().values() {
        connection.close();
        connection.client.set_left_at(Some(app.ports.now()));
    }
    app.launched.take();
    app.tidy_after_grace();
}

pub fn receive(app: &Rc<App>, json: &str) {
    let Ok(Envelope { conn, message }) = serde_json::from_str::<Envelope<Request>>(json) else { return };
    let connection = app.connections.borrow().get(&conn).cloned();
    match (message, connection) {
        (Request::Hello(hello), known) => greet(app, conn, hello, known),
        (Request::Host(surroundings), _) if conn == HOST => settle_in(app, surroundings),
        (Request::About(about), Some(connection)) => drop(connection.about.replace(about)),
        (Request::Call(call), Some(connection)) => start(app, connection, call),
        (Request::Cancel { id }, Some(connection)) => {
            connection.calls.borrow().get(&id).inspect(|call| call.abort());
        }
        (Request::Lent { id, result }, Some(connection)) => connection.lent(id, result),
        (Request::Gone, Some(connection)) => part(app, conn, &connection),
        _ => {}
    }
}

fn settle_in(app: &Rc<App>, Surroundings { launched, artifact_dir, policy, secrets }: Surroundings) {
    app.ports.vault.set(secrets);
    app.launched.set(Some(launched));
    // No call is waiting for the person's own browser to start, and its extension may be a packed one.
    if !launched {
        waker::open(app);
    }
    policy.iter().for_each(|policy| app.standing.learn(policy, true));
    let policy = policy.unwrap_or_default();
    app.host().settings.replace(Rc::new(Settings { artifact_dir: Some(artifact_dir), policy, ..Settings::default() }));
}

fn greet(app: &App, conn: u32, hello: Hello, known: Option<Rc<Connection>>) {
    let connection = known.unwrap_or_else(|| Rc::new(Connection::new(conn, app.client(&hello.client, hello.named))));
    app.standing.learn(&hello.settings.policy, false);
    connection.settings.replace(Rc::new(hello.settings));
    app.connections.borrow_mut().insert(conn, connection);
    app.welcome(conn);
}

fn part(app: &Rc<App>, conn: u32, connection: &Connection) {
    connection.close();
    app.connections.borrow_mut().remove(&conn);
    app.dismiss_if_gone(&connection.client);
}

fn start(app: &Rc<App>, connection: Rc<Connection>, Call { id, command, mut args, format, operation }: Call) {
    let caller = Caller::new(app.clone(), connection.clone(), id, operation);
    let exit = Exit::new(&caller, &args, format);
    connection.client.called_at.set(caller.now());
    let stopper = app.clone();
    let (work, handle) = abortable(async move {
        if let Some(answer) = dispatch::private::answer(&caller, &command, &mut args) {
            return answer.await.map(Reply::Json);
        }
        exit.pass(dispatch::call(&caller, &command, args).await)
    });
    connection.calls.borrow_mut().insert(id, handle);
    app.ports.spawn(async move {
        let cancelled = |_| {
            stopper.tabs.check_not_stopped()?;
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
    let result = match command.strip_prefix("person.") {
        Some(request) => person::ask(&app, request, &args).await,
        None => dispatch::call_for_person(&Caller::resident(app), command, args)
            .await
            .map(|output| output.summary.unwrap_or(output.raw)),
    };
    match result {
        Ok(result) => json!({ "result": result }),
        Err(problem) => json!({ "error": problem }),
    }
    .to_string()
}
