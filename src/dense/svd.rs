//! The singular value decomposition.

use super::copy::{adjoint, converted, copy, padded, upper};
use super::graded;
use super::grading::{ORDINARY_SPREAD, is_diagonal, line_spreads, spread};
use super::operand::{Part, in_range, largest};
use super::scaling::{Range, Scaled};
use crate::driver::threads;
use crate::element::Element;
use crate::element::size::ldexp;
use crate::error::Result;
use crate::lapack::rank_revealing::PathElimination;
use crate::lapack::{self, Transpose, divide_conquer, factorization_work};
use ndarray::{Array1, Array2, ArrayView2, Order, s};
use num_traits::Zero;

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

impl<T: Element> Svd<T> {
    /// The decomposition of the transpose.
    fn transposed(self) -> Self {
        let turned = |x: Array2<T>| copy(x.t(), Part::Whole, Order::RowMajor);
        Self { u: turned(self.vt), s: self.s, vt: turned(self.u) }
    }
}

/// The decomposition, whose vectors are empty unless they are asked for.
pub fn svd<T: Element>(a: ArrayView2<T>, with_vectors: bool) -> Result<Svd<T>> {
    largest(a, Part::Whole)?;
    let is_wide = a.nrows() < a.ncols();
    let tall =
        copy::<T, T::Spectral>(if is_wide { a.t() } else { a }, Part::Whole, Order::ColumnMajor);
    let found =
        threads::in_pool(factorization_work::<T>(a.dim()), || decompose(tall, with_vectors))?;
    let Svd { u, s, vt } = if is_wide { found.transposed() } else { found };
    Ok(Svd { u: converted(u), s: in_range(converted(s))?, vt: converted(vt) })
}

/// Chooses the method for a square or tall matrix that is stored by columns.
fn decompose<T: Element>(a: Array2<T>, with_vectors: bool) -> Result<Svd<T>> {
    let ((m, n), scaled) = (a.dim(), |a, range| Scaled::in_place(a, Part::Whole, range));
    if is_diagonal(a.view()) {
        return Ok(ordinary(scaled(a, Range::Safe)?, with_vectors));
    } else if PathElimination::entries(&a).is_some() {
        // A bidiagonal matrix can have tiny singular values though all its entries are of one size.
        let a = scaled(a, Range::Graded)?;
        let elimination =
            PathElimination::new((m, n), PathElimination::entries(&a.matrix).expect("it was seen"));
        if spread(elimination.pivot_sizes()) <= ORDINARY_SPREAD {
            return Ok(ordinary(a.rescaled(Part::Whole, Range::Spectral)?, with_vectors));
        }
        let [matrix, y] = elimination.factors();
        return graded::svd(Scaled { matrix, ..a }, Some(y), with_vectors);
    }
    let [rows, columns] = line_spreads(a.view());
    if rows.max(columns) <= ORDINARY_SPREAD {
        Ok(ordinary(scaled(a, Range::Spectral)?, with_vectors))
    } else if m == n && rows > columns {
        // QR factorization is blind to the scale of the columns, so the grading goes there.
        Ok(graded::svd(scaled(a.reversed_axes(), Range::Graded)?, None, with_vectors)?.transposed())
    } else {
        graded::svd(scaled(a, Range::Graded)?, None, with_vectors)
    }
}

/// Reduces the matrix to bidiagonal form, or just the R of a very tall one, and divides and conquers.
fn ordinary<T: Element>(
    Scaled { mut matrix, exponent }: Scaled<Array2<T>>,
    with_vectors: bool,
) -> Svd<T> {
    let ((m, n), beside) = (matrix.dim(), matrix.ncols().saturating_sub(1));
    let outer = (2 * m > 3 * n).then(|| {
        let mut tau = vec![T::zero(); n];
        lapack::qr(&mut matrix, &mut tau);
        let r = copy(upper(matrix.slice(s![..n, ..]), 0).view(), Part::Whole, Order::ColumnMajor);
        (std::mem::replace(&mut matrix, r), tau)
    });
    let (mut d, mut e) = (vec![T::Real::zero(); n], vec![T::Real::zero(); beside]);
    let (mut tau_q, mut tau_p) = (vec![T::zero(); n], vec![T::zero(); beside]);
    lapack::bidiagonalize(&mut matrix, &mut d, &mut e, &mut tau_q, &mut tau_p);
    let [left, right] = divide_conquer::singular(&mut d, &e, with_vectors);
    let s = d.into_iter().map(|value| ldexp(value, exponent)).collect();
    if !with_vectors || n == 0 {
        let [m, n] = if with_vectors { [m, n] } else { [0, 0] };
        return Svd { u: Array2::zeros((m, 0)), s, vt: Array2::zeros((0, n)) };
    }

    let (mut u, mut v) = (Array2::zeros(matrix.dim()), Array2::zeros((n, n)));
    left.write(&mut u, T::from_real);
    right.write(&mut v, T::from_real);
    drop((left, right));
    lapack::apply_q(Transpose::No, &matrix, &tau_q, &mut u);
    lapack::apply_q(
        Transpose::No,
        &matrix.t().slice(s![1.., ..]),
        &tau_p,
        &mut v.slice_mut(s![1.., ..]),
    );
    if let Some((factors, tau)) = outer {
        u = padded(u.view(), m);
        lapack::apply_q(Transpose::No, &factors, &tau, &mut u);
    }
    Svd { u, s, vt: adjoint(v.view()) }
}
