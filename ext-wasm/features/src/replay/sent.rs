//! The lasting record of the rows that a routine has sent, and what it means for a list that is about to run.
//!
//! The same values may be a row sent again by mistake, or next month's rent. Where that is not plain, nothing runs.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tabroost_base::store::{Store, Write, decode};
use tabroost_protocol::Result;

use super::StepStatus;
use super::rows::BatchRow;
use crate::routine::Routine;
use crate::steps::template::Values;

pub const VERSION: u32 = 1;
pub const KEYS: &str = "rows/";
/// Without the line break that every routine's keys have.
const BOOK: &str = "rows/book";
const DAY_MS: f64 = 86_400_000.0;
/// Long enough for a list that comes once a year.
const KEPT_MS: f64 = 400.0 * DAY_MS;
/// After this, a list that looks like an unfinished one may well be the next day's.
const RECENT_MS: f64 = DAY_MS / 2.0;

/// What the caller says of rows that were sent before.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Repeats {
    #[default]
    Unsaid,
    Resume,
    RetryFailed,
    NewList,
    Restart,
}

/// A list's values as they were given. A routine's defaults do not count, as they change when it is edited.
pub struct List<'a> {
    pub name: Option<&'a str>,
    pub shared: &'a Values,
    pub rows: &'a [Values],
}

/// The last time that a row was sent.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Sending {
    version: u32,
    pub at: f64,
    pub list: Option<String>,
    /// A new list has the row too, and has not sent it yet.
    is_superseded: bool,
    pub row: BatchRow,
}

/// The last run of a list.
#[derive(Serialize, Deserialize)]
struct Attempt {
    version: u32,
    at: f64,
    rows: Vec<u64>,
    /// A digest of the values that all rows share, with the secrets among them.
    shared: u64,
    /// For each row, digests of its cells that are too short to tell a value by.
    #[serde(default)]
    cells: Vec<Vec<u16>>,
}

#[derive(Serialize, Deserialize)]
struct Book {
    version: u32,
    salt: [u64; 2],
    pruned_at: f64,
}

pub struct Plan {
    /// For each row, the sending that stands in its way.
    pub earlier: Vec<Option<Sending>>,
    /// Whether nothing may run until the caller has said what those mean.
    pub is_held: bool,
    /// Whether a list of this name and with some of these rows ran a short while ago.
    pub is_recent: bool,
}

pub struct Record<'a> {
    store: &'a (dyn Store + 'static),
    routine: &'a Routine,
    list: &'a List<'a>,
    attempt: Attempt,
    attempt_key: String,
    /// For each row, what a further one with its values would be known by.
    next_equals: HashSet<u64>,
}

/// No name holds a line break, so none starts another's keys.
pub(crate) fn keys_of(routine: &str) -> String {
    format!("{KEYS}{routine}\n")
}

fn digest(salt: [u64; 2], value: Value) -> u64 {
    Sha256::digest(json!([salt, value]).to_string())[..8].iter().fold(0, |all, byte| all << 8 | u64::from(*byte))
}

/// Each digest with the number of equal ones before it: a row that is twice in a list is sent twice.
fn counted(digests: impl Iterator<Item = u64>) -> impl Iterator<Item = (u64, usize)> {
    let mut seen = HashMap::<u64, usize>::new();
    digests.map(move |digest| (digest, *seen.entry(digest).and_modify(|count| *count += 1).or_default()))
}

fn public(routine: &Routine, values: &Values) -> Values {
    let mut values = values.clone();
    values.retain(|name, _| !routine.params.iter().any(|param| param.secret && param.name == *name));
    values
}

/// Opens the record, and now and then drops what is too old.
async fn open_book(store: &(dyn Store + 'static), now: f64, salt: [u64; 2]) -> Result<Book> {
    let known = store.load::<Book>(BOOK, VERSION).await?;
    let salt = match known {
        Some(book) if now - book.pruned_at < 30.0 * DAY_MS => return Ok(book),
        known => known.map_or(salt, |book| book.salt),
    };
    let is_old = |(key, text): &(String, String)| {
        decode::<Value>(key, text, VERSION).is_ok_and(|kept| kept["at"].as_f64().is_some_and(|at| now - at > KEPT_MS))
    };
    let old = store.list(KEYS).await?.into_iter().filter(is_old).map(|(key, _)| Write::Delete(key));
    let book = Book { version: VERSION, salt, pruned_at: now };
    store.write(old.chain([Write::put(BOOK, &book)]).collect()).await?;
    Ok(book)
}

impl<'a> Record<'a> {
    /// `salt` is random, and is used if the profile has none yet.
    pub async fn open(
        store: &'a (dyn Store + 'static),
        routine: &'a Routine,
        list: &'a List<'a>,
        now: f64,
        salt: [u64; 2],
    ) -> Result<Self> {
        let salt = open_book(store, now, salt).await?.salt;
        // A secret that all rows share is a login, which may change between two runs of one list.
        let shared = public(routine, list.shared);
        let of_row = |row: &Values| {
            let mut values = shared.clone();
            values.extend(row.clone());
            digest(salt, json!(values))
        };
        let known_by = |(row, repeat), further: usize| digest(salt, json!([row, repeat + further]));
        let (rows, mut next_equals): (Vec<_>, HashSet<_>) =
            counted(list.rows.iter().map(of_row)).map(|row| (known_by(row, 0), known_by(row, 1))).unzip();
        rows.iter().for_each(|row| _ = next_equals.remove(row));
        let unordered = || list.rows.iter().fold(0_u64, |sum, row| sum.wrapping_add(digest(salt, json!(row))));
        let id = list.name.map_or_else(unordered, |name| digest(salt, name.into()));
        let cells_of = |row| public(routine, row).iter().map(|cell| digest(salt, json!(cell)) as u16).collect();
        let cells = list.rows.iter().map(cells_of).collect();
        let attempt = Attempt { version: VERSION, at: now, rows, shared: digest(salt, json!(list.shared)), cells };
        let attempt_key = format!("{}list/{id:016x}", keys_of(&routine.name));
        let record = Self { store, routine, list, attempt, attempt_key, next_equals };
        record.adopt_progress().await.map(|()| record)
    }

    fn key(&self, row: u64) -> String {
        format!("{}row/{row:016x}", keys_of(&self.routine.name))
    }

    /// Release 0.1 kept the rows of a call that was cut off, by an FNV-1a hash of their values and defaults.
    async fn adopt_progress(&self) -> Result<()> {
        let fnv = |row: &Values| {
            let mut values = self.routine.defaults();
            values.extend(self.list.shared.clone().into_iter().chain(row.clone()));
            let text = json!(public(self.routine, &values).iter().collect::<Vec<_>>()).to_string();
            text.bytes()
                .fold(0xcbf2_9ce4_8422_2325, |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3))
        };
        for ((hash, repeat), row) in counted(self.list.rows.iter().map(fnv)).zip(&self.attempt.rows) {
            let key = format!("{}{hash:016x}-{repeat}", keys_of(&self.routine.name));
            if let Some(sending) = self.store.load::<Sending>(&key, VERSION).await? {
                self.store.write(vec![Write::put(self.key(*row), &sending), Write::Delete(key)]).await?;
            }
        }
        Ok(())
    }

    async fn load(&self, rows: &[u64]) -> Result<Vec<Option<Sending>>> {
        let mut found = Vec::new();
        for row in rows {
            found.push(self.store.load(&self.key(*row), VERSION).await?);
        }
        Ok(found)
    }

    /// Whether it is plain what to do, given the recent attempt at a list of this name.
    async fn is_plain_after(&self, last: &Attempt, earlier: &[Option<Sending>]) -> Result<bool> {
        let (old, new): (HashSet<_>, HashSet<_>) = (last.rows.iter().collect(), self.attempt.rows.iter().collect());
        let status = |sending: Option<Sending>| sending.filter(|it| !it.is_superseded).map(|it| it.row.outcome.status);
        let statuses: Vec<_> = self.load(&last.rows).await?.into_iter().map(status).collect();
        let is_finished = statuses.iter().all(|status| *status == Some(StepStatus::Passed));
        let gone: Vec<_> = last.rows.iter().zip(statuses).filter(|(row, _)| !new.contains(row)).collect();
        let is_mendable = |(_, status): &&(&u64, Option<StepStatus>)| matches!(status, None | Some(StepStatus::Failed));
        let to_mend: HashSet<_> = gone.iter().filter(is_mendable).map(|(row, _)| *row).collect();
        let mendable = to_mend.len();
        let kept = old.intersection(&new).count();
        // Otherwise a new row may be the correction of one that has had its effect.
        let replaces_none = mendable == gone.len() || new.len() - kept <= mendable;
        if earlier.iter().all(Option::is_none) {
            return Ok(is_finished || replaces_none);
        }
        let is_foreign = |(row, sending): (&u64, &Option<Sending>)| sending.is_some() && !old.contains(row);
        // Of two equal rows, either the sent one or the other may have been taken out.
        let lost_a_twin = gone.iter().any(|(row, _)| self.next_equals.contains(row));
        // A row that is no correction of an unsent one may belong to the next list, whose other rows must not be skipped.
        let unsent = last.rows.iter().zip(&last.cells).filter(|(row, _)| to_mend.contains(row)).map(|(_, cells)| cells);
        let unsent: Vec<_> = unsent.collect();
        let is_mend = |cells: &Vec<u16>| {
            let same = |other: &Vec<u16>| cells.iter().filter(|cell| other.contains(cell)).count();
            unsent.iter().any(|other| same(other) * 2 >= cells.len().max(1))
        };
        let mut added = self.attempt.rows.iter().zip(&self.attempt.cells).filter(|(row, _)| !old.contains(row));
        Ok(!is_finished
            && new.len() - kept <= mendable
            && added.all(|(_, cells)| is_mend(cells))
            && last.shared == self.attempt.shared
            && kept * 2 >= new.len()
            && !lost_a_twin
            && !self.attempt.rows.iter().zip(earlier).any(is_foreign))
    }

    /// Unless the list is held, this also notes that it has begun.
    pub async fn plan(&self, repeats: Repeats) -> Result<Plan> {
        let mut earlier = self.load(&self.attempt.rows).await?;
        let last = self.store.load::<Attempt>(&self.attempt_key, VERSION).await?;
        let last = last.filter(|last| self.attempt.at - last.at < RECENT_MS);
        let old: HashSet<_> = last.iter().flat_map(|last| &last.rows).collect();
        let is_recent = self.attempt.rows.iter().any(|row| old.contains(row));
        // The same command once more, after a crash, must not start the new list a second time.
        let is_new = repeats == Repeats::Restart || (repeats == Repeats::NewList && !is_recent);
        let is_clear = match &last {
            _ if is_new || matches!(repeats, Repeats::Resume | Repeats::RetryFailed) => true,
            Some(last) => self.is_plain_after(last, &earlier).await?,
            None => earlier.iter().all(Option::is_none),
        };
        if !is_clear {
            return Ok(Plan { earlier, is_held: true, is_recent });
        }
        let mut writes = vec![Write::put(&self.attempt_key, &self.attempt)];
        for (row, sending) in self.attempt.rows.iter().zip(&mut earlier) {
            if let Some(sending) = sending.as_mut().filter(|_| is_new) {
                sending.is_superseded = true;
                writes.push(Write::put(self.key(*row), sending));
            }
            let has_failed = |it: &Sending| it.row.outcome.status == StepStatus::Failed;
            sending.take_if(|it| it.is_superseded || (repeats == Repeats::RetryFailed && has_failed(it)));
        }
        self.store.write(writes).await?;
        Ok(Plan { earlier, is_held: false, is_recent })
    }

    /// Notes a row as sent, and gives the write that takes that back.
    pub async fn note(&self, row: BatchRow, at: f64) -> Result<Write> {
        let (key, list) = (self.key(self.attempt.rows[row.index]), self.list.name.map(str::to_owned));
        let before = self.store.get(&key).await?;
        let sending = Sending { version: VERSION, at, list, is_superseded: false, row };
        self.store.write(vec![Write::put(&key, &sending)]).await?;
        Ok(before.map_or_else(|| Write::Delete(key.clone()), |text| Write::Put(key.clone(), text)))
    }
}
