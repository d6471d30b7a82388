//! What a caller's own commands and markup may do.

use regex_lite::Regex;
use serde_json::Value;
use tabroost_base::json::Fields;
use tabroost_chrome::browser::web_url;
use tabroost_protocol::{Code, Problem, Result};

/// Domains whose commands, but for those that are withheld, reach nothing outside their tab. `Debugger` is left out, as a
/// paused page would block the call that resumes it.
const DOMAINS: &str = "Accessibility Audits CSS Console DOM DOMDebugger DOMSnapshot Emulation Input Log Overlay Performance \
                       Runtime WebAuthn";
/// What is allowed of the other domains. `Fetch` has an owner, and `Storage`, `Target` and cookies span the browser.
const METHODS: &str = "Page.enable Page.navigate Page.reload Page.stopLoading Page.getFrameTree Page.getLayoutMetrics \
    Page.getNavigationHistory Page.getResourceTree Page.getResourceContent Page.searchInResource Page.getAppManifest \
    Page.getPermissionsPolicyState Page.captureScreenshot Page.captureSnapshot Page.printToPDF Page.createIsolatedWorld \
    Page.addScriptToEvaluateOnNewDocument Page.setBypassCSP Page.setDocumentContent Page.setFontSizes Page.setFontFamilies \
    Page.setLifecycleEventsEnabled Page.handleJavaScriptDialog Page.bringToFront Network.enable Network.getResponseBody \
    Network.getRequestPostData Network.searchInResponseBody Network.getSecurityIsolationStatus Network.setBlockedURLs \
    Network.setCacheDisabled Network.setExtraHTTPHeaders Network.setUserAgentOverride Network.setBypassServiceWorker \
    Network.emulateNetworkConditions";
/// These reach local files, or turn off what tabroost relies on.
const WITHHELD: &str = "DOM.setFileInputFiles DOM.getFileInfo Input.dispatchDragEvent Runtime.disable Log.disable";

pub fn check_raw(method: &str, params: &Value) -> Result<()> {
    let is_name = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_alphanumeric());
    let Some((domain, _)) = method.split_once('.').filter(|(domain, name)| is_name(domain) && is_name(name)) else {
        return Err(Problem::invalid("method", "must be a domain and a command, such as DOM.getDocument."));
    };
    if !params.is_object() {
        return Err(Problem::invalid("params", "must be an object."));
    }
    let has = |list: &str, name: &str| list.split_whitespace().any(|known| known == name);
    if has(WITHHELD, method) || !has(DOMAINS, domain) && !has(METHODS, method) {
        let message = format!(
            "{method} was not sent: send_cdp allows only what stays within its tab. That is most of Page and Network, and {}. \
             Cookies, storage, interception, uploads and traces have commands of their own.",
            DOMAINS.split_whitespace().collect::<Vec<_>>().join(", ")
        );
        return Err(Problem::new(Code::PolicyDenied, message));
    }
    if method == "Page.navigate"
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
