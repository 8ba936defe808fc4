//! The outer loop of the QR iterations on tridiagonal and bidiagonal matrices.

use crate::element::Real;
use crate::element::size::{epsilon, leading_abs};
use crate::error::{Error, Result};

/// A diagonal, and the entries beside it.
#[derive(Default)]
pub struct Band<R> {
    pub diagonal: Vec<R>,
    pub off_diagonal: Vec<R>,
}

/// A block of a [`Band`] with no negligible entry beside its diagonal.
pub struct Unreduced<'a, R> {
    pub first: usize,
    pub d: &'a mut [R],
    pub e: &'a mut [R],
    /// The size that does not count in this block.
    pub negligible: f64,
}

impl<R: Real> Band<R> {
    /// Calls `sweep` on the last unreduced block until only the diagonal is left.
    pub fn diagonalise(mut self, mut sweep: impl FnMut(Unreduced<R>)) -> Result<Vec<R>> {
        const MOST_SWEEPS: usize = 300;
        // Below this, the bulge that a sweep chases could underflow.
        let floor = R::min_positive_value().leading_f64() / epsilon::<R>();
        let (mut end, mut stalled) = (self.diagonal.len(), 0);
        while end > 1 {
            let first = self.off_diagonal[..end - 1]
                .iter()
                .rposition(|e| e.is_zero())
                .map_or(0, |zero| zero + 1);
            if first == end - 1 {
                (end, stalled) = (end - 1, 0);
                continue;
            }
            let (d, e) = (&mut self.diagonal[first..end], &mut self.off_diagonal[first..end - 1]);
            // Relative to the block, so that a cluster at zero converges. Entries at the level of
            // the shift's own rounding may never fall further, so a stalled block gets a little more.
            let largest = d.iter().chain(&*e).fold(0.0, |largest, &x| leading_abs(x).max(largest));
            let negligible =
                (largest * epsilon::<R>() * (1 + stalled / 4).min(16) as f64).max(floor);
            if e.iter_mut().filter(|e| leading_abs(**e) <= negligible).map(R::set_zero).count() > 0
            {
                continue;
            } else if stalled == MOST_SWEEPS {
                return Err(Error::NoConvergence);
            }
            sweep(Unreduced { first, d, e, negligible });
            stalled += 1;
        }
        Ok(self.diagonal)
    }
}

/// The indices that put `values` in ascending order.
pub fn ascending<R: Real>(values: &[R]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_by(|&i, &j| values[i].partial_cmp(&values[j]).expect("the values are finite"));
    order
}
