//! Least squares for any shape and rank, by a complete orthogonal decomposition.

use super::Qr;
use super::prepare::{
    Columns, Range, as_columns, check_right_hand_side, from_columns, in_range, largest, shift_all,
};
use crate::element::Element;
use crate::element::size::{exponent, ldexp, leading_abs};
use crate::error::Result;
use ndarray::{Array, Array2, ArrayRef, ArrayView2, Axis, Dimension, s};

/// The solution of a least-squares problem, and the rank that it was found with.
#[derive(Clone, Debug)]
pub struct LeastSquares<T, D: Dimension> {
    /// Of all `x` that bring `A x` nearest to `b`, the one of least norm.
    pub x: Array<T, D>,
    /// The columns of A that are independent at this precision, whatever their scale.
    pub rank: usize,
}

#[track_caller]
pub fn least_squares<T: Element, D: Columns>(
    a: ArrayView2<T>,
    b: &ArrayRef<T, D>,
) -> Result<LeastSquares<T, D>> {
    let b = as_columns("lstsq", a.dim(), b);
    let overall = Range::Safe.excess::<T>(largest(a)?);
    check_right_hand_side(b)?;
    // The rank is judged on columns of one size, so that it does not depend on their units.
    let exponents =
        a.fold_axis(Axis(0), 0.0, |&size: &f64, &x| size.max(leading_abs(x))).mapv(exponent);
    let qr = Qr::pivoted(
        Array2::from_shape_fn(a.dim(), |(i, j)| ldexp(a[[i, j]], -exponents[j])).view(),
    )?;
    let rank = qr.rank();
    let mut r = qr.r.slice(s![..rank, ..]).to_owned();
    // The norm to minimise is that of the user's unknowns. With full rank there is no choice.
    let undone = exponents.mapv(|own| if rank < a.ncols() { own - overall } else { 0 });
    for (mut column, &j) in r.columns_mut().into_iter().zip(qr.permutation()) {
        shift_all(&mut column, undone[j]);
    }
    let lift = Range::Safe.excess::<T>(largest(b)?);
    let mut x = qr.solve_with(r.view(), b.mapv(|x| ldexp(x, -lift)).view());
    for (j, mut row) in x.outer_iter_mut().enumerate() {
        shift_all(&mut row, lift + undone[j] - exponents[j]);
    }
    Ok(LeastSquares { x: from_columns(in_range(x)?), rank })
}
