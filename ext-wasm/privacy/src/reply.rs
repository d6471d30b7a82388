//! What happens to a reply on its way out: redaction, the output cap and the markers around page content.

use std::rc::Rc;

use serde_json::Value;
use tabroost_base::output::{Output, Shown};
use tabroost_protocol::args::Arg;
use tabroost_protocol::settings::Settings;
use tabroost_protocol::wire::{Content, Format, Reply};
use tabroost_protocol::{Problem, Result};

use crate::envelope;
use crate::vault::Vault;

/// How one call's reply may leave.
pub struct ReplyFilter {
    vault: Rc<Vault>,
    redacts: bool,
    max_chars: usize,
    /// Set if page content is to be marked.
    nonce: Option<u32>,
    format: Format,
}

impl ReplyFilter {
    /// `nonce` must be unguessable.
    pub fn new(vault: Rc<Vault>, settings: &Settings, args: &Value, format: Format, nonce: u32) -> Self {
        // A caller who sets a snapshot's size beyond the cap means it.
        let asked = usize::read(args["maxChars"].clone(), "").ok();
        let lifted = asked.is_some_and(|asked| asked == 0 || asked >= settings.max_output);
        Self {
            vault,
            redacts: settings.redact_secrets,
            max_chars: if lifted { 0 } else { settings.max_output },
            nonce: settings.content_boundaries.then_some(nonce),
            format,
        }
    }

    pub fn pass(&self, result: Result<Output>) -> Result<Reply> {
        result.map(|output| self.reply(output)).map_err(|problem| self.problem(problem))
    }

    fn reply(&self, mut output: Output) -> Reply {
        match &mut output.shown {
            Shown::Text(text) if self.format == Format::Content => self.redact(text),
            // Only the picture and its note leave, and a picture's secrets were hidden as it was taken.
            Shown::Image(note) if self.format == Format::Content => note.iter_mut().for_each(|note| self.redact(note)),
            shown if self.redacts => {
                self.vault.redact_json(output.summary.as_mut().unwrap_or(&mut output.raw));
                if let Shown::Returned(Some(note)) | Shown::Image(Some(note)) = shown {
                    self.redact(note);
                }
            }
            _ => {}
        }
        let nonce = self.nonce.filter(|_| !matches!(output.shown, Shown::Own | Shown::Image(_)));
        let mut reply = output.into_reply(self.format);
        if let Reply::Content(blocks) = &mut reply {
            for block in blocks {
                if let Content::Text(text) = block {
                    envelope::cap(text, self.max_chars);
                    nonce.inspect(|nonce| *text = envelope::mark(text, *nonce));
                }
            }
        }
        reply
    }

    /// An error has to lead with its code, so it gets no markers.
    fn problem(&self, mut problem: Problem) -> Problem {
        self.redact(&mut problem.message);
        if self.redacts {
            problem
                .details
                .iter_mut()
                .flat_map(|details| details.values_mut())
                .for_each(|it| self.vault.redact_json(it));
        }
        if self.format == Format::Content {
            envelope::cap(&mut problem.message, self.max_chars);
            if self.nonce.is_some() {
                problem.message = envelope::without_reminders(&problem.message).into_owned();
            }
        }
        problem
    }

    fn redact(&self, text: &mut String) {
        if self.redacts {
            self.vault.redact(text);
        }
    }
}
