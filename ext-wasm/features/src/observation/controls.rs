//! What can be done on a page.

use std::collections::HashMap;
use std::rc::Rc;

use serde_json::{Map, Value, json};
use tabroost_act::condition::look;
use tabroost_act::condition::look::Placement;
use tabroost_base::text::shorten;
use tabroost_page::snapshot::{Flags, Item, Key};
use tabroost_page::tab::{Page, Tab};
use tabroost_protocol::Result;
use tabroost_protocol::condition::State;

use super::reference;

/// A control, with the landmark and the row that it is in.
pub struct Control {
    pub item: Rc<Item>,
    pub scope: Option<Rc<Item>>,
    pub record: Option<Rc<Item>>,
}

pub(crate) fn is_scope(item: &Item) -> bool {
    matches!(
        item.role.as_str(),
        "dialog"
            | "alertdialog"
            | "main"
            | "navigation"
            | "form"
            | "search"
            | "region"
            | "complementary"
            | "banner"
            | "contentinfo"
            | "iframe"
    )
}

pub fn within(items: &[Rc<Item>]) -> Vec<Control> {
    let mut controls = Vec::new();
    for top in items {
        top.walk(&mut |item, path| {
            if item.is_usable() {
                let nearest =
                    |test: fn(&Item) -> bool| path.iter().rfind(|above| test(above)).map(|above| (*above).clone());
                controls.push(Control {
                    item: item.clone(),
                    scope: nearest(is_scope),
                    record: nearest(Item::is_record),
                });
            }
        });
    }
    controls
}

pub async fn placements(tab: &Tab, page: &Page, controls: &[Control]) -> Result<HashMap<Key, Placement>> {
    let mut all = HashMap::new();
    for document in &page.documents {
        let keys: Vec<_> =
            controls.iter().map(|control| control.item.key).filter(|key| key.document == document.serial).collect();
        if !keys.is_empty() {
            let ids: Vec<_> = keys.iter().map(|key| key.node).collect();
            all.extend(keys.into_iter().zip(look::placements(tab, document, &ids).await?));
        }
    }
    Ok(all)
}

/// Its kind, and the commands that suit it, less `browser_`.
fn uses(item: &Item) -> (&'static str, &'static [&'static str]) {
    match item.role.as_str() {
        _ if item.notes.iter().any(|note| note == "type=file") => ("field", &["file_upload"]),
        "textbox" | "searchbox" | "spinbutton" | "slider" => ("field", &["type"]),
        "combobox" | "listbox" => ("field", &["select_option", "type"]),
        "checkbox" | "radio" | "switch" => ("field", &["check"]),
        "link" => ("link", &["click"]),
        _ if item.flags.has(Flags::DRAGGABLE) => ("control", &["drag", "click"]),
        _ => ("control", &["click"]),
    }
}

impl Control {
    /// Only the states that hold are named.
    pub fn brief(&self, placement: Placement) -> Value {
        let is_news =
            |state: &State| !matches!(state, State::Attached | State::Enabled | State::Unchecked | State::Collapsed);
        let states = look::states(Some(&self.item), true, placement).into_iter().filter(is_news);
        let state: Map<_, _> = states.map(|state| (state.as_str().to_owned(), true.into())).collect();
        let item = &self.item;
        let mut view = json!({ "ref": reference(item.reference), "role": item.role, "name": shorten(item.words(), 120), "state": state });
        if !item.value.is_empty() {
            view["value"] = shorten(&item.value, 200).into();
        }
        view
    }

    pub fn view(&self, placement: Placement) -> Value {
        let (mut view, (kind, actions)) = (self.brief(placement), uses(&self.item));
        let actions = if self.item.flags.has(Flags::DISABLED) { &[] } else { actions };
        (view["kind"], view["actions"]) = (kind.into(), json!(actions));
        view["scope"] = reference(self.scope.as_ref().and_then(|scope| scope.reference));
        self.record.iter().for_each(|record| view["record"] = record.label().into());
        view
    }
}
