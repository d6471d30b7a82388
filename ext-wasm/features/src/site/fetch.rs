//! Loads a site's text files through a tab, so that they come by the person's own network and logins.

use base64::prelude::{BASE64_STANDARD, Engine};
use tabroost_call::artifact::Stream;
use tabroost_call::context::TabCx;
use tabroost_cdp::network;
use tabroost_page::scripts::Unpack;
use tabroost_protocol::{Code, Problem, Result};
use url::Url;

use super::robots;
use super::robots::Robots;

const ANSWER_MS: f64 = 15_000.0;

pub struct Text {
    pub status: u32,
    /// Empty unless the status is a success.
    pub text: String,
    /// Whether it is longer than was asked for, or its gzip is damaged.
    pub is_cut: bool,
}

/// `cx` is a tab from `request::tab_at`. Only its own origin gets cookies.
pub async fn text(cx: &TabCx, url: &Url, most_bytes: usize) -> Result<Text> {
    cx.admit_site(url.as_str()).await?;
    let late = || Problem::new(Code::Timeout, format!("{url} did not answer in time."));
    cx.ports().within(ANSWER_MS, load(cx, url, most_bytes)).await.unwrap_or_else(|| Err(late()))
}

async fn load(cx: &TabCx, url: &Url, most_bytes: usize) -> Result<Text> {
    let top = cx.tab.top_document().await?;
    let is_own = cx.page_url().is_some_and(|page| page.origin() == url.origin());
    let options = network::LoadNetworkResourceOptions { disable_cache: true, include_credentials: is_own };
    let call = network::LoadNetworkResource { frame_id: Some(top.frame.clone()), url: url.to_string(), options };
    let loaded = cx.send(call).await?.resource;
    let status = loaded.http_status_code.unwrap_or_default() as u32;
    if !loaded.success {
        let failure = || {
            Problem::new(
                Code::NavigationFailed,
                format!("{url} could not be loaded ({}).", loaded.net_error_name.unwrap_or_default()),
            )
        };
        return if status >= 400 { Ok(Text { status, text: String::new(), is_cut: false }) } else { Err(failure()) };
    }
    let mut bytes = Stream::new(top.session(), loaded.stream.unwrap_or_default()).bytes(most_bytes).await?;
    let is_cut = bytes.len() > most_bytes;
    bytes.truncate(most_bytes);
    if ![[0x1f, 0x8b], [0xff, 0xfe], [0xfe, 0xff]].iter().any(|mark| bytes.starts_with(mark)) {
        return Ok(Text { status, text: String::from_utf8_lossy(&bytes).into_owned(), is_cut });
    }
    let unpack = Unpack { base64: BASE64_STANDARD.encode(bytes), most: most_bytes };
    let unpacked = cx.tab.ask(&top, unpack).await?;
    Ok(Text { status, text: unpacked.text, is_cut: is_cut || unpacked.cut })
}

/// A missing file allows everything. One that cannot be had is an error, as by RFC 9309 it forbids everything.
pub async fn robots(cx: &TabCx, site: &Url) -> Result<(Url, Text, Robots)> {
    let url = site.join("/robots.txt").map_err(Problem::internal)?;
    let mut file = text(cx, &url, robots::MOST_BYTES).await?;
    if file.status == 429 || file.status >= 500 {
        let message = format!("{url} answered HTTP {}.", file.status);
        return Err(Problem::new(Code::NavigationFailed, message).with("status", file.status));
    }
    if file.is_cut {
        file.text.truncate(file.text.rfind(['\n', '\r']).unwrap_or_default());
    }
    let robots = Robots::parse(&file.text);
    Ok((url, file, robots))
}
