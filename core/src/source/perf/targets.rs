//! Turns a plan's target into what the kernel is asked to count.

use pmctop_drivers::Obstacle;
use pmctop_drivers::perf::PerfTarget;

use super::cgroup::NamedCgroup;
use super::fit::OURSELVES;
use crate::machine::CpuId;
use crate::plan::{Busiest, Target};
use crate::source::backend::Context;
use crate::tasks::TaskKind;

/// Holds the target's cgroup open, so that all groups of a plan count the same one.
#[derive(Default)]
pub(super) struct Targets {
    pub cgroup: Option<NamedCgroup>,
}

impl Targets {
    /// What to open at an instance on this CPU. For a target with slots, something that the kernel treats alike.
    pub fn at(&mut self, context: &Context, cpu: Option<CpuId>) -> Result<PerfTarget, Obstacle> {
        let cpu = cpu.unwrap_or_default();
        let name = match context.target {
            Target::Machine | Target::Cpus(_) => return Ok(PerfTarget::Cpu(cpu)),
            &Target::Thread {
                id,
                with_children,
                from_exec,
            } => {
                return Ok(PerfTarget::Thread {
                    id,
                    with_children,
                    from_exec,
                });
            }
            &Target::CommandThreads { id, .. } => {
                return Ok(PerfTarget::Thread {
                    id,
                    with_children: true,
                    from_exec: true,
                });
            }
            Target::Processes(_)
            | Target::Threads(_)
            | Target::Busiest(Busiest {
                kind: TaskKind::Thread,
                ..
            }) => return Ok(OURSELVES),
            Target::Busiest(Busiest {
                kind: TaskKind::Process,
                ..
            }) => return Ok(PerfTarget::ThreadAndLaterThreads(0)),
            Target::Busiest(Busiest { within, .. }) => within.as_deref().unwrap_or("/"),
            Target::Cgroup { name, .. } => name,
            Target::Cgroups { names, .. } => names.first().map_or("/", String::as_str),
        };
        let folder = self.open_cgroup(context, name)?.file.clone();
        Ok(PerfTarget::Cgroup(folder, cpu))
    }

    pub(crate) fn open_cgroup(
        &mut self,
        context: &Context,
        name: &str,
    ) -> Result<&NamedCgroup, Obstacle> {
        let cgroup = match self.cgroup.take() {
            Some(cgroup) => cgroup,
            None => NamedCgroup::open(&context.host.sysfs, name)?,
        };
        Ok(self.cgroup.insert(cgroup))
    }
}
