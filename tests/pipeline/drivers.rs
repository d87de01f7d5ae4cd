//! Kernels whose drivers differ from our tables.

use pmctop_catalog::family::Vendor;
use pmctop_core::derive::{Grouping, Level};
use pmctop_drivers::kernel_units::KernelUnits;

use crate::common::assert_close;
use crate::fake::{Place, Tree};
use crate::{select, value};

/// One socket with two dies.
fn two_dies() -> Tree {
    let tree = Tree::new(&[0, 1].map(|id| Place {
        id,
        socket: 0,
        node: 0,
        l3: id,
        core: id,
    }));
    (0..2).for_each(|id| {
        tree.write(
            &format!("sys/devices/system/cpu/cpu{id}/topology/die_id"),
            id,
        )
    });
    tree.unit(
        "cpu",
        4,
        &[
            ("format/event", "config:0-7"),
            ("format/umask", "config:8-15"),
        ],
    );
    tree
}

#[test]
fn each_energy_meter_counts_once_however_many_cpus_the_kernel_names() {
    let tree = two_dies();
    let joules = [
        ("format/event", "config:0-7"),
        ("events/energy-pkg", "event=0x02"),
        ("events/energy-pkg.scale", "2.3283064365386962890625e-10"),
        ("cpumask", "0-1"),
    ];
    tree.unit("power", 9, &joules);
    for (cpu, watts) in [
        ((Vendor::Amd, 0x19, 0x61), 35.0),
        ((Vendor::Intel, 6, 0x55), 70.0),
    ] {
        let frame = tree
            .run(cpu, |_, _, _| 35 << 32)
            .frame(&select("package_power", ""), Grouping::By(Level::Machine));
        assert_close(value(&frame, 0, "package_power"), watts, 1e-6, "watts");
    }
}

#[test]
fn an_event_that_the_driver_would_take_for_another_is_refused() {
    let tree = two_dies();
    let counts = |cpu, event: &str| {
        let request = select("", &format!("cycles {event}"));
        let frame = tree
            .run(cpu, |_, _, _| 1000)
            .frame(&request, Grouping::By(Level::Machine));
        frame.cell(0, "x").unwrap().value.is_ok()
    };
    let all = || {
        [
            counts(
                (Vendor::Amd, 0x19, 0x11),
                "amd_df/event=0x1f,umask=0x7fe,name=x/",
            ),
            counts(
                (Vendor::Intel, 6, 0x8f),
                "cpu/event=0x2a,umask=1,offcore_rsp=0x10001,name=x/",
            ),
            counts((Vendor::Intel, 6, 0x8f), "cpu/event=0,umask=0x80,name=x/"),
        ]
    };
    let fabric = [
        ("format/event", "config:0-7,32-35,59-60"),
        ("format/umask", "config:8-15"),
        ("cpumask", "0"),
    ];
    tree.unit("amd_df", 8, &fabric);
    assert_eq!(all(), [false; 3]);
    tree.unit("amd_df", 8, &[("format/umask", "config:8-15,24-27")]);
    let later = [
        ("format/offcore_rsp", "config1:0-63"),
        ("events/topdown-retiring", "event=0x00,umask=0x80"),
    ];
    tree.unit("cpu", 4, &later);
    assert_eq!(all(), [true; 3]);
}

#[test]
fn levels_and_probes_are_not_offered_as_counts() {
    let tree = two_dies();
    let events = [
        ("events/smi", "config=4"),
        ("events/margin", "config=7"),
        ("events/margin.snapshot", "1"),
    ];
    tree.unit("msr", 9, &events);
    tree.unit("kprobe", 6, &[]);
    tree.unit("uprobe", 7, &[]);
    let kernel = KernelUnits::read(&tree.sysfs());
    assert_eq!(kernel.names(), ["cpu", "msr"]);
    assert_eq!(kernel.find("msr")[0].event_names(), ["smi"]);
}

#[test]
fn halved_counters_split_only_the_selection_that_halves_them() {
    let tree = two_dies();
    let mut run = tree.run((Vendor::Intel, 6, 0x3c), |_, _, _| 1000);
    let mut groups = |events| {
        run.frame(&select("", events), Grouping::By(Level::Machine))
            .plan()
            .groups
            .len()
    };
    assert_eq!(
        [
            groups("r01d1 r010e r01c2 r0151"),
            groups("r0185 r010e r01c2 r0151")
        ],
        [2, 1]
    );
}
