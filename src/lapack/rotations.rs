//! The plane rotations of a QR iteration, collected and applied to its vectors in batches.

use super::multiply;
use crate::blas;
use crate::blas::Givens;
use crate::element::Real;
use crate::element::block_sizes;
use crate::element::size::{exponent, ldexp, leading_abs};
use ndarray::{Array2, ArrayViewMut2, Axis, s};

/// Sweeps in a batch.
const SWEEPS: usize = 32;

/// The rotation `(c, s)` that turns `(x, y)` into `(r, 0)`, and `r`.
pub fn givens<R: Real>(x: R, y: R) -> (R, R, R) {
    if y.is_zero() {
        return (R::one(), R::zero(), x);
    }
    let scale = exponent(leading_abs(x).max(leading_abs(y)));
    let (x, y) = (ldexp(x, -scale), ldexp(y, -scale));
    let r = x.mul_add(x, y * y).sqrt().copysign(x);
    (x / r, y / r, ldexp(r, scale))
}

/// The product of the rotations so far, if it is wanted.
pub struct Rotations<R> {
    /// A vector in each row.
    product: Option<Array2<R>>,
    /// Each with the number of its sweep.
    waiting: Vec<(usize, Givens<R>)>,
}

impl<R: Real> Rotations<R> {
    pub fn kept(n: usize) -> Self {
        Self { product: Some(Array2::eye(n)), waiting: Vec::new() }
    }

    pub fn discarded() -> Self {
        Self { product: None, waiting: Vec::new() }
    }

    /// Turns `row` and the next.
    pub fn push(&mut self, row: usize, c: R, s: R) {
        if self.product.is_none() {
            return;
        }
        let mut sweep =
            self.waiting.last().map_or(0, |&(sweep, last)| sweep + usize::from(row <= last.row));
        if sweep == SWEEPS {
            self.flush();
            sweep = 0;
        }
        self.waiting.push((sweep, Givens { row, c, s }));
    }

    /// The vectors with these indices, as columns.
    pub fn into_columns(mut self, order: &[usize]) -> Array2<R> {
        self.flush();
        self.product.expect("the product was kept").select(Axis(0), order).reversed_axes()
    }

    fn flush(&mut self) {
        let Some(product) = &mut self.product else { return };
        if product.ncols() < block_sizes::<R>().rotations_as_products {
            rotate(&self.waiting, 0, product.view_mut());
            return self.waiting.clear();
        }
        // A rotation waits only for those on earlier diagonals of (sweep, row). So a band of
        // diagonals can be gathered into a small orthogonal matrix, and applied as a product.
        let band = |&(sweep, turn): &(usize, Givens<R>)| (sweep + turn.row) / SWEEPS;
        self.waiting.sort_by_key(band);
        for turns in self.waiting.chunk_by(|first, second| band(first) == band(second)) {
            let rows = || turns.iter().map(|(_, turn)| turn.row);
            let (top, end) = (rows().min().unwrap_or(0), rows().max().unwrap_or(0) + 2);
            let mut rows = product.slice_mut(s![top..end, ..]);
            if turns.len() < 8 * (end - top) {
                rotate(turns, top, rows);
            } else {
                let mut gathered = Array2::eye(end - top);
                rotate(turns, top, gathered.view_mut());
                multiply(
                    ndarray::Order::RowMajor,
                    R::one(),
                    gathered.view(),
                    rows.to_owned().view(),
                    R::zero(),
                    rows.view_mut(),
                );
            }
        }
        self.waiting.clear();
    }
}

/// Applies rotations to the rows of a matrix from `top` down.
fn rotate<R: Real>(turns: &[(usize, Givens<R>)], top: usize, rows: ArrayViewMut2<R>) {
    let turns: Vec<_> =
        turns.iter().map(|&(_, turn)| Givens { row: turn.row - top, ..turn }).collect();
    blas::rotate_rows(&turns, rows);
}
