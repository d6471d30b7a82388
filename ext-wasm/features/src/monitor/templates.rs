//! A line with slots where it varies, so that the rest of it is still watched.

use similar::{Algorithm, DiffTag, capture_diff_slices};

/// Stands for a word, or a part of one.
pub const ANY: &str = "‹any›";
/// Stands for any words within one cell of a row.
pub const SOME: &str = "‹some›";
const MOST_SLOTS: usize = 12;
const MOST_WORDS: usize = 400;

/// Of a script without spaces, in which each letter counts as a word.
fn is_unspaced(c: char) -> bool {
    c.is_alphabetic() && (('\u{e00}'..'\u{f00}').contains(&c) || c >= '\u{2e80}')
}

/// Numbers and identifiers whole, slots, and every other character alone.
fn tokens(word: &str) -> Vec<&str> {
    let is_plain = |c: char| c.is_alphanumeric() && !is_unspaced(c);
    let (mut tokens, mut rest) = (Vec::new(), word);
    while let Some(first) = rest.chars().next() {
        let length = match [ANY, SOME].into_iter().find(|slot| rest.starts_with(slot)) {
            Some(slot) => slot.len(),
            None if is_plain(first) => {
                let end = rest.find(|c: char| !is_plain(c) && !".,:-_+".contains(c)).unwrap_or(rest.len());
                rest[..end].trim_end_matches(|c| !is_plain(c)).len()
            }
            None => first.len_utf8(),
        };
        tokens.push(&rest[..length]);
        rest = &rest[length..];
    }
    tokens
}

pub fn fits(template: &str, line: &str) -> bool {
    let slots = [ANY, SOME].into_iter().filter_map(|slot| Some((template.find(slot)?, slot)));
    let Some((at, slot)) = slots.min() else { return template == line };
    let Some(rest) = line.strip_prefix(&template[..at]) else { return false };
    let after = &template[at + slot.len()..];
    let room = if slot == ANY { rest.find(' ') } else { rest.find(" | ") }.unwrap_or(rest.len());
    // A counter's slot must not take in the words that run on from it.
    let room = match rest.starts_with(char::is_numeric) && slot == ANY {
        true => rest[..room].find(is_unspaced).unwrap_or(room),
        false => room,
    };
    let next = after.chars().next().filter(|next| *next != '‹');
    let mut ends = (usize::from(slot == ANY)..=room).filter(|end| rest.is_char_boundary(*end));
    ends.any(|end| next.is_none_or(|next| rest[end..].starts_with(next)) && fits(after, &rest[end..]))
}

/// A word with a slot for each part in which two of its versions differ.
fn narrowed(a: &str, b: &str) -> String {
    let (a, b) = (tokens(a), tokens(b));
    let mut parts: Vec<&str> = if a.len() == b.len() {
        a.iter().zip(&b).map(|(a, b)| if a == b { a } else { ANY }).collect()
    } else {
        // A slot holds at least one character.
        let most = a.len().min(b.len()).saturating_sub(1);
        let head = a.iter().zip(&b).take(most).take_while(|(a, b)| a == b).count();
        let tail = a.iter().rev().zip(b.iter().rev()).take(most - head).take_while(|(a, b)| a == b).count();
        [&a[..head], &[ANY], &a[a.len() - tail..]].concat()
    };
    parts.dedup_by(|a, b| *a == ANY && *b == ANY);
    parts.concat()
}

fn cell_template(a: &str, b: &str) -> String {
    let (a, b): (Vec<_>, Vec<_>) = (a.split(' ').collect(), b.split(' ').collect());
    let word_by_word =
        |a: &[&str], b: &[&str]| a.iter().zip(b).map(|(a, b)| narrowed(a, b)).collect::<Vec<_>>().join(" ");
    if a.len() == b.len() && !a.iter().any(|word| word.contains(SOME)) || a.len().max(b.len()) > MOST_WORDS {
        return word_by_word(&a, &b);
    }
    let mut template = String::new();
    for operation in capture_diff_slices(Algorithm::Myers, &a, &b) {
        let (tag, old, _) = operation.as_tag_tuple();
        let words = a[old.clone()].join(" ");
        // Two sentences share a short word by chance.
        let is_chance = old.len() == 1 && old.start > 0 && !words.contains(char::is_numeric);
        if tag == DiffTag::Equal && !is_chance {
            template += &words;
        } else if !template.ends_with(SOME) {
            template += SOME;
        }
    }
    template
}

/// How many words and numbers it has outside its slots.
pub fn weight(template: &str) -> usize {
    tokens(template).iter().filter(|token| token.starts_with(char::is_alphanumeric)).count()
}

/// What two lines, or a template and a line, have in common, if that is more than they differ in.
pub fn template_of(a: &str, b: &str) -> Option<String> {
    let ((role, a_words), (other_role, b_words)) = (a.split_once(": ")?, b.split_once(": ")?);
    let (a_cells, b_cells): (Vec<_>, Vec<_>) = (a_words.split(" | ").collect(), b_words.split(" | ").collect());
    if role != other_role || a_cells.len() != b_cells.len() {
        return None;
    }
    let cells: Vec<_> = a_cells.iter().zip(&b_cells).map(|(a, b)| cell_template(a, b)).collect();
    let template = format!("{role}: {}", cells.join(" | "));
    let (any, some) = (template.matches(ANY).count(), template.matches(SOME).count());
    let is_telling = (1..=MOST_SLOTS).contains(&(any + some)) && any + 2 * some < weight(&template);
    (is_telling && fits(&template, b) && (fits(&template, a) || a.contains(ANY) || a.contains(SOME)))
        .then_some(template)
}
