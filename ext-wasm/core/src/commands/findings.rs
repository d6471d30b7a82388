use tabroost_act::screenshot;
use tabroost_act::screenshot::{Area, Fit};
use tabroost_base::text::{iso, shorten};
use tabroost_call::artifact;
use tabroost_call::artifact::File;
use tabroost_features::evidence;
use tabroost_features::evidence::ledger::Ledger;
use tabroost_features::evidence::report;
use tabroost_features::evidence::report::Block;
use tabroost_page::scripts::{ReadPosition, ScrollPosition, ScrollTo};
use tabroost_protocol::commands::evidence::{
    AddFinding, ClearFindings, ExportReport, ListFindings, ReportFormat, ScrollCapture,
};
use tabroost_protocol::commands::screenshot::TakeScreenshot;
use tabroost_protocol::host_request::Contents;
use tabroost_protocol::replies::Screenshot;

use super::prelude::*;

/// A page this near its end has reached it.
const BOTTOM_PX: f64 = 10.0;
const QUIET_MS: f64 = 100.0;

impl Handle for AddFinding {
    type Cx = Cx;

    async fn run(self, cx: &Cx) -> Result<Output> {
        let gaps: Vec<_> = Ledger(cx).gaps().await?.into_iter().map(|(_, gap)| gap).collect();
        let finding = evidence::finding(&self, &gaps)?;
        if self.screenshot {
            let Screenshot { mime_type, data, .. } = cx.run(TakeScreenshot::defaults()).await?.read()?;
            Ledger(cx)
                .add_picture(format!("For the finding: {}", shorten(&self.claim, 200)), &mime_type, &data)
                .await?;
        }
        Ledger(cx).add_finding(finding.clone()).await?;
        Ok(Output::json(finding))
    }
}

impl Handle for ListFindings {
    type Cx = Cx;

    async fn run(self, cx: &Cx) -> Result<Output> {
        Ok(Output::json(Ledger(cx).findings().await?.into()))
    }
}

impl Handle for ClearFindings {
    type Cx = Cx;

    async fn run(self, cx: &Cx) -> Result<Output> {
        Ok(Output::json(json!({ "cleared": Ledger(cx).clear().await? })).shown(Shown::Own))
    }
}

impl Handle for ExportReport {
    type Cx = Cx;

    async fn run(self, cx: &Cx) -> Result<Output> {
        let ledger = Ledger(cx);
        let (findings, gaps, pictures) = (ledger.findings().await?, ledger.gaps().await?, ledger.pictures().await?);
        if findings.is_empty() && gaps.is_empty() && pictures.is_empty() {
            return Err(Problem::new(Code::NotFound, "This client has nothing to report. Call finding first."));
        }
        let is_named_html = self.filename.as_ref().is_some_and(|name| name.ends_with(".html"));
        let is_html = self.format.map_or(is_named_html, |format| format == ReportFormat::Html);
        let (ending, mime_type, render): (_, _, fn(&Block) -> String) =
            if is_html { (".html", "text/html", Block::html) } else { (".md", "text/markdown", Block::markdown) };
        let name = artifact::name(cx, self.filename, "reports", ending);
        let mut blocks = report::blocks(&self.title, &iso(cx.now()), &findings, &gaps);
        blocks.extend((!pictures.is_empty()).then(|| Block::Heading(2, "Screenshots".to_owned())));
        let mut file = File::new(cx, Some(name.clone()), "", "");
        file.write(Contents::Text(if is_html { report::html_head(&self.title) } else { String::new() })).await?;
        for part in blocks.chunks(300) {
            file.write_redacted(part.iter().map(render).collect()).await?;
        }
        for (at, picture) in pictures.iter().enumerate() {
            let (data, kind) = (picture.text("data"), picture.text("mimeType"));
            let source = if is_html {
                format!("data:{kind};base64,{data}")
            } else {
                let beside =
                    format!("{}-{}.{}", name.trim_end_matches(ending), at + 1, kind.trim_start_matches("image/"));
                File::new(cx, Some(beside.clone()), "", "").write(Contents::Base64(data.to_owned())).await?;
                beside.rsplit('/').next().unwrap_or_default().to_owned()
            };
            file.write(Contents::Text(render(&Block::Picture { caption: picture.text("caption").to_owned(), source })))
                .await?;
        }
        Ok(file.output(
            mime_type,
            json!({ "findings": findings.len(), "gaps": gaps.len(), "screenshots": pictures.len() }),
        ))
    }
}

/// Where the page is once nothing loads, grows or moves there, or after `most_ms`.
async fn scroll_to(cx: &TabCx, y: f64, most_ms: u32) -> Result<ScrollPosition> {
    let (top, until) = (cx.tab.top_document().await?, cx.now() + f64::from(most_ms));
    cx.tab.ask(&top, ScrollTo { top: y }).await?;
    let mut before = None;
    loop {
        let position = cx.tab.ask(&top, ReadPosition {}).await?;
        let is_quiet = before.as_ref() == Some(&position) && !position.is_animating && cx.tab.network_activity().0 == 0;
        if is_quiet || cx.now() >= until {
            return Ok(position);
        }
        before = Some(position);
        cx.ports().runtime.sleep(QUIET_MS.min(until - cx.now())).await;
    }
}

impl Handle for ScrollCapture {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        cx.settings().policy.check(TakeScreenshot::SPEC.name)?;
        let (mut sections, mut reached_bottom, mut y) = (Vec::<Value>::new(), false, 0.0);
        let url = cx.page_url().map(String::from).unwrap_or_default();
        let steps = async {
            while sections.len() < self.max_sections && !reached_bottom {
                let position = scroll_to(cx, y, self.settle_ms).await?;
                if sections.last().is_some_and(|last| last["scrollY"] == position.y) {
                    break;
                }
                let picture = screenshot::capture(cx, Area::Viewport, Some(70), Fit::MODEL).await?;
                let mime_type = format!("image/{}", picture.format);
                Ledger(cx).add_picture(format!("{url} at {} px", position.y), &mime_type, &picture.data).await?;
                let image = json!({ "mimeType": mime_type, "data": picture.data });
                sections.push(json!({ "index": sections.len(), "scrollY": position.y, "screenshot": image }));
                reached_bottom = position.below <= BOTTOM_PX;
                y = position.y as f64 + f64::from(self.pixels_per_scroll);
            }
            scroll_to(cx, 0.0, 0).await
        };
        let ended = steps.await;
        let mut result = json!({ "sectionCount": sections.len(), "reachedBottom": reached_bottom });
        match ended {
            Err(problem) if sections.is_empty() => return Err(problem),
            Err(problem) => result["gaps"] = json!({ "sections": problem.message }),
            Ok(_) => {}
        }
        result["sections"] = sections.into();
        Ok(Output::json(result).shown(Shown::Returned(None)))
    }
}
