//! Checks `metrics/` and compiles it into the library, and notes the commit.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=metrics");
    let bundle = pmctop_catalog::bundle::compile(Path::new("metrics")).unwrap_or_else(|problem| {
        eprintln!("{problem}");
        std::process::exit(1)
    });
    std::fs::write(PathBuf::from(std::env::var("OUT_DIR")?).join("metrics.postcard"), bundle)?;
    println!(
        "cargo::rustc-env=PMCTOP_COMMIT={}",
        commit().as_deref().and_then(|id| id.get(..10)).unwrap_or("unknown")
    );
    gather_hot_code()
}

/// Has the linker put together the code that every run uses; see `packaging/hot-code.sh`.
fn gather_hot_code() -> Result<(), Box<dyn Error>> {
    let has = |name: &str, part: &str| std::env::var(name).is_ok_and(|value| value.contains(part));
    // A linker of the user's choosing, such as mold, may take no such script.
    let has_own_linker = has("RUSTC_LINKER", "") || has("CARGO_ENCODED_RUSTFLAGS", "link");
    if has("TARGET", "linux-gnu") && has("PROFILE", "release") && !has_own_linker {
        let script = std::path::absolute("packaging/hot-code.ld")?;
        println!("cargo::rerun-if-changed={}", script.display());
        println!("cargo::rustc-link-arg-bins=-T{}", script.display());
        if !has("CARGO_CFG_TARGET_FEATURE", "crt-static") {
            // With the unwinder built in, a start loads one shared library less.
            println!(
                "cargo::rustc-link-arg-bins=-Wl,--push-state,--whole-archive,-l:libgcc_eh.a,--pop-state"
            );
        }
    }
    Ok(())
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
    Path::new(".git").exists().then_some(())?;
    if let Some(log) = git(&["--git-path", "logs/HEAD"]).filter(|log| Path::new(log).exists()) {
        println!("cargo::rerun-if-changed={log}");
    }
    git(&["HEAD"])
}
