//! The MCP clients that `init` knows: where each keeps its list of servers, and in which format.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::config::Config;
use super::entry::{Dialect, NAME};
use crate::machine::Machine;

/// It has no file of its own to edit, so `init` prints the steps.
pub const CHATGPT: &str = "ChatGPT Desktop";

pub struct Client {
    pub name: &'static str,
    pub file: PathBuf,
    pub dialect: Dialect,
    section: &'static str,
    /// It takes no more tools than this from all of its servers.
    pub most_tools: usize,
    /// The client is installed if this is there, or its file.
    marker: PathBuf,
}

impl Client {
    fn new(name: &'static str, folder: PathBuf, file: &str, dialect: Dialect) -> Self {
        let (plain, commented) = (folder.join(file), folder.join(format!("{file}c")));
        let reads_jsonc = matches!(name, "OpenCode" | "MCPorter");
        let file = if reads_jsonc && !plain.exists() && commented.exists() { commented } else { plain };
        Self { name, file, dialect, section: "mcpServers", most_tools: usize::MAX, marker: folder }
    }

    fn under(self, section: &'static str) -> Self {
        Self { section, ..self }
    }

    fn taking(self, most_tools: usize) -> Self {
        Self { most_tools, ..self }
    }

    fn marked_by(self, marker: PathBuf) -> Self {
        Self { marker, ..self }
    }

    /// A `.mcp.json`, which several clients read.
    fn shared(folder: PathBuf) -> Self {
        Self::new("Shared file", folder, ".mcp.json", Dialect::Typed)
    }

    pub fn is_installed(&self) -> bool {
        self.marker.exists() || self.file.exists()
    }

    /// The path of tabroost's entry in the client's file.
    pub fn key(&self, config: &Config) -> Vec<&'static str> {
        // OpenCode 2 keeps its servers one level down.
        let is_nested = self.dialect == Dialect::OpenCode
            && config.get(&[self.section, "servers"]).is_some_and(|servers| !servers["type"].is_string());
        [Some(self.section), is_nested.then_some("servers"), Some(NAME)].into_iter().flatten().collect()
    }
}

pub fn all(machine: &Machine) -> Vec<Client> {
    let (home, apps, xdg) = (&machine.home, machine.app_data(), machine.xdg_config());
    let claude = machine.path_in("CLAUDE_CONFIG_DIR").unwrap_or(home.clone());
    let cline = apps.join("Code/User/globalStorage/saoudrizwan.claude-dev");
    let (goose, zed) = match machine.os {
        "windows" => (apps.join("Block/goose/config"), apps.join("Zed")),
        "macos" => (xdg.join("goose"), home.join(".config/zed")),
        _ => (xdg.join("goose"), xdg.join("zed")),
    };
    let devin = if machine.os == "windows" { apps.join("devin") } else { xdg.join("devin") };
    let gemini = machine.path_in("GEMINI_CLI_HOME").unwrap_or(home.clone());
    let antigravity = Some(home.join(".gemini/config")).filter(|newer| newer.is_dir());
    let antigravity = antigravity.unwrap_or(home.join(".gemini/antigravity"));
    vec![
        Client::new("Claude Code", claude, ".claude.json", Dialect::Typed).marked_by(claude_folder(machine)),
        Client::new("Claude Desktop", claude_desktop(machine), "claude_desktop_config.json", Dialect::StdioOnly),
        Client::new("VS Code", apps.join("Code/User"), "mcp.json", Dialect::Typed)
            .under("servers")
            .taking(128)
            .marked_by(Some(apps.join("Code/User")).filter(|folder| folder.is_dir()).unwrap_or(home.join(".vscode"))),
        Client::new("Cursor", home.join(".cursor"), "mcp.json", Dialect::Plain("url")),
        Client::new("Windsurf", home.join(".codeium/windsurf"), "mcp_config.json", Dialect::Plain("serverUrl"))
            .taking(100),
        Client::new("Devin Desktop", devin, "mcp_config.json", Dialect::Plain("url")).taking(100),
        Client::new("Cline (VS Code)", cline, "settings/cline_mcp_settings.json", Dialect::Cline),
        Client::new("Cline CLI", home.join(".cline"), "data/settings/cline_mcp_settings.json", Dialect::Cline),
        Client::new("Copilot CLI", machine.folder("COPILOT_HOME", ".copilot"), "mcp-config.json", Dialect::Copilot),
        Client::new("Gemini CLI", gemini.join(".gemini"), "settings.json", Dialect::Plain("httpUrl")),
        Client::new("Codex CLI", machine.folder("CODEX_HOME", ".codex"), "config.toml", Dialect::Codex)
            .under("mcp_servers"),
        Client::new("Goose", goose, "config.yaml", Dialect::Goose).under("extensions"),
        Client::new("OpenCode", xdg.join("opencode"), "opencode.json", Dialect::OpenCode).under("mcp"),
        Client::new("Zed", zed, "settings.json", Dialect::Plain("url")).under("context_servers"),
        Client::new("Antigravity", antigravity, "mcp_config.json", Dialect::Plain("serverUrl")),
        Client::new("MCPorter", home.join(".mcporter"), "mcporter.json", Dialect::McPorter),
    ]
}

/// On Windows, the build from an MSIX package has a `Roaming` folder of its own.
fn claude_desktop(machine: &Machine) -> PathBuf {
    let packages =
        std::fs::read_dir(machine.local_app_data().join("Packages")).ok().filter(|_| machine.os == "windows");
    let package =
        packages.into_iter().flatten().flatten().find(|it| it.file_name().to_string_lossy().starts_with("Claude_"));
    package.map_or_else(|| machine.app_data(), |package| package.path().join("LocalCache/Roaming")).join("Claude")
}

pub fn claude_folder(machine: &Machine) -> PathBuf {
    machine.folder("CLAUDE_CONFIG_DIR", ".claude")
}

/// The shared files that exist, the nearest first.
pub fn shared_files(machine: &Machine, working_dir: &Path) -> Vec<Client> {
    let mut files = Vec::from([working_dir, &machine.home].map(|folder| Client::shared(folder.into())));
    files.dedup_by(|a, b| a.file == b.file);
    files.retain(|client| client.file.exists());
    files
}

/// Those of `names` that contain one of `wanted`, whatever the case and punctuation.
pub fn choose<'a>(option: &str, names: &[&'a str], wanted: &[String]) -> Result<Vec<&'a str>> {
    let letters = |text: &str| text.replace(|c: char| !c.is_alphanumeric(), "").to_lowercase();
    let fits = |name: &str, part: &str| !letters(part).is_empty() && letters(name).contains(&letters(part));
    for part in wanted {
        ensure!(names.iter().any(|name| fits(name, part)), "`{option} {part}` matches none of: {}.", names.join(", "));
    }
    Ok(names.iter().copied().filter(|name| wanted.iter().any(|part| fits(name, part))).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_are_where_each_system_keeps_them() {
        let cases = [
            ("macos", "Claude Desktop", "/u/Library/Application Support/Claude/claude_desktop_config.json"),
            ("macos", "VS Code", "/u/Library/Application Support/Code/User/mcp.json"),
            ("macos", "Zed", "/u/.config/zed/settings.json"),
            ("macos", "Goose", "/u/.config/goose/config.yaml"),
            ("windows", "Claude Desktop", "/roaming/Claude/claude_desktop_config.json"),
            ("windows", "Zed", "/roaming/Zed/settings.json"),
            ("windows", "Goose", "/roaming/Block/goose/config/config.yaml"),
            ("windows", "OpenCode", "/u/.config/opencode/opencode.json"),
            ("windows", "Devin Desktop", "/roaming/devin/mcp_config.json"),
            ("macos", "Devin Desktop", "/u/.config/devin/mcp_config.json"),
            ("linux", "Codex CLI", "/codex/config.toml"),
            ("linux", "Gemini CLI", "/gemini/.gemini/settings.json"),
        ];
        for (os, name, file) in cases {
            let variables = [("APPDATA", "/roaming"), ("CODEX_HOME", "/codex"), ("GEMINI_CLI_HOME", "/gemini")];
            let clients = all(&Machine::like(os, &variables));
            assert_eq!(clients.iter().find(|client| client.name == name).unwrap().file, Path::new(file));
        }
    }
}
