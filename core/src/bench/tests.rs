use pmctop_catalog::definitions::ValueUnit;

use super::*;
use crate::compare::{Measurement, RUN_TIME};
use crate::sample::Missing;

/// Ten runs whose metrics have exactly these means, and swing by this share of them.
fn tally(means: &[(&str, f64, f64)]) -> Tally {
    let mut tally = Tally::new("made up");
    for run in 0..10 {
        for &(metric, mean, swing) in means {
            let value = mean * (1.0 + if run % 2 == 0 { swing } else { -swing });
            tally
                .runs
                .add(Measurement::plain(metric, ValueUnit::Count, value));
        }
    }
    tally
}

fn second_against_first(tallies: [Tally; 2]) -> Comparison {
    compare(&tallies, None, &Settings::new()).remove(1)
}

fn sentence(first: &[(&str, f64, f64)], second: &[(&str, f64, f64)]) -> String {
    second_against_first([tally(first), tally(second)])
        .sentence()
        .unwrap()
}

#[test]
fn the_sentence_names_the_count_that_fell_with_the_time() {
    let of = |seconds, misses| {
        [
            (RUN_TIME, seconds, 0.0),
            ("instructions", 2e9, 0.001),
            ("l3_misses", misses, 0.01),
        ]
    };
    assert_eq!(
        sentence(&of(1.0, 1e7), &of(0.88, 5.9e6)),
        "B is 12% faster (12 to 12%): the same instructions, but 41% fewer L3 misses."
    );
}

#[test]
fn the_sentence_offers_no_cause_that_is_unsure_opposite_or_too_small() {
    let of = |seconds, name, count, swing| [(RUN_TIME, seconds, 0.0), (name, count, swing)];
    for (name, before, after, swing) in [
        ("l3_misses", 1e7, 8e6, 0.5),
        ("l3_misses", 1e7, 2e7, 0.0),
        ("page-faults", 100.0, 50.0, 0.0),
        // An interval this wide does not show that the instructions are the same.
        ("instructions", 1e9, 1e9, 0.1),
    ] {
        assert_eq!(
            sentence(&of(1.0, name, before, swing), &of(0.5, name, after, swing)),
            "B is 50% faster (50 to 50%)."
        );
    }
}

#[test]
fn time_that_was_not_spent_on_a_cpu_is_not_blamed_on_a_count() {
    let of = |seconds, faults| {
        [
            (RUN_TIME, seconds, 0.0),
            (CPU_TIME, 0.1, 0.01),
            ("faults", faults, 0.0),
        ]
    };
    let said = sentence(&of(1.0, 1e5), &of(2.0, 9e5));
    assert!(
        said.contains("more waiting") && !said.contains("faults"),
        "{said}"
    );
}

#[test]
fn on_a_busy_machine_the_sentence_goes_by_cpu_time() {
    let of = |seconds, swing, cpu| [(RUN_TIME, seconds, swing), (CPU_TIME, cpu, 0.0)];
    assert_eq!(
        sentence(&of(1.0, 0.0, 0.2), &of(1.5, 0.0, 0.3)),
        "B is 50% slower (50 to 50%): 50% more CPU time."
    );
    let said = sentence(&of(1.0, 0.5, 0.2), &of(0.9, 0.5, 0.18));
    assert!(said.ends_with(", with 10% less CPU time."), "{said}");
}

#[test]
fn no_interval_has_a_count_fall_below_zero() {
    let both = [tally(&[("n", 100.0, 0.0)]), tally(&[("n", 1.0, 9.0)])];
    let change = second_against_first(both).findings[0].change.unwrap();
    assert!(change.low == -1.0 && change.high > -0.99, "{change:?}");
}

#[test]
fn a_gate_fails_only_if_the_whole_interval_is_past_its_bound() {
    // Against an exact 100, a swing of 3% gives a margin of 2.262 × 1% of the mean.
    for (gate, mean, swing, fails) in [
        ("n>+2%", 103.0, 0.0, true),
        ("n>+2%", 104.0, 0.03, false),
        ("n>+2%", 104.5, 0.03, true),
        ("n>+2%", 50.0, 0.0, false),
        ("N < -5%", 94.0, 0.0, true),
        ("n<-5%", 96.0, 0.0, false),
        ("n<-5%", 200.0, 0.0, false),
    ] {
        let comparison =
            second_against_first([tally(&[("n", 100.0, 0.0)]), tally(&[("n", mean, swing)])]);
        match &gate.parse::<Gate>().unwrap().judge(&comparison)[..] {
            [Ruling::Failed(_)] if fails => {}
            [Ruling::Passed(_)] if !fails => {}
            other => panic!("{gate} at {mean}: {other:?}"),
        }
    }
}

#[test]
fn a_gate_sees_a_rise_from_zero_and_never_passes_what_is_missing() {
    let judge = |second: Tally| {
        let comparison = second_against_first([tally(&[("n", 0.0, 0.0)]), second]);
        "n>+2%"
            .parse::<Gate>()
            .unwrap()
            .judge(&comparison)
            .remove(0)
    };
    assert!(matches!(
        judge(tally(&[("n", 0.0, 0.0)])),
        Ruling::Passed(_)
    ));
    assert!(matches!(
        judge(tally(&[("n", 7.0, 0.0)])),
        Ruling::Failed(_)
    ));
    assert!(matches!(
        judge(tally(&[("m", 0.0, 0.0)])),
        Ruling::Unknown(_)
    ));
    let mut stolen = tally(&[("n", 0.0, 0.0)]);
    stolen.runs.add(Measurement {
        value: Err(Missing::Stolen),
        ..Measurement::plain("n", ValueUnit::Count, 0.0)
    });
    assert!(matches!(judge(stolen), Ruling::Unknown(_)));
}

#[test]
fn a_peak_that_is_only_a_bound_decides_a_gate_only_from_its_known_side() {
    let peaks = |bytes, doubt| {
        let mut tally = Tally::new("made up");
        for _ in 0..10 {
            tally.runs.add(Measurement {
                doubt,
                ..Measurement::plain(PEAK_MEMORY, ValueUnit::Bytes, bytes)
            });
        }
        tally
    };
    // From at most 4 to 20 is a rise of 400% or more, and the way back is a fall of 80% to 100%.
    let rise = second_against_first([peaks(4.0, Some(AT_MOST)), peaks(20.0, None)]);
    let fall = second_against_first([peaks(20.0, None), peaks(4.0, Some(AT_MOST))]);
    let text = |of: &Comparison| crate::compare::change_text(of.findings[0].change.unwrap());
    assert_eq!(text(&rise), "+400.0% (+400.0% or more)");
    assert_eq!(text(&fall), "-80.0% (-100.0% to -80.0%)");
    let judge = |bound: &str, of| {
        let gate: Gate = format!("{PEAK_MEMORY}{bound}").parse().unwrap();
        gate.judge(of).remove(0)
    };
    assert!(matches!(judge(">+300%", &rise), Ruling::Failed(_)));
    assert!(matches!(judge(">+500%", &rise), Ruling::Unknown(_)));
    assert!(matches!(judge("<-5%", &rise), Ruling::Passed(_)));
    assert!(matches!(judge("<-70%", &fall), Ruling::Failed(_)));
    assert!(matches!(judge("<-90%", &fall), Ruling::Unknown(_)));
    assert!(matches!(judge(">+5%", &fall), Ruling::Passed(_)));
    // At most 5 need not be more than 4.
    let unsure = second_against_first([peaks(4.0, None), peaks(5.0, Some(AT_MOST))]);
    assert!(!unsure.findings[0].is_significant);
    assert!(matches!(judge(">+5%", &unsure), Ruling::Unknown(_)));
}

#[test]
fn a_bound_needs_a_name_a_direction_and_a_percentage() {
    for text in [
        "", "n", ">+2%", "n>+2", "n>-2%", "n<5%", "n>nan%", "n>inf%", "n>=2%",
    ] {
        assert!(text.parse::<Gate>().is_err(), "{text}");
    }
}

#[test]
fn an_outlier_is_found_and_does_not_stretch_the_axis() {
    let times = [1.0, 1.01, 1.02, 1.03, 1.04, 9.0];
    assert_eq!(outliers(&times), [9.0]);
    assert!(outliers(&[1.0, 1.0, 1.0, 1.0, 1.1]).is_empty());
    let histograms = Histograms::of(&[&times, &[2.0; 3]], 4);
    assert_eq!(histograms.axis, [1.0, 2.0]);
    assert_eq!(histograms.bins, [[5, 0, 0, 1], [0, 0, 0, 3]]);
}
