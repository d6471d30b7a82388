use futures::future::try_join;
use tabroost_call::admission::admit;
use tabroost_call::idle;
use tabroost_protocol::commands::connection::{GetCapabilities, GetIdleRelease, SetIdleRelease};
use tabroost_protocol::commands::monitors::MonitorPage;
use tabroost_protocol::commands::traffic::ListDownloads;
use tabroost_protocol::{Needs, Spec, VERSION, catalog};

use super::prelude::*;

/// What each optional permission adds, and to the commands whose names start how.
const PERMISSIONS: [(&str, &str, &str); 2] = [
    ("notifications", MonitorPage::SPEC.name, "alerts are not shown on the desktop"),
    ("downloads", ListDownloads::SPEC.name, "a download's path is not known"),
];

/// A command's status, and why it is not `available`.
fn judge(cx: &Cx, spec: &Spec, missing: &[&Value]) -> (&'static str, Option<String>) {
    if let Err(refusal) = admit(cx, spec) {
        return ("unavailable", Some(refusal.into_message()));
    }
    let is_launched = cx.env.launched.get() == Some(true);
    if spec.needs == Needs::Launched && !is_launched {
        return (
            "unavailable",
            Some("Chrome gives extensions no way to do this. Run tabroost with --launch.".to_owned()),
        );
    }
    let lacks = |(permission, prefix, _): &&(&str, &str, &str)| {
        // A launched browser tells of its downloads through its pipe.
        !(is_launched && *permission == "downloads")
            && spec.name.starts_with(prefix)
            && missing.iter().any(|name| name == permission)
    };
    if let Some((permission, _, loss)) = PERMISSIONS.iter().find(lacks) {
        return (
            "fallback",
            Some(format!(
                "Without the {permission} permission, {loss}. The person can allow it in the dashboard's settings."
            )),
        );
    }
    ("available", None)
}

impl Handle for GetCapabilities {
    type Cx = Cx;

    async fn run(self, cx: &Cx) -> Result<Output> {
        let ask = |path| cx.browser().call(path, json!([]));
        let (granted, manifest) = try_join(ask("permissions.getAll"), ask("runtime.getManifest")).await?;
        let optional = manifest.list("optional_permissions").iter();
        let missing: Vec<_> = optional.filter(|name| !granted.list("permissions").contains(name)).collect();
        let describe = |spec: &&Spec| match judge(cx, spec, &missing) {
            (status, Some(note)) => json!({ "name": spec.name, "status": status, "note": note }),
            (status, None) => json!({ "name": spec.name, "status": status }),
        };
        let result = json!({
            "extensionVersion": VERSION,
            "buildId": cx.ports().build,
            "launched": cx.env.launched.get() == Some(true),
            "stopped": cx.env.tabs.check_not_stopped().is_err(),
            "permissions": { "granted": granted["permissions"], "missing": missing, "originsGranted": granted["origins"], "originsMissing": [] },
            "secrets": cx.vault().listing(),
            "connected": cx.client().current_tab().is_some(),
            "tools": catalog().iter().map(describe).collect::<Vec<_>>(),
        });
        Ok(Output::json(result).shown(Shown::Own))
    }
}

impl Handle for SetIdleRelease {
    type Cx = Cx;

    async fn run(self, cx: &Cx) -> Result<Output> {
        let ms = if self.idle_ms == 0 { 0 } else { self.idle_ms.max(idle::LEAST_MS) };
        idle::set_limit(cx.ports(), ms).await?;
        let result =
            json!({ "idleMs": ms, "enabled": ms > 0, "minimumMs": idle::LEAST_MS, "adjusted": ms != self.idle_ms });
        Ok(Output::json(result).shown(Shown::Own))
    }
}

impl Handle for GetIdleRelease {
    type Cx = Cx;

    async fn run(self, cx: &Cx) -> Result<Output> {
        let ms = idle::limit(cx.ports()).await?;
        let result =
            json!({ "idleMs": ms, "enabled": ms > 0, "minimumMs": idle::LEAST_MS, "defaultMs": idle::SUGGESTED_MS });
        Ok(Output::json(result).shown(Shown::Own))
    }
}
