//! Moves what the person has set up between profiles: the stored documents themselves, by key. Of their
//! history it has only a routine's earlier versions, and the record of the rows that were sent.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use serde_json::{Map, Value, json};
use tabroost_base::store::{Store, Write, decode};
use tabroost_base::text::{iso, quoted};
use tabroost_call::context::Env;
use tabroost_call::idle;
use tabroost_protocol::sites::SiteRules;
use tabroost_protocol::{Code, Problem, Result};

use crate::channel::{self, CHANNELS, Channel, MOST_CHANNELS};
use crate::monitor::history::{BASELINES, MONITORS, StoredBaseline};
use crate::monitor::{MAX_MONITORS, Monitor, Monitors};
use crate::replay::sent;
use crate::routine::Routine;
use crate::routine::storage::ROUTINES;
use crate::routine::versions::{self, VERSIONS};
use crate::saved_scripts::{Saved, Script};
use crate::schedule::{MOST_SCHEDULES, SCHEDULES, Schedule, Schedules};
use crate::{monitor, page_audit, routine, saved_scripts, schedule};

const FORMAT: &str = "tabroost-backup";
const VERSION: u64 = 1;
const PREFIXES: [&str; 10] = [
    ROUTINES,
    VERSIONS,
    sent::KEYS,
    saved_scripts::PREFIX,
    SCHEDULES,
    MONITORS,
    BASELINES,
    CHANNELS,
    idle::KEY,
    page_audit::serp::KEY,
];

/// How the dashboard's site rules are listed beside the documents' keys.
const SITE_RULES: &str = "settings/siteRules";

/// As [`take`], with the dashboard's site rules if there are any.
pub async fn take_all(env: &Env) -> Result<Value> {
    let (mut taken, rules) = (take(&*env.ports.store, env.ports.now()).await?, env.stored_rules.dashboard());
    if !rules.is_empty() {
        taken["backup"]["siteRules"] = json!(rules);
    }
    Ok(taken)
}

/// `{backup, leftOut}`. What cannot be read is left out, as it would keep the rest from being restored.
pub async fn take(store: &(dyn Store + 'static), now: f64) -> Result<Value> {
    let (mut documents, mut left_out) = (Map::new(), Vec::new());
    for prefix in PREFIXES {
        for (key, text) in store.list(prefix).await? {
            match check(&key, &text) {
                Ok(()) => drop(documents.insert(key, serde_json::from_str(&text).unwrap_or_default())),
                Err(problem) => left_out.push(json!({ "key": key, "reason": problem.message })),
            }
        }
    }
    let backup = json!({ "format": FORMAT, "version": VERSION, "createdAt": iso(now), "documents": documents });
    Ok(json!({ "backup": backup, "leftOut": left_out }))
}

fn refusal(complaint: impl std::fmt::Display) -> Problem {
    Problem::new(Code::InvalidParam, format!("Nothing was restored: {complaint}"))
}

/// Whether the document is one that the commands could have stored under this key.
fn check(key: &str, text: &str) -> Result<()> {
    let prefix = PREFIXES.into_iter().find(|prefix| key.starts_with(prefix)).unwrap_or_default();
    let own_name = match prefix {
        ROUTINES => {
            let routine: Routine = decode(key, text, routine::VERSION)?;
            routine.check().map(|()| routine.name)?
        }
        VERSIONS => return decode::<Routine>(key, text, routine::VERSION)?.check(),
        sent::KEYS => return decode::<Map<String, Value>>(key, text, sent::VERSION).map(drop),
        saved_scripts::PREFIX => {
            let saved: Saved = decode(key, text, saved_scripts::VERSION)?;
            Script::read(saved.script).map(|_| saved.name)?
        }
        SCHEDULES => decode::<Schedule>(key, text, schedule::VERSION)?.checked_id()?,
        MONITORS => {
            let monitor: Monitor = decode(key, text, monitor::VERSION)?;
            monitor.settings.check().map(|()| monitor.id)?
        }
        CHANNELS => {
            let channel: Channel = decode(key, text, channel::VERSION)?;
            channel.check().map(|()| channel.name)?
        }
        BASELINES => return decode::<StoredBaseline>(key, text, monitor::VERSION).map(drop),
        idle::KEY => decode::<idle::Setting>(key, text, idle::VERSION).map(|_| String::new())?,
        page_audit::serp::KEY => {
            decode::<page_audit::serp::Stored>(key, text, page_audit::serp::VERSION).map(|_| String::new())?
        }
        _ => return Err(Problem::new(Code::Unsupported, "This tabroost does not know it. Update tabroost.")),
    };
    if own_name == key[prefix.len()..] {
        return Ok(());
    }
    Err(Problem::new(
        Code::InvalidParam,
        format!("It calls itself {}. Use one name in both places.", quoted(&own_name, 100)),
    ))
}

/// The documents of a backup as `(key, text)`, once all of them have been checked.
pub fn read(backup: &Value) -> Result<Vec<(String, String)>> {
    let foreign = || refusal("the file is not one that `tabroost backup` wrote.");
    if backup["version"].as_u64().filter(|_| backup["format"] == FORMAT).ok_or_else(foreign)? > VERSION {
        return Err(refusal("a newer tabroost wrote the file. Update tabroost."));
    }
    let documents = backup["documents"].as_object().ok_or_else(foreign)?;
    let read_one = |(key, document): (&String, &Value)| {
        let (text, name) = (document.to_string(), quoted(key, 120));
        check(key, &text).map_err(|problem| refusal(format!("{name} cannot be used. {}", problem.message)))?;
        match key.strip_prefix(MONITORS) {
            Some(id) if document["needsBaseline"] != true && !documents.contains_key(&format!("{BASELINES}{id}")) => {
                Err(refusal(format!("{name} has no baseline. Make the backup again.")))
            }
            _ => Ok((key.clone(), text)),
        }
    };
    documents.iter().map(read_one).collect()
}

fn site_rules_in(backup: &Value) -> Result<SiteRules> {
    let Some(given) = backup.get("siteRules") else { return Ok(SiteRules::default()) };
    let unusable = |fault: String| refusal(format!("`siteRules` {fault}."));
    let rules: SiteRules =
        serde_json::from_value(given.clone()).map_err(|error| unusable(format!("is damaged ({error})")))?;
    rules.check().map(|()| rules).map_err(unusable)
}

/// The writes that add earlier versions and sent rows, of which the later sending counts. Also says whether the rows had
/// to be left out: their digests mean nothing in a profile that has sent rows under another salt.
async fn merge_history(store: &(dyn Store + 'static), history: Vec<(String, String)>) -> Result<(Vec<Write>, bool)> {
    let field = |text: &str, name: &str| serde_json::from_str::<Value>(text).unwrap_or_default()[name].take();
    let own: HashMap<_, _> = store.list(sent::KEYS).await?.into_iter().collect();
    let salts = |(key, text): &(String, String)| (field(text, "salt"), own.get(key).map(|own| field(own, "salt")));
    let is_foreign =
        own.len() > 1 && history.iter().map(salts).any(|(theirs, own)| own.is_some_and(|own| own != theirs));
    let is_news = |(key, text): &(String, String)| match own.get(key) {
        _ if key.starts_with(VERSIONS) => true,
        _ if is_foreign => false,
        Some(own) => {
            field(own, "salt") != field(text, "salt") || field(own, "at").as_f64() < field(text, "at").as_f64()
        }
        None => true,
    };
    Ok((history.into_iter().filter(is_news).map(|(key, text)| Write::Put(key, text)).collect(), is_foreign))
}

/// Gives the keys that were `restored`, and those `kept` as they were. Site rules are never replaced, as that could loosen them.
pub async fn restore(
    env: &Env,
    monitors: &Rc<Monitors>,
    schedules: &Rc<Schedules>,
    backup: &Value,
    replace: bool,
) -> Result<Value> {
    let (documents, store) = (read(backup)?, &*env.ports.store);
    let rules = site_rules_in(backup)?;
    let turns = (monitors.writing.turn().await, schedules.turn.turn().await);
    let (history, documents): (Vec<_>, Vec<_>) =
        documents.into_iter().partition(|(key, _)| key.starts_with(VERSIONS) || key.starts_with(sent::KEYS));
    let present: HashSet<_> = store.sizes("").await?.into_iter().map(|(key, _)| key).collect();
    let (mut writes, lacks_sent_rows) = merge_history(store, history).await?;
    let (mut restored, mut kept) = (Vec::new(), Vec::new());
    for (key, text) in &documents {
        // A baseline goes with its monitor.
        let owner = key.strip_prefix(BASELINES).map(|id| format!("{MONITORS}{id}"));
        let is_taken = present.contains(owner.as_ref().unwrap_or(key));
        if is_taken && !replace {
            kept.extend(owner.is_none().then_some(key));
            continue;
        }
        if let Some(Err(problem)) = store.get(key).await?.map(|old| check(key, &old))
            && problem.code == Code::Unsupported
        {
            return Err(problem);
        }
        if key.starts_with(ROUTINES)
            && let Ok(Some(old)) = store.load::<Routine>(key, routine::VERSION).await
            && old != decode(key, text, routine::VERSION)?
        {
            writes.extend(versions::keep(store, &old, env.ports.now()).await?.1);
        }
        restored.extend(owner.is_none().then_some(key));
        writes.push(match key.starts_with(SCHEDULES) {
            true => Write::put(key, &decode::<Schedule>(key, text, schedule::VERSION)?.afresh(&env.ports)?),
            false => Write::Put(key.clone(), text.clone()),
        });
    }
    for (prefix, most) in [(MONITORS, MAX_MONITORS), (SCHEDULES, MOST_SCHEDULES), (CHANNELS, MOST_CHANNELS)] {
        let added = restored.iter().copied().filter(|key| !present.contains(*key));
        if present.iter().chain(added).filter(|key| key.starts_with(prefix)).count() > most {
            let kind = prefix.trim_end_matches('/');
            return Err(
                refusal(format!("there would be over {most} {kind}s. Delete some.")).with_code(Code::LimitExceeded)
            );
        }
    }
    store.write(writes).await?;
    drop(turns);
    let (rules_key, own_rules) = (SITE_RULES.to_owned(), env.stored_rules.dashboard());
    if own_rules.is_empty() && !rules.is_empty() {
        env.stored_rules.set_dashboard(json!(rules)).await?;
        restored.push(&rules_key);
    }
    // Only now, so that they run under those rules.
    monitor::restore(monitors);
    schedule::restore(schedules).await;
    let has_other_rules = !rules.is_empty() && rules != env.stored_rules.dashboard();
    Ok(
        json!({ "restored": restored, "kept": kept, "keptSiteRules": has_other_rules, "lacksSentRows": lacks_sent_rows }),
    )
}
