//! What a page says: its text, article, links, tables and regions. All but `read` and `collect` is pure functions over a [`Tree`].

pub mod article;
mod cards;
pub mod collect;
pub mod grid;
pub mod html;
pub mod linked_data;
pub mod markdown;
pub(crate) mod pager;
pub mod passage;
pub mod read;
pub mod resources;
pub mod rows;
pub mod sections;
pub mod stitch;
pub mod tables;
pub mod tree;

pub use tree::{Node, Tree};
