//! Hides from a picture or a PDF what would be masked in text. Text that is drawn, in an image or a canvas, is not seen.

use std::rc::Rc;

use futures::future::try_join_all;
use tabroost_call::context::TabCx;
use tabroost_chrome::debugger::is_document_gone;
use tabroost_page::scripts::{ShownText, Unveil, Veil};
use tabroost_page::tab::{Document, ReadOptions};
use tabroost_privacy::redact;
use tabroost_protocol::Result;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Medium {
    Picture,
    Print,
}

/// The documents in which something is hidden, until this is dropped.
pub struct ScreenMask(Vec<Rc<Document>>);

impl Drop for ScreenMask {
    fn drop(&mut self) {
        self.0.iter().for_each(|document| document.post(Unveil {}));
    }
}

impl ScreenMask {
    /// A document is told only of what it holds already, so no secret goes to a site's process.
    pub async fn draw(cx: &TabCx, medium: Medium) -> Result<Self> {
        let (vault, redacts, mut veil) = (cx.vault(), cx.settings().redact_secrets, Self(Vec::new()));
        if vault.is_empty() && !redacts {
            return Ok(veil);
        }
        if !vault.is_empty() {
            // A read finds the closed shadow roots.
            cx.tab.read(ReadOptions::default()).await?;
        }
        let documents = cx.tab.open_documents();
        let text_of = async |document: &Rc<Document>| match cx.tab.ask(document, ShownText {}).await {
            Err(problem) if is_document_gone(&problem) => Ok(String::new()),
            text => text,
        };
        for (document, text) in documents.iter().zip(try_join_all(documents.iter().map(text_of)).await?) {
            let mut spans = vault.spans(&text);
            if redacts {
                spans.extend(vault.seen.spans(&text).into_iter().chain(redact::spans(&text)));
            }
            let secrets: Vec<_> =
                spans.into_iter().map(|span| text[span].to_owned()).filter(|it| !it.is_empty()).collect();
            if !secrets.is_empty() {
                veil.0.push(document.clone());
                cx.tab.ask(document, Veil { secrets, is_for_print: medium == Medium::Print }).await?;
            }
        }
        Ok(veil)
    }

    pub fn hides_something(&self) -> bool {
        !self.0.is_empty()
    }
}
