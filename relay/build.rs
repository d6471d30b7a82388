//! Builds the extension and lists its files and the skills for the binary to embed. Writes only under `OUT_DIR`.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;

const WASM_TARGET: &str = "wasm32-unknown-unknown";
const NEEDS_NODE: &str = "Building tabroost needs Node.js 20 or later, with npm. Install it, or run scripts/setup.";
/// A folder from `tabroost unpack`, so that the binaries for several systems can carry one build of the extension.
const PREBUILT: &str = "TABROOST_EXTENSION";
const INPUTS: &[&str] = &[
    "Cargo.lock",
    "Cargo.toml",
    "manifest.json",
    "ext-wasm",
    "extension-shell/build.mjs",
    "extension-shell/package-lock.json",
    "extension-shell/tsconfig.json",
    "extension-shell/src",
    "extension-shell/static",
];

/// What `extension-shell/build.mjs` prints.
#[derive(Default, Deserialize)]
struct Extension {
    id: String,
    files: Vec<String>,
}

impl Extension {
    fn unpacked_in(folder: &Path) -> Result<Self> {
        println!("cargo::rerun-if-changed={}", folder.display());
        let id = fs::read_to_string(folder.join("build-id"));
        let id =
            id.with_context(|| format!("{PREBUILT} must be the absolute path of a folder from `tabroost unpack`"))?;
        let (mut files, mut folders) = (Vec::new(), vec![String::new()]);
        while let Some(inner) = folders.pop() {
            for entry in fs::read_dir(folder.join(&inner))? {
                let name = format!("{inner}{}", entry?.file_name().display());
                if folder.join(&name).is_dir() { folders.push(name + "/") } else { files.push(name) }
            }
        }
        files.retain(|name| name != "build-id");
        files.sort();
        Ok(Self { id, files })
    }
}

struct Build {
    root: PathBuf,
    out: PathBuf,
    release: bool,
}

fn main() {
    if let Err(error) = embed() {
        println!("cargo::error={}", format!("{error:#}").replace('\n', " "));
        std::process::exit(1);
    }
}

fn embed() -> Result<()> {
    let build = Build {
        root: Path::new(&env::var("CARGO_MANIFEST_DIR")?).parent().context("the relay has no workspace")?.to_owned(),
        out: env::var("OUT_DIR")?.into(),
        release: env::var("PROFILE")? == "release",
    };
    println!("cargo::rerun-if-env-changed=CLIPPY_ARGS");
    println!("cargo::rerun-if-env-changed={PREBUILT}");
    // Clippy runs nothing, so it needs no extension.
    let (folder, extension) = match env::var_os(PREBUILT).map(PathBuf::from) {
        _ if env::var_os("CLIPPY_ARGS").is_some() => Default::default(),
        Some(folder) => (folder.clone(), Extension::unpacked_in(&folder)?),
        None => (build.out.join("extension"), build.extension()?),
    };

    build.list("files.rs", &folder, &extension.files)?;
    let skills = build.root.join("skills");
    println!("cargo::rerun-if-changed={}", skills.display());
    let folders = fs::read_dir(&skills)?.flatten().filter(|skill| skill.path().is_dir());
    let mut names: Vec<_> = folders.map(|skill| format!("{}/SKILL.md", skill.file_name().display())).collect();
    names.sort();
    build.list("skills.rs", &skills, &names)?;
    println!("cargo::rustc-env=BUILD_ID={}", extension.id);
    Ok(())
}

impl Build {
    /// Writes an expression that holds these files of a folder.
    fn list(&self, listing: &str, folder: &Path, names: &[String]) -> Result<()> {
        let entries = names.iter().map(|name| format!("({name:?}, include_bytes!({:?})),\n", folder.join(name)));
        Ok(fs::write(self.out.join(listing), format!("&[\n{}]", entries.collect::<String>()))?)
    }

    fn extension(&self) -> Result<Extension> {
        // Cargo takes a missing path for a changed one.
        for input in INPUTS.iter().map(|input| self.root.join(input)).filter(|input| input.exists()) {
            println!("cargo::rerun-if-changed={}", input.display());
        }
        let packages = self.install_packages()?;
        let bindings = self.generate_bindings(&self.compile_module()?, &packages)?;

        let mut node = Command::new("node");
        node.arg(self.root.join("extension-shell/build.mjs")).args(self.release.then_some("--release"));
        node.arg("--packages").arg(packages).arg("--bindings").arg(bindings);
        node.arg("--out").arg(self.out.join("extension"));
        let output = node.stderr(Stdio::inherit()).output().context(NEEDS_NODE)?;
        ensure!(output.status.success(), "The extension's scripts did not bundle.");
        Ok(serde_json::from_slice(&output.stdout)?)
    }

    fn install_packages(&self) -> Result<PathBuf> {
        let (shell, folder) = (self.root.join("extension-shell"), self.out.join("packages"));
        let (lock, installed) = (fs::read(shell.join("package-lock.json"))?, folder.join("installed-lock.json"));
        if fs::read(&installed).is_ok_and(|installed| installed == lock) {
            return Ok(folder);
        }
        fs::create_dir_all(&folder)?;
        for name in ["package.json", "package-lock.json"] {
            fs::write(folder.join(name), fs::read(shell.join(name))?)?;
        }
        let mut npm = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" });
        npm.args(["ci", "--omit=dev", "--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline"]);
        let status = npm.current_dir(&folder).stdout(Stdio::null()).status().context(NEEDS_NODE)?;
        ensure!(status.success(), "`npm ci` could not install the extension's packages.");
        fs::write(installed, lock)?;
        Ok(folder)
    }

    fn compile_module(&self) -> Result<PathBuf> {
        let profile = if self.release { "wasm" } else { "wasm-dev" };
        // Apart from the folders that the outer cargo has locked, and one per checkout: cargo takes the sources that
        // `cargo install --git` fetched to be unchanging.
        let target = self.out.join("cargo").join(self.root.file_name().unwrap_or_default());
        let mut cargo = wasm_cargo()?;
        cargo.args(["build", "--locked", "--package", "tabroost-ext", "--target", WASM_TARGET, "--profile", profile]);
        cargo.current_dir(&self.root).env("CARGO_TARGET_DIR", &target).env("CARGO_BUILD_BUILD_DIR", &target);
        for native_only in ["CARGO_ENCODED_RUSTFLAGS", "RUSTFLAGS", "RUSTC_WORKSPACE_WRAPPER", "CARGO_BUILD_TARGET"] {
            cargo.env_remove(native_only);
        }
        ensure!(cargo.status().context("cargo did not start")?.success(), "The Wasm core did not compile.");
        Ok(target.join(WASM_TARGET).join(profile).join("tabroost_ext.wasm"))
    }

    fn generate_bindings(&self, module: &Path, packages: &Path) -> Result<PathBuf> {
        let folder = self.out.join("bindings");
        let modified = |path: &Path| fs::metadata(path).and_then(|metadata| metadata.modified()).ok();
        let done = folder.join("done");
        if modified(&done) <= modified(module) {
            wasm_bindgen_cli_support::Bindgen::new()
                .input_path(module)
                .out_name("core")
                .web(true)?
                .typescript(false)
                .omit_default_module_path(true)
                .reset_state_function(true)
                .remove_name_section(self.release)
                .remove_producers_section(true)
                .generate(&folder)?;
            if self.release {
                shrink(&folder.join("core_bg.wasm"), packages)?;
            }
            fs::write(done, "done")?;
        }
        Ok(folder)
    }
}

/// Runs Binaryen's optimiser, with the features that Rust uses by default.
fn shrink(module: &Path, packages: &Path) -> Result<()> {
    let features = ["bulk-memory", "multivalue", "nontrapping-float-to-int", "reference-types", "sign-ext"];
    let mut node = Command::new("node");
    node.arg(packages.join("node_modules/binaryen/bin/wasm-opt")).arg("-Oz").arg(module).arg("--output").arg(module);
    node.args(features.map(|feature| format!("--enable-{feature}")));
    ensure!(node.status().context(NEEDS_NODE)?.success(), "wasm-opt failed on the Wasm core.");
    Ok(())
}

/// The cargo that runs this script if it can build for Wasm, else the one that `scripts/setup` installed.
fn wasm_cargo() -> Result<Command> {
    if has_wasm_target(env::var("RUSTC")?.as_ref()) {
        return Ok(Command::new(env::var("CARGO")?));
    }
    let cache = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cache")));
    let bin = cache.unwrap_or_default().join("tabroost/toolchain/bin");
    if !has_wasm_target(&bin.join("rustc")) {
        bail!(
            "Building tabroost needs Rust's Wasm target. Run `rustup target add {WASM_TARGET}`, \
             or scripts/setup in a checkout, and try again."
        );
    }
    let mut cargo = Command::new(bin.join("cargo"));
    let path = env::var_os("PATH").unwrap_or_default();
    cargo.env("RUSTC", bin.join("rustc"));
    cargo.env("PATH", env::join_paths([bin].into_iter().chain(env::split_paths(&path)))?);
    // The outer cargo points this at its own toolchain's libraries.
    cargo.env_remove("LD_LIBRARY_PATH").env_remove("DYLD_FALLBACK_LIBRARY_PATH");
    Ok(cargo)
}

fn has_wasm_target(rustc: &Path) -> bool {
    let output = Command::new(rustc).args(["--print", "target-libdir", "--target", WASM_TARGET]).output();
    output.is_ok_and(|output| Path::new(String::from_utf8_lossy(&output.stdout).trim()).is_dir())
}
