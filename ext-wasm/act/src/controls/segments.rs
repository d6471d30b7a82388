//! A date whose parts are spin buttons.

use tabroost_page::snapshot::NodeId;
use tabroost_protocol::{Problem, Result};

use super::calendar::date_in;
use super::field::{Field, inspect, reinspect};
use super::written::{Reading, Wanted, Written, contrast};
use super::{Typing, slider, text};
use crate::actionability::ElementWait;
use crate::input::pause;
use crate::locate::Element;
use crate::settle::Action;

/// Each segment is known by the largest number that it takes, which holds in any language.
pub(super) async fn set(wait: &ElementWait<'_>, group: Element, field: &Field, text: &str) -> Result<Written> {
    let action = wait.action();
    let in_parts =
        || Problem::invalid("text", format!("cannot be given to {} as a whole. Fill each of its parts.", group.label));
    let date = date_in(text, &group).map_err(|problem| if text.contains(':') { in_parts() } else { problem })?;
    let mut segments = Vec::new();
    for id in &field.parts {
        let part = group.part(*id);
        segments.push((inspect(action, &part).await?, part));
    }
    let taking = |least: f64, most: f64| {
        let takes =
            |field: &Field| field.range.and_then(|range| range.max).is_some_and(|max| (least..=most).contains(&max));
        segments.iter().find(|(field, _)| takes(field)).ok_or_else(in_parts)
    };
    // The day comes last, as the month decides how many there are.
    let steps =
        [(taking(1000.0, f64::MAX)?, date.year), (taking(12.0, 12.0)?, date.month), (taking(28.0, 31.0)?, date.day)];
    for ((before, part), number) in steps {
        let digits = format!("{number:02}");
        if before.kind == super::Kind::Slider {
            slider::set(wait, part.clone(), before, &digits).await?;
        } else {
            let typed = text::set(action, part.clone(), before.clone(), &digits, Typing::REPLACING).await?;
            typed.check_landing(action).await?;
        }
        pause(action, &group.document).await?;
    }
    let parts = steps.iter().map(|((_, part), number)| (part.id, *number)).collect();
    Ok(Written::new(group, Wanted::Segments(parts)))
}

pub(super) async fn read(action: &Action<'_>, group: &Element, parts: &[(NodeId, u32)]) -> Result<Reading> {
    let (mut held, mut wanted) = (Vec::new(), Vec::new());
    for (id, number) in parts {
        let Some(now) = reinspect(action, &group.part(*id)).await? else { return Ok(Reading::gone()) };
        held.push(now.range.and_then(|range| range.now).map_or(now.value, |now| format!("{:02}", now as u32)));
        wanted.push(format!("{number:02}"));
    }
    let (held, wanted) = (held.join("-"), wanted.join("-"));
    Ok(if held == wanted {
        Reading::same(&held)
    } else {
        Reading::missed(format!("it holds {}", contrast(action, &held, &wanted)))
    })
}
