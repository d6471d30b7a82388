//! The system's keychain, through its own program. A value travels on stdin or stdout, never as an argument, and as
//! base64, which none of them mangles.

use std::io::{Read, Write};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};

/// Shorter than a client waits for its welcome.
pub const TIMEOUT: Duration = Duration::from_secs(5);
/// For the person to unlock it.
const STORE_TIMEOUT: Duration = Duration::from_secs(60);

const VAULT: &str = "$ErrorActionPreference = 'Stop'; \
    $null = [Windows.Security.Credentials.PasswordVault, Windows.Security.Credentials, ContentType = WindowsRuntime]; \
    $vault = New-Object Windows.Security.Credentials.PasswordVault;";

/// Its output, if it ran and succeeded.
fn run(program: &str, args: &[&str], input: &str, timeout: Duration) -> Option<String> {
    if std::env::var("TABROOST_KEYCHAIN")
        .is_ok_and(|value| matches!(&*value.to_lowercase(), "0" | "false" | "off" | "no"))
    {
        return None;
    }
    let mut command = Command::new(program);
    let mut child =
        command.args(args).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()?;
    let (mut stdout, _) = (child.stdout.take()?, child.stdin.take()?.write_all(input.as_bytes()));
    let output = std::thread::spawn(move || {
        let mut text = String::new();
        stdout.read_to_string(&mut text).map(|_| text)
    });
    let deadline = Instant::now() + timeout;
    while child.try_wait().ok()?.is_none() && Instant::now() < deadline {
        std::thread::sleep(Duration::from_millis(5));
    }
    drop(child.kill());
    child.wait().ok().filter(|status| status.success())?;
    output.join().ok()?.ok()
}

fn powershell(script: &str, input: &str, timeout: Duration) -> Option<String> {
    run("powershell", &["-NoProfile", "-NonInteractive", "-Command", &format!("{VAULT} {script}")], input, timeout)
}

/// Whether it can be read back. An `account` needs no quoting.
pub fn store(account: &str, value: &str) -> bool {
    let encoded = BASE64_STANDARD.encode(value);
    let stored = match std::env::consts::OS {
        "macos" => {
            let order = format!("add-generic-password -U -s tabroost -a {account} -w {encoded}\n");
            run("/usr/bin/security", &["-i"], &order, STORE_TIMEOUT)
        }
        "windows" => {
            let item = format!(
                "Windows.Security.Credentials.PasswordCredential 'tabroost', '{account}', ([Console]::In.ReadToEnd())"
            );
            powershell(&format!("$vault.Add((New-Object {item}))"), &encoded, STORE_TIMEOUT)
        }
        _ => {
            let label = format!("--label=tabroost {account}");
            run("secret-tool", &["store", &label, "service", "tabroost", "account", account], &encoded, STORE_TIMEOUT)
        }
    };
    stored.is_some() && find(account).as_deref() == Some(value)
}

pub fn find(account: &str) -> Option<String> {
    let encoded = match std::env::consts::OS {
        "macos" => {
            run("/usr/bin/security", &["find-generic-password", "-s", "tabroost", "-a", account, "-w"], "", TIMEOUT)
        }
        "windows" => powershell(&format!("$vault.Retrieve('tabroost', '{account}').Password"), "", TIMEOUT),
        _ => run("secret-tool", &["lookup", "service", "tabroost", "account", account], "", TIMEOUT),
    };
    String::from_utf8(BASE64_STANDARD.decode(encoded?.trim()).ok()?).ok().filter(|value| !value.is_empty())
}

pub fn remove(account: &str) -> bool {
    let removed = match std::env::consts::OS {
        "macos" => {
            run("/usr/bin/security", &["delete-generic-password", "-s", "tabroost", "-a", account], "", STORE_TIMEOUT)
        }
        "windows" => powershell(&format!("$vault.Remove($vault.Retrieve('tabroost', '{account}'))"), "", STORE_TIMEOUT),
        _ => run("secret-tool", &["clear", "service", "tabroost", "account", account], "", STORE_TIMEOUT),
    };
    removed.is_some()
}
