//! Says which functions or lines are behind a value.

use pmctop_catalog::name::same;
use pmctop_catalog::program::Load;

use super::{Frame, Level};
use crate::plan::{Binding, Column, Kind, Plan};

impl Plan {
    /// Whether a column is a count of which each function has a share, or could have if it were sampled.
    pub fn is_shared_out(&self, column: &Column) -> bool {
        let bindings = column.bindings.iter().flatten();
        let mut inputs = bindings.flat_map(|binding| &binding.inputs).peekable();
        column.kind != Kind::Metric
            && inputs.peek().is_some()
            && inputs.all(|id| match &self.profile {
                Some(profile) => profile.events.contains(id),
                None => self.member(*id).event.can_be_sampled(),
            })
    }

    /// The count that makes a column worse, if functions have shares of it: the misses behind an MPKI,
    /// or a count itself. A metric such as IPC has none.
    pub fn cause_of(&self, column: usize) -> Option<usize> {
        let own = &self.columns[column];
        if own.kind != Kind::Metric {
            return self.is_shared_out(own).then_some(column);
        }
        if own.higher_is_better {
            return None;
        }
        let name = proportional_input(own.bindings.iter().flatten().next()?)?;
        let mut columns = self.columns.iter();
        columns.position(|count| same(&count.name, name) && self.is_shared_out(count))
    }

    /// The count that gives each function its time.
    pub fn clock_column(&self) -> Option<usize> {
        self.columns.iter().position(|column| {
            let bindings = column.bindings.iter().flatten();
            let mut inputs = bindings.flat_map(|binding| &binding.inputs);
            self.is_shared_out(column) && inputs.all(|&id| self.member(id).event.is_clock())
        })
    }
}

/// The one input that doubles a formula's value when it is doubled itself.
fn proportional_input(binding: &Binding) -> Option<&str> {
    // The other inputs are far larger, so that no `min` or `max` takes effect, and no two are equal.
    let value_with = |input: usize, count: f64| {
        binding
            .program
            .evaluate(&mut Vec::new(), |load| match load {
                Load::Count(other) if other == input => count,
                Load::Count(other) => 1e3 + 100.0 * other as f64,
                Load::Time(_) | Load::Seconds => 1.0,
            })
    };
    let names = binding.program.inputs.iter().enumerate();
    let mut found = names.filter(|&(input, _)| {
        let once = value_with(input, 1.0);
        once > 0.0 && (value_with(input, 2.0) / once - 2.0).abs() < 1e-9
    });
    let (_, name) = found.next()?;
    found.next().is_none().then_some(name)
}

impl Frame {
    /// A sampled row's share of a count: among the rows of its level, or within `holder` if that is a function.
    pub fn share(&self, row: usize, column: usize, holder: usize) -> Option<f64> {
        let among_all = self.estimate(row, column)?.share?;
        if self.layout.rows[holder].level != Level::Function {
            return Some(among_all);
        }
        let count = self.cells(row)[column].value.ok()?;
        let whole = self.cells(holder)[column].value.ok()?;
        Some(if whole > 0.0 { count / whole } else { 0.0 })
    }
}
