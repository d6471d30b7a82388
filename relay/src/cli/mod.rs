//! The command line.

mod audit;
mod backup;
mod call;
mod channels;
mod doctor;
mod egress;
mod init;
mod monitors;
mod report;
mod routines;
mod rows;
mod run;
mod secret;
mod session;
mod terminal;
mod tools;
mod train;
mod uninstall;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::Result;
use clap::{Args, CommandFactory, Parser, Subcommand};
use serde_json::Value;
use tabroost_bridge::link::Link;
use tabroost_bridge::mcp;
use tabroost_bridge::surface::Surface;
use tabroost_protocol::commands::monitors::OpenDashboard;
use tabroost_protocol::wire::Hello;
use tabroost_protocol::{Command as _, VERSION};

use self::session::Session;
use crate::browser::launch::Launcher;
use crate::browser::{HOME_VARIABLE, PROFILE_VARIABLE, supervisor};
use crate::connect::{self, Target};
use crate::diagnosis::{PROBE_VARIABLE, ProbeReply};
use crate::home::Home;
use crate::{extension, log, portal, settings};

/// Gives an AI agent your real, logged-in Chrome. Without a command, it serves MCP on stdio.
#[derive(Parser)]
#[command(name = "tabroost", args_conflicts_with_subcommands = true, after_help = EXAMPLES)]
pub struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    surface: SurfaceArgs,
    #[command(flatten)]
    browser: BrowserArgs,
    /// First connect your own browsers, as init does: for an install that has no terminal
    #[arg(long, conflicts_with_all = ["launch", "profile_dir"])]
    register: bool,
    /// Serve MCP over HTTP on loopback, behind the token in $TABROOST_HOME/portal.token
    #[arg(long)]
    portal: bool,
    /// The portal's port; 0 takes any that is free
    #[arg(long, value_name = "N", requires = "portal", default_value_t = portal::DEFAULT_PORT)]
    port: u16,
    /// Print the version
    #[arg(short = 'v', short_alias = 'V', long)]
    version: bool,
}

impl Arguments {
    /// `--setup` is another spelling of `init`.
    pub fn read() -> Self {
        let words = std::env::args_os().enumerate();
        Self::parse_from(words.map(|(index, word)| if index == 1 && word == "--setup" { "init".into() } else { word }))
    }
}

const EXAMPLES: &str = "\
To start, run `tabroost init`: it connects your own Chrome to the MCP clients that you have.
If something does not connect, run `tabroost doctor`. To try it on a dedicated browser instead:
  tabroost call --launch browser_navigate '{\"url\": \"https://example.com\"}'

State lives in $TABROOST_HOME (default ~/.tabroost), with the log in logs/tabroost.log.
$CHROME names the browser to launch.";

#[derive(Subcommand)]
enum Command {
    /// Connect your own browser to your MCP clients; run it again after an upgrade
    #[command(alias = "setup")]
    Init(init::InitArgs),
    /// Test every link from the browser to the clients, and name the first broken one
    Doctor(doctor::DoctorArgs),
    /// Undo init, and keep your data
    Uninstall(uninstall::UninstallArgs),
    /// Run one command and print its reply
    Call(call::CallArgs),
    /// Record a task as you do it, and save it as a routine
    Train(train::TrainArgs),
    /// Replay a routine, once or for each row of a spreadsheet
    Run(Box<run::RunArgs>),
    /// List the routines, or show, save, restore or delete one
    Routines(routines::RoutinesArgs),
    /// Watch a page for changes, with no client connected
    Watch(Box<monitors::WatchArgs>),
    /// List the monitors, or check, pause, resume, stop or delete one
    Monitors(monitors::MonitorsArgs),
    /// Start monitors from a list of addresses, or from an export of Distill or changedetection.io
    ImportMonitors(monitors::ImportArgs),
    /// List the places that alerts are sent to, or set up, test or delete one
    Channels(channels::ChannelsArgs),
    /// Open the dashboard of monitors, routines and alerts
    Dashboard(BrowserArgs),
    /// Save the routines, scripts, schedules, monitors and settings of a browser profile in a file
    Backup(backup::BackupArgs),
    /// Add those of a backup to a browser profile
    Restore(backup::RestoreArgs),
    /// Store a password that an agent can type and never sees
    #[command(subcommand)]
    Secret(secret::SecretCommand),
    /// Show the commands that clients have run, with their sites and outcomes
    Audit(audit::AuditArgs),
    /// List every place that data can leave
    AuditEgress(egress::EgressArgs),
    /// List the tools that the MCP server offers
    Tools(tools::ToolsArgs),
    /// Run a dedicated browser until interrupted; prints `ready` once it can be used
    Browser {
        /// Show no window
        #[arg(long)]
        headless: bool,
        /// The browser's profile [default: $TABROOST_HOME/profile]
        #[arg(long, value_name = "DIR")]
        profile_dir: Option<PathBuf>,
        /// Close once no client and no background work needs it, as --launch does
        #[arg(long, hide = true)]
        on_demand: bool,
        /// Passed on to the browser
        #[arg(last = true)]
        chrome_args: Vec<String>,
    },
    /// Print a script that completes these commands in your shell
    Completions { shell: clap_complete::Shell },
    /// Write the extension's files into a folder, for packaging
    #[command(hide = true)]
    Unpack { folder: PathBuf },
    /// The native host, which the browser starts
    #[command(hide = true)]
    Host {
        #[arg(long)]
        home: PathBuf,
        #[arg(long)]
        profile_dir: Option<PathBuf>,
    },
}

#[derive(Args)]
struct SurfaceArgs {
    /// Offer every command as a tool, instead of the few tools of code mode
    #[arg(long)]
    full: bool,
    /// Offer only the commands of these families
    #[arg(long, value_name = "FAMILY,...", value_delimiter = ',', conflicts_with = "full")]
    tools: Vec<String>,
}

#[derive(Args, Clone)]
struct BrowserArgs {
    /// Start a dedicated browser, unless one runs on the profile
    #[arg(long)]
    launch: bool,
    /// Start it without a window
    #[arg(long, requires = "launch")]
    headless: bool,
    /// Use the browser on this profile [default with --launch: $TABROOST_HOME/profile]
    #[arg(long, value_name = "DIR")]
    profile_dir: Option<PathBuf>,
    /// Work in the profile that has this name in the dashboard's settings
    #[arg(long, value_name = "NAME", conflicts_with_all = ["launch", "profile_dir"])]
    profile: Option<String>,
    /// Refuse every write, page scripts included: pages can only be opened and read
    #[arg(long)]
    read_only: bool,
}

impl SurfaceArgs {
    fn surface(self) -> Result<Surface> {
        Ok(match self.full {
            true => Surface::Full,
            false if self.tools.is_empty() => Surface::CodeMode,
            false => Surface::of_families(self.tools)?,
        })
    }
}

impl BrowserArgs {
    /// A client without a `name` is known by one that no other process has.
    fn link(self, name: Option<String>) -> Result<Link> {
        let target = Target {
            profile: Home::find()?.profile(self.profile_dir.as_deref())?,
            own_browser: !self.launch && self.profile_dir.is_none(),
            launcher: self.launch.then(|| Launcher::new(self.headless)),
            preferred: self.profile,
        };
        log::open(&target.profile.home, "client");
        let started = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_micros();
        let hello = Hello {
            named: name.is_some(),
            client: name.unwrap_or_else(|| format!("mcp-{}-{started:x}", std::process::id())),
            settings: settings::load(&target.profile.home, self.read_only)?,
        };
        Ok(connect::link(target, hello))
    }
}

pub async fn run(arguments: Arguments) -> Result<ExitCode> {
    if arguments.register {
        crate::setup::own_browsers::register(&Home::find()?)?;
    }
    match arguments.command {
        None if arguments.version => print(VERSION)?,
        None if arguments.portal => {
            let (home, browser) = (Home::find()?, arguments.browser);
            log::open(&home, "portal");
            let new_link = Box::new(move |name| browser.clone().link(name));
            portal::serve(&home, arguments.port, arguments.surface.surface()?, new_link).await?;
        }
        None => mcp::serve_stdio(arguments.surface.surface()?, arguments.browser.link(None)?).await?,
        Some(Command::Call(args)) => return call::run(args).await,
        Some(Command::Train(args)) => train::run(args).await?,
        Some(Command::Run(args)) => return run::run(*args).await,
        Some(Command::Routines(args)) => routines::run(args).await?,
        Some(Command::Watch(args)) => monitors::watch(*args).await?,
        Some(Command::Monitors(args)) => monitors::run(args).await?,
        Some(Command::ImportMonitors(args)) => monitors::import(args).await?,
        Some(Command::Channels(args)) => channels::run(args).await?,
        Some(Command::Dashboard(browser)) => {
            Session::open(browser)?.send(OpenDashboard::SPEC, Value::Null).await?;
            print("The dashboard is open in the browser.")?;
        }
        Some(Command::Backup(args)) => backup::backup(args).await?,
        Some(Command::Restore(args)) => backup::restore(args).await?,
        Some(Command::Secret(command)) => secret::run(command)?,
        Some(Command::Audit(args)) => audit::run(args).await?,
        Some(Command::AuditEgress(args)) => egress::run(args).await?,
        Some(Command::Tools(args)) => tools::run(args)?,
        Some(Command::Init(args)) => return init::run(args).await,
        Some(Command::Doctor(args)) => return doctor::run(args).await,
        Some(Command::Uninstall(args)) => return uninstall::run(args).await,
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "tabroost", &mut script);
            print(String::from_utf8_lossy(&script).trim_end())?;
        }
        Some(Command::Unpack { folder }) => extension::unpack(&folder)?,
        Some(Command::Browser { headless, profile_dir, on_demand, chrome_args }) => {
            let profile = Home::find()?.profile(profile_dir.as_deref())?;
            log::open(&profile.home, "browser");
            supervisor::run(&profile, &supervisor::Options { headless, on_demand, chrome_args }).await?;
        }
        Some(Command::Host { home, .. }) if std::env::var_os(PROBE_VARIABLE).is_some() => {
            print(serde_json::to_string(&ProbeReply::own(&Home::at(&home)?)?)?)?;
        }
        Some(Command::Host { home, profile_dir }) => {
            // A registration for one profile names its own home.
            let launched_in = std::env::var_os(HOME_VARIABLE).filter(|_| profile_dir.is_none());
            let home = Home::at(&launched_in.map_or(home, PathBuf::from))?;
            log::open(&home, "host");
            let profile_dir = profile_dir.or_else(|| std::env::var_os(PROFILE_VARIABLE).map(PathBuf::from));
            let profile = profile_dir.map(|dir| home.profile(Some(&dir))).transpose()?;
            connect::host::run(&home, profile.as_ref()).await?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// Prints a line. A reader that has seen enough, such as `head`, is no error.
fn print(line: impl std::fmt::Display) -> io::Result<()> {
    match writeln!(io::stdout(), "{line}") {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome,
    }
}
