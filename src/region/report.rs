//! A region's values.

use std::fmt;
use std::time::SystemTime;

use pmctop_catalog::name::{excerpt, same, suggestion};
use pmctop_drivers::Obstacle;

use crate::{Error, Result};
use pmctop_core::derive::{Frame, Grouping, Layout, Level};
use pmctop_core::machine::CpuId;
use pmctop_core::output::Format;
use pmctop_core::output::text::clean;
use pmctop_core::sample::Missing;

pub(super) const GROUPING: Grouping = Grouping::By(Level::Cpu);

/// The events and metrics of a region. It prints as a table.
///
/// Values are in base units (fractions of 1, hertz, bytes a second), and counts are scaled up if
/// their events had to take turns on the counters.
///
/// ```no_run
/// let mut counters = pmctop::Setup::new().events("page-faults").metrics("ipc").open()?;
/// let (_, report) = counters.measure(|| "text".repeat(100_000))?;
/// for value in report.values() {
///     match value.number {
///         Some(number) => println!("{}: {number}", value.name),
///         None => println!("{} is missing: {:?}", value.name, value.remark),
///     }
/// }
/// # Ok::<(), pmctop::Error>(())
/// ```
#[derive(Clone)]
pub struct Report(Frame);

/// One event or metric of a [`Report`], with all that is known of it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Value {
    /// An event's `name=`, or else the name as it was given.
    pub name: String,
    /// `None` if it was not counted, which is not the same as 0.
    pub number: Option<f64>,
    /// The share of the region, from 0 to 1, in which it was counted. Below 1, the number is an estimate.
    pub coverage: f64,
    /// The number lacks some of its parts, or is outside its valid range.
    pub is_doubtful: bool,
    /// Why it is missing or doubtful, or that it rests on an undocumented event.
    pub remark: Option<String>,
}

impl Value {
    /// The number, if it is there and not doubtful.
    ///
    /// # Errors
    /// [`Error::Unavailable`], with the remark.
    pub fn get(&self) -> Result<f64> {
        if let Some(number) = self.number
            && !self.is_doubtful
        {
            return Ok(number);
        }
        let remark = self
            .remark
            .as_deref()
            .unwrap_or(Missing::Elsewhere.reason());
        Err(Obstacle::without_fix(format!("{}: {remark}", excerpt(&self.name))).into())
    }
}

impl Report {
    pub(super) fn new(mut frame: Frame) -> Self {
        // Read here, so that neither side of a region pays for it.
        frame.unix_nanos = SystemTime::UNIX_EPOCH
            .elapsed()
            .map_or(0, |time| time.as_nanos() as i64);
        frame.is_total = true;
        Self(frame)
    }

    /// The number of an event or metric. Letter case is ignored, and `-` is the same as `_`.
    ///
    /// # Errors
    /// [`Error::Usage`] if the name was not asked for. [`Error::Unavailable`], with the reason, if
    /// the number is missing or doubtful.
    pub fn get(&self, name: &str) -> Result<f64> {
        self.value(name)?.get()
    }

    /// An event or metric, even if it is missing or doubtful.
    ///
    /// # Errors
    /// If the name was not asked for.
    pub fn value(&self, name: &str) -> Result<Value> {
        Ok(self.value_at(Layout::TOTAL, self.column(name)?))
    }

    /// An event or metric on one CPU, by the system's number for it.
    ///
    /// A counter that CPUs share, such as an L3's, gives each of them the whole count.
    ///
    /// # Errors
    /// If the name was not asked for, there is no such CPU, or the scope is not all CPUs.
    pub fn value_on_cpu(&self, cpu: u32, name: &str) -> Result<Value> {
        let column = self.column(name)?;
        let layout = &self.0.layout;
        if layout.plan.target.is_task() {
            return Err(Error::Usage(
                "a thread is counted wherever it runs; count all CPUs".to_owned(),
            ));
        }
        let holds_it = |&index: &usize| {
            let row = &layout.rows[index];
            row.level != Level::Box
                && row.cpus.contains(&CpuId(cpu))
                && self.0.cells(index)[column].value != Err(Missing::Elsewhere)
        };
        let finest = (0..layout.rows.len()).rfind(holds_it);
        let row = finest.ok_or_else(|| Error::Usage(format!("there is no CPU {cpu} online")))?;
        Ok(self.value_at(row, column))
    }

    /// Every metric, and then every event.
    pub fn values(&self) -> impl Iterator<Item = Value> {
        (0..self.0.plan().columns.len()).map(|column| self.value_at(Layout::TOTAL, column))
    }

    /// The elapsed time. For a named region, the sum over its calls and threads.
    pub fn seconds(&self) -> f64 {
        self.0.seconds
    }

    /// What to know when reading the values, such as that only user mode was counted. The table ends with these.
    pub fn notes(&self) -> &[String] {
        &self.0.plan().notes
    }

    /// One line of JSON, as `pmctop stat --format json` prints.
    pub fn to_json(&self) -> String {
        self.text(Format::Json)
    }

    /// A header and rows, as `pmctop stat --format csv` prints.
    pub fn to_csv(&self) -> String {
        self.text(Format::Csv)
    }

    fn text(&self, format: Format) -> String {
        let mut bytes = Vec::new();
        format.writer().write(&self.0, &mut bytes);
        String::from_utf8_lossy(&bytes).into_owned()
    }

    fn column(&self, name: &str) -> Result<usize> {
        let names = || self.0.plan().columns.iter().map(|column| &*column.name);
        // Two labels may differ only in case.
        let exact = names().position(|known| known == name);
        exact
            .or_else(|| names().position(|known| same(known, name)))
            .ok_or_else(|| {
                Error::Usage(format!(
                    "`{}` was not asked for{}",
                    excerpt(name),
                    suggestion(name, names())
                ))
            })
    }

    fn value_at(&self, row: usize, column: usize) -> Value {
        let cell = self.0.cells(row)[column];
        let column = &self.0.plan().columns[column];
        Value {
            name: column.name.clone(),
            number: cell.value.ok(),
            coverage: cell.coverage.into(),
            is_doubtful: cell.value.is_ok() && !cell.is_plain(),
            remark: Some(cell.remark(column).into_owned()).filter(|remark| !remark.is_empty()),
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.text(Format::Table).trim_end())?;
        self.notes()
            .iter()
            .try_for_each(|note| write!(f, "\nnote: {}", clean(note)))
    }
}

impl fmt::Debug for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.values()).finish()
    }
}
