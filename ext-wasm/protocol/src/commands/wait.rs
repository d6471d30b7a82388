//! Waiting for something that no action caused.

use crate::condition::Test;
use crate::locator::Target;

choices! {
    ElementState { Attached = "attached", Visible = "visible", Hidden = "hidden", Detached = "detached" }
    LoadState { Commit = "commit", Parsed = "domcontentloaded", Load = "load", NetworkIdle = "networkidle" }
}

family! {
    "wait";

    /// Pause for a time. Actions already wait for what they cause, so this is rarely needed.
    "browser_wait" => Wait {
        /// How long.
        seconds: f64 [0.1..=30],
    }
    scope: Browser, effect: Read, timeout_ms: 35_000, example: {"seconds": 1};

    /// Wait until an element or a text appears or disappears.
    "browser_wait_for" => WaitFor with target: Target {
        /// The state to wait for.
        state: ElementState = "visible",
        /// Fail after this many milliseconds.
        timeout: u32 [100..=60_000] = 30_000,
    }
    scope: Tab, effect: Read, timeout_ms: 65_000, example: {"text": "Order confirmed"};

    /// Wait until the page has gone half a second without changing.
    "wait_for_idle" => WaitForIdle {
        /// Stop waiting after this many milliseconds; at most 15000 count.
        timeout: u32 = 5000,
    }
    scope: Tab, effect: Read, timeout_ms: 20_000, example: {};

    /// Wait until no network request has been in flight for a while.
    "wait_for_network_idle" => WaitForNetworkIdle {
        /// Stop waiting after this many milliseconds.
        timeout: u32 [100..=30_000] = 15_000,
        /// How many quiet milliseconds count as idle.
        idle_time: u32 [100..=5000] = 500,
    }
    scope: Tab, effect: Read, timeout_ms: 35_000, example: {};

    /// Wait until the page has loaded as far as a state.
    "wait_for_load_state" => WaitForLoadState {
        /// How far.
        state: LoadState = "load",
    }
    scope: Tab, effect: Read, example: {"state": "load"};

    /// Wait for the next navigation, such as a redirect. With url or urlContains, a page that is there already counts.
    "wait_for_navigation" => WaitForNavigation {
        /// The whole address, in which * is any text.
        url: Option<String> [1..=2000],
        /// A part of the address.
        url_contains: Option<String> [1..=2000],
        /// How far the new page must have loaded.
        wait_until: LoadState = "load",
    }
    scope: Tab, effect: Read, example: {"urlContains": "/done"};
}

impl WaitFor {
    pub fn test(&self) -> Test {
        let exists = |visibly| Test::Exists { target: self.target.clone(), visibly };
        match self.state {
            ElementState::Attached => exists(false),
            ElementState::Visible => exists(true),
            ElementState::Detached => Test::Not(exists(false).into()),
            ElementState::Hidden => Test::Not(exists(true).into()),
        }
    }
}
