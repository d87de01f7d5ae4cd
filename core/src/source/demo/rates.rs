//! How often each event has happened on each simulated CPU, by the `demo` formulas.

use std::collections::HashMap;
use std::sync::Arc;

use pmctop_catalog::control::DemoEffect;
use pmctop_catalog::family::CpuModel;
use pmctop_catalog::name::Folded;
use pmctop_catalog::numbers::Config;
use pmctop_catalog::program::{Load, Meaning, Program};
use pmctop_catalog::spec::Privilege;
use pmctop_catalog::unit::{Pmu, SharedBy};

use super::{Activity, Scene};
use crate::catalog::Catalog;
use crate::machine::{Cpu, CpuId, Machine};
use crate::plan::{Event, MachineCatalog, Resolver};

/// Rates are steady for this long, so that counters read at nearly the same time agree.
const TICK: u64 = 250_000_000;
/// After a longer stall than this, the scene jumps.
const MAX_TICKS: u64 = 40;
/// The first nodes of every graph, which the simulator sets.
const INPUTS: [&str; 7] = [
    "scene_load",
    "scene_memory",
    "scene_branchy",
    "scene_frontend",
    "scene_fp",
    "speed",
    "clock_speed",
];
/// The formula of an event that has none.
const UNLISTED: &str = "0.001 * instructions";
const USER_SHARE: f64 = 0.9;

/// The values of [`INPUTS`].
fn inputs(activity: Activity, speed: DemoEffect) -> [f64; INPUTS.len()] {
    [
        activity.load,
        activity.memory,
        activity.branchy,
        activity.frontend,
        activity.fp,
        speed.ipc,
        speed.clock,
    ]
}

/// Tells events apart by no more than a register or the kernel would know of them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Key {
    unit: String,
    name: Option<String>,
    config: Config,
}

impl Key {
    pub fn named(unit: &str, name: &str) -> Self {
        Self {
            unit: unit.to_owned(),
            name: Some(name.to_ascii_lowercase()),
            config: Config::default(),
        }
    }

    fn encoded(unit: &str, config: Config) -> Self {
        Self {
            unit: unit.to_owned(),
            name: None,
            config,
        }
    }

    /// The key is the same whichever filter register the event got, and whether or not its empty masks
    /// were filled in.
    pub(crate) fn programmed(unit: &Pmu, config: Config) -> Self {
        let code = unit
            .filters_of(&config)
            .find_map(|filter| filter.choices.first()?.config);
        let select = code.map_or(config[0], |code| config[0] & !0xffff | u64::from(code));
        let is_clock = unit
            .registers
            .as_ref()
            .is_some_and(|registers| registers.clock);
        let select = if is_clock {
            0
        } else {
            unit.with_defaults(select)
        };
        Self::encoded(&unit.pmu, [select, config[1], 0])
    }

    pub fn of(event: &Event, unit: Option<&Pmu>) -> Self {
        let config = event.config.unwrap_or_default();
        match (&event.named, unit) {
            (Some(name), _) => Self::named(&event.unit, name),
            (None, Some(unit)) if event.is_raw() => Self::programmed(unit, config),
            (None, _) => Self::encoded(&event.unit, config),
        }
    }
}

/// Where a feed stands at one moment.
pub struct Progress {
    pub total: f64,
    /// How fast the total grows, in a second.
    pub rate: f64,
}

/// What a simulated counter follows: its share of one event on some CPUs.
#[derive(Clone, Debug, Default)]
pub struct Feed {
    /// Each CPU's index, and the node in its graph.
    nodes: Vec<(usize, usize)>,
    weight: f64,
}

impl Feed {
    /// The nanoseconds for which a CPU is busy.
    pub fn busy_time(cpu: CpuId) -> Self {
        Self {
            // The load is the first of the inputs.
            nodes: vec![(cpu.0 as usize, 0)],
            weight: 1e9,
        }
    }

    pub fn part(mut self, share: f64) -> Self {
        self.weight *= share;
        self
    }
}

/// The formulas of one core type. Each node comes after those that it uses.
#[derive(Default)]
struct Graph {
    formulas: HashMap<String, String>,
    /// Each event's name, and its scope if it has one of its own.
    events: HashMap<Key, (String, Option<SharedBy>)>,
    /// Each formula, with the nodes of its inputs. They are numbered from after [`INPUTS`].
    nodes: Vec<(Program, Vec<usize>)>,
    /// By name, and by the bits of `share`.
    places: HashMap<(String, u64), usize>,
}

impl Graph {
    fn new(catalog: &Catalog, resolver: &Resolver) -> Self {
        let mut graph = Self::default();
        for file in resolver.names.files() {
            for (name, formula) in file.definitions.demo.iter() {
                let entry = graph.formulas.entry(Folded(name).to_string());
                entry.or_insert_with(|| formula.to_string());
            }
        }
        // Of several names for one event, one that has a formula wins.
        let (listed, unlisted): (Vec<_>, Vec<_>) = resolver
            .names
            .events()
            .map(|(name, ..)| name)
            .partition(|name| graph.formulas.contains_key(&Folded(name).to_string()));
        for name in listed.into_iter().chain(unlisted) {
            let Ok(event) = resolver.resolve_name(name) else {
                continue;
            };
            let unit = event.unit_in(&catalog.hardware, resolver.type_name());
            let entry = graph.events.entry(Key::of(&event, unit));
            entry.or_insert((name.to_owned(), event.scope));
        }
        graph
    }

    /// Adds the rates of further nodes to those of the first ones, until there are `count`.
    fn evaluate(&self, rates: &mut Vec<f64>, count: usize, stack: &mut Vec<f64>) {
        while rates.len() < count {
            let (program, inputs) = &self.nodes[rates.len() - INPUTS.len()];
            let rate = program.evaluate(stack, |load| match load {
                Load::Count(input) => rates[inputs[input]],
                _ => 1.0,
            });
            rates.push(rate.max(0.0));
        }
    }

    fn node_of_event(&mut self, key: &Key, share: f64) -> usize {
        let name = self
            .events
            .get(key)
            .map_or("unlisted", |(name, _)| name)
            .to_owned();
        self.node(&name, share, 0)
    }

    /// The node of a name's formula, which is added if it is new. `share` is the boxes for each CPU.
    fn node(&mut self, name: &str, share: f64, depth: usize) -> usize {
        let name = Folded(name).to_string();
        if let Some(input) = INPUTS.iter().position(|input| *input == name) {
            return input;
        }
        let key = (name, share.to_bits());
        if let Some(&place) = self.places.get(&key) {
            return place;
        }
        // A formula that uses itself gives nothing.
        let text = if depth > 64 {
            "0"
        } else {
            self.formulas.get(&key.0).map_or(UNLISTED, String::as_str)
        };
        let meaning = |name: &str| {
            if name == "share" {
                Meaning::Constant(share)
            } else {
                Meaning::Input
            }
        };
        let program = Program::compile(text, &meaning).unwrap_or_default();
        let inputs = program
            .inputs
            .iter()
            .map(|input| self.node(input, share, depth + 1))
            .collect();
        let node = (program, inputs);
        let place = self
            .nodes
            .iter()
            .position(|known| *known == node)
            .unwrap_or_else(|| {
                self.nodes.push(node);
                self.nodes.len() - 1
            });
        self.places.insert(key, INPUTS.len() + place);
        INPUTS.len() + place
    }
}

/// One CPU's rate for each node in the current tick, and its totals up to that tick.
#[derive(Clone, Default)]
struct Tally {
    tick: u64,
    rates: Vec<f64>,
    totals: Vec<f64>,
}

pub struct Rates {
    machine: Arc<Machine>,
    scene: Scene,
    graphs: Vec<Graph>,
    tallies: Vec<Tally>,
    /// For each CPU, what the controls that are off leave of its speed.
    speeds: Vec<DemoEffect>,
    stack: Vec<f64>,
}

impl Rates {
    pub fn new(catalog: &Catalog, machine: &Arc<Machine>, scene: Scene) -> Self {
        let definitions = MachineCatalog::new(catalog, machine, None);
        let resolvers = definitions.resolvers.iter();
        Self {
            graphs: resolvers
                .map(|resolver| Graph::new(catalog, resolver))
                .collect(),
            tallies: vec![Tally::default(); machine.cpus.len()],
            speeds: vec![DemoEffect::default(); machine.cpus.len()],
            machine: machine.clone(),
            scene,
            stack: Vec::new(),
        }
    }

    /// What one box of `unit` counts, at the instance that `cpu` reaches.
    pub fn feed(
        &mut self,
        hardware: &CpuModel,
        unit: &Pmu,
        key: &Key,
        privilege: Privilege,
        cpu: CpuId,
    ) -> Feed {
        let machine = self.machine.clone();
        let Some(reader) = machine.cpu(cpu) else {
            return Feed::default();
        };
        let scope = self.graphs[reader.core_type]
            .events
            .get(key)
            .and_then(|(_, scope)| *scope)
            .unwrap_or_default()
            .max(unit.scope);
        let sharing = machine.sharing(reader, scope);
        let boxes = box_count(hardware, unit, sharing.clone());
        let share = f64::from(boxes) / sharing.clone().count() as f64;
        let mut nodes = Vec::new();
        for cpu in sharing {
            let node = self.graphs[cpu.core_type].node_of_event(key, share);
            nodes.push((cpu.id.0 as usize, node));
        }
        let ring_share = match privilege {
            Privilege::Both => 1.0,
            Privilege::User => USER_SHARE,
            Privilege::Kernel => 1.0 - USER_SHARE,
        };
        Feed {
            nodes,
            weight: ring_share / f64::from(boxes),
        }
    }

    pub fn read(&mut self, feed: &Feed, now: u64) -> Progress {
        let mut total = 0.0;
        let mut rate = 0.0;
        for &(cpu, node) in &feed.nodes {
            let tally = self.catch_up(cpu, now / TICK);
            total +=
                tally.totals[node] + tally.rates[node] * (now - tally.tick * TICK) as f64 * 1e-9;
            rate += tally.rates[node];
        }
        Progress {
            total: total * feed.weight,
            rate: rate * feed.weight,
        }
    }

    /// What a CPU is doing at a time.
    pub fn activity(&self, cpu: CpuId, now: u64) -> Activity {
        let cpu = &self.machine.cpus[cpu.0 as usize];
        self.scene.activity(&self.machine, cpu, now as f64 * 1e-9)
    }

    /// How fast a feed would grow if its CPUs did something else.
    pub fn rate_at(&mut self, feed: &Feed, activity: Activity) -> f64 {
        let mut sum = 0.0;
        for &(cpu, node) in &feed.nodes {
            let mut rates = inputs(activity, self.speeds[cpu]).to_vec();
            let graph = &self.graphs[self.machine.cpus[cpu].core_type];
            graph.evaluate(&mut rates, node + 1, &mut self.stack);
            sum += rates[node];
        }
        sum * feed.weight
    }

    /// Changes a CPU's speed from this moment on, leaving its totals where they are.
    pub(crate) fn set_speed(&mut self, cpu: CpuId, speed: DemoEffect, now: u64) {
        let index = cpu.0 as usize;
        self.catch_up(index, now / TICK);
        self.speeds[index] = speed;
        let earlier = std::mem::take(&mut self.tallies[index].rates);
        self.catch_up(index, now / TICK);
        let tally = &mut self.tallies[index];
        let into_tick = now.saturating_sub(tally.tick * TICK) as f64 * 1e-9;
        for ((total, rate), earlier) in tally.totals.iter_mut().zip(&tally.rates).zip(earlier) {
            *total += (earlier - rate) * into_tick;
        }
    }

    /// Advances a CPU's tally to `tick`, and works out the rates that it lacks.
    fn catch_up(&mut self, index: usize, tick: u64) -> &Tally {
        let cpu = &self.machine.cpus[index];
        let tally = &mut self.tallies[index];
        let graph = &self.graphs[cpu.core_type];
        loop {
            if tally.rates.is_empty() {
                let now =
                    self.scene
                        .activity(&self.machine, cpu, (tally.tick * TICK) as f64 * 1e-9);
                tally.rates.extend(inputs(now, self.speeds[index]));
            }
            let count = INPUTS.len() + graph.nodes.len();
            graph.evaluate(&mut tally.rates, count, &mut self.stack);
            tally.totals.resize(tally.rates.len(), 0.0);
            if tally.tick >= tick {
                return tally;
            }
            let ticks = (tick - tally.tick).saturating_sub(MAX_TICKS).max(1);
            let seconds = (ticks * TICK) as f64 * 1e-9;
            for (total, rate) in tally.totals.iter_mut().zip(tally.rates.drain(..)) {
                *total += rate * seconds;
            }
            tally.tick += ticks;
        }
    }
}

/// How many boxes share out the work of these CPUs.
fn box_count<'a>(hardware: &CpuModel, unit: &Pmu, cpus: impl Iterator<Item = &'a Cpu>) -> u32 {
    match unit.boxes() {
        // Where neither a register nor CPUID gives the number, there is one for each core.
        Some(boxes) if boxes.count.is_none() && boxes.cpuid.is_none() => {
            let cores = cpus.filter(|cpu| cpu.id == cpu.first_thread).count();
            cores.min(boxes.offsets.len()) as u32
        }
        _ => super::machine::boxes(hardware, unit),
    }
}
