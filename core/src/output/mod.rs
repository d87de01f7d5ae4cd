//! Writes frames as text. Each writer lays out once for a plan what does not change, and allocates nothing for a frame.

mod bands;
mod code_table;
mod csv;
mod json;
mod perf_lines;
pub mod prometheus;
mod remarks;
pub mod report;
mod table;
pub mod text;
mod tree_table;

use std::sync::Arc;

use jiff::fmt::temporal::DateTimePrinter;
use pmctop_catalog::definitions::ValueUnit;

pub use bands::usual_width;
pub use perf_lines::PerfStyle;
pub use remarks::{USER_MODE_ONLY, controls_note, coverage_note, origin_note};

use crate::derive::{Frame, Layout, RowId};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Format {
    /// Aligned columns, for people
    #[default]
    Table,
    /// One header, then a line for each row, in base units
    Csv,
    /// One object a line, in base units
    Json,
    /// A table for each interval, to paste into a message
    Markdown,
    /// One self-contained page with tables and charts, written at the end
    Html,
}

/// Gives the sentence on what limits a frame's total, if there is one.
pub type Judge = Box<dyn FnMut(&Frame) -> Option<String> + Send>;

/// Turns frames into bytes.
pub trait FrameWriter: Send {
    /// Appends a frame to `out`.
    fn write(&mut self, frame: &Frame, out: &mut Vec<u8>);

    /// Takes a judge, if the format has a verdict in every frame. Other formats never call one.
    fn set_judge(&mut self, _judge: Judge) {}

    /// Takes the width of the terminal, if the format is laid out for one.
    fn set_width(&mut self, _width: usize) {}

    /// Takes the row that the closing sentence names, if the format charts rows.
    fn single_out(&mut self, _row: &RowId) {}

    /// Adds a closing sentence, if the format is for people. It comes before [`finish`](Self::finish).
    fn conclude(&mut self, _sentence: &str, _out: &mut Vec<u8>) {}

    /// Appends what comes after the last frame.
    fn finish(&mut self, _out: &mut Vec<u8>) {}
}

impl Format {
    pub fn writer(self) -> Box<dyn FrameWriter> {
        match self {
            Self::Table => Box::<table::Table>::default(),
            Self::Csv => Box::<csv::Csv>::default(),
            Self::Json => Box::<json::Json>::default(),
            Self::Markdown => Box::new(report::Markdown),
            Self::Html => Box::<report::Html>::default(),
        }
    }
}

/// Something worked out from a layout, and kept for as long as frames have that layout.
struct PerLayout<T>(Option<(Arc<Layout>, T)>);

impl<T> Default for PerLayout<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T> PerLayout<T> {
    fn get(&mut self, layout: &Arc<Layout>, make: impl FnOnce(&Layout) -> T) -> &mut T {
        self.0.take_if(|(known, _)| !Arc::ptr_eq(known, layout));
        let (_, value) = self.0.get_or_insert_with(|| (layout.clone(), make(layout)));
        value
    }
}

/// Appends a value in base units. The bytes do not depend on the locale.
fn push_number(out: &mut Vec<u8>, value: f64, measure: ValueUnit) {
    if measure == ValueUnit::Count && value.abs() < 9e18 {
        // This rounds without `round`, which is a call into the C library on x86-64.
        let whole = (value + 0.5f64.copysign(value)) as i64;
        out.extend_from_slice(itoa::Buffer::new().format(whole).as_bytes());
    } else if value == 1.0 {
        // Nearly every row has it as its coverage, and round numbers are ryu's slowest.
        out.extend_from_slice(b"1.0");
    } else {
        out.extend_from_slice(ryu::Buffer::new().format_finite(value).as_bytes());
    }
}

/// Appends a wall-clock time as in `2027-01-02T10:00:01.000Z`.
fn push_time(out: &mut Vec<u8>, unix_nanos: i64) {
    // Writing to memory cannot fail.
    let _ = DateTimePrinter::new()
        .precision(Some(3))
        .print_timestamp(&text::timestamp(unix_nanos), out);
}
