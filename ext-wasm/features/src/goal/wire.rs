//! The two model APIs: what is sent, and how an answer is put together from its stream.

use serde_json::{Map, Value, json};
use tabroost_base::json::Fields;
use tabroost_protocol::host_request::Api;

/// A model that thinks does so within this.
const MOST_TOKENS: u32 = 32_000;
/// Where providers of the chat API put a model's reasoning, which some want back.
const REASONING: [&str; 3] = ["reasoning_content", "reasoning", "reasoning_details"];
const MOST_CALLS: usize = 64;
/// The providers' names for an answer that ended by itself. Any other ending, even an unknown one, is not trusted.
const WHOLE: &str = "stop stop_sequence end_turn eos eos_token complete tool_calls tool_call tool_use function_call";
const REMINDER: &str = "Go on with the task, or call finish and say whether it was done.";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Call {
    pub id: String,
    pub name: String,
    /// As the model wrote them, which may be no JSON.
    pub arguments: String,
    /// What the provider wants back with the call, such as a thought's signature.
    pub extra: Value,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ModelReply {
    pub text: String,
    pub calls: Vec<Call>,
    /// The provider's reason, if the answer was cut off or refused. Such an answer has no calls.
    pub stopped_by: Option<String>,
    /// Anthropic's blocks in their order, with a tool's use as its type alone.
    blocks: Vec<Value>,
    reasoning: Map<String, Value>,
}

/// A model's answer, and the result of each of its calls with whether it failed.
pub struct Turn {
    pub answer: ModelReply,
    pub results: Vec<(String, bool)>,
}

pub struct Tool {
    pub name: &'static str,
    pub description: &'static str,
    pub schema: Value,
}

impl Call {
    pub fn parsed(&self) -> Option<Value> {
        if self.arguments.trim().is_empty() {
            Some(json!({}))
        } else {
            serde_json::from_str(&self.arguments).ok().filter(Value::is_object)
        }
    }

    /// An API refuses a history that holds malformed arguments.
    fn valid_arguments(&self) -> Value {
        self.parsed().unwrap_or_else(|| json!({}))
    }
}

pub fn request(api: Api, model: &str, system: &str, goal: &str, tools: &[Tool], turns: &[Turn]) -> Value {
    let mut messages = vec![json!({ "role": "user", "content": goal })];
    for Turn { answer: ModelReply { text, calls, blocks, reasoning, .. }, results } in turns {
        let with_reasoning = |mut message: Value| {
            reasoning.iter().for_each(|(field, said)| message[field] = said.clone());
            message
        };
        if calls.is_empty() {
            let content = if api == Api::Anthropic { json!(blocks) } else { json!(text) };
            messages.extend(
                (!text.trim().is_empty()).then(|| with_reasoning(json!({ "role": "assistant", "content": content }))),
            );
            messages.push(json!({ "role": "user", "content": REMINDER }));
            continue;
        }
        let answered = calls.iter().zip(results);
        if api == Api::Anthropic {
            let mut used = calls.iter().map(
                |call| json!({ "type": "tool_use", "id": call.id, "name": call.name, "input": call.valid_arguments() }),
            );
            let results = answered.map(|(call, (result, failed))| {
                json!({
                    "type": "tool_result", "tool_use_id": call.id,
                    "content": result, "is_error": failed,
                })
            });
            let as_sent = blocks.iter().filter_map(|block| match block.text("type") {
                "tool_use" => used.next(),
                "text" if block.text("text").trim().is_empty() => None,
                _ => Some(block.clone()),
            });
            messages.push(json!({ "role": "assistant", "content": as_sent.collect::<Value>() }));
            messages.push(json!({ "role": "user", "content": results.collect::<Value>() }));
        } else {
            let used = calls.iter().map(|call| {
                let mut used = json!({ "id": call.id, "type": "function", "function": { "name": call.name, "arguments": call.valid_arguments().to_string() } });
                Some(&call.extra).filter(|extra| !extra.is_null()).into_iter().for_each(|extra| used["extra_content"] = extra.clone());
                used
            });
            messages.push(with_reasoning(
                json!({ "role": "assistant", "content": text, "tool_calls": used.collect::<Value>() }),
            ));
            messages.extend(
                answered
                    .map(|(call, (result, _))| json!({ "role": "tool", "tool_call_id": call.id, "content": result })),
            );
        }
    }
    if api == Api::Anthropic {
        let tools: Value = tools
            .iter()
            .map(|tool| json!({ "name": tool.name, "description": tool.description, "input_schema": tool.schema }))
            .collect();
        return json!({ "model": model, "stream": true, "max_tokens": MOST_TOKENS, "system": system, "tools": tools, "messages": messages });
    }
    messages.insert(0, json!({ "role": "system", "content": system }));
    let function = |tool: &Tool| json!({ "type": "function", "function": { "name": tool.name, "description": tool.description, "parameters": tool.schema } });
    json!({ "model": model, "stream": true, "tools": tools.iter().map(function).collect::<Value>(), "messages": messages })
}

/// Adds a piece of a stream to the text or the list that it continues.
fn append(whole: &mut Value, piece: &Value) {
    match (whole, piece) {
        (Value::String(text), Value::String(more)) => text.push_str(more),
        (Value::Array(items), Value::Array(more)) => items.extend_from_slice(more),
        (whole, piece) => *whole = piece.clone(),
    }
}

impl ModelReply {
    pub fn has_signed_thoughts(&self) -> bool {
        self.blocks.iter().any(|block| block.text("type").ends_with("thinking"))
    }

    fn take_reason(&mut self, reason: &str) {
        if !reason.is_empty() && !WHOLE.split(' ').any(|whole| whole.eq_ignore_ascii_case(reason)) {
            self.stopped_by.get_or_insert_with(|| reason.to_owned());
        }
    }

    /// Says whether the answer is whole after this event.
    fn take_openai(&mut self, event: &Value) -> bool {
        let choice = &event["choices"][0];
        let part = choice.get("delta").unwrap_or(&choice["message"]);
        self.text += part.text("content");
        for field in REASONING.into_iter().filter(|field| !part[field].is_null()) {
            append(self.reasoning.entry(field).or_insert(Value::Null), &part[field]);
        }
        if !part.text("refusal").is_empty() {
            self.text += part.text("refusal");
            self.take_reason("refusal");
        }
        self.take_reason(choice.text("finish_reason"));
        for piece in part.list("tool_calls") {
            // Some providers number every call 0, or not at all.
            let is_another =
                |call: &Call| !piece.text("id").is_empty() && !call.id.is_empty() && call.id != piece.text("id");
            let at = piece["index"].as_u64().map_or(self.calls.len().saturating_sub(1), |index| index as usize);
            let at = if self.calls.get(at).is_none_or(is_another) { self.calls.len() } else { at };
            self.calls.extend((at == self.calls.len() && at < MOST_CALLS).then(Call::default));
            let (Some(call), function) = (self.calls.get_mut(at), &piece["function"]) else { continue };
            for (field, given) in [(&mut call.id, piece.text("id")), (&mut call.name, function.text("name"))] {
                if field.is_empty() {
                    field.push_str(given);
                }
            }
            call.arguments += &if function["arguments"].is_object() {
                function["arguments"].to_string()
            } else {
                function.text("arguments").to_owned()
            };
            piece.get("extra_content").into_iter().for_each(|extra| call.extra = extra.clone());
        }
        choice["finish_reason"].is_string() || choice.get("message").is_some()
    }

    fn take_anthropic(&mut self, event: &Value) -> bool {
        for block in event.list("content").iter().chain(event.get("content_block")) {
            self.text += block.text("text");
            self.blocks.push(if block["type"] == "tool_use" { json!({ "type": "tool_use" }) } else { block.clone() });
            if block["type"] == "tool_use" && self.calls.len() < MOST_CALLS {
                let arguments = Some(&block["input"])
                    .filter(|input| **input != json!({}) && !input.is_null())
                    .map(Value::to_string)
                    .unwrap_or_default();
                self.calls.push(Call {
                    id: block.text("id").to_owned(),
                    name: block.text("name").to_owned(),
                    arguments,
                    extra: Value::Null,
                });
            }
        }
        self.text += event["delta"].text("text");
        for field in ["text", "thinking", "signature"] {
            if let (Some(block @ Value::Object(_)), Some(piece)) = (self.blocks.last_mut(), event["delta"].get(field)) {
                append(&mut block[field], piece);
            }
        }
        self.take_reason(event.get("delta").unwrap_or(event).text("stop_reason"));
        self.calls.last_mut().into_iter().for_each(|call| call.arguments += event["delta"].text("partial_json"));
        event["type"] == "message_stop" || event.get("content").is_some()
    }

    /// From a stream of events, or from one JSON document. An answer that broke off is an error, so none of it is acted on.
    pub fn read(api: Api, body: &str) -> Result<Self, String> {
        let streamed =
            || body.lines().filter_map(|line| serde_json::from_str(line.strip_prefix("data:")?).ok()).collect();
        let events: Vec<Value> = serde_json::from_str(body).map_or_else(|_| streamed(), |whole| vec![whole]);
        let (mut answer, mut is_whole) =
            (Self::default(), api == Api::OpenAi && body.lines().any(|line| line.replace(' ', "") == "data:[DONE]"));
        for event in &events {
            if let Some(error) = event.get("error").filter(|error| !error.is_null()) {
                return Err(error["message"].as_str().map_or_else(|| error.to_string(), str::to_owned));
            }
            is_whole |= if api == Api::Anthropic { answer.take_anthropic(event) } else { answer.take_openai(event) };
        }
        if answer.stopped_by.is_some() {
            answer.calls.clear();
        }
        if is_whole { Ok(answer) } else { Err("its answer broke off".to_owned()) }
    }
}
