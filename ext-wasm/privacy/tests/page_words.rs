//! Keeps the page's patterns for the names of secrets equal to the vocabulary.

use tabroost_privacy::vocabulary::{Place, telling_words, words};

const FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../extension-shell/src/generated/secret-names.ts");

/// Any of the words, whatever parts them. One that holds another adds nothing.
fn anywhere(words: impl Iterator<Item = &'static str>) -> String {
    let all: Vec<_> = words.collect();
    let needed = all.iter().filter(|word| !all.iter().any(|other| other != *word && word.contains(other)));
    needed.map(|word| word.replace('_', "[^a-z]*")).collect::<Vec<_>>().join("|")
}

#[test]
fn the_generated_file_is_current() {
    let patterns = [
        ("A text input with this `name` is read no more than a password input is.", "UNREAD_FIELD", {
            format!("^({})$", words(Place::UnreadField).collect::<Vec<_>>().join("|"))
        }),
        ("A first sieve for the names of fields and storage keys. The core judges them.", "TELLING", {
            anywhere(telling_words())
        }),
        ("A term, header or id that calls a shown text a secret.", "CAPTION", anywhere(words(Place::Caption))),
    ];
    let declare = |(doc, name, pattern)| format!("\n/** {doc} */\nexport const {name} = /{pattern}/i;\n");
    let wanted = format!("// @generated from ext-wasm/privacy/src/vocabulary.rs\n{}", patterns.map(declare).concat());
    if std::env::var_os("UPDATE_GENERATED").is_some() {
        std::fs::write(FILE, &wanted).unwrap();
    }
    let written = std::fs::read_to_string(FILE).unwrap_or_default();
    assert!(written.lines().eq(wanted.lines()), "{FILE} is out of date. Run the tests with UPDATE_GENERATED=1.");
}
