//! Checks events against what their vendors ask for.

use serde_json::{Value, json};

use super::{Event, Vendor, grouped, repeats, same_pixel};

/// ISO 4217.
const CURRENCIES: &str = "AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BHD BIF BMD BND BOB BRL BSD BTN BWP BYN BZD CAD CDF \
    CHF CLP CNY COP CRC CUP CVE CZK DJF DKK DOP DZD EGP ERN ETB EUR FJD FKP GBP GEL GHS GIP GMD GNF GTQ GYD HKD HNL HTG HUF IDR ILS \
    INR IQD IRR ISK JMD JOD JPY KES KGS KHR KMF KPW KRW KWD KYD KZT LAK LBP LKR LRD LSL LYD MAD MDL MGA MKD MMK MNT MOP MRU MUR MVR \
    MWK MXN MYR MZN NAD NGN NIO NOK NPR NZD OMR PAB PEN PGK PHP PKR PLN PYG QAR RON RSD RUB RWF SAR SBD SCR SDG SEK SGD SHP SLE SOS \
    SRD SSP STN SVC SYP SZL THB TJS TMT TND TOP TRY TTD TWD TZS UAH UGX USD UYU UZS VED VES VND VUV WST XAF XCD XCG XOF XPF YER ZAR \
    ZMW ZWG";
const NUMBERS: [&str; 6] = ["value", "num_items", "predicted_ltv", "tax", "shipping", "order_quantity"];

struct Issues(Vec<Value>);

impl Issues {
    fn add(&mut self, event: &Event, code: &str, parameter: Option<&str>, message: String, recommendation: &str) {
        let severity = match code {
            "MISSING_REQUIRED_PARAM" => "error",
            "POSSIBLE_TYPO" => "info",
            _ => "warning",
        };
        let mut issue = event.pixel();
        let texts = [("eventName", event.name.as_str()), ("severity", severity), ("code", code), ("message", &message)];
        for (key, text) in texts
            .into_iter()
            .chain([("recommendation", recommendation)])
            .chain(parameter.map(|name| ("parameter", name)))
        {
            issue[key] = text.into();
        }
        self.0.push(issue);
    }

    fn check_parameters(&mut self, event: &Event) {
        let given = |name: &str| {
            let value = event.parameters.get(&format!("{}{name}", event.vendor.prefix()));
            value.filter(|value| !value.is_null() && *value != "")
        };
        // Facebook takes either.
        let is_missing = |name: &str| given(name).is_none() && !(name == "content_ids" && given("contents").is_some());
        for (name, is_required) in event.vendor.parameters_of(&event.name).filter(|(name, _)| is_missing(name)) {
            let code = if is_required { "MISSING_REQUIRED_PARAM" } else { "MISSING_RECOMMENDED_PARAM" };
            self.add(
                event,
                code,
                Some(name),
                format!("{} has no {name}.", event.name),
                &format!("Send {name} with it."),
            );
        }
        // A custom event's parameters mean what the site wants.
        if !event.is_standard() {
            return;
        }
        let is_number = |value: &Value| {
            value.is_number() || value.as_str().and_then(|text| text.parse().ok()).is_some_and(f64::is_finite)
        };
        for name in NUMBERS {
            if let Some(value) = given(name).filter(|value| !is_number(value)) {
                let advice = "Send a plain number, without a currency sign or commas.";
                self.add(
                    event,
                    "INVALID_PARAM_TYPE",
                    Some(name),
                    format!("{name} is {value}, which is no number."),
                    advice,
                );
            }
        }
        let is_currency = |value: &Value| CURRENCIES.split(' ').any(|code| *value == code);
        if let Some(value) = given("currency").filter(|value| !is_currency(value)) {
            let advice = "Send an ISO 4217 code in capitals, such as USD.";
            self.add(event, "INVALID_CURRENCY", Some("currency"), format!("{value} is no currency code."), advice);
        }
    }

    fn check_name(&mut self, event: &Event) {
        if event.is_standard() || event.name.len() > 40 {
            return;
        }
        let distances = event.vendor.standard_names().map(|name| (strsim::levenshtein(name, &event.name), name));
        if let Some((_, meant)) = distances.min().filter(|(distance, _)| *distance <= 2) {
            let message = format!("{} counts as a custom event, but is close to {meant}.", event.name);
            self.add(event, "POSSIBLE_TYPO", None, message, &format!("Name it {meant}, if that is meant."));
        }
    }
}

/// `is_complete` says that no earlier beacon can have been missed, without which a missing page view proves nothing.
pub fn validate(events: &[Event], is_complete: bool) -> Value {
    let mut issues = Issues(Vec::new());
    for event in events {
        issues.check_parameters(event);
        issues.check_name(event);
    }
    for group in repeats(events) {
        let message = format!("{} fired {} times on {}.", group[0].name, group.len(), group[0].url);
        issues.add(
            group[0],
            "DUPLICATE_EVENT",
            None,
            message,
            "Check that the tag is installed once, and has one trigger.",
        );
    }
    for pixel in grouped(events, same_pixel)
        .iter()
        .filter(|pixel| is_complete && !pixel.iter().any(|event| event.is_page_view()))
    {
        if let Some(event) = pixel.iter().find(|event| event.is_standard() && event.vendor != Vendor::TikTok) {
            let advice = format!("Send {} on every page.", event.vendor.page_views()[0]);
            issues.add(event, "NO_PAGEVIEW", None, "This pixel sent events, but no page view.".to_owned(), &advice);
        }
    }
    let [errors, warnings, infos] = ["error", "warning", "info"]
        .map(|severity| issues.0.iter().filter(|issue| issue["severity"] == severity).count());
    json!({
        "isHealthy": errors == 0, "errorCount": errors, "warningCount": warnings, "infoCount": infos, "issues": issues.0,
        "events": events.iter().map(Event::to_json).collect::<Value>(),
    })
}
