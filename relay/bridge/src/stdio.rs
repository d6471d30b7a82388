//! Standard input and output as async streams.

use tokio::io::{AsyncRead, AsyncWrite};

pub type Input = Box<dyn AsyncRead + Unpin + Send>;
pub type Output = Box<dyn AsyncWrite + Unpin + Send>;

/// Tokio's own handles pass every message through another thread, which about doubles an MCP round trip. Pipes and
/// sockets can be polled instead.
pub fn open() -> (Input, Output) {
    #[cfg(unix)]
    if let Some(streams) = unix::polled() {
        return streams;
    }
    (Box::new(tokio::io::stdin()), Box::new(tokio::io::stdout()))
}

#[cfg(unix)]
mod unix {
    use std::os::fd::{AsFd, OwnedFd};

    use rustix::fs::{FileType, fstat};
    use tokio::net::unix::pipe::{Receiver, Sender};

    pub fn polled() -> Option<(super::Input, super::Output)> {
        let (input, output) = (pollable(std::io::stdin())?, pollable(std::io::stdout())?);
        for stream in [&input, &output] {
            rustix::io::ioctl_fionbio(stream, true).ok()?;
        }
        let input = Receiver::from_owned_fd_unchecked(input).ok()?;
        Some((Box::new(input), Box::new(Sender::from_owned_fd_unchecked(output).ok()?)))
    }

    fn pollable(stream: impl AsFd) -> Option<OwnedFd> {
        let kind = FileType::from_raw_mode(fstat(&stream).ok()?.st_mode);
        matches!(kind, FileType::Fifo | FileType::Socket).then(|| stream.as_fd().try_clone_to_owned().ok())?
    }
}
