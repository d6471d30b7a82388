//! Whether what was loaded is the page at all. If it is not, that is no change.

use serde::{Deserialize, Serialize};
use tabroost_act::login_wall::is_login_address;

use super::content;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Health {
    #[default]
    Ok,
    LoginRequired,
    Missing,
    Error,
}

/// What a load showed, apart from the watched content.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Signs {
    pub status: Option<u32>,
    pub url: String,
    pub title: String,
    pub has_password_field: bool,
    /// A short page that asks for a login in words.
    pub asks_to_log_in: bool,
    pub is_blank: bool,
    /// The watched content is a placeholder.
    pub is_loading: bool,
    pub region_is_missing: bool,
    /// What its title, a heading or its few words call it.
    pub stand_in: Option<StandIn>,
}

/// A page that a site shows in the place of any other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum StandIn {
    BotCheck,
    Outage,
}

const BOT_CHECKS: &str = "verify you are human|verifying you are human|are you a human|are you a robot|not a robot|robot check|\
    captcha|just a moment|checking your browser|security check|attention required|unusual traffic|access denied|\
    request blocked|you have been blocked|press & hold|pardon our interruption|too many requests|enable javascript and cookies|\
    waiting room|you are now in line|kein roboter|sicherheitsüberprüfung|zugriff verweigert|pas un robot|accès refusé|\
    eres humano|no soy un robot|acceso denegado|не робот|ロボットではありません|人机验证|安全验证";
const OUTAGES: &str = "maintenance|be right back|be back soon|back shortly|temporarily unavailable|service unavailable|\
    something went wrong|technical difficulties|internal server error|bad gateway|error establishing a database|\
    try again later|wartung|vorübergehend nicht|mantenimiento|manutenzione|manutenção|onderhoud|underhåll|\
    przerwa techniczna|технические работы|メンテナンス|维护|維護|점검";
/// Of a page with more lines than this, only the title and the headings say what it is.
const FEW_LINES: usize = 12;
const LONGEST_PAUSE_MS: f64 = 86_400_000.0;

pub fn stand_in(title: &str, lines: &[String], has_captcha: bool) -> Option<StandIn> {
    let telling = lines.iter().filter(|line| lines.len() <= FEW_LINES || line.starts_with("heading"));
    let said = telling.map(String::as_str).chain([title]).collect::<Vec<_>>().join("\n").to_lowercase();
    let says = |phrases: &str| phrases.split('|').any(|phrase| said.contains(phrase));
    let is_check = says(BOT_CHECKS) || has_captcha && lines.len() <= FEW_LINES;
    is_check.then_some(StandIn::BotCheck).or(says(OUTAGES).then_some(StandIn::Outage))
}

/// A page may speak of maintenance and still be itself. It is a stand-in if it did not before, and is now mostly gone.
pub fn judge_stand_in(
    signs: &Signs,
    lines: &[String],
    usual: Option<(&Signs, &[String])>,
) -> Result<(), (Health, String)> {
    let has_replaced = |(before, known): (&Signs, &[String])| {
        let own = known.iter().filter(|line| !line.starts_with("link") && !line.starts_with("row"));
        let is_lost = |kept: usize, all: usize| kept * 2 <= all;
        let kept = own.clone().filter(|line| lines.contains(line)).count();
        before.stand_in != signs.stand_in && (is_lost(kept, own.count()) || signs.title != before.title)
    };
    match signs.stand_in {
        Some(StandIn::BotCheck) if usual.map_or(lines.len() <= FEW_LINES, has_replaced) => {
            Err((Health::Error, "The site shows a bot check. Open it in this browser, and pass that.".to_owned()))
        }
        Some(StandIn::Outage) if usual.is_some_and(has_replaced) => {
            Err((Health::Error, "The site shows a maintenance or error page.".to_owned()))
        }
        _ => Ok(()),
    }
}

/// The pause that a `Retry-After` header asks for, in seconds or by a date.
pub fn asked_pause(header: &str, now: f64) -> Option<f64> {
    let until =
        || Some(jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(header).ok()?.as_millisecond() as f64 - now);
    header
        .trim()
        .parse::<u32>()
        .ok()
        .map(|seconds| f64::from(seconds) * 1000.0)
        .or_else(until)
        .map(|ms| ms.clamp(0.0, LONGEST_PAUSE_MS))
}

impl Signs {
    /// The region, or the whole page, is not there.
    pub(super) fn is_absent(&self) -> bool {
        matches!(self.status, Some(404 | 410))
            || self.region_is_missing && self.status.is_none_or(|status| status < 400)
    }
}

pub fn is_placeholder(lines: &[String]) -> bool {
    content::words(lines).any(|words| {
        let words = words.to_lowercase();
        words.split(' ').count() <= 4
            && ["loading", "please wait", "just a moment", "one moment"].iter().any(|start| {
                words.strip_prefix(start).is_some_and(|rest| rest.is_empty() || rest.ends_with(['.', '…']))
            })
    })
}

/// `usual` are the signs of the baseline. For the first load of `wanted` there are none.
pub fn judge(signs: &Signs, usual: Option<&Signs>, wanted: &str, may_be_absent: bool) -> Result<(), (Health, String)> {
    let is_new = |sign: fn(&Signs) -> bool| sign(signs) && usual.is_some_and(|usual| !sign(usual));
    let was_sent_to_login = is_login_address(&signs.url) && !is_login_address(usual.map_or(wanted, |usual| &usual.url));
    let was_moved = usual.is_none() && signs.url.split(['?', '#']).next() != wanted.split(['?', '#']).next();
    let shows_login = is_new(|signs| signs.has_password_field) || is_new(|signs| signs.asks_to_log_in);
    let is_walled = signs.has_password_field && (was_moved || signs.status == Some(403));
    let (health, why) = match signs.status {
        _ if signs.status == Some(401) || was_sent_to_login || shows_login || is_walled => {
            (Health::LoginRequired, "The site asks for a login. Log in to it in this browser.".to_owned())
        }
        _ if may_be_absent && signs.is_absent() => return Ok(()),
        Some(status) if status >= 400 => (Health::Error, format!("The server answered HTTP {status}.")),
        _ if signs.is_blank => (Health::Error, "The page is blank.".to_owned()),
        _ if signs.region_is_missing => {
            (Health::Missing, "The part that is watched is not on the page. Check `selector` or `jsonPath`.".to_owned())
        }
        _ if is_new(|signs| signs.is_loading) => {
            (Health::Error, "The page never finished loading its content.".to_owned())
        }
        _ => return Ok(()),
    };
    Err((health, why))
}

impl Health {
    pub fn name(self) -> &'static str {
        ["ok", "login_required", "missing", "error"][self as usize]
    }
}
