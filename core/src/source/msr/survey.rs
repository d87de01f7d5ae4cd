//! Looks at a unit's registers before anything is written: how many boxes there are, and who holds what.

use std::io::ErrorKind;
use std::sync::Arc;

use pmctop_catalog::numbers::NumberList;
use pmctop_catalog::unit::{Pmu, Register, SharedBy};
use pmctop_drivers::Obstacle;

use super::layout::{BoxRegisters, Enable, RegisterSetup, announced_boxes};
use super::vacancy::{ForeignCounter, Vacancies, Vacancy};
use crate::journal::{Claim, Journal, Purpose};
use crate::machine::{Cpu, CpuId};
use crate::plan::assign::Counter;
use crate::plan::{BackendId, CORE, CounterPool, FreeCounters, PmuInstance};
use crate::source::backend::Context;

/// The unit's counters, and those that are free in each box. Those that someone else has enabled are left alone.
pub fn pool(
    context: &Context,
    unit: &Pmu,
    core_type: Option<usize>,
) -> Result<(CounterPool, Arc<Vacancies>), Obstacle> {
    let journal = context.host.journal()?;
    let machine = context.machine;
    let has_perfmon = machine
        .identity
        .perfmon()
        .is_some_and(|perfmon| perfmon.version > 0);
    if unit.pmu == CORE && !unit.fixed.is_empty() && !has_perfmon && !machine.simulated {
        return Err(no_registers(context, unit));
    }
    let mut instances = Vec::new();
    for instance in context.instances(core_type, unit.scope) {
        let cpu = instance.cpu.and_then(|id| machine.cpu(id));
        match cpu.and_then(|cpu| box_count(context, journal, unit, cpu)) {
            Some(boxes) => instances.extend((0..boxes).map(|number| PmuInstance {
                box_number: Some(number),
                ..instance
            })),
            None => instances.push(instance),
        }
    }
    if instances.is_empty() && core_type.is_none() {
        return Err(no_registers(context, unit));
    }
    let mut pool = CounterPool::new(
        BackendId::MsrCounters,
        unit.clone(),
        machine,
        core_type,
        instances,
    );
    let mut vacancies = Vacancies {
        unit: unit.clone(),
        boxes: Vec::new(),
    };
    let mut selects = Vec::new();
    for instance in &pool.instances {
        let mut vacancy = Vacancy {
            free: pool.free.clone(),
            foreign: Vec::new(),
        };
        if let Some((cpu, registers)) = reach_box(context, unit, instance) {
            for counter in counters_in(&pool.free) {
                let (register, enable) = registers.enable_bits(counter);
                selects.push(claim(
                    reach(context, cpu, unit.scope),
                    register,
                    enable,
                    Vec::new(),
                ));
                match journal.read(cpu.id, register) {
                    Ok(value) if value & enable == 0 => {}
                    Ok(value) => {
                        leave_alone(&mut vacancy.free, unit, counter, value);
                        vacancy.foreign.push(ForeignCounter {
                            cpu: cpu.id,
                            register,
                            enable,
                        });
                    }
                    // The CPU has just gone offline.
                    Err(error) if error.kind() == ErrorKind::NotFound => {}
                    Err(_) if counter == Counter::General(0) => {
                        return Err(no_registers(context, unit));
                    }
                    Err(_) => leave_alone(&mut vacancy.free, unit, counter, 0),
                }
            }
        }
        vacancies.boxes.push(vacancy);
    }
    journal.check_unheld(&selects)?;
    let vacancies = Arc::new(vacancies);
    if let Some(free) = vacancies.anywhere() {
        pool.free = free;
    }
    pool.arbiter = Some(vacancies.clone());
    Ok((pool, vacancies))
}

fn no_registers(context: &Context, unit: &Pmu) -> Obstacle {
    match (context.machine.identity.hypervisor, unit.pmu == CORE) {
        (true, true) => Obstacle::new(
            "this virtual machine has no PMU",
            "have its host pass one through",
        ),
        (true, false) => Obstacle::without_fix(format!(
            "this virtual machine has no registers for `{}`",
            unit.pmu
        )),
        (false, _) => {
            Obstacle::without_fix(format!("this CPU has no registers for `{}`", unit.pmu))
        }
    }
}

/// The CPU that reads an instance, and the instance's registers; `None` if that CPU is offline.
pub(crate) fn reach_box<'a>(
    context: &Context<'a>,
    unit: &'a Pmu,
    instance: &PmuInstance,
) -> Option<(&'a Cpu, BoxRegisters<'a>)> {
    let cpu = context
        .machine
        .cpu(instance.cpu?)
        .filter(|cpu| cpu.online)?;
    Some((
        cpu,
        BoxRegisters::of(unit, context.machine, instance.box_number)?,
    ))
}

fn counters_in(free: &FreeCounters) -> impl Iterator<Item = Counter> {
    let general = (0..32).filter(|number| free.general >> number & 1 == 1);
    let fixed = (0..16).filter(|number| free.fixed >> number & 1 == 1);
    general
        .map(Counter::General)
        .chain(fixed.map(Counter::Fixed))
}

/// Takes a counter out of the free ones, with the filters that its event may rely on.
fn leave_alone(free: &mut FreeCounters, unit: &Pmu, counter: Counter, select: u64) {
    match counter {
        Counter::General(number) => {
            free.general &= !(1 << number);
            let theirs = [select & unit.valid_bits(), 0, 0];
            for filter in unit.filters_of(&theirs) {
                free.busy_filters
                    .extend(filter.choices.iter().map(|choice| choice.register));
            }
        }
        Counter::Fixed(number) => free.fixed &= !(1 << number),
        Counter::Topdown(_) | Counter::Any => {}
    }
}

/// The boxes in the instance that `cpu` reaches; `None` for a unit that is one box.
fn box_count(context: &Context, journal: &Journal, unit: &Pmu, cpu: &Cpu) -> Option<u32> {
    let boxes = unit.boxes()?;
    let machine = context.machine;
    let count = match (&boxes.count, &boxes.cpuid) {
        (Some(field), _) => journal.read(cpu.id, field.register).map_or(0, |value| {
            field.bits.extract(value).saturating_sub(field.minus)
        }),
        (None, Some(field)) => announced_boxes(unit, machine, field).0.into(),
        (None, None) => machine
            .sharing(cpu, unit.scope)
            .filter(|cpu| cpu.id == cpu.first_thread)
            .count() as u64,
    };
    Some(count.min(boxes.most().into()) as u32)
}

/// The CPUs that reach the same instance as `cpu`, that one first.
fn reach(context: &Context, cpu: &Cpu, scope: SharedBy) -> NumberList {
    let others = context
        .machine
        .sharing(cpu, scope)
        .map(|other| other.id)
        .filter(|&other| other != cpu.id);
    [cpu.id]
        .into_iter()
        .chain(others)
        .map(|CpuId(id)| id)
        .collect()
}

fn claim(cpus: NumberList, register: Register, mask: u64, ours: Vec<u64>) -> Claim {
    Claim {
        purpose: Purpose::Counting,
        cpus,
        register,
        mask,
        ours,
        unless: Vec::new(),
    }
}

/// What the journal must hold before these programs run on a box.
pub fn claims(
    context: &Context,
    registers: &BoxRegisters,
    cpu: &Cpu,
    enables: &[Enable],
    programs: &[RegisterSetup],
) -> Vec<Claim> {
    let cpus = reach(context, cpu, registers.unit.scope);
    let mut claims: Vec<Claim> = Vec::new();
    for Enable { setting, users } in enables {
        let unless = users.map_or_else(
            || users_of_setup(context, setting.register),
            |users| vec![users],
        );
        claims.push(Claim {
            unless,
            ..claim(
                cpus.clone(),
                setting.register,
                setting.mask,
                vec![setting.value],
            )
        });
    }
    for setting in programs.iter().flat_map(|program| &program.settings) {
        match claims
            .iter_mut()
            .find(|claim| (claim.register, claim.mask) == (setting.register, setting.mask))
        {
            Some(claim) => claim.ours.push(setting.value),
            // A group whose turn it is not leaves its bits clear.
            None => claims.push(claim(
                cpus.clone(),
                setting.register,
                setting.mask,
                vec![0, setting.value],
            )),
        }
    }
    claims
}

/// The enable bits of every counter that needs a setup register.
fn users_of_setup(context: &Context, register: Register) -> Vec<(Register, u64)> {
    let mut users = Vec::new();
    for unit in &context.hardware.units {
        let all = (0..unit.most_boxes())
            .filter_map(|number| BoxRegisters::of(unit, context.machine, Some(number)));
        for registers in all.filter(|registers| {
            registers
                .setup()
                .any(|setting| setting.register == register)
        }) {
            users.extend(
                (0..unit.counters).map(|number| registers.enable_bits(Counter::General(number))),
            );
        }
    }
    users
}
