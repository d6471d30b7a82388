//! Recognises what only a person can get past: a login page or a CAPTCHA.

use std::rc::Rc;

use tabroost_page::snapshot::{Flags, Item};
use tabroost_page::tab::{Page, Tab};

/// A page with more lines than this has content of its own, beside which a login box is no wall.
const SHORT_PAGE: usize = 60;
/// On a page with more lines than this, "sign in to" is as likely an offer as a demand.
const FEW_LINES: usize = 15;
const CHALLENGE_ADDRESSES: [&str; 7] = [
    "/recaptcha/",
    "hcaptcha.com/",
    "challenges.cloudflare.com/",
    "arkoselabs.com/",
    "geetest.com/",
    "captcha-delivery.com/",
    "/captcha",
];
const CHALLENGE_WORDS: [&str; 5] =
    ["verify you are human", "verify that you are human", "not a robot", "are you a robot", "solve the captcha"];
const LOGIN_WORDS: [&str; 11] = [
    "log in",
    "login",
    "sign in",
    "signin",
    "log on",
    "anmelden",
    "connexion",
    "se connecter",
    "iniciar sesión",
    "entrar",
    "accedi",
];
const LOGIN_PATHS: [&str; 10] =
    ["login", "log-in", "log_in", "signin", "sign-in", "sign_in", "logon", "sso", "authorize", "auth"];
const LOGIN_PHRASES: [&str; 8] = [
    "please log in",
    "please sign in",
    "log in to",
    "sign in to",
    "session has expired",
    "session expired",
    "been logged out",
    "been signed out",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoginWall {
    Login,
    Captcha,
    /// Chrome's own dialog, for HTTP authentication.
    HttpLogin,
}

impl LoginWall {
    pub fn note(self) -> &'static str {
        match self {
            Self::Login => "This is a login wall. If you have no credentials, ask the person with request_handover.",
            Self::HttpLogin => {
                "Chrome's prompt asks for a user name and password. Use browser_http_login, or request_handover."
            }
            Self::Captcha => "The page shows a CAPTCHA. Do not solve it: ask the person with request_handover.",
        }
    }
}

fn says(text: &str, phrases: &[&str]) -> bool {
    let text = text.to_lowercase();
    phrases.iter().any(|phrase| text.contains(phrase))
}

pub fn is_login_address(url: &str) -> bool {
    let place = url.split(['?', '#']).next().unwrap_or_default().to_lowercase();
    place.split(['/', '.']).any(|part| LOGIN_PATHS.contains(&part))
}

/// Every sign that some items ask for a login or hold a CAPTCHA. How many of them make a wall depends on who asks: an
/// agent is told of a certain one, while a monitor or a crawl also knows what it expected to see.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LoginSigns {
    pub has_password_field: bool,
    /// A short page with one empty password field, and a button or a heading that speaks of logging in.
    pub has_login_form: bool,
    /// A very short page that asks for a login in words.
    pub asks_to_log_in: bool,
    pub has_captcha: bool,
}

impl LoginSigns {
    pub fn of(items: &[Rc<Item>]) -> Self {
        survey(items, &|_| None).0
    }
}

type FrameUrl<'a> = &'a dyn Fn(&Item) -> Option<String>;

/// The signs, and the dialogs among the items. `frame_url` gives the address of an iframe's item.
fn survey<'a>(items: &'a [Rc<Item>], frame_url: FrameUrl) -> (LoginSigns, Vec<&'a Rc<Item>>) {
    let (mut signs, mut first, mut dialogs, mut lines) = (LoginSigns::default(), Vec::new(), Vec::new(), 0);
    for top in items {
        top.walk(&mut |item, above| {
            first.extend((first.len() <= SHORT_PAGE).then_some(item));
            dialogs.extend(item.role.ends_with("dialog").then_some(item));
            let starts_line = || item.is_record() || !item.words().is_empty() || !item.value.is_empty();
            lines += usize::from(lines <= FEW_LINES && starts_line() && !above.iter().any(|it| it.is_record()));
            signs.has_password_field |= item.is_password();
            signs.has_captcha |= match item.role.as_str() {
                // An invisible one only scores the visitor.
                "iframe" => match frame_url(item) {
                    Some(url) if url.contains("size=invisible") => false,
                    url => url.is_some_and(|url| says(&url, &CHALLENGE_ADDRESSES)) || says(&item.name, &["captcha"]),
                },
                "textbox" | "checkbox" => says(&item.name, &["captcha", "not a robot"]),
                _ => false,
            };
        });
    }
    if first.len() <= SHORT_PAGE {
        let any_says = |phrases: &[&str]| first.iter().any(|item| says(item.words(), phrases));
        signs.has_captcha |= any_says(&CHALLENGE_WORDS);
        signs.asks_to_log_in = lines <= FEW_LINES && any_says(&LOGIN_PHRASES);
        // Two password fields set a new one.
        let mut passwords = first.iter().filter(|item| item.is_password());
        let awaits_password =
            passwords.next().is_some_and(|field| !field.flags.has(Flags::FILLED)) && passwords.next().is_none();
        let offers =
            |item: &&Rc<Item>| matches!(item.role.as_str(), "button" | "heading") && says(&item.name, &LOGIN_WORDS);
        signs.has_login_form = awaits_password && first.iter().any(offers);
    }
    (signs, dialogs)
}

fn among(items: &[Rc<Item>], frame_url: FrameUrl) -> Option<LoginWall> {
    match survey(items, frame_url) {
        (signs, _) if signs.has_captcha => Some(LoginWall::Captcha),
        (signs, _) if signs.has_login_form => Some(LoginWall::Login),
        (_, dialogs) => dialogs.iter().find_map(|dialog| among(&dialog.children, &|_| None)),
    }
}

/// `items` are the page's, or some of them.
pub fn on_page(tab: &Tab, page: &Page, items: &[Rc<Item>]) -> Option<LoginWall> {
    if tab.asks_for_http_login() {
        return Some(LoginWall::HttpLogin);
    }
    among(items, &|item| {
        let (state, outer) = (tab.state(), page.document_of(item.key)?);
        let mut frames = state.frames.children_of(&outer.frame);
        let frame = frames.find(|frame| outer.mirror.borrow().owner_of(&frame.id) == Some(item.key.node))?;
        Some(frame.unreachable.clone().unwrap_or_else(|| frame.url.clone()))
    })
}
