//! Runs a stream of samples for a command that has no screen.

use std::ops::ControlFlow;
use std::process::ExitCode;

use anyhow::Result;
use pmctop_core::plan::Column;
use pmctop_core::sample::Sample;
use pmctop_core::stream::{self, NamedColumns, SampleStream};

use crate::options::CountOptions;
use crate::shutdown;
use crate::sink::tell;

/// How a stream went.
#[derive(Clone, Copy)]
pub struct Outcome {
    pub intervals: u64,
    /// An event or metric named with `-e` or `-M` was never counted.
    lacks_named: bool,
}

impl Outcome {
    /// Tells of each named column that was never counted, unless the plan's notes have given the cause.
    pub fn of<'a>(never_counted: impl Iterator<Item = &'a Column>, intervals: u64) -> Self {
        let mut lacks_named = false;
        for column in never_counted {
            lacks_named = true;
            if column.unavailable.is_none() {
                tell(format_args!(
                    "{} was never counted, as its counters did not work",
                    column.name
                ));
            }
        }
        Self {
            intervals,
            lacks_named,
        }
    }

    pub fn status(self) -> ExitCode {
        self.status_after_command(0)
    }

    /// The command's own failure comes first.
    pub fn status_after_command(self, command_status: u8) -> ExitCode {
        if command_status == 0 && self.lacks_named {
            ExitCode::FAILURE
        } else {
            command_status.into()
        }
    }
}

/// Gives each sample to `take`, for at most `-n` intervals.
///
/// Notes and refusals go to stderr. Ctrl-C and the like end the stream with a last sample.
pub fn consume(
    stream: &mut dyn SampleStream,
    options: &CountOptions,
    mut take: impl FnMut(&Sample) -> Result<ControlFlow<()>>,
) -> Result<Outcome> {
    if let Some(handle) = stream.handle() {
        shutdown::finish_on_signals(handle)?;
    }
    let is_file = stream.capabilities().can_seek;
    if is_file {
        shutdown::cut_short_on_signals()?;
    }
    let mut named = NamedColumns::new(&options.selection.get(), stream.first_plan());
    let intervals = stream::consume(stream, options.count, tell, |sample| {
        if is_file && shutdown::is_cut_short() {
            return Ok(ControlFlow::Break(()));
        }
        named.take(sample);
        take(sample)
    })?;
    Ok(Outcome::of(named.never_counted(), intervals))
}
