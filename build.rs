//! Notes the commit, for `pmctop --version`.

use std::path::Path;
use std::process::Command;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let commit = commit();
    let short = commit.as_deref().and_then(|id| id.get(..10));
    println!(
        "cargo::rustc-env=PMCTOP_COMMIT={}",
        short.unwrap_or("unknown")
    );
}

/// The commit that is being built: as `cargo package` noted it, or else as git has it.
fn commit() -> Option<String> {
    if let Ok(note) = std::fs::read_to_string(".cargo_vcs_info.json") {
        return serde_json::from_str::<serde_json::Value>(&note).ok()?["git"]["sha1"]
            .as_str()
            .map(str::to_owned);
    }
    let git = |arguments: &[&str]| {
        let output = Command::new("git")
            .arg("rev-parse")
            .args(arguments)
            .output()
            .ok()
            .filter(|output| output.status.success())?;
        Some(String::from_utf8_lossy(&output.stdout).trim().to_owned())
    };
    // A copy inside some other repository must not take that one's commit.
    if !Path::new(".git").exists() {
        return None;
    }
    if let Some(log) = git(&["--git-path", "logs/HEAD"]).filter(|log| Path::new(log).exists()) {
        println!("cargo::rerun-if-changed={log}");
    }
    git(&["HEAD"])
}
