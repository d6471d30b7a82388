//! What a name says about the value under it. Only its last words count: `authToken` is a token, `tokenCount` a count.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Secrecy {
    /// Secret whatever it holds.
    Password,
    /// A header such as `Cookie`, whose value may hold spaces.
    Header,
    /// Secret unless it is short or reads as prose.
    Token,
    /// A name with everyday meanings too, such as `session`: secret if the value looks made by a machine.
    Possible,
    /// Secret if it is 13 to 19 digits.
    Card,
    Unknown,
    /// An id or a digest, which may look random without being secret.
    Public,
}

/// By their last word or words, run together. The first that fits decides.
const ENDINGS: &[(Secrecy, &[&str])] = &[
    (Secrecy::Public, &["pagetoken", "nexttoken", "continuationtoken", "synctoken", "publickey"]),
    (Secrecy::Password, &["password", "passwd", "passphrase", "passcode", "cvv", "cvc", "securitycode"]),
    (Secrecy::Card, &["card", "cardnumber", "cardno", "cardnum", "ccnumber", "ccnum", "creditcard", "pan"]),
    (Secrecy::Header, &["authorization", "cookie"]),
    (Secrecy::Token, &["token", "secret", "apikey", "accesskey", "privatekey", "secretkey", "authkey", "sessionkey"]),
    (Secrecy::Token, &["csrf", "xsrf", "jwt", "bearer", "otp", "phpsessid", "jsessionid", "csrfmiddlewaretoken"]),
    (Secrecy::Token, &["csrftoken", "accesstoken", "authtoken", "refreshtoken", "clientsecret", "signingkey"]),
    (Secrecy::Token, &["apitoken", "apisecret", "sessiontoken", "encryptionkey", "masterkey", "licensekey", "appkey"]),
    (Secrecy::Token, &["pwd", "passwort", "kennwort", "motdepasse", "senha", "wachtwoord"]),
    (Secrecy::Possible, &["auth", "session", "credential", "credentials", "cookies", "tokens", "secrets"]),
    (Secrecy::Public, &["id", "ids", "hash", "digest", "checksum", "etag", "integrity", "cursor", "slug", "address"]),
    (Secrecy::Public, &["uuid", "guid", "sha", "commit", "revision", "reference", "sku", "imei", "serial", "wallet"]),
    (Secrecy::Public, &["order", "invoice", "tracking", "transaction", "document", "sheet", "spreadsheet", "folder"]),
    (Secrecy::Public, &["file", "checkout", "parcel", "shipment", "ticket", "booking", "receipt", "identifier", "cid"]),
];

/// Secret as a cookie or in a query, though as JSON keys they name recordings, debugger sessions and the like.
const PARAMETERS: &[&str] = &["sessionid", "sid", "sessid", "signature", "sig", "pass"];

/// Last words that add nothing: `tokenValue` is a token, and `orderNumber` an order's.
const TAILS: &[&str] = &["value", "confirm", "confirmation", "again", "repeat", "number", "no", "nr", "v"];

const SHORTEST_VALUE: usize = 6;

impl Secrecy {
    /// For a JSON key or a label.
    pub fn of(name: &str) -> Self {
        if name.len() > 128 {
            return Self::Unknown;
        }
        let by_ending = |name: &str| {
            let fits = |(_, endings): &&(Self, &[&str])| endings.iter().any(|ending| ends_in(name, ending));
            ENDINGS.iter().find(fits).map(|(secrecy, _)| *secrecy)
        };
        let name = name.split(" (").next().unwrap_or_default();
        let without_tail = || by_ending(&name[..TAILS.iter().find_map(|tail| start_of(name, tail))?]);
        by_ending(name).or_else(without_tail).unwrap_or(Self::Unknown)
    }

    /// For the name of a cookie, a header or a query parameter.
    pub fn of_parameter(name: &str) -> Self {
        match Self::of(name) {
            Self::Unknown | Self::Public if PARAMETERS.iter().any(|ending| ends_in(name, ending)) => Self::Possible,
            secrecy => secrecy,
        }
    }

    /// Whether this value, under such a name, is a secret.
    pub fn covers(self, value: &str) -> bool {
        let is_word = || value.len() >= SHORTEST_VALUE && !value.contains(char::is_whitespace);
        match self {
            Self::Password => !value.is_empty() && !value.chars().all(|letter| matches!(letter, '•' | '*')),
            Self::Header => has_scheme(value) || value.contains('=') || Self::Possible.covers(value),
            Self::Token => has_scheme(value) || is_word() && !is_placeholder(value),
            Self::Possible => has_scheme(value) || is_word() && !is_placeholder(value) && looks_generated(value),
            Self::Card => {
                value.bytes().all(|byte| byte.is_ascii_digit() || b" -+".contains(&byte))
                    && (13..=19).contains(&value.bytes().filter(u8::is_ascii_digit).count())
            }
            Self::Unknown | Self::Public => false,
        }
    }
}

/// Whether the name's last words spell `ending`, whatever their case and separators.
fn ends_in(name: &str, ending: &str) -> bool {
    start_of(name, ending).is_some()
}

/// Where those words start.
fn start_of(name: &str, ending: &str) -> Option<usize> {
    let name = name.as_bytes();
    let mut at = name.len();
    for wanted in ending.bytes().rev() {
        while at > 0 && !name[at - 1].is_ascii_alphabetic() {
            at -= 1;
        }
        if at == 0 || name[at - 1] | 0x20 != wanted {
            return None;
        }
        at -= 1;
    }
    let starts_hump = || {
        let before_lower = name.get(at + 1).is_some_and(u8::is_ascii_lowercase);
        name[at].is_ascii_uppercase() && (name[at - 1].is_ascii_lowercase() || before_lower)
    };
    (at == 0 || !name[at - 1].is_ascii_alphabetic() || starts_hump()).then_some(at)
}

/// Such as `Bearer abc` or `Basic abc`.
fn has_scheme(value: &str) -> bool {
    value.split_once(' ').is_some_and(|(scheme, rest)| is_scheme(scheme) && !rest.is_empty() && !rest.contains(' '))
}

pub fn is_scheme(word: &str) -> bool {
    ["bearer", "basic", "token", "digest", "negotiate"].iter().any(|scheme| word.eq_ignore_ascii_case(scheme))
}

fn is_placeholder(value: &str) -> bool {
    let is_path = value.starts_with('/') && !value.contains(|letter: char| letter.is_ascii_uppercase());
    value == "undefined"
        || is_path
        || ["{{", "${", "http://", "https://", super::REDACTED].iter().any(|start| value.starts_with(start))
}

/// Not a word, a date or a small number.
fn looks_generated(value: &str) -> bool {
    let has = |class: fn(&u8) -> bool| value.as_bytes().iter().any(class);
    let parts = || value.split(['-', '_']);
    // One short part may be mixed, as in `2031-Spring-A1`.
    let mixed = || parts().filter(|part| !is_one_class(part)).map(str::len).sum::<usize>();
    let is_slug = || parts().all(|part| part.len() <= 14) && mixed() <= 2;
    value.contains('=') || !is_slug() && (value.len() >= 15 || has(u8::is_ascii_digit) && has(u8::is_ascii_alphabetic))
}

fn is_one_class(part: &str) -> bool {
    part.chars().all(char::is_alphabetic) || part.bytes().all(|byte| byte.is_ascii_digit())
}
