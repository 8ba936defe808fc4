//! The one-call routines, which scale a matrix's rows and columns and refuse if no digit is left.

use super::operand::{
    Columns, Part, as_columns, check_right_hand_side, from_columns, in_range, largest,
};
use super::{LogDeterminant, Lu};
use crate::element::Element;
use crate::element::size::{epsilon, exponent, ldexp, leading_abs};
use crate::error::{Error, Result};
use crate::shape::require_square;
use ndarray::{Array, Array2, ArrayRef, ArrayView2};
use num_traits::Float;

/// Powers of two to divide rows and columns by, so that each has a largest entry near 1.
pub struct Equilibration {
    rows: Vec<i32>,
    columns: Vec<i32>,
}

/// For each column, the largest exponent after dividing the rows by these powers of two.
fn column_exponents<T: Element>(a: ArrayView2<T>, rows: &[i32]) -> Vec<i32> {
    let mut largest = vec![i32::MIN; a.ncols()];
    for (row, own) in a.outer_iter().zip(rows) {
        for (largest, size) in largest.iter_mut().zip(row.iter().map(|&x| leading_abs(x))) {
            *largest = if size == 0.0 { *largest } else { (*largest).max(exponent(size) - own) };
        }
    }
    largest.into_iter().map(|exponent| if exponent == i32::MIN { 0 } else { exponent }).collect()
}

/// Entry `(i, j)` of `a` as another type, times `2^(sign * (rows[i] + columns[j]))`.
fn rescaled<S: Element, T: Element>(
    a: ArrayView2<S>,
    sign: i32,
    rows: &[i32],
    columns: &[i32],
) -> Array2<T> {
    let mut entries = Vec::with_capacity(a.len());
    for (row, own) in a.outer_iter().zip(rows) {
        // Scaling happens in whichever type has the wider range.
        let entry = |(&x, other): (&S, &i32)| match sign * (own + other) {
            exponent if size_of::<S>() < size_of::<T>() => ldexp::<T>(x.convert(), exponent),
            exponent => ldexp(x, exponent).convert::<T>(),
        };
        entries.extend(row.iter().zip(columns).map(entry));
    }
    Array2::from_shape_vec(a.dim(), entries).expect("the same size")
}

impl Equilibration {
    pub fn of<T: Element>(a: ArrayView2<T>) -> Result<Self> {
        largest(a, Part::Whole)?;
        let rows: Vec<i32> = a
            .outer_iter()
            .map(|row| exponent(row.fold(0.0, |size, &x| leading_abs(x).max(size))))
            .collect();
        Ok(Self { columns: column_exponents(a, &rows), rows })
    }

    pub fn matrix<S: Element, T: Element>(&self, a: ArrayView2<S>) -> Array2<T> {
        rescaled(a, -1, &self.rows, &self.columns)
    }

    /// Solves through `solve`, which takes and gives columns of the scaled system, in any type.
    pub fn solve<S: Element, T: Element>(
        &self,
        b: ArrayView2<S>,
        solve: impl FnOnce(Array2<T>) -> Result<Array2<T>>,
    ) -> Result<Array2<S>> {
        check_right_hand_side(b)?;
        let sizes = column_exponents(b, &self.rows);
        let x = solve(rescaled(b, -1, &self.rows, &sizes))?;
        let columns: Vec<i32> = self.columns.iter().map(|exponent| -exponent).collect();
        in_range(rescaled(x.view(), 1, &columns, &sizes))
    }
}

/// The factors of an equilibrated matrix, if its condition number is `margin` times short of using up the type.
pub fn trusted_factors<T: Element>(matrix: Array2<T>, margin: f64) -> Result<Lu<T>> {
    let lu = Lu::in_place(matrix)?;
    let condition = lu.condition();
    if condition * epsilon::<T>() * margin < 1.0 {
        Ok(lu)
    } else {
        Err(Error::IllConditioned { condition })
    }
}

/// The margin under which not even the first digit can be trusted.
pub const LAST_DIGIT: f64 = 4.0;

#[track_caller]
pub fn solve<T: Element, D: Columns>(a: ArrayView2<T>, b: &ArrayRef<T, D>) -> Result<Array<T, D>> {
    require_square("solve", a.shape());
    let b = as_columns("solve", a.dim(), b);
    let scaling = Equilibration::of(a)?;
    scaling
        .solve(b, |b: Array2<T>| Ok(trusted_factors(scaling.matrix(a), LAST_DIGIT)?.solve(&b)))
        .map(from_columns)
}

#[track_caller]
pub fn inverse<T: Element>(a: ArrayView2<T>) -> Result<Array2<T>> {
    solve(a, &Array2::eye(require_square("inv", a.shape())))
}

/// What `read` makes of the LU factors, or `singular` if a pivot is zero.
fn unless_singular<T, R>(
    lu: Result<Lu<T>>,
    singular: R,
    read: impl FnOnce(&Lu<T>) -> R,
) -> Result<R> {
    match lu {
        Err(Error::Singular { .. }) => Ok(singular),
        lu => lu.map(|lu| read(&lu)),
    }
}

#[track_caller]
pub fn determinant<T: Element>(a: ArrayView2<T>) -> Result<T> {
    unless_singular(Lu::new(a), T::zero(), Lu::det)
}

#[track_caller]
pub fn log_determinant<T: Element>(a: ArrayView2<T>) -> Result<LogDeterminant<T>> {
    unless_singular(
        Lu::new(a),
        LogDeterminant { sign: T::zero(), ln_abs: Float::neg_infinity() },
        Lu::ln_det,
    )
}

#[track_caller]
pub fn condition<T: Element>(a: ArrayView2<T>) -> Result<f64> {
    unless_singular(Lu::new(a), f64::INFINITY, Lu::condition)
}
