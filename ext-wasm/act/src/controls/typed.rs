//! What was typed into a text field, and whether the field holds it.

use std::rc::Rc;

use tabroost_base::text::counted;
use tabroost_page::page_functions;
use tabroost_page::snapshot::{Item, NodeId};
use tabroost_page::tab::{Document, Page};
use tabroost_privacy::redact::REDACTED;
use tabroost_protocol::Result;
use tabroost_protocol::locator::Target;

use super::compare::{self, Likeness};
use super::field::{Around, Field, Kind, look_around};
use super::written::{Reading, Wanted, Written, contrast, shown};
use super::{Typing, is_literal, numbers, times};
use crate::locate;
use crate::locate::{Element, Purpose};
use crate::settle::Action;

page_functions! {
    Collector;
    /// Aims at a field, focuses it and inserts the text. Null, and no text, on any doubt: the core then takes the long way.
    "fillIfPlain" => FillIfPlain { id: NodeId, text: String } -> Option<Field>;
}

/// Text that was typed, to be compared with what the field holds later.
pub(super) struct Typed {
    pub before: Field,
    pub text: String,
    pub typing: Typing,
    /// It went in at once, as nothing in the document listens to keys.
    pub was_inserted: bool,
    /// It was given with masks, which were restored.
    pub was_masked: bool,
    /// It has a stored secret in it.
    pub is_stored: bool,
    /// It is a date, which was put into the field's own form.
    pub was_converted: bool,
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
            && !times::is_date_or_time(text);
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
