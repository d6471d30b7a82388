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

/// Something is hidden until this is dropped.
#[derive(Default)]
pub struct ScreenMask {
    veiled: Vec<Rc<Document>>,
    /// Each document that was looked at, by its serial, with the secrets that it showed.
    known: Vec<(u32, Vec<String>)>,
}

async fn text_of(cx: &TabCx, document: &Document) -> Result<String> {
    match cx.tab.ask(document, ShownText {}).await {
        Err(problem) if is_document_gone(&problem) => Ok(String::new()),
        text => text,
    }
}

fn secrets_in(cx: &TabCx, text: &str) -> Vec<String> {
    let mut spans = cx.vault().spans(text);
    if cx.settings().redact_secrets {
        spans.extend(cx.vault().seen.spans(text).into_iter().chain(redact::spans(text)));
    }
    spans.into_iter().map(|span| text[span].to_owned()).filter(|it| !it.is_empty()).collect()
}

impl Drop for ScreenMask {
    fn drop(&mut self) {
        self.veiled.iter().for_each(|document| document.post(Unveil {}));
    }
}

impl ScreenMask {
    /// A document is told only of what it holds already, so no secret goes to a site's process.
    pub async fn draw(cx: &TabCx, medium: Medium) -> Result<Self> {
        let (vault, redacts, mut veil) = (cx.vault(), cx.settings().redact_secrets, Self::default());
        if vault.is_empty() && !redacts {
            return Ok(veil);
        }
        if !vault.is_empty() {
            // A read finds the closed shadow roots.
            cx.tab.read(ReadOptions::default()).await?;
        }
        let documents = cx.tab.open_documents();
        let texts = try_join_all(documents.iter().map(|document| text_of(cx, document))).await?;
        for (document, text) in documents.iter().zip(texts) {
            let secrets = secrets_in(cx, &text);
            veil.known.push((document.serial, secrets.clone()));
            if !secrets.is_empty() {
                veil.veiled.push(document.clone());
                cx.tab.ask(document, Veil { secrets, is_for_print: medium == Medium::Print }).await?;
            }
        }
        Ok(veil)
    }

    /// For a page that a person is using. Gives its text, unless it has come to show a secret that is not hidden.
    pub async fn lift_if_it_held(self, cx: &TabCx) -> Option<String> {
        let mut all = String::new();
        for document in cx.tab.open_documents() {
            let (_, hidden) = self.known.iter().find(|(serial, _)| *serial == document.serial)?;
            let text = cx.tab.ask(&document, ShownText {}).await.ok()?;
            secrets_in(cx, &text).iter().all(|secret| hidden.contains(secret)).then(|| all.push_str(&text))?;
        }
        (self.known.len() == cx.tab.open_documents().len()).then_some(all)
    }

    pub fn hides_something(&self) -> bool {
        !self.veiled.is_empty()
    }
}
