//! What a launched browser needs of the environment. An MCP client gives its servers only a few variables.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;

use serde::{Deserialize, Serialize};

use crate::home::{Profile, write_file};
use crate::machine::Machine;

const DISPLAYS: [&str; 2] = ["DISPLAY", "WAYLAND_DISPLAY"];
const SESSION: [&str; 6] =
    ["XAUTHORITY", "XDG_RUNTIME_DIR", "XDG_SESSION_TYPE", "DBUS_SESSION_BUS_ADDRESS", "LANG", "LANGUAGE"];
/// On Linux, Chrome chooses by these where it keeps the key of a profile's cookies.
const DESKTOP: [&str; 5] =
    ["XDG_CURRENT_DESKTOP", "DESKTOP_SESSION", "KDE_SESSION_VERSION", "KDE_FULL_SESSION", "GNOME_DESKTOP_SESSION_ID"];
const MOST_ANCESTORS: usize = 16;
const VERSION: u32 = 1;

type Variables = BTreeMap<OsString, OsString>;

/// The environments of the programs that started this one, the nearest first. Only Linux tells them.
fn ancestors() -> impl Iterator<Item = Variables> {
    let parent = |pid: &u32| {
        let status = fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
        status.lines().find_map(|line| line.strip_prefix("PPid:")?.trim().parse().ok())
    };
    let environment = |pid| {
        let text = String::from_utf8_lossy(&fs::read(format!("/proc/{pid}/environ")).unwrap_or_default()).into_owned();
        text.split('\0')
            .filter_map(|pair| pair.split_once('='))
            .map(|(name, value)| (name.into(), value.into()))
            .collect()
    };
    std::iter::successors(Some(std::process::id()), parent).skip(1).take(MOST_ANCESTORS).map(environment)
}

fn has_display(variables: &Variables) -> bool {
    DISPLAYS.iter().any(|name| variables.get(&OsString::from(name)).is_some_and(|value| !value.is_empty()))
}

/// Of an ancestor's variables, only those that name its desktop session are taken.
fn completed(mut machine: Machine, mut ancestors: impl Iterator<Item = Variables>) -> Machine {
    let missing: Vec<(&str, OsString)> = match machine.os {
        // Chrome starts the host's batch file through COMSPEC.
        "windows" => {
            let shell = machine.path_in("SYSTEMROOT").unwrap_or(r"C:\Windows".into()).join("System32").join("cmd.exe");
            let folders = machine.program_folders().map(|(name, folder)| (name, folder.into()));
            folders.into_iter().chain([("COMSPEC", shell.into())]).collect()
        }
        "linux" if !has_display(&machine.variables) => {
            let mut session = ancestors.find(has_display).unwrap_or_default();
            let names = DISPLAYS.into_iter().chain(SESSION).chain(DESKTOP);
            names.filter_map(|name| Some((name, session.remove(&OsString::from(name))?))).collect()
        }
        _ => Vec::new(),
    };
    for (name, value) in missing {
        if machine.path_in(name).is_none() {
            machine.variables.insert(name.into(), value);
        }
    }
    machine
}

/// This machine, with the variables that the client left out.
pub fn recovered() -> Machine {
    completed(Machine::this_or_bare(), ancestors())
}

pub fn can_show_window(machine: &Machine) -> bool {
    machine.os != "linux" || has_display(&machine.variables)
}

#[derive(Serialize, Deserialize)]
struct Desktop {
    version: u32,
    variables: BTreeMap<String, String>,
}

/// A profile keeps the first desktop that it ran under. Under another, or none, its cookies would not decrypt.
pub fn keep_key_store(machine: &mut Machine, profile: &Profile) -> anyhow::Result<()> {
    let file = profile.dir.join("Tabroost").join("desktop.json");
    let kept = fs::read(&file).ok().and_then(|text| serde_json::from_slice::<Desktop>(&text).ok());
    if let Some(Desktop { variables, .. }) = kept {
        DESKTOP.iter().for_each(|name| drop(machine.variables.remove(&OsString::from(name))));
        machine.variables.extend(variables.into_iter().map(|(name, value)| (name.into(), value.into())));
        return Ok(());
    }
    let own = |name: &str| Some((name.to_owned(), machine.path_in(name)?.to_str()?.to_owned()));
    let variables: BTreeMap<_, _> = DESKTOP.into_iter().filter_map(own).collect();
    if machine.os != "linux" || variables.is_empty() {
        return Ok(());
    }
    write_file(&file, &serde_json::to_vec(&Desktop { version: VERSION, variables })?, 0o600)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::home::Home;

    fn value(machine: &Machine, name: &str) -> Option<String> {
        machine.path_in(name).map(|value| value.to_string_lossy().replace('\\', "/"))
    }

    #[test]
    fn the_desktop_is_that_of_the_nearest_ancestor_with_a_display_and_no_key_comes_along() {
        let session = [("WAYLAND_DISPLAY", "wayland-0"), ("XDG_RUNTIME_DIR", "/run/1"), ("OPENAI_API_KEY", "sk-1")];
        let chain = || {
            [&[("LANG", "de")][..], &session, &[("DISPLAY", ":9")]]
                .map(|it| Machine::like("linux", it).variables)
                .into_iter()
        };
        let machine = completed(Machine::like("linux", &[]), chain());
        assert_eq!(machine.variables, Machine::like("linux", &session[..2]).variables);
        assert!(can_show_window(&machine) && !can_show_window(&Machine::like("linux", &[])));
        for own in [Machine::like("linux", &[("DISPLAY", ":1")]), Machine::like("macos", &[])] {
            assert_eq!(value(&completed(own, chain()), "WAYLAND_DISPLAY"), None);
        }
    }

    #[test]
    fn windows_gets_its_shell_and_its_program_folders() {
        let machine =
            completed(Machine::like("windows", &[("SystemRoot", "D:/Win"), ("SYSTEMDRIVE", "D:")]), [].into_iter());
        assert_eq!(value(&machine, "ComSpec").unwrap(), "D:/Win/System32/cmd.exe");
        assert_eq!(value(&machine, "ProgramFiles(x86)").unwrap(), "D:/Program Files (x86)");
    }

    #[test]
    fn a_profile_keeps_its_first_desktop() {
        let folder = tempfile::tempdir().unwrap();
        let profile = Home::at(folder.path()).unwrap().profile(None).unwrap();
        let desktop = |variables: &[(&str, &str)]| {
            let mut machine = Machine::like("linux", variables);
            keep_key_store(&mut machine, &profile).unwrap();
            value(&machine, "XDG_CURRENT_DESKTOP")
        };
        assert_eq!(desktop(&[]), None);
        for variables in [&[("XDG_CURRENT_DESKTOP", "KDE")][..], &[], &[("XDG_CURRENT_DESKTOP", "GNOME")]] {
            assert_eq!(desktop(variables).unwrap(), "KDE");
        }
    }
}
