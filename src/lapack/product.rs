//! The products that factorizations spend their time in.

use crate::blas::{self, Factor};
use crate::element::{Element, work};
use ndarray::{Array2, ArrayView2, ArrayViewMut2, Order};

/// `C = alpha A B + beta C`, which is fastest if C is stored in this `order`. The algorithm names
/// the order, and C's strides do not, so that every layout gives the same bits.
pub fn multiply<'a, 'b, T: Element>(
    order: Order,
    alpha: T,
    a: impl Into<Factor<'a, T>>,
    b: impl Into<Factor<'b, T>>,
    beta: T,
    c: ArrayViewMut2<T>,
) {
    let (a, b) = (a.into(), b.into());
    if order.is_row_major() {
        blas::multiply(alpha, a, b, beta, c, None);
    } else {
        let (left, right) = (Factor(b.0.t(), b.1), Factor(a.0.t(), a.1));
        blas::multiply(alpha, left, right, beta, c.reversed_axes(), None);
    }
}

/// `A B`, as a new matrix that is stored by rows.
pub fn product<'a, T: Element>(a: impl Into<Factor<'a, T>>, b: ArrayView2<T>) -> Array2<T> {
    let a = a.into();
    let mut c = Array2::zeros((a.0.nrows(), b.ncols()));
    multiply(Order::RowMajor, T::one(), a, b, T::zero(), c.view_mut());
    c
}

/// The work of factoring a matrix of this shape, for deciding on threads.
pub fn factorization_work<T: Element>((m, n): (usize, usize)) -> usize {
    work::<T>([m, n, m.min(n)]) / 3
}
