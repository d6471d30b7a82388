//! Dates and times that are typed into a text field. Such a field keeps any text, while its calendar may keep the old
//! date and give that to the page. So the day is picked there too.

use tabroost_base::text::quoted;
use tabroost_protocol::{Code, Problem, Result};

use super::calendar::{Calendar, click, close, confirm, look, ok_button, open, open_by_click, walk};
use super::dates::{self, Date};
use super::dropdown::Leave;
use super::field::{Field, inspect};
use super::text::enter;
use super::times;
use super::written::{Wanted, Written, rejected};
use crate::actionability::{ElementWait, Needs};
use crate::locate::Element;

/// For a step that only helps.
fn unless_refused<T>(outcome: Result<T>) -> Result<()> {
    outcome.map(drop).or_else(|problem| if problem.code == Code::NotActionable { Ok(()) } else { Err(problem) })
}

/// Some calendars show only on a click.
async fn bring_up(wait: &ElementWait<'_>, element: &Element) -> Result<()> {
    unless_refused(open_by_click(&wait.then(element).with_patience(0.0), element).await)
}

fn not_taken(element: &Element, text: &str, advice: &str) -> Problem {
    rejected(element, &format!("its calendar did not take {}{advice}", quoted(text, 60)))
}

/// Many calendars read their field only as it is left.
async fn leave_and_open(wait: &ElementWait<'_>, element: &Element) -> Result<Option<Calendar>> {
    let action = wait.action();
    action.sending();
    action.cx.tab.answer_if_staying(element.document.call(Leave { id: element.id })).await?;
    action.settle().await?;
    open(wait, element).await
}

/// `None` if the field has a calendar that went to none of the text's `meanings`.
async fn enter_date(
    wait: &ElementWait<'_>,
    element: &Element,
    has_popup: bool,
    text: &str,
    meanings: &[Date],
) -> Result<Option<Written>> {
    let action = wait.action();
    let typed = match enter(action, element, text).await {
        // A calendar may take the focus from its field.
        Err(problem) if problem.code == Code::NotActionable && look(action, element).await?.is_some() => {
            return Ok(None);
        }
        typed => typed?,
    };
    let chosen = |calendar: &Calendar| meanings.iter().copied().find(|date| calendar.has_chosen(*date));
    let mut calendar = look(action, element).await?;
    if calendar.as_ref().map_or(has_popup, |calendar| chosen(calendar).is_none()) {
        calendar = leave_and_open(wait, element).await?;
    }
    let Some(calendar) = calendar else { return Ok(Some(typed)) };
    let Some(date) = chosen(&calendar) else { return Ok(None) };
    // Some only propose what was typed, until the day is clicked. In others that takes the choice back.
    walk(wait, element, calendar, date).await?;
    let held = inspect(action, element).await?.value;
    if held != text && !dates::is_shown(date, &held) {
        let Some(calendar) = open(wait, element).await? else { return Ok(None) };
        if !walk(wait, element, calendar, date).await? {
            return Ok(None);
        }
    }
    let remark = (meanings.len() > 1).then(|| format!("its calendar took that as {}", date.iso()));
    Ok(Some(Written { remark, ..Written::new(element.clone(), Wanted::Date(date, text.to_owned())) }))
}

fn in_form_of(text: &str, example: &str) -> Option<String> {
    dates::in_form(text, &dates::form_of(example)?)
}

/// `meanings` are the days that `text` may stand for. An ISO date is typed in the form that the field's placeholder or
/// its old value shows, and any other as it is.
pub(super) async fn set(
    wait: &ElementWait<'_>,
    element: Element,
    field: Field,
    mut meanings: Vec<Date>,
    text: &str,
) -> Result<Written> {
    let action = wait.action();
    let forms = [Some(field.placeholder.clone()), dates::form_of(&field.value)];
    let is_meant = |date: &Date| forms.iter().flatten().any(|form| dates::is_written_as(*date, form, text));
    if meanings.iter().any(is_meant) {
        meanings.retain(is_meant);
    }
    // Typing heeds the placeholder by itself.
    let known_form =
        dates::in_form(text, &field.placeholder).map(|_| text.to_owned()).or(in_form_of(text, &field.value));
    let remarked = |typed: Written, form: &str| {
        let remark = (form != text).then(|| format!("it now holds {}", quoted(form, 60)));
        Written { remark: remark.or(typed.remark), ..typed }
    };
    let form = known_form.as_deref().unwrap_or(text);
    bring_up(wait, &element).await?;
    if let Some(typed) = enter_date(wait, &element, field.has_popup, form, &meanings).await? {
        return Ok(remarked(typed, form));
    }
    // What it made of the text may have taken the calendar far away.
    unless_refused(enter(action, &element, &field.value).await)?;
    let lost = || not_taken(&element, text, "");
    let mut calendar = open(wait, &element).await?.ok_or_else(lost)?;
    if !calendar.is_readable() {
        return Ok(remarked(enter(action, &element, form).await?, form));
    }
    let [wanted] = meanings[..] else {
        close(action, &element).await?;
        return Err(not_taken(&element, text, ", which may mean more than one day. Write it like 2031-12-24"));
    };
    if let Some((date, id)) = calendar.telling_day(wanted).filter(|_| known_form.is_none()) {
        click(wait, &element, id, date).await?;
        if let Some(form) = in_form_of(&wanted.iso(), &inspect(action, &element).await?.value) {
            open(wait, &element).await?;
            if let Some(typed) = enter_date(wait, &element, field.has_popup, &form, &meanings).await? {
                return Ok(remarked(typed, &form));
            }
        }
        calendar = open(wait, &element).await?.ok_or_else(lost)?;
    }
    if !walk(wait, &element, calendar, wanted).await? {
        return close(action, &element).await.and(Err(lost()));
    }
    Ok(Written::new(element, Wanted::Date(wanted, text.to_owned())))
}

/// For a time of day, alone or after a date. A click on a day might reset the time, so the calendar has to follow the keys.
pub(super) async fn set_moment(wait: &ElementWait<'_>, element: Element, field: Field, text: &str) -> Result<Written> {
    let (action, days) = (wait.action(), times::days_of_moment(text).unwrap_or_default());
    let earlier = ok_button(action, &element).await?;
    bring_up(wait, &element).await?;
    // A button that the field did not bring up may be the form's own, in a bar that floats beside it.
    let is_open = field.expanded || look(action, &element).await?.is_some();
    let has_button = ok_button(action, &element).await?.is_some_and(|button| is_open || Some(button) != earlier);
    // Some are read-only until they are open.
    wait.then(&element).ready(Needs::Text).await?;
    let typed = enter(action, &element, text).await?;
    let lags = |calendar: Calendar| {
        !days.is_empty() && calendar.is_readable() && !days.iter().any(|day| calendar.has_chosen(*day))
    };
    if look(action, &element).await?.is_some_and(lags) && leave_and_open(wait, &element).await?.is_some_and(lags) {
        unless_refused(enter(action, &element, &field.value).await)?;
        close(action, &element).await?;
        return Err(not_taken(&element, text, ""));
    }
    if has_button {
        confirm(wait, &element).await?;
    }
    Ok(typed)
}
