//! Another program's configuration file. An edit changes one value, and leaves every other byte as it was.

mod json;
mod toml;
mod yaml;

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::{Map, Value, json};

use crate::home::write_file;

const BOM: &str = "\u{feff}";
const MAX_LINKS: usize = 40;

/// Why a text does not parse, and at which byte.
struct SyntaxError {
    at: usize,
    message: String,
}

/// A format's texts have no byte order mark, and `\n` for line ends.
struct Format {
    /// An empty text is null.
    read: fn(&str) -> Result<Value, SyntaxError>,
    /// Sets a key, or with `None` removes it, in the table at a path that exists.
    set: fn(&str, &[&str], &str, Option<&Value>) -> Option<String>,
}

pub struct Config {
    path: PathBuf,
    format: &'static Format,
    /// `None` if there is no such file.
    on_disk: Option<String>,
    text: String,
    value: Value,
}

impl Config {
    /// A missing file reads as an empty one.
    pub fn open(path: &Path) -> Result<Self> {
        let on_disk = read(path)?;
        let format = match path.extension().and_then(|extension| extension.to_str()) {
            Some("toml") => &toml::FORMAT,
            Some("yaml") => &yaml::FORMAT,
            _ => &json::FORMAT,
        };
        let text = on_disk.clone().unwrap_or_default();
        let plain = plain(&text);
        let value = (format.read)(&plain).map_err(|SyntaxError { at, message }| {
            anyhow!("{} does not parse, at line {}: {message}", path.display(), line_of(plain.as_bytes(), at))
        })?;
        Ok(Self { path: path.to_owned(), format, on_disk, text, value })
    }

    pub fn get(&self, key: &[&str]) -> Option<&Value> {
        key.iter().try_fold(&self.value, |value, name| value.get(name)).filter(|value| !value.is_null())
    }

    /// How many of the key's parts are there.
    pub fn depth(&self, key: &[&str]) -> usize {
        (1..=key.len()).take_while(|&parts| self.get(&key[..parts]).is_some()).count()
    }

    pub fn is_changed(&self) -> bool {
        self.on_disk.as_deref().unwrap_or_default() != self.text
    }

    /// `None` removes the key.
    pub fn set(&mut self, key: &[&str], value: Option<&Value>) -> Result<()> {
        if self.get(key) == value {
            return Ok(());
        }
        let (parents, rest) = key.split_at(self.depth(key).min(key.len() - 1));
        let value = value.map(|value| rest[1..].iter().rfold(value.clone(), |inner, name| json!({ *name: inner })));

        let mut expected = if self.value.is_null() { json!({}) } else { self.value.clone() };
        let Value::Object(table) = parents.iter().fold(&mut expected, |table, name| &mut table[name]) else {
            let place = if parents.is_empty() { "its top".to_owned() } else { format!("`{}`", parents.join(".")) };
            bail!("{} has something other than a table of settings at {place}", self.path.display());
        };
        match &value {
            Some(value) => table.insert(rest[0].to_owned(), value.clone()),
            None => table.remove(rest[0]),
        };
        // Duplicate keys or YAML anchors could make an edit mean something else.
        let means_the_same = |edited: &String| {
            (self.format.read)(edited)
                .is_ok_and(|value| without_empty_tables(&value) == without_empty_tables(&expected))
        };
        let edited = (self.format.set)(&plain(&self.text), parents, rest[0], value.as_ref()).filter(means_the_same);
        let edited = edited.with_context(|| {
            format!(
                "`{}` in {} cannot be set without changing more, as with a key given twice",
                key.join("."),
                self.path.display()
            )
        })?;
        (self.text, self.value) = (in_style_of(&self.text, &edited), (self.format.read)(&edited).unwrap_or(expected));
        Ok(())
    }

    /// Writes through a symbolic link, and keeps the file's owner and mode. A new file is private.
    pub fn save(&self) -> Result<()> {
        if !self.is_changed() {
            return Ok(());
        }
        let links =
            std::iter::successors(Some(self.path.clone()), |link| Some(link.parent()?.join(link.read_link().ok()?)));
        let target = links.take(MAX_LINKS).last().unwrap_or_default();
        let before = fs::metadata(&target).ok();
        ensure!(before.as_ref().is_none_or(|file| !file.permissions().readonly()), "{} is read-only", target.display());
        ensure!(read(&target)? == self.on_disk, "{} was changed meanwhile. Run this again", target.display());
        write_file(&target, self.text.as_bytes(), 0o600)?;
        let Some(before) = before else { return Ok(()) };
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, chown};
            // Only root could have changed the owner, and root can change it back.
            let _ = chown(&target, Some(before.uid()), Some(before.gid()));
        }
        Ok(fs::set_permissions(&target, before.permissions())?)
    }
}

fn read(path: &Path) -> Result<Option<String>> {
    let bytes = match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        bytes => bytes.with_context(|| format!("cannot read {}", path.display()))?,
    };
    String::from_utf8(bytes).map(Some).map_err(|error| {
        let line = line_of(error.as_bytes(), error.utf8_error().valid_up_to());
        anyhow!("{} is not UTF-8, at line {line}. Save it as UTF-8", path.display())
    })
}

/// Without its empty tables, which TOML leaves unwritten.
fn without_empty_tables(value: &Value) -> Value {
    let Some(fields) = value.as_object() else { return value.clone() };
    let kept = fields
        .iter()
        .map(|(name, value)| (name.clone(), without_empty_tables(value)))
        .filter(|(_, value)| !value.is_null());
    Some(Map::from_iter(kept)).filter(|kept| !kept.is_empty()).into()
}

fn line_of(text: &[u8], at: usize) -> usize {
    1 + text.iter().take(at).filter(|byte| **byte == b'\n').count()
}

fn plain(text: &str) -> String {
    text.strip_prefix(BOM).unwrap_or(text).lines().flat_map(|line| [line, "\n"]).collect()
}

/// `edited`, with the byte order mark and line ends of `original`, even where those are mixed.
fn in_style_of(original: &str, edited: &str) -> String {
    let body = original.strip_prefix(BOM).unwrap_or(original);
    let (old, new): (Vec<_>, Vec<_>) = (body.split_inclusive('\n').collect(), edited.lines().collect());
    let is_same = |(old, new): &(&&str, &&str)| old.lines().next() == Some(new);
    let head = old.iter().zip(&new).take_while(is_same).count();
    let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(is_same).count();
    let usual = if body.matches("\r\n").count() * 2 > body.matches('\n').count() { "\r\n" } else { "\n" };

    let mut text = original[..original.len() - body.len()].to_owned();
    for (index, line) in new.iter().enumerate() {
        let kept = match index {
            _ if index < head => Some(old[index]),
            _ if index >= new.len() - tail => Some(old[old.len() + index - new.len()]),
            _ => None,
        };
        let end = kept.map(|kept| &kept[line.len()..]).filter(|end| !end.is_empty()).unwrap_or(usual);
        let is_open = index + 1 == new.len() && !body.is_empty() && !body.ends_with('\n');
        text.extend([*line, if is_open { "" } else { end }]);
    }
    text
}
