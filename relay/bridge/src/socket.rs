//! Local sockets that only this user can reach: Unix sockets, or named pipes on Windows.

use std::fs::{File, TryLockError};
use std::io;
use std::path::PathBuf;
use std::time::Duration;

use interprocess::local_socket::tokio as local;
use interprocess::local_socket::tokio::prelude::*;
use interprocess::local_socket::{GenericFilePath, ListenerOptions};
use tokio::io::{BufReader, ReadHalf};

use crate::frame::FrameSender;
use crate::paths::{create_private_dir, fingerprint};

/// A place where one process may listen. It is named by a path without an extension.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Endpoint(PathBuf);

/// The right to listen at an endpoint. The system takes it back when its holder dies.
pub struct EndpointLock {
    endpoint: Endpoint,
    _lock: File,
}

pub struct Listener(local::Listener);

pub struct Stream {
    pub reader: BufReader<ReadHalf<local::Stream>>,
    pub sender: FrameSender,
}

impl From<local::Stream> for Stream {
    fn from(stream: local::Stream) -> Self {
        let (reader, writer) = tokio::io::split(stream);
        Self { reader: BufReader::new(reader), sender: FrameSender::new(writer) }
    }
}

impl Endpoint {
    pub fn new(path: PathBuf) -> Self {
        Self(path)
    }

    /// `None` if nobody listens, or another user does.
    pub async fn connect(&self) -> Option<Stream> {
        let name = self.address().ok()?.to_fs_name::<GenericFilePath>().ok()?;
        let stream = local::Stream::connect(name).await.ok()?;
        #[cfg(windows)]
        {
            let local::Stream::NamedPipe(pipe) = &stream;
            crate::pipe_owner::is_ours(std::os::windows::io::AsHandle::as_handle(pipe.inner())).then_some(())?;
        }
        Some(stream.into())
    }

    /// `None` if another process holds it.
    pub fn claim(&self) -> io::Result<Option<EndpointLock>> {
        create_private_dir(self.0.parent().unwrap_or(&self.0))?;
        let path = self.0.with_extension("lock");
        let lock = File::create(&path)
            .map_err(|error| io::Error::new(error.kind(), format!("cannot write {}: {error}", path.display())))?;
        match lock.try_lock() {
            Ok(()) => Ok(Some(EndpointLock { endpoint: self.clone(), _lock: lock })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }

    #[cfg(unix)]
    fn address(&self) -> io::Result<PathBuf> {
        use std::os::unix::fs::MetadataExt;

        /// `sun_path` holds 104 bytes on macOS and 108 on Linux.
        const MAX_PATH_BYTES: usize = 100;

        let path = self.0.with_extension("sock");
        if path.as_os_str().len() <= MAX_PATH_BYTES {
            return Ok(path);
        }
        // Not TMPDIR, on which a client and Chrome may disagree.
        let user = rustix::process::geteuid().as_raw();
        let folder = PathBuf::from(format!("/tmp/tabroost-{user}"));
        create_private_dir(&folder)?;
        let metadata = folder.symlink_metadata()?;
        if metadata.uid() != user || metadata.mode() & 0o077 != 0 {
            let message = format!("{} is open to other users. Remove it, or shorten TABROOST_HOME.", folder.display());
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, message));
        }
        Ok(folder.join(format!("{}.sock", fingerprint(&path))))
    }

    #[cfg(windows)]
    fn address(&self) -> io::Result<PathBuf> {
        Ok(format!(r"\\.\pipe\tabroost-{}", fingerprint(&self.0)).into())
    }
}

impl EndpointLock {
    pub(crate) fn endpoint(&self) -> &Endpoint {
        &self.endpoint
    }

    /// Replaces any socket that an earlier holder left behind.
    pub fn listen(&self) -> io::Result<Listener> {
        let address = self.endpoint.address()?;
        let name = address.as_path().to_fs_name::<GenericFilePath>()?;
        let options = ListenerOptions::new().name(name).try_overwrite(true);
        #[cfg(windows)]
        let options = {
            use interprocess::os::windows::local_socket::ListenerOptionsExt;
            options.security_descriptor(crate::pipe_owner::descriptor()?)
        };
        let listener = options.create_tokio()?;
        // Until this is done, the folder keeps others out.
        #[cfg(unix)]
        std::fs::set_permissions(&address, std::os::unix::fs::PermissionsExt::from_mode(0o600))?;
        Ok(Listener(listener))
    }
}

impl Listener {
    pub async fn accept(&self) -> Stream {
        loop {
            match self.0.accept().await {
                Ok(stream) => return stream.into(),
                // Out of file descriptors, or a client that gave up: both pass.
                Err(_) => tokio::time::sleep(Duration::from_millis(50)).await,
            }
        }
    }
}
