//! Products of general matrices, which the other routines of levels 2 and 3 come down to.

use super::{Conjugate, Triangle, outer};
use crate::driver::map::{Map, Operand};
use crate::driver::{self, Gemm, Scalar};
use crate::element::Element;
use crate::kernel::Table;
use crate::math::Op;
use crate::shape::require;
use crate::view::{View, ViewMut};
use bytemuck::bytes_of;
use ndarray::{ArrayRef1, ArrayRef2, ArrayView1, ArrayView2, ArrayViewMut2};

/// A factor of a product: a view, perhaps conjugated.
#[derive(Clone, Copy)]
pub(crate) struct Factor<'a, T>(pub ArrayView2<'a, T>, pub Conjugate);

impl<'a, T> From<ArrayView2<'a, T>> for Factor<'a, T> {
    fn from(view: ArrayView2<'a, T>) -> Self {
        Self(view, Conjugate::No)
    }
}

impl<'a, T> Factor<'a, T> {
    /// The conjugate transpose of `view`.
    pub fn adjoint(view: ArrayView2<'a, T>) -> Self {
        Self(view.reversed_axes(), Conjugate::Yes)
    }
}

impl Conjugate {
    #[inline]
    pub(crate) fn apply<T: Element>(self, x: T) -> T {
        if self == Self::Yes { x.conjugate() } else { x }
    }

    #[inline]
    pub(super) fn of(self, view: View) -> driver::Factor {
        driver::Factor { view, conjugate: self }
    }
}

/// `C = alpha A B + beta C`, on all of C or one triangle, for shapes that are known to fit.
#[inline]
pub(crate) fn multiply<'a, 'b, T: Element>(
    alpha: T,
    a: impl Into<Factor<'a, T>>,
    b: impl Into<Factor<'b, T>>,
    beta: T,
    mut c: ArrayViewMut2<T>,
    triangle: Option<Triangle>,
) {
    let (a, b) = (a.into(), b.into());
    let factors = [a.1.of(View::of(&a.0)), b.1.of(View::of(&b.0))];
    product(T::table(), bytes_of(&alpha), factors, bytes_of(&beta), ViewMut::of(&mut c), triangle);
}

/// [`multiply`] for any type.
pub(super) fn product(
    table: &Table,
    alpha: &[u8],
    [a, b]: [driver::Factor; 2],
    beta: &[u8],
    c: ViewMut,
    triangle: Option<Triangle>,
) {
    let (alpha, beta) = (Scalar::alpha(&table.format, alpha), Scalar::beta(&table.format, beta));
    let part = triangle.map(Into::into);
    crate::gemm::multiply(Gemm { part, ..Gemm::new(table, a, b, c).with(alpha, beta) });
}

/// `A += x y^T`, for shapes that are known to fit.
#[inline]
pub(crate) fn add_outer<T: Element>(x: ArrayView1<T>, y: ArrayView1<T>, mut a: ArrayViewMut2<T>) {
    let (x, y) = (View::of(&x).transposed().broadcast(a.dim()), View::of(&y).broadcast(a.dim()));
    Map::new(T::table(), Op::MulAdd, [Operand::Array(x), Operand::Array(y), Operand::Output])
        .run(ViewMut::of(&mut a));
}

/// `C = alpha A B + beta C`.
///
/// ```
/// # use multiword::{Dd, blas};
/// # use ndarray::array;
/// let a = array![[1, 2], [3, 4]].mapv(Dd::from);
/// let mut c = a.clone();
/// blas::gemm(Dd::ONE, &a, &a, -Dd::ONE, &mut c);
/// assert_eq!(c, array![[6, 8], [12, 18]].mapv(Dd::from));
/// ```
#[track_caller]
pub fn gemm<T: Element>(
    alpha: T,
    a: &ArrayRef2<T>,
    b: &ArrayRef2<T>,
    beta: T,
    c: &mut ArrayRef2<T>,
) {
    gemm_conj(Conjugate::No, Conjugate::No, alpha, a, b, beta, c);
}

/// [`gemm`] with either factor conjugated, or both, and neither copied.
///
/// ```
/// # use multiword::blas::{self, Conjugate};
/// # use ndarray::array;
/// # use num_complex::{Complex64, c64};
/// let a = array![[c64(0, 1)], [c64(2, 1)]];
/// let mut gram = array![[Complex64::ZERO]];
/// blas::gemm_conj(Conjugate::Yes, Conjugate::No, Complex64::ONE, &a.t(), &a, Complex64::ZERO, &mut gram);
/// assert_eq!(gram, array![[c64(6, 0)]]); // A^H A
/// ```
#[track_caller]
pub fn gemm_conj<T: Element>(
    conjugate_a: Conjugate,
    conjugate_b: Conjugate,
    alpha: T,
    a: &ArrayRef2<T>,
    b: &ArrayRef2<T>,
    beta: T,
    c: &mut ArrayRef2<T>,
) {
    let fits = a.ncols() == b.nrows() && c.dim() == (a.nrows(), b.ncols());
    require("gemm", fits, &[a.shape(), b.shape(), c.shape()]);
    let factors = [conjugate_a.of(View::of(a)), conjugate_b.of(View::of(b))];
    product(T::table(), bytes_of(&alpha), factors, bytes_of(&beta), ViewMut::of(c), None);
}

/// `y = alpha A x + beta y`.
///
/// ```
/// # use multiword::{Dd, blas};
/// # use ndarray::array;
/// let (a, x) = (array![[1, 2], [3, 4]].mapv(Dd::from), array![1, 10].mapv(Dd::from));
/// let mut y = array![Dd::ZERO, Dd::ZERO];
/// blas::gemv(Dd::ONE, &a, &x, Dd::ZERO, &mut y);
/// assert_eq!(y, array![21, 43].mapv(Dd::from));
/// ```
#[track_caller]
pub fn gemv<T: Element>(
    alpha: T,
    a: &ArrayRef2<T>,
    x: &ArrayRef1<T>,
    beta: T,
    y: &mut ArrayRef1<T>,
) {
    gemv_conj(Conjugate::No, alpha, a, x, beta, y);
}

/// [`gemv`] with A conjugated or not, and never copied.
///
/// ```
/// # use multiword::blas::{self, Conjugate};
/// # use ndarray::array;
/// # use num_complex::{Complex64, c64};
/// let (a, x) = (array![[c64(0, 1)], [c64(2, 0)]], array![c64(0, 1), c64(1, 0)]);
/// let mut y = array![Complex64::ZERO];
/// blas::gemv_conj(Conjugate::Yes, Complex64::ONE, &a.t(), &x, Complex64::ZERO, &mut y);
/// assert_eq!(y, array![c64(3, 0)]); // A^H x
/// ```
#[track_caller]
pub fn gemv_conj<T: Element>(
    conjugate: Conjugate,
    alpha: T,
    a: &ArrayRef2<T>,
    x: &ArrayRef1<T>,
    beta: T,
    y: &mut ArrayRef1<T>,
) {
    require("gemv", a.dim() == (y.len(), x.len()), &[a.shape(), x.shape(), y.shape()]);
    let factors = [conjugate.of(View::of(a)), View::of(x).transposed().into()];
    product(
        T::table(),
        bytes_of(&alpha),
        factors,
        bytes_of(&beta),
        ViewMut::of(y).transposed(),
        None,
    );
}

#[track_caller]
fn rank_one<T: Element>(
    mirror: Conjugate,
    alpha: T,
    x: &ArrayRef1<T>,
    y: &ArrayRef1<T>,
    a: &mut ArrayRef2<T>,
) {
    require("ger", a.dim() == (x.len(), y.len()), &[x.shape(), y.shape(), a.shape()]);
    outer::add(
        T::table(),
        bytes_of(&alpha),
        View::of(x),
        mirror.of(View::of(y)),
        ViewMut::of(a),
        None,
    );
}

/// `A = alpha x y^T + A`.
///
/// ```
/// # use multiword::{Dd, blas};
/// # use ndarray::{Array2, array};
/// let (x, y) = (array![1, 2].mapv(Dd::from), array![3, 4].mapv(Dd::from));
/// let mut a = Array2::eye(2);
/// blas::ger(Dd::ONE, &x, &y, &mut a);
/// assert_eq!(a, array![[4, 4], [6, 9]].mapv(Dd::from));
/// ```
#[track_caller]
pub fn ger<T: Element>(alpha: T, x: &ArrayRef1<T>, y: &ArrayRef1<T>, a: &mut ArrayRef2<T>) {
    rank_one(Conjugate::No, alpha, x, y, a);
}

/// `A = alpha x y^H + A`.
///
/// ```
/// # use multiword::blas;
/// # use ndarray::array;
/// # use num_complex::c64;
/// let (x, mut a) = (array![c64(0, 2)], array![[c64(1, 0)]]);
/// blas::gerc(c64(1, 0), &x, &x, &mut a);
/// assert_eq!(a, array![[c64(5, 0)]]);
/// ```
#[track_caller]
pub fn gerc<T: Element>(alpha: T, x: &ArrayRef1<T>, y: &ArrayRef1<T>, a: &mut ArrayRef2<T>) {
    rank_one(Conjugate::Yes, alpha, x, y, a);
}
