//! What the words of a link say that it does, in many languages. This is one kind of evidence: `address.rs` and `judge.rs` have the rest.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use unicode_normalization::UnicodeNormalization;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Meaning {
    Ends,
    Destroys,
    Acts,
    MayAct,
    Shows,
    Stores,
    Renews,
}

#[derive(Default)]
struct List {
    whole: HashSet<String>,
    starts: Vec<String>,
    anywhere: Vec<String>,
}

static LISTS: LazyLock<HashMap<Meaning, List>> = LazyLock::new(|| {
    use Meaning::*;
    let meanings = [Ends, Destroys, Acts, MayAct, Shows, Stores, Renews];
    let read = |section: &str| {
        let mut list = List::default();
        for entry in section.lines().skip(1).filter(|line| !line.starts_with('#')).flat_map(str::split_whitespace) {
            let word = words(entry).concat();
            match () {
                () if is_unspaced(entry) => list.anywhere.push(word),
                () if entry.ends_with('*') => list.starts.push(word),
                () => drop(list.whole.insert(word)),
            }
        }
        list
    };
    meanings.into_iter().zip(include_str!("words.txt").split("\n[").skip(1).map(read)).collect()
});

fn is_unspaced(text: &str) -> bool {
    text.chars().any(|c| c >= '\u{2e80}' || ('\u{e00}'..='\u{e7f}').contains(&c))
}

/// In lower case, and without accents, as addresses spell them.
pub fn words(text: &str) -> Vec<String> {
    let plain = text.nfd().filter(|c| !('\u{300}'..='\u{36f}').contains(c)).nfc().map(|c| match c {
        'ı' => 'i',
        'đ' | 'Đ' => 'd',
        'ø' => 'o',
        'ł' => 'l',
        c => c,
    });
    crate::content::tree::words(&plain.collect::<String>())
}

/// A few words, as on a button. Anything longer may be about the action, as an article's title is.
pub(crate) fn is_short(words: &[String]) -> bool {
    let length = |word: &String| if is_unspaced(word) { word.chars().count().div_ceil(3) } else { 1 };
    let asks = words.first().is_some_and(|word| ["how", "why", "when"].contains(&word.as_str()));
    !asks && words.iter().map(length).sum::<usize>() <= 4
}

impl Meaning {
    /// Whether the first word has it, alone or with the next two.
    pub(crate) fn begins(self, words: &[String]) -> bool {
        let list = &LISTS[&self];
        let has = |word: String| list.whole.contains(&word) || list.starts.iter().any(|start| word.starts_with(start));
        (1..=words.len().min(3)).any(|count| has(words[..count].concat()))
            || is_short(words) && list.anywhere.iter().any(|part| words.iter().any(|word| word.contains(part)))
    }

    /// As [`Self::is_in`], but of three words or more, which may be a title, one alone is not enough.
    pub(crate) fn is_all_of(self, words: &[String]) -> bool {
        let is_phrase = |at: usize| self.begins(&words[at..]) && !self.begins(&words[at..=at]);
        self.is_in(words) && (words.len() <= 2 || (0..words.len()).any(is_phrase))
    }

    /// Anywhere in a short phrase, as many languages put the verb last.
    pub(crate) fn is_in(self, words: &[String]) -> bool {
        is_short(words) && (0..words.len()).any(|at| self.begins(&words[at..]))
    }
}
