//! The methods of `smart`. Each is a way to call a catalog command, so policy and checks apply as to any call.

use serde_json::{Map, Value};

use crate::args::mistyped;
use crate::commands::evidence::{AddFinding, ClearFindings, ComparePages, ExtractPage, ListFindings, ScrollCapture};
use crate::commands::extraction::{DetectSections, DetectTables, ExtractData, ExtractTable};
use crate::commands::interaction::{Click, Evaluate, Navigate, Type};
use crate::commands::snapshot::{DiffSnapshot, Snapshot};
use crate::commands::tracking::{
    DetectDuplicates, DetectTechnologies, InspectDatalayer, ParseTrackingPixels, ValidateTracking,
};
use crate::commands::wait::{WaitFor, WaitForIdle, WaitForNetworkIdle};
use crate::{Command, Problem, Result};

/// What one positional argument of a method becomes.
#[derive(Clone, Copy, Debug)]
pub enum Slot {
    /// The command's parameter of this name.
    Param(&'static str),
    /// A CSS selector, or a ref written `[ref=e3]` or `e3`.
    Element,
    /// An object that holds any of the command's parameters.
    Options,
}

/// Which form of the command's result a method answers with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// As `bridge.send`.
    Raw,
    /// As the tool.
    Summary,
}

#[derive(Debug)]
pub struct Method {
    pub name: &'static str,
    pub description: &'static str,
    /// The arguments of a call, as JavaScript.
    pub example: &'static str,
    pub command: &'static str,
    pub slots: &'static [Slot],
    /// Parameters whose default differs from the command's.
    pub defaults: &'static [(&'static str, u32)],
    pub form: Form,
    /// Answers with the value itself instead of a promise.
    pub synchronous: bool,
}

const PLAIN: Method = Method {
    name: "",
    description: "",
    example: "",
    command: "",
    slots: &[Slot::Options],
    defaults: &[],
    form: Form::Raw,
    synchronous: false,
};

pub const METHODS: &[Method] = &[
    Method {
        name: "evaluate",
        description: "Run JavaScript in the page, for {result, type}.",
        example: r#""document.title""#,
        command: Evaluate::SPEC.name,
        slots: &[Slot::Param("expression"), Slot::Param("timeoutMs")],
        ..PLAIN
    },
    Method {
        name: "click",
        description: "Click an element given by selector or ref.",
        example: r#""[ref=e3]""#,
        command: Click::SPEC.name,
        slots: &[Slot::Element, Slot::Options],
        ..PLAIN
    },
    Method {
        name: "type",
        description: "Type into a field given by selector or ref.",
        example: r##""#email", "ada@example.com", {clearFirst: true}"##,
        command: Type::SPEC.name,
        slots: &[Slot::Element, Slot::Param("text"), Slot::Options],
        ..PLAIN
    },
    Method {
        name: "navigate",
        description: "Load a URL in the tab.",
        example: r#""https://example.com""#,
        command: Navigate::SPEC.name,
        slots: &[Slot::Param("url"), Slot::Options],
        ..PLAIN
    },
    Method { name: "snapshot", description: "Take a snapshot, with refs.", command: Snapshot::SPEC.name, ..PLAIN },
    Method {
        name: "waitFor",
        description: "Wait for a selector to be visible, or throw.",
        example: r#"".results", 5000"#,
        command: WaitFor::SPEC.name,
        slots: &[Slot::Element, Slot::Param("timeout")],
        defaults: &[("timeout", 5000)],
        ..PLAIN
    },
    Method {
        name: "extractPage",
        description: "Gather evidence about the page, with its gaps.",
        command: ExtractPage::SPEC.name,
        ..PLAIN
    },
    Method {
        name: "comparePages",
        description: "Load two pages and compare them on eleven dimensions.",
        example: r#""https://example.com", "https://example.org""#,
        command: ComparePages::SPEC.name,
        slots: &[Slot::Param("urlA"), Slot::Param("urlB"), Slot::Options],
        ..PLAIN
    },
    Method {
        name: "scrollCapture",
        description: "Take a picture of each screenful of the page.",
        command: ScrollCapture::SPEC.name,
        ..PLAIN
    },
    Method {
        name: "finding",
        description: "Note a finding with its evidence. Gaps cap its confidence.",
        example: r#"{claim: "It is slow", evidence: ["lcp 5100"], sourceUrl: "https://example.com", confidence: "high", method: "extractPage"}"#,
        command: AddFinding::SPEC.name,
        synchronous: true,
        ..PLAIN
    },
    Method {
        name: "findings",
        description: "List the findings so far.",
        command: ListFindings::SPEC.name,
        slots: &[],
        synchronous: true,
        ..PLAIN
    },
    Method {
        name: "clearFindings",
        description: "Forget the findings and gaps.",
        command: ClearFindings::SPEC.name,
        slots: &[],
        synchronous: true,
        ..PLAIN
    },
    Method {
        name: "parseTrackingPixels",
        description: "Decode the analytics beacons that were sent.",
        command: ParseTrackingPixels::SPEC.name,
        ..PLAIN
    },
    Method {
        name: "validateTracking",
        description: "Check those beacons against their vendors' rules.",
        command: ValidateTracking::SPEC.name,
        ..PLAIN
    },
    Method {
        name: "inspectDataLayer",
        description: "Read the state of the page's tracker libraries.",
        command: InspectDatalayer::SPEC.name,
        ..PLAIN
    },
    Method {
        name: "detectDuplicates",
        description: "List the analytics events that fired twice or more.",
        command: DetectDuplicates::SPEC.name,
        ..PLAIN
    },
    Method {
        name: "detectTechnologies",
        description: "Identify the site's technologies.",
        command: DetectTechnologies::SPEC.name,
        ..PLAIN
    },
    Method {
        name: "waitForIdle",
        description: "Wait until the DOM is quiet, for {status: idle or timeout}.",
        command: WaitForIdle::SPEC.name,
        slots: &[Slot::Param("timeout")],
        ..PLAIN
    },
    Method {
        name: "waitForNetworkIdle",
        description: "Wait until the network is quiet, for {status, elapsed}.",
        command: WaitForNetworkIdle::SPEC.name,
        form: Form::Summary,
        ..PLAIN
    },
    Method {
        name: "detectTables",
        description: "Find tables and lists of cards.",
        command: DetectTables::SPEC.name,
        ..PLAIN
    },
    Method {
        name: "extractTable",
        description: "Turn a table or a list of cards into rows.",
        example: r##""#orders", {collect: true}"##,
        command: ExtractTable::SPEC.name,
        slots: &[Slot::Element, Slot::Options],
        ..PLAIN
    },
    Method {
        name: "extractData",
        description: "Extract the best tables and JSON-LD.",
        command: ExtractData::SPEC.name,
        ..PLAIN
    },
    Method {
        name: "detectSections",
        description: "Outline the page's regions.",
        command: DetectSections::SPEC.name,
        ..PLAIN
    },
    Method {
        name: "diffSnapshots",
        description: "Diff against an earlier snapshot, by default the last.",
        command: DiffSnapshot::SPEC.name,
        slots: &[Slot::Param("baseline")],
        form: Form::Summary,
        ..PLAIN
    },
];

pub const CORE: [&str; 7] = ["evaluate", "click", "type", "navigate", "snapshot", "waitFor", "rebuild"];

pub fn higher_order() -> impl Iterator<Item = &'static str> {
    METHODS.iter().map(|method| method.name).filter(|name| !CORE.contains(name))
}

pub fn find(name: &str) -> Result<&'static Method> {
    let method = METHODS.iter().find(|method| method.name == name);
    method.ok_or_else(|| Problem::invalid(&format!("smart.{name}"), "is not a method. Use search to find one."))
}

impl Method {
    /// The command's arguments for a call with these positional ones.
    pub fn arguments(&self, given: Vec<Value>) -> Result<Map<String, Value>> {
        let mut args: Map<_, _> = self.defaults.iter().map(|&(name, value)| (name.to_owned(), value.into())).collect();
        for (slot, value) in self.slots.iter().zip(given) {
            match (slot, value) {
                (_, Value::Null) => {}
                (Slot::Param(name), Value::Object(mut result)) if result.contains_key("snapshot") => {
                    args.insert((*name).to_owned(), result["snapshot"].take());
                }
                (Slot::Param(name), value) => _ = args.insert((*name).to_owned(), value),
                (Slot::Element, Value::String(element)) => args.extend([element_argument(element)]),
                (Slot::Element | Slot::Options, Value::Object(options)) => args.extend(options),
                (Slot::Element, other) => return Err(mistyped("selector", "a string", &other)),
                (Slot::Options, other) => return Err(mistyped("options", "an object", &other)),
            }
        }
        // Actions wait for what they cause, so a fixed pause has nothing to add.
        args.shift_remove("settle");
        Ok(args)
    }
}

fn element_argument(element: String) -> (String, Value) {
    let bare = element.trim();
    let bare = bare.strip_prefix("[ref=").and_then(|rest| rest.strip_suffix(']')).unwrap_or(bare);
    let bare = bare.trim_matches(['"', '\'']);
    match bare.strip_prefix('e').map(str::parse::<u64>) {
        Some(Ok(_)) => ("ref".to_owned(), bare.into()),
        _ => ("selector".to_owned(), element.into()),
    }
}
