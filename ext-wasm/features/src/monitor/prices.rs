//! Which of a page's numbers is the one that a buyer pays, or that the person means.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tabroost_base::text::{collapse, listed, quoted, shorten};

use super::numbers::{Number, numbers_in};
use crate::content::Node;
use crate::content::tree::{BLOCK, STRUCK};

/// The last words before an amount that is not the price, and the first after it.
const NOT_AFTER: &str = "save|saving|savings|was|rrp|msrp|srp|list price|regular price|reg|original price|orig|compare at|\
    previously|before|discount|coupon|cashback|rebate|shipping|delivery|postage|over|above|deposit|payments of|instalments of|\
    installments of|x|×|plus|tax|fee|worth|statt|uvp|spare|sparen|sie sparen|ersparnis|versand|versandkosten|zzgl|vorher|économisez|\
    au lieu de|livraison|dès|antes|ahorra|ahorras|envío|risparmi|spedizione|prima|economize|frete|送料";
const NOT_BEFORE: &str = "off|saved|savings|discount|shipping|delivery|postage|cashback|back|rebate|deposit|/mo|/month|/ month|\
    per month|a month|monthly|/wk|/week|per week|/kg|/ kg|per kg|/l|/100|/ 100|/oz|/lb|/count|gespart|rabatt|versand|/monat|\
    mtl|pro monat|/mois|par mois|de réduction|/mes|al mes|/mese|de desconto";
/// Words of a class or an id that mark an earlier price, and a part of the page about other things.
const OLD: [&str; 9] = ["old", "was", "strike", "strikethrough", "compare", "rrp", "msrp", "savings", "installment"];
const ASIDE: [&str; 13] = [
    "related",
    "recommended",
    "recommendations",
    "similar",
    "upsell",
    "upsells",
    "crosssell",
    "carousel",
    "accessories",
    "minicart",
    "sponsored",
    "recently",
    "suggestions",
];
/// A number in letters this much taller than any other is the page's main one.
const TALLER: f64 = 1.25;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Candidate {
    pub value: f64,
    pub currency: Option<String>,
    /// As the page writes it.
    pub shown: String,
    /// The words around it, for a person to know it by.
    pub context: String,
    /// The same for as long as only its digits change.
    pub place: String,
    pub height: i32,
    /// Its own words call it a saving, a fee or an instalment.
    pub is_lesser: bool,
}

impl Candidate {
    pub fn view(&self) -> Value {
        json!({ "value": self.value, "currency": self.currency, "shown": self.shown, "context": self.context })
    }
}

#[derive(Clone, Debug, Default)]
pub struct Numbers {
    pub candidates: Vec<Candidate>,
    /// The prices in the page's structured data.
    pub declared: Vec<f64>,
}

/// Whether it is about the site, or about another product.
pub(super) fn is_aside(node: Node) -> bool {
    let is_frame =
        matches!(node.tag(), "header" | "footer") && !node.ancestors().any(|it| matches!(it.tag(), "main" | "article"));
    let is_marked = matches!(node.tag(), "nav" | "aside")
        || matches!(node.role(), "banner" | "navigation" | "contentinfo" | "complementary" | "dialog")
        || node.name_words().iter().any(|word| ASIDE.contains(&word.as_str()));
    (is_frame || is_marked) && !node.subtree().any(|inner| inner.tag() == "main" || inner.tag() == "h1" && !is_frame)
}

fn is_old(node: Node) -> bool {
    matches!(node.tag(), "s" | "del" | "strike")
        || node.name_words().iter().any(|word| OLD.contains(&word.as_str())) && node.text().len() < 40
}

/// A block's text, and the element that each stretch of it is in.
#[derive(Default)]
struct Line<'a> {
    text: String,
    holders: Vec<(usize, Node<'a>)>,
}

impl<'a> Line<'a> {
    /// Cents are often an element of their own, with no mark before them: `$44<sup>99</sup>`, `44€<sup>99</sup>`.
    fn push(&mut self, text: &str, holder: Node<'a>) {
        let cents = text.trim();
        let is_raised = holder.tag() == "sup"
            || holder
                .name_words()
                .iter()
                .any(|word| matches!(word.as_str(), "cents" | "fraction" | "decimals" | "decimal"));
        let head = if is_raised { self.text.trim_end() } else { &self.text };
        let whole = head.trim_end_matches(['€', '.', ',']);
        let has_cents = whole.trim_end_matches(|c: char| c.is_ascii_digit()).ends_with(['.', ','])
            && !whole.ends_with(|_| whole.rsplit(['.', ',']).next().is_some_and(|group| group.len() == 3));
        if cents.len() == 2
            && cents.bytes().all(|byte| byte.is_ascii_digit())
            && whole.ends_with(|c: char| c.is_ascii_digit())
            && !has_cents
        {
            let point = if whole.rsplit(' ').next().is_some_and(|number| number.contains('.')) { ',' } else { '.' };
            self.text = format!("{whole}{point}{cents}{}", if head.ends_with('€') { "€" } else { "" });
            return;
        }
        self.holders.push((self.text.len(), holder));
        self.text += text;
    }

    fn candidate(&self, number: &Number, from: usize, to: usize) -> Option<Candidate> {
        let (before, after) = (&self.text[from..number.span.start], &self.text[number.span.end..to]);
        let digits = number.span.start + self.text[number.span.clone()].find(|c: char| c.is_ascii_digit())?;
        let (_, holder) = self.holders.iter().rfind(|(at, _)| *at <= digits)?;
        let words = |text: &str| collapse(&text.to_lowercase()).trim_matches([' ', ':', '(', '.', ',']).to_owned();
        let (lead, trail) = (words(before), words(after));
        let is_word_end = |c: Option<char>| !c.is_some_and(|c| c.is_alphabetic() && c < '\u{e00}');
        let is_lesser = lead.ends_with('+')
            || NOT_AFTER
                .split('|')
                .any(|cue| lead.strip_suffix(cue).is_some_and(|head| is_word_end(head.chars().next_back())))
            || NOT_BEFORE.split('|').any(|cue| {
                trail.strip_prefix(cue).is_some_and(|tail| {
                    is_word_end(tail.chars().next()) && (to == self.text.len() || !tail.is_empty() || cue.contains('/'))
                })
            });
        let (label, unit) = (lead.rsplit(' ').next().unwrap_or_default(), trail.split(' ').next().unwrap_or_default());
        let classes = [*holder]
            .into_iter()
            .chain(holder.ancestors())
            .take(3)
            .map(|at| at.get("class").split(' ').next().unwrap_or_default());
        let shown = collapse(&self.text[number.span.clone()]);
        let near = |text: &str, count| {
            text.split_whitespace()
                .rev()
                .take(count)
                .collect::<Vec<_>>()
                .into_iter()
                .rev()
                .collect::<Vec<_>>()
                .join(" ")
        };
        (!after.starts_with('%') || number.currency.is_none()).then(|| Candidate {
            value: number.value,
            currency: number.currency.map(str::to_owned),
            context: collapse(&format!("{} {shown} {}", shorten(&near(before, 4), 40), shorten(&collapse(after), 30))),
            place: format!("{label}|{}|{}|{}", shorten(unit, 12), holder.tag(), classes.collect::<Vec<_>>().join("<")),
            height: holder.record().rect[3],
            shown,
            is_lesser,
        })
    }

    fn candidates(&self) -> Vec<Candidate> {
        let numbers = numbers_in(&self.text);
        let around = |(at, number): (usize, &Number)| {
            let from = at.checked_sub(1).map_or(0, |last| numbers[last].span.end);
            self.candidate(number, from, numbers.get(at + 1).map_or(self.text.len(), |next| next.span.start))
        };
        numbers.iter().enumerate().filter_map(around).collect()
    }
}

fn add_lines<'a>(node: Node<'a>, is_page: bool, lines: &mut Vec<Line<'a>>) {
    // A link with a price in it is another product's card.
    let leads_away = node.href().is_some_and(|address| !address.contains('#'));
    if is_old(node) || is_page && (leads_away || is_aside(node)) {
        return lines.last_mut().into_iter().for_each(|line| line.text.push(' '));
    }
    // The parts of a price are often the items of a flex box, which makes each a block.
    let is_part = |node: Node| {
        node.text().chars().count() <= 7
            && !node.text().contains(char::is_alphabetic)
            && node.tag() != "td"
            && node.tag() != "li"
            && node.tag() != "p"
    };
    let breaks = node.tag() == "br" || node.has(BLOCK) && !(node.end() - node.at < 6 && is_part(node));
    lines.extend(breaks.then(Line::default));
    for child in node.children() {
        match lines.last_mut().filter(|_| child.is_text()) {
            Some(line) if node.has(STRUCK) => line.text.push(' '),
            Some(line) => line.push(&child.record().name, node),
            None => add_lines(child, is_page, lines),
        }
    }
    lines.extend(breaks.then(Line::default));
}

/// The numbers that are shown and not struck out. `is_page` leaves out what is not about the page's own product.
pub fn candidates_in(root: Node, is_page: bool) -> Vec<Candidate> {
    let mut lines = vec![Line::default()];
    add_lines(root, is_page, &mut lines);
    lines.iter().flat_map(Line::candidates).collect()
}

/// The value of a field of each offer in a page's JSON-LD.
pub(super) fn of_offers<'a>(data: &'a Value, field: &str, found: &mut Vec<&'a Value>) {
    match data {
        Value::Array(items) => items.iter().for_each(|item| of_offers(item, field, found)),
        Value::Object(fields) => {
            found.extend(fields.get(field));
            let own = ["@graph", "mainEntity", "hasVariant", "offers", "priceSpecification"];
            own.iter().filter_map(|name| fields.get(*name)).for_each(|inner| of_offers(inner, field, found));
        }
        _ => {}
    }
}

fn only<'a>(candidates: impl IntoIterator<Item = &'a Candidate>) -> Option<&'a Candidate> {
    let all: Vec<_> = candidates.into_iter().collect();
    let tallest = all.iter().rev().max_by_key(|candidate| candidate.height)?;
    all.iter().all(|other| other.value == tallest.value).then_some(tallest)
}

impl Numbers {
    /// Prices before other numbers, and those before savings and fees.
    fn likely(&self) -> Vec<&Candidate> {
        let rank = |candidate: &Candidate| (candidate.currency.is_none(), candidate.is_lesser);
        let best = self.candidates.iter().map(rank).min();
        self.candidates.iter().filter(|candidate| Some(rank(candidate)) == best).collect()
    }

    /// The one that has this value now, for a person who has chosen it.
    pub fn with_value(&self, value: f64) -> Option<&Candidate> {
        only(self.candidates.iter().filter(|candidate| candidate.value == value))
    }

    /// The one in the place of a number that was followed.
    pub fn in_place_of(&self, earlier: &Candidate) -> Option<&Candidate> {
        only(
            self.candidates
                .iter()
                .filter(|candidate| candidate.place == earlier.place && candidate.currency == earlier.currency),
        )
    }

    /// `None` if that is unclear. `earlier` is the one that was followed so far.
    pub fn main(&self, earlier: Option<&Candidate>, is_region: bool) -> Option<&Candidate> {
        let mut likely = self.likely();
        // When the price has gone, what is left must not pass for it.
        likely.retain(|candidate| {
            earlier.is_none_or(|earlier| {
                let is_as_tall = is_region || f64::from(candidate.height) * TALLER >= f64::from(earlier.height);
                let is_alike =
                    candidate.is_lesser <= earlier.is_lesser && is_as_tall || self.declared.contains(&candidate.value);
                candidate.currency == earlier.currency && (is_alike || candidate.place == earlier.place)
            })
        });
        let is_tallest = |one: &&Candidate| {
            likely.iter().all(|other| {
                other.value == one.value || f64::from(one.height) >= TALLER * f64::from(other.height.max(1))
            })
        };
        only(likely.iter().copied().filter(|candidate| self.declared.contains(&candidate.value)))
            .or_else(|| only(likely.iter().copied()))
            .or_else(|| self.in_place_of(earlier?))
            .or_else(|| only(likely.iter().copied().filter(is_tallest)))
    }

    pub fn first(&self) -> Option<&Candidate> {
        self.likely().first().copied()
    }

    /// For a person to choose from.
    pub fn listing(&self) -> String {
        let has_prices = self.candidates.iter().any(|candidate| candidate.currency.is_some());
        let shown = self.candidates.iter().filter(|candidate| candidate.currency.is_some() == has_prices);
        listed(&shown.map(|it| format!("{} in {}", it.value, quoted(&it.context, 90))).collect::<Vec<_>>(), 10, ", ")
    }
}
