//! Tables, repeated blocks and regions as data.

use crate::locator::Target;

choices! {
    RowFormat { Json = "json", Csv = "csv" }
}

family! {
    "extraction";

    /// Find the page's tables, grids and lists of cards, the likeliest first.
    "detect_tables" => DetectTables {
        /// The most to return.
        max_candidates: usize [1..=20] = 5,
    }
    scope: Tab, effect: Read, example: {};

    /// Scrape a table, grid or list of cards into named columns and rows, across pages if asked, or save it as CSV or JSON.
    "extract_table" => ExtractTable with target: Target {
        /// The most rows to return.
        max_rows: usize [1..=100_000] = 200,
        /// Scroll, and click "load more" or "next page", until the last row.
        collect: bool = false,
        /// Write the rows to a file, and return only the first five.
        save: Option<RowFormat>,
        /// The file's name in the artifact folder. Its ending may stand for save.
        filename: Option<String> [1..=255],
    }
    scope: Tab, effect: Write, timeout_ms: 110_000, example: {"selector": "#orders", "collect": true, "save": "csv"};

    /// Extract the page's best tables and its JSON-LD structured data.
    "extract_data" => ExtractData {
        /// The most tables to return.
        max_tables: usize [1..=10] = 3,
        /// The most rows of each.
        max_rows_per_table: usize [1..=10_000] = 200,
    }
    scope: Tab, effect: Read, timeout_ms: 60_000, example: {};

    /// Outline the page's regions and components as a tree, with their selectors and boxes.
    "detect_sections" => DetectSections {
        /// How many levels of regions to return.
        max_depth: usize [1..=5] = 2,
        /// The most regions to return.
        max_sections: usize [1..=100] = 40,
    }
    scope: Tab, effect: Read, example: {};
}
