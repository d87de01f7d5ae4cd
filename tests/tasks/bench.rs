//! `bench`, on software events.

use std::process::Output;

use serde_json::Value;

use crate::common::{AS_NOBODY, assert_close, json_lines, number, objects, stderr, stdout};
use crate::helpers::shell;

/// dd touches each page of its buffer once: 1,000 pages of 4 KiB here, and half as many again there.
const SMALL: &str = "'dd if=/dev/zero bs=4000K count=1'";
const LARGE: &str = "'dd if=/dev/zero bs=6000K count=1'";

fn bench(arguments: &str) -> Output {
    shell(&format!("$PMCTOP bench {arguments}"))
}

#[track_caller]
fn record<'a>(records: &'a [Value], index: usize, metric: &str) -> &'a Value {
    let is_it = |record: &&Value| record["index"] == index && record["metric"] == metric;
    records.iter().find(is_it).unwrap()
}

#[track_caller]
fn assert_ends(output: &Output, status: i32, words: &str) {
    let said = stdout(output) + &stderr(output);
    assert_eq!(output.status.code(), Some(status), "{said}");
    assert!(said.contains(words), "no `{words}` in: {said}");
}

#[test]
fn each_command_has_its_own_counts_and_peak_and_a_change_from_the_first() {
    let large = "'dd if=/dev/zero bs=40000K count=1'";
    let arguments = format!("--runs 4 -e page-faults --format json {SMALL} {large} {SMALL}");
    let records = json_lines(&bench(&arguments));
    assert_eq!(records.len(), 3 * 4);
    assert!(records.iter().all(|record| record["runs"] == 4));
    let mean = |index, metric| number(&record(&records, index, metric)["mean"]);
    assert_close(mean(1, "peak_memory"), 40_000.0 * 1024.0, 0.1, "the peak");
    assert_close(
        mean(2, "page-faults"),
        mean(0, "page-faults"),
        0.05,
        "the same command",
    );
    assert!(record(&records, 0, "page-faults")["change"].is_null());
    let faults = record(&records, 1, "page-faults");
    let change = mean(1, "page-faults") / mean(0, "page-faults") - 1.0;
    assert_close(number(&faults["change"]), change, 1e-9, "the change");
    assert!(number(&faults["low"]) > 0.0 && number(&faults["high"]) >= change);
    assert_eq!(faults["significant"], true);
}

#[test]
fn a_run_waits_for_a_cpu_no_longer_than_it_lasts() {
    // Beside a rival for its CPU, a process often waits longer to begin its program than that then takes.
    let output = shell(
        "timeout 20 taskset -c 0 sh -c 'while :; do :; done' & rival=$!
         taskset -c 0 $PMCTOP bench --runs 60 -M run_queue_wait --save runs true >/dev/null; kill $rival
         $PMCTOP stat --replay runs --format json",
    );
    let frames = json_lines(&output);
    assert_eq!(frames.len(), 60);
    for frame in frames {
        let wait = number(&frame["rows"][0]["metrics"]["run_queue_wait"]);
        assert!(wait <= 1.0, "{frame}");
    }
}

#[test]
fn rounds_are_shuffled_and_each_run_is_prepared() {
    let output = shell(
        "$PMCTOP bench --shell --warmup 2 --runs 28 --prepare 'printf . >>log' \
         'printf a >>log' 'printf b >>log; echo noise; echo noise >&2' >report 2>&1; cat log; ! grep -x noise report",
    );
    assert!(output.status.success());
    let log = stdout(&output);
    let rounds: Vec<_> = log.as_bytes().chunks(4).collect();
    let count = |order: &[u8]| rounds.iter().filter(|&&round| round == order).count();
    assert_eq!(count(b".a.b") + count(b".b.a"), 30, "{log}");
    assert!(count(b".a.b") > 0 && count(b".b.a") > 0, "{log}");
}

#[test]
fn words_are_split_as_a_shell_would_but_nothing_is_expanded() {
    let output =
        shell(r#"$PMCTOP bench --runs 2 "touch 'a b' c\ d * '>'" >/dev/null; LC_ALL=C ls"#);
    assert_eq!(stdout(&output), "*\n>\na b\nc d\n");
}

#[test]
fn a_command_starts_with_the_signals_and_files_that_it_would_have_had() {
    let output = shell(
        "look='grep -h -e SigBlk -e SigIgn /proc/self/status >&2; ulimit -n >&2; ls /proc/self/fd >&2'
         sh -c \"$look\" 2>alone
         $PMCTOP bench -e task-clock --shell --show-stderr --warmup 0 --runs 2 \"$look\" 2>&1 >/dev/null | grep -v ^pmctop: >ours
         cat alone alone | diff - ours",
    );
    assert!(output.status.success(), "{}", stdout(&output));
}

#[test]
fn mistakes_and_failures_have_their_statuses() {
    for (arguments, status, words) in [
        ("true false", 1, "`false` failed with status 1"),
        ("true no-such-program", 1, "cannot run no-such-program"),
        ("--prepare false true", 1, "`false` failed"),
        ("'ls | wc'", 2, "--shell"),
        ("'echo a; sleep 1'", 2, "`a;`, which needs --shell"),
        ("'cat <input'", 2, "`<input`, which needs --shell"),
        ("'echo 2>/dev/null'", 2, "needs --shell"),
        (r"'echo \; a=1;b --where=n>2'", 0, "seconds"),
        ("\"echo 'a\"", 2, "not closed"),
        ("' '", 2, "is empty"),
        (
            "--fail-if 'seconds>+2%' true",
            2,
            "something to compare with",
        ),
        ("--fail-if seconds true true", 2, "write a bound"),
        ("--fail-if 'secnds>+2%' true true", 2, "secnds"),
        ("--baseline /etc/passwd true", 1, "not a recording"),
    ] {
        assert_ends(&bench(&format!("--runs 2 {arguments}")), status, words);
    }
}

#[test]
fn a_gate_passes_and_fails_against_a_saved_baseline() {
    let output = shell(&format!(
        "bench() {{ $PMCTOP bench --runs 4 --format json \"$@\"; echo \"{{\\\"status\\\":$?}}\"; }}
         bench --save main.bench {SMALL} >saved
         cp main.bench copy
         bench --baseline main.bench --fail-if 'page-faults>+10%' {SMALL} | tail -1
         bench --baseline main.bench --fail-if 'page-faults<-10%' {LARGE} | tail -1
         bench --baseline main.bench --fail-if 'minor-faults>+10%' {SMALL} | tail -1
         bench --baseline main.bench --fail-if 'page-faults>+10%' --save main.bench --warmup 2 {LARGE} >against
         tail -1 against; cmp main.bench copy && grep -h '\"page_faults\"' saved against
         $PMCTOP stat --replay main.bench --format json"
    ));
    let lines = objects(&stdout(&output));
    let statuses: Vec<_> = lines[..4].iter().map(|line| &line["status"]).collect();
    assert_eq!(statuses, [0, 0, 1, 3]);
    assert_eq!(lines[4]["mean"], lines[5]["reference"]);
    // Each run is one interval of the recording.
    let replayed = lines[6..]
        .iter()
        .map(|frame| number(&frame["rows"][0]["counts"]["page_faults"]));
    assert_eq!(lines.len(), 6 + 4);
    assert_close(
        replayed.sum::<f64>() / 4.0,
        number(&lines[4]["mean"]),
        1e-9,
        "the replay",
    );
    for words in [
        "--warmup differs",
        "the baseline lacks it",
        "left as it was",
    ] {
        assert!(stderr(&output).contains(words), "{}", stderr(&output));
    }
}

#[test]
fn a_gated_value_that_cannot_be_counted_fails() {
    // The scheduler's times are for whole CPUs, on any machine.
    let output = bench("--runs 2 --fail-if 'os/busy/>+2%' true true");
    assert_ends(&output, 1, "Gate FAILED: os/busy/ of B cannot be judged");
}

#[test]
fn saving_spoils_no_file() {
    let output = shell(
        "echo mine >notes; $PMCTOP bench --runs 2 --save notes true; cat notes
         $PMCTOP bench --runs 2 --save old true >/dev/null; cp old copy
         $PMCTOP bench --runs 2 --save old false; $PMCTOP bench --runs 2 --save new false
         $PMCTOP bench --runs 2 --baseline old -o ./old true
         cmp old copy && ls
         head -c -9 old >cut; $PMCTOP bench --runs 2 --baseline cut true",
    );
    assert_eq!(stdout(&output), "mine\ncopy\nnotes\nold\n");
    assert_ends(&output, 1, "cut short");
}

#[test]
fn an_interruption_reports_the_finished_runs_and_passes_no_gate() {
    let output = shell(
        "$PMCTOP bench --shell --warmup 0 --runs 50 --save file --fail-if 'seconds>+900%' true \
         'echo >>log; [ $(wc -l <log) -lt 4 ] || { kill -TERM $PPID; exec sleep 60; }'; status=$?; ls; exit $status",
    );
    assert_ends(&output, 143, "nothing is saved or gated");
    let said = stdout(&output);
    assert!(
        said.contains("\nseconds ") && said.ends_with("\nlog\n") && !said.contains("\nfile\n"),
        "{said}"
    );
}

#[test]
fn a_commands_text_stays_text() {
    let command = r"$'true \e[2J a<b>|`x`'";
    let table = stdout(&bench(&format!("--runs 2 {command}")));
    let page = stdout(&bench(&format!("--runs 2 --format markdown {command}")));
    assert!(table.contains("<b>") && !table.contains('\x1b'), "{table}");
    assert!(
        page.contains(r"\<b\>\|\`x\`") && page.contains("\n| seconds | "),
        "{page}"
    );
}

#[test]
#[ignore = "needs root"]
fn root_under_sudo_commands_run_as_the_caller_and_other_modes_are_not_compared() {
    let output = shell(&format!(
        "SUDO_UID=65534 SUDO_GID=65534 $PMCTOP bench --runs 2 --shell '[ $(id -u) = 65534 ]' >/dev/null || exit 9
         $PMCTOP bench --runs 2 --save main.bench true >/dev/null; chmod 644 main.bench
         [ $(cat /proc/sys/kernel/perf_event_paranoid) = 2 ] || exit 8
         {AS_NOBODY} bench --runs 2 --baseline main.bench --fail-if 'page-faults>+2%' true"
    ));
    assert_ends(&output, 1, "the baseline counted other work");
}
