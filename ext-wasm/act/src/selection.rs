//! Selects text, as a person does by dragging over it.

use serde::Deserialize;
use tabroost_base::text::quoted;
use tabroost_page::page_functions;
use tabroost_page::scripts::NextFrame;
use tabroost_page::snapshot::NodeId;
use tabroost_protocol::locator::Target;
use tabroost_protocol::{Code, Problem, Result};

use crate::actionability::ElementWait;
use crate::locate::field_first;
use crate::settle::Action;

#[derive(Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
struct TextSelected {
    /// How often the text occurs.
    count: usize,
    /// Of what is selected now. Zero if nothing was done.
    length: usize,
}

page_functions! {
    Collector;
    /// Selects the one occurrence of a text, or that of `index`, or else all. A secret's text is not searched.
    "selectText" => SelectIn { id: Option<NodeId>, text: Option<String>, index: Option<usize> } -> TextSelected;
}

/// Gives the name of the place, and how many characters are selected.
pub async fn select(
    action: &Action<'_>,
    target: &Target,
    text: Option<&str>,
    index: Option<usize>,
) -> Result<(String, usize)> {
    let page = action.page().await?;
    let (document, id, place) = if target.is_empty() {
        text.ok_or_else(|| Problem::invalid("text", "is missing. Give the text to select, or name an element."))?;
        (action.cx.document().await?, None, "the page".to_owned())
    } else {
        let purpose = field_first(action.cx, &page, target).await;
        let element = ElementWait::new(action, target, purpose).element().await?;
        (element.document, Some(element.id), element.label)
    };
    action.cx.check_frame(&document.frame)?;
    action.sending();
    let select = SelectIn { id, text: text.map(str::to_owned), index };
    let TextSelected { count, length } = action.cx.tab.ask(&document, select).await?;
    if length > 0 {
        // An editor follows the page's selection a frame later.
        return action.cx.tab.ask(&document, NextFrame {}).await.map(|()| (place, length));
    }
    action.cx.set_input_sent(false);
    let text = text.map_or("Text".to_owned(), |text| quoted(text, 60));
    Err(match count {
        0 => Problem::new(
            Code::NotFound,
            format!("{text} was not found in {place}. Take a snapshot to see what is there."),
        ),
        1 if index.unwrap_or(0) == 0 => {
            Problem::new(Code::NotActionable, format!("{text} cannot be selected in {place}."))
        }
        _ => {
            let advice = format!("Give an index from 0 to {}, or name the element.", count - 1);
            Problem::new(Code::Ambiguous, format!("{text} occurs {count} times in {place}. {advice}"))
        }
    })
}
