//! The path from the machine to a line of source, and back.

use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use pmctop_core::recording::{Recording, Writer};
use tempfile::tempdir;

use crate::common::PMCTOP;
use crate::questions::Job;
use crate::terminal::{DOWN, ESC, LEFT, RIGHT, Terminal, row, table};

const ENTER: &str = "\r";

fn wide(folder: &Path, arguments: &str) -> Terminal {
    let mut command = Command::new(PMCTOP);
    command.args(arguments.split_whitespace());
    Terminal::start(folder, &command, (140, 32))
}

/// The screen, once its title has some text and the row under the total starts with another.
#[track_caller]
fn wait_for_first(terminal: &mut Terminal, title: &str, first: &str) -> String {
    terminal.wait(&format!("{title} with {first} first"), |screen| {
        let is_first = table(screen).get(1)?.first()?.starts_with(first);
        (is_first && screen.contains(title)).then(|| screen.to_owned())
    })
}

#[test]
fn enter_leads_to_the_slow_line_and_esc_leads_back() {
    let folder = tempdir().unwrap();
    let mut terminal = wide(folder.path(), "--demo icelake -I 500");
    terminal.wait_for("total");
    terminal.press("p");
    wait_for_first(&mut terminal, "by process", "search");
    terminal.press(ENTER);
    wait_for_first(&mut terminal, "by thread in search 4121", "query-");
    terminal.press(ENTER);
    wait_for_first(
        &mut terminal,
        "by function in search 4121 › query-",
        "lookup",
    );
    terminal.wait("the verdict on the function", |screen| {
        let verdict = screen
            .lines()
            .find(|line| line.contains("Back-end bound"))?;
        (verdict.contains(": `lookup` has ") && verdict.contains("% of the L3 misses."))
            .then_some(())
    });

    terminal.press(ENTER);
    wait_for_first(&mut terminal, " › lookup", "index.c:44");
    terminal.wait_for("entry = entry->next;");
    terminal.wait_for("`index.c:44` has ");
    // The demo gives this line 58 of the function's 73 parts of time.
    let screen = terminal.wait("the line's share of its function", |screen| {
        let share = row(screen, "index.c:44")?;
        let share = share.iter().find_map(|word| word.strip_suffix('%'))?;
        let share: f64 = share.parse().ok()?;
        ((share - 100.0 * 58.0 / 73.0).abs() < 3.0).then(|| screen.to_owned())
    });
    assert!(!screen.contains("rank.c"), "{screen}");
    terminal.press(RIGHT).wait_for("▼cycles");
    terminal
        .press("d")
        .wait_for("perf record -g -e cpu/config=0x3c/ -t ");
    terminal.press(ESC);

    for title in ["by function", "by thread", "by process", "by cpu"] {
        terminal.press(ESC).wait_for(title);
    }
}

#[test]
fn the_chosen_column_says_which_event_the_code_is_sorted_by() {
    let folder = tempdir().unwrap();
    let arguments = "--demo -p 4121 --by function -M busy,page_fault_rate -I 250";
    let mut terminal = Terminal::pmctop(folder.path(), arguments);
    wait_for_first(&mut terminal, "by function of process 4121", "lookup");
    terminal.press(RIGHT);
    wait_for_first(&mut terminal, "▼page_faults", "add_result");
    terminal.wait_for("% of the page faults.");
    terminal.press(ENTER);
    wait_for_first(&mut terminal, "by line in add_result", "results.c:28");
    terminal
        .press("d")
        .wait_for("perf record -g -e page-faults -p 4121 -- sleep 10");
}

#[test]
fn the_total_leads_to_processes_and_any_row_to_its_functions() {
    let folder = tempdir().unwrap();
    let mut terminal = wide(folder.path(), "--demo -M ipc,branch_mpki -I 250");
    terminal.wait_for("total");
    terminal.press(RIGHT).press("wf");
    wait_for_first(&mut terminal, "by function on CPU 10 ", "parse_line");
    terminal.press("d").wait_for(" -C 10 -- sleep 10");
    terminal.press(ESC).press(ESC).wait_for("by cpu");
    terminal.press("gP");
    wait_for_first(&mut terminal, "by cgroup", "");
    terminal.press("f").wait_for("parse_line");
    terminal.press("d").wait_for(" -a -G /system.slice/");

    let mut terminal = wide(folder.path(), "--demo -M busy");
    terminal.wait_for("total");
    terminal.press(ENTER).wait_for("by process");
}

#[test]
fn a_ratio_has_its_margin_or_is_withheld() {
    let folder = tempdir().unwrap();
    let arguments = "--demo -p 4121 --by function -M ipc --rate 600 -I 500";
    let mut terminal = Terminal::pmctop(folder.path(), arguments);
    // Of 200 samples of cycles in an interval, `lookup` gets 73% and `score` 11%.
    terminal.wait("a margin, and a withheld ratio", |screen| {
        (row(screen, "lookup")?[1].starts_with('±') && row(screen, "score")?[0] == "-")
            .then_some(())
    });
    terminal.press(DOWN).wait_for("IPC: under 30 samples");
}

/// Records the demo's slow program as `LEVEL.pmc`.
fn record(folder: &Path, level: &str) {
    let arguments = format!("record --demo -p 4121 --by {level} -I 200 -n 2 -o {level}.pmc");
    let mut command = Command::new(PMCTOP);
    command.args(arguments.split(' ')).current_dir(folder);
    assert!(command.output().unwrap().status.success());
}

#[test]
fn lost_and_throttled_samples_are_marked_and_blame_nobody() {
    let folder = tempdir().unwrap();
    record(folder.path(), "function");
    let mut recording = Recording::open(&folder.path().join("function.pmc")).unwrap();
    let mut samples: Vec<_> = (0..3)
        .map(|number| recording.sample(number).unwrap().clone())
        .collect();
    Arc::make_mut(samples[1].profile.as_mut().unwrap()).lost = 5;
    let last = Arc::make_mut(samples[2].profile.as_mut().unwrap());
    (last.lost, last.throttled) = (5, 1);
    let file = std::fs::File::create(folder.path().join("doubtful.pmc")).unwrap();
    let mut writer = Writer::new(file, [&*samples[0].plan]).unwrap();
    for sample in &samples {
        writer.write(sample).unwrap();
    }
    drop(writer);

    let mut terminal = wide(folder.path(), "--replay doubtful.pmc");
    terminal.wait_for("PAUSED");
    let screen = terminal.wait_for("the kernel paused the sampling");
    assert!(row(&screen, "lookup").unwrap()[0].starts_with('~'));
    assert!(!screen.contains("`lookup`"), "{screen}");
    terminal.press("[").wait_for("samples came faster than");
}

#[test]
fn a_recording_goes_as_deep_as_it_was_made() {
    let folder = tempdir().unwrap();
    for level in ["line", "function"] {
        record(folder.path(), level);
    }
    let mut terminal = wide(folder.path(), "--replay line.pmc");
    wait_for_first(&mut terminal, "by function", "lookup");
    terminal.press(DOWN).press(ENTER);
    let screen = wait_for_first(&mut terminal, "by line in score", "rank.c:19");
    assert!(!screen.contains("index.c"), "{screen}");
    terminal.press(ESC).wait_for("by function");

    let mut terminal = wide(folder.path(), "--replay function.pmc");
    wait_for_first(&mut terminal, "by function", "lookup");
    terminal.press(ENTER).wait_for("the recording has no lines");
}

#[test]
#[ignore = "samples a running process, which needs root"]
fn root_a_real_program_is_sampled_only_while_it_is_shown_and_may_end() {
    let folder = tempdir().unwrap();
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/profile/tests/phases.c");
    let mut compile = Command::new("cc");
    compile.args(["-O1", "-g", "-pthread", source, "-o", "drilled"]);
    assert!(compile.current_dir(&folder).status().unwrap().success());
    let program = Command::new(folder.path().join("drilled"))
        .arg("1000000")
        .spawn();
    let job = Job(program.unwrap());
    let label = format!("drilled {}", job.0.id());

    let mut terminal = wide(
        folder.path(),
        "--source perf -M busy,page_fault_rate -I 250",
    );
    let maps = format!("/proc/{}/maps", terminal.process_id());
    let has_rings = || {
        std::fs::read_to_string(&maps)
            .unwrap()
            .contains("perf_event")
    };
    terminal.wait_for("total");
    terminal.press(LEFT).press(&format!("p/{label}\r"));
    wait_for_first(&mut terminal, "by process", "drilled");
    terminal.press("G").press(ENTER);
    wait_for_first(&mut terminal, &format!("by thread in {label}"), "drilled");
    assert!(!has_rings());

    terminal.press("g").press(ENTER).wait_for("touch_many");
    assert!(has_rings());
    terminal.press(ESC).wait_for("by thread");
    terminal.wait_until("end of sampling", |_| !has_rings());
    terminal.press(ENTER);
    wait_for_first(&mut terminal, "by function", "touch_many");
    terminal.press("/touch_many\rG").press(ENTER);
    terminal.wait_for("// faults of touch_many");

    drop(job);
    terminal.wait_for("has ended; Esc goes back");
    // The functions and the threads are gone too, so Esc passes over them.
    terminal.press(ESC).wait_for("by process");
    terminal.press(ESC).press(ESC).wait_for("by cpu");
    assert!(terminal.press("q").end().success());
}
