//! robots.txt by RFC 9309.

use serde::Serialize;
use tabroost_base::text::matches_glob;

/// The RFC asks that at least 500 KiB be read.
pub const MOST_BYTES: usize = 512 << 10;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Rule {
    pub allow: bool,
    pub path: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Group {
    pub user_agents: Vec<String>,
    pub rules: Vec<Rule>,
    /// Seconds. No part of the RFC, but common.
    pub crawl_delay: Option<f64>,
}

#[derive(Debug, Default)]
pub struct Robots {
    pub groups: Vec<Group>,
    pub sitemaps: Vec<String>,
}

/// `Googlebot/2.1` is `googlebot`.
fn token(agent: &str) -> String {
    let name: String = agent.chars().take_while(|c| c.is_ascii_alphanumeric() || "_-".contains(*c)).collect();
    if agent.starts_with('*') { "*".to_owned() } else { name.to_lowercase() }
}

impl Robots {
    pub fn parse(text: &str) -> Self {
        let (mut robots, mut takes_agents) = (Self::default(), false);
        for line in text.trim_start_matches('\u{feff}').split(['\n', '\r']) {
            let Some((key, value)) = line.split('#').next().unwrap_or_default().split_once(':') else { continue };
            let (key, value) = (key.trim().to_lowercase(), value.trim());
            if key == "user-agent" && !std::mem::replace(&mut takes_agents, true) {
                robots.groups.push(Group::default());
            }
            match (key.as_str(), robots.groups.last_mut()) {
                ("sitemap", _) if !value.is_empty() => robots.sitemaps.push(value.to_owned()),
                ("user-agent", Some(group)) => group.user_agents.push(token(value)),
                ("allow" | "disallow", Some(group)) => {
                    takes_agents = false;
                    group
                        .rules
                        .extend((!value.is_empty()).then(|| Rule { allow: key == "allow", path: value.to_owned() }));
                }
                ("crawl-delay", Some(group)) => {
                    group.crawl_delay = value.parse().ok().filter(|delay: &f64| delay.is_finite() && *delay >= 0.0);
                }
                _ => {}
            }
        }
        robots
    }

    /// All groups that name the agent as one, else all that name `*`.
    pub fn group_for(&self, agent: &str) -> Group {
        let named = |name: &String| self.groups.iter().filter(|it| it.user_agents.contains(name)).collect::<Vec<_>>();
        let name = [token(agent), "*".to_owned()].into_iter().find(|name| !named(name).is_empty());
        let groups = name.as_ref().map(named).unwrap_or_default();
        Group {
            user_agents: name.into_iter().collect(),
            rules: groups.iter().flat_map(|group| group.rules.clone()).collect(),
            crawl_delay: groups.iter().filter_map(|group| group.crawl_delay).reduce(f64::max),
        }
    }
}

/// One spelling for each path: unreserved characters plain, and `escaped` ones and all beyond ASCII percent-encoded.
fn normalised(path: &str, escaped: &[u8]) -> String {
    let (mut text, bytes, mut at) = (String::new(), path.as_bytes(), 0);
    while let Some(&byte) = bytes.get(at) {
        let digits = path.get(at + 1..at + 3).filter(|digits| byte == b'%' && !digits.starts_with('+'));
        let decoded = digits.and_then(|digits| u8::from_str_radix(digits, 16).ok());
        let is_plain = match decoded {
            Some(byte) => byte.is_ascii_alphanumeric() || b"-._~".contains(&byte),
            None => byte.is_ascii_graphic() && !escaped.contains(&byte),
        };
        let byte = decoded.unwrap_or(byte);
        if is_plain {
            text.push(byte.into())
        } else {
            text += &format!("%{byte:02X}")
        }
        at += if decoded.is_some() { 3 } else { 1 };
    }
    text
}

impl Group {
    /// The rule that decides on a path with its query: the longest that matches, and of two as long the allowing one.
    pub fn rule_for(&self, path: &str) -> Option<&Rule> {
        let spelt = normalised(path, b"*$");
        let weigh = |rule: &Rule| {
            let start = rule.path.strip_suffix('$');
            let pattern = normalised(start.unwrap_or(&rule.path), b"$");
            let length = pattern.len() + usize::from(start.is_some());
            matches_glob(&(pattern + if start.is_some() { "" } else { "*" }), &spelt).then_some((length, rule.allow))
        };
        let matching = self.rules.iter().filter_map(|rule| Some((weigh(rule)?, rule)));
        matching.max_by_key(|(weight, _)| *weight).map(|(_, rule)| rule).filter(|_| path != "/robots.txt")
    }

    pub fn allows(&self, url: &url::Url) -> bool {
        self.rule_for(path_of(url)).is_none_or(|rule| rule.allow)
    }
}

/// With its query.
pub fn path_of(url: &url::Url) -> &str {
    &url[url::Position::BeforePath..url::Position::AfterQuery]
}
