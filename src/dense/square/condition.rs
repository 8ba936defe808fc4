//! The condition number, in whichever type has the digits to tell it.

use super::Ladder;
use super::factors::trusted_condition;
use crate::dense::Lu;
use crate::dense::copy::copy;
use crate::dense::operand::{Part, largest};
use crate::dense::scaling::{Measured, Unbounded};
use crate::element::Element;
use crate::element::size::{epsilon, leading_modulus};
use crate::error::{CONDITION_LIMIT, Error, Result};
use crate::scalar::{Dd, Qd};
use crate::shape::require_square;
use ndarray::{Array2, ArrayView2, Order};
use num_complex::Complex;

/// An estimate of the condition number in the 1-norm.
///
/// ```
/// use multiword::prelude::*;
/// use ndarray::array;
///
/// let condition = array![[1.0, 1e20], [0.0, 1.0]].condition_estimate()?;
/// assert!(condition.value > 0.99e40 && !condition.is_lower_bound);
/// # Ok::<(), multiword::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Condition {
    /// It is seldom a third too low, and infinite if a pivot is zero even in `Qd`.
    pub value: f64,
    /// Whether not even `Qd` has the digits to tell it. The matrix may then be singular.
    pub is_lower_bound: bool,
}

#[track_caller]
pub fn condition<T: Element>(a: ArrayView2<T>) -> Result<Condition> {
    require_square("condition", a.shape());
    largest(a, Part::Whole)?;
    Ok(if const { T::IS_COMPLEX } {
        widening::<T, Complex<Dd>, Complex<Qd>>(a)
    } else {
        widening::<T, Dd, Qd>(a)
    })
}

fn widening<T: Element, Two: Element, Four: Element>(a: ArrayView2<T>) -> Condition {
    let attempts: [(f64, fn(_) -> _); 2] =
        [(epsilon::<Two>(), estimate::<T, Two>), (epsilon::<Four>(), estimate::<T, Four>)];
    let wider = || {
        attempts
            .iter()
            .filter(|attempt| attempt.0 < epsilon::<T>())
            .find_map(|attempt| attempt.1(a))
    };
    match estimate::<T, T>(a).or_else(wider).map_or_else(|| from_inverse::<T, Four>(a), Ok) {
        Ok(value) => Condition { value, is_lower_bound: false },
        Err(Error::Singular { .. }) => Condition { value: f64::INFINITY, is_lower_bound: false },
        Err(_) => Condition { value: CONDITION_LIMIT, is_lower_bound: true },
    }
}

/// From factors of type `F`, if those are accurate enough.
fn estimate<T: Element, F: Element>(a: ArrayView2<T>) -> Option<f64> {
    let lu = Lu::in_place(copy::<T, F>(a, Part::Whole, Order::RowMajor)).ok()?;
    Some(lu.condition())
        .filter(|condition| condition * lu.growth().max(1.0) < trusted_condition::<F>())
}

/// For a matrix whose condition may come from its scaling alone, which costs a checked inverse no digit.
fn from_inverse<T: Element, F: Element>(a: ArrayView2<T>) -> Result<f64> {
    let a = copy::<T, F>(a, Part::Whole, Order::RowMajor);
    let inverse = Ladder::to_last_digit::<F>()
        .solve(&Measured::new(a.view())?, Array2::eye(a.nrows()).view())?;
    let (norm, inverse_norm) = (one_norm(a.mapv(|x| Unbounded::new(x, 0))), one_norm(inverse));
    Ok(Unbounded::new(norm.significand * inverse_norm.significand, norm.exponent)
        .to(inverse_norm.exponent))
}

fn one_norm<F: Element>(a: Array2<Unbounded<F>>) -> Unbounded<f64> {
    let top = Unbounded::largest_order(a.view());
    let sums = a
        .columns()
        .into_iter()
        .map(|column| column.iter().map(|x| leading_modulus(x.to::<F>(-top))).sum());
    Unbounded::new(sums.fold(0.0, f64::max), top)
}
