//! Controls, the journal's guardian and `compare`, mostly on the virtual PMU.

#![cfg(target_os = "linux")]
#![allow(clippy::unwrap_used)]

mod bits;
#[path = "../common/mod.rs"]
mod common;
mod compare;
mod demo;
mod endings;
mod panel;
mod refusals;
#[allow(dead_code, reason = "the monitor's own tests use the rest")]
#[path = "../tui/terminal.rs"]
mod terminal;

use common::{Rig, stderr, stdout};

/// Four cores of two threads, whose prefetchers all start differently.
const ODD_HASWELL: &str =
    "--cpu haswell --set 0x1a4=0x1,cpu=0 --set 0x1a4=0x6,cpu=1 --set 0x1a4=0xc,cpu=2";

/// `start ARGUMENTS...` runs pmctop as a job with the id `$pid`. `finish` waits for it and its guardian,
/// which shares its stderr. `hold SETTINGS...` returns once they are set, for a command with the id `$command`.
const PRELUDE: &str = r#"
set -mu
fail() { echo "FAILED: $*" >&2; cat log >&2; kill -9 -- "-${pid:-$$}"; exit 1; }
is_tidy() { [ "$(grep -cE '"(changed|still_counting)": \[\]' /dev/vpmu/report)" = 2 ]; }
prefetchers() { rdmsr -a 0x1a4 | xargs; }
mkfifo errors ready
touch log
start() {
    cat errors > log & reader=$!
    # The pipe is opened here, or a job that is killed before it opens it would leave the reader waiting.
    exec 9> errors; "$PMCTOP" "$@" < /dev/null 2>&9 9>&- & pid=$!; exec 9>&-
}
finish() { wait "$pid"; status=$?; wait "$reader"; }
guardian() { pgrep -P "$pid" -x pmc-guardian; }
hold() {
    start controls set "$@" --yes -- sh -c 'echo $$ > ready; exec sleep 100 >&- 2>&-'
    read -r -t 60 command <> ready || fail "the command did not start"
}
crash() { kill -9 "$(guardian)" "$pid" "$command"; finish; }
"#;

/// Runs a script that must succeed, and gives what it printed.
#[track_caller]
fn run(rig: &Rig, script: &str) -> String {
    let output = rig
        .script(&format!("{PRELUDE}\n{script}"))
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}\n{}",
        stdout(&output),
        stderr(&output)
    );
    stdout(&output)
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no `{part}` in:\n{text}");
    }
}
