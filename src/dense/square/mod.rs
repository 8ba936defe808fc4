//! The one-call routines for square matrices, whose answers do not depend on the units of the rows
//! and columns.

mod balanced;
mod condition;
mod factors;
mod ladder;
mod pivoted;
mod refine;

pub use condition::{Condition, condition};
pub use ladder::{Effort, Ladder};

use super::copy::copy;
use super::determinant::Determinant;
use super::operand::{Columns, Part, as_columns, check_right_hand_side, from_columns};
use super::scaling::{BlockTriangular, Measured, bounded};
use crate::element::Element;
use crate::element::size::epsilon;
use crate::error::{CONDITION_LIMIT, Error, REFINEMENT_LIMIT, Result};
use crate::scalar::Qd;
use crate::shape::require_square;
use balanced::Balanced;
use ndarray::{Array, Array2, ArrayRef, ArrayView2, Order};
use num_complex::Complex;
use pivoted::Pivoted;
use refine::Goal;

#[track_caller]
pub fn solve<T: Element, D: Columns>(a: ArrayView2<T>, b: &ArrayRef<T, D>) -> Result<Array<T, D>> {
    require_square("solve", a.shape());
    let (b, a) = (as_columns("solve", a.dim(), b), Measured::new(a)?);
    check_right_hand_side(b)?;
    bounded(Ladder::to_last_digit::<T>().solve(&a, b)?.view()).map(from_columns)
}

#[track_caller]
pub fn inverse<T: Element>(a: ArrayView2<T>) -> Result<Array2<T>> {
    solve(a, &Array2::eye(require_square("inv", a.shape())))
}

#[track_caller]
pub fn solve_refined<T: Element, D: Columns>(
    a: ArrayView2<T>,
    b: &ArrayRef<T, D>,
) -> Result<Array<T, D>> {
    require_square("solve_refined", a.shape());
    let b = as_columns("solve_refined", a.dim(), b);
    let x = if const { size_of::<T::Real>() > size_of::<f64>() } {
        solve_from_cheapest(Ladder::to_last_digit::<T>(), a, b)
    } else if const { T::IS_COMPLEX } {
        solve_exactly::<T, Complex<Qd>>(a, b)
    } else {
        solve_exactly::<T, Qd>(a, b)
    };
    x.map(from_columns)
}

/// Takes the data as exact, and refines in the type `W` until the last bit of `T` is right.
fn solve_exactly<T: Element, W: Element>(a: ArrayView2<T>, b: ArrayView2<T>) -> Result<Array2<T>> {
    let limit = (REFINEMENT_LIMIT * epsilon::<T>() / f64::EPSILON).min(CONDITION_LIMIT);
    let ladder =
        Ladder { limit, goal: Goal::Settled(epsilon::<T>() / 64.0), effort: Effort::Widening };
    let widened = |x: ArrayView2<T>| copy::<T, W>(x, Part::Whole, Order::RowMajor);
    solve_from_cheapest(ladder, widened(a).view(), widened(b).view())
}

fn solve_from_cheapest<W: Element, T: Element>(
    ladder: Ladder,
    a: ArrayView2<W>,
    b: ArrayView2<W>,
) -> Result<Array2<T>> {
    let a = Measured::new(a)?;
    check_right_hand_side(b)?;
    bounded(ladder.solve_from_cheapest(&a, b)?.view())
}

#[track_caller]
pub fn determinant<T: Element>(routine: &str, a: ArrayView2<T>) -> Result<Determinant<T>> {
    let (n, a) = (require_square(routine, a.shape()), Measured::new(a)?);
    // A condition number this low leaves a better scaling little to gain.
    let modest = 64.0 * n as f64;
    if let Some(pivoted) = Pivoted::<T>::new(&a)
        && (pivoted.is_ordinary(&a) || pivoted.amplification() <= modest)
    {
        return Ok(pivoted.factors.determinant());
    }
    match BlockTriangular::of(&a).and_then(|form| Balanced::<T::Spectral>::new(&a, form, modest)) {
        Err(Error::Singular { .. }) => Ok(Determinant::of([T::zero()], 0)),
        balanced => Ok(balanced?.factors.determinant().convert()),
    }
}
