//! Shared units that the kernel offers and that never move.

use pmctop_catalog::family::Vendor;
use pmctop_core::derive::{Grouping, Level};
use pmctop_core::sample::Missing;

use crate::fake::{Place, Tree};
use crate::{rows_at, select, value};

const SAPPHIRE_RAPIDS: (Vendor, u32, u32) = (Vendor::Intel, 6, 0x8f);
const POWER: u32 = 20;
const FIRST_CHANNEL: u32 = 30;
const PACKAGE: u64 = 2;

fn server() -> Tree {
    let tree = Tree::new(&[Place {
        id: 0,
        socket: 0,
        node: 0,
        l3: 0,
        core: 0,
    }]);
    tree.unit(
        "power",
        POWER,
        &[
            ("cpumask", "0"),
            ("format/event", "config:0-7"),
            ("events/energy-pkg", "event=0x02"),
            ("events/energy-ram", "event=0x03"),
        ],
    );
    for channel in 0..2 {
        tree.unit(
            &format!("uncore_imc_{channel}"),
            FIRST_CHANNEL + channel,
            &[("cpumask", "0")],
        );
    }
    tree
}

#[test]
fn a_dead_unit_or_meter_is_absent_and_an_idle_channel_is_zero() {
    let request = select("package_power dram_power dram_bandwidth", "");
    let tree = server();
    let only_the_package = |unit, config, _| {
        if (unit, config) == (POWER, PACKAGE) {
            50_000
        } else {
            0
        }
    };
    let frame = tree
        .run(SAPPHIRE_RAPIDS, only_the_package)
        .frame(&request, Grouping::Everywhere);
    assert!((value(&frame, 0, "package_power") - 50_000.0).abs() < 1.0);
    for dead in ["dram_power", "dram_bandwidth"] {
        assert_eq!(
            frame.cell(0, dead).unwrap().value,
            Err(Missing::Stuck),
            "{dead}"
        );
    }

    let one_channel_idle = |unit, _, _| if unit == FIRST_CHANNEL { 0 } else { 1000 };
    let frame = tree
        .run(SAPPHIRE_RAPIDS, one_channel_idle)
        .frame(&request, Grouping::Everywhere);
    let of_channel = |row| value(&frame, row, "dram_bandwidth").round();
    let channels: Vec<_> = rows_at(&frame, Level::Box)
        .into_iter()
        .map(of_channel)
        .collect();
    assert_eq!(channels, [0.0, 2.0 * 64.0 * 1000.0]);
}
