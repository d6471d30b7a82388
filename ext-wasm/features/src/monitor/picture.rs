//! A region as a picture. It is cut into tiles, and each becomes a line, so that what moves by itself is learnt as noise
//! like any other.

use serde::Deserialize;
use serde_json::json;
use tabroost_act::screenshot::{self, Area, Fit};
use tabroost_call::context::{Caller, TabCx};
use tabroost_protocol::{Problem, Result};

use crate::replay::pictures;

const ROLE: &str = "tile: ";

#[derive(Deserialize)]
struct Tile {
    /// x, y, width and height.
    bounds: [u32; 4],
    sum: String,
}

#[derive(Clone)]
pub(super) struct Shot {
    /// A PNG, as base64.
    data: String,
    sites: Vec<String>,
}

pub(super) fn is_tile(line: &str) -> bool {
    line.starts_with(ROLE)
}

pub(super) async fn take(cx: &TabCx, area: Area) -> Result<(Shot, Vec<String>)> {
    let data = screenshot::capture(cx, area, None, Fit::FILE).await?.data;
    let tiles = cx.browser().call("shell.tilesOf", json!([data])).await?;
    let tiles: Vec<Tile> = serde_json::from_value(tiles).map_err(Problem::internal)?;
    let line = |Tile { bounds: [x, y, width, height], sum }| format!("{ROLE}{x} {y} {width} {height} is {sum}");
    Ok((Shot { data, sites: pictures::sites_of(&cx.tab) }, tiles.into_iter().map(line).collect()))
}

/// Stores the picture with the tiles among `changed` marked, and gives its id. `None` if there are none.
pub(super) async fn keep_marked<'a>(
    caller: &Caller,
    shot: &Shot,
    changed: impl Iterator<Item = &'a str>,
) -> Option<String> {
    let bounds =
        |line: &str| Some(line.strip_prefix(ROLE)?.split(' ').take(4).flat_map(str::parse).collect::<Vec<u32>>());
    let areas = Some(changed.filter_map(bounds).collect::<Vec<_>>()).filter(|areas| !areas.is_empty())?;
    let marked = caller.browser().call("shell.markPicture", json!([shot.data, areas])).await.ok()?;
    pictures::store(caller, shot.sites.clone(), marked.as_str()?.to_owned()).await
}

/// A diff's lines, with one sentence for all of its tiles.
pub(super) fn summed_up(diff: &str) -> String {
    let (tiles, mut rest): (Vec<_>, Vec<_>) = diff.lines().partition(|line| line.get(2..).is_some_and(is_tile));
    rest.extend(tiles.iter().any(|line| !line.starts_with(' ')).then_some("+ picture: it looks different"));
    rest.join("\n")
}
