//! `tabroost secret`.

use std::io::{IsTerminal, Read, stdin};

use anyhow::{Context, Result, anyhow, ensure};
use clap::Subcommand;
use serde_json::{Value, json};
use tabroost_protocol::secrets::{CODE_KEY, is_name};
use tabroost_protocol::sites::Pattern;

use super::print;
use crate::home::Home;
use crate::{secrets, text};

/// A shorter one would be found, and masked, all over ordinary text.
const FEWEST_CHARS: usize = 4;
const MAX_CALL_BYTES: usize = 8192;

#[derive(Subcommand)]
pub enum SecretCommand {
    /// Store the value on stdin, for an agent to type as {{secret:NAME}}
    Set {
        /// Of letters, digits, _ . and -
        #[arg(value_parser = name)]
        name: String,
        /// Where it may be typed, such as https://accounts.example.com, or the server of a channel; repeat it for more
        #[arg(long, required = true, value_parser = origin)]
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
        #[arg(value_parser = name)]
        name: String,
    },
}

fn name(given: &str) -> Result<String> {
    ensure!(is_name(given) && !given.starts_with('-'), "use up to 64 letters, digits, _ . and -");
    Ok(given.to_owned())
}

/// As a browser spells it. A page's whole address stands for its origin, and a bare host for https.
fn origin(given: &str) -> Result<String> {
    let given = given.trim().to_ascii_lowercase();
    let (scheme, rest) = given.split_once("://").unwrap_or(("https", &given));
    let place = rest.split(['/', '?', '#']).next().unwrap_or_default();
    ensure!(!format!("{scheme}{place}").contains('*'), "a secret is for exact origins: repeat --origin for each");
    if scheme.starts_with("smtp") {
        ensure!(
            matches!(scheme, "smtp" | "smtps") && Pattern::parse(place).is_ok(),
            "write a mail server as smtp://smtp.example.com:587"
        );
        return Ok(format!("{scheme}://{place}"));
    }
    Pattern::parse(&format!("{scheme}://{place}")).map_err(|fault| anyhow!("it {fault}"))?;
    Ok(format!("{scheme}://{}", place.strip_suffix(if scheme == "http" { ":80" } else { ":443" }).unwrap_or(place)))
}

fn read_value(name: &str) -> Result<String> {
    let typed = match stdin().is_terminal() {
        true => rpassword::prompt_password(format!("The value of {name}: "))?,
        false => text::read(stdin().take(4 * MAX_CALL_BYTES as u64)).context("The value on stdin is not text")?,
    };
    let value = typed.trim_end_matches(['\r', '\n']);
    ensure!(
        value.trim().chars().count() >= FEWEST_CHARS,
        "Give a value of at least {FEWEST_CHARS} characters on stdin."
    );
    ensure!(value.len() <= MAX_CALL_BYTES, "The value has over {MAX_CALL_BYTES} bytes.");
    ensure!(!value.contains(|c: char| c.is_control() || c == '\u{fffd}'), "The value must be one line of text.");
    Ok(value.to_owned())
}

/// A site shows the key as base32, and its QR code holds it as an address.
fn code_key(given: &str) -> Result<String> {
    if given.starts_with(&format!("{CODE_KEY}totp/")) && given.contains("secret=") {
        return Ok(given.to_owned());
    }
    let key = given.to_uppercase().replace([' ', '-', '='], "");
    ensure!(
        key.len() >= 16 && key.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'2'..=b'7')),
        "With --totp, give the key that the site shows beside its QR code (16 or more of A to Z and 2 to 7), or the \
         code's {CODE_KEY}totp/ address."
    );
    Ok(format!("{CODE_KEY}totp/key?secret={key}"))
}

pub fn run(command: SecretCommand) -> Result<()> {
    let home = Home::find()?;
    let place =
        |is_in_keychain| if is_in_keychain { "the keychain".to_owned() } else { home.secrets().display().to_string() };
    match command {
        SecretCommand::Set { name, origin, totp } => {
            let value = read_value(&name)?;
            let value = if totp { code_key(value.trim())? } else { value };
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
