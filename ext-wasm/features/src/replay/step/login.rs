//! A run that meets a login page says so, and in a tab that is in view waits for the person.

use std::cell::{Cell, RefCell};

use futures::future::{Either, select};
use tabroost_act::login_wall::{self, LoginSigns, LoginWall, is_login_address};
use tabroost_page::page_functions;
use tabroost_page::snapshot::{Flags, Item};
use tabroost_page::tab::{Page, ReadOptions, Tab};
use tabroost_privacy::secret_fields::is_secret_name;
use tabroost_protocol::commands::outcomes::RequestHandover;
use tabroost_protocol::replies::{Handover, HandoverStatus};
use tabroost_protocol::{Code, Invoke, Problem, Result};

use super::{Replayer, StepStatus};
use crate::recording::run::is_write;
use crate::routine::Step;
use crate::steps::action::Action;
use crate::steps::template::Values;
use crate::steps::wording::host_of;

const LOGIN_MS: u32 = 600_000;
const READ_MS: f64 = 3000.0;
const POLL_MS: f64 = 300.0;
/// A form with more text fields than this does something else with a password.
const MOST_FIELDS: usize = 3;

page_functions! {
    Collector;
    "isHeadless" => IsHeadless {} -> bool;
}

/// A step, with the run's values and the demonstration's.
type Done = (Step, Values, Values);

#[derive(Default)]
pub struct Logins {
    /// The steps since the last address, for as long as none of them has written. They can be done again.
    trail: RefCell<Vec<Done>>,
    /// The routine has typed a password itself, so a login page is the answer to that.
    pub is_own: Cell<bool>,
}

fn count(page: &Page, test: impl Fn(&Item) -> bool) -> usize {
    let mut count = 0;
    page.root.walk(&mut |item, _| count += usize::from(test(item)));
    count
}

/// In any language, a page that wants one password and little else is a login page.
fn is_wall(tab: &Tab, page: &Page) -> bool {
    let (items, is_empty) = (&page.root.children, |item: &Item| !item.flags.has(Flags::FILLED));
    let fields = count(page, |item| item.role == "textbox");
    let is_short_form = count(page, Item::is_password) == 1 && fields <= MOST_FIELDS;
    let signs = LoginSigns::of(items);
    login_wall::on_page(tab, page, items).is_some_and(|wall| wall != LoginWall::Captcha)
        || signs.asks_to_log_in
        || is_short_form && count(page, |item| item.is_password() && is_empty(item)) == 1
        || is_login_address(page.url()) && (1..=MOST_FIELDS).contains(&fields)
}

async fn read(tab: &Tab) -> Option<Page> {
    tab.ports.within(READ_MS, tab.answer_if_staying(tab.read(ReadOptions::default()))).await?.ok()?
}

/// Past the password, and past a code that may follow it.
async fn until_logged_in(tab: &Tab, host: Option<String>) {
    loop {
        tab.ports.runtime.sleep(POLL_MS).await;
        let Some(page) = read(tab).await.filter(|page| page.documents[0].facts.borrow().ready_state != "loading")
        else {
            continue;
        };
        let asks_for_secret = |item: &Item| {
            item.role == "textbox"
                && (item.is_password() || is_secret_name(&item.name) || item.name.to_lowercase().contains("code"))
        };
        let is_asking =
            count(&page, asks_for_secret) > 0 && count(&page, |item| item.role == "textbox") <= 2 * MOST_FIELDS;
        let is_back = host.is_none() || host_of(page.url()) == host;
        if is_back && !is_asking && !is_login_address(page.url()) && !is_wall(tab, &page) {
            return;
        }
    }
}

impl Replayer<'_> {
    fn has_written(&self, tab: &Tab) -> bool {
        self.has_write_with(tab, |_| true)
    }

    /// The server took a write for a logged-in person's, and found fault with what it held.
    fn was_refused_as_wrong(&self, tab: &Tab) -> bool {
        self.has_write_with(tab, |status| matches!(status, 409 | 422))
    }

    fn has_write_with(&self, tab: &Tab, has_status: impl Fn(u32) -> bool) -> bool {
        let (capture, since) = (tab.capture.borrow(), self.run.window.since());
        self.acted.get()
            && capture.requests.iter().any(|request| {
                request.stamp.at >= since
                    && request.stamp.caused
                    && is_write(&request.method)
                    && has_status(request.status())
            })
    }

    /// A browser without a window has a front tab too, which counts only if the caller chose it.
    async fn is_in_view(&self, tab: &Tab, page: &Page) -> bool {
        self.caller.browser().tab_info(tab.id).await.is_ok_and(|info| info.active)
            && (self.run.own_tab.is_none() || tab.ask(&page.documents[0], IsHeadless {}).await.is_ok_and(|is| !is))
    }

    /// Call when a step has passed.
    pub(super) fn extend_trail(&self, tab: &Tab, step: &Step) {
        let (trail, starts) =
            (&mut *self.run.logins.trail.borrow_mut(), matches!(step.action, Action::Navigate { .. }));
        let is_final = !starts && (self.has_written(tab) || !step.expect.shows.is_empty() || step.expect.opens_tab);
        let is_foreign = matches!(step.action, Action::Evaluate { .. } | Action::Handover { .. });
        if starts || is_final || is_foreign || trail.len() > 200 {
            trail.clear();
        }
        if starts || !trail.is_empty() {
            trail.push((step.clone(), self.values.clone(), self.defaults.clone()));
        }
        if starts || is_final {
            self.run.logins.is_own.set(false);
        }
    }

    /// For a step that has failed with `problem`.
    pub(super) async fn past_login(
        &self,
        tab: &Tab,
        step: &Step,
        next: Option<&Step>,
        problem: Problem,
    ) -> Result<(StepStatus, Option<String>)> {
        let may_be_wall =
            matches!(problem.code, Code::NotFound | Code::Rejected | Code::NotActionable | Code::Ambiguous);
        let is_own = self.run.logins.is_own.get() || step.expect.host.is_some() || self.was_refused_as_wrong(tab);
        let page = if may_be_wall && !is_own { read(tab).await } else { None };
        let Some(page) = page.filter(|page| is_wall(tab, page)) else { return Err(problem) };
        let logged_out = |advice: &str| {
            let place = host_of(page.url()).unwrap_or_default();
            let message = format!("You are logged out: {place} shows its login page. {advice} ({})", problem.message);
            Problem::new(Code::PermissionDenied, message)
        };
        // A write that may have landed is never sent again.
        if self.has_written(tab) {
            return Err(logged_out("Log in, see whether the step was done, and run the routine again if it was not."));
        }
        if !self.is_in_view(tab, &page).await {
            return Err(logged_out("Log in there, then run the routine again."));
        }
        let trail = self.run.logins.trail.take();
        let start = trail.first().and_then(|(step, values, _)| match &step.action {
            Action::Navigate { url } => host_of(&crate::steps::template::fill(url, values)),
            _ => None,
        });
        let reason = "Please log in. The routine then goes on by itself.".to_owned();
        let asked = self.caller.run(RequestHandover { reason, until: None }.within(LOGIN_MS).in_tab(tab.id));
        if let Either::Left((answer, _)) = select(asked, Box::pin(until_logged_in(tab, start))).await
            && !answer.and_then(|output| output.read::<Handover>()).is_ok_and(|it| it.status != HandoverStatus::Waiting)
        {
            return Err(logged_out("Nobody logged in while the run waited. Log in there, then run the routine again."));
        }
        // A login need not lead back to where the run was.
        for (earlier, values, defaults) in &trail {
            let again = Replayer::new(self.caller, self.run, values, defaults);
            again.step(earlier, Some(step)).await?;
        }
        self.run.logins.trail.replace(trail);
        self.step(step, next).await
    }
}
