//! `--demo`: a simulated machine under the real MSR source.
//!
//! `scene` says what each CPU is doing, and `rates` turns that into a running total for any event.
//! `registers` shows those totals as counters, `controls` adds the switches, and `backend` gives the events
//! that have no registers. `machine` makes up the topology.
//!
//! `placement` puts the threads of some `programs` on the CPUs, and `subjects` finds those of a target.
//! `backend` gives each thread its share of its CPU's counts, and `profiler` gives each line its share of those.

mod backend;
mod controls;
mod machine;
mod placement;
mod profiler;
mod programs;
mod rates;
mod registers;
mod scene;
mod subjects;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub(super) use backend::Simulated;
use indexmap::IndexMap;
use pmctop_catalog::family::CpuModel;
use rates::Rates;
pub use scene::{Activity, Scene};
pub(super) use subjects::{NO_REAL_PROGRAMS, processes_named};

use super::{BusyProcess, Clock};
use crate::Result;
use crate::catalog::Catalog;
use crate::machine::Machine;

/// The most CPUs that can be simulated.
pub const MAX_CPUS: u32 = 4096;

/// A simulated machine. It is a `RegisterFile`, as a real one's MSRs are.
pub struct Simulation {
    pub machine: Arc<Machine>,
    pub clock: Clock,
    pub(super) hardware: CpuModel,
    map: registers::Map,
    state: Mutex<State>,
}

struct State {
    rates: Rates,
    registers: registers::Values,
    switches: controls::Switches,
}

impl Simulation {
    /// Simulates the catalog's family, with its usual number of CPUs unless `cpus` gives one.
    pub fn new(catalog: &Catalog, cpus: Option<u32>, scene: Scene, clock: Clock) -> Result<Self> {
        let machine = Arc::new(machine::simulate(&catalog.hardware, cpus)?);
        Ok(Self {
            map: registers::Map::new(&catalog.hardware, &machine),
            state: Mutex::new(State {
                rates: Rates::new(catalog, &machine, scene),
                registers: Default::default(),
                switches: controls::Switches::new(&machine),
            }),
            hardware: catalog.hardware.clone(),
            machine,
            clock,
        })
    }

    /// How busy each program is just now.
    pub(super) fn busy_processes(&self) -> Vec<BusyProcess> {
        let mut processes = IndexMap::new();
        let state = self.state();
        for thread in placement::threads(&self.machine) {
            let id = thread.program.pid;
            let process = processes.entry(id).or_insert_with(|| BusyProcess {
                id,
                name: thread.program.name.to_owned(),
                cpus: 0.0,
            });
            process.cpus += thread.share * state.rates.activity(thread.cpu, self.clock.now()).load;
        }
        processes.into_values().collect()
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
