//! The proxy for an address: by the usual variables, else by the settings of Windows or macOS.

use std::net::IpAddr;

use base64::prelude::{BASE64_STANDARD, Engine};
use hyper_util::client::proxy::matcher::Matcher;
use ureq::http::Uri;
use ureq::{Proxy, ProxyProtocol};

pub const VARIABLES: [&str; 4] = ["HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY", "NO_PROXY"];

pub fn is_loopback(host: &str) -> bool {
    let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
    host == "localhost" || host.ends_with(".localhost") || address.is_ok_and(|address| address.is_loopback())
}

pub fn of(url: &str) -> Option<Proxy> {
    chosen(&Matcher::from_system(), url)
}

/// A proxy cannot reach this machine's loopback.
fn chosen(rules: &Matcher, url: &str) -> Option<Proxy> {
    let url = url.parse::<Uri>().ok().filter(|url| !url.host().is_some_and(is_loopback))?;
    let rule = rules.intercept(&url)?;
    let protocol = ProxyProtocol::try_from(rule.uri().scheme_str()?).ok()?;
    let mut proxy = Proxy::builder(protocol).host(rule.uri().host()?);
    if let Some(port) = rule.uri().port_u16() {
        proxy = proxy.port(port);
    }
    let login =
        rule.basic_auth().and_then(|header| BASE64_STANDARD.decode(header.as_bytes().strip_prefix(b"Basic ")?).ok());
    if let Some((user, password)) =
        login.and_then(|login| String::from_utf8(login).ok()).as_deref().and_then(|it| it.split_once(':'))
    {
        proxy = proxy.username(user).password(password);
    }
    proxy.build().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_scheme_has_its_own_and_loopback_has_none() {
        let rules =
            Matcher::builder().http("plain.corp:80").https("http://ada:p%40ss@secure.corp:3128").no(".intra").build();
        let host = |url| chosen(&rules, url).map(|proxy| proxy.host().to_owned());
        assert_eq!(host("http://a.test/").unwrap(), "plain.corp");
        for direct in ["http://localhost:8080/v1", "https://127.0.0.1/", "http://[::1]:1/", "https://wiki.intra/"] {
            assert_eq!(host(direct), None, "{direct}");
        }
        let proxy = chosen(&rules, "https://a.test/").unwrap();
        assert_eq!((proxy.host(), proxy.port(), proxy.password()), ("secure.corp", 3128, Some("p@ss")));
    }
}
