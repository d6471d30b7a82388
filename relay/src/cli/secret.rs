//! `tabroost secret`.

use std::io::{IsTerminal, Read, stdin};

use anyhow::{Context, Result, ensure};
use clap::Subcommand;
use serde_json::{Value, json};

use super::print;
use crate::home::Home;
use crate::secrets::{self, given};
use crate::text;

#[derive(Subcommand)]
pub enum SecretCommand {
    /// Store the value on stdin, for an agent to type as {{secret:NAME}}
    Set {
        /// Of letters, digits, _ . and -
        #[arg(value_parser = given::name)]
        name: String,
        /// Where it may be typed, such as https://accounts.example.com, or the server of a channel; repeat it for more
        #[arg(long, required = true, value_parser = given::origin)]
        origin: Vec<String>,
        /// The value is the key of an authenticator app, and its current one-time code is typed
        #[arg(long)]
        totp: bool,
    },
    /// List the names and their origins
    List {
        /// Print them as JSON
        #[arg(long)]
        json: bool,
    },
    /// Delete one
    Remove {
        #[arg(value_parser = given::name)]
        name: String,
    },
}

fn read_value(name: &str) -> Result<String> {
    let typed = match stdin().is_terminal() {
        true => rpassword::prompt_password(format!("The value of {name}: "))?,
        false => text::read(stdin().take(4 * given::MOST_BYTES as u64)).context("The value on stdin is not text")?,
    };
    ensure!(!typed.trim().is_empty(), "Give the value on stdin.");
    Ok(typed.trim_end_matches(['\r', '\n']).to_owned())
}

pub fn run(command: SecretCommand) -> Result<()> {
    let home = Home::find()?;
    let place =
        |is_in_keychain| if is_in_keychain { "the keychain".to_owned() } else { home.secrets().display().to_string() };
    match command {
        SecretCommand::Set { name, origin, totp } => {
            let value = given::value(&read_value(&name)?, totp)?;
            let kept = place(secrets::set(&home, &name, origin.clone(), value)?);
            let usage = match origin.iter().all(|origin| origin.starts_with("smtp")) {
                true => format!("A channel can log in with `--secret {name}` to"),
                false => format!("An agent can type {{{{secret:{name}}}}} on"),
            };
            print(format_args!("Stored in {kept}. {usage} {}.", origin.join(", ")))?;
        }
        SecretCommand::List { json: true } => {
            let row = |(name, entry): (String, secrets::SecretEntry)| json!({ "name": name, "origins": entry.origins, "inKeychain": entry.value.is_none() });
            print(json!({ "secrets": secrets::list(&home)?.into_iter().map(row).collect::<Value>() }))?;
        }
        SecretCommand::List { json: false } => {
            let all = secrets::list(&home)?;
            if all.is_empty() {
                print("There are no secrets. Add one with `tabroost secret set NAME --origin ORIGIN`.")?;
            }
            for (name, entry) in all {
                print(format_args!("{name}  {}  (in {})", entry.origins.join(", "), place(entry.value.is_none())))?;
            }
        }
        SecretCommand::Remove { name } => match secrets::remove(&home, &name)? {
            true => print(format_args!("Removed {name}."))?,
            false => print(format_args!("Removed {name}, but its value is still in the keychain: delete it there."))?,
        },
    }
    Ok(())
}
