//! Runs workloads with known answers through the same plan, source and formulas as the monitor.
//!
//! `checks` lists each `workload` with its *claims*: what a metric must be while it runs. A [`Bench`] counts
//! one `run` for each claim. `prefetchers` tests the controls instead, by time alone.

pub mod checks;
pub mod prefetchers;
mod run;
mod workload;

use std::io::{IsTerminal, Write};
use std::sync::Arc;

use anyhow::Result;
use checks::{Check, Claim, Reach};
use pmctop_catalog::definitions::ValueUnit;
use pmctop_core::derive::{Deriver, Frame, Grouping, Level};
use pmctop_core::machine::{Cpu, CpuId};
use pmctop_core::plan::{Plan, Request, Selection, Target};
use pmctop_core::sample::Missing;
use pmctop_core::source::{Live, Source};
use pmctop_drivers::os;
use pmctop_drivers::workloads::Caches;
use run::{Expected, Run};
use workload::Step;

use crate::session::Session;

/// How one claim fared.
pub enum Outcome {
    Measured(Measured),
    NotAvailable(String),
}

pub struct Measured {
    pub expected: Expected,
    pub value: Result<f64, Missing>,
    pub measure: ValueUnit,
    pub formula: String,
    pub reach: Reach,
    pub source: String,
    /// Other work had a good part of a CPU that was counted as a whole.
    pub was_disturbed: bool,
}

impl Measured {
    pub fn passes(&self) -> bool {
        self.value
            .is_ok_and(|value| (self.expected.least..=self.expected.most).contains(&value))
    }
}

/// One CPU, and the means to count on it. It lives on a thread that is pinned there.
pub struct Bench<'a> {
    cpu: &'a Cpu,
    source: Live,
    caches: Caches,
    /// The size of a cache line, in bytes.
    line: usize,
}

impl<'a> Bench<'a> {
    /// Runs `work` on the last of `cpus` that we may run on, as the first tends to get the interrupts.
    pub fn on_one_of<T: Send>(
        session: &'a Session,
        cpus: &[&'a Cpu],
        mut work: impl FnMut(&mut Bench) -> Result<T> + Send,
    ) -> Option<Result<T>> {
        let mut on = |cpu: &'a Cpu| {
            let caches = Caches::of(&session.host.sysfs, cpu.id);
            let line = session.host.machine.cache_line.unwrap_or(64) as usize;
            let mut bench = Bench {
                cpu,
                source: session.source(),
                caches,
                line,
            };
            let outcome = work(&mut bench);
            bench.source.stop()?;
            outcome
        };
        cpus.iter()
            .rev()
            .find_map(|&cpu| match os::run_on(cpu.id, || on(cpu)) {
                // A system that cannot pin a thread adds up its counts wherever it runs.
                Err(error) if error.kind() == std::io::ErrorKind::Unsupported => Some(on(cpu)),
                outcome => outcome.ok(),
            })
    }

    pub fn cpu(&self) -> &Cpu {
        self.cpu
    }

    /// One outcome for each of the check's claims.
    pub fn check(&mut self, check: &Check) -> Result<Vec<Outcome>> {
        // Preparing can take a second, so it waits for a claim that can be counted.
        let mut step = None;
        check
            .claims
            .iter()
            .map(|claim| self.test(check, claim, &mut step))
            .collect()
    }

    /// Tries the thread, then its CPU, then the machine. The less is counted, the less else adds to the counts.
    fn test(
        &mut self,
        check: &Check,
        claim: &Claim,
        step: &mut Option<Result<Step, String>>,
    ) -> Result<Outcome> {
        let mut why_not = String::new();
        for reach in [Reach::Thread, Reach::Cpu, Reach::Machine] {
            if reach < claim.reach {
                continue;
            }
            let plan = match self.source.start(&request(claim, reach, self.cpu.id)) {
                Ok(plan) => plan,
                Err(pmctop::Error::Unavailable(obstacle)) => {
                    let prefix = format!("cannot count {}: ", claim.name);
                    why_not = obstacle.to_string().trim_start_matches(&prefix).to_owned();
                    continue;
                }
                Err(pmctop::Error::Usage(_)) => {
                    why_not = "this CPU does not have it".to_owned();
                    continue;
                }
                Err(error) => return Err(error.into()),
            };
            let step =
                match step.get_or_insert_with(|| check.workload.prepare(&self.caches, self.line)) {
                    Ok(step) => step,
                    Err(why) => return Ok(Outcome::NotAvailable(why.clone())),
                };
            let first = self.measure(claim, reach, &plan, step)?;
            match first.value {
                Err(
                    missing @ (Missing::NotOnThisType
                    | Missing::MixedTypes
                    | Missing::PartOfDomain
                    | Missing::Unavailable
                    | Missing::Elsewhere),
                ) => why_not = missing.reason().to_owned(),
                Err(missing @ Missing::Filtered) => {
                    return Ok(Outcome::NotAvailable(missing.reason().to_owned()));
                }
                _ if first.passes() => return Ok(Outcome::Measured(first)),
                // A failure is tried once more: a disturbance will be over, and a wrong counter still wrong.
                _ => {
                    return self
                        .measure(claim, reach, &plan, step)
                        .map(Outcome::Measured);
                }
            }
        }
        Ok(Outcome::NotAvailable(why_not))
    }

    /// Runs the workload once, under the plan that the source is counting.
    fn measure(
        &mut self,
        claim: &Claim,
        reach: Reach,
        plan: &Arc<Plan>,
        step: &mut Step,
    ) -> Result<Measured> {
        let run = Run::counted(&mut self.source, plan, step)?;
        let mut deriver = Deriver::new(Grouping::Everywhere);
        let cpu = (claim.reach != Reach::Machine).then_some(self.cpu.id);
        let value = match deriver.derive(&run.before, &run.after) {
            Some(frame) => value_for(frame, cpu),
            None => Err(Missing::Interrupted),
        };
        Ok(Measured {
            expected: run.expected(claim, reach),
            value,
            measure: plan.columns[0].measure,
            formula: plan.columns[0].formula.clone(),
            reach,
            source: plan.source.clone(),
            was_disturbed: reach != Reach::Thread
                && claim.reach != Reach::Cpu
                && run.was_interrupted(),
        })
    }
}

/// Each claim is counted by itself, so that none waits for a turn on the counters.
fn request(claim: &Claim, reach: Reach, cpu: CpuId) -> Request {
    let mut selection = Selection::default();
    if claim.is_event() {
        selection.events.push(claim.name.to_owned());
    } else {
        selection.metrics.push(claim.name.to_owned());
    }
    let target = match reach {
        Reach::Thread => Target::Thread {
            id: 0,
            with_children: false,
            from_exec: false,
        },
        Reach::Cpu => Target::Cpus([cpu.0].into_iter().collect()),
        Reach::Machine => Target::Machine,
    };
    Request {
        selection,
        target,
        profile: None,
    }
}

/// The first column in the finest row that has it and holds `cpu`; with none, in the machine's row.
fn value_for(frame: &Frame, cpu: Option<CpuId>) -> Result<f64, Missing> {
    for (index, row) in frame.layout.rows.iter().enumerate().rev() {
        let holds_cpu = row.level != Level::Box && cpu.is_some_and(|cpu| row.cpus.contains(&cpu));
        let value = frame.cells(index)[0].value;
        if (holds_cpu || row.level == Level::Machine) && value != Err(Missing::Elsewhere) {
            return value;
        }
    }
    Err(Missing::Elsewhere)
}

/// Draws a bar on a terminal; with no name, takes it away.
pub fn show_progress(share: f64, name: Option<&str>) {
    const WIDTH: usize = 30;
    let bar = name.map(|name| {
        format!(
            "[{:WIDTH$}] {name}",
            "#".repeat((share * WIDTH as f64) as usize)
        )
    });
    if std::io::stderr().is_terminal() {
        let _ = write!(std::io::stderr(), "\r{:60}\r", bar.unwrap_or_default());
    }
}
