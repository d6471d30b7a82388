use base64::prelude::{BASE64_STANDARD, Engine};
use tabroost_base::sync::Finally;
use tabroost_cdp::runtime;
use tabroost_page::capture::listing::{note_loss, stamped};
use tabroost_page::capture::sockets::{Message, Socket};
use tabroost_page::capture::window::{Seqs, number_in};
use tabroost_page::scripts::value_argument;
use tabroost_page::tab::World;
use tabroost_protocol::commands::network::{Direction, GetWebsocketConnections, GetWebsocketMessages};
use tabroost_protocol::commands::traffic::SendWebsocketMessage;

use super::prelude::*;

const GROUP: &str = "tabroost-sockets";

impl Handle for GetWebsocketConnections {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let capture = cx.tab.capture.borrow();
        let seqs = Seqs::read(&self.window, capture.seq, "all")?;
        let is_wanted = |socket: &&Socket| {
            let was_active =
                seqs.holds(&socket.stamp) || socket.messages.iter().any(|message| seqs.holds(&message.stamp));
            was_active && self.status.is_none_or(|status| socket.status == status.as_str())
        };
        let describe = |socket: &Socket| {
            let entry = json!({
                "id": format!("@ws{}", socket.number),
                "requestId": socket.request_id,
                "url": socket.url,
                "status": socket.status,
                "initiator": socket.initiator,
                "messageCount": socket.messages.added(),
                "createdAt": socket.stamp.at as u64,
                "closedAt": socket.closed_at.map(|at| at as u64),
                "errorMessage": socket.error,
            });
            stamped(entry, &socket.stamp)
        };
        let mut result =
            json!({ "connections": capture.sockets.iter().filter(is_wanted).map(describe).collect::<Vec<_>>() });
        note_loss(&mut result, capture.sockets.dropped());
        Ok(Output::json(result))
    }
}

impl Handle for GetWebsocketMessages {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let capture = cx.tab.capture.borrow();
        let seqs = Seqs::read(&self.window, capture.seq, "all")?;
        let is_named = |socket: &&Socket| {
            self.request_id
                .as_ref()
                .is_none_or(|id| socket.request_id == *id || number_in(id, "ws") == Some(socket.number))
        };
        let sockets: Vec<_> = capture.sockets.iter().filter(is_named).collect();
        if sockets.is_empty() && self.request_id.is_some() {
            return Err(Problem::new(
                Code::NotFound,
                "This tab has no WebSocket with that id. See get_websocket_connections.",
            ));
        }
        let is_wanted = |message: &&Message| {
            seqs.holds(&message.stamp)
                && self.direction.is_none_or(|direction| message.sent == (direction == Direction::Sent))
                && self.pattern.as_ref().is_none_or(|pattern| message.data.contains(pattern))
        };
        let mut messages: Vec<_> = sockets
            .iter()
            .flat_map(|socket| socket.messages.iter().filter(is_wanted).map(move |message| (*socket, message)))
            .collect();
        messages.sort_by(|a, b| a.1.stamp.at.total_cmp(&b.1.stamp.at));
        let describe = |(socket, message): &(&Socket, &Message)| {
            let mut entry = json!({
                "id": format!("@ws{}.{}", socket.number, message.number),
                "direction": if message.sent { "sent" } else { "received" },
                "opcode": message.opcode,
                "data": message.data,
                "timestamp": message.stamp.at as u64,
                "requestId": socket.request_id,
                "url": socket.url,
            });
            if message.truncated {
                entry["truncated"] = true.into();
            }
            stamped(entry, &message.stamp)
        };
        let newest: Vec<_> = messages[messages.len().saturating_sub(self.limit)..].iter().map(describe).collect();
        let mut result = json!({ "total": messages.len(), "returned": newest.len(), "messages": newest });
        note_loss(&mut result, sockets.iter().map(|socket| socket.messages.dropped()).sum());
        Ok(Output::json(result))
    }
}

impl Handle for SendWebsocketMessage {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        if self.binary && BASE64_STANDARD.decode(&self.data).is_err() {
            return Err(Problem::invalid("data", "must be base64 for a binary frame."));
        }
        let missing =
            || Problem::new(Code::NotFound, "The page has no such open WebSocket. See get_websocket_connections.");
        let url_of = |id: &String| {
            let capture = cx.tab.capture.borrow();
            let socket = capture
                .sockets
                .iter()
                .rfind(|socket| Some(socket.number) == number_in(id, "ws") || socket.request_id == *id);
            socket.filter(|socket| socket.status == "open").map(|socket| socket.url.clone()).ok_or_else(missing)
        };
        let whole = self.request_id.as_ref().map(url_of).transpose()?.filter(|url| !url.is_empty());
        let context = cx.tab.context_of(&*cx.document().await?, World::Main)?;
        let session = &context.session;
        let _release = Finally(|| session.post(runtime::ReleaseObjectGroup { object_group: GROUP.to_owned() }));

        // A search of the heap finds even those that were opened before we attached.
        let prototype = runtime::Evaluate {
            expression: "WebSocket.prototype".to_owned(),
            unique_context_id: Some(context.unique_id.clone()),
            object_group: Some(GROUP.to_owned()),
            ..Default::default()
        };
        let prototype_object_id = cx.tab.send(session, prototype).await?.result.object_id.unwrap_or_default();
        let search = runtime::QueryObjects { prototype_object_id, object_group: Some(GROUP.to_owned()) };
        let sockets = cx.tab.send(session, search).await?.objects;
        let function_declaration =
            format!("function (order) {{ return ({}).sendOn(this, order); }}", cx.tab.script("transfer").await?);
        let order = json!({ "whole": whole, "part": self.url, "data": self.data, "binary": self.binary });
        cx.set_input_sent(true);
        let call = runtime::CallFunctionOn {
            object_id: sockets.object_id,
            function_declaration,
            arguments: Some(vec![value_argument(order)]),
            return_by_value: Some(true),
            ..Default::default()
        };
        let fitting = cx.tab.send(session, call).await?.result.value.unwrap_or_default();
        match fitting.as_array().map_or(&[][..], Vec::as_slice) {
            [] => Err(missing()),
            [url] => Ok(Output::json(json!({ "sent": true, "url": url }))),
            urls => Err(Problem::new(
                Code::Ambiguous,
                format!("{} open WebSockets fit, so nothing was sent. Give url: {}", urls.len(), json!(urls)),
            )),
        }
    }
}
