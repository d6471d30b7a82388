//! Findings as a document for a person. Whatever came from a page stays text in it.

use serde_json::Value;
use tabroost_base::json::Fields;
use tabroost_base::text::{collapse, counted, in_markup};

use super::Gap;

const HEAD: &str = r#"<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<style>body{font:16px/1.5 system-ui,sans-serif;max-width:50rem;margin:2rem auto;padding:0 1rem;overflow-wrap:anywhere}
h2{margin-top:2rem;border-bottom:1px solid #ccc}h3+p{color:#555}img{max-width:100%;border:1px solid #ccc}</style>
"#;

pub enum Block {
    Heading(usize, String),
    Text(String),
    List(Vec<String>),
    Picture { caption: String, source: String },
}

/// All but the pictures.
pub fn blocks(title: &str, written_at: &str, findings: &[Value], gaps: &[(String, Gap)]) -> Vec<Block> {
    let totals =
        format!("{} and {}, as of {written_at}.", counted(findings.len(), "finding"), counted(gaps.len(), "gap"));
    let mut blocks = vec![Block::Heading(1, title.to_owned()), Block::Text(totals)];
    blocks.extend((!findings.is_empty()).then(|| Block::Heading(2, "Findings and evidence".to_owned())));
    for (at, finding) in findings.iter().enumerate() {
        let mut about = format!("Confidence: {}", finding.text("confidence"));
        finding["cappedBy"].as_str().inspect(|gap| about += &format!(", lowered by a gap in {gap}"));
        for (label, key) in [("Dimension", "dimension"), ("Method", "method"), ("Source", "sourceUrl")] {
            finding[key].as_str().inspect(|text| about += &format!(" · {label}: {text}"));
        }
        let evidence = finding.list("evidence").iter().filter_map(Value::as_str).map(str::to_owned).collect();
        let claim = format!("{}. {}", at + 1, finding.text("claim"));
        blocks.extend([Block::Heading(3, claim), Block::Text(about), Block::List(evidence)]);
    }
    if !gaps.is_empty() {
        let line = |(url, gap): &(String, Gap)| format!("{} of {url}: {}", gap.dimension, gap.reason);
        blocks.extend([Block::Heading(2, "Gaps".to_owned()), Block::List(gaps.iter().map(line).collect())]);
    }
    blocks
}

pub fn html_head(title: &str) -> String {
    format!("{HEAD}<title>{}</title>\n", in_html(title))
}

fn in_html(text: &str) -> String {
    in_markup(text).replace('"', "&quot;")
}

fn in_markdown(text: &str) -> String {
    let escape = |c: char| "\\`*[]<>".contains(c).then_some('\\').into_iter().chain([c]);
    let line: String = collapse(text).chars().flat_map(escape).collect();
    if line.starts_with(['#', '~']) { format!("\\{line}") } else { line }
}

impl Block {
    pub fn html(&self) -> String {
        match self {
            Self::Heading(level, text) => format!("<h{level}>{}</h{level}>\n", in_html(text)),
            Self::Text(text) => format!("<p>{}</p>\n", in_html(text)),
            Self::List(items) => {
                items.iter().fold("<ul>\n".to_owned(), |list, item| list + "<li>" + &in_html(item) + "</li>\n")
                    + "</ul>\n"
            }
            Self::Picture { caption, source } => {
                format!("<p>{0}</p>\n<img alt=\"{0}\" src=\"{source}\">\n", in_html(caption))
            }
        }
    }

    pub fn markdown(&self) -> String {
        match self {
            Self::Heading(level, text) => format!("{} {}\n\n", "#".repeat(*level), in_markdown(text)),
            Self::Text(text) => in_markdown(text) + "\n\n",
            Self::List(items) => {
                items.iter().fold(String::new(), |list, item| list + "- " + &in_markdown(item) + "\n") + "\n"
            }
            Self::Picture { caption, source } => format!("{0}\n\n![{0}]({source})\n\n", in_markdown(caption)),
        }
    }
}
