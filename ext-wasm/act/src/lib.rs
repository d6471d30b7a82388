//! Does one thing to a page and reports its effect.

pub mod actionability;
pub mod background_tab;
pub mod body;
pub mod condition;
pub mod controls;
pub mod downloads;
pub mod giving;
pub mod input;
pub mod inspector;
pub mod locate;
pub mod login_wall;
pub mod navigation;
pub mod outcome;
pub mod pdf;
pub mod popup_downloads;
pub mod request;
pub mod reveal;
pub mod screen_mask;
pub mod screenshot;
pub mod selection;
pub mod settle;
pub mod snapshot_text;
pub mod trail;
