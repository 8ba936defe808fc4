//! Balancing: an exact similarity that isolates eigenvalues and lowers the norm (Parlett and Reinsch).

use super::block::largest_entry;
use crate::element::Element;
use crate::element::size::{exponent, ldexp, leading_abs};
use crate::shape::require_square;
use ndarray::{Array2, ArrayRef2, ArrayView1};
use std::ops::Range;

/// What [`balance`] may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Balance {
    /// Permute, to isolate the eigenvalues that the zeros reveal.
    Permute,
    /// Scale by powers of two, to bring each row and its column to one size.
    Scale,
    /// Both.
    Both,
}

/// The similarity `B[i, j] = A[order[i], order[j]] 2^(exponents[j] - exponents[i])`.
///
/// So a right eigenvector of B gives one of A by `x[order[i]] = y[i] 2^exponents[i]`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Balancing {
    /// Where each row and column came from.
    pub order: Vec<usize>,
    /// B is upper triangular outside these rows and columns.
    pub active: Range<usize>,
    /// The scaling.
    pub exponents: Vec<i32>,
}

/// Writes the balanced matrix over a square A (`gebal`). No entry is rounded, unless it underflows.
///
/// ```
/// # use multiword::{Dd, lapack::{self, Balance}};
/// let mut a = ndarray::array![[0, 1 << 20], [1, 0]].mapv(Dd::from);
/// lapack::balance(Balance::Both, &mut a);
/// assert!(a[[0, 1]] == 1024.0 && a[[1, 0]] == 1024.0);
/// ```
#[track_caller]
pub fn balance<T: Element>(job: Balance, a: &mut ArrayRef2<T>) -> Balancing {
    require_square("balance", a.shape());
    let balancing = Balancing::of(job, a);
    a.assign(&balancing.applied(a, 0));
    balancing
}

impl Balancing {
    pub(crate) fn none(n: usize) -> Self {
        Self { order: Vec::from_iter(0..n), active: 0..n, exponents: vec![0; n] }
    }

    pub(crate) fn of<T: Element>(job: Balance, a: &ArrayRef2<T>) -> Self {
        let mut balancing = Self::none(a.nrows());
        // The sizes leave room for sums, and no entry that is not zero becomes so.
        let shrink = if largest_entry(a) > 1e290 { 1.0 / f64::from(1 << 30) } else { 1.0 };
        let sizes = a.mapv(|x| {
            if x.is_zero() { 0.0 } else { (leading_abs(x) * shrink).max(f64::from_bits(1)) }
        });
        if job != Balance::Scale {
            balancing.isolate(&sizes);
        }
        if job != Balance::Permute {
            balancing.equalise(&sizes);
        }
        balancing
    }

    /// The balanced matrix times `2^shift`, stored by rows.
    pub(crate) fn applied<T: Element>(&self, a: &ArrayRef2<T>, shift: i32) -> Array2<T> {
        let Self { order, exponents, .. } = self;
        Array2::from_shape_fn(a.dim(), |(i, j)| {
            ldexp(a[[order[i], order[j]]], exponents[j] - exponents[i] + shift)
        })
    }

    /// Sends to the bottom each row, and to the top each column, that has only its diagonal entry left.
    fn isolate(&mut self, sizes: &Array2<f64>) {
        let mut left = std::mem::take(&mut self.order);
        let [bottom, top] = [sizes.view(), sizes.t()].map(|sizes| {
            let count = |i: usize| left.iter().filter(|&&j| j != i && sizes[[i, j]] != 0.0).count();
            let (mut counts, mut isolated) =
                (Vec::from_iter((0..sizes.nrows()).map(count)), Vec::new());
            while let Some(place) = left.iter().rposition(|&i| counts[i] == 0) {
                let j = left.remove(place);
                left.iter().filter(|&&i| sizes[[i, j]] != 0.0).for_each(|&i| counts[i] -= 1);
                isolated.push(j);
            }
            isolated
        });
        self.active = top.len()..top.len() + left.len();
        self.order = top.into_iter().chain(left).chain(bottom.into_iter().rev()).collect();
    }

    /// Evens out 2-norms that include the diagonal, which keeps a nearly triangular matrix from being
    /// scaled further than its eigenvectors can bear (James, Langou and Lowery).
    fn equalise(&mut self, sizes: &Array2<f64>) {
        let (Range { start, end }, m) = (self.active.clone(), self.active.len());
        let mut sizes = Array2::from_shape_fn((m, m), |(i, j)| {
            sizes[[self.order[start + i], self.order[start + j]]]
        });
        let exponents = &mut self.exponents[start..end];
        // A correction travels at least a row a pass.
        for _ in 0..4 * m + 64 {
            let mut has_changed = false;
            for i in 0..m {
                let (column, row) = (length(sizes.column(i)), length(sizes.row(i)));
                let step = (exponent(row) - exponent(column)) / 2;
                let after = |step: i32| ldexp(column, step) + ldexp(row, -step);
                let step = [step - 1, step + 1]
                    .into_iter()
                    .fold(step, |best, next| if after(next) < after(best) { next } else { best });
                if column > 0.0 && row > 0.0 && after(step) < 0.95 * (column + row) {
                    for j in (0..m).filter(|&j| j != i) {
                        (sizes[[j, i]], sizes[[i, j]]) =
                            (ldexp(sizes[[j, i]], step), ldexp(sizes[[i, j]], -step));
                    }
                    exponents[i] += step;
                    has_changed = true;
                }
            }
            if !has_changed {
                break;
            }
        }
        // The isolated lines follow the extremes, so that no entry outside the active block grows.
        let (least, most) =
            exponents.iter().fold((0, 0), |(least, most), &e| (e.min(least), e.max(most)));
        self.exponents[..start].fill(most);
        self.exponents[end..].fill(least);
    }
}

/// The 2-norm of sizes of any magnitude.
fn length(sizes: ArrayView1<f64>) -> f64 {
    let largest = sizes.iter().fold(f64::MIN_POSITIVE, |largest, &size| size.max(largest));
    let factor = largest.recip();
    largest * sizes.iter().map(|size| (size * factor) * (size * factor)).sum::<f64>().sqrt()
}
