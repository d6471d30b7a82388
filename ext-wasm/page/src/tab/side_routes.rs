//! Keeps the site rules on two routes that the `Fetch` domain does not see: a service worker, and WebSockets.

use futures::future::join_all;
use tabroost_cdp::{Method, network};
use tabroost_privacy::site_rules::{EffectiveRules, Enforcement};

use super::Tab;

/// Whether the site rules use this setter too, so that a command's call of it has to be merged with theirs.
pub fn is_side_route_setter(method: &str) -> bool {
    matches!(method, network::SetBypassServiceWorker::NAME | network::EmulateNetworkConditions::NAME)
}

fn cut_off(url_pattern: String) -> network::NetworkConditions {
    network::NetworkConditions {
        url_pattern,
        offline: Some(true),
        download_throughput: -1.0,
        upload_throughput: -1.0,
        ..Default::default()
    }
}

fn for_every_address(throttling: network::EmulateNetworkConditions) -> network::NetworkConditions {
    network::NetworkConditions {
        url_pattern: String::new(),
        offline: Some(throttling.offline),
        latency: throttling.latency,
        download_throughput: throttling.download_throughput,
        upload_throughput: throttling.upload_throughput,
        connection_type: throttling.connection_type,
        packet_loss: throttling.packet_loss,
        packet_queue_length: throttling.packet_queue_length,
        packet_reordering: throttling.packet_reordering,
    }
}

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

    /// The rules, together with what commands have set.
    pub(super) fn service_worker_bypass(&self) -> network::SetBypassServiceWorker {
        let is_asked_for = self.setting::<network::SetBypassServiceWorker>().is_some_and(|set| set.bypass);
        network::SetBypassServiceWorker { bypass: self.must_skip_service_workers() || is_asked_for }
    }

    /// The rules, together with a command's throttling: each of the two calls replaces the other. An older Chrome lacks
    /// this one. `is_persons` is for a closed site that the person has gone to, which has to work for them.
    pub(super) fn network_conditions(&self, is_persons: bool) -> network::EmulateNetworkConditionsByRule {
        let site_rules = if is_persons { Vec::new() } else { self.site_rules_in_force() };
        let denied = site_rules.iter().flat_map(EffectiveRules::denied_sockets).map(cut_off);
        let matched_network_conditions = denied.chain(self.setting().map(for_every_address)).collect();
        network::EmulateNetworkConditionsByRule { matched_network_conditions }
    }

    pub(super) async fn update_side_routes(&self) {
        let (sessions, conditions) = (self.sessions(), self.network_conditions(self.is_on_closed_site()));
        let mut sent: Vec<_> = sessions.iter().map(|session| session.send(self.service_worker_bypass())).collect();
        sent.extend(sessions.iter().map(|session| session.send(conditions.clone())));
        // A page that is navigating or has a dialog open answers late, but gets these before any later call.
        self.ports.within(1000.0, join_all(sent)).await;
    }

    /// The top frame is about to show `url`, or has begun to.
    pub(super) fn follow_with_side_routes(&self, url: &str) {
        if self.must_skip_service_workers() {
            self.session.post(self.network_conditions(!self.access(url).may_read()));
        }
    }
}
