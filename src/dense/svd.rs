//! The singular value decomposition.

use super::copy::{adjoint, converted, copy, padded, upper};
use super::eigen::in_order;
use super::operand::{Part, in_range, largest};
use super::scaling::{Range, Scaled};
use crate::driver::threads;
use crate::element::{Element, Real};
use crate::error::Result;
use crate::lapack::qr_iteration::{Band, ascending};
use crate::lapack::rotations::Rotations;
use crate::lapack::{self, Transpose, bidiagonal, factorization_work};
use ndarray::{Array1, Array2, ArrayView2, Order, s};
use num_traits::Float;

/// `A = U diag(s) V^H`, thin: for an `m` by `n` matrix there are as many values as the smaller of the two.
///
/// ```
/// use multiword::{Dd, prelude::*};
/// use ndarray::array;
///
/// let svd = array![[3, 4]].mapv(Dd::from).svd()?;
/// assert_eq!((svd.s[0], svd.u.dim(), svd.vt.dim()), (Dd::from(5), (1, 1), (1, 2)));
/// # Ok::<(), multiword::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Svd<T: Element> {
    /// The left singular vectors, one a column.
    pub u: Array2<T>,
    /// The singular values, descending.
    pub s: Array1<T::Real>,
    /// `V^H`: the conjugated right singular vectors, one a row.
    pub vt: Array2<T>,
}

/// The matrix to reduce: `a` or its transpose, whichever is tall, or just the R of a very tall one.
struct Tall<T> {
    scaled: Scaled<Array2<T>>,
    /// The factors and `tau` of that first QR factorization.
    outer: Option<(Array2<T>, Vec<T>)>,
}

impl<T: Element> Tall<T> {
    fn of<S: Element>(a: ArrayView2<S>) -> Result<Self> {
        largest(a, Part::Whole)?;
        let a = if a.nrows() < a.ncols() { a.reversed_axes() } else { a };
        let mut scaled = Scaled::copy(a, Order::ColumnMajor, Range::Spectral)?;
        if 2 * a.nrows() <= 3 * a.ncols() {
            return Ok(Self { scaled, outer: None });
        }
        let mut tau = vec![T::zero(); a.ncols()];
        lapack::qr(&mut scaled.matrix, &mut tau);
        let r = copy(
            upper(scaled.matrix.slice(s![..a.ncols(), ..]), 0).view(),
            Part::Whole,
            Order::ColumnMajor,
        );
        Ok(Self { outer: Some((std::mem::replace(&mut scaled.matrix, r), tau)), scaled })
    }
}

/// The signed values on the final diagonal, the singular values, and the order that relates them.
fn diagonalise<R: Real>(
    band: Band<R>,
    exponent: i32,
    rotations: &mut [Rotations<R>; 2],
) -> Result<(Vec<R>, Array1<R>, Vec<usize>)> {
    let signed = band.diagonalise(|block| bidiagonal::sweep(block, rotations))?;
    let values: Vec<R> = signed.iter().map(|value| value.abs()).collect();
    let order = ascending(&Vec::from_iter(values.iter().map(|&value| -value)));
    Ok((signed, in_order(&values, &order, exponent), order))
}

pub fn svd<T: Element>(a: ArrayView2<T>) -> Result<Svd<T>> {
    let Svd { u, s, vt } = threads::in_pool(factorization_work::<T>(a.dim()), || {
        decompose::<T::Spectral>(Tall::of(a)?)
    })?;
    let turned = |x: Array2<T::Spectral>| copy(x.t(), Part::Whole, Order::RowMajor);
    let (u, vt) =
        if a.nrows() < a.ncols() { (turned(vt), turned(u)) } else { (converted(u), converted(vt)) };
    Ok(Svd { u, s: in_range(converted(s))?, vt })
}

fn decompose<T: Element>(
    Tall { scaled: Scaled { mut matrix, exponent }, outer }: Tall<T>,
) -> Result<Svd<T>> {
    let (m, n) = matrix.dim();
    let ((band, [q, p]), mut rotations) =
        (bidiagonal::reduce(&mut matrix), [Rotations::kept(n), Rotations::kept(n)]);
    let (signed, s, order) = diagonalise(band, exponent, &mut rotations)?;
    let [left, mut right] = rotations.map(|rotations| rotations.into_columns(&order));
    for (mut column, &index) in right.columns_mut().into_iter().zip(&order) {
        if signed[index].is_sign_negative() {
            column.mapv_inplace(|x| -x);
        }
    }
    let (mut u, mut v) = (padded(left.view(), m), padded(right.view(), n));
    lapack::apply_q(Transpose::No, &matrix, &q, &mut u);
    if let Some((factors, tau)) = outer {
        u = padded(u.view(), factors.nrows());
        lapack::apply_q(Transpose::No, &factors, &tau, &mut u);
    }
    let under_first = s![n.min(1).., ..];
    lapack::apply_q(
        Transpose::No,
        &matrix.t().slice(under_first),
        &p,
        &mut v.slice_mut(under_first),
    );
    Ok(Svd { u, s, vt: adjoint(v.view()) })
}

pub fn singular_values<T: Element>(a: ArrayView2<T>) -> Result<Array1<T::Real>> {
    threads::in_pool(factorization_work::<T>(a.dim()), || {
        let Scaled { mut matrix, exponent } = Tall::<T::Spectral>::of(a)?.scaled;
        let mut rotations = [Rotations::discarded(), Rotations::discarded()];
        in_range(converted(
            diagonalise(bidiagonal::reduce(&mut matrix).0, exponent, &mut rotations)?.1,
        ))
    })
}
