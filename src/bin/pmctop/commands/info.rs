//! `pmctop info`

use std::process::ExitCode;

use anyhow::Result;
use itertools::Itertools;
use pmctop_catalog::numbers::NumberList;
use pmctop_catalog::unit::Pmu;
use pmctop_core::machine::{Machine, SharedBy};
use pmctop_core::output::Format;
use pmctop_core::output::text::timestamp;
use pmctop_core::plan::{FreeCounters, Kind, Plan, Request, Selection};
use pmctop_core::recording::Recording;
use pmctop_core::sample::Track;
use serde_json::{Value, json};

use crate::listing::Listing;
use crate::options::{OutputOptions, SourceOptions, offer_replay};
use crate::session::Session;
use crate::sink::Sink;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  pmctop info
  sudo pmctop info --selectors
  sudo pmctop info --source msr --format json")]
#[command(mut_arg("replay", offer_replay))]
pub struct Info {
    /// Show what each core counter is set to count now, by any program
    #[arg(long, conflicts_with = "replay")]
    selectors: bool,
    #[command(flatten)]
    output: OutputOptions,
    #[command(flatten)]
    source: SourceOptions,
}

type Facts = Vec<(&'static str, Value)>;

impl Info {
    pub fn run(self) -> Result<ExitCode> {
        if self.selectors {
            let session = Session::open(&self.source)?;
            return super::selectors::listing(&session)?.print(&self.output);
        }
        let facts = if let Some(path) = &self.source.replay {
            recorded(&mut crate::replay::open(path, &self.output)?)?
        } else {
            let session = Session::open(&self.source)?;
            let here = machine(&session.host.machine, &session.catalog.hardware.full_name());
            let dead = vec![("dead_events", json!(dead_events(&session)?))];
            [here, counters(&session), availability(&session), dead].concat()
        };
        if self.output.format == Format::Json {
            let object: serde_json::Map<_, _> = facts
                .into_iter()
                .map(|(key, value)| (key.to_owned(), value))
                .collect();
            let line = pmctop_core::escape::to_json(&object) + "\n";
            return Sink::open(self.output.output.as_deref())?
                .write(line.as_bytes())
                .map(|_| ExitCode::SUCCESS);
        }
        let lines = |(key, value): (&'static str, Value)| {
            let items = if let Value::Array(items) = value {
                items
            } else {
                vec![value]
            };
            items.into_iter().map(move |item| vec![json!(key), item])
        };
        const KEYS: &[&str] = &["item", "value"];
        Listing {
            keys: KEYS,
            in_table: KEYS,
            records: facts.into_iter().flat_map(lines).collect(),
        }
        .print(&self.output)
    }
}

/// What a recording holds, by its first and its last sample.
fn recorded(recording: &mut Recording) -> Result<Facts> {
    let first = recording.sample(0)?.clone();
    let last = recording.sample(recording.len() - 1)?.clone();
    let plan = &first.plan;
    let time = |unix_nanos| format!("{:.3}", timestamp(unix_nanos));
    let names = |are_metrics| {
        let columns = plan
            .columns
            .iter()
            .filter(|column| column.unavailable.is_none());
        let columns = columns.filter(|column| (column.kind == Kind::Metric) == are_metrics);
        json!(
            columns
                .map(|column| &*column.name)
                .collect::<Vec<_>>()
                .join(" ")
        )
    };
    let changes = last
        .changes
        .iter()
        .map(|change| format!("{} {change}", time(change.unix_nanos)));
    let triggers = recording.triggers()?.into_iter();
    let triggers = triggers.map(|(_, trigger)| format!("{} {trigger}", time(trigger.unix_nanos)));
    let tasks = last.on(Track::Tasks).or(first.on(Track::Tasks));
    let with = tasks.map(|tasks| crate::replay::counted(&tasks.plan));
    let held = vec![
        ("source", json!(plan.source)),
        ("counted", json!(crate::replay::counted(plan))),
        ("with", with.into_iter().collect()),
        ("view", json!(plan.view_name())),
        ("metrics", names(true)),
        ("events", names(false)),
        ("start", json!(time(first.unix_nanos))),
        (
            "seconds",
            json!(last.at.saturating_sub(first.at) as f64 / 1e9),
        ),
        ("samples", json!(recording.len())),
        ("bytes", json!(recording.bytes())),
        ("written_by", json!(recording.written_by())),
        ("changes", changes.collect()),
        ("triggers", triggers.collect()),
        ("notes", json!(plan.notes)),
        ("ending", json!(recording.ending().doubts())),
        (
            "damage",
            recording.damage().iter().map(ToString::to_string).collect(),
        ),
    ];
    Ok([machine(&plan.machine, &plan.family), held].concat())
}

fn machine(machine: &Machine, family: &str) -> Facts {
    let (family, variant) = family
        .split_once('/')
        .map_or((family, None), |(family, variant)| (family, Some(variant)));
    let identity = &machine.identity;
    let nodes: std::collections::HashSet<_> = machine.cpus.iter().map(|cpu| cpu.node).collect();
    vec![
        ("host", json!(machine.name)),
        ("cpu", json!(identity.brand)),
        ("vendor", json!(identity.vendor)),
        (
            "cpuid",
            json!(format!(
                "family {:#x}, model {:#x}, stepping {}",
                identity.family, identity.model, identity.stepping
            )),
        ),
        ("family", json!(family)),
        ("variant", json!(variant.as_slice())),
        ("hypervisor", json!(identity.hypervisor)),
        ("simulated", json!(machine.simulated)),
        ("sockets", json!(machine.count(SharedBy::Socket))),
        ("nodes", json!(nodes.len())),
        (
            "l3_domains",
            json!(if machine.has_l3() {
                machine.count(SharedBy::L3)
            } else {
                0
            }),
        ),
        ("cores", json!(machine.count(SharedBy::Core))),
        ("cpus", json!(machine.cpus.len())),
    ]
}

/// How many counters a unit has, as the end of a line. Nothing where that is not known.
fn counters_of(session: &Session, unit: &Pmu, kernel_name: &str) -> String {
    let identity = &session.host.machine.identity;
    // A guest has its host's model number whether or not it is given the counters.
    let kernel = session.host.kernel.as_ref();
    let is_hidden =
        identity.hypervisor && kernel.is_some_and(|kernel| kernel.find(kernel_name).is_empty());
    let is_denied =
        !session.host.machine.simulated && !unit.fixed.is_empty() && identity.lacks_perfmon();
    let all = FreeCounters::all(unit, &session.host.machine);
    let general = all.general.count_ones();
    match all.fixed.count_ones() {
        _ if general == 0 => String::new(),
        _ if is_hidden || is_denied => ", no counters".to_owned(),
        0 => format!(", {general} counters"),
        fixed => format!(", {general} general and {fixed} fixed counters"),
    }
}

fn counters(session: &Session) -> Facts {
    let machine = &session.host.machine;
    let hardware = &session.catalog.hardware;
    let core_type = |(index, core_type): (usize, &pmctop_core::machine::CoreType)| {
        let cpus: NumberList = machine
            .cpus
            .iter()
            .filter(|cpu| cpu.core_type == index)
            .map(|cpu| cpu.id.0)
            .collect();
        format!(
            "{}: CPUs {cpus}{}",
            core_type.name,
            hardware
                .core(&core_type.name)
                .map(|(_, unit)| counters_of(session, unit, &core_type.unit))
                .unwrap_or_default()
        )
    };
    let unit = |unit| {
        format!(
            "{}: per {}{}",
            Pmu::kernel_name(unit),
            json!(unit.scope).as_str().unwrap_or_default(),
            counters_of(session, unit, unit.kernel_name())
        )
    };
    vec![
        (
            "core_types",
            machine
                .core_types
                .iter()
                .enumerate()
                .map(core_type)
                .collect(),
        ),
        ("units", hardware.units.iter().map(unit).unique().collect()),
        ("ibs", json!(machine.identity.has_ibs())),
    ]
}

/// The events that stay at 0 on this host although there is work, in one line for each reason.
pub fn dead_events(session: &Session) -> Result<Vec<String>> {
    let dead = session.source().dead_events()?;
    let line = |reason| {
        let alike = dead.iter().filter(|(_, why)| why.reason() == reason);
        let names = alike.map(|(name, _)| name).unique().join(" ");
        format!("{names}: {reason}")
    };
    Ok(dead
        .iter()
        .map(|(_, why)| why.reason())
        .unique()
        .map(line)
        .collect())
}

/// Tries every view, and gathers each cause once.
fn availability(session: &Session) -> Facts {
    let mut source = session.source();
    let mut name = None;
    let mut working = Vec::new();
    let mut obstacles = Vec::new();
    for view in session.definitions().offered_views() {
        let found = match source.preview(&Request {
            selection: Selection::view(&view.name),
            ..Request::default()
        }) {
            Ok(Plan {
                source, columns, ..
            }) => {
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
        obstacles.extend(found);
    }
    obstacles.extend(pmctop_core::source::unknown_cpu_note(
        &session.host.machine,
        &session.catalog,
    ));
    let obstacles: Vec<_> = obstacles.iter().unique().collect();
    vec![
        ("source", json!(name)),
        ("views", json!(working.join(" "))),
        ("unavailable", json!(obstacles)),
    ]
}
