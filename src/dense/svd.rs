//! The singular value decomposition.

use super::eigen::in_order;
use super::householder::Orthogonal;
use super::iteration::{Band, ascending};
use super::prepare::{Range, Scaled, converted, in_range, largest};
use super::rotations::Rotations;
use super::{Qr, adjoint, bidiagonal, work};
use crate::driver::threads;
use crate::element::{Element, Real};
use crate::error::Result;
use ndarray::{Array1, Array2, ArrayView2, Order};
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

/// The matrix to reduce: `a` or its transpose, whichever is tall, or just the R of a very tall one, with its Q.
fn tall<T: Element>(a: ArrayView2<T>) -> Result<(Scaled<T>, Orthogonal<T>)> {
    largest(a)?;
    let a = if a.nrows() < a.ncols() { a.reversed_axes() } else { a };
    let scaled = Scaled::copy(a, Order::ColumnMajor, Range::Spectral)?;
    if 2 * a.nrows() <= 3 * a.ncols() {
        return Ok((scaled, Orthogonal(Vec::new())));
    }
    let (exponent, qr) = (scaled.exponent, Qr::of(scaled));
    let matrix = qr.r.t().as_standard_layout().into_owned().reversed_axes();
    Ok((Scaled { matrix, exponent }, qr.q))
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
    let Svd { u, s, vt } = decompose::<T::Spectral>(a.mapv(T::convert).view())?;
    Ok(Svd { u: converted(u), s: in_range(converted(s))?, vt: converted(vt) })
}

fn decompose<T: Element>(a: ArrayView2<T>) -> Result<Svd<T>> {
    threads::in_pool(work::<T>(a.dim()), || {
        let (Scaled { matrix, exponent }, outer) = tall(a)?;
        let (m, n) = matrix.dim();
        let ((band, [q, p]), mut rotations) =
            (bidiagonal::reduce(matrix), [Rotations::kept(n), Rotations::kept(n)]);
        let (signed, s, order) = diagonalise(band, exponent, &mut rotations)?;
        let [left, mut right] = rotations.map(|rotations| rotations.into_columns(&order));
        for (mut column, _) in right
            .columns_mut()
            .into_iter()
            .zip(&order)
            .filter(|&(_, &index)| signed[index].is_sign_negative())
        {
            column.mapv_inplace(|x| -x);
        }
        let u = Orthogonal::of(&q).times_padded(m, left.view(), T::from_real);
        let u = outer.times_padded(a.nrows().max(a.ncols()), u.view(), |x| x);
        let vt = adjoint(Orthogonal::of(&p).times_padded(n, right.view(), T::from_real).view());
        let turned = |x: Array2<T>| x.t().as_standard_layout().into_owned();
        Ok(if a.nrows() < a.ncols() {
            Svd { u: turned(vt), s, vt: turned(u) }
        } else {
            Svd { u, s, vt }
        })
    })
}

pub fn singular_values<T: Element>(a: ArrayView2<T>) -> Result<Array1<T::Real>> {
    threads::in_pool(work::<T>(a.dim()), || {
        let (Scaled { matrix, exponent }, _) = tall::<T::Spectral>(a.mapv(T::convert).view())?;
        let mut rotations = [Rotations::discarded(), Rotations::discarded()];
        in_range(converted(diagonalise(bidiagonal::reduce(matrix).0, exponent, &mut rotations)?.1))
    })
}
