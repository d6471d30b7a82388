//! `tabroost init`: readies the person's own browsers and their MCP clients.

mod browsers;
mod clients;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Args;
use tabroost_bridge::surface::Surface;

use super::report::Report;
use crate::home::{Home, Profile};
use crate::machine::Machine;
use crate::portal::{self, DEFAULT_PORT};
use crate::program;
use crate::settings;
use crate::setup::record::SetupRecord;
use crate::setup::service::Service;
use crate::setup::skills;

#[derive(Args)]
pub struct InitArgs {
    /// Set up the clients whose name contains NAME, installed or not [default: all that are installed]
    #[arg(short = 'a', long = "agent", value_name = "NAME")]
    agents: Vec<String>,
    /// Register the host for this browser: chrome, chromium, edge or brave [default: all that are installed]
    #[arg(long = "browser", value_name = "NAME")]
    browsers: Vec<String>,
    /// Use the browser that you run with this --user-data-dir
    #[arg(long, value_name = "DIR", conflicts_with = "browsers")]
    profile_dir: Option<PathBuf>,
    /// Have clients list every command as a tool
    #[arg(long)]
    full: bool,
    /// Have clients list the commands of these families as tools
    #[arg(long, value_name = "FAMILY,...", value_delimiter = ',', conflicts_with = "full")]
    tools: Vec<String>,
    /// Keep the portal running, and connect clients to it over HTTP
    #[arg(long)]
    portal: bool,
    /// The portal's port [default: 3001]
    #[arg(long, value_name = "N", requires = "portal", value_parser = clap::value_parser!(u16).range(1..))]
    port: Option<u16>,
    /// Install tabroost's skills for your agent
    #[arg(long)]
    plugin: bool,
    /// Also add Cloudflare's MCP server, with the token in $CLOUDFLARE_API_TOKEN
    #[arg(long)]
    cloudflare: bool,
    /// Print the plan, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Ask nothing, and do not wait for the browser
    #[arg(short, long)]
    yes: bool,
}

struct Init {
    args: InitArgs,
    home: Home,
    profile: Profile,
    machine: Machine,
    working_dir: PathBuf,
    program: PathBuf,
    surface: Surface,
    record: SetupRecord,
    report: Report,
}

pub async fn run(args: InitArgs) -> Result<ExitCode> {
    let home = Home::find()?;
    let mut init = Init {
        profile: home.profile(args.profile_dir.as_deref())?,
        machine: Machine::this()?,
        working_dir: std::env::current_dir()?,
        program: program::stable_path(&home)?,
        surface: super::SurfaceArgs { full: args.full, tools: args.tools.clone() }.surface()?,
        record: SetupRecord::load(&home)?,
        report: Report::new(args.dry_run, args.yes),
        args,
        home,
    };
    // A misspelt name stops it before anything is written.
    let (browsers, named_clients) = (init.chosen_browsers()?, init.named_clients()?);

    init.unpack().context("tabroost's home is not usable. Set TABROOST_HOME to a folder that you can write")?;
    let is_registered = init.register(&browsers);
    if init.start_portal().await {
        init.configure(&named_clients)?;
    }
    init.install_skills();
    init.add_cloudflare();
    if !init.args.dry_run {
        init.record.save(&init.home)?;
        if is_registered {
            init.connect(&browsers).await;
        }
    }
    Ok(init.report.finish())
}

impl Init {
    /// What the server is started with, on stdio or as the portal. The default tools reach every command too.
    fn server_options(&self, most_tools: usize) -> Vec<String> {
        let tools = match &self.surface {
            _ if self.surface.specs().count() > most_tools => Vec::new(),
            Surface::CodeMode => Vec::new(),
            Surface::Full => vec!["--full".to_owned()],
            Surface::Families(names) => vec!["--tools".to_owned(), names.join(",")],
        };
        let profile = self
            .args
            .profile_dir
            .iter()
            .flat_map(|_| ["--profile-dir".to_owned(), self.profile.dir.display().to_string()]);
        tools.into_iter().chain(profile).collect()
    }

    fn port(&self) -> u16 {
        self.args.port.or(self.record.portal.as_ref().map(|portal| portal.port)).unwrap_or(DEFAULT_PORT)
    }

    /// One that an earlier run set up is kept current. Says whether clients can be set up as asked.
    async fn start_portal(&mut self) -> bool {
        let mut service = match &self.record.portal {
            _ if self.args.portal => {
                Service::new(&self.home, &self.machine, &self.program, self.port(), &self.server_options(usize::MAX))
            }
            Some(earlier) => earlier.clone(),
            None => return true,
        };
        service.program = self.program.clone();
        let outcome =
            if self.args.dry_run { Ok("would be kept running".to_owned()) } else { self.run_portal(&service).await };
        let is_up = self.report.step("Portal", outcome.map(|how| format!("{} {how}", portal::url(service.port))));
        if is_up {
            self.record.portal = Some(service);
        }
        is_up || !self.args.portal
    }

    async fn run_portal(&self, service: &Service) -> Result<String> {
        // These would stop the portal where nobody sees it.
        settings::load(&self.home, false)?;
        portal::token::read_or_create(&self.home)?;
        service.start(&self.home, &self.machine, self.record.portal.as_ref()).await
    }

    fn install_skills(&mut self) {
        for folder in skills::folders(&self.machine, &self.working_dir) {
            let was_installed = self.record.skills.keys().any(|file| file.starts_with(&folder));
            if !self.args.plugin && !was_installed {
                continue;
            }
            let theirs = if self.args.dry_run { Ok(Vec::new()) } else { skills::install(&folder, &mut self.record) };
            let news = theirs.map(|theirs| {
                let kept: String = theirs.iter().map(|file| format!("\n  kept your own {}", file.display())).collect();
                format!("{} in {}{kept}", self.report.verb("installed", "would be installed"), folder.display())
            });
            self.report.step("Skills", news);
        }
    }
}
