use futures::FutureExt;
use serde_json::json;
use tabroost_base::store::{Memory, Store, Write};
use tabroost_features::replay::rows::BatchRow;
use tabroost_features::replay::sent::{List, Record, Repeats};
use tabroost_features::replay::{Outcome, StepStatus};
use tabroost_features::routine::Routine;
use tabroost_features::steps::template::Values;
use wasm_bindgen_test::wasm_bindgen_test;

use crate::random::{below, seeded};

const DAY: f64 = 86_400_000.0;

fn done<T>(work: impl Future<Output = T>) -> T {
    work.now_or_never().expect("the store in memory never waits")
}

#[derive(Default)]
struct Bank {
    store: Memory,
    now: f64,
    shared: Values,
    has_amounts: bool,
}

impl Bank {
    /// Each word is a row, `payee` or `payee:pin`, with the amount 1 unless the payee is `z`.
    /// The payee `x` fails, and the run is cut off during `cut`.
    /// Gives the rows that were sent, or "held".
    fn run(&self, name: &str, words: &str, repeats: Repeats) -> String {
        let params = json!([{ "name": "payee" }, { "name": "amount" }, { "name": "pin", "secret": true }]);
        let routine = Routine::parse(json!({ "params": params, "steps": [{ "action": "reload" }] }), "pay").unwrap();
        let values = |word: &str| {
            let amount = self.has_amounts.then(|| ("amount", if word == "z" { "9" } else { "1" }));
            let cells = ["payee", "pin"].into_iter().zip(word.split(':')).chain(amount);
            cells.map(|(name, value)| (name.to_owned(), value.to_owned())).collect()
        };
        let rows: Vec<Values> = words.split(' ').map(values).collect();
        let list = List { name: Some(name).filter(|name| !name.is_empty()), shared: &self.shared, rows: &rows };
        let record = done(Record::open(&self.store, &routine, &list, self.now, [1, 2])).unwrap();
        let (plan, mut sent) = (done(record.plan(repeats)).unwrap(), Vec::new());
        if plan.is_held {
            return "held".to_owned();
        }
        for (index, word) in words.split(' ').enumerate().filter(|(index, _)| plan.earlier[*index].is_none()) {
            let status = match word {
                "x" => StepStatus::Failed,
                "cut" => StepStatus::InDoubt,
                _ => StepStatus::Passed,
            };
            let row = BatchRow { index, outcome: Outcome { status, ..Outcome::default() }, ..BatchRow::default() };
            done(record.note(row, self.now)).unwrap();
            sent.push(word);
            if status == StepStatus::InDoubt {
                break;
            }
        }
        sent.join(" ")
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_list_goes_on_only_where_that_is_plain() {
    for (first, name, second, sent) in [
        ("a x b", "march", "a c b", "c"),
        ("a x b", "march", "b c a", "c"),
        ("a x b", "march", "c b", "c"),
        ("a x b", "march", "c", "c"),
        ("a cut b", "march", "a cut b", "b"),
        ("a cut a", "march", "a cut a", "a"),
        ("a:1 cut a:2", "march", "a:2 cut a:1", "a:2"),
        ("a:1", "april", "a:2", "a:2"),
        ("a b", "march", "c d", "c d"),
        // The reply was lost, or this is a new list.
        ("a b", "march", "a b", "held"),
        ("a cut b", "april", "a cut b", "held"),
        ("a cut b", "march", "c a d", "held"),
        ("a cut a", "march", "cut a", "held"),
        // These are more than a mend, and may be the next list.
        ("a x b", "march", "b d c a", "held"),
        ("a x b", "march", "a z b", "held"),
        // A row that was sent may have been corrected.
        ("a b x", "march", "a B x", "held"),
        ("a b x", "march", "A B X", "held"),
    ] {
        let bank = Bank { has_amounts: true, ..Bank::default() };
        bank.run("march", first, Repeats::Unsaid);
        assert_eq!(bank.run(name, second, Repeats::Unsaid), sent, "{first}, then {second} as {name}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn the_caller_settles_what_is_not_plain() {
    for (repeats, sent) in [
        (Repeats::Resume, "b"),
        (Repeats::RetryFailed, "x b"),
        (Repeats::NewList, "a x b"),
        (Repeats::Restart, "a x b"),
    ] {
        let bank = Bank::default();
        bank.run("march", "a x", Repeats::Unsaid);
        assert_eq!(bank.run("april", "a x b", repeats), sent);
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_new_list_that_is_cut_off_sends_each_row_once() {
    for name in ["april", ""] {
        let bank = Bank::default();
        bank.run("march", "a b", Repeats::Unsaid);
        assert_eq!([(); 3].map(|()| bank.run(name, "a cut b", Repeats::NewList)), ["a cut", "b", ""]);
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn an_old_list_asks_until_it_is_forgotten() {
    let mut bank = Bank::default();
    bank.run("rent", "a cut b", Repeats::Unsaid);
    bank.now = 30.0 * DAY;
    assert_eq!(bank.run("rent", "a cut b", Repeats::Unsaid), "held");
    bank.now = 440.0 * DAY;
    assert_eq!(bank.run("rent", "a b", Repeats::Unsaid), "a b");
}

#[wasm_bindgen_test(unsupported = test)]
fn another_password_makes_no_new_rows_and_no_value_is_stored() {
    let mut bank = Bank { shared: Values::from([("pin".into(), "heron".into())]), ..Bank::default() };
    bank.run("march", "landlord cut printer:ladder", Repeats::Unsaid);
    bank.shared.insert("pin".into(), "egret".into());
    assert_eq!(bank.run("march", "landlord cut printer:ladder", Repeats::Unsaid), "held");
    assert_eq!(bank.run("march", "landlord cut printer:ladder", Repeats::Resume), "printer:ladder");
    let stored = format!("{:?}", done(bank.store.list("")).unwrap());
    assert!(["heron", "egret", "ladder", "landlord"].iter().all(|value| !stored.contains(value)), "{stored}");
}

#[wasm_bindgen_test(unsupported = test)]
fn what_the_first_release_noted_of_a_cut_off_call_counts() {
    let (bank, progress) = (Bank::default(), json!({ "version": 1, "row": { "index": 0, "status": "passed" } }));
    done(bank.store.write(vec![Write::put("rows/pay\ne6ff741f0adb92e2-0", &progress)])).unwrap();
    assert_eq!(bank.run("", "a b", Repeats::Unsaid), "held");
    assert_eq!(bank.run("", "a b", Repeats::Resume), "b");
}

#[wasm_bindgen_test(unsupported = test)]
fn no_edit_of_a_list_sends_a_row_twice() {
    for (_, mut random) in seeded(100) {
        let (bank, mut all) = (Bank::default(), Vec::new());
        for _ in 0..6 {
            let mut pool = vec!["a", "b", "c", "d:1", "d:2", "x", "cut"];
            let words: Vec<_> =
                (0..=below(&mut random, 6)).map(|_| pool.remove(below(&mut random, pool.len()))).collect();
            let repeats = [Repeats::Unsaid, Repeats::Resume][below(&mut random, 2)];
            let sent = bank.run(["", "march", "april"][below(&mut random, 3)], &words.join(" "), repeats);
            for word in sent.split_whitespace().filter(|word| *word != "held") {
                assert!(!all.contains(&word.to_owned()), "{word} again, after {all:?}");
                all.push(word.to_owned());
            }
        }
        assert!(!all.is_empty());
    }
}
