use tabroost_chrome::browser::web_url;
use tabroost_features::devtools::{picked, vitals};
use tabroost_protocol::commands::performance::CruxMetrics;
use tabroost_protocol::host_request::{CruxAnswer, HostRequest};

use super::prelude::*;

impl Handle for CruxMetrics {
    type Cx = Cx;

    async fn run(self, cx: &Cx) -> Result<Output> {
        let mut url = web_url("url", &self.url)?;
        // CrUX keeps no queries or fragments, and they may hold secrets.
        url.set_query(None);
        url.set_fragment(None);
        let (page, origin) =
            (format!("{}{}", url.origin().ascii_serialization(), url.path()), url.origin().ascii_serialization());
        let mut result = json!({ "available": false, "url": self.url });
        self.form_factor.inspect(|form| result["formFactor"] = form.as_str().into());
        let mut reason = "CrUX has no data for this address or its origin: too few people visit it.".to_owned();
        for (level, address) in [("url", page), ("origin", origin)] {
            let mut query = picked(&result, &["formFactor"]);
            query[level] = address.as_str().into();
            match cx.connection.ask_host::<CruxAnswer>(HostRequest::Crux { key: self.api_key.clone(), query }).await {
                Ok(answer) if answer.status == 404 => continue,
                Ok(answer) if answer.body["record"].is_object() => {
                    let mut found = vitals::of_crux(&answer.body["record"]);
                    (result["available"], result["collectionPeriod"], result["metrics"]) =
                        (true.into(), found["collectionPeriod"].take(), found["metrics"].take());
                    if level == "origin" {
                        result["origin"] = address.into();
                    }
                    return Ok(Output::json(result));
                }
                Ok(answer) => {
                    reason = format!(
                        "The CrUX API answered HTTP {}. {}",
                        answer.status,
                        answer.body["error"].text("message")
                    )
                }
                Err(problem) => reason = problem.into_message(),
            }
            break;
        }
        result["reason"] = reason.trim().into();
        Ok(Output::json(result))
    }
}
