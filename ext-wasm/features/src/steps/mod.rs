//! What a step of a task is, and how its element is recognised again. Recordings and routines share this.

pub mod action;
mod command;
pub mod flow;
pub mod identity;
pub mod template;
pub(crate) mod wording;
