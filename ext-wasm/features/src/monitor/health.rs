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
pub fn judge(signs: &Signs, usual: Option<&Signs>, wanted: &str) -> Result<(), (Health, String)> {
    let is_new = |sign: fn(&Signs) -> bool| sign(signs) && usual.is_some_and(|usual| !sign(usual));
    let was_sent_to_login = is_login_address(&signs.url) && !is_login_address(usual.map_or(wanted, |usual| &usual.url));
    let was_moved = usual.is_none() && signs.url.split(['?', '#']).next() != wanted.split(['?', '#']).next();
    let shows_login = is_new(|signs| signs.has_password_field) || is_new(|signs| signs.asks_to_log_in);
    let is_walled = signs.has_password_field && (was_moved || signs.status == Some(403));
    let (health, why) = match signs.status {
        _ if signs.status == Some(401) || was_sent_to_login || shows_login || is_walled => {
            (Health::LoginRequired, "The site asks for a login. Log in to it in this browser.".to_owned())
        }
        Some(status) if status >= 400 => (Health::Error, format!("The server answered HTTP {status}.")),
        _ if signs.is_blank => (Health::Error, "The page is blank.".to_owned()),
        _ if signs.region_is_missing => (Health::Missing, "Nothing on the page matches `selector`.".to_owned()),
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
