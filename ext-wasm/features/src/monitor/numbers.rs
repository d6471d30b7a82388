//! Numbers as shops print them: `$1,299.00`, `1.299,00 €`, `1 299`, `1'299.50`, `1,29,900`.

use std::ops::Range;

/// Longer signs come before those that they end in.
const CURRENCIES: &str = "US$ CA$ AU$ NZ$ HK$ MX$ R$ C$ A$ S$ $ € £ ¥ ￥ ₹ ₽ ₩ ₺ ₴ ₪ ₫ ฿ ₱ 円 元 원 USD EUR GBP CHF JPY CNY CAD AUD NZD \
                          SEK NOK DKK PLN CZK HUF RON BRL MXN INR ZAR AED SGD Euro euros kr. kr zł Kč Ft lei руб Rs. Fr.";

pub struct Number {
    pub value: f64,
    pub currency: Option<&'static str>,
    /// With its currency.
    pub span: Range<usize>,
}

pub fn numbers_in(text: &str) -> Vec<Number> {
    let mut numbers: Vec<Number> = Vec::new();
    let mut from = 0;
    while let Some(start) = text[from..].find(|c: char| c.is_ascii_digit()).map(|at| from + at) {
        let end = start + length_of_number(&text[start..]);
        // "49,- €" has no cents.
        let (before, after) = (
            text[from..start].trim_end(),
            [",-", ".-", ",–", ".–", ""]
                .iter()
                .find_map(|dash| text[end..].strip_prefix(dash))
                .unwrap_or_default()
                .trim_start(),
        );
        let is_apart = |sign: &str, next: Option<char>| {
            !sign.starts_with(|c: char| c.is_ascii_alphabetic()) || !next.is_some_and(|c| c.is_ascii_alphabetic())
        };
        let leading = CURRENCIES
            .split(' ')
            .find(|sign| before.strip_suffix(sign).is_some_and(|head| is_apart(sign, head.chars().next_back())));
        let trailing = CURRENCIES
            .split(' ')
            .find(|sign| after.strip_prefix(sign).is_some_and(|tail| is_apart(sign, tail.chars().next())));
        // In "3 $20", the sign is the next number's.
        let trailing = trailing.filter(|sign| {
            leading.is_none()
                && !(text[end..].starts_with(' ') && after[sign.len()..].starts_with(|c: char| c.is_ascii_digit()))
        });
        let first = leading.map_or(start, |sign| from + before.len() - sign.len());
        let last = trailing.map_or(end, |sign| text.len() - after.len() + sign.len());
        // A dash between words or numbers is no minus.
        let is_negative =
            text[..first].strip_suffix(['-', '−']).is_some_and(|rest| !rest.ends_with(char::is_alphanumeric));
        let signed = |value: f64| if is_negative { -value } else { value };
        let number = |value| Number { value: signed(value), currency: leading.or(trailing), span: first..last };
        numbers.extend(value_of(&text[start..end]).map(number));
        from = last;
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
