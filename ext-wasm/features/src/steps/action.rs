//! What was done, and to which element. Recordings and routines share these.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tabroost_base::json::is_default;
use tabroost_base::text::{quoted, shorten};
use tabroost_page::snapshot::is_field;

use super::flow;

/// An element, by what it means to a person and then by where it was. A target that is written by hand needs only a
/// `name` or one locator.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Target {
    /// Its ARIA role, or `generic`. Empty for any.
    #[serde(skip_serializing_if = "is_default")]
    pub role: String,
    /// `None` for any; empty if it has none.
    #[serde(skip_serializing_if = "is_default")]
    pub name: Option<String>,
    /// What an element without a name shows instead.
    #[serde(skip_serializing_if = "is_default")]
    pub icon: String,
    /// The texts that tell its row, list item or card from the others.
    #[serde(skip_serializing_if = "is_default")]
    pub row: Vec<String>,
    /// The first of `row` is a whole line: in the column with this header, or anywhere if this is empty.
    #[serde(skip_serializing_if = "is_default")]
    pub row_column: Option<String>,
    /// For a cell, whose own text changes: its column's header, or `#1` and so on.
    #[serde(skip_serializing_if = "is_default")]
    pub column: String,
    /// For another text that changes: the text just before it.
    #[serde(skip_serializing_if = "is_default")]
    pub after: String,
    /// Where it is clicked, in pixels from its top left corner. A control is clicked wherever it can be.
    #[serde(skip_serializing_if = "is_default")]
    pub offset: Option<[i32; 2]>,
    /// The control that brings the list's next rows. Without one, a replay looks for it.
    #[serde(skip_serializing_if = "is_default")]
    pub pager: Option<Box<Target>>,
    /// The name of the dialog, form or group around it.
    #[serde(skip_serializing_if = "is_default")]
    pub section: String,
    /// The nearest heading before it.
    #[serde(skip_serializing_if = "is_default")]
    pub heading: String,
    /// The address of its frame, without the query. Empty in the top document, and `*` for any frame.
    #[serde(skip_serializing_if = "is_default")]
    pub frame: String,
    /// Whether it is in a shadow root, where XPath does not reach.
    #[serde(skip_serializing_if = "is_default")]
    pub shadow: bool,
    /// How many other elements fitted all of the above, so that only locators told it apart.
    #[serde(skip_serializing_if = "is_default")]
    pub twins: usize,
    #[serde(skip_serializing_if = "is_default")]
    pub locators: Locators,
}

/// Each matched the element alone when it was recorded. All but `xpath` are CSS.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
pub struct Locators {
    /// By test id, id, name or aria-label.
    #[serde(skip_serializing_if = "is_default")]
    pub attribute: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub class_chain: Option<String>,
    /// Any selector. The recorder's is a path.
    #[serde(skip_serializing_if = "is_default")]
    pub css: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub xpath: Option<String>,
}

impl Locators {
    /// Each with the name of its rail, the sturdiest first.
    pub fn rails(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let rails = [
            ("attribute", &self.attribute),
            ("classChain", &self.class_chain),
            ("css", &self.css),
            ("xpath", &self.xpath),
        ];
        rails.into_iter().filter_map(|(rail, value)| Some((rail, value.as_deref()?)))
    }
}

impl Target {
    pub fn name(&self) -> &str {
        self.name.as_deref().unwrap_or_default()
    }

    /// The best value for a command's `selector`.
    pub fn selector(&self) -> String {
        self.locators.rails().next().map_or_else(|| format!("text={}", self.name()), |(_, value)| value.to_owned())
    }

    /// The selector kernel's `{verified, selector: {type, value, rail}, rails}`.
    pub(crate) fn kernel(&self) -> Value {
        let Locators { attribute, class_chain, css, xpath } = &self.locators;
        let preferred = [("attribute", attribute), ("xpath", xpath), ("classChain", class_chain), ("css", css)];
        let selector = preferred.into_iter().find_map(|(rail, value)| {
            Some(json!({ "type": if rail == "xpath" { "xpath" } else { "css" }, "value": value.as_ref()?, "rail": rail }))
        });
        let text: Option<String> =
            Some(self.name().chars().take(80).collect()).filter(|text: &String| !text.is_empty());
        let role_and_text = text.as_ref().map(|text| format!("{}[{text}]", self.role));
        json!({
            "verified": selector.is_some(),
            "selector": selector,
            "rails": { "attribute": attribute, "xpath": xpath, "classChain": class_chain, "textContent": text, "rolePlusText": role_and_text },
        })
    }

    /// For a sentence: `button "Edit" in the row "Ada"`.
    pub fn label(&self) -> String {
        let role = if matches!(self.role.as_str(), "" | "generic") { "element" } else { &self.role };
        let name = match &self.name {
            Some(name) if name.is_empty() => String::new(),
            Some(name) => format!(" {}", quoted(name, 60)),
            None if !self.column.is_empty() => format!(" under {}", quoted(&self.column, 60)),
            None if !self.after.is_empty() => format!(" after {}", quoted(&self.after, 60)),
            None => format!(" {}", self.selector()),
        };
        let row = (!self.row.is_empty()).then(|| format!(" in the row {}", quoted(&self.row.join(" | "), 80)));
        format!("{role}{name}{}", row.unwrap_or_default())
    }
}

/// Where in a field's text an edit goes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Place {
    Start,
    End,
    /// In place of a part, or of all.
    #[default]
    Instead,
}

/// In a routine, any text here may hold `{{parameter}}`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "action", rename_all = "snake_case", deny_unknown_fields)]
#[allow(clippy::large_enum_variant, reason = "nearly every variant holds a target, and only a drag holds two")]
pub enum Action {
    Navigate {
        url: String,
    },
    Back {},
    Forward {},
    Reload {},
    Click {
        target: Target,
        /// `right` or `middle`.
        #[serde(default, skip_serializing_if = "is_default")]
        button: Option<String>,
        /// Of `ctrl`, `alt`, `shift` and `meta`.
        #[serde(default, skip_serializing_if = "is_default")]
        modifiers: Vec<String>,
    },
    DoubleClick {
        target: Target,
    },
    Hover {
        target: Target,
    },
    /// Replaces what the field holds.
    Fill {
        target: Target,
        value: String,
    },
    /// Adds to what a field holds, replaces a part of it, or gives an editor a formatted text.
    Edit {
        target: Target,
        value: String,
        #[serde(default, skip_serializing_if = "is_default")]
        at: Place,
        /// The part that goes, which the field must hold just once.
        #[serde(default, skip_serializing_if = "is_default")]
        replacing: String,
        /// The texts have tags for their formatting, such as `<b>`. `replacing` is then all that the editor holds.
        #[serde(default, skip_serializing_if = "is_default")]
        markup: bool,
    },
    /// Reads a text for later steps to type.
    Copy {
        target: Target,
        output: String,
        /// What stands before and after it, if it is only a part of the target's text.
        #[serde(default, skip_serializing_if = "is_default")]
        between: Option<[String; 2]>,
        /// It stays out of the run's `outputs`.
        #[serde(default, rename = "private", skip_serializing_if = "is_default")]
        is_private: bool,
    },
    /// Chooses options by their labels.
    Select {
        target: Target,
        values: Vec<String>,
    },
    /// `value` is `true` or `false`.
    Check {
        target: Target,
        value: String,
    },
    /// A key or a chord, such as `Control+s`, in the target or else wherever the focus is.
    Press {
        #[serde(default, skip_serializing_if = "is_default")]
        target: Option<Target>,
        key: String,
    },
    /// A recording knows only the files' names. A routine needs their paths.
    Upload {
        target: Target,
        files: Vec<String>,
    },
    Drag {
        target: Target,
        to: Target,
    },
    /// Answers an alert, confirm or prompt, if it says `message`.
    Dialog {
        accept: bool,
        #[serde(default, skip_serializing_if = "is_default")]
        message: String,
        #[serde(default, skip_serializing_if = "is_default")]
        value: Option<String>,
    },
    /// Waits for the target to be shown.
    Wait {
        target: Target,
    },
    /// Puts the target's text, or a field's value, into the run's `outputs`.
    ReadText {
        target: Target,
        output: String,
    },
    /// Puts a table into the run's `outputs`, as an object for each row, keyed by the headers.
    ReadTable {
        target: Target,
        output: String,
    },
    /// Asks the person for something, and waits for their Done or for the condition.
    Handover {
        reason: String,
        #[serde(default, skip_serializing_if = "is_default")]
        until: Option<tabroost_protocol::condition::Condition>,
    },
    Evaluate {
        expression: String,
        #[serde(default, skip_serializing_if = "is_default")]
        output: Option<String>,
    },
    ForEach(flow::ForEach),
    ForEachPage(flow::ForEachPage),
    If(flow::If),
    Call(flow::Call),
    Set(flow::Set),
    Collect(flow::Collect),
    KeepDownload(flow::KeepDownload),
}

impl Action {
    /// As in the `action` field.
    pub fn name(&self) -> String {
        json!(self)["action"].as_str().unwrap_or_default().to_owned()
    }

    /// Such as `click button "Save"`.
    pub fn in_words(&self) -> String {
        match (self, self.target()) {
            (Self::Navigate { url }, _) => format!("navigate {}", shorten(url, 100)),
            (Self::Press { key, .. }, _) => format!("press {key}"),
            (_, Some(target)) => format!("{} {}", self.name(), target.label()),
            (_, None) => self.name(),
        }
    }

    pub fn target(&self) -> Option<&Target> {
        match self {
            Self::Click { target, .. }
            | Self::DoubleClick { target }
            | Self::Hover { target }
            | Self::Fill { target, .. }
            | Self::Edit { target, .. }
            | Self::Copy { target, .. }
            | Self::Select { target, .. }
            | Self::Check { target, .. }
            | Self::Upload { target, .. }
            | Self::Drag { target, .. }
            | Self::Wait { target }
            | Self::ReadText { target, .. }
            | Self::ReadTable { target, .. } => Some(target),
            Self::Press { target, .. } => target.as_ref(),
            _ => None,
        }
    }

    /// Of the steps that a person's gestures become.
    pub fn target_mut(&mut self) -> Option<&mut Target> {
        match self {
            Self::Click { target, .. }
            | Self::DoubleClick { target }
            | Self::Hover { target }
            | Self::Fill { target, .. }
            | Self::Copy { target, .. }
            | Self::Select { target, .. }
            | Self::Check { target, .. }
            | Self::Upload { target, .. }
            | Self::Drag { target, .. } => Some(target),
            Self::Press { target, .. } => target.as_mut(),
            _ => None,
        }
    }

    /// Whether it gives a control a value.
    pub fn sets_value(&self) -> bool {
        matches!(self, Self::Fill { .. } | Self::Edit { .. } | Self::Select { .. } | Self::Check { .. })
    }

    /// The target, and where a drag ends.
    pub fn targets(&self) -> impl Iterator<Item = &Target> {
        self.target().into_iter().chain(if let Self::Drag { to, .. } = self { Some(to) } else { None })
    }

    /// Why it may not replay as it was meant.
    pub(crate) fn weakness(&self) -> Option<String> {
        let is_unknown = |target: &&Target| {
            let is_marked = is_field(&target.role) && target.locators.attribute.is_some();
            let is_bare = target.name.as_deref() == Some("") && target.icon.is_empty() && target.row.is_empty();
            (target.twins > 0 || is_bare) && !(is_bare && is_marked)
        };
        let target = self.targets().find(is_unknown)?;
        let (action, label, selector) = (self.name(), target.label(), target.selector());
        Some(format!("The {action} on {label} ({selector}) relies on where it is, as its name does not set it apart."))
    }
}
