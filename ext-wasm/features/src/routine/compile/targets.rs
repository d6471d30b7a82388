//! Ties a step's element to the values that name it. A record that was picked by eye becomes a parameter.

use tabroost_base::text::{has_words, words};
use tabroost_page::snapshot::{is_field, is_plain};

use super::Compiler;
use crate::steps::action::Target;
use crate::steps::identity::{Record, RowText, is_remarked};
use crate::steps::template::{self, Piece, literal};

pub(super) fn has_param(text: &str) -> bool {
    template::names(text).next().is_some()
}

fn header_of(text: &RowText) -> &str {
    text.column.as_deref().filter(|column| !column.starts_with('#')).unwrap_or_default()
}

/// The text by which a person would name the row.
fn key_of(texts: &[RowText]) -> Option<&RowText> {
    let has_letters = |own: &RowText| own.text.chars().any(char::is_alphabetic);
    texts.iter().min_by_key(|own| (own.is_shared, !has_letters(own), own.column.is_none(), !own.is_title))
}

/// The name in a line such as "Sol (admin)", if the page has it as a text of its own. The remark may show only under
/// the pointer.
fn without_remark<'a>(line: &'a RowText, all: &'a [RowText]) -> &'a str {
    let is_name = |own: &&RowText| !own.is_shared && is_remarked(&line.text, &own.text);
    &all.iter().find(is_name).unwrap_or(line).text
}

impl Compiler {
    /// The name with a parameter for each value that stands in it, where that is no accident.
    fn name(&self, recorded: &Target) -> String {
        let (name, role) = (self.echoes.template(recorded.name()), recorded.role.as_str());
        let is_content = (!role.is_empty() && is_plain(role))
            || matches!(role, "link" | "option" | "treeitem" | "menuitem" | "checkbox");
        let is_in_phrase = (role == "button" || is_field(role)) && template::pieces(&name).len() > 1;
        let has_appeared = !is_field(role) && self.appeared.iter().any(|text| text == recorded.name());
        if is_content || is_in_phrase || has_appeared { name } else { literal(recorded.name()) }
    }

    /// The parameter for a record's name. One that the person typed the start of, to find it, is given the whole.
    pub(super) fn record(&mut self, label: &str, fallback: &str, text: &str) -> String {
        self.completed(text).unwrap_or_else(|| self.value(label, fallback, false, text))
    }

    pub(super) fn completed(&mut self, text: &str) -> Option<String> {
        let param = self.params.iter_mut().find(|param| self.search.as_ref() == Some(&param.name))?;
        let typed = words(param.default.as_ref()?);
        if typed.is_empty() || !format!(" {}", words(text)).contains(&format!(" {typed}")) {
            return None;
        }
        param.default = Some(text.to_owned());
        self.echoes.add(param);
        self.search.take().map(|name| template::placeholder(&name))
    }

    pub(super) fn target(&mut self, recorded: &Target, record: &Record, is_chosen: bool) -> Target {
        let mut target = template::rewrite(recorded, literal);
        (target.section, target.heading) =
            (self.echoes.template(&recorded.section), self.echoes.template(&recorded.heading));
        target.after = self.echoes.template(&recorded.after);
        target.name = recorded.name.as_ref().map(|_| self.name(recorded));
        for (at, (own, text)) in target.row.iter_mut().zip(&recorded.row).enumerate() {
            if at == 0 || self.echoes.has(text) {
                *own = self.echoes.template(text);
            }
        }
        if has_param(target.name()) {
            return target;
        }
        if let Some(column) = record.named_under.as_ref().filter(|_| is_chosen) {
            target.name = Some(self.record(column, "row", recorded.name()));
        } else if let Some(typed) =
            (recorded.role == "link" && is_chosen).then(|| self.completed(recorded.name())).flatten()
        {
            target.name = Some(typed);
        } else {
            self.place_in_row(&mut target, recorded, record);
        }
        target
    }

    fn place_in_row(&mut self, target: &mut Target, recorded: &Target, record: &Record) {
        let echo =
            |own: &RowText| Some(self.echoes.template(&own.text)).filter(|text| has_param(text) && !own.is_shared);
        let rank = |(own, text): &(&RowText, String)| {
            (!matches!(template::pieces(text)[..], [Piece::Param(_)]), !own.is_title)
        };
        let echoed = record.texts.iter().filter_map(|own| Some((own, echo(own)?))).min_by_key(rank);
        // A label is a text of its control's row too, and names no record.
        let is_of_record = |own: &&RowText| {
            let is_in_name = has_words(recorded.name(), &own.text);
            let is_label = own.text.ends_with(':') || words(&own.text) == words(recorded.name());
            let is_listed = !header_of(own).is_empty() && (is_in_name || !recorded.row.is_empty());
            let is_repeated = !is_field(&recorded.role) && (is_in_name || record.has_rivals);
            !is_label && (is_listed || is_repeated)
        };
        let (key, text) = match echoed.filter(|_| !recorded.row.is_empty()) {
            Some(echoed) => echoed,
            None => match key_of(&record.texts).filter(is_of_record) {
                Some(key) => (key, self.record(header_of(key), "row", without_remark(key, &record.texts))),
                None => return,
            },
        };
        if has_words(recorded.name(), &key.text) && has_param(&self.echoes.template(recorded.name())) && !key.is_shared
        {
            (target.name, target.row) = (Some(self.echoes.template(recorded.name())), Vec::new());
            return;
        }
        // The row's other texts may change, so they are kept only where they are needed.
        let others =
            recorded.row.iter().filter(|other| key.is_shared && **other != key.text).map(|other| literal(other));
        (target.row, target.row_column) =
            ([text].into_iter().chain(others).collect(), key.column.as_deref().map(literal));
    }
}
