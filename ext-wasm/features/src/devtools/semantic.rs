//! How well a text fits a description, by their words alone.

use tabroost_protocol::search::words::stems;

pub struct Query {
    phrase: String,
    stems: Vec<String>,
}

/// In lower case, with one space around each word.
fn spaced(text: &str) -> String {
    let lower = text.to_lowercase();
    let words = lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.fold(" ".to_owned(), |line, word| line + word + " ")
}

impl Query {
    pub fn new(text: &str) -> Self {
        let mut stems = stems(text);
        stems.sort();
        stems.dedup();
        Self { phrase: spaced(text), stems }
    }

    /// From 0 to 1, and why.
    pub fn score(&self, text: &str) -> (f64, &'static str) {
        let whole = spaced(text);
        if self.phrase.len() > 1 && whole.contains(&self.phrase) {
            return (1.0, "has the whole phrase");
        }
        let own = stems(text);
        let share = |test: &dyn Fn(&&String) -> bool| {
            self.stems.iter().filter(test).count() as f64 / self.stems.len().max(1) as f64
        };
        let (words, parts) = (share(&|stem| own.contains(stem)), 0.85 * share(&|stem| whole.contains(*stem)));
        if words >= parts { (words, "shares words") } else { (parts, "shares parts of words") }
    }
}
