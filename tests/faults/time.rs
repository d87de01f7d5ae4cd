//! Wraps, stops, suspends and a wall clock that jumps.

use std::process::Command;

use serde_json::Value;

use crate::common::{Rig, number};
use crate::scene::{Scene, Truth, cpu, despite_stalls, is_whole, lacks, on_each_source, time_of};

const HASWELL: &str = "--cpu haswell --cores 1";

fn with_energy(options: &str, source: &str) -> Scene {
    Scene::of_cores(options, source, "-e power/energy-pkg,name=joules/").also(
        "joules",
        "power",
        "energy-pkg",
    )
}

fn longest(frames: &[Value]) -> &Value {
    frames
        .iter()
        .max_by(|a, b| number(&a["seconds"]).total_cmp(&number(&b["seconds"])))
        .unwrap()
}

/// Stops pmctop. The frame that spans the stop may come after the first that ends after it, by the clock.
fn stopped_for(scene: &mut Scene, seconds: f64, meanwhile: &str) -> Value {
    let mut frames = scene.act(&format!(
        "kill -STOP $pid; {meanwhile}; sleep {seconds}; kill -CONT $pid"
    ));
    frames.push(scene.frame());
    let frame = longest(&frames).clone();
    assert!(number(&frame["seconds"]) >= seconds, "{frame}");
    frame
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_counters_and_energy_that_wrap_lose_nothing() {
    despite_stalls(|| {
        for machine in [HASWELL, "--cpu zen2 --cores 1"] {
            let rig = Rig::new(&format!("{machine} --fault wrap=0.4"));
            let truths = vec![
                Truth::new(&rig, "instructions", "cpu", "0xc0"),
                Truth::new(&rig, "joules", "power", "energy-pkg"),
            ];
            let arguments = "--source msr -I 300 -e instructions,power/energy-pkg,name=joules/";
            let mut scene = Scene::launched(rig, truths, "$PMCTOP", arguments);
            assert!((0..3).all(|_| is_whole(&scene.frame())));
            let wrapped = scene.ends_tidy()["wrapped"].to_string();
            assert!(wrapped.contains("energy"), "{wrapped}");
        }
        with_energy(&format!("{HASWELL} --fault wrap=0.1"), "perf")
            .starts_whole()
            .ends_tidy();
    });
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_narrow_counters_wrap_several_times_an_interval() {
    on_each_source(|source| {
        let mut scene = Scene::of_cores(&format!("{HASWELL} --width 32"), source, "-I 2s");
        // On a loaded machine a read may come too late to be sure, which voids that interval.
        assert!((0..10).any(|_| is_whole(&scene.frame())));
        scene.ends_tidy();
    });
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_a_stop_gives_one_long_and_true_interval() {
    on_each_source(|source| {
        let mut scene = with_energy(HASWELL, source).starts_whole();
        let frame = stopped_for(&mut scene, 1.0, "true");
        assert!(is_whole(&frame), "{frame}");
        scene.recovers();
        scene.ends_tidy();
    });
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_a_stop_that_could_hide_a_wrap_voids_its_interval() {
    despite_stalls(|| {
        let mut scene = Scene::of_cores(&format!("{HASWELL} --width 32"), "msr", "");
        scene.frame();
        let frame = stopped_for(&mut scene, 2.5, "true");
        assert!(lacks(cpu(&frame, 0), "cycles", "interrupted"), "{frame}");
        assert!((0..20).any(|_| is_whole(&scene.frame())));
        scene.ends_tidy();
    });
}

/// Most of so short an interval goes to reading, so most stops fall between two readings of one sample.
#[test]
#[ignore = "needs the virtual PMU"]
fn rig_a_stop_in_the_middle_of_a_sample_does_not_skew_it() {
    crate::scene::hurry();
    on_each_source(|source| {
        let rig = Rig::new("--cpu haswell --cores 4");
        let script = format!(
            "$PMCTOP stat --source {source} -e cycles,instructions -I 1 --format json -o frames & sleep 1
             for n in 1 2 3 4 5 6; do kill -STOP $!; sleep 0.4; kill -CONT $!; sleep 0.05; done; kill $!; wait $!"
        );
        assert!(rig.script(&script).status().unwrap().success());
        let (rates, text) = (
            rig.rates("cpu", "0x3c"),
            std::fs::read_to_string(rig.path("frames")).unwrap(),
        );
        let frames = text
            .lines()
            .filter_map(|line| serde_json::from_str::<Value>(line).ok());
        let long: Vec<_> = frames
            .filter(|frame| number(&frame["seconds"]) > 0.35)
            .collect();
        assert!(!long.is_empty());
        for (frame, (id, rate)) in long
            .iter()
            .flat_map(|frame| rates.iter().map(move |rate| (frame, rate)))
        {
            let found = number(&cpu(frame, *id)["counts"]["cycles"]) / number(&frame["seconds"]);
            crate::common::assert_close(found, *rate, 0.4, &frame.to_string());
        }
    });
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_registers_that_a_suspend_resets_are_programmed_again() {
    despite_stalls(|| {
        let mut scene = Scene::of_cores(HASWELL, "msr", "").starts_whole();
        let reset = "for r in 0x38f 0x38d 0x186 0x187 0x188 0x189 0x309 0x30a 0xc1 0xc2 0xc3 0xc4; do wrmsr -a $r 0; done";
        let frame = stopped_for(&mut scene, 0.5, reset);
        assert!(frame["rows"][0]["counts"]["cycles"].is_null(), "{frame}");
        scene.recovers();
        scene.ends_tidy();
    });
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_an_energy_register_that_jumps_is_not_taken_to_have_wrapped() {
    despite_stalls(|| {
        let mut scene = with_energy(HASWELL, "msr");
        scene.truths.drain(..3);
        let mut scene = scene.starts_whole();
        // This loads each counter with a value just short of its end.
        let mut frames = scene.act("fault wrap=5");
        frames.push(scene.frame());
        assert!(
            frames
                .iter()
                .any(|frame| lacks(&frame["rows"][0], "joules", "interrupted")),
            "{frames:?}"
        );
        scene.recovers();
    });
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_a_changed_wall_clock_changes_no_rate() {
    let folder = tempfile::tempdir().unwrap();
    let (library, code) = (
        folder.path().join("clock.so"),
        concat!(env!("CARGO_MANIFEST_DIR"), "/tests/faults/wall_clock.c"),
    );
    assert!(
        Command::new("cc")
            .args(["-shared", "-fPIC", code, "-o"])
            .arg(&library)
            .status()
            .unwrap()
            .success()
    );
    on_each_source(|source| {
        let launch = format!("LD_PRELOAD={}:$LD_PRELOAD $PMCTOP", library.display());
        let mut scene = Scene::of_cores_launched(HASWELL, source, &launch, "").starts_whole();
        let jump = |scene: &mut Scene, offset: i64| {
            let before = time_of(&scene.frame());
            std::fs::write(scene.rig.path("offset"), offset.to_string()).unwrap();
            let has_jumped =
                |frame: &Value| time_of(frame).duration_since(before).as_secs().abs() > 1000;
            std::iter::repeat_with(|| scene.frame())
                .take(100)
                .find(has_jumped)
                .unwrap()
        };
        let back = jump(&mut scene, -3600);
        assert!(is_whole(&back), "{back}");
        // That is also how a suspend looks, in which some counters run on while the steady clock does not.
        let forward = jump(&mut scene, 3600);
        assert!(
            lacks(cpu(&forward, 0), "cycles", "interrupted"),
            "{forward}"
        );
        scene.recovers();
        scene.ends_tidy();
    });
}
