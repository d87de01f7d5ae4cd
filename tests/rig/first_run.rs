//! Whatever stands in the way has its own cause and one fix, and what still works is shown.

use crate::common::{
    AS_NOBODY, Rig, assert_close, json_lines, number, pmctop, rows, stderr, stdout,
};

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_each_obstacle_has_its_cause_and_fix() {
    for (options, command, source, cause, fix) in [
        (
            "--no-perf --fault hypervisor",
            "$PMCTOP",
            "auto",
            "virtual machine has no PMU",
            "pass one through",
        ),
        ("--no-perf", "$PMCTOP", "auto", "no driver", "--source msr"),
        (
            "--paranoid 2",
            AS_NOBODY,
            "auto",
            "perf_event_paranoid is 2",
            "sudo",
        ),
        ("", AS_NOBODY, "msr", "only root", "sudo"),
        ("--no-msr", "$PMCTOP", "msr", "msr module", "modprobe msr"),
        (
            "--fault lockdown",
            "$PMCTOP",
            "msr",
            "lockdown",
            "boot without",
        ),
        (
            "--fault no-writes",
            "$PMCTOP",
            "msr",
            "allow_writes=off",
            "allow_writes",
        ),
    ] {
        let rig = Rig::new(&format!("--cpu haswell --cores 2 {options}"));
        let run = |more: &str| {
            rig.script(&format!(
                "{command} stat --source {source} -I 30 -n 1 --format json {more}"
            ))
            .output()
            .unwrap()
        };
        let (fallback, asked) = (run(""), run("-M ipc"));
        let frame = &json_lines(&fallback)[0];
        assert!(
            frame["view"] == "system" && rows(frame, "cpu").len() == 4,
            "{options}: {frame}"
        );
        assert_eq!(asked.status.code(), Some(1), "{options}");
        for message in [stderr(&fallback), stderr(&asked)] {
            assert!(
                message.contains(cause) && message.contains(fix),
                "{options}: {message}"
            );
        }
        rig.assert_tidy();
    }
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_the_soft_file_limit_is_raised_and_the_hard_one_explained() {
    let rig = Rig::new("--cpu zen2");
    let run = |limit| {
        rig.script(&format!(
            "ulimit {limit} 24; $PMCTOP stat -M ipc -I 10 -n 1"
        ))
        .output()
        .unwrap()
    };
    assert_eq!(
        (run("-Sn").status.code(), stderr(&run("-Sn"))),
        (Some(0), String::new())
    );
    assert!(run("-n").status.code() == Some(1) && stderr(&run("-n")).contains("ulimit -Hn"));
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_an_unknown_cpu_gets_the_generic_views_and_says_so() {
    let output = Rig::new("--cpu future-intel --cores 1")
        .script("$PMCTOP stat -I 50 -n 1 --format json")
        .output()
        .unwrap();
    assert!(number(&rows(&json_lines(&output)[0], "machine")[0]["metrics"]["ipc"]) > 0.0);
    assert!(stderr(&output).contains("unknown CPU (family 0x6, model 0xfe)"));
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_the_default_source_never_writes_a_register() {
    let rig = Rig::new("--cpu haswell --cores 2");
    let frame = &rig.stat("--view power -I 50 -n 1")[0];
    // The rig's package is 38 degrees below a limit of 100.
    assert_close(
        number(&rows(frame, "socket")[0]["metrics"]["temperature"]),
        62.0,
        1e-6,
        "temperature",
    );
    assert_eq!(rig.report()["writes"], 0);
}

#[test]
#[cfg(target_os = "linux")]
fn busy_time_follows_a_pinned_loop_with_no_privilege() {
    let online: pmctop_catalog::numbers::NumberList = std::fs::read_to_string("/proc/self/status")
        .unwrap()
        .lines()
        .find_map(|line| line.strip_prefix("Cpus_allowed_list:"))
        .unwrap()
        .parse()
        .unwrap();
    let cpu = online.iter().last().unwrap().to_string();
    let mut spin = std::process::Command::new("taskset")
        .args(["-c", &cpu, "sh", "-c", "while :; do :; done"])
        .spawn()
        .unwrap();
    let output = pmctop(&format!(
        "stat --source os -C {cpu} -I 400 -n 2 --format json"
    ))
    .output()
    .unwrap();
    spin.kill().and_then(|()| spin.wait()).unwrap();
    let metrics = &rows(&json_lines(&output)[1], "cpu")[0]["metrics"].clone();
    assert!(
        number(&metrics["busy"]) + number(&metrics["steal_share"]) > 0.9,
        "{metrics}"
    );
}

#[test]
#[ignore = "needs root and perf"]
fn peer_clocks_agree_with_perf() {
    let perf = std::process::Command::new("perf")
        .args("stat -a -x, --log-fd 1 -e cpu-clock,msr/tsc/ sleep 1".split(' '))
        .output()
        .unwrap();
    let fields: Vec<Vec<f64>> = stdout(&perf)
        .lines()
        .map(|line| {
            line.split(',')
                .filter_map(|field| field.parse().ok())
                .collect()
        })
        .collect();
    let frame = &json_lines(
        &pmctop("stat -e cpu-clock,msr/tsc/ -n 1 --format json")
            .output()
            .unwrap(),
    )[0];
    let cpu_nanos = 1e9 * number(&frame["seconds"]) * rows(frame, "cpu").len() as f64;
    // Each is a count over the nanoseconds that it ran; perf gives the clock in milliseconds.
    for (event, theirs) in [
        ("cpu-clock", 1e6 * fields[0][0] / fields[0][1]),
        ("msr/tsc/", fields[1][0] / fields[1][1]),
    ] {
        assert_close(
            number(&rows(frame, "machine")[0]["counts"][event]) / cpu_nanos,
            theirs,
            0.01,
            event,
        );
    }
}
