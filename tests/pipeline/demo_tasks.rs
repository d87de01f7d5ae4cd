//! The demo's processes, cgroups, functions and lines, which must add up to its machine.

use pmctop_core::derive::{Frame, Grouping, Level};
use pmctop_core::plan::{ProfileRequest, Request, Target};
use pmctop_core::source::Source;
use pmctop_core::source::demo::Scene;
use pmctop_core::tasks::TaskKind;

use crate::{Run, rows_at, select, value};

const EVENTS: [&str; 4] = ["cycles", "instructions", "task_clock", "page_faults"];

/// The first 2 s of the story, which are the same in every run.
fn first_frame(family: &str, cpus: Option<u32>, target: Target, level: Level) -> Frame {
    let request = Request {
        target,
        profile: level.detail().map(ProfileRequest::new),
        ..select("", &EVENTS.join(" "))
    };
    Run::demo(family, cpus, Scene::Story).frame(&request, Grouping::By(level))
}

#[test]
fn the_rows_of_every_level_add_up_to_the_machine() {
    for (family, cpus) in [("zen4", None), ("alderlake", None), ("haswell", Some(2))] {
        let machine = first_frame(family, cpus, Target::Machine, Level::Machine);
        for level in Level::Cpu.finer().filter(|level| level.can_be_chosen()) {
            let kind = level.task_kind();
            let target = kind.map_or(Target::Machine, |kind| Target::busiest(kind, None));
            let frame = first_frame(family, cpus, target, level);
            let mut rows = rows_at(&frame, level);
            assert!(rows.len() > 1, "{family} {level:?}");
            rows.retain(|&row| frame.layout.rows[row].label != "[idle]");
            for event in EVENTS {
                let sum: f64 = rows.iter().map(|&row| value(&frame, row, event)).sum();
                let share = sum / value(&machine, 0, event);
                assert!(
                    (share - 1.0).abs() < 0.01,
                    "{family} {level:?} {event} {share}"
                );
            }
        }
    }
}

#[test]
fn a_cgroup_holds_those_under_it_and_a_process_is_its_own_row() {
    let cycles = |target, level, name: &str| {
        let frame = first_frame("zen4", None, target, level);
        let mut rows = rows_at(&frame, level);
        rows.retain(|&row| {
            frame.layout.rows[row]
                .name
                .as_deref()
                .unwrap_or("")
                .contains(name)
        });
        let counts = rows.iter().map(|&row| value(&frame, row, "cycles"));
        counts.sum::<f64>()
    };
    let slice = Target::Cgroup {
        name: "system.slice".to_owned(),
        cpus: None,
    };
    let [cgroups, processes] =
        [TaskKind::Cgroup, TaskKind::Process].map(|kind| Target::busiest(kind, None));
    for (part, whole) in [
        (
            cycles(cgroups, Level::Cgroup, "/system.slice/"),
            cycles(slice, Level::Machine, ""),
        ),
        (
            cycles(processes, Level::Process, "search"),
            cycles(Target::Processes(vec![4121]), Level::Machine, ""),
        ),
    ] {
        assert!((part / whole - 1.0).abs() < 1e-6, "{part} of {whole}");
    }
}

#[test]
fn what_the_demo_lacks_is_refused() {
    let cgroup = Target::Cgroup {
        name: "system".to_owned(),
        cpus: None,
    };
    for (target, why) in [
        (Target::Processes(vec![4121, 1]), "no process 1"),
        (cgroup, "no cgroup `system`"),
        (Target::COMMAND, "cannot count a real program"),
    ] {
        let request = Request {
            target,
            ..Request::default()
        };
        let refusal = Run::demo("zen4", None, Scene::Story).source.start(&request);
        let refusal = refusal.unwrap_err().to_string();
        assert!(refusal.contains(why), "{refusal}");
    }
}
