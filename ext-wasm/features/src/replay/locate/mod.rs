//! Waits for the one element that a target means.

mod seek;

use std::collections::HashMap;
use std::rc::Rc;

use futures::future::join_all;
use serde::Deserialize;
use tabroost_act::controls::Field;
use tabroost_chrome::debugger::is_document_gone;
use tabroost_page::page_functions;
use tabroost_page::snapshot::{Boxes, Elements, NodeId, Peers, Transparent, is_field};
use tabroost_page::tab::{Document, Page, Tab};
use tabroost_protocol::{Code, Problem, Result};

use super::step::Replayer;
use crate::steps::action::{Locators, Target};
use crate::steps::identity::{Candidate, Context, Doubt, Pointed, Wanted};

pub const PATIENCE_MS: f64 = 5000.0;
/// While a request of the run's is unanswered, or the page is loading.
pub(crate) const SLOW_MS: f64 = 30_000.0;
/// Two that fit may be the old and the new of a transition.
const AMBIGUITY_MS: f64 = 1000.0;
const RETRY_MS: f64 = 100.0;
const FRAME_MS: f64 = 2000.0;

pub struct Located {
    pub document: Rc<Document>,
    pub id: u32,
    pub role: String,
    /// What it holds, if it is a field and had no rivals.
    pub field: Option<Field>,
    /// It waits beside the page until the pointer is near.
    is_off_page: bool,
    /// As a command's `selector`.
    pub reference: String,
    pub repair: Option<String>,
    /// What leads to it now, if the run relocates and nothing but that needed repair.
    pub locators: Option<Locators>,
}

page_functions! {
    Collector;
    "survey" => Survey { selectors: Vec<String>, icon: String, wants_controls: bool } -> Pointed;
    "examine" => Examine {
        ids: Vec<NodeId>,
        wants_icons: bool,
        wants_rows: bool,
        wants_field: bool,
    } -> (Vec<Option<Examination>>, Transparent);
    "locatorsFor" => LocatorsFor { id: NodeId } -> Option<Locators>;
}

/// What the page adds to the mirror's facts about a candidate.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
struct Examination {
    icon: String,
    #[serde(default)]
    address: String,
    #[serde(default)]
    #[cfg_attr(feature = "typescript", ts(as = "Option<Boxes>", optional))]
    boxes: Boxes,
    visible: bool,
    #[serde(default)]
    off_page: bool,
    field: Option<Field>,
    ordinal: u32,
}

async fn survey(tab: &Tab, page: &Page, wanted: &Wanted) -> Result<Vec<Candidate>> {
    let selectors: Vec<_> = wanted.target.locators.rails().map(|(_, selector)| selector.to_owned()).collect();
    let icon = if wanted.is_by_text() { wanted.target.icon.as_str() } else { "" };
    let wants_controls = is_field(&wanted.target.role) || wanted.target.role == "button" && !selectors.is_empty();
    let in_document = async |(at, document): (usize, &Rc<Document>)| {
        let ask = || document.call(Survey { selectors: selectors.clone(), icon: icon.to_owned(), wants_controls });
        let pointed = if selectors.is_empty() && icon.is_empty() && !wants_controls {
            Pointed::default()
        } else if at == 0 {
            ask().await?
        } else {
            // A frame that hangs must not hold up the page around it.
            let Some(Ok(pointed)) = tab.ports.within(FRAME_MS, ask()).await else { return Ok(Vec::new()) };
            pointed
        };
        let found = wanted.candidates(&Elements::new(&document.mirror.borrow()), &pointed);
        let url = document.facts.borrow().url.clone();
        let frame = if at == 0 { "" } else { url.split(['?', '#']).next().unwrap_or_default() };
        Ok::<Vec<_>, Problem>(
            found.into_iter().map(|one| Candidate { frame: frame.to_owned(), document: at, ..one }).collect(),
        )
    };
    let all = tab.answer(async { Ok(join_all(page.documents.iter().enumerate().map(in_document)).await) }).await?;
    Ok(all.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

impl Replayer<'_> {
    async fn look(&self, tab: &Tab, wanted: &Wanted) -> Result<Result<Located, Doubt>> {
        let page = tab.read_unless_fresh(self.run.window.since()).await?;
        let all = survey(tab, &page, wanted).await?;
        let shortlist = wanted.shortlist(&all);
        if shortlist.is_empty() {
            return Ok(Err(wanted.missing(&all)));
        }
        let (mut examined, mut ordinals) = (Vec::new(), HashMap::new());
        for some in shortlist.chunk_by(|a, b| a.document == b.document) {
            let (document, ids) =
                (&page.documents[some[0].document], some.iter().map(|one| one.id).collect::<Vec<_>>());
            let wants_icons = wanted.target.name.as_deref() == Some("");
            let (wants_rows, wants_field) = (!wanted.target.row.is_empty(), is_field(&some[0].role));
            let (facts, transparent) = tab.ask(document, Examine { ids, wants_icons, wants_rows, wants_field }).await?;
            let mirror = document.mirror.borrow();
            let elements = Elements::new(&mirror);
            let peers = Peers::new(&elements, &transparent, some.iter().map(|one| one.place));
            for (one, facts) in some.iter().copied().zip(facts) {
                // A read in the meantime may have taken it out of the mirror, and nothing would be known around it.
                let is_usable = !one.is_hidden && mirror.lists(one.place);
                let Some(facts) = facts.filter(|facts| facts.visible && is_usable) else { continue };
                ordinals.insert((one.document, one.id), (facts.ordinal, facts.off_page, facts.field));
                examined.push((
                    one,
                    Context {
                        icon: facts.icon,
                        address: facts.address,
                        around: peers.surroundings(one.place, &facts.boxes),
                    },
                ));
            }
        }
        let chosen = match wanted.choose(&examined) {
            Ok(chosen) => chosen,
            Err(doubt) => return Ok(Err(doubt)),
        };
        let document = page.documents[chosen.document].clone();
        let (ordinal, is_off_page, field) = ordinals.remove(&(chosen.document, chosen.id)).unwrap_or_default();
        // If the element takes on another meaning from here on, its ref is refused.
        tab.view_of(&self.caller.client().id).saw(&page.root);
        let reference = format!("[ref=e{}]", tab.reference_to(&document, ordinal));
        let (target, repair) = (&wanted.target, wanted.repair(chosen));
        // Locators vouch for a small change of name and choose among twins, so those must stay the demonstration's.
        let has_only_moved = repair.is_some() && target.twins == 0 && wanted.is_unchanged(chosen);
        let locators = if self.run.relocates && has_only_moved {
            tab.ask(&document, LocatorsFor { id: chosen.id }).await?
        } else {
            None
        };
        Ok(Ok(Located {
            document,
            id: chosen.id,
            role: chosen.role.clone(),
            field,
            is_off_page,
            reference,
            repair,
            locators,
        }))
    }

    /// With no `patience`, it looks once.
    pub(super) async fn locate(&self, tab: &Tab, target: &Target, patience: f64) -> Result<Located> {
        let (wanted, started) = (Wanted::new(target, self.values, self.defaults), self.caller.now());
        let mut busy_at = started;
        loop {
            let looked = tab.ports.within(SLOW_MS, self.look(tab, &wanted)).await;
            let doubt = match looked
                .ok_or_else(|| Problem::new(Code::Timeout, "The page does not answer. Nothing was done."))?
            {
                Ok(Ok(located)) => return Ok(located),
                Ok(Err(doubt)) => doubt,
                Err(problem) if is_document_gone(&problem) => Doubt::Missing("is not on the page".to_owned()),
                Err(problem) => return Err(problem),
            };
            let (now, label) = (self.caller.now(), wanted.target.label());
            if patience > 0.0 && now < started + SLOW_MS && self.run.window.is_waiting(tab) {
                busy_at = now;
            }
            match doubt {
                Doubt::Ambiguous(count) if now - busy_at >= (if patience > 0.0 { AMBIGUITY_MS } else { 0.0 }) => {
                    let message = format!(
                        "{count} elements fit {label}, so nothing was done. Give the step's target a `row` or a `section`."
                    );
                    return Err(Problem::new(Code::Ambiguous, message));
                }
                Doubt::Missing(why) if now - busy_at >= patience => {
                    return Err(Problem::new(Code::NotFound, format!("The {label} {why}. Nothing was done.")));
                }
                _ => drop(tab.ports.within(SLOW_MS, tab.next_change(RETRY_MS)).await),
            }
        }
    }
}
