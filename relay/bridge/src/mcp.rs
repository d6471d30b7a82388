//! The MCP server. It lists the tools, and passes each tool call to a [`Link`].

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ProgressNotificationParam, ProtocolVersion, ReadResourceRequestParams,
    ReadResourceResponse, ReadResourceResult, Resource, ResourceContents, ServerCapabilities, ServerConfig,
};
use rmcp::service::{NotificationContext, RequestContext, ServerInitializeError};
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::{Value, json};
use tabroost_protocol::Command;
use tabroost_protocol::commands::observation::ReadObservation;
use tabroost_protocol::wire::{Content, Format, Reply};
use tabroost_protocol::{Code, Problem, Result, VERSION};
use tokio::task::JoinSet;

use crate::limits::MAX_CALL_BYTES;
use crate::link::Link;
use crate::surface::Surface;
use crate::{roots, stdio, surrogates};

/// Gives the link by which a request goes.
type FindLink = dyn Fn(&RequestContext<RoleServer>) -> Result<Arc<ManagedLink>> + Send + Sync;

pub struct Server {
    surface: Surface,
    find_link: Box<FindLink>,
    roots_changed: AtomicBool,
}

/// A link and the tasks that look after it. Dropping it ends both.
pub struct ManagedLink {
    link: Arc<Link>,
    tasks: JoinSet<()>,
    knows_roots: tokio::sync::Mutex<bool>,
}

impl ManagedLink {
    pub fn new(link: Link) -> Arc<Self> {
        Arc::new(Self::watching_policy(link))
    }

    /// For a client that has left once it is not connected.
    pub fn staying_connected(link: Link) -> Arc<Self> {
        let mut managed = Self::watching_policy(link);
        managed.tasks.spawn(managed.link.clone().maintain());
        Arc::new(managed)
    }

    fn watching_policy(link: Link) -> Self {
        let link = Arc::new(link);
        Self { tasks: JoinSet::from_iter([link.clone().watch_policy()]), link, knows_roots: false.into() }
    }

    pub fn disconnect(&self) {
        self.link.disconnect();
    }
}

/// Runs until the client closes stdin.
pub async fn serve_stdio(surface: Surface, link: Link) -> anyhow::Result<()> {
    let link = ManagedLink::staying_connected(link);
    let (input, output) = stdio::open();
    // Above our own limit, whose refusal says what is wrong.
    let transport = AsyncRwTransport::new(surrogates::repaired(input), output).with_max_line_length(2 * MAX_CALL_BYTES);
    match Server::new(surface, move |_| Ok(link.clone())).serve(transport).await {
        Ok(service) => drop(service.waiting().await?),
        Err(ServerInitializeError::ConnectionClosed(_)) => {}
        Err(error) => return Err(error.into()),
    }
    Ok(())
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_resources().enable_tools().build())
            .with_server_info(Implementation::new("tabroost", VERSION))
            .with_instructions(self.surface.instructions())
    }

    async fn list_tools(
        &self,
        _request: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        drop(self.link_for(&context));
        Ok(ListToolsResult::with_all_items(self.surface.tools()))
    }

    /// Only what an observation has folded. It is named in that reply, and so is not listed.
    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let read = async {
            self.link_for(&context)?
                .link
                .call(ReadObservation::SPEC, json!({ "uri": request.uri }), Format::Content, |_, _| async {})
                .await
        };
        let reply = read.await.map_err(|problem| ErrorData::resource_not_found(problem.to_string(), None))?;
        let blocks = if let Reply::Content(blocks) = reply { blocks } else { Vec::new() };
        let contents = |block| {
            if let Content::Text(text) = block { Some(ResourceContents::text(text, &request.uri)) } else { None }
        };
        Ok(ReadResourceResult::new(blocks.into_iter().filter_map(contents).collect()).into())
    }

    async fn on_roots_list_changed(&self, _context: NotificationContext<RoleServer>) {
        self.roots_changed.store(true, Ordering::Relaxed);
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let reply = context.ct.run_until_cancelled(self.call(request, &context)).await;
        let result = match reply.unwrap_or_else(|| Err(Problem::new(Code::Cancelled, "The call was cancelled."))) {
            Ok(Reply::Content(mut content)) => {
                // An older client would refuse the whole result for a kind of block that it does not know.
                let knows_links =
                    context.protocol_version().is_none_or(|version| version >= ProtocolVersion::V_2025_06_18);
                content.retain(|block| knows_links || !matches!(block, Content::Link { .. }));
                CallToolResult::success(content.into_iter().map(block).collect())
            }
            Ok(Reply::Json(value)) => CallToolResult::success(vec![ContentBlock::text(value.to_string())]),
            Err(problem) => CallToolResult::error(vec![ContentBlock::text(problem.to_string())]),
        };
        Ok(result.into())
    }
}

impl Server {
    pub fn new(
        surface: Surface,
        find_link: impl Fn(&RequestContext<RoleServer>) -> Result<Arc<ManagedLink>> + Send + Sync + 'static,
    ) -> Self {
        Self { surface, find_link: Box::new(find_link), roots_changed: false.into() }
    }

    fn link_for(&self, context: &RequestContext<RoleServer>) -> Result<Arc<ManagedLink>> {
        let managed = (self.find_link)(context)?;
        context.client_info().inspect(|client| managed.link.set_title(&client.name));
        Ok(managed)
    }

    async fn call(&self, request: CallToolRequestParams, context: &RequestContext<RoleServer>) -> Result<Reply> {
        let spec = self.surface.find(&request.name)?;
        let args = Value::Object(request.arguments.unwrap_or_default());
        let mut progress = 0.0_f64;
        let on_progress = |message, percent: Option<f64>| {
            // MCP wants the number to grow with every notification.
            progress = percent.unwrap_or_default().max(progress + 0.001);
            let notice = context.meta.get_progress_token().map(|token| {
                let mut notice = ProgressNotificationParam::new(token, progress).with_message(message);
                notice.total = percent.map(|_| progress.max(100.0));
                notice
            });
            async {
                if let Some(notice) = notice {
                    let _ = context.peer.notify_progress(notice).await;
                }
            }
        };
        let managed = self.link_for(context)?;
        let mut knows_roots = managed.knows_roots.lock().await;
        if self.roots_changed.swap(false, Ordering::Relaxed) || !*knows_roots {
            managed.link.set_roots(roots::ask(context).await).await;
            *knows_roots = true;
        }
        drop(knows_roots);
        managed.link.call(spec, args, Format::Content, on_progress).await
    }
}

fn block(content: Content) -> ContentBlock {
    match content {
        Content::Text(text) => ContentBlock::text(text),
        Content::Image { data, mime_type } => ContentBlock::image(data, mime_type),
        Content::Link { uri, name, mime_type } => {
            ContentBlock::resource_link(Resource::new(uri, name).with_mime_type(mime_type))
        }
    }
}
