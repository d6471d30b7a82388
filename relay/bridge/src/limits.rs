//! What one client may ask of a browser. Each limit is far above real use, and stops a client that has run wild.

use std::time::Instant;

use serde_json::Value;
use tabroost_protocol::{Code, Problem, Result};

/// Of one call, as JSON.
pub const MOST_BYTES: usize = 64 << 20;
const MOST_OPEN_CALLS: usize = 1000;
const DEEPEST: usize = 100;
/// Between `DEEPEST` with the levels that JSON-RPC adds, and the 128 at which serde_json gives up.
const DEEPEST_READ: usize = 110;
const CALLS_A_SECOND: f64 = 2000.0;
const BURST: f64 = 10_000.0;

fn exceeded(message: String) -> Problem {
    Problem::new(Code::LimitExceeded, message)
}

/// For a call of this size, while so many others are open.
pub(crate) fn check_room(bytes: usize, open_calls: usize) -> Result<()> {
    if bytes > MOST_BYTES {
        return Err(exceeded(format!("The arguments are over {} MiB. Send less in one call.", MOST_BYTES >> 20)));
    }
    if open_calls >= MOST_OPEN_CALLS {
        return Err(exceeded(format!("This client has {MOST_OPEN_CALLS} calls open. Wait for some, or cancel them.")));
    }
    Ok(())
}

pub(crate) fn check_nesting(args: &Value) -> Result<()> {
    fn depth(value: &Value) -> usize {
        match value {
            Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
            Value::Object(fields) => 1 + fields.values().map(depth).max().unwrap_or(0),
            _ => 0,
        }
    }
    if depth(args) > DEEPEST {
        return Err(exceeded(format!("The arguments nest more than {DEEPEST} levels deep. Send something flatter.")));
    }
    Ok(())
}

/// Empties what is nested too deeply to be parsed, so that the request gets its refusal and does not go unanswered.
pub fn blank_the_depths(json: &mut [u8]) {
    let (mut depth, mut in_string, mut escaped) = (0_usize, false, false);
    for byte in json {
        let before = depth;
        match (in_string, *byte) {
            (true, _) if std::mem::take(&mut escaped) => {}
            (true, b'\\') => escaped = true,
            (_, b'"') => in_string = !in_string,
            (false, b'[' | b'{') => depth += 1,
            (false, b']' | b'}') => depth = depth.saturating_sub(1),
            _ => {}
        }
        if before.min(depth) >= DEEPEST_READ {
            *byte = b' ';
        }
    }
}

/// A bucket of calls that refills with time.
pub(crate) struct Rate {
    left: f64,
    at: Instant,
}

impl Rate {
    pub fn new(now: Instant) -> Self {
        Self { left: BURST, at: now }
    }

    pub fn admit(&mut self, now: Instant) -> Result<()> {
        let rested = now.duration_since(std::mem::replace(&mut self.at, now));
        self.left = BURST.min(self.left + rested.as_secs_f64() * CALLS_A_SECOND);
        if self.left < 1.0 {
            return Err(exceeded(format!(
                "This client makes over {CALLS_A_SECOND} calls a second. Pause, then call again."
            )));
        }
        self.left -= 1.0;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn a_call_may_have_64_mib() {
        assert!(check_room(64 << 20, 0).is_ok());
        assert!(check_room((64 << 20) + 1, 0).unwrap_err().to_string().contains("over 64 MiB"));
    }

    #[test]
    fn a_flood_is_refused_until_it_pauses() {
        let start = Instant::now();
        let mut rate = Rate::new(start);
        let mut admitted =
            |seconds| (0..20_000).filter(|_| rate.admit(start + Duration::from_secs(seconds)).is_ok()).count();
        assert_eq!([admitted(0), admitted(1), admitted(100)], [10_000, 2000, 10_000]);
        assert_eq!(rate.admit(start + Duration::from_secs(100)).unwrap_err().code, Code::LimitExceeded);
    }

    #[test]
    fn json_of_any_depth_can_be_read_and_is_judged_by_its_depth() {
        for depth in [1, DEEPEST, DEEPEST + 1, DEEPEST_READ, DEEPEST_READ + 1, 128, 10_000] {
            let given = format!(r#"{}"]\"[\\"{}"#, r#"{"{":"#.repeat(depth), "}".repeat(depth));
            let mut json = given.clone().into_bytes();
            blank_the_depths(&mut json);
            assert_eq!(json == given.as_bytes(), depth < DEEPEST_READ, "{depth}");
            assert_eq!(check_nesting(&serde_json::from_slice(&json).unwrap()).is_ok(), depth <= DEEPEST, "{depth}");
        }
    }
}
