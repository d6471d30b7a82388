//! What a page says, and which of it is new or reads as a complaint.

use std::collections::HashSet;
use std::rc::Rc;

use tabroost_base::text::{shorten, words};
use tabroost_page::snapshot::Item;
use url::Url;

use crate::tracking::{Vendor, vendor_of};

const COMPLAINTS: &str = "error|errors|failed|failure|invalid|denied|rejected|declined|refused|cannot|can t|could not|\
    couldn t|unable|is required|are required|wrong|incorrect|already|sorry|try again|must|not|expired|unavailable|\
    duplicate|insufficient|forbidden|out of stock|too many|too long|too short|please enter|please fill|please select";
/// Hosts that only take in measurements. Their makers' dashboards, on which a routine may work, are on others.
const ANALYTICS: &str = "google-analytics.com googletagmanager.com doubleclick.net api.segment.io api.mixpanel.com \
    api-js.mixpanel.com api-eu.mixpanel.com api.amplitude.com api2.amplitude.com api.eu.amplitude.com ingest.sentry.io \
    ingest.us.sentry.io ingest.de.sentry.io hotjar.io in.hotjar.com clarity.ms browser-intake-datadoghq.com \
    browser-intake-datadoghq.eu nr-data.net i.posthog.com";

/// Whether it reads like a refusal. It knows English only.
pub fn complains(text: &str) -> bool {
    let text = format!(" {} ", words(text));
    COMPLAINTS.split('|').any(|complaint| text.contains(&format!(" {complaint} ")))
}

/// By its host or its format. A path proves nothing: `/collect` may take a payment.
pub fn is_analytics(url: &str) -> bool {
    let Ok(url) = Url::parse(url) else { return false };
    let host = format!(".{}", url.host_str().unwrap_or_default());
    let has = |key: &str, start: &str| url.query_pairs().any(|(name, value)| name == key && value.starts_with(start));
    ANALYTICS.split(' ').any(|domain| host.ends_with(&format!(".{domain}")))
        || vendor_of(&url).is_some_and(|vendor| vendor != Vendor::Ga4)
        // A site may pass Google's hits on by itself.
        || (has("v", "2") && has("tid", "G-"))
}

pub fn host_of(url: &str) -> Option<String> {
    Url::parse(url).ok()?.host_str().map(str::to_owned)
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PageText {
    pub text: String,
    /// In an alert or a status.
    pub announced: bool,
}

/// Every text of a page, without what its fields hold and offer.
pub fn texts(page: &Rc<Item>) -> Vec<PageText> {
    let announces = |item: &Item| matches!(item.role.as_str(), "alert" | "status" | "alertdialog");
    let mut said = Vec::new();
    page.walk(&mut |item, path| {
        let announced = announces(item) || path.iter().any(|above| announces(above));
        let is_content = !path.is_empty() && item.role != "option";
        let own = [&item.name, &item.text].into_iter().filter(|text| is_content && !text.is_empty());
        said.extend(own.map(|text| PageText { text: shorten(text, 200), announced }));
    });
    said
}

/// What `after` says and `before` did not.
pub fn fresh(before: &Rc<Item>, after: &Rc<Item>) -> Vec<PageText> {
    let mut known: HashSet<_> = texts(before).into_iter().map(|said| said.text).collect();
    texts(after).into_iter().filter(|said| known.insert(said.text.clone())).collect()
}
