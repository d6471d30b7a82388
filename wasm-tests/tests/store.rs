use futures::FutureExt;
use serde_json::json;
use tabroost_base::store::{Memory, Store, Write};
use tabroost_call::audit_log;
use tabroost_features::recording::limits;
use tabroost_features::recording::run::{Log, RecordingState, Run, RunHeader, Step, storage};
use tabroost_features::routine;
use tabroost_features::routine::Routine;
use tabroost_features::steps::action::Action;
use tabroost_protocol::Code;
use wasm_bindgen_test::wasm_bindgen_test;

fn done<T>(work: impl Future<Output = T>) -> T {
    work.now_or_never().expect("the store in memory never waits")
}

fn keep(store: &Memory, number: usize, status: RecordingState, bytes: usize) -> Run {
    let run = Run {
        head: RunHeader {
            id: format!("r{number}"),
            started_at: number as f64,
            status,
            is_saved: true,
            ..RunHeader::default()
        },
        steps: (0..12)
            .map(|at| Step {
                key: "k".to_owned(),
                ..Step::new(at.into(), Action::Press { target: None, key: "Enter".to_owned() })
            })
            .collect(),
        logs: vec![Log { text: "x".repeat(bytes), ..Log::default() }],
        ..Run::default()
    };
    done(store.write(run.writes(run.parts()))).unwrap();
    run
}

fn task() -> Routine {
    Routine::parse(json!({ "steps": [{ "action": "reload" }] }), "task").unwrap()
}

#[wasm_bindgen_test(unsupported = test)]
fn a_run_comes_back_as_it_was_and_goes_without_its_neighbours() {
    let store = Memory::default();
    let [_, kept] = [1, 10].map(|number| keep(&store, number, RecordingState::Stopped, 1));
    done(storage::delete(&store, "r1")).unwrap();
    assert_eq!(done(storage::load(&store, "r10")).unwrap(), kept);
    assert!(done(store.list("")).unwrap().iter().all(|(key, _)| key.contains("r10")));
}

#[wasm_bindgen_test(unsupported = test)]
fn the_oldest_saved_runs_are_evicted_by_count_and_by_size() {
    let store = Memory::default();
    done(routine::storage::save(&store, &task(), 0.0)).unwrap();
    keep(&store, 0, RecordingState::Recording, 1);
    for number in 1..=21 {
        keep(&store, number, RecordingState::Stopped, if number == 4 { 13 << 20 } else { 1 });
    }
    let unsaved = RunHeader { id: "mine".to_owned(), status: RecordingState::Stopped, ..RunHeader::default() };
    done(storage::save_head(&store, unsaved)).unwrap();
    assert_eq!(done(limits::enforce(&store, "r21")).unwrap(), ["r1"]);
    keep(&store, 21, RecordingState::Stopped, 13 << 20);
    assert_eq!(done(limits::enforce(&store, "r21")).unwrap(), ["r2", "r3", "r4"]);
    assert!(done(storage::head(&store, "mine")).is_ok());
    assert!(done(storage::head(&store, "r0")).is_ok() && done(routine::storage::load(&store, "task")).is_ok());
}

#[wasm_bindgen_test(unsupported = test)]
fn what_a_newer_release_stored_is_left_untouched() {
    let (store, newer) = (Memory::default(), r#"{"version":99}"#);
    done(store.write(vec![Write::Put("routine/task".to_owned(), newer.to_owned())])).unwrap();
    assert_eq!(done(routine::storage::load(&store, "task")).unwrap_err().code, Code::Unsupported);
    assert_eq!(done(routine::storage::save(&store, &task(), 0.0)).unwrap_err().code, Code::Unsupported);
    assert_eq!(done(store.get("routine/task")).unwrap().as_deref(), Some(newer));
}

#[wasm_bindgen_test(unsupported = test)]
fn a_flood_of_reads_pushes_no_write_out_of_the_audit_trail() {
    let store = Memory::default();
    let entry = |command| json!({ "at": "", "client": "x".repeat(100_000), "command": command, "outcome": "ok", "durationMs": 0 });
    for page in 0..30 {
        let first = if page == 0 { "browser_click" } else { "browser_navigate" };
        let entries = json!({ "version": 1, "entries": [entry(first), entry("get_page_content")] });
        done(store.write(vec![Write::put(format!("audit/{page:02}"), &entries)])).unwrap();
        done(audit_log::make_room(&store)).unwrap();
    }
    let kept = done(store.list("audit/")).unwrap();
    assert_eq!(kept.len(), 11);
    assert!(kept[0].1.contains("browser_click") && !kept[0].1.contains("get_page_content"));
}
