//! Fields that hold a text: plain, masked, or split into boxes.

use std::rc::Rc;

use futures::FutureExt;
use futures::future::try_join;
use tabroost_base::text::counted;
use tabroost_page::page_functions;
use tabroost_page::scripts::{InsertSecret, NextFrame, Origin, PickValue};
use tabroost_page::snapshot::{Item, NodeId};
use tabroost_page::tab::{Document, Page};
use tabroost_privacy::redact::REDACTED;
use tabroost_privacy::write_back;
use tabroost_protocol::locator::Target;
use tabroost_protocol::secrets::first_placeholder;
use tabroost_protocol::{Code, Problem, Result};

use super::compare::{self, Likeness};
use super::field::{Around, Field, Kind, look_around, reinspect};
use super::written::{Reading, Wanted, Written, contrast, shown};
use super::{Typing, dates, is_literal, native, numbers, secrets};
use crate::input::{keyboard, pause};
use crate::locate;
use crate::locate::{Element, Purpose};
use crate::settle::Action;

const LONGEST_MASKED: usize = 40;

page_functions! {
    Collector;
    /// Aims at a field, focuses it and inserts the text. Null, and no text, on any doubt: the core then takes the long way.
    "fillIfPlain" => FillIfPlain { id: NodeId, text: String } -> Option<Field>;
}

/// Text that was typed, to be compared with what the field holds later.
pub(super) struct Typed {
    before: Field,
    text: String,
    typing: Typing,
    /// It went in at once, as nothing in the document listens to keys.
    was_inserted: bool,
    /// It was given with masks, which were restored.
    was_masked: bool,
    /// It has a stored secret in it.
    is_stored: bool,
    /// It is a date, which was put into the field's own form.
    was_converted: bool,
}

pub(super) async fn set(
    action: &Action<'_>,
    element: Element,
    before: Field,
    given: &str,
    mut typing: Typing,
) -> Result<Written> {
    let text = write_back::into_field(action.cx.vault(), &given.replace("\r\n", "\n"), &before.value)?;
    let text = if before.kind == Kind::Lines { text } else { text.trim_end_matches('\n').replace('\n', " ") };
    let is_stored = first_placeholder(&text).is_some();
    let is_whole = !is_stored && !before.secret && (typing.replace || before.value.is_empty());
    let converted = if is_whole { native::in_form(&text, &before.input_type)? } else { None };
    let converted =
        converted.or_else(|| dates::in_form(&text, &before.placeholder).filter(|_| before.kind == Kind::Line));
    let was_converted = converted.as_ref().is_some_and(|converted| *converted != text);
    let mut text = converted.unwrap_or(text);
    if is_stored {
        let origin = action.cx.tab.ask(&element.document, Origin {}).await?;
        text = secrets::fill(action.cx, &text, &origin).await?;
    }

    let mut was_inserted = false;
    if before.max_length == Some(1) && before.parts.len() > 1 && text.chars().count() > 1 {
        text = fill_boxes(action, &element, &before.parts, &text, is_stored).boxed_local().await?;
        typing.replace = true;
    } else if is_stored {
        insert_secret(action, &element, &text, typing.replace).boxed_local().await?;
    } else if before.kind == Kind::Picker {
        pick(action, &element, &before, &text).await?;
        typing.replace = true;
    } else {
        was_inserted = type_text(action, &element, &before, &text, typing).await?;
        if !was_inserted && is_whole && !typing.holds_keys() && may_meet_mask(&text) && !dates::is_date_or_time(&text) {
            retype_if_scrambled(action, &element, &text).boxed_local().await?;
        }
    }
    let (is_secret, was_masked) = (before.secret, write_back::has_mask(given));
    let typed = Typed { before, text, typing, was_inserted, was_masked, is_stored, was_converted };
    Ok(Written { is_secret, ..Written::new(element, Wanted::Text(Box::new(typed))) })
}

/// Whether nothing in the document listens to keys.
async fn type_text(action: &Action<'_>, element: &Element, before: &Field, text: &str, typing: Typing) -> Result<bool> {
    let (document, session) = (&element.document, element.document.session());
    // In this order, as a page may add its key listeners on focus.
    let focused = keyboard::focus(action, element, typing.replace);
    let ((), listens) = try_join(focused, action.cx.tab.listens_to_keys(document)).await?;
    let length = text.chars().count();
    let overflows = before.max_length.is_some_and(|most| length > most);
    if text.is_empty() {
        if typing.replace && before.length > 0 {
            keyboard::press_named(action, session, "Backspace").await?;
        }
    } else if before.parts.len() >= length && length > 1 || overflows && length <= 40 {
        // The page may pass the focus on after any of them, and need not do so at once.
        for (at, c) in text.char_indices() {
            keyboard::type_text(action, session, &text[at..at + c.len_utf8()], Some(typing.held)).await?;
            let drawn = action.cx.tab.answer_if_staying(document.call(NextFrame {})).await?;
            if drawn.is_none() || !pause(action, document).await? {
                break;
            }
        }
    } else {
        let by_keys = typing.slowly || typing.holds_keys() || listens;
        keyboard::type_text(action, session, text, by_keys.then_some(typing.held)).await?;
    }
    Ok(!listens)
}

fn may_meet_mask(text: &str) -> bool {
    text.len() <= LONGEST_MASKED && text.chars().filter(char::is_ascii_digit).count() > 2
}

/// A mask may put the caret in its place only a moment after each key, so that quick keys land in another order.
async fn retype_if_scrambled(action: &Action<'_>, element: &Element, text: &str) -> Result<()> {
    let now = reinspect(action, element).await?;
    if !now.is_some_and(|now| compare::is_scrambled(text, &now.value)) {
        return Ok(());
    }
    keyboard::check_landing(action, element).await?;
    action.settle().await?;
    for (at, c) in text.char_indices() {
        keyboard::focus(action, element, at == 0).await?;
        keyboard::type_text(action, element.document.session(), &c.to_string(), Some(Default::default())).await?;
        keyboard::check_landing(action, element).await?;
        action.settle().await?;
    }
    Ok(())
}

/// Gives each box its own character, whether or not the page passes the focus on. Returns those characters.
async fn fill_boxes(
    action: &Action<'_>,
    first: &Element,
    boxes: &[NodeId],
    text: &str,
    is_stored: bool,
) -> Result<String> {
    let is_long = text.chars().count() > boxes.len();
    let code: String = text.chars().filter(|c| !is_long || c.is_alphanumeric()).collect();
    if code.chars().count() > boxes.len() {
        let complaint =
            format!("is too long for the {} boxes from {} on. Nothing was typed.", boxes.len(), first.label);
        return Err(Problem::invalid("text", complaint));
    }
    for (id, c) in boxes.iter().zip(code.chars()) {
        let (one, c) = (first.part(*id), c.to_string());
        if is_stored {
            insert_secret(action, &one, &c, true).await?;
        } else {
            keyboard::focus(action, &one, true).await?;
            keyboard::type_text(action, one.document.session(), &c, Some(Default::default())).await?;
            keyboard::check_landing(action, &one).await?;
        }
        if !pause(action, &one.document).await? {
            break;
        }
    }
    Ok(code)
}

async fn insert_secret(action: &Action<'_>, element: &Element, text: &str, replace: bool) -> Result<()> {
    keyboard::focus(action, element, replace).await?;
    let insertion = element.document.call(InsertSecret { id: element.id, text: text.to_owned() });
    let inserted = action.cx.tab.answer_if_staying(insertion).await?;
    keyboard::check_landing(action, element).await?;
    if inserted == Some(false) {
        let message = format!("{} lost the focus or takes no text, so the secret was not typed.", element.label);
        return Err(Problem::new(Code::NotActionable, message));
    }
    Ok(())
}

async fn pick(action: &Action<'_>, element: &Element, before: &Field, text: &str) -> Result<()> {
    if before.input_type == "range" && super::slider::step_to(action, element, text).boxed_local().await? {
        return Ok(());
    }
    action.sending();
    let picked = element.document.call(PickValue { id: element.id, value: text.to_owned() });
    if action.cx.tab.answer_if_staying(picked).await? != Some(false) {
        return Ok(());
    }
    let example = match before.input_type.as_str() {
        "date" => "2031-12-24",
        "time" => "18:30",
        "datetime-local" => "2031-12-24T18:30",
        "month" => "2031-12",
        "week" => "2031-W52",
        "color" => "#ff8800",
        _ => "50",
    };
    Err(Problem::invalid("text", format!("does not suit {}. Write it like {example}.", element.label)))
}

/// Puts a text in place of a field's, and lets the page settle.
pub(super) async fn enter(action: &Action<'_>, element: &Element, text: &str) -> Result<Written> {
    let typed =
        set(action, element.clone(), super::field::inspect(action, element).await?, text, Typing::REPLACING).await?;
    typed.check_landing(action).await?;
    action.settle().await.map(|_| typed)
}

impl Typed {
    /// Fills the next field in one call, if it is in the same document and that has not mutated since `page` was read,
    /// so that all that was found out about it still holds. `None` if nothing was done.
    pub async fn go_on(
        &self,
        action: &Action<'_>,
        document: &Rc<Document>,
        page: &Page,
        target: &Target,
        text: &str,
    ) -> Result<Option<Written>> {
        let is_plain = is_literal(text)
            && !text.contains(char::is_control)
            && !text.contains("REDACTED")
            && !dates::is_date_or_time(text);
        if !self.was_inserted || !is_plain || page.documents.len() > 1 {
            return Ok(None);
        }
        let found = locate::one(action.cx, page, target, Purpose::Fill).await.ok();
        let Some(element) = found.filter(|element| element.document.serial == document.serial) else { return Ok(None) };
        action.sending();
        let filled = document.together(async {
            crate::trail::found(action.cx, target, Purpose::Fill, &element);
            document.call(FillIfPlain { id: element.id, text: text.to_owned() }).await
        });
        let Some(before) = action.cx.tab.answer_if_staying(filled).await?.flatten() else { return Ok(None) };
        let is_secret = before.secret;
        let typed = Self {
            before,
            text: text.to_owned(),
            typing: Typing::REPLACING,
            was_inserted: true,
            was_masked: false,
            is_stored: false,
            was_converted: false,
        };
        Ok(Some(Written { is_secret, ..Written::new(element, Wanted::Text(Box::new(typed))) }))
    }

    /// Whether a text box's line shows just this text, so that the page need not be asked.
    pub fn is_plainly_in(&self, item: &Item) -> bool {
        let is_plain = matches!(self.before.kind, Kind::Line | Kind::Lines) && self.before.editor.is_none();
        let is_special = self.before.secret || self.is_stored || self.was_masked || self.was_converted;
        let is_same = self.kept().is_empty() && !self.text.is_empty() && item.value == self.text;
        is_plain && !is_special && is_same && item.role == "textbox"
    }

    /// What the field held that was meant to stay.
    fn kept(&self) -> &str {
        if self.typing.replace { "" } else { &self.before.value }
    }

    fn likeness(&self, held: &str) -> Likeness {
        let whole = match self.before.kind {
            Kind::Picker if !matches!(self.before.input_type.as_str(), "range" | "color") => compare::moment,
            Kind::Lines if self.text.contains('\n') || self.kept().contains('\n') => compare::code,
            _ => compare::line,
        };
        compare::added(self.kept(), &self.text, held, whole)
    }

    pub async fn read(&self, action: &Action<'_>, element: &Element, now: &Field) -> Result<Reading> {
        if now.secret || self.before.secret || self.is_stored {
            return self.read_secret(action, element, now).await;
        }
        let holds = || format!("it now holds {}", shown(action, &now.value));
        let restored = || format!("each {REDACTED} was typed as what this field held there");
        // A segment may show a number as a word, or its own name while it is empty.
        let has_number = now.range.is_some_and(|range| range.now == numbers::value_of(&self.text))
            && (self.text.is_empty() || numbers::value_of(&self.text).is_some());
        match self.likeness(&now.value) {
            Likeness::Same if self.was_masked => return Ok(Reading::noted(&now.value, restored())),
            Likeness::Same if !self.was_converted => return Ok(Reading::same(&now.value)),
            // With a key held, the text names keys and not what they type.
            Likeness::Different if !has_number && !self.typing.holds_keys() => {}
            _ => return Ok(Reading::noted(&now.value, holds())),
        }
        let Some(around) = look_around(action, element).await? else { return Ok(Reading::gone()) };
        if let Some(reading) = self.find_elsewhere(action, &around) {
            return Ok(reading);
        }
        let whole = format!("{}{}", self.kept(), self.text);
        if let Some(most) = now.max_length.filter(|_| now.parts.is_empty() && now.value != self.kept())
            && compare::is_cut(&whole, &now.value, most)
        {
            let limit = counted(most, "character");
            return Ok(Reading::noted(&now.value, format!("it takes at most {limit}, so {}", holds())));
        }
        let verb = if now.value == self.before.value { "it is unchanged and holds" } else { "it holds" };
        Ok(Reading::missed(format!("{verb} {}", contrast(action, &now.value, &whole))))
    }

    /// In the fields that follow, in a tag, or before a suggestion.
    fn find_elsewhere(&self, action: &Action<'_>, around: &Around) -> Option<Reading> {
        let value = &around.field.value;
        if around.completes && value.to_lowercase().starts_with(&format!("{}{}", self.kept(), self.text).to_lowercase())
        {
            return Some(Reading::noted(value, format!("the page completed it to {}", shown(action, value))));
        }
        let mut joined = value.clone();
        let next = around.following.iter().take_while(|next| !value.is_empty() && !next.value.is_empty());
        for (count, field) in (2..).zip(next) {
            joined += &field.value;
            if self.likeness(&joined) != Likeness::Different {
                let note = format!("it and the next fields, {count} in all, now hold {}", shown(action, &joined));
                return Some(Reading::noted(&joined, note));
            }
        }
        compare::is_in_tags(&self.text, value, &around.shown)
            .then(|| Reading::noted(value, format!("it now shows {}", shown(action, &around.shown.join(", ")))))
    }

    /// Only lengths are known of a secret.
    async fn read_secret(&self, action: &Action<'_>, element: &Element, now: &Field) -> Result<Reading> {
        let kept = if self.typing.replace { [0, 0] } else { [self.before.length, self.before.letters] };
        let length = kept[0] + self.text.chars().count();
        let letters = kept[1] + self.text.chars().filter(|c| c.is_alphanumeric()).count();
        let mut held = now.length;
        if held < length && now.parts.len() > 1 {
            let Some(around) = look_around(action, element).await? else { return Ok(Reading::gone()) };
            held += around.following.iter().take(now.parts.len() - 1).map(|next| next.length).sum::<usize>();
        }
        if held == length || self.typing.holds_keys() {
            return Ok(Reading::default());
        }
        let note = format!("it holds {}, not {length}", counted(held, "character"));
        let is_cut = now.parts.is_empty() && now.max_length == Some(held) && held < length && held > kept[0];
        Ok(if is_cut {
            Reading::noted("", format!("{note}, as it takes no more"))
        } else if held > length && now.letters == letters && letters > kept[1] {
            Reading::noted("", format!("{note}, as the page added spaces or punctuation"))
        } else {
            Reading::missed(note)
        })
    }
}
