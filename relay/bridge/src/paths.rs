//! Short stable names for paths, and private folders. Sockets need both.

use std::hash::Hasher;
use std::path::Path;
use std::{fs, io};

use fnv::FnvHasher;

pub fn fingerprint(path: &Path) -> String {
    hash(path.as_os_str().as_encoded_bytes())
}

/// FNV-1a. Binaries of different releases must agree on it, which the standard hasher does not promise.
pub fn hash(bytes: &[u8]) -> String {
    let mut hasher = FnvHasher::default();
    hasher.write(bytes);
    format!("{:016x}", hasher.finish())
}

/// Creates a folder and its missing parents, closed to other users.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    let created = builder.recursive(true).create(path);
    created.map_err(|error| io::Error::new(error.kind(), format!("cannot create {}: {error}", path.display())))
}
#[cfg(test)]
mod tests {
    #[test]
    fn the_hash_is_the_one_that_names_existing_sockets_and_keychain_entries() {
        assert_eq!([super::hash(b""), super::hash(b"foobar")], ["cbf29ce484222325", "85944171f73967e8"]);
    }
}
