//! Hides from a picture or a PDF what would be masked in text. Text that is drawn, in an image or a canvas, is not seen.

use std::rc::Rc;

use futures::future::try_join_all;
use tabroost_call::context::{Caller, TabCx};
use tabroost_chrome::debugger::is_document_gone;
use tabroost_page::scripts::{ShownText, Unveil, Veil};
use tabroost_page::tab::{Document, ReadOptions};
use tabroost_privacy::redact;
use tabroost_protocol::{Code, Problem, Result};

const MOST_TAKES: usize = 3;
/// What stands for a secret's characters in print.
const DOT: char = '•';

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Medium {
    Picture,
    Print,
    /// A frame may be taken just as a code has been typed.
    Video,
}

/// Something is hidden until this is dropped.
pub struct ScreenMask {
    medium: Medium,
    veiled: Vec<Rc<Document>>,
    /// Each document that was looked at, by its serial, with the secrets that it showed.
    known: Vec<(u32, Vec<String>)>,
}

async fn shown_texts(cx: &TabCx) -> Result<Vec<(Rc<Document>, String)>> {
    let with_text = async |document: Rc<Document>| match cx.tab.ask(&document, ShownText {}).await {
        Err(problem) if is_document_gone(&problem) => Ok((document, String::new())),
        text => Ok((document, text?)),
    };
    try_join_all(cx.tab.open_documents().into_iter().map(with_text)).await
}

/// `also` are secrets that only the caller knows of.
pub fn secrets_in(cx: &Caller, text: &str, also: &[String]) -> Vec<String> {
    let mut spans = cx.vault().spans(text);
    if cx.settings().redact_secrets {
        spans.extend(cx.vault().seen.spans(text).into_iter().chain(redact::spans(text)));
    }
    let known = also.iter().filter(|secret| text.contains(*secret)).cloned();
    spans.into_iter().map(|span| text[span].to_owned()).chain(known).filter(|it| !it.is_empty()).collect()
}

fn has_secrets(cx: &Caller) -> bool {
    !cx.vault().is_empty() || cx.settings().redact_secrets
}

impl Drop for ScreenMask {
    fn drop(&mut self) {
        self.lift();
    }
}

impl ScreenMask {
    /// A document is told only of what it holds already, so no secret goes to a site's process.
    pub async fn draw(cx: &TabCx, medium: Medium) -> Result<Self> {
        Self::draw_also(cx, medium, &[]).await
    }

    /// Hides these texts too.
    pub async fn draw_also(cx: &TabCx, medium: Medium, also: &[String]) -> Result<Self> {
        let mut veil = Self { medium, veiled: Vec::new(), known: Vec::new() };
        let hides_boxes = medium == Medium::Video;
        if !has_secrets(cx) && !hides_boxes {
            return Ok(veil);
        }
        if !cx.vault().is_empty() {
            // A read finds the closed shadow roots.
            cx.tab.read(ReadOptions::default()).await?;
        }
        for (document, text) in shown_texts(cx).await? {
            let secrets = secrets_in(cx, &text, also);
            veil.known.push((document.serial, secrets.clone()));
            if !secrets.is_empty() || hides_boxes {
                veil.veiled.push(document.clone());
                cx.tab.ask(&document, Veil { secrets, is_for_print: medium == Medium::Print, hides_boxes }).await?;
            }
        }
        Ok(veil)
    }

    fn lift(&mut self) {
        self.veiled.drain(..).for_each(|document| document.post(Unveil {}));
    }

    /// Takes a picture, and takes it again if the page has meanwhile come to show a secret that was not hidden.
    pub async fn around<T>(&mut self, cx: &TabCx, take: impl AsyncFn() -> Result<T>) -> Result<T> {
        for _ in 0..MOST_TAKES {
            let taken = take().await?;
            if !has_secrets(cx) || self.hides_all(cx).await? {
                return Ok(taken);
            }
            self.lift();
            *self = Self::draw(cx, self.medium).await?;
        }
        let message = "The page keeps showing new secrets, so no picture of it is safe. Call again once it is still.";
        Err(Problem::new(Code::NotActionable, message))
    }

    /// Whether each secret in a document's text is hidden.
    fn covers(&self, cx: &TabCx, document: &Document, text: &str) -> bool {
        let hidden = self.known.iter().find(|(serial, _)| *serial == document.serial);
        secrets_in(cx, text, &[]).iter().all(|secret| {
            self.medium == Medium::Print && secret.contains(DOT) || hidden.is_some_and(|(_, all)| all.contains(secret))
        })
    }

    async fn hides_all(&self, cx: &TabCx) -> Result<bool> {
        Ok(shown_texts(cx).await?.iter().all(|(document, text)| self.covers(cx, document, text)))
    }

    /// For a page that a person is using. Gives its text, unless it has other documents by now, or has come to show a
    /// secret that is not hidden.
    pub async fn lift_if_it_held(self, cx: &TabCx) -> Option<String> {
        let mut all = String::new();
        for document in cx.tab.open_documents() {
            let text = cx.tab.ask(&document, ShownText {}).await.ok()?;
            self.covers(cx, &document, &text).then(|| all.push_str(&text))?;
        }
        let serials = cx.tab.open_documents().into_iter().map(|document| document.serial);
        serials.eq(self.known.iter().map(|(serial, _)| *serial)).then_some(all)
    }

    pub fn hidden(&self) -> Vec<String> {
        self.known.iter().flat_map(|(_, secrets)| secrets.clone()).collect()
    }

    pub fn hides_something(&self) -> bool {
        !self.veiled.is_empty()
    }
}
