//! Short stable names for paths, and private folders. Sockets need both.

use std::path::Path;
use std::{fs, io};

pub fn fingerprint(path: &Path) -> String {
    hash(path.as_os_str().as_encoded_bytes())
}

/// FNV-1a. Binaries of different releases must agree on it, which the standard hasher does not promise.
pub fn hash(bytes: &[u8]) -> String {
    let hash = bytes
        .iter()
        .fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| (hash ^ u64::from(*byte)).wrapping_mul(0x100_0000_01b3));
    format!("{hash:016x}")
}

/// Creates a folder and its missing parents, closed to other users.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    let created = builder.recursive(true).create(path);
    created.map_err(|error| io::Error::new(error.kind(), format!("cannot create {}: {error}", path.display())))
}
