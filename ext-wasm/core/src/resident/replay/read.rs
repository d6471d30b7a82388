//! The steps that read. They see what the reading commands see, and fail rather than give a part of it.

use serde_json::Value;
use tabroost_protocol::commands::routines::RunRoutine;
use tabroost_protocol::{Code, Command, Problem, Result};

use super::act::APPROVAL_MS;
use super::locate::{Located, PATIENCE_MS, SLOW_MS};
use super::{Player, Status};
use crate::cdp::Fields;
use crate::content::markdown::{self, Style};
use crate::content::read::{self, Content, Wanted};
use crate::content::tables;
use crate::context::Cx;
use crate::resident::step::{Action, Target};
use crate::tab::{Reading, Tab};

fn partial(target: &Target, why: &str) -> Problem {
    Problem::new(Code::LimitExceeded, format!("The {} could be read only in part. {why}", target.label()))
}

impl Player<'_> {
    /// `action` is as the routine has it, with its parameters.
    pub(super) async fn read(&self, tab: &Tab, action: &Action, output: &str) -> Result<Status> {
        match action {
            Action::ReadText { target, .. } => self.read_text(tab, target, output).await,
            Action::ReadTable { target, .. } => self.read_table(tab, target, output).await,
            _ => Ok(Status::Skipped),
        }
    }

    async fn locate_at_rest(&self, tab: &Tab, target: &Target) -> Result<Located> {
        self.caller.settings().policy.check("browser_snapshot")?;
        // What is shown may still be the answer to an earlier question.
        tab.ports.within(SLOW_MS, tab.changed.until(|| (!self.marks.is_waiting(tab)).then_some(()))).await;
        self.locate(tab, target, PATIENCE_MS).await
    }

    async fn content(&self, tab: &Tab, target: &Target, located: Located, boxes: bool) -> Result<Content> {
        let cx = Cx::new(self.caller.clone(), RunRoutine::SPEC, Some(APPROVAL_MS)).enter(tab.id, false).await?;
        let page = tab.read(Reading::default()).await?;
        let content = read::part(&cx, &page, located.document, Some(located.id), Wanted { mark: None, boxes }).await?;
        if content.is_blank {
            let message = format!("The {} is hidden from view, or left the page.", target.label());
            return Err(Problem::new(Code::NotFound, message));
        }
        match content.gaps.first() {
            Some(gap) => Err(partial(target, gap.text("reason"))),
            None => Ok(content),
        }
    }

    async fn read_text(&self, tab: &Tab, target: &Target, output: &str) -> Result<Status> {
        let located = self.locate_at_rest(tab, target).await?;
        let text = match tab.ask::<Option<String>>(&located.document, "shownValueOf", json!([located.id])).await? {
            Some(value) => value,
            None => markdown::render(self.content(tab, target, located, false).await?.tree.root(), Style::Text),
        };
        self.outputs.borrow_mut().insert(output.to_owned(), text.into());
        Ok(Status::Passed)
    }

    async fn read_table(&self, tab: &Tab, target: &Target, output: &str) -> Result<Status> {
        let content = self.content(tab, target, self.locate_at_rest(tab, target).await?, true).await?;
        let table = tables::within(content.tree.root());
        let rows = table.rows();
        if rows.is_cut {
            return Err(partial(target, "It is too large. Have an earlier step filter it."));
        }
        let shown = table.row_nodes().len();
        if let Some(all) = rows.declared.filter(|all| *all > shown) {
            let advice = "Have an earlier step show them all, or use extract_table with `collect`.";
            return Err(partial(target, &format!("It shows {shown} of its {all} rows. {advice}")));
        }
        let (names, outputs) = (table.headings(&rows), &mut self.outputs.borrow_mut());
        outputs.insert(output.to_owned(), rows.rows.iter().map(|row| row.record(&names)).collect());
        if !rows.footer.is_empty() {
            let footer: Value = rows.footer.iter().map(|row| row.record(&names)).collect();
            outputs.insert(format!("{output}_footer"), footer);
        }
        Ok(Status::Passed)
    }
}
