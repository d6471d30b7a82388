//! Schedules, on the fake Chrome.

use serde_json::{Value, json};
use tabroost_fakes::{MINUTE, Page, Rig};

const REPORT: &str = "https://books.test/report";
const HOUR: f64 = 60.0 * MINUTE;

fn scheduled(page: Page, mut timing: Value) -> Rig {
    let rig = Rig::start();
    rig.serve(REPORT, page);
    let routine = json!({ "version": 1, "params": [], "steps": [{ "action": "navigate", "url": REPORT }] });
    rig.call("save_routine", json!({ "name": "report", "routine": routine })).unwrap();
    timing["name"] = "report".into();
    rig.call("schedule_routine", timing).unwrap();
    rig
}

fn report() -> Page {
    Page::titled("Report").text("All is well")
}

fn loads(rig: &Rig) -> usize {
    rig.count(&format!("GET {REPORT}"))
}

/// A field of each run, the latest first.
fn runs(rig: &Rig, field: &str) -> Vec<Value> {
    let listed = rig.call("list_schedules", json!({ "limit": 10 })).unwrap();
    listed["schedules"][0]["runs"].as_array().unwrap().iter().map(|run| run[field].clone()).collect()
}

fn alerts(rig: &Rig) -> Vec<String> {
    let listed = rig.call("list_alerts", json!({})).unwrap();
    listed["alerts"].as_array().unwrap().iter().map(|alert| alert["reason"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_cron_line_runs_on_its_days_for_a_week_and_leaves_no_tab() {
    let rig = scheduled(report(), json!({ "cron": "30 9 * * 1-5" }));
    rig.advance(7.0 * 24.0 * HOUR);
    let wanted = [10, 9, 8, 7, 6].map(|day| format!("2031-01-{day:02}T09:30:00.000Z"));
    assert_eq!(runs(&rig, "startedAt"), wanted);
    assert_eq!((loads(&rig), rig.open_tabs()), (5, 0));
}

#[test]
fn runs_that_were_missed_while_the_browser_was_closed_run_once() {
    let rig = scheduled(report(), json!({ "everyMinutes": 60 }));
    rig.restart_browser(10.5 * HOUR);
    rig.advance(10.0 * MINUTE);
    assert_eq!(runs(&rig, "status"), ["passed"]);
}

#[test]
fn a_run_that_was_cut_off_is_in_doubt_and_is_not_repeated() {
    let rig = scheduled(report().takes(5000.0), json!({ "everyMinutes": 60 }));
    rig.advance(HOUR + 1000.0);
    rig.restart_worker();
    rig.advance(30.0 * MINUTE);
    assert_eq!((runs(&rig, "status"), loads(&rig), rig.open_tabs()), (vec![json!("in_doubt")], 1, 0));
    rig.restart_worker();
    rig.advance(HOUR);
    assert_eq!(alerts(&rig), ["The run was cut off, and may or may not have taken effect. Check the site."]);
}

#[test]
fn a_run_that_fails_raises_an_alert_but_not_each_time() {
    let rig = scheduled(report().status(503), json!({ "everyMinutes": 5, "webhook": "https://hooks.test/a" }));
    rig.advance(30.0 * MINUTE);
    assert!(matches!(&alerts(&rig)[..], [only] if only.contains("failed at step 0") && only.contains("503")));
    assert_eq!(rig.webhooks.borrow()[0]["label"], "report");
    rig.serve(REPORT, report());
    rig.advance(5.0 * MINUTE);
    rig.call("delete_routine", json!({ "name": "report" })).unwrap();
    rig.advance(90.0 * MINUTE);
    assert!(matches!(&alerts(&rig)[1..], [first, second] if first == second && first.contains("no routine")));
    assert_eq!(rig.webhooks.borrow().len(), 3);
}

#[test]
fn rows_run_each_time_or_only_once() {
    for (send, wanted) in [(Value::Null, 6), ("new".into(), 2)] {
        let rig = scheduled(report(), json!({ "cron": "@yearly" }));
        let steps = json!([{ "action": "navigate", "url": format!("{REPORT}{{{{end}}}}") }]);
        rig.call(
            "save_routine",
            json!({ "name": "report", "routine": { "params": [{ "name": "end" }], "steps": steps } }),
        )
        .unwrap();
        let rows = json!([{ "end": "" }, { "end": "" }]);
        rig.call("schedule_routine", json!({ "name": "report", "everyMinutes": 60, "rows": rows, "send": send }))
            .unwrap();
        rig.advance(3.5 * HOUR);
        assert_eq!((loads(&rig), alerts(&rig).len()), (wanted, 0));
    }
}

#[test]
fn a_run_that_cannot_be_noted_waits_until_it_can() {
    let rig = scheduled(report(), json!({ "everyMinutes": 60 }));
    rig.set_disk_full(true);
    rig.advance(HOUR + 10.0 * MINUTE);
    assert_eq!(loads(&rig), 0);
    rig.set_disk_full(false);
    rig.advance(2.0 * MINUTE);
    assert_eq!(runs(&rig, "status"), ["passed"]);
}

#[test]
fn a_cancelled_schedule_runs_no_more() {
    let rig = scheduled(report(), json!({ "everyMinutes": 60 }));
    rig.advance(2.5 * HOUR);
    rig.call("cancel_schedule", json!({ "name": "report" })).unwrap();
    rig.restart_worker();
    rig.advance(24.0 * HOUR);
    assert_eq!(loads(&rig), 2);
}
