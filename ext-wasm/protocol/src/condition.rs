//! What should be true of a page. Every public way to say so is translated into a [`Test`]: the JSON form that is read
//! here, the states of `browser_wait_for`, a step's `expect` and a monitor's `when`.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use crate::args::{Arg, Args, Kind, Scalar, mistyped};
use crate::locator::{Locator, Target};
use crate::{Problem, Result};

const DEEPEST: usize = 2;
const FORMS: &str = "text, value, url, request, allOf, anyOf, or state with ref or selector";

choices! {
    State {
        Attached = "attached", Detached = "detached", Visible = "visible", Hidden = "hidden", Occluded = "occluded",
        InViewport = "inViewport", Enabled = "enabled", Disabled = "disabled", Focused = "focused", Editable = "editable",
        Checked = "checked", Unchecked = "unchecked", Selected = "selected", Pressed = "pressed", Expanded = "expanded",
        Collapsed = "collapsed", Current = "current",
    }
}

fields! {
    Wording {
        /// The whole text.
        equals: Option<Scalar>,
        /// A part of it.
        contains: Option<Scalar> [1..=10_000],
    }

    GivenText with locator: Locator, flat: Wording {
        /// What it says.
        r#match: Option<Wording>,
    }

    Pointed {
        /// A JSON pointer into the response, such as /payment/status.
        pointer: String [0..=1000],
        /// The value there.
        equals: Option<Value>,
    }

    GivenRequest {
        /// The address, its path, or {equals} or {contains}.
        url: Option<Value>,
        /// Such as POST.
        method: Option<String> [1..=20],
        /// The response's status.
        status: Option<u32> [100..=599],
        /// An id from get_network_requests, or Chrome's.
        request_id: Option<String> [1..=200],
        /// What the response's body holds.
        json: Vec<Pointed> [0..=16] = [],
    }

    Given with locator: Locator {
        /// A state's name, or names with true or false.
        state: Option<Value>,
        /// An element's text, or the page's.
        text: Option<GivenText>,
        /// A field's value.
        value: Option<GivenText>,
        /// The tab's address.
        url: Option<Wording>,
        /// A request that the write caused.
        request: Option<GivenRequest>,
        /// All of these.
        all_of: Option<Vec<Value>> [1..=8],
        /// One of these.
        any_of: Option<Vec<Value>> [1..=8],
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Pattern {
    Equals(String),
    Contains(String),
}

#[derive(Clone, Debug)]
pub struct RequestTest {
    pub url: Option<Pattern>,
    pub method: Option<String>,
    pub status: Option<u32>,
    pub request_id: Option<String>,
    pub json: Vec<(String, Value)>,
}

#[derive(Clone, Debug)]
pub enum Test {
    State(Locator, Vec<(State, bool)>),
    /// Without an element, the whole page.
    Text(Option<Locator>, Pattern),
    Value(Locator, Pattern),
    Url(Pattern),
    Request(RequestTest),
    AllOf(Vec<Test>),
    AnyOf(Vec<Test>),

    // The JSON form has no spelling for the rest.
    Not(Box<Test>),
    /// At least one element matches.
    Exists {
        target: Target,
        visibly: bool,
    },
    /// The text holds these words, in any case.
    Mentions(String),
    /// The main number of the text.
    Below(f64),
    Above(f64),
    /// The address's path fits this, in which `*` stands for anything.
    Route(String),
    /// A request that fits this, such as `POST /orders/*`, has succeeded.
    Succeeded(String),
    /// The page shows one of these messages, which may differ by numbers, names and the words in `given`.
    Shows {
        messages: Vec<String>,
        given: String,
    },
}

/// It is stored and shown as it was given.
#[derive(Clone, Debug)]
pub struct Condition {
    pub given: Value,
    pub test: Test,
}

fn pattern(Wording { equals, contains }: Wording, path: &str) -> Result<Pattern> {
    match (equals, contains) {
        (Some(text), None) => Ok(Pattern::Equals(text.0)),
        (None, Some(text)) if !text.0.trim().is_empty() => Ok(Pattern::Contains(text.0)),
        _ => Err(Problem::invalid(path, "needs either `equals` or a `contains` that is not blank.")),
    }
}

fn names_element(locator: &Locator) -> bool {
    locator.r#ref.is_some() || locator.selector.is_some() || locator.role.is_some()
}

fn element(locator: Locator, path: &str) -> Result<Locator> {
    if names_element(&locator) { Ok(locator) } else { Err(Problem::invalid(path, "needs a `ref` or a `selector`.")) }
}

fn said(GivenText { locator, flat, r#match }: GivenText, path: &str) -> Result<(Locator, Pattern)> {
    if r#match.is_some() && (flat.equals.is_some() || flat.contains.is_some()) {
        return Err(Problem::invalid(path, "takes `equals` or `contains` either in `match` or beside it."));
    }
    Ok((locator, pattern(r#match.unwrap_or(flat), path)?))
}

fn states(given: Value, path: &str) -> Result<Vec<(State, bool)>> {
    if given.is_string() {
        return Ok(vec![(State::read(given, path)?, true)]);
    }
    let read = |(name, wanted): (String, bool)| Ok((State::read(name.into(), path)?, wanted));
    let states: Vec<_> = BTreeMap::<String, bool>::read(given, path)?.into_iter().map(read).collect::<Result<_>>()?;
    if states.is_empty() {
        Err(Problem::invalid(path, "names no state. Give one, such as visible."))
    } else {
        Ok(states)
    }
}

fn request(GivenRequest { url, method, status, request_id, json }: GivenRequest, path: &str) -> Result<RequestTest> {
    let url_path = format!("{path}.url");
    let url = match url {
        Some(Value::String(url)) if !url.is_empty() => Some(Pattern::Equals(url)),
        Some(wording) => Some(pattern(Wording::read(wording, &url_path)?, &url_path)?),
        None if method.is_none() && request_id.is_none() => {
            return Err(Problem::invalid(path, "needs a `url`, a `method` or a `requestId`."));
        }
        None => None,
    };
    if json.iter().any(|pointed| !pointed.pointer.is_empty() && !pointed.pointer.starts_with('/')) {
        return Err(Problem::invalid(&format!("{path}.json"), "has a `pointer` that does not start with /."));
    }
    let json = json.into_iter().map(|pointed| (pointed.pointer, pointed.equals.unwrap_or_default())).collect();
    Ok(RequestTest { url, method, status, request_id, json })
}

impl Test {
    fn read(value: Value, path: &str, depth: usize) -> Result<Self> {
        let Given { locator, state, text, value, url, request: sent, all_of, any_of } =
            Args::new(value, path)?.finish()?;
        let at = |key: &str| format!("{path}.{key}");
        let children = |key: &str, items: Vec<Value>| match depth {
            DEEPEST => Err(Problem::invalid(&at(key), "is nested too deeply: groups have two levels at most.")),
            _ => items
                .into_iter()
                .enumerate()
                .map(|(index, item)| Self::read(item, &format!("{}[{index}]", at(key)), depth + 1))
                .collect(),
        };
        let is_stray = state.is_none() && names_element(&locator);
        let forms = [
            state.map(|given| Ok(Self::State(element(locator, path)?, states(given, &at("state"))?))),
            text.map(|given| {
                said(given, &at("text"))
                    .map(|(locator, pattern)| Self::Text(Some(locator).filter(names_element), pattern))
            }),
            value.map(|given| {
                said(given, &at("value"))
                    .and_then(|(locator, pattern)| Ok(Self::Value(element(locator, &at("value"))?, pattern)))
            }),
            url.map(|wording| pattern(wording, &at("url")).map(Self::Url)),
            sent.map(|given| request(given, &at("request")).map(Self::Request)),
            all_of.map(|items| children("allOf", items).map(Self::AllOf)),
            any_of.map(|items| children("anyOf", items).map(Self::AnyOf)),
        ];
        let mut forms = forms.into_iter().flatten();
        match (forms.next(), forms.next()) {
            (Some(only), None) if !is_stray => only,
            _ => Err(Problem::invalid(path, format!("must hold exactly one of {FORMS}. Join several with allOf."))),
        }
    }

    /// Its tests that are no groups, in order.
    pub fn leaves(&self) -> Vec<&Self> {
        match self {
            Self::AllOf(tests) | Self::AnyOf(tests) => tests.iter().flat_map(Self::leaves).collect(),
            Self::Not(test) => test.leaves(),
            leaf => vec![leaf],
        }
    }
}

impl Condition {
    pub fn watches_requests(&self) -> bool {
        self.test.leaves().iter().any(|leaf| matches!(leaf, Test::Request(_)))
    }
}

impl Arg for Condition {
    fn kind() -> Kind {
        Kind::Any
    }

    fn read(value: Value, path: &str) -> Result<Self> {
        let given = value.as_str().and_then(|text| serde_json::from_str(text).ok()).unwrap_or(value);
        if !given.is_object() {
            return Err(mistyped(path, &format!("a condition: an object with {FORMS}"), &given));
        }
        Ok(Self { test: Test::read(given.clone(), path, 0)?, given })
    }

    fn write(self) -> Value {
        self.given
    }
}

impl PartialEq for Condition {
    fn eq(&self, other: &Self) -> bool {
        self.given == other.given
    }
}

impl Serialize for Condition {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.given.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Condition {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::read(Value::deserialize(deserializer)?, "condition")
            .map_err(|problem| serde::de::Error::custom(problem.into_message()))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Expectation {
    Condition(Box<Condition>),
    /// JavaScript, for the page's own world.
    Expression(String),
}

impl Arg for Expectation {
    fn kind() -> Kind {
        Kind::Any
    }

    fn read(value: Value, path: &str) -> Result<Self> {
        // Some clients take the schema at its word and can send only an object.
        let source =
            value.get("expression").filter(|_| value.as_object().is_some_and(|only| only.len() == 1)).unwrap_or(&value);
        match source.as_str().map(str::trim) {
            Some(code) if !code.is_empty() && code.len() <= 32_768 && !code.starts_with('{') => {
                Ok(Self::Expression(code.to_owned()))
            }
            _ => Condition::read(value, path).map(|condition| Self::Condition(condition.into())),
        }
    }

    fn write(self) -> Value {
        match self {
            Self::Condition(condition) => condition.write(),
            Self::Expression(code) => code.into(),
        }
    }
}
