//! Least squares for any shape and rank, by a complete orthogonal decomposition.

use super::Qr;
use super::copy::scattered;
use super::operand::{
    Columns, Part, as_columns, check_right_hand_side, from_columns, in_range, largest,
};
use super::scaling::shift_all;
use crate::element::Element;
use crate::element::size::{epsilon, exponent, ldexp, leading_abs};
use crate::error::Result;
use crate::lapack::Transpose;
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
    let overall = exponent(largest(a, Part::Whole)?);
    check_right_hand_side(b)?;
    // The rank is judged on columns of one size, so that it does not depend on their units.
    let exponents =
        a.fold_axis(Axis(0), 0.0, |&size: &f64, &x| size.max(leading_abs(x))).mapv(exponent);
    let qr = Qr::pivoted(
        Array2::from_shape_fn(a.dim(), |(i, j)| ldexp(a[[i, j]], -exponents[j])).view(),
    )?;
    let (r, noise) = (qr.r(), 4.0 * epsilon::<T>() * a.nrows().max(a.ncols()) as f64);
    let rank =
        r.diag().iter().take_while(|&&x| leading_abs(x) > noise * leading_abs(r[[0, 0]])).count();
    let mut r = r.slice_move(s![..rank, ..]);
    // The norm to minimise is that of the user's unknowns. With full rank there is no choice.
    let undone = exponents.mapv(|own| if rank < a.ncols() { own - overall } else { 0 });
    for (mut column, &j) in r.columns_mut().into_iter().zip(qr.permutation()) {
        shift_all(&mut column, undone[j]);
    }
    let lift = exponent(largest(b, Part::Whole)?);
    let mut b = b.mapv(|x| ldexp(x, -lift));
    qr.apply_q(Transpose::Adjoint, &mut b);
    let mut x =
        scattered(Qr::new(r.view())?.solve(&b.slice(s![..rank, ..])).view(), qr.permutation());
    for (j, mut row) in x.outer_iter_mut().enumerate() {
        shift_all(&mut row, lift + undone[j] - exponents[j]);
    }
    Ok(LeastSquares { x: from_columns(in_range(x)?), rank })
}
