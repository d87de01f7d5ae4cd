//! The scale of a sparkline.

use super::theme::BARS;

/// The values at the foot and at the top of a sparkline.
#[derive(Clone, Copy)]
pub struct Scale {
    low: f32,
    high: f32,
}

impl Scale {
    pub const EMPTY: Self = Self {
        low: f32::MAX,
        high: f32::MIN,
    };

    pub fn with(self, value: f32) -> Self {
        Self {
            low: self.low.min(value),
            high: self.high.max(value),
        }
    }

    /// The scale spans at least a quarter of the highest value, so that a steady one looks steady.
    /// The top eighth stays free, to keep the rows apart.
    pub fn bar(self, value: f32) -> char {
        let span = (self.high - self.low).max(self.high.abs() / 4.0);
        let bottom = (self.low + self.high - span) / 2.0;
        BARS[(((value - bottom) / span * 6.0).round() as usize).min(6)]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ripple_stays_flat_and_a_spike_fills_the_height() {
        let line = |values: [f32; 3]| {
            values.map(|value| {
                values
                    .into_iter()
                    .fold(Scale::EMPTY, Scale::with)
                    .bar(value)
            })
        };
        assert_eq!(line([1.0, 1.01, 0.99]), ['▄'; 3]);
        assert_eq!(line([1.0, 7.0, 4.0]), ['▁', '▇', '▄']);
        assert_eq!(line([0.0; 3]), ['▁'; 3]);
    }
}
