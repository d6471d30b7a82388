use tabroost_act::inspector::Domain;
use tabroost_act::locate::Element;
use tabroost_act::{inspector, locate};
use tabroost_base::sync::Finally;
use tabroost_cdp::{Method, dom, overlay};
use tabroost_features::devtools;
use tabroost_features::pointing::picker::{self, EndPicking, PickOptions, PickWords, Picked, ROUND_MS, Round};
use tabroost_page::scripts::OptionalText;
use tabroost_page::tab::ReadOptions;
use tabroost_protocol::commands::visual::{
    CancelPicker, HighlightElement, PickElement, ShowLayoutShifts, ShowPaintRects,
};

use super::prelude::*;

/// Kept back from the deadline, to answer in.
const REPLY_MS: f64 = 500.0;

fn color(hex: &str) -> Result<dom::Rgba> {
    let hex = hex.trim_start_matches('#');
    let is_color = matches!(hex.len(), 6 | 8) && hex.bytes().all(|byte| byte.is_ascii_hexdigit());
    if !is_color {
        return Err(Problem::invalid("color", "must be RRGGBB or RRGGBBAA in hexadecimal."));
    }
    let part = |at: usize| u8::from_str_radix(hex.get(at..at + 2)?, 16).ok();
    let [r, g, b] = [0, 2, 4].map(|at| part(at).unwrap_or_default().into());
    Ok(dom::Rgba { r, g, b, a: Some(part(6).map_or(0.6, |alpha| f64::from(alpha) / 255.0)) })
}

impl Handle for HighlightElement {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let color = Some(color(&self.color)?);
        cx.tab.sessions().iter().for_each(|session| session.post(overlay::HideHighlight));
        if self.target.is_empty() {
            return Ok(Output::json(json!({ "cleared": true })));
        }
        let highlight_config = overlay::HighlightConfig {
            content_color: color.clone(),
            padding_color: color.clone(),
            border_color: color,
        };
        let highlight = |node_id| overlay::HighlightNode { highlight_config, node_id: Some(node_id) };
        inspector::call_on(cx, &self.target, Domain::Overlay, highlight).await?;
        Ok(Output::json(json!({ "selector": locate::as_selector(&self.target) })))
    }
}

async fn flash(cx: &TabCx, setter: impl Method, field: &str, enabled: bool) -> Result<Output> {
    inspector::enable(cx, &cx.tab.session, Domain::Overlay).await?;
    cx.tab.set(enabled.then_some(setter)).await?;
    Ok(Output::json(json!({ field: enabled })))
}

impl Handle for ShowLayoutShifts {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        flash(cx, overlay::SetShowLayoutShiftRegions { result: true }, "layoutShiftsVisible", self.enabled).await
    }
}

impl Handle for ShowPaintRects {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        flash(cx, overlay::SetShowPaintRects { result: true }, "paintRectsVisible", self.enabled).await
    }
}

/// A picked element's ref and selectors. Each locator was checked in the page to match it alone.
fn bundle(element: &Element, pick: &Picked) -> Value {
    let (mut rails, text) = (pick.locators.clone(), pick.text.as_str());
    let best = ["attribute", "xpath", "classChain", "css"].into_iter().find(|rail| rails[rail].is_string());
    let selector = best.map(
        |rail| json!({ "type": if rail == "xpath" { "xpath" } else { "css" }, "value": rails[rail], "rail": rail }),
    );
    if !text.is_empty() {
        let role = element.item.as_ref().map_or(&pick.tag, |item| &item.role);
        (rails["textContent"], rails["rolePlusText"]) = (text.into(), format!("{role}[{text}]").into());
    }
    let reference = element.item.as_ref().and_then(|item| item.reference).map(|number| format!("e{number}"));
    json!({ "verified": best.is_some(), "selector": selector, "rails": rails, "ref": reference })
}

impl Handle for PickElement {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        cx.browser().bring_to_front(cx.tab.id).await?;
        let id = cx.ports().runtime.random().to_string();
        let _remove = Finally(|| picker::end(&cx.tab, &id));
        let (ask, keys) = match self.multiple {
            true => ("Click elements", "Enter finishes, Escape cancels"),
            false => ("Click an element", "Escape cancels"),
        };
        let ask = format!("tabroost: {}", self.label.as_deref().filter(|label| !label.is_empty()).unwrap_or(ask));
        let words = PickWords { ask, keys: keys.to_owned(), ..PickWords::default() };
        let options = PickOptions { id: id.clone(), multiple: self.multiple, words, ..PickOptions::default() };
        let (document, picks) = loop {
            let ms = (cx.deadline - cx.now() - REPLY_MS).min(ROUND_MS);
            if ms <= 0.0 {
                return Ok(Output::json(json!({ "status": "timeout" })));
            }
            match picker::round(cx, PickOptions { ms, ..options.clone() }).await? {
                Round::Waiting { .. } => {}
                Round::Cancelled => return Ok(Output::json(json!({ "status": "cancelled" }))),
                Round::Picked(document, picks) => break (document, picks),
            }
        };
        cx.tab.read(ReadOptions::default()).await?;
        let mut bundles = Vec::new();
        for pick in &picks {
            bundles.push(bundle(&Element::new(&document, &pick.found), pick));
        }
        let mut result = match bundles.as_mut_slice() {
            [only] if !self.multiple => only.take(),
            _ => {
                let paths: Vec<_> = bundles.iter().map(|bundle| bundle["rails"].text("xpath")).collect();
                let list = devtools::generalise(&paths).map(|path| json!({ "type": "xpath", "value": path }));
                json!({ "picked": bundles.len(), "generalized": list.is_some(), "arraySelector": list, "bundles": bundles })
            }
        };
        result["status"] = "picked".into();
        Ok(Output::json(result))
    }
}

impl Handle for CancelPicker {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let was_picking = cx.tab.ask(&*cx.tab.top_document().await?, EndPicking { id: OptionalText(None) }).await?;
        Ok(Output::json(if was_picking { json!({ "ok": true }) } else { json!({ "ok": true, "idle": true }) }))
    }
}
