//! Finds the cells that stand out from the others of their column and level.

use pmctop_catalog::definitions::ValueUnit;
use pmctop_core::derive::Level;
use pmctop_core::history::TableFrame;
use pmctop_core::plan::Column;

/// A value is an outlier from this many times its level's median, and a far one from that many.
const FACTOR: f64 = 3.0;
const FAR_FACTOR: f64 = 8.0;
/// Values below these are too small to matter, however they compare: 0.5% of the time, or one miss
/// in 10,000 instructions.
const LEAST_FRACTION: f64 = 0.005;
const LEAST_PER_KI: f64 = 0.1;
/// For other units, that is this part of the level's highest value.
const LEAST_PART: f64 = 0.01;
/// Shares of a whole differ threefold all the time, so a near outlier must also be this far from the median.
const LEAST_POINTS: f64 = 0.25;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outlier {
    Worse,
    FarWorse,
    FarBetter,
}

/// What is usual in a column, among the rows of one level.
#[derive(Clone, Copy)]
pub struct Usual {
    median: f64,
    /// Any value is taken to be at least this.
    least: f64,
}

impl Usual {
    /// Absent if fewer than two rows have a value that is free of doubt.
    pub fn of(shown: &TableFrame, level: Level, column: usize) -> Option<Self> {
        let rows = shown.table.layout.rows_at(level);
        let cells = rows.map(|row| shown.cell(row, column));
        let plain = cells.filter(|cell| cell.is_plain());
        let values = plain.filter_map(|cell| cell.value.ok()).collect();
        let column = shown.table.column(column);
        Self::among(values, column.measure, column.higher_is_better)
    }

    fn among(mut values: Vec<f64>, measure: ValueUnit, higher_is_better: bool) -> Option<Self> {
        if values.len() < 2 {
            return None;
        }
        let least = match measure {
            ValueUnit::Fraction => LEAST_FRACTION,
            ValueUnit::PerKi => LEAST_PER_KI,
            _ => LEAST_PART * values.iter().copied().fold(f64::MIN_POSITIVE, f64::max),
        };
        // One of two rows can stand out, but half of many cannot. That decides between two middle values.
        let takes_lower = higher_is_better != (values.len() == 2);
        let middle = (values.len() - usize::from(takes_lower)) / 2;
        let (_, &mut median, _) = values.select_nth_unstable_by(middle, f64::total_cmp);
        Some(Self { median, least })
    }

    pub fn judge(self, value: f64, column: &Column) -> Option<Outlier> {
        self.compare(value, column.measure, column.higher_is_better)
    }

    fn compare(self, value: f64, measure: ValueUnit, higher_is_better: bool) -> Option<Outlier> {
        let ratio = |a: f64, b: f64| a.max(self.least) / b.max(self.least);
        let higher = ratio(value, self.median);
        let worse = match measure {
            _ if !higher_is_better => higher,
            // A hitrate of 80% among 99% is twenty times the misses.
            ValueUnit::Fraction => ratio(1.0 - value, 1.0 - self.median).max(1.0 / higher),
            _ => 1.0 / higher,
        };
        match worse {
            FAR_FACTOR.. => Some(Outlier::FarWorse),
            _ if measure == ValueUnit::Fraction && (value - self.median).abs() < LEAST_POINTS => {
                None
            }
            FACTOR.. => Some(Outlier::Worse),
            _ => (higher >= FAR_FACTOR).then_some(Outlier::FarBetter),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Outlier::{FarBetter, FarWorse, Worse};
    use super::ValueUnit::{Fraction, PerKi, PerSecond, Ratio};
    use super::*;

    #[test]
    fn the_last_value_is_judged_by_how_many_times_worse_it_is() {
        let cases: [(&[f64], _, _, _); 12] = [
            (&[1.0, 1.0, 9.0, 9.0], PerKi, false, None),
            (&[0.05, 0.05, 0.2], Fraction, false, None),
            (&[1.0, 1.1, 0.9, 28.0], PerKi, false, Some(FarWorse)),
            (&[1.0, 4.0], PerKi, false, Some(Worse)),
            (&[1.0, 1.1, 2.0], PerKi, false, None),
            (&[9.0, 9.0, 0.2], PerKi, false, None),
            (&[0.001, 0.001, 0.05], PerKi, false, None),
            (&[0.0, 0.0, 500.0], PerSecond, false, Some(FarWorse)),
            (&[0.0, 0.0, 0.0], PerSecond, false, None),
            (&[2.0, 0.5], Ratio, true, Some(Worse)),
            (&[0.99, 0.99, 0.8], Fraction, true, Some(FarWorse)),
            (&[1.0, 1.0, 20.0], PerSecond, true, Some(FarBetter)),
        ];
        for (values, measure, higher_is_better, expected) in cases {
            let usual = Usual::among(values.to_vec(), measure, higher_is_better).unwrap();
            let found = usual.compare(values[values.len() - 1], measure, higher_is_better);
            assert_eq!(found, expected, "{values:?}");
        }
    }
}
