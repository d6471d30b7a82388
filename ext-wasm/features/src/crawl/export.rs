//! A crawl's pages as a tree, and as files.

use std::collections::{BTreeMap, HashSet};

use serde_json::{Value, json};
use tabroost_base::json::Fields;
use tabroost_base::output::Output;
use tabroost_base::text::portable;
use tabroost_call::artifact;
use tabroost_call::artifact::{File, plain_name};
use tabroost_call::context::Caller;
use tabroost_privacy::redact;
use tabroost_protocol::commands::crawl::SiteFormat;
use tabroost_protocol::host_request::Contents;
use tabroost_protocol::{Code, Problem, Result};
use url::Url;

use super::frontier::{CrawlUrl, Frontier, UrlStatus};
use super::{Crawl, VERSION};

const MOST_STEPS: usize = 20;

/// The steps of its path. A query or a route is one more.
fn steps(url: &str) -> Vec<String> {
    let Ok(url) = Url::parse(url) else { return Vec::new() };
    let path = url.path().splitn(MOST_STEPS, '/').chain([&url[url::Position::AfterPath..]]);
    path.filter(|step| !step.is_empty()).map(str::to_owned).collect()
}

#[derive(Default)]
struct Branch<'a> {
    page: Option<&'a CrawlUrl>,
    children: BTreeMap<String, Branch<'a>>,
}

impl Branch<'_> {
    fn to_json(&self, name: &str) -> Value {
        let mut node = json!({ "name": name });
        if let Some(page) = self.page {
            (node["url"], node["title"]) = (json!(page.url), json!(page.title));
        }
        node["children"] = self.children.iter().map(|(name, child)| child.to_json(name)).collect();
        node
    }
}

pub fn tree(frontier: &Frontier) -> Value {
    let mut root = Branch::default();
    for page in frontier.entries.iter().filter(|entry| entry.status == UrlStatus::Completed) {
        let mut place =
            steps(&page.url).into_iter().fold(&mut root, |branch, step| branch.children.entry(step).or_default());
        // `/docs` and `/docs/` may be two pages.
        while place.page.is_some() {
            place = place.children.entry("/".to_owned()).or_default();
        }
        place.page = Some(page);
    }
    root.to_json("/")
}

/// A path for a page's file that no other has taken, even where case does not count.
pub fn file_name(url: &str, taken: &mut HashSet<String>) -> String {
    let plain = |step: &String| plain_name(step.trim_end_matches(".html")).replace('.', "_");
    let path = steps(url).iter().map(plain).collect::<Vec<_>>().join("/");
    let stem = if path.is_empty() { "index" } else { path[..path.len().min(110)].trim_end_matches('/') };
    let names = (1..).map(|number| if number == 1 { format!("{stem}.md") } else { format!("{stem}-{number}.md") });
    names.into_iter().find(|name| taken.insert(name.to_lowercase())).unwrap_or_default()
}

pub async fn write(caller: &Caller, crawl: &Crawl, format: SiteFormat, filename: Option<String>) -> Result<Output> {
    let is_read = |(_, entry): &(usize, CrawlUrl)| entry.status == UrlStatus::Completed;
    let pages: Vec<_> = crawl.frontier.borrow().entries.iter().cloned().enumerate().filter(is_read).collect();
    if pages.is_empty() {
        return Err(Problem::new(Code::NotFound, "The crawl has read no page. Call get_crawl_status to see why."));
    }
    let name = artifact::name(caller, filename, "sites", if format == SiteFormat::Jsonl { ".jsonl" } else { "" });
    let (mut lines, mut taken, mut bytes) = (File::new(caller, Some(name.clone()), "", ""), HashSet::new(), 0.0);
    let mut summary =
        json!({ "crawlId": crawl.id, "state": crawl.state(), "format": format.as_str(), "pages": pages.len() });
    for (number, entry) in &pages {
        let text: Value = caller.ports().store.load(&crawl.text_key(*number), VERSION).await?.unwrap_or_default();
        let mut page = crawl.frontier.borrow().describe(entry);
        if caller.settings().redact_secrets {
            redact::json(&mut page);
        }
        (page["gaps"], page["version"]) = (text["gaps"].clone(), VERSION.into());
        if format == SiteFormat::Jsonl {
            page["content"] = text["content"].clone();
            lines.write(Contents::Text(format!("{page}\n"))).await?;
            continue;
        }
        let head = ["version", "url", "title", "crawledAt", "gaps"]
            .map(|field| format!("{field}: {}\n", portable(&page[field].to_string())));
        let own = file_name(page.text("url"), &mut taken);
        let mut file = File::new(caller, Some(format!("{name}/{own}")), "", "");
        file.write(Contents::Text(format!("---\n{}---\n\n{}\n", head.concat(), text.text("content")))).await?;
        let saved = file.output("", json!({})).raw;
        bytes += saved.number("sizeBytes");
        let path = saved.text("path");
        (summary["path"], summary["sizeBytes"]) =
            (path.get(..path.len().saturating_sub(own.len() + 1)).into(), (bytes as u64).into());
    }
    Ok(if format == SiteFormat::Jsonl { lines.output("application/jsonl", summary) } else { Output::json(summary) })
}
