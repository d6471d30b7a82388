//! Suggestions for a misspelt name.

/// Up to three of `known` that `wanted` may be a slip for, best first.
pub fn nearest<'a>(wanted: &str, known: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let wanted: String = wanted.chars().take(64).collect::<String>().to_lowercase();
    let likeness = |name: &str| {
        let name = name.to_lowercase();
        let contains = wanted.len() > 2 && (name.contains(&wanted) || wanted.contains(&name));
        strsim::normalized_damerau_levenshtein(&wanted, &name) + if contains { 0.5 } else { 0.0 }
    };
    let mut scored: Vec<_> = known.map(|name| (likeness(name), name)).filter(|(score, _)| *score >= 0.55).collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    scored.into_iter().take(3).map(|(_, name)| name).collect()
}
