//! The collector's methods that need no type of a higher layer.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{ElementHandle, NodeHandles};
use crate::page_functions;
use crate::snapshot::NodeId;

page_functions! {
    Collector;
    "readyState" => pub ReadyState {} -> String;
    "origin" => pub Origin {} -> String;
    "optsOut" => pub OptsOut {} -> bool;
    /// Counts mutations from now on, with no need for a read.
    "pulse" => pub TakePulse {} -> Pulse;
    /// Has Chrome compute the styles and boxes that are due.
    "render" => pub Render {} -> ();
    "signal" => pub RaiseSignal { name: String } -> ();
    /// Until the document mutates. Styles change without that, so `ms` is also how often the core looks again.
    "waitForChange" => pub WaitForChange { ms: f64 } -> ();
    "nextFrame" => pub NextFrame {} -> ();
    "forgetAnswers" => pub ForgetAnswers {} -> ();
    "learn" => pub Learn { nodes: NodeHandles } -> ();
    "learnFrame" => pub LearnFrame { owner: ElementHandle, frame_id: String } -> ();
}

// Input.
page_functions! {
    Collector;
    "takesInput" => pub TakesInput {} -> bool;
    /// Ends the guard, and says what it saw.
    "landing" => pub EndGuard {} -> Option<Landing>;
    /// Holds later calls until the guard has seen so many releases of a button, or insertions of text.
    "awaitInput" => pub AwaitInput { gestures: u32 } -> ();
    "stopAwaitingInput" => pub StopAwaitingInput {} -> ();
    "keepFocus" => pub KeepFocus {} -> ();
    "focus" => pub FocusField { id: NodeId, select: bool } -> bool;
    "pick" => pub PickValue { id: NodeId, value: String } -> bool;
    "insertSecret" => pub InsertSecret { id: NodeId, text: String } -> bool;
    "chooseOptions" => pub ChooseOptions { id: NodeId, option_ids: Vec<NodeId>, leaves_focus: bool } -> ();
}

// Places and pictures.
page_functions! {
    Collector;
    "viewport" => pub ReadViewport {} -> Viewport;
    "inView" => pub InView {} -> Vec<NodeId>;
    "reveal" => pub Reveal { id: NodeId } -> Option<Rect>;
    /// Carries two points of an inner frame, as fractions of its viewport, into this one.
    "placeInFrame" => pub PlaceInFrame { id: NodeId, fractions: [[f64; 2]; 2] } -> [[f64; 2]; 2] as "[number, number][]";
    /// Until a scroll that the wheel began has ended.
    "awaitScroll" => pub AwaitScroll {} -> ();
    "scrollBy" => pub ScrollBy { id: Option<NodeId>, dx: f64, dy: f64 } -> Option<Scrolled>;
    /// Makes the pane in which an app scrolls as tall as its content. Gives the pixels that it still hides.
    "stretchPane" => pub StretchPane { most: f64 } -> f64;
    "releasePane" => pub ReleasePane {} -> ();
    /// Takes each control's id and ref.
    "drawLabels" => pub DrawLabels { controls: Vec<(NodeId, u32)> } -> Vec<u32>;
    "eraseLabels" => pub EraseLabels {} -> ();
}

// Secrets.
page_functions! {
    Collector;
    "tellSecrets" => pub TellSecrets {} -> ();
    "retellSecrets" => pub RetellSecrets {} -> ();
    "passwords" => pub Passwords {} -> Vec<String>;
    "shownText" => pub ShownText {} -> String;
    "veil" => pub Veil { secrets: Vec<String>, is_for_print: bool, hides_boxes: bool } -> ();
    "unveil" => pub Unveil {} -> ();
}

// Content.
page_functions! {
    Collector;
    "linkedData" => pub LinkedData {} -> Vec<String>;
    "selectorsOf" => pub SelectorsOf { ids: Vec<NodeId> } -> Vec<Option<String>>;
    "shownValueOf" => pub ShownValueOf { id: NodeId } -> Option<String>;
    /// Scrolls to each transparent element, and back. Gives how many it had no time for.
    "visitFading" => pub VisitFading { ids: Vec<NodeId>, ms: f64 } -> usize;
    "scrollToFading" => pub ScrollToFading { ids: Vec<NodeId>, text: String } -> bool;
    "countRows" => pub CountRows { id: NodeId } -> Option<usize>;
    "mayHideRows" => pub MayHideRows { row_id: NodeId, root_id: NodeId } -> bool;
    "hasRoomBelow" => pub HasRoomBelow { row_id: NodeId } -> bool;
    "scrolledAround" => pub ScrolledAround { id: NodeId } -> i32;
    "scrollRows" => pub ScrollRows { id: NodeId, to_start: bool } -> bool;
}

// Recording.
page_functions! {
    Collector;
    "record" => pub StartRecorder { options: RecorderOptions } -> ();
    "stopRecording" => pub StopRecorder {} -> ();
    "concludeStep" => pub ConcludeStep {} -> ();
    /// Whatever is done next is another step.
    "breakStep" => pub BreakStep {} -> ();
    /// Takes the number of the last message that was stored, by document.
    "acknowledge" => pub Acknowledge { stored: BTreeMap<String, u32> } -> ();
    "useSpareRoute" => pub UseSpareRoute { name: String } -> ();
    "pageState" => pub ReadPageState {} -> Value;
}

/// The collector's methods that hand out objects, not JSON.
#[derive(Clone, Copy)]
pub enum Object {
    Element(NodeId),
    /// The field that an element stands for.
    Field(NodeId),
    /// The elements that may have a closed shadow root.
    Hosts,
    /// The same, as of the read that is under way.
    HostsAfterRead,
    /// What another of our scripts left under this number. It is given only once.
    Kept(u32),
}

#[derive(Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Pulse {
    pub changes: u64,
    pub ready_state: String,
}

/// What the guard saw of the input.
#[derive(Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields = nullable))]
#[serde(rename_all = "camelCase")]
pub struct Landing {
    pub landed: bool,
    /// The element that would have had the input.
    pub stopped_at: Option<String>,
    /// A button went down, and has not come up.
    #[serde(default)]
    #[cfg_attr(feature = "typescript", ts(as = "Option<bool>", optional))]
    pub is_held: bool,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Viewport {
    /// How far it is scrolled.
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
    pub density: f64,
}

#[derive(Default, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Rect {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

#[derive(Default, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Scrolled {
    pub moved: bool,
    pub position: f64,
    pub extent: f64,
}

#[derive(Clone, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct RecorderOptions {
    pub logs_state: bool,
    pub is_paused: bool,
}
