//! Files that earlier releases wrote. They are never rewritten: a change that fails here breaks users' recordings.
//!
//! `version-1.pmc` has made-up counts on a simulated Haswell with 4 CPUs, a sample a second. In each
//! second CPU n has 3,000 (n + 1) instructions, 6 branch misses and 2,000 cycles, 1,500 of them in user
//! mode, all counted for half of the time; the package uses 50 J. Then come plans for the other targets.

use std::path::Path;

use pmctop_catalog::definitions::ValueUnit;
use pmctop_core::plan::{Busiest, Target};
use pmctop_core::recording::Recording;
use pmctop_core::sample::Missing;
use pmctop_core::tasks::{LeftOut, TaskKind};
use serde_json::json;

use crate::commands::run_in;
use crate::common::{json_lines, rows};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/record/fixtures");

/// Of the first reading, from sample 10 on.
const REASONS: [Missing; 7] = {
    use Missing::*;
    [
        Offline,
        Stolen,
        NotKept,
        Unreadable,
        NeverRan,
        Interrupted,
        NotFollowed,
    ]
};

/// Of the columns of the last plans.
const UNITS: [ValueUnit; 14] = {
    use ValueUnit::*;
    [
        Ratio,
        Fraction,
        PerKi,
        PerSecond,
        BytesPerSecond,
        Hertz,
        Watts,
        Cycles,
        Seconds,
        Celsius,
        Bytes,
        Joules,
        PerJoule,
        Count,
    ]
};

/// From sample 502 on.
fn targets() -> [Target; 5] {
    let (cpus, name) = ("0-1,3".parse().ok(), "web.slice".to_owned());
    [
        Target::Cpus(cpus.clone().unwrap()),
        Target::Thread {
            id: 7,
            with_children: true,
            from_exec: false,
        },
        Target::Processes(vec![7, 8]),
        Target::Cgroup {
            name: name.clone(),
            cpus: cpus.clone(),
        },
        Target::Busiest(Busiest {
            cpus,
            within: Some(name),
            ..Busiest::all(TaskKind::Process)
        }),
    ]
}

#[test]
fn version_1_gives_its_values() {
    let stat = |options| {
        json_lines(&run_in(
            Path::new(FOLDER),
            &format!("stat --replay version-1.pmc --format json -n 1 {options}"),
        ))
    };
    let frame = stat("").remove(0);
    assert_eq!(
        (&frame["time"], &frame["seconds"]),
        (&json!("2027-01-15T08:00:01.000Z"), &json!(1.0))
    );
    let cpu = rows(&frame, "cpu")[1];
    let every_step = 2000.0 + 6000.0 - 2.0 + 1.0 + 10.0 + 10000.0;
    assert_eq!(
        cpu["metrics"],
        json!({"ipc": 3.0, "branch_mpki": 1.0, "every_step": every_step})
    );
    assert_eq!(
        (
            &cpu["counts"]["cycles:u"],
            &cpu["counts"]["cycles:k"],
            &cpu["coverage"]
        ),
        (&json!(1500), &json!(500), &json!(0.5))
    );
    assert_eq!(
        rows(&frame, "socket")[0]["metrics"]["package_power"],
        json!(50.0)
    );
    assert_eq!(
        stat("-M ipc -I 9s")[0]["rows"][0]["metrics"],
        json!({"ipc": 3.75})
    );
    assert_eq!(
        rows(&stat("-M every_step")[0], "cpu")[1]["metrics"]["every_step"],
        json!(every_step)
    );
}

#[test]
fn version_1_gives_all_else_that_it_holds() {
    let mut recording = Recording::open(&Path::new(FOLDER).join("version-1.pmc")).unwrap();
    assert!(recording.len() == 507 && recording.damage().is_none() && recording.bytes() > 1 << 16);
    let mut sample = |number| recording.sample(number).unwrap().clone();
    for (reason, number) in REASONS.into_iter().zip(10..) {
        assert_eq!(sample(number).readings[0].missing, Some(reason));
    }
    assert_eq!(
        [99, 100].map(|number| sample(number).readings[0].epoch),
        [0, 1]
    );
    assert!(sample(199).changes.is_empty());
    assert_eq!(
        sample(499).changes[0].to_string(),
        "l2-stream=off on CPU 0-1"
    );

    let last = sample(501);
    assert_eq!(last.plan.target, Target::busiest(TaskKind::Cgroup, None));
    assert_eq!(last.tasks.slots[0].as_ref().unwrap().name, "web.slice");
    assert_eq!(
        (last.tasks.left_out, last.tasks.have_ended),
        (
            Some(LeftOut {
                tasks: 3,
                cpus: 0.3
            }),
            true
        )
    );
    for (target, number) in targets().into_iter().zip(502..) {
        assert_eq!(sample(number).plan.target, target);
    }
    assert!(
        sample(506)
            .plan
            .columns
            .iter()
            .map(|column| column.measure)
            .eq(UNITS)
    );
}
