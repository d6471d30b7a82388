//! The whole page, or what has changed in it.

use std::rc::Rc;

use serde_json::{Value, json};
use tabroost_act::condition::look::lines_of;
use tabroost_base::text::{counted, listed, quoted, shorten};
use tabroost_page::scripts::CanvasShare;
use tabroost_page::snapshot::diff::{Diff, Sign};
use tabroost_page::snapshot::{Item, is_control};
use tabroost_page::tab::{Page, Tab};
use tabroost_protocol::Result;

use super::controls::{Control, is_scope};
use super::{Frontier, controls, reference};

const CONTENT_CHARS: usize = 6000;
const CONTROL_CHARS: usize = 12_000;
const OUTLINE_CHARS: usize = 3000;
const DIFF_CHARS: usize = 4000;

fn level(heading: &Item) -> Option<u32> {
    heading.notes.iter().find_map(|note| note.strip_prefix("level=")?.parse().ok())
}

pub fn gist(page: &Page, controls: &[Control]) -> String {
    let mut parts = vec![quoted(page.title(), 100)];
    parts.extend(
        page.root.first(&|item| item.role.ends_with("dialog")).map(|dialog| format!("{} is open", dialog.label())),
    );
    parts.extend(page.root.first(&|item| item.role == "heading").map(Item::label));
    let count = |test: fn(&str) -> bool| controls.iter().filter(|control| test(&control.item.role)).count();
    let counts = [
        counted(
            count(|role| role.ends_with("box") || matches!(role, "radio" | "switch" | "slider" | "spinbutton")),
            "field",
        ),
        counted(count(|role| role == "button"), "button"),
        counted(count(|role| role == "link"), "link"),
    ];
    parts.push(listed(&counts, 3, ", "));
    parts.join("; ")
}

/// `content` and `outline`, of these items.
pub fn text(items: &[Rc<Item>], frontier: &mut Frontier) -> (Value, Value) {
    let mut signposts = Vec::new();
    for top in items {
        top.walk(&mut |item, path| {
            if item.role == "heading" || is_scope(item) {
                let (name, depth) = (shorten(item.words(), 120), path.iter().filter(|above| is_scope(above)).count());
                signposts.push(json!({ "role": item.role, "name": name, "ref": reference(item.reference), "level": level(item), "depth": depth }));
            }
        });
    }
    let outline = frontier.fit("details", signposts, OUTLINE_CHARS);
    let headings: Vec<_> =
        outline.iter().filter(|entry| entry["role"] == "heading").map(|entry| &entry["name"]).collect();
    let pieces = |line: String| {
        line.chars()
            .collect::<Vec<_>>()
            .chunks(CONTENT_CHARS / 2)
            .map(|piece| Value::from(String::from_iter(piece)))
            .collect::<Vec<_>>()
    };
    let lines: Vec<Value> = lines_of(items).into_iter().flat_map(pieces).collect();
    let (count, shown) = (lines.len(), frontier.fit("content", lines, CONTENT_CHARS));
    let text = shown.iter().filter_map(Value::as_str).collect::<Vec<_>>().join("\n");
    (json!({ "text": text, "headings": headings, "complete": shown.len() == count }), outline.into())
}

/// Those in a dialog come first, then those in view.
pub async fn action_space(
    tab: &Tab,
    page: &Page,
    mut controls: Vec<Control>,
    frontier: &mut Frontier<'_>,
) -> Result<Value> {
    let placements = controls::placements(tab, page, &controls).await?;
    let placement = |control: &Control| placements.get(&control.item.key).copied().unwrap_or_default();
    controls.sort_by_key(|control| {
        (!control.scope.as_ref().is_some_and(|scope| scope.role.ends_with("dialog")), !placement(control).in_viewport)
    });
    let items = frontier.fit(
        "action-space",
        controls.iter().map(|control| control.view(placement(control))).collect(),
        CONTROL_CHARS,
    );
    let mut scopes: Vec<Value> = Vec::new();
    for scope in controls.iter().take(items.len()).filter_map(|control| control.scope.as_ref()) {
        let view = json!({ "ref": reference(scope.reference), "role": scope.role, "name": shorten(&scope.name, 120) });
        scopes.extend((!scopes.contains(&view)).then_some(view));
    }
    let coverage = json!({ "shown": items.len(), "total": controls.len(), "complete": items.len() == controls.len() });
    Ok(json!({ "coverage": coverage, "scopes": scopes, "items": items }))
}

pub fn tree_diff(diff: &Diff) -> Value {
    let count = |sign| diff.changes.iter().filter(|change| change.sign == sign).count();
    let text = diff.render(DIFF_CHARS);
    json!({ "added": count(Sign::Added), "changed": count(Sign::Changed), "removed": count(Sign::Removed), "text": text.trim_start() })
}

pub fn causal(tab: &Tab, since: f64) -> Value {
    let capture = tab.capture.borrow();
    let data = capture
        .requests
        .iter()
        .filter(|request| request.stamp.at >= since && (request.is_xhr() || request.kind == "Document"));
    let request = |request: &tabroost_page::capture::network::Request| {
        let brief = json!({ "id": request.id(), "method": request.method, "url": shorten(&request.url, 150), "status": request.status() });
        tabroost_page::capture::listing::stamped(brief, &request.stamp)
    };
    let errors = capture.logs.iter().filter(|log| log.stamp.at >= since && log.level == "error");
    json!({
        "requests": data.rev().take(10).map(request).collect::<Vec<_>>(),
        "events": errors.rev().take(5).map(|log| json!({ "type": "error", "text": shorten(&log.text, 200) })).collect::<Vec<_>>(),
    })
}

/// Why the outline alone would not do, if it would not.
pub async fn needs_picture(tab: &Tab, page: &Page, controls: &[Control]) -> Result<Option<&'static str>> {
    let unnamed = controls
        .iter()
        .filter(|control| {
            control.item.words().is_empty() && (control.item.children.is_empty() || is_control(&control.item.role))
        })
        .count();
    if unnamed >= 3 && unnamed * 2 >= controls.len() {
        return Ok(Some("most controls have no name"));
    }
    let share = tab.ask(&page.documents[0], CanvasShare {}).await?;
    let is_bare = lines_of(&page.root.children).concat().len() < 200;
    Ok((share >= 0.4 || (share >= 0.04 && is_bare)).then_some("the page is mostly canvas"))
}
