use std::collections::BTreeSet;

use serde_json::{Value, json};
use tabroost_features::bundle::files::{FILES, render};
use tabroost_features::bundle::openapi;
use tabroost_features::bundle::openapi::{paths, schema};
use tabroost_features::bundle::validate::flaws;
use tabroost_features::recording::run::{Body, RecordingState, Request, Run, RunHeader, Visit};
use wasm_bindgen_test::wasm_bindgen_test;

use crate::random;
use crate::random::{below, seeded};

fn request(line: &str, status: u32, answer: Value) -> Request {
    let (method, url) = line.split_once(' ').unwrap();
    Request {
        request_id: line.to_owned(),
        url: if url.starts_with('/') { format!("https://shop.test{url}") } else { url.to_owned() },
        method: method.to_owned(),
        status,
        mime_type: "application/json".to_owned(),
        resource_type: "Fetch".to_owned(),
        body: Some(Body::Text { text: answer.to_string(), truncated: false }),
        ..Request::default()
    }
}

/// A poll, then a click that posts an order.
fn run() -> Run {
    let order = Request {
        request_headers: json!({ "Authorization": "Bearer [REDACTED]", "Cookie": "theme=[REDACTED]; sid=[REDACTED]" })
            .as_object()
            .cloned()
            .unwrap(),
        request_body: Some(r#"{"item":"lamp","count":2}"#.to_owned()),
        ..request("POST /api/orders", 201, json!({ "id": 7 }))
    };
    let click = json!({
        "at": 2000.0, "action": "click", "effects": { "requests": [{ "request": 1 }] },
        "target": { "role": "button", "name": "Order", "locators": { "attribute": "#order" } },
    });
    let target_url = "https://shop.test/".to_owned();
    Run {
        visits: vec![Visit { url: target_url.clone(), ..Visit::default() }],
        head: RunHeader { id: "rt_1".to_owned(), status: RecordingState::Stopped, target_url, ..RunHeader::default() },
        steps: vec![serde_json::from_value(click).unwrap()],
        requests: vec![request("GET /api/poll", 200, json!([])), order],
        ..Run::default()
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_step_is_linked_to_its_request_and_not_to_polling() {
    let files = render(&run(), 0.0);
    let text = |name: &str| &files.iter().find(|(file, _)| *file == name).unwrap().1;
    let graph: Value = serde_json::from_str(text("causal-graph.json")).unwrap();
    let edges: Vec<_> =
        graph["edges"].as_array().unwrap().iter().map(|edge| json!([edge["from"], edge["to"]])).collect();
    assert_eq!(edges, [json!(["interaction:1", "network:2"])]);
    assert!(text("REGISTRY.md").contains("`POST https://shop.test/api/orders` → 201"));
    assert!(text("CAUSAL.md").ends_with("caused\n\n- `GET https://shop.test/api/poll` × 1\n"));
    assert_eq!(flaws(&files), []);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_file_that_is_emptied_cut_or_replaced_is_named() {
    for (seed, mut rng) in seeded(130) {
        let mut files = render(&run(), 0.0);
        let (name, text) = &mut files[seed as usize % FILES.len()];
        let name = *name;
        *text = match below(&mut rng, 3) {
            0 => String::new(),
            1 => text.chars().take(below(&mut rng, text.len().min(12) - 1)).collect(),
            _ => json!({ "other": random::json(&mut rng, 2) }).to_string(),
        };
        assert_eq!(flaws(&files).iter().map(|flaw| flaw.file).collect::<Vec<_>>(), [name], "seed {seed}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn files_that_disagree_are_named() {
    for (file, from, to) in [
        ("causal-graph.json", "network:2", "network:1"),
        ("recipe.json", "rt_1", "rt_2"),
        ("raw-dump.json", "/api/poll", "/api/other"),
    ] {
        let mut files = render(&run(), 0.0);
        files.iter_mut().filter(|(name, _)| *name == file).for_each(|(_, text)| *text = text.replace(from, to));
        assert_eq!(flaws(&files).iter().map(|flaw| flaw.file).collect::<Vec<_>>(), [file]);
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn values_in_a_path_become_parameters() {
    let known = BTreeSet::from(["blue-lamp".to_owned(), "search".to_owned()]);
    for (path, expected) in [
        ("/orders/42", "/orders/{id}"),
        ("/api/v2/categories/7/items/INV-1001.json", "/api/v2/categories/{categoryId}/items/{id}.json"),
        ("/c/3f2b8c1e-5d4a-4e6f-9a7b-0c1d2e3f4a5b/edit", "/c/{id}/edit"),
        ("/customers/cus_9sQ2xK", "/customers/{id}"),
        ("/users/ada%40example.test", "/users/{id}"),
        ("/products/blue-lamp", "/products/{id}"),
        ("/2026/12/25", "/{id1}/{id2}/{id}"),
        ("/api/search", "/api/search"),
        ("/v1beta1/oauth2/sha256/2fa/@me/caf%C3%A9", "/v1beta1/oauth2/sha256/2fa/@me/caf%C3%A9"),
        ("/", "/"),
    ] {
        assert_eq!(paths::template(path, &known).0, expected);
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn the_draft_has_calls_with_their_schemas_and_credentials_and_no_assets() {
    let mut run = run();
    run.requests.extend([
        request("GET /api/orders/7?full=true", 200, json!({ "total": 2, "note": null, "at": "2026-01-02T03:04:05Z" })),
        request("GET /api/orders/8", 200, json!({ "total": 2.5, "at": "2026-01-02T03:04:06Z" })),
        request("GET https://api.shop.test/me", 200, json!({ "17": true })),
        request("POST https://metrics.test/collect", 200, json!({})),
        request("GET /api/never", 0, Value::Null),
        Request { mime_type: "image/svg+xml".to_owned(), ..request("GET /icons", 200, Value::Null) },
        Request { resource_type: "Script".to_owned(), ..request("GET /app", 200, Value::Null) },
    ]);
    let draft = openapi::describe(&run);
    let paths = &draft["paths"];
    assert!(paths.as_object().unwrap().keys().eq(["/api/orders", "/api/orders/{id}", "/api/poll", "/me"]));

    let (post, get) = (&paths["/api/orders"]["post"], &paths["/api/orders/{id}"]["get"]);
    assert_eq!(post["security"], json!([{ "bearerAuth": [], "cookie_sid": [] }]));
    assert_eq!(post["requestBody"]["content"]["application/json"]["schema"]["properties"]["count"]["type"], "integer");
    assert_eq!(
        get["parameters"][0],
        json!({ "name": "id", "in": "path", "required": true, "schema": { "type": "integer" } })
    );
    assert_eq!(get["parameters"][1]["schema"]["type"], "boolean");
    let properties = json!({ "total": { "type": "number" }, "note": { "type": "null" }, "at": { "type": "string", "format": "date-time" } });
    let order = json!({ "type": "object", "properties": properties, "required": ["total", "at"] });
    assert_eq!(get["responses"]["200"]["content"]["application/json"]["schema"], order);
    assert_eq!(paths["/me"]["get"]["servers"], json!([{ "url": "https://api.shop.test" }]));
}

fn fits(value: &Value, schema: &Value) -> bool {
    let allows =
        |kind: &str| schema["type"] == kind || schema["type"].as_array().is_some_and(|all| all.contains(&json!(kind)));
    match value {
        Value::Null => allows("null"),
        Value::Bool(_) => allows("boolean"),
        Value::Number(number) => allows("number") || !number.is_f64() && allows("integer"),
        Value::String(_) => allows("string"),
        Value::Array(items) => allows("array") && items.iter().all(|item| fits(item, &schema["items"])),
        Value::Object(fields) => {
            let of = |key: &str| schema["properties"].get(key).unwrap_or(&schema["additionalProperties"]);
            let mut required = schema["required"].as_array().into_iter().flatten();
            allows("object")
                && fields.iter().all(|(key, field)| fits(field, of(key)))
                && required.all(|key| fields.contains_key(key.as_str().unwrap()))
        }
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn every_sample_fits_the_schema_inferred_from_it() {
    for (seed, mut rng) in seeded(300) {
        let samples: Vec<_> = (0..4).map(|_| random::json(&mut rng, 3)).collect();
        let schema = schema::infer(&samples.iter().collect::<Vec<_>>());
        assert!(samples.iter().all(|sample| fits(sample, &schema)), "seed {seed}: {schema}");
    }
}
