//! The links, I/O and latency of two-socket servers, and a task's L3 on Zen, against the true rates.

use serde_json::Value;

use crate::common::{Rig, assert_close, json_lines, number, rows};

const TOLERANCE: f64 = 0.02;

/// Our metric and box, the rig's unit and config for that box, and the bytes in a count.
type Case = (&'static str, &'static str, &'static str, &'static str, f64);

#[rustfmt::skip]
const XEON: [Case; 4] = [
    ("link_out_bandwidth", "uncore_upi_1", "uncore_upi_1", "0x0f02", 64.0 / 9.0),
    ("link_in_bandwidth", "uncore_upi_0", "uncore_upi_0", "0x0f03", 64.0 / 9.0),
    ("io_read_bandwidth", "uncore_iio_3", "uncore_iio_3", "0x70ff000000483", 4.0),
    ("io_write_bandwidth", "uncore_iio_5", "uncore_iio_5", "0x70ff000000183", 4.0),
];

/// AMD's events 0xc1f, 0x85f and 0x8df.
#[rustfmt::skip]
const EPYC: [Case; 3] = [
    ("link_out_bandwidth", "amd_xgmi_3", "amd_df", "0xc0f003e1f", 64.0),
    ("io_read_bandwidth", "amd_io_1", "amd_df", "0x80f00fe5f", 64.0),
    ("io_write_bandwidth", "amd_io_3", "amd_df", "0x80f00ffdf", 64.0),
];

fn server(cpu: &str) -> Rig {
    Rig::new(&format!("--cpu {cpu} --sockets 2 --cores 2 --smt 1"))
}

/// One recorded interval of both views and the latency: by box, and by socket.
fn check_boxes(rig: &Rig, more: &str, cases: &[Case]) -> [Value; 2] {
    let script = format!(
        "$PMCTOP record --view links -M io_read_bandwidth,io_write_bandwidth{more} -I 3s -n 1 -o run.pmc &&
         for by in box socket; do $PMCTOP stat --replay run.pmc --by $by --format json; done"
    );
    let frames = json_lines(&rig.script(&script).output().unwrap());
    rig.assert_tidy();
    let (boxes, sockets) = (rows(&frames[0], "box"), rows(&frames[1], "socket"));
    for &(metric, name, unit, config, bytes) in cases {
        let truths = rig.rates(unit, config);
        assert_eq!(truths.len(), 2);
        for (socket, (_, truth)) in truths.into_iter().enumerate() {
            let own = boxes.iter().filter(|row| row["socket"] == socket);
            let named = own.clone().find(|row| row["name"] == name).unwrap();
            assert!(truth > 0.0, "{name}");
            let found = number(&named["metrics"][metric]);
            assert_close(found, truth * bytes, TOLERANCE, name);
            let sum = own.filter_map(|row| row["metrics"][metric].as_f64()).sum();
            assert_close(number(&sockets[socket]["metrics"][metric]), sum, 1e-3, name);
        }
    }
    frames.try_into().unwrap()
}

fn labels(frame: &Value) -> Vec<&str> {
    let boxes = rows(frame, "box").into_iter();
    boxes.map(|row| row["label"].as_str().unwrap()).collect()
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_a_xeons_links_stacks_and_latency_are_the_true_ones() {
    for (cpu, stack) in [
        ("icelake-sp", "S1 iio_3 bus 0000:ca"),
        ("sapphirerapids", "S1 iio_3"),
    ] {
        let [by_box, by_socket] = check_boxes(&server(cpu), ",remote_memory_latency", &XEON);
        let labels = labels(&by_box);
        for label in ["S0 upi_0 to S1 upi_1", "S0 iio_2", stack] {
            assert!(labels.contains(&label), "{label}: {labels:?}");
        }
        for socket in rows(&by_socket, "socket") {
            let latency = number(&socket["metrics"]["remote_memory_latency"]);
            assert_close(latency, 165e-9, TOLERANCE, cpu);
        }
    }
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_an_epycs_links_and_roots_are_the_true_ones() {
    let [by_box, _] = check_boxes(&server("zen4-epyc"), "", &EPYC);
    assert_eq!(labels(&by_box).len(), 2 * (8 + 4));
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_a_task_on_zen_has_l3_misses_from_its_cores_fills() {
    // In 1,000 instructions, 12 lines come from beyond the L3 and 4 from it.
    let rates = "--rate cpu:0xdc44=0.009/instruction --rate cpu:0x1f72=0.003/instruction \
                 --rate cpu:0x0244=0.003/instruction --rate cpu:0x1f71=0.001/instruction";
    let rig = Rig::new(&format!("--cpu zen4 --cores 1 {rates}"));
    let frame = &rig.stat("--view l3 -o - -- sleep 1")[0];
    let metrics = &frame["rows"][0]["metrics"];
    assert_close(number(&metrics["l3_mpki"]), 12.0, TOLERANCE, "misses");
    assert_close(number(&metrics["l3_hitrate"]), 0.25, TOLERANCE, "hits");
    let verdict = frame["verdict"].as_str().unwrap();
    assert!(verdict.starts_with("Memory heavy"), "{verdict}");
}
