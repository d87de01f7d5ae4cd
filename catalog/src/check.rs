//! Finds the mistakes in definition files that reading one file alone cannot.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

use crate::bounds::{Findings, Shapes};
use crate::definitions::{Event, File};
use crate::family::{CpuModel, Vendor};
use crate::formula::{self, span_of};
use crate::name::{Folded, excerpt, is_valid, same, suggestion};
use crate::namespace::{Conditions, Namespace, RESERVED, time_unit};
use crate::problem::{Mistake, Problem};
use crate::program::CompileError;
use crate::spec::{self, Form};
use crate::yaml::Text;

/// Checks `files` for every CPU in `hardware` that they apply to. They may use the names in `known`.
pub fn check(hardware: &[CpuModel], known: &[&File], files: &[File]) -> Result<(), Problem> {
    let targets: Vec<_> = (hardware.iter())
        .flat_map(|hardware| {
            hardware
                .cores
                .iter()
                .map(move |(core_type, _)| (hardware, core_type))
        })
        .map(|(hardware, core_type)| Target {
            hardware,
            core_type,
            names: Namespace::new(hardware, core_type, known.iter().copied().chain(files)),
            findings: RefCell::default(),
        })
        .collect();
    let mut problems = Vec::new();
    let mut shapes = Shapes::default();
    for file in files {
        let targets = targets
            .iter()
            .filter(|target| target.rank(file).is_some())
            .collect();
        let mut checker = Checker {
            file,
            targets,
            problems: &mut problems,
            shapes: &mut shapes,
            known_names: HashSet::new(),
        };
        checker.families(hardware);
        checker.names();
        checker.events();
        checker.formulas();
        checker.fallbacks();
        checker.views();
        checker.tree_nodes();
    }
    for target in &targets {
        target.find_rivals(files, &mut problems);
    }
    problems.dedup();
    Problem::all(problems)
}

struct Target<'a> {
    hardware: &'a CpuModel,
    core_type: &'a str,
    names: Namespace<'a>,
    findings: RefCell<Findings>,
}

impl Target<'_> {
    fn rank(&self, file: &File) -> Option<u8> {
        self.hardware.rank(
            file.definitions.families.iter().map(|family| &**family),
            Some(self.core_type),
        )
    }

    fn knows(&self, name: &str) -> bool {
        self.names.get(name).is_some()
            || self.names.events().any(|(_, event, _)| {
                event
                    .vendor_name(self.hardware, self.core_type)
                    .is_some_and(|vendor| same(vendor, name))
            })
    }

    /// Built-in files of one rank must not define one name, as their order would decide.
    fn find_rivals(&self, files: &[File], problems: &mut Vec<Problem>) {
        let mut owners = HashMap::new();
        for (file, rank) in files
            .iter()
            .filter(|file| file.built_in)
            .filter_map(|f| Some((f, self.rank(f)?)))
        {
            for (space, name) in keys(file) {
                let owner: &str = owners
                    .entry((rank, file.is_revision(), space, Folded(name)))
                    .or_insert(&*file.path);
                if owner != file.path {
                    let problem = at(
                        file,
                        name,
                        name.mistake(format!("{owner} defines `{name}` too")),
                    );
                    if !problems.contains(&problem) {
                        problems.push(problem);
                    }
                }
            }
        }
    }
}

/// The names that a file defines, each with the set of names that it is in.
fn keys(file: &File) -> impl Iterator<Item = (&'static str, &Text)> {
    fn of<'a, T>(
        space: &'static str,
        entries: &'a [(Text, T)],
    ) -> impl Iterator<Item = (&'static str, &'a Text)> {
        entries.iter().map(move |(name, _)| (space, name))
    }
    let all = &file.definitions;
    let values = of("value", &all.events.0)
        .chain(of("value", &all.terms.0))
        .chain(of("value", &all.metrics.0));
    values
        .chain(of("fallback", &all.fallbacks.0))
        .chain(of("group", &all.groups.0))
        .chain(of("view", &all.views.0))
        .chain(of("demo", &all.demo.0))
}

fn at(file: &File, text: &Text, mistake: Mistake) -> Problem {
    if file.text.is_empty() {
        // Definitions that were made in memory have no line to point at.
        return Problem::with(
            &file.path,
            format_args!("in `{}`: {mistake}", excerpt(text)),
        );
    }
    text.locate(mistake, &file.text)
        .in_file(&file.path, &file.text)
}

struct Checker<'a, 'c> {
    file: &'a File,
    targets: Vec<&'a Target<'a>>,
    problems: &'c mut Vec<Problem>,
    shapes: &'c mut Shapes<'a>,
    /// The names in formulas that some target has been found to define.
    known_names: HashSet<&'a str>,
}

impl<'a> Checker<'a, '_> {
    /// Past this many, more would only cost time.
    fn has_enough(&self) -> bool {
        self.problems.len() > 20
    }

    fn report(&mut self, text: &Text, mistake: impl FnOnce(&Self) -> Mistake) {
        if !self.has_enough() {
            let problem = at(self.file, text, mistake(self));
            self.problems.push(problem);
        }
    }

    fn families(&mut self, hardware: &[CpuModel]) {
        for family in &self.file.definitions.families {
            if !hardware
                .iter()
                .any(|hardware| hardware.rank([&**family], None).is_some())
            {
                let known = hardware
                    .iter()
                    .map(|hardware| &*hardware.name)
                    .chain(Vendor::NAMED.map(Vendor::name));
                let message = format!(
                    "unknown family `{}`{}",
                    excerpt(family),
                    suggestion(family, known)
                );
                self.report(family, |_| family.mistake(message));
            }
        }
    }

    fn names(&mut self) {
        let mut seen = HashSet::new();
        for (space, name) in keys(self.file) {
            let complaint = if !is_valid(name) {
                "is not a name; use letters, digits, `_`, `-` and `.`"
            } else if space == "value" && RESERVED.iter().any(|reserved| same(reserved, name)) {
                "has a meaning of its own in formulas; choose another name"
            } else if !seen.insert((space, Folded(name))) {
                "is defined twice (letter case is ignored, and `-` is the same as `_`)"
            } else {
                continue;
            };
            self.report(name, |_| {
                name.mistake(format!("`{}` {complaint}", excerpt(name)))
            });
        }
    }

    fn events(&mut self) {
        for (_, event) in self.file.definitions.events.iter() {
            if let Some(mistake) = self.mistake_in(event) {
                self.report(&event.spec, |_| mistake);
            }
        }
    }

    /// A name is not checked, as the kernel or libpfm4 may know it. Nor are the fields of a unit that only the kernel has.
    fn mistake_in(&self, event: &Event) -> Option<Mistake> {
        let (unit, terms) = match spec::parse(&event.spec).map(|spec| spec.form) {
            Ok(Form::Fields { unit, terms }) => (unit, terms),
            other => return other.err(),
        };
        let fields: Vec<_> = terms
            .into_iter()
            .filter(|term| term.value.is_some())
            .collect();
        let units = self
            .targets
            .iter()
            .flat_map(|target| target.hardware.units_named(unit, target.core_type).0);
        let mut outcomes = (units.filter(|unit| !unit.format.0.is_empty()))
            .map(|unit| spec::encode(&mut [0; 3], &fields, unit.format.iter(), &event.spec).err());
        let first = outcomes.next()??;
        outcomes.all(|outcome| outcome.is_some()).then_some(first)
    }

    fn unknown(&self, kind: &str, name: &str, known: impl Fn(&Target, &str) -> bool) -> String {
        let entries = self
            .targets
            .iter()
            .flat_map(|t| t.names.entries().map(move |entry| (t, entry.name)));
        let known: HashSet<_> = entries
            .filter(|(target, name)| known(target, name))
            .map(|(_, name)| name)
            .collect();
        format!(
            "unknown {kind} `{}`{}",
            excerpt(name),
            suggestion(name, known.into_iter().chain(["seconds"]))
        )
    }

    /// `name` is a part of `formula`. There `-` subtracts, so a name that has one is written with `_`.
    fn unknown_in_formula(&self, name: &str, formula: &str) -> String {
        let is_in_word = |c: char| c.is_alphanumeric() || "_-.".contains(c);
        let is_defined = |word| {
            self.targets
                .iter()
                .any(|target| target.names.get(word).is_some())
        };
        let mut words = formula.split(|c| !is_in_word(c));
        match words.find(|word| word.split('-').any(|part| part == name) && is_defined(word)) {
            Some(word) => format!(
                "unknown name `{}`; in a formula `-` subtracts, so write `{}`",
                excerpt(name),
                excerpt(word).replace('-', "_")
            ),
            None => self.unknown("name", name, |_, _| true).replace('-', "_"),
        }
    }

    fn formulas(&mut self) {
        let definitions = &self.file.definitions;
        for (name, metric) in &definitions.metrics.0 {
            if metric
                .range
                .is_some_and(|[least, most]| !(least <= most && (most - least).is_finite()))
            {
                self.report(name, |_| {
                    name.mistake("its range must be two finite numbers, the least first")
                });
            }
        }
        for (_, formula) in definitions.demo.iter() {
            if let Err(mistake) = formula::parse(formula) {
                self.report(formula, |_| mistake);
            }
        }
        let metrics = definitions
            .metrics
            .iter()
            .map(|(_, metric)| &metric.formula);
        for formula in definitions
            .terms
            .iter()
            .map(|(_, formula)| formula)
            .chain(metrics)
        {
            if self.has_enough() {
                return;
            }
            if let Some(mistake) = self.mistake_in_formula(formula) {
                self.report(formula, |_| mistake);
            }
        }
    }

    fn fallbacks(&mut self) {
        for (name, formulas) in &self.file.definitions.fallbacks.0 {
            let is_defined = |target: &&Target| target.names.get(name).is_some();
            if !self.targets.is_empty() && !self.targets.iter().any(is_defined) {
                self.report(name, |checker| {
                    name.mistake(checker.unknown("name", name, |_, _| true))
                });
            }
            for formula in formulas {
                if self.has_enough() {
                    return;
                }
                if let Some(mistake) = self.mistake_in_formula(formula) {
                    self.report(formula, |_| mistake);
                }
            }
        }
    }

    fn is_known(&mut self, name: &'a str) -> bool {
        let is_known = self.known_names.contains(name)
            || RESERVED.iter().any(|reserved| same(reserved, name))
            || time_unit(name).is_some()
            || self
                .targets
                .iter()
                .any(|target| target.names.get(name).is_some())
            || self.targets.iter().any(|target| target.knows(name))
            || self.targets.is_empty();
        if is_known {
            self.known_names.insert(name);
        }
        is_known
    }

    fn mistake_in_formula(&mut self, formula: &'a Text) -> Option<Mistake> {
        let shape = match self.shapes.of(formula) {
            Ok(shape) => shape,
            Err(mistake) => return Some(mistake),
        };
        // A shared formula may wait for a family to bind its names.
        let may_wait = self.file.built_in && self.file.definitions.families.is_empty();
        if !may_wait && let Some(unknown) = shape.uses.iter().find(|used| !self.is_known(used.name))
        {
            return Some(Mistake::new(
                self.unknown_in_formula(unknown.name, shape.text),
                span_of(unknown.name, shape.text),
            ));
        }
        for target in &self.targets {
            let findings = &mut target.findings.borrow_mut();
            if self.shapes.surely_compiles(&shape, &target.names, findings) {
                continue;
            }
            for smt in [false, true] {
                let conditions = Conditions {
                    smt,
                    task: !smt,
                    ..Conditions::default()
                };
                match target.names.compile(formula, conditions) {
                    Ok(_) => {}
                    // It is reported where it is written.
                    Err(CompileError::Syntax(_)) => return None,
                    Err(error) => return Some(formula.mistake(error.to_string())),
                }
            }
        }
        None
    }

    /// The mistake in a name that should be a metric's, if no CPU that the file is for has that metric.
    fn unknown_metric(&self, name: &str) -> Option<String> {
        let is_metric = |target: &Target, name: &str| target.names.metric(name).is_some();
        let is_known = self.targets.iter().any(|target| is_metric(target, name));
        if is_known || self.targets.is_empty() {
            return None;
        }
        Some(self.unknown("metric", name, is_metric))
    }

    fn tree_nodes(&mut self) {
        for (_, metric) in self.file.definitions.metrics.iter() {
            if self.has_enough() {
                return;
            }
            if let Some(parent) = &metric.parent
                && let Some(message) = self.unknown_metric(parent)
            {
                self.report(parent, |_| parent.mistake(message));
            }
            if let Some(threshold) = &metric.threshold
                && let Some(mistake) = self.mistake_in_threshold(threshold)
            {
                self.report(threshold, |_| mistake);
            }
        }
    }

    fn mistake_in_threshold(&self, threshold: &str) -> Option<Mistake> {
        let names = match formula::parse(threshold) {
            Ok(parsed) => parsed.names(),
            Err(mistake) => return Some(mistake),
        };
        names.into_iter().find_map(|name| {
            let message = self.unknown_metric(name)?;
            Some(Mistake::new(message, span_of(name, threshold)))
        })
    }

    fn views(&mut self) {
        let definitions = &self.file.definitions;
        for (name, _) in definitions
            .views
            .0
            .iter()
            .filter(|(_, view)| view.metrics.is_empty())
        {
            self.report(name, |_| name.mistake("the view has no metrics"));
        }
        let in_views = definitions
            .views
            .iter()
            .flat_map(|(_, view)| view.metrics.iter().chain(&view.needs));
        let verdicts = definitions
            .verdicts
            .iter()
            .flat_map(|(_, verdict)| verdict.clues.iter().chain(&verdict.parts).chain([verdict]));
        let in_groups = definitions.groups.iter().flat_map(|(_, metrics)| metrics);
        let in_verdicts = verdicts.map(|verdict| &verdict.metric);
        for metric in in_views.chain(in_groups).chain(in_verdicts) {
            if self.has_enough() {
                return;
            }
            if let Some(message) = self.unknown_metric(metric) {
                self.report(metric, |_| metric.mistake(message));
            }
        }
    }
}
