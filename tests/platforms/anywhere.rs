//! What the program does on every system, with no counters and no privilege.

use crate::common::{assert_close, json_lines, number, pmctop, rows, stderr};

#[test]
fn info_and_the_system_view_agree_on_the_cpus() {
    let info = &json_lines(&pmctop("info --format json").output().unwrap())[0];
    assert!(number(&info["cpus"]) >= std::thread::available_parallelism().unwrap().get() as f64);
    let frame = &json_lines(
        &pmctop("stat --view system -I 300ms -n 1 --format json")
            .output()
            .unwrap(),
    )[0];
    assert_eq!(rows(frame, "cpu").len() as f64, number(&info["cpus"]));
    let metrics = &rows(frame, "machine")[0]["metrics"];
    let parts = number(&metrics["user_share"]) + number(&metrics["kernel_share"]);
    assert_close(number(&metrics["busy"]), parts, 1e-6, "busy");
    assert!(parts <= 1.0 + 1e-6);
    assert_eq!(
        metrics["steal_share"].is_number(),
        cfg!(target_os = "linux")
    );
}

#[test]
fn the_demo_shows_apple_silicon() {
    let frame = &json_lines(
        &pmctop("stat --demo apple -I 300ms -n 1 --format json")
            .output()
            .unwrap(),
    )[0];
    assert_eq!(
        (rows(frame, "cpu").len(), &frame["simulated"]),
        (8, &true.into())
    );
    assert!(number(&rows(frame, "machine")[0]["metrics"]["ipc"]) > 0.0);
}

#[test]
fn another_systems_source_is_refused_by_name() {
    let (source, cause) = if cfg!(target_os = "macos") {
        ("perf", "only Linux")
    } else {
        ("kperf", "only macOS")
    };
    let output = pmctop(&format!("stat -n 1 -M ipc --source {source}"))
        .output()
        .unwrap();
    assert!(
        output.status.code() == Some(1) && stderr(&output).contains(cause),
        "{}",
        stderr(&output)
    );
}
