//! The HTTP+SSE transport of MCP 2024-11-05: answers go down one event stream, and requests are posted beside it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use http_body_util::{BodyExt, StreamBody};
use hyper::body::{Bytes, Frame, Incoming};
use hyper::header::{self, HeaderValue};
use hyper::{Request, StatusCode};
use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::{RoleServer, ServiceExt};
use tabroost_bridge::mcp::Server;
use tokio::sync::mpsc;
use tokio_stream::StreamExt;
use tokio_stream::wrappers::UnboundedReceiverStream;

use super::http::{self, KEEP_ALIVE, Refusal, Response};
use super::token;

#[derive(Default)]
pub struct Sessions(Arc<Mutex<HashMap<String, mpsc::UnboundedSender<ClientJsonRpcMessage>>>>);

/// A session as its server sees it.
struct Channel {
    posted: mpsc::UnboundedReceiver<ClientJsonRpcMessage>,
    events: mpsc::UnboundedSender<String>,
}

impl Sessions {
    /// The session lasts for as long as the client reads the response.
    pub fn open(&self, server: Server) -> Result<Response, Refusal> {
        let id = token::random().map_err(|error| Refusal::new(StatusCode::INTERNAL_SERVER_ERROR, error.to_string()))?;
        let ((post, posted), (events, stream)) = (mpsc::unbounded_channel(), mpsc::unbounded_channel());
        let _ = events.send(format!("event: endpoint\ndata: /message?sessionId={id}\n\n"));
        self.0.lock().unwrap().insert(id.clone(), post);

        let (sessions, channel) = (self.0.clone(), Channel { posted, events: events.clone() });
        tokio::spawn(async move {
            let serving = async { server.serve(channel).await.ok()?.waiting().await.ok() };
            let keeping_alive = async {
                while tokio::time::timeout(KEEP_ALIVE, events.closed()).await.is_err() {
                    let _ = events.send(": keep-alive\n\n".to_owned());
                }
            };
            tokio::select! {
                _ = serving => {}
                () = keeping_alive => {}
            }
            sessions.lock().unwrap().remove(&id);
        });

        let frames = UnboundedReceiverStream::new(stream).map(|event| Ok(Frame::data(Bytes::from(event))));
        let mut response = Response::new(StreamBody::new(frames).boxed());
        response.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static("text/event-stream"));
        response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("no-cache"));
        Ok(response)
    }

    pub async fn deliver(&self, request: Request<Incoming>) -> Result<Response, Refusal> {
        let unknown = || Refusal::new(StatusCode::BAD_REQUEST, "There is no such session. GET /sse opens one.");
        let id = http::query(request.uri(), "sessionId").ok_or_else(unknown)?;
        let session = self.0.lock().unwrap().get(&id).cloned().ok_or_else(unknown)?;
        let message = serde_json::from_slice(&http::read_json(request.into_body()).await?);
        let message = message
            .map_err(|error| Refusal::new(StatusCode::BAD_REQUEST, format!("This is no JSON-RPC message: {error}.")))?;
        session.send(message).map_err(|_| unknown())?;
        Ok(http::empty(StatusCode::ACCEPTED))
    }
}

impl Transport<RoleServer> for Channel {
    type Error = serde_json::Error;

    /// A stream that nobody reads ends the session by itself.
    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = Result<(), Self::Error>> + Send + 'static {
        let event = serde_json::to_string(&message).map(|json| format!("event: message\ndata: {json}\n\n"));
        std::future::ready(event.map(|event| drop(self.events.send(event))))
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        self.posted.recv().await
    }

    async fn close(&mut self) -> Result<(), Self::Error> {
        Ok(())
    }
}
