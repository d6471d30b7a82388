//! From a request to the events in it.

use serde_json::{Map, Value};
use url::{Url, form_urlencoded};

use super::{Event, Vendor};

type Fields = Map<String, Value>;

/// The keys in a GA4 item, which reads `idSKU1~nmLamp~pr42`.
const ITEM_KEYS: [(&str, &str); 7] = [
    ("id", "item_id"),
    ("nm", "item_name"),
    ("br", "item_brand"),
    ("ca", "item_category"),
    ("va", "item_variant"),
    ("pr", "price"),
    ("qt", "quantity"),
];

pub struct Beacon<'a> {
    pub url: &'a Url,
    pub body: &'a str,
    /// The page, for a beacon that does not name it.
    pub referrer: &'a str,
    /// As [`Event::request`].
    pub request: Value,
}

/// Google's tag gateway takes these at any path of the site's own.
fn is_ga4_hit(url: &Url) -> bool {
    let has = |key: &str, start: &str| url.query_pairs().any(|(name, value)| name == key && value.starts_with(start));
    has("v", "2") && has("tid", "G-")
}

pub fn vendor_of(url: &Url) -> Option<Vendor> {
    let (host, path) = (url.host_str()?, url.path().trim_end_matches('/'));
    let is_at = |domain: &str| host.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'));
    match path {
        "/tr" if is_at("facebook.com") => Some(Vendor::Facebook),
        // A site may serve this endpoint itself. The copy for advertising is no second event.
        _ if (path.ends_with("/g/collect") || is_ga4_hit(url)) && !is_at("doubleclick.net") => Some(Vendor::Ga4),
        _ if is_at("analytics.tiktok.com") && !path.ends_with(".js") => Some(Vendor::TikTok),
        "" | "/collect" if is_at("ads.linkedin.com") => Some(Vendor::LinkedIn),
        "" | "/v3" if is_at("ct.pinterest.com") => Some(Vendor::Pinterest),
        _ => None,
    }
}

/// Hosts that only take in measurements. Their makers' dashboards, on which a routine may work, are on others.
const ANALYTICS: &str = "google-analytics.com googletagmanager.com doubleclick.net api.segment.io api.mixpanel.com \
    api-js.mixpanel.com api-eu.mixpanel.com api.amplitude.com api2.amplitude.com api.eu.amplitude.com ingest.sentry.io \
    ingest.us.sentry.io ingest.de.sentry.io hotjar.io in.hotjar.com clarity.ms browser-intake-datadoghq.com \
    browser-intake-datadoghq.eu nr-data.net i.posthog.com";

/// By its host or its format. A path proves nothing: `/collect` may take a payment.
pub fn is_analytics(url: &str) -> bool {
    let Ok(url) = Url::parse(url) else { return false };
    let host = format!(".{}", url.host_str().unwrap_or_default());
    ANALYTICS.split(' ').any(|domain| host.ends_with(&format!(".{domain}")))
        || vendor_of(&url).is_some_and(|vendor| vendor != Vendor::Ga4)
        || is_ga4_hit(&url)
}

pub fn is_beacon_like(url: &Url) -> bool {
    const STEPS: [&str; 8] = ["collect", "pixel", "beacon", "track", "tracking", "analytics", "telemetry", "tr"];
    url.path().split('/').any(|step| STEPS.contains(&step.trim_end_matches(".gif")))
}

fn form(text: &str) -> Fields {
    form_urlencoded::parse(text.trim().as_bytes()).map(|(key, value)| (key.into_owned(), Value::from(value))).collect()
}

fn multipart(body: &str) -> Fields {
    let field = |part: &str| {
        let (head, value) = part.split_once("\r\n\r\n")?;
        let name = head.split_once(" name=\"")?.1.split('"').next()?;
        Some((name.to_owned(), value.strip_suffix("\r\n").unwrap_or(value).into()))
    };
    body.split(body.lines().next().unwrap_or("--")).filter_map(field).collect()
}

/// The fields of each event in a body: JSON with or without a batch, a multipart form, or a query on each line.
fn records(body: &str) -> Vec<Fields> {
    let objects = |list: Vec<Value>| list.into_iter().filter_map(|one| one.as_object().cloned());
    match serde_json::from_str(body) {
        Ok(Value::Array(list)) => objects(list).collect(),
        Ok(Value::Object(mut shared)) => match shared.shift_remove("batch") {
            Some(Value::Array(list)) => {
                objects(list).map(|own| shared.clone().into_iter().chain(own).collect()).collect()
            }
            _ => vec![shared],
        },
        _ if body.trim().is_empty() => vec![Fields::new()],
        _ if body.starts_with("--") => vec![multipart(body)],
        _ => body.lines().filter(|line| !line.trim().is_empty()).map(form).collect(),
    }
}

fn text(value: &Value) -> Option<String> {
    value
        .as_str()
        .map(str::to_owned)
        .or_else(|| value.as_number().map(ToString::to_string))
        .filter(|text| !text.is_empty())
}

/// An object, or JSON for one in a string.
fn object(value: Option<Value>) -> Value {
    let value = value.unwrap_or_default();
    value.as_str().map_or(value.clone(), |json| serde_json::from_str(json).unwrap_or_default())
}

fn ga4_item(packed: &str) -> Value {
    let field = |part: &str| {
        let (key, value) = part.split_at_checked(2)?;
        Some((
            ITEM_KEYS.iter().find(|(short, _)| *short == key).map_or(key, |(_, long)| long).to_owned(),
            value.to_owned(),
        ))
    };
    packed.split('~').filter_map(field).collect()
}

/// Under the names that the site's own code uses.
fn ga4_parameters(fields: Fields) -> Fields {
    let (mut named, mut own, mut items) = (Fields::new(), Fields::new(), Vec::new());
    for (key, value) in fields {
        let written = value.as_str().unwrap_or_default();
        match key.split_once('.') {
            Some(("epn", name)) => {
                _ = own.insert(name.to_owned(), written.parse().map_or(value.clone(), Value::Number))
            }
            Some(("ep", name)) => _ = own.insert(name.to_owned(), value),
            _ if key == "cu" => _ = own.insert("currency".to_owned(), value),
            _ if key.strip_prefix("pr").is_some_and(|number| number.parse::<u32>().is_ok()) => {
                items.push(ga4_item(written))
            }
            _ => _ = named.insert(key, value),
        }
    }
    named.extend(own.into_iter().chain((!items.is_empty()).then(|| ("items".to_owned(), items.into()))));
    named
}

impl Beacon<'_> {
    /// None if it is no vendor's, or names no pixel and event.
    pub fn events(&self) -> Vec<Event> {
        let Some(vendor) = vendor_of(self.url) else { return Vec::new() };
        let query = form(self.url.query().unwrap_or_default());
        let with_query = |own| query.clone().into_iter().chain(own).collect();
        records(self.body).into_iter().filter_map(|own: Fields| self.event(vendor, with_query(own))).collect()
    }

    fn event(&self, vendor: Vendor, mut fields: Fields) -> Option<Event> {
        let context = object(fields.shift_remove(if vendor == Vendor::Pinterest { "ad" } else { "context" }));
        let named = [fields.get("dl"), fields.get("url"), context["page"].get("url"), context.get("loc")];
        let url = named.into_iter().flatten().find_map(text).unwrap_or_else(|| self.referrer.to_owned());
        let kind = if fields.contains_key("conversionId") { "conversion" } else { "pageview" };
        let mut take = |key: &str| text(&fields.shift_remove(key)?);
        let (pixel_id, name) = match vendor {
            Vendor::Facebook => (take("id")?, take("ev")?),
            Vendor::Ga4 => (take("tid")?, take("en")?),
            Vendor::TikTok => {
                (take("sdkid").or(take("pixel_code")).or(text(&context["pixel"]["code"]))?, take("event")?)
            }
            Vendor::LinkedIn => (take("pid")?, kind.to_owned()),
            Vendor::Pinterest => (take("tid")?, take("event")?),
        };
        let own = object(fields.shift_remove(if vendor == Vendor::Pinterest { "ed" } else { "properties" }));
        let own = own
            .as_object()
            .into_iter()
            .flatten()
            .map(|(key, value)| (format!("{}{key}", vendor.prefix()), value.clone()));
        let dotted = fields.into_iter().map(|(key, value)| (key.replace('[', ".").replace(']', ""), value));
        let fields = dotted.chain(own).collect();
        let parameters = if vendor == Vendor::Ga4 { ga4_parameters(fields) } else { fields };
        Some(Event { vendor, pixel_id, name, parameters, url, request: self.request.clone() })
    }
}
