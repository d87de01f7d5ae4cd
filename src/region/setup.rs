//! What a program asks to have counted.

use std::path::PathBuf;
use std::sync::Arc;

use pmctop_catalog::definitions::{DefinitionFile, File};
use pmctop_catalog::yaml::Text;

use super::probe::Prepared;
use super::{Counters, Hardware, Regions};
use crate::Result;
use pmctop_core::catalog::{Catalog, own_definitions};
use pmctop_core::plan::{Request, Selection, Target};
use pmctop_core::source::Host;

/// Whose events are counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scope {
    /// The thread that opens the counters, on whichever CPU it runs. On Linux this needs no root.
    #[default]
    Thread,
    /// That thread, and the threads and processes that it starts after opening the counters.
    ThreadAndChildren,
    /// Everything that runs on the machine, CPU by CPU. This needs root or `CAP_PERFMON`.
    AllCpus,
}

/// Says what to count. With nothing named, that is the `overview` view, or `system` where there are no counters.
///
/// Names are looked up, and files read, by [`open`](Self::open), [`regions`](Self::regions) and
/// [`hardware`](Self::hardware).
///
/// ```no_run
/// let mut counters = pmctop::Setup::new()
///     .define_event("minor", "software/config=5/")
///     .define_metric("fresh_bytes", "4096 * minor")
///     .metrics("fresh_bytes")
///     .open()?;
/// let (_, report) = counters.measure(|| std::hint::black_box(vec![1u8; 1 << 20]))?;
/// assert_eq!(report.get("fresh_bytes")?, 4096.0 * report.get("minor")?);
/// # Ok::<(), pmctop::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Setup {
    selection: Selection,
    scope: Scope,
    paths: Vec<PathBuf>,
    defined: Vec<Defined>,
}

#[derive(Clone, Debug)]
enum Defined {
    Event { name: String, spec: String },
    Metric { name: String, formula: String },
}

impl Setup {
    /// Counts the calling thread, with the built-in definitions only.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds events, written as for perf: `cycles:u,r01c2,cpu/event=0xd1,umask=2,name=l2_hits/`.
    ///
    /// Those in braces count at the same time. `seconds`, `ms`, `us` and `ns` give the elapsed time.
    pub fn events(mut self, list: &str) -> Self {
        self.selection.events.push(list.to_owned());
        self
    }

    /// Adds metrics, as in `ipc,branch_mpki`. The events that they use are reported too.
    pub fn metrics(mut self, list: &str) -> Self {
        self.selection.metrics.push(list.to_owned());
        self
    }

    /// Counts the metrics of a view, such as `branches`, in place of an earlier view's.
    pub fn view(mut self, name: &str) -> Self {
        self.selection.view = Some(name.to_owned());
        self
    }

    /// Chooses whose events are counted.
    pub fn scope(self, scope: Scope) -> Self {
        Self { scope, ..self }
    }

    /// Gives a name to an event, such as `r06a3` or `cpu/event=0xa3,umask=6,cmask=6/`. This does not count it.
    pub fn define_event(mut self, name: &str, event: &str) -> Self {
        self.defined.push(Defined::Event {
            name: name.to_owned(),
            spec: event.to_owned(),
        });
        self
    }

    /// Gives a name to a formula over events, metrics and `seconds`. This does not count it.
    pub fn define_metric(mut self, name: &str, formula: &str) -> Self {
        self.defined.push(Defined::Metric {
            name: name.to_owned(),
            formula: formula.to_owned(),
        });
        self
    }

    /// Adds the definitions in a file or folder: anything that `pmctop --load` takes.
    pub fn load(mut self, path: impl Into<PathBuf>) -> Self {
        self.paths.push(path.into());
        self
    }

    /// Adds the definitions in the user's config folder, as the `pmctop` command does.
    pub fn load_user_definitions(self) -> Self {
        own_definitions().into_iter().fold(self, Self::load)
    }

    /// Opens the counters.
    ///
    /// # Errors
    /// If a name is unknown, a definition has a mistake, or nothing that was named can be counted.
    /// If only some cannot, [`Report::get`](crate::Report::get) gives the reason for each.
    pub fn open(&self) -> Result<Counters> {
        Counters::new(self.prepare()?.open()?)
    }

    /// Makes a set of named regions, which any number of threads can add to.
    ///
    /// # Errors
    /// As for [`open`](Self::open).
    pub fn regions(&self) -> Result<Regions> {
        Regions::new(self.prepare()?)
    }

    /// Describes this machine, with these definitions and for this scope.
    ///
    /// # Errors
    /// If a definition has a mistake, or the system does not list its CPUs.
    pub fn hardware(&self) -> Result<Hardware> {
        self.prepare().map(Hardware)
    }

    fn prepare(&self) -> Result<Prepared> {
        let host = Host::detect()?;
        let mut catalog = Catalog::for_cpu(&host.machine.identity);
        catalog.load(&self.paths)?;
        // Each is a file of its own, so that a later one replaces an earlier one of its name.
        let mut files = Vec::new();
        for defined in &self.defined {
            let mut definitions = DefinitionFile::for_family(&catalog.hardware.name);
            match defined {
                Defined::Event { name, spec } => definitions.add_event(name, spec),
                Defined::Metric { name, formula } => {
                    definitions.add_metric(name, Text::new(formula).into())
                }
            }
            files.push(File::in_memory("defined in code", definitions));
        }
        catalog.add(files)?;
        let thread = |with_children| Target::Thread {
            id: 0,
            with_children,
            from_exec: false,
        };
        let target = match self.scope {
            Scope::Thread => thread(false),
            Scope::ThreadAndChildren => thread(true),
            Scope::AllCpus => Target::Machine,
        };
        let request = Request {
            selection: self.selection.clone(),
            target,
            profile: None,
        };
        Ok(Prepared {
            host: Arc::new(host),
            catalog: Arc::new(catalog),
            request,
            process: std::process::id(),
        })
    }
}
