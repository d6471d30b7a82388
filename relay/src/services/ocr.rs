//! Text recognition, by the tesseract that the user has installed.

use std::io::{ErrorKind, Write};
use std::process::{Command, Stdio};

use base64::prelude::{BASE64_STANDARD, Engine};
use tabroost_protocol::{Code, Problem, Result};

const MISSING: &str = "OCR needs tesseract, which is not on PATH. Install it (apt install tesseract-ocr, brew install \
                       tesseract, or winget install UB-Mannheim.TesseractOCR), or set TABROOST_TESSERACT to its path. \
                       browser_snapshot reads a page's own text without it.";

pub fn read(base64: &str, language: &str) -> Result<String> {
    if !language.starts_with(char::is_alphabetic)
        || !language.chars().all(|c| c.is_ascii_alphanumeric() || "_+".contains(c))
    {
        return Err(Problem::invalid("language", "must be tesseract's names of languages, such as eng+deu."));
    }
    let picture = BASE64_STANDARD.decode(base64).map_err(Problem::internal)?;
    let mut command = Command::new(std::env::var_os("TABROOST_TESSERACT").unwrap_or("tesseract".into()));
    command.args(["stdin", "stdout", "-l", language, "--psm", "11", "-c", "tessedit_create_tsv=1"]);
    // Its threads only slow each other down on a busy machine.
    command.env("OMP_THREAD_LIMIT", "1").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().map_err(|error| match error.kind() {
        ErrorKind::NotFound => Problem::new(Code::Unsupported, MISSING),
        _ => Problem::new(Code::Unsupported, format!("tesseract does not start: {error}. Install it again.")),
    })?;
    // It reads the whole picture before it writes, and its status tells of any failure.
    let _ = child.stdin.take().map(|mut input| input.write_all(&picture));
    let output = child.wait_with_output().map_err(Problem::internal)?;
    if output.status.success() {
        return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
    }
    let complaint: String = String::from_utf8_lossy(&output.stderr).replace('\n', " ").chars().take(400).collect();
    let advice = format!("Check that its data for {language} is installed: tesseract --list-langs.");
    Err(Problem::new(
        Code::Unsupported,
        format!("tesseract failed: {}. {advice}", complaint.trim().trim_end_matches('.')),
    ))
}
