//! Site rules: where an agent may go, and where it may act.

use serde::{Deserialize, Serialize};

const MOST_ENTRIES: usize = 1000;

/// Each list only takes away, so a site has to pass them all.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct SiteRules {
    /// Unless it is empty, every other site is denied.
    pub allow: Vec<String>,
    pub deny: Vec<String>,
    pub read_only: Vec<String>,
    pub ask: Vec<String>,
}

/// An origin, as a URL parser gives it.
#[derive(Clone, Copy, Debug)]
pub struct Site<'a> {
    pub scheme: &'a str,
    pub host: &'a str,
    pub port: u16,
}

/// `[scheme://]host[:port]`, in lower case.
pub struct Pattern {
    scheme: Option<String>,
    pub host: String,
    port: Option<String>,
}

/// Whether `text` is `pattern`, in which `*` stands for anything.
pub fn matches_glob(pattern: &str, text: &str) -> bool {
    let mut parts = pattern.split('*');
    let Some(mut rest) = text.strip_prefix(parts.next().unwrap_or_default()) else { return false };
    let Some(last) = parts.next_back() else { return rest.is_empty() };
    parts.all(|part| rest.split_once(part).map(|(_, after)| rest = after).is_some()) && rest.ends_with(last)
}

impl Pattern {
    /// The error continues a sentence about the entry. One that could never match must not pass as a rule.
    pub fn parse(entry: &str) -> Result<Self, &'static str> {
        let entry = entry.trim().to_ascii_lowercase();
        let (scheme, rest) = entry.split_once("://").map_or((None, &*entry), |(scheme, rest)| (Some(scheme), rest));
        let rest = rest.strip_suffix("/*").or(rest.strip_suffix('/')).unwrap_or(rest);
        let (host, port) = match rest.rsplit_once(':').filter(|_| !rest.ends_with(']')) {
            Some((host, port)) => (host, Some(port)),
            None => (rest, None),
        };
        let host = host.trim_end_matches('.');
        let is_of = |text: &str, others: &str| text.chars().all(|c| c.is_ascii_alphanumeric() || others.contains(c));
        let is_host = match host.strip_prefix('[').and_then(|host| host.strip_suffix(']')) {
            Some(address) => is_of(address, ":*"),
            None => !host.is_empty() && !host.starts_with('.') && is_of(host, ".-_*"),
        };
        match () {
            () if !matches!(scheme, None | Some("http" | "https" | "*")) => Err("is not an http or https origin"),
            () if rest.contains(['/', '?', '#']) => Err("has a path, and a rule is for a whole site"),
            () if !host.is_ascii() => Err("must be written in its xn-- form"),
            () if !is_host || port.is_some_and(|port| port != "*" && port.parse::<u16>().is_err()) => {
                Err("is no host or origin, such as example.com, *.example.com or https://example.com:8443")
            }
            () => Ok(Self { scheme: scheme.map(str::to_owned), host: host.to_owned(), port: port.map(str::to_owned) }),
        }
    }

    /// A host stands for all its schemes and ports, and `*.example.com` for `example.com` too.
    pub fn covers(&self, Site { scheme, host, port }: Site) -> bool {
        let host = host.trim_end_matches('.');
        self.only_port().is_none_or(|own| own == port)
            && self.has_scheme(scheme)
            && self.hosts().any(|own| matches_glob(own, host))
    }

    /// As an entry of a list that restricts.
    pub fn with_subdomains(mut self) -> Self {
        let is_address =
            self.host.starts_with('[') || self.host.chars().all(|c| c.is_ascii_digit() || ".*".contains(c));
        if !is_address && !self.host.starts_with('*') {
            self.host.insert_str(0, "*.");
        }
        self
    }

    /// The domain that all its hosts are in, if there is one.
    pub fn domain(&self) -> Option<String> {
        let fixed = self.host.rsplit_once('*').map_or(Some(&*self.host), |(_, rest)| Some(rest.split_once('.')?.1));
        fixed.map(str::to_owned)
    }

    /// Whether it is all of a domain, with any scheme and port.
    pub fn is_whole_domain(&self) -> bool {
        let is_plain = self.domain().is_some_and(|domain| self.hosts().any(|host| host == domain));
        is_plain && self.only_port().is_none() && self.has_scheme("http") && self.has_scheme("https")
    }

    /// Fits the addresses that it covers. It has no look-ahead, which Chrome's request rules lack.
    pub fn regex(&self) -> String {
        let escaped =
            |host: &str| host.replace('.', "\\.").replace('[', "\\[").replace(']', "\\]").replace('*', "[^/@]*");
        let host = self
            .host
            .strip_prefix("*.")
            .map_or_else(|| escaped(&self.host), |rest| format!("([^/@]*\\.)?{}", escaped(rest)));
        let for_scheme = |(scheme, usual_port): (&str, u16)| {
            let port = match self.only_port() {
                None => "(:\\d+)?".to_owned(),
                Some(port) if port == usual_port => String::new(),
                Some(port) => format!(":{port}"),
            };
            self.has_scheme(scheme).then(|| (scheme.to_owned(), port))
        };
        let whole = |(scheme, port): (String, String)| format!("^{scheme}://([^/]*@)?{host}\\.?{port}/");
        match [("http", 80), ("https", 443)].map(for_scheme) {
            [Some((_, port)), Some((_, other))] if port == other => whole(("https?".to_owned(), port)),
            schemes => schemes.into_iter().flatten().map(whole).collect::<Vec<_>>().join("|"),
        }
    }

    /// The WebSockets of the sites that it covers, in the syntax of `URLPattern`. That cannot match part of an IP address.
    pub fn sockets(&self) -> Vec<String> {
        let mut patterns = Vec::new();
        for (scheme, socket_scheme, usual_port) in [("http", "ws", 80), ("https", "wss", 443)] {
            let port = match self.only_port() {
                None => ":*".to_owned(),
                Some(port) if port == usual_port => String::new(),
                Some(port) => format!(":{port}"),
            };
            for host in self.hosts().filter(|_| self.has_scheme(scheme)) {
                let host = if host.starts_with('[') { host.replace(':', "\\:") } else { format!("{host}{{.}}?") };
                patterns.push(format!("{socket_scheme}://{host}{port}/*"));
            }
        }
        patterns
    }

    fn hosts(&self) -> impl Iterator<Item = &str> {
        std::iter::once(self.host.as_str()).chain(self.host.strip_prefix("*."))
    }

    fn has_scheme(&self, scheme: &str) -> bool {
        self.scheme.as_deref().is_none_or(|own| matches_glob(own, scheme))
    }

    fn only_port(&self) -> Option<u16> {
        match (self.port.as_deref(), self.scheme.as_deref()) {
            (Some(own), _) => own.parse().ok(),
            (None, Some("http")) if self.host != "*" => Some(80),
            (None, Some("https")) if self.host != "*" => Some(443),
            (None, _) => None,
        }
    }
}

pub fn is_listed(list: &[String], site: Site) -> bool {
    list.iter().any(|entry| Pattern::parse(entry).is_ok_and(|pattern| pattern.covers(site)))
}

/// As [`is_listed`], for a list that restricts: `example.com` there stands for `www.example.com` too.
pub fn is_restricted(list: &[String], site: Site) -> bool {
    list.iter().any(|entry| Pattern::parse(entry).is_ok_and(|pattern| pattern.with_subdomains().covers(site)))
}

impl SiteRules {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// The error continues a sentence about what holds the rules.
    pub fn check(&self) -> Result<(), String> {
        let lists = [("allow", &self.allow), ("deny", &self.deny), ("readOnly", &self.read_only), ("ask", &self.ask)];
        for (name, list) in lists {
            if list.len() > MOST_ENTRIES {
                return Err(format!("has over {MOST_ENTRIES} sites under `{name}`"));
            }
            for entry in list {
                Pattern::parse(entry)
                    .map_err(|fault| format!("has the site {entry:?} under `{name}`, which {fault}"))?;
            }
        }
        Ok(())
    }
}
