//! A call of one of our commands that our own code makes.

use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::args::Fields;
use crate::commands::shared::{Acting, Business, Deadline, InTab};
use crate::condition::Condition;
use crate::spec::Command;

/// A command's name and its arguments, as a client would send them.
#[derive(Clone, Debug)]
pub struct Invocation {
    pub name: &'static str,
    pub args: Map<String, Value>,
}

impl Invocation {
    fn and(mut self, fields: impl Fields) -> Self {
        fields.put(&mut self.args);
        self
    }
}

/// A command's arguments, to which those that many commands share can be added.
pub trait Invoke: Sized {
    fn invocation(self) -> Invocation;

    fn in_tab(self, id: i32) -> Invocation {
        self.invocation().and(InTab { tab_id: Some(id) })
    }

    fn within(self, ms: impl Into<Option<u32>>) -> Invocation {
        self.invocation().and(Deadline { timeout_ms: ms.into() })
    }

    /// For an action whose reply need not show the page.
    fn unobserved(self) -> Invocation {
        self.invocation().and(Acting::UNOBSERVED)
    }

    fn expecting(self, expect: Option<&Condition>, business: Option<&Business>) -> Invocation {
        self.with("expect", expect).with("business", business)
    }

    /// Sets an argument as it is given, for the dispatcher to check.
    fn with(self, name: &str, value: impl Serialize) -> Invocation {
        let mut call = self.invocation();
        call.args.insert(name.to_owned(), json!(value));
        call
    }
}

impl Invoke for Invocation {
    fn invocation(self) -> Self {
        self
    }
}

impl<C: Command> Invoke for C {
    fn invocation(self) -> Invocation {
        Invocation { name: C::SPEC.name, args: Map::new() }.and(self)
    }
}
