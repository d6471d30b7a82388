//! Names for parameters, as a person would give them.

use tabroost_base::text::snake_case;

const MOST_WORDS: usize = 4;
const MAX_CHARS: usize = 40;
/// What a prompt says before it comes to the thing itself.
const LEADS: [&str; 13] =
    ["please", "enter", "type", "select", "choose", "pick", "add", "your", "the", "a", "an", "id", "in"];
const TAILS: [&str; 8] = ["here", "required", "optional", "input", "field", "to", "of", "or"];

/// `fallback` is for a label that is missing or was made by a machine.
pub(super) fn name_for(label: &str, fallback: &str) -> String {
    let is_generated =
        !label.contains(' ') && label.contains(|c: char| c.is_ascii_digit()) && label.contains([':', '«', '_', '-']);
    // What follows is a remark or a shortcut.
    let head =
        label.split_once(" (").or(label.split_once(" [")).or(label.split_once("; ")).map_or(label, |(head, _)| head);
    let snake = snake_case(head);
    let mut words: Vec<_> = snake.split('_').filter(|word| !word.is_empty()).collect();
    words.retain(|word| !is_generated || word.len() > 3 && !word.contains(|c: char| c.is_ascii_digit()));
    let leads = words.iter().take_while(|word| LEADS.contains(word)).count();
    words.drain(..if leads == words.len() { 0 } else { leads });
    words.truncate(MOST_WORDS);
    while words.len() > 1 && words.pop_if(|word| TAILS.contains(word)).is_some() {}
    match words.join("_").as_str() {
        "q" | "s" => "search".to_owned(),
        "" | "option" | "select" | "choose" | "empty_block" => fallback.to_owned(),
        name => name.chars().take(MAX_CHARS).collect::<String>().trim_end_matches('_').to_owned(),
    }
}
