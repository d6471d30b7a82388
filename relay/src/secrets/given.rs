//! Checks a secret as a person gives it, on the command line or in the dashboard.

use anyhow::{Result, anyhow, ensure};
use tabroost_protocol::secrets::{CODE_KEY, is_name};
use tabroost_protocol::sites::Pattern;

/// A shorter one would be found, and masked, all over ordinary text.
const FEWEST_CHARS: usize = 4;
pub const MOST_BYTES: usize = 8192;

pub fn name(given: &str) -> Result<String> {
    ensure!(is_name(given) && !given.starts_with('-'), "use up to 64 letters, digits, _ . and -");
    Ok(given.to_owned())
}

/// As a browser spells it. A page's whole address stands for its origin, and a bare host for https.
pub fn origin(given: &str) -> Result<String> {
    let given = given.trim().to_ascii_lowercase();
    let (scheme, rest) = given.split_once("://").unwrap_or(("https", &given));
    let place = rest.split(['/', '?', '#']).next().unwrap_or_default();
    ensure!(!format!("{scheme}{place}").contains('*'), "a secret is for exact origins: name each one");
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

pub fn value(given: &str, is_code_key: bool) -> Result<String> {
    ensure!(given.trim().chars().count() >= FEWEST_CHARS, "Give a value of at least {FEWEST_CHARS} characters.");
    ensure!(given.len() <= MOST_BYTES, "The value has over {MOST_BYTES} bytes.");
    ensure!(!given.contains(|c: char| c.is_control() || c == '\u{fffd}'), "The value must be one line of text.");
    if is_code_key { code_key(given.trim()) } else { Ok(given.to_owned()) }
}

/// A site shows the key as base32, and its QR code holds it as an address.
fn code_key(given: &str) -> Result<String> {
    if given.starts_with(&format!("{CODE_KEY}totp/")) && given.contains("secret=") {
        return Ok(given.to_owned());
    }
    let key = given.to_uppercase().replace([' ', '-', '='], "");
    ensure!(
        key.len() >= 16 && key.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'2'..=b'7')),
        "For one-time codes, give the key that the site shows beside its QR code (16 or more of A to Z and 2 to 7), or the \
         code's {CODE_KEY}totp/ address."
    );
    Ok(format!("{CODE_KEY}totp/key?secret={key}"))
}
