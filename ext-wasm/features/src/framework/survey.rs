//! Gathers a page's signals, and detects from them.

use futures::future::join_all;
use tabroost_cdp::page;
use tabroost_page::page_functions;
use tabroost_page::tab::{Document, Tab};
use tabroost_protocol::Result;

use super::{Clue, Detection, Probes, Signals, detect, probes, version_beside};

const MOST_SCRIPTS: usize = 60;
const SCRIPTS_AT_ONCE: usize = 6;

pub struct Survey {
    pub signals: Signals,
    pub found: Vec<Detection>,
}

page_functions! {
    Main("signals");
    "collect" => CollectSignals { probes: Probes } -> Signals;
}

impl Survey {
    pub async fn of(tab: &Tab, document: &Document) -> Result<Self> {
        Self::asking(tab, document, &[]).await
    }

    /// Its signals also answer these clues.
    pub async fn asking(tab: &Tab, document: &Document, others: &[Clue]) -> Result<Self> {
        let mut signals = tab.ask(document, CollectSignals { probes: probes(others) }).await?;
        signals.headers = tab.load_of(document, |request| request.response_headers()).unwrap_or_default();
        Ok(Self { found: detect(&signals), signals })
    }

    /// Reads missing versions from the scripts that Chrome already holds. It makes no request.
    pub async fn find_versions(&mut self, tab: &Tab, document: &Document) -> Result<()> {
        let is_wanted = |one: &Detection| one.version.is_none() && one.rule.version_anchor.is_some();
        let read = |url: &String| {
            document.session().send(page::GetResourceContent { frame_id: document.frame.clone(), url: url.clone() })
        };
        let scripts: Vec<_> =
            self.signals.assets.iter().filter(|url| !url.contains(".css")).take(MOST_SCRIPTS).collect();
        for batch in scripts.chunks(SCRIPTS_AT_ONCE) {
            if !self.found.iter().any(is_wanted) {
                break;
            }
            let sources = tab.answer(async { Ok(join_all(batch.iter().copied().map(read)).await) }).await?;
            for one in self.found.iter_mut().filter(|one| is_wanted(one)) {
                let mut texts = sources.iter().flatten().map(|source| &source.content);
                one.version = texts.find_map(|text| version_beside(one.rule.version_anchor?, text)).map(str::to_owned);
            }
        }
        Ok(())
    }
}
