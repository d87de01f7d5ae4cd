//! The scale of a sparkline.

use crate::tui::theme::BARS;

/// The lowest value and the highest.
#[derive(Clone, Copy)]
pub struct Scale(f32, f32);

impl Scale {
    pub const EMPTY: Self = Self(f32::MAX, f32::MIN);

    pub fn with(self, value: f32) -> Self {
        Self(self.0.min(value), self.1.max(value))
    }

    /// The scale spans at least a quarter of the highest value, so that a steady one looks steady.
    /// The top eighth stays free, to keep the rows apart.
    pub fn bar(self, value: f32) -> char {
        let span = (self.1 - self.0).max(self.1.abs() / 4.0);
        let bottom = (self.0 + self.1 - span) / 2.0;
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
