//! The SEO audit. Each section starts with its weight and loses points for its issues.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use tabroost_base::json::Fields;
use tabroost_base::text::counted;
use tabroost_protocol::commands::audits::SeoSection;
use url::Url;

use super::{UNSEEN_LOAD, meta_tag, structured_data};
use crate::devtools::{picked, rounded};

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
    facts: &'a Value,
    section: &'static str,
    lost: usize,
    issues: Vec<Value>,
    gaps: Value,
}

impl Audit<'_> {
    fn check(&mut self, is_faulty: bool, code: &str, severity: &str, points: usize, message: &str) {
        if is_faulty {
            self.lost += points;
            self.issues
                .push(json!({ "code": code, "severity": severity, "message": message, "dimension": self.section }));
        }
    }

    /// Says so if the page has more of something than was collected.
    fn note_cut(&mut self, list: &str, total: &str) {
        let (read, all) = (self.facts.list(list).len(), self.facts.number(total) as usize);
        if read < all {
            self.gaps[self.section] =
                format!("But for the total, the figures are of the first {read} of {all}.").into();
        }
    }
}

/// `facts` are those of `page/audit`, with `headers` if the document's response was seen.
pub fn audit(facts: &Value, wanted: Option<&[SeoSection]>) -> Value {
    let mut audit = Audit { facts, section: "", lost: 0, issues: Vec::new(), gaps: json!({}) };
    let mut result = json!({ "url": facts["url"], "score": null, "issues": null });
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

fn count(items: &[Value], is_counted: impl Fn(&Value) -> bool) -> usize {
    items.iter().filter(|item| is_counted(item)).count()
}

fn meta(audit: &mut Audit) -> Value {
    let facts = audit.facts;
    let tag = |name| meta_tag(facts, name);
    let (title, description) = (Some(facts.text("title")).filter(|title| !title.is_empty()), tag("description"));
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
        "robots": tag("robots"), "viewport": tag("viewport"), "charset": facts["charset"], "author": tag("author"),
        "generator": tag("generator"),
    })
}

fn headings(audit: &mut Audit) -> Value {
    let all = audit.facts.list("headings");
    let first: Vec<_> = all.iter().filter(|heading| heading["level"] == 1).map(|heading| &heading["text"]).collect();
    let skip = all.windows(2).find(|pair| pair[1].number("level") > pair[0].number("level") + 1.0);
    audit.check(first.is_empty(), "missing-h1", ERROR, 5, "The page has no h1.");
    audit.check(first.len() > 1, "multiple-h1", WARNING, 3, &format!("The page has {} h1 headings.", first.len()));
    let skipped =
        skip.map(|pair| format!("An h{} follows an h{}: {}.", pair[1]["level"], pair[0]["level"], pair[1]["text"]));
    audit.check(skip.is_some(), "heading-hierarchy", WARNING, 2, &skipped.unwrap_or_default());
    audit.note_cut("headings", "headingCount");
    json!({
        "h1Count": first.len(), "h1Texts": first[..first.len().min(20)], "hierarchy": all[..all.len().min(100)],
        "hasValidHierarchy": skip.is_none(), "totalHeadings": audit.facts["headingCount"],
    })
}

fn is_broken(link: &Value) -> bool {
    let written = link.text("written").to_lowercase().replace(' ', "");
    matches!(written.as_str(), "" | "#" | "javascript:" | "javascript:;") || written.starts_with("javascript:void")
}

fn links(audit: &mut Audit) -> Value {
    let (all, page) = (audit.facts.list("links"), Url::parse(audit.facts.text("url")).ok());
    let has_rel =
        |link: &Value, word: &str| link.text("rel").split([' ', ',']).any(|rel| rel.eq_ignore_ascii_case(word));
    // Mail, telephone and broken links are neither internal nor external.
    let is_internal = |link: &Value| {
        let url =
            Url::parse(link.text("href")).ok().filter(|url| url.scheme().starts_with("http") && !is_broken(link))?;
        Some(page.as_ref().is_some_and(|page| page.host() == url.host()))
    };
    let with = |word| count(all, |link| has_rel(link, word));
    let broken = count(all, is_broken);
    let message = format!("{} without a destination.", counted(broken, "link"));
    audit.check(broken > 0, "broken-links", WARNING, broken.min(5), &message);
    audit.check(all.is_empty(), "no-links", INFO, 3, "The page has no links.");
    audit.note_cut("links", "linkCount");
    let row = |link: &Value| {
        let mut row = picked(link, &["href", "text", "rel"]);
        row["isInternal"] = is_internal(link).into();
        row
    };
    let unique: BTreeSet<_> = all.iter().filter(|link| !is_broken(link)).map(|link| link.text("href")).collect();
    json!({
        "total": audit.facts["linkCount"], "internal": count(all, |link| is_internal(link) == Some(true)),
        "external": count(all, |link| is_internal(link) == Some(false)), "dofollow": all.len() - with("nofollow"),
        "nofollow": with("nofollow"), "ugc": with("ugc"), "sponsored": with("sponsored"), "broken": broken,
        "unique": unique.len(), "links": all.iter().take(200).map(row).collect::<Value>(),
    })
}

fn images(audit: &mut Audit) -> Value {
    let all = audit.facts.list("images");
    // An empty alt marks a decoration, which is right.
    let without = count(all, |image| image["alt"].is_null());
    let severity = if without * 2 > all.len() { ERROR } else { WARNING };
    let points = (without * 100).div_ceil(12 * all.len().max(1)).min(8);
    let message = format!("{without} of {} without an alt attribute.", counted(all.len(), "image"));
    audit.check(without > 0, "images-missing-alt", severity, points, &message);
    audit.note_cut("images", "imageCount");
    json!({
        "total": audit.facts["imageCount"], "withAlt": all.len() - without, "withoutAlt": without,
        "lazyLoaded": count(all, |image| image["isLazy"] == true),
        "withDimensions": count(all, |image| image["hasDimensions"] == true), "images": all[..all.len().min(100)],
    })
}

fn structured(audit: &mut Audit) -> Value {
    let (blocks, faults) = structured_data(audit.facts);
    let [microdata, rdfa] = ["microdataCount", "rdfaCount"].map(|key| audit.facts.number(key) as usize);
    let total = blocks.len() + microdata + rdfa;
    audit.check(total == 0, "no-structured-data", INFO, 4, "The page has no structured data that can be read.");
    if !faults.is_empty() {
        audit.gaps[audit.section] = faults.join(" ").into();
    }
    json!({ "jsonLd": blocks, "microdataCount": microdata, "rdfaCount": rdfa, "totalItems": total })
}

/// The tags under `prefix`: those named in `fields`, then all of them.
fn card(facts: &Value, prefix: &str, fields: &[&str]) -> Value {
    let tag = |name: &str| meta_tag(facts, &format!("{prefix}{name}"));
    let mut card: Value = fields.iter().map(|name| (name.replace("_name", "Name"), tag(name))).collect();
    let names = facts.list("metas").iter().filter_map(|pair| pair[0].as_str()).filter(|name| name.starts_with(prefix));
    card["allTags"] = names.map(|name| (name, meta_tag(facts, name))).collect();
    card
}

fn open_graph(audit: &mut Audit) -> Value {
    let card = card(audit.facts, "og:", &["title", "description", "image", "url", "type", "site_name"]);
    for (name, points) in [("title", 3), ("description", 2), ("image", 3)] {
        let message = format!("The page has no og:{name} tag.");
        audit.check(card[name].is_null(), &format!("missing-og-{name}"), WARNING, points, &message);
    }
    card
}

fn twitter_card(audit: &mut Audit) -> Value {
    let card = card(audit.facts, "twitter:", &["card", "title", "description", "image", "site"]);
    audit.check(card["card"].is_null(), "missing-twitter-card", INFO, 3, "The page has no twitter:card tag.");
    card
}

fn canonical(audit: &mut Audit) -> Value {
    let facts = audit.facts;
    let in_header = facts["headers"].text("link").split('<').find_map(|link| {
        let (address, rest) = link.split_once('>')?;
        let address = Url::parse(facts.text("url")).ok()?.join(address).ok()?;
        rest.to_lowercase().replace('"', "").contains("rel=canonical").then(|| String::from(address))
    });
    let canonical = facts["canonical"].as_str().or(in_header.as_deref());
    audit.check(canonical.is_none(), "missing-canonical", WARNING, 5, "The page names no canonical address.");
    let is_self = canonical.is_some_and(|address| address.split('#').next() == facts.text("url").split('#').next());
    json!({ "canonical": canonical, "isCanonicalSelf": is_self, "hreflangTags": facts["hreflangTags"] })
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
    let header = facts["headers"]["x-robots-tag"].as_str();
    let tags = facts.list("metas").iter().filter(|pair| pair[0] == "robots" || pair[0] == "googlebot");
    let lines = tags.filter_map(|pair| pair[1].as_str()).chain(header.unwrap_or_default().lines());
    let all: Vec<_> = lines.flat_map(directives).collect();
    let [noindex, nofollow] = ["noindex", "nofollow"].map(|word| all.iter().any(|one| one == word || one == "none"));
    audit.check(noindex, "noindex", INFO, 4, "The page asks not to be indexed.");
    audit.check(nofollow, "nofollow", INFO, 2, "The page asks that its links are not followed.");
    let is_known = facts["headers"].is_object();
    if !is_known {
        audit.gaps[audit.section] = format!("X-Robots-Tag is unknown. {UNSEEN_LOAD}").into();
    }
    let [indexable, followable] = [noindex, nofollow].map(|forbids| (forbids || is_known).then_some(!forbids));
    json!({
        "metaRobots": meta_tag(facts, "robots"), "xRobotsTag": header, "isIndexable": indexable,
        "isFollowable": followable, "directives": all,
    })
}

fn content(audit: &mut Audit) -> Value {
    let words = audit.facts.number("wordCount") as usize;
    let ratio = audit.facts.number("textLength") / audit.facts.number("htmlLength").max(1.0);
    audit.check(words < 300, "thin-content", WARNING, 4, &format!("The page has only {}.", counted(words, "word")));
    audit.check(ratio < 0.1, "low-text-ratio", WARNING, 2, "Text is less than a tenth of the HTML.");
    json!({ "wordCount": words, "textToHtmlRatio": rounded(ratio, 3), "readingTimeMinutes": words.div_ceil(200) })
}

fn technical(audit: &mut Audit) -> Value {
    let mut section = picked(audit.facts, &["doctype", "lang", "charset", "hasFavicon"]);
    section["viewportMeta"] = meta_tag(audit.facts, "viewport").into();
    section["hasHttps"] = audit.facts.text("url").starts_with("https:").into();
    audit.check(section["hasHttps"] == false, "no-https", ERROR, 4, "The page is not served over HTTPS.");
    audit.check(section["lang"].is_null(), "missing-lang", WARNING, 2, "The html element has no lang.");
    audit.check(section["hasFavicon"] != true, "missing-favicon", INFO, 1, "The page names no icon.");
    section
}
