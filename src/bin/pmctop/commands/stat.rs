//! `pmctop stat`

use std::ops::ControlFlow;
use std::process::ExitCode;

use anyhow::Result;
use pmctop::derive::{Deriver, Grouping};
use pmctop::sample::Sample;
use pmctop::sampler::Update;

use crate::options::{CountOptions, OutputOptions, SourceOptions};
use crate::replay::Replaying;
use crate::session::Session;
use crate::shutdown;
use crate::sink::{Sink, tell};

/// Print each interval
#[derive(clap::Args)]
#[command(after_help = "Examples:
  sudo pmctop stat --view l3 --by l3 -n 5
  sudo pmctop stat -M ipc,branch_mpki -I 100 --format csv -o run.csv
  pmctop stat --demo haswell -e cycles:u,r01c2 -n 1 --format json")]
pub struct Stat {
    #[command(flatten)]
    pub count: CountOptions,
    #[command(flatten)]
    pub output: OutputOptions,
    #[command(flatten)]
    pub source: SourceOptions,
    #[command(flatten)]
    pub command: crate::launch::CommandLine,
}

impl Stat {
    /// Prints tables to stdout.
    pub fn plain(count: CountOptions, source: SourceOptions) -> Self {
        Self { count, source, output: OutputOptions::default(), command: Default::default() }
    }

    pub fn run(self) -> Result<ExitCode> {
        if let Some(path) = self.source.replay.as_deref().filter(|_| !self.command.is_given()) {
            let replaying = Replaying::open(path, &self.count, &self.source, &self.output)?;
            replaying.plan.notes.iter().for_each(tell);
            return self.print(|consume| replaying.run(self.output.format, consume));
        }
        let session = Session::open(&self.source)?;
        shutdown::end_on_signals()?;
        if self.command.is_given() {
            let mut sink = Sink::beside_command(self.output.output.as_deref())?;
            let request = session.request_for_command(&self.count);
            let (ended, frame) = self.command.total(&session, &request, Grouping::By(self.count.level()))?;
            frame.plan().notes.iter().for_each(tell);
            let mut bytes = Vec::new();
            self.output.format.writer().write(&frame, &mut bytes);
            return sink.write(&bytes).map(|_| ended.status.into());
        }
        let sampler = session.sampler(&self.count)?;
        sampler.plan().notes.iter().for_each(tell);
        self.print(|consume| sampler.run(consume))
    }

    /// Prints a frame for each interval of the samples that `feed` gives.
    fn print(
        &self,
        feed: impl FnOnce(&mut dyn FnMut(Update) -> ControlFlow<()>) -> pmctop::Result<()>,
    ) -> Result<ExitCode> {
        let mut sink = Sink::open(self.output.output.as_deref())?;
        let (mut deriver, mut writer) =
            (Deriver::new(Grouping::By(self.count.level())), self.output.format.writer());
        let (mut earlier, mut bytes, mut left) =
            (None::<Sample>, Vec::new(), self.count.count.unwrap_or(u64::MAX));
        let mut outcome = Ok(ControlFlow::Continue(()));
        let fed = feed(&mut |update| {
            let Update::Sample(sample) = update else { return ControlFlow::Continue(()) };
            if let Some(frame) = earlier.as_ref().and_then(|earlier| deriver.derive(earlier, sample)) {
                bytes.clear();
                writer.write(frame, &mut bytes);
                outcome = sink.write(&bytes);
                left -= 1;
            }
            earlier.get_or_insert_with(|| sample.clone()).copy_from(sample);
            match outcome {
                Ok(flow) if left > 0 => flow,
                _ => ControlFlow::Break(()),
            }
        });
        bytes.clear();
        writer.finish(&mut bytes);
        let written = outcome.and_then(|_| sink.write(&bytes));
        fed?;
        written.map(|_| ExitCode::SUCCESS)
    }
}
