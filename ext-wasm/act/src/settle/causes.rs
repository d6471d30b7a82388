//! Decides which of a tab's captured entries an action caused, from the tracker's account of when its code ran.

use tabroost_page::capture::network::Request;
use tabroost_page::capture::{Capture, Stamp};
use tabroost_page::scripts::Report;

/// The page's clock and Chrome's are read a little apart.
const CLOCK_MS: f64 = 1.5;
/// A request leaves this soon after the code that asked for it, and a script runs this soon after it has arrived.
const DISPATCH_MS: f64 = 15.0;
const FOLLOW_UP_MS: f64 = 150.0;
/// An address that the page asked for by itself this soon before an action is taken to be polled.
const POLLED_MS: f64 = 500.0;
/// The news of a socket's frame reaches us this much later than the code that sent it.
const RELAY_MS: f64 = 100.0;

/// All that is known of when an action's code ran.
#[derive(Default)]
pub struct Causes {
    pub reports: Vec<Report>,
    /// When the action's first input went out.
    pub since: f64,
    /// From when on everything is the action's, because it loaded a new page.
    pub loading_since: Option<f64>,
}

impl Causes {
    /// Whether the action's code was running at that time, or had just been.
    pub fn ran_at(&self, at: f64, slack: f64) -> bool {
        let nearest = |spans: fn(&Report) -> &Vec<[f64; 2]>, slack: f64| {
            let near =
                self.reports.iter().flat_map(spans).filter(|[from, to]| (from - CLOCK_MS..=to + slack).contains(&at));
            near.map(|[from, to]| (from - at).max(at - to).max(0.0)).min_by(f64::total_cmp)
        };
        // The span of the input is long, and holds whatever else ran meanwhile.
        let is_brief = |[from, to]: &[f64; 2]| to - from < 2.0 * CLOCK_MS && (*from..=*to).contains(&at);
        match (nearest(|report| &report.caused, slack), nearest(|report| &report.background, CLOCK_MS)) {
            (Some(ours), Some(theirs)) => {
                ours < theirs || self.reports.iter().flat_map(|report| &report.caused).any(is_brief)
            }
            (ours, _) => ours.is_some(),
        }
    }

    fn is_loading_at(&self, at: f64) -> bool {
        self.loading_since.is_some_and(|since| at >= since)
    }

    /// Marks what the action `seq` caused. Returns the numbers of the requests among them that the tracker did not see
    /// and whose arrival may run code: dynamic imports, styles, and calls through a saved `fetch`.
    pub fn attribute(&self, capture: &mut Capture, seq: u32) -> Vec<usize> {
        let is_ours = |stamp: &Stamp| stamp.seq == seq && stamp.at >= self.since - CLOCK_MS;
        let is_earlier_poll = |request: &&Request| {
            request.is_xhr()
                && !request.stamp.caused
                && (self.since - POLLED_MS..self.since).contains(&request.stamp.at)
        };
        let told = self.reports.iter().flat_map(|report| &report.background_requests).map(|(url, _)| url);
        let polled: Vec<String> =
            capture.requests.iter().filter(is_earlier_poll).map(|request| &request.url).chain(told).cloned().collect();
        let mut requests: Vec<&mut Request> =
            capture.requests.iter_mut().filter(|request| is_ours(&request.stamp)).collect();

        let tracked = matching(&requests, self.reports.iter().flat_map(|report| &report.requests));
        let (mut unseen, mut arrivals, mut caused_ids) = (Vec::new(), Vec::new(), Vec::new());
        for request in &mut requests {
            let at = request.stamp.at;
            let is_tracked = tracked.contains(&request.number) || caused_ids.contains(&request.request_id);
            let is_code = matches!(request.kind.as_str(), "Script" | "Stylesheet");
            let follows_arrival =
                is_code && arrivals.iter().any(|arrival| (-CLOCK_MS..FOLLOW_UP_MS).contains(&(at - arrival)));
            // On a busy machine a poll may leave while the action's code runs, so time says nothing of an address that is polled.
            let slack = if request.is_xhr() { CLOCK_MS } else { DISPATCH_MS };
            let is_timed = !polled.contains(&request.url) && self.ran_at(at, slack) || follows_arrival;
            request.stamp.caused |= is_tracked
                || is_timed
                || self.is_loading_at(at)
                || request.kind == "Document" && self.loading_since.is_some();
            if request.stamp.caused {
                caused_ids.push(request.request_id.clone());
            }
            if !is_tracked && request.stamp.caused && (is_code || (request.is_xhr() && !self.is_loading_at(at))) {
                unseen.push(request.number);
                arrivals.extend(request.ended_at());
            }
        }

        for log in capture.logs.iter_mut().filter(|log| is_ours(&log.stamp)) {
            let by_time = || self.ran_at(log.stamp.at, DISPATCH_MS / 3.0) || self.is_loading_at(log.stamp.at);
            log.stamp.caused |= log.request_id.as_ref().map_or_else(by_time, |id| caused_ids.contains(id));
        }
        for socket in capture.sockets.iter_mut() {
            socket.stamp.caused |= is_ours(&socket.stamp)
                && (self.ran_at(socket.stamp.at, RELAY_MS) || self.is_loading_at(socket.stamp.at));
            let mut is_asked = socket.stamp.caused && socket.stamp.seq == seq;
            for message in socket.messages.iter_mut().filter(|message| is_ours(&message.stamp)) {
                let at = message.stamp.at;
                let is_sent = message.sent
                    && self
                        .reports
                        .iter()
                        .flat_map(|report| &report.caused)
                        .any(|[from, to]| (*from..to + RELAY_MS).contains(&at));
                message.stamp.caused |= is_sent || (!message.sent && is_asked);
                is_asked = is_sent;
            }
        }
        unseen
    }
}

/// The numbers of the captured requests that the tracker means by an address and a time.
fn matching<'a>(requests: &[&mut Request], told: impl Iterator<Item = &'a (String, f64)>) -> Vec<usize> {
    let mut found = Vec::new();
    for (url, at) in told {
        let is_free = |number: &usize| !found.contains(number);
        let same = requests.iter().filter(|request| request.is_xhr() && request.is_to(url) && is_free(&request.number));
        let nearest = same.min_by(|a, b| (a.stamp.at - at).abs().total_cmp(&(b.stamp.at - at).abs()));
        found.extend(nearest.map(|request| request.number));
    }
    found
}

/// Whether some socket has lately been speaking unasked.
pub(crate) fn has_chatty_socket(capture: &Capture, now: f64) -> bool {
    capture.sockets.iter().any(|socket| {
        let recent = socket.messages.iter().rev().take_while(|message| now - message.stamp.at < 1500.0);
        recent.filter(|message| !message.sent && !message.stamp.caused).count() >= 2
    })
}
