//! What the exporter's page says.

use std::collections::BTreeMap;

use pmctop_core::derive::{Deriver, Grouping, Level};
use pmctop_core::output::prometheus::Exporter;
use pmctop_core::plan::Selection;
use pmctop_core::sample::{Missing, Reading, Sample};

use crate::made::{Demo, of_cgroups};

pub fn page_of(samples: &[Sample], level: Option<Level>) -> String {
    let (mut deriver, mut exporter, mut page) = (
        Deriver::new(Grouping::Everywhere),
        Exporter::new(level),
        Vec::new(),
    );
    for pair in samples.windows(2) {
        deriver
            .derive(&pair[0], &pair[1])
            .into_iter()
            .for_each(|frame| exporter.add(frame));
    }
    exporter.write(&mut page);
    String::from_utf8(page).unwrap()
}

/// Each series and its value. None may be there twice.
pub fn series(page: &str) -> BTreeMap<String, f64> {
    let mut all = BTreeMap::new();
    for (name, value) in page
        .lines()
        .filter(|line| !line.starts_with('#'))
        .map(|line| line.rsplit_once(' ').unwrap())
    {
        assert_eq!(
            all.insert(name.to_owned(), value.parse().unwrap()),
            None,
            "{name}"
        );
    }
    all
}

/// A sample of two CPUs that have counted `cycles` and `instructions` alike.
fn counted(like: &Sample, [enabled, running]: [u64; 2], counts: [u64; 2]) -> Sample {
    let reading = Reading {
        at: enabled,
        enabled,
        running,
        epoch: 0,
        missing: None,
    };
    Sample {
        at: enabled,
        readings: vec![reading; 2],
        totals: counts.repeat(2),
        ..like.clone()
    }
}

fn two_cpus() -> Sample {
    let selection = Selection {
        metrics: vec!["ipc".to_owned()],
        ..Selection::default()
    };
    Demo::new("zen2", Some(2)).take(selection, 1).remove(0)
}

const CYCLES: &str = r#"pmctop_events_total{event="cycles",scope="machine"}"#;

#[test]
fn counters_sum_scaled_differences_and_never_fall() {
    let (first, second) = (two_cpus(), two_cpus());
    let mut stolen = counted(&first, [400, 250], [0, 0]);
    stolen.readings.fill(Reading::absent(Missing::Stolen));
    let samples = [
        counted(&first, [100, 100], [7000, 7000]),
        counted(&first, [200, 150], [7300, 7100]),
        // Scaling the totals instead would make this one fall.
        counted(&first, [300, 250], [7303, 7101]),
        stolen,
        counted(&second, [500, 500], [5, 5]),
        counted(&second, [600, 600], [45, 15]),
    ];
    let after = |count: usize| series(&page_of(&samples[..count], Some(Level::Cpu)));
    assert_eq!(
        [2, 3, 6].map(|count| after(count)[CYCLES]),
        [400.0, 402.0, 422.0]
    );
    let half = after(2);
    assert_eq!(half[r#"pmctop_ipc{scope="socket",id="0"}"#], 3.0);
    assert_eq!(
        half[r#"pmctop_coverage_ratio{scope="cpu",id="1",socket="0"}"#],
        0.5
    );
    assert_eq!(after(6)[r#"pmctop_ipc{scope="machine"}"#], 4.0);
    let lost = after(4);
    let mut values = lost.keys().filter(|name| !name.starts_with("pmctop_doubt"));
    assert!(
        !values.any(|name| name.contains("ipc") || name.contains("cycles")),
        "missing is not zero"
    );
    assert_eq!(
        lost[r#"pmctop_doubt{metric="ipc",reason="stolen",scope="machine"}"#],
        1.0
    );
}

#[test]
fn a_total_that_lacks_a_part_is_in_doubt() {
    let like = two_cpus();
    let mut later = counted(&like, [200, 200], [30, 10]);
    later.readings[1].missing = Some(Missing::Unreadable);
    let found = series(&page_of(&[counted(&like, [100, 100], [0, 0]), later], None));
    assert_eq!(found[CYCLES], 10.0);
    assert_eq!(
        found[r#"pmctop_doubt{event="cycles",reason="partial",scope="machine"}"#],
        1.0
    );
}

#[test]
fn the_default_page_of_384_cpus_is_under_100_kb() {
    for family in ["zen2", "zen4"] {
        let mut samples = Demo::new(family, Some(384)).take(Selection::default(), 2);
        // As long as the numbers are after a year.
        samples[1]
            .totals
            .iter_mut()
            .for_each(|total| *total += 100_000_000_000_000_000);
        let page = page_of(&samples, None);
        let plain: usize = page
            .lines()
            .filter(|line| !line.contains("reason=\"range\""))
            .map(|line| line.len() + 1)
            .sum();
        assert!(plain < 100_000, "{family}: {plain} bytes");
        assert!(
            page.contains(r#"scope="l3""#)
                && page.contains(r#"scope="socket""#)
                && !page.contains(r#"scope="cpu""#)
        );
    }
}

#[test]
fn a_cgroup_keeps_its_name_as_text_and_its_total_while_away() {
    let name = "a\"} 1\n\\\u{1b}[2J";
    let mut samples = of_cgroups(&[
        Some(name),
        Some(name),
        None,
        Some("other"),
        None,
        Some(name),
        Some(name),
    ]);
    let found = series(&page_of(&samples, None));
    let labels = format!(
        r#"scope="cgroup",id="{}",name="a\"}} 1?\\?[2J""#,
        name.len()
    );
    assert_eq!(
        found[&format!(r#"pmctop_events_total{{event="cycles",{labels}}}"#)],
        2000.0
    );
    assert!(
        !found
            .keys()
            .any(|name| name.contains("machine") || name.contains("other"))
    );

    samples.truncate(3);
    assert!(
        !page_of(&samples, None).contains("scope="),
        "one that has left has no series"
    );
}

#[test]
fn a_value_that_is_absent_with_its_cgroup_has_a_reason() {
    let mut samples = of_cgroups(&[Some("a"); 2]);
    for sample in &mut samples {
        sample.tasks.is_cgroup_removed = true;
        sample.readings[0].enabled = 0;
        sample.readings[0].running = 0;
    }
    let page = page_of(&samples, Some(Level::Cgroup));
    assert!(page.contains(r#"reason="cgroup_removed""#), "{page}");
}
