//! Limits on the size, depth, number and rate of one client's calls. Each is far above real use.

use std::time::Instant;

use serde_json::Value;
use tabroost_protocol::{Code, Problem, Result};

/// Of one call, as JSON.
pub const MAX_CALL_BYTES: usize = 64 << 20;
const MAX_OPEN_CALLS: usize = 1000;
const MAX_DEPTH: usize = 100;
/// Between `MAX_DEPTH` with the levels that JSON-RPC adds, and the 128 at which serde_json gives up.
const MAX_PARSED_DEPTH: usize = 110;
const CALLS_A_SECOND: f64 = 2000.0;
const BURST: f64 = 10_000.0;

fn exceeded(message: String) -> Problem {
    Problem::new(Code::LimitExceeded, message)
}

/// For a call of this size, while so many others are open.
pub(crate) fn check_capacity(bytes: usize, open_calls: usize) -> Result<()> {
    if bytes > MAX_CALL_BYTES {
        return Err(exceeded(format!("The arguments are over {} MiB. Send less in one call.", MAX_CALL_BYTES >> 20)));
    }
    if open_calls >= MAX_OPEN_CALLS {
        return Err(exceeded(format!("This client has {MAX_OPEN_CALLS} calls open. Wait for some, or cancel them.")));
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
    if depth(args) > MAX_DEPTH {
        return Err(exceeded(format!("The arguments nest more than {MAX_DEPTH} levels deep. Send something flatter.")));
    }
    Ok(())
}

/// Empties what is nested too deeply to be parsed, so that the request gets its refusal and does not go unanswered.
pub fn blank_deep_nesting(json: &mut [u8]) {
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
        if before.min(depth) >= MAX_PARSED_DEPTH {
            *byte = b' ';
        }
    }
}

/// A bucket of calls that refills with time.
pub(crate) struct RateLimiter {
    left: f64,
    at: Instant,
}

impl RateLimiter {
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
        assert!(check_capacity(64 << 20, 0).is_ok());
        assert!(check_capacity((64 << 20) + 1, 0).unwrap_err().to_string().contains("over 64 MiB"));
    }

    #[test]
    fn a_flood_is_refused_until_it_pauses() {
        let start = Instant::now();
        let mut rate = RateLimiter::new(start);
        let mut admitted =
            |seconds| (0..20_000).filter(|_| rate.admit(start + Duration::from_secs(seconds)).is_ok()).count();
        assert_eq!([admitted(0), admitted(1), admitted(100)], [10_000, 2000, 10_000]);
        assert_eq!(rate.admit(start + Duration::from_secs(100)).unwrap_err().code, Code::LimitExceeded);
    }

    #[test]
    fn json_of_any_depth_can_be_read_and_is_judged_by_its_depth() {
        for depth in [1, MAX_DEPTH, MAX_DEPTH + 1, MAX_PARSED_DEPTH, MAX_PARSED_DEPTH + 1, 128, 10_000] {
            let given = format!(r#"{}"]\"[\\"{}"#, r#"{"{":"#.repeat(depth), "}".repeat(depth));
            let mut json = given.clone().into_bytes();
            blank_deep_nesting(&mut json);
            assert_eq!(json == given.as_bytes(), depth < MAX_PARSED_DEPTH, "{depth}");
            assert_eq!(check_nesting(&serde_json::from_slice(&json).unwrap()).is_ok(), depth <= MAX_DEPTH, "{depth}");
        }
    }
}
