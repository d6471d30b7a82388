//! The frame tree, and how far each frame has got with loading.

use tabroost_cdp::{Event, page};

/// A navigation that the page asked for and that has not begun by then was dropped, as for a `mailto:` link.
const REQUEST_MS: f64 = 400.0;

#[derive(Clone, Debug, Default)]
pub struct Frame {
    pub id: String,
    pub parent: Option<String>,
    pub url: String,
    pub name: String,
    pub origin: String,
    /// The address that failed to load, while Chrome's error page stands in for it.
    pub unreachable: Option<String>,
    /// Until when a navigation that the page asked for may still begin.
    expected_until: f64,
    /// When the navigation began whose document has not arrived yet, and where it leads.
    pub navigating: Option<(f64, String)>,
    /// Its latest navigation is a reload, or a step in the history.
    pub(super) is_revisiting: bool,
    /// Chrome's ids for the load that brought the document, and for the one under way.
    pub(super) loader: String,
    coming_loader: String,
    /// Since when its process has been there without our scripts.
    pub joining_since: Option<f64>,
    /// When we heard that the document had arrived.
    pub committed_at: f64,
    /// It came from the back-forward cache.
    pub(super) is_restored: bool,
    /// It was there before a cut, and has not been heard of since.
    is_doubted: bool,
    pub parsing: bool,
    pub loading: bool,
}

impl Frame {
    pub fn is_navigating(&self) -> bool {
        self.navigating.is_some()
    }

    pub fn expects_navigation(&self, now: f64) -> bool {
        now < self.expected_until
    }

    fn describe(&mut self, frame: &page::Frame) {
        self.is_doubted = false;
        self.parent = frame.parent_id.clone().or(self.parent.take());
        self.url = [&frame.url, frame.url_fragment.as_deref().unwrap_or_default()].concat();
        self.name = frame.name.clone().unwrap_or_default();
        self.origin = frame.security_origin.clone();
        self.unreachable = frame.unreachable_url.clone();
        self.loader = frame.loader_id.clone();
        // A document that needs no request, as a sandboxed `srcdoc`, can arrive in its own process before we listen there.
        if self.is_navigating() && self.loader == self.coming_loader {
            (self.navigating, self.expected_until) = (None, 0.0);
        }
    }

    fn begin(&mut self, url: &str, loader: &str, now: f64) {
        // Each process reports on its own, so the start of a load can be told after its end.
        self.expected_until = 0.0;
        if loader != self.loader {
            (self.navigating, self.coming_loader) = (Some((now, url.to_owned())), loader.to_owned());
        }
    }

    fn on_event(&mut self, event: &Event, now: f64) {
        match event {
            Event::PageFrameRequestedNavigation(asked)
                if asked.frame_id == self.id && asked.disposition == "currentTab" =>
            {
                self.expected_until = now + REQUEST_MS
            }
            Event::PageFrameScheduledNavigation(planned)
                if planned.frame_id == self.id && planned.reason == "metaTagRefresh" && planned.delay <= 1.0 =>
            {
                self.expected_until = now + planned.delay * 1000.0 + REQUEST_MS;
            }
            Event::PageFrameStartedNavigating(started)
                if started.frame_id == self.id && !started.navigation_type.to_lowercase().ends_with("samedocument") =>
            {
                self.is_revisiting = started.navigation_type != "differentDocument";
                self.begin(&started.url, &started.loader_id, now);
            }
            Event::NetworkRequestWillBeSent(begun)
                if begun.frame_id.as_ref() == Some(&self.id)
                    && begun.r#type.as_deref() == Some("Document")
                    && !self.is_navigating() =>
            {
                self.begin(&begun.request.url, &begun.loader_id, now);
            }
            Event::PageNavigatedWithinDocument(moved) if moved.frame_id == self.id => {
                (self.url, self.expected_until) = (moved.url.clone(), 0.0)
            }
            Event::PageDownloadWillBegin(download) if download.frame_id == self.id => {
                (self.navigating, self.expected_until) = (None, 0.0)
            }
            Event::PageFrameStoppedLoading(stopped) if stopped.frame_id == self.id => {
                (self.navigating, self.parsing, self.loading) = (None, false, false)
            }
            Event::PageDomContentEventFired(_) => self.parsing = false,
            _ => {}
        }
    }
}

#[derive(Default)]
pub struct Frames {
    all: Vec<Frame>,
    top: String,
}

impl Frames {
    pub fn top(&self) -> Option<&Frame> {
        self.get(&self.top)
    }

    pub fn get(&self, id: &str) -> Option<&Frame> {
        self.all.iter().find(|frame| frame.id == id)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Frame> {
        self.all.iter()
    }

    pub fn children_of<'a>(&'a self, parent: &'a str) -> impl Iterator<Item = &'a Frame> {
        self.iter().filter(move |frame| frame.parent.as_deref() == Some(parent))
    }

    fn entry(&mut self, id: &str) -> &mut Frame {
        let at = self.all.iter().position(|frame| frame.id == id).unwrap_or_else(|| {
            self.all.push(Frame { id: id.to_owned(), ..Frame::default() });
            self.all.len() - 1
        });
        &mut self.all[at]
    }

    fn describe(&mut self, description: &page::Frame) -> &mut Frame {
        let id = &description.id;
        self.entry(id).describe(description);
        if self.entry(id).parent.is_none() {
            self.top = id.to_owned();
        }
        self.entry(id)
    }

    pub(crate) fn learn_tree(&mut self, tree: &page::FrameTree, now: f64) {
        let told = &tree.frame;
        // Its document came while the debugger was away.
        if self.get(&told.id).is_some_and(|known| known.is_doubted && known.loader != told.loader_id) {
            self.commit(told, true, now);
        }
        self.describe(told);
        tree.child_frames.iter().flatten().for_each(|child| self.learn_tree(child, now));
    }

    fn commit(&mut self, description: &page::Frame, is_fresh: bool, now: f64) {
        self.remove_children(&description.id);
        let frame = self.describe(description);
        (frame.navigating, frame.expected_until, frame.committed_at) = (None, 0.0, now);
        frame.is_restored = !is_fresh;
        (frame.parsing, frame.loading) = (is_fresh && frame.parent.is_none(), is_fresh);
    }

    /// Call after a cut, before the tree is learnt again.
    pub(super) fn doubt(&mut self) {
        for frame in &mut self.all {
            (frame.is_doubted, frame.joining_since) = (true, None);
        }
    }

    pub(super) fn drop_doubted(&mut self) {
        self.all.retain(|frame| !frame.is_doubted || frame.parent.is_none());
    }

    /// Ends the loads whose end may have been told during a cut. `is_at_rest` if Chrome shows the tab as loaded.
    pub(super) fn catch_up(&mut self, ready_state: Option<&str>, is_at_rest: bool) {
        for frame in &mut self.all {
            frame.parsing &= ready_state.is_none_or(|state| state == "loading");
            if is_at_rest || frame.parent.is_some() {
                (frame.navigating, frame.loading) = (None, false);
            }
        }
    }

    fn remove_children(&mut self, parent: &str) {
        for child in self.children_of(parent).map(|frame| frame.id.clone()).collect::<Vec<_>>() {
            self.remove(&child);
        }
    }

    fn remove(&mut self, id: &str) {
        self.remove_children(id);
        self.all.retain(|frame| frame.id != id);
    }

    pub(super) fn set_joining(&mut self, id: &str, since: Option<f64>) {
        self.all.iter_mut().filter(|frame| frame.id == id).for_each(|frame| frame.joining_since = since);
    }

    /// For a navigation that we start ourselves.
    pub fn expect(&mut self, now: f64) {
        let top = self.top.clone();
        self.entry(&top).expected_until = now + REQUEST_MS;
    }

    pub fn on_event(&mut self, event: &Event, now: f64) {
        match event {
            Event::PageFrameAttached(attached) => {
                self.entry(&attached.frame_id).parent = Some(attached.parent_frame_id.clone())
            }
            Event::PageFrameDetached(detached) if detached.reason != "swap" => self.remove(&detached.frame_id),
            Event::PageFrameNavigated(navigated) => {
                self.commit(&navigated.frame, navigated.r#type != "BackForwardCacheRestore", now)
            }
            _ => self.all.iter_mut().for_each(|frame| frame.on_event(event, now)),
        }
    }
}
