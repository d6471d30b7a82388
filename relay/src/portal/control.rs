//! A portal's local socket. It proves that a port is this user's portal before any token is sent there, and stops it.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use tabroost_bridge::frame;
use tabroost_bridge::socket::Stream;
use tabroost_protocol::VERSION;
use tokio::sync::mpsc;
use tokio::time::{sleep, timeout};

use crate::extension::BUILD_ID;
use crate::home::Home;

const TIMEOUT: Duration = Duration::from_secs(10);
const STOP: &str = "stop";

/// What a portal tells whoever connects.
#[derive(Serialize, Deserialize)]
pub struct PortalInfo {
    pub port: u16,
    pub version: String,
    build: String,
    pub args: Vec<String>,
}

impl PortalInfo {
    pub fn is_current(&self) -> bool {
        self.version == VERSION && self.build == BUILD_ID
    }
}

/// The future ends when the portal is told to stop.
pub fn listen(home: &Home, port: u16) -> Result<impl Future<Output = ()> + use<>> {
    let claim = home.portal(port).claim()?.context("another portal holds this port's socket")?;
    let listener = claim.listen()?;
    let args = std::env::args_os().skip(1).map(|arg| arg.to_string_lossy().into_owned()).collect();
    let running = PortalInfo { port, version: VERSION.to_owned(), build: BUILD_ID.to_owned(), args };
    Ok(async move {
        let (_claim, (stop, mut stopped)) = (claim, mpsc::unbounded_channel());
        loop {
            let Stream { mut reader, sender } = tokio::select! {
                stream = listener.accept() => stream,
                _ = stopped.recv() => return,
            };
            sender.send(&running);
            let stop = stop.clone();
            tokio::spawn(async move {
                if frame::read_as(&mut reader).await.is_ok_and(|order: String| order == STOP) {
                    let _ = stop.send(());
                }
            });
        }
    })
}

pub async fn find(home: &Home, port: u16) -> Option<PortalInfo> {
    let mut stream = home.portal(port).connect().await?;
    timeout(TIMEOUT, frame::read_as(&mut stream.reader)).await.ok()?.ok()
}

pub async fn find_all(home: &Home) -> Vec<PortalInfo> {
    let mut found = Vec::new();
    for port in home.portal_ports() {
        found.extend(find(home, port).await);
    }
    found
}

/// Returns once the portal, if there is one, has let go of its port.
pub async fn stop(home: &Home, port: u16) -> Result<()> {
    let Some(stream) = home.portal(port).connect().await else { return Ok(()) };
    stream.sender.send(&STOP);
    let gone = async {
        while super::bind(port).await.is_err() {
            sleep(Duration::from_millis(20)).await;
        }
    };
    ensure!(timeout(TIMEOUT, gone).await.is_ok(), "The portal on port {port} does not stop. End its process.");
    Ok(())
}
