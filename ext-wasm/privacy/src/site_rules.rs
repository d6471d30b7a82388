//! All the site rules that hold for one caller, and what they make of an address.

use serde::{Deserialize, Serialize};
use tabroost_protocol::sites::{Pattern, Site, SiteRules, is_listed, is_restricted};
use tabroost_protocol::{Code, Problem};
use url::Url;

/// From the least strict to the strictest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    Full,
    ReadOnly,
    /// The person has to be asked first.
    Unapproved,
    /// There is an `allow` list, and it is not on it.
    Unlisted,
    Denied,
}

/// When a tab is kept from going to a closed site. The person's own browsing is not.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Enforcement {
    #[default]
    DuringCalls,
    Always,
    Never,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct EffectiveRules {
    /// None is empty. The strictest wins.
    pub rules: Vec<SiteRules>,
    /// The origins that the person has approved.
    pub approved: Vec<String>,
    /// The folders whose files may be opened.
    pub file_folders: Vec<String>,
    pub holds: Enforcement,
}

/// The address of the site that `url` belongs to, if it belongs to one.
fn site_url(url: &str) -> Option<Url> {
    let inner = ["blob:", "filesystem:", "view-source:"].iter().find_map(|wrapper| url.strip_prefix(wrapper));
    Url::parse(inner.unwrap_or(url)).ok().filter(|url| matches!(url.scheme(), "http" | "https" | "file"))
}

pub fn origin_of(url: &str) -> Option<String> {
    site_url(url)
        .map(|url| if url.scheme() == "file" { "file:".to_owned() } else { url.origin().ascii_serialization() })
}

impl Access {
    pub fn may_read(self) -> bool {
        self <= Self::ReadOnly
    }

    /// Names only the origin, as the rest of an address can tell what the rule is there to hide.
    pub fn refusal(self, url: &str) -> Problem {
        let origin = origin_of(url).unwrap_or_else(|| "This page".to_owned());
        let (code, cause) = match self {
            _ if origin == "file:" => (
                Code::RestrictedPage,
                "pages are off, except in the policy's `files.folders` with `files.urls` on. Use an http(s) address.",
            ),
            Self::Full | Self::ReadOnly => {
                (Code::PolicyDenied, "is read-only under the site rules. Only the person can change them.")
            }
            Self::Unapproved => {
                (Code::PolicyDenied, "needs the person's approval. Open it with browser_navigate to ask.")
            }
            Self::Unlisted => {
                (Code::PolicyDenied, "is not among the sites that the rules allow. Only the person can change them.")
            }
            Self::Denied => (Code::PolicyDenied, "is denied by the site rules. Only the person can change them."),
        };
        Problem::new(code, format!("{origin} {cause}")).with("origin", origin)
    }
}

impl EffectiveRules {
    pub fn access(&self, url: &str) -> Access {
        if self.rules.is_empty() && !url.contains("file:") {
            return Access::Full;
        }
        let Some(url) = site_url(url) else { return Access::Full };
        if url.scheme() == "file" {
            return if self.opens(&url) { Access::Full } else { Access::Denied };
        }
        let (host, port) = (url.host_str().unwrap_or_default(), url.port_or_known_default().unwrap_or_default());
        let site = Site { scheme: url.scheme(), host, port };
        let has = |list: &[String]| is_restricted(list, site);
        let judge = |rules: &SiteRules| match () {
            () if has(&rules.deny) => Access::Denied,
            () if !rules.allow.is_empty() && !is_listed(&rules.allow, site) => Access::Unlisted,
            () if has(&rules.ask) && !self.approved.contains(&url.origin().ascii_serialization()) => Access::Unapproved,
            () if has(&rules.read_only) => Access::ReadOnly,
            () => Access::Full,
        };
        self.rules.iter().map(judge).max().unwrap_or(Access::Full)
    }

    fn opens(&self, file: &Url) -> bool {
        let is_inside = |folder: &String| {
            let mut base = file.clone();
            base.set_path(&folder.replace('\\', "/").replace('%', "%25"));
            let rest = file.path().strip_prefix(base.path().trim_end_matches('/')).map(str::to_ascii_lowercase);
            let is_plain = |rest: &str| !["/.", "/%2e", "%2f", "%5c"].iter().any(|step| rest.contains(step));
            rest.is_some_and(|rest| rest.starts_with('/') && is_plain(&rest))
        };
        file.host().is_none() && self.file_folders.iter().any(is_inside)
    }

    fn denied(&self) -> impl Iterator<Item = Pattern> {
        self.rules
            .iter()
            .flat_map(|rules| &rules.deny)
            .flat_map(|entry| Pattern::parse(entry))
            .map(Pattern::with_subdomains)
    }

    /// Globs that every address of a denied site fits, and perhaps others.
    pub fn denied_globs(&self) -> impl Iterator<Item = String> {
        self.denied().map(|pattern| format!("*{}*", pattern.host.trim_start_matches("*.")))
    }

    pub fn denied_sockets(&self) -> impl Iterator<Item = String> {
        self.denied().flat_map(|pattern| pattern.sockets())
    }
}
