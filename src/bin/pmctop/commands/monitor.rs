//! `pmctop` with no command: the live monitor.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result};
use pmctop_core::plan::Selection;
use pmctop_core::sampler::Sampler;
use pmctop_core::source::Drilling;

use crate::launch::CommandLine;
use crate::options::{CountOptions, SourceOptions, offer_replay};
use crate::replay;
use crate::session::Session;
use crate::shutdown;
use crate::times::ReplayOptions;
use crate::tui::config::{Config, Palette};
use crate::tui::{self, App};
use crate::watched::HeldCommand;

pub const EXAMPLES: &str = "Examples:
  sudo pmctop                   IPC, hitrates and power on each CPU; press ? for the keys
  sudo pmctop --view branches   start in another view
  pmctop -- make -j8            watch a command; quitting ends it
  pmctop --demo zen2:64         a simulated machine; needs no counters
  pmctop --replay night.pmc     go through a recording";

/// A new view has values at once, and steadier ones soon after.
const FIRST_INTERVALS: [Duration; 2] = [Duration::from_millis(50), Duration::from_millis(250)];

#[derive(clap::Args)]
#[command(mut_arg("replay", offer_replay))]
pub struct Monitor {
    #[command(flatten)]
    count: CountOptions,
    #[command(flatten)]
    source: SourceOptions,
    #[command(flatten)]
    replay: ReplayOptions,
    #[command(flatten)]
    command: CommandLine,
    /// Show each cell's change from this recording
    #[arg(long, value_name = "FILE", help_heading = "Screen")]
    baseline: Option<PathBuf>,
    /// The colours [default: auto, or mono with NO_COLOR]
    #[arg(long, value_enum, ignore_case = true, help_heading = "Screen")]
    theme: Option<Palette>,
}

impl Monitor {
    pub fn run(mut self) -> Result<ExitCode> {
        let mut config = Config::read()?;
        config.theme = Some(Palette::choose(self.theme, config.theme));
        self.count.is_for_screen = true;
        if self.command.is_given() {
            return self.watch_command(config);
        }
        let mut session = None;
        let stream = if let Some(path) = &self.source.replay {
            shutdown::end_on_panic();
            replay::open_stream(
                path,
                &self.count,
                &self.source,
                &self.replay,
                &Default::default(),
            )?
        } else {
            let session = session.insert(Session::open(&self.source)?);
            shutdown::end_on_signals()?;
            Box::new(self.start_sampler(session, &config)?)
        };
        tui::require_terminal()?;
        shutdown::end_on_signals()?;
        let mut app = App::new(&*stream, session, &self.count, config);
        let stream = match stream.into_seekable() {
            Ok(file) => {
                app.play_file(*file, &self.source.load, self.count.count)?;
                None
            }
            Err(stream) => Some(stream),
        };
        if let Some(path) = &self.baseline {
            app.load_baseline(path)?;
        }
        tui::run(app, stream, self.count.count)?;
        Ok(ExitCode::SUCCESS)
    }

    fn watch_command(mut self, config: Config) -> Result<ExitCode> {
        tui::require_terminal()?;
        let held = HeldCommand::new(&self.command)?;
        let session = Session::open(&self.source)?;
        shutdown::end_on_signals()?;
        let note = held.aim(&mut self.count, &session)?;
        let (command, stream) = held.count(self.start_sampler(&session, &config)?)?;
        let mut app = App::new(&*stream, Some(session), &self.count, config);
        app.command = Some(command.clone());
        if let Some(note) = note {
            app.chrome.tell(note);
        }
        if let Some(path) = &self.baseline {
            app.load_baseline(path)?;
        }
        let shown = tui::run(app, Some(stream), self.count.count);
        let status = command.finish();
        shown.and(status)
    }

    /// Starts counting, with the config file's view and interval where the options give none.
    fn start_sampler(&mut self, session: &Session, config: &Config) -> Result<Sampler> {
        self.count.interval = self.count.interval.or(config.interval);
        let mut from_config = None;
        if self.count.selection.get() == Selection::default() {
            from_config = config.view.as_ref();
            self.count.selection.view = from_config.cloned();
        }
        session.resolve(&mut self.count)?;
        session.check_level(&self.count)?;
        let source = Box::new(Drilling::new(session.source(), session.source()));
        let started = Sampler::start(source, self.count.request(), self.count.interval());
        let mut sampler = match from_config {
            Some(view) => started.with_context(|| {
                format!("with the view `{view}` from {}", config.path.display())
            })?,
            None => started?,
        };
        // The intervals that -n asks for are whole ones.
        if self.count.count.is_none() {
            for interval in FIRST_INTERVALS {
                sampler = sampler.with_first_interval(interval);
            }
        }
        Ok(sampler)
    }
}
