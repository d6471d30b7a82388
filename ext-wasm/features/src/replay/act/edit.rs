//! The `edit` step: changes a part of a field's text, or gives an editor a formatted one.

use serde::Deserialize;
use tabroost_act::controls::compare::{self, Likeness};
use tabroost_act::controls::{EditorKind, Field, InspectField, Kind};
use tabroost_act::settle;
use tabroost_base::text::{collapse, quoted};
use tabroost_page::page_functions;
use tabroost_page::snapshot::NodeId;
use tabroost_page::tab::Tab;
use tabroost_protocol::commands::interaction::{PressKey, Type};
use tabroost_protocol::{Code, Invoke, Problem, Result};

use super::value::check_room;
use crate::replay::locate::Located;
use crate::replay::step::Replayer;
use crate::steps::action::Place;

#[derive(Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
struct Markups {
    held: String,
    wanted: String,
}

page_functions! {
    Collector;
    /// `from` and `to` count UTF-16 units, and are for a text area. False if an editor does not show `text` just once.
    "selectPart" => SelectPart { id: NodeId, from: usize, to: usize, text: String, at_start: bool } -> bool;
    "pasteMarkup" => PasteMarkup { id: NodeId, markup: String } -> bool;
    "compareMarkup" => CompareMarkup { id: NodeId, markup: String } -> Option<Markups>;
}

pub(super) struct Edit<'a> {
    pub replayer: &'a Replayer<'a>,
    pub tab: &'a Tab,
    pub located: &'a Located,
    pub label: String,
    pub at: Place,
    pub replacing: &'a str,
    pub value: &'a str,
}

impl Edit<'_> {
    fn refusal(&self, why: &str) -> Problem {
        Problem::new(Code::Rejected, format!("The {} {why}.", self.label))
    }

    async fn field(&self) -> Result<Field> {
        let field = self.tab.ask(&self.located.document, InspectField { id: self.located.id }).await?;
        field.ok_or_else(|| Problem::new(Code::StaleRef, format!("The {} left the page.", self.label)))
    }

    async fn type_text(&self, text: &str, clear_first: bool) -> Result<()> {
        let call =
            Type { text: text.to_owned(), clear_first, ..Type::defaults() }.with("selector", &self.located.reference);
        self.replayer.caller.run(call.in_tab(self.tab.id).unobserved()).await.map(drop)
    }

    async fn press(&self, key: &str) -> Result<()> {
        let call = PressKey { key: key.to_owned(), ..PressKey::defaults() }.with("selector", &self.located.reference);
        self.replayer.caller.run(call.in_tab(self.tab.id).unobserved()).await.map(drop)
    }

    /// Runs a page function as an action, and waits for what it sets off.
    async fn in_page(&self, work: impl AsyncFnOnce() -> Result<bool>) -> Result<bool> {
        let cx = self.replayer.enter_to(self.tab, &self.located.document, "browser_type").await?;
        let (_turn, action) = (cx.tab.input.turn().await, settle::Action::new(&cx));
        action.page().await?;
        action.sending();
        let is_done = work().await?;
        action.settle().await.map(|_| is_done)
    }

    /// Where in `held` the value goes.
    fn span(&self, held: &str) -> Result<(usize, usize)> {
        let mut found = held.match_indices(self.replacing).map(|(at, part)| (at, at + part.len()));
        match self.at {
            Place::Start => Ok((0, 0)),
            Place::End => Ok((held.len(), held.len())),
            Place::Instead if self.replacing.is_empty() => Ok((0, held.len())),
            Place::Instead => match (found.next(), found.next()) {
                (Some(only), None) => Ok(only),
                (first, _) => {
                    let how = if first.is_some() { "more than once" } else { "nowhere" };
                    Err(self.refusal(&format!("holds {} {how}, so nothing was changed", quoted(self.replacing, 80))))
                }
            },
        }
    }

    async fn select(&self, held: &str, (from, to): (usize, usize)) -> Result<()> {
        let units = |end: usize| held[..end].encode_utf16().count();
        let (id, text, at_start) = (self.located.id, held[from..to].to_owned(), self.at == Place::Start);
        let part = SelectPart { id, from: units(from), to: units(to), text, at_start };
        let is_selected = self.in_page(async || self.tab.ask(&self.located.document, part).await).await?;
        is_selected
            .then_some(())
            .ok_or_else(|| self.refusal("does not show the place of the edit, so nothing was changed"))
    }

    pub async fn plain(&self) -> Result<()> {
        let field = self.field().await?;
        if field.secret {
            return Err(self.refusal("is for a secret, of which no part can be edited. Use a `fill` step"));
        }
        let held = field.editor.as_ref().map_or(&field.value, |editor| &editor.text);
        // It may draw only the lines in view, and knows its own ends.
        if let Some(editor) = field.editor.as_ref().filter(|editor| editor.kind != EditorKind::Rich) {
            match (self.at, editor.is_apple) {
                (Place::Start, is_apple) => self.press(if is_apple { "Meta+ArrowUp" } else { "Control+Home" }).await?,
                (Place::End, is_apple) => self.press(if is_apple { "Meta+ArrowDown" } else { "Control+End" }).await?,
                _ if self.replacing.is_empty() => return self.type_text(self.value, true).await,
                _ if editor.kind == EditorKind::Code => self.select(held, self.span(held)?).await?,
                _ => {
                    return Err(self.refusal("draws its own text, of which no part can be selected. Use a `fill` step"));
                }
            }
            return if self.value.is_empty() && self.at == Place::Instead {
                self.press("Backspace").await
            } else {
                self.type_text(self.value, false).await
            };
        }
        let (from, to) = self.span(held)?;
        let whole = [&held[..from], self.value, &held[to..]].concat();
        check_room(&field, &self.label, &whole)?;
        if field.kind != Kind::Lines || (from, to) == (0, held.len()) {
            return self.type_text(&whole, true).await;
        }
        self.select(held, (from, to)).await?;
        match self.value {
            "" if from < to => self.press("Backspace").await?,
            value => self.type_text(value, false).await?,
        }
        let now = self.field().await?;
        let now = now.editor.map_or(now.value, |editor| editor.text);
        if collapse(&now) == collapse(&whole) || compare::prose(&whole, &now) != Likeness::Different {
            return Ok(());
        }
        let [now, whole] = compare::from_difference(&now, &whole);
        Err(self.refusal(&format!(
            "did not take the edit: it holds {}, not {}",
            quoted(&now, 200),
            quoted(&whole, 200)
        )))
    }

    async fn markups(&self, markup: &str) -> Result<Markups> {
        let asked = CompareMarkup { id: self.located.id, markup: markup.to_owned() };
        self.tab.ask(&self.located.document, asked).await?.ok_or_else(|| self.refusal("left the page"))
    }

    pub async fn formatted(&self) -> Result<()> {
        let field = self.field().await?;
        let Some(editor) = field.editor.filter(|editor| editor.kind == EditorKind::Rich) else {
            return Err(self.refusal("takes no formatting, so nothing was changed"));
        };
        let before = self.markups(self.replacing).await?;
        if !self.replacing.is_empty() && before.held != before.wanted {
            return Err(self.refusal("holds another text than the one that the edit is for, so nothing was changed"));
        }
        let mut added = self.value;
        let whole = match self.at {
            Place::Instead => {
                self.type_text("", true).await?;
                self.value.to_owned()
            }
            Place::Start => self.select("", (0, 0)).await.map(|()| format!("{added}{}", before.held))?,
            Place::End => {
                self.select("", (0, 0)).await?;
                if let Some(line) = added.strip_prefix('\n').filter(|_| !editor.text.is_empty()) {
                    self.press("Enter").await?;
                    added = line;
                }
                format!("{}{}", before.held, self.value)
            }
        };
        let paste = PasteMarkup { id: self.located.id, markup: added.to_owned() };
        self.in_page(async || self.tab.ask(&self.located.document, paste).await).await?;
        let Markups { held, wanted } = self.markups(&whole).await?;
        let lines = |text: &str| text.lines().filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n");
        if lines(&held) == lines(&wanted) {
            return Ok(());
        }
        let [held, wanted] = compare::from_difference(&held, &wanted);
        Err(self.refusal(&format!(
            "did not take the formatted text: it holds {}, not {}",
            quoted(&held, 200),
            quoted(&wanted, 200)
        )))
    }
}
