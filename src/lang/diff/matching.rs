//! The heaviest order-preserving matching of two lists, by dynamic programming.
//!
//! It aligns statements for the diff, and loops for the product. Each breaks ties in its own way.

/// For each pair of positions near the diagonal, the most that can be gained from there on.
#[derive(Default)]
pub(crate) struct Matching {
    best: Vec<u64>,
    width: usize,
    /// How far the first column of a row lags behind the row's number.
    lag: usize,
}

/// Which steps from a pair of positions lose nothing. At least one does.
pub(crate) struct Steps {
    pub(crate) pair: bool,
    pub(crate) skip_row: bool,
    pub(crate) skip_column: bool,
}

impl Matching {
    /// Considers the pairs within `band` of the diagonal, beyond the difference in the lengths.
    pub(crate) fn fill(
        &mut self,
        (rows, columns): (usize, usize),
        band: usize,
        gain: impl Fn(usize, usize) -> u64,
    ) {
        let lead = columns.saturating_sub(rows) + band;
        self.lag = rows.saturating_sub(columns) + band;
        self.width = columns.min(self.lag + lead + 1);
        self.best.clear();
        self.best.resize((rows + 1) * self.width, 0);
        for row in (0..rows).rev() {
            let (first, end) = (row.saturating_sub(self.lag), columns.min(row + lead + 1));
            let (mut right, mut diagonal) = (0, self.at(row + 1, end));
            for column in (first..end).rev() {
                let below = self.at(row + 1, column);
                right = below.max(right).max(diagonal + gain(row, column));
                self.best[row * self.width + column - first] = right;
                diagonal = below;
            }
        }
    }

    fn at(&self, row: usize, column: usize) -> u64 {
        let offset = column.wrapping_sub(row.saturating_sub(self.lag));
        if offset < self.width { self.best[row * self.width + offset] } else { 0 }
    }

    /// `gain` is that of pairing this row with this column.
    pub(crate) fn steps(&self, row: usize, column: usize, gain: u64) -> Steps {
        let best = self.at(row, column);
        Steps {
            pair: best == self.at(row + 1, column + 1) + gain,
            skip_row: best == self.at(row + 1, column),
            skip_column: best == self.at(row, column + 1),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Matching;

    /// Tries every matching.
    fn heaviest(gains: &[Vec<u64>], row: usize, from: usize) -> u64 {
        let Some(own) = gains.get(row) else { return 0 };
        let paired = (from..own.len()).map(|at| own[at] + heaviest(gains, row + 1, at + 1));
        paired.fold(heaviest(gains, row + 1, from), u64::max)
    }

    #[test]
    fn its_steps_gain_the_most_that_the_band_allows() {
        let (mut random, mut matching) = (fastrand::Rng::with_seed(1), Matching::default());
        for _ in 0..500 {
            let (rows, columns, band) = (random.usize(..7), random.usize(..7), random.usize(1..7));
            let mut gain = |row: usize, column: usize| {
                let near = row <= column + rows.saturating_sub(columns) + band
                    && column <= row + columns.saturating_sub(rows) + band;
                if near { random.u64(..4) } else { 0 }
            };
            let gains: Vec<Vec<u64>> =
                (0..rows).map(|row| (0..columns).map(|at| gain(row, at)).collect()).collect();
            matching.fill((rows, columns), band, |row, column| gains[row][column]);
            let (mut row, mut column, mut total) = (0, 0, 0);
            while row < rows && column < columns {
                let steps = matching.steps(row, column, gains[row][column]);
                assert!(steps.pair || steps.skip_row || steps.skip_column);
                total += if steps.pair { gains[row][column] } else { 0 };
                row += usize::from(steps.pair || steps.skip_row);
                column += usize::from(steps.pair || !steps.skip_row);
            }
            assert_eq!(total, heaviest(&gains, 0, 0), "{gains:?} within {band}");
        }
    }
}
