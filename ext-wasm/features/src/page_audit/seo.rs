//! The SEO audit. Each section starts with its weight and loses points for its issues.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};
use tabroost_base::text::counted;
use tabroost_protocol::commands::audits::SeoSection;
use url::Url;

use super::UNSEEN_LOAD;
use super::facts::{HeadFacts, SeoFacts, SeoLink};
use crate::devtools::rounded;

type Section = fn(&mut Audit) -> Value;

const SECTIONS: [(SeoSection, usize, Section); 11] = [
    (SeoSection::Meta, 15, meta),
    (SeoSection::Headings, 10, headings),
    (SeoSection::Links, 10, links),
    (SeoSection::Images, 10, images),
    (SeoSection::StructuredData, 8, structured),
    (SeoSection::OpenGraph, 8, open_graph),
    (SeoSection::TwitterCard, 5, twitter_card),
    (SeoSection::Canonical, 10, canonical),
    (SeoSection::Robots, 8, robots),
    (SeoSection::Content, 8, content),
    (SeoSection::Technical, 8, technical),
];

const ERROR: &str = "error";
const WARNING: &str = "warning";
const INFO: &str = "info";

struct Audit<'a> {
    facts: &'a SeoFacts,
    headers: Option<&'a BTreeMap<String, String>>,
    section: &'static str,
    lost: usize,
    issues: Vec<Value>,
    gaps: Value,
}

impl<'a> Audit<'a> {
    fn header(&self, name: &str) -> Option<&'a str> {
        self.headers?.get(name).map(String::as_str)
    }

    fn check(&mut self, is_faulty: bool, code: &str, severity: &str, points: usize, message: &str) {
        if is_faulty {
            self.lost += points;
            self.issues
                .push(json!({ "code": code, "severity": severity, "message": message, "dimension": self.section }));
        }
    }

    /// Says so if the page has more of something than was collected.
    fn note_cut(&mut self, read: usize, all: usize) {
        if read < all {
            self.gaps[self.section] =
                format!("But for the total, the figures are of the first {read} of {all}.").into();
        }
    }
}

/// `headers` are those of the document's response, if it was seen.
pub fn audit(facts: &SeoFacts, headers: Option<&BTreeMap<String, String>>, wanted: Option<&[SeoSection]>) -> Value {
    let mut audit = Audit { facts, headers, section: "", lost: 0, issues: Vec::new(), gaps: json!({}) };
    let mut result = json!({ "url": facts.head.url, "score": null, "issues": null });
    let (mut kept, mut whole) = (0, 0);
    for (section, weight, read) in SECTIONS.into_iter().filter(|(one, ..)| wanted.is_none_or(|list| list.contains(one)))
    {
        (audit.section, audit.lost) = (section.as_str(), 0);
        result[section.as_str()] = read(&mut audit);
        (kept, whole) = (kept + weight.saturating_sub(audit.lost), whole + weight);
    }
    (result["score"], result["issues"]) = (rounded(100.0 * kept as f64 / whole as f64, 0), audit.issues.into());
    if audit.gaps != json!({}) {
        result["gaps"] = audit.gaps;
    }
    result
}

fn count<T>(items: &[T], is_counted: impl Fn(&T) -> bool) -> usize {
    items.iter().filter(|item| is_counted(item)).count()
}

fn meta(audit: &mut Audit) -> Value {
    let facts = audit.facts;
    let tag = |name| facts.head.meta_tag(name);
    let (title, description) = (Some(facts.head.title.as_str()).filter(|title| !title.is_empty()), tag("description"));
    let [length, described] = [title, description].map(|text| text.map_or(0, |text| text.chars().count()));
    audit.check(length == 0, "missing-title", ERROR, 5, "The page has no title.");
    audit.check(length > 60, "title-too-long", WARNING, 2, &format!("The title has {length} characters. Keep to 60."));
    audit.check((1..10).contains(&length), "title-too-short", WARNING, 2, "The title has fewer than 10 characters.");
    audit.check(described == 0, "missing-description", ERROR, 5, "The page has no meta description.");
    let long = format!("The description has {described} characters. Keep to 160.");
    audit.check(described > 160, "description-too-long", WARNING, 2, &long);
    audit.check(tag("viewport").is_none(), "missing-viewport", ERROR, 3, "The page has no viewport tag.");
    json!({
        "title": title, "titleLength": length, "description": description, "descriptionLength": described,
        "robots": tag("robots"), "viewport": tag("viewport"), "charset": facts.charset, "author": tag("author"),
        "generator": tag("generator"),
    })
}

fn headings(audit: &mut Audit) -> Value {
    let all = &audit.facts.head.headings;
    let first: Vec<_> = all.iter().filter(|heading| heading.level == 1).map(|heading| &heading.text).collect();
    let skip = all.windows(2).find(|pair| pair[1].level > pair[0].level + 1);
    audit.check(first.is_empty(), "missing-h1", ERROR, 5, "The page has no h1.");
    audit.check(first.len() > 1, "multiple-h1", WARNING, 3, &format!("The page has {} h1 headings.", first.len()));
    let skipped =
        skip.map(|pair| format!("An h{} follows an h{}: {}.", pair[1].level, pair[0].level, json!(pair[1].text)));
    audit.check(skip.is_some(), "heading-hierarchy", WARNING, 2, &skipped.unwrap_or_default());
    audit.note_cut(all.len(), audit.facts.head.heading_count);
    json!({
        "h1Count": first.len(), "h1Texts": first[..first.len().min(20)], "hierarchy": all[..all.len().min(100)],
        "hasValidHierarchy": skip.is_none(), "totalHeadings": audit.facts.head.heading_count,
    })
}

fn is_broken(link: &SeoLink) -> bool {
    let written = link.written.as_deref().unwrap_or_default().to_lowercase().replace(' ', "");
    matches!(written.as_str(), "" | "#" | "javascript:" | "javascript:;") || written.starts_with("javascript:void")
}

fn links(audit: &mut Audit) -> Value {
    let (all, page) = (&audit.facts.links, Url::parse(&audit.facts.head.url).ok());
    let has_rel = |link: &SeoLink, word: &str| link.rel.split([' ', ',']).any(|rel| rel.eq_ignore_ascii_case(word));
    // Mail, telephone and broken links are neither internal nor external.
    let is_internal = |link: &SeoLink| {
        let url = Url::parse(link.href.as_deref().unwrap_or_default())
            .ok()
            .filter(|url| url.scheme().starts_with("http") && !is_broken(link))?;
        Some(page.as_ref().is_some_and(|page| page.host() == url.host()))
    };
    let with = |word| count(all, |link| has_rel(link, word));
    let broken = count(all, is_broken);
    let message = format!("{} without a destination.", counted(broken, "link"));
    audit.check(broken > 0, "broken-links", WARNING, broken.min(5), &message);
    audit.check(all.is_empty(), "no-links", INFO, 3, "The page has no links.");
    audit.note_cut(all.len(), audit.facts.link_count);
    let row = |link: &SeoLink| json!({ "href": link.href, "text": link.text, "rel": link.rel, "isInternal": is_internal(link) });
    let unique: BTreeSet<_> =
        all.iter().filter(|link| !is_broken(link)).map(|link| link.href.as_deref().unwrap_or_default()).collect();
    json!({
        "total": audit.facts.link_count, "internal": count(all, |link| is_internal(link) == Some(true)),
        "external": count(all, |link| is_internal(link) == Some(false)), "dofollow": all.len() - with("nofollow"),
        "nofollow": with("nofollow"), "ugc": with("ugc"), "sponsored": with("sponsored"), "broken": broken,
        "unique": unique.len(), "links": all.iter().take(200).map(row).collect::<Value>(),
    })
}

fn images(audit: &mut Audit) -> Value {
    let all = &audit.facts.images;
    // An empty alt marks a decoration, which is right.
    let without = count(all, |image| image.alt.is_none());
    let severity = if without * 2 > all.len() { ERROR } else { WARNING };
    let points = (without * 100).div_ceil(12 * all.len().max(1)).min(8);
    let message = format!("{without} of {} without an alt attribute.", counted(all.len(), "image"));
    audit.check(without > 0, "images-missing-alt", severity, points, &message);
    audit.note_cut(all.len(), audit.facts.image_count);
    json!({
        "total": audit.facts.image_count, "withAlt": all.len() - without, "withoutAlt": without,
        "lazyLoaded": count(all, |image| image.is_lazy),
        "withDimensions": count(all, |image| image.has_dimensions), "images": all[..all.len().min(100)],
    })
}

fn structured(audit: &mut Audit) -> Value {
    let (blocks, faults) = audit.facts.head.structured_data();
    let (microdata, rdfa) = (audit.facts.microdata_count, audit.facts.rdfa_count);
    let total = blocks.len() + microdata + rdfa;
    audit.check(total == 0, "no-structured-data", INFO, 4, "The page has no structured data that can be read.");
    if !faults.is_empty() {
        audit.gaps[audit.section] = faults.join(" ").into();
    }
    json!({ "jsonLd": blocks, "microdataCount": microdata, "rdfaCount": rdfa, "totalItems": total })
}

/// The tags under `prefix`: those named in `fields`, then all of them.
fn card(facts: &HeadFacts, prefix: &str, fields: &[&str]) -> Value {
    let tag = |name: &str| facts.meta_tag(&format!("{prefix}{name}"));
    let mut card: Value = fields.iter().map(|name| (name.replace("_name", "Name"), tag(name))).collect();
    let names = facts.metas.iter().map(|(name, _)| name).filter(|name| name.starts_with(prefix));
    card["allTags"] = names.map(|name| (name, facts.meta_tag(name))).collect();
    card
}

fn open_graph(audit: &mut Audit) -> Value {
    let card = card(&audit.facts.head, "og:", &["title", "description", "image", "url", "type", "site_name"]);
    for (name, points) in [("title", 3), ("description", 2), ("image", 3)] {
        let message = format!("The page has no og:{name} tag.");
        audit.check(card[name].is_null(), &format!("missing-og-{name}"), WARNING, points, &message);
    }
    card
}

fn twitter_card(audit: &mut Audit) -> Value {
    let card = card(&audit.facts.head, "twitter:", &["card", "title", "description", "image", "site"]);
    audit.check(card["card"].is_null(), "missing-twitter-card", INFO, 3, "The page has no twitter:card tag.");
    card
}

fn canonical(audit: &mut Audit) -> Value {
    let facts = audit.facts;
    let in_header = audit.header("link").unwrap_or_default().split('<').find_map(|link| {
        let (address, rest) = link.split_once('>')?;
        let address = Url::parse(&facts.head.url).ok()?.join(address).ok()?;
        rest.to_lowercase().replace('"', "").contains("rel=canonical").then(|| String::from(address))
    });
    let canonical = facts.head.canonical.as_deref().or(in_header.as_deref());
    audit.check(canonical.is_none(), "missing-canonical", WARNING, 5, "The page names no canonical address.");
    let is_self = canonical.is_some_and(|address| address.split('#').next() == facts.head.url.split('#').next());
    json!({ "canonical": canonical, "isCanonicalSelf": is_self, "hreflangTags": facts.hreflang_tags })
}

/// A line's directives, without those for one crawler other than Google's, as in `otherbot: noindex, nofollow`.
fn directives(line: &str) -> Vec<String> {
    let (mut found, mut applies) = (Vec::new(), true);
    for mut part in line.to_lowercase().split(',').map(str::trim) {
        if let Some((name, rest)) = part.split_once(':')
            && !(name.starts_with("max-") || name == "unavailable_after" || name.contains(' '))
        {
            (applies, part) = (name == "googlebot", rest.trim());
        }
        match part.contains(':') {
            _ if !applies => {}
            true => found.push(part.to_owned()),
            false => found.extend(part.split_whitespace().map(str::to_owned)),
        }
    }
    found
}

fn robots(audit: &mut Audit) -> Value {
    let facts = audit.facts;
    let header = audit.header("x-robots-tag");
    let tags = facts.head.metas.iter().filter(|(name, _)| name == "robots" || name == "googlebot");
    let lines = tags.map(|(_, content)| content.as_str()).chain(header.unwrap_or_default().lines());
    let all: Vec<_> = lines.flat_map(directives).collect();
    let [noindex, nofollow] = ["noindex", "nofollow"].map(|word| all.iter().any(|one| one == word || one == "none"));
    audit.check(noindex, "noindex", INFO, 4, "The page asks not to be indexed.");
    audit.check(nofollow, "nofollow", INFO, 2, "The page asks that its links are not followed.");
    let is_known = audit.headers.is_some();
    if !is_known {
        audit.gaps[audit.section] = format!("X-Robots-Tag is unknown. {UNSEEN_LOAD}").into();
    }
    let [indexable, followable] = [noindex, nofollow].map(|forbids| (forbids || is_known).then_some(!forbids));
    json!({
        "metaRobots": facts.head.meta_tag("robots"), "xRobotsTag": header, "isIndexable": indexable,
        "isFollowable": followable, "directives": all,
    })
}

fn content(audit: &mut Audit) -> Value {
    let words = audit.facts.word_count;
    let ratio = audit.facts.text_length as f64 / audit.facts.html_length.max(1) as f64;
    audit.check(words < 300, "thin-content", WARNING, 4, &format!("The page has only {}.", counted(words, "word")));
    audit.check(ratio < 0.1, "low-text-ratio", WARNING, 2, "Text is less than a tenth of the HTML.");
    json!({ "wordCount": words, "textToHtmlRatio": rounded(ratio, 3), "readingTimeMinutes": words.div_ceil(200) })
}

fn technical(audit: &mut Audit) -> Value {
    let SeoFacts { head, doctype, lang, charset, has_favicon, .. } = audit.facts;
    let has_https = head.url.starts_with("https:");
    audit.check(!has_https, "no-https", ERROR, 4, "The page is not served over HTTPS.");
    audit.check(lang.is_none(), "missing-lang", WARNING, 2, "The html element has no lang.");
    audit.check(!has_favicon, "missing-favicon", INFO, 1, "The page names no icon.");
    json!({
        "doctype": doctype, "lang": lang, "charset": charset, "hasFavicon": has_favicon,
        "viewportMeta": head.meta_tag("viewport"), "hasHttps": has_https,
    })
}
