//! The same arguments to `perf stat` and `pmctop stat` must give the same lines.

use crate::common::{AS_NOBODY, Rig, assert_close, stderr, stdout};

/// One of the lines of `-x`.
#[derive(Debug)]
struct Line {
    /// The fields that are the same in every run: the place, the unit, the event and the cgroup.
    words: Vec<String>,
    fields: usize,
    /// Rates on the rig are steady, so this does not depend on the length of the run.
    count_a_second: f64,
}

fn lines(text: &str) -> Vec<Line> {
    let line = |line: &str| {
        let fields: Vec<_> = line.split('|').map(str::trim).collect();
        let number = |field: &str| field.trim_end_matches('%').parse::<f64>().ok();
        let (before, [runtime, percent, _, _]) = fields.split_last_chunk()?;
        // The count is the last number before the event's name, and the unit follows it.
        let is_count = |pair: &[&str]| {
            number(pair[0]).is_some() && ["", "msec", "Joules", "MiB"].contains(&pair[1])
        };
        let count = number(before[before.windows(2).rposition(is_count)?])?;
        let words = before.iter().filter(|field| number(field).is_none());
        Some(Line {
            words: words.map(|word| (*word).to_owned()).collect(),
            fields: fields.len(),
            count_a_second: count / (number(runtime)? / number(percent)? * 100.0 / 1e9),
        })
    };
    text.lines().filter_map(line).collect()
}

fn compare(cpu: &str, cases: &[&str]) {
    let mut script = String::from("mkfifo ask answer\n");
    for case in cases {
        for program in ["perf", "$PMCTOP"] {
            script +=
                &format!("{program} stat -x'|' --log-fd 1 {case} sleep 0.05 || exit; echo ==\n");
        }
    }
    let output = Rig::new(&format!("--cpu {cpu}"))
        .script(&script)
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", stderr(&output));
    let text = stdout(&output);
    let reports: Vec<_> = text.split("==\n").collect();
    for (case, pair) in cases.iter().zip(reports.chunks(2)) {
        let (theirs, ours) = (lines(pair[0]), lines(pair[1]));
        let both = format!("{case}\n{}\n{}", pair[0], pair[1]);
        assert!(!theirs.is_empty() && theirs.len() == ours.len(), "{both}");
        for (theirs, ours) in theirs.iter().zip(&ours) {
            assert_eq!(
                (&theirs.words, theirs.fields),
                (&ours.words, ours.fields),
                "{both}"
            );
            // The kernel's own events are too few here for a rate.
            if theirs.count_a_second > 1e5
                || theirs
                    .words
                    .iter()
                    .any(|word| ["Joules", "MiB"].contains(&&**word))
            {
                // perf cuts its percentages down to whole numbers.
                assert_close(ours.count_a_second, theirs.count_a_second, 0.04, &both);
            }
        }
    }
}

#[test]
#[ignore = "needs the virtual PMU and perf"]
fn rig_perfs_command_lines_give_perfs_lines() {
    compare(
        "skylake --cores 2",
        &[
            "",
            "-d",
            "-a -A -e cycles,power/energy-pkg/",
            "-a --per-core -e cycles,instructions",
            "--all-cpus --per-socket --event cycles",
            "-a -A -e cpu/event=0x3c,percore=1/",
            "-a -r 2 -e cycles -G /",
            "-C 1 -I 1000 --summary -e cycles",
            "--all-user -g -e cycles,instructions",
            "-e '{cycles:u,instructions}:k,cycles,l1d-miss,cycles/name=mine,period=9/P'",
            "-e '{cycles,branch-misses}:u,cpu/config=0xc0,name=mine/u'",
            "-e cpu/config=10,config1,config2=3/u,cpu/r3c/,4:0xc5",
            "-a -D -1 --control fifo:ask,answer -e cycles -- sh -c 'echo enable >ask; head -c5 answer >/dev/null; $0 $1'",
        ],
    );
    compare(
        "alderlake --cores 1 --ecores 1",
        &[
            "-a -e cycles,cs",
            "-a --hybrid-merge -e cycles",
            "-a --cputype atom -e cycles",
        ],
    );
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_a_plain_user_gets_whole_lines_and_nothing_else() {
    let rig = Rig::new("--cpu skylake --cores 1 --paranoid 2");
    let script = format!("{AS_NOBODY} stat -x'|' -e cycles,instructions sleep 0.01");
    let text = stderr(&rig.script(&script).output().unwrap());
    let found = lines(&text);
    assert!(text.lines().count() == 2 && found.len() == 2, "{text}");
    assert_eq!(found[0].words, ["", "cycles:u"]);
    assert!(found[0].count_a_second.is_finite(), "{text}");
}
