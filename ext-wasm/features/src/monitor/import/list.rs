//! A list of addresses: one on each line, or in a spreadsheet's column.

use tabroost_protocol::Result;
use tabroost_protocol::commands::routines::RowsFile;
use tabroost_protocol::parameters::{Parameter, find};

use super::{Entry, refusal};
use crate::sheet;

/// Each column, and the other headers that it may have.
const COLUMNS: [(&str, &[&str]); 4] = [
    ("url", &["urls", "address", "link", "page", "website"]),
    ("label", &["name", "title"]),
    ("selector", &["css"]),
    ("intervalMinutes", &["minutes"]),
];
const SEPARATORS: [char; 4] = [',', ';', '\t', '|'];

fn parameters() -> Vec<Parameter> {
    let parameter = |(name, labels): (&str, &[&str])| Parameter {
        name: name.to_owned(),
        labels: labels.iter().map(|label| (*label).to_owned()).collect(),
        is_typed: name == "intervalMinutes",
        takes_number: name == "intervalMinutes",
        ..Parameter::default()
    };
    COLUMNS.into_iter().map(parameter).collect()
}

fn is_address(word: &str) -> bool {
    let host = word.split(['/', '?', '#', ':']).next().unwrap_or_default();
    let has_ending =
        host.rsplit_once('.').is_some_and(|(name, ending)| !name.is_empty() && ending.len() > 1 && !name.contains('@'));
    word.contains("://") || host == "localhost" || has_ending
}

fn entry(url: &str, label: &str) -> Entry {
    Entry { obstacle: (!is_address(url)).then(|| "It is no web address.".to_owned()), ..Entry::of(url, label) }
}

pub(super) fn from_table(bytes: &[u8], options: &RowsFile) -> Result<Vec<Entry>> {
    let blanks = COLUMNS.iter().map(|(name, _)| ((*name).to_owned(), String::new())).collect();
    let table = sheet::read(bytes, options, &parameters(), &blanks)?;
    if !table.columns.iter().any(|(_, parameter)| parameter.as_deref() == Some("url")) {
        return Err(refusal("It has no column of addresses. Give that one the header url."));
    }
    let of_row = |row: &sheet::Row| {
        let cell = |name: &str| row.values.get(name).map_or("", String::as_str);
        let mut entry = entry(cell("url"), cell("label"));
        entry.watching.selector = Some(cell("selector").to_owned());
        match cell("intervalMinutes") {
            "" => {}
            minutes => match minutes.parse::<f64>().ok().filter(|minutes| minutes.is_finite()) {
                Some(minutes) => entry.set_interval(minutes),
                None => entry.obstacle = Some("Its minutes are no number.".to_owned()),
            },
        }
        entry
    };
    Ok(table.rows.iter().map(of_row).collect())
}

/// The words after an address are its label.
pub(super) fn read(bytes: &[u8], text: &str, options: &RowsFile) -> Result<Vec<Entry>> {
    let lines: Vec<_> = text
        .split(['\n', '\r'])
        .map(|line| line.trim().trim_end_matches(SEPARATORS))
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
        .collect();
    let names_url = |cell: &str| find(&parameters(), cell).is_some_and(|parameter| parameter.name == "url");
    if !options.columns.is_empty()
        || lines.iter().take_while(|line| !line.contains("://")).any(|line| line.split(SEPARATORS).any(names_url))
    {
        return from_table(bytes, options);
    }
    if lines.is_empty() || text.contains(['\0', '\u{fffd}']) {
        return Err(refusal("It is empty, or is no UTF-8 text. Save it as UTF-8, with one address on each line."));
    }
    let bare = |word: &str| word.trim_end_matches(SEPARATORS).trim_matches(['"', '<', '>']).to_owned();
    let firsts: Vec<_> =
        lines.iter().filter_map(|line| line.split_whitespace().find(|word| is_address(word))).collect();
    if !firsts.is_empty() && firsts.iter().all(|word| word.trim_end_matches(SEPARATORS).contains(SEPARATORS)) {
        return Err(refusal(
            "Each address has a comma or the like in it, which may part columns. Add a header such as url,label, and put \
             quotes around an address that has a comma of its own.",
        ));
    }
    let of_line = |line: &&str| {
        let words: Vec<_> =
            line.split_whitespace().map(bare).filter(|word| !matches!(word.as_str(), "" | "-" | "*" | "•")).collect();
        let has_schemes = words.iter().any(|word| word.contains("://"));
        let is_url = |(at, word): &(usize, &String)| {
            if has_schemes { word.contains("://") } else { *at == 0 && is_address(word) }
        };
        let (urls, label): (Vec<_>, Vec<_>) = words.iter().enumerate().partition(is_url);
        let label = label.iter().map(|(_, word)| word.as_str()).collect::<Vec<_>>().join(" ");
        let unusable = urls
            .is_empty()
            .then(|| Entry { obstacle: Some("It is no web address.".to_owned()), ..Entry::of(line, "") });
        urls.iter().map(|(_, url)| entry(url, &label)).chain(unusable).collect::<Vec<_>>()
    };
    Ok(lines.iter().flat_map(of_line).collect())
}
