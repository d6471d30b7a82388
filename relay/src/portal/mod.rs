//! The portal: MCP over HTTP on loopback, for clients that cannot start a process here.

mod clients;
pub mod control;
mod guard;
mod http;
mod sse;
pub mod token;

use std::convert::Infallible;
use std::io::{self, Write};
use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Request, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use serde_json::json;
use tabroost_bridge::surface::Surface;
use tabroost_protocol::VERSION;
use tokio::net::TcpListener;

use self::clients::{Clients, NewLink};
use self::guard::Guard;
use self::http::{Refusal, Response, Streamable};
use crate::home::Home;
use crate::log;
use crate::signal::stop_signal;

pub const DEFAULT_PORT: u16 = 3001;

struct Portal {
    guard: Guard,
    surface: Surface,
    clients: Arc<Clients>,
    streamable: Streamable,
    sse: sse::Sessions,
    started: Instant,
}

pub fn url(port: u16) -> String {
    format!("http://127.0.0.1:{port}/mcp")
}

/// Runs until a signal, or until it is told to stop. Prints its address once it listens.
pub async fn serve(home: &Home, port: u16, surface: Surface, new_link: NewLink) -> Result<()> {
    let clients = Clients::start(new_link)?;
    let listener = bind(port).await?;
    let port = listener.local_addr()?.port();
    let portal = Arc::new(Portal {
        guard: Guard::new(token::read_or_create(home)?),
        streamable: Streamable::new(&surface, &clients),
        sse: sse::Sessions::default(),
        started: Instant::now(),
        surface,
        clients,
    });
    let (signalled, told_to_stop) = (stop_signal()?, control::listen(home, port)?);
    log::note(format_args!("listening on port {port}"));
    let _ = writeln!(io::stdout(), "{}", url(port));
    let _ = writeln!(io::stderr(), "The portal is up. Its bearer token is in {}.", token::path(home).display());
    tokio::select! {
        () = portal.accept(listener) => {}
        () = signalled => {}
        () = told_to_stop => {}
    }
    Ok(())
}

pub async fn bind(port: u16) -> Result<TcpListener> {
    TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await.map_err(|error| match error.kind() {
        io::ErrorKind::AddrInUse => {
            anyhow!("Port {port} is in use. Stop what listens there, or choose another --port.")
        }
        _ => anyhow!("Cannot listen on port {port}: {error}. Choose another --port."),
    })
}

impl Portal {
    async fn accept(self: Arc<Self>, listener: TcpListener) {
        loop {
            let Ok((stream, _)) = listener.accept().await else {
                // Out of file descriptors, which passes.
                tokio::time::sleep(Duration::from_millis(50)).await;
                continue;
            };
            let _ = stream.set_nodelay(true);
            let portal = self.clone();
            let service = service_fn(move |request| portal.clone().answer(request));
            tokio::spawn(
                http1::Builder::new().timer(TokioTimer::new()).serve_connection(TokioIo::new(stream), service),
            );
        }
    }

    async fn answer(self: Arc<Self>, request: Request<Incoming>) -> Result<Response, Infallible> {
        let cors = match self.guard.check_source(request.headers()) {
            Ok(cors) => cors,
            Err(refusal) => return Ok(refusal.into()),
        };
        let mut response = self.route(request).await.unwrap_or_else(Into::into);
        response.headers_mut().extend(cors);
        Ok(response)
    }

    async fn route(&self, request: Request<Incoming>) -> Result<Response, Refusal> {
        match (request.method(), request.uri().path()) {
            (&Method::OPTIONS, _) => return Ok(http::empty(StatusCode::NO_CONTENT)),
            (&Method::GET, "/health") => return Ok(self.health().await),
            (_, "/mcp" | "/sse" | "/message") => self.guard.check_token(request.headers())?,
            _ => {
                return Err(Refusal::new(StatusCode::NOT_FOUND, "The portal serves /mcp, /sse, /message and /health."));
            }
        }
        clients::check_name(request.uri())?;
        match (request.method(), request.uri().path()) {
            (_, "/mcp") => self.streamable.answer(request).await,
            (&Method::GET, "/sse") => self.sse.open(self.clients.sse_server(&self.surface, request.uri())),
            (&Method::POST, "/message") => self.sse.deliver(request).await,
            _ => Err(Refusal::new(StatusCode::METHOD_NOT_ALLOWED, "Use GET for /sse, and POST for /message.")),
        }
    }

    async fn health(&self) -> Response {
        let mode = match self.surface {
            Surface::CodeMode => "code",
            Surface::Full => "full",
            Surface::Families(_) => "families",
        };
        let health = json!({
            "status": "ok",
            "version": VERSION,
            "mode": mode,
            "transport": "portal",
            "bridgeConnected": self.clients.has_browser().await,
            "toolCount": self.surface.specs().count(),
            "uptime": self.started.elapsed().as_secs_f64(),
        });
        http::json(StatusCode::OK, &health)
    }
}
