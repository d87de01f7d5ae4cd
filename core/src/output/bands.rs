//! How tables fit a terminal: their columns are as narrow as their values allow, and go in bands.

use std::ops::Range;

use pmctop_catalog::definitions::ValueUnit;

/// The room that everyday values of a unit need. It does not depend on them, so that nothing shifts.
pub fn usual_width(measure: ValueUnit) -> usize {
    match measure {
        ValueUnit::BytesPerSecond => 9,
        ValueUnit::Hertz | ValueUnit::Seconds | ValueUnit::Bytes | ValueUnit::Joules => 8,
        ValueUnit::Fraction | ValueUnit::Watts => 6,
        _ => 5,
    }
}

/// Splits columns of these widths into runs that each fit `room`. Each run has a column at least.
pub(super) fn bands(widths: impl IntoIterator<Item = usize>, room: usize) -> Vec<Range<usize>> {
    let mut bands = Vec::new();
    let mut band = 0..0;
    let mut used = 0;
    for width in widths {
        if used + width > room && !band.is_empty() {
            bands.push(band.clone());
            band.start = band.end;
            used = 0;
        }
        band.end += 1;
        used += width;
    }
    bands.push(band);
    bands
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_band_is_as_full_as_fits_and_never_empty() {
        assert_eq!(bands([4, 6, 1, 30, 2], 10), [0..2, 2..3, 3..4, 4..5]);
    }
}
