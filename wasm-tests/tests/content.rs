use serde_json::json;
use tabroost_features::content::grid::Grid;
use tabroost_features::content::markdown::{Style, render};
use tabroost_features::content::rows::{Rows, csv_line};
use tabroost_features::content::stitch::Stitch;
use tabroost_features::content::tree::{BLOCK, Record};
use tabroost_features::content::{Tree, article, sections, tables};
use wasm_bindgen_test::wasm_bindgen_test;

use crate::random::{below, pick, seeded, text};

/// A node a line, indented by its depth: `tag name=value …`, or `"text`.
fn tree(outline: &str) -> Tree {
    let record = |(at, line): (usize, &str)| {
        let (depth, line) = (line.len() - line.trim_start().len(), line.trim_start());
        if let Some(text) = line.strip_prefix('"') {
            return Record { depth, name: text.to_owned(), ..Record::default() };
        }
        let name = line.split(' ').next().unwrap().to_owned();
        let attributes =
            line.split(' ').filter_map(|it| it.split_once('=')).map(|(a, b)| (a.into(), b.into())).collect();
        Record {
            depth,
            flags: if name == "a" { 0 } else { BLOCK },
            name,
            id: at as u32 + 1,
            attributes,
            ..Record::default()
        }
    };
    Tree::new(outline.lines().enumerate().map(record).collect())
}

fn rows(outline: &str) -> Rows {
    let tree = tree(outline);
    Rows::of_grid(tree.root(), &Grid::of(tree.root()))
}

#[wasm_bindgen_test(unsupported = test)]
fn pinned_columns_join_their_rows() {
    let row = |index, column, role, text| {
        format!("\n div role=row aria-rowindex={index}\n  div role={role} aria-colindex={column}\n   \"{text}")
    };
    let parts = [
        row(1, 1, "columnheader", "A"),
        row(2, 1, "gridcell", "a"),
        row(1, 2, "columnheader", "B"),
        row(2, 2, "gridcell", "b"),
    ];
    assert_eq!(rows(&format!("div role=grid{}", parts.concat())).to_json(9)["rows"], json!([{ "a": "a", "b": "b" }]));
}

/// A row for each letter, the first of them `above` rows down.
fn read(letters: &str, above: usize) -> Rows {
    let mut read =
        rows(&letters.chars().fold("table".to_owned(), |table, c| table + &format!("\n tr\n  td\n   \"{c}")));
    read.rows.iter_mut().zip(above..).for_each(|(row, at)| row.top = at as i32 * 20);
    read
}

fn letters(stitch: &Stitch) -> String {
    stitch.all.rows.iter().map(|row| row.values[0].1.as_str()).collect()
}

#[wasm_bindgen_test(unsupported = test)]
fn equal_rows_stay_but_none_is_collected_twice() {
    let mut stitch = Stitch::default();
    // It grows, a row changes, and it scrolls with no telling how far.
    assert_eq!(["aab", "aabc", "aaBca", "Bca", "cd"].map(|texts| stitch.extend(&read(texts, 0))), [3, 1, 2, 0, 1]);
    stitch.turn();
    stitch.extend(&read("da", 0));
    assert_eq!(letters(&stitch), "aabcBadda");
}

#[wasm_bindgen_test(unsupported = test)]
fn any_windows_on_a_list_of_mostly_equal_rows_give_that_list() {
    for (_, mut random) in seeded(200) {
        let list: String = (0..30).map(|_| ['a', 'a', 'a', 'b'][below(&mut random, 4)]).collect();
        let (mut stitch, mut start, mut end) = (Stitch::default(), 0, 0);
        while end < list.len() {
            end = (end + below(&mut random, 6) + 1).min(list.len());
            stitch.extend(&read(&list[start..end], start));
            start += below(&mut random, end - start);
        }
        assert_eq!(letters(&stitch), list);
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_formula_stays_text_in_csv() {
    let cells = ["=1+1", " @a", "+1", "-1+2", "-1.5", "\tx", "a;=b"];
    assert_eq!(csv_line(cells.into_iter()), "'=1+1,' @a,'+1,'-1+2,-1.5,\"'\tx\",\"a;=b\"\r\n");
}

#[wasm_bindgen_test(unsupported = test)]
fn a_list_of_links_is_the_content_of_a_page_without_prose() {
    let page = tree("body\n nav\n  \"Menu\n div\n  a href=http://s/1\n   h2\n    \"Lamp\n   p\n    \"Bright");
    assert_eq!(render(article::main_content(&page).root(), Style::Markdown), "## [Lamp](http://s/1)\n\nBright");
}

fn main_text(outline: &str) -> String {
    render(article::main_content(&tree(outline)).root(), Style::Text)
}

#[wasm_bindgen_test(unsupported = test)]
fn an_article_loses_its_teasers_and_boxes_of_links_but_not_its_code() {
    let (story, lead) = ("Lamps give light, mostly. ".repeat(30), "Something else, again, happened. ".repeat(9));
    let teaser = format!("\n   li\n    h3\n     a href=http://s/1\n      \"Other\n    p\n     \"{lead}");
    let page = format!(
        "body\n h1\n  \"Lamps\n div class=has-sidebar\n  div itemprop=articleBody\n   p\n    \"{story}\n   div class=scroll\n    pre\n     \"lamp --on\
         \n   div\n    a href=http://s/2\n     \"Read this too\n  ul{}\n div class=comments\n  p\n   \"{lead}",
        teaser.repeat(9)
    );
    assert_eq!(main_text(&page), format!("Lamps\n\n{}\n\nlamp --on", story.trim()));
}

#[wasm_bindgen_test(unsupported = test)]
fn short_sections_and_posts_stay_with_the_long_one() {
    let long = "Lamps give light, mostly. ".repeat(30);
    for part in ["section", "div class=post"] {
        let page = format!(
            "body\n div\n  {part}\n   div\n    p\n     \"{long}\n    p\n     \"{long}\n  {part}\n   p\n    \"Mine has given none for a week"
        );
        assert!(main_text(&page).ends_with("mostly.\n\nMine has given none for a week"), "{part}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_marked_article_wins_over_a_longer_feed() {
    let (story, filler) = ("Lamps give light. ".repeat(80), "Something else happened. ".repeat(200));
    let feed = format!("\n   p\n    \"{filler}").repeat(20);
    let page =
        format!("body\n div\n  h1\n   \"Lamps\n  div itemprop=articleBody\n   p\n    \"{story}\n div\n  div{feed}");
    assert_eq!(main_text(&page), format!("Lamps\n\n{}", story.trim()));
}

#[wasm_bindgen_test(unsupported = test)]
fn any_tree_can_be_read() {
    let tags = [
        "table",
        "tr",
        "td",
        "th rowspan=0",
        "td colspan=4294967295",
        "td aria-colindex=9",
        "a href=x",
        "b",
        "ol",
        "li",
        "h2",
        "pre",
        "nav",
    ];
    for (seed, mut rng) in seeded(300) {
        let (mut outline, mut depth) = ("table".to_owned(), 0);
        for _ in 0..40 {
            depth = (depth + 1usize).saturating_sub(below(&mut rng, 3)).max(1);
            let (indent, words) = (" ".repeat(depth), text(&mut rng, 4).replace('\n', " "));
            outline += &format!("\n{indent}{}\n{indent} \"{words}", pick(&mut rng, &tags));
        }
        let page = tree(&outline);
        let grid = Grid::of(page.root());
        assert!(grid.body.iter().all(|row| row.cells.len() == grid.width), "{seed}");
        assert!(!render(article::main_content(&page).root(), Style::WithImages).contains('\0'), "{seed}");
        assert!(tables::detect(page.root()).iter().all(|table| table.rows().to_json(1)["rows"].is_array()), "{seed}");
        assert!(sections::detect(page.root()).is_empty(), "{seed}");
    }
}
