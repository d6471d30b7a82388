//! Chooses among the models that a provider serves today, so that none is relied on after it has been retired.

/// Such a model does not chat with tools, or is there only for a while.
const UNFIT: &str = "audio image tts live realtime search transcribe embed embedding codex preview exp lite nano pro";

/// `claude-sonnet-4-5-20250929` has 4.5. A date is no version.
fn version(name: &str) -> Vec<u32> {
    let numbers = name.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty());
    numbers.take_while(|digits| digits.len() < 3).filter_map(|digits| digits.parse().ok()).collect()
}

/// The newest of the maker's middle size, named by `sizes`, else its newest of any. A server that has no model of that
/// maker, as a local one has not, gets its first.
pub fn usual<'a>(served: &'a [String], maker: &str, sizes: &[&str]) -> Option<&'a String> {
    let has = |name: &str, word: &str| name.split(['-', '/', ':']).any(|own| own == word);
    let fit = || served.iter().filter(|name| !UNFIT.split(' ').any(|word| has(name, word)));
    let rank = |name: &&String| (sizes.iter().any(|size| has(name, size)), version(name), !name.len());
    fit().filter(|name| has(name, maker)).max_by_key(rank).or_else(|| fit().next()).or(served.first())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_newest_of_the_middle_size_is_taken() {
        let cases = [
            (
                "claude",
                "sonnet",
                "claude-opus-6 claude-sonnet-4-5-20250929 claude-sonnet-5-5 claude-sonnet-5",
                "claude-sonnet-5-5",
            ),
            ("gpt", "mini", "gpt-4o-mini gpt-5.4-mini-2026-03-17 gpt-5.4-mini gpt-9-mini-tts o9", "gpt-5.4-mini"),
            ("gpt", "mini", "gpt-6-new gpt-10-new dall-e-3", "gpt-10-new"),
            ("gemini", "flash", "gemini-3.5-flash-lite gemini-3.5-flash gemini-4-flash-preview", "gemini-3.5-flash"),
            ("gpt", "mini", "nomic-embed-text qwen3:8b llama3", "qwen3:8b"),
        ];
        for (maker, size, served, expected) in cases {
            let served: Vec<_> = served.split(' ').map(str::to_owned).collect();
            assert_eq!(usual(&served, maker, &[size]).unwrap(), expected);
        }
        assert_eq!(usual(&[], "gpt", &[]), None);
    }
}
