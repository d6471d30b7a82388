//! Sliders and spin buttons that take no text. They are moved with keys, whose step is found by trying one.

use tabroost_base::text::quoted;
use tabroost_protocol::{Problem, Result};

use super::field::{Field, reinspect};
use super::numbers;
use super::written::{Reading, Wanted, Written};
use crate::input::{keyboard, pause};
use crate::locate::Element;
use crate::settle::Action;

const ACROSS: [&str; 2] = ["ArrowRight", "ArrowLeft"];
const UPRIGHT: [&str; 2] = ["ArrowUp", "ArrowDown"];
const PAGES: [&str; 2] = ["PageUp", "PageDown"];
/// Beyond this many steps, the keys for large steps are tried.
const FEW_PRESSES: f64 = 30.0;
const MOST_PRESSES: f64 = 1000.0;
/// The steps of a scale need not be equal, so it is approached several times.
const ROUNDS: usize = 8;

fn is_at(now: f64, wanted: f64) -> bool {
    (now - wanted).abs() <= 1e-9 * wanted.abs().max(1.0)
}

struct Slider<'a> {
    action: &'a Action<'a>,
    element: &'a Element,
    now: f64,
    wanted: f64,
}

pub(super) async fn set(action: &Action<'_>, element: Element, field: &Field, text: &str) -> Result<Written> {
    let range = field.range.unwrap_or_default();
    let is_within =
        |value: &f64| range.min.is_none_or(|min| *value >= min) && range.max.is_none_or(|max| *value <= max);
    let wanted = numbers::value_of(text).filter(is_within).ok_or_else(|| {
        let bounds = range.min.zip(range.max).map(|(min, max)| format!(" from {min} to {max}")).unwrap_or_default();
        Problem::invalid("text", format!("must be a number{bounds} for {}.", element.label))
    })?;
    keyboard::focus(action, &element, false).await?;
    let mut slider = Slider { action, element: &element, now: range.now.or(range.min).unwrap_or_default(), wanted };
    for keys in if field.role == "slider" { [ACROSS, UPRIGHT] } else { [UPRIGHT, ACROSS] } {
        let Some(step) = slider.approach(keys, None, FEW_PRESSES).await? else { continue };
        if ((wanted - slider.now) / step).abs() > FEW_PRESSES {
            slider.approach(PAGES, None, MOST_PRESSES).await?;
            slider.approach(keys, Some(step), MOST_PRESSES).await?;
        }
        break;
    }
    keyboard::check_landing(action, &element).await?;
    Ok(Written::new(element, Wanted::Number(wanted)))
}

impl Slider<'_> {
    /// Goes as near as `keys` can in `most` presses at a time. Returns what the first of them adds, if they do anything.
    async fn approach(&mut self, keys: [&str; 2], mut step: Option<f64>, most: f64) -> Result<Option<f64>> {
        let mut is_turned = false;
        for _ in 0..ROUNDS {
            let gap = self.wanted - self.now;
            // At its end a slider that runs the other way answers only to the other key.
            let trial = if is_turned { -gap.signum() } else { gap.signum() };
            let presses = step.map_or(trial, |step| (gap / step).round());
            if is_at(self.now, self.wanted) || presses == 0.0 || presses.abs() > most {
                break;
            }
            let moved = self.press(keys[usize::from(presses < 0.0)], presses.abs() as usize).await?;
            if moved == 0.0 && (step.is_some() || std::mem::replace(&mut is_turned, true)) {
                break;
            }
            if moved != 0.0 && presses.abs() == 1.0 {
                step = Some(moved * presses);
            }
        }
        Ok(step)
    }

    /// Returns how far it moved.
    async fn press(&mut self, key: &str, count: usize) -> Result<f64> {
        for _ in 0..count {
            if !keyboard::press_named(self.action, self.element.document.session(), key).await? {
                break;
            }
        }
        pause(self.action, &self.element.document).await?;
        let now = reinspect(self.action, self.element).await?.and_then(|field| field.range?.now).unwrap_or(self.now);
        Ok(now - std::mem::replace(&mut self.now, now))
    }
}

pub(super) fn read(now: &Field, wanted: f64) -> Reading {
    match now.range.and_then(|range| range.now) {
        Some(held) if is_at(held, wanted) => Reading::same(&now.value),
        Some(held) => Reading::missed(format!("the keys moved it no nearer than {held} to {wanted}")),
        None => Reading::missed(format!("it shows {}, not {wanted}", quoted(&now.value, 60))),
    }
}
