//! The files that a run keeps in the artifact folder: tables and downloads. None replaces another.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;
use tabroost_base::text::quoted;
use tabroost_call::artifact;
use tabroost_call::context::Caller;
use tabroost_page::tab::Download;
use tabroost_protocol::commands::routines::SheetFormat;
use tabroost_protocol::host_request::{Contents, HostRequest, SavedFile};
use tabroost_protocol::{Code, Problem, Result};

use super::flow::Run;
use super::locate::SLOW_MS;
use super::step::Replayer;
use crate::routine::Step;
use crate::sheet::write;
use crate::steps::template::{self, Piece, Values};

const DOWNLOAD_MS: f64 = 600_000.0;
const MOST_VALUE_BYTES: usize = 100;

/// With only what every system takes in a file's name, and in one step of a path.
fn plain(text: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || " ._-()+,&#".contains(c);
    text.chars().map(|c| if is_plain(c) { c } else { '_' }).collect()
}

/// A value can neither leave its folder nor hide its file.
pub fn name(template: &str, values: &Values) -> String {
    let spell = |piece| match piece {
        Piece::Text(text) => text.split('/').map(plain).collect::<Vec<_>>().join("/"),
        Piece::Param(name) => {
            let value = plain(values.get(name).map_or("", |value| value.trim()));
            value[..value.floor_char_boundary(MOST_VALUE_BYTES)].to_owned()
        }
    };
    let tidy = |step: &str| {
        let words: Vec<_> = step.split('.').filter(|word| !word.trim().is_empty()).collect();
        let stem = words.first().map_or(String::new(), |stem| stem.trim().to_uppercase());
        // Windows has devices of these names in every folder.
        let is_device = ["", "CON", "PRN", "AUX", "NUL"].contains(&stem.as_str())
            || stem.len() == 4
                && (stem.starts_with("COM") || stem.starts_with("LPT"))
                && stem.ends_with(char::is_numeric);
        let is_nameless = step.starts_with('.') && words.len() == 1;
        format!(
            "{}{}{}",
            if is_device || is_nameless { "_" } else { "" },
            if is_nameless { "." } else { "" },
            words.join(".").trim()
        )
    };
    template::pieces(template)
        .into_iter()
        .map(spell)
        .collect::<String>()
        .split('/')
        .map(tidy)
        .collect::<Vec<_>>()
        .join("/")
}

/// Gives the file's path.
pub async fn keep(caller: &Caller, name: String, bytes: &[u8], download: Option<String>) -> Result<String> {
    caller.env.need_host("Saving a file")?;
    let artifact = artifact::request(caller, name, Contents::Base64(BASE64_STANDARD.encode(bytes)), false)?.into();
    Ok(caller.env.host().ask_host::<SavedFile>(HostRequest::KeepFile { artifact, download }).await?.path)
}

/// As [`write::file`], without the secrets that the caller may not see.
pub fn table(caller: &Caller, format: SheetFormat, headers: &[String], mut records: Vec<Value>) -> Result<Vec<u8>> {
    for record in &mut records {
        caller.vault().mask_json(record);
        if caller.settings().redact_secrets {
            caller.vault().redact_json(record);
        }
    }
    let mut headers = headers.to_vec();
    headers.iter_mut().for_each(|header| caller.vault().mask(header));
    write::file(format, &headers, &records)
}

impl Run<'_> {
    fn file_name(&self, template: &str, values: &Values) -> String {
        let secrets = self.known_secrets();
        let public = |(name, value): (&String, &String)| {
            (name.clone(), self.caller.vault().masked(&secrets.without_known(value)).into_owned())
        };
        name(template, &values.iter().map(public).collect())
    }

    /// A dry run keeps none.
    pub(super) async fn keep_table(
        &mut self,
        file: &str,
        values: &Values,
        headers: &[String],
        records: &[Value],
    ) -> Result<()> {
        let Some(format) = write::format_of(file).filter(|_| !self.is_dry) else { return Ok(()) };
        let (secrets, mut records) = (self.known_secrets(), records.to_vec());
        let mut hide = |text: &mut String| *text = secrets.without_known(text);
        records.iter_mut().for_each(|record| template::each_string(record, &mut hide));
        let bytes = table(self.caller, format, headers, records)?;
        let path = keep(self.caller, self.file_name(file, values), &bytes, None).await?;
        self.files.push(path);
        Ok(())
    }

    pub(super) async fn keep_download(&mut self, step: &Step, file: &str, values: &Values) -> Result<String> {
        let tab = Replayer::new(self.caller, &self.state, values, values).tab(step.tab).await?;
        let find = |fits: &dyn Fn(&Download) -> bool| tab.state().downloads.iter().find(|it| fits(it)).cloned();
        let is_new = |it: &Download| it.at >= self.input_at && !self.kept_downloads.contains(&it.guid);
        let begun = tab.ports.within(SLOW_MS, tab.changed.until(|| find(&is_new))).await.ok_or_else(|| {
            Problem::new(Code::NotFound, "No download began. Put this step right after the one that starts it.")
        })?;
        let ended = tab.changed.until(|| find(&|it| it.guid == begun.guid && !it.is_running()));
        let fail =
            |code, complaint| Problem::new(code, format!("The download {} {complaint}", quoted(&begun.filename, 100)));
        let download = match tab.ports.within(DOWNLOAD_MS, ended).await {
            None => {
                return Err(fail(
                    Code::Timeout,
                    "did not end in 10 minutes. The browser may be asking where to save it.",
                ));
            }
            Some(download) if download.state != "completed" => {
                return Err(fail(Code::Rejected, "was cancelled or failed."));
            }
            Some(download) => download,
        };
        let unknown = "is in the browser's download folder, and cannot be moved until the person allows downloads in \
                       the dashboard's settings.";
        let path = download.path.ok_or_else(|| fail(Code::PermissionDenied, unknown))?;
        // The routine or the site decides what kind of file it is, and never a value.
        let has_ending = file.rsplit_once('.').is_some_and(|(_, ending)| ending.chars().all(char::is_alphanumeric));
        let ending =
            download.filename.rsplit_once('.').filter(|_| !has_ending).map(|(_, it)| format!(".{}", plain(it)));
        let name = self.file_name(&format!("{file}{}", ending.unwrap_or_default()), values);
        let kept = keep(self.caller, name, &[], Some(path)).await?;
        self.kept_downloads.push(download.guid);
        self.files.push(kept.clone());
        Ok(kept)
    }
}
