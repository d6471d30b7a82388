//! Types for the part of the Chrome DevTools Protocol that tabroost uses, with one module for each domain.
//!
//! `subset.txt` lists that part, and `scripts/generate-cdp.mjs` writes the modules from it. Chrome's versions differ,
//! so decoding ignores unknown fields and gives a missing field its default.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// Declares a method without parameters. A derived `Serialize` would write `null`, and Chrome wants `{}`.
macro_rules! no_parameters {
    ($name:ident) => {
        #[derive(Clone, Debug, Default)]
        pub struct $name;

        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serde::Serialize::serialize(&crate::Empty {}, serializer)
            }
        }
    };
}

mod generated;
mod lenient;

pub use generated::*;

/// The parameters of a call. Their type fixes the method's name and the type of its reply.
pub trait Method: Serialize {
    const NAME: &'static str;
    type Reply: DeserializeOwned;
}

/// The reply of a method that returns nothing.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Empty {}
