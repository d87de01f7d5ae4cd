//! The Rust API, on this kernel's software events. The C library's tests take it to the virtual PMU.

#![cfg(target_os = "linux")]
#![allow(
    unsafe_code,
    clippy::unwrap_used,
    reason = "the tests map pages and count allocations"
)]

mod counters;
mod named;
mod work;

#[test]
fn without_default_features_there_is_no_terminal_command_line_or_async_dependency() {
    let crates = |features: &[&str]| {
        let mut tree = std::process::Command::new(env!("CARGO"));
        tree.args([
            "tree",
            "--offline",
            "-p",
            "pmctop",
            "-e",
            "normal,build",
            "--prefix",
            "none",
        ]);
        let output = tree
            .args(features)
            .current_dir(env!("CARGO_MANIFEST_DIR"))
            .output()
            .unwrap();
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap()
    };
    let found = |tree: String| {
        let unwanted = [
            "addr2line",
            "clap",
            "crossterm",
            "futures",
            "hyper",
            "mio ",
            "pmctop-profile",
            "ratatui",
            "tokio",
        ];
        unwanted
            .into_iter()
            .filter(|name| tree.lines().any(|line| line.starts_with(name)))
            .collect::<Vec<_>>()
    };
    assert_eq!(found(crates(&["--no-default-features"])), [""; 0]);
    assert!(found(crates(&[])).contains(&"tokio"));
}
