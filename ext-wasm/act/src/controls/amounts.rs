//! Numbers that are to be written in another form, so that every mark in them has to be understood.

use super::numbers;

const CURRENCIES: &str = "$ € £ ¥ ₹ ₩ ₽ ₺ ₪ ₫ ฿ R$ US$ A$ C$ kr kr. zł Kč Ft Fr. AUD BRL CAD CHF CNY CZK DKK EUR GBP HKD HUF \
    INR JPY KRW MXN NOK NZD PLN SEK SGD TRY USD ZAR";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Amount {
    pub is_negative: bool,
    pub whole: String,
    pub fraction: String,
    /// What stands before or after it, such as `€`, `%` or `kg`.
    pub unit: String,
}

impl Amount {
    /// `point` is the decimal mark. A minus may be typographic or last, and brackets are an accountant's minus.
    pub fn read(text: &str, point: char) -> Option<Self> {
        let (first, last) = (text.find(|c: char| c.is_ascii_digit())?, text.rfind(|c: char| c.is_ascii_digit())?);
        let is_bare_fraction =
            text[..first].strip_suffix(point).is_some_and(|head| !head.ends_with(char::is_alphabetic));
        let first = first - usize::from(is_bare_fraction);
        let (whole, fraction) = numbers::digits(&text[first..=last], point)?;
        let (head, tail) = (&text[..first], &text[last + 1..]);
        let is_minus = |c: &char| "-−–".contains(*c);
        let is_bracketed = head.contains('(') && tail.contains(')');
        let around = || head.chars().chain(tail.chars());
        let signs = around().filter(is_minus).count() + usize::from(is_bracketed);
        let is_unit = |c: &char| !(c.is_whitespace() || is_minus(c) || *c == '+' || is_bracketed && "()".contains(*c));
        let unit: String = around().filter(is_unit).collect();
        let whole = if whole.is_empty() { "0".to_owned() } else { whole };
        (signs < 2 && unit.chars().count() <= 4).then(|| Self {
            is_negative: signs == 1,
            whole,
            fraction: fraction.to_owned(),
            unit,
        })
    }

    /// What it may mean, each with its decimal mark. `1.250` has two meanings, and `1250` one.
    pub fn readings(text: &str) -> Vec<(char, Self)> {
        let mut all: Vec<_> =
            ['.', ','].into_iter().filter_map(|point| Some((point, Self::read(text, point)?))).collect();
        all.retain(|(_, amount)| !amount.unit.starts_with(['.', ',']));
        all.dedup_by(|a, b| a.1 == b.1);
        all
    }

    /// Whether it means the same without its unit.
    pub fn is_plain_or_money(&self) -> bool {
        self.unit.is_empty() || CURRENCIES.split(' ').any(|currency| currency == self.unit)
    }

    /// Without its unit and without groups.
    pub fn written(&self, point: char) -> String {
        let sign = if self.is_negative { "-" } else { "" };
        let point = (!self.fraction.is_empty()).then_some(point).map(String::from).unwrap_or_default();
        format!("{sign}{}{point}{}", self.whole, self.fraction)
    }

    pub fn value(&self) -> f64 {
        self.written('.').parse().unwrap_or_default()
    }
}
