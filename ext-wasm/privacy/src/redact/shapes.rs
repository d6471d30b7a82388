//! Secrets that are known by their look alone.

pub(crate) const SHORTEST_KEY: usize = 20;

/// How the keys of well-known services start.
const VENDOR_PREFIXES: &[&str] = &[
    "sk_live_",
    "sk_test_",
    "rk_live_",
    "rk_test_",
    "whsec_",
    "ghp_",
    "gho_",
    "ghu_",
    "ghs_",
    "ghr_",
    "github_pat_",
    "glpat-",
    "xoxb-",
    "xoxp-",
    "xoxa-",
    "xoxr-",
    "xoxs-",
    "xapp-",
    "AIza",
    "GOCSPX-",
    "sk-ant-",
    "sk-proj-",
    "shpat_",
];

/// These also start ordinary names, such as `sk-hynix-earnings-2024`.
const SHORT_PREFIXES: &[&str] = &["sk-", "hf_", "npm_"];

pub(crate) fn is_vendor_key(word: &str) -> bool {
    let has_long_part = |rest: &str| rest.split(['-', '_']).any(|part| part.len() >= SHORTEST_KEY);
    let is_aws = word.len() == 20
        && (word.starts_with("AKIA") || word.starts_with("ASIA"))
        && word.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit());
    is_aws
        || VENDOR_PREFIXES.iter().any(|prefix| word.starts_with(prefix))
        || SHORT_PREFIXES.iter().any(|prefix| word.strip_prefix(prefix).is_some_and(has_long_part))
}

pub(crate) fn is_word_byte(byte: u8) -> bool {
    matches!(byte, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'-')
}

/// The length of the JSON Web Token, signed or encrypted, that the text starts with.
pub(crate) fn jwt_length(text: &str) -> Option<usize> {
    if !text.starts_with("eyJ") {
        return None;
    }
    let length = text.bytes().take_while(|byte| is_word_byte(*byte) || *byte == b'.').count();
    (text[..length].matches('.').count() >= 2).then(|| text[..length].trim_end_matches('.').len())
}

/// The length of the PEM private key that the text starts with, to the text's end if it was cut.
pub(crate) fn private_key_length(text: &str) -> Option<usize> {
    const END: &str = "PRIVATE KEY-----";
    let label = text.strip_prefix("-----BEGIN ")?;
    let body = text.len() - label.len() + label[..label.floor_char_boundary(40)].find(END)? + END.len();
    Some(text[body..].find(END).map_or(text.len(), |end| body + end + END.len()))
}

/// Whether a run of base64 characters is as long as a key and as patternless as one. Hex digests and UUIDs have one
/// case; slugs and paths have many separators; identifiers are mostly runs of lower-case letters.
pub fn is_random(run: &str) -> bool {
    let bytes = run.as_bytes();
    if !(32..=512).contains(&bytes.len())
        || ["sha1-", "sha256-", "sha384-", "sha512-"].iter().any(|p| run.starts_with(p))
    {
        return false;
    }
    let count = |class: fn(&u8) -> bool| bytes.iter().filter(|byte| class(byte)).count();
    let is_hex = run.trim_start_matches("0x").bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-');
    let in_words: usize = bytes.split(|byte| !byte.is_ascii_lowercase()).map(<[u8]>::len).filter(|run| *run >= 3).sum();
    let separators = bytes.len() - count(u8::is_ascii_alphanumeric);
    !is_hex
        && count(u8::is_ascii_digit) > 0
        && count(u8::is_ascii_uppercase) * 8 >= bytes.len()
        && count(u8::is_ascii_lowercase) * 8 >= bytes.len()
        && separators * 8 <= bytes.len()
        && (in_words + separators) * 2 < bytes.len()
}

/// Whether it has a long run of letters and digits mixed, and is no address.
pub fn is_token(value: &str) -> bool {
    let is_mixed = |run: &str| {
        let changes = run.as_bytes().windows(2).filter(|pair| pair[0].is_ascii_digit() != pair[1].is_ascii_digit());
        run.len() >= 12 && changes.count() >= 2
    };
    let is_address = value.starts_with(['/', '{', '[']) || value.contains("://") || value.contains(['@', ' ']);
    !is_address && (is_random(value) || is_mixed(&value.replace(['-', '_'], "")) && !has_words(value))
}

/// As a slug has, such as `summer-sale-2031-v2`.
fn has_words(value: &str) -> bool {
    let is_word = |part: &&str| part.len() >= 3 && part.bytes().all(|byte| byte.is_ascii_alphabetic());
    value.split(['-', '_']).filter(is_word).map(str::len).sum::<usize>() * 2 >= value.len()
}

/// The length of the payment card's number that the text starts with: one that an issuer could have given, with a right
/// check digit, in one piece or in the groups that cards show.
pub(crate) fn card_length(text: &str) -> Option<usize> {
    let run = |from: usize| text[from..].bytes().take_while(u8::is_ascii_digit).count();
    let first = run(0);
    let gap = [" ", "-", "+", "%20", "\u{a0}"].into_iter().find(|gap| text[first..].starts_with(gap));
    let grouped = |groups: &[usize]| {
        groups.iter().try_fold(first, |end, size| {
            let start = end + gap.filter(|gap| text[end..].starts_with(gap))?.len();
            (run(start) == *size).then_some(start + size)
        })
    };
    let length = match first {
        14..=16 => first,
        4 => [&[4, 4, 4][..], &[6, 5], &[6, 4]].into_iter().find_map(grouped).filter(|_| grouped(&[4; 4]).is_none())?,
        _ => return None,
    };
    let digits = text[..length].replace(gap.unwrap_or(" "), "");
    let size = match digits[..4].parse::<u32>().ok()? {
        3400..=3499 | 3700..=3799 => 15,
        3000..=3059 | 3600..=3699 | 3800..=3899 => 14,
        2200..=2720 | 3528..=3589 | 4000..=5899 | 6011 | 6200..=6599 | 6759..=6763 => 16,
        _ => return None,
    };
    let weigh =
        |(place, digit): (usize, u8)| u32::from(if place % 2 == 0 { digit } else { digit * 2 % 10 + digit / 5 });
    let sum: u32 = digits.bytes().rev().map(|digit| digit - b'0').enumerate().map(weigh).sum();
    let goes_on = match text.as_bytes()[length..] {
        [b'.', next, ..] => next.is_ascii_digit(),
        [next, ..] => is_word_byte(next),
        [] => false,
    };
    (digits.len() == size && sum.is_multiple_of(10) && !goes_on).then_some(length)
}
