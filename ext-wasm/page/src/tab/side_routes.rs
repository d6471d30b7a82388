//! Keeps the site rules on two routes that the `Fetch` domain does not see: a service worker, and WebSockets.

use futures::future::join_all;
use serde_json::{Value, json};
use tabroost_privacy::site_rules::{EffectiveRules, Enforcement};

use super::Tab;

pub const SKIP_SERVICE_WORKERS: &str = "Network.setBypassServiceWorker";
pub const THROTTLE: &str = "Network.emulateNetworkConditions";
/// Replaces what `THROTTLE` has set, and the other way round. An older Chrome lacks it.
const THROTTLE_BY_ADDRESS: &str = "Network.emulateNetworkConditionsByRule";

impl Tab {
    /// Without those of a tab that the person has taken over.
    fn site_rules_in_force(&self) -> Vec<EffectiveRules> {
        let overrides = self.overrides();
        overrides
            .site_rules
            .iter()
            .map(|(_, site_rules)| site_rules)
            .filter(|site_rules| site_rules.holds != Enforcement::Never)
            .cloned()
            .collect()
    }

    pub fn must_skip_service_workers(&self) -> bool {
        self.site_rules_in_force().iter().any(|site_rules| !site_rules.rules.is_empty())
    }

    /// The calls that put the rules in force, together with what commands have set. `is_persons` is for a closed site
    /// that the person has gone to, which has to work for them.
    pub(super) fn side_route_calls(&self, is_persons: bool) -> [(&'static str, Value); 2] {
        let bypass = self.must_skip_service_workers() || self.setting(SKIP_SERVICE_WORKERS)["bypass"] == true;
        let site_rules = if is_persons { Vec::new() } else { self.site_rules_in_force() };
        let cut_off = |address: String| json!({ "urlPattern": address, "offline": true, "latency": 0, "downloadThroughput": -1, "uploadThroughput": -1 });
        let mut conditions: Vec<_> = site_rules.iter().flat_map(EffectiveRules::denied_sockets).map(cut_off).collect();
        let mut throttling = self.setting(THROTTLE);
        if throttling.is_object() {
            throttling["urlPattern"] = "".into();
            conditions.push(throttling);
        }
        [
            (SKIP_SERVICE_WORKERS, json!({ "bypass": bypass })),
            (THROTTLE_BY_ADDRESS, json!({ "matchedNetworkConditions": conditions })),
        ]
    }

    pub(super) async fn update_side_routes(&self) {
        let mut sent = Vec::new();
        for (method, params) in self.side_route_calls(self.is_on_closed_site()) {
            sent.extend(self.sessions().iter().map(|session| session.send(method, params.clone())));
        }
        // A page that is navigating or has a dialog open answers late, but gets these before any later call.
        self.ports.within(1000.0, join_all(sent)).await;
    }

    /// The top frame is about to show `url`, or has begun to.
    pub(super) fn follow_with_side_routes(&self, url: &str) {
        if self.must_skip_service_workers() {
            let [_, (method, params)] = self.side_route_calls(!self.access(url).may_read());
            self.session.post(method, params);
        }
    }
}
