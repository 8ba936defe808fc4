//! Products of general matrices, which the other routines of levels 2 and 3 come down to.

use super::{Conjugate, Triangle, column, column_mut, scal};
use crate::driver::map::Operand::{self, Array, Output};
use crate::element::Element;
use crate::gemm::Product;
use crate::kernel::map::Map;
use crate::math::Basic;
use crate::shape::require;
use ndarray::{ArrayRef1, ArrayRef2, ArrayView1, ArrayView2, ArrayViewMut2, Axis, Ix2};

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
}

/// `C = alpha A B + beta C`, on all of C or one triangle, for shapes that are known to fit.
#[inline]
pub(crate) fn multiply<'a, 'b, T: Element>(
    alpha: T,
    a: impl Into<Factor<'a, T>>,
    b: impl Into<Factor<'b, T>>,
    beta: T,
    c: ArrayViewMut2<T>,
    triangle: Option<Triangle>,
) {
    let (a, b) = (a.into(), b.into());
    let product = Product {
        part: triangle.map(Into::into),
        ..Product::new(alpha, a.0.view(), b.0.view(), beta, c)
    };
    (T::routines().gemm)(product, [a.1, b.1]);
}

/// Applies an operation entry by entry, for shapes that are known to fit.
#[inline]
fn entrywise<T: Element>(operation: Basic, operands: [Operand<T, Ix2>; 3], out: ArrayViewMut2<T>) {
    (T::routines().map_matrices)(Map::Basic(operation), operands, out);
}

/// `A += x y^T`, for shapes that are known to fit.
pub(crate) fn add_outer<T: Element>(x: ArrayView1<T>, y: ArrayView1<T>, a: ArrayViewMut2<T>) {
    let x = x.insert_axis(Axis(1));
    let (x, y) = x.broadcast(a.dim()).zip(y.broadcast(a.dim())).expect("the shapes fit");
    entrywise(Basic::MulAdd, [Array(x), Array(y), Output], a);
}

/// `C = alpha A B + beta C`.
#[track_caller]
pub fn gemm<T: Element>(
    alpha: T,
    a: &ArrayRef2<T>,
    b: &ArrayRef2<T>,
    beta: T,
    c: &mut ArrayRef2<T>,
) {
    require(
        "gemm",
        a.ncols() == b.nrows() && c.dim() == (a.nrows(), b.ncols()),
        &[a.shape(), b.shape(), c.shape()],
    );
    multiply(alpha, a.view(), b.view(), beta, c.view_mut(), None);
}

/// `y = alpha A x + beta y`.
#[track_caller]
pub fn gemv<T: Element>(
    alpha: T,
    a: &ArrayRef2<T>,
    x: &ArrayRef1<T>,
    beta: T,
    y: &mut ArrayRef1<T>,
) {
    require("gemv", a.dim() == (y.len(), x.len()), &[a.shape(), x.shape(), y.shape()]);
    multiply(alpha, a.view(), column(x), beta, column_mut(y), None);
}

/// `A = alpha x y^T + A`.
#[track_caller]
pub fn ger<T: Element>(alpha: T, x: &ArrayRef1<T>, y: &ArrayRef1<T>, a: &mut ArrayRef2<T>) {
    require("ger", a.dim() == (x.len(), y.len()), &[x.shape(), y.shape(), a.shape()]);
    // The vectors are copied, so they can take the direction of the matrix's memory.
    let (mut a, mut vectors) = (a.view_mut(), [x.view(), y.view()]);
    for (axis, vector) in vectors.iter_mut().enumerate() {
        if a.strides()[axis] < 0 {
            a.invert_axis(Axis(axis));
            vector.invert_axis(Axis(0));
        }
    }
    let [mut x, y] = vectors.map(|vector| vector.as_standard_layout().into_owned());
    scal(alpha, &mut x);
    add_outer(x.view(), y.view(), a);
}

/// `A = alpha x y^H + A`.
#[track_caller]
pub fn gerc<T: Element>(alpha: T, x: &ArrayRef1<T>, y: &ArrayRef1<T>, a: &mut ArrayRef2<T>) {
    ger(alpha, x, &y.mapv(T::conjugate), a);
}
