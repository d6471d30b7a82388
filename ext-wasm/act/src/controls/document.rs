//! Rich and code editors. They act on keys, as by indenting a line or closing a bracket, but take a paste as it is.

use tabroost_page::page_functions;
use tabroost_page::scripts::{NextFrame, Origin};
use tabroost_page::snapshot::NodeId;
use tabroost_privacy::redact::REDACTED;
use tabroost_privacy::write_back;
use tabroost_protocol::commands::shared::Modifiers;
use tabroost_protocol::secrets::first_placeholder;
use tabroost_protocol::{Code, Problem, Result};

use super::compare::{self, Likeness};
use super::field::{Editor, EditorKind, Field, reinspect};
use super::written::{Reading, Wanted, Written, contrast, shown};
use super::{Typing, secrets};
use crate::input::keys::parse_chord;
use crate::input::{keyboard, pause};
use crate::locate::Element;
use crate::settle::Action;

page_functions! {
    Collector;
    /// Fires a paste event, which leaves the clipboard alone. Whether the page took it, or null if the focus has left.
    "paste" => Paste { id: NodeId, text: String, as_markup: bool } -> Option<bool>;
    /// What the editor gives to a copy event for its selection, if anything.
    "copy" => CopySelection { id: NodeId } -> Option<String>;
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Way {
    Paste,
    /// A paste with a paragraph for each line, for an editor that drops blank lines or indentation from plain text.
    Markup,
    Insertion,
    Keys,
}

/// A text that was given to an editor.
pub(super) struct Pasted {
    kind: EditorKind,
    /// What it held that was meant to stay.
    kept: String,
    text: String,
    was_masked: bool,
    is_stored: bool,
    holds_keys: bool,
    /// For an editor that had to be asked for its text, as it does not show it all.
    copied: Option<(Likeness, String)>,
}

/// A stored secret goes into an editor's own text by the way that hides it there.
pub(super) fn takes(editor: &Editor, text: &str) -> bool {
    editor.kind == EditorKind::Drawn || first_placeholder(text).is_none()
}

struct Editing<'a> {
    action: &'a Action<'a>,
    element: &'a Element,
    before: Editor,
    typing: Typing,
    pasted: Pasted,
}

pub(super) async fn set(
    action: &Action<'_>,
    element: Element,
    field: &Field,
    before: Editor,
    given: &str,
    typing: Typing,
) -> Result<Written> {
    let mut text = write_back::into_field(action.cx.vault(), &given.replace("\r\n", "\n"), &field.value)?;
    let is_stored = first_placeholder(&text).is_some();
    if is_stored {
        let origin = action.cx.tab.ask(&element.document, Origin {}).await?;
        text = secrets::fill(action.cx, &text, &origin).await?;
    }
    let pasted = Pasted {
        kind: before.kind,
        kept: if typing.replace || before.kind == EditorKind::Drawn { String::new() } else { before.text.clone() },
        text,
        was_masked: write_back::has_mask(given),
        is_stored,
        holds_keys: typing.holds_keys(),
        copied: None,
    };
    let mut editing = Editing { action, element: &element, before, typing, pasted };
    editing.run().await?;
    let wanted = Wanted::Document(editing.pasted);
    Ok(Written::new(element, wanted))
}

impl Editing<'_> {
    /// Tries one way after another, for as long as each can undo the last.
    async fn run(&mut self) -> Result<()> {
        let Typing { replace, slowly, .. } = self.typing;
        let wants_keys = (slowly || self.pasted.holds_keys) && !self.pasted.is_stored;
        self.place_caret(replace).await?;
        let mut way = if wants_keys || self.pasted.text.is_empty() { Way::Keys } else { Way::Paste };
        if !self.send(way).await? {
            way = if self.before.kind == EditorKind::Rich { Way::Keys } else { Way::Insertion };
            // Some editors move the focus to catch a paste.
            self.wait().await?;
            self.place_caret(replace).await?;
            self.send(way).await?;
        }
        let Some((first, now)) = self.judge(replace).await? else { return Ok(()) };
        let starts_over = replace || self.before.kind != EditorKind::Drawn && self.before.text.is_empty();
        if first == Likeness::Same || wants_keys || self.pasted.is_stored || self.pasted.text.is_empty() {
            return Ok(());
        }
        // An editor that lost the focus, or all of its text, has put the text somewhere else.
        let is_unchanged = now.text == self.before.text;
        if !now.has_focus || !is_unchanged && (!starts_over || now.text.is_empty()) {
            return Ok(());
        }

        let has_lost_lines = compare::blank_lines(&now.text) != compare::blank_lines(&self.pasted.text);
        let mut last = first;
        if way == Way::Paste && now.kind == EditorKind::Rich && !is_unchanged {
            if first == Likeness::Different || has_lost_lines {
                last = self.again(Way::Markup, true).await?;
            }
            if last != Likeness::Same && has_lost_lines {
                last = self.again(Way::Insertion, true).await?;
            }
            if last != Likeness::Same && has_lost_lines && first == Likeness::Reformed {
                last = self.again(Way::Paste, true).await?;
            }
        }
        if last == Likeness::Different && way != Way::Insertion && (starts_over || now.kind != EditorKind::Drawn) {
            self.again(Way::Insertion, starts_over).await?;
        }
        Ok(())
    }

    async fn again(&mut self, way: Way, replace: bool) -> Result<Likeness> {
        self.place_caret(replace).await?;
        self.send(way).await?;
        Ok(self.judge(replace).await?.map_or(Likeness::Same, |(likeness, _)| likeness))
    }

    /// An editor follows the page's selection a frame later.
    async fn wait(&self) -> Result<()> {
        self.action.cx.tab.answer_if_staying(self.element.document.call(NextFrame {})).await?;
        pause(self.action, &self.element.document).await.map(drop)
    }

    async fn press(&self, chord: &str, on_apple: &str) -> Result<()> {
        let (key, held) = parse_chord(if self.before.is_apple { on_apple } else { chord }, Modifiers::default())?;
        keyboard::press(self.action, self.element.document.session(), &key, held).await?;
        self.wait().await
    }

    /// Selects all, or else goes to the end unless the editor has the focus.
    async fn place_caret(&mut self, select: bool) -> Result<()> {
        // In an editor made of blocks, the shortcut may select the other blocks too.
        let is_rich = self.before.kind == EditorKind::Rich;
        keyboard::focus(self.action, self.element, select && is_rich).await?;
        self.wait().await?;
        match (is_rich, select) {
            // An editor may put its own selection back when it gets the focus.
            (true, true) => {
                keyboard::focus(self.action, self.element, true).await?;
                self.wait().await
            }
            (false, true) => self.press("Control+a", "Meta+a").await,
            (false, false) if !self.before.has_focus => self.press("Control+End", "Meta+ArrowDown").await,
            _ => Ok(()),
        }
    }

    /// `false` if the page left a paste to the browser, which does nothing with one that a script fired.
    async fn send(&self, way: Way) -> Result<bool> {
        let (action, document, text) = (self.action, &self.element.document, &self.pasted.text);
        let refusal = |why: &str| Problem::new(Code::NotActionable, format!("{} {why}", self.element.label));
        match way {
            Way::Paste | Way::Markup => {
                keyboard::check_landing(action, self.element).await?;
                action.sending();
                let paste = Paste { id: self.element.id, text: text.clone(), as_markup: way == Way::Markup };
                return match action.cx.tab.answer_if_staying(document.call(paste)).await? {
                    Some(None) => Err(refusal("lost the focus, so nothing was typed. Try clicking it.")),
                    Some(Some(false)) if self.pasted.is_stored => Err(refusal("takes no paste, so it got no secret.")),
                    taken => Ok(taken != Some(Some(false))),
                };
            }
            _ if text.is_empty() => {
                if self.typing.replace {
                    keyboard::press_named(action, document.session(), "Backspace").await?;
                }
            }
            Way::Insertion => {
                keyboard::type_text(action, document.session(), text, None).await?;
                // An editor may copy its text to the form only as a key goes up. This one leaves the caret where it is.
                if self.before.kind == EditorKind::Rich && self.pasted.kept.is_empty() {
                    keyboard::press_named(action, document.session(), "End").await?;
                }
            }
            Way::Keys => {
                let is_asked = self.typing.slowly || self.pasted.holds_keys;
                let by_keys = is_asked || action.cx.tab.listens_to_keys(document).await?;
                keyboard::type_text(action, document.session(), text, by_keys.then_some(self.typing.held)).await?;
            }
        }
        keyboard::check_landing(action, self.element).await.map(|()| true)
    }

    /// `None` if the editor has gone. A text that is not there yet is given the time that the page needs.
    async fn judge(&mut self, is_whole: bool) -> Result<Option<(Likeness, Editor)>> {
        self.pasted.copied = None;
        self.wait().await?;
        let mut has_settled = false;
        loop {
            let now = reinspect(self.action, self.element).await?.and_then(|field| field.editor);
            let Some(now) = now else { return Ok(None) };
            let likeness = self.pasted.likeness(&now.text);
            if likeness == Likeness::Same || has_settled && now.kind == EditorKind::Rich {
                return Ok(Some((likeness, now)));
            }
            if has_settled {
                self.pasted.copied = self.copy(is_whole, &now).await?;
                return Ok(Some((self.pasted.copied.as_ref().map_or(likeness, |(copied, _)| *copied), now)));
            }
            self.action.settle().await?;
            has_settled = true;
        }
    }

    /// Asks for all of the text, or for that before the caret. The caret ends where it was.
    async fn copy(&self, is_whole: bool, now: &Editor) -> Result<Option<(Likeness, String)>> {
        let (action, element, text) = (self.action, self.element, &self.pasted.text);
        keyboard::focus(action, element, false).await?;
        if is_whole {
            self.press("Control+a", "Meta+a").await?;
        } else {
            self.press("Control+Shift+Home", "Meta+Shift+ArrowUp").await?;
        }
        let held = action.cx.tab.answer_if_staying(element.document.call(CopySelection { id: element.id })).await?;
        self.press("ArrowRight", "ArrowRight").await?;
        keyboard::check_landing(action, element).await?;
        let Some(held) = held.flatten().map(|held| held.replace("\r\n", "\n")) else { return Ok(None) };
        let ends_so = held.trim_end_matches('\n').ends_with(text.trim_end_matches('\n'));
        let has_arrived = text.is_empty() || ends_so && now.text != self.before.text;
        let added = if has_arrived { Likeness::Same } else { Likeness::Different };
        Ok(Some((if is_whole { compare::code(text, &held) } else { added }, held)))
    }
}

impl Pasted {
    /// By what the editor shows.
    fn likeness(&self, shown: &str) -> Likeness {
        match self.kind {
            EditorKind::Rich => compare::added(&self.kept, &self.text, shown, compare::prose),
            EditorKind::Code => compare::added(&self.kept, &self.text, shown, compare::code),
            EditorKind::Drawn | EditorKind::Terminal => Likeness::Different,
        }
    }

    pub fn read(&self, action: &Action<'_>, now: &Field) -> Reading {
        let showing = now.editor.as_ref().map_or(&now.value, |editor| &editor.text);
        let (likeness, held) = match &self.copied {
            Some((likeness, held)) => (*likeness, held),
            // A clear text area over coloured code looks like a hidden one until it has several lines.
            None if self.kind == EditorKind::Drawn && now.editor.is_none() => {
                (compare::code(&self.text, showing), showing)
            }
            None if self.kind == EditorKind::Drawn => {
                return Reading::missed("the text was sent, but the editor does not tell what it holds".to_owned());
            }
            None => (self.likeness(showing), showing),
        };
        match likeness {
            Likeness::Different if self.is_stored => Reading::missed("it holds another text".to_owned()),
            Likeness::Different if !self.holds_keys => {
                Reading::missed(format!("it holds {}", contrast(action, held, &format!("{}{}", self.kept, self.text))))
            }
            Likeness::Same if self.was_masked => {
                Reading::noted(held, format!("each {REDACTED} was typed as what this field held there"))
            }
            _ if self.is_stored => Reading::default(),
            Likeness::Same => Reading::same(held),
            _ => Reading::noted(held, format!("it now holds {}", shown(action, held))),
        }
    }
}
