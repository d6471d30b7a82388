//! JavaScript clients write half an emoji as a lone `\ud83d`. serde_json refuses that, so the request would go
//! unanswered.

use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWriteExt, BufReader};

use crate::limits::blank_deep_nesting;
use crate::stdio::Input;

const ESCAPE_BYTES: usize = r"\uXXXX".len();

/// The same lines of JSON, with U+FFFD for each lone surrogate, and no deeper than can be read.
pub(crate) fn repaired(input: Input) -> impl AsyncRead + Send + Unpin {
    let (reader, mut writer) = tokio::io::duplex(64 << 10);
    tokio::spawn(async move {
        let mut lines = BufReader::new(input).split(b'\n');
        while let Ok(Some(mut line)) = lines.next_segment().await {
            repair(&mut line);
            blank_deep_nesting(&mut line);
            line.push(b'\n');
            if writer.write_all(&line).await.is_err() {
                break;
            }
        }
    });
    reader
}

pub fn repair(json: &mut [u8]) {
    let mut at = 0;
    while at < json.len() {
        at += match (json[at], code_unit(json, at)) {
            (_, Some(0xD800..0xDC00)) if matches!(code_unit(json, at + ESCAPE_BYTES), Some(0xDC00..0xE000)) => {
                2 * ESCAPE_BYTES
            }
            (_, Some(0xD800..0xE000)) => {
                json[at..at + ESCAPE_BYTES].copy_from_slice(br"\ufffd");
                ESCAPE_BYTES
            }
            (b'\\', _) => 2,
            _ => 1,
        };
    }
}

fn code_unit(json: &[u8], at: usize) -> Option<u16> {
    let digits = json.get(at..at + ESCAPE_BYTES)?.strip_prefix(br"\u")?;
    u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_lone_halves_are_replaced() {
        let mut json = br#""\ud83d\ude00 \ud83d \uDE00\ud83d\ud83d\ude00 \\ud83d \u00e9\ud83d""#.to_vec();
        super::repair(&mut json);
        assert_eq!(
            serde_json::from_slice::<String>(&json).unwrap(),
            "😀 \u{fffd} \u{fffd}\u{fffd}😀 \\ud83d é\u{fffd}"
        );
    }
}
