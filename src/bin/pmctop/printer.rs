//! Writes frames to a sink, in one format.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;
use pmctop_core::derive::{Frame, Grouping, IntervalFrames};
use pmctop_core::output::{Format, FrameWriter};
use pmctop_core::sample::Sample;

use crate::shutdown;
use crate::sink::{Sink, tell};

struct Output {
    sink: Sink,
    writer: Box<dyn FrameWriter>,
    bytes: Vec<u8>,
}

impl Output {
    fn emit(
        &mut self,
        fill: impl FnOnce(&mut dyn FrameWriter, &mut Vec<u8>),
    ) -> Result<ControlFlow<()>> {
        self.bytes.clear();
        fill(&mut *self.writer, &mut self.bytes);
        self.sink.write(&self.bytes)
    }
}

/// Empty once it is finished.
#[derive(Clone)]
pub struct Printer(Arc<Mutex<Option<Output>>>);

impl Printer {
    pub fn new(sink: Sink, format: Format) -> Self {
        let printer = Self(Arc::new(Mutex::new(Some(Output {
            sink,
            writer: format.writer(),
            bytes: Vec::new(),
        }))));
        // A page is written only at the end, and Ctrl-C is the usual end.
        if format == Format::Html {
            let printer = printer.clone();
            shutdown::at_exit(move || {
                let output = printer.0.try_lock().or_else(|_| {
                    // A frame is being added just now, unless that is what panicked.
                    std::thread::sleep(std::time::Duration::from_millis(250));
                    printer.0.try_lock()
                });
                if let Err(error) = finish(output.ok().and_then(|mut output| output.take()), None) {
                    tell(format_args!("{error:#}"));
                }
            });
        }
        printer
    }

    /// Breaks when the reader has gone.
    pub fn print(&self, frame: &Frame) -> Result<ControlFlow<()>> {
        let mut output = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        output
            .as_mut()
            .map_or(Ok(ControlFlow::Break(())), |output| {
                output.emit(|writer, out| writer.write(frame, out))
            })
    }

    /// Ends the output; formats for people end with the sentence.
    pub fn finish(self, sentence: Option<&str>) -> Result<()> {
        // The lock is kept, so that a signal cannot end the process halfway through the page.
        let mut output = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        finish(output.take(), sentence)
    }
}

fn finish(output: Option<Output>, sentence: Option<&str>) -> Result<()> {
    let end = |writer: &mut dyn FrameWriter, out: &mut Vec<u8>| {
        sentence
            .into_iter()
            .for_each(|sentence| writer.conclude(sentence, out));
        writer.finish(out);
    };
    output.map_or(Ok(()), |mut output| output.emit(end).map(drop))
}

/// Prints a frame for each interval between the samples that it is given.
pub struct Intervals {
    printer: Printer,
    frames: IntervalFrames,
}

impl Intervals {
    pub fn new(printer: Printer, grouping: Grouping) -> Self {
        Self {
            printer,
            frames: IntervalFrames::new(grouping),
        }
    }

    /// Breaks when the reader has gone.
    pub fn take(&mut self, sample: &Sample) -> Result<ControlFlow<()>> {
        match self.frames.frame_to(sample) {
            Some(frame) => self.printer.print(frame),
            None => Ok(ControlFlow::Continue(())),
        }
    }

    pub fn finish(self) -> Result<()> {
        self.printer.finish(None)
    }
}
