//! What only the person can get past: a login wall or a CAPTCHA.

use std::rc::Rc;

use tabroost_page::snapshot::{Flags, Item};
use tabroost_page::tab::{Page, Tab};

/// A page with more lines than this has content of its own, beside which a login box is no wall.
const SHORT_PAGE: usize = 60;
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoginWall {
    Login,
    Captcha,
}

impl LoginWall {
    pub fn note(self) -> &'static str {
        match self {
            Self::Login => "This is a login wall. If you have no credentials, ask the person with request_handover.",
            Self::Captcha => "The page shows a CAPTCHA. Do not solve it: ask the person with request_handover.",
        }
    }
}

fn says(text: &str, phrases: &[&str]) -> bool {
    let text = text.to_lowercase();
    phrases.iter().any(|phrase| text.contains(phrase))
}

/// `frame_url` gives the address of an iframe's item.
pub fn among(items: &[Rc<Item>], frame_url: impl Fn(&Item) -> Option<String>) -> Option<LoginWall> {
    let (mut all, mut dialogs, mut has_challenge) = (Vec::new(), Vec::new(), false);
    for top in items {
        top.walk(&mut |item, _| {
            all.extend((all.len() <= SHORT_PAGE).then_some(item));
            dialogs.extend(item.role.ends_with("dialog").then_some(item));
            has_challenge |= match item.role.as_str() {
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
    let is_short = all.len() <= SHORT_PAGE;
    if has_challenge || (is_short && all.iter().any(|item| says(item.words(), &CHALLENGE_WORDS))) {
        return Some(LoginWall::Captcha);
    }
    // Two password fields set a new one.
    let mut passwords = all.iter().filter(|item| item.is_password());
    let awaits_password =
        passwords.next().is_some_and(|field| !field.flags.has(Flags::FILLED)) && passwords.next().is_none();
    let asks = |item: &&Rc<Item>| matches!(item.role.as_str(), "button" | "heading") && says(&item.name, &LOGIN_WORDS);
    if is_short && awaits_password && all.iter().any(asks) {
        return Some(LoginWall::Login);
    }
    dialogs.iter().find_map(|dialog| among_plain(&dialog.children))
}

/// Not generic, so that `among` can recurse through it without instantiating itself for ever.
fn among_plain(items: &[Rc<Item>]) -> Option<LoginWall> {
    among(items, (|_| None) as fn(&Item) -> Option<String>)
}

/// `items` are the page's, or some of them.
pub fn on_page(tab: &Tab, page: &Page, items: &[Rc<Item>]) -> Option<LoginWall> {
    among(items, |item| {
        let (state, outer) = (tab.state(), page.document_of(item.key)?);
        let mut frames = state.frames.children_of(&outer.frame);
        let frame = frames.find(|frame| outer.mirror.borrow().owner_of(&frame.id) == Some(item.key.node))?;
        Some(frame.unreachable.clone().unwrap_or_else(|| frame.url.clone()))
    })
}
