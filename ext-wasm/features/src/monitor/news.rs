//! What a check has to tell the person. Each piece becomes an alert.

use tabroost_base::text::counted;

use super::Monitor;
use super::entries::Entry;

/// A list that is new all at once must not flood the person.
const MOST_TOLD_APART: usize = 20;

#[derive(Default)]
pub struct News {
    pub reason: String,
    /// Of a new item.
    pub link: Option<String>,
    /// In the place of the page's diff.
    pub details: Option<String>,
}

impl News {
    /// Names a followed price as the page writes it, with its currency.
    pub(super) fn of_page(reason: String, monitor: &Monitor) -> Self {
        let is_about_it = monitor.settings.when.as_ref().is_some_and(super::condition::Condition::needs_number);
        let priced = monitor.followed.as_ref().filter(|number| is_about_it && number.currency.is_some());
        let reason = match priced.and_then(|number| Some((number, reason.strip_prefix(&number.value.to_string())?))) {
            Some((number, rest)) => format!("{}{rest}", number.shown),
            None => reason,
        };
        Self { reason, ..Self::default() }
    }

    pub(super) fn of_entries(entries: &[&Entry]) -> Vec<Self> {
        let (apart, rest) = entries.split_at(entries.len().min(MOST_TOLD_APART));
        let one = |entry: &&Entry| Self {
            reason: format!("new: {}", entry.title),
            link: entry.link.clone(),
            details: Some(if entry.text == entry.title { String::new() } else { entry.text.clone() }),
        };
        let line = |entry: &&Entry| format!("+ {} {}", entry.title, entry.link.as_deref().unwrap_or_default());
        let more = (!rest.is_empty()).then(|| Self {
            reason: format!("{} besides", counted(rest.len(), "new item")),
            link: None,
            details: Some(rest.iter().map(line).collect::<Vec<_>>().join("\n")),
        });
        apart.iter().map(one).chain(more).collect()
    }
}
