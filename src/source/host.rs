//! The machine that a live source counts on, real or simulated, and the ways into it.

use std::sync::{Arc, OnceLock};

use pmctop_drivers::kernel_units::KernelUnits;
use pmctop_drivers::kperf::{Client, Kperf};
use pmctop_drivers::perf::Perf;
use pmctop_drivers::registers::RegisterFile;
use pmctop_drivers::sysfs::Sysfs;
use pmctop_drivers::{Obstacle, os};

use super::Clock;
use super::demo::Simulation;
use crate::Result;
use crate::journal::Journal;
use crate::machine::{CpuId, Machine};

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
}

impl Host {
    /// The machine that we run on.
    pub fn detect() -> Result<Self> {
        let sysfs = Sysfs::default();
        Ok(Self::new(Machine::detect(&sysfs)?, sysfs, os::perf(), Clock::real()).with_kperf(os::kperf()))
    }

    pub fn new(machine: Machine, sysfs: Sysfs, perf: Option<Arc<dyn Perf>>, clock: Clock) -> Self {
        Self {
            machine: Arc::new(machine),
            kernel: perf.as_ref().map(|_| KernelUnits::read(&sysfs)),
            sysfs,
            perf,
            kperf: None,
            clock,
            simulation: None,
            registers: OnceLock::new(),
            journal: OnceLock::new(),
        }
    }

    pub fn with_kperf(self, kperf: Option<Result<Arc<Kperf>, Obstacle>>) -> Self {
        Self { kperf: kperf.map(|loaded| loaded.map(|kperf| Arc::new(Client::new(kperf)))), ..self }
    }

    pub(super) fn kperf(&self) -> Result<&Arc<Client>, Obstacle> {
        let loaded =
            self.kperf.as_ref().ok_or_else(|| Obstacle::new("only macOS has kperf", "leave out --source"))?;
        loaded.as_ref().map_err(Clone::clone)
    }

    /// A machine whose registers are a simulation's, with its journal in memory.
    pub fn simulated(simulation: Simulation) -> Self {
        let simulation = Arc::new(simulation);
        let host = Self::new((*simulation.machine).clone(), Sysfs::default(), None, simulation.clock.clone());
        Self {
            registers: OnceLock::from(Ok(simulation.clone() as Arc<dyn RegisterFile>)),
            journal: OnceLock::from(Ok(Journal::in_memory(simulation.clone()))),
            simulation: Some(simulation),
            ..host
        }
    }

    /// The registers, for reading.
    pub fn registers(&self) -> Result<&Arc<dyn RegisterFile>, Obstacle> {
        let first = || self.machine.online().next().map_or(CpuId(0), |cpu| cpu.id);
        self.registers.get_or_init(|| os::registers(&self.sysfs, first())).as_ref().map_err(Clone::clone)
    }

    /// The way to write registers, or what stands in it.
    pub fn journal(&self) -> Result<&Journal, Obstacle> {
        let open = || {
            let registers = self.registers()?.clone();
            os::write_obstacle(&self.sysfs).map_or(Ok(()), Err)?;
            let no_journal =
                |error| Obstacle::without_fix(format!("no register is written without a journal: {error}"));
            Journal::open(&os::state_folder().map_err(no_journal)?, registers)
                .map_err(|error| Obstacle::without_fix(error.to_string()))
        };
        self.journal.get_or_init(open).as_ref().map_err(Clone::clone)
    }

    /// Puts back every register that this process changed, and refuses later writes. Any thread may call it.
    pub fn restore(&self) -> Result<()> {
        self.kperf().map_or(Ok(()), |client| client.close()).map_err(super::kperf::not_restored)?;
        let ending = || Err(Obstacle::without_fix("pmctop is ending"));
        self.journal.get_or_init(ending).as_ref().map_or(Ok(()), Journal::close)
    }
}
