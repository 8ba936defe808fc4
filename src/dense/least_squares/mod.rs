//! Least squares for any shape, rank, weights and units, and the pseudo-inverse, rank and null space
//! that go with it.

mod choice;
mod elimination;
mod orthogonal;
mod orthonormal;
mod weighted;

use super::copy::converted;
use super::operand::{Columns, as_columns, check_right_hand_side, from_columns};
use super::scaling::{Measured, Unbounded, bounded, unbounded};
use super::square::{Effort, Ladder};
use crate::element::Element;
use crate::element::size::epsilon;
use crate::error::Result;
use choice::{Choice, even_scaling};
use ndarray::{Array, Array2, ArrayRef, ArrayView2, Dimension};
use orthonormal::orthonormal;

/// The solution of a least-squares problem, and the rank that it was found with.
#[derive(Clone, Debug)]
pub struct LeastSquares<T, D: Dimension> {
    /// Of all `x` that bring `A x` nearest to `b`, the one of least norm.
    pub x: Array<T, D>,
    /// The number of independent columns of A.
    pub rank: usize,
}

/// What counts as zero when the rank is judged.
///
/// ```
/// use multiword::{Dd, dense::Cutoff, prelude::*};
/// use ndarray::array;
///
/// // The second row is three times the first, but for the rounding of `f64`.
/// let a = array![[0.1, 0.7], [0.3, 2.1]].mapv(Dd::from);
/// assert_eq!((a.rank(Cutoff::Rounding)?, a.rank(Cutoff::Relative(1e-14))?), (2, 1));
/// # Ok::<(), multiword::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Cutoff {
    /// What the rounding of the entries can explain, whatever the sizes of the rows and columns.
    #[default]
    Rounding,
    /// For noisy data, as LAPACK's `rcond`: what is under this share of the longest column, in a QR
    /// factorization with column pivoting. Nothing is scaled. It must not be negative or NaN.
    Relative(f64),
}

/// Columns that may yet prove too large for their type.
type Vectors<T> = Array2<Unbounded<T>>;

/// A factorization that has settled on a rank.
trait Decomposition<T> {
    fn rank(&self) -> usize;
    fn solve(&self, b: ArrayView2<Unbounded<T>>) -> Vectors<T>;
    /// What `solve` would make of the identity, without forming that.
    fn inverse(&self) -> Vectors<T>;
    /// A basis of the null space.
    fn null_vectors(&self) -> Vectors<T>;
}

/// Gives `regular` the solution for `b` if A is square and far from singular, or else `other` its decomposition.
#[track_caller]
fn decompose<T: Element, R>(
    a: ArrayView2<T>,
    cutoff: Cutoff,
    b: impl FnOnce() -> Array2<T::Spectral>,
    regular: impl FnOnce(Vectors<T::Spectral>) -> Result<R>,
    other: impl FnOnce(Choice<T::Spectral>) -> Result<R>,
) -> Result<R> {
    if let Cutoff::Relative(cutoff) = cutoff {
        assert!(cutoff >= 0.0, "the cut-off {cutoff} is negative or NaN");
    }
    let widened = a.mapv(T::convert::<T::Spectral>);
    let measured = Measured::new(widened.view())?;
    if a.is_square() && cutoff == Cutoff::Rounding {
        let limit = 1.0 / (16.0 * a.nrows() as f64 * epsilon::<T>());
        let effort =
            if even_scaling(&measured).is_some() { Effort::Pivoting } else { Effort::Balancing };
        if let Ok(x) =
            (Ladder { limit, effort, ..Ladder::to_last_digit::<T>() }).solve(&measured, b().view())
        {
            return regular(x);
        }
    }
    other(Choice::new(&measured, cutoff, epsilon::<T>())?)
}

#[track_caller]
pub fn least_squares<T: Element, D: Columns>(
    a: ArrayView2<T>,
    b: &ArrayRef<T, D>,
    cutoff: Cutoff,
) -> Result<LeastSquares<T, D>> {
    let b = as_columns("lstsq", a.dim(), b);
    check_right_hand_side(b)?;
    let widened = || b.mapv(T::convert);
    let (x, rank) = decompose(
        a,
        cutoff,
        widened,
        |x| Ok((x, a.ncols())),
        |choice| Ok((choice.solve(unbounded(widened().view()).view()), choice.first.rank())),
    )?;
    Ok(LeastSquares { x: from_columns(bounded(x.view())?), rank })
}

#[track_caller]
pub fn pseudo_inverse<T: Element>(a: ArrayView2<T>, cutoff: Cutoff) -> Result<Array2<T>> {
    bounded(
        decompose(a, cutoff, || Array2::eye(a.nrows()), Ok, |choice| Ok(choice.first.inverse()))?
            .view(),
    )
}

#[track_caller]
pub fn rank<T: Element>(a: ArrayView2<T>, cutoff: Cutoff) -> Result<usize> {
    decompose(
        a,
        cutoff,
        || Array2::zeros((a.nrows(), 0)),
        |_| Ok(a.ncols()),
        |choice| Ok(choice.first.rank()),
    )
}

#[track_caller]
pub fn null_space<T: Element>(a: ArrayView2<T>, cutoff: Cutoff) -> Result<Array2<T>> {
    let basis = decompose(
        a,
        cutoff,
        || Array2::zeros((a.nrows(), 0)),
        Ok,
        |choice| Ok(choice.first.null_vectors()),
    )?;
    orthonormal(basis).map(converted)
}
