//! What a program that reads our output may rely on.

use std::collections::HashSet;
use std::process::Stdio;
use std::time::Duration;

use crate::common::signal;
use crate::common::{assert_close, number, pmctop, stderr, stdout};
use crate::helpers::{Process, count, shell};

fn table(script: &str) -> (csv::StringRecord, Vec<csv::StringRecord>) {
    let output = shell(script);
    assert!(output.status.success(), "{}", stderr(&output));
    // The reader refuses a line with another number of fields.
    let mut reader = csv::Reader::from_reader(&output.stdout[..]);
    (
        reader.headers().unwrap().clone(),
        reader.records().map(Result::unwrap).collect(),
    )
}

#[test]
fn csv_has_one_header_of_unique_names() {
    let events = "cpu/event=0xc0,name=ipc/,cpu/event=0x76,name=Time/,cpu/event=0xc2,name=coverage/,cpu/event=0xc3,umask=0/";
    for more in ["-I 20 -n 3", "-a -r 2 -o - -- true"] {
        let (header, records) = table(&format!(
            "$PMCTOP stat --demo zen2:4 -M ipc -e {events} --format csv {more}"
        ));
        assert_eq!(
            header
                .iter()
                .map(str::to_lowercase)
                .collect::<HashSet<_>>()
                .len(),
            header.len(),
            "{header:?}"
        );
        assert_eq!(
            header.iter().skip(6).take(5).collect::<Vec<_>>(),
            [
                "ipc",
                "ipc_count",
                "Time_count",
                "coverage_count",
                "cpu/event=0xc3,umask=0/"
            ]
        );
        assert!(records.len() % 5 == 0 && records.iter().all(|record| &record[0] != "time"));
    }
}

#[test]
fn csv_has_base_units_in_any_locale_and_an_empty_field_for_no_value() {
    let (header, records) = table(
        "LC_ALL=de_DE.UTF-8 $PMCTOP stat --demo zen2:4 -M frequency,busy,package_power -I 100 -n 1 --format csv",
    );
    let field = |scope: &str, name: &str| {
        records.iter().find(|record| &record[2] == scope).unwrap()
            [header.iter().position(|known| known == name).unwrap()]
        .to_owned()
    };
    assert!((1e9..6e9).contains(&field("machine", "frequency").parse::<f64>().unwrap()));
    assert!((0.0..=1.0).contains(&field("machine", "busy").parse::<f64>().unwrap()));
    assert_eq!(
        (&*field("cpu", "package_power"), &*field("cpu", "source")),
        ("", "simulated")
    );
}

#[test]
fn each_interval_is_flushed_and_a_closed_pipe_ends_quietly() {
    for format in ["table", "csv", "json"] {
        // Were lines kept until a buffer filled, this would take minutes.
        let output = shell(&format!(
            "timeout 30 $PMCTOP stat --demo zen2:2 -e cycles --by machine -I 700 --format {format} | head -1; echo ${{PIPESTATUS[0]}}"
        ));
        assert_eq!(
            (stdout(&output).lines().nth(1), &*stderr(&output)),
            (Some("0"), "")
        );
    }
}

#[test]
fn a_full_disk_is_an_error() {
    for rest in [
        "-I 10 > /dev/full",
        "-I 10 -o /dev/full",
        "-a -o /dev/full -- true",
        "-I 10 -n 1 --format html -o /dev/full",
    ] {
        let output = shell(&format!("$PMCTOP stat --demo {rest}"));
        assert!(
            output.status.code() == Some(1) && stderr(&output).contains("No space left"),
            "{rest}"
        );
    }
}

/// Finds the long interval, and checks that the time was not also made up for with short ones.
fn assert_one_long_interval(stat: &mut Process, most_frames: usize) {
    let long = (0..most_frames)
        .map(|_| stat.frame())
        .find(|frame| number(&frame["seconds"]) > 0.9)
        .expect("a long interval");
    let next: Vec<_> = (0..8).map(|_| stat.frame()).collect();
    let seconds: f64 = next.iter().map(|frame| number(&frame["seconds"])).sum();
    assert!(seconds > 6.0 * 0.02, "a burst of eight rows in {seconds} s");
    // The time-stamp counter is steady, so its rate says whether the counts span the same time.
    let rate = next.iter().map(|frame| count(frame, "tsc")).sum::<f64>() / seconds;
    assert_close(
        count(&long, "tsc") / number(&long["seconds"]),
        rate,
        0.25,
        "ticks a second",
    );
}

#[test]
fn a_stopped_process_gives_one_longer_interval() {
    let mut stat = Process::start(&mut pmctop("stat --demo zen2:2 -e tsc -I 20 --format json"));
    stat.frame();
    signal("STOP", stat.id());
    std::thread::sleep(Duration::from_secs(1));
    signal("CONT", stat.id());
    assert_one_long_interval(&mut stat, 200);
}

#[test]
fn a_slow_reader_gives_one_longer_interval() {
    // A few of these frames fill the pipe.
    let mut stat = Process::start(&mut pmctop(
        "stat --demo zen2:256 -e tsc -I 20 --format json",
    ));
    stat.frame();
    std::thread::sleep(Duration::from_secs(3));
    assert_one_long_interval(&mut stat, 20);
}

#[test]
fn a_page_is_written_when_the_run_is_interrupted() {
    let mut stat =
        Process::start(pmctop("stat --demo zen2:2 -I 10 --format html").stderr(Stdio::null()));
    std::thread::sleep(Duration::from_secs(3));
    signal("TERM", stat.id());
    assert!(
        std::iter::from_fn(|| stat.line())
            .last()
            .unwrap()
            .ends_with("</html>")
    );
}
