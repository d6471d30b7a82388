//! Recording what a person or an agent does in a tab, and storing it without secrets.

pub mod journal;
mod label;
pub mod limits;
pub mod pictures;
pub mod recorder;
pub mod run;
mod said;
pub mod secrets;
