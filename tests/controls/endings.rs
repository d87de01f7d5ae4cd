//! However pmctop ends, nothing is left behind.

use pmctop_core::recording::Recording;

use crate::common::Rig;
use crate::{ODD_HASWELL, assert_has, run};

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_controls_go_back_after_each_signal() {
    let zen =
        "--cpu zen2 --cores 4 --set 0xc001102b=0x2000cc16,cpu=1 --set 0xc0010015=0x4b000011,cpu=2";
    for (machine, settings) in [
        (ODD_HASWELL, "l2-adjacent=on"),
        (zen, "cpu-name=x op-cache=off --undocumented"),
    ] {
        let rig = Rig::new(machine);
        let script = r#"
            ulimit -c 0
            for signal in INT TERM HUP QUIT ALRM ABRT KILL; do for group in "" -; do
                hold l2-stream=off boost=off SETTINGS
                is_tidy && fail "nothing was changed"
                kill -s $signal -- "$group$pid"
                finish
                is_tidy || fail "left changed by $signal $group"
                case $signal$group in ALRM | ABRT | KILL) kill -9 "$command" ;; esac
            done; done
            ls /run/pmctop"#;
        let script = script.replace("SETTINGS", settings);
        assert_eq!(run(&rig, &script), "changes.jsonl\nturn\n");
        rig.assert_tidy();
    }
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_the_command_gives_the_status_and_has_none_of_our_files() {
    let rig = Rig::new(ODD_HASWELL);
    let printed = run(
        &rig,
        "$PMCTOP controls set l2-stream=off --yes -- sh -c 'ls -l /proc/$$/fd/ | grep -cE \"pmctop/|msr\"; exit 7'; echo $?
         $PMCTOP controls set l2-stream=off --yes -- /no/such/program; echo $?",
    );
    assert_eq!(printed, "0\n7\n127\n");
    rig.assert_tidy();
}

#[test]
#[cfg(debug_assertions)]
#[ignore = "needs the virtual PMU"]
fn rig_controls_go_back_after_a_panic() {
    let rig = Rig::new(ODD_HASWELL);
    assert_eq!(
        run(
            &rig,
            "PMCTOP_DEBUG_PANIC=1 $PMCTOP controls set l2-stream=off --yes -- true; echo $?"
        ),
        "101\n"
    );
    assert!(rig.report()["writes"].as_u64() > Some(0));
    rig.assert_tidy();
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_counters_stop_after_kill_9() {
    for machine in ["--cpu haswell-ep --cores 2", "--cpu zen2 --cores 4"] {
        let rig = Rig::new(machine);
        let script = r#"
            exec 3<> ready
            start stat --source msr --view l3 -I 50 -o ready
            read -r -t 60 _ <&3
            is_tidy && fail "nothing is counting"
            kill -9 -- "-$pid"; finish
            is_tidy || fail "left counting""#;
        run(&rig, script);
        rig.assert_tidy();
    }
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_counters_stop_after_an_interrupted_command_though_nobody_reads_the_report() {
    let rig = Rig::new("--cpu haswell --cores 2");
    let script = r#"
        mkfifo stalled; exec 4<> stalled
        start stat --source msr -a -I 1 --format json -o stalled -- sleep 100
        read -r -t 60 _ <&4
        dd if=/dev/zero of=stalled oflag=nonblock bs=1 2> /dev/null; sleep 0.5
        is_tidy && fail "nothing is counting"
        kill "$pid"
        for _ in $(seq 100); do is_tidy && break; sleep 0.1; done
        is_tidy || fail "left counting"
        kill "$pid" || fail "the report did not wait"
        finish"#;
    run(&rig, script);
    rig.assert_tidy();
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_with_the_guardian_dead_too_restore_or_any_start_puts_back() {
    for next in ["controls restore", "list families -o /dev/null"] {
        let rig = Rig::new(ODD_HASWELL);
        let script = format!(
            "hold l2-stream=off; crash; is_tidy && fail 'someone restored'; $PMCTOP {next} 2>&1"
        );
        assert_has(
            &run(&rig, &script),
            &["restored l2-stream=on on CPU 1-3,5-7"],
        );
        rig.assert_tidy();
    }
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_only_restore_undoes_what_was_kept() {
    let rig = Rig::new(ODD_HASWELL);
    let printed = run(
        &rig,
        "$PMCTOP controls set l2-stream=off --keep --yes; prefetchers
         $PMCTOP controls set l2-stream=on l1d-ip=off -C 0 --keep --yes
         hold l2-stream=on; crash; $PMCTOP info > /dev/null; prefetchers
         $PMCTOP controls restore; prefetchers",
    );
    assert_eq!(
        printed,
        "1 7 d 1 1 7 d 1\n8 7 d 1 8 7 d 1\n1 6 c 0 1 6 c 0\n"
    );
    rig.assert_tidy();
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_restoring_depends_on_no_file_of_the_users() {
    let rig = Rig::new("--cpu haswell --cores 1");
    let script = r#"
        mkdir -p broken/pmctop/definitions; mkfifo broken/pmctop/config.yaml
        echo 'metrics: [' > broken/pmctop/definitions/a.yaml
        broken() { XDG_CONFIG_HOME=$PWD/broken timeout 60 $PMCTOP "$@"; }
        $PMCTOP controls set l2-stream=off --keep --yes; hold l1d-ip=off; crash; prefetchers
        broken controls restore --abandoned || fail abandoned; prefetchers
        broken controls restore || fail kept; prefetchers
        hold l1d-ip=off; crash; broken list views && fail 'the mistake went unseen'; prefetchers
        $PMCTOP start cycles > /dev/null; broken stop --format json > /dev/null || fail stop"#;
    assert_eq!(run(&rig, script), "9 9\n1 1\n0 0\n0 0\n");
    rig.assert_tidy();
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_the_journals_of_an_earlier_boot_are_void() {
    let script = "$PMCTOP controls set l1d-ip=off --keep --yes; hold l2-stream=off; crash
                  printf 00000000-0000-0000-0000-000000000000 > /run/pmctop/turn
                  $PMCTOP controls set boost=off --yes -- true; $PMCTOP controls restore 2>&1; prefetchers";
    assert_has(
        &run(&Rig::new(ODD_HASWELL), script),
        &["nothing to restore\n9 f d 9 9 f d 9"],
    );
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_a_recording_has_the_changes_that_another_pmctop_makes() {
    let rig = Rig::new("--cpu haswell");
    let changes = "$PMCTOP controls set l2-stream=off -C 1 --yes -- true; sleep 1.5";
    run(
        &rig,
        &format!(
            "$PMCTOP controls set boost=off --yes -- $PMCTOP record -a -I 100 -o run.zst -- sh -c '{changes}'"
        ),
    );
    let mut recording = Recording::open(&rig.path("run.zst")).unwrap();
    let last = recording.len() - 1;
    let mut changes_at = |index| {
        recording
            .sample(index)
            .unwrap()
            .changes
            .iter()
            .map(ToString::to_string)
            .collect::<Vec<_>>()
    };
    assert_eq!(changes_at(0), ["boost=off on CPU 0-7"]);
    assert_eq!(
        changes_at(last)[1..],
        ["l2-stream=off on CPU 1,5", "l2-stream=on on CPU 1,5"]
    );
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_stat_names_a_control_that_another_pmctop_kept() {
    let script = r#"
        marks() { $PMCTOP stat -M ipc "$@" 2>&1 | grep -cE 'l2-stream(=off on CPU 1,3|","value":"off","cpus":"1,3")'; }
        $PMCTOP record -M ipc -o before -- true
        $PMCTOP controls set l2-stream=off -C 1 --keep --yes
        for format in table csv json markdown html; do marks --by machine -I 20 -n 1 --format $format; done
        marks -r 2 -- true
        chmod 755 .; install -m 755 $PMCTOP .
        as_user() { setpriv --reuid 65534 --regid 65534 --clear-groups ./pmctop "$@"; }
        PMCTOP=as_user marks -- true
        $PMCTOP record -M ipc -o after -- true
        $PMCTOP controls restore
        marks --replay after; marks --replay before; marks -- true; PMCTOP=as_user marks -- true
        $PMCTOP diff before after | grep -c 'B: changed controls: l2-stream=off'"#;
    let printed = run(&Rig::new("--cpu haswell --cores 2"), script);
    assert_eq!(printed.replace('\n', " "), "1 1 1 1 1 1 1 1 0 0 0 1 ");
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_a_restore_that_fails_is_loud_and_is_retried() {
    let rig = Rig::new(ODD_HASWELL);
    let printed = run(
        &rig,
        "$PMCTOP controls set l2-stream=off --yes -- sh -c 'echo 0 | tee /sys/devices/system/cpu/cpu[37]/online' 2>&1; echo status $?
         $PMCTOP info 2>&1 | grep -c 'COULD NOT RESTORE'
         echo 1 | tee /sys/devices/system/cpu/cpu[37]/online; $PMCTOP info 2>&1",
    );
    assert_has(
        &printed,
        &[
            "COULD NOT RESTORE l2-stream",
            "status 1\n1\n",
            "restored l2-stream=on on CPU 3,7",
        ],
    );
    rig.assert_tidy();
}

/// `compare` on the MSR source writes controls and counters from its start to its end.
#[test]
#[ignore = "needs the virtual PMU"]
fn rig_nothing_is_left_after_200_kills_at_random_moments() {
    let rig = Rig::new("--cpu haswell --cores 2 --set 0x1a4=0x1,cpu=0 --set 0x1a4=0x6,cpu=1");
    let script = r#"
        work() { start compare l2-stream l2-adjacent --source msr -M ipc --runs "$1" --yes -- true; }
        began=${EPOCHREALTIME/./}; work 2; finish; span=$(( ${EPOCHREALTIME/./} - began ))
        RANDOM=3; caught=0
        for round in $(seq 200); do
            delay=$(( span * RANDOM / 32768 ))
            work 1000
            sleep "${delay}e-6"
            compgen -G '/run/pmctop/*.json' > /dev/null && caught=$(( caught + 1 ))
            case $(( round % 4 )) in
                0) kill -9 "$pid"; finish ;;
                1) kill -9 -- "-$pid"; finish ;;
                2) kill -TERM "$pid"; finish; [ $status != 0 ] || fail "a success with no result" ;;
                3) kill -STOP "$pid"; kill -9 $(guardian) "$pid"; finish; $PMCTOP controls restore ;;
            esac
            is_tidy || fail "round $round, after $delay microseconds"
        done
        echo $caught"#;
    let caught: u32 = run(&rig, script).trim().parse().unwrap();
    assert!(
        caught >= 20,
        "only {caught} kills came while something was on record"
    );
    rig.assert_tidy();
}
