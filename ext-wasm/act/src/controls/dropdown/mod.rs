//! Comboboxes, listboxes and tag pickers that a page makes itself: open, type to filter, scroll, and click.

mod free_text;

pub(super) use free_text::after_typing;
use tabroost_base::text::{collapse, quoted};
use tabroost_page::page_functions;
use tabroost_page::snapshot::NodeId;
use tabroost_page::tab::Page;
use tabroost_protocol::{Code, Problem, Result};

use super::choice::Picked;
use super::field::{Around, Kind, look_around};
use super::options::{Choice, WantedOption, choose, element_of, labels, options_of};
use super::written::{Reading, Wanted, Written, rejected, shown};
use super::{calendar, text};
use crate::actionability::ElementWait;
use crate::input::mouse::Press;
use crate::input::{keyboard, mouse, pause};
use crate::locate::matching::{Fit, fit};
use crate::locate::{Element, Found};
use crate::settle::Action;

const MOST_PAGES: usize = 200;

page_functions! {
    Collector;
    /// The text field that narrows a dropdown's options: its own, or one in its list.
    "filterOf" => FilterOf { id: NodeId } -> Option<Found>;
    /// Scrolls the list that holds an option, by a page or to its start. False if it did not move.
    "scrollOptions" => ScrollOptions { id: NodeId, to_start: bool } -> bool;
    "leave" => pub(super) Leave { id: NodeId } -> ();
}

pub(super) struct Dropdown<'w, 'a> {
    wait: &'w ElementWait<'a>,
    action: &'a Action<'a>,
    element: Element,
    /// The control and the page before anything was done.
    before: Around,
    page: Page,
    /// Options that were showing before it was opened, and so belong to some other list.
    others: Vec<NodeId>,
    was_opened: bool,
    /// Options that were marked as chosen when it was opened.
    held: Vec<Choice>,
    /// What was typed to narrow the options, if it is still there.
    typed: Option<Written>,
}

/// Options that a dropdown was seen to take.
pub(super) struct Confirmed {
    /// Those that it shows itself, and has to go on showing.
    showing: Vec<Choice>,
    note: Option<String>,
}

fn is_called(text: &str, name: &str) -> bool {
    !name.is_empty() && fit(text, name).is_some_and(|fit| fit <= Fit::Loose)
}

/// All that the control says of its value.
fn display(around: &Around) -> Vec<String> {
    let own = matches!(around.field.kind, Kind::Line | Kind::Lines).then(|| collapse(&around.field.value));
    around.shown.iter().cloned().chain(own).filter(|text| !text.is_empty()).collect()
}

fn shows(texts: &[String], option: &Choice) -> bool {
    texts.iter().chain([&texts.join(" ")]).any(|text| {
        is_called(text, &option.label) || is_called(text, &option.title) || *text == option.value && !text.is_empty()
    })
}

fn mentions(page: &Page, label: &str) -> usize {
    let mut count = 0;
    page.root.walk(&mut |item, above| {
        let is_listed = above.iter().chain([&item]).any(|at| at.role == "option");
        count += usize::from(!is_listed && is_called(item.words(), label));
    });
    count
}

/// Whether the outline knows it as an option, so that it counts as no mention.
fn has_role(page: &Page, list: &Element, option: &Choice) -> bool {
    let key = list.part(option.id).key();
    page.root.first(&|item| item.key == key && item.role == "option").is_some()
}

fn is_missing<T>(found: &Result<T>) -> bool {
    found.as_ref().is_err_and(|problem| problem.code == Code::NotFound)
}

impl<'w, 'a> Dropdown<'w, 'a> {
    pub async fn new(wait: &'w ElementWait<'a>, named: Element) -> Result<Self> {
        let action = wait.action();
        let gone = || Problem::new(Code::StaleRef, format!("{} left the page. Take a new snapshot.", named.label));
        let (mut before, mut element) = (look_around(action, &named).await?.ok_or_else(gone)?, named.clone());
        if let Some(holder) = before.field.holder.filter(|holder| *holder != named.id) {
            element = named.part(holder);
            before = look_around(action, &element).await?.ok_or_else(gone)?;
        }
        let page = action.page().await?;
        Ok(Self {
            wait,
            action,
            element,
            before,
            page,
            others: Vec::new(),
            was_opened: false,
            held: Vec::new(),
            typed: None,
        })
    }

    async fn options(&self) -> Result<Vec<Choice>> {
        let anywhere = self.was_opened || self.before.field.expanded;
        let mut options = options_of(self.action, &self.element, anywhere).await?;
        options.retain(|option| !self.others.contains(&option.id));
        Ok(options)
    }

    /// A button's own words may be those of an item of its menu.
    fn has_already(&self, label: &str) -> bool {
        self.before.field.role != "button" && self.before.shown.iter().any(|own| own == label)
    }

    /// The options, once it is open.
    pub async fn list(&mut self) -> Result<Vec<Choice>> {
        let options = self.options().await?;
        if !options.is_empty() {
            return Ok(options);
        }
        if !self.was_opened {
            self.others = options_of(self.action, &self.element, true).await?.iter().map(|option| option.id).collect();
        }
        self.was_opened = true;
        mouse::click(&mut self.wait.then(&self.element), Press::default()).await?;
        self.action.settle().await?;
        self.options().await
    }

    /// Whether there was a field to type into.
    async fn filter(&mut self, text: &str) -> Result<bool> {
        let (action, document) = (self.action, &self.element.document);
        let Some(found) = action.cx.tab.ask(document, FilterOf { id: self.element.id }).await? else {
            return Ok(false);
        };
        let mut filter = Element::new(document, &found);
        filter.label.clone_from(&self.element.label);
        self.typed = Some(text::enter(action, &filter, text).await?);
        Ok(true)
    }

    /// A long list draws only the options in view.
    async fn scroll_to(&self, wish: &WantedOption, mut options: Vec<Choice>) -> Result<Option<Choice>> {
        let (action, document) = (self.action, &self.element.document);
        for page in 0..MOST_PAGES {
            let Some(last) = options.last() else { break };
            if !action.cx.tab.ask(document, ScrollOptions { id: last.id, to_start: page == 0 }).await? && page > 0 {
                break;
            }
            pause(action, document).await?;
            options = self.options().await?;
            let found = choose(&options, wish);
            if !is_missing(&found) {
                return found.cloned().map(Some);
            }
        }
        Ok(None)
    }

    /// As `list`, before anything is chosen.
    async fn survey(&mut self) -> Result<Vec<Choice>> {
        let options = self.list().await?;
        if self.held.is_empty() {
            self.held = options.iter().filter(|option| option.selected).cloned().collect();
        }
        Ok(options)
    }

    async fn find(&mut self, wish: &WantedOption) -> Result<Choice> {
        let mut options = self.survey().await?;
        let mut found = choose(&options, wish).cloned();
        let Some(text) = wish.text().filter(|_| is_missing(&found)) else { return found };
        if self.filter(text).await? {
            options = self.options().await?;
            let narrowed = choose(&options, wish).cloned();
            if !is_missing(&narrowed) {
                return narrowed;
            }
            // The nearest options are the best advice.
            found = if options.iter().any(|option| fit(&option.label, text).is_some()) { narrowed } else { found };
        }
        self.scroll_to(wish, options).await?.map_or(found, Ok)
    }

    async fn click(&self, option: &Choice) -> Result<()> {
        let element = element_of(self.action, &self.element, option).await?;
        mouse::click(&mut self.wait.then(&element), Press::default()).await?;
        self.action.settle().await.map(drop)
    }

    /// Escape is pressed only while the list shows, as it would otherwise close a dialog around it.
    async fn close(&self) -> Result<()> {
        if self.was_opened && !self.options().await?.is_empty() {
            keyboard::press_named(self.action, self.element.document.session(), "Escape").await?;
        }
        Ok(())
    }

    /// Takes back what was typed in vain.
    async fn give_up(&mut self) -> Result<()> {
        if let Some(typed) = self.typed.take() {
            let is_own = typed.element.id == self.element.id;
            self.filter(&if is_own { self.before.field.value.clone() } else { String::new() }).await?;
        }
        self.close().await
    }

    pub async fn pick(mut self, wishes: &[WantedOption]) -> Result<Picked> {
        if wishes.is_empty() {
            let complaint = format!("must have an option for {}. To remove one, click it.", self.element.label);
            return Err(Problem::invalid("values", complaint));
        }
        let (mut chosen, mut was_already) = (Vec::new(), true);
        for wish in wishes {
            // A list may leave out what is chosen, and in one that takes several a click would undo it.
            if let Some(label) = wish.text().filter(|text| self.has_already(text)) {
                chosen.push(Choice { label: label.to_owned(), selected: true, ..Choice::default() });
                continue;
            }
            let option = match self.find(wish).await {
                Ok(option) => option,
                Err(problem) => match wish.text().filter(|_| problem.code == Code::NotFound) {
                    Some(text) if self.make_tag(text).await? => {
                        was_already = false;
                        chosen.push(Choice { label: text.to_owned(), ..Choice::default() });
                        continue;
                    }
                    _ => return self.give_up().await.and(Err(problem)),
                },
            };
            let is_held = option.selected && (option.toggles || self.before.field.role == "listbox");
            was_already &= is_held || shows(&display(&self.before), &option);
            if !is_held {
                self.click(&option).await?;
            }
            chosen.push(option);
        }
        self.conclude(chosen, was_already).await
    }

    /// Whether it opens a list of options, and not a calendar or nothing.
    pub async fn has_options(&mut self) -> Result<bool> {
        Ok(!self.list().await?.is_empty() && calendar::look(self.action, &self.element).await?.is_none())
    }

    async fn conclude(mut self, chosen: Vec<Choice>, was_already: bool) -> Result<Picked> {
        let confirmed = self.confirm(&chosen).await;
        self.close().await?;
        let value = chosen.first().map(|option| if option.value.is_empty() { &option.label } else { &option.value });
        let (value, previous) = (value.cloned().unwrap_or_default(), display(&self.before).join(" "));
        let written = Written::new(self.element, Wanted::Dropdown(confirmed?));
        Ok(Picked { written, chosen, previous, value, was_already })
    }

    /// Looks for a sign that each option was taken: in the control, in the list, or new on the page.
    async fn confirm(&mut self, chosen: &[Choice]) -> Result<Confirmed> {
        let mut confirmed = Confirmed { showing: Vec::new(), note: None };
        let Some(now) = look_around(self.action, &self.element).await? else { return Ok(confirmed) };
        let mut options = self.options().await?;
        let is_open = !options.is_empty();
        // While the list is open, the field may hold only what was typed to find the option.
        let texts = if is_open && self.typed.is_some() { now.shown.clone() } else { display(&now) };
        let earlier = display(&self.before);
        let fresh: Vec<_> = texts.iter().filter(|text| !earlier.contains(text)).collect();
        let holds = format!("shows {}", shown(self.action, &texts.join(" ")));
        for option in chosen.iter().filter(|option| !option.is_command) {
            // A chosen option may say more of itself.
            let is_same = |listed: &Choice| {
                listed.label == option.label || (listed.id, &listed.title) == (option.id, &option.title)
            };
            let is_marked = |listed: &Choice| is_same(listed) && listed.selected;
            let is_stated = option.toggles || now.field.role == "listbox";
            if shows(&texts, option) {
                confirmed.showing.push(option.clone());
                continue;
            }
            if is_stated && options.iter().any(is_marked) {
                continue;
            }
            let has_words = |text: &str, part: &str| fit(text, part) == Some(Fit::Words);
            let is_akin = |text: &&String| has_words(&option.label, text) || has_words(text, &option.label);
            let page = self.action.page().await?;
            let is_list_apart = !is_open || options.iter().all(|listed| has_role(&page, &self.element, listed));
            if is_list_apart && mentions(&page, &option.label) > mentions(&self.page, &option.label) {
                confirmed.note = Some(format!("the page now shows {}", quoted(&option.label, 80)));
                continue;
            }
            if !is_open && options.is_empty() {
                options = self.list().await?;
            }
            // A list that opens with nothing chosen may highlight its first option.
            let marked = options.iter().position(is_marked).filter(|at| !fresh.is_empty() || !is_open && *at > 0);
            let is_other_marked = options.iter().any(|listed| listed.selected && shows(&texts, listed));
            if marked.is_none() && (is_other_marked || !fresh.iter().any(is_akin)) {
                return Err(rejected(&self.element, &format!("it {holds}, not {}", labels([option]))));
            }
            confirmed.note = Some(format!("it now {holds}"));
        }
        let stays = |option: &&Choice| {
            let is_chosen = chosen.iter().any(|new| new.label == option.label);
            !is_chosen && earlier.contains(&option.label) && texts.contains(&option.label)
        };
        if confirmed.note.is_none() && self.held.iter().any(|option| stays(&option)) {
            confirmed.note = Some(format!("it still holds {} too", labels(self.held.iter().filter(stays))));
        }
        Ok(confirmed)
    }
}

impl Confirmed {
    pub async fn read(&self, action: &Action<'_>, element: &Element) -> Result<Reading> {
        let Some(now) = look_around(action, element).await? else { return Ok(Reading::gone()) };
        let texts = display(&now);
        if self.showing.iter().all(|option| shows(&texts, option)) {
            return Ok(Reading { note: self.note.clone(), ..Reading::default() });
        }
        Ok(Reading::missed(format!("it shows {}, not {}", shown(action, &texts.join(" ")), labels(&self.showing))))
    }
}
