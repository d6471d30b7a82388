//! A call without its type, and the reply that gets its type back. All that lies between handles only these, so it is
//! compiled once and not for each method.

use std::marker::PhantomData;
use std::pin::Pin;
use std::task::{Context, Poll};

use serde::de::DeserializeOwned;
use serde_json::Value;
use tabroost_base::sync::Boxed;
use tabroost_cdp::{Empty, Method};
use tabroost_protocol::{Problem, Result};

/// For a call that a caller has written, or one that is kept to be sent later or to several sessions.
#[derive(Clone, Debug)]
pub struct RawCall {
    pub method: String,
    pub params: Value,
}

impl RawCall {
    pub fn new(method: &str, params: Value) -> Self {
        Self { method: method.to_owned(), params }
    }

    pub fn of<M: Method>(call: M) -> Self {
        Self::new(M::NAME, serde_json::to_value(call).unwrap_or_default())
    }
}

/// A reply that is still to come, as JSON text which is then decoded as a `T`.
#[must_use]
pub struct Reply<'a, T>(Boxed<'a, Result<String>>, PhantomData<fn() -> T>);

/// A call that is already on its way. Dropping it only drops the answer.
pub type Sent<T = Empty> = Reply<'static, T>;

impl<'a, T> Reply<'a, T> {
    pub fn from_json(json: Boxed<'a, Result<String>>) -> Self {
        Self(json, PhantomData)
    }

    pub fn into_json(self) -> Boxed<'a, Result<String>> {
        self.0
    }

    /// Tells only whether the call succeeded, so that calls of different methods fit in one list.
    pub fn without_result(self) -> Reply<'a, Empty> {
        Reply::from_json(self.0)
    }
}

impl<T: DeserializeOwned> Future for Reply<'_, T> {
    type Output = Result<T>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<T>> {
        self.0.as_mut().poll(context).map(|json| serde_json::from_str(&json?).map_err(Problem::internal))
    }
}
