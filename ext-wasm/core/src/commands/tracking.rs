use std::cell::OnceCell;
use std::collections::HashSet;

use tabroost_base::text::shorten;
use tabroost_cdp::network;
use tabroost_chrome::debugger::Session;
use tabroost_features::framework::Survey;
use tabroost_features::page_audit::technologies::Technology;
use tabroost_features::page_audit::{UNSEEN_LOAD, technologies};
use tabroost_features::tracking;
use tabroost_features::tracking::{Beacon, Event, is_beacon_like, vendor_of};
use tabroost_page::capture::network::Request;
use tabroost_page::scripts::AnalyticsState;
use tabroost_protocol::commands::tracking::{
    DetectDuplicates, DetectTechnologies, InspectDatalayer, ParseTrackingPixels, ValidateTracking,
};
use url::Url;

use super::prelude::*;

const MOST_EVENTS: usize = 2000;
const MOST_UNRECOGNIZED: usize = 50;

#[derive(Default)]
struct Tracked {
    events: Vec<Event>,
    unrecognized: Vec<String>,
    gaps: Value,
}

impl Tracked {
    fn output(self, mut result: Value) -> Output {
        if !self.gaps.is_null() {
            result["gaps"] = self.gaps;
        }
        Output::json(result)
    }
}

/// `None` if it had a body that Chrome no longer holds.
async fn body_of(cx: &TabCx, session: &Session, request_id: String, sent: &network::Request) -> Option<String> {
    if sent.has_post_data != Some(true) || sent.post_data.is_some() {
        return Some(sent.post_data.clone().unwrap_or_default());
    }
    // A blob or a long body does not come with the request's event.
    let held = cx.tab.send(session, network::GetRequestPostData { request_id }).await.ok()?;
    tabroost_chrome::debugger::body_text(held.post_data, held.base64_encoded)
}

async fn tracked(cx: &TabCx) -> Result<Tracked> {
    let (top, mut tracked, mut seen) = (cx.tab.top_document().await?, Tracked::default(), HashSet::new());
    let dropped = cx.tab.capture.borrow().requests.dropped();
    if cx.tab.load_of(&top, |_| ()).is_none() {
        tracked.gaps["requests"] = UNSEEN_LOAD.into();
    } else if dropped > 0 {
        tracked.gaps["requests"] = format!("The tab's first {dropped} requests are no longer held.").into();
    }
    let candidate = |request: &Request| {
        let url = Url::parse(&request.url).ok().filter(|_| request.method != "OPTIONS")?;
        let is_wanted = vendor_of(&url).is_some()
            || request.kind == "Ping"
            || is_beacon_like(&url) && !matches!(request.kind.as_str(), "Script" | "Stylesheet" | "Document");
        // The hops of a redirect are one beacon.
        (is_wanted && seen.insert(request.request_id.clone())).then(|| {
            let status = Some(request.status()).filter(|status| *status > 0);
            let mut about = json!({ "method": request.method, "timestamp": request.stamp.at as u64, "status": status, "requestUrl": request.url });
            request.error.as_ref().filter(|_| status.is_none()).inspect(|error| about["error"] = error.as_str().into());
            (url, about, request.session.clone(), request.request_id.clone(), request.sent())
        })
    };
    let candidates: Vec<_> = cx.tab.capture.borrow().requests.iter().filter_map(candidate).collect();
    for (url, request, session, id, sent) in candidates {
        let body = if vendor_of(&url).is_some() { body_of(cx, &session, id, &sent).await } else { Some(String::new()) };
        if body.is_none() {
            tracked.gaps["bodies"] = "Chrome no longer holds a beacon's body, so its events are missing.".into();
        }
        let referrer = sent.headers.get("Referer").and_then(Value::as_str).unwrap_or_default();
        let events = Beacon { url: &url, body: &body.unwrap_or_default(), referrer, request }.events();
        let address = shorten(url.as_str(), 300);
        if events.is_empty()
            && tracked.unrecognized.len() < MOST_UNRECOGNIZED
            && !tracked.unrecognized.contains(&address)
        {
            tracked.unrecognized.push(address);
        }
        tracked.events.extend(events);
        if tracked.events.len() > MOST_EVENTS {
            tracked.events.truncate(MOST_EVENTS);
            tracked.gaps["events"] = format!("Only the first {MOST_EVENTS} events were read.").into();
            break;
        }
    }
    Ok(tracked)
}

impl Handle for ParseTrackingPixels {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let tracked = tracked(cx).await?;
        let mut result = tracking::summary(&tracked.events);
        result["unrecognizedTrackingUrls"] = tracked.unrecognized.as_slice().into();
        Ok(tracked.output(result))
    }
}

impl Handle for ValidateTracking {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let tracked = tracked(cx).await?;
        let result = tracking::validate(&tracked.events, tracked.gaps.is_null());
        Ok(tracked.output(result))
    }
}

impl Handle for DetectDuplicates {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        Ok(Output::json(tracking::duplicates(&tracked(cx).await?.events)))
    }
}

impl Handle for InspectDatalayer {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        Ok(Output::json(cx.tab.ask(&*cx.document().await?, AnalyticsState {}).await?))
    }
}

/// Read once, and kept for the life of the worker.
async fn known_technologies(cx: &Cx) -> Result<&'static [Technology]> {
    thread_local! {
        static KNOWN: OnceCell<&'static [Technology]> = const { OnceCell::new() };
    }
    if let Some(known) = KNOWN.with(|known| known.get().copied()) {
        return Ok(known);
    }
    let text = cx.ports().chrome.file("technologies.txt").await.map_err(Problem::internal)?;
    let all = technologies::parse(text.leak()).map_err(Problem::internal)?;
    Ok(KNOWN.with(|known| *known.get_or_init(|| all.leak())))
}

impl Handle for DetectTechnologies {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let (all, document) = (known_technologies(cx).await?, cx.document().await?);
        let clues: Vec<_> = all.iter().flat_map(|one| &one.clues).map(|(clue, _)| *clue).collect();
        let mut survey = Survey::asking(&cx.tab, &document, &clues).await?;
        // A server's cookies are mostly hidden from the page.
        let url = cx.tab.state().frames.get(&document.frame).map(|frame| frame.url.clone());
        let cookies = cx.send(network::GetCookies { urls: Some(url.into_iter().collect()) }).await?;
        survey.signals.cookies = cookies.cookies.iter().map(|cookie| cookie.text("name").to_owned()).collect();
        survey.found = tabroost_features::framework::detect(&survey.signals);
        survey.find_versions(&cx.tab, &document).await?;
        let mut result = technologies::detect(all, &survey.signals, &survey.found, self.confidence_threshold);
        if survey.signals.headers.is_empty() {
            result["gaps"] = json!({ "headers": UNSEEN_LOAD });
        }
        Ok(Output::json(result))
    }
}
