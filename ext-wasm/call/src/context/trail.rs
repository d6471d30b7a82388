//! What an action leaves behind for the journal and the video.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use serde_json::Value;
use tabroost_base::sync::Boxed;
use tabroost_page::snapshot::{Item, Key, Mirror};

use super::TabCx;

#[derive(Default)]
pub struct Trail {
    /// Elements are noted only if somebody will read them.
    pub is_kept: Cell<bool>,
    pub used: RefCell<Vec<Used>>,
    /// The page before the first input, and once it had settled.
    pub before: RefCell<Option<Rc<Item>>>,
    pub after: RefCell<Option<Rc<Item>>>,
    /// Runs before each click, with its point in the tab's viewport.
    pub on_click: RefCell<Option<Rc<OnClick>>>,
}

pub type OnClick = dyn for<'a> Fn(&'a TabCx, [f64; 2]) -> Boxed<'a, ()>;

/// An element that the call named, as it was before any input.
pub struct Used {
    /// How the call named it.
    pub name: String,
    pub key: Key,
    /// What the page said of it. Null if the page did not answer.
    pub facts: Rc<RefCell<Value>>,
    /// Missing while the element is only a guess.
    pub mirror: Option<Rc<Mirror>>,
    /// What it was seen to hold afterwards, if it was given a value.
    pub given: Option<Given>,
}

#[derive(Clone, Debug)]
pub enum Given {
    Text,
    Checked(bool),
    /// Each option's label and value. Empty for a dropdown that is no select.
    Chosen(Vec<(String, String)>),
}
