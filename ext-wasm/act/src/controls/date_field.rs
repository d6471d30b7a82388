//! Dates that are typed into a text field. Such a field keeps any text, while its calendar may keep the old date and give
//! that to the page. So if the calendar does not follow, the day is picked there.

use tabroost_base::text::quoted;
use tabroost_protocol::{Code, Result};

use super::calendar::{Calendar, click, close, look, open, walk};
use super::dates::{self, Date};
use super::field::{Field, inspect};
use super::text::enter;
use super::written::{Wanted, Written, rejected};
use crate::actionability::ElementWait;
use crate::locate::Element;

/// For a step that only helps.
fn unless_refused<T>(outcome: Result<T>) -> Result<()> {
    outcome.map(drop).or_else(|problem| if problem.code == Code::NotActionable { Ok(()) } else { Err(problem) })
}

/// `None` if the field has a calendar that went to none of the text's `meanings`.
async fn enter_date(
    wait: &ElementWait<'_>,
    element: &Element,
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
    let chosen = |calendar: &Calendar| meanings.iter().find(|date| calendar.has_chosen(**date));
    let mut calendar = look(action, element).await?;
    if calendar.as_ref().is_some_and(|calendar| chosen(calendar).is_none()) {
        // Many read their field only as it is left.
        typed.commit(action).await?;
        calendar = open(wait, element).await?;
    }
    let Some(calendar) = calendar else { return Ok(Some(typed)) };
    Ok(chosen(&calendar).map(|date| {
        let remark = (meanings.len() > 1).then(|| format!("its calendar took that as {}", date.iso()));
        Written { remark, ..typed }
    }))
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
    let is_meant = |date: &&Date| forms.iter().flatten().any(|form| dates::is_written_as(**date, form, text));
    if let Some(meant) = meanings.iter().find(is_meant) {
        meanings = vec![*meant];
    }
    // Typing heeds the placeholder by itself.
    let known_form =
        dates::in_form(text, &field.placeholder).map(|_| text.to_owned()).or(in_form_of(text, &field.value));
    let remarked = |typed: Written, form: &str| {
        let remark = (form != text).then(|| format!("it now holds {}", quoted(form, 60)));
        Written { remark: remark.or(typed.remark), ..typed }
    };
    let form = known_form.as_deref().unwrap_or(text);
    // Some calendars show only on a click.
    unless_refused(open(&wait.then(&element).with_patience(0.0), &element).await)?;
    if let Some(typed) = enter_date(wait, &element, form, &meanings).await? {
        return Ok(remarked(typed, form));
    }
    // What it made of the text may have taken the calendar far away.
    unless_refused(enter(action, &element, &field.value).await)?;
    let refusal = |advice| rejected(&element, &format!("its calendar did not take {}{advice}", quoted(text, 60)));
    let lost = || refusal("");
    let mut calendar = open(wait, &element).await?.ok_or_else(lost)?;
    if !calendar.is_readable() {
        return Ok(remarked(enter(action, &element, form).await?, form));
    }
    let [wanted] = meanings[..] else {
        close(action, &element).await?;
        return Err(refusal(", which may mean two days. Write it like 2031-12-24"));
    };
    if let Some((date, id)) = calendar.telling_day(wanted).filter(|_| known_form.is_none()) {
        click(wait, &element, id, date).await?;
        if let Some(form) = in_form_of(&wanted.iso(), &inspect(action, &element).await?.value) {
            open(wait, &element).await?;
            if let Some(typed) = enter_date(wait, &element, &form, &meanings).await? {
                return Ok(remarked(typed, &form));
            }
        }
        calendar = open(wait, &element).await?.ok_or_else(lost)?;
    }
    let picked = Written::new(element.clone(), Wanted::Date(wanted.iso()));
    if walk(wait, &element, calendar, wanted).await? { Ok(picked) } else { Err(lost()) }
}
