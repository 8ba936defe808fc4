//! LU factorization.

use super::delayed::{DelayedUpdate, Structure};
use super::pivots::{exchange_rows, restore_rows, swap_rows};
use super::{Transpose, factorization_work, multiply, solve_triangular};
use crate::blas::Diagonal::{NonUnit, Unit};
use crate::blas::Triangle::{Lower, Upper};
use crate::blas::{self, add_outer, halfway};
use crate::driver::threads;
use crate::element::Element;
use crate::element::size::leading_abs;
use crate::error::{Error, Result};
use crate::shape::{require, require_square};
use ndarray::Order::{ColumnMajor, RowMajor};
use ndarray::{Array1, ArrayRef2, ArrayViewMut2, Axis, s};

/// The widest panel that is eliminated a column at a time.
const PANEL: usize = 16;

/// `P A = L U` with partial pivoting, for any shape (`getrf`). It is fastest on a matrix stored by rows.
///
/// U takes the upper triangle, and L the rest without its unit diagonal. `pivots` has an entry for each
/// of the diagonal's. A zero pivot is an [`Error::Singular`], but the factors are complete even then.
#[track_caller]
pub fn lu<T: Element>(a: &mut ArrayRef2<T>, pivots: &mut [usize]) -> Result<()> {
    let steps = a.nrows().min(a.ncols());
    require("lu", pivots.len() == steps, &[a.shape(), &[pivots.len()]]);
    threads::in_pool(factorization_work::<T>(a.dim()), || {
        factor_columns(a, pivots, 0, steps);
        if steps < a.ncols() {
            update_right(a.view_mut(), steps);
        }
    });
    first_zero_pivot(a)
}

/// Eliminates the first `pivots.len()` rows and columns, with pivots from those rows alone, and leaves
/// the Schur complement in the trailing block: the step of a multifrontal method. It stops with an
/// [`Error::Singular`] if the leading block is singular.
#[track_caller]
pub fn lu_partial<T: Element>(a: &mut ArrayRef2<T>, pivots: &mut [usize]) -> Result<()> {
    let steps = pivots.len();
    require("lu_partial", steps <= a.nrows().min(a.ncols()), &[a.shape(), &[steps]]);
    let (mut top, bottom) = a.view_mut().split_at(Axis(0), steps);
    lu(&mut top, pivots)?;
    let ((u00, u01), (l10, a11)) =
        (top.view().split_at(Axis(1), steps), bottom.split_at(Axis(1), steps));
    let mut transposed = l10.reversed_axes();
    solve_triangular(Upper, Transpose::Yes, NonUnit, &u00, &mut transposed);
    multiply(RowMajor, -T::one(), transposed.t(), u01, T::one(), a11);
    Ok(())
}

/// `P A Q = L U` with rook pivoting, for a square matrix. It is fastest on one stored by columns.
///
/// Each pivot is the largest of its row and of its column (Neal and Poole), so that entries do not
/// grow as they can under [`lu`]. The factors and the error are as there.
#[track_caller]
pub fn lu_rook<T: Element>(
    a: &mut ArrayRef2<T>,
    row_pivots: &mut [usize],
    column_pivots: &mut [usize],
) -> Result<()> {
    let n = require_square("lu_rook", a.shape());
    let lengths = [row_pivots.len(), column_pivots.len()];
    require("lu_rook", lengths == [n; 2], &[a.shape(), &lengths]);
    threads::in_pool(factorization_work::<T>((n, n)), || {
        let mut a = DelayedUpdate::new(a.view_mut(), Structure::General);
        for k in 0..n {
            let ((i, j), mut column, mut row) = find_rook_pivot(&a, k);
            (row_pivots[k], column_pivots[k]) = (k + i, k + j);
            a.swap_rows(k, k + i);
            a.swap_columns(k, k + j);
            column.swap(0, i);
            row.swap(0, j);
            divide_by_pivot(column.view_mut().insert_axis(Axis(1)));
            a.stored.slice_mut(s![k, k..]).zip_mut_with(&row, |u, entry| *u = entry.conjugate());
            a.stored.slice_mut(s![k.., k]).assign(&column);
            a.subtract(&column.slice(s![1..]), &row.slice(s![1..]));
            a.advance(k + 1);
        }
    });
    first_zero_pivot(a)
}

/// Writes `op(A)^-1 B` over B, given what [`lu`] made of a square A (`getrs`).
#[track_caller]
pub fn lu_solve<T: Element>(
    transpose: Transpose,
    factors: &ArrayRef2<T>,
    pivots: &[usize],
    b: &mut ArrayRef2<T>,
) {
    let n = require_square("lu_solve", factors.shape());
    require(
        "lu_solve",
        [pivots.len(), b.nrows()] == [n; 2],
        &[&[n, n], &[pivots.len()], b.shape()],
    );
    if transpose == Transpose::No {
        exchange_rows(pivots, b);
    }
    solve_factors(transpose, factors, b);
    if transpose != Transpose::No {
        restore_rows(pivots, b);
    }
}

/// Writes `op(L U)^-1 B` over B.
pub fn solve_factors<T: Element>(
    transpose: Transpose,
    factors: &ArrayRef2<T>,
    b: &mut ArrayRef2<T>,
) {
    let mut triangles = [(Lower, Unit), (Upper, NonUnit)];
    if transpose != Transpose::No {
        triangles.reverse();
    }
    for (triangle, diagonal) in triangles {
        solve_triangular(triangle, transpose, diagonal, factors, b);
    }
}

fn first_zero_pivot<T: Element>(factors: &ArrayRef2<T>) -> Result<()> {
    factors
        .diag()
        .iter()
        .position(T::is_zero)
        .map_or(Ok(()), |column| Err(Error::Singular { column }))
}

/// Factors the columns from `start` to `end`, which earlier ones have updated, by halves (Toledo).
fn factor_columns<T: Element>(
    a: &mut ArrayRef2<T>,
    pivots: &mut [usize],
    start: usize,
    end: usize,
) {
    if end - start <= PANEL {
        return factor_panel(a, pivots, start, end);
    }
    let half = halfway(end - start);
    factor_columns(a, pivots, start, start + half);
    update_right(a.slice_mut(s![start.., start..end]), half);
    factor_columns(a, pivots, start + half, end);
}

/// Applies the first `done` columns, which are factored, to the others.
fn update_right<T: Element>(a: ArrayViewMut2<T>, done: usize) {
    let (left, right) = a.split_at(Axis(1), done);
    let ((l00, l10), (mut u01, a11)) =
        (left.view().split_at(Axis(0), done), right.split_at(Axis(0), done));
    solve_triangular(Lower, Transpose::No, Unit, &l00, &mut u01);
    multiply(RowMajor, -T::one(), l10, u01.view(), T::one(), a11);
}

/// Eliminates in a packed panel, whose columns are contiguous.
fn factor_panel<T: Element>(a: &mut ArrayRef2<T>, pivots: &mut [usize], start: usize, end: usize) {
    let mut panel = blas::zeros((a.nrows() - start, end - start), ColumnMajor);
    blas::assign(&mut panel, &a.slice(s![start.., start..end]));
    for j in 0..end - start {
        let pivot = j + blas::iamax(&panel.slice(s![j.., j])).expect("the panel is tall");
        pivots[start + j] = start + pivot;
        swap_rows(&mut panel, j, pivot);
        swap_rows(a, start + j, start + pivot);
        let (mut column, rest) = panel.slice_mut(s![j.., j..]).split_at(Axis(1), 1);
        divide_by_pivot(column.view_mut());
        let (row, rest) = rest.split_at(Axis(0), 1);
        add_outer(column.slice(s![1.., 0]), row.row(0).mapv(|x| -x).view(), rest);
    }
    blas::assign(&mut a.slice_mut(s![start.., start..end]), &panel);
}

/// Turns what lies under a column's first entry into multipliers. Under a zero pivot all is zero.
fn divide_by_pivot<T: Element>(column: ArrayViewMut2<T>) {
    let (pivot, mut below) = column.split_at(Axis(0), 1);
    if !pivot[[0, 0]].is_zero() {
        blas::divide_all(pivot[[0, 0]], &mut below);
    }
}

/// The pivot's place in the block from `(k, k)`, its column, and the conjugate of its row.
fn find_rook_pivot<T: Element>(
    a: &DelayedUpdate<T>,
    k: usize,
) -> ((usize, usize), Array1<T>, Array1<T>) {
    let largest = |line: &Array1<T>| blas::iamax(line).expect("the block is not empty");
    let (mut j, mut column) = (0, a.column(k, k));
    let mut i = largest(&column);
    // A row and a column round their common entry differently. One record of its size ends the search.
    let mut size = leading_abs(column[i]);
    loop {
        let row = a.conjugate_row(k + i, k);
        let rival = largest(&row);
        if rival != j && leading_abs(row[rival]) > size {
            (j, size) = (rival, leading_abs(row[rival]));
            column = a.column(k, k + j);
            let rival = largest(&column);
            if rival != i && (leading_abs(column[rival]) > size || column[i].is_zero()) {
                (i, size) = (rival, size.max(leading_abs(column[rival])));
                continue;
            }
        }
        return ((i, j), column, row);
    }
}
