//! `pmctop info`

use std::process::ExitCode;

use anyhow::Result;
use pmctop::machine::Scope;
use pmctop::output::Format;
use pmctop::plan::{Free, Plan, Request, Selection};
use pmctop_catalog::numbers::NumberList;
use serde_json::{Value, json};

use crate::listing::Listing;
use crate::options::{OutputOptions, SourceOptions};
use crate::session::Session;
use crate::sink::Sink;

/// Show the CPU, its topology and counters, and what is unavailable and why
#[derive(clap::Args)]
#[command(after_help = "Examples:
  pmctop info
  sudo pmctop info --source msr --format json")]
pub struct Info {
    #[command(flatten)]
    output: OutputOptions,
    #[command(flatten)]
    source: SourceOptions,
}

type Facts = Vec<(&'static str, Value)>;

impl Info {
    pub fn run(self) -> Result<ExitCode> {
        let session = Session::open(&self.source)?;
        let facts = [machine(&session), counters(&session), availability(&session)].concat();
        if self.output.format == Format::Json {
            let object: serde_json::Map<_, _> =
                facts.into_iter().map(|(key, value)| (key.to_owned(), value)).collect();
            let line = format!("{}\n", Value::Object(object));
            return Sink::open(self.output.output.as_deref())?
                .write(line.as_bytes())
                .map(|_| ExitCode::SUCCESS);
        }
        let lines = |(key, value): (&'static str, Value)| {
            let items = if let Value::Array(items) = value { items } else { vec![value] };
            items.into_iter().map(move |item| vec![json!(key), item])
        };
        const KEYS: &[&str] = &["item", "value"];
        Listing { keys: KEYS, in_table: KEYS, records: facts.into_iter().flat_map(lines).collect() }
            .print(&self.output)
    }
}

fn machine(session: &Session) -> Facts {
    let machine = &session.host.machine;
    let identity = &machine.identity;
    let nodes: std::collections::HashSet<_> = machine.cpus.iter().map(|cpu| cpu.node).collect();
    vec![
        ("cpu", json!(identity.brand)),
        ("vendor", json!(identity.vendor)),
        (
            "cpuid",
            json!(format!(
                "family {:#x}, model {:#x}, stepping {}",
                identity.family, identity.model, identity.stepping
            )),
        ),
        ("family", json!(session.catalog.hardware.name)),
        ("variant", json!(session.catalog.hardware.models.variant.as_slice())),
        ("hypervisor", json!(identity.hypervisor)),
        ("simulated", json!(machine.simulated)),
        ("sockets", json!(machine.count(Scope::Socket))),
        ("nodes", json!(nodes.len())),
        ("l3_domains", json!(if machine.has_l3() { machine.count(Scope::L3) } else { 0 })),
        ("cores", json!(machine.count(Scope::Core))),
        ("cpus", json!(machine.cpus.len())),
    ]
}

fn counters(session: &Session) -> Facts {
    let (machine, hardware) = (&session.host.machine, &session.catalog.hardware);
    let counters = |unit| match Free::all(unit, machine) {
        Free { general: 0, .. } => String::new(),
        Free { general, fixed: 0, .. } => format!(", {} counters", general.count_ones()),
        Free { general, fixed, .. } => {
            format!(", {} general and {} fixed counters", general.count_ones(), fixed.count_ones())
        }
    };
    let core_type = |(index, core_type): (usize, &pmctop::machine::CoreType)| {
        let cpus: NumberList =
            machine.cpus.iter().filter(|cpu| cpu.core_type == index).map(|cpu| cpu.id.0).collect();
        format!(
            "{}: CPUs {cpus}{}",
            core_type.name,
            hardware.core(&core_type.name).map(|(_, unit)| counters(unit)).unwrap_or_default()
        )
    };
    let unit = |unit| {
        format!(
            "{}: per {}{}",
            pmctop_catalog::unit::Unit::kernel_name(unit),
            json!(unit.scope).as_str().unwrap_or_default(),
            counters(unit)
        )
    };
    // CPUID 0x80000001 ECX bit 10.
    let has_ibs = machine.identity.vendor == pmctop_catalog::family::Vendor::Amd
        && machine.identity.leaf(0x8000_0001)[2] >> 10 & 1 == 1;
    vec![
        ("core_types", machine.core_types.iter().enumerate().map(core_type).collect()),
        ("units", hardware.units.iter().map(unit).collect()),
        ("ibs", json!(has_ibs)),
    ]
}

/// Tries every view, and gathers each cause once.
fn availability(session: &Session) -> Facts {
    let (mut source, mut name) = (session.source(), None);
    let (mut working, mut obstacles) = (Vec::new(), Vec::new());
    for view in session.definitions().offered_views() {
        let found =
            match source.preview(&Request { selection: Selection::view(&view.name), ..Request::default() }) {
                Ok(Plan { source, columns, .. }) => {
                    name = Some(source);
                    working.push(view.name);
                    columns
                        .into_iter()
                        .filter_map(|column| column.unavailable)
                        .map(|obstacle| obstacle.to_string())
                        .collect()
                }
                Err(error) => vec![error.to_string()],
            };
        for obstacle in found {
            if !obstacles.contains(&obstacle) {
                obstacles.push(obstacle);
            }
        }
    }
    obstacles.extend(pmctop::source::unknown_cpu_note(&session.host.machine, &session.catalog));
    vec![("source", json!(name)), ("views", json!(working.join(" "))), ("unavailable", json!(obstacles))]
}
