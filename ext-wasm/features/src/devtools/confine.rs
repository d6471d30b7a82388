//! Limits what a caller's raw CDP commands and injected markup may do.

use regex_lite::Regex;
use serde_json::Value;
use tabroost_base::json::Fields;
use tabroost_cdp::{Method, page};
use tabroost_chrome::browser::web_url;
use tabroost_protocol::{Code, Problem, Result};

/// Domains whose commands, but for those that are withheld, reach nothing outside their tab. `Debugger` is left out, as a
/// paused page would block the call that resumes it.
const DOMAINS: &str = "Accessibility Audits CSS Console DOM DOMDebugger DOMSnapshot Emulation Input Log Overlay Performance \
                       Runtime WebAuthn";
const METHODS: &str = include_str!("allowed_methods.txt");
const WITHHELD: &str = include_str!("withheld_methods.txt");

pub fn check_raw(method: &str, params: &Value) -> Result<()> {
    let is_name = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_alphanumeric());
    let Some((domain, _)) = method.split_once('.').filter(|(domain, name)| is_name(domain) && is_name(name)) else {
        return Err(Problem::invalid("method", "must be a domain and a command, such as DOM.getDocument."));
    };
    if !params.is_object() {
        return Err(Problem::invalid("params", "must be an object."));
    }
    let lists = |list: &str| list.lines().any(|listed| listed == method);
    if lists(WITHHELD) || !DOMAINS.split_whitespace().any(|allowed| allowed == domain) && !lists(METHODS) {
        let message = format!(
            "{method} was not sent: send_cdp allows only what stays within its tab. That is most of Page and Network, and {}. \
             Cookies, storage, interception, uploads and traces have commands of their own.",
            DOMAINS.split_whitespace().collect::<Vec<_>>().join(", ")
        );
        return Err(Problem::new(Code::PolicyDenied, message));
    }
    if method == page::Navigate::NAME
        && web_url("params.url", params.text("url"))?.as_str().split(':').next() != params.text("url").split(':').next()
    {
        return Err(Problem::invalid("params.url", "must start with http: or https:."));
    }
    Ok(())
}

/// Whether a raw command may leave something behind in its session, and not only in the page.
pub fn may_override(method: &str) -> bool {
    let name = method.split_once('.').unwrap_or_default().1;
    ![
        "get", "query", "describe", "resolve", "request", "capture", "search", "print", "evaluate", "call", "dispatch",
        "insert", "navigate",
    ]
    .iter()
    .any(|verb| name.starts_with(verb))
}

/// What in this markup could run code, if anything could.
pub fn active_content(html: &str) -> Option<&'static str> {
    let inside_tag = r#"<[a-z](?:"[^"]*"|'[^']*'|[^>])*?"#;
    let signs = [
        (r"<(?:script|iframe|frame|object|embed|base)[\s/>]".to_owned(), "a script or a frame"),
        (format!(r#"{inside_tag}[\s"'/]on[a-z]+\s*="#), "an inline handler"),
        (r#"=[\x00-\x20"']*j\s*a\s*v\s*a\s*s\s*c\s*r\s*i\s*p\s*t\s*:"#.to_owned(), "a javascript: address"),
        (r#"(?:href|action)\s*=[\s"']*[a-z]*&[#a-z]"#.to_owned(), "an address with a disguised scheme"),
    ];
    let html = html.to_ascii_lowercase();
    signs
        .into_iter()
        .find(|(pattern, _)| Regex::new(pattern).is_ok_and(|sign| sign.is_match(&html)))
        .map(|(_, what)| what)
}
