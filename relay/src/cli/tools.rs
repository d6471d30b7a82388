//! `tabroost tools`: lists the MCP tools, without a browser.

use anyhow::Result;
use clap::Args;
use serde_json::json;
use tabroost_bridge::surface::Surface;
use tabroost_protocol::script::namespaces::NAMESPACES;
use tabroost_protocol::script::{smart, typings};
use tabroost_protocol::{VERSION, catalog};

use super::{SurfaceArgs, print};

#[derive(Args)]
pub struct ToolsArgs {
    #[command(flatten)]
    surface: SurfaceArgs,
    /// Print JSON, with each tool's input schema
    #[arg(long)]
    json: bool,
    /// Print TypeScript declarations of what a script can call
    #[arg(long, conflicts_with = "json")]
    types: bool,
}

pub fn run(args: ToolsArgs) -> Result<()> {
    if args.types {
        return Ok(print(typings::declarations())?);
    }
    let surface = args.surface.surface()?;
    if args.json {
        let names: Vec<_> = catalog().iter().map(|spec| spec.name).collect();
        let full = if matches!(surface, Surface::Families(_)) { surface } else { Surface::Full };
        return Ok(print(json!({
            "schema": "tabroost.tools.v1",
            "version": VERSION,
            "code": Surface::CodeMode.tools(),
            "full": full.tools(),
            "smart": {
                "core": smart::CORE,
                "higherOrder": smart::higher_order().collect::<Vec<_>>(),
                "namespaces": NAMESPACES.iter().map(|namespace| namespace.name).collect::<Vec<_>>(),
            },
            "catalog": { "total": names.len(), "browser": names.len(), "names": names },
        }))?);
    }
    let specs: Vec<_> = surface.specs().collect();
    let width = specs.iter().map(|spec| spec.name.len()).max().unwrap_or_default();
    for family in specs.chunk_by(|a, b| a.family == b.family) {
        print(family[0].family)?;
        for spec in family {
            let summary = spec.description().split_inclusive(". ").next().unwrap_or_default();
            print(format_args!("  {:width$}  {}", spec.name, summary.trim_end()))?;
        }
    }
    Ok(())
}
