//! Which cookies are a site's own, and what is wrong with them.

use serde_json::Value;
use tabroost_base::json::Fields;
use tabroost_privacy::redact;
use tabroost_privacy::redact::REDACTED;

const YEAR_SECONDS: f64 = 366.0 * 86_400.0;

pub fn domain_of(cookie: &Value) -> &str {
    cookie.text("domain").trim_start_matches('.')
}

/// Whether `name` is `domain` or a subdomain of it.
pub fn is_within(name: &str, domain: &str) -> bool {
    let is_address = name.parse::<std::net::Ipv4Addr>().is_ok();
    name == domain || !is_address && name.strip_suffix(domain).is_some_and(|start| start.ends_with('.'))
}

/// Whether requests to `host` carry the cookie.
pub fn reaches(cookie: &Value, host: &str) -> bool {
    cookie["domain"] == host || cookie.text("domain").starts_with('.') && is_within(host, domain_of(cookie))
}

/// Those of `all` that belong to the site of `host`. Chrome refuses a cookie for a public suffix, so the widest one that
/// reaches the host shows how far the site extends, without a list of suffixes.
pub fn of_site(all: &[Value], host: &str) -> Vec<Value> {
    let widest = all.iter().filter(|cookie| reaches(cookie, host)).map(domain_of).min_by_key(|domain| domain.len());
    let is_own = |cookie: &&Value| {
        is_within(domain_of(cookie), widest.unwrap_or(host)) || host.strip_prefix("www.") == Some(domain_of(cookie))
    };
    all.iter().filter(is_own).cloned().collect()
}

pub fn mask(cookie: &mut Value) {
    if redact::is_login_cookie(cookie.text("name"), cookie.text("value"), cookie["httpOnly"] == true) {
        cookie["value"] = REDACTED.into();
    }
}

/// `now` is in Unix seconds.
pub fn issues(cookie: &Value, now: f64) -> Vec<&'static str> {
    let is_open = cookie["secure"] != true;
    let checks = [
        ("missing_secure", is_open),
        ("missing_httponly", cookie["httpOnly"] != true),
        ("sameSite_none_without_secure", is_open && cookie["sameSite"] == "None"),
        ("excessive_lifetime", cookie.number("expires") > now + YEAR_SECONDS),
        ("overly_broad_domain", cookie.text("domain").starts_with('.')),
    ];
    checks.into_iter().filter_map(|(issue, applies)| applies.then_some(issue)).collect()
}
