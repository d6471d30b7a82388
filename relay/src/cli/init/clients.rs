//! The clients' side of `init`: an entry in each one's configuration.

use std::env;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::{Map, json};

use super::Init;
use crate::cli::terminal::printable;
use crate::portal::{self, token};
use crate::setup::clients::{self, CHATGPT, Client};
use crate::setup::cloudflare::{self, Account, TOKEN_VARIABLE};
use crate::setup::config::Config;
use crate::setup::entry::{Dialect, NAME, ServerEntry};
use crate::setup::record::AddedEntry;

impl Init {
    pub(super) fn named_clients(&self) -> Result<Vec<&'static str>> {
        let names: Vec<_> = clients::all(&self.machine).iter().map(|client| client.name).chain([CHATGPT]).collect();
        clients::choose("-a", &names, &self.args.agents)
    }

    pub(super) fn configure(&mut self, named: &[&str]) -> Result<()> {
        let chosen = self.chosen_clients(named);
        for client in &chosen {
            let entry = self.entry(client.dialect, client.most_tools)?;
            let outcome = self.edit(
                &client.file,
                |config| client.key(config),
                |config, key| client.dialect.put(config, key, &entry),
            );
            let is_exposed = matches!(entry, ServerEntry::Http { .. }) && is_readable_by_others(&client.file);
            let warning = if is_exposed { "\n  It holds the portal's token, and other users may read it." } else { "" };
            let fewer = (self.surface.specs().count() > client.most_tools).then(|| {
                format!(
                    "\n  It takes {} tools at most, so it gets the default ones, which reach every command.",
                    client.most_tools
                )
            });
            self.report.step(client.name, outcome.map(|news| news + warning + &fewer.unwrap_or_default()));
        }
        if chosen.is_empty() && named.is_empty() {
            let snippet =
                json!({ "mcpServers": { NAME: Dialect::Typed.write(&self.entry(Dialect::Typed, usize::MAX)?) } });
            self.report.say(format_args!(
                "\nNo client was set up. Name one with -a, or add this to its configuration:\n{snippet:#}"
            ));
        }
        if named.contains(&CHATGPT) || named.is_empty() && self.args.portal {
            let first =
                if self.record.portal.is_some() { "" } else { "Run `tabroost init --portal -a chatgpt`. Then, " };
            self.report.say(format_args!(
                "\n{CHATGPT} is set up by hand. {first}Under Settings, choose MCP servers, then Add server:\n  \
                 Name    {NAME}\n  Type    Streamable HTTP\n  URL     {}\n  Header  Authorization: Bearer {}",
                portal::url(self.port()),
                self.token()?
            ));
        }
        Ok(())
    }

    fn chosen_clients(&self, named: &[&str]) -> Vec<Client> {
        let mut all = clients::all(&self.machine);
        if !named.is_empty() {
            all.retain(|client| named.contains(&client.name));
            return all;
        }
        all.retain(Client::is_installed);
        // Never the portal's entry: its token does not belong in a file that may be committed.
        all.extend(self.shared_file().filter(|_| !self.args.portal));
        let names: Vec<_> = all.iter().map(|client| client.name).collect();
        if !all.is_empty() && !self.report.confirm(format_args!("Add tabroost to {}?", names.join(", "))) {
            all.clear();
        }
        all
    }

    /// The first that lists servers. A file that only this command made does not show where the user keeps theirs.
    fn shared_file(&self) -> Option<Client> {
        clients::shared_files(&self.machine, &self.working_dir).into_iter().find(|shared| {
            let config = Config::open(&shared.file).inspect_err(|error| eprintln!("Passed over: {error:#}."));
            !self.record.entries.iter().any(|added| added.file == shared.file && added.made_the_file())
                && config.is_ok_and(|config| config.get(&["mcpServers"]).is_some())
        })
    }

    fn token(&self) -> Result<String> {
        match self.args.dry_run {
            true => Ok(token::read(&self.home).unwrap_or("TOKEN".to_owned())),
            false => token::read_or_create(&self.home),
        }
    }

    fn entry(&self, dialect: Dialect, most_tools: usize) -> Result<ServerEntry> {
        if self.args.portal && dialect != Dialect::StdioOnly && self.surface.specs().count() <= most_tools {
            let authorization = format!("Bearer {}", self.token()?);
            let headers = Map::from_iter([("Authorization".to_owned(), authorization.into())]);
            return Ok(ServerEntry::Http { url: portal::url(self.port()), headers });
        }
        let home = self
            .machine
            .path_in("TABROOST_HOME")
            .map(|_| ("TABROOST_HOME".to_owned(), json!(self.home.path().to_str())));
        let command = self.program.to_str().context("Clients need tabroost's path to be valid UTF-8")?.to_owned();
        Ok(ServerEntry::Stdio { command, args: self.server_options(most_tools), env: home.into_iter().collect() })
    }

    fn edit(
        &mut self,
        file: &Path,
        key: impl Fn(&Config) -> Vec<&'static str>,
        put: impl Fn(&mut Config, &[&str]) -> Result<()>,
    ) -> Result<String> {
        let mut config = Config::open(file)?;
        let key = key(&config);
        let (added, was_there) = (AddedEntry::new(file, &config, &key), config.get(&key).is_some());
        put(&mut config, &key)?;
        if !self.args.dry_run {
            config.save()?;
        }
        if !was_there && !self.record.has_entry(&added) {
            self.record.entries.push(added);
        }
        let verb = match config.is_changed() {
            false => "already in",
            true if was_there => self.report.verb("updated in", "would be updated in"),
            true => self.report.verb("added to", "would be added to"),
        };
        Ok(format!("{verb} {}", file.display()))
    }

    pub(super) fn add_cloudflare(&mut self) {
        if !self.args.cloudflare {
            return;
        }
        let file = self.shared_file().map_or(self.working_dir.join(".mcp.json"), |shared| shared.file);
        let outcome = match self.args.dry_run {
            true => Ok(format!("its token would be checked, and its server added to {}", file.display())),
            false => self.cloudflare_entry().and_then(|entry| {
                let fields = Dialect::StdioOnly.write(&entry);
                let news = self.edit(
                    &file,
                    |_| vec!["mcpServers", cloudflare::NAME],
                    |config, key| {
                        if config.get(key).is_some() { Ok(()) } else { config.set(key, Some(&fields)) }
                    },
                )?;
                Ok(news + "\n  That file holds your token: keep it out of version control.")
            }),
        };
        self.report.step("Cloudflare", outcome);
    }

    fn cloudflare_entry(&self) -> Result<ServerEntry> {
        let given = |text: String| Some(text.trim().to_owned()).filter(|text| !text.is_empty());
        let asked = || self.report.interactive.then(|| rpassword::prompt_password("Cloudflare API token: ").ok())?;
        let token = env::var(TOKEN_VARIABLE).ok().and_then(given).or_else(|| asked().and_then(given));
        let token = token.with_context(|| format!("Set {TOKEN_VARIABLE} to an API token"))?;
        let accounts = cloudflare::accounts(&token)?;
        let list: Vec<_> = accounts.iter().map(|Account { id, name }| printable(format!("{name} ({id})"))).collect();
        let account = match env::var("CLOUDFLARE_ACCOUNT_ID").ok().and_then(given) {
            Some(id) => accounts.iter().find(|account| account.id == id),
            None if accounts.len() > 1 && self.report.interactive => {
                list.iter().zip(1..).for_each(|(account, number)| self.report.say(format_args!("{number}. {account}")));
                let answer = self.report.ask("Which account? [1]").and_then(given);
                answer
                    .map_or(Some(1), |answer| answer.parse().ok())
                    .and_then(|number: usize| accounts.get(number.checked_sub(1)?))
            }
            None => accounts.first(),
        };
        let account = account.with_context(|| format!("The token has no such account. It has: {}", list.join(", ")))?;
        Ok(cloudflare::entry(account, &token))
    }
}

#[cfg(unix)]
fn is_readable_by_others(file: &Path) -> bool {
    let mode = |path: &Path| path.metadata().map_or(0, |metadata| std::os::unix::fs::MetadataExt::mode(&metadata));
    mode(file) & 0o004 != 0 && file.ancestors().skip(1).all(|folder| mode(folder) & 0o001 != 0)
}

#[cfg(not(unix))]
fn is_readable_by_others(_: &Path) -> bool {
    false
}
