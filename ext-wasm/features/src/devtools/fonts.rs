//! Where a page's fonts come from. The facts are those of `page/inspect/main.ts`.

use serde_json::Value;
use tabroost_base::json::Fields;
use tabroost_base::text::shorten;
use url::Url;

use super::cookies::is_within;
use super::picked;

const PROVIDERS: [(&str, &str); 9] = [
    ("fonts.gstatic.com", "google"),
    ("fonts.googleapis.com", "google"),
    ("typekit.net", "adobe"),
    ("typekit.com", "adobe"),
    ("fonts.net", "monotype"),
    ("fonts.com", "monotype"),
    ("myfonts.net", "monotype"),
    ("fontawesome.com", "fontawesome"),
    ("fonts.bunny.net", "bunny"),
];

/// The first argument of the first call of a CSS function.
fn argument<'a>(text: &'a str, function: &str) -> Option<&'a str> {
    Some(text.split_once(function)?.1.split(')').next()?.trim_matches(['"', '\'']))
}

/// `(address, format, provider)` of an `@font-face` rule.
fn source(rule: &Value) -> (Option<String>, Option<String>, &'static str) {
    let src = rule.text("src");
    let Some(address) = argument(src, "url(") else { return (None, None, "local") };
    let url = Url::parse(rule.text("base")).and_then(|base| base.join(address)).ok();
    let host = url.as_ref().and_then(Url::host_str).unwrap_or_default();
    let provider = PROVIDERS.iter().find(|(domain, _)| is_within(host, domain)).map_or("self-hosted", |(_, name)| name);
    let ending = url
        .as_ref()
        .and_then(|url| url.path().rsplit_once('.'))
        .map(|(_, ending)| ending)
        .filter(|ending| ending.len() <= 5);
    let format = argument(src, "format(").or(ending).map(str::to_lowercase);
    (url.as_ref().map(|url| shorten(url.as_str(), 300)), format, provider)
}

pub fn rule(facts: &Value) -> Value {
    let (mut row, (_, format, provider)) = (picked(facts, &["family", "weight", "style", "display"]), source(facts));
    (row["src"], row["provider"], row["format"]) =
        (shorten(facts.text("src"), 300).into(), provider.into(), format.into());
    row
}

/// A font that a script made has no rule, and so no known source.
pub fn face(facts: &Value, rules: &[Value]) -> Value {
    let agreeing =
        |rule: &&Value| ["weight", "style", "unicodeRange"].iter().filter(|key| rule[key] == facts[key]).count();
    let rule = rules.iter().filter(|rule| rule["family"] == facts["family"]).max_by_key(agreeing);
    let (mut row, (address, format, provider)) = (facts.clone(), rule.map(source).unwrap_or_default());
    (row["source"], row["format"], row["provider"]) = (address.into(), format.into(), rule.map(|_| provider).into());
    row
}
