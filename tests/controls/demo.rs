//! Controls on simulated machines, which need no rig and no root.

use std::sync::Arc;

use pmctop_core::catalog::{self, Catalog};
use pmctop_core::control::{Controls, Form};
use pmctop_core::source::demo::{Scene, Simulation};
use pmctop_core::source::{Clock, Host};

use crate::assert_has;
use crate::common::{json_lines, number, pmctop, stderr};

fn simulated(family: &str) -> Controls {
    let simulation = Simulation::new(
        &Catalog::for_family(family).unwrap(),
        None,
        Scene::Story,
        Clock::real(),
    );
    Controls::new(Arc::new(Host::simulated(simulation.unwrap())))
}

#[test]
fn every_familys_switches_start_on_go_off_alone_and_go_back() {
    let mut switched = 0;
    for family in catalog::built_in().family_names() {
        let controls = simulated(family);
        let switches = || {
            controls
                .all
                .iter()
                .filter(|control| matches!(control.place().form, Form::Switch { .. }))
        };
        let not_on = || -> Vec<_> {
            switches()
                .filter(|control| controls.state(control).unwrap().plain() != "on")
                .map(|control| &*control.name)
                .collect()
        };
        for control in switches() {
            let setting = controls.setting(&format!("{}=off", control.name)).unwrap();
            controls
                .apply(&controls.propose(vec![setting], None).unwrap())
                .unwrap();
            assert_eq!(not_on(), [&control.name], "{family}");
            controls.host.journal().unwrap().release_controls().unwrap();
            assert_eq!(not_on(), [""; 0], "{family}");
            switched += 1;
        }
        assert!(
            controls.all.is_empty()
                || !["architectural", "generic", "arm", "p6", "k7", "k10"].contains(&family)
        );
    }
    assert!(switched > 100);
}

#[test]
fn a_change_on_one_cpu_is_mixed_names_its_sharers_and_is_dated() {
    let controls = simulated("haswell");
    let proposal = controls
        .propose(
            vec![controls.setting("L2-Stream=OFF").unwrap()],
            "3".parse().ok(),
        )
        .unwrap();
    assert_has(
        &proposal.lines.join("\n"),
        &[
            "CPU 2-3: register 0x1a4 bit 0: 0x0 -> 0x1",
            "CPU 2 too: sibling",
        ],
    );
    controls.apply(&proposal).unwrap();
    assert_eq!(
        controls.state(&controls.all[0]).unwrap().to_string(),
        "mixed (on on CPU 0-1,4-7; off on CPU 2-3)"
    );
    controls.host.restore().unwrap();
    let changes: Vec<_> = controls
        .host
        .control_changes()
        .iter()
        .map(ToString::to_string)
        .collect();
    assert_eq!(
        changes,
        ["l2-stream=off on CPU 2-3", "l2-stream=on on CPU 2-3"]
    );
}

#[test]
fn compare_sees_the_simulated_effect() {
    let output = pmctop(
        "compare op-cache --demo --undocumented --yes -M ipc --runs 5 --format json -o - -- sleep 0.01",
    )
    .output();
    let ipc = &json_lines(&output.unwrap())[1];
    assert!(
        ipc["metric"] == "ipc" && ipc["simulated"] == true && number(&ipc["change"]) < 0.0,
        "{ipc}"
    );
}

#[test]
fn bad_usage_says_what_to_write() {
    for (arguments, advice) in [
        ("controls set --demo zen4 boost=off", "--keep"),
        (
            "controls set --demo zen4 boost --keep",
            "as in l2-stream=off",
        ),
        ("controls set --demo zen4 boost=0 --keep", "on or off"),
        ("controls set --demo zen4 bost=off --keep", "`boost`"),
        (
            "controls set --demo zen4 boost=off BOOST=on --keep",
            "named twice",
        ),
        (
            "controls set --demo zen4 cpu-name=\x1b[2J --keep",
            "printable ASCII",
        ),
        (
            &format!(
                "controls set --demo zen4 cpu-name={} --keep",
                "x".repeat(48)
            ),
            "1 to 47",
        ),
        ("compare --demo zen4 cpu-name -- true", "no on and off"),
        ("compare --demo zen4 boost --runs 1 -- true", "2..="),
        ("compare --demo zen4 boost", "name the command"),
        (
            "compare --demo piledriver prefetchers -- true",
            "cannot switch",
        ),
    ] {
        let output = pmctop(arguments).output().unwrap();
        assert_has(&stderr(&output), &[advice]);
        assert!(
            output.status.code() == Some(2) && !stderr(&output).contains('\x1b'),
            "{arguments}"
        );
    }
}
