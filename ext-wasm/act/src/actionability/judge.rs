//! Whether a person could use an element, by what the collector found at it.

use serde::Deserialize;
use serde_json::Value;
use tabroost_base::text::escaped;
use tabroost_protocol::{Code, Problem};

use crate::locate::Element;

/// Something that bounces for ever is used all the same after this long. The check at landing covers a miss.
const ENDLESS_MOTION_MS: f64 = 500.0;

pub type Point = [f64; 2];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Needs {
    Hover,
    /// Will be pressed with the pointer.
    Click,
    /// Will be given the focus, or a value.
    Keyboard,
    Text,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum Motion {
    #[default]
    Still,
    Passing,
    Endless,
}

/// What the collector found at the element, or at a frame around it.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "Aim", optional_fields))]
pub struct Facts {
    pub visible: bool,
    pub enabled: bool,
    pub editable: bool,
    pub inert: bool,
    pub motion: Motion,
    pub point: Option<Point>,
    pub covered_by: Option<String>,
    /// What is at the point is a frame.
    pub hits_frame: bool,
    /// The address of the link at the point, and whether that opens in another tab.
    pub leads_to: Option<String>,
    pub opens_tab: bool,
    /// A press takes the focus from a field that has yet to commit what was typed into it.
    pub ends_edit: bool,
    pub scrolled: bool,
    pub viewport: Point,
    /// The element as a form field, if it is wanted for the keyboard.
    #[cfg_attr(feature = "typescript", ts(type = "Field | null"))]
    pub field: Value,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Obstacle {
    Hidden,
    Disabled,
    NotEditable,
    Inert,
    Moving,
    Covered(String),
    OutOfView,
}

impl Obstacle {
    pub fn problem(&self, element: &Element) -> Problem {
        let (state, advice) = match self {
            Self::Hidden => ("not visible".to_owned(), "Open or hover over what holds it"),
            Self::Disabled => ("disabled".to_owned(), "Do what the page needs to enable it"),
            Self::NotEditable => {
                ("not editable: it is read-only or not a text field".to_owned(), "Choose another field")
            }
            Self::Inert => ("inert".to_owned(), "Close the dialog or panel in front of it"),
            Self::Moving => ("still moving".to_owned(), "Call again"),
            Self::Covered(cover) => (format!("covered by {}", escaped(cover)), "Close or dismiss that first"),
            Self::OutOfView => {
                ("outside the viewport, and scrolling does not bring it in".to_owned(), "Open what holds it")
            }
        };
        let problem =
            Problem::new(Code::NotActionable, format!("{} is {state}. Nothing was done. {advice}.", element.label));
        if let Self::Covered(cover) = self { problem.with("coveredBy", cover.as_str()) } else { problem }
    }
}

/// The point of impact, or what stands in the way after `waited` milliseconds.
pub fn judge(facts: &Facts, needs: Needs, waited: f64) -> Result<Point, Obstacle> {
    let checks = [
        (!facts.visible, Obstacle::Hidden),
        (!facts.enabled && needs != Needs::Hover, Obstacle::Disabled),
        (!facts.editable && needs == Needs::Text, Obstacle::NotEditable),
        (facts.inert, Obstacle::Inert),
    ];
    checks
        .into_iter()
        .find(|(fails, _)| *fails)
        .map_or_else(|| judge_hit(facts, needs, waited), |(_, obstacle)| Err(obstacle))
}

pub(super) fn judge_hit(facts: &Facts, needs: Needs, waited: f64) -> Result<Point, Obstacle> {
    let is_moving = facts.motion == Motion::Passing || (facts.motion == Motion::Endless && waited < ENDLESS_MOTION_MS);
    if is_moving && matches!(needs, Needs::Hover | Needs::Click) {
        return Err(Obstacle::Moving);
    }
    facts.point.ok_or_else(|| facts.covered_by.clone().map_or(Obstacle::OutOfView, Obstacle::Covered))
}
