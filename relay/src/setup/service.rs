//! Keeping the portal up: as a systemd user unit or a launchd agent, else as a process of its own.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use tokio::time::{sleep, timeout};

use crate::home::{Home, write_file};
use crate::machine::Machine;
use crate::portal::{self, control};
use crate::process::run;
use crate::services::{models, proxy};

const UNIT: &str = "tabroost-portal.service";
const LABEL: &str = "com.tabroost.portal";
const START_WAIT: Duration = Duration::from_secs(20);

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Service {
    pub program: PathBuf,
    pub port: u16,
    args: Vec<String>,
    env: BTreeMap<String, String>,
}

impl Service {
    /// A service manager gives it none of the shell's environment, so the settings in that are written down.
    pub fn new(home: &Home, machine: &Machine, program: &Path, port: u16, options: &[String]) -> Self {
        let is_setting = |name: &str| {
            let is_ours = ["TABROOST_", "CRAWLIO_", "PORTAL_CORS_"].iter().any(|prefix| name.starts_with(prefix));
            let is_network = proxy::VARIABLES
                .iter()
                .chain(&["SSL_CERT_FILE", "SSL_CERT_DIR"])
                .any(|it| it.eq_ignore_ascii_case(name));
            is_ours && !name.starts_with("TABROOST_PARAM_") || is_network || models::is_variable(name)
        };
        let variables = machine.variables.iter().filter_map(|(name, value)| Some((name.to_str()?, value.to_str()?)));
        let lasting = |name: &str, value: &str| match std::path::absolute(value) {
            Ok(path) if ["_POLICY", "_DIR", "_FILE"].iter().any(|end| name.ends_with(end)) => {
                path.display().to_string()
            }
            _ => value.to_owned(),
        };
        let settings = variables.filter(|(name, _)| is_setting(name));
        let mut env: BTreeMap<_, _> = settings.map(|(name, value)| (name.to_owned(), lasting(name, value))).collect();
        env.insert("TABROOST_HOME".to_owned(), home.path().display().to_string());
        let args = [&["--portal".to_owned(), "--port".to_owned(), port.to_string()], options].concat();
        Self { program: program.to_owned(), port, args, env }
    }

    /// Leaves one alone that runs as the `earlier` record says, if that is just what is wanted. Says how it runs.
    pub async fn start(&self, home: &Home, machine: &Machine, earlier: Option<&Self>) -> Result<String> {
        let running = control::find(home, self.port).await;
        if earlier == Some(self) && running.as_ref().is_some_and(|it| it.is_current() && it.args == self.args) {
            return Ok("is running".to_owned());
        }
        if running.is_none() {
            drop(portal::bind(self.port).await?);
        }
        if let Some(earlier) = earlier {
            earlier.remove(home, machine).await?;
        }
        control::stop(home, self.port).await?;
        let how = match self.hand_to_manager(machine) {
            Ok(file) => format!("is running, and starts at login ({})", file.display()),
            Err(error) => {
                remove_from_manager(machine)?;
                self.spawn(machine).context("cannot start the portal")?;
                format!("is running, but will not start at login: {error:#}")
            }
        };
        let up = async {
            while control::find(home, self.port).await.is_none() {
                sleep(Duration::from_millis(20)).await;
            }
        };
        if timeout(START_WAIT, up).await.is_err() {
            remove_from_manager(machine)?;
            anyhow::bail!("The portal did not start. See {}", home.log().display());
        }
        Ok(how)
    }

    pub async fn remove(&self, home: &Home, machine: &Machine) -> Result<()> {
        remove_from_manager(machine)?;
        control::stop(home, self.port).await
    }

    /// Only the user may read the file, as the settings in it can hold keys and tokens.
    fn hand_to_manager(&self, machine: &Machine) -> Result<PathBuf> {
        let file = definition(machine).context("Windows has no service for it")?;
        if machine.os == "macos" {
            write_file(&file, self.plist(&machine.home).as_bytes(), 0o600)?;
            let _ = run("launchctl", &["bootout", &format!("{}/{LABEL}", launchd_domain())]);
            run("launchctl", &["bootstrap", &launchd_domain(), &file.to_string_lossy()])?;
        } else {
            write_file(&file, self.unit().as_bytes(), 0o600)?;
            run("systemctl", &["--user", "daemon-reload"])?;
            run("systemctl", &["--user", "enable", UNIT])?;
            run("systemctl", &["--user", "restart", UNIT])?;
        }
        Ok(file)
    }

    fn spawn(&self, machine: &Machine) -> std::io::Result<()> {
        let mut command = Command::new(&self.program);
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        command.args(&self.args).envs(&self.env).current_dir(&machine.home);
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        crate::process::detached(|_flags| {
            #[cfg(windows)]
            std::os::windows::process::CommandExt::creation_flags(&mut command, _flags);
            command.spawn().map(drop)
        })
    }

    fn unit(&self) -> String {
        let quoted = |word: &str| {
            format!("\"{}\"", word.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n").replace('%', "%%"))
        };
        let args: String = self.args.iter().map(|arg| format!(" {}", quoted(arg).replace('$', "$$"))).collect();
        let env: String = self
            .env
            .iter()
            .map(|(name, value)| format!("Environment={}\n", quoted(&format!("{name}={value}"))))
            .collect();
        format!(
            "[Unit]\nDescription=tabroost portal\n\n[Service]\nExecStart={}{args}\n{env}Restart=on-failure\nRestartSec=2\n\n\
             [Install]\nWantedBy=default.target\n",
            quoted(&self.program.to_string_lossy())
        )
    }

    fn plist(&self, working_dir: &Path) -> String {
        let string = |text: &str| {
            format!("<string>{}</string>", text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;"))
        };
        let program = string(&self.program.to_string_lossy());
        let args: String = self.args.iter().map(|arg| string(arg)).collect();
        let env: String = self.env.iter().map(|(name, value)| format!("<key>{name}</key>{}", string(value))).collect();
        format!(
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<plist version=\"1.0\"><dict>\n\
             <key>Label</key><string>{LABEL}</string>\n\
             <key>ProgramArguments</key><array>{program}{args}</array>\n\
             <key>EnvironmentVariables</key><dict>{env}</dict>\n\
             <key>WorkingDirectory</key>{}\n\
             <key>RunAtLoad</key><true/>\n\
             <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>\n\
             </dict></plist>\n",
            string(&working_dir.to_string_lossy())
        )
    }
}

fn definition(machine: &Machine) -> Option<PathBuf> {
    match machine.os {
        "windows" => None,
        "macos" => Some(machine.home.join(format!("Library/LaunchAgents/{LABEL}.plist"))),
        _ => Some(machine.xdg_config().join("systemd/user").join(UNIT)),
    }
}

/// The manager may be gone or may never have taken it, so only the file's removal must succeed.
fn remove_from_manager(machine: &Machine) -> Result<()> {
    let Some(file) = definition(machine).filter(|file| file.exists()) else { return Ok(()) };
    let _ = match machine.os {
        "macos" => run("launchctl", &["bootout", &format!("{}/{LABEL}", launchd_domain())]),
        _ => run("systemctl", &["--user", "disable", "--now", UNIT]),
    };
    fs::remove_file(&file).with_context(|| format!("cannot remove {}", file.display()))
}

fn launchd_domain() -> String {
    #[cfg(unix)]
    let user = rustix::process::getuid().as_raw();
    #[cfg(not(unix))]
    let user = 0;
    format!("gui/{user}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_keeps_the_keys_of_models_and_the_proxy_and_no_other_secret() {
        let kept = [("ANTHROPIC_API_KEY", "k"), ("OPENAI_BASE_URL", "u"), ("https_proxy", "p")];
        let machine =
            Machine::like("linux", &[&kept[..], &[("STRIPE_API_KEY", "s"), ("TABROOST_PARAM_PIN", "1")]].concat());
        let service = Service::new(&Home::at("/h".as_ref()).unwrap(), &machine, "/t".as_ref(), 1, &[]);
        assert_eq!(Vec::from_iter(service.env.keys()), [kept[0].0, kept[1].0, "TABROOST_HOME", kept[2].0]);
    }

    #[test]
    fn odd_paths_are_quoted_for_each_manager() {
        let env = [("TABROOST_HOME".to_owned(), "/u/50% \"a\" & <b>".to_owned())].into();
        let service = Service { program: "/my apps/tabroost".into(), port: 1, args: vec!["$x".to_owned()], env };
        assert!(service.unit().contains("ExecStart=\"/my apps/tabroost\" \"$$x\"\n"));
        assert!(service.unit().contains(r#"Environment="TABROOST_HOME=/u/50%% \"a\" & <b>""#));
        let plist = service.plist(Path::new("/u"));
        assert!(plist.contains("<array><string>/my apps/tabroost</string><string>$x</string></array>"));
        assert!(plist.contains(r#"<key>TABROOST_HOME</key><string>/u/50% "a" &amp; &lt;b&gt;</string>"#));
    }
}
