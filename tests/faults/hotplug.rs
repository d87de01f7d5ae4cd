//! CPUs that come and go, and CPUs that we may not run on.

use serde_json::Value;

use crate::common::rows;
use crate::scene::{Scene, cpu, despite_stalls, lacks, on_each_source, row_is_whole};

fn switch(cpus: &[u64], online: bool) -> String {
    let one = |cpu| {
        format!(
            "echo {} > /sys/devices/system/cpu/cpu{cpu}/online",
            u8::from(online)
        )
    };
    cpus.iter().map(one).collect::<Vec<_>>().join(" && ")
}

fn is_offline(frame: &Value, id: u64) -> bool {
    lacks(cpu(frame, id), "cycles", "offline")
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_an_offline_cpu_says_so_and_counts_again_when_it_is_back() {
    on_each_source(|source| {
        let mut scene =
            Scene::of_cores("--cpu haswell --cores 2", source, "-M frequency,busy").starts_whole();
        scene.unsteady = vec![1];
        scene.act(&switch(&[1], false));
        let frame = scene.recovers_to(|frame| is_offline(frame, 1) && row_is_whole(cpu(frame, 3)));
        assert!(frame["rows"][0]["partial"]["cycles"].is_string(), "{frame}");
        scene.act(&switch(&[1], true));
        scene.unsteady.clear();
        scene.recovers();
        scene.ends_tidy();
    });
}

/// The kernel ends a CPU's events for good, and a group of one shows nothing of it but a clock that stands still.
#[test]
#[ignore = "needs the virtual PMU"]
fn rig_a_cpu_that_is_back_within_the_interval_gives_no_short_count() {
    despite_stalls(|| {
        let rig = crate::common::Rig::new("--cpu haswell --cores 1");
        let truth = crate::scene::Truth::new(&rig, "cycles", "cpu", "0x3c");
        let mut scene =
            Scene::launched(rig, vec![truth], "$PMCTOP", "-e cycles -I 1s").starts_whole();
        scene.act("sleep 0.2; fault offline=1,until=0.001");
        scene.recovers();
        scene.ends_tidy();
    });
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_shared_units_go_on_when_their_reading_cpu_goes() {
    on_each_source(|source| {
        let more = "-e amd_l3/event=0x4,umask=0xff,name=l3/,power/energy-pkg,name=joules/";
        let scene = Scene::of_cores("--cpu zen2 --sockets 2 --cores 2 --smt 1", source, more);
        let scene =
            scene
                .also("l3", "amd_l3", "0xff0f00000000ff04")
                .also("joules", "power", "energy-pkg");
        let mut scene = scene.starts_whole();
        scene.unsteady = vec![2];
        scene.act(&switch(&[2], false));
        scene.recovers_to(|frame| {
            let total = &frame["rows"][0];
            ["l3", "joules"]
                .iter()
                .all(|name| total["counts"][name].is_number() && total["partial"][name].is_null())
        });
        scene.act(&switch(&[2], true));
        scene.recovers();
        scene.ends_tidy();
    });
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_a_cpu_that_was_offline_at_the_start_joins_in() {
    on_each_source(|source| {
        let mut scene = Scene::of_cores(
            "--cpu haswell --cores 2 --fault offline=1",
            source,
            "-I 200",
        )
        .starts_whole();
        assert!(cpu(&scene.frame(), 1).is_null());
        let frames = scene.act(&switch(&[1], true));
        let last = &frames[frames.len() - 1];
        assert!(
            !cpu(last, 1).is_null() || !row_is_whole(&last["rows"][0]),
            "a total lacks CPU 1 in silence: {last}"
        );
        assert_eq!(rows(&scene.recovers(), "cpu").len(), 4);
        scene.ends_tidy();
    });
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_the_only_counted_cpu_can_go_and_come_back() {
    on_each_source(|source| {
        let mut scene =
            Scene::of_cores("--cpu haswell --cores 2", source, "-C 1 -M frequency").starts_whole();
        scene.unsteady = vec![1];
        scene.act(&switch(&[1], false));
        scene.recovers_to(|frame| {
            is_offline(frame, 1) && lacks(cpu(frame, 1), "frequency", "offline")
        });
        scene.act(&switch(&[1], true));
        scene.recovers();
        scene.ends_tidy();
    });
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_cpus_that_we_may_not_run_on_are_still_counted() {
    on_each_source(|source| {
        for machine in [
            "--cpu zen2 --cores 2",
            "--cpu alderlake --cores 1 --ecores 4",
        ] {
            let mut scene = Scene::of_cores_launched(machine, source, "taskset -c 1 $PMCTOP", "")
                .starts_whole();
            let cpus = scene.rig.rates("cpu", "0xc0").len();
            assert_eq!(rows(&scene.frame(), "cpu").len(), cpus);
            scene.ends_tidy();
        }
    });
}
