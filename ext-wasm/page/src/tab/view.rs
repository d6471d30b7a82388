//! What one client has seen of a tab.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use crate::snapshot::Item;

#[derive(Default)]
pub struct View {
    /// The page as last shown to the client: the base of the next diff.
    pub shown: RefCell<Option<Rc<Item>>>,
    /// The page as the client last saw or left it: what its refs mean.
    pub known: RefCell<Option<Rc<Item>>>,
    /// The page at its last snapshot, for `diff_snapshot`.
    pub baseline: RefCell<Option<Rc<Item>>>,
    /// The page at its last `observe_page`, and when that was.
    pub observed: RefCell<Option<(Rc<Item>, f64)>>,
    /// How many console messages it has been given.
    pub logs_read: Cell<usize>,
    /// What its last action to copy something copied, as it may be shown.
    pub copied: RefCell<Option<String>>,
    /// Its holder is recording.
    pub needs_every_event: Cell<bool>,
    /// The frame that it switched to.
    pub frame: RefCell<Option<String>>,
}

impl View {
    pub fn saw(&self, page: &Rc<Item>) {
        self.shown.replace(Some(page.clone()));
        self.known.replace(Some(page.clone()));
    }
}
