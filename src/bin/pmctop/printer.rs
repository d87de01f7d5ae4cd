//! Writes frames to a sink, in one format.

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::sync::Arc;

use anyhow::Result;
use pmctop_core::catalog::Catalog;
use pmctop_core::derive::{Frame, Grouping, IntervalFrames, Layout, Totals};
use pmctop_core::output::{Format, FrameWriter, PerfStyle};
use pmctop_core::plan::{Kind, MachineCatalog, Plan};
use pmctop_core::recording::built_in_catalog;
use pmctop_core::sample::Sample;
use pmctop_core::source::Host;
use pmctop_core::verdict::{Verdict, Verdicts};

use crate::session::Session;
use crate::sink::Sink;

/// Totals have a row for each process or cgroup that was ever followed. Past this many they are
/// printed and begun anew, so that a run of days does not fill the memory.
const MAX_TASKS_IN_TOTALS: usize = 4096;

pub struct Printer {
    sink: Sink,
    format: Format,
    writer: Box<dyn FrameWriter>,
    rules: Rules,
    /// Intervals end with their totals, although the format is for programs.
    sums_up: bool,
    /// Each frame replaces the last on the terminal.
    pub clears_screen: bool,
    /// What is about to be written. Its memory serves every frame.
    bytes: Vec<u8>,
}

impl Printer {
    /// Verdicts follow the session's rules, or without one, the built-in rules for the frames' machine.
    pub fn new(sink: Sink, format: Format, session: Option<&Session>) -> Self {
        let mut writer = format.writer();
        let mut writers_rules = Rules::new(session);
        writer.set_judge(Box::new(move |frame| {
            Some(writers_rules.judge(frame)?.sentence)
        }));
        if let Some(width) = sink.width {
            writer.set_width(width);
        }
        Self {
            sink,
            format,
            writer,
            rules: Rules::new(session),
            sums_up: false,
            clears_screen: false,
            bytes: Vec::new(),
        }
    }

    /// Writes one of perf's formats.
    pub fn like_perf(sink: Sink, style: PerfStyle, sums_up: bool) -> Self {
        Self {
            writer: style.writer(),
            sums_up,
            ..Self::new(sink, Format::Csv, None)
        }
    }

    /// Puts text before the next frame of a table.
    pub fn preface(&mut self, text: &str) {
        if self.format == Format::Table {
            self.bytes.extend(text.as_bytes());
        }
    }

    /// Breaks when the reader has gone.
    pub fn print(&mut self, frame: &Frame) -> Result<ControlFlow<()>> {
        if self.clears_screen && self.sink.width.is_some() && !frame.is_total {
            self.preface("\x1b[H\x1b[2J");
        }
        self.writer.write(frame, &mut self.bytes);
        if matches!(self.format, Format::Table | Format::Markdown) && self.conclude(frame) {
            self.bytes.push(b'\n');
        }
        self.send()
    }

    /// Gives the writer the verdict on a frame, and says whether there was one.
    fn conclude(&mut self, frame: &Frame) -> bool {
        let plan = frame.plan();
        // No rule speaks of the kernel's plain counts.
        let has_cores = plan.groups.iter().any(|group| group.core_type.is_some());
        let has_rows_to_name = plan.target.task_kind().is_some() || plan.profile.is_some();
        let has_metrics = plan
            .columns
            .iter()
            .any(|column| column.kind == Kind::Metric);
        if !(has_cores || has_rows_to_name || has_metrics) {
            return false;
        }
        let Some(verdict) = self.rules.judge(frame) else {
            return false;
        };
        if let Some(row) = verdict.culprit {
            self.writer.single_out(&frame.layout.rows[row].id);
        }
        // A tree's table has the sentence already, and lacks only the way on.
        let text = match (plan.is_tree(), &verdict.next_view) {
            (false, _) => verdict.to_string(),
            (true, Some(view)) => format!("Next: --view {view}"),
            (true, None) => return false,
        };
        self.writer.conclude(&text, &mut self.bytes);
        true
    }

    /// Ends the output. Breaks if the reader has gone.
    fn finish(mut self) -> Result<ControlFlow<()>> {
        self.writer.finish(&mut self.bytes);
        self.send()
    }

    /// Prints a run's only frame, and ends the output.
    pub fn print_only(mut self, frame: &Frame) -> Result<ControlFlow<()>> {
        self.rules.is_for_one_plan = true;
        self.writer.write(frame, &mut self.bytes);
        if !matches!(self.format, Format::Csv | Format::Json) {
            self.conclude(frame);
        }
        self.finish()
    }

    fn send(&mut self) -> Result<ControlFlow<()>> {
        if let (Format::Table, Some(width)) = (self.format, self.sink.width) {
            self.bytes = fitted(&String::from_utf8_lossy(&self.bytes), width).into_bytes();
        }
        let flow = self.sink.write(&self.bytes);
        self.bytes.clear();
        flow
    }
}

/// Breaks long sentences between their words, which a terminal would not. A table's rows fit already.
fn fitted(text: &str, width: usize) -> String {
    let options =
        textwrap::Options::new(width).word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::fill(text, options)
}

/// The rules of verdicts. They are read at their first use, so an output with no verdicts does not pay for them.
struct Rules {
    catalog: Option<Arc<Catalog>>,
    /// It tells which views are worth recommending.
    host: Option<Arc<Host>>,
    verdicts: Option<Verdicts>,
    /// No other plan will be judged, which makes them quicker to read.
    is_for_one_plan: bool,
}

impl Rules {
    fn new(session: Option<&Session>) -> Self {
        Self {
            catalog: session.map(|session| session.catalog.clone()),
            host: session.map(|session| session.host.clone()),
            verdicts: None,
            is_for_one_plan: false,
        }
    }

    fn judge(&mut self, frame: &Frame) -> Option<Verdict> {
        let verdicts = self.verdicts.get_or_insert_with(|| {
            let plan = frame.plan();
            let catalog = self
                .catalog
                .get_or_insert_with(|| Arc::new(built_in_catalog(plan)));
            let kernel = self.host.as_ref().and_then(|host| host.kernel.as_ref());
            let definitions = MachineCatalog::new(catalog, &plan.machine, kernel);
            if self.is_for_one_plan {
                Verdicts::for_plan(&definitions, plan)
            } else {
                Verdicts::new(&definitions)
            }
        });
        verdicts.judge(frame, Layout::TOTAL)
    }
}

/// Prints a frame for each interval between the samples that it is given. A table ends with their totals.
pub struct Intervals {
    printer: Printer,
    grouping: Grouping,
    frames: IntervalFrames,
    /// Only for a table, and for a page's verdict. In the other formats, every frame is an interval.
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
        if self.printer.sums_up || matches!(self.printer.format, Format::Table | Format::Html) {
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
        let Some(sum) = self.totals.take() else {
            return Ok(());
        };
        let Some(frame) = sum.totals.finish() else {
            return Ok(());
        };
        if self.printer.format == Format::Html {
            self.printer.conclude(&frame);
        } else if sum.intervals > 1 || self.printer.sums_up {
            let heading = format!("Totals of {} intervals:\n", sum.intervals);
            self.printer.preface(&heading);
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
        self.printer.finish().map(drop)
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
