//! The summary of a performance trace. Chrome writes one event to a line, so a trace is read without being held whole.

use serde_json::{Value, json};
use tabroost_base::json::Fields;
use tabroost_base::text::shorten;

use super::{picked, rounded, vitals};

pub const CATEGORIES: [&str; 12] = [
    "devtools.timeline",
    "disabled-by-default-devtools.timeline",
    "disabled-by-default-devtools.timeline.frame",
    "disabled-by-default-devtools.timeline.stack",
    "disabled-by-default-v8.cpu_profiler",
    "blink.console",
    "blink.user_timing",
    "latencyInfo",
    "loading",
    "rail",
    "v8",
    "v8.execute",
];
const WANTED: [&str; 9] = [
    "navigationStart",
    "largestContentfulPaint::Candidate",
    "LargestImagePaint::Candidate",
    "LayoutShift",
    "ResourceSendRequest",
    "ResourceReceiveResponse",
    "ResourceFinish",
    "thread_name",
    "RunTask",
];
const LONG_TASK_MS: f64 = 50.0;
const LISTED: usize = 10;

#[derive(Default)]
pub struct Trace {
    /// The top frame's id, and its address when the trace ended.
    frame: String,
    url: String,
    first_at: Option<f64>,
    is_introduced: bool,
    /// Only those that the summary needs.
    events: Vec<Value>,
    count: usize,
}

fn data(event: &Value) -> &Value {
    &event["args"]["data"]
}

fn ms(event: &Value) -> f64 {
    event.number("ts") / 1000.0
}

/// Tasks are most of a trace, so they are judged without being parsed.
fn is_short_task(line: &str) -> bool {
    let digits = line.split_once("\"dur\":").map_or(0, |(_, rest)| rest.bytes().take_while(u8::is_ascii_digit).count());
    digits < 5 && line.contains("\"name\":\"RunTask\"")
}

impl Trace {
    pub fn new(frame: &str, url: &str) -> Self {
        Self { frame: frame.to_owned(), url: url.to_owned(), ..Self::default() }
    }

    /// Gives the lines to put before this one. An extension's trace lacks the browser process, from whose events DevTools
    /// learns which process shows which frame, so those are made from the page's own.
    pub fn read_line(&mut self, line: &str) -> String {
        let Some((_, after)) = line.rsplit_once("\"name\":\"").filter(|_| line.contains("\"ph\":")) else {
            return String::new();
        };
        self.count += 1;
        let name = after.split('"').next().unwrap_or_default();
        let introduces = !self.is_introduced && line.contains(&self.frame) && name != "TracingStartedInBrowser";
        let is_wanted = WANTED.contains(&name) && !is_short_task(line);
        if !is_wanted && !introduces && name != "CommitLoad" && self.first_at.is_some() {
            return String::new();
        }
        // The last event shares its line with the end of the list.
        let Some(Ok(event)) = serde_json::Deserializer::from_str(line).into_iter::<Value>().next() else {
            return String::new();
        };
        self.first_at = self.first_at.or(event["ts"].as_f64().filter(|at| *at > 0.0));
        let mut added = Vec::new();
        if introduces {
            self.is_introduced = true;
            let top = json!({
                "frame": self.frame, "url": self.url, "name": "", "processId": event["pid"],
                "isInPrimaryMainFrame": true, "isOutermostMainFrame": true,
            });
            added.push((
                "TracingStartedInBrowser",
                json!(self.first_at),
                json!({ "frameTreeNodeId": 1, "persistentIds": true, "frames": [top] }),
            ));
        }
        if name == "CommitLoad" {
            let mut frame = picked(data(&event), &["frame", "url", "name", "parent", "isOutermostMainFrame"]);
            frame["processId"] = event["pid"].clone();
            added.push(("FrameCommittedInBrowser", event["ts"].clone(), frame));
        }
        self.events.extend(is_wanted.then_some(event));
        self.count += added.len();
        let as_line = |(name, at, data): (&str, Value, Value)| {
            let event = json!({ "args": { "data": data }, "cat": CATEGORIES[1], "name": name, "ph": "I", "s": "t", "pid": 0, "tid": 0, "ts": at });
            format!("{event},\n")
        };
        added.into_iter().map(as_line).collect()
    }

    fn named<'a>(&'a self, name: &'a str) -> impl DoubleEndedIterator<Item = &'a Value> {
        self.events.iter().filter(move |event| event["name"] == name)
    }

    fn of_request<'a>(&'a self, name: &'a str, id: &Value) -> Option<&'a Value> {
        self.named(name).rfind(|event| data(event)["requestId"] == *id)
    }

    fn finished_at(&self, request: &Value) -> Option<f64> {
        let finish = self.of_request("ResourceFinish", &data(request)["requestId"])?;
        Some(data(finish)["finishTime"].as_f64().filter(|at| *at > 0.0).map_or(ms(finish), |at| at * 1000.0))
    }

    /// Of the last page that the tab loaded. Times are milliseconds from its start, or else from the first event.
    pub fn summary(mut self) -> Value {
        self.events.sort_by(|a, b| ms(a).total_cmp(&ms(b)));
        let frame = self.frame.as_str();
        let is_load =
            |event: &&Value| event["args"]["frame"] == frame && !data(event).text("documentLoaderURL").is_empty();
        let load = self.named("navigationStart").rfind(is_load);
        let start = load.map_or(self.first_at.unwrap_or_default() / 1000.0, ms);
        let lcp = load.and_then(|load| self.lcp(load));
        let mut summary = json!({
            "events": self.count,
            "lcp": lcp,
            "longTasks": self.long_tasks(start),
            "layoutShifts": self.shifts(start),
            "renderBlocking": self.blocking(frame, start),
        });
        if lcp.is_none() {
            let why = load
                .map_or("The trace holds no page load. Start it with reload: true.", |_| "Nothing was painted yet.");
            summary["gaps"] = json!({ "lcp": why });
        }
        summary
    }

    fn lcp(&self, load: &Value) -> Option<Value> {
        let (start, frame) = (ms(load), &load["args"]["frame"]);
        let is_ours = |event: &&Value| event["args"]["frame"] == *frame && ms(event) >= start;
        let paint = self.named("largestContentfulPaint::Candidate").rfind(is_ours)?;
        let total = ms(paint) - start;
        let timing = &data(
            self.of_request("ResourceReceiveResponse", &data(load)["navigationId"]).unwrap_or(&Value::Null),
        )["timing"];
        let headers_at =
            timing["receiveHeadersStart"].as_f64().filter(|at| *at > 0.0).or(timing["receiveHeadersEnd"].as_f64());
        let first_byte = headers_at.map(|at| (timing.number("requestTime") * 1000.0 + at - start).clamp(0.0, total));

        let is_painted = |image: &&Value| is_ours(image) && data(image)["DOMNodeId"] == data(paint)["nodeId"];
        let image =
            self.named("LargestImagePaint::Candidate").rfind(is_painted).filter(|_| data(paint)["type"] == "image");
        let url = image.map(|image| data(image).text("imageUrl"));
        let request =
            self.named("ResourceSendRequest").find(|sent| ms(sent) >= start && data(sent)["url"].as_str() == url);
        let phases = first_byte.map(|first_byte| {
            let asked = request.map_or(first_byte, |request| (ms(request) - start).clamp(first_byte, total));
            let arrived = request
                .and_then(|request| self.finished_at(request))
                .map_or(asked, |at| (at - start).clamp(asked, total));
            let phases = [
                Some(("ttfb", first_byte)),
                request.map(|_| ("loadDelay", asked - first_byte)),
                request.map(|_| ("loadDuration", arrived - asked)),
                Some(("renderDelay", total - arrived)),
            ];
            phases.into_iter().flatten().map(|(name, ms)| (name, rounded(ms, 1))).collect::<Value>()
        });
        let (kind, element, url) = (&data(paint)["type"], &data(paint)["nodeName"], url.map(|url| shorten(url, 300)));
        Some(json!({ "ms": rounded(total, 1), "type": kind, "element": element, "url": url, "phases": phases }))
    }

    fn long_tasks(&self, start: f64) -> Value {
        let mains: Vec<_> =
            self.named("thread_name").filter(|thread| thread["args"]["name"] == "CrRendererMain").collect();
        let length = |task: &Value| task.number("dur") / 1000.0;
        let is_long = |task: &&Value| {
            length(task) > LONG_TASK_MS
                && ms(task) + length(task) >= start
                && mains.iter().any(|main| main["pid"] == task["pid"] && main["tid"] == task["tid"])
        };
        let mut tasks: Vec<_> = self.named("RunTask").filter(is_long).collect();
        tasks.sort_by(|a, b| length(b).total_cmp(&length(a)));
        let row =
            |task: &&Value| json!({ "startMs": rounded(ms(task) - start, 1), "durationMs": rounded(length(task), 1) });
        let blocking = rounded(tasks.iter().map(|task| length(task) - LONG_TASK_MS).sum(), 1);
        json!({ "count": tasks.len(), "blockingMs": blocking, "longest": tasks.iter().take(LISTED).map(row).collect::<Value>() })
    }

    fn shifts(&self, start: f64) -> Value {
        let is_unasked = |shift: &&Value| ms(shift) >= start && data(shift)["had_recent_input"] != true;
        let scored = |shift: &Value| (ms(shift) - start, data(shift).number("weighted_score_delta"));
        let mut shifts: Vec<_> = self.named("LayoutShift").filter(is_unasked).map(scored).collect();
        let cls = rounded(vitals::cls(&shifts), 4);
        shifts.sort_by(|a, b| b.1.total_cmp(&a.1));
        let row = |(at, score): &(f64, f64)| json!({ "atMs": rounded(*at, 1), "score": rounded(*score, 4) });
        json!({ "count": shifts.len(), "cls": cls, "largest": shifts.iter().take(LISTED).map(row).collect::<Value>() })
    }

    fn blocking(&self, frame: &str, start: f64) -> Value {
        let blocks = |sent: &&Value| {
            let is_blocking = matches!(data(sent).text("renderBlocking"), "blocking" | "in_body_parser_blocking");
            is_blocking && ms(sent) >= start && data(sent)["frame"] == frame
        };
        let row = |sent: &Value| {
            let length = self.finished_at(sent).map(|end| rounded((end - ms(sent)).max(0.0), 1));
            json!({ "url": shorten(data(sent).text("url"), 300), "startMs": rounded(ms(sent) - start, 1), "durationMs": length })
        };
        let requests: Vec<_> = self.named("ResourceSendRequest").filter(blocks).collect();
        json!({ "count": requests.len(), "requests": requests.into_iter().take(2 * LISTED).map(row).collect::<Value>() })
    }
}
