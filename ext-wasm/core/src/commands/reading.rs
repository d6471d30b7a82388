use tabroost_act::pdf::{self, Pdf};
use tabroost_act::request::address;
use tabroost_base::text::{quoted, shorten};
use tabroost_features::content::markdown::Style;
use tabroost_features::content::read::Wanted;
use tabroost_features::content::tree::MARKED;
use tabroost_features::content::{article, html, markdown, passage, read, resources};
use tabroost_page::tab::ReadOptions;
use tabroost_protocol::commands::reading::{
    ContentDepth, ContentFormat, GetPageContent, ListResources, Paging, ReadContent, ReadPdf,
};
use tabroost_protocol::replies::{PageContent, Stretch};

use super::prelude::*;

fn stretch(text: &str, paging: &Paging, usual: usize) -> Stretch {
    passage::stretch(text, paging.offset, paging.max_chars.or(paging.most).unwrap_or(usual))
}

impl Handle for GetPageContent {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let page = read::page(cx, Wanted::default()).await?;
        let usual = if self.format == ContentFormat::FitMarkdown { ContentDepth::Main } else { ContentDepth::Full };
        let depth = self.content_depth.unwrap_or(usual);
        let tree = if depth == ContentDepth::Full { page.tree } else { article::main_content(&page.tree) };
        let text = match self.format {
            _ if depth == ContentDepth::None => String::new(),
            ContentFormat::Html => html::render(tree.root()),
            ContentFormat::Text => markdown::render(tree.root(), Style::Text),
            _ => markdown::render(tree.root(), if self.strip_images { Style::Markdown } else { Style::WithImages }),
        };
        let stretch = stretch(&text, &self.paging, if depth == ContentDepth::Slim { 2000 } else { 40_000 });
        Ok(Output::of(PageContent {
            url: page.url,
            title: page.title,
            format: self.format.as_str().to_owned(),
            content_length: stretch.total_chars,
            truncated: page.is_cut || stretch.has_more,
            gaps: page.gaps,
            stretch,
        }))
    }
}

impl Handle for ReadContent {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        if self.heading.is_some() == self.selector.is_some() {
            return Err(Problem::invalid("heading", "or `selector` is required, and not both."));
        }
        let page = read::page(cx, Wanted { mark: self.selector.as_deref(), boxes: false }).await?;
        let (tree, root) = (&page.tree, page.tree.root());
        let matches = match &self.heading {
            Some(heading) => passage::matching(tree, heading),
            None if root.has(MARKED) => vec![root],
            None => root.outermost(|node| node.has(MARKED)),
        };
        let parts: Vec<_> = match matches.first().filter(|_| self.heading.is_some()) {
            Some(heading) => vec![markdown::render(passage::section(tree, *heading).root(), Style::Markdown)],
            None => matches.iter().map(|node| markdown::render(*node, Style::Markdown)).collect(),
        };
        let mut result = json!(stretch(&parts.join("\n\n"), &self.paging, 10_000));
        (result["found"], result["matches_count"]) = ((!matches.is_empty()).into(), matches.len().into());
        if matches.is_empty() {
            let all = passage::headings(tree);
            let names: Vec<_> = all.iter().take(20).map(|heading| shorten(&heading.text(), 100)).collect();
            let sought = quoted(&self.heading.or(self.selector).unwrap_or_default(), 100);
            result["hint"] = format!("Nothing shown matches {sought}. Headings: {}", json!(names)).into();
        }
        result["gaps"] = page.gaps.into();
        Ok(Output::json(result))
    }
}

/// The one that the tab shows or embeds.
async fn shown_pdf(cx: &TabCx) -> Result<Pdf> {
    let mut documents = cx.tab.read(ReadOptions::default()).await?.documents;
    documents.retain(|document| document.facts.borrow().is_pdf);
    let urls: Vec<_> = documents.iter().map(|document| shorten(&document.facts.borrow().url, 300)).collect();
    match documents.as_slice() {
        [document] => pdf::shown_in(cx, document).await,
        [] => Err(Problem::new(Code::NotFound, "The tab shows no PDF. Give a `url` or a `path`.")),
        _ => {
            Err(Problem::new(Code::Ambiguous, format!("The tab shows several PDFs. Give a `url`: {}", urls.join(", "))))
        }
    }
}

impl Handle for ReadPdf {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let pdf = match (self.url, self.path) {
            (Some(_), Some(_)) => return Err(Problem::invalid("path", "cannot be given with `url`.")),
            (Some(url), None) => pdf::at(cx, address(cx, &url)?).await?,
            (None, Some(path)) => pdf::in_file(cx, path).await?,
            (None, None) => shown_pdf(cx).await?,
        };
        let mut result = json!(stretch(&pdf.text(), &self.paging, 40_000));
        (result["pages"], result["gaps"]) = (pdf.pages.len().into(), read::pdf_gap(&pdf).into_iter().collect());
        result["title"] = pdf.title.into();
        Ok(Output::json(result))
    }
}

impl Handle for ListResources {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let page = read::page(cx, Wanted::default()).await?;
        let mut result = resources::list(&page.tree, &page.url);
        (result["url"], result["gaps"]) = (page.url.into(), page.gaps.into());
        Ok(Output::json(result))
    }
}
