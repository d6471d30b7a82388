//! What a person does from the page itself: pointing at things to watch or collect, and steering a recording.

pub mod draft;
pub mod list;
pub mod pick;
pub mod picker;
mod selector;
