//! Which registers, with which values, make a box count a group. Pure: nothing here is read or written.

use pmctop_catalog::family::CpuModel;
use pmctop_catalog::spec::Privilege;
use pmctop_catalog::unit::{CpuidField, Pmu, Register, Registers};
use pmctop_drivers::Obstacle;

use crate::machine::Machine;
use crate::plan::assign::{Assignment, Counter, Setting};
use crate::plan::{CORE, Event, Member, PmuInstance};

/// Intel's fixed counters: four control bits each, and the first counter.
pub(crate) const FIXED_CONTROL: Register = 0x38d;
const FIXED_COUNTERS: Register = 0x309;
/// Intel's top-down register, the fixed counter that it divides up, and its bit in the gate.
pub(crate) const PERF_METRICS: Register = 0x329;
const SLOTS_COUNTER: u8 = 3;
const PERF_METRICS_GATE: u8 = 48;

/// The registers of one box of a unit.
#[derive(Clone, Copy)]
pub(crate) struct BoxRegisters<'a> {
    pub unit: &'a Pmu,
    registers: &'a Registers,
    offset: Register,
    gate: Option<Register>,
    pub width: u8,
    pub fixed_width: u8,
}

/// How the members of one turn are counted in one box.
#[derive(Clone, Debug, Default)]
pub(crate) struct RegisterSetup {
    /// Filters, then selects, in the order to write them.
    pub settings: Vec<Setting>,
    /// The counters that it turns on.
    pub counters: Vec<Counter>,
    pub counter_registers: Vec<CounterRegister>,
    pub members: usize,
    /// Its counters stop when full, so they are zeroed in good time.
    pub saturates: bool,
    /// With top-down members: the slots counter, and each one's member and byte.
    pub topdown: Option<(Register, Vec<(usize, u8)>)>,
}

/// A counter that holds a member's count.
#[derive(Clone, Copy, Debug)]
pub(crate) struct CounterRegister {
    pub member: usize,
    pub register: Register,
    pub width: u8,
}

/// Bits that must stay set while the box counts, and the local enable bits of whoever else may need them.
pub(crate) struct Enable {
    pub setting: Setting,
    pub users: Option<(Register, u64)>,
}

/// Refuses an event that the unit's registers cannot express: no file chooses a bit that the tables do not name.
pub fn check(unit: &Pmu, event: &Event) -> Result<(), Obstacle> {
    let config = match event.config {
        Some(config) if event.is_raw() => config,
        _ => {
            return Err(Obstacle::without_fix(format!(
                "only the kernel knows how to count {event}; use --source perf"
            )));
        }
    };
    let filtered = unit
        .filters_of(&config)
        .fold(0, |bits, filter| bits | filter.bits);
    if config[0] & !unit.valid_bits() != 0 || config[1] & !filtered != 0 || config[2] != 0 {
        return Err(Obstacle::without_fix(format!(
            "{event} sets bits that the registers of `{}` do not have",
            unit.pmu
        )));
    }
    if event.privilege != Privilege::Both && unit.pmu != CORE {
        return Err(Obstacle::without_fix(format!(
            "`{}` cannot tell user from kernel mode",
            unit.pmu
        )));
    }
    Ok(())
}

/// The boxes that CPUID announces, and the counters of each. None, if they lack counters that the unit uses.
pub(crate) fn announced_boxes(unit: &Pmu, machine: &Machine, field: &CpuidField) -> (u32, u32) {
    let [_, ebx, active, _] = machine.identity.leaf(field.leaf);
    let each = (field.bits.extract(ebx.into()) as u32).checked_div(active.count_ones());
    each.filter(|&each| each >= unit.counters.into())
        .map_or((0, 0), |each| (active.count_ones(), each))
}

/// Every register whose value counting may change and must put back.
pub(crate) fn claimable(hardware: &CpuModel, machine: &Machine) -> Vec<Register> {
    let mut all = Vec::new();
    for unit in hardware
        .cores
        .iter()
        .map(|(_, unit)| unit)
        .chain(&hardware.units)
    {
        let numbers = 0..unit.most_boxes();
        for registers in numbers.filter_map(|number| BoxRegisters::of(unit, machine, Some(number)))
        {
            let counters = 0..unit.counters.max(unit.counters_without_smt.unwrap_or(0));
            let filters = unit.filters.iter().flat_map(|filter| &filter.choices);
            all.extend(counters.map(|number| registers.select(number)));
            all.extend(filters.map(|choice| registers.filter_register(choice.register)));
            all.extend(
                registers
                    .setup()
                    .map(|setting| setting.register)
                    .chain(registers.gate),
            );
            all.extend((!unit.fixed.is_empty()).then_some(FIXED_CONTROL));
        }
    }
    all
}

impl<'a> BoxRegisters<'a> {
    pub fn of(unit: &'a Pmu, machine: &Machine, box_number: Option<u32>) -> Option<Self> {
        let registers = unit.registers.as_ref()?;
        let offset = match (&registers.boxes, box_number) {
            (Some(boxes), Some(number)) => match &boxes.cpuid {
                Some(field) => {
                    let (count, counters) = announced_boxes(unit, machine, field);
                    (number < count).then(|| number * counters * registers.select[1])?
                }
                None => *boxes.offsets.get(number as usize)?,
            },
            _ => 0,
        };
        let perfmon = machine
            .identity
            .perfmon()
            .filter(|perfmon| unit.pmu == CORE && perfmon.version > 0);
        let has_gate = perfmon.is_none_or(|perfmon| perfmon.version >= 2)
            && !machine.identity.hides_amd_gate();
        let width = |reported: Option<u8>| {
            reported
                .filter(|&bits| bits > 0)
                .unwrap_or(registers.width)
                .min(63)
        };
        Some(Self {
            unit,
            registers,
            offset,
            gate: if has_gate { registers.gate } else { None },
            width: width(perfmon.map(|perfmon| perfmon.width)),
            fixed_width: width(perfmon.map(|perfmon| perfmon.fixed_width)),
        })
    }

    fn nth(&self, [first, step]: [Register; 2], number: u8) -> Register {
        self.offset + first + step * Register::from(number)
    }

    /// The register that holds a counter's count.
    pub(crate) fn count_register(&self, counter: Counter) -> Register {
        match counter {
            Counter::General(number) => self.nth(self.registers.counter, number),
            Counter::Fixed(number) => FIXED_COUNTERS + Register::from(number),
            Counter::Topdown(_) | Counter::Any => PERF_METRICS,
        }
    }

    pub fn select(&self, number: u8) -> Register {
        self.nth(self.registers.select, number)
    }

    /// The register and bits that say whether someone has a counter turned on.
    pub(crate) fn enable_bits(&self, counter: Counter) -> (Register, u64) {
        match counter {
            Counter::General(_) if self.registers.shared_enable => {
                (self.select(0), 1 << self.registers.enable)
            }
            Counter::General(number) => (self.select(number), 1 << self.registers.enable),
            Counter::Fixed(number) => (FIXED_CONTROL, 0b11 << (4 * number)),
            Counter::Topdown(_) | Counter::Any => self.enable_bits(Counter::Fixed(SLOTS_COUNTER)),
        }
    }

    pub(crate) fn filter_register(&self, register: Register) -> Register {
        self.offset + register
    }

    /// The bits that must hold while the unit counts.
    pub fn setup(&self) -> impl Iterator<Item = Setting> {
        self.registers.setup.iter().map(|setup| Setting {
            register: setup.register + if setup.per_box { self.offset } else { 0 },
            mask: setup.mask,
            value: setup.value,
        })
    }

    pub fn program(
        &self,
        members: &[&Member],
        assignments: &[Assignment],
        instance: &PmuInstance,
    ) -> RegisterSetup {
        let mut program = RegisterSetup {
            members: members.len(),
            saturates: self.registers.saturates,
            ..RegisterSetup::default()
        };
        let mut selects = Vec::new();
        let mut topdown = Vec::new();
        for (member, slot) in assignments.iter().enumerate() {
            if !members[member].counts_at(instance) {
                continue;
            }
            let (user, kernel) = match members[member].event.privilege {
                _ if self.unit.pmu != CORE => (0, 0),
                Privilege::Both => (1, 1),
                Privilege::User => (1, 0),
                Privilege::Kernel => (0, 1),
            };
            let filters = slot.filters.iter().map(|filter| Setting {
                register: self.filter_register(filter.register),
                ..*filter
            });
            program.settings.extend(filters);
            program.counters.push(slot.counter);
            let counter_register = |width| CounterRegister {
                member,
                register: self.count_register(slot.counter),
                width,
            };
            match slot.counter {
                Counter::General(number) => {
                    if let Some(partner) = self.unit.partner(&slot.config) {
                        selects.push((number + 1, partner));
                        program.counters.push(Counter::General(number + 1));
                    }
                    let config = if self.registers.clock {
                        0
                    } else {
                        self.unit.with_defaults(slot.config[0])
                    };
                    selects.push((number, config | user << 16 | kernel << 17));
                    program.counter_registers.push(counter_register(self.width));
                }
                Counter::Fixed(number) => {
                    let mode = kernel
                        | user << 1
                        | u64::from(self.unit.counts_whole_core(&slot.config)) << 2;
                    program.settings.push(Setting {
                        register: FIXED_CONTROL,
                        mask: 0xf << (4 * number),
                        value: mode << (4 * number),
                    });
                    program
                        .counter_registers
                        .push(counter_register(self.fixed_width));
                }
                Counter::Topdown(byte) => topdown.push((member, byte)),
                Counter::Any => {}
            }
        }
        if self.registers.shared_enable && selects.iter().all(|&(number, _)| number != 0) {
            selects.push((0, 0));
        }
        // A partner goes on before its event, and the counter that starts all goes on last.
        selects.sort_by_key(|&(number, _)| std::cmp::Reverse(number));
        for (number, config) in selects {
            let has_enable = number == 0 || !self.registers.shared_enable;
            program.settings.push(Setting {
                register: self.select(number),
                mask: u64::MAX,
                value: config | u64::from(has_enable) << self.registers.enable,
            });
        }
        if !topdown.is_empty() {
            program.topdown = Some((self.count_register(Counter::Fixed(SLOTS_COUNTER)), topdown));
        }
        program
    }

    /// What must be on for any of these programs to count.
    pub(crate) fn enables(&self, programs: &[RegisterSetup]) -> Vec<Enable> {
        let mut enables: Vec<_> = self
            .setup()
            .map(|setting| Enable {
                setting,
                users: None,
            })
            .collect();
        let Some(register) = self.gate else {
            return enables;
        };
        for &counter in programs.iter().flat_map(|program| &program.counters) {
            let mask = 1
                << match counter {
                    Counter::General(number) => number,
                    Counter::Fixed(number) => 32 + number,
                    Counter::Topdown(_) | Counter::Any => PERF_METRICS_GATE,
                };
            let setting = Setting {
                register,
                mask,
                value: mask,
            };
            if enables.iter().all(|enable| enable.setting != setting) {
                enables.push(Enable {
                    setting,
                    users: Some(self.enable_bits(counter)),
                });
            }
        }
        enables
    }
}
