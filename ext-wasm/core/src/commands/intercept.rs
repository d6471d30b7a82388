use tabroost_cdp::network;
use tabroost_features::devtools::{blame, rounded};
use tabroost_page::tab::intercept::{Rules, request_headers};
use tabroost_protocol::commands::traffic::{
    EmulateNetwork, Intercept, InterceptAction, InterceptRule, MockResponse, NetworkPreset, RuleAction,
    SetCacheDisabled, SetExtraHeaders,
};

use super::prelude::*;

/// Adds the rules that a call gives, in either form.
fn add(rules: &mut Rules, call: Intercept) -> Result<Vec<String>> {
    let action = match (call.action, call.patterns) {
        (InterceptAction::Block, _) => RuleAction::Block,
        (InterceptAction::Modify, _) => RuleAction::Modify,
        (InterceptAction::Mock, _) => RuleAction::Mock,
        (_, Some(patterns)) => return rules.add(patterns, &|at, field| format!("patterns[{at}].{field}")),
        (_, None) => return Err(Problem::invalid("patterns", "is required, unless action is block, modify or mock.")),
    };
    let url_pattern = call.pattern.ok_or_else(|| Problem::invalid("pattern", "is required for this action."))?;
    let mock_response = Some(MockResponse { status: call.status_code, headers: call.headers.clone(), body: call.body });
    let rule = InterceptRule { url_pattern, action, method: None, modify_headers: call.headers, mock_response };
    rules.add(vec![rule], &|_, _| "headers".to_owned())
}

impl Handle for Intercept {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let _alone = cx.tab.overriding.turn().await;
        let (action, mut rules) = (self.action, cx.tab.overrides().rules.clone());
        let names_rules = self.pattern.is_some() || self.patterns.is_some();
        match action {
            InterceptAction::Disable | InterceptAction::Enable if self.rule_id.is_some() => {
                return Err(Problem::invalid(
                    "ruleId",
                    "goes with the action remove. This action would drop every rule.",
                ));
            }
            InterceptAction::Disable | InterceptAction::Remove if names_rules => {
                let advice = "takes no pattern. To drop one rule, use remove with its ruleId, which list shows.";
                return Err(Problem::invalid("action", format!("{} {advice}", action.as_str())));
            }
            _ => {}
        }
        if matches!(action, InterceptAction::Enable | InterceptAction::Disable) {
            rules = rules.emptied();
        }
        let mut result = json!({ "action": null, "tabId": cx.tab.id });
        match action {
            InterceptAction::List | InterceptAction::Disable => {}
            InterceptAction::Remove => {
                rules.remove(
                    &self.rule_id.ok_or_else(|| Problem::invalid("ruleId", "is required to remove a rule."))?,
                )?;
            }
            _ => {
                result["ruleIds"] = add(&mut rules, self)?.into();
                let [new, old] = [&rules, &cx.tab.overrides().rules].map(|rules| json!(rules).to_string().len());
                cx.tab.overrides().has_room_for(new.saturating_sub(old))?;
            }
        }
        let listed = rules.describe();
        result["action"] = if listed.is_empty() { "intercept_disabled" } else { "intercept_enabled" }.into();
        (result["patternCount"], result["rules"]) = (listed.len().into(), listed.into());
        if action != InterceptAction::List {
            cx.tab.set_rules(rules).await?;
        }
        Ok(Output::json(result))
    }
}

impl Handle for EmulateNetwork {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let given = [self.download_kbps, self.upload_kbps, self.latency_ms];
        let usual = match self.preset {
            None if given == [None; 3] => {
                cx.tab.set::<network::EmulateNetworkConditions>(None).await?;
                return Ok(Output::json(json!({ "cleared": true })));
            }
            None | Some(NetworkPreset::Offline) => [0.0; 3],
            Some(NetworkPreset::Slow3g) => [500.0, 500.0, 2000.0],
            Some(NetworkPreset::Fast3g) => [1500.0, 750.0, 560.0],
            Some(NetworkPreset::Fast4g) => [4000.0, 3000.0, 170.0],
            Some(NetworkPreset::Wifi) => [30_000.0, 15_000.0, 2.0],
        };
        let [down, up, latency] = std::array::from_fn(|at| given[at].unwrap_or(usual[at]));
        let bytes = |kbps: f64| if kbps > 0.0 { kbps * 125.0 } else { -1.0 };
        let offline = self.preset == Some(NetworkPreset::Offline);
        let conditions = network::EmulateNetworkConditions {
            offline,
            latency,
            download_throughput: bytes(down),
            upload_throughput: bytes(up),
            ..Default::default()
        };
        cx.tab.set(Some(conditions)).await?;
        let ([down, up, latency], preset) =
            ([down, up, latency].map(|n| rounded(n, 3)), self.preset.map_or("custom", NetworkPreset::as_str));
        Ok(Output::json(
            json!({ "preset": preset, "downloadKbps": down, "uploadKbps": up, "latencyMs": latency, "offline": offline }),
        ))
    }
}

impl Handle for SetCacheDisabled {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        cx.tab.set(self.disabled.then_some(network::SetCacheDisabled { cache_disabled: true })).await?;
        Ok(Output::json(json!({ "cacheDisabled": self.disabled })))
    }
}

impl Handle for SetExtraHeaders {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let headers = request_headers("headers", Some(self.headers))?;
        let count = headers.len();
        let headers = headers.into_iter().map(|(name, value)| (name, value.into())).collect();
        cx.tab.set((count > 0).then_some(network::SetExtraHttpHeaders { headers })).await.map_err(blame("headers"))?;
        Ok(Output::json(json!({ "headerCount": count })))
    }
}
