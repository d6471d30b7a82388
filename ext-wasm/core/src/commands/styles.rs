use tabroost_act::inspector::Domain;
use tabroost_act::{inspector, locate};
use tabroost_cdp::css;
use tabroost_features::devtools::fonts;
use tabroost_page::capture::listing::tally;
use tabroost_page::scripts::{ComputedStyle, FontFacts};
use tabroost_protocol::commands::styles::{DetectFonts, ForcePseudoState, GetComputedStyle};

use super::prelude::*;

impl Handle for GetComputedStyle {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let element = locate::locate(cx, &self.target).await?;
        let wanted = self.properties.unwrap_or_default();
        let style = cx.tab.ask(&element.document, ComputedStyle { id: element.id, wanted }).await?;
        let gone = || Problem::new(Code::StaleRef, "The element has just left the page. Take a snapshot.");
        let count = style.as_object().ok_or_else(gone)?.len();
        Ok(Output::json(json!({ "style": style, "propertyCount": count })))
    }
}

impl Handle for ForcePseudoState {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let states: Vec<_> = self.states.iter().map(|state| state.as_str().to_owned()).collect();
        let force = |node_id| css::ForcePseudoState { node_id, forced_pseudo_classes: states.clone() };
        inspector::call_on(cx, &self.target, Domain::Css, force).await?;
        Ok(Output::json(json!({ "forcedStates": states })))
    }
}

impl Handle for DetectFonts {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let document = cx.document().await?;
        let mut facts =
            inspector::with_stylesheets(cx, &document, |texts| FontFacts { selectors: self.selectors.clone(), texts })
                .await?;
        if let Some(selector) = facts["badSelector"].as_str() {
            return Err(Problem::invalid(
                "selectors",
                format!("has {}, which is no CSS selector.", tabroost_base::text::quoted(selector, 100)),
            ));
        }
        let rules: Vec<_> = facts.list("rules").iter().map(fonts::rule).collect();
        let faces: Vec<_> = facts.list("faces").iter().map(|face| fonts::face(face, facts.list("rules"))).collect();
        let having = |status: &str| faces.iter().filter(|face| face["status"] == status).count();
        let kinds = |key: &str| {
            let named: Vec<_> = faces.iter().filter_map(|face| face[key].as_str()).collect();
            tally(&named, |name| (*name).to_owned()).into_keys().collect::<Value>()
        };
        let summary = json!({
            "totalFonts": faces.len(), "loadedFonts": having("loaded"), "failedFonts": having("error"),
            "providers": kinds("provider"), "formats": kinds("format"),
        });
        let mut result = json!({ "summary": summary, "usage": facts["usage"], "fonts": faces, "fontFaceRules": rules });
        if !facts.list("unread").is_empty() {
            result["unreadStylesheets"] = facts["unread"].take();
        }
        Ok(Output::json(result))
    }
}
