//! Sitemaps as XML or as lines of text. A damaged one gives the entries that are whole, and its fault.

use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::Event;

#[derive(Debug, Default, PartialEq)]
pub struct Sitemap {
    /// Its addresses are those of further sitemaps.
    pub is_index: bool,
    pub urls: Vec<String>,
    /// The first that it gives.
    pub lastmod: Option<String>,
    /// Continues a sentence about the file.
    pub fault: Option<String>,
}

fn is_address(text: &str) -> bool {
    (text.starts_with("http://") || text.starts_with("https://")) && !text.contains(['<', '\n', '\r'])
}

/// `None` if it is no sitemap at all, as a site's catch-all page is not.
pub fn parse(text: &str) -> Option<Sitemap> {
    let text = text.trim_start_matches('\u{feff}').trim();
    let (mut sitemap, mut faults) = (Sitemap::default(), 0);
    let lines = || text.split(['\n', '\r']);
    if is_address(lines().next()?) {
        let (urls, others): (Vec<_>, Vec<_>) =
            lines().map(str::trim).filter(|it| !it.is_empty()).partition(|it| is_address(it));
        (sitemap.urls, faults) = (urls.into_iter().map(str::to_owned).collect(), others.len());
    } else if !read_xml(text, &mut sitemap, &mut faults)? {
        sitemap.fault = Some("breaks off before its end".to_owned());
    }
    let damaged = (faults > 0).then(|| format!("is malformed in {}", tabroost_base::text::counted(faults, "place")));
    Some(Sitemap { fault: sitemap.fault.take().or(damaged), ..sitemap })
}

/// Whether the root element is closed.
fn read_xml(text: &str, sitemap: &mut Sitemap, faults: &mut usize) -> Option<bool> {
    let mut reader = Reader::from_str(text);
    let config = reader.config_mut();
    // Sites write bare ampersands, and one unclosed entry should not cost the others.
    (config.allow_dangling_amp, config.check_end_names, config.allow_unmatched_ends) = (true, false, true);
    // The root's prefix, if it has one, tells a page's `loc` from an image's.
    let (mut prefix, mut open, mut value) = (None::<String>, None, String::new());
    while let Some(event) = reader.read_event().ok().filter(|event| *event != Event::Eof) {
        let name = match &event {
            Event::Start(tag) | Event::Empty(tag) => tag.name().as_ref().to_owned(),
            Event::End(tag) => tag.name().as_ref().to_owned(),
            content => {
                match content {
                    Event::Text(text) => value += text,
                    Event::CData(text) => value += text,
                    Event::GeneralRef(name) => {
                        let written = format!("&{};", &**name);
                        value += &unescape(&written).unwrap_or(written.as_str().into());
                    }
                    _ => {}
                }
                continue;
            }
        };
        let Some(prefix) = &prefix else {
            sitemap.is_index = name.ends_with("sitemapindex");
            prefix = Some(name.strip_suffix("urlset").or(name.strip_suffix("sitemapindex"))?.to_owned());
            if matches!(event, Event::Empty(_)) {
                return Some(true);
            }
            continue;
        };
        match (open.take(), event, name.strip_prefix(prefix).unwrap_or_default()) {
            (Some("loc"), Event::End(_), "loc") if is_address(value.trim()) => {
                sitemap.urls.push(value.trim().to_owned())
            }
            (Some("lastmod"), Event::End(_), "lastmod") => {
                _ = sitemap.lastmod.get_or_insert_with(|| value.trim().to_owned())
            }
            (unclosed, event, name) => {
                *faults += usize::from(unclosed.is_some());
                match (event, name) {
                    (Event::Start(_), _) => open = ["loc", "lastmod"].into_iter().find(|known| *known == name),
                    (Event::End(_), "urlset" | "sitemapindex") => return Some(true),
                    _ => {}
                }
            }
        }
        value.clear();
    }
    prefix.map(|_| false)
}
