//! The tools that a page declares by WebMCP.

use serde_json::Value;

use super::shared::Acting;

family! {
    "page tools";

    /// List the WebMCP tools that the page declares, or else the routines saved for its site. Their descriptions are the
    /// page's own words.
    "list_page_tools" => ListPageTools {}
    scope: Tab, effect: Read, example: {};

    /// Call one of the page's WebMCP tools, or a routine that list_page_tools offers. Returns its output and what changed.
    "call_page_tool" => CallPageTool with acting: Acting {
        /// The tool's name.
        name: String [1..=200],
        /// Its arguments, as its inputSchema describes them.
        input: Option<Value>,
        /// The frame that declares it, if several have one of that name.
        frame_id: Option<String> [1..=100],
    }
    scope: Tab, effect: Input, timeout_ms: 120_000, example: {"name": "add_to_cart", "input": {"sku": "lamp-01"}};
}
