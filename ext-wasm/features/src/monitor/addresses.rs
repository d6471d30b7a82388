//! Where a link or a picture leads, without what differs for every visitor or every load.

use tabroost_base::text::shorten;
use tabroost_privacy::redact::Secrecy;
use url::Url;

const TRACKING: &str =
    "ref ref_ ref_src referrer source from src igshid si spm trk _ga _gl _hsenc _hsmi yclid ved ei usg";
const BUSTING: &str =
    "_ cb cache cachebust cachebuster nocache rand random rnd ts timestamp time expires policy se st sp sv sr";
/// These also name a video, a thread or a document, so only a picture's are taken for a cache's.
const VERSIONS: &str = "v ver version t rev hash";
const STARTS: [&str; 9] = ["utm_", "mc_", "pk_", "mtm_", "pd_rd_", "pf_rd_", "x-amz-", "x-goog-", "hsa_"];
const PARTS: [&str; 6] = ["nonce", "sectok", "csrf", "sessid", "sessionid", "clid"];

fn is_passing(name: &str, value: &str, is_picture: bool) -> bool {
    let name = name.to_lowercase();
    let is_among = |names: &str| names.split(' ').any(|known| known == name);
    let is_stamp = |text: &str| text.len() >= 10 && text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
    is_among(TRACKING)
        || is_among(BUSTING)
        || is_among(VERSIONS) && (is_picture || is_stamp(value))
        || value.is_empty() && is_stamp(&name)
        || STARTS.iter().any(|start| name.starts_with(start))
        || PARTS.iter().any(|part| name.contains(part))
        || !matches!(Secrecy::of_parameter(&name), Secrecy::Unknown | Secrecy::Public)
}

/// `None` for what leads to no page or file.
pub fn cleaned(address: &str, is_picture: bool) -> Option<Url> {
    let mut url =
        Url::parse(address).ok().filter(|url| matches!(url.scheme(), "http" | "https" | "mailto" | "tel" | "file"))?;
    let kept: Vec<_> =
        url.query_pairs().into_owned().filter(|(name, value)| !is_passing(name, value, is_picture)).collect();
    if kept.len() < url.query_pairs().count() {
        url.query_pairs_mut().clear().extend_pairs(&kept);
    }
    if kept.is_empty() {
        url.set_query(None);
    }
    // Servers without cookies put the session into the path.
    let path = url.path().split_once(";jsessionid=").map(|(path, _)| path.to_owned());
    path.iter().for_each(|path| url.set_path(path));
    Some(url)
}

/// Without the origin if that is the page's.
pub fn short(url: &Url, page: &Url) -> String {
    let start = if url.origin() == page.origin() { url::Position::BeforePath } else { url::Position::BeforeScheme };
    shorten(&url[start..], 2000).replace(' ', "%20")
}
