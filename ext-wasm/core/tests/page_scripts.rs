//! Keeps the TypeScript that the page scripts are checked against equal to the declarations.

// Linked for the declarations that it holds.
use tabroost_features as _;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../extension-shell/src/generated");

#[test]
fn the_generated_files_are_current() {
    for (name, wanted) in tabroost_page::scripts::typescript::files() {
        let path = format!("{FOLDER}/{name}");
        if std::env::var_os("UPDATE_GENERATED").is_some() {
            std::fs::write(&path, &wanted).unwrap();
        }
        let written = std::fs::read_to_string(&path).unwrap_or_default();
        assert!(written.lines().eq(wanted.lines()), "{path} is out of date. Run the tests with UPDATE_GENERATED=1.");
    }
}
