//! QR factorization, with and without column pivoting.

use super::delayed::{DelayedUpdate, Structure};
use super::householder::{BlockReflector, Reflector, reflect};
use super::{Transpose, factorization_work};
use crate::blas;
use crate::driver::threads;
use crate::element::size::{leading_abs, leading_modulus};
use crate::element::{Element, block_sizes};
use crate::shape::require;
use ndarray::{ArrayRef1, ArrayRef2, ArrayViewMut2, Axis, Order, s};

/// The width of the panels inside a panel.
const INNER_PANEL: usize = 16;

/// `A = Q R`, for any shape (`geqrf`). It is fastest on a matrix stored by columns.
///
/// R takes the upper triangle. The rest holds Q as Householder reflectors, for [`apply_q`](super::apply_q).
/// `tau` has an entry for each of the diagonal's.
#[track_caller]
pub fn qr<T: Element>(a: &mut ArrayRef2<T>, tau: &mut [T]) {
    require("qr", tau.len() == a.nrows().min(a.ncols()), &[a.shape(), &[tau.len()]]);
    threads::in_pool(factorization_work::<T>(a.dim()), || {
        factor(a.view_mut(), tau, block_sizes::<T>().reflectors)
    });
}

/// Works in panels of `width` columns, and narrower ones inside them.
fn factor<T: Element>(mut a: ArrayViewMut2<T>, tau: &mut [T], width: usize) {
    for (index, tau) in tau.chunks_mut(width).enumerate() {
        let start = index * width;
        let (mut panel, rest) = a.slice_mut(s![start.., start..]).split_at(Axis(1), tau.len());
        if width == 1 {
            let reflector = Reflector::of(panel.column(0).to_vec().into());
            tau[0] = reflector.store(panel.column_mut(0));
            reflect(&reflector.v, tau[0].conjugate(), rest);
            continue;
        }
        factor(panel.view_mut(), tau, if width > INNER_PANEL { INNER_PANEL } else { 1 });
        if !rest.is_empty() {
            BlockReflector::new(panel.view(), tau).apply(
                Transpose::Adjoint,
                Order::ColumnMajor,
                rest,
            );
        }
    }
}

/// `A P = Q R`, where each step takes the longest column that is left (`geqp3`).
///
/// The factors are stored as by [`qr`]. At step `k`, column `k` changed places with column `pivots[k]`.
#[track_caller]
pub fn qr_pivoted<T: Element>(a: &mut ArrayRef2<T>, tau: &mut [T], pivots: &mut [usize]) {
    let lengths = [tau.len(), pivots.len()];
    require("qr_pivoted", lengths == [a.nrows().min(a.ncols()); 2], &[a.shape(), &lengths]);
    threads::in_pool(factorization_work::<T>(a.dim()), || {
        let n = a.ncols();
        let mut lengths = Vec::from_iter(a.columns().into_iter().map(|column| Length::of(&column)));
        let mut a = DelayedUpdate::new(a.view_mut(), Structure::General);
        for k in 0..tau.len() {
            pivots[k] = (k..n)
                .fold(k, |best, j| if lengths[j].left > lengths[best].left { j } else { best });
            a.swap_columns(k, pivots[k]);
            lengths.swap(k, pivots[k]);

            let reflector = Reflector::of(a.column(k, k));
            a.subtract(&reflector.v, &a.adjoint_times(reflector.tau, k + 1, &reflector.v));
            tau[k] = reflector.store(a.stored.slice_mut(s![k.., k]));
            if k + 1 < n {
                let row = a.conjugate_row(k, k + 1);
                a.stored
                    .slice_mut(s![k, k + 1..])
                    .zip_mut_with(&row, |r, entry| *r = entry.conjugate());
            }
            if k + 1 == tau.len() {
                break;
            }
            a.advance(k + 1);
            for (j, length) in lengths.iter_mut().enumerate().skip(k + 1) {
                if !length.take(a.stored[[k, j]]) {
                    *length = Length::of(&a.column(k + 1, j));
                }
            }
        }
    });
}

/// The length of what is left of a column, kept up to date in `f64` (Drmač and Bujanović).
struct Length {
    left: f64,
    when_measured: f64,
}

impl Length {
    fn of<T: Element>(column: &ArrayRef1<T>) -> Self {
        let length = leading_abs(blas::nrm2(column));
        Self { left: length, when_measured: length }
    }

    /// Takes an entry out. Returns false once cancellation calls for measuring again.
    fn take<T: Element>(&mut self, entry: T) -> bool {
        if self.left > 0.0 {
            let share = leading_modulus(entry) / self.left;
            self.left *= (1.0 - share * share).max(0.0).sqrt();
        }
        // The limit suits leading words of `f32`, the coarsest sizes that reach here.
        self.left >= 0.03 * self.when_measured
    }
}
