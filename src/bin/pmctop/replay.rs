//! `--replay`: a recording in place of a sampler.

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use pmctop::Error;
use pmctop_catalog::numbers::NumberList;
use pmctop_core::derive::Level;
use pmctop_core::output::Format;
use pmctop_core::plan::{Busiest, Plan, Selection, Target};
use pmctop_core::recording::{Recording, Replay};
use pmctop_core::sampler::Update;
use pmctop_core::tasks::TaskKind;

use crate::options::{CountOptions, OutputOptions, SourceOptions};
use crate::session::own_definitions;
use crate::sink::tell;

/// A recording, and what the options ask of it.
pub struct Replaying {
    pub recording: Recording,
    pub replay: Replay,
    /// The first one, as it is shown.
    pub plan: Arc<Plan>,
}

/// Opens a recording, unless the output would overwrite it.
pub fn open(path: &Path, output: &OutputOptions) -> Result<Recording> {
    let recording = Recording::open(path)?;
    // Telling opens the file, which for a named pipe would wait.
    let is_same = |out: &Path| out.is_file() && same_file::is_same_file(path, out).unwrap_or(false);
    if output.output.as_deref().is_some_and(is_same) {
        return Err(Error::Usage(format!(
            "-o would overwrite the recording {}",
            path.display()
        ))
        .into());
    }
    Ok(recording)
}

/// The user's own definitions play a part only when the columns are not simply the recorded ones.
pub fn settings(selection: Selection, load: &[std::path::PathBuf]) -> Replay {
    let is_plain = selection == Selection::default() && load.is_empty();
    let load = own_definitions()
        .into_iter()
        .filter(|_| !is_plain)
        .chain(load.iter().cloned())
        .collect();
    Replay {
        selection,
        load,
        interval: None,
    }
}

/// Whose events a plan counts, for people.
pub fn counted(plan: &Plan) -> String {
    let whose = match &plan.target {
        Target::Machine => format!("all {} CPUs", plan.machine.cpus.len()),
        Target::Cpus(list) => format!("CPU {list}"),
        Target::Thread { .. } => "a command".to_owned(),
        Target::Processes(ids) => {
            format!("process {}", ids.iter().copied().collect::<NumberList>())
        }
        Target::Cgroup { name, .. } => format!("the cgroup {name}"),
        Target::Busiest(Busiest {
            kind: TaskKind::Process,
            ..
        }) => "the busiest processes".to_owned(),
        Target::Busiest(_) => "the busiest cgroups".to_owned(),
    };
    whose
        + if plan.is_user_only() {
            ", user mode only"
        } else {
            ""
        }
}

/// Refuses a level at which a plan has no rows.
pub fn check_level(plan: &Plan, level: Option<Level>) -> Result<(), Error> {
    match level {
        Some(Level::L3) if !plan.machine.has_l3() => {
            Err("the recorded machine reports no L3; try --by socket")
        }
        Some(level)
            if level
                .task_kind()
                .is_some_and(|kind| plan.target.slots().is_none_or(|(has, _)| has != kind)) =>
        {
            Err("the recording has no such rows; give that --by to `pmctop record`")
        }
        _ => Ok(()),
    }
    .map_err(|why| Error::Usage(why.to_owned()))
}

impl Replaying {
    pub fn open(
        path: &Path,
        count: &CountOptions,
        source: &SourceOptions,
        output: &OutputOptions,
    ) -> Result<Self> {
        let request = count.request();
        if count.cpus.is_some() || count.cgroup.is_some() || !count.pids.is_empty() {
            let why = "a recording shows what it counted; give -C, -p or -G to `pmctop record`";
            return Err(Error::Usage(why.to_owned()).into());
        }
        let mut recording = open(path, output)?;
        let replay = Replay {
            interval: count.interval,
            ..settings(request.selection, &source.load)
        };
        let plan = replay.first_plan(&mut recording)?;
        check_level(&plan, count.by)?;
        Ok(Self {
            recording,
            replay,
            plan,
        })
    }

    /// Plays it all, and says what is left out of output in this format.
    pub fn run(
        mut self,
        format: Format,
        mut consume: impl FnMut(Update) -> ControlFlow<()>,
    ) -> pmctop::Result<()> {
        let (first, mut latest, mut has_refused) = (self.plan.clone(), self.plan, false);
        self.replay.run(&mut self.recording, |update| {
            match &update {
                Update::Refused(error) if !std::mem::replace(&mut has_refused, true) => {
                    tell(format_args!("part of the recording is left out: {error}"));
                }
                Update::Sample(sample) if !Arc::ptr_eq(&sample.plan, &latest) => {
                    let earlier = std::mem::replace(&mut latest, sample.plan.clone());
                    latest.notes.iter().filter(|note| !earlier.notes.contains(note)).for_each(tell);
                    let is_new = |name| first.columns.iter().all(|column| column.name != name);
                    if format == Format::Csv && latest.columns.iter().any(|column| is_new(&*column.name)) {
                        tell(format_args!(
                            "the recording changes to {}, and CSV keeps its first columns; choose others with --view or -M, or use --format json",
                            latest.view_name().unwrap_or("other events")
                        ));
                    }
                }
                _ => {}
            }
            consume(update)
        })
    }
}
