//! Registers that fault, drop writes or only pretend, and the flags that every output must then show.

use crate::common::{Rig, pmctop, rows, stderr, stdout};
use crate::scene::{Scene, cpu, despite_stalls, is_whole, lacks, on_each_source, row_is_whole};

const HASWELL: &str = "--cpu haswell --cores 1";

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_a_register_that_faults_costs_only_its_cpu_and_only_for_that_time() {
    despite_stalls(|| {
        for (register, name) in [("0x309", "instructions"), ("0xe8", "frequency")] {
            let mut scene = Scene::of_cores(HASWELL, "msr", "-M frequency").starts_whole();
            scene.act(&format!("fault eio={register},cpu=1"));
            let frame = scene.recovers_to(|frame| lacks(cpu(frame, 1), name, "could not be read"));
            assert!(
                row_is_whole(cpu(&frame, 0)) && !row_is_whole(&frame["rows"][0]),
                "{frame}"
            );
            scene.act(&format!(
                "fault eio={register},cpu=1,until=0.001; sleep 0.01"
            ));
            scene.recovers();
            scene.ends_tidy();
        }
    });
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_a_register_that_faults_from_the_start_costs_only_its_cpu() {
    despite_stalls(|| {
        let options = format!("{HASWELL} --fault eio=0x309,cpu=0 --fault eio=0xe8,cpu=0");
        let mut scene = Scene::of_cores(&options, "msr", "-M frequency");
        let frame = scene.frame();
        assert!(
            ["instructions", "frequency"].iter().all(|name| lacks(
                cpu(&frame, 0),
                name,
                "could not be read"
            )),
            "{frame}"
        );
        assert!(row_is_whole(cpu(&frame, 1)), "{frame}");
        scene.ends_tidy();
    });
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_a_register_that_drops_writes_is_named_and_tried_again() {
    despite_stalls(|| {
        for register in ["0x38d", "0x38f"] {
            let mut scene = Scene::of_cores(
                &format!("{HASWELL} --fault ignore={register},cpu=1"),
                "msr",
                "",
            );
            let frame = scene.frame();
            assert!(
                lacks(cpu(&frame, 1), "cycles", "does not keep") && row_is_whole(cpu(&frame, 0)),
                "{frame}"
            );
            scene.act(&format!(
                "fault ignore={register},cpu=1,until=0.001; sleep 0.01"
            ));
            scene.recovers();
            scene.ends_tidy();
        }
    });
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_a_hypervisor_that_passes_counters_through_is_believed() {
    on_each_source(|source| {
        Scene::of_cores(&format!("{HASWELL} --fault hypervisor"), source, "")
            .starts_whole()
            .ends_tidy();
    });
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_registers_that_only_pretend_are_refused() {
    let rig = Rig::new(&format!("{HASWELL} --fault zero"));
    let output = rig
        .script("$PMCTOP stat --source msr -e cycles -n 1")
        .output()
        .unwrap();
    assert_eq!((output.status.code(), &*stdout(&output)), (Some(1), ""));
    assert!(
        stderr(&output).contains("do not keep"),
        "{}",
        stderr(&output)
    );
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_counters_that_stand_still_on_a_busy_cpu_are_absent_in_every_format() {
    let rig = Rig::new(&format!("{HASWELL} --fault zero"));
    for arguments in [
        "--format table",
        "--format csv",
        "--format json",
        "--format markdown",
        "-C 1",
        "-- sleep 0.5",
    ] {
        let length = if arguments.contains("sleep") {
            ""
        } else {
            "-n 1 -I 500"
        };
        let script =
            format!("$PMCTOP stat -M instruction_rate -e branches {length} {arguments} 2>&1");
        let text = stdout(&rig.script(&script).output().unwrap());
        assert!(text.contains("stand still"), "{arguments}: {text}");
    }
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_counters_that_begin_to_stand_still_are_absent_until_they_move_again() {
    on_each_source(|source| {
        let mut scene = Scene::of_cores(HASWELL, source, "").starts_whole();
        // The rig's perf_event heeds the fault when it next shares out the counters.
        let heed = if source == "perf" {
            "fault foreign=pmc3,until=0.001"
        } else {
            "true"
        };
        // Nothing can tell the interval in which they stop from one with less work.
        scene.unsteady = vec![0, 1];
        scene.act(&format!("fault zero; {heed}"));
        scene.unsteady.clear();
        scene.recovers_to(|frame| {
            rows(frame, "cpu")
                .iter()
                .all(|row| row["counts"]["cycles"].is_null())
        });
        scene.act(&format!("fault zero,until=0.001; sleep 0.01; {heed}"));
        scene.recovers();
    });
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_an_idle_cpu_and_a_count_of_one_mode_are_not_taken_for_stuck() {
    on_each_source(|source| {
        let rig = Rig::new(&format!("{HASWELL} --fault load=0,cpu=1"));
        for arguments in [
            "-e cycles",
            "-e cycles -C 1",
            "-e cycles:u,instructions:k",
            "-e cpu/event=0xc5,name=cycles/",
        ] {
            for frame in rig.stat(&format!("--source {source} -I 200 -n 2 {arguments}")) {
                assert!(is_whole(&frame), "{frame}");
                assert!(
                    cpu(&frame, 1)["counts"]
                        .as_object()
                        .unwrap()
                        .values()
                        .all(|count| count == 0),
                    "{frame}"
                );
            }
        }
    });
}

#[test]
fn a_value_outside_its_range_is_kept_and_flagged_in_every_format() {
    let file = tempfile::Builder::new().suffix(".yaml").tempfile().unwrap();
    std::fs::write(
        &file,
        "metrics:\n  odd:\n    formula: 7 * cycles / cycles\n    range: [0, 1]\n",
    )
    .unwrap();
    for (format, value) in [
        ("table", "!7.00"),
        ("csv", ",7.0,"),
        ("json", r#""odd":7.0"#),
        ("markdown", "7.00"),
        ("html", "7.00"),
    ] {
        let mut command = pmctop(&format!(
            "stat --demo zen2:2 -M odd -n 1 -I 20 --format {format} --load"
        ));
        let text = stdout(&command.arg(file.path()).output().unwrap());
        assert!(
            text.contains(value) && text.contains("outside its valid range"),
            "{format}: {text}"
        );
    }
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_an_energy_register_that_reads_zero_is_not_zero_watts() {
    despite_stalls(|| {
        let mut scene = Scene::launched(
            Rig::new(HASWELL),
            Vec::new(),
            "$PMCTOP",
            "--source msr -M package_power -I 200",
        );
        scene = scene.starts_whole();
        scene.act("fault zero");
        scene.recovers_to(|frame| lacks(&frame["rows"][0], "package_power", "stand still"));
        scene.act("fault zero,until=0.001; sleep 0.01");
        scene.recovers();
    });
}
