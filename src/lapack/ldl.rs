//! The symmetric indefinite factorization, with the pivoting of Bunch and Kaufman.

use super::delayed::{DelayedUpdate, Structure};
use super::pivots::{exchange_rows, restore_rows};
use super::{Transpose, factorization_work, solve_triangular};
use crate::blas::Diagonal::Unit;
use crate::blas::Triangle::Lower;
use crate::blas::{self, Factor, divide_all};
use crate::driver::threads;
use crate::element::Element;
use crate::element::size::leading_modulus;
use crate::error::{Error, Result};
use crate::shape::{require, require_square};
use ndarray::{Array1, Array2, ArrayRef1, ArrayRef2, ArrayViewMut2, Axis, array, s};

/// `(1 + sqrt(17)) / 8`, which bounds the growth of the entries best.
const THRESHOLD: f64 = 0.640_388_203_202_207_6;

/// `P A P^T = L D L^H`, over the lower triangle of a Hermitian matrix (`hetrf_rk`'s layout). It is
/// fastest on a matrix stored by columns.
///
/// D's diagonal takes the diagonal, and L the rest without its unit diagonal. `subdiagonal[k]` is D's
/// entry under `(k, k)`, which is zero unless a block of order 2 starts there. Both slices have an entry
/// for each row. A zero pivot is an [`Error::Singular`], but the factors are complete even then.
#[track_caller]
pub fn ldl<T: Element>(
    a: &mut ArrayRef2<T>,
    subdiagonal: &mut [T],
    pivots: &mut [usize],
) -> Result<()> {
    let n = require_square("ldl", a.shape());
    let lengths = [subdiagonal.len(), pivots.len()];
    require("ldl", lengths == [n; 2], &[a.shape(), &lengths]);
    subdiagonal.fill(T::zero());
    let mut singular = None;
    threads::in_pool(factorization_work::<T>((n, n)), || {
        let (mut a, mut k) = (DelayedUpdate::new(a.view_mut(), Structure::Hermitian), 0);
        while k < n {
            let columns = choose_pivot(&mut a, k, pivots);
            match &columns[..] {
                [first, _] => subdiagonal[k] = first[1],
                [only] if only[0].is_zero() => singular = singular.or(Some(k)),
                _ => {}
            }
            eliminate(&mut a, k, &columns, subdiagonal[k]);
            k += columns.len();
            a.advance(k);
        }
    });
    singular.map_or(Ok(()), |k| Err(Error::Singular { column: super::permutation(pivots, n)[k] }))
}

/// [`ldl`] for the first `pivots.len()` rows and columns, with pivots from those alone. The rest of the
/// triangle becomes the Schur complement: the step of a multifrontal method. It stops with an
/// [`Error::Singular`] if the leading block is singular.
#[track_caller]
pub fn ldl_partial<T: Element>(
    a: &mut ArrayRef2<T>,
    subdiagonal: &mut [T],
    pivots: &mut [usize],
) -> Result<()> {
    let steps = pivots.len();
    require(
        "ldl_partial",
        steps <= require_square("ldl_partial", a.shape()),
        &[a.shape(), &[steps]],
    );
    let (top, bottom) = a.view_mut().split_at(Axis(0), steps);
    let ((mut a00, _), (mut l10, a11)) =
        (top.split_at(Axis(1), steps), bottom.split_at(Axis(1), steps));
    ldl(&mut a00, subdiagonal, pivots)?;
    // `D L10^H`, then `L10^H`.
    let mut scaled = Array2::from_shape_fn(l10.t().dim(), |(i, j)| l10[[j, i]].conjugate());
    exchange_rows(pivots, &mut scaled);
    solve_triangular(Lower, Transpose::No, Unit, &a00, &mut scaled);
    let mut adjoint = scaled.clone();
    solve_block_diagonal(&a00, subdiagonal, &mut adjoint);
    l10.zip_mut_with(&adjoint.t(), |l, entry| *l = entry.conjugate());
    blas::multiply(
        -T::one(),
        Factor::adjoint(adjoint.view()),
        scaled.view(),
        T::one(),
        a11,
        Some(Lower),
    );
    Ok(())
}

/// Writes `A^-1 B` over B, given what [`ldl`] made of A (`hetrs`).
#[track_caller]
pub fn ldl_solve<T: Element>(
    factors: &ArrayRef2<T>,
    subdiagonal: &[T],
    pivots: &[usize],
    b: &mut ArrayRef2<T>,
) {
    let n = require_square("ldl_solve", factors.shape());
    let lengths = [subdiagonal.len(), pivots.len()];
    require("ldl_solve", lengths == [n; 2] && b.nrows() == n, &[&[n, n], &lengths, b.shape()]);
    exchange_rows(pivots, b);
    solve_triangular(Lower, Transpose::No, Unit, factors, b);
    solve_block_diagonal(factors, subdiagonal, b);
    solve_triangular(Lower, Transpose::Adjoint, Unit, factors, b);
    restore_rows(pivots, b);
}

/// Moves the next one or two pivot columns to position `k`, and returns them from row `k` down.
fn choose_pivot<T: Element>(
    a: &mut DelayedUpdate<T>,
    k: usize,
    pivots: &mut [usize],
) -> Vec<Array1<T>> {
    pivots[k] = k;
    let first = a.column(k, k);
    let (corner, (rival, largest)) = (leading_modulus(first[0]), largest_besides(&first, 0));
    if corner >= THRESHOLD * largest || largest == 0.0 {
        return vec![first];
    }
    let second = a.column(k, k + rival);
    let beyond = largest_besides(&second, rival).1;
    let mut columns = if corner > 0.0 && corner >= THRESHOLD * largest * (largest / beyond) {
        return vec![first];
    } else if leading_modulus(second[rival]) >= THRESHOLD * beyond.max(largest) {
        vec![second]
    } else {
        vec![first, second]
    };
    let place = columns.len() - 1;
    columns.iter_mut().for_each(|column| column.swap(place, rival));
    a.swap_symmetrically(k + place, k + rival);
    pivots[k + place] = k + rival;
    columns
}

/// Stores the pivot block and its columns of L, and subtracts their share from the rest.
fn eliminate<T: Element>(a: &mut DelayedUpdate<T>, k: usize, columns: &[Array1<T>], below: T) {
    let order = columns.len();
    let mut multipliers = Array2::from_shape_fn((order, columns[0].len() - order), |(i, j)| {
        columns[i][order + j].conjugate()
    });
    let diagonal = [columns[0][0], columns[order - 1][order - 1]];
    // Beside a zero pivot of order 1, the whole column is zero.
    if order == 2 || !diagonal[0].is_zero() {
        solve_block(diagonal, below, multipliers.view_mut());
    }
    multipliers.mapv_inplace(T::conjugate);
    a.stored[[k + order - 1, k]] = T::zero();
    for (i, (multipliers, column)) in multipliers.outer_iter().zip(columns).enumerate() {
        a.stored[[k + i, k + i]] = diagonal[i];
        a.stored.slice_mut(s![k + order.., k + i]).assign(&multipliers);
        a.subtract(&multipliers, &column.slice(s![order..]));
    }
}

/// Writes `D^-1 B` over B.
fn solve_block_diagonal<T: Element>(
    factors: &ArrayRef2<T>,
    subdiagonal: &[T],
    b: &mut ArrayRef2<T>,
) {
    let mut k = 0;
    while k < subdiagonal.len() {
        let last = k + usize::from(!subdiagonal[k].is_zero());
        solve_block(
            [factors[[k, k]], factors[[last, last]]],
            subdiagonal[k],
            b.slice_mut(s![k..=last, ..]),
        );
        k = last + 1;
    }
}

/// Solves with a block of D, of as many rows as `rows` has.
fn solve_block<T: Element>(diagonal: [T; 2], below: T, mut rows: ArrayViewMut2<T>) {
    if rows.nrows() == 1 {
        return divide_all(diagonal[0], &mut rows);
    }
    // The entry off the diagonal is the largest, so dividing by it first stays in range.
    let above = below.conjugate();
    let (p, q) = (diagonal[0].divide(above), diagonal[1].divide(below));
    let (mut first, mut second) = rows.view_mut().split_at(Axis(0), 1);
    divide_all(above, &mut first);
    divide_all(below, &mut second);
    let adjugate = array![[q, -T::one()], [-T::one(), p]];
    blas::gemm(
        T::one().divide(p * q - T::one()),
        &adjugate,
        &rows.to_owned(),
        T::zero(),
        &mut rows,
    );
}

/// The place and size of the largest entry other than the one at `skipped`.
fn largest_besides<T: Element>(x: &ArrayRef1<T>, skipped: usize) -> (usize, f64) {
    let others =
        x.iter().map(|&x| leading_modulus(x)).enumerate().filter(|&(index, _)| index != skipped);
    others.fold((0, 0.0), |best, next| if next.1 > best.1 { next } else { best })
}
