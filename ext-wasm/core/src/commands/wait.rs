use tabroost_act::condition::judge::evaluate;
use tabroost_act::condition::look;
use tabroost_act::locate;
use tabroost_chrome::debugger::is_document_gone;
use tabroost_page::scripts::WaitForQuiet;
use tabroost_page::tab::ReadOptions;
use tabroost_protocol::commands::wait::{Wait, WaitFor, WaitForIdle, WaitForNetworkIdle};
use tabroost_protocol::condition::Test;

use super::prelude::*;

/// How often to look again at a page that has not mutated.
const POLL_MS: f64 = 100.0;
const QUIET_MS: u32 = 500;
const LONGEST_IDLE_WAIT_MS: u32 = 15_000;

impl Handle for Wait {
    type Cx = Cx;

    async fn run(self, cx: &Cx) -> Result<Output> {
        cx.ports().runtime.sleep(self.seconds * 1000.0).await;
        Ok(Output::json(json!({ "action": "wait", "seconds": self.seconds })))
    }
}

impl Handle for WaitFor {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let waited = f64::from(self.timeout).min(cx.deadline - cx.now()).round();
        let message = format!(
            "{} was not {} after {waited} ms. Take a snapshot to see what is there.",
            locate::describe(&self.target),
            self.state.as_str()
        );
        let late = Problem::new(Code::Timeout, message);
        cx.waiting_on(Some(late.clone()));
        let test = self.test();
        let reached = async {
            loop {
                let page = Ok(cx.tab.read(ReadOptions::default()).await?);
                match look::observe(Some(cx), &page, &test, &[]).await {
                    Ok(observed) if evaluate(&test, &observed).holds() => return Ok(()),
                    Ok(_) => cx.tab.next_change(POLL_MS).await?,
                    Err(problem) if is_document_gone(&problem) => {}
                    // The element that should go has gone.
                    Err(problem) if problem.code == Code::StaleRef && matches!(test, Test::Not(_)) => return Ok(()),
                    Err(problem) => return Err(problem),
                }
            }
        };
        cx.ports().within(f64::from(self.timeout), reached).await.unwrap_or(Err(late))?;
        Ok(Output::json(json!({ "action": "wait_for", "selector": locate::as_selector(&self.target), "found": true })))
    }
}

impl Handle for WaitForNetworkIdle {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let started = cx.now();
        loop {
            cx.tab.blocker().map_or(Ok(()), Err)?;
            let (pending, last_active) = cx.tab.network_activity();
            let (now, give_up) = (cx.now(), started + f64::from(self.timeout));
            let idle_at =
                if pending > 0 { f64::INFINITY } else { last_active.max(started) + f64::from(self.idle_time) };
            if now >= idle_at {
                return Ok(Output::json(json!({ "status": "idle", "elapsed": (now - started) as u64 })));
            }
            if now >= give_up {
                return Ok(Output::json(
                    json!({ "status": "timeout", "elapsed": (now - started) as u64, "pendingAtTimeout": pending }),
                ));
            }
            cx.tab.next_event(idle_at.min(give_up) - now).await;
        }
    }
}

impl Handle for WaitForIdle {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let give_up = cx.now() + f64::from(self.timeout.min(LONGEST_IDLE_WAIT_MS));
        let is_idle = loop {
            let document = cx.document().await?;
            match cx.tab.ask(&document, WaitForQuiet { quiet_ms: QUIET_MS, limit_ms: give_up - cx.now() }).await {
                Err(problem) if is_document_gone(&problem) => cx.tab.next_event(POLL_MS).await,
                answer => break answer?,
            }
        };
        Ok(Output::json(json!({ "status": if is_idle { "idle" } else { "timeout" } })))
    }
}
