//! Decides when a launched browser has been idle for long enough to close.

use std::time::Duration;

use tokio::time::Instant;

/// Lets a client that restarts, or a worker that has yet to report its work, find the browser still there.
const GRACE: Duration = Duration::from_secs(3);
const NAMED_CLIENT_GRACE: Duration = Duration::from_secs(30 * 60);

pub struct IdleTracker {
    clients: usize,
    is_busy: bool,
    not_before: Instant,
}

impl IdleTracker {
    pub fn new(now: Instant) -> Self {
        Self { clients: 0, is_busy: false, not_before: now + GRACE }
    }

    pub fn client_joined(&mut self) {
        self.clients += 1;
    }

    pub fn client_left(&mut self, named: bool, now: Instant) {
        self.clients -= 1;
        self.not_before = self.not_before.max(now + if named { NAMED_CLIENT_GRACE } else { GRACE });
    }

    pub fn set_busy(&mut self, busy: bool, now: Instant) {
        self.is_busy = busy;
        self.not_before = self.not_before.max(now + GRACE);
    }

    /// When to close the browser if nothing else happens.
    pub fn closes_at(&self) -> Option<Instant> {
        (self.clients == 0 && !self.is_busy).then_some(self.not_before)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_named_client_counts_for_half_an_hour_whoever_leaves_after_it() {
        let now = Instant::now();
        let mut idle = IdleTracker::new(now);
        idle.client_joined();
        idle.client_joined();
        idle.client_left(true, now);
        assert_eq!(idle.closes_at(), None);
        idle.client_left(false, now + GRACE);
        assert_eq!(idle.closes_at(), Some(now + Duration::from_secs(1800)));
    }

    #[test]
    fn background_work_holds_the_browser_until_it_ends() {
        let now = Instant::now();
        let mut idle = IdleTracker::new(now);
        idle.set_busy(true, now);
        assert_eq!(idle.closes_at(), None);
        idle.set_busy(false, now + NAMED_CLIENT_GRACE);
        assert_eq!(idle.closes_at(), Some(now + NAMED_CLIENT_GRACE + GRACE));
    }
}
