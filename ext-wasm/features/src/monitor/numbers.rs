//! Numbers as shops print them: `$1,299.00`, `1.299,00 €`, `1 299`, `1'299.50`, `1,29,900`.

const CURRENCIES: [&str; 22] = [
    "$", "€", "£", "¥", "₹", "₽", "₩", "₺", "₴", "円", "元", "USD", "EUR", "GBP", "CHF", "JPY", "CAD", "AUD", "SEK",
    "kr", "zł", "Kč",
];

struct Number {
    value: f64,
    is_price: bool,
}

/// The first price in the text, or else its first number.
pub fn main_number(text: &str) -> Option<f64> {
    let numbers = numbers_in(text);
    numbers.iter().find(|number| number.is_price).or(numbers.first()).map(|number| number.value)
}

fn numbers_in(text: &str) -> Vec<Number> {
    let mut numbers = Vec::new();
    let mut from = 0;
    while let Some(start) = text[from..].find(|c: char| c.is_ascii_digit()).map(|at| from + at) {
        let end = start + length_of_number(&text[start..]);
        let (before, after) =
            (text[..start].trim_end_matches([' ', '\u{a0}']), text[end..].trim_start_matches([' ', '\u{a0}']));
        let unsigned = CURRENCIES.iter().find_map(|sign| before.strip_suffix(sign));
        let is_price = unsigned.is_some() || CURRENCIES.iter().any(|sign| after.starts_with(sign));
        // A dash between words or numbers is no minus.
        let is_negative = unsigned
            .unwrap_or(&text[..start])
            .strip_suffix(['-', '−'])
            .is_some_and(|rest| !rest.ends_with(char::is_alphanumeric));
        numbers.extend(
            value_of(&text[start..end])
                .map(|value| Number { value: if is_negative { -value } else { value }, is_price }),
        );
        from = end;
    }
    numbers
}

fn length_of_number(text: &str) -> usize {
    let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
    let mut end = digits(text);
    let mut may_group = end <= 3;
    while let Some(separator) = text[end..].chars().next() {
        let next = digits(&text[end + separator.len_utf8()..]);
        match separator {
            '.' | ',' if next > 0 => may_group = false,
            ' ' | '\u{a0}' | '\u{202f}' | '\u{2009}' | '\'' | '’' if next == 3 && may_group => {}
            _ => break,
        }
        end += separator.len_utf8() + next;
    }
    end
}

/// A lone separator before exactly three digits groups thousands, as no price has three decimals.
fn value_of(printed: &str) -> Option<f64> {
    let point = printed.rfind(['.', ',']).filter(|at| {
        let (whole, mark, fraction) = (&printed[..*at], &printed[*at..=*at], &printed[at + 1..]);
        let is_only_separator = whole.bytes().all(|byte| byte.is_ascii_digit());
        let is_group = fraction.len() == 3 && is_only_separator && whole.len() <= 3 && !whole.starts_with('0');
        !whole.contains(mark) && !is_group
    });
    let kept = printed
        .char_indices()
        .filter_map(|(at, c)| if Some(at) == point { Some('.') } else { c.is_ascii_digit().then_some(c) });
    kept.collect::<String>().parse().ok()
}
