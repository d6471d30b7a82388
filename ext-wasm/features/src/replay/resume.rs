//! Where a run starts: in a new tab, or where a failed one stopped, with what that had read.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use tabroost_act::background_tab::BackgroundTab;
use tabroost_call::context::Caller;
use tabroost_chrome::debugger::TabId;
use tabroost_protocol::{Problem, Result};

use super::Options;
use super::loops::Loop;
use crate::routine::Routine;
use crate::steps::action::Action;

/// Session storage holds 10 MB for all of the extension.
const MOST_BYTES: usize = 1 << 20;

/// It is kept in session storage, which is never on disk.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Progress {
    pub tabs: Vec<TabId>,
    pub are_own: bool,
    pub read: Map<String, Value>,
    pub unfinished: Option<Loop>,
    /// The last two were too large to keep.
    pub is_lost: bool,
}

fn key(routine: &Routine) -> String {
    format!("failed:{}", routine.name)
}

/// `None` after a run that cannot be resumed.
pub(super) fn note(caller: &Caller, routine: &Routine, progress: Option<Progress>) {
    let kept = progress.map(|progress| match json!(progress).to_string().len() > MOST_BYTES {
        true => Progress { read: Map::new(), unfinished: None, is_lost: true, ..progress },
        false => progress,
    });
    caller.ports().remember(&key(routine), json!(kept));
}

/// Also gives what closes the tabs, if they are the run's own.
pub(super) async fn start(
    caller: &Caller,
    routine: &Routine,
    options: Options,
) -> Result<(Progress, Option<BackgroundTab>)> {
    let (first, mut left) = (&routine.steps[options.from_step].action, Progress::default());
    if options.from_step > 0 {
        let key = key(routine);
        let stored = caller.browser().call("storage.session.get", json!([key])).await?;
        left = Progress::deserialize(&stored[&key]).unwrap_or_default();
    }
    left.unfinished.take_if(|unfinished| unfinished.step != options.from_step);
    if left.is_lost && matches!(first, Action::ForEach(_)) {
        let complaint =
            "is a loop whose items were too many to remember, so some would be done again. Run from step 0.";
        return Err(Problem::invalid("fromStep", complaint));
    }
    let is_open = match left.tabs.first() {
        Some(tab) => caller.browser().tab_info(*tab).await.is_ok(),
        None => false,
    };
    match options.tab {
        Some(tab) if left.tabs.contains(&tab) => Ok((left, None)),
        Some(tab) => caller.browser().tab_info(tab).await.map(|_| (Progress { tabs: vec![tab], ..left }, None)),
        None if is_open => {
            let own = left.are_own.then(|| BackgroundTab::take_over(caller, left.tabs[0]));
            own.iter().for_each(|own| left.tabs.iter().for_each(|id| own.include(*id)));
            Ok((left, own))
        }
        None if options.from_step == 0 || left.unfinished.is_some() || matches!(first, Action::Navigate { .. }) => {
            BackgroundTab::open(caller).await.map(|own| (Progress { tabs: vec![own.id], ..left }, Some(own)))
        }
        None => Err(Problem::invalid(
            "tabId",
            "is required with `fromStep`, as no failed run of this routine has left its tab open.",
        )),
    }
}
