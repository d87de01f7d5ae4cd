//! The machine that a live source counts on, real or simulated, and the ways into it.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use pmctop_drivers::cgroups::Hierarchy;
use pmctop_drivers::kernel_units::KernelUnits;
use pmctop_drivers::kperf::{Client, Kperf};
use pmctop_drivers::perf::Perf;
use pmctop_drivers::registers::RegisterFile;
use pmctop_drivers::resctrl::Resctrl;
use pmctop_drivers::sysfs::Sysfs;
use pmctop_drivers::{Obstacle, os};

use super::Clock;
use super::dead::Verdicts;
use super::demo::{self, Simulation};
use crate::journal::{self, GroupJournal, History, Journal, Limits, Recovery};
use crate::labels::find_cgroup;
use crate::machine::{CpuId, Identity, Machine};
use crate::sample::ControlChange;
use crate::tasks::TaskId;
use crate::{Result, catalog};

pub struct Host {
    /// As it was at the start. A plan has the machine as it is now.
    pub machine: Arc<Machine>,
    pub sysfs: Sysfs,
    pub kernel: Option<KernelUnits>,
    pub perf: Option<Arc<dyn Perf>>,
    /// Absent except on macOS.
    pub(super) kperf: Option<Result<Arc<Client>, Obstacle>>,
    pub clock: Clock,
    pub simulation: Option<Arc<Simulation>>,
    registers: OnceLock<Result<Arc<dyn RegisterFile>, Obstacle>>,
    journal: OnceLock<Result<Journal, Obstacle>>,
    group_journal: Arc<GroupJournal>,
    history: OnceLock<Arc<History>>,
    has_guardian: bool,
    pub(super) verdicts: Verdicts,
    /// The pid of the command that the monitor has started. Where it is counted as a process, so are all its descendants.
    pub watched_command: OnceLock<u32>,
}

impl Host {
    /// The machine that we run on.
    pub fn detect() -> Result<Self> {
        let sysfs = Sysfs::default();
        Ok(
            Self::new(Machine::detect(&sysfs)?, sysfs, os::perf(), Clock::real())
                .with_kperf(os::kperf()),
        )
    }

    pub fn new(machine: Machine, sysfs: Sysfs, perf: Option<Arc<dyn Perf>>, clock: Clock) -> Self {
        Self {
            kernel: perf
                .as_ref()
                .map(|_| KernelUnits::read(&sysfs).for_core_types(&machine.core_types)),
            machine: Arc::new(machine),
            sysfs,
            perf,
            kperf: None,
            clock,
            simulation: None,
            registers: OnceLock::new(),
            journal: OnceLock::new(),
            group_journal: Arc::default(),
            history: OnceLock::new(),
            has_guardian: false,
            verdicts: Verdicts::default(),
            watched_command: OnceLock::new(),
        }
    }

    pub fn with_kperf(self, kperf: Option<Result<Arc<Kperf>, Obstacle>>) -> Self {
        Self {
            kperf: kperf.map(|loaded| loaded.map(|kperf| Arc::new(Client::new(kperf)))),
            ..self
        }
    }

    pub(super) fn kperf(&self) -> Result<&Arc<Client>, Obstacle> {
        let loaded = self
            .kperf
            .as_ref()
            .ok_or_else(|| Obstacle::new("only macOS has kperf", "leave out --source"))?;
        loaded.as_ref().map_err(Clone::clone)
    }

    /// A machine whose registers are a simulation's, with its journal in memory.
    pub fn simulated(simulation: Simulation) -> Self {
        let simulation = Arc::new(simulation);
        let host = Self::new(
            (*simulation.machine).clone(),
            Sysfs::default(),
            None,
            simulation.clock.clone(),
        );
        Self {
            registers: OnceLock::from(Ok(simulation.clone() as Arc<dyn RegisterFile>)),
            simulation: Some(simulation),
            ..host
        }
    }

    /// The registers, for reading.
    pub fn registers(&self) -> Result<&Arc<dyn RegisterFile>, Obstacle> {
        let first = || self.machine.online().next().map_or(CpuId(0), |cpu| cpu.id);
        let warn_a_guest = |mut obstacle: Obstacle| {
            if self.machine.identity.hypervisor
                && let Some(fix) = &mut obstacle.fix
            {
                fix.push_str(", though a virtual machine seldom has working registers");
            }
            obstacle
        };
        self.registers
            .get_or_init(|| os::registers(&self.sysfs, first()).map_err(warn_a_guest))
            .as_ref()
            .map_err(Clone::clone)
    }

    /// Makes the journal start a guardian. Only a program that answers the guardian's command may ask for one.
    pub fn with_guardian(self) -> Self {
        Self {
            has_guardian: true,
            ..self
        }
    }

    fn limits(&self) -> Limits {
        let Identity {
            vendor,
            family,
            model,
            ..
        } = self.machine.identity;
        let real = || catalog::built_in().for_cpu(vendor, family, model);
        let hardware = self
            .simulation
            .as_ref()
            .map_or_else(real, |simulation| simulation.hardware.clone());
        Limits::new(
            super::msr::claimable(&hardware, &self.machine),
            &catalog::controls(&self.machine),
        )
    }

    /// Where other pmctops keep their journals, if this is the real machine and we may look.
    fn shared_folder(&self) -> Option<PathBuf> {
        self.simulation.is_none().then(os::known_state_folder)?
    }

    fn history(&self) -> &Arc<History> {
        self.history.get_or_init(|| {
            let history = if self.simulation.is_some() {
                History::default()
            } else if let Some(folder) = os::known_state_folder() {
                History::in_folder(&folder, journal::in_force(&folder, || self.limits()))
            } else {
                os::public_state_folder()
                    .map(|folder| History::for_user(&folder))
                    .unwrap_or_default()
            };
            Arc::new(history)
        })
    }

    /// Every change of a control, by any pmctop, starting with those that were in force at the first call.
    pub fn control_changes(&self) -> Arc<[ControlChange]> {
        self.history().all()
    }

    /// The controls that any pmctop has changed and not put back.
    pub fn controls_in_force(&self) -> Vec<ControlChange> {
        match self.shared_folder() {
            Some(folder) => journal::in_force(&folder, || self.limits()),
            None => self.own_control_changes(),
        }
    }

    /// The controls that this process has changed and will put back.
    pub fn own_control_changes(&self) -> Vec<ControlChange> {
        self.journal
            .get()
            .into_iter()
            .flatten()
            .flat_map(Journal::own_changes)
            .collect()
    }

    /// A new journal, which has not yet looked at what others left. Most callers want [`Self::journal`].
    pub fn open_journal(&self) -> Result<Journal, Obstacle> {
        let registers = self.registers()?.clone();
        let mut folder = None;
        if self.simulation.is_none() {
            os::write_obstacle(&self.sysfs).map_or(Ok(()), Err)?;
            let no_journal = |error| {
                Obstacle::without_fix(format!("no register is written without a journal: {error}"))
            };
            folder = Some(os::state_folder().map_err(no_journal)?);
        }
        Ok(Journal::new(
            folder.as_deref(),
            registers,
            self.limits(),
            self.history().clone(),
        )
        .guarded(self.has_guardian))
    }

    /// The way to write registers, or what stands in it.
    pub fn journal(&self) -> Result<&Journal, Obstacle> {
        // What cannot be put back stays on record, and refuses the claims that it touches.
        let open = || {
            self.open_journal()
                .inspect(|journal| drop(journal.recover(Recovery::Abandoned)))
        };
        self.journal
            .get_or_init(open)
            .as_ref()
            .map_err(Clone::clone)
    }

    /// The way to make resctrl groups.
    pub(super) fn group_journal(&self, resctrl: &Resctrl) -> Result<Arc<GroupJournal>> {
        self.group_journal.open(resctrl, self.has_guardian)?;
        Ok(self.group_journal.clone())
    }

    /// The pids of a program.
    pub fn processes_named(&self, program: &str) -> Vec<u32> {
        match self.simulation {
            Some(_) => demo::processes_named(&self.machine, program),
            None => self.sysfs.processes_named(program),
        }
    }

    /// The words that a process was started with, if it still runs and has any.
    pub fn command_line(&self, process: TaskId) -> Option<Vec<String>> {
        if self.simulation.is_some() {
            return None;
        }
        let words = self.sysfs.command_line(process.id);
        // This comes second, so that the words cannot be those of a later process with the pid.
        let stat = self.sysfs.thread_stat(process.id, process.id)?;
        (stat.started == process.started && !words.is_empty()).then_some(words)
    }

    /// The path of the real cgroup with this path or label.
    pub fn cgroup_path(&self, name: &str) -> Option<String> {
        if self.simulation.is_some() {
            return None;
        }
        let hierarchy = Hierarchy::find(&self.sysfs).ok()?;
        let folder = find_cgroup(&self.sysfs, &hierarchy, name).ok()?;
        Some(hierarchy.name(&folder))
    }

    /// Undoes all that this process changed, and refuses later changes. Any thread may call it.
    pub fn restore(&self) -> Result<()> {
        let registers = self.restore_registers();
        let groups = self.group_journal.close();
        registers.and(groups)
    }

    fn restore_registers(&self) -> Result<()> {
        self.kperf()
            .map_or(Ok(()), |client| client.close())
            .map_err(super::kperf::not_restored)?;
        let ending = || Err(Obstacle::without_fix("pmctop is ending"));
        self.journal
            .get_or_init(ending)
            .as_ref()
            .map_or(Ok(()), Journal::close)
    }
}
