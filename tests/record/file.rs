//! What is written comes back: whole, in any order, and from a file that was cut short.

use pmctop_core::catalog::built_in;
use pmctop_core::output::Format;
use pmctop_core::plan::Selection;
use pmctop_core::sample::{ControlChange, Missing, Reading, Sample};
use proptest::prelude::*;

use crate::made::{Demo, assert_same, open, printed, read_all, seeded, write};

fn reading() -> impl Strategy<Value = Reading> {
    let missing = prop::option::of(prop::sample::select(
        &[Missing::Offline, Missing::Stolen][..],
    ));
    (any::<[u64; 3]>(), 0..3u32, missing).prop_map(|([at, enabled, running], epoch, missing)| {
        Reading {
            at,
            enabled,
            running,
            epoch,
            missing,
        }
    })
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn replay_equals_live(
        family in prop::sample::select(built_in().family_names().collect::<Vec<_>>()),
        cores in 1..4u32,
        views in prop::collection::vec(any::<prop::sample::Index>(), 1..4),
        faults in prop::collection::vec((any::<[prop::sample::Index; 3]>(), reading(), any::<u64>()), 0..6),
    ) {
        let shape = built_in().named(family).unwrap().family.demo;
        let mut demo = Demo::new(family, (shape.small_cores == 0).then_some(cores * shape.threads * shape.sockets));
        let views: Vec<_> = views.iter().map(|view| Selection::view(view.get::<String>(&demo.views))).collect();
        let mut live: Vec<_> = views.into_iter().flat_map(|view| demo.take(view, 3)).collect();
        for ([sample, place, total], reading, count) in faults {
            let sample: &mut Sample = sample.get_mut(&mut live);
            (*place.get_mut(&mut sample.readings), *total.get_mut(&mut sample.totals)) = (reading, count);
        }
        let replayed = read_all(&mut open(&write(&live).0).unwrap()).unwrap();
        prop_assert_eq!(replayed.len(), live.len());
        for (found, expected) in replayed.iter().zip(&live) {
            assert_same(found, expected);
            prop_assert_eq!(&found.plan, &expected.plan);
        }
        prop_assert_eq!(printed(&replayed, Format::Json), printed(&live, Format::Json));
    }
}

#[test]
fn a_file_cut_at_any_byte_opens_with_exactly_its_whole_samples() {
    let mut demo = Demo::new("zen2", Some(2));
    let live = ["branches", "l2"]
        .map(|view| demo.take(Selection::view(view), 3))
        .concat();
    let (bytes, ends) = write(&live);
    for cut in 0..=bytes.len() {
        let Some(whole) = ends.iter().rposition(|&end| end <= cut) else {
            assert!(
                open(&bytes[..cut])
                    .err()
                    .unwrap()
                    .to_string()
                    .contains("ends within its header"),
                "{cut}"
            );
            continue;
        };
        let mut recording = open(&bytes[..cut]).unwrap();
        assert_eq!(
            (recording.len(), recording.damage().is_none()),
            (whole as u64, true),
            "cut at {cut}"
        );
        if let Some(last) = whole.checked_sub(1) {
            assert_same(recording.sample(last as u64).unwrap(), &live[last]);
        }
    }
}

/// Three plans, and changes of controls, over many marks.
pub fn long_run() -> Vec<Sample> {
    let mut demo = Demo::new("zen2", Some(32));
    let (mut live, mut changes) = (Vec::new(), Vec::new());
    for view in ["overview", "branches", "l2"] {
        let mut sample = demo.take(Selection::view(view), 1).remove(0);
        for _ in 0..200 {
            sample.at = 1000 * live.len() as u64;
            sample
                .totals
                .iter_mut()
                .zip(1..)
                .for_each(|(total, n)| *total += (*total * n + n) % 999_999_937);
            if live.len() % 70 == 69 {
                let (control, value, cpus) = (
                    "l2-stream".to_owned(),
                    "off".to_owned(),
                    "0-3".parse().unwrap(),
                );
                changes.push(ControlChange {
                    unix_nanos: sample.at as i64,
                    control,
                    value,
                    was: Some("on".to_owned()),
                    cpus,
                });
            }
            live.push(Sample {
                changes: changes.clone().into(),
                ..sample.clone()
            });
        }
    }
    live
}

#[test]
fn any_sample_can_be_found_and_each_plan_stays_one() {
    let live = long_run();
    let (bytes, ends) = write(&live);
    assert!(bytes.len() > 8 << 16, "too short to have marks");
    let mut recording = open(&bytes).unwrap();
    let firsts = [0, 200, 400].map(|number| recording.sample(number).unwrap().clone());
    for number in (0..600).map(|step| step * 257 % 600) {
        let found = recording.sample(number as u64).unwrap();
        assert_same(found, &live[number]);
        assert!(found.shares_plan_with(&firsts[number / 200]));
    }
    for guess in [
        None,
        Some(0),
        Some(1),
        Some(200),
        Some(344),
        Some(346),
        Some(599),
        Some(u64::MAX),
    ] {
        let found =
            [0, 999, 1000, 345_678, u64::MAX].map(|at| recording.sample_at(at, guess).unwrap());
        assert_eq!(found, [0, 0, 1, 345, 599], "from {guess:?}");
    }
    assert!(recording.sample(600).is_err());

    let marked = ends
        .iter()
        .rposition(|&end| bytes[end..].starts_with(&[0x5c, 0x2a, 0x4d, 0x18]))
        .unwrap();
    for cut in ends[marked]..ends[marked] + 60 {
        assert_eq!(
            open(&bytes[..cut]).unwrap().len(),
            marked as u64,
            "cut within a mark"
        );
    }
}

#[test]
fn a_good_guess_takes_two_reads_and_a_bad_one_few_more_than_bisection() {
    let mut recording = open(&write(&long_run()).0).unwrap();
    let mut reads_from = |guess| {
        let mut reads = 0;
        let is_early = |sample: &Sample| {
            reads += 1;
            sample.at <= 345_000
        };
        assert_eq!(recording.last_where(0, Some(guess), is_early).unwrap(), 345);
        reads
    };
    assert_eq!([345, 346].map(&mut reads_from), [2; 2]);
    // Ten steps outward cover 600 samples, and ten halvings come back.
    assert!((0..600).step_by(7).map(reads_from).all(|reads| reads <= 20));
}

#[test]
fn a_sample_is_found_without_decompressing_those_before_it() {
    let live = long_run();
    let (mut bytes, ends) = write(&live);
    let follows_mark =
        |&number: &usize| bytes[ends[number]..].starts_with(&[0x5c, 0x2a, 0x4d, 0x18]);
    // No plan or change of controls falls between this mark and the next.
    let first = (70..100).find(follows_mark).unwrap();
    let checksum = ends[first + 1] - 1;
    bytes[checksum] ^= 1;
    let mut recording = open(&bytes).unwrap();
    assert_same(
        recording.sample(first as u64 + 2).unwrap(),
        &live[first + 2],
    );
    assert!(recording.sample(first as u64).is_err());
}
