//! One-time codes (RFC 6238), from a stored secret that is an `otpauth://` address.

use tabroost_protocol::secrets::CODE_KEY;
use totp_rs::Totp;
use url::Url;

pub struct Codes(Totp);

/// The key as it stands in the address. Whoever has it can make the codes.
pub(super) fn key_in(value: &str) -> Option<String> {
    let url = Url::parse(value).ok().filter(|_| value.starts_with(CODE_KEY))?;
    url.query_pairs().find(|(name, _)| name == "secret").map(|(_, key)| key.into_owned())
}

impl Codes {
    /// `None` if the address is no TOTP's. Sites spell a key in lower case, with spaces or with padding.
    pub fn of(value: &str) -> Option<Self> {
        let given = Url::parse(value).ok().filter(|url| url.host_str() == Some("totp"))?;
        let key = key_in(value)?.to_uppercase().replace([' ', '-', '='], "");
        let mut plain = Url::parse("otpauth://totp/key").ok()?;
        let settings = given.query_pairs().filter(|(name, _)| ["algorithm", "digits", "period"].contains(&&**name));
        plain
            .query_pairs_mut()
            .append_pair("secret", &key)
            .extend_pairs(settings.map(|(name, it)| (name, it.to_uppercase())));
        let totp = Totp::from_url_unchecked(plain).ok()?;
        (!key.is_empty() && totp.step() > 0 && (6..=8).contains(&totp.digits())).then_some(Self(totp))
    }

    /// `now` is in epoch milliseconds.
    pub fn at(&self, now: f64) -> String {
        self.0.generate((now / 1000.0) as u64).to_string()
    }

    /// For how many more milliseconds the code of `now` holds.
    pub fn time_left(&self, now: f64) -> f64 {
        let period = self.0.step() as f64 * 1000.0;
        period - now % period
    }
}
