//! The machine and the definitions that a command works with.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use pmctop::Error;
use pmctop_catalog::name::excerpt;
use pmctop_core::catalog::Catalog;
pub use pmctop_core::catalog::own_definitions;
use pmctop_core::derive::Level;
use pmctop_core::plan::{MachineCatalog, Request, Target};
use pmctop_core::sampler::Sampler;
use pmctop_core::source::demo::{Scene, Simulation};
use pmctop_core::source::{Choice, Clock, Host, Live};
use pmctop_core::tasks::TaskKind;
use pmctop_core::verdict::unknown_levels;

use crate::launch::Counting;
use crate::options::{CountOptions, SourceOptions};
use crate::shutdown;
use crate::sink::tell;

/// The family that `--demo` alone simulates.
const DEMO_FAMILY: &str = "zen4";

#[derive(Clone)]
pub struct Session {
    pub host: Arc<Host>,
    pub catalog: Arc<Catalog>,
    choice: Choice,
}

/// The machine that `--demo FAMILY[:CPUS]` asks for, and its definitions.
fn simulate(demo: &str, load: &[PathBuf]) -> Result<(Host, Catalog)> {
    let (family, cpus) = match demo.split_once(':') {
        None => (demo, None),
        Some((family, cpus)) => {
            let Ok(cpus) = cpus.parse() else {
                let why = format!("in `{}`: write the CPUs as in zen2:64", excerpt(demo));
                return Err(Error::Usage(why).into());
            };
            (family, Some(cpus))
        }
    };
    let family = if family.is_empty() {
        DEMO_FAMILY
    } else {
        family
    };
    let mut catalog = Catalog::for_family(family)?;
    catalog.load(load)?;
    let simulation = Simulation::new(&catalog, cpus, Scene::Story, Clock::real())?;
    Ok((Host::simulated(simulation), catalog))
}

impl Session {
    pub fn open(options: &SourceOptions) -> Result<Self> {
        if options.replay.is_some() {
            let why = "--replay works with the monitor, `stat`, `record` and `info`, and takes no command";
            return Err(Error::Usage(why.to_owned()).into());
        }
        let paths: Vec<_> = own_definitions()
            .into_iter()
            .chain(options.load.iter().cloned())
            .collect();
        let (host, catalog) = match options.demo.as_deref() {
            None => {
                let host = Host::detect()?.with_guardian();
                let mut catalog = Catalog::for_cpu(&host.machine.identity);
                catalog.load(&paths)?;
                (host, catalog)
            }
            Some(demo) => simulate(demo, &paths)?,
        };
        for warning in unknown_levels(&catalog.files) {
            tell(warning);
        }
        let host = Arc::new(host);
        shutdown::restore_at_exit(host.clone());
        let catalog = Arc::new(catalog);
        Ok(Self {
            host,
            catalog,
            choice: options.source,
        })
    }

    pub fn definitions(&self) -> MachineCatalog<'_> {
        MachineCatalog::new(&self.catalog, &self.host.machine, self.host.kernel.as_ref())
    }

    /// Whether a request's view is a tree. One that names no view costs nothing to ask about.
    pub fn is_tree(&self, request: &Request) -> bool {
        request.selection.view.is_some() && self.definitions().is_tree(&request.selection)
    }

    pub fn source(&self) -> Live {
        Live::new(self.host.clone(), self.catalog.clone(), self.choice)
    }

    /// What to count while a command runs: the command, unless the options or the source rule that out.
    pub fn request_for_command(&self, options: &CountOptions) -> Request {
        let mut request = options.request();
        if request.target == Target::busiest(TaskKind::Thread, None)
            && !options.all
            && self.source().why_no_commands().is_none()
        {
            request.target = Target::CommandThreads {
                id: 0,
                in_intervals: true,
            };
        }
        if matches!(request.target, Target::Busiest(_))
            && !options.all
            && options.processes.is_empty()
        {
            tell(format_args!(
                "--by {} follows the whole machine, as -a does",
                options.level().name()
            ));
        }
        if request.target == Target::Machine && !options.all {
            match self.source().why_no_commands() {
                None => request.target = Target::COMMAND,
                Some(why) => tell(format_args!(
                    "{why}, so this counts the whole machine, as -a does"
                )),
            }
        }
        request
    }

    /// Gives a tree a depth if it has none, for a run that cannot follow the bottleneck, and tells why.
    pub fn fix_depth(&self, request: &mut Request, why: &str) {
        if request.selection.tree.depth.is_none() && self.is_tree(request) {
            tell(format_args!(
                "{why}: those down to level 2, or to the level that --depth gives"
            ));
            request.selection.tree.depth = Some(2);
        }
    }

    /// What to count, and how often, while a command runs.
    pub fn counting_for_command(&self, options: &CountOptions) -> Result<Counting> {
        self.check_level(options)?;
        let mut request = self.request_for_command(options);
        if matches!(request.target, Target::CommandThreads { .. }) {
            let why = "a command's threads keep the nodes that they start with";
            self.fix_depth(&mut request, why);
        }
        Ok(Counting {
            request,
            interval: options.interval(),
        })
    }

    /// Refuses a `--by` that can have no rows.
    pub fn check_level(&self, options: &CountOptions) -> Result<()> {
        let is_sampled = options.level().detail().is_some();
        if options.rate.is_some() && !is_sampled && !options.is_for_screen {
            let why = "--rate goes with --by function or --by line; -I sets the interval";
            return Err(Error::Usage(why.to_owned()).into());
        }
        if !options.processes.is_empty()
            && !is_sampled
            && !matches!(
                options.level(),
                Level::Thread | Level::Process | Level::Type | Level::Machine
            )
        {
            let why = "a process is counted wherever it runs, so with -p the levels are line, function, thread, process, type and machine; \
                for CPUs and caches, count its cgroup with -G, or leave out -p";
            return Err(Error::Usage(why.to_owned()).into());
        }
        if !options.tids.is_empty()
            && !is_sampled
            && !matches!(
                options.level(),
                Level::Thread | Level::Type | Level::Machine
            )
        {
            let why = "a thread is counted wherever it runs, so with -t the levels are line, function, thread, type and machine";
            return Err(Error::Usage(why.to_owned()).into());
        }
        if options.cgroups.len() > 1
            && !matches!(
                options.level(),
                Level::Cgroup | Level::Type | Level::Machine
            )
        {
            let why = "with several cgroups the levels are cgroup, type and machine; for the others, name one";
            return Err(Error::Usage(why.to_owned()).into());
        }
        if options.level() == Level::L3 && !self.host.machine.has_l3() {
            return Err(
                Error::Usage("this machine reports no L3; try --by socket".to_owned()).into(),
            );
        }
        Ok(())
    }

    /// Starts counting what the options ask for.
    pub fn sampler(&self, options: &CountOptions) -> Result<Sampler> {
        self.check_level(options)?;
        Ok(Sampler::start(
            Box::new(self.source()),
            options.request(),
            options.interval(),
        )?)
    }
}
