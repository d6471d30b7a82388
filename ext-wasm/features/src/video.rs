//! A GIF of what a client does: a frame at each click, and one after each action.
//!
//! Frames are still pictures and no screencast, as only a still can be taken with the page's secrets surely hidden.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use futures::FutureExt;
use serde_json::{Value, json};
use tabroost_act::screen_mask::{Medium, ScreenMask, secrets_in};
use tabroost_act::screenshot;
use tabroost_base::json::Fields;
use tabroost_base::output::Output;
use tabroost_call::artifact::File;
use tabroost_call::context::{Cx, OnClick, TabCx};
use tabroost_page::scripts::ReadViewport;
use tabroost_privacy::site_rules::Access;
use tabroost_protocol::commands::dialog::HandleDialog;
use tabroost_protocol::commands::screenshot::TakeScreenshot;
use tabroost_protocol::{Code, Command, Effect, Problem, Result};

use crate::recording::pictures::sites_of;

const MOST_FRAMES: usize = 400;
const MOST_BYTES: usize = 40 << 20;
/// Less than the time for which a click stays guarded after its aim.
const SHOT_MS: f64 = 2500.0;
/// How long a frame is shown.
const CLICK_MS: u32 = 600;
const PAGE_MS: u32 = 1000;

/// The one that each client is making.
#[derive(Default)]
pub struct Videos(RefCell<HashMap<String, Rc<Video>>>);

#[derive(Default)]
pub struct Video {
    name: String,
    frames: RefCell<Vec<Frame>>,
    sites: RefCell<BTreeSet<String>>,
    /// Those that no field gives away, such as a routine's.
    secrets: RefCell<Vec<String>>,
    bytes: Cell<usize>,
    skipped: Cell<usize>,
    is_full: Cell<bool>,
}

struct Frame {
    /// A JPEG, as base64.
    data: String,
    /// In the picture's pixels.
    click: Option<[f64; 2]>,
    /// What the page said, and which of that is blacked out.
    text: String,
    hidden: Vec<String>,
}

impl Videos {
    /// `field` is the argument that gave the name.
    pub async fn start(&self, cx: &Cx, name: Option<String>, field: &str) -> Result<Rc<Video>> {
        cx.settings().policy.check(TakeScreenshot::NAME)?;
        if name.as_ref().is_some_and(|name| !name.to_lowercase().ends_with(".gif")) {
            return Err(Problem::invalid(field, "must end in .gif."));
        }
        let name = tabroost_call::artifact::name(cx, name, "videos", ".gif");
        let touched = File::new(cx, Some(name.clone()), "", "").touch().await;
        touched.map_err(|problem| problem.with_field_renamed("filename", field))?;
        if self.of(cx).is_some() {
            return Err(Problem::new(Code::InvalidParam, "A video is being made already. Call stop_video first."));
        }
        let video = Rc::new(Video { name, ..Video::default() });
        self.0.borrow_mut().insert(cx.client().id.clone(), video.clone());
        Ok(video)
    }

    pub fn of(&self, cx: &Cx) -> Option<Rc<Video>> {
        self.0.borrow().get(&cx.client().id).cloned()
    }

    pub fn take(&self, client: &str) -> Option<Rc<Video>> {
        self.0.borrow_mut().remove(client)
    }

    /// Runs a command, and films it if its client is making a video.
    pub async fn film(&self, cx: &TabCx, work: impl Future<Output = Result<Output>>) -> Result<Output> {
        let acts = cx.spec.effect == Effect::Input || cx.spec.name == HandleDialog::NAME;
        let Some(video) = self.of(cx).filter(|_| acts) else { return work.await };
        if video.frames.borrow().is_empty() {
            video.add_frame(cx, None).await;
        }
        let camera = video.clone();
        let on_click: Rc<OnClick> = Rc::new(move |cx, point| {
            let video = camera.clone();
            async move { video.add_frame(cx, Some(point)).await }.boxed_local()
        });
        cx.trail().on_click.replace(Some(on_click));
        let result = work.await;
        video.add_frame(cx, None).await;
        result
    }
}

impl Video {
    pub fn hide(&self, secrets: impl Iterator<Item = String>) {
        self.secrets.borrow_mut().extend(secrets.filter(|secret| !secret.is_empty()));
    }

    async fn add_frame(&self, cx: &TabCx, click: Option<[f64; 2]>) {
        if self.frames.borrow().len() >= MOST_FRAMES || self.bytes.get() >= MOST_BYTES {
            return self.is_full.set(true);
        }
        if matches!(cx.tab.url().as_str(), "" | "about:blank") || cx.tab.blocker().is_some() {
            return;
        }
        let Some(frame) = cx.ports().within(SHOT_MS, self.shoot(cx, click)).await.flatten() else {
            return self.skipped.update(|count| count + 1);
        };
        self.bytes.update(|bytes| bytes + frame.data.len() + frame.text.len());
        self.sites.borrow_mut().extend(sites_of(&cx.tab));
        self.frames.borrow_mut().push(frame);
    }

    async fn shoot(&self, cx: &TabCx, click: Option<[f64; 2]>) -> Option<Frame> {
        let top = cx.tab.known_top().filter(|top| !top.facts.borrow().opt_out)?;
        cx.check_all_frames(Access::ReadOnly).ok().filter(|()| cx.site_rules().access(&cx.tab.url()).may_read())?;
        let (density, secrets) = (cx.tab.ask(&top, ReadViewport {}).await.ok()?.density, self.secrets.borrow().clone());
        let mask = ScreenMask::draw_also(cx, Medium::Video, &secrets).await.ok()?;
        let shot = cx.send(screenshot::call_for(Some(90), None, false));
        let (data, hidden) = (screenshot::await_shot(cx, shot).await.ok()?.data, mask.hidden());
        let text = mask.lift_if_it_held(cx).await?;
        Some(Frame { data, click: click.map(|point| point.map(|length| length * density)), text, hidden })
    }

    /// Writes the file, and gives the result of `stop_video`.
    pub async fn save(&self, cx: &Cx) -> Result<Output> {
        crate::visibility::check_sites(cx, &self.sites.take())?;
        let (mut frames, secrets) = (self.frames.take(), self.secrets.take());
        let taken = frames.len();
        // A page may show a text before it is known as a secret, as a code that is then typed.
        frames.retain(|frame| secrets_in(cx, &frame.text, &secrets).iter().all(|secret| frame.hidden.contains(secret)));
        if frames.is_empty() {
            let advice = "A frame is taken at each action on a page that may be pictured.";
            return Err(Problem::new(Code::NotFound, format!("The video has no frames, so none was saved. {advice}")));
        }
        let shown_ms = |frame: &Frame| if frame.click.is_some() { CLICK_MS } else { PAGE_MS };
        let mut result = json!({
            "frames": frames.len(),
            "clicks": frames.iter().filter(|frame| frame.click.is_some()).count(),
            "durationMs": frames.iter().map(shown_ms).sum::<u32>(),
            "framesLeftOut": self.skipped.get() + taken - frames.len(),
        });
        if self.is_full.get() {
            result["note"] = "The video was full, so its end is missing.".into();
        }
        let frames: Value =
            frames.iter().map(|it| json!({ "data": it.data, "click": it.click, "ms": shown_ms(it) })).collect();
        let gif = cx.browser().call("shell.makeGif", json!([frames])).await?;
        let mut file = File::new(cx, Some(self.name.clone()), "", "");
        file.write_base64(gif.text("data")).await?;
        Ok(file.output("image/gif", result))
    }
}
