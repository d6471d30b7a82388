//! The framing of every link, which is Chrome's for native messaging: a 32-bit little-endian length, then JSON.

use std::io;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::sync::mpsc;

/// Room for the largest file that the extension may ask for, in base64.
const MAX_BYTES: usize = 128 << 20;

const HEADER: usize = size_of::<u32>();

/// A message with its header.
pub(crate) struct Frame(Vec<u8>);

impl Frame {
    pub fn new(message: &impl Serialize) -> Self {
        let mut bytes = vec![0; HEADER];
        serde_json::to_writer(&mut bytes, message).expect("wire messages have string keys");
        let length = u32::try_from(bytes.len() - HEADER).unwrap_or(u32::MAX);
        bytes[..HEADER].copy_from_slice(&length.to_le_bytes());
        Self(bytes)
    }

    pub fn json(&self) -> &[u8] {
        &self.0[HEADER..]
    }

    async fn write(&self, writer: &mut (impl AsyncWrite + Unpin)) -> io::Result<()> {
        writer.write_all(&self.0).await?;
        writer.flush().await
    }
}

/// The next frame's JSON. The end of the stream is an error.
pub async fn read(reader: &mut (impl AsyncRead + Unpin)) -> io::Result<Vec<u8>> {
    let length = reader.read_u32_le().await? as usize;
    if length > MAX_BYTES {
        return Err(io::Error::new(io::ErrorKind::InvalidData, format!("a frame of {length} bytes is over the limit")));
    }
    let mut json = vec![0; length];
    reader.read_exact(&mut json).await?;
    Ok(json)
}

pub async fn read_as<T: DeserializeOwned>(reader: &mut (impl AsyncRead + Unpin)) -> io::Result<T> {
    Ok(serde_json::from_slice(&read(reader).await?)?)
}

/// Writes frames whole and in order, without making their senders wait for a slow reader.
#[derive(Clone)]
pub struct FrameSender(mpsc::UnboundedSender<Frame>);

impl FrameSender {
    pub(crate) fn new(mut writer: impl AsyncWrite + Unpin + Send + 'static) -> Self {
        let (sender, mut frames) = mpsc::unbounded_channel::<Frame>();
        tokio::spawn(async move {
            while let Some(frame) = frames.recv().await
                && frame.write(&mut writer).await.is_ok()
            {}
        });
        Self(sender)
    }

    /// A broken link is left for its reading side to notice.
    pub(crate) fn push(&self, frame: Frame) {
        let _ = self.0.send(frame);
    }

    pub fn send(&self, message: &impl Serialize) {
        self.push(Frame::new(message));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{limits, surrogates};

    /// As in `wasm-tests/tests/fuzzing.rs`, `FUZZ_CASES` makes it longer.
    #[tokio::test]
    async fn a_damaged_stream_gives_the_frames_before_the_damage_and_then_ends() {
        let messages = [serde_json::json!({ "conn": 1, "message": ["é\"[", {}] }), "x".repeat(300).into(), 7.into()];
        let frames = messages.map(|message| Frame::new(&message));
        let whole: Vec<u8> = frames.iter().flat_map(|frame| frame.0.clone()).collect();
        for seed in 0..std::env::var("FUZZ_CASES").map_or(500, |cases| cases.parse().expect("FUZZ_CASES is a number")) {
            let (mut rng, mut bytes) = (fastrand::Rng::with_seed(seed), whole.clone());
            let from = rng.usize(..bytes.len());
            let to = bytes.len().min(from + rng.usize(..8));
            let noise: Vec<_> = (0..rng.usize(..8)).map(|_| rng.choice(*b"\0\x01\x07\xff\\ud8\"[{").unwrap()).collect();
            bytes.splice(from..to, noise);

            let (mut stream, mut read_so_far, mut sound) = (bytes.as_slice(), 0, frames.iter());
            while let Ok(mut json) = read(&mut stream).await {
                read_so_far += HEADER + json.len();
                assert!(read_so_far > from || sound.next().unwrap().json() == json, "seed {seed}");
                let was_json = serde_json::from_slice::<serde_json::Value>(&json).ok();
                surrogates::repair(&mut json);
                limits::blank_deep_nesting(&mut json);
                assert!(was_json.is_none() || was_json == serde_json::from_slice(&json).ok(), "seed {seed}");
            }
            assert!(sound.next().is_none_or(|next| read_so_far + next.0.len() > from), "seed {seed}");
        }
    }
}
