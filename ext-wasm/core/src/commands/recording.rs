use tabroost_base::text::iso;
use tabroost_features::recording::recorder;
use tabroost_features::recording::recorder::Recorder;
use tabroost_features::recording::run::{RunHeader, StopReason, storage};
use tabroost_features::visibility;
use tabroost_protocol::commands::recording::{GetRecordingStatus, StartRecording, StopRecording};

use super::prelude::*;

fn started(head: &RunHeader) -> Value {
    json!({ "sessionId": head.id, "startedAt": iso(head.started_at), "tabId": head.tabs.first(), "url": head.target_url })
}

impl HandleWith for StartRecording {
    type Cx = TabCx;
    type State = Rc<Recorder>;

    async fn run(self, cx: &TabCx, recorder: &Self::State) -> Result<Output> {
        let _turn = recorder.turn.turn().await;
        if let Some(live) = recorder.live() {
            let head = &live.run.borrow().head;
            let mut reply = started(head);
            reply["alreadyActive"] = true.into();
            return if head.tabs.contains(&cx.tab.id) { Ok(Output::json(reply)) } else { Err(live.in_the_way()) };
        }
        let id = cx.ports().uuid();
        let head = RunHeader {
            recording_id: id.clone(),
            id,
            is_session: true,
            target_url: cx.browser().tab_info(cx.tab.id).await?.url,
            tabs: vec![cx.tab.id],
            max_duration_sec: self.limits.max_duration_sec,
            max_interactions: self.limits.max_interactions,
            ..RunHeader::default()
        };
        // Only the latest session can be collected. One that nobody fetched goes on as a training run.
        recorder.store_ended().await?;
        let (store, mut kept) = (&*cx.ports().store, None);
        for earlier in storage::heads(store).await?.into_iter().filter(|head| head.is_session) {
            if earlier.collected {
                storage::delete(store, &earlier.id).await?;
            } else {
                kept = Some(earlier.id.clone());
                let output_dir = format!("runs/{}", earlier.id);
                storage::save_head(store, RunHeader { is_session: false, output_dir, ..earlier }).await?;
            }
        }
        let live = recorder::begin(recorder, head).await?;
        let mut reply = started(&live.run.borrow().head);
        kept.inspect(|id| reply["uncollectedRunId"] = json!(id));
        Ok(Output::json(reply))
    }
}

impl HandleWith for StopRecording {
    type Cx = Cx;
    type State = Rc<Recorder>;

    async fn run(self, cx: &Cx, recorder: &Self::State) -> Result<Output> {
        let (store, _turn) = (&cx.ports().store, recorder.turn.turn().await);
        let live = recorder.live();
        if let Some(live) = live.as_ref().filter(|live| live.run.borrow().head.is_session) {
            live.stop(StopReason::Manual).await?;
        }
        recorder.store_ended().await?;
        let idle = || Problem::new(Code::NotFound, "Nothing is being recorded. Call start_recording.");
        let waiting = storage::heads(&**store).await?.into_iter().find(|head| head.is_session && !head.collected);
        let head = waiting.ok_or_else(|| live.map_or_else(idle, |live| live.in_the_way()))?;
        let mut run = storage::load(&**store, &head.id).await?;
        visibility::check_run(cx, &run)?;
        run.head.collected = true;
        store.write(run.writes([])).await?;
        Ok(Output::json(run.session()))
    }
}

impl HandleWith for GetRecordingStatus {
    type Cx = Cx;
    type State = Rc<Recorder>;

    async fn run(self, _cx: &Cx, recorder: &Self::State) -> Result<Output> {
        Ok(Output::json(recorder.status()))
    }
}
