//! The browser's side of `init`: the extension's files, the host's registration, and seeing the two connect.

use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Result, anyhow};
use tabroost_bridge::socket::Endpoint;
use tokio::time::{sleep, timeout};

use super::Init;
use crate::extension::{self, BUILD_ID};
use crate::home::write_file;
use crate::installed::{self, Browser};
use crate::program;
use crate::setup::clients::choose;
use crate::{diagnosis, registration};

const EXTENSIONS_PAGE: &str = "chrome://extensions";
const POLL: Duration = Duration::from_millis(100);
const RELOAD_WAIT: Duration = Duration::from_secs(20);

impl Init {
    pub(super) fn chosen_browsers(&self) -> Result<Vec<Browser>> {
        if self.args.profile_dir.is_some() {
            return Ok(vec![Browser::on(&self.profile)]);
        }
        if self.args.browsers.is_empty() {
            return Ok(installed::browsers());
        }
        let mut known = installed::known();
        let chosen =
            choose("--browser", &known.iter().map(|browser| browser.name).collect::<Vec<_>>(), &self.args.browsers)?;
        known.retain(|browser| chosen.contains(&browser.name));
        Ok(known)
    }

    pub(super) fn unpack(&mut self) -> Result<()> {
        let folder = self.home.extension();
        if !self.args.dry_run {
            program::install(&self.home)?;
            extension::unpack(&folder)?;
            self.record.save(&self.home)?;
        }
        self.report.say(format_args!(
            "Extension: {} {}",
            self.report.verb("unpacked to", "would be unpacked to"),
            folder.display()
        ));
        Ok(())
    }

    /// Says whether any browser has the host now.
    pub(super) fn register(&mut self, browsers: &[Browser]) -> bool {
        let sandbox = diagnosis::sandboxed().map(|broken| format!("{} {}", broken.cause, broken.fix));
        if browsers.is_empty() {
            let advice = "Install Chrome, Chromium, Edge or Brave, or name one with --browser or --profile-dir";
            let complaint = anyhow!("The host is registered for no browser. {}", sandbox.as_deref().unwrap_or(advice));
            return self.report.step("Browser", Err(complaint));
        }
        sandbox.inspect(|warning| self.report.say(warning));
        let mut is_registered = false;
        for browser in browsers {
            let manifest = match self.args.profile_dir {
                _ if self.args.dry_run => Ok(registration::manifest_path(&self.home, &browser.hosts_dir)),
                Some(_) => registration::register_for_profile(&self.profile, &self.program),
                None => registration::register(&self.home, &browser.hosts_dir, &self.program),
            };
            self.record.manifests.extend(manifest.as_ref().ok().cloned());
            let verb = self.report.verb("host registered in", "the host would be registered in");
            is_registered |= self.report.step(browser.name, manifest.map(|path| format!("{verb} {}", path.display())));
        }
        is_registered
    }

    /// Brings an extension that runs up to date, or says how to load one.
    pub(super) async fn connect(&mut self, browsers: &[Browser]) {
        let own = diagnosis::connect_all(self.hosts()).await;
        if own.is_empty() {
            return self.have_it_loaded(browsers).await;
        }
        for connection in own.iter().flatten().filter(|connection| connection.welcome.build != BUILD_ID) {
            connection.refresh();
        }
        if timeout(RELOAD_WAIT, self.until_current(own.len())).await.is_ok() {
            return self
                .report
                .say("\nThe extension is connected. Restart your MCP clients, and they can use the browser.");
        }
        let advice =
            format!("Click its reload button at {EXTENSIONS_PAGE}, or update it there if it came from a store");
        self.report.step("Extension", Err(anyhow!("The browser still runs another build. {advice}")));
    }

    fn hosts(&self) -> Vec<Endpoint> {
        if self.args.profile_dir.is_some() { vec![self.profile.host()] } else { self.home.own_hosts().collect() }
    }

    async fn have_it_loaded(&self, browsers: &[Browser]) {
        self.report.say(format_args!(
            "\nOne step is left. Open {EXTENSIONS_PAGE}, turn on Developer mode, click \"Load unpacked\" and choose {}\n\
             Leave Developer mode on. If tabroost is listed there already, click its reload button.",
            self.home.extension().display()
        ));
        if !self.report.interactive {
            return self.report.say("Then restart your MCP clients. `tabroost doctor` checks every link.");
        }
        // The steps have been printed, so a browser that does not open is no failure.
        let _ = self.open_extensions_page(browsers);
        self.report.say("Waiting for the extension. Ctrl-C stops the wait, and undoes nothing.");
        self.until_current(1).await;
        self.report.say("The extension is connected. Restart your MCP clients, and they can use the browser.");
    }

    async fn until_current(&self, count: usize) {
        loop {
            let connections = diagnosis::connect_all(self.hosts()).await;
            connections.iter().flatten().for_each(|connection| connection.close());
            if connections.iter().flatten().filter(|connection| connection.welcome.build == BUILD_ID).count() >= count {
                return;
            }
            sleep(POLL).await;
        }
    }

    fn open_extensions_page(&self, browsers: &[Browser]) -> Result<()> {
        let preferred = browsers.iter().find(|browser| browser.is_running()).or(browsers.first());
        let program = preferred.and_then(Browser::program).map_or_else(installed::executable, Ok)?;
        let bundle = program.ancestors().find(|folder| folder.extension().is_some_and(|end| end == "app"));
        if let Some(bundle) = bundle.filter(|_| self.args.profile_dir.is_none()) {
            return crate::process::run("open", &["-a", &bundle.to_string_lossy(), EXTENSIONS_PAGE]);
        }
        // Chrome ignores a chrome:// address on its command line, so it gets a page that has the address to copy.
        let guide = self.home.path().join("run").join("guide.html");
        let folder = self.home.extension().to_string_lossy().replace('&', "&amp;").replace('<', "&lt;");
        write_file(&guide, include_str!("guide.html").replace("{{folder}}", &folder).as_bytes(), 0o600)?;
        let mut command = Command::new(program);
        // Out of reach of the Ctrl-C that ends the wait.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        command.args(self.args.profile_dir.iter().map(|_| format!("--user-data-dir={}", self.profile.dir.display())));
        command.arg(guide).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        Ok(())
    }
}
