use tabroost_call::artifact;
use tabroost_cdp::{network, storage};
use tabroost_features::devtools::cookies::{domain_of, is_within};
use tabroost_features::devtools::{blame, cookies, picked};
use tabroost_privacy::site_rules::Access;
use tabroost_protocol::commands::storage::{
    AuditCookies, DeleteCookies, ExportSessionRaw, GetCookies, SameSite, SetCookie,
};
use tabroost_protocol::host_request::{Contents, HostRequest, SavedFile};
use url::Url;

use super::prelude::*;

/// In the extension's local storage, where only its own pages can set it.
const EXPORT_SWITCH: &str = "allowSessionExport";

struct Site {
    url: Url,
    host: String,
}

impl Site {
    fn of(cx: &TabCx) -> Result<Self> {
        let nowhere =
            || Problem::new(Code::NotFound, "The tab shows no site, so it has no cookies. Call browser_navigate.");
        let url = cx.page_url().filter(|url| url.scheme().starts_with("http")).ok_or_else(nowhere)?;
        Ok(Self { host: url.host_str().unwrap_or_default().to_owned(), url })
    }

    /// Reads the argument `domain`, without its dot.
    fn domain(&self, cx: &TabCx, given: &str) -> Result<String> {
        let domain = given.trim_start_matches('.').to_lowercase();
        self.check_rules(cx, &domain)?;
        let is_parent = is_within(&self.host, &domain) && (domain.contains('.') || domain == "localhost");
        if url::Host::parse(&domain).is_ok() && (is_parent || is_within(&domain, &self.host)) {
            return Ok(domain);
        }
        Err(Problem::invalid(
            "domain",
            format!("must be {}, or a parent or subdomain of it. Navigate to another site first.", self.host),
        ))
    }

    /// A parent or a subdomain can have stricter rules than the page.
    fn check_rules(&self, cx: &TabCx, domain: &str) -> Result<()> {
        let mut url = self.url.clone();
        let _ = url.set_host(Some(domain));
        match cx.site_rules().access(url.as_str()) {
            Access::Full => Ok(()),
            Access::ReadOnly if !cx.spec.writes() => Ok(()),
            // The page has its parent's cookies anyway.
            Access::Unlisted if is_within(&self.host, domain) => Ok(()),
            access => Err(access.refusal(url.as_str())),
        }
    }

    async fn cookies(&self, cx: &TabCx) -> Result<Vec<Value>> {
        let mut all = cookies::of_site(&cx.send(storage::GetCookies).await?.cookies, &self.host);
        all.retain(|cookie| cookies::reaches(cookie, &self.host) || self.check_rules(cx, domain_of(cookie)).is_ok());
        Ok(all)
    }
}

impl Handle for GetCookies {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let found = cx.send(network::GetCookies { urls: Some(vec![Site::of(cx)?.url.into()]) }).await?;
        let list = |keys: &[&str]| found.cookies.iter().map(|cookie| picked(cookie, keys)).collect::<Vec<_>>();
        let mut whole = list(&["name", "value", "domain", "path", "expires", "httpOnly", "secure", "sameSite", "size"]);
        if cx.settings().redact_secrets {
            whole.iter_mut().for_each(cookies::mask);
        }
        let brief = list(&["name", "domain", "httpOnly", "secure", "sameSite"]);
        let summary = json!({ "total": brief.len(), "fallbackUsed": false, "cookies": brief });
        Ok(Output::json(json!({ "fallbackUsed": false, "cookies": whole })).summarised(summary))
    }
}

impl Handle for SetCookie {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let site = Site::of(cx)?;
        let given = self.domain.unwrap_or_else(|| site.host.clone());
        let domain = site.domain(cx, &given)?;
        let is_unfit = |text: &str| text.contains(|c: char| c == ';' || c.is_control());
        let parts = [
            ("name", is_unfit(&self.name) || self.name.contains('=')),
            ("value", is_unfit(&self.value.0)),
            ("path", is_unfit(&self.path) || !self.path.starts_with('/')),
        ];
        if let Some((field, _)) = parts.into_iter().find(|(_, is_unfit)| *is_unfit) {
            return Err(Problem::invalid(
                field,
                "does not fit a cookie: no ; or control character, no = in a name, and a path starts with /.",
            ));
        }
        let secure = self.secure || self.same_site == Some(SameSite::None);
        // Chrome would make every cookie of an https address secure.
        let url = format!("{}://{domain}/", if secure { "https" } else { "http" });
        // Only a cookie for a whole domain reaches the host from a parent, and Chrome refuses one for a public suffix.
        let is_parent = !is_within(&domain, &site.host);
        let cookie = network::SetCookie {
            name: self.name,
            value: self.value.0,
            url: Some(if is_parent { url.replace(&domain, &site.host) } else { url }),
            domain: (given.starts_with('.') || is_parent).then(|| format!(".{domain}")),
            path: Some(self.path),
            secure: Some(secure),
            http_only: Some(self.http_only),
            same_site: self.same_site.map(|same_site| same_site.as_str().to_owned()),
            expires: self.expires,
        };
        let stored = cx.send(cookie).await.map_err(blame("name"))?;
        if stored.success == Some(false) {
            return Err(Problem::invalid(
                "name",
                "was refused. Check its prefix, its size, and that its domain is no public suffix.",
            ));
        }
        Ok(Output::json(json!({})))
    }
}

impl Handle for DeleteCookies {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let site = Site::of(cx)?;
        let domain = self.domain.map(|domain| site.domain(cx, &domain)).transpose()?;
        let mut doomed = site.cookies(cx).await?;
        doomed.retain(|cookie| {
            cookie["name"] == self.name
                && domain.as_ref().map_or(cookies::reaches(cookie, &site.host), |domain| domain_of(cookie) == domain)
                && self.path.as_ref().is_none_or(|path| cookie["path"] == *path)
        });
        for cookie in &doomed {
            let [name, domain, path] = ["name", "domain", "path"].map(|key| cookie.text(key).to_owned());
            let partition_key = cookie.get("partitionKey").cloned();
            cx.send(network::DeleteCookies { name, domain: Some(domain), path: Some(path), partition_key }).await?;
        }
        Ok(Output::json(json!({ "deleted": !doomed.is_empty(), "count": doomed.len() })))
    }
}

impl Handle for AuditCookies {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let site = Site::of(cx)?;
        let domain = self.domain.map(|domain| site.domain(cx, &domain)).transpose()?;
        let mut all = site.cookies(cx).await?;
        all.retain(|cookie| domain.as_ref().is_none_or(|domain| is_within(domain_of(cookie), domain)));
        let row = |cookie: &Value| {
            let mut row = picked(cookie, &["name", "domain", "path", "expires", "httpOnly", "secure", "sameSite"]);
            row["issues"] = cookies::issues(cookie, cx.now() / 1000.0).into();
            row
        };
        let mut rows: Vec<_> = all.iter().map(row).collect();
        let faulty = rows.iter().filter(|row| !row.list("issues").is_empty()).count();
        rows.retain(|row| !self.issues_only || !row.list("issues").is_empty());
        Ok(Output::json(json!({ "total": all.len(), "withIssues": faulty, "cookies": rows })))
    }
}

impl Handle for ExportSessionRaw {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        if cx.browser().call("storage.local.get", json!([EXPORT_SWITCH])).await?[EXPORT_SWITCH] != true {
            let message =
                "Exporting a login is turned off. Only the person can allow it, in the dashboard: see open_dashboard.";
            return Err(Problem::new(Code::PermissionDenied, message));
        }
        let site = Site::of(cx)?;
        let domain = site.domain(cx, self.domain.as_deref().unwrap_or(site.host.trim_start_matches("www.")))?;
        let mut all = site.cookies(cx).await?;
        all.retain(|cookie| is_within(domain_of(cookie), &domain) || cookies::reaches(cookie, &domain));
        let (count, text) = (all.len(), format!("{:#}\n", json!(all)));
        let summary = json!({ "exported": count, "domain": domain, "note": "Whoever has this file is logged in as the person. Delete it after use." });
        let saved = match self.output_path {
            Some(path) => {
                let bytes = text.len();
                let policy_file = cx.settings().policy.source.file.clone();
                let path =
                    cx.connection.request_host_unmasked(HostRequest::WriteInHome { path, text, policy_file }).await?;
                let saved = SavedFile { path: path.as_str().unwrap_or_default().to_owned(), bytes: bytes as u64 };
                artifact::output(Some(&saved), "application/json", summary)
            }
            None => {
                let name = format!("sessions/{}-session.json", artifact::plain_name(&domain));
                let file = HostRequest::SaveArtifact(artifact::request(cx, name, Contents::Text(text), false)?);
                let saved = cx.env.host().request_host_unmasked(file).await?;
                artifact::output(
                    Some(&serde_json::from_value(saved).map_err(Problem::internal)?),
                    "application/json",
                    summary,
                )
            }
        };
        // No link, which a client might follow and show to its model.
        Ok(Output::json(json!({ "cookies": all, "count": count, "domain": domain, "path": saved.raw["path"] }))
            .summarised(saved.raw))
    }
}
