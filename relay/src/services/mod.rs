//! What the relay does for the extension, which cannot do it itself: files, HTTP requests, e-mail, OCR and language models.

pub mod crawlio;
mod files;
mod folders;
pub mod http;
mod mail;
mod model_names;
pub mod models;
mod ocr;
pub mod pipe;
pub mod proxy;
mod uploads;

use async_trait::async_trait;
use serde_json::{Value, json};
use tabroost_bridge::services::Services;
use tabroost_protocol::host_request::HostRequest;
use tabroost_protocol::{Problem, Result};

use crate::home::Home;
use crate::{artifacts, file_access, secrets};

/// The services that any process can give, as they need neither a client nor a launched browser.
pub struct BasicServices;

#[async_trait]
impl Services for BasicServices {
    async fn serve(&self, request: HostRequest) -> Result<Value> {
        serve(request).await
    }
}

fn in_home(work: impl FnOnce(&Home) -> anyhow::Result<()>) -> Result<Value> {
    let refusal = |error| Problem::new(tabroost_protocol::Code::InvalidParam, format!("{error:#}"));
    Home::find().and_then(|home| work(&home)).map(|()| Value::Null).map_err(refusal)
}

/// On another thread, so that a slow disk holds up no other call.
pub async fn serve(request: HostRequest) -> Result<Value> {
    let work = move || match request {
        HostRequest::ReadFile { path, contents, folders } => {
            file_access::check_upload(path.as_ref(), &folders)?;
            files::read(&path, contents).map(|file| json!(file))
        }
        HostRequest::ReadUpload { path, contents, folders } => {
            uploads::read(&path, contents, &folders).map(|upload| json!(upload))
        }
        HostRequest::PostJson { url, headers, body } => {
            http::post_json(&url, &headers, &body).map(|answer| json!(answer))
        }
        HostRequest::SendMail(mail) => mail::send(*mail).map(|answer| json!(answer)),
        HostRequest::SaveArtifact(artifact) => artifacts::save(artifact).map(|file| json!(file)),
        HostRequest::KeepFile { artifact, download } => artifacts::keep(*artifact, download).map(|file| json!(file)),
        HostRequest::ListProfiles | HostRequest::SwitchProfile { .. } => {
            Err(Problem::new(tabroost_protocol::Code::Unsupported, "Only a client can list or choose profiles."))
        }
        HostRequest::ChooseModel { name } => models::choose(name).map(|model| json!(model)),
        HostRequest::AskModel { provider, body } => models::ask(&provider, &body).map(|answer| json!(answer)),
        HostRequest::ListFolder { path } => folders::list(&path).map(|folder| json!(folder)),
        HostRequest::ReadText { folder, name } => folders::read(&folder, &name).map(Value::from),
        HostRequest::WriteText { folder, name, text, policy_file } => {
            folders::write(&folder, &name, &text, &policy_file).map(|()| Value::Null)
        }
        HostRequest::WriteInHome { path, text, policy_file } => {
            files::write_in_home(&path, &text, &policy_file).map(|path| json!(path))
        }
        HostRequest::Ocr { base64, language } => ocr::read(&base64, &language).map(Value::from),
        HostRequest::Crux { key, query } => http::crux(key, &query).map(|answer| json!(answer)),
        HostRequest::Crawlio(request) => crawlio::send(request).map(|answer| json!(answer)),
        HostRequest::RereadSecrets => Err(Problem::internal("Only the host reads secrets")),
        HostRequest::SetSecret { secret, is_code_key } => in_home(|home| secrets::set_given(home, secret, is_code_key)),
        HostRequest::RemoveSecret { name } => in_home(|home| secrets::remove(home, &name).map(drop)),
        HostRequest::Pipe(_) => Err(pipe::not_launched()),
    };
    tokio::task::spawn_blocking(work).await.map_err(Problem::internal)?
}
