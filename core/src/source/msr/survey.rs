//! Looks at a unit's registers before anything is written: how many boxes there are, and who holds what.

use pmctop_catalog::numbers::NumberList;
use pmctop_catalog::unit::{Pmu, Register, SharedBy};
use pmctop_drivers::Obstacle;

use super::layout::{BoxRegisters, Enable, RegisterSetup, announced_boxes};
use crate::journal::{Claim, Journal, Purpose};
use crate::machine::{Cpu, CpuId};
use crate::plan::assign::Counter;
use crate::plan::{BackendId, CORE, CounterPool, PmuInstance};
use crate::source::backend::Context;

/// The unit's counters that are free at every site. Those that someone else has enabled are left alone.
pub fn pool(
    context: &Context,
    unit: &Pmu,
    core_type: Option<usize>,
) -> Result<CounterPool, Obstacle> {
    let (journal, machine) = (context.host.journal()?, context.machine);
    let absent = || match (machine.identity.hypervisor, &*unit.pmu) {
        (true, CORE) => Obstacle::new(
            "this virtual machine has no PMU",
            "have its host pass one through",
        ),
        _ => Obstacle::without_fix(format!("this CPU has no registers for `{}`", unit.pmu)),
    };
    if unit.pmu == CORE
        && !unit.fixed.is_empty()
        && machine
            .identity
            .perfmon()
            .is_none_or(|perfmon| perfmon.version == 0)
        && !machine.simulated
    {
        return Err(absent());
    }
    let mut instances = Vec::new();
    for instance in context.instances(core_type, unit.scope) {
        match instance
            .cpu
            .and_then(|id| machine.cpu(id))
            .and_then(|cpu| box_count(context, journal, unit, cpu))
        {
            Some(boxes) => instances.extend((0..boxes).map(|number| PmuInstance {
                box_number: Some(number),
                ..instance
            })),
            None => instances.push(instance),
        }
    }
    let mut pool = CounterPool::new(
        BackendId::MsrCounters,
        unit.clone(),
        machine,
        core_type,
        instances,
    );
    let (all, mut selects) = (pool.free.clone(), Vec::new());
    for instance in &pool.instances {
        let cpu = instance
            .cpu
            .and_then(|id| machine.cpu(id))
            .filter(|cpu| cpu.online);
        let Some((cpu, registers)) = cpu.zip(BoxRegisters::of(unit, machine, instance.box_number))
        else {
            continue;
        };
        let general = (0..32)
            .filter(|n| all.general >> n & 1 == 1)
            .map(Counter::General);
        for counter in general.chain(
            (0..16)
                .filter(|n| all.fixed >> n & 1 == 1)
                .map(Counter::Fixed),
        ) {
            let (register, enable) = registers.enable_bits(counter);
            selects.push(claim(
                reach(context, cpu, unit.scope),
                register,
                enable,
                Vec::new(),
            ));
            let value = journal.read(cpu.id, register);
            let is_free = match &value {
                Ok(value) => value & enable == 0,
                Err(error) => error.kind() == std::io::ErrorKind::NotFound,
            };
            match counter {
                _ if is_free => {}
                Counter::General(0) if value.is_err() => return Err(absent()),
                Counter::General(number) => {
                    pool.free.general &= !(1 << number);
                    let theirs = [value.unwrap_or(0) & unit.valid_bits(), 0, 0];
                    pool.free.busy_filters.extend(
                        unit.filters_of(&theirs)
                            .flat_map(|filter| &filter.choices)
                            .map(|choice| choice.register),
                    );
                }
                Counter::Fixed(number) => pool.free.fixed &= !(1 << number),
                Counter::Topdown(_) | Counter::Any => {}
            }
        }
    }
    journal.check_unheld(&selects)?;
    if pool.instances.is_empty() && core_type.is_none() {
        Err(absent())
    } else {
        Ok(pool)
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
