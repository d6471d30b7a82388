use serde_json::{Value, json};
use tabroost_features::monitor::import::{Entry, read};
use tabroost_protocol::args::Args;
use wasm_bindgen_test::wasm_bindgen_test;

fn entries(text: &str) -> Result<Vec<Entry>, String> {
    read(text.as_bytes(), &Args::new(json!({}), "").and_then(Args::finish).unwrap())
        .map_err(|problem| problem.into_message())
}

fn usable(text: &str) -> Vec<String> {
    let describe =
        |entry: Entry| format!("{} {}", entry.watching.url.unwrap(), entry.watching.label.unwrap_or_default());
    entries(text).unwrap().into_iter().filter(|entry| entry.obstacle.is_none()).map(describe).collect()
}

#[wasm_bindgen_test(unsupported = test)]
fn a_list_gives_the_same_however_it_was_typed_or_saved() {
    for text in [
        "https://a.test/x Lamp\nhttps://b.test/y,z\n",
        "\u{feff}My pages\r\n\r\n- https://a.test/x, Lamp\r\n# later\r\n\"https://b.test/y,z\";\r\n",
        "Lamp\thttps://a.test/x\rhttps://b.test/y,z",
        "url,label\nhttps://a.test/x,Lamp\n\"https://b.test/y,z\",\n",
        "Pages to watch;\n\nName;Link\nLamp;https://a.test/x\n;https://b.test/y,z\n",
    ] {
        assert_eq!(usable(text), ["https://a.test/x Lamp", "https://b.test/y,z "], "{text}");
    }
    for (text, cause) in [
        ("https://a.test/x,Lamp\nhttps://b.test,Rug", "Add a header"),
        (" \n", "empty"),
        ("{\"data\": [", "not whole JSON"),
        ("{}", "no export"),
    ] {
        assert!(entries(text).err().unwrap().contains(cause), "{text}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn an_export_of_distill_keeps_its_regions_and_times() {
    let frames = |frames: Value| json!({ "selections": [{ "frames": frames }] }).to_string();
    let part = |kind: &str, expr: &str| json!({ "type": kind, "expr": expr });
    let top = json!([{ "index": 0, "includes": [part("xpath", "//h1"), part("xpath", "(//p)[2]")], "excludes": [part("css", ".ad")] }]);
    let export = json!({ "data": [
        { "name": "Lamp", "uri": "https://a.test", "state": 40, "config": frames(top), "schedule": r#"{"type":"INTERVAL","params":{"interval":900}}"# },
        { "uri": "https://b.test", "state": "45", "config": frames(json!([{ "index": 1.0, "includes": [part("css", "b")] }])) },
    ] });
    let [lamp, framed] = &entries(&export.to_string()).unwrap()[..] else { panic!() };
    assert_eq!(
        (lamp.watching.selector.as_deref(), lamp.watching.interval_minutes),
        (Some("xpath=//h1 | (//p)[2]"), Some(15.0))
    );
    assert!(lamp.watching.ignore == Some(vec![".ad".into()]) && lamp.notes.is_empty() && !lamp.is_paused);
    assert!(framed.watching.selector.is_none() && framed.notes[0].contains("whole page") && framed.is_paused);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_watch_of_changedetection_is_carried_over_or_skipped() {
    let day = json!({ "enabled": true, "start_time": "22:30", "duration": { "hours": "3", "minutes": "00" } });
    let export = json!({ "settings": { "requests": { "time_between_check": { "hours": 3, "minutes": null } } }, "watching": {
        "a": { "url": "https://a.test", "include_filters": [".price", "h1"], "ignore_text": ["Views (today)", "/(?<=a)b/"],
               "time_schedule_limit": { "enabled": true, "friday": day } },
        "b": { "url": "https://b.test", "include_filters": ["json:$.price"], "time_between_check": { "minutes": 7 } },
        "c": { "url": "https://c.test", "method": "POST" },
    } });
    let [page, api, post] = &entries(&export.to_string()).unwrap()[..] else { panic!() };
    assert_eq!((page.watching.selector.as_deref(), page.watching.interval_minutes), (Some(".price, h1"), Some(180.0)));
    assert_eq!(page.watching.ignore, Some(vec![r"/.*(?:Views \(today\)).*/i".into()]));
    assert_eq!((page.watching.hours.as_deref(), page.notes.len()), (Some("friday 22:30-01:30"), 2));
    assert_eq!((api.watching.json_path.as_deref(), api.watching.interval_minutes), (Some("$.price"), Some(7.0)));
    assert!(post.obstacle.is_some());
}

#[wasm_bindgen_test(unsupported = test)]
fn a_watch_of_changedetection_has_the_filters_of_its_groups_and_the_hours_that_were_in_force() {
    let limit = |day: &str| json!({ "enabled": true, "timezone": "Asia/Tokyo", day: { "enabled": true, "start_time": "00:00", "duration": { "hours": 24 } } });
    let tags = json!({
        "1": { "uuid": "1", "include_filters": [".price"] },
        "2": { "uuid": "2", "url_match_pattern": "*://B.test/*", "subtractive_selectors": ["nav"] },
    });
    let export = json!({ "settings": { "application": { "tags": tags }, "requests": { "time_schedule_limit": limit("monday") } }, "watching": {
        "a": { "url": "https://a.test/", "tags": ["1"], "include_filters": ["h1"] },
        "b": { "url": "https://b.test/", "time_between_check_use_default": true, "time_schedule_limit": limit("friday") },
    } });
    let [named, fitting] = &entries(&export.to_string()).unwrap()[..] else { panic!() };
    assert_eq!((named.watching.selector.as_deref(), &named.watching.ignore), (Some("h1, .price"), &Some(vec![])));
    assert_eq!(
        (fitting.watching.hours.as_deref(), &fitting.watching.ignore),
        (Some("monday"), &Some(vec!["nav".into()]))
    );
    assert!(fitting.notes[0].contains("Asia/Tokyo"));
}
