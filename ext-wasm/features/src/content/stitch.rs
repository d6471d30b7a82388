//! Joins the reads of a list into its rows. Rows may read alike, so a row is known again by its place, and only on its page.

use std::collections::{HashMap, HashSet};

use super::rows::{Row, Rows};

type Words = (String, Vec<(String, String)>);

fn words(row: &Row) -> Words {
    (row.key.clone(), row.values.clone())
}

fn is_alike(a: &Row, b: &Row) -> bool {
    a.key == b.key && a.values == b.values
}

/// How a read compares with the one before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    None,
    /// As many rows, most of them as they were.
    Slight,
    /// The earlier rows, and more below them.
    Grown,
    /// Other rows, among them the one that was last.
    Overlapping,
    Replaced,
}

impl Change {
    pub fn between(before: &[Row], after: &[Row]) -> Self {
        let kept = before.iter().zip(after).filter(|(a, b)| is_alike(a, b)).count();
        match () {
            () if after.len() == before.len() && kept == before.len() => Self::None,
            () if after.len() == before.len() && kept * 2 > before.len() => Self::Slight,
            () if after.len() > before.len() && kept * 2 >= before.len() => Self::Grown,
            () if before.last().is_some_and(|last| after.iter().any(|row| is_alike(row, last))) => Self::Overlapping,
            () => Self::Replaced,
        }
    }
}

#[derive(Default)]
pub struct Stitch {
    pub all: Rows,
    /// All that the current page has shown.
    page: Vec<Row>,
    /// The rows of earlier pages that have ids. A list that shifts between two pages shows one again.
    identified: HashSet<Words>,
}

impl Stitch {
    /// How many of the page's rows are above a read. Where several places fit, the one at its height does.
    fn start_of(&self, read: &[Row]) -> usize {
        let Some(first) = read.first() else { return 0 };
        let mut starts: Vec<_> = (0..self.page.len()).filter(|at| is_alike(&self.page[*at], first)).collect();
        starts.sort_by_key(|at| self.page[*at].top.abs_diff(first.top));
        let fits = |at: &usize| *at == 0 || self.page[*at..].iter().zip(read).all(|(a, b)| is_alike(a, b));
        starts.into_iter().find(fits).unwrap_or_default()
    }

    /// Takes another read of the same page, which has scrolled or grown. Says how many of its rows were new to the page.
    pub fn extend(&mut self, read: &Rows) -> usize {
        let mut known = HashMap::<Words, usize>::new();
        self.page[self.start_of(&read.rows)..].iter().for_each(|row| *known.entry(words(row)).or_default() += 1);
        let before = self.page.len();
        for row in &read.rows {
            let words = words(row);
            match known.get_mut(&words).filter(|left| **left > 0) {
                Some(left) => *left -= 1,
                None => {
                    self.page.push(row.clone());
                    self.all.rows.extend((!self.identified.contains(&words)).then(|| row.clone()));
                }
            }
        }
        self.all.describe_as(read);
        self.page.len() - before
    }

    /// What is read from now on is of another page.
    pub fn turn(&mut self) {
        self.identified.extend(self.page.drain(..).filter(|row| row.has_id).map(|row| words(&row)));
    }

    /// How many rows the current page has shown.
    pub fn on_page(&self) -> usize {
        self.page.len()
    }
}
