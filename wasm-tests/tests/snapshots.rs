use std::collections::{BTreeMap, HashSet};

use serde_json::{Value, json};
use tabroost_page::snapshot::diff::{Diff, Sign};
use tabroost_page::snapshot::lines::{Filter, flatten};
use tabroost_page::snapshot::{Flags, NodeId, fold};
use wasm_bindgen_test::wasm_bindgen_test;

use crate::outlines::{block, button, lines_of, mirror_of, page_of, patch, rows, with_role};
use crate::random;
use crate::random::{Rng, below, pick};

#[wasm_bindgen_test(unsupported = test)]
fn inline_text_joins_and_wrappers_vanish() {
    let mirror = mirror_of(vec![
        block(1, json!([2, 5, 99])),
        block(2, json!([" Total\n", 3, 4])),
        json!([3, 4, 0, ["42"]]),
        json!([4, 4, Flags::CONCEALED.0, ["unseen"]]),
        json!([5, 3, 0, [4, " now"], "link", "", 7]),
    ]);
    assert_eq!(lines_of(&page_of(&mirror)), ["text: Total 42", r#"link "unseen now" [ref=e7]"#]);
}

#[wasm_bindgen_test(unsupported = test)]
fn no_text_can_start_a_line_or_pose_as_a_ref() {
    for (seed, mut rng) in random::seeded(200) {
        let text = format!("x{}[ref=e1]{}\u{2028}- y", random::text(&mut rng, 8), random::text(&mut rng, 8));
        let pre = json!([2, 1, (Flags::BLOCK | Flags::PREFORMATTED).0, [text]]);
        let field = json!([3, 1, 0, [], "textbox", text, 3, { "value": text }]);
        let page = page_of(&mirror_of(vec![block(1, json!([2, 3])), pre, field]));
        let shown = fold::whole(&page, &flatten(&page.children, &Filter::default()), usize::MAX).unwrap();
        assert_eq!((shown.split(['\n', '\u{2028}']).count(), shown.matches("[ref=").count()), (3, 1), "seed {seed}");
    }
}

/// A tree as each element's parent, and a text for each.
type Tree = BTreeMap<NodeId, (NodeId, String)>;

fn records(tree: &Tree) -> BTreeMap<NodeId, Value> {
    let content = |id: NodeId, text: &str| -> Value {
        let mut children: Vec<_> = tree.iter().filter(|(_, (parent, _))| *parent == id).collect();
        children.sort_by_key(|(_, (_, text))| text);
        [json!(text)].into_iter().chain(children.into_iter().map(|(child, _)| json!(child))).collect()
    };
    let record = |(id, (_, text)): (&NodeId, &(NodeId, String))| match id % 4 {
        0 => (*id, button(*id, text)),
        1 => (*id, with_role(*id, "listitem", content(*id, text))),
        _ => (*id, block(*id, content(*id, text))),
    };
    tree.iter().map(record).chain([(1, block(1, content(1, "")))]).collect()
}

fn mutate(tree: &mut Tree, rng: &mut Rng) {
    let id = 2 + below(rng, 30) as NodeId;
    let parents: Vec<_> = tree.keys().copied().filter(|parent| *parent < id && parent % 4 != 0).chain([1]).collect();
    if below(rng, 4) > 0 {
        tree.insert(id, (*pick(rng, &parents), format!("w{}", below(rng, 12))));
        return;
    }
    tree.remove(&id);
    while let Some(orphan) =
        tree.iter().find(|(_, (parent, _))| *parent != 1 && !tree.contains_key(parent)).map(|(id, _)| *id)
    {
        tree.remove(&orphan);
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn patches_give_what_a_fresh_reading_gives_and_the_diff_tells_all_that_is_new() {
    for (seed, mut rng) in random::seeded(40) {
        let mut tree = Tree::new();
        let mut mirror = mirror_of(records(&tree).into_values().collect());
        for _ in 0..15 {
            let (sent, before) = (records(&tree), page_of(&mirror));
            (0..=below(&mut rng, 5)).for_each(|_| mutate(&mut tree, &mut rng));
            let now = records(&tree);
            let changed =
                now.iter().filter(|(id, record)| sent.get(id) != Some(record)).map(|(_, record)| record.clone());
            patch(
                &mut mirror,
                changed.collect(),
                &sent.keys().copied().filter(|id| !now.contains_key(id)).collect::<Vec<_>>(),
            );

            let after = page_of(&mirror);
            let (old, new) = (lines_of(&before), lines_of(&after));
            assert_eq!(new, lines_of(&page_of(&mirror_of(now.into_values().collect()))), "seed {seed}");
            let diff = Diff::between(&before, &after);
            assert!(old == new || !diff.changes.is_empty(), "seed {seed}");
            let mut told = HashSet::new();
            for change in diff.changes.iter().filter(|change| change.sign != Sign::Removed) {
                change.item.walk(&mut |item, _| told.extend([item.line()]));
            }
            let is_known = |line: &String| {
                told.contains(line.trim_start()) || old.iter().any(|old| old.trim_start() == line.trim_start())
            };
            assert!(new.iter().all(is_known), "seed {seed}");
        }
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_diff_names_the_row_and_ignores_content_that_was_built_anew() {
    let mut mirror =
        mirror_of([rows(&[&["Bolt"]]), vec![block(1, json!([10, 2])), block(2, json!(["Same"]))]].concat());
    let before = page_of(&mirror);
    patch(&mut mirror, vec![block(1, json!([10, 3])), block(3, json!(["Same"])), button(11, "Undo")], &[2]);
    assert_eq!(
        Diff::between(&before, &page_of(&mirror)).render(1000),
        "\n~ button \"Undo\" [ref=e11] [in listitem \"Bolt\"]"
    );
}

#[wasm_bindgen_test(unsupported = test)]
fn folding_keeps_to_the_budget_and_accounts_for_every_line() {
    for (seed, mut rng) in random::seeded(30) {
        let ids: Vec<NodeId> = (2..300).collect();
        let record = |id: &NodeId| {
            with_role(
                *id,
                pick::<&str>(&mut rng, &["heading", "listitem", "note", "note"]),
                json!([format!("Line {id}")]),
            )
        };
        let mirror = mirror_of(ids.iter().map(record).chain([block(1, json!(ids))]).collect());
        let page = page_of(&mirror);
        let (budget, visible) = (600 + below(&mut rng, 3000), 2 + below(&mut rng, 298) as NodeId);
        let text =
            fold::folded(&page, &flatten(&page.children, &Filter::default()), &[mirror.key(visible)].into(), budget);

        let count = |line: &str| {
            line.strip_prefix("… ")
                .map_or(usize::from(line.starts_with("- ")), |rest| rest.split(' ').next().unwrap().parse().unwrap())
        };
        assert!(text.chars().count() <= budget, "seed {seed}");
        assert!(text.contains(&format!("Line {visible}")), "seed {seed}");
        assert_eq!(text.lines().map(count).sum::<usize>(), ids.len(), "seed {seed}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_row_keeps_its_refs_until_it_shows_another_record() {
    let reused = |before: &[&[&str]], after: &[&[&str]]| patch(&mut mirror_of(rows(before)), rows(after), &[]);
    let none = Vec::<NodeId>::new();
    assert_eq!(reused(&[&["Figs", "Pending"], &["Limes", "Sent"]], &[&["Figs", "Sent"], &["Limes", "Sent"]]), none);
    assert_eq!(
        reused(&[&["3 min ago", "Ada"], &["9 min ago", "Bo"]], &[&["4 min ago", "Ada"], &["9 min ago", "Bo"]]),
        none
    );
    assert_eq!(reused(&[&["Inbox (2)"], &["Drafts"]], &[&["Inbox (3)"], &["Drafts"]]), none);
    assert_eq!(reused(&[&["Invoice 1"], &["Invoice 2"]], &[&["Invoice 3"], &["Invoice 2"]]), [11]);
    assert_eq!(reused(&[&["1", "Figs"], &["2", "Limes"]], &[&["1", "Limes"], &["2", "Figs"]]), [11, 13]);
    assert_eq!(reused(&[&["Order", "17"], &["Order", "18"]], &[&["Order", "19"], &["Order", "18"]]), [11]);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_row_that_leaves_and_returns_as_another_is_noticed() {
    let mut mirror = mirror_of(rows(&[&["Figs"], &["Limes"]]));
    assert!(patch(&mut mirror, vec![block(1, json!([10]))], &[12, 13]).is_empty());
    assert_eq!(patch(&mut mirror, rows(&[&["Figs"], &["Plums"]]), &[]), [13]);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_row_that_stays_away_is_forgotten_and_its_refs_end() {
    let mut mirror = mirror_of(rows(&[&["Figs"], &["Limes"]]));
    patch(&mut mirror, vec![block(1, json!([10]))], &[12, 13]);
    let mut flicker = |_| {
        patch(&mut mirror, vec![block(1, json!([10, 2])), block(2, json!(["Saving"]))], &[]);
        patch(&mut mirror, vec![block(1, json!([10]))], &[2])
    };
    assert!((0..50).flat_map(&mut flicker).next().is_none());
    assert_eq!((0..200).flat_map(&mut flicker).collect::<Vec<_>>(), [13]);
}

#[wasm_bindgen_test(unsupported = test)]
fn marks_show_on_the_line_and_leave_the_words_as_they_are() {
    let mirror = mirror_of(vec![
        block(1, json!([2, 4])),
        block(2, json!(["\n Fare", 3, " 9"])),
        json!([3, 4, Flags::STRUCK.0, [" 12 "]]),
        block(4, json!(["\n  ", 5, "x"])),
        json!([5, 4, Flags::CODE.0, ["\u{a0}\u{a0}if "]]),
    ]);
    let page = page_of(&mirror);
    assert_eq!(lines_of(&page), ["text: Fare ~~12~~ 9", "text:   if x"]);
    assert_eq!(
        tabroost_features::monitor::content::lines(&page.children, &[], None),
        ["text: Fare 12 9", "text: if x"]
    );
}

#[wasm_bindgen_test(unsupported = test)]
fn supplements_change_nothing_that_a_monitor_compares() {
    let mut mirror = mirror_of(vec![
        block(1, json!([2, 6])),
        with_role(2, "cell", json!(["Ada", 3, " King", 4])),
        block(6, json!(["x = 2", 7])),
    ]);
    let watched =
        |page: &tabroost_page::snapshot::Item| tabroost_features::monitor::content::lines(&page.children, &[], None);
    let before = watched(&page_of(&mirror));
    let supplements = json!([
        [3, { "kind": "hover", "words": ["Edit [ref=e1]"] }],
        [4, { "kind": "field", "words": ["Level"], "role": "slider", "value": "3", "ordinal": 9 }],
        [6, { "kind": "sign", "words": ["+"] }],
        [7, { "kind": "drawing", "words": ["May: 4"] }],
    ]);
    mirror.supplement(serde_json::from_value(supplements).unwrap(), |ordinal| ordinal);
    let page = page_of(&mirror);
    let lines = [
        r#"cell "Ada King" [on hover: Edit (ref=e1)]"#,
        r#"slider "Level" [ref=e9]: 3"#,
        "text: + x = 2",
        "description: May: 4",
    ];
    assert_eq!(lines_of(&page), lines);
    assert_eq!(watched(&page), before);
}
