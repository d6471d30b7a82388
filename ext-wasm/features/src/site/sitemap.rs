//! Sitemaps as XML or as lines of text. A damaged one gives the entries that are whole, and its fault.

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

fn unescaped(text: &str) -> String {
    let mut parts = text.split('&');
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |plain, part| {
        let entity = part.split_once(';').and_then(|(name, rest)| {
            let named = [("amp", '&'), ("lt", '<'), ("gt", '>'), ("quot", '"'), ("apos", '\'')];
            let number = name.strip_prefix("#x").map(|hex| (hex, 16)).or(name.strip_prefix('#').map(|it| (it, 10)));
            let numbered = number.and_then(|(digits, radix)| char::from_u32(u32::from_str_radix(digits, radix).ok()?));
            Some((named.iter().find(|entity| entity.0 == name).map(|entity| entity.1).or(numbered)?, rest))
        });
        let (c, rest) = entity.unwrap_or(('&', part));
        plain + c.encode_utf8(&mut [0; 4]) + rest
    })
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
fn read_xml(mut rest: &str, sitemap: &mut Sitemap, faults: &mut usize) -> Option<bool> {
    // The root's prefix, if it has one, tells a page's `loc` from an image's.
    let (mut prefix, mut open, mut value) = (None, None, String::new());
    while let Some((before, after)) = rest.split_once('<') {
        if open.is_some() {
            value += &unescaped(before);
        }
        let ending = [("!--", "-->"), ("![CDATA[", "]]>")].into_iter().find(|(start, _)| after.starts_with(start));
        let Some((tag, after)) = after.split_once(ending.map_or(">", |ending| ending.1)) else { break };
        rest = after;
        if tag.starts_with(['!', '?']) {
            value += tag.strip_prefix("![CDATA[").unwrap_or_default();
            continue;
        }
        let (closes, name) =
            (tag.starts_with('/'), tag.trim_matches('/').split_whitespace().next().unwrap_or_default());
        let Some(prefix) = prefix else {
            sitemap.is_index = name.ends_with("sitemapindex");
            prefix = Some(name.strip_suffix("urlset").or(name.strip_suffix("sitemapindex"))?);
            if tag.ends_with('/') {
                return Some(true);
            }
            continue;
        };
        match (open.take(), closes, name.strip_prefix(prefix).unwrap_or_default()) {
            (Some("loc"), true, "loc") if is_address(value.trim()) => sitemap.urls.push(value.trim().to_owned()),
            (Some("lastmod"), true, "lastmod") => _ = sitemap.lastmod.get_or_insert_with(|| value.trim().to_owned()),
            (unclosed, closes, name) => {
                *faults += usize::from(unclosed.is_some());
                match name {
                    "loc" | "lastmod" if !closes && !tag.ends_with('/') => open = Some(name),
                    "urlset" | "sitemapindex" if closes => return Some(true),
                    _ => {}
                }
            }
        }
        value.clear();
    }
    prefix.map(|_| false)
}
