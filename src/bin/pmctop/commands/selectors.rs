//! `pmctop info --selectors`: what each core counter is set to count, whoever has set it.

use anyhow::{Context, Result};
use itertools::Itertools;
use pmctop::Error;
use pmctop_catalog::unit::Pmu;
use pmctop_core::plan::FreeCounters;
use pmctop_drivers::Obstacle;
use serde_json::json;

use crate::listing::Listing;
use crate::session::Session;

const KEYS: &[&str] = &["cpu", "counter", "register", "value", "enabled", "event"];

/// The fields of a select register that are set, as `-e` takes them.
fn spec_of(unit: &Pmu, select: u64) -> String {
    let fields = unit.format.iter().filter_map(|(name, field)| {
        let value = field.get(&[select, 0, 0]);
        (value != 0).then(|| format!("{name}={value:#x}"))
    });
    let fields = { fields }.join(",");
    if fields.is_empty() {
        return fields;
    }
    format!("cpu/{fields}/")
}

/// It only reads, so it disturbs nobody's counting.
pub fn listing(session: &Session) -> Result<Listing> {
    let machine = &session.host.machine;
    let mut records = Vec::new();
    for cpu in machine.online() {
        let core_type = &machine.core_types[cpu.core_type].name;
        let core = session.catalog.hardware.core(core_type);
        let Some((unit, layout)) =
            core.and_then(|(_, unit)| Some((unit, unit.registers.as_ref()?)))
        else {
            let why = Obstacle::without_fix("only the kernel knows this CPU's select registers");
            return Err(Error::Unavailable(why).into());
        };
        let registers = session.host.registers().map_err(Error::Unavailable)?;
        let [first, step] = layout.select;
        for counter in 0..FreeCounters::all(unit, machine).general.count_ones() {
            let register = first + step * counter;
            let value = registers
                .read(cpu.id, register)
                .with_context(|| format!("cannot read register {register:#x} of CPU {}", cpu.id))?;
            records.push(vec![
                json!(cpu.id.0),
                json!(counter),
                json!(format!("{register:#x}")),
                json!(format!("{value:#x}")),
                json!(value >> layout.enable & 1 == 1),
                json!(spec_of(unit, value)),
            ]);
        }
    }
    Ok(Listing {
        keys: KEYS,
        in_table: KEYS,
        records,
    })
}
