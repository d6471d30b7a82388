use base64::prelude::{BASE64_STANDARD, Engine};
use futures::future::join_all;
use tabroost_act::screen_mask::{Medium, ScreenMask};
use tabroost_act::screenshot::{Area, Fit};
use tabroost_act::{locate, screenshot};
use tabroost_base::sync::Finally;
use tabroost_base::text::in_markup;
use tabroost_call::artifact::File;
use tabroost_cdp::page;
use tabroost_features::devtools::{blame, ocr};
use tabroost_page::scripts::{DrawLabels, EraseLabels};
use tabroost_page::tab::ReadOptions;
use tabroost_privacy::redact;
use tabroost_privacy::vault::star_out;
use tabroost_protocol::commands::screenshot::{ImageFormat, OcrScreenshot, Paper, PrintToPdf, TakeScreenshot};
use tabroost_protocol::host_request::{Contents, HostRequest};
use tabroost_protocol::locator::Target;
use tabroost_protocol::replies::Screenshot;

use super::prelude::*;

/// The most base64 of a PDF that a script gets beside its path.
const MAX_INLINE_PDF: usize = 16 << 20;

async fn area(cx: &TabCx, target: &Target, full_page: bool) -> Result<Area> {
    Ok(match target.is_empty() {
        false => Area::Element(locate::locate(cx, target).await?),
        true if full_page => Area::Page { stretches: true },
        true => Area::Viewport,
    })
}

/// Draws the refs of the controls, until the result is dropped. Also gives each one's line.
async fn draw_refs(cx: &TabCx) -> Result<(Finally<impl FnMut()>, Vec<String>)> {
    let page = cx.tab.read(ReadOptions::default()).await?;
    cx.view.known.replace(Some(page.root.clone()));
    let mut controls = Vec::new();
    page.root.walk(&mut |item, _| controls.extend(item.is_usable().then_some(item)));
    let documents = page.documents.clone();
    let erase = Finally(move || documents.iter().for_each(|document| document.post(EraseLabels {})));
    let drawn = page.documents.iter().map(|document| {
        let own = controls.iter().filter(|item| item.key.document == document.serial);
        document.call(DrawLabels { controls: own.filter_map(|item| Some((item.key.node, item.reference?))).collect() })
    });
    let drawn: Vec<u32> =
        cx.tab.answer(async { Ok(join_all(drawn).await) }).await?.into_iter().flatten().flatten().collect();
    let seen = controls.iter().filter_map(|item| {
        Some(format!("e{} {}", item.reference.filter(|number| drawn.contains(number))?, item.label()))
    });
    Ok((erase, seen.take(100).collect()))
}

impl Handle for TakeScreenshot {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let area = area(cx, &self.target, self.full_page).await?;
        // The labels are drawn where the controls are now.
        let area =
            if self.annotate && matches!(area, Area::Page { .. }) { Area::Page { stretches: false } } else { area };
        let labels = if self.annotate { Some(draw_refs(cx).await?) } else { None };
        let is_png =
            self.format == ImageFormat::Png || self.filename.as_ref().is_some_and(|name| name.ends_with(".png"));
        let (quality, saves) = ((!is_png).then_some(self.quality), self.save || self.filename.is_some());
        let picture = screenshot::capture(cx, area, quality, if saves { Fit::FILE } else { Fit::MODEL }).await?;
        let mime_type = format!("image/{}", picture.format);
        let result = Screenshot {
            mime_type: mime_type.clone(),
            format: picture.format.to_owned(),
            scale: picture.scale,
            refs_in_view: labels.map(|(_erased, lines)| lines),
            ..Screenshot::default()
        };
        if !saves {
            return Ok(Output::of(Screenshot { data: picture.data, ..result }).shown(Shown::Image(picture.note)));
        }
        let mut file = File::new(cx, self.filename, "screenshots", &format!(".{}", picture.format));
        file.write(Contents::Base64(picture.data)).await?;
        Ok(file.output(&mime_type, json!(Screenshot { note: picture.note, ..result })))
    }
}

impl Handle for OcrScreenshot {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let picture = screenshot::capture(cx, area(cx, &self.target, self.full_page).await?, None, Fit::READER).await?;
        let table =
            cx.connection.request_host(HostRequest::Ocr { base64: picture.data, language: self.language }).await?;
        let mut result = ocr::read(table.as_str().unwrap_or_default(), picture.scale);
        picture.note.into_iter().for_each(|note| result["note"] = note.into());
        Ok(Output::json(result))
    }
}

impl Handle for PrintToPdf {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let (width, height) = match self.format {
            None => (self.paper_width, self.paper_height),
            Some(Paper::Letter) => (8.5, 11.0),
            Some(Paper::Legal) => (8.5, 14.0),
            Some(Paper::Tabloid) => (11.0, 17.0),
            Some(Paper::A3) => (11.69, 16.54),
            Some(Paper::A4) => (8.27, 11.69),
            Some(Paper::A5) => (5.83, 8.27),
        };
        let (across, down) = if self.landscape { (height, width) } else { (width, height) };
        let margins = [
            ("marginLeft", self.margin_left + self.margin_right, across),
            ("marginTop", self.margin_top + self.margin_bottom, down),
        ];
        if let Some((field, ..)) = margins.into_iter().find(|(_, both, paper)| both >= paper) {
            return Err(Problem::invalid(field, "and the opposite margin leave no room on the paper."));
        }
        let has_ranges = self.page_ranges.is_some();
        let mut call = page::PrintToPdf {
            landscape: Some(self.landscape),
            scale: Some(self.scale),
            paper_width: Some(width),
            paper_height: Some(height),
            margin_top: Some(self.margin_top),
            margin_bottom: Some(self.margin_bottom),
            margin_left: Some(self.margin_left),
            margin_right: Some(self.margin_right),
            page_ranges: Some(self.page_ranges.unwrap_or_default()),
            print_background: Some(self.print_background),
            display_header_footer: Some(self.display_header_footer),
            footer_template: None,
        };
        let url = cx.page_url().map(String::from).unwrap_or_default();
        let mut shown = cx.vault().masked(&url).into_owned();
        if cx.settings().redact_secrets {
            cx.vault().redact(&mut shown);
        }
        // Chrome's own footer has the whole address.
        if shown != url {
            let pages = r#"<span class="pageNumber"></span>/<span class="totalPages"></span>"#;
            call.footer_template =
                Some(format!(r#"<p style="font-size:8px;margin:0 1cm">{} {pages}</p>"#, in_markup(&shown)));
        }
        let mut veil = ScreenMask::draw(cx, Medium::Print).await?;
        let printed = veil.around(cx, async || Ok(cx.send(call.clone()).await)).await?;
        let note = veil.hides_something().then_some("The page's secrets are shown as dots.");
        drop(veil);
        let printed = if has_ranges { printed.map_err(blame("pageRanges")) } else { printed }?;
        let mut pdf = BASE64_STANDARD.decode(printed.data).map_err(Problem::internal)?;
        if cx.settings().redact_secrets {
            let is_link = |line: &str| line.starts_with("/URI (");
            star_out(&mut pdf, &|line| if is_link(line) { cx.vault().seen.masked(line) } else { line.into() });
            star_out(&mut pdf, &|line| if is_link(line) { redact::text(line) } else { line.into() });
        }
        let data = &*BASE64_STANDARD.encode(&pdf);
        let pages = String::from_utf8_lossy(&pdf).matches("/Type /Page\n").count();
        let mut file = File::new(cx, self.filename, "pdf", ".pdf");
        file.write_base64(data).await?;
        let mut output = file.output("application/pdf", json!({ "pages": Some(pages).filter(|pages| *pages > 0) }));
        note.inspect(|note| output.raw["note"] = (*note).into());
        output.summary = Some(output.raw.clone());
        output.raw["data"] = Some(data).filter(|data| data.len() <= MAX_INLINE_PDF).into();
        Ok(output)
    }
}
