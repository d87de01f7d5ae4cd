//! Writes frames to a sink, in one format.

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::sync::Arc;

use anyhow::Result;
use pmctop_core::catalog::Catalog;
use pmctop_core::derive::{Frame, Grouping, IntervalFrames, Totals};
use pmctop_core::output::{Format, FrameWriter, Judge};
use pmctop_core::plan::{Kind, MachineCatalog, Plan};
use pmctop_core::recording::built_in_catalog;
use pmctop_core::sample::Sample;
use pmctop_core::verdict::{Verdict, Verdicts};

use crate::sink::Sink;

/// Totals have a row for each process or cgroup that was ever followed. Past this many they are
/// printed and begun anew, so that a run of days does not fill the memory.
const MAX_TASKS_IN_TOTALS: usize = 4096;

pub struct Printer {
    sink: Sink,
    format: Format,
    writer: Box<dyn FrameWriter>,
    /// Names the task that stands out in an interval.
    leader: Judge,
    /// What is about to be written. Its memory serves every frame.
    bytes: Vec<u8>,
}

impl Printer {
    /// Verdicts follow the rules in `catalog`, or without one, the built-in rules for the frames' machine.
    pub fn new(sink: Sink, format: Format, catalog: Option<Arc<Catalog>>) -> Self {
        let mut writer = format.writer();
        writer.set_judge(judge(catalog.clone(), |rules, frame| rules.judge(frame, 0)));
        Self {
            sink,
            format,
            writer,
            leader: judge(catalog, Verdicts::leader),
            bytes: Vec::new(),
        }
    }

    /// Breaks when the reader has gone.
    pub fn print(&mut self, frame: &Frame) -> Result<ControlFlow<()>> {
        self.writer.write(frame, &mut self.bytes);
        if self.format == Format::Table
            && frame.plan().target.task_kind().is_some()
            && let Some(sentence) = (self.leader)(frame)
        {
            self.writer.conclude(&sentence, &mut self.bytes);
            self.bytes.push(b'\n');
        }
        self.send()
    }

    /// Ends the output; formats for people end with the sentence. Breaks if the reader has gone.
    pub fn finish(mut self, sentence: Option<&str>) -> Result<ControlFlow<()>> {
        if let Some(sentence) = sentence {
            self.writer.conclude(sentence, &mut self.bytes);
        }
        self.writer.finish(&mut self.bytes);
        self.send()
    }

    /// Prints a run's only frame, and ends the output.
    pub fn print_only(mut self, frame: &Frame, sentence: Option<&str>) -> Result<ControlFlow<()>> {
        self.writer.write(frame, &mut self.bytes);
        self.finish(sentence)
    }

    fn send(&mut self) -> Result<ControlFlow<()>> {
        let flow = self.sink.write(&self.bytes);
        self.bytes.clear();
        flow
    }
}

/// The rules are read at the first call, so a format with no verdicts does not pay for them.
fn judge(
    mut catalog: Option<Arc<Catalog>>,
    ask: fn(&Verdicts, &Frame) -> Option<Verdict>,
) -> Judge {
    let mut verdicts = None;
    Box::new(move |frame| {
        let verdicts = verdicts.get_or_insert_with(|| {
            let plan = frame.plan();
            let catalog = catalog.get_or_insert_with(|| Arc::new(built_in_catalog(plan)));
            Verdicts::new(&MachineCatalog::new(catalog, &plan.machine, None))
        });
        Some(ask(verdicts, frame)?.sentence)
    })
}

/// Prints a frame for each interval between the samples that it is given. A table ends with their totals.
pub struct Intervals {
    printer: Printer,
    grouping: Grouping,
    frames: IntervalFrames,
    /// Only for a table. In the other formats, programs expect every frame to be an interval.
    totals: Option<IntervalTotals>,
    has_begun: bool,
}

/// The sum of some intervals that have the same columns.
struct IntervalTotals {
    plan: Arc<Plan>,
    totals: Totals,
    intervals: u64,
    task_ids: HashSet<u32>,
}

impl Intervals {
    pub fn new(printer: Printer, grouping: Grouping) -> Self {
        Self {
            printer,
            grouping,
            frames: IntervalFrames::new(grouping),
            totals: None,
            has_begun: false,
        }
    }

    /// Breaks when the reader has gone.
    pub fn take(&mut self, sample: &Sample) -> Result<ControlFlow<()>> {
        self.has_begun = true;
        self.printer.sink.begin()?;
        if self.printer.format == Format::Table {
            self.add_to_totals(sample)?;
        }
        let Some(frame) = self.frames.frame_to(sample) else {
            return Ok(ControlFlow::Continue(()));
        };
        let flow = self.printer.print(frame)?;
        if let Some(sum) = &mut self.totals {
            sum.intervals += 1;
            if sum.task_ids.len() > MAX_TASKS_IN_TOTALS {
                self.print_totals()?;
                self.add_to_totals(sample)?;
            }
        }
        Ok(flow)
    }

    fn add_to_totals(&mut self, sample: &Sample) -> Result<()> {
        if let Some(sum) = &mut self.totals
            && !Arc::ptr_eq(&sum.plan, &sample.plan)
        {
            if counts_the_same(&sum.plan, &sample.plan) {
                sum.plan = sample.plan.clone();
            } else {
                // A recording from the monitor may hold several views, each with totals of its own.
                self.print_totals()?;
            }
        }
        let sum = self.totals.get_or_insert_with(|| IntervalTotals {
            plan: sample.plan.clone(),
            totals: Totals::new(self.grouping),
            intervals: 0,
            task_ids: HashSet::new(),
        });
        let threads = sample.threads.iter().map(|thread| &thread.task);
        for task in sample.tasks.slots.iter().flatten().chain(threads) {
            sum.task_ids.insert(task.id);
        }
        sum.totals.add(sample);
        Ok(())
    }

    fn print_totals(&mut self) -> Result<()> {
        if let Some(sum) = self.totals.take()
            && sum.intervals > 1
            && let Some(frame) = sum.totals.finish()
        {
            let heading = format!("Totals of {} intervals:\n", sum.intervals);
            self.printer.bytes.extend(heading.as_bytes());
            // If the reader has gone, the next write says so again.
            let _ = self.printer.print(&frame)?;
        }
        Ok(())
    }

    /// Writes nothing if no sample came, as when a command could not be started.
    pub fn finish(mut self) -> Result<()> {
        if !self.has_begun {
            return Ok(());
        }
        self.print_totals()?;
        self.printer.finish(None).map(drop)
    }
}

/// Whether two plans serve one request, as those before and after a hotplug do.
fn counts_the_same(a: &Plan, b: &Plan) -> bool {
    fn chosen(plan: &Plan) -> impl Iterator<Item = &String> {
        let columns = plan
            .columns
            .iter()
            .filter(|column| column.kind != Kind::Input);
        columns.map(|column| &column.name)
    }
    a.target == b.target && chosen(a).eq(chosen(b))
}
