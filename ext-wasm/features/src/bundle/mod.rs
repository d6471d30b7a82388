//! Exports a recording as a folder of files.

pub mod files;
pub mod openapi;
mod reports;
pub mod validate;

use std::rc::Rc;

use files::{FILES, MANIFEST, SCHEMA};
use serde_json::{Value, json};
use tabroost_base::json::Fields;
use tabroost_base::text::iso;
use tabroost_call::context::Cx;
use tabroost_protocol::host_request::{Entry, Folder, HostRequest};
use tabroost_protocol::{Code, Problem, Result};

use crate::recording::run::{Run, storage};

/// The dashboard has no working folder. A client can have the files written later.
fn has_files(cx: &Cx) -> bool {
    !Rc::ptr_eq(&cx.connection, &cx.env.host())
}

/// The absolute path of the folder for a new run, by which a client elsewhere finds it too.
pub async fn reserve(cx: &Cx, output_dir: &str) -> Result<String> {
    if !has_files(cx) {
        return Ok(output_dir.to_owned());
    }
    let folder = open(cx, output_dir).await?;
    spare_other_files(cx, &folder, true).await.map(|()| folder.path)
}

/// Writes the run's files into its `output_dir`, and lists them. Called when a run starts, while its status is
/// `Recording`, and at every stop. What it returns is the reply's `artifacts`.
pub async fn write_files(cx: &Cx, run: &Run) -> Result<Value> {
    if !has_files(cx) {
        return Ok(json!({ "outputDir": run.head.output_dir, "artifacts": [] }));
    }
    let folder = open(cx, &run.head.output_dir).await?;
    spare_other_files(cx, &folder, false).await?;
    // The manifest goes last, so that it never describes files that are not there yet.
    for (name, text) in files::render(run, cx.now()).into_iter().rev() {
        let policy_file = cx.settings().policy.source.file.clone();
        cx.connection
            .request_host(HostRequest::WriteText {
                folder: folder.path.clone(),
                name: name.to_owned(),
                text,
                policy_file,
            })
            .await?;
    }
    let written = open(cx, &folder.path).await?;
    let mut listing = listing(&written);
    listing["manifest"] = find(&written, MANIFEST).map(|entry| entry.path.clone()).into();
    Ok(listing)
}

/// `{outputDir, artifacts}`.
pub async fn artifacts(cx: &Cx, output_dir: &str) -> Result<Value> {
    let folder = open(cx, output_dir).await?;
    if folder.entries.is_none() {
        let advice = "robot_training_status shows each run's outputDir, and robot_training_stop writes it.";
        return Err(Problem::new(Code::NotFound, format!("There is no folder {}. {advice}", folder.path)));
    }
    Ok(listing(&folder))
}

/// `{ok, missing, problems, outputDir}`.
pub async fn validate_folder(cx: &Cx, output_dir: &str) -> Result<Value> {
    let folder = open(cx, output_dir).await?;
    let (mut texts, mut missing, mut problems) = (Vec::new(), Vec::new(), Vec::new());
    for (_, name) in FILES {
        if find(&folder, name).is_none() {
            missing.push(name);
            continue;
        }
        match read(cx, &folder, name).await {
            Ok(text) => texts.push((name, text)),
            Err(problem) => problems.push(validate::Flaw { file: name, problem: problem.into_message() }),
        }
    }
    problems.extend(validate::flaws(&texts));
    let ok = missing.is_empty() && problems.is_empty();
    Ok(json!({ "ok": ok, "missing": missing, "problems": problems, "outputDir": folder.path }))
}

async fn open(cx: &Cx, path: &str) -> Result<Folder> {
    let folder = cx.connection.request_host(HostRequest::ListFolder { path: path.to_owned() }).await?;
    serde_json::from_value(folder).map_err(Problem::internal)
}

async fn read(cx: &Cx, folder: &Folder, name: &str) -> Result<String> {
    let text = cx
        .connection
        .request_host(HostRequest::ReadText { folder: folder.path.clone(), name: name.to_owned() })
        .await?;
    serde_json::from_value(text).map_err(Problem::internal)
}

fn find<'a>(folder: &'a Folder, name: &str) -> Option<&'a Entry> {
    folder.entries.iter().flatten().find(|entry| entry.name == name)
}

fn listing(folder: &Folder) -> Value {
    let describe = |entry: &Entry| {
        let kind = if entry.is_folder { "directory" } else { "file" };
        json!({ "name": entry.name, "path": entry.path, "size": entry.bytes, "modifiedAt": iso(entry.modified_at), "kind": kind })
    };
    json!({ "outputDir": folder.path, "artifacts": folder.entries.iter().flatten().map(describe).collect::<Value>() })
}

/// Many projects have a `manifest.json` or a `state.json` of their own. Only a bundle's may be replaced, though at a
/// stop it may be a damaged one.
async fn spare_other_files(cx: &Cx, folder: &Folder, is_starting: bool) -> Result<()> {
    let Some(present) = FILES.iter().find_map(|(_, name)| find(folder, name)) else { return Ok(()) };
    let manifest = read(cx, folder, MANIFEST).await.ok().and_then(|text| serde_json::from_str::<Value>(&text).ok());
    if manifest.as_ref().map_or(!is_starting, |manifest| manifest["schemaVersion"] == SCHEMA) {
        return match manifest.filter(|_| is_starting) {
            Some(manifest) => spare_only_copy(cx, &manifest).await,
            None => Ok(()),
        };
    }
    let complaint = format!("holds {}, which is not part of a bundle. Move it, or use another folder.", present.path);
    Err(Problem::invalid("outputDir", complaint))
}

/// A demonstration's bundle may be replaced only while the store can write it again.
async fn spare_only_copy(cx: &Cx, manifest: &Value) -> Result<()> {
    if manifest["counts"].number("interactions") == 0.0 {
        return Ok(());
    }
    match storage::head(&*cx.ports().store, manifest.text("id")).await {
        Ok(head) if iso(head.started_at) == manifest.text("startedAt") => Ok(()),
        _ => Err(Problem::invalid(
            "outputDir",
            "holds the only copy of an earlier recording. Move it, or use another folder.",
        )),
    }
}
