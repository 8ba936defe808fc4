//! Reduction to upper Hessenberg form, a panel at a time (Quintana-Ortí and van de Geijn).

use super::transform::identity;
use crate::blas::{self, Factor, column, column_mut};
use crate::driver::threads;
use crate::element::{Element, block_sizes};
use crate::lapack::householder::{BlockReflector, Reflector};
use crate::lapack::{Transpose, factorization_work, multiply};
use crate::shape::{require, require_square};
use ndarray::Order::{ColumnMajor, RowMajor};
use ndarray::{Array1, Array2, ArrayRef1, ArrayRef2, ArrayView2, ShapeBuilder, s};
use std::ops::Range;

/// `A = Q H Q^H`, where H is upper Hessenberg (`gehrd`). It is fastest on a matrix stored by rows.
///
/// A must already be triangular outside the rows and columns `active`, as [`balance`](super::balance) leaves
/// it. Q is stored under the subdiagonal, and in `tau`, which has an entry for each of the subdiagonal's:
/// without its first row, A holds what [`apply_q`](crate::lapack::apply_q) takes.
///
/// ```
/// # use multiword::{Dd, lapack, prelude::*};
/// let a = ndarray::array![[1, 2, 3], [3, 5, 6], [4, 8, 9]].mapv(Dd::from);
/// let (mut h, mut tau) = (a.clone(), [Dd::ZERO; 2]);
/// lapack::hessenberg(&mut h, 0..3, &mut tau);
/// let q = lapack::hessenberg_q(&h, &tau);
/// assert!(q.t().matmul(&a).matmul(&q)[[2, 0]].abs() < 1e-30);
/// ```
#[track_caller]
pub fn hessenberg<T: Element>(a: &mut ArrayRef2<T>, active: Range<usize>, tau: &mut [T]) {
    let n = require_square("hessenberg", a.shape());
    require(
        "hessenberg",
        tau.len() == n.saturating_sub(1) && active.end <= n,
        &[a.shape(), &[tau.len()], &[active.end]],
    );
    tau.fill(T::zero());
    let (width, last) = (block_sizes::<T>().delayed_updates, active.end.saturating_sub(2));
    threads::in_pool(factorization_work::<T>((n, n)), || {
        for first in (active.start..last).step_by(width) {
            reduce_panel(a, first, active.end, &mut tau[first..last.min(first + width)]);
        }
    });
}

/// Reduces a column for each `tau`, from `first` on, and then updates the rest of the matrix.
///
/// The panel's reflectors so far make `I - W V^H`, on the rows under `first`. With `Y = A W` for the A that
/// the panel began with, only the column in hand has to be brought up to date.
fn reduce_panel<T: Element>(a: &mut ArrayRef2<T>, first: usize, end: usize, tau: &mut [T]) {
    let (top, width, one) = (first + 1, tau.len(), T::one());
    let [mut v, mut w, mut y] = [(); 3].map(|()| Array2::zeros((end - top, width).f()));
    for (j, tau) in tau.iter_mut().enumerate() {
        let (mut x, done) = (Array1::from(a.slice(s![top..end, first + j]).to_vec()), s![.., ..j]);
        if j > 0 {
            subtract(y.slice(done), &v.slice(s![j - 1, ..j]).mapv(T::conjugate), &mut x);
            subtract(v.slice(done), &adjoint_times(w.slice(done), &x), &mut x);
        }
        let reflector = Reflector::of(x.slice(s![j..]).to_owned());
        *tau = reflector.store(x.slice_mut(s![j..]));
        a.slice_mut(s![top..end, first + j]).assign(&x);

        v.slice_mut(s![j.., j]).assign(&reflector.v);
        blas::gemv(one, &a.slice(s![top..end, top + j..end]), &reflector.v, T::zero(), &mut x);
        let overlap = adjoint_times(v.slice(s![j.., ..j]), &reflector.v);
        for (panel, mut new) in [(&mut y, x), (&mut w, v.column(j).to_owned())] {
            subtract(panel.slice(done), &overlap, &mut new);
            blas::scal(*tau, &mut new);
            panel.column_mut(j).assign(&new);
        }
    }
    let (rest, mut above) = (first + width, Array2::zeros((top, width)));
    multiply(RowMajor, one, a.slice(s![..top, top..end]), w.view(), T::zero(), above.view_mut());
    multiply(
        RowMajor,
        -one,
        above.view(),
        Factor::adjoint(v.view()),
        one,
        a.slice_mut(s![..top, top..end]),
    );
    let lower = Factor::adjoint(v.slice(s![width - 1.., ..]));
    multiply(RowMajor, -one, y.view(), lower, one, a.slice_mut(s![top..end, rest..end]));
    let (trailing, mut sums) = (s![top..end, rest..], Array2::zeros((width, a.ncols() - rest)));
    multiply(
        RowMajor,
        one,
        Factor::adjoint(w.view()),
        a.slice(trailing),
        T::zero(),
        sums.view_mut(),
    );
    multiply(RowMajor, -one, v.view(), sums.view(), one, a.slice_mut(trailing));
}

/// `y = y - A x`.
fn subtract<T: Element>(a: ArrayView2<T>, x: &ArrayRef1<T>, y: &mut ArrayRef1<T>) {
    multiply(ColumnMajor, -T::one(), a, column(x), T::one(), column_mut(y));
}

/// `A^H x`.
fn adjoint_times<T: Element>(a: ArrayView2<T>, x: &ArrayRef1<T>) -> Array1<T> {
    let mut y = Array1::zeros(a.ncols());
    multiply(ColumnMajor, T::one(), Factor::adjoint(a), column(x), T::zero(), column_mut(&mut y));
    y
}

/// The Q that [`hessenberg`] left in `factors` and `tau`, stored by columns (`unghr`). See the example there.
#[track_caller]
pub fn hessenberg_q<T: Element>(factors: &ArrayRef2<T>, tau: &[T]) -> Array2<T> {
    let n = require_square("hessenberg_q", factors.shape());
    require("hessenberg_q", tau.len() == n.saturating_sub(1), &[factors.shape(), &[tau.len()]]);
    let (mut q, width) = (identity(n), block_sizes::<T>().delayed_updates);
    // From the last block back, each meets only the trailing part of the identity.
    for (index, tau) in
        tau.chunks(width).enumerate().rev().filter(|(_, tau)| !tau.iter().all(T::is_zero))
    {
        let top = index * width + 1;
        let block = BlockReflector::new(factors.slice(s![top.., top - 1..]), tau);
        block.apply(Transpose::No, ColumnMajor, q.slice_mut(s![top.., top..]));
    }
    q
}

/// Puts zeros under the subdiagonal.
pub fn clear_reflectors<T: Element>(a: &mut ArrayRef2<T>) {
    for (i, mut row) in a.outer_iter_mut().enumerate().skip(2) {
        row.slice_mut(s![..i - 1]).fill(T::zero());
    }
}
