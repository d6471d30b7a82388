//! Makes one step of the gestures that set one value, and drops those that only led to the next.

use tabroost_act::controls::dates;
use tabroost_base::text::has_words;

use crate::content::pager;
use crate::recording::run::{Meaning, Setting, Step, is_write};
use crate::steps::action::{Action, Target};

pub(super) fn tidy(steps: Vec<Step>) -> Vec<Step> {
    without_noise(without_paging(with_copies(folded(steps))))
}

fn leaves(step: &Step) -> bool {
    step.effects.url.is_some() || step.effects.opens_tab
}

fn writes(step: &Step) -> bool {
    step.effects.requests.iter().any(|caused| is_write(&caused.method))
}

/// A field that takes no typing is given its date in the one form that cannot be misread.
fn date_of(Setting { value, day, is_readonly, .. }: &Setting) -> Option<String> {
    let date = dates::readings(value).into_iter().find(|date| Some(date.day) == *day)?;
    let is_plain = !is_readonly || dates::only_reading(value).is_some();
    Some(if is_plain { value.clone() } else { format!("{:04}-{:02}-{:02}", date.year, date.month, date.day) })
}

/// The action that sets the control directly, if one does what the gestures did.
fn direct(step: &Step, setting: &Setting, gestures: &[Step]) -> Option<Action> {
    let target = setting.control.clone();
    if setting.day.is_some() {
        return date_of(setting).map(|value| Action::Fill { target, value });
    }
    // "Lyon" brought "Lyon (France)", and whoever runs the routine knows only the first.
    let is_remarked = |gesture: &Step| match &gesture.action {
        Action::Fill { value, .. } => {
            let rest =
                setting.value.to_lowercase().strip_prefix(&value.to_lowercase()).map(|rest| rest.trim().to_owned());
            rest.is_some_and(|rest| rest.starts_with(['(', '[', '<', ',', '-', '–', '—', '|', '·']))
        }
        _ => false,
    };
    let is_typed = setting.is_in_text
        || setting.is_search
        || setting.is_suggestion && leaves(step)
        || gestures.iter().any(is_remarked);
    (!is_typed).then(|| Action::Select { target, values: vec![setting.value.clone()] })
}

fn folded(steps: Vec<Step>) -> Vec<Step> {
    let mut is_dropped = vec![false; steps.len()];
    let mut done: Vec<Step> = Vec::new();
    for (index, mut step) in steps.into_iter().enumerate() {
        let first = index.saturating_sub(step.meaning.stands_for);
        let mut only_keys = false;
        if let Some(setting) = step.meaning.sets.clone() {
            match direct(&step, &setting, &done[first..]) {
                Some(action) => (step.action, step.meaning.record) = (action, setting.record),
                None if matches!(step.action, Action::Click { .. }) && setting.day.is_none() => only_keys = true,
                None => step.meaning.stands_for = 0,
            }
        }
        let is_formatted = step.meaning.change.as_ref().is_some_and(|change| change.markup);
        for at in (first..index).rev().take(step.meaning.stands_for) {
            let gesture = &done[at];
            let is_fill = matches!(gesture.action, Action::Fill { .. });
            let is_arrow = matches!(&gesture.action, Action::Press { key, .. } if key.starts_with("Arrow"));
            if gesture.effects.opens_tab || is_formatted && writes(gesture) && !is_fill || only_keys && !is_arrow {
                break;
            }
            is_dropped[at] = true;
        }
        done.push(step);
    }
    done.into_iter().zip(is_dropped).filter(|(_, is_dropped)| !is_dropped).map(|(step, _)| step).collect()
}

impl Step {
    /// Whether the person pasted into this step's field what was copied.
    pub(in crate::routine) fn pastes(&self, copied: &str) -> bool {
        matches!(&self.action, Action::Fill { value, .. } if self.meaning.is_pasted && !copied.is_empty() && value.contains(copied))
    }
}

/// Keeps the copies that were pasted, and adds those that a page's own button made.
fn with_copies(steps: Vec<Step>) -> Vec<Step> {
    let mut kept = Vec::new();
    for (index, step) in steps.iter().enumerate() {
        let is_used = steps[index + 1..].iter().any(|later| later.pastes(&step.meaning.copied));
        if is_used || !matches!(step.action, Action::Copy { .. }) {
            kept.push(step.clone());
        }
        if let Some(target) = step.meaning.source.clone().filter(|_| is_used) {
            let meaning = Meaning { copied: step.meaning.copied.clone(), ..Meaning::default() };
            let label = target.after.clone();
            let copy =
                Step::new(step.at, Action::Copy { target, output: String::new(), between: None, is_private: false });
            kept.push(Step { tab: step.tab, visit: step.visit, label, meaning, ..copy });
        }
    }
    kept
}

/// Another record is on another page, and shows its controls under another part of the list. A replay looks for both.
fn without_paging(steps: Vec<Step>) -> Vec<Step> {
    let mut kept: Vec<Step> = Vec::new();
    for mut step in steps {
        let record = step.meaning.record.clone();
        let is_of_record = (record.has_rivals && !record.texts.is_empty()) || record.named_under.is_some();
        let Some(target) = step.action.target_mut() else {
            kept.push(step);
            continue;
        };
        let is_on_row = |earlier: &mut Step| match &earlier.action {
            Action::Hover { target: text } => {
                text.role != "button"
                    && (record.has_rivals || has_words(target.name(), text.name()))
                    && record.texts.iter().any(|own| has_words(&own.text, text.name()))
            }
            _ => false,
        };
        while kept.pop_if(is_on_row).is_some() {}
        let is_in_table = record.texts.iter().any(|own| own.column.as_ref().is_some_and(|column| !column.is_empty()));
        let turns_page = |earlier: &mut Step| match &earlier.action {
            Action::Click { target, button: None, .. } if (is_of_record || is_in_table) && !writes(earlier) => {
                let kind = pager::kind_of(target.name());
                let is_link = target.role == "link"
                    && target.twins < 2
                    && earlier.meaning.record.named_under.as_ref().is_none_or(String::is_empty);
                let is_number = target.name().parse::<u8>().is_ok();
                kind.is_some_and(|kind| kind != pager::Kind::Next) || is_link && (kind.is_some() || is_number)
            }
            _ => false,
        };
        while let Some(turn) = kept.pop_if(turns_page) {
            let control = turn.action.target().filter(|control| pager::kind_of(control.name()).is_some());
            target.pager = control.map(|control| Box::new(Target { row: Vec::new(), ..control.clone() }));
        }
        kept.push(step);
    }
    kept
}

fn without_noise(steps: Vec<Step>) -> Vec<Step> {
    let is_text_field =
        |target: &Target| matches!(target.role.as_str(), "textbox" | "searchbox" | "spinbutton" | "slider");
    let has_effects = |step: &Step| !step.effects.requests.is_empty() || leaves(step);
    let is_same = |a: &Step, b: &Step| {
        let targets = a.action.target().zip(b.action.target());
        a.tab == b.tab && targets.is_some_and(|(a, b)| a.role == b.role && a.locators == b.locators && a.row == b.row)
    };
    let mut kept: Vec<Step> = Vec::new();
    for (index, step) in steps.iter().enumerate() {
        let next = steps.get(index + 1);
        let is_filled_next = next.is_some_and(|next| matches!(next.action, Action::Fill { .. }) && is_same(step, next));
        let is_noise = match &step.action {
            Action::Click { target, button: None, .. } | Action::DoubleClick { target } => {
                is_filled_next && (is_text_field(target) || target.role == "combobox" || target.name.is_none())
            }
            // The next step takes the focus anyway.
            Action::Press { key, .. } if key.ends_with("Tab") => {
                !has_effects(step) && next.is_some_and(|next| next.action.target().is_some())
            }
            _ => false,
        };
        if is_noise {
            continue;
        }
        // A field that is corrected before the form is sent keeps only its last value.
        let Meaning { change, sets, .. } = &step.meaning;
        let adds = change.is_some() || sets.as_ref().is_some_and(|setting| setting.adds);
        let open =
            kept.iter().rev().take_while(|earlier| earlier.action.sets_value() && !writes(earlier) && !leaves(earlier));
        let corrected =
            open.enumerate().find(|(_, earlier)| step.action.sets_value() && !adds && is_same(earlier, step));
        match corrected.map(|(back, _)| kept.len() - 1 - back) {
            Some(at) if !writes(step) && !leaves(step) => kept[at] = step.clone(),
            _ => kept.push(step.clone()),
        }
    }
    kept
}
