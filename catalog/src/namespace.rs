//! What each name means on one core type of one CPU, once all files are laid over each other.

use std::borrow::Cow;
use std::sync::{Mutex, PoisonError};

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexMap;

use crate::definitions::{Event, File, Metric, View};
use crate::family::CpuModel;
use crate::name::{Folded, same};
use crate::program::{CompileError, Meaning, Program, TermCache};
use crate::yaml::{Short, Text};

#[derive(Clone, Debug)]
#[allow(
    clippy::large_enum_variant,
    reason = "a box would cost each metric an allocation at the start"
)]
pub enum Item<'a> {
    Event(&'a Short<Event>),
    Term(&'a str),
    Metric(Cow<'a, Short<Metric>>),
}

#[derive(Clone, Debug)]
pub struct Entry<'a> {
    /// As its file spells it.
    pub name: &'a str,
    pub item: Item<'a>,
    pub file: &'a File,
}

impl Entry<'_> {
    fn is_removed(&self) -> bool {
        matches!(self.item, Item::Event(event) if same(&event.spec, "none"))
    }
}

/// What formulas may ask about the measurement.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Conditions {
    pub smt: bool,
    pub task: bool,
    pub cache_line: Option<u32>,
}

/// Names that formulas have without a definition, each the interval in another unit.
const TIME_UNITS: [(&str, &str); 7] = [
    ("s", "seconds"),
    ("milliseconds", "1e3 * seconds"),
    ("ms", "1e3 * seconds"),
    ("microseconds", "1e6 * seconds"),
    ("us", "1e6 * seconds"),
    ("nanoseconds", "1e9 * seconds"),
    ("ns", "1e9 * seconds"),
];

/// The names that no file may define.
pub const RESERVED: [&str; 4] = ["seconds", "smt", "task", "cache_line"];

/// The formula of a name such as `ms`.
pub fn time_unit(name: &str) -> Option<&'static str> {
    TIME_UNITS
        .iter()
        .find(|(unit, _)| same(unit, name))
        .map(|(_, formula)| *formula)
}

#[derive(Debug, Default)]
pub struct Namespace<'a> {
    /// The files that apply, the weakest first.
    files: Vec<&'a File>,
    /// A name that is defined again keeps its first place.
    entries: IndexMap<Folded<'a>, Entry<'a>, RandomState>,
    /// The terms that have been compiled so far.
    terms: Mutex<HashMap<Conditions, TermCache>>,
    fallbacks: HashMap<Folded<'a>, &'a [Text]>,
}

impl<'a> Namespace<'a> {
    pub fn new(
        hardware: &CpuModel,
        core_type: &str,
        files: impl IntoIterator<Item = &'a File>,
    ) -> Self {
        let mut ranked = Vec::new();
        for file in files {
            let families = file.definitions.families.iter().map(|family| &**family);
            if let Some(rank) = hardware.rank(families, Some(core_type)) {
                // Users' files win in the order given, whatever their families.
                ranked.push((if file.built_in { rank } else { u8::MAX }, file));
            }
        }
        ranked.sort_by_key(|&(rank, file)| (rank, file.is_revision()));
        let mut names = Self::default();
        let count = ranked.iter().map(|(_, file)| file.definitions.name_count());
        names.entries.reserve(count.sum());
        for (_, file) in ranked {
            names.add(file);
        }
        names
    }

    /// Lays a file over those added before.
    fn add(&mut self, file: &'a File) {
        let definitions = &file.definitions;
        for (name, event) in definitions.events.iter() {
            // An event that a vendor's table must not count does not hide a usable one.
            if file.built_in || event.refused.is_none() || self.get(name).is_none() {
                self.define(name, Item::Event(event), file);
            }
        }
        for (name, formula) in definitions.terms.iter() {
            self.define(name, Item::Term(formula), file);
        }
        for (name, metric) in definitions.metrics.iter() {
            let merged = match self.metric(name) {
                Some((_, earlier)) => Cow::Owned(Short::new(Metric::clone(metric).over(earlier))),
                None => Cow::Borrowed(metric),
            };
            self.define(name, Item::Metric(merged), file);
        }
        for (name, formulas) in definitions.fallbacks.iter() {
            self.fallbacks.insert(Folded(name), formulas);
        }
        self.files.push(file);
    }

    fn define(&mut self, name: &'a str, item: Item<'a>, file: &'a File) {
        // What a user gives the name may be another quantity, for which the earlier fallbacks are wrong.
        if !file.built_in {
            self.fallbacks.remove(&Folded(name));
        }
        self.entries
            .insert(Folded(name), Entry { name, item, file });
    }

    pub fn get(&self, name: &str) -> Option<&Entry<'a>> {
        // Seen with a shorter lifetime, the map takes a key that does not live as long as the files.
        let entries: &IndexMap<Folded, Entry<'a>, RandomState> = &self.entries;
        let (_, entry) = self
            .entries
            .get_index(entries.get_index_of(&Folded(name))?)?;
        if entry.is_removed() {
            None
        } else {
            Some(entry)
        }
    }

    pub fn has_event(&self, name: &str) -> bool {
        self.get(name)
            .is_some_and(|entry| matches!(entry.item, Item::Event(_)))
    }

    pub fn metric(&self, name: &str) -> Option<(&'a str, &Metric)> {
        match self.get(name)? {
            Entry {
                name,
                item: Item::Metric(metric),
                ..
            } => Some((name, metric)),
            _ => None,
        }
    }

    /// Every name, in the order of first definition.
    pub fn entries(&self) -> impl DoubleEndedIterator<Item = &Entry<'a>> {
        self.entries.values().filter(|entry| !entry.is_removed())
    }

    pub fn events(&self) -> impl DoubleEndedIterator<Item = (&'a str, &'a Event, &'a File)> {
        self.entries().filter_map(|entry| match entry.item {
            Item::Event(event) => Some((entry.name, &**event, entry.file)),
            _ => None,
        })
    }

    /// Every view in the order of first definition, each as its strongest file has it.
    pub fn views(&self) -> Vec<(&'a str, &'a View)> {
        let mut views = IndexMap::<_, _, RandomState>::default();
        for file in &self.files {
            for (name, view) in file.definitions.views.iter() {
                views.insert(Folded(name), view);
            }
        }
        views
            .into_iter()
            .map(|(Folded(name), view)| (name, view))
            .collect()
    }

    /// Every group with its metrics, those of the strongest file first.
    pub fn groups(&self) -> impl Iterator<Item = (&'a str, &'a Vec<Text>)> {
        self.files().flat_map(|file| file.definitions.groups.iter())
    }

    /// The files that apply, the strongest first.
    pub fn files(&self) -> impl Iterator<Item = &'a File> {
        self.files.iter().rev().copied()
    }

    /// Compiles a formula down to events. A name that nothing defines is taken for an event.
    pub fn compile(&self, formula: &str, conditions: Conditions) -> Result<Program, CompileError> {
        let mut caches = self.terms.lock().unwrap_or_else(PoisonError::into_inner);
        let cache = caches.entry(conditions).or_default();
        Program::compile_sharing(formula, &|name| self.meaning(name, conditions), cache)
    }

    /// What a name in a formula stands for.
    pub fn meaning(&self, name: &str, conditions: Conditions) -> Meaning<'_> {
        if same(name, "smt") {
            Meaning::Constant(conditions.smt.into())
        } else if same(name, "task") {
            Meaning::Constant(conditions.task.into())
        } else if same(name, "cache_line") {
            let bytes = conditions.cache_line;
            bytes.map_or(Meaning::Input, |bytes| Meaning::Constant(bytes.into()))
        } else {
            self.formula_of(name)
                .map_or(Meaning::Input, Meaning::Formula)
        }
    }

    /// The formulas to try, in order, where the host cannot count a name's own definition.
    pub fn fallbacks(&self, name: &str) -> &'a [Text] {
        let fallbacks: &HashMap<Folded, &'a [Text]> = &self.fallbacks;
        fallbacks.get(&Folded(name)).copied().unwrap_or_default()
    }

    /// The formula of a term, a metric or a unit of time.
    pub fn formula_of(&self, name: &str) -> Option<&str> {
        let Some(entry) = self.get(name) else {
            return time_unit(name);
        };
        match &entry.item {
            Item::Event(_) => None,
            Item::Term(formula) => Some(formula),
            Item::Metric(metric) => Some(&metric.formula),
        }
    }
}
