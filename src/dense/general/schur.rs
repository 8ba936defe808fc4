//! The Schur decomposition.

use super::balanced::{Balanced, checked, frobenius, in_pool};
use super::packed::tolerance;
use crate::blas::Factor;
use crate::dense::copy::{converted, scattered};
use crate::dense::operand::in_range;
use crate::element::Element;
use crate::element::size::{epsilon, ldexp};
use crate::error::Result;
use crate::lapack::{self, Balance, Balancing, multiply, product};
use crate::scalar::Qd;
use ndarray::Order::RowMajor;
use ndarray::{Array1, Array2, ArrayView2};
use num_complex::Complex;
use num_traits::One;

/// The order up to which a result is checked, and worked out again in `Qd` if it fails. A matrix that stalls
/// the iteration gathers the rounding of many sweeps, which shows only beside a small matrix's usual few.
const CHECKED_ORDER: usize = 32;

/// `A = Q T Q^H`, with a unitary Q and an upper triangular T.
///
/// For a real matrix both are real, and T has a 2 by 2 block on its diagonal for each conjugate pair of
/// eigenvalues. Such a block has equal diagonal entries, and the other two differ in sign.
///
/// ```
/// use multiword::{Dd, prelude::*};
/// use ndarray::array;
///
/// let mut schur = array![[1, 2], [3, -4]].mapv(Dd::from).schur()?;
/// // The first column of Q then spans the stable subspace.
/// assert_eq!(schur.reorder(|value| value.re < 0.0)?, 1);
/// assert!((schur.values()[0].re + 5.0).abs() < 1e-30);
/// # Ok::<(), multiword::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Schur<T> {
    /// The Schur vectors, one a column.
    pub q: Array2<T>,
    /// The Schur form.
    pub t: Array2<T>,
}

#[track_caller]
pub fn schur<T: Element>(a: ArrayView2<T>) -> Result<Schur<T>> {
    let a = checked("schur", a)?;
    let schur = decompose::<T, _>(&a)?;
    if a.nrows() > CHECKED_ORDER || epsilon::<T>() == epsilon::<Qd>() || schur.is_accurate(&a) {
        Ok(schur)
    } else if const { T::IS_COMPLEX } {
        decompose::<T, Complex<Qd>>(&converted(a))
    } else {
        decompose::<T, Qd>(&converted(a))
    }
}

fn decompose<T: Element, W: Element>(a: &Array2<W>) -> Result<Schur<T>> {
    // Scaling the rows and columns would not be unitary.
    let mut form = Balanced::new(a, Balancing::of(Balance::Permute, a));
    let q = in_pool::<W, _>(a.nrows(), || form.decompose())?;
    Schur::from_parts(scattered(q.view(), &form.balancing.order), form)
}

impl<T: Element> Schur<T> {
    fn from_parts<W: Element>(
        q: Array2<W>,
        Balanced { matrix, exponent, .. }: Balanced<W>,
    ) -> Result<Self> {
        Ok(Self {
            q: converted(q),
            t: in_range(converted(matrix.mapv_into(|x| ldexp(x, exponent))))?,
        })
    }

    /// Whether Q is unitary and `Q T Q^H` is `a`, to within the usual rounding errors.
    fn is_accurate(&self, a: &Array2<T::Spectral>) -> bool {
        let (n, bound) = (a.nrows(), 2.0 * tolerance::<T>(a.nrows()));
        let [q, t] = [&self.q, &self.t].map(|x| converted::<T, T::Spectral, _>(x.clone()));
        let off_by = |left: &Array2<T::Spectral>, mut expected: Array2<T::Spectral>| {
            let one = T::Spectral::one();
            multiply(
                RowMajor,
                -one,
                left.view(),
                Factor::adjoint(q.view()),
                one,
                expected.view_mut(),
            );
            frobenius(expected.view())
        };
        let turned = product(q.view(), t.view());
        off_by(&q, Array2::eye(n)) <= bound * (n as f64).sqrt()
            && off_by(&turned, a.clone()) <= bound * frobenius(a.view())
    }

    /// The eigenvalues, in the order of T's diagonal.
    pub fn values(&self) -> Array1<Complex<T::Real>> {
        lapack::schur_eigenvalues(&self.t).into()
    }

    /// Moves the eigenvalues that `select` accepts to the top of T, and returns how many they are. As many
    /// columns of Q then span their invariant subspace. A conjugate pair moves if either half is accepted.
    ///
    /// It fails, and changes nothing, if a real matrix's pair is too close to a value that it must pass.
    #[track_caller]
    pub fn reorder(&mut self, select: impl FnMut(Complex<T::Real>) -> bool) -> Result<usize> {
        self.reorder_selected(&Vec::from_iter(self.values().into_iter().map(select)))
    }

    #[track_caller]
    fn reorder_selected(&mut self, selected: &[bool]) -> Result<usize> {
        let t = checked("reorder", self.t.view())?;
        let mut form = Balanced::new(&t, Balancing::none(t.nrows()));
        let mut q = checked("reorder", self.q.t())?.reversed_axes();
        let count = lapack::reorder_schur(&mut form.matrix, Some(&mut q), selected)?;
        *self = Self::from_parts(q, form)?;
        Ok(count)
    }
}
