//! `tabroost channels`.

use anyhow::Result;
use clap::{Args, Subcommand};
use serde_json::{Value, json};
use tabroost_protocol::Command;
use tabroost_protocol::commands::alerts::{DeleteAlertChannel, ListAlertChannels, SetAlertChannel, TestAlertChannel};

use super::session::Session;
use super::terminal::{aligned, items, text};
use super::{BrowserArgs, print};

#[derive(Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct ChannelsArgs {
    #[command(subcommand)]
    action: Option<Action>,
    /// Print the list as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    browser: BrowserArgs,
}

#[derive(Subcommand)]
enum Action {
    /// Set one up or change it, and send it a test message
    Set(Box<SetArgs>),
    /// Send a test message
    Test(Named),
    /// Delete one
    Remove(Named),
}

#[derive(Args)]
struct Named {
    /// The channel's name
    name: String,
    #[command(flatten)]
    browser: BrowserArgs,
}

#[derive(Args)]
struct SetArgs {
    #[command(flatten)]
    channel: Named,
    /// The service's webhook, an ntfy topic's address, or a mail server such as smtp.example.com:587
    address: Option<String>,
    /// email, telegram, teams, slack, discord, ntfy or webhook, if the address does not tell
    #[arg(long)]
    kind: Option<String>,
    /// An e-mail address, or the id of a Telegram chat
    #[arg(long, allow_negative_numbers = true)]
    to: Option<Vec<String>>,
    /// The address that e-mail comes from
    #[arg(long, value_name = "ADDRESS")]
    from: Option<String>,
    /// The mail account, if it is not the sender's address
    #[arg(long)]
    user: Option<String>,
    /// The stored secret that is the password or the token
    #[arg(long, value_name = "NAME")]
    secret: Option<String>,
    /// Send it the alerts of each monitor and schedule that names no channel
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    default: Option<bool>,
    /// Local times at which alerts wait, such as 22:00-07:00
    #[arg(long, value_name = "HOURS")]
    quiet_hours: Option<String>,
    /// Send alerts together: hourly, or at local times such as 08:00,18:00
    #[arg(long, value_name = "TIMES")]
    digest: Option<String>,
    /// Send no test message
    #[arg(long)]
    no_test: bool,
}

async fn test(session: &Session, name: &str) -> Result<()> {
    session.call(TestAlertChannel::NAME, json!({ "name": name })).await?;
    Ok(print(format_args!("Sent a test message to {name}."))?)
}

async fn set(args: SetArgs) -> Result<()> {
    let (session, name) = (Session::open(args.channel.browser)?, args.channel.name);
    let settings = json!({
        "name": name, "kind": args.kind, "address": args.address, "to": args.to, "from": args.from, "user": args.user,
        "secret": args.secret, "isDefault": args.default, "quietHours": args.quiet_hours, "digest": args.digest,
    });
    let channel = session.call(SetAlertChannel::NAME, settings).await?["channel"].take();
    let usage = match channel["isDefault"] == true {
        true => "It gets every alert that has no channel of its own.".to_owned(),
        false => {
            format!("Use it with `--channel {name}`, or for all alerts with `tabroost channels set {name} --default`.")
        }
    };
    print(format_args!("Saved {name} ({}). {usage}", text(&channel["kind"])))?;
    if args.no_test { Ok(()) } else { test(&session, &name).await }
}

fn row(channel: &Value) -> [String; 6] {
    let field = |key: &str| text(&channel[key]);
    let places = items(&channel["to"]).iter().map(text).chain([field("address")]).collect::<Vec<_>>().join("  ");
    let default = if channel["isDefault"] == true { "yes" } else { "no" };
    [field("name"), field("kind"), default.to_owned(), field("quietHours"), field("digest"), places]
}

pub async fn run(ChannelsArgs { action, json, browser }: ChannelsArgs) -> Result<()> {
    match action {
        Some(Action::Set(args)) => set(*args).await,
        Some(Action::Test(Named { name, browser })) => test(&Session::open(browser)?, &name).await,
        Some(Action::Remove(Named { name, browser })) => {
            Session::open(browser)?.call(DeleteAlertChannel::NAME, json!({ "name": name })).await?;
            Ok(print(format_args!("Removed {name}."))?)
        }
        None => {
            let list = Session::open(browser)?.call(ListAlertChannels::NAME, json!({})).await?;
            let header = ["NAME", "KIND", "DEFAULT", "QUIET", "DIGEST", "TO"].map(str::to_owned);
            Ok(match items(&list["channels"]) {
                _ if json => print(&list),
                [] => print("There are no channels. Add one with `tabroost channels set NAME ADDRESS`."),
                all => aligned(&[header].into_iter().chain(all.iter().map(row)).collect::<Vec<_>>())
                    .into_iter()
                    .try_for_each(print),
            }?)
        }
    }
}
