//! `--replay`: a recording in place of a sampler.

use std::fs::File;
use std::io::{self, IsTerminal};
use std::path::Path;

use anyhow::{Context, Result};
use pmctop::Error;
use pmctop_catalog::numbers::NumberList;
use pmctop_core::derive::Level;
use pmctop_core::plan::{Busiest, Detail, Plan, Selection, Target};
use pmctop_core::recording::{Recording, Replay, no_such_rows};
use pmctop_core::stream::{FileStream, PipeStream, SampleStream};
use pmctop_core::tasks::TaskKind;

use crate::options::{CountOptions, OutputOptions, SourceOptions};
use crate::session::own_definitions;
use crate::times::ReplayOptions;

/// Opens a recording, unless the output would overwrite it.
pub fn open(path: &Path, output: &OutputOptions) -> Result<Recording> {
    if path == Path::new("-") {
        let why = "this needs a file or a folder, and cannot read stdin; `pmctop record --replay - -o FILE` saves a stream as a file";
        return Err(Error::Usage(why.to_owned()).into());
    }
    let recording = Recording::open(path)?;
    for file in recording.files() {
        refuse_overwriting(same_file::Handle::from_path(file), path.display(), output)?;
    }
    Ok(recording)
}

fn refuse_overwriting(
    recording: io::Result<same_file::Handle>,
    name: impl std::fmt::Display,
    output: &OutputOptions,
) -> Result<(), Error> {
    // Comparing opens the output, which for a named pipe would wait.
    if let Some(path) = &output.output
        && path.is_file()
        && let Ok(recording) = recording
        && same_file::Handle::from_path(path).is_ok_and(|output| output == recording)
    {
        return Err(Error::Usage(format!(
            "-o would overwrite the recording {name}"
        )));
    }
    Ok(())
}

/// The user's own definitions play a part only when the columns are not simply the recorded ones.
pub fn settings(selection: Selection, load: &[std::path::PathBuf]) -> Replay {
    let mut paths = Vec::new();
    if selection != Selection::default() || !load.is_empty() {
        paths.extend(own_definitions());
        paths.extend_from_slice(load);
    }
    Replay {
        selection,
        load: paths,
        ..Replay::default()
    }
}

/// Has a replay play the track with the rows of this level.
pub fn choose_track(replay: &mut Replay, recording: &mut Recording, level: Option<Level>) {
    // Playing tells of a first sample that cannot be read.
    if let Ok(first) = recording.sample(0) {
        replay.choose_track(&first.plan, level);
    }
}

/// Whose events a plan counts, for people.
pub fn counted(plan: &Plan) -> String {
    let whose = match &plan.target {
        Target::Machine => format!("all {} CPUs", plan.machine.cpus.len()),
        Target::Cpus(list) => format!("CPU {list}"),
        Target::Thread { .. } => "a command".to_owned(),
        Target::CommandThreads { .. } => "a command's threads".to_owned(),
        Target::Processes(ids) => {
            format!("process {}", ids.iter().copied().collect::<NumberList>())
        }
        Target::Threads(ids) => format!("thread {}", ids.iter().copied().collect::<NumberList>()),
        Target::Busiest(Busiest { processes, .. }) if !processes.is_empty() => {
            let processes: NumberList = processes.iter().copied().collect();
            format!("the threads of process {processes}")
        }
        Target::Cgroup { name, .. } => format!("the cgroup {name}"),
        Target::Cgroups { names, .. } => format!("the cgroups {}", names.join(", ")),
        Target::Busiest(busiest) => match busiest.kind {
            TaskKind::Thread => "the busiest threads".to_owned(),
            TaskKind::Process => "the busiest processes".to_owned(),
            TaskKind::Cgroup => "the busiest cgroups".to_owned(),
        },
    };
    if plan.is_user_only() {
        format!("{whose}, user mode only")
    } else {
        whose
    }
}

/// Refuses a level at which a plan has no rows.
pub fn check_level(plan: &Plan, level: Option<Level>) -> Result<(), Error> {
    if level == Some(Level::L3) && !plan.machine.has_l3() {
        let why = "the recorded machine reports no L3; try --by socket";
        return Err(Error::Usage(why.to_owned()));
    }
    let recorded_tasks = plan.target.task_kind();
    let wanted_tasks = level.and_then(Level::task_kind);
    let recorded_detail = plan.profile.as_ref().map(|profile| profile.detail);
    let lacks_code = match level.and_then(Level::detail) {
        Some(Detail::Lines) => recorded_detail != Some(Detail::Lines),
        Some(Detail::Functions) => recorded_detail.is_none(),
        None => false,
    };
    if lacks_code || wanted_tasks.is_some() && wanted_tasks != recorded_tasks {
        return Err(no_such_rows());
    }
    Ok(())
}

/// The samples that `--replay` names: a file, a folder, or else a pipe. `-` is stdin.
pub fn open_stream(
    path: &Path,
    count: &CountOptions,
    source: &SourceOptions,
    how: &ReplayOptions,
    output: &OutputOptions,
) -> Result<Box<dyn SampleStream>> {
    let names_tasks =
        !count.cgroups.is_empty() || !count.processes.is_empty() || !count.tids.is_empty();
    if count.cpus.is_some() || names_tasks {
        let why = "a recording shows what it counted; give -C, -p, -t or -G to `pmctop record`";
        return Err(Error::Usage(why.to_owned()).into());
    }
    if count.selection.depth.is_some() {
        let why = "a recording shows the nodes that it counted; give --depth to `pmctop record`";
        return Err(Error::Usage(why.to_owned()).into());
    }
    let mut replay = Replay {
        interval: count.interval,
        ..settings(count.selection.get(), &source.load)
    };
    let period = how.period.get();
    let stream: Box<dyn SampleStream> = if path == Path::new("-") {
        refuse_terminal(&io::stdin())?;
        refuse_overwriting(same_file::Handle::stdin(), "on stdin", output)?;
        Box::new(PipeStream::open(
            io::stdin(),
            "stdin",
            replay,
            count.by,
            period,
        )?)
    } else if path.is_file() || path.is_dir() {
        let mut recording = open(path, output)?;
        choose_track(&mut replay, &mut recording, count.by);
        if how.follow {
            Box::new(PipeStream::following(recording, replay, period)?)
        } else {
            recording.narrow(period)?;
            Box::new(FileStream::new(recording, replay)?)
        }
    } else {
        let name = path.display().to_string();
        let pipe = File::open(path).with_context(|| format!("cannot open {name}"))?;
        refuse_terminal(&pipe)?;
        Box::new(PipeStream::open(pipe, &name, replay, count.by, period)?)
    };
    check_level(stream.first_plan(), count.by)?;
    Ok(stream)
}

fn refuse_terminal(input: &impl IsTerminal) -> Result<(), Error> {
    if input.is_terminal() {
        let why =
            "--replay needs a file or a pipe, as in `pmctop record -o - | pmctop stat --replay -`";
        return Err(Error::Usage(why.to_owned()));
    }
    Ok(())
}
