//! The shape of each command's run times.

use std::ops::RangeInclusive;

use itertools::Itertools;

/// The times that are not outliers: Tukey's far fences, but at least a fifth of the median away.
fn usual_range(times: &[f64]) -> RangeInclusive<f64> {
    let sorted: Vec<_> = times.iter().copied().sorted_by(f64::total_cmp).collect();
    // Fewer runs do not say what is usual.
    if sorted.len() < 5 {
        return 0.0..=f64::INFINITY;
    }
    let [lower, median, upper] = [1, 2, 3].map(|quarter| sorted[(sorted.len() - 1) * quarter / 4]);
    let reach = (3.0 * (upper - lower)).max(median / 5.0);
    lower - reach..=upper + reach
}

/// The times that are far from the rest.
pub fn outliers(times: &[f64]) -> Vec<f64> {
    let usual = usual_range(times);
    times
        .iter()
        .copied()
        .filter(|time| !usual.contains(time))
        .collect()
}

/// How many runs of each command took how long, on one axis.
pub struct Histograms {
    /// The seconds at the two ends. Outliers beyond them are in the first or the last bin.
    pub axis: [f64; 2],
    /// For each command, the runs in each bin.
    pub bins: Vec<Vec<usize>>,
}

impl Histograms {
    pub fn of(commands: &[&[f64]], width: usize) -> Self {
        let [mut least, mut most] = [f64::INFINITY, 0.0];
        for times in commands {
            let usual = usual_range(times);
            for &time in times.iter().filter(|time| usual.contains(time)) {
                least = time.min(least);
                most = time.max(most);
            }
        }
        let mut bins = vec![vec![0; width]; commands.len()];
        for (times, bins) in commands.iter().zip(&mut bins) {
            for time in *times {
                // The cast makes 0 of a negative number, and of 0 ÷ 0 where all times are equal.
                let bin = ((time - least) / (most - least) * width as f64) as usize;
                bins[bin.min(width - 1)] += 1;
            }
        }
        Self {
            axis: [least, most],
            bins,
        }
    }
}
