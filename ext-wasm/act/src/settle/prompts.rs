//! What to say of Chrome's own prompts, and of what an action copied.

use tabroost_base::text::{counted, escaped, quoted, shorten};
use tabroost_call::context::TabCx;
use tabroost_page::scripts::{Copied, Prompt};
use tabroost_privacy::redact::{self, REDACTED};

const SHOWN_CHARS: usize = 300;

pub(super) fn describe(prompt: &Prompt) -> String {
    match prompt {
        Prompt::Print => "the page's print dialog was dismissed: use print_to_pdf for a copy".to_owned(),
        Prompt::Permission { name } => format!(
            "Chrome's prompt for the {} permission was dismissed: the person can allow it in the site's settings",
            quoted(name, 30)
        ),
        Prompt::App { url } => format!("the prompt to open another app was dismissed: {}", escaped(&shorten(url, 200))),
    }
}

/// For a prompt that a redirect or a frame raised, which no script could hold back.
pub(super) fn describe_open(url: &str) -> String {
    format!("Chrome may show a prompt to open another app, which a reload dismisses: {}", escaped(&shorten(url, 200)))
}

/// Keeps the text for `get_clipboard`, and says what it is.
pub(super) fn note_copy(cx: &TabCx, Copied { text, around }: &Copied) -> String {
    let mut text = cx.vault().masked(text).into_owned();
    if cx.settings().redact_secrets {
        if redact::is_secret_by_caption(around, &text) {
            text = REDACTED.to_owned();
        }
        cx.vault().redact(&mut text);
    }
    let length = text.chars().count();
    let rest = (length > SHOWN_CHARS).then(|| format!(" ({}: see get_clipboard)", counted(length, "character")));
    let news = format!("copied {}{}", quoted(&text, SHOWN_CHARS), rest.unwrap_or_default());
    cx.view.copied.replace(Some(text));
    news
}
