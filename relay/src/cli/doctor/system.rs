//! What tabroost needs of the machine around it: a display for a launched browser, a proxy, and certificate authorities.

use std::net::{TcpStream, ToSocketAddrs};
use std::time::Duration;

use super::{Check, CheckStatus};
use crate::browser::environment;
use crate::installed;
use crate::machine::Machine;
use crate::services::proxy;

const TIMEOUT: Duration = Duration::from_secs(5);

/// Only `--launch` needs it, so nothing here is an error.
pub fn launch() -> Check {
    let id = "launch.browser";
    match installed::executable() {
        Err(error) => Check::new(id, CheckStatus::Off, format!("{error:#}")),
        Ok(program) if which::which(&program).is_err() => {
            Check::new(id, CheckStatus::Warn, format!("CHROME names {}, which cannot be run.", program.display()))
                .fix("Set CHROME to a browser's path, or unset it.")
        }
        Ok(program) => {
            let window = if environment::can_show_window(&environment::recovered()) {
                ""
            } else {
                ", without a window, as there is no display"
            };
            Check::new(id, CheckStatus::Ok, format!("--launch starts {}{window}.", program.display()))
        }
    }
}

/// It asks the proxy for nothing.
pub fn network() -> Check {
    let (id, machine) = ("network.proxy", Machine::this_or_bare());
    if let Some(file) = machine.path_in("SSL_CERT_FILE").filter(|file| machine.os == "linux" && !file.is_file()) {
        return Check::new(
            id,
            CheckStatus::Warn,
            format!("SSL_CERT_FILE names {}, which is not there.", file.display()),
        )
        .fix("Correct it, or unset it to use the system's certificate authorities.");
    }
    let Some(proxy) = proxy::of("https://example.com/") else {
        return Check::new(id, CheckStatus::Off, "No proxy is set. Alerts and models are reached directly.");
    };
    let (host, port) = (proxy.host(), proxy.port());
    let mut addresses = (host.trim_matches(['[', ']']), port).to_socket_addrs().into_iter().flatten();
    match addresses.any(|address| TcpStream::connect_timeout(&address, TIMEOUT).is_ok()) {
        true => Check::new(id, CheckStatus::Ok, format!("Alerts and models are reached through {host}:{port}.")),
        false => Check::new(id, CheckStatus::Warn, format!("The proxy {host}:{port} does not answer."))
            .fix("Connect to its network, or correct HTTPS_PROXY or the system's proxy setting."),
    }
}
