//! Which of the kernel's accounts of waiting there are, and whom each is kept for.

use pmctop_drivers::Obstacle;

use crate::plan::{Event, Target};
use crate::tasks::TaskKind;

/// The kernel's account that an event is read from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Account {
    RunQueue,
    /// For `cpu`, `memory` or `io`.
    Pressure(String),
    Throttling,
}

/// What an account is read for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Subject {
    EachCpu,
    /// The machine, the command or the cgroup that the plan is for.
    Whole,
    /// Each task in this many slots.
    Slots(usize),
}

impl Account {
    pub fn of(event: &Event) -> Self {
        match &*event.unit {
            "runqueue" => Self::RunQueue,
            "quota" => Self::Throttling,
            _ => {
                let name = event.named.as_deref().unwrap_or_default();
                Self::Pressure(name.to_ascii_lowercase().replace("_some", ""))
            }
        }
    }

    /// The obstacles have no fix, so that a view leaves out what makes no sense for its target.
    pub fn subject_in(&self, target: &Target) -> Result<Subject, Obstacle> {
        let is_of_cgroups =
            target.is_task() && !target.is_on_threads() && target.cpu_list().is_none();
        let tasks = target
            .slots()
            .map_or(Subject::Whole, |(_, slots)| Subject::Slots(slots));
        let is_command =
            target.command_id().is_some() && target.task_kind() != Some(TaskKind::Thread);
        let cause = match self {
            Self::RunQueue if !target.is_task() => return Ok(Subject::EachCpu),
            Self::RunQueue if is_command || target.is_on_threads() && tasks != Subject::Whole => {
                return Ok(tasks);
            }
            Self::RunQueue => {
                "run-queue waits are kept for CPUs, and for processes and threads while they live"
            }
            Self::Pressure(_) if is_of_cgroups || *target == Target::Machine => return Ok(tasks),
            Self::Pressure(_) => "pressure is kept for the whole machine and for whole cgroups",
            Self::Throttling if is_of_cgroups => return Ok(tasks),
            Self::Throttling => "throttling is kept for whole cgroups",
        };
        Err(Obstacle::without_fix(cause))
    }
}
