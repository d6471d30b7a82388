//! Sliders and spin buttons that take no text. They are moved with keys, or else dragged. The step is found by trying.

use futures::FutureExt;
use tabroost_base::sync::Finally;
use tabroost_base::text::quoted;
use tabroost_page::page_functions;
use tabroost_page::snapshot::NodeId;
use tabroost_protocol::commands::interaction::Button;
use tabroost_protocol::commands::shared::Modifiers;
use tabroost_protocol::{Code, Problem, Result};

use super::field::{Field, reinspect};
use super::numbers;
use super::written::{Reading, Wanted, Written};
use crate::actionability::{ElementWait, Needs, Point};
use crate::input::hand::Hand;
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
const TRIAL_PX: f64 = 60.0;

fn is_at(now: f64, wanted: f64) -> bool {
    (now - wanted).abs() <= 1e-9 * wanted.abs().max(1.0)
}

struct Slider<'a> {
    action: &'a Action<'a>,
    element: &'a Element,
    now: f64,
    wanted: f64,
}

pub(super) async fn set(wait: &ElementWait<'_>, element: Element, field: &Field, text: &str) -> Result<Written> {
    let action = wait.action();
    let range = field.range.unwrap_or_default();
    let is_within =
        |value: &f64| range.min.is_none_or(|min| *value >= min) && range.max.is_none_or(|max| *value <= max);
    let wanted = numbers::value_of(text).filter(is_within).ok_or_else(|| {
        let bounds = range.min.zip(range.max).map(|(min, max)| format!(" from {min} to {max}")).unwrap_or_default();
        Problem::invalid("text", format!("must be a number{bounds} for {}.", element.label))
    })?;
    let takes_keys = match keyboard::focus(action, &element, false).await {
        Err(problem) if problem.code == Code::NotActionable && field.role == "slider" => false,
        focused => focused.map(|()| true)?,
    };
    let mut slider = Slider { action, element: &element, now: range.now.or(range.min).unwrap_or_default(), wanted };
    let pairs = if field.role == "slider" { [ACROSS, UPRIGHT] } else { [UPRIGHT, ACROSS] };
    let mut has_moved = false;
    for keys in pairs.into_iter().filter(|_| takes_keys) {
        let Some(step) = slider.approach(keys, None, FEW_PRESSES).await? else { continue };
        if ((wanted - slider.now) / step).abs() > FEW_PRESSES {
            slider.approach(PAGES, None, MOST_PRESSES).await?;
            slider.approach(keys, Some(step), MOST_PRESSES).await?;
        }
        has_moved = true;
        break;
    }
    keyboard::check_landing(action, &element).await?;
    if !has_moved && field.role == "slider" && !is_at(slider.now, wanted) {
        let start = wait.then(&element).ready(Needs::Hover).await?.page_point;
        slider.drag(start).boxed_local().await?;
    }
    Ok(Written::new(element, Wanted::Number(wanted)))
}

page_functions! {
    Collector;
    "nearValue" => NearValue { id: NodeId, value: String } -> Option<String>;
}

/// For a native slider. Its last step is made with a key, as a page may take the value only when a key or the pointer
/// goes up. Whether that reached the value.
pub(super) async fn step_to(action: &Action<'_>, element: &Element, text: &str) -> Result<bool> {
    action.sending();
    let near = element.document.call(NearValue { id: element.id, value: text.to_owned() });
    let Some(key) = action.cx.tab.answer_if_staying(near).await?.flatten() else { return Ok(false) };
    pause(action, &element.document).await?;
    keyboard::press_named(action, element.document.session(), &key).await?;
    pause(action, &element.document).await?;
    let now = reinspect(action, element).await?;
    Ok(now
        .is_none_or(|now| numbers::value_of(&now.value).zip(numbers::value_of(text)).is_some_and(|(a, b)| is_at(a, b))))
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

    /// Holds the thumb, and moves it by what the last move showed a pixel to be worth.
    async fn drag(&mut self, start: Point) -> Result<()> {
        let hand = Hand::new(self.action, Modifiers::default());
        hand.down(start, Button::Left).await?;
        let _let_go = Finally(|| hand.give_up(start));
        self.read().await?;
        let first = self.now;
        for [dx, dy] in [[1.0, 0.0], [-1.0, 0.0], [0.0, -1.0], [0.0, 1.0]] {
            let mut pixels = TRIAL_PX;
            for _ in 0..2 * ROUNDS {
                hand.glide([start[0] + dx * pixels, start[1] + dy * pixels], 2).await?;
                self.read().await?;
                if is_at(self.now, self.wanted) || self.now == first {
                    break;
                }
                let more = (self.wanted - self.now) * pixels / (self.now - first);
                pixels += more.abs().max(0.5).copysign(more);
            }
            if self.now != first || is_at(self.now, self.wanted) {
                break;
            }
        }
        hand.up().await.map(drop)
    }

    /// Returns how far it moved.
    async fn press(&mut self, key: &str, count: usize) -> Result<f64> {
        for _ in 0..count {
            if !keyboard::press_named(self.action, self.element.document.session(), key).await? {
                break;
            }
        }
        self.read().await
    }

    /// Returns how far it has moved since the last look.
    async fn read(&mut self) -> Result<f64> {
        pause(self.action, &self.element.document).await?;
        let now = reinspect(self.action, self.element).await?.and_then(|field| field.range?.now).unwrap_or(self.now);
        Ok(now - std::mem::replace(&mut self.now, now))
    }
}

pub(super) fn read(now: &Field, wanted: f64) -> Reading {
    match now.range.and_then(|range| range.now) {
        Some(held) if is_at(held, wanted) => Reading::same(&now.value),
        Some(held) => Reading::missed(format!("it came no nearer than {held} to {wanted}")),
        None => Reading::missed(format!("it shows {}, not {wanted}", quoted(&now.value, 60))),
    }
}
