//! The counter units that the kernel describes in `/sys/bus/event_source`.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use pmctop_catalog::name::same;
use pmctop_catalog::numbers::{Config, Field, NumberList};
use pmctop_catalog::spec::{self, Form};

use pmctop_catalog::unit::HYBRID_TYPES;

use crate::sysfs::Sysfs;
use crate::topology::CoreType;

pub const DEVICES: &str = "sys/bus/event_source/devices";

/// The kernel's units, each read when first asked for: a server has hundreds.
#[derive(Debug, Default)]
pub struct KernelUnits {
    sysfs: Sysfs,
    names: Vec<String>,
    /// The names that a newer kernel would have for the units of this hybrid, which are all `cpu` here.
    merged_core_units: Vec<String>,
    known: Mutex<HashMap<String, Arc<KernelUnit>>>,
}

/// One folder of the kernel's: a unit, or one box of a unit.
#[derive(Debug)]
pub struct KernelUnit {
    sysfs: Sysfs,
    pub name: String,
    /// perf_event's `type`.
    pub number: u32,
    /// The N of a name such as `uncore_cbox_N`.
    pub box_number: Option<u32>,
    format: OnceLock<Vec<(String, Field)>>,
    events: OnceLock<Vec<String>>,
}

/// An event that the kernel has a name for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NamedEvent {
    pub config: Config,
    /// What one count is in base units: joules, bytes or events.
    pub scale: f64,
    pub is_in_bytes: bool,
}

fn split_box(name: &str) -> (&str, Option<u32>) {
    let boxed = name
        .rsplit_once('_')
        .and_then(|(stem, number)| Some((stem, Some(number.parse().ok()?))));
    boxed.unwrap_or((name, None))
}

fn matches(pattern: &str, name: &str) -> bool {
    glob::Pattern::new(pattern).is_ok_and(|pattern| pattern.matches(name))
}

impl KernelUnits {
    pub fn read(sysfs: &Sysfs) -> Self {
        let mut names = sysfs.list(DEVICES);
        // Their configs are addresses of code to patch, which no definition file may choose.
        names.retain(|name| name != "kprobe" && name != "uprobe");
        Self {
            sysfs: sysfs.clone(),
            names,
            merged_core_units: Vec::new(),
            known: Mutex::default(),
        }
    }

    /// A kernel that is older than an Intel hybrid has one unit for all cores. It then answers for each type.
    pub fn for_core_types(mut self, core_types: &[CoreType]) -> Self {
        for CoreType { unit, .. } in core_types {
            if HYBRID_TYPES.iter().any(|known| known.unit == unit) && !self.names.contains(unit) {
                self.merged_core_units.push(unit.clone());
            }
        }
        self
    }

    /// Whether the kernel cannot tell this hybrid's core types apart.
    pub fn merges_core_types(&self) -> bool {
        !self.merged_core_units.is_empty()
    }

    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The unit of this name, or else all of its boxes. As in perf, `uncore_` may be left out.
    pub fn find(&self, wanted: &str) -> Vec<Arc<KernelUnit>> {
        if self.merged_core_units.iter().any(|name| same(name, wanted)) {
            return self.get("cpu").into_iter().collect();
        }
        let is = |name: &str| {
            same(name, wanted)
                || name
                    .strip_prefix("uncore_")
                    .is_some_and(|name| same(name, wanted))
        };
        let exact = self.names.iter().find(|name| is(name));
        let boxes = self
            .names
            .iter()
            .filter(|name| exact.is_none() && is(split_box(name).0));
        let mut units: Vec<_> = exact
            .into_iter()
            .chain(boxes)
            .filter_map(|name| self.get(name))
            .collect();
        units.sort_by_key(|unit| unit.box_number);
        units
    }

    /// The name, without its box number, of the first unit that has this event.
    pub fn owner_of(&self, event: &str) -> Option<&str> {
        let has_event = |name: &&String| {
            self.get(name)
                .is_some_and(|unit| unit.event(event).is_some())
        };
        self.names
            .iter()
            .find(has_event)
            .map(|name| split_box(name).0)
    }

    /// The id of a tracepoint, such as `sched:sched_switch`. `Err` if tracefs is out of reach.
    pub fn tracepoint(&self, name: &str) -> Result<Option<u64>, crate::Obstacle> {
        if name.contains('.') {
            return Ok(None);
        }
        let Some((system, event)) = name.split_once(':') else {
            return Ok(None);
        };
        let root = self.tracefs()?;
        let id =
            |system: &str, event: &str| self.sysfs.value(format!("{root}/{system}/{event}/id"));
        Ok(id(system, event)
            .or_else(|| id(&system.to_ascii_lowercase(), &event.to_ascii_lowercase())))
    }

    /// The names of the tracepoints that match a pattern, such as `sched:*`.
    pub fn tracepoints(&self, pattern: &str) -> Result<Vec<String>, crate::Obstacle> {
        let root = self.tracefs()?;
        let (systems, events) = pattern.split_once(':').unwrap_or_default();
        let mut names = Vec::new();
        for system in self
            .sysfs
            .list(root)
            .iter()
            .filter(|own| matches(systems, own))
        {
            for event in self.sysfs.list(format!("{root}/{system}")) {
                let id = self.sysfs.path(format!("{root}/{system}/{event}/id"));
                if matches(events, &event) && id.is_file() {
                    names.push(format!("{system}:{event}"));
                }
            }
        }
        Ok(names)
    }

    /// The folder of the tracepoints.
    fn tracefs(&self) -> Result<&'static str, crate::Obstacle> {
        let roots = [
            "sys/kernel/tracing/events",
            "sys/kernel/debug/tracing/events",
        ];
        let fix = "as root, run `mount -t tracefs nodev /sys/kernel/tracing` and then pmctop";
        let found = roots
            .into_iter()
            .find(|root| self.sysfs.path(root).is_dir());
        found.ok_or(crate::Obstacle::new("a tracepoint needs tracefs", fix))
    }

    /// The units that match a pattern, such as `*imc*`. Where all boxes of a unit match, they come as one name.
    pub fn matching(&self, pattern: &str) -> Vec<String> {
        let is_match = |name: &String| {
            matches(pattern, name) || matches(pattern, name.trim_start_matches("uncore_"))
        };
        let mut found = Vec::new();
        for name in self.names.iter().filter(|name| is_match(name)) {
            let unit = split_box(name).0;
            let mut boxes = self.names.iter().filter(|other| split_box(other).0 == unit);
            let name = if boxes.all(is_match) { unit } else { name }.to_owned();
            if !found.contains(&name) {
                found.push(name);
            }
        }
        found
    }

    /// The unit with this perf_event `type`.
    pub fn numbered(&self, number: u64) -> Option<Arc<KernelUnit>> {
        let mut units = self.names.iter().filter_map(|name| self.get(name));
        units.find(|unit| u64::from(unit.number) == number)
    }

    fn get(&self, name: &str) -> Option<Arc<KernelUnit>> {
        let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(unit) = known.get(name) {
            return Some(unit.clone());
        }
        let sysfs = Sysfs::at(self.sysfs.path(DEVICES).join(name));
        let unit = Arc::new(KernelUnit {
            name: name.to_owned(),
            number: sysfs.value("type")?,
            box_number: split_box(name).1,
            format: OnceLock::new(),
            events: OnceLock::new(),
            sysfs,
        });
        known.insert(name.to_owned(), unit.clone());
        Some(unit)
    }
}

impl KernelUnit {
    /// One CPU for each instance of a shared unit. Hotplug moves them, so this is read each time.
    pub fn readers(&self) -> Option<NumberList> {
        self.sysfs.value("cpumask")
    }

    /// What the kernel says that a box is wired to, on the die with this logical number.
    pub fn wiring(&self, die: u32) -> Option<String> {
        self.sysfs.value(format!("die{die}"))
    }

    /// Whether this is Intel's core driver for a model that the kernel does not list.
    pub fn is_generic_driver(&self) -> bool {
        let name = self.sysfs.value::<String>("caps/pmu_name");
        name.is_some_and(|name| name.starts_with("generic_arch"))
    }

    /// The fields of its events.
    pub fn format(&self) -> impl Iterator<Item = (&str, &Field)> + Clone {
        let fields = self.format.get_or_init(|| self.read_format());
        fields.iter().map(|(name, field)| (&**name, field))
    }

    fn read_format(&self) -> Vec<(String, Field)> {
        let mut fields = Vec::new();
        for name in self.sysfs.list("format") {
            let text = self.sysfs.value::<String>(format!("format/{name}"));
            if let Some(Ok(field)) = text.map(Field::try_from) {
                fields.push((name, field));
            }
        }
        fields
    }

    /// Whether the driver takes every bit of a config. It drops others without a word.
    pub fn has_fields_for(&self, config: &Config) -> bool {
        let mut rest = *config;
        self.format()
            .for_each(|(_, field)| _ = field.set(&mut rest, 0));
        rest == Config::default() || self.format().next().is_none()
    }

    pub fn event_names(&self) -> &[String] {
        self.events.get_or_init(|| {
            let files = self.sysfs.list("events");
            // A snapshot is a level, such as a temperature: its difference would mean nothing.
            let is_a_count =
                |name: &&String| files.binary_search(&format!("{name}.snapshot")).is_err();
            files
                .iter()
                .filter(|name| !name.contains('.'))
                .filter(is_a_count)
                .cloned()
                .collect()
        })
    }

    pub fn event(&self, wanted: &str) -> Option<NamedEvent> {
        let name = self.event_names().iter().find(|name| same(name, wanted))?;
        let text = format!(
            "unit/{}/",
            self.sysfs.value::<String>(format!("events/{name}"))?
        );
        let Form::Fields { terms, .. } = spec::parse(&text).ok()?.form else {
            return None;
        };
        let mut config = Config::default();
        spec::encode(&mut config, &terms, self.format(), &text).ok()?;
        let scale = self.sysfs.value::<f64>(format!("events/{name}.scale"));
        let unit = scale.and_then(|_| self.sysfs.value::<String>(format!("events/{name}.unit")));
        let is_in_bytes = unit.as_deref() == Some("MiB");
        let base_units = if is_in_bytes { f64::from(1 << 20) } else { 1.0 };
        Some(NamedEvent {
            config,
            scale: scale.unwrap_or(1.0) * base_units,
            is_in_bytes,
        })
    }
}
