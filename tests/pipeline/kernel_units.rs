//! Units that only the kernel reaches, on two sockets that each show as two NUMA nodes.

use pmctop_catalog::family::Vendor;
use pmctop_core::derive::{Grouping, Level};
use pmctop_core::plan::{Request, Target};

use crate::common::assert_close;
use crate::fake::{Place, Tree};
use crate::{rows_at, select, value};

fn two_sockets() -> Tree {
    let tree = Tree::new(
        &(0..8)
            .map(|id| Place {
                id,
                socket: id / 4,
                node: id / 2,
                l3: id / 2,
                core: id % 4,
            })
            .collect::<Vec<_>>(),
    );
    tree.unit("cpu", 4, &[]);
    tree
}

const FIELDS: [(&str, &str); 2] = [
    ("format/event", "config:0-7"),
    ("format/umask", "config:8-15"),
];

#[test]
fn intels_memory_controllers_count_once_each() {
    let tree = two_sockets();
    for channel in 0..3 {
        tree.unit(
            &format!("uncore_imc_{channel}"),
            20 + channel,
            &[("cpumask", "0,4")],
        );
    }
    // CAS_COUNT.RD is event 5 with umask 0xcf, and .WR has 0xf0. Each is one line of 64 bytes.
    let mut run = tree.run((Vendor::Intel, 6, 0x8f), |unit, config, cpu| {
        let lines = [(0xcf05, 1_000_000), (0xf005, 250_000)]
            .iter()
            .find(|event| event.0 == config)
            .unwrap()
            .1;
        lines * u64::from(unit - 19) * if cpu == 4 { 10 } else { 1 }
    });
    let request = select("dram_bandwidth dram_read_bandwidth", "");
    let by_socket = run.frame(&request, Grouping::By(Level::Socket));
    assert_close(
        value(&by_socket, 0, "dram_bandwidth"),
        64.0 * 1.25e6 * 6.0 * 11.0,
        1e-6,
        "the machine",
    );
    assert_close(
        value(
            &by_socket,
            rows_at(&by_socket, Level::Socket)[1],
            "dram_read_bandwidth",
        ),
        64.0 * 6e7,
        1e-6,
        "socket 1",
    );

    let by_node = run.frame(&request, Grouping::By(Level::Node));
    assert_eq!(
        (
            rows_at(&by_node, Level::Node).len(),
            rows_at(&by_node, Level::Box).len()
        ),
        (0, 6)
    );
    let one_cpu = run.frame(
        &Request {
            target: Target::Cpus("7".parse().unwrap()),
            ..request
        },
        Grouping::By(Level::Machine),
    );
    assert_close(
        value(&one_cpu, 0, "dram_read_bandwidth"),
        64.0 * 6e7,
        1e-6,
        "the socket of CPU 7",
    );
}

#[test]
fn amds_memory_controllers_each_belong_to_one_socket() {
    let tree = two_sockets();
    for channel in 0..4 {
        tree.unit(
            &format!("amd_umc_{channel}"),
            30 + channel,
            &[("cpumask", if channel < 2 { "0" } else { "4" })],
        );
    }
    // Event 0x0a is CAS commands; bits 9:8 choose reads (1) or writes (2).
    let mut run = tree.run((Vendor::Amd, 0x19, 0x11), |unit, config, _| {
        u64::from(unit - 29) * if config == 0x10a { 3000 } else { 1000 }
    });
    let frame = run.frame(
        &select("dram_read_bandwidth dram_write_bandwidth", ""),
        Grouping::By(Level::Socket),
    );
    let reads: Vec<_> = rows_at(&frame, Level::Socket)
        .into_iter()
        .map(|row| value(&frame, row, "dram_read_bandwidth").round())
        .collect();
    assert_eq!(reads, [64.0 * 3000.0 * 3.0, 64.0 * 3000.0 * 7.0]);
    assert_close(
        value(&frame, 0, "dram_write_bandwidth"),
        64.0 * 1000.0 * 10.0,
        1e-6,
        "the machine",
    );
}

#[test]
fn the_kernels_scales_give_bytes_and_joules() {
    let tree = two_sockets();
    let mebibytes = [
        ("events/data_read", "event=0xff,umask=0x20"),
        ("events/data_read.scale", "6.103515625e-5"),
        ("events/data_read.unit", "MiB"),
    ];
    for number in 0..2 {
        tree.unit(
            &format!("uncore_imc_free_running_{number}"),
            40,
            &[&FIELDS[..], &mebibytes, &[("cpumask", "0,4")]].concat(),
        );
    }
    let joules = [
        ("events/energy-pkg", "event=0x02"),
        ("events/energy-pkg.scale", "2.3283064365386962890625e-10"),
        ("events/energy-pkg.unit", "Joules"),
    ];
    tree.unit(
        "power",
        41,
        &[&FIELDS[..], &joules, &[("cpumask", "0,4")]].concat(),
    );
    let mut run = tree.run((Vendor::Intel, 6, 0x8c), |unit, config, _| {
        match (unit, config) {
            (40, 0x20ff) => 500,
            (41, 2) => 35 << 32,
            _ => panic!("{config:#x} is no event of unit {unit}"),
        }
    });
    let frame = run.frame(
        &select("dram_read_bandwidth package_power", ""),
        Grouping::By(Level::Machine),
    );
    assert_close(
        value(&frame, 0, "dram_read_bandwidth"),
        64.0 * 500.0 * 4.0,
        1e-6,
        "bytes a second",
    );
    assert_close(value(&frame, 0, "package_power"), 70.0, 1e-6, "watts");
}

#[test]
fn a_unit_that_our_tables_lack_takes_the_kernels_fields_and_names() {
    let tree = two_sockets();
    let files = [
        ("format/event", "config:0-7,32-35"),
        ("events/flits", "event=0x1c7"),
        ("cpumask", "0,2,4,6"),
    ];
    tree.unit("mystery", 50, &files);
    let mut run = tree.run((Vendor::Any, 0, 0), |_, config, cpu| {
        (config >> 28) + u64::from(cpu)
    });
    let frame = run.frame(
        &select("", "FLITS mystery/event=0x2c7,name=more/"),
        Grouping::By(Level::Cpu),
    );
    let counts: Vec<_> = rows_at(&frame, Level::L3)
        .into_iter()
        .map(|row| value(&frame, row, "flits"))
        .collect();
    assert_eq!(
        (counts, value(&frame, 0, "more")),
        (vec![32.0, 36.0, 40.0, 44.0], 2.0 * (4.0 * 32.0 + 12.0))
    );
}

#[test]
fn amds_temperature_is_the_mean_of_its_packages() {
    let tree = two_sockets();
    for (sensor, degrees) in [(1, 40_000), (2, 61_000)] {
        tree.write(&format!("sys/class/hwmon/hwmon{sensor}/name"), "k10temp");
        tree.write(
            &format!("sys/class/hwmon/hwmon{sensor}/temp1_input"),
            degrees,
        );
    }
    let frame = tree
        .run((Vendor::Amd, 0x19, 0x11), |_, _, _| 0)
        .frame(&select("temperature", ""), Grouping::By(Level::Socket));
    assert_eq!(
        [0, 1, 2].map(|row| (value(&frame, row, "temperature") * 10.0).round()),
        [505.0, 400.0, 610.0]
    );
}

#[test]
fn a_missing_unit_names_its_module() {
    let frame = two_sockets()
        .run((Vendor::Amd, 0x17, 0x71), |_, _, _| 1)
        .frame(&select("ipc l3_hitrate", ""), Grouping::By(Level::Cpu));
    assert_eq!(
        frame.plan().notes,
        [
            "cannot count l3_hitrate: the kernel has no L3 cache counters; run `sudo modprobe amd-uncore`, or use --source msr"
        ]
    );
    assert!(frame.cell(0, "l3_hitrate").unwrap().value.is_err());
}
