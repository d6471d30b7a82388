//! Comparing what a page says now with what it said in a demonstration.

use std::collections::HashSet;
use std::rc::Rc;

use url::Url;

use crate::snapshot::Item;
use crate::text::{collapse, shorten};
use crate::tracking::{Vendor, vendor_of};

const COMPLAINTS: &str = "error|errors|failed|failure|invalid|denied|rejected|declined|refused|cannot|can t|could not|\
    couldn t|unable|is required|are required|wrong|incorrect|already|sorry|try again|must|not|expired|unavailable|\
    duplicate|insufficient|forbidden|out of stock|too many|too long|too short|please enter|please fill|please select";
/// Hosts that only take in measurements. Their makers' dashboards, on which a routine may work, are on others.
const ANALYTICS: &str = "google-analytics.com googletagmanager.com doubleclick.net api.segment.io api.mixpanel.com \
    api-js.mixpanel.com api-eu.mixpanel.com api.amplitude.com api2.amplitude.com api.eu.amplitude.com ingest.sentry.io \
    ingest.us.sentry.io ingest.de.sentry.io hotjar.io in.hotjar.com clarity.ms browser-intake-datadoghq.com \
    browser-intake-datadoghq.eu nr-data.net i.posthog.com";

/// In lower case, as words with single spaces between them.
pub fn words(text: &str) -> String {
    let lower = text.to_lowercase();
    lower.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

pub fn has_words(text: &str, part: &str) -> bool {
    let part = words(part);
    !part.is_empty() && format!(" {} ", words(text)).contains(&format!(" {part} "))
}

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

/// Whether `text` is `pattern`, in which `*` stands for anything. Case and spacing do not count.
pub fn fits(pattern: &str, text: &str) -> bool {
    crate::text::matches_glob(&collapse(pattern).to_lowercase(), &collapse(text).to_lowercase())
}

pub fn host_of(url: &str) -> Option<String> {
    Url::parse(url).ok()?.host_str().map(str::to_owned)
}

/// An address's path, with the fragment if that is a route.
pub fn route(url: &str) -> String {
    let Ok(url) = Url::parse(url) else { return url.to_owned() };
    let inner = url.fragment().filter(|fragment| fragment.starts_with(['/', '!']));
    let inner = inner.map(|fragment| format!("#{}", fragment.split('?').next().unwrap_or_default()));
    format!("{}{}", url.path(), inner.unwrap_or_default())
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Said {
    pub text: String,
    /// In an alert or a status.
    pub announced: bool,
}

/// Every text of a page, without what its fields hold and offer.
pub fn texts(page: &Rc<Item>) -> Vec<Said> {
    let announces = |item: &Item| matches!(item.role.as_str(), "alert" | "status" | "alertdialog");
    let mut said = Vec::new();
    page.walk(&mut |item, path| {
        let announced = announces(item) || path.iter().any(|above| announces(above));
        let is_content = !path.is_empty() && item.role != "option";
        let own = [&item.name, &item.text].into_iter().filter(|text| is_content && !text.is_empty());
        said.extend(own.map(|text| Said { text: shorten(text, 200), announced }));
    });
    said
}

/// What `after` says and `before` did not.
pub fn fresh(before: &Rc<Item>, after: &Rc<Item>) -> Vec<Said> {
    let mut known: HashSet<_> = texts(before).into_iter().map(|said| said.text).collect();
    texts(after).into_iter().filter(|said| known.insert(said.text.clone())).collect()
}
