//! An alert, or a digest of several, in each service's own form and within its limit. A page's words stay text there:
//! they format nothing, and mention nobody.

use serde_json::{Value, json};
use tabroost_base::text::{collapse, counted, in_markup, shorten};
use tabroost_protocol::commands::alerts::ChannelKind;

const TITLE_CHARS: usize = 250;
/// How much of an alert's details is tried, alone and in a digest.
const ALONE: [usize; 6] = [8000, 3500, 1500, 700, 300, 80];
const IN_DIGEST: [usize; 1] = [300];
const MOST_IN_DIGEST: usize = 100;

/// One alert, as a person reads it.
#[derive(Clone, Debug, Default)]
pub struct Notice {
    pub title: String,
    pub details: String,
    pub link: Option<String>,
    /// What a program gets.
    pub fields: Value,
}

impl Notice {
    fn cut(&self, chars: usize) -> Self {
        let title = shorten(&collapse(&self.title), TITLE_CHARS);
        Self { title, details: shorten(&self.details, chars), link: self.link.clone(), fields: Value::Null }
    }

    fn lines(&self) -> impl Iterator<Item = &str> {
        [self.title.as_str(), &self.details].into_iter().chain(self.link.as_deref()).filter(|part| !part.is_empty())
    }
}

fn heading(notices: &[Notice]) -> String {
    match notices {
        [one] => one.title.clone(),
        all => format!("{} from tabroost", counted(all.len(), "alert")),
    }
}

fn plain(notices: &[Notice]) -> String {
    notices.iter().map(|notice| notice.lines().collect::<Vec<_>>().join("\n")).collect::<Vec<_>>().join("\n\n")
}

/// Telegram makes a mention of `@name` even in plain text, unless a joiner follows the sign.
fn telegram(notices: &[Notice]) -> String {
    let tame = |text: &str| text.replace('@', "@\u{2060}");
    let tamed =
        |notice: &Notice| Notice { title: tame(&notice.title), details: tame(&notice.details), ..notice.clone() };
    plain(&notices.iter().map(tamed).collect::<Vec<_>>())
}

fn discord(notice: &Notice) -> String {
    let escaped = |c: char| "\\*_~`|>#[]()<".contains(c).then_some('\\').into_iter().chain([c]);
    let mut text = format!("**{}**", notice.title.chars().flat_map(escaped).collect::<String>());
    if !notice.details.is_empty() {
        text += &format!("\n```diff\n{}\n```", notice.details.replace('`', "ˋ"));
    }
    notice.link.iter().for_each(|link| text += &format!("\n<{link}>"));
    text
}

/// A text run is the one part of an Adaptive Card that is not read as Markdown.
fn teams(notice: &Notice) -> Vec<Value> {
    let block = |run: Value, spacing| json!({ "type": "RichTextBlock", "spacing": spacing, "inlines": [run] });
    let title = block(json!({ "type": "TextRun", "text": notice.title, "weight": "Bolder" }), "Medium");
    let details = notice.details.lines().map(|line| block(json!({ "type": "TextRun", "text": line }), "None"));
    let link = notice.link.iter().map(|url| {
        block(json!({ "type": "TextRun", "text": "Open the page", "selectAction": { "type": "Action.OpenUrl", "url": url } }), "Small")
    });
    [title].into_iter().chain(details).chain(link).collect()
}

/// The body, without whom it is for. `None` if it is over the service's limit.
fn rendered(kind: ChannelKind, notices: &[Notice]) -> Option<Value> {
    let within = |text: String, most: usize| Some(text).filter(|text| text.encode_utf16().count() <= most);
    let in_bytes = |body: Value, most: usize| Some(body).filter(|body| body.to_string().len() <= most);
    match kind {
        ChannelKind::Email | ChannelKind::Webhook => {
            Some(json!({ "subject": heading(notices), "text": plain(notices) }))
        }
        ChannelKind::Telegram => {
            Some(json!({ "text": within(telegram(notices), 4096)?, "link_preview_options": { "is_disabled": true } }))
        }
        ChannelKind::Slack => {
            let text = within(in_markup(&plain(notices)), 4000)?;
            Some(json!({ "text": text, "mrkdwn": false, "unfurl_links": false, "unfurl_media": false }))
        }
        ChannelKind::Discord => {
            let content = within(notices.iter().map(discord).collect::<Vec<_>>().join("\n"), 2000)?;
            Some(json!({ "content": content, "allowed_mentions": { "parse": [] } }))
        }
        // Above 4,096 bytes, ntfy makes a message an attachment.
        ChannelKind::Ntfy => match notices {
            [one] => {
                let message = plain(&[Notice { title: String::new(), ..one.clone() }]);
                let mut body =
                    json!({ "title": one.title, "message": if message.is_empty() { &one.title } else { &message } });
                one.link.iter().for_each(|link| body["click"] = link.as_str().into());
                in_bytes(body, 4000)
            }
            all => in_bytes(json!({ "title": heading(all), "message": plain(all) }), 4000),
        },
        // Teams takes 28 KB, of which it uses some itself.
        ChannelKind::Teams => {
            let body: Vec<_> = notices.iter().flat_map(teams).collect();
            let card =
                json!({ "type": "AdaptiveCard", "version": "1.4", "body": body, "msteams": { "width": "Full" } });
            let attachment = json!({ "contentType": "application/vnd.microsoft.card.adaptive", "contentUrl": null, "content": card });
            in_bytes(json!({ "type": "message", "attachments": [attachment] }), 20_000)
        }
    }
}

/// One message with as many of the first notices as fit, and how many that is: at least one.
pub fn compose(kind: ChannelKind, notices: &[Notice]) -> (Value, usize) {
    let first = &notices[0];
    if kind == ChannelKind::Webhook {
        return (first.fields.clone(), 1);
    }
    let fit = |count: usize| {
        let cut = |chars: &usize| notices[..count].iter().map(|notice| notice.cut(*chars)).collect::<Vec<_>>();
        let tries = if count == 1 { &ALONE[..] } else { &IN_DIGEST };
        tries.iter().find_map(|chars| rendered(kind, &cut(chars))).map(|body| (body, count))
    };
    let without_link = || (rendered(kind, &[Notice { link: None, ..first.cut(80) }]).unwrap_or_default(), 1);
    (1..=notices.len().min(MOST_IN_DIGEST)).map_while(fit).last().unwrap_or_else(without_link)
}
