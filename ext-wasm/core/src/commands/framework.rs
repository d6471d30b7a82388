use tabroost_features::framework;
use tabroost_features::framework::Survey;
use tabroost_page::scripts::InspectNamespace;
use tabroost_protocol::commands::framework::{DetectFramework, InspectFramework};
use tabroost_protocol::script::namespaces;

use super::prelude::*;

impl Handle for DetectFramework {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let document = cx.document().await?;
        let mut survey = Survey::of(&cx.tab, &document).await?;
        if self.versions {
            survey.find_versions(&cx.tab, &document).await?;
        }
        Ok(Output::json(framework::report(&survey.found, &survey.signals)))
    }
}

impl Handle for InspectFramework {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let namespace = namespaces::find(&self.namespace, &self.method)?;
        let document = cx.document().await?;
        let mut survey = Survey::of(&cx.tab, &document).await?;
        survey.found.retain(|one| namespace.frameworks.contains(&one.rule.name));
        if survey.found.is_empty() {
            let names = namespace.frameworks.join(" or ");
            let message = format!("This page is not built with {names}. Call detect_framework to see what it uses.");
            return Err(Problem::new(Code::NotFound, message));
        }
        let result = match self.method.as_str() {
            "getVersion" => {
                survey.find_versions(&cx.tab, &document).await?;
                json!(survey.found[0].version)
            }
            "getSSRMode" => json!(framework::ssr_mode(survey.found[0].rule.name, &survey.signals)),
            method => {
                cx.tab
                    .ask(
                        &document,
                        InspectNamespace { namespace: namespace.name.to_owned(), method: method.to_owned() },
                    )
                    .await?
            }
        };
        let kind = match result {
            Value::String(_) => "string",
            Value::Number(_) => "number",
            Value::Bool(_) => "boolean",
            _ => "object",
        };
        Ok(Output::json(json!({ "result": result, "type": kind })))
    }
}
