//! What is known about a command without running it.

use crate::args::{Fields, Param};

/// What a command needs before its handler runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Browser,
    /// An attached tab: the one that `tabId` names, else the client's current one.
    Tab,
    /// As `Tab`, but a client without a current tab gets a new one.
    TabOrNew,
}

/// Sets the MCP annotations, and whether a call waits its turn in the tab.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Read,
    /// Changes the browser's or tabroost's own state, and does nothing on a site as the user.
    Configure,
    /// May act as the user or destroy something, without waiting for the tab's input queue.
    Write,
    /// Acts on the page as the user. One at a time per tab.
    Input,
}

/// What a tab command does while a JavaScript dialog blocks the page.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnDialog {
    Refuse,
    Run,
}

/// The browsers in which a command works.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Needs {
    AnyBrowser,
    /// One that tabroost launched, as Chrome gives extensions no way to do it.
    Launched,
}

#[derive(Debug)]
pub struct Spec {
    pub name: &'static str,
    pub family: &'static str,
    #[doc(hidden)]
    pub doc: &'static str,
    pub scope: Scope,
    pub effect: Effect,
    pub on_dialog: OnDialog,
    /// The deadline of a call that gives no `timeoutMs`.
    pub timeout_ms: u32,
    pub needs: Needs,
    /// Valid arguments, as JSON.
    pub example: &'static str,
    #[doc(hidden)]
    pub own_params: fn() -> Vec<Param>,
}

/// The arguments of one command.
pub trait Command: Fields + 'static {
    const SPEC: &'static Spec;
    /// For a pattern, in which `SPEC.name` cannot stand.
    const NAME: &'static str = Self::SPEC.name;
}

/// Collects commands. The catalog and the core's dispatch table are both filled this way, so a declaration
/// without a handler does not compile.
pub trait Register<C> {
    fn register(&mut self);
}

impl<C: Command> Register<C> for Vec<&'static Spec> {
    fn register(&mut self) {
        self.push(C::SPEC);
    }
}
