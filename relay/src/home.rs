//! Where state lives: `$TABROOST_HOME`, and the names of what is in it.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use anyhow::{Context, Result};
use tabroost_bridge::paths::{create_private_dir, fingerprint};
use tabroost_bridge::socket::Endpoint;

/// How many profiles of the person's own browsers can be connected at once.
const OWN_BROWSERS: usize = 8;

#[derive(Clone, Debug)]
pub struct Home(PathBuf);

/// A browser's user data directory.
#[derive(Clone, Debug)]
pub struct Profile {
    pub home: Home,
    pub dir: PathBuf,
}

impl Home {
    pub fn find() -> Result<Self> {
        let path = match env::var_os("TABROOST_HOME").filter(|path| !path.is_empty()) {
            Some(path) => PathBuf::from(path),
            None => env::home_dir().context("There is no home folder. Set TABROOST_HOME.")?.join(".tabroost"),
        };
        Self::at(&path)
    }

    pub fn at(path: &Path) -> Result<Self> {
        resolve(path).map(Self)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// The folder that the person loads into their own browser.
    pub fn extension(&self) -> PathBuf {
        self.0.join("extension")
    }

    pub fn artifacts(&self) -> PathBuf {
        self.0.join("artifacts")
    }

    pub fn policy(&self) -> PathBuf {
        self.0.join("policy.json")
    }

    pub fn secrets(&self) -> PathBuf {
        self.0.join("secrets.json")
    }

    /// The profile in `dir`, else the default one of a dedicated browser.
    pub fn profile(&self, dir: Option<&Path>) -> Result<Profile> {
        let dir = resolve(dir.unwrap_or(&self.0.join("profile")))?;
        anyhow::ensure!(!dir.is_file(), "The profile folder {} is a file. Choose a folder.", dir.display());
        Ok(Profile { home: self.clone(), dir })
    }

    /// Where the hosts of the person's own browsers listen. Each takes the first that is free.
    pub fn own_hosts(&self) -> impl Iterator<Item = Endpoint> {
        (1..=OWN_BROWSERS).map(|slot| self.endpoint(&format!("own-{slot}")))
    }

    /// Where the portal on a port can be asked about itself.
    pub fn portal(&self, port: u16) -> Endpoint {
        self.endpoint(&format!("portal-{port}"))
    }

    /// The ports on which a portal runs, or once ran.
    pub fn portal_ports(&self) -> Vec<u16> {
        let port = |name: &str| name.strip_prefix("portal-")?.strip_suffix(".lock")?.parse().ok();
        let entries = fs::read_dir(self.0.join("run")).into_iter().flatten().flatten();
        entries.filter_map(|entry| port(entry.file_name().to_str()?)).collect()
    }

    /// Where a host that is being tested listens for a moment.
    pub fn probe(&self) -> Endpoint {
        self.endpoint("probe")
    }

    pub fn log(&self) -> PathBuf {
        self.0.join("logs").join("tabroost.log")
    }

    fn endpoint(&self, name: &str) -> Endpoint {
        Endpoint::new(self.0.join("run").join(name))
    }
}

impl Profile {
    pub fn host(&self) -> Endpoint {
        self.home.endpoint(&fingerprint(&self.dir))
    }

    /// Where the process that launched this profile's browser listens. Installed releases know it by this name.
    pub fn supervisor(&self) -> Endpoint {
        self.home.endpoint(&format!("{}-keeper", fingerprint(&self.dir)))
    }

    pub fn extension(&self) -> PathBuf {
        self.dir.join("Tabroost").join("extension")
    }

    pub fn browser_log(&self) -> PathBuf {
        self.home.0.join("logs").join(format!("browser-{}.log", fingerprint(&self.dir)))
    }
}

/// This binary, or its successor: Linux marks the path of one that an upgrade has replaced.
pub fn own_path() -> io::Result<PathBuf> {
    let path = env::current_exe()?;
    Ok(path.to_str().and_then(|path| path.strip_suffix(" (deleted)")).map_or_else(|| path.clone(), Into::into))
}

/// One spelling for a path, whether or not it exists yet.
pub fn resolve(path: &Path) -> Result<PathBuf> {
    let path = std::path::absolute(path).with_context(|| format!("`{}` is not a usable path", path.display()))?;
    // Chrome does not take the verbatim paths that Windows canonicalises to.
    Ok(if cfg!(windows) { path } else { real(path) })
}

/// With links, junctions and short names followed, as far as the path exists.
pub fn real(path: PathBuf) -> PathBuf {
    let resolved = path.ancestors().find_map(|ancestor| {
        let mut resolved = ancestor.canonicalize().ok()?;
        resolved.extend(path.strip_prefix(ancestor).ok()?);
        Some(resolved)
    });
    resolved.unwrap_or(path)
}

/// Replaces a file atomically, unless it has these contents and is no more open than `mode`, which applies on Unix.
pub fn write_file(path: &Path, contents: &[u8], mode: u32) -> Result<()> {
    #[cfg(unix)]
    let is_too_open = fs::metadata(path).is_ok_and(|it| std::os::unix::fs::MetadataExt::mode(&it) & 0o077 & !mode != 0);
    #[cfg(not(unix))]
    let is_too_open = false;
    if !is_too_open && fs::read(path).is_ok_and(|present| present == contents) {
        return Ok(());
    }
    let folder = path.parent().unwrap_or(path);
    create_private_dir(folder)?;
    let mut options = fs::File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, mode);
    #[cfg(not(unix))]
    let _ = mode;
    options.write(true).create_new(true);
    let replace = || -> io::Result<()> {
        let mut file = tempfile::Builder::new().make_in(folder, |temporary| options.open(temporary))?;
        io::Write::write_all(file.as_file_mut(), contents)?;
        // Unlike tempfile's `persist`, this can replace a file that another process is reading on Windows.
        fs::rename(file.into_temp_path(), path)
    };
    replace().with_context(|| format!("cannot write {}", path.display()))
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    #[test]
    fn an_unchanged_file_is_closed_to_others_if_it_should_be() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("key");
        write_file(&path, b"key", 0o644).unwrap();
        fs::set_permissions(&path, fs::Permissions::from_mode(0o644)).unwrap();
        write_file(&path, b"key", 0o600).unwrap();
        assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o777, 0o600);
    }

    #[test]
    fn files_of_one_stem_that_are_written_at_once_keep_their_own_contents() {
        let folder = tempfile::tempdir().unwrap();
        let stem = folder.path().join("rows");
        let write_often = |extension: &str| {
            let path = stem.with_extension(extension);
            for contents in (0..500).map(|turn| format!("{extension} {turn}")) {
                write_file(&path, contents.as_bytes(), 0o600).unwrap();
                assert_eq!(fs::read_to_string(&path).unwrap(), contents);
            }
        };
        std::thread::scope(|threads| {
            threads.spawn(|| write_often("csv"));
            write_often("json");
        });
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
    }
}
