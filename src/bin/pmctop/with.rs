//! `--with`: the machine and its busiest processes or cgroups at once.

use anyhow::Result;
use pmctop::Error;
use pmctop_core::plan::Request;
use pmctop_core::sampler::Sampler;
use pmctop_core::source::{Source, WithTasks};
use pmctop_core::tasks::TaskKind;

use crate::options::CountOptions;
use crate::session::Session;

#[derive(clap::Args, Clone, Debug, Default)]
pub struct WithOption {
    /// Beside the machine, also count its busiest processes or cgroups
    #[arg(
        long,
        value_enum,
        value_name = "KIND",
        ignore_case = true,
        help_heading = "What to count"
    )]
    with: Option<With>,
}

#[derive(clap::ValueEnum, Clone, Copy, Debug)]
enum With {
    Process,
    Cgroup,
}

impl WithOption {
    pub fn kind(&self) -> Option<TaskKind> {
        self.with.map(|with| match with {
            With::Process => TaskKind::Process,
            With::Cgroup => TaskKind::Cgroup,
        })
    }

    /// Settles the options. Beside `--with` a view of tasks does not bring its own rows, as the machine has rows too.
    pub fn resolve(&self, session: &Session, options: &mut CountOptions) -> Result<()> {
        match self.with {
            Some(_) => session.resolve_names(options),
            None => session.resolve(options),
        }
    }

    /// Starts counting what the settled options ask for.
    pub fn sampler(&self, session: &Session, options: &CountOptions) -> Result<Sampler> {
        session.check_level(options)?;
        let request = options.request();
        let source = self.source(session, &request)?;
        Ok(Sampler::start(source, request, options.interval())?)
    }

    /// The source for a request. With `--with`, each of its samples has the tasks' beside it.
    pub fn source(&self, session: &Session, request: &Request) -> Result<Box<dyn Source>> {
        let Some(kind) = self.kind() else {
            return Ok(Box::new(session.source()));
        };
        if request.target.is_task() {
            let why = "--with adds to the counts of whole CPUs; leave out -p, -G and --by, and give -a with a command";
            return Err(Error::Usage(why.to_owned()).into());
        }
        let both = WithTasks::new(session.source(), session.source(), kind);
        Ok(Box::new(both))
    }
}
