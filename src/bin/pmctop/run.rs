//! Runs a stream of samples for a command that has no screen.

use std::ops::ControlFlow;

use anyhow::Result;
use pmctop_core::sample::Sample;
use pmctop_core::stream::{self, SampleStream};

use crate::shutdown;
use crate::sink::tell;

/// Gives each sample to `take`, for at most `count` intervals, and returns how many there were.
///
/// Notes and refusals go to stderr. Ctrl-C and the like end the stream with a last sample.
pub fn consume(
    stream: &mut dyn SampleStream,
    count: Option<u64>,
    take: impl FnMut(&Sample) -> Result<ControlFlow<()>>,
) -> Result<u64> {
    if let Some(handle) = stream.handle() {
        shutdown::finish_on_signals(handle)?;
    }
    stream::consume(stream, count, tell, take)
}
