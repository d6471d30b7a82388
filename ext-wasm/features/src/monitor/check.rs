//! One check: read until the outcome is certain, then store it whole.

use std::rc::Rc;

use futures::FutureExt;
use tabroost_protocol::{Code, Problem, Result};

use super::alerts::Alert;
use super::condition::State;
use super::entries::Entry;
use super::health::Health;
use super::history::{Snapshot, StoredBaseline};
use super::news::News;
use super::reads::{Failure, Reads};
use super::{Monitor, Monitors, alerts, archive, content, entries, history, picture, timetable};
use crate::channel;

/// Unhealthy checks in a row that raise an alert.
pub(super) const FAILURES_TO_ALERT: u32 = 3;
const THROTTLED: &str = "The site answered HTTP 429 or 503, and asks for fewer requests.";

/// What a check found. `monitor` has its counters and state brought up to date.
pub(super) struct Outcome {
    pub monitor: Monitor,
    pub snapshot: Snapshot,
    /// A new baseline.
    pub usual: Option<StoredBaseline>,
    pub news: Vec<News>,
}

/// The first look at a page, which learns its noise. A page that is not healthy is refused.
pub(super) async fn take_baseline(monitors: &Rc<Monitors>, monitor: Monitor) -> Result<Outcome> {
    learn_anew(monitors, monitor).await.map_err(|failure| match failure {
        Failure::Throttled(_) => Problem::new(
            Code::NavigationFailed,
            format!("There is no page to take as the baseline. {THROTTLED} Try later."),
        ),
        Failure::Failed(problem) => problem,
        Failure::Unhealthy(Health::Missing, why) => Problem::new(
            Code::NotFound,
            format!("{why} Check it with browser_snapshot, or pass `wait` if it is yet to come."),
        ),
        Failure::Unhealthy(_, why) => {
            Problem::new(Code::NavigationFailed, format!("There is no page to take as the baseline. {why}"))
        }
    })
}

async fn learn_anew(monitors: &Rc<Monitors>, monitor: Monitor) -> Result<Outcome, Failure> {
    let (last_change_at, may_be_absent) = (monitors.env.ports.now(), monitor.settings.waits());
    let monitor =
        Monitor { last_change_at, may_be_absent, needs_baseline: false, condition: State::default(), ..monitor };
    learn(monitors, monitor).boxed_local().await
}

async fn learn(monitors: &Rc<Monitors>, monitor: Monitor) -> Result<Outcome, Failure> {
    let monitor = Monitor { noise: Default::default(), renders_late: false, is_file: false, ..monitor };
    let mut reads = Reads::begin(monitors, &monitor, false).await?;
    while !reads.comparison().knows_the_page() && reads.add(None).await? {}
    let followed = reads.choose_number()?;
    let (condition, _) = reads.judge(reads.last(), monitor.condition, 0.0, followed.as_ref());
    let mut comparison = reads.comparison();
    let (mut usual, is_waiting) = (reads.baseline(&mut comparison, Vec::new()), reads.signs.is_absent());
    if usual.baseline.is_all_noise() && monitor.settings.when.is_none() {
        let complaint =
            "leads only to what differs on every load, so no change could be told. Watch another part, or set `when`.";
        return Err(
            Problem::invalid(if monitor.settings.selector.is_some() { "selector" } else { "url" }, complaint).into()
        );
    }
    entries::remember(&mut usual.seen, reads.findings.iter().flat_map(|found| &found.entries).map(|entry| entry.key));
    let snapshot = Snapshot { value: condition.value, is_baseline: true, ..reads.snapshot() };
    let monitor =
        Monitor { noise: comparison.noise, condition, followed, may_be_absent: is_waiting, ..reads.healthy() };
    Ok(Outcome { monitor, snapshot, usual: Some(usual), news: Vec::new() })
}

/// A baseline of the first format is compared in its own way, so that no change is lost, and is then taken anew.
async fn compare_and_renew(
    monitors: &Rc<Monitors>,
    monitor: &Monitor,
    usual: StoredBaseline,
) -> Result<Outcome, Failure> {
    let is_plain = usual.is_plain;
    let compared = compare(monitors, monitor, usual).boxed_local().await?;
    if !is_plain {
        return Ok(compared);
    }
    Ok(match learn(monitors, compared.monitor.clone()).boxed_local().await {
        Ok(Outcome { monitor, usual, .. }) => {
            Outcome { monitor: Monitor { condition: compared.monitor.condition, ..monitor }, usual, ..compared }
        }
        Err(_) => compared,
    })
}

async fn compare(monitors: &Rc<Monitors>, monitor: &Monitor, mut usual: StoredBaseline) -> Result<Outcome, Failure> {
    let mut reads = Reads::begin(monitors, monitor, usual.is_plain).await?;
    let mut was_completed = false;
    let (mut comparison, change, percent) = loop {
        let is_last = !reads.add(Some(&usual)).await?;
        was_completed |= usual.is_plain && content::complete(&mut usual.baseline.reading.lines, &reads.all[0].lines);
        let mut comparison = reads.comparison();
        let change = comparison.change_from(&usual.baseline);
        let size = usual.baseline.reading.lines.len().max(change.additions()).max(1);
        let percent = 100.0 * change.additions().max(change.removals()) as f64 / size as f64;
        // A condition can turn on something that counts as noise, and needs its own second read.
        let (state, reason) = reads.judge(0, monitor.condition, percent, reads.number(0)?);
        let is_turning = reason.is_some() || state.holds != monitor.condition.holds || !reads.fresh(&usual).is_empty();
        if is_last || change.is_settled && (!is_turning || reads.all.len() > 1) {
            break (comparison, change, percent);
        }
    };

    let judge = |at| Ok(reads.judge(at, monitor.condition, percent, reads.number(at)?));
    let verdicts = (0..reads.all.len()).map(judge).collect::<Result<Vec<_>, Failure>>()?;
    let (last, reason) = verdicts[reads.last()].clone();
    let is_agreed =
        verdicts.iter().all(|(state, other)| state.holds == last.holds && other.is_some() == reason.is_some());
    let (condition, reason) = if is_agreed { (last, reason) } else { (monitor.condition, None) };
    let followed = reads.number(reads.last())?.filter(|_| is_agreed).or(monitor.followed.as_ref()).cloned();

    let mut snapshot = Snapshot { value: condition.value, ..reads.snapshot() };
    let mut after = Monitor { condition, followed, ..reads.healthy() };
    let fresh = reads.fresh(&usual);
    let news = reason.map(|reason| News::of_page(reason, &after)).into_iter().chain(News::of_entries(&fresh)).collect();
    let mut new_usual = None;
    if !change.is_empty() {
        let diff = picture::summed_up(&comparison.render(&usual.baseline, &change));
        let count = |sign| diff.lines().filter(|line| line.starts_with(sign)).count();
        (snapshot.changed, snapshot.additions, snapshot.removals) = (true, count('+'), count('-'));
        (snapshot.unchanged, snapshot.diff) = (snapshot.unchanged.saturating_sub(snapshot.additions), diff);
        if let Some(shot) = &reads.findings[reads.last()].shot {
            let added = change.added().map(|at| reads.all[reads.last()].lines[at].as_str());
            snapshot.picture_id = picture::keep_marked(&monitor.caller(monitors), shot, added).await;
        }
        (after.change_count, after.last_change_at) = (after.change_count + 1, snapshot.at);
        new_usual =
            Some(StoredBaseline { is_plain: usual.is_plain, ..reads.baseline(&mut comparison, usual.seen.clone()) });
    }
    after.noise = comparison.noise;
    let mut new_usual = new_usual.or_else(|| (was_completed || !fresh.is_empty()).then(|| usual.clone()));
    if let Some(new) = &mut new_usual {
        // One that only the last read has is still to be told of.
        let is_told = |entry: &&Entry| usual.seen.contains(&entry.key) || fresh.iter().any(|it| it.key == entry.key);
        entries::remember(
            &mut new.seen,
            reads.findings[reads.last()].entries.iter().filter(is_told).map(|entry| entry.key),
        );
    }
    Ok(Outcome { monitor: after, snapshot, usual: new_usual, news })
}

fn unhealthy(monitor: &Monitor, failure: Failure, now: f64) -> Outcome {
    let (throttles, held_until) =
        if let Failure::Throttled(until) = failure { (monitor.throttles + 1, until) } else { (0, 0.0) };
    let (health, why) = match failure {
        Failure::Throttled(_) => (Health::Error, format!("{THROTTLED} It is checked less often until that ends.")),
        Failure::Unhealthy(health, why) => (health, why),
        Failure::Failed(problem) => (Health::Error, problem.into_message()),
    };
    let failures = monitor.failures + 1;
    let reason = format!("{failures} checks in a row failed ({}): {why}", health.name());
    let news = (failures == FAILURES_TO_ALERT).then(|| News { reason, ..News::default() }).into_iter().collect();
    let snapshot = Snapshot { health, error: Some(why.clone()), ..Snapshot::of(monitor, now) };
    Outcome {
        monitor: Monitor { health, failures, throttles, held_until, last_error: Some(why), ..monitor.clone() },
        snapshot,
        usual: None,
        news,
    }
}

/// Checks a monitor now, whatever its status.
pub async fn check(monitors: &Rc<Monitors>, id: &str) -> Result<(Monitor, Snapshot)> {
    let queue = monitors.checking.borrow_mut().entry(id.to_owned()).or_default().clone();
    let _alone = queue.turn().await;
    let store = &*monitors.env.ports.store;
    let monitor = history::monitor(store, id).await?;
    let began = monitors.env.ports.now();
    let outcome = async {
        match monitor.needs_baseline {
            true => learn_anew(monitors, monitor.clone()).await,
            false => compare_and_renew(monitors, &monitor, history::usual(store, id).await?).await,
        }
    };
    let outcome = outcome.await.unwrap_or_else(|failure| unhealthy(&monitor, failure, monitors.env.ports.now()));

    let _writing = monitors.writing.turn().await;
    // It may have been paused, changed or deleted meanwhile.
    let current = history::monitor(store, id).await?;
    if !current.settings.reads_as(&monitor.settings) || current.settings.when != monitor.settings.when {
        return Err(Problem::new(Code::Cancelled, "The monitor was updated during the check. Check again."));
    }
    let Monitor { settings, policy, status, stopped_at, .. } = current;
    commit(
        monitors,
        Outcome { monitor: Monitor { settings, policy, status, stopped_at, ..outcome.monitor }, ..outcome },
        began,
    )
    .await
}

/// The baseline moves on only together with the alert. If the store fails, the next check finds the same change.
pub(super) async fn commit(
    monitors: &Rc<Monitors>,
    Outcome { mut monitor, mut snapshot, usual, news }: Outcome,
    began: f64,
) -> Result<(Monitor, Snapshot)> {
    let (store, now) = (&*monitors.env.ports.store, monitors.env.ports.now());
    if archive::is_new_day(monitor.last_run_at, now) {
        drop(store.write(archive::expiries(store, &monitor.id, now).await?).await);
    }
    (monitor.last_run_at, monitor.updated_at, monitor.capture_count) = (now, now, monitor.capture_count + 1);
    monitor.plan_from(&monitors.env.ports, began);
    (snapshot.number, snapshot.alerted) = (monitor.capture_count, !news.is_empty());
    let first = monitors.env.ports.runtime.random() & 0x7fff;
    let mut raised: Vec<_> =
        (first..).zip(news).map(|(number, news)| Alert::new(&monitor, &snapshot, news, number)).collect();
    if !raised.is_empty() {
        let channels = channel::chosen(store, &monitor.settings.channels).await?;
        raised.iter_mut().for_each(|alert| alert.send_to(&channels));
    }
    let stored = history::record(store, &monitor, &snapshot, usual.as_ref(), &raised).await;
    timetable::plan(monitors, &monitor);
    snapshot.evicted = stored?;
    raised.into_iter().for_each(|alert| alerts::raise(monitors, &monitor, alert));
    Ok((monitor, snapshot))
}
