//! `pmctop` with no command: the live monitor.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use pmctop_core::plan::Selection;

use crate::options::{CountOptions, SourceOptions, offer_replay};
use crate::replay;
use crate::session::Session;
use crate::shutdown;
use crate::tui::config::{Config, Palette};
use crate::tui::{self, App, Feed, Origin, Playback};

pub const EXAMPLES: &str = "Examples:
  sudo pmctop                   IPC, hitrates and power on each CPU; press ? for the keys
  sudo pmctop --view branches   start in another view
  pmctop --demo zen2:64         a simulated machine; needs no counters
  pmctop --replay night.pmc     go through a recording";

#[derive(clap::Args)]
#[command(mut_arg("replay", offer_replay))]
pub struct Monitor {
    #[command(flatten)]
    count: CountOptions,
    #[command(flatten)]
    source: SourceOptions,
    /// Show each cell's change from this recording
    #[arg(long, value_name = "FILE", help_heading = "Screen")]
    baseline: Option<PathBuf>,
    /// The colours [default: auto, or mono with NO_COLOR]
    #[arg(long, value_enum, ignore_case = true, help_heading = "Screen")]
    theme: Option<Palette>,
}

impl Monitor {
    pub fn run(mut self) -> Result<ExitCode> {
        let config = Config::read()?;
        let (mut app, sampler) = match &self.source.replay {
            Some(path) => {
                let stream =
                    replay::open_stream(path, &self.count, &self.source, &Default::default())?;
                let Ok(replaying) = stream.into_seekable() else {
                    anyhow::bail!(
                        "the monitor replays only files; read a pipe with `pmctop stat --replay`"
                    );
                };
                tui::require_terminal()?;
                shutdown::end_on_panic();
                shutdown::end_on_signals()?;
                let plan = replaying.plan.clone();
                let playback = Playback::new(*replaying, &self.source.load, self.count.count)?;
                (
                    App::new(
                        Origin::Replay(Box::new(playback)),
                        plan,
                        &self.count,
                        config,
                        self.theme,
                    )?,
                    None,
                )
            }
            None => {
                let session = Session::open(&self.source)?;
                shutdown::end_on_signals()?;
                let has_chosen = self.count.request().selection != Selection::default();
                let configured = config.view.clone().filter(|_| !has_chosen);
                self.count.selection.view = self.count.selection.view.or(configured.clone());
                self.count.interval = self.count.interval.or(config.interval);
                let sampler = match (session.sampler(&self.count), configured) {
                    (failed @ Err(_), Some(view)) => failed.with_context(|| {
                        format!("with the view `{view}` from {}", config.path.display())
                    })?,
                    (sampler, _) => sampler?,
                };
                tui::require_terminal()?;
                let origin = Origin::Live {
                    session,
                    sampler_handle: sampler.handle(),
                };
                (
                    App::new(
                        origin,
                        sampler.plan().clone(),
                        &self.count,
                        config,
                        self.theme,
                    )?,
                    Some(sampler),
                )
            }
        };
        if let Some(path) = &self.baseline {
            app.load_baseline(path)?;
        }
        let feed = sampler
            .map(|sampler| Feed::start(sampler, self.count.count))
            .transpose()?;
        tui::run(app, feed).map(|()| ExitCode::SUCCESS)
    }
}
