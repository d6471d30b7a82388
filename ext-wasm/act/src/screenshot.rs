//! Pictures of a tab that fit what MCP clients and models accept.

use tabroost_base::sync::Finally;
use tabroost_call::context::TabCx;
use tabroost_cdp::page;
use tabroost_chrome::debugger::Reply;
use tabroost_page::scripts::{PlaceInFrame, ReadViewport, ReleasePane, Reveal, StretchPane, Viewport};
use tabroost_protocol::{Code, Problem, Result};

use crate::actionability::Obstacle;
use crate::locate::Element;
use crate::screen_mask::{Medium, ScreenMask};

/// How large a picture may be.
#[derive(Clone, Copy)]
pub struct Fit {
    edge: f64,
    base64: usize,
    /// Picture pixels per CSS pixel. A page is cut off where it would have to shrink below the least.
    least_scale: f64,
    best_scale: f64,
}

impl Fit {
    /// Models refuse a longer edge once a conversation holds many pictures, and some clients a larger result.
    pub const MODEL: Self = Self { edge: 2000.0, base64: 1_000_000, least_scale: 0.25, best_scale: 1.0 };
    /// Chrome draws no longer edge.
    pub const FILE: Self = Self { edge: 16_384.0, base64: 40_000_000, least_scale: 0.5, best_scale: 1.0 };
    /// OCR reads small print better when it is enlarged.
    pub const READER: Self = Self { least_scale: 1.0, best_scale: 2.0, ..Self::FILE };
}

const FRAME_MS: f64 = 120.0;

pub enum Area {
    Viewport,
    /// `stretches` takes in what a pane scrolls, which moves the elements in it.
    Page {
        stretches: bool,
    },
    Element(Element),
}

pub struct Picture {
    /// Base64.
    pub data: String,
    pub format: &'static str,
    /// Picture pixels per CSS pixel.
    pub scale: f64,
    /// How it differs from what was asked for.
    pub note: Option<String>,
}

/// `[x, y, width, height]` in CSS pixels.
type Bounds = [f64; 4];

/// Scrolls the element into view, and gives its bounds in the tab's viewport.
async fn bounds_of(cx: &TabCx, element: &Element) -> Result<Bounds> {
    let hidden = || Obstacle::Hidden.problem(element);
    let rect = cx.tab.ask(&element.document, Reveal { id: element.id }).await?;
    let mut bounds = rect.map_or([0.0; 4], |rect| [rect.x, rect.y, rect.width, rect.height]);
    if !element.visible || bounds[2] * bounds[3] <= 0.0 {
        return Err(hidden());
    }
    let mut inner = element.document.clone();
    while let Some(outer) = cx.tab.parent_of(&inner) {
        let owner = outer.mirror.borrow().owner_of(&inner.frame).ok_or_else(hidden)?;
        let Viewport { width, height, .. } = cx.tab.ask(&inner, ReadViewport {}).await?;
        let fractions = [
            [bounds[0] / width, bounds[1] / height],
            [(bounds[0] + bounds[2]) / width, (bounds[1] + bounds[3]) / height],
        ];
        let [[left, top], [right, bottom]] = cx.tab.ask(&outer, PlaceInFrame { id: owner, fractions }).await?;
        bounds = [left.min(right), top.min(bottom), (right - left).abs(), (bottom - top).abs()];
        inner = outer;
    }
    Ok(bounds)
}

/// Without a `quality` it is for a PNG.
pub fn call_for(quality: Option<u32>, clip: Option<page::Viewport>, is_beyond: bool) -> page::CaptureScreenshot {
    page::CaptureScreenshot {
        format: Some(if quality.is_some() { "jpeg" } else { "png" }.to_owned()),
        quality: quality.map(i64::from),
        clip,
        capture_beyond_viewport: Some(is_beyond),
        optimize_for_speed: Some(quality.is_some()),
    }
}

type Shot = page::CaptureScreenshotReply;

/// Chrome waits for a frame, which a still page in a background tab never draws.
pub async fn await_shot(cx: &TabCx, mut shot: Reply<'_, Shot>) -> Result<Shot> {
    if let Some(shot) = cx.ports().within(FRAME_MS, &mut shot).await {
        return shot;
    }
    let (_drawing, mut patience) = (cx.tab.keep_drawing(), 2.0 * FRAME_MS);
    loop {
        if let Some(shot) = cx.ports().within(patience, &mut shot).await {
            return shot;
        }
        // The one frame that it drew can get lost. Another request has it drawn again, and without a clip moves nothing.
        let plain = page::CaptureScreenshot { format: Some("jpeg".to_owned()), quality: Some(0), ..Default::default() };
        cx.tab.session.post(plain);
        patience *= 2.0;
    }
}

/// A picture has one pixel per CSS pixel where it can, so that its coordinates are those that a click takes.
/// Without a `quality` it is a PNG.
pub async fn capture(cx: &TabCx, area: Area, mut quality: Option<u32>, fit: Fit) -> Result<Picture> {
    let element = match &area {
        Area::Element(element) => Some(bounds_of(cx, element).await?),
        _ => None,
    };
    let top = cx.tab.top_document().await?;
    let stretches = matches!(area, Area::Page { stretches: true });
    let is_page = matches!(area, Area::Page { .. });
    let _release = Finally(|| {
        if stretches {
            top.post(ReleasePane {});
        }
    });
    let most = if stretches { fit.edge / fit.least_scale } else { 0.0 };
    let in_pane = if is_page { cx.tab.ask(&top, StretchPane { most }).await? } else { 0.0 };
    let (view, veil) = (cx.tab.ask(&top, ReadViewport {}), ScreenMask::draw(cx, Medium::Picture));
    let (view, layout, mut veil) = futures::future::try_join3(view, cx.send(page::GetLayoutMetrics), veil).await?;
    let Viewport { x: left, y: above, width, height, density } = view;
    let mut notes = Vec::new();
    let bounds = match (area, element) {
        (_, Some([x, y, width, height])) => [x + left, y + above, width, height],
        (Area::Page { .. }, _) => {
            notes.extend(
                (in_pane > 0.0).then(|| format!("lacks {in_pane} px that a pane scrolls; scroll it for those")),
            );
            let (content, most) = (&layout.css_content_size, fit.edge / fit.least_scale);
            let whole = content.height.max(height);
            notes.extend(
                (whole > most).then(|| format!("shows the top {most} of the page's {whole} px; scroll for the rest")),
            );
            [0.0, 0.0, content.width.max(width).min(most), whole.min(most)]
        }
        _ => [left, above, width, height],
    };
    let is_beyond = bounds[0] < left
        || bounds[1] < above
        || bounds[0] + bounds[2] > left + width
        || bounds[1] + bounds[3] > above + height;
    let is_viewport = bounds == [left, above, width, height];
    // Chrome takes a clip in CSS pixels times the page's zoom.
    let zoom = layout.css_visual_viewport.zoom.unwrap_or(1.0);
    let mut scale = (fit.edge / bounds[2].max(bounds[3])).min(fit.best_scale);

    for _ in 0..8 {
        let format = if quality.is_some() { "jpeg" } else { "png" };
        let clip = (!is_viewport || scale != density).then(|| {
            let [x, y, width, height] = bounds.map(|length| length * zoom);
            page::Viewport { x, y, width, height, scale: scale / density }
        });
        let data = veil.around(cx, async || await_shot(cx, cx.send(call_for(quality, clip.clone(), is_beyond))).await);
        let data = data.await?.data;
        if data.len() <= fit.base64 {
            notes.splice(0..0, veil.hides_something().then(|| "has the page's secrets blacked out".to_owned()));
            notes.extend(
                (scale < 1.0)
                    .then(|| format!("is scaled by {scale:.3}: divide its coordinates by that for CSS pixels")),
            );
            let note = (!notes.is_empty()).then(|| format!("The picture {}.", notes.join(", and ")));
            return Ok(Picture { data, format, scale, note });
        }
        match quality {
            None => {
                notes.push("is a JPEG, as a PNG was too large".to_owned());
                quality = Some(85);
            }
            Some(high) if high > 50 => quality = Some(high.saturating_sub(25).max(50)),
            Some(_) => scale *= 0.9 * (fit.base64 as f64 / data.len() as f64).sqrt(),
        }
    }
    Err(Problem::new(Code::LimitExceeded, "The picture stays too large. Capture one element, or a smaller viewport."))
}
