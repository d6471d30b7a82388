//! Fields that offer options but may take any text, and tag pickers that make a tag of it.

use tabroost_base::text::quoted;
use tabroost_page::page_functions;
use tabroost_page::snapshot::NodeId;
use tabroost_protocol::Result;

use super::{Dropdown, Leave, is_missing};
use crate::actionability::ElementWait;
use crate::controls::compare;
use crate::controls::field::{Field, Tagging, look_around};
use crate::controls::options::{Choice, WantedOption, choose, labels, options_of};
use crate::controls::written::{Refocus, Written, rejected, shown};
use crate::input::keyboard;
use crate::input::keys::Key;
use crate::locate::matching::fit;

page_functions! {
    Collector;
    /// The options in a list that hangs from a field.
    "suggestionsOf" => SuggestionsOf { id: NodeId } -> Vec<NodeId>;
}

/// As `Create "Oslo"` does. One that offers to search for the text does not.
fn offers_to_create(label: &str, text: &str) -> bool {
    let parts: Vec<_> = label.split(['"', '“', '”', '„', '«', '»']).collect();
    let [before, name, after] = parts[..] else { return false };
    let mut words = [before, after].into_iter().flat_map(|part| part.split(|c: char| !c.is_alphabetic()));
    name.trim() == text && words.any(|word| ["add", "create", "new"].contains(&word.to_lowercase().as_str()))
}

/// For a field that did not say that it has options. It may show them once it is typed into.
pub async fn after_typing(wait: &ElementWait<'_>, typed: Written, before: Field, text: &str) -> Result<Written> {
    let (action, element) = (wait.action(), typed.element.clone());
    action.settle().await?;
    let asked = element.document.call(SuggestionsOf { id: element.id });
    let offered = action.cx.tab.answer_if_staying(asked).await?.unwrap_or_default();
    if offered.is_empty() && before.tagging == Tagging::No || look_around(action, &element).await?.is_none() {
        return Ok(typed);
    }
    let listed = options_of(action, &element, true).await?;
    let mut dropdown = Dropdown::new(wait, element).await?;
    dropdown.others = listed.iter().map(|option| option.id).filter(|id| !offered.contains(id)).collect();
    (dropdown.before.field, dropdown.typed, dropdown.was_opened) = (before, Some(typed), true);
    let options = dropdown.options().await?;
    let offered = choose(&options, &WantedOption::Value(text.to_owned())).cloned();
    dropdown.take(text, options, offered).await
}

impl Dropdown<'_, '_> {
    /// Chooses the option of that name if one is offered, and else leaves the text in the field if it stays there.
    pub async fn pick_or_type(mut self, text: &str) -> Result<Written> {
        let wish = WantedOption::Value(text.to_owned());
        if self.has_already(text) || self.before.field.readonly {
            return Ok(self.pick(&[wish]).await?.written);
        }
        let mut options = self.survey().await?;
        let offered = choose(&options, &wish).cloned();
        if is_missing(&offered) && self.filter(text).await? {
            options = self.options().await?;
        }
        self.take(text, options, offered).await
    }

    /// `offered` is what came of the search before `options` were narrowed to the text.
    async fn take(mut self, text: &str, options: Vec<Choice>, offered: Result<Choice>) -> Result<Written> {
        let action = self.action;
        let found = choose(&options, &WantedOption::Value(text.to_owned())).cloned();
        if is_missing(&found)
            && let Some(offer) = options.iter().find(|option| offers_to_create(&option.label, text))
        {
            self.click(offer).await?;
            let created =
                Choice { label: text.to_owned(), title: String::new(), value: String::new(), ..offer.clone() };
            let remark = Some(format!("it was no option, so {} was chosen", quoted(&offer.label, 80)));
            return Ok(Written { remark, ..self.conclude(vec![created], false).await?.written });
        }
        let Some(typed) = self.typed.take_if(|_| is_missing(&found)) else {
            let option = found?;
            if !(option.selected && option.toggles) {
                self.click(&option).await?;
            } else if self.typed.is_some() {
                self.give_up().await?;
            }
            return Ok(self.conclude(vec![option], false).await?.written);
        };
        let mut holds_tags = self.before.field.tagging == Tagging::Sure || options.iter().any(|option| option.toggles);
        if self.before.field.tagging != Tagging::No {
            self.press_enter().await?;
            // One that took any text would not stay open to say that it has no such option.
            holds_tags |= look_around(action, &self.element).await?.is_some_and(|now| now.field.expanded);
        }
        action.cx.tab.answer_if_staying(typed.element.document.call(Leave { id: typed.element.id })).await?;
        action.settle().await?;
        let reading = typed.read(action, &typed.element).await?;
        let tags = self.tags().await?;
        let is_tag = !reading.is_gone && compare::is_in_tags(text, "", &tags);
        // One that only dropped the text is best answered with its options.
        let has_left_trace = !reading.has_missed || !self.added(tags).is_empty();
        if holds_tags && has_left_trace && !reading.is_gone && !is_tag {
            self.typed = Some(typed);
            return self.refuse_tag(text, &options).await;
        }
        if reading.has_missed || reading.is_gone {
            let missing = if options.iter().any(|option| fit(&option.label, text).is_some()) { found } else { offered };
            return missing.and(reading.accepted(&self.element)).map(|_| typed);
        }
        typed.element.document.post(Refocus { id: typed.element.id });
        let remark = (!options.is_empty() && !is_tag)
            .then(|| format!("it was only typed, as the options are {}", labels(&options)));
        Ok(Written { remark, is_tag: is_tag && self.before.field.tagging != Tagging::No, ..typed })
    }

    /// Whether a tag came of the text that was typed.
    pub(super) async fn make_tag(&self, text: &str) -> Result<bool> {
        if self.before.field.tagging == Tagging::No || self.typed.is_none() {
            return Ok(false);
        }
        self.press_enter().await?;
        Ok(compare::is_in_tags(text, "", &self.tags().await?))
    }

    /// The tags may have the role of options too.
    async fn is_offering(&self) -> Result<bool> {
        let tags = self.tags().await?;
        Ok(self.options().await?.iter().any(|option| !tags.contains(&option.title)))
    }

    /// While options show, Enter would take one of those.
    async fn press_enter(&self) -> Result<()> {
        let session = self.element.document.session();
        if self.is_offering().await? {
            keyboard::press_named(self.action, session, "Escape").await?;
            self.action.settle().await?;
            if self.is_offering().await? {
                return Ok(());
            }
        }
        let Some(enter) = Key::named("Enter") else { return Ok(()) };
        // It is the key's character that submits a form.
        let enter = Key { text: String::new(), ..enter };
        keyboard::press(self.action, session, &enter, Default::default()).await?;
        self.action.settle().await.map(drop)
    }

    async fn tags(&self) -> Result<Vec<String>> {
        Ok(look_around(self.action, &self.element).await?.map(|now| now.shown).unwrap_or_default())
    }

    fn added(&self, tags: Vec<String>) -> Vec<String> {
        tags.into_iter().filter(|tag| !self.before.shown.contains(tag)).collect()
    }

    /// Text that stays in a tag picker's field is not sent with the form.
    async fn refuse_tag(mut self, text: &str, options: &[Choice]) -> Result<Written> {
        self.give_up().await?;
        let added = self.added(self.tags().await?);
        let mut complaint = format!("it made no tag of {}", shown(self.action, text));
        if !added.is_empty() {
            complaint += &format!(", and now shows {}", shown(self.action, &added.join(", ")));
        }
        if !options.is_empty() {
            complaint += &format!(". The options were {}", labels(options));
        }
        Err(rejected(&self.element, &complaint))
    }
}
