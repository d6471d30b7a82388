//! A small picture of the page after each step. Where a secret could not surely be hidden, there is none.

use std::rc::Rc;

use serde_json::json;
use tabroost_act::screen_mask::{Medium, ScreenMask};
use tabroost_base::store::Write;
use tabroost_call::context::{Caller, Cx, TabCx};
use tabroost_chrome::debugger::TabId;
use tabroost_privacy::site_rules::Access;
use tabroost_privacy::vault::seen::Kind;
use tabroost_protocol::Command;
use tabroost_protocol::commands::screenshot::TakeScreenshot;

use super::{ActiveRecording, HOLDER, events};
use crate::recording::pictures::{self, Picture, STEP, VERSION};
use crate::recording::run::{Part, Step};
use crate::recording::secrets::may_begin_card_number;
use crate::steps::action::Action;

/// Each key of a text would otherwise cost a picture.
const CALM_MS: f64 = 150.0;
const SHOT_MS: f64 = 3000.0;
/// A shorter text is on any page by chance.
const TELLING_CHARS: usize = 6;
const MOST_REMEMBERED: usize = 50;

impl ActiveRecording {
    pub(super) fn want_picture(&self, tab: TabId) {
        if self.run.borrow().head.has_pictures {
            self.unpictured.set(Some(tab));
            self.changed.notify();
        }
    }

    pub(super) async fn keep_pictured(self: Rc<Self>) {
        let is_due = || (self.unpictured.get().is_some() || !self.is_recording()).then_some(());
        while self.is_recording() {
            self.changed.until(is_due).await;
            self.env.ports.runtime.sleep(CALM_MS).await;
            self.take_picture().await;
        }
    }

    /// Takes the one that is wanted, if any is.
    pub(super) async fn take_picture(&self) {
        let _alone = self.picturing.turn().await;
        if let Some(tab) = self.unpictured.take() {
            self.env.ports.within(SHOT_MS, self.picture(tab)).await;
        }
    }

    /// A field may show a secret in a form that is not known, such as a digit in each box.
    fn may_picture(&self, tab: TabId) -> bool {
        let (visit, run) = (self.visit_of(tab), self.run.borrow());
        let is_card = |step: &Step| matches!(&step.action, Action::Fill { value, .. } if may_begin_card_number(value));
        run.steps.iter().all(|step| !step.secret || step.visit != visit)
            && !run.steps.last().is_some_and(|step| is_card(step) || step.is_left_out)
            && !run.head.is_paused
            && self.is_recording()
    }

    async fn picture(&self, id: TabId) -> Option<()> {
        let (tab, last) = (self.env.tabs.get(id)?, self.last_step_in(id));
        let is_old = last.is_some_and(|at| self.run.borrow().steps[at].picture.is_some());
        if !self.may_picture(id) || tab.is_on_closed_site() || is_old && events::recent_step(self, id).is_none() {
            return None;
        }
        let cx = Cx::new(Caller::background(self.env.clone()), TakeScreenshot::SPEC, None);
        let cx = TabCx { cx, view: tab.view_of(HOLDER), tab };
        cx.settings().policy.check(TakeScreenshot::NAME).and(cx.check_all_frames(Access::ReadOnly)).ok()?;
        for (_, secret) in self.typed.borrow().iter() {
            cx.vault().seen.learn(Kind::Typed, secret);
        }
        let mask = ScreenMask::draw(&cx, Medium::Picture).await.ok()?;
        // With a clip, Chrome would resize the page that the person is working in.
        let shot = cx.send(tabroost_act::screenshot::call_for(Some(80), None, false)).await.ok()?.data;
        let text = mask.lift_if_it_held(&cx).await?;
        let data = cx.browser().call("shell.shrinkPicture", json!([shot])).await.ok()?.as_str()?.to_owned();
        if !self.may_picture(id) {
            return None;
        }
        let name = format!("{STEP}{}_{}", self.id, last.map_or(0, |at| at + 1));
        let picture = Picture { version: VERSION, sites: pictures::sites_of(&cx.tab), data };
        self.env.ports.store.write(vec![Write::put(pictures::key(&name), &picture)]).await.ok()?;
        let pictured = &mut self.pictured.borrow_mut();
        pictured.retain(|(known, _)| *known != name);
        let excess = pictured.len().saturating_sub(MOST_REMEMBERED);
        pictured.drain(..excess);
        pictured.push((name.clone(), text));
        self.assign_picture(last, name);
        Some(())
    }

    /// Steps that came too fast for pictures of their own share it, if they were on the same page.
    fn assign_picture(&self, last: Option<usize>, name: String) {
        let run = &mut self.run.borrow_mut();
        let Some(last) = last else {
            run.head.picture = Some(name);
            return self.touch(Part::Visit(0));
        };
        let (visit, has_stayed) = (run.steps[last].visit, run.steps[last].effects.url.is_none());
        for (at, step) in run.steps[..=last].iter_mut().enumerate().rev() {
            if at < last && (step.picture.is_some() || step.visit != visit || !has_stayed) {
                break;
            }
            step.picture = Some(name.clone()).filter(|_| !step.is_left_out);
            self.touch(Part::Step(at));
        }
    }

    /// A page may show a text before it is known as a secret, as a code that the person then types.
    pub(super) fn withdraw_pictures_of(&self, secret: &str) {
        let shows = |(_, text): &mut (String, String)| secret.len() >= TELLING_CHARS && text.contains(secret);
        let names: Vec<_> = self.pictured.borrow_mut().extract_if(.., shows).map(|(name, _)| name).collect();
        if !names.is_empty() {
            let (store, writes) =
                (self.env.ports.store.clone(), names.iter().map(|it| Write::Delete(pictures::key(it))).collect());
            self.env.ports.spawn(async move { drop(store.write(writes).await) });
        }
    }
}
