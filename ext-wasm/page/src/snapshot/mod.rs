//! Seeing a page: the mirror of each document, the outline made from it, and that outline as text.

pub mod diff;
mod flags;
pub mod fold;
mod item;
pub mod lines;
mod mirror;
mod outline;
mod repeats;
mod reuse;

pub use flags::Flags;
pub use item::{Item, Key, is_control};
pub use mirror::{Mirror, NodeId, Patch};
