//! Seeing a page: the mirror of each document, the outline made from it, and that outline as text.

mod columns;
pub mod diff;
mod flags;
pub mod fold;
mod item;
pub mod lines;
pub mod marks;
mod mirror;
mod naming;
mod outline;
mod repeats;
mod reuse;
mod supplements;
mod surroundings;

pub use flags::Flags;
pub use item::{Item, Key, is_control, is_field};
pub use mirror::{Mirror, NodeId, Patch};
pub use naming::{Called, Elements, is_plain};
pub use supplements::{Latent, Supplement};
pub use surroundings::{Boxes, Peers, RowLine, Surroundings, Transparent};
