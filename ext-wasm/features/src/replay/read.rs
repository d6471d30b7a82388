//! The steps that read. They see what the reading commands see, and fail rather than give a part of it.

use serde_json::Value;
use tabroost_act::locate::by_selector;
use tabroost_base::json::Fields;
use tabroost_base::text::quoted;
use tabroost_call::context::{Cx, TabCx};
use tabroost_page::scripts::ShownValueOf;
use tabroost_page::tab::{Document, ReadOptions, Tab};
use tabroost_protocol::commands::routines::RunRoutine;
use tabroost_protocol::commands::snapshot::Snapshot;
use tabroost_protocol::secrets::first_placeholder;
use tabroost_protocol::{Code, Command, Problem, Result};

use super::StepStatus;
use super::locate::{Located, PATIENCE_MS};
use super::step::Replayer;
use crate::content::collect::{Collector, Look};
use crate::content::read::{Content, Wanted};
use crate::content::{markdown, read, tables};
use crate::steps::action::{Action, Target};
use crate::steps::template;

/// Long enough to scroll through a virtual list of some thousand rows.
const READ_MS: u32 = 300_000;

fn partial(target: &Target, why: &str) -> Problem {
    Problem::new(Code::LimitExceeded, format!("The {} could be read only in part. {why}", target.label()))
}

fn check_whole(target: &Target, content: &Content) -> Result<()> {
    if content.is_blank {
        let message = format!("The {} is hidden from view, or left the page.", target.label());
        return Err(Problem::new(Code::NotFound, message));
    }
    content.gaps.first().map_or(Ok(()), |gap| Err(partial(target, gap.text("reason"))))
}

impl Replayer<'_> {
    /// `action` is as the routine has it, with its parameters.
    pub(super) async fn read(&self, tab: &Tab, action: &Action, output: &str) -> Result<StepStatus> {
        match action {
            Action::ReadText { target, .. } => self.read_text(tab, target, output).await,
            Action::ReadTable { target, .. } => self.read_table(tab, target, output).await,
            Action::Copy { target, between, is_private, .. } => {
                self.copy(tab, target, between, *is_private, output).await
            }
            _ => Ok(StepStatus::Skipped),
        }
    }

    async fn locate_at_rest(&self, tab: &Tab, target: &Target) -> Result<Located> {
        self.caller.settings().policy.check(Snapshot::SPEC.name)?;
        // What is shown may still be the answer to an earlier question.
        self.rest(tab).await;
        self.locate(tab, target, PATIENCE_MS).await
    }

    /// For input that no command sends. The caller's policy for `command`, which is the nearest, holds for it too.
    pub(super) async fn enter_to(&self, tab: &Tab, document: &Document, command: &str) -> Result<TabCx> {
        self.caller.settings().policy.check(command)?;
        let cx = self.enter(tab).await?;
        cx.check_write_to(&tab.url())?;
        cx.check_frame(&document.frame).map(|()| cx)
    }

    pub(super) async fn enter(&self, tab: &Tab) -> Result<TabCx> {
        Cx::new(self.caller.clone(), RunRoutine::SPEC, Some(READ_MS)).enter(tab.id, false).await
    }

    async fn read_text(&self, tab: &Tab, target: &Target, output: &str) -> Result<StepStatus> {
        let text = self.text_of(tab, target).await?;
        self.outputs.borrow_mut().insert(output.to_owned(), text.into());
        Ok(StepStatus::Passed)
    }

    async fn copy(
        &self,
        tab: &Tab,
        target: &Target,
        between: &Option<[String; 2]>,
        is_private: bool,
        output: &str,
    ) -> Result<StepStatus> {
        let whole = self.text_of(tab, target).await?;
        let [before, after] = between.clone().unwrap_or_default().map(|text| template::fill(&text, self.values));
        let rest = whole.split_once(&before).filter(|_| before.is_empty() || whole.matches(&before).count() == 1);
        let part =
            rest.and_then(|(_, rest)| if after.is_empty() { Some(rest) } else { Some(rest.split_once(&after)?.0) });
        let Some(text) = part.map(str::trim).filter(|text| !text.is_empty()) else {
            let place =
                between.as_ref().map(|_| format!(" between {} and {}", quoted(&before, 40), quoted(&after, 40)));
            let message = format!(
                "The {} has no one text to copy{}. Nothing was done.",
                target.label(),
                place.unwrap_or_default()
            );
            return Err(Problem::new(Code::NotFound, message));
        };
        // Typing would fill in a stored secret that a page only names.
        if first_placeholder(text).is_some() {
            return Err(Problem::new(
                Code::PolicyDenied,
                format!("The {} names a stored secret, so it was not copied.", target.label()),
            ));
        }
        if is_private {
            self.run.private.borrow_mut().insert(output.to_owned(), text.to_owned());
        } else {
            self.outputs.borrow_mut().insert(output.to_owned(), text.into());
        }
        Ok(StepStatus::Passed)
    }

    async fn text_of(&self, tab: &Tab, target: &Target) -> Result<String> {
        let located = self.locate_at_rest(tab, target).await?;
        let text = match tab.ask(&located.document, ShownValueOf { id: located.id }).await? {
            Some(value) => value,
            None => {
                let (cx, page) = (self.enter(tab).await?, tab.read(ReadOptions::default()).await?);
                let content = read::part(&cx, &page, located.document, Some(located.id), Wanted::default()).await?;
                check_whole(target, &content)?;
                markdown::as_value(content.tree.root())
            }
        };
        Ok(text)
    }

    async fn read_table(&self, tab: &Tab, target: &Target, output: &str) -> Result<StepStatus> {
        let element = by_selector(self.locate_at_rest(tab, target).await?.reference);
        let cx = self.enter(tab).await?;
        let look = Look::at(&cx, &element).await?;
        check_whole(target, &look.content)?;
        let mut rows = look.rows.clone();
        if !rows.is_cut && look.may_hide_rows(&cx).await? {
            let mut collector = Collector::new(&cx, element, look.clone());
            collector.turns_pages = false;
            if !collector.run(usize::MAX).await {
                let why = collector.gaps.first().map_or("", |gap| gap.text("reason"));
                return Err(partial(target, &format!("{why} Have an earlier step filter it, or show it on one page.")));
            }
            rows = collector.stitch.all;
        }
        if rows.is_cut {
            return Err(partial(target, "It is too large. Have an earlier step filter it."));
        }
        let (names, outputs) =
            (tables::within(look.content.tree.root()).headings(&rows), &mut self.outputs.borrow_mut());
        outputs.insert(output.to_owned(), rows.rows.iter().map(|row| row.record(&names)).collect());
        if !rows.footer.is_empty() {
            let footer: Value = rows.footer.iter().map(|row| row.record(&names)).collect();
            outputs.insert(format!("{output}_footer"), footer);
        }
        Ok(StepStatus::Passed)
    }
}
