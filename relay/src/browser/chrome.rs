//! A Chrome process, and the DevTools pipe through which it is given the extension and told to close.

use std::fs::{self, File};
use std::io::{self, PipeReader, PipeWriter};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::{Value, json};
use tabroost_bridge::paths::create_private_dir;
use tabroost_cdp::{Method, browser, extensions, target};
use tabroost_protocol::EXTENSION_ID;
use tokio::process::{Child, Command};
use tokio::time::timeout;

use super::pipe::DevtoolsPipe;
use super::supervisor::Options;
use super::{HOME_VARIABLE, PROFILE_VARIABLE, START_WAIT, environment};
use crate::home::Profile;
use crate::installed;

const CLOSE_WAIT: Duration = Duration::from_secs(10);
const FLAGS: &[&str] = &[
    // Branded Chrome ignores --load-extension, but takes an extension over the pipe.
    "--remote-debugging-pipe",
    "--enable-unsafe-extension-debugging",
    "--silent-debugger-extension-api",
    "--no-first-run",
    "--no-default-browser-check",
    "--hide-crash-restore-bubble",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
];
const HEADLESS_FLAGS: &[&str] = &[
    "--headless",
    "--window-size=1280,800",
    // Browser UI that nobody will see. Loading it takes a fifth of the start.
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,PreloadTopChromeWebUI,\
     InitialWebUI,WebUIReloadButton,MediaRouter,OptimizationHints,Translate",
];

fn flags(os: &str, is_headless: bool) -> Vec<&'static str> {
    // The pipe alone marks the browser as a robot's, and some sites would not let the person log in.
    let own = if is_headless { HEADLESS_FLAGS } else { &["--disable-blink-features=AutomationControlled"] };
    // From an elevated shell Chrome would start itself anew, without the pipe.
    let windows = (os == "windows").then_some("--do-not-de-elevate");
    FLAGS.iter().chain(own).copied().chain(windows).collect()
}

pub struct Chrome {
    process: Child,
    pub pipe: Arc<DevtoolsPipe>,
    log: PathBuf,
}

impl Chrome {
    pub fn start(profile: &Profile, options: &Options) -> Result<Self> {
        let program = installed::executable()?;
        let log = profile.browser_log();
        create_private_dir(&profile.dir)?;
        create_private_dir(log.parent().unwrap_or(&log))?;
        let log_file = File::create(&log).with_context(|| format!("cannot write {}", log.display()))?;

        let mut machine = environment::recovered();
        environment::keep_key_store(&mut machine, profile)?;
        let mut command = Command::new(&program);
        command.arg(format!("--user-data-dir={}", profile.dir.display())).args(flags(machine.os, options.headless));
        command.env_clear().envs(&machine.variables).env(HOME_VARIABLE, profile.home.path());
        #[cfg(unix)]
        command.process_group(0).args(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
        command.args(&options.chrome_args);
        // The client that asked for it opens a tab of its own, and without a window nobody would use another.
        let start = if options.headless && options.on_demand { "--no-startup-window" } else { "about:blank" };
        command.args(options.chrome_args.iter().all(|arg| arg.starts_with('-')).then_some(start));
        command.env(PROFILE_VARIABLE, &profile.dir).stdin(Stdio::null()).stdout(Stdio::null()).stderr(log_file);

        let ((its_input, commands), (output, its_output)) = (io::pipe()?, io::pipe()?);
        let process = spawn_with_pipe(command, its_input, its_output)
            .map_err(|error| anyhow!("Cannot start {}: {error}. Set CHROME to a browser's path.", program.display()))?;
        Ok(Self { process, pipe: DevtoolsPipe::open(commands, output), log })
    }

    /// Loading it again replaces the worker.
    pub async fn load_extension(&mut self, folder: &Path) -> Result<()> {
        let answer =
            timeout(START_WAIT, self.pipe.call(extensions::LoadUnpacked::NAME, json!({ "path": folder }))).await;
        let Some(answer) = answer.map_err(|_| anyhow!("The browser does not answer. {}", self.log_hint()))? else {
            let _ = timeout(CLOSE_WAIT, self.process.wait()).await;
            bail!(
                "The browser closed as it started. Close any other browser on this profile, and add --headless if \
                 there is no display. {}",
                self.log_hint()
            );
        };
        match answer["error"]["message"].as_str() {
            Some(refusal) => bail!("The browser refused the extension: {refusal}. Use a current Chrome or Chromium."),
            None => Ok(()),
        }
    }

    /// Whether the browser says that neither the extension's worker nor its offscreen page runs.
    pub async fn lacks_extension(&self) -> bool {
        let answer = timeout(CLOSE_WAIT, self.pipe.call(target::GetTargets::NAME, json!({}))).await;
        let is_ours = |target: &Value| {
            let is_tab = target["type"] == "page";
            !is_tab && target["url"].as_str().is_some_and(|url| url.contains(EXTENSION_ID))
        };
        let answer = answer.ok().flatten().unwrap_or_default();
        answer["result"]["targetInfos"].as_array().is_some_and(|targets| !targets.iter().any(is_ours))
    }

    /// An error unless it was closed in an orderly way.
    pub async fn exited(&mut self) -> Result<()> {
        let status = self.process.wait().await?;
        ensure!(status.success(), "The browser ended ({status}). {}", self.log_hint());
        Ok(())
    }

    /// Gives it time to save the profile.
    pub async fn close(&mut self) {
        let closing = async {
            self.pipe.call(browser::Close::NAME, json!({})).await;
            self.process.wait().await
        };
        if timeout(CLOSE_WAIT, closing).await.is_err() {
            let _ = self.process.kill().await;
        }
    }

    pub fn log_hint(&self) -> String {
        let log = fs::read(&self.log).unwrap_or_default();
        let log = String::from_utf8_lossy(&log);
        let last: Vec<_> = log.lines().rev().map(|line| line.rsplit("] ").next().unwrap_or(line)).take(2).collect();
        let last: String = last.into_iter().rev().collect::<Vec<_>>().join(" ").chars().take(400).collect();
        match last.trim() {
            "" => format!("Its log, {}, is empty.", self.log.display()),
            last => format!("Its log, {}, ends: {last}", self.log.display()),
        }
    }
}

#[cfg(unix)]
fn spawn_with_pipe(mut command: Command, input: PipeReader, output: PipeWriter) -> io::Result<Child> {
    use command_fds::{CommandFdExt, FdMapping};

    let pipe = [(input.into(), 3), (output.into(), 4)].map(|(parent_fd, child_fd)| FdMapping { parent_fd, child_fd });
    command.fd_mappings(pipe.into()).map_err(io::Error::other)?.spawn()
}

#[cfg(windows)]
fn spawn_with_pipe(mut command: Command, input: PipeReader, output: PipeWriter) -> io::Result<Child> {
    use std::os::windows::io::AsRawHandle;

    use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};

    let handles = [input.as_raw_handle(), output.as_raw_handle()];
    for handle in handles {
        // SAFETY: the handle is open until this function returns.
        if unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT) } == 0 {
            return Err(io::Error::last_os_error());
        }
    }
    command.arg(format!("--remote-debugging-io-pipes={},{}", handles[0] as usize, handles[1] as usize)).spawn()
}

#[cfg(test)]
mod tests {
    use super::flags;

    #[test]
    fn only_windows_is_kept_elevated_and_only_a_window_is_for_logging_in() {
        for os in ["linux", "macos", "windows"] {
            assert_eq!(flags(os, true).contains(&"--do-not-de-elevate"), os == "windows");
            assert!(flags(os, true).contains(&"--headless") && !flags(os, false).contains(&"--headless"));
            assert!(flags(os, false).contains(&"--disable-blink-features=AutomationControlled"));
        }
    }
}
