//! Lists of rows and of items, on the fake Chrome.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use serde_json::{Value, json};
use tabroost_fakes::{Click, Page, Rig};

const SHIP: &str = "https://shop.test/api/ship";

thread_local! {
    /// The bytes that this thread has ever asked for, which stand for its work, and those that it holds.
    static HEAP: Cell<(isize, isize)> = const { Cell::new((0, 0)) };
}

struct Counting;

// SAFETY: it passes each call on to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        HEAP.with(|heap| heap.update(|(ever, held)| (ever + layout.size() as isize, held + layout.size() as isize)));
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        HEAP.with(|heap| heap.update(|(ever, held)| (ever, held - layout.size() as isize)));
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn shipping() -> Value {
    json!([
        { "action": "navigate", "url": "https://shop.test/orders/{{order}}" },
        { "action": "click", "target": { "role": "button", "name": "Ship" }, "expect": { "requests": ["POST /api/ship"] } },
    ])
}

fn serve(rig: &Rig, order: usize, status: u32) {
    let ship = Click::posts(SHIP).status(status);
    rig.serve(&format!("https://shop.test/orders/{order}"), Page::titled("Order").button("Ship", ship));
}

fn shop(orders: usize) -> Rig {
    let rig = Rig::start();
    (0..orders).for_each(|order| serve(&rig, order, 200));
    let routine = json!({ "params": [{ "name": "order", "default": "0" }], "steps": shipping() });
    rig.call("save_routine", json!({ "name": "ship", "routine": routine })).unwrap();
    rig
}

fn rows(count: usize) -> Value {
    let text: String = (0..count).map(|order| format!("{order}\n")).collect();
    json!({ "name": "ship", "file": { "text": format!("Order\n{text}") } })
}

fn shipments(rig: &Rig) -> usize {
    rig.count(&format!("POST {SHIP}"))
}

#[test]
fn a_thousand_rows_take_time_in_proportion_and_keep_only_their_results() {
    let rig = shop(1000);
    let call = rig.send("run_routine", rows(1000));
    let [first, second, third, last] = [100, 300, 790, 990].map(|sent| {
        while shipments(&rig) < sent {
            rig.advance(50.0);
        }
        let (work, held) = HEAP.get();
        [rig.now(), work as f64, held as f64 - rig.stored_bytes() as f64]
    });
    for (at, what) in ["time", "work"].into_iter().enumerate() {
        let (early, late) = (second[at] - first[at], last[at] - third[at]);
        assert!(late < early * 1.2, "200 rows took {early} of {what} at first, and {late} in the end");
    }
    let growth = (last[2] - second[2]) / 690.0;
    assert!(growth < 600.0, "each row keeps {growth} bytes");
    let reply = rig.reply_to(call).unwrap();
    assert_eq!((&reply["status"], shipments(&rig), rig.open_tabs()), (&json!("passed"), 1000, 0));
}

#[test]
fn a_respelt_row_is_the_same_row_unless_it_is_all_of_its_file() {
    let rig = shop(2);
    let params = json!([{ "name": "order" }, { "name": "due", "default": "2030-01-01" }]);
    let mut steps = shipping();
    steps.as_array_mut().unwrap().push(json!({ "action": "if", "value": "", "equals": "never", "steps": [
        { "action": "fill", "target": { "name": "Due" }, "value": "{{due}}" },
    ] }));
    rig.call("save_routine", json!({ "name": "ship", "routine": { "params": params, "steps": steps } })).unwrap();
    let sent_after = |rows: &str| {
        let file = json!({ "text": format!("Order,Due\n{rows}") });
        rig.call("run_routine", json!({ "name": "ship", "list": "march", "file": file })).unwrap();
        shipments(&rig)
    };
    let lists = ["0,2031-03-18", "0,2031-03-18", "0,18.03.2031", "0,3/18/2031\n1,3/18/2031"];
    assert_eq!(lists.map(sent_after), [1, 1, 2, 2]);
}

#[test]
fn a_backup_knows_which_rows_were_sent() {
    let (old, new, busy) = (shop(2), Rig::start(), shop(9));
    old.call("run_routine", rows(2)).unwrap();
    let backup = old.call("backup", json!({})).unwrap()["backup"].take();
    assert_eq!(new.call("restore", json!({ "backup": backup })).unwrap()["lacksSentRows"], false);
    let again = new.call("run_routine", rows(2)).unwrap();
    assert_eq!((again["held"].is_object(), shipments(&new)), (true, 0));

    // The fake's random numbers count its calls, and this profile needs another salt.
    busy.call("list_routines", json!({})).unwrap();
    busy.call("run_routine", json!({ "name": "ship", "rows": [{ "order": 8 }] })).unwrap();
    assert_eq!(busy.call("restore", json!({ "backup": backup })).unwrap()["lacksSentRows"], true);
    assert!(busy.call("run_routine", json!({ "name": "ship", "rows": [{ "order": 8 }] })).unwrap()["held"].is_object());
}

#[test]
fn a_loop_that_is_resumed_does_no_item_twice() {
    let rig = shop(3);
    serve(&rig, 1, 500);
    let mut steps = shipping();
    steps.as_array_mut().unwrap().push(json!({ "action": "set", "output": "done", "value": "{{order}}" }));
    let each = json!({ "action": "for_each", "list": "orders", "as": "order", "steps": steps });
    let steps = json!([{ "action": "set", "output": "orders", "value": "0\n1\n2" }, each]);
    rig.call("save_routine", json!({ "name": "all", "routine": { "steps": steps } })).unwrap();
    let failed = rig.call("run_routine", json!({ "name": "all" })).unwrap();
    let reason = failed["failure"]["reason"].as_str().unwrap();
    assert!(reason.starts_with("In item 2 of 3, step 1 (click): "), "{reason}");
    assert_eq!(failed["outputs"]["done"], json!(["0"]));

    serve(&rig, 1, 200);
    let resumed = rig.call("run_routine", json!({ "name": "all", "fromStep": 1 })).unwrap();
    assert_eq!((&resumed["outputs"]["done"], shipments(&rig)), (&json!(["0", "1", "2"]), 4));
}

#[test]
fn calls_are_checked_before_the_first_step() {
    let rig = shop(1);
    let save = |name: &str, call: Value| {
        let routine = json!({ "steps": [{ "action": "call", "routine": "ship" }, call] });
        rig.call("save_routine", json!({ "name": name, "routine": routine })).unwrap();
    };
    save("circle", json!({ "action": "call", "routine": "circle" }));
    save("lost", json!({ "action": "call", "routine": "shop" }));
    save("slip", json!({ "action": "call", "routine": "ship", "params": { "ordr": "1" } }));
    for (name, complaint) in
        [("circle", "in a circle"), ("lost", "Did you mean \"ship\""), ("slip", "`ship.params.ordr`")]
    {
        let problem = rig.call("run_routine", json!({ "name": name })).unwrap_err();
        assert!(problem.message.contains(complaint), "{problem}");
    }
    assert_eq!(shipments(&rig), 0);
}

#[test]
fn fifty_earlier_versions_are_kept_and_an_unchanged_save_adds_none() {
    let rig = shop(0);
    for description in (0..60).flat_map(|number| [number, number]) {
        let routine = json!({ "description": description.to_string(), "steps": [{ "action": "reload" }] });
        rig.call("save_routine", json!({ "name": "ship", "routine": routine })).unwrap();
    }
    let versions = rig.call("list_routine_versions", json!({ "name": "ship" })).unwrap()["versions"].take();
    let descriptions: Vec<_> = versions.as_array().unwrap().iter().map(|it| it["description"].clone()).collect();
    assert_eq!(descriptions, (9..59).rev().map(|number| number.to_string()).collect::<Vec<_>>());
}
