//! Puts the extension together: the handlers, the dispatcher and the app.

pub mod app;
mod commands;
mod dispatch;
mod state;
