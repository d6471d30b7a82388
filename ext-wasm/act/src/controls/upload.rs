//! Putting local files into a file input.

use tabroost_call::context::Cx;
use tabroost_cdp::dom;
use tabroost_page::scripts::{AttachFiles, ElementHandle, Object, Touch, Uploads, object_argument};
use tabroost_protocol::host_request::{HostRequest, LocalFile};
use tabroost_protocol::policy::Policy;
use tabroost_protocol::{Code, Problem, Result};

use super::field::{Kind, inspect};
use crate::actionability::ElementWait;
use crate::input::mouse;
use crate::input::mouse::Press;
use crate::locate::Element;

/// How long a button has to open the file chooser.
const CHOOSER_MS: f64 = 3000.0;

pub async fn read_files(cx: &Cx, paths: &[String], contents: bool) -> Result<Vec<LocalFile>> {
    let own = cx.settings();
    // Work that an earlier release stored names no folders.
    let settings = if own.policy.source.file.is_empty() { cx.env.host().settings.borrow().clone() } else { own };
    let Policy { source, files, .. } = &settings.policy;
    let folders = [&source.folders[..], &source.roots, &files.folders].concat();
    let mut files = Vec::new();
    for path in paths {
        let file = cx
            .connection
            .request_host(HostRequest::ReadFile { path: path.clone(), contents, folders: folders.clone() })
            .await?;
        files.push(serde_json::from_value(file).map_err(Problem::internal)?);
    }
    Ok(files)
}

/// Returns the element that was named: the input itself, or a button that opens its chooser.
pub async fn upload(wait: &mut ElementWait<'_>, files: &[LocalFile]) -> Result<Element> {
    let action = wait.action();
    let tab = &action.cx.tab;
    let element = wait.element().await?;
    let field = inspect(action, &element).await?;
    let (document, input, takes_several) = if field.kind == Kind::File {
        if field.disabled {
            return Err(crate::actionability::Obstacle::Disabled.problem(&element));
        }
        let input = element.document.object(Object::Field(element.id), Default::default()).await?;
        (element.document.clone(), object_argument(input), field.multiple)
    } else {
        let since = action.cx.now();
        mouse::click(wait, Press::default()).await?;
        let opened = tab.changed.until(|| tab.state().file_chooser.clone().filter(|(at, _)| *at >= since));
        let none = || {
            format!(
                "{} was clicked, but opened no file chooser. Name the file input, or the button that opens it.",
                element.label
            )
        };
        let (_, chooser) =
            tab.ports.within(CHOOSER_MS, opened).await.ok_or_else(|| Problem::new(Code::NotActionable, none()))?;
        let document = tab.document_in(&chooser.frame_id).await?.unwrap_or(element.document.clone());
        let input = document.resolve(chooser.backend_node_id.unwrap_or_default()).await?;
        (document, input, chooser.mode == "selectMultiple")
    };
    if files.len() > 1 && !takes_several {
        return Err(Problem::invalid("files", format!("must have one file, as {} takes no more.", element.label)));
    }

    action.sending();
    document.post(Touch {});
    let paths: Vec<_> = files.iter().map(|file| file.path.clone()).collect();
    let named =
        document.session().send(dom::SetFileInputFiles { object_id: input.object_id.clone(), files: paths.clone() });
    match tab.answer_if_staying(named).await {
        // Unless the person has let the extension read local files, the bytes have to travel.
        Err(problem) if problem.code == Code::Unsupported => {
            let uploads = Uploads(read_files(action.cx, &paths, true).await?);
            tab.answer_if_staying(document.call(AttachFiles { input: ElementHandle(input), uploads })).await?;
        }
        named => _ = named?,
    }
    Ok(element)
}
