//! The functions of our page scripts. Each is declared once, here or beside the types that it needs, and the
//! TypeScript in `extension-shell/src/generated` is made from that.

mod collector;
mod declare;
mod standalone;
#[cfg(feature = "typescript")]
pub mod typescript;
mod work;

pub use collector::*;
use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Value, json};
pub use standalone::*;
use tabroost_cdp::runtime::{CallArgument, RemoteObject};
pub use work::*;

/// Where a function is. A name is that of a folder in `extension-shell/src/page`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Script {
    /// A method of the collector, which stays in every document.
    Collector,
    /// An export that runs beside the collector, where `tabroost.element(id)` gives the element with an id.
    Isolated(&'static str),
    /// An export that runs in the page's own world.
    Main(&'static str),
    /// An operation that the export `operate` runs, beside the collector.
    Operations(&'static str),
}

pub trait PageFunction: 'static {
    const SCRIPT: Script;
    const NAME: &'static str;
    type Reply: DeserializeOwned;

    fn arguments(self) -> Arguments;
}

/// A function that needs no script to be loaded, and so can be sent at once.
pub trait InCollector: PageFunction {}

pub type Arguments = Vec<CallArgument>;

pub enum Arity {
    One,
    Optional,
    Rest,
}

pub trait Argument {
    const ARITY: Arity = Arity::One;

    fn add_to(self, arguments: &mut Arguments);
}

impl<T: Serialize> Argument for T {
    fn add_to(self, arguments: &mut Arguments) {
        arguments.push(value_argument(json!(self)));
    }
}

pub fn value_argument(value: Value) -> CallArgument {
    CallArgument { value: Some(value), object_id: None }
}

pub fn object_argument(object: RemoteObject) -> CallArgument {
    CallArgument { value: None, object_id: object.object_id }
}

/// An element, by the debugger's id for it.
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(type = "Element"))]
pub struct ElementHandle(pub CallArgument);

impl Argument for ElementHandle {
    fn add_to(self, arguments: &mut Arguments) {
        arguments.push(self.0);
    }
}

/// Nodes by the debugger's ids, each an argument of its own.
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(type = "Node[]"))]
pub struct NodeHandles(pub Vec<CallArgument>);

impl Argument for NodeHandles {
    const ARITY: Arity = Arity::Rest;

    fn add_to(self, arguments: &mut Arguments) {
        arguments.extend(self.0);
    }
}

/// A last argument that is left out, where an `Option` would be null.
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(type = "string"))]
pub struct OptionalText(pub Option<String>);

impl Argument for OptionalText {
    const ARITY: Arity = Arity::Optional;

    fn add_to(self, arguments: &mut Arguments) {
        arguments.extend(self.0.map(|text| value_argument(text.into())));
    }
}

/// JSON that a script gives as text.
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(type = "string & { parsed?: T }", bound = "T: ts_rs::TS"))]
pub struct JsonText<T>(pub T);

impl<'de, T: DeserializeOwned> Deserialize<'de> for JsonText<T> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        serde_json::from_str(&String::deserialize(from)?).map(Self).map_err(Error::custom)
    }
}
