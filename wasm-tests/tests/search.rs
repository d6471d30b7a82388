use tabroost_protocol::script;
use tabroost_protocol::search::search;
use wasm_bindgen_test::wasm_bindgen_test;

/// What a person might wish for, and the command that grants it. Model-labelled.
const WISHES: &[(&str, &str)] = &[
    ("use my work account in another profile", "switch_profile"),
    ("work in parallel in a background tab", "agent_session_create"),
    ("remove the debugging bar when unused", "set_idle_release"),
    ("make it look like a phone", "emulate_device"),
    ("fake an api response", "browser_intercept"),
    ("simulate a slow connection", "emulate_network"),
    ("switch to dark mode", "emulate_media"),
    ("save the page as a pdf", "print_to_pdf"),
    ("read the text on a canvas", "ocr_screenshot"),
    ("find unused css", "stop_css_coverage"),
    ("check wcag accessibility violations", "audit_accessibility"),
    ("compare two sites side by side", "compare_pages"),
    ("how fast is this page", "get_performance_metrics"),
    ("find a memory leak", "take_heap_snapshot"),
    ("are the cookies secure", "audit_cookies"),
    ("look in indexeddb", "get_databases"),
    ("let the user point at an element", "pick_element"),
    ("read the article as markdown", "get_page_content"),
    ("scrape a table to csv", "extract_table"),
    ("crawl the whole site", "start_crawl"),
    ("may googlebot index this by robots.txt", "check_robots_txt"),
    ("undo all overrides", "reset_tab"),
    ("did the payment go through", "get_operation"),
    ("ask the user to solve a captcha", "request_handover"),
    ("find one invoice row among many", "observe_page"),
    ("let another model do the task", "run_goal"),
    ("what did the page fetch", "get_network_requests"),
    ("see javascript errors", "get_console_logs"),
    ("read the json that the api returned", "get_response_body"),
    ("messages on the socket", "get_websocket_messages"),
    ("get the html source", "get_dom_snapshot"),
    ("tell me when the price drops", "monitor_page"),
    ("resize the window", "set_viewport"),
    ("take a photo of the page", "take_screenshot"),
    ("go to a website", "browser_navigate"),
    ("return to the previous page", "browser_go_back"),
    ("refresh", "browser_reload"),
    ("tap a button", "browser_click"),
    ("write into the search box", "browser_type"),
    ("hit the escape key", "browser_press_key"),
    ("pick from a dropdown", "browser_select_option"),
    ("tick the box", "browser_check"),
    ("show the tooltip", "browser_hover"),
    ("attach a document", "browser_file_upload"),
    ("complete the signup form", "browser_fill_form"),
    ("reorder items by dragging", "browser_drag"),
    ("get to the bottom of the page", "browser_scroll"),
    ("run some js", "browser_evaluate"),
    ("see what is on the page", "browser_snapshot"),
    ("what changed", "diff_snapshot"),
    ("dismiss the alert", "handle_dialog"),
    ("wait until the spinner disappears", "browser_wait_for"),
    ("wait for requests to finish", "wait_for_network_idle"),
    ("which tabs are open", "list_tabs"),
    ("open a new tab", "create_tab"),
    ("closing tabs", "close_tab"),
    ("work inside an iframe", "switch_to_frame"),
    ("what is this site built with", "detect_framework"),
    ("learn from a person's demonstration", "robot_training_start"),
    ("replay a task with new values", "run_routine"),
    ("which routines are saved", "list_routines"),
    ("redux state", "smart.redux"),
    ("convert my routine to a playwright test", "export_routine"),
    ("load a devtools recorder flow", "import_routine"),
    ("make a skill from the recording", "compile_recording"),
    ("generate an openapi spec", "recording_capture_bundle"),
    ("is the bundle intact", "recording_validate_bundle"),
    ("list the files of a bundle", "robot_training_artifacts"),
    ("run it every morning with cron", "schedule_routine"),
    ("history of scheduled runs", "list_schedules"),
    ("stop a schedule", "cancel_schedule"),
    ("abort the background task", "cancel_job"),
];

fn names(query: &str, limit: usize) -> Vec<String> {
    search(query, limit).as_array().unwrap().iter().map(|hit| hit["name"].as_str().unwrap().to_owned()).collect()
}

#[wasm_bindgen_test(unsupported = test)]
fn a_plain_wish_finds_its_command_in_the_top_three() {
    let answers = WISHES.iter().map(|(wish, command)| (wish, command, names(wish, 3)));
    let missed: Vec<_> = answers.filter(|(_, command, found)| !found.iter().any(|name| name == *command)).collect();
    assert!(missed.is_empty(), "{missed:#?}");
}

#[wasm_bindgen_test(unsupported = test)]
fn a_name_finds_itself_first_with_a_schema_and_a_one_line_example() {
    let methods = script::smart::METHODS.iter().map(|method| format!("smart.{}", method.name));
    for name in script::commands().map(|spec| spec.name.to_owned()).chain(methods) {
        let hit = &search(&name, 1)[0];
        assert_eq!(hit["name"], name);
        assert_eq!(hit["inputSchema"]["type"], "object", "{name}");
        assert_eq!(hit["example"].as_str().unwrap().lines().count(), 1, "{name}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn nonsense_finds_nothing() {
    assert!(names("zzyzx the 😀", 10).is_empty());
}

#[wasm_bindgen_test(unsupported = test)]
fn only_the_best_hits_take_room() {
    let hits = search("press a link", 10);
    assert!(hits[0]["inputSchema"].is_object() && hits[9]["inputSchema"].is_null());
    assert!(hits.as_array().unwrap()[2..].iter().all(|hit| hit.to_string().len() < 300));
}
