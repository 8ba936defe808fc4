//! Eigenvectors of a Schur form, or of a pencil in that form, by substitution in blocks (`trevc3`, `tgevc`).

use super::block::{Square, blocks, from_complex, largest_entry, schur_eigenvalues, to_complex};
use super::sylvester::{solve_block, solve_small};
use crate::blas::Side;
use crate::element::size::{epsilon, exponent, ldexp, leading_abs};
use crate::element::{Element, Real};
use crate::lapack::multiply;
use crate::shape::{require, require_square};
use ndarray::Order::{ColumnMajor, RowMajor};
use ndarray::{Array2, ArrayRef2, ArrayView2, ArrayViewMut2, s};
use num_complex::Complex;
use std::ops::Range;

/// The diagonal blocks in a panel.
const PANEL: usize = 24;

/// The eigenvalue `alpha / beta` of a pencil. It is infinite if `beta` is zero.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ratio<R> {
    /// The numerator.
    pub alpha: Complex<R>,
    /// The denominator, which is never negative.
    pub beta: R,
}

impl<R: Real> Ratio<R> {
    pub(crate) fn finite(alpha: Complex<R>) -> Self {
        Self { alpha, beta: R::one() }
    }

    /// What multiplies an eigenvector's columns by `alpha` from the right: the first entry for one column,
    /// or the whole for the real and imaginary parts in two.
    pub(crate) fn as_matrix<T: Element<Real = R>>(&self) -> Square<T> {
        let (diagonal, imaginary) = (from_complex(self.alpha), T::from_real(self.alpha.im));
        [[diagonal, imaginary], [-imaginary, diagonal]]
    }
}

/// Multiplies Z by the right or left eigenvectors of a Schur form T, one a column (`trevc3`).
///
/// If Z holds the Schur vectors of a matrix, the result is its eigenvectors, of no particular length. For a
/// real conjugate pair, two columns hold the real and imaginary parts of the first value's vector.
///
/// ```
/// # use multiword::{Dd, blas::Side, lapack};
/// let mut z = ndarray::Array2::eye(2);
/// lapack::schur_vectors(Side::Right, &ndarray::array![[1, 6], [0, 3]].mapv(Dd::from), &mut z);
/// assert_eq!(z[[0, 1]] / z[[1, 1]], 3.0);
/// ```
#[track_caller]
pub fn schur_vectors<T: Element>(side: Side, t: &ArrayRef2<T>, z: &mut ArrayRef2<T>) {
    require(
        "schur_vectors",
        z.ncols() == require_square("schur_vectors", t.shape()),
        &[t.shape(), z.shape()],
    );
    let values = Vec::from_iter(schur_eigenvalues(t).into_iter().map(Ratio::finite));
    multiply_by_vectors(side, &[t.view()], &values, z.view_mut());
}

/// [`schur_vectors`] for `pencil`, which is S and a triangular P, or S alone if P is the identity.
pub fn multiply_by_vectors<T: Element>(
    side: Side,
    pencil: &[ArrayView2<T>],
    values: &[Ratio<T::Real>],
    mut z: ArrayViewMut2<T>,
) {
    if side == Side::Left {
        // The adjoint, read backward, is upper triangular again.
        let flipped =
            Vec::from_iter(pencil.iter().map(|a| a.t().slice(s![..;-1, ..;-1]).mapv(T::conjugate)));
        let values = Vec::from_iter(
            values.iter().rev().map(|value| Ratio { alpha: value.alpha.conj(), ..*value }),
        );
        let pencil = Vec::from_iter(flipped.iter().map(|a| a.view()));
        return multiply_by_vectors(Side::Right, &pencil, &values, z.slice_mut(s![.., ..;-1]));
    }
    let blocks = blocks(&pencil[0]);
    let x = substitute(pencil, values, &blocks);
    for panel in blocks.rchunks(2 * PANEL) {
        let Range { start, end } = rows_of(panel);
        let mut product = Array2::zeros((end - start, z.nrows())).reversed_axes();
        multiply(
            ColumnMajor,
            T::one(),
            z.slice(s![.., ..end]),
            x.slice(s![..end, start..end]),
            T::zero(),
            product.view_mut(),
        );
        z.slice_mut(s![.., start..end]).assign(&product);
    }
}

fn rows_of(panel: &[Range<usize>]) -> Range<usize> {
    panel[0].start..panel[panel.len() - 1].end
}

/// The block triangular X with `S X beta = P X alpha`. All columns advance together, a block of rows at a
/// time, so that the sums are matrix products. A column that grows is scaled down, and never overflows.
fn substitute<T: Element>(
    pencil: &[ArrayView2<T>],
    values: &[Ratio<T::Real>],
    blocks: &[Range<usize>],
) -> Array2<T> {
    let (n, one) = (values.len(), T::one());
    let noise = epsilon::<T>() * pencil.get(1).map_or(1.0, largest_entry);
    let (mut x, mut first_done) = (Array2::zeros((n, n)), blocks.len());
    for panel in blocks.rchunks(PANEL) {
        let Range { start: top, end: bottom } = rows_of(panel);
        // For S and for P, the panel's rows times the part of X that is known.
        let mut sums = vec![Array2::zeros((bottom - top, n)); pencil.len()];
        let add =
            |sums: &mut [Array2<T>], x: &Array2<T>, rows: Range<usize>, known: Range<usize>| {
                for (a, sums) in pencil.iter().zip(sums) {
                    let sums = sums.slice_mut(s![rows.start - top..rows.end - top, known.start..]);
                    let x = x.slice(s![known.clone(), known.start..]);
                    multiply(RowMajor, one, a.slice(s![rows.clone(), known.clone()]), x, one, sums);
                }
            };
        add(&mut sums, &x, top..bottom, bottom..n);
        for rows in panel.iter().rev() {
            add(&mut sums, &x, rows.clone(), rows.end..bottom);
            for columns in &blocks[first_done..] {
                let sum =
                    |which: usize, i, j| sums[which][[rows.start - top + i, columns.start + j]];
                let value = &values[columns.start];
                let (block, shift) = solve(
                    pencil,
                    rows,
                    columns.len(),
                    value,
                    &sum,
                    noise * leading_abs(value.alpha),
                );
                if shift != 0 {
                    for a in sums.iter_mut().chain([&mut x]) {
                        a.slice_mut(s![.., columns.clone()]).mapv_inplace(|x| ldexp(x, -shift));
                    }
                }
                put(block, &mut x, rows, columns);
            }
            put(null_vector(pencil, rows, &values[rows.start]), &mut x, rows, rows);
            first_done -= 1;
        }
    }
    x
}

fn put<T: Copy>(block: Square<T>, x: &mut Array2<T>, rows: &Range<usize>, columns: &Range<usize>) {
    for (i, line) in rows.clone().zip(block) {
        columns.clone().zip(line).for_each(|(j, entry)| x[[i, j]] = entry);
    }
}

/// One block of X, given the sums over the rows below it.
fn solve<T: Element>(
    pencil: &[ArrayView2<T>],
    rows: &Range<usize>,
    width: usize,
    value: &Ratio<T::Real>,
    sum: &dyn Fn(usize, usize, usize) -> T,
    floor: f64,
) -> (Square<T>, i32) {
    let (shape, alpha) = ([rows.len(), width], value.as_matrix::<T>());
    let entry = |which: usize, i, j| pencil[which][[rows.start + i, rows.start + j]];
    if pencil.len() == 1 {
        return solve_block(
            shape,
            &|i, j| entry(0, i, j),
            &|i, j| -alpha[i][j],
            &|i, j| -sum(0, i, j),
            floor,
        );
    }
    let coefficient = |[i, j]: [usize; 2], [k, l]: [usize; 2]| {
        let of_s = if j == l { entry(0, i, k).times_real(value.beta) } else { T::zero() };
        of_s - entry(1, i, k) * alpha[l][j]
    };
    let right = |i, j| {
        (0..width).fold(-sum(0, i, j).times_real(value.beta), |total, l| {
            total + sum(1, i, l) * alpha[l][j]
        })
    };
    solve_small(shape, &coefficient, &right, floor)
}

/// The diagonal block of X.
fn null_vector<T: Element>(
    pencil: &[ArrayView2<T>],
    rows: &Range<usize>,
    value: &Ratio<T::Real>,
) -> Square<T> {
    if rows.len() == 1 {
        return [[T::one(); 2]; 2];
    }
    let entry = |i: usize, j: usize| {
        let place = [rows.start + i, rows.start + j];
        let of_p = pencil.get(1).map_or(T::from_double(f64::from(i == j)), |p| p[place]);
        to_complex(pencil[0][place].times_real(value.beta)) - value.alpha * to_complex(of_p)
    };
    let vector = kernel_of([0, 1].map(|i| [entry(i, 0), entry(i, 1)]));
    vector.map(|z| [z.re, z.im].map(T::from_real))
}

/// A vector of size near 1 that a singular 2 by 2 matrix sends to zero: the one orthogonal to its larger row.
pub fn kernel_of<R: Real>(rows: Square<Complex<R>>) -> [Complex<R>; 2] {
    let sizes = rows.map(|row| leading_abs(row[0]).max(leading_abs(row[1])));
    let larger = usize::from(sizes[1] > sizes[0]);
    [rows[larger][1], -rows[larger][0]].map(|z| ldexp(z, -exponent(sizes[larger])))
}
