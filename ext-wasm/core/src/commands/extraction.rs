use futures::future::join_all;
use tabroost_act::locate;
use tabroost_base::text::shorten;
use tabroost_call::artifact::File;
use tabroost_features::content::collect::{Collector, Look};
use tabroost_features::content::read::{Content, Wanted, gap};
use tabroost_features::content::rows::{Rows, csv_line};
use tabroost_features::content::stitch::Stitch;
use tabroost_features::content::{Node, linked_data, read, sections, tables};
use tabroost_page::scripts::{CountRows, LinkedData};
use tabroost_privacy::redact;
use tabroost_protocol::commands::extraction::{DetectSections, DetectTables, ExtractData, ExtractTable, RowFormat};
use tabroost_protocol::host_request::Contents;

use super::prelude::*;

const SAMPLE_ROWS: usize = 5;

async fn read_page(cx: &TabCx) -> Result<Content> {
    read::page(cx, Wanted { mark: None, boxes: true }).await
}

/// How many rows there are, if that is known. A table that was read only in part is counted in the page.
async fn total_of(cx: &TabCx, page: &Content, table: Node<'_>, rows: &Rows) -> Option<usize> {
    let is_cut = rows.is_cut || (page.is_cut && table.end() == page.tree.root().end());
    if !is_cut {
        return Some(rows.rows.len().max(rows.declared.unwrap_or_default()));
    }
    cx.tab.ask(page.document_of(table), CountRows { id: table.record().id }).await.ok().flatten()
}

fn describe(selector: Option<String>, rows: &Rows, total: Option<usize>, most: usize) -> Value {
    let mut table = rows.to_json(most);
    (table["selector"], table["totalRows"]) = (selector.into(), total.into());
    table["truncated"] = total.is_none_or(|total| total > table.list("rows").len()).into();
    table
}

impl Handle for DetectTables {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let (page, mut found) = (read_page(cx).await?, Vec::new());
        for candidate in tables::detect(page.tree.root()).iter().take(self.max_candidates) {
            let reasons = page.gaps.iter().map(|gap| gap.text("reason"));
            found.push(json!({
                "selector": page.selector_of(cx, candidate.node).await,
                "score": candidate.score(),
                "rowCount": total_of(cx, &page, candidate.node, &candidate.rows()).await,
                "sampleText": candidate.row_nodes().first().map(|row| shorten(&row.text(), 200)),
                "area": candidate.area(),
                "confidence": candidate.confidence,
                "strategy": candidate.strategy(),
                "warnings": candidate.warnings.iter().copied().chain(reasons).collect::<Value>(),
            }));
        }
        Ok(Output::json(found.into()))
    }
}

async fn save(cx: &TabCx, mut table: Value, format: RowFormat, filename: Option<String>) -> Result<Output> {
    let mut rows = table["rows"].take();
    table["rows"] = rows.as_array().into_iter().flatten().take(SAMPLE_ROWS).cloned().collect();
    table["savedRows"] = rows.as_array().map(Vec::len).into();
    if cx.settings().redact_secrets {
        redact::json(&mut rows);
    }
    let names = || table.list("columns").iter().map(|column| column.text("name"));
    let line = |row: &Value| csv_line(names().map(|name| row.text(name)));
    let (text, mime_type) = match format {
        RowFormat::Json => (rows.to_string(), "application/json"),
        RowFormat::Csv => {
            (csv_line(names()) + &rows.as_array().into_iter().flatten().map(line).collect::<String>(), "text/csv")
        }
    };
    let mut file = File::new(cx, filename, "tables", &format!(".{}", format.as_str()));
    file.write(Contents::Text(text)).await?;
    Ok(file.output(mime_type, table))
}

impl Handle for ExtractTable {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let by_name =
            |name: &String| if name.to_lowercase().ends_with(".csv") { RowFormat::Csv } else { RowFormat::Json };
        let format = self.save.or(self.filename.as_ref().map(by_name));
        if self.collect && self.filename.is_some() {
            // A name that cannot be used must not cost what was collected.
            File::new(cx, self.filename.clone(), "", "").touch().await?;
        }
        let look = Look::at(cx, &self.target).await?;
        let (content, selector) = (&look.content, locate::as_selector(&self.target));
        if look.rows.columns.is_empty() {
            return Err(Problem::new(
                Code::NotFound,
                "The element shows no rows. Call detect_tables to find one that does.",
            ));
        }
        let mut gaps = content.gaps.clone();
        let mut table = if self.collect {
            let is_lasting =
                self.target.locator.r#ref.is_none() && !selector.as_ref().is_some_and(|it| it.starts_with("[ref="));
            let found = if is_lasting { None } else { content.selector_of(cx, content.tree.root()).await };
            let mut collector = Collector::new(cx, found.map_or(self.target, locate::by_selector), look);
            let has_ended = collector.run(self.max_rows).await;
            let Collector { stitch: Stitch { all: rows, .. }, gaps: missed, warnings, clicks, .. } = collector;
            let total =
                if has_ended { Some(rows.rows.len()) } else { rows.declared.filter(|all| *all >= rows.rows.len()) };
            let mut table = describe(selector, &rows, total, self.max_rows);
            (table["reachedEnd"], table["clicks"]) = (has_ended.into(), clicks.into());
            gaps.extend(missed);
            if !warnings.is_empty() {
                table["warnings"] = warnings.into();
            }
            table
        } else {
            let total = total_of(cx, content, tables::within(content.tree.root()).node, &look.rows).await;
            if look.rows.is_cut && !content.is_cut {
                gaps.push(gap(
                    "rows",
                    "The table is too large to read whole, so its last rows or columns are missing.",
                ));
            }
            describe(selector, &look.rows, total, self.max_rows)
        };
        table["gaps"] = gaps.into();
        match format {
            Some(format) => save(cx, table, format, self.filename).await,
            None => Ok(Output::json(table)),
        }
    }
}

impl Handle for ExtractData {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let page = read_page(cx).await?;
        let (structured, broken) = match cx.tab.ask(&page.documents[0], LinkedData {}).await {
            Ok(scripts) => linked_data::parse(&scripts),
            Err(problem) => (Vec::new(), vec![gap("structured-data", problem.into_message())]),
        };
        let (mut found, mut skipped) = (Vec::new(), Vec::new());
        for candidate in tables::detect(page.tree.root()).iter().take(20) {
            if found.len() == self.max_tables {
                break;
            }
            let (mut rows, selector) = (candidate.rows(), page.selector_of(cx, candidate.node).await);
            if rows.rows.len() < 2 || rows.telling_columns().len() < 2 {
                skipped.push(json!({ "selector": selector, "error": "It has fewer than two rows or two columns." }));
                continue;
            }
            let total = total_of(cx, &page, candidate.node, &rows).await;
            rows.rows.pop_if(|_| page.is_cut && candidate.node.end() == page.tree.root().end());
            found.push(describe(selector, &rows, total, self.max_rows_per_table));
        }
        let gaps = [page.gaps, broken].concat();
        Ok(Output::json(
            json!({ "url": page.url, "tables": found, "structuredData": structured, "skipped": skipped, "gaps": gaps }),
        ))
    }
}

impl Handle for DetectSections {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let page = read_page(cx).await?;
        let mut found = sections::detect(page.tree.root());
        found.retain(|section| section.depth < self.max_depth);
        let total = found.len();
        // The outer ones go first, so that a crowded header does not cost the footer.
        found.sort_by_key(|section| section.depth);
        found.truncate(self.max_sections);
        found.sort_by_key(|section| section.node.at);
        let selectors = join_all(found.iter().map(|section| page.selector_of(cx, section.node))).await;
        let flat: Vec<_> =
            found.iter().zip(selectors).map(|(it, selector)| (it.depth, it.describe(selector, page.view))).collect();
        Ok(Output::json(json!({
            "url": page.url,
            "viewport": { "width": page.view[2], "height": page.view[3] },
            "sections": sections::nest(&flat),
            "totalDetected": total,
            "truncated": total > flat.len() || page.is_cut,
            "gaps": page.gaps,
        })))
    }
}
