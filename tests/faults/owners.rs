//! Counters that someone else holds, or takes.

use crate::common::{Rig, number, stdout};
use crate::scene::{Scene, cpu, despite_stalls, is_whole, lacks, on_each_source};

const HASWELL: &str = "--cpu haswell --cores 1";
const ZEN: &str = "--cpu zen2 --cores 1";
/// With branches, they fill Haswell's four counters.
const THREE_MORE: &str = "-e r00c5,r01d1,r02d1";

fn full(options: &str, source: &str) -> Scene {
    let scene = Scene::of_cores(options, source, THREE_MORE);
    scene
        .also("r00c5", "cpu", "0xc5")
        .also("r01d1", "cpu", "0x1d1")
        .also("r02d1", "cpu", "0x2d1")
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_the_watchdog_keeps_its_counter_and_every_group_still_runs() {
    on_each_source(|source| {
        for machine in [HASWELL, ZEN] {
            full(&format!("{machine} --fault watchdog"), source)
                .starts_whole()
                .ends_tidy();
        }
    });
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_a_group_that_would_never_run_beside_a_foreign_counter_is_split() {
    on_each_source(|source| {
        let mut scene =
            full(&format!("{HASWELL} --fault foreign=pmc1,cpu=1"), source).starts_whole();
        assert!(number(&cpu(&scene.frame(), 1)["coverage"]) < 0.9);
        scene.ends_tidy();
    });
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_a_stolen_counter_voids_the_interval_and_is_not_restored_over() {
    on_each_source(|source| {
        for counter in ["pmc0", "fixed0"] {
            let mut scene = full(HASWELL, source).starts_whole();
            let frames = scene.act(&format!("fault steal={counter},cpu=1"));
            if source == "msr" {
                assert!(
                    frames
                        .iter()
                        .any(|frame| lacks(cpu(frame, 1), "branches", "reprogrammed")),
                    "{frames:?}"
                );
            }
            scene.recovers();
            scene.ends_tidy();
        }
    });
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_a_theft_while_groups_take_turns_is_not_written_over() {
    despite_stalls(|| {
        let mut scene = full(&format!("{HASWELL} --fault watchdog"), "msr").starts_whole();
        scene.act("fault steal=pmc2");
        scene.recovers();
        scene.ends_tidy();
    });
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_a_thief_who_leaves_the_count_alone_is_noticed() {
    despite_stalls(|| {
        let mut scene = Scene::of_cores(HASWELL, "msr", "-I 200").starts_whole();
        // Just after a sample, each select in use gets mispredicted branches, which are far rarer.
        let retarget =
            "for r in 0x186 0x187 0x188 0x189; do [ $(rdmsr $r) = 0 ] || wrmsr $r 0x4300c5; done";
        scene.truths.truncate(2);
        let mut frames = scene.act(retarget);
        frames.push(scene.frame());
        assert!(
            frames
                .iter()
                .any(|frame| lacks(cpu(frame, 0), "branches", "reprogrammed")),
            "{frames:?}"
        );
        scene = scene.also("branches", "cpu", "0xc4");
        scene.recovers();
        scene.act("for r in 0x186 0x187 0x188 0x189; do rdmsr $r; done | grep -q 4300c5");
    });
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_a_stolen_uncore_counter_is_left_to_its_new_owner() {
    on_each_source(|source| {
        let scene = Scene::of_cores(ZEN, source, "-e amd_l3/event=0x4,umask=0xff,name=l3/");
        let mut scene = scene
            .also("l3", "amd_l3", "0xff0f00000000ff04")
            .starts_whole();
        scene.act("fault steal=l3.0");
        scene.recovers();
        scene.ends_tidy();
    });
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_with_every_counter_taken_it_says_so_and_goes_on_when_they_are_free() {
    on_each_source(|source| {
        for more in ["", "-M busy"] {
            let mut scene = Scene::of_cores(ZEN, source, more).starts_whole();
            scene.act("for n in 0 1 2 3 4 5; do fault steal=pmc$n; done");
            scene.recovers_to(|frame| {
                !is_whole(frame) && frame["rows"][0]["counts"]["cycles"].is_null()
            });
            scene.act("for n in 0 1 2 3 4 5; do fault steal=pmc$n,until=0.001; done; sleep 0.01");
            scene.recovers();
            scene.ends_tidy();
        }
    });
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_every_command_says_why_counting_was_refused() {
    let script = r#"
        export PMCTOP_START_DIR=$PWD
        steal() { for n in 0 1 2 3 4 5; do echo steal=pmc$n > /dev/vpmu/fault; done; }
        soon() { for _ in $(seq 300); do "$@" && return; sleep 0.1; done; }
        # Runs pmctop until it has said that it is refused. It counts once the file `ready` has something in it.
        robbed() {
            $PMCTOP "$1" --source msr -e instructions "${@:2}" 2> said &
            soon test -s ready; steal; soon grep -q 'cannot count' said
            kill $!; wait $!; cat said
        }"#;
    for case in [
        "robbed record -I 100 -o ready",
        "ln -s said ready; robbed serve -I 100 --listen 0",
        "robbed stat -a -o /dev/null -- sh -c 'echo > ready; exec sleep 60'",
        // The counting process writes a sample when it finds the theft.
        "$PMCTOP start --source msr instructions; size=$(wc -c < started/samples); steal
         has_grown() { [ $(wc -c < started/samples) -gt $size ]; }; soon has_grown
         $PMCTOP stop 2>&1",
    ] {
        let output = Rig::new(ZEN).script(&format!("{script}\n{case}")).output();
        let said = stdout(&output.unwrap());
        assert!(
            said.contains("pmctop: cannot count instructions: "),
            "{case}: {said}"
        );
    }
}
