//! Numbers as people write them.

/// Without a currency or a unit. `None` if other words surround it.
fn bare(text: &str) -> Option<(bool, &str)> {
    let (first, last) = (text.find(|c: char| c.is_ascii_digit())?, text.rfind(|c: char| c.is_ascii_digit())?);
    let first = first - usize::from(text[..first].ends_with(['.', ',']));
    let (head, tail) = (&text[..first], &text[last + 1..]);
    let is_unit = |affix: &str, is_apart: bool| match affix.chars().filter(|c| c.is_alphabetic()).count() {
        0 => !affix.contains(['(', ')', '_', '/', ':']),
        count => is_apart && count <= 4,
    };
    let is_negative = head.contains(['-', '−']);
    let has_units = is_unit(head, head.ends_with(char::is_whitespace) || head.ends_with('$'))
        && is_unit(tail, tail.starts_with(char::is_whitespace));
    has_units.then_some((is_negative, &text[first..=last]))
}

/// The digits before and after `point`, if that is its decimal mark.
pub(super) fn digits(number: &str, point: char) -> Option<(String, &str)> {
    let (whole, fraction) = number.split_once(point).unwrap_or((number, ""));
    let groups: Vec<_> = whole.split(['.', ',', ' ', '\'', '’', '\u{a0}', '\u{202f}']).collect();
    // In India, all groups but the last have two digits.
    let are_of = |size: usize| groups[1..groups.len() - 1].iter().all(|group| group.len() == size);
    let is_grouped = groups.len() == 1
        || (1..=3).contains(&groups[0].len())
            && !groups[0].starts_with('0')
            && groups[groups.len() - 1].len() == 3
            && (are_of(3) || are_of(2) && !whole.contains(|c: char| c != ',' && !c.is_ascii_digit()));
    let digits = groups.concat();
    let is_number = is_grouped && digits.chars().chain(fraction.chars()).all(|c| c.is_ascii_digit());
    is_number.then_some((digits, fraction))
}

/// Its digits with a plain point, if `point` is its decimal mark.
fn reading(number: &str, point: char) -> Option<String> {
    let (whole, fraction) = digits(number, point)?;
    Some(format!("0{}.{}0", whole.trim_start_matches('0'), fraction.trim_end_matches('0')))
}

/// What it may mean, first with a point as the decimal mark and then with a comma.
fn readings(text: &str) -> Vec<String> {
    let Some((is_negative, number)) = bare(text.trim()) else { return Vec::new() };
    let sign = if is_negative { "-" } else { "" };
    ['.', ','].into_iter().filter_map(|point| Some(format!("{sign}{}", reading(number, point)?))).collect()
}

pub fn value_of(text: &str) -> Option<f64> {
    readings(text).first()?.parse().ok()
}

/// `None` unless both are numbers.
pub fn agree(wanted: &str, held: &str) -> Option<bool> {
    let (meant, kept) = (readings(wanted), readings(held));
    let words =
        |text: &str| text.chars().filter(|c| c.is_alphabetic()).flat_map(char::to_lowercase).collect::<String>();
    let is_padded = |text: &str| text.starts_with('0') && text[1..].starts_with(|c: char| c.is_ascii_digit());
    // A postcode without its zero is another, and so is an amount without its unit.
    let has_lost = is_padded(wanted) && !is_padded(held) || !words(wanted).is_empty() && words(wanted) != words(held);
    // What was given means one thing, even where "1.500" might be read in two ways.
    let meant = meant.first().filter(|_| !kept.is_empty())?;
    Some(kept.contains(meant) && !has_lost)
}
