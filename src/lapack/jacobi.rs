//! A blocked one-sided Jacobi method, which makes the rows of a graded matrix orthogonal.
//!
//! The matrix is the R of a pivoted QR factorization, so it is well-conditioned once its rows are
//! scaled (Drmač and Veselić). The inner product may have signs, `x J y^H`, which gives the eigenvalues
//! of `R J R^H` (Dopico, Koev and Molera). Rows are only ever mixed by unitary matrices, and the rounding
//! errors of that are small in each column, so the small values keep their digits whatever the rotations are.
//!
//! That leaves the rotations free to be chosen for speed. Large angles occur only between rows of like
//! length, and a block of those is diagonalized whole, by divide and conquer. All small angles are then
//! turned at once, as one product. The largest cosine about squares with each such pass.

use super::tridiagonal::diagonalize;
use super::{Transpose, cholesky, solve_triangular};
use crate::blas::{self, Diagonal, Factor, Triangle};
use crate::element::Element;
use crate::element::size::{epsilon, exponent, ldexp, leading_abs};
use crate::error::{Error, Result};
use ndarray::{Array2, ArrayRef2, ArrayView2, Axis, s};
use num_traits::One;
use std::cmp::Reverse;
use std::ops::Range;

/// The largest angle that is turned to first order.
const SMALL_ANGLE: f64 = 1.0 / 4096.0;
/// Five passes are usual. Were each to resolve only 12 bits, this many would cross the range of `f64`.
const MOST_PASSES: usize = 200;

/// Rows on their way to being orthogonal.
pub struct Jacobi<'a, T> {
    pub rows: Array2<T>,
    /// The product of the rotations, if it is wanted: `rows` is this times the first rows.
    pub rotations: Option<Array2<T>>,
    /// The columns that count negatively in the inner product.
    negative: &'a [usize],
}

impl<'a, T: Element> Jacobi<'a, T> {
    /// No row may be shorter than the range of full precision. The rows come out the same with
    /// `keep_rotations` or without.
    pub fn run(rows: Array2<T>, negative: &'a [usize], keep_rotations: bool) -> Result<Self> {
        let n = rows.nrows();
        let mut state = Self { rows, rotations: keep_rotations.then(|| Array2::eye(n)), negative };
        // The blocks leave cosines of up to about this, so one more pass from there is the last.
        let noise = 256.0 * (n + 4) as f64 * epsilon::<T>();
        let (mut blocks, mut is_last) = (Vec::from_iter(Some(0..n)), false);
        state.sort();
        for _ in 0..MOST_PASSES {
            blocks.iter().for_each(|block| state.diagonalize_in_windows(block.clone()));
            if is_last {
                return Ok(state);
            }
            let scales = state.sort();
            let angles = Angles::of(&state.gram(0..n, &scales), &scales);
            let is_settled = angles.blocks.is_empty()
                && n as f64 * angles.cosine * angles.change <= epsilon::<T>();
            (blocks, is_last) = (angles.blocks, is_settled || angles.cosine <= noise);
            if angles.largest > 0.0 {
                let mut turn = angles.first_order;
                if n as f64 * angles.largest * angles.largest > epsilon::<T>() {
                    orthonormalize(&mut turn)?;
                }
                state.turn(0..n, turn.view().into());
            }
        }
        Err(Error::NoConvergence)
    }

    /// The exponent of each row's largest entry.
    pub fn scales(&self, rows: Range<usize>) -> Vec<i32> {
        rows.map(|i| {
            exponent(self.rows.row(i).fold(0.0, |largest, &x| leading_abs(x).max(largest)))
        })
        .collect()
    }

    /// Puts the longest rows first, and returns their scales.
    fn sort(&mut self) -> Vec<i32> {
        let scales = self.scales(0..self.rows.nrows());
        let mut order = Vec::from_iter(0..scales.len());
        order.sort_by_key(|&i| Reverse(scales[i]));
        for matrix in std::iter::once(&mut self.rows).chain(&mut self.rotations) {
            *matrix = matrix.select(Axis(0), &order);
        }
        order.iter().map(|&i| scales[i]).collect()
    }

    /// These rows, each over its power of two, and the same times J.
    pub fn scaled(&self, rows: Range<usize>, scales: &[i32]) -> [Array2<T>; 2] {
        let mut scaled = self.rows.slice(s![rows, ..]).to_owned();
        for (mut row, &scale) in scaled.outer_iter_mut().zip(scales) {
            blas::scal(ldexp(T::one(), -scale), &mut row);
        }
        let mut signed = scaled.clone();
        self.negative.iter().for_each(|&j| signed.column_mut(j).mapv_inplace(T::neg));
        [scaled, signed]
    }

    /// The lower triangle of the inner products of these rows, each over its power of two.
    fn gram(&self, rows: Range<usize>, scales: &[i32]) -> Array2<T> {
        let (mut gram, [scaled, signed]) =
            (Array2::zeros((rows.len(), rows.len())), self.scaled(rows, scales));
        let adjoint = Factor::adjoint(signed.view());
        blas::multiply(
            T::one(),
            scaled.view(),
            adjoint,
            T::zero(),
            gram.view_mut(),
            Some(Triangle::Lower),
        );
        gram
    }

    /// Diagonalizes a block of rows. That is accurate only relative to the longest, so rows of very unlike
    /// lengths go in windows, which overlap by half.
    fn diagonalize_in_windows(&mut self, block: Range<usize>) {
        let (scales, width) = (self.scales(block.clone()), -exponent(epsilon::<T>()) * 3 / 8);
        let (mut start, mut end) = (0, 0);
        while end < scales.len() {
            start += scales[start..]
                .iter()
                .take_while(|&&scale| scale > scales[end] + width / 2)
                .count();
            end += 1 + scales[end + 1..]
                .iter()
                .take_while(|&&scale| scale >= scales[start] - width)
                .count();
            let (rows, count) = (block.start + start..block.start + end, end - start);
            if count > 1 {
                let gram = self.gram(rows.clone(), &vec![scales[start]; count]);
                let mut by_columns = gram.t().as_standard_layout().into_owned().reversed_axes();
                let (values, vectors) = diagonalize(&mut by_columns, 0..count);
                let mut order = Vec::from_iter(0..count);
                order.sort_by_key(|&i| Reverse(leading_abs(values[i]).to_bits()));
                self.turn(rows, Factor::adjoint(vectors.select(Axis(1), &order).view()));
            }
        }
    }

    /// Multiplies these rows by a unitary matrix.
    fn turn(&mut self, rows: Range<usize>, unitary: Factor<T>) {
        for matrix in std::iter::once(&mut self.rows).chain(&mut self.rotations) {
            let rows = matrix.slice_mut(s![rows.clone(), ..]);
            blas::multiply(T::one(), unitary, rows.to_owned().view(), T::zero(), rows, None);
        }
    }
}

/// The angles through which each pair of rows has to turn.
struct Angles<T> {
    /// The identity, plus the skew-Hermitian matrix of the small angles.
    first_order: Array2<T>,
    /// The largest of them.
    largest: f64,
    /// The most that one of them changes a row, relative to that row.
    change: f64,
    /// About the largest cosine between two rows.
    cosine: f64,
    /// Runs of rows that hold all pairs with a large angle.
    blocks: Vec<Range<usize>>,
}

impl<T: Element> Angles<T> {
    /// From the inner products of rows that have been divided by `2^scales`, which descend.
    fn of(gram: &ArrayRef2<T>, scales: &[i32]) -> Self {
        let n = scales.len();
        let mut angles = Self {
            first_order: Array2::eye(n),
            largest: 0.0,
            change: 0.0,
            cosine: 0.0,
            blocks: Vec::new(),
        };
        // With signs, a row's own product can cancel. Its largest entry, which is near 1, cannot.
        let lengths = gram.diag().mapv(|x| leading_abs(x).max(1.0).sqrt());
        for i in 0..n {
            let mut partner = i;
            for j in (0..i).rev() {
                let (cosine, drop) =
                    (leading_abs(gram[[i, j]]) / (lengths[i] * lengths[j]), scales[i] - scales[j]);
                if cosine <= 2.0 * epsilon::<T>() {
                    continue;
                }
                let gap = ldexp(gram[[i, i]].real_part(), 2 * drop) - gram[[j, j]].real_part();
                let change = leading_abs(gram[[i, j]]) / leading_abs(gap);
                let angle = ldexp(change, drop);
                if angle > SMALL_ANGLE {
                    partner = j;
                } else if angle >= 16.0 * f64::MIN_POSITIVE * f64::EPSILON {
                    let entry = ldexp(gram[[i, j]].times_real(T::Real::one() / gap), drop);
                    (angles.first_order[[i, j]], angles.first_order[[j, i]]) =
                        (entry, -entry.conjugate());
                    (angles.largest, angles.change) =
                        (angles.largest.max(angle), angles.change.max(change));
                } else {
                    // It underflows, and the cosine is then too small to move a value.
                    continue;
                }
                angles.cosine = angles.cosine.max(cosine);
            }
            if partner < i {
                while let Some(overlapped) = angles.blocks.pop_if(|block| block.end > partner) {
                    partner = partner.min(overlapped.start);
                }
                angles.blocks.push(partner..i + 1);
            }
        }
        angles
    }
}

/// Makes rows that are nearly orthonormal quite so, by Cholesky's method. Small entries stay small.
fn orthonormalize<T: Element>(rows: &mut Array2<T>) -> Result<()> {
    let (mut gram, view): (_, ArrayView2<T>) = (Array2::zeros(rows.dim()), rows.view());
    blas::multiply(
        T::one(),
        view,
        Factor::adjoint(view),
        T::zero(),
        gram.view_mut(),
        Some(Triangle::Upper),
    );
    cholesky(Triangle::Upper, &mut gram).map_err(|_| Error::NoConvergence)?;
    solve_triangular(Triangle::Upper, Transpose::Adjoint, Diagonal::NonUnit, &gram, rows);
    Ok(())
}
