//! Intervals that span several samples, while tasks come and go.

use std::ops::ControlFlow;
use std::time::Duration;

use pmctop_core::derive::{Deriver, Grouping, IntervalFrames, Level, Totals};
use pmctop_core::recording::Replay;
use pmctop_core::sample::{Missing, Sample};
use pmctop_core::sampler::Update;

use crate::made::{of_cgroups, open, read_all, write};

const BY_CGROUP: Grouping = Grouping::By(Level::Cgroup);

/// `a` is followed for two seconds, and then `bb` for three. No other work is done.
fn recording() -> Vec<u8> {
    let [a, bb] = [Some("a"), Some("bb")];
    let mut samples = of_cgroups(&[a, a, a, None, bb, bb, bb, bb, None]);
    for sample in &mut samples {
        sample.tasks.left_out = None;
    }
    write(&samples).0
}

#[test]
fn a_long_interval_is_the_sum_of_the_recorded_ones() {
    let replay = Replay {
        interval: Some(Duration::from_secs(3600)),
        ..Replay::default()
    };
    let mut frames = IntervalFrames::new(BY_CGROUP);
    let mut found = Vec::new();
    let take = |update: Update| {
        if let Update::Sample(sample) = update
            && let Some(frame) = frames.frame_to(sample)
        {
            assert_eq!(frame.seconds, 8.0);
            for (index, row) in frame.layout.rows.iter().enumerate() {
                let cycles = frame.cells(index)[0].value.unwrap();
                found.push(format!("{} {cycles}", row.label));
            }
        }
        ControlFlow::Continue(())
    };
    replay.run(&mut open(&recording()).unwrap(), take).unwrap();
    assert_eq!(found, ["total 5000", "a 2000", "bb 3000"]);
}

#[test]
fn a_total_over_skipped_samples_says_what_it_may_lack() {
    let samples = read_all(&mut open(&recording()).unwrap()).unwrap();
    let lacks = |earlier: &Sample, later: &Sample| {
        let mut deriver = Deriver::new(BY_CGROUP);
        deriver.derive(earlier, later).unwrap().cells(0)[0].partial
    };
    assert_eq!(lacks(&samples[4], &samples[5]), None);
    assert_eq!(lacks(&samples[4], &samples[7]), Some(Missing::CameOrWent));
}

#[test]
fn a_row_is_marked_if_work_was_left_out_while_it_was_not_followed() {
    let lacks = |samples: &[Sample]| {
        let mut totals = Totals::new(BY_CGROUP);
        for sample in samples {
            totals.add(sample);
        }
        totals.finish().unwrap().cells(1)[0].partial
    };
    let a = Some("a");
    assert_eq!(lacks(&of_cgroups(&[a, a, a, a])), None);
    for names in [[None, None, a, a], [a, a, None, None]] {
        let mut samples = of_cgroups(&names);
        assert_eq!(lacks(&samples), Some(Missing::NotFollowed));
        for sample in &mut samples {
            sample.tasks.left_out = None;
        }
        assert_eq!(lacks(&samples), None);
    }
}
