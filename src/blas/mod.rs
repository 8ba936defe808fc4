//! The BLAS, on ndarray's arrays and views.
//!
//! Names and argument order are the standard ones, without the size, stride and transpose arguments
//! that a view already carries: pass `&a.t()` for a transpose. Any view will do, and gives the same
//! bits as a contiguous copy. Every routine panics if the shapes do not fit.
//!
//! `beta = 0` overwrites the output, even NaN. No other zero is a shortcut: `0 * NaN` is NaN. A
//! triangle that a routine does not use is neither read nor written. In levels 2 and 3, an entry of
//! the result that is in range keeps its digits however large or small `alpha` is.
//!
//! ```
//! use multiword::{Dd, blas};
//! use ndarray::{Array2, array};
//!
//! let a = array![[1, 2], [3, 4]].mapv(Dd::from);
//! let mut c = Array2::zeros((2, 2));
//! blas::gemm(Dd::ONE, &a.t(), &a, Dd::ZERO, &mut c);
//! assert_eq!(c, array![[10, 14], [14, 20]].mapv(Dd::from));
//! ```

mod general;
mod level1;
mod outer;
mod symmetric;
mod triangular;
mod update;

pub use crate::driver::Conjugate;
pub use crate::view::Triangle;
pub use general::{gemm, gemm_conj, gemv, gemv_conj, ger, gerc};
pub use level1::{Rotation, asum, axpy, copy, dot, dotc, iamax, nrm2, rot, rotg, scal, sum, swap};
pub use symmetric::{hemm, hemv, symm, symv};
pub use triangular::{trmm, trmv, trsm, trsv};
pub use update::{her, her2, her2k, herk, syr, syr2, syr2k, syrk};

pub(crate) use general::{Factor, add_outer, multiply};
pub(crate) use level1::divide_all;

use crate::element::Element;
use crate::view::{View, ViewMut};
use ndarray::{
    Array2, ArrayRef, ArrayRef1, ArrayView2, ArrayViewMut2, Axis, Dimension, Order, ShapeBuilder,
};

/// The side on which a symmetric or triangular matrix stands in a product.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// `A B`.
    Left,
    /// `B A`.
    Right,
}

/// The diagonal of a triangular matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Diagonal {
    /// As stored.
    NonUnit,
    /// Ones, whatever is stored.
    Unit,
}

#[inline]
pub(crate) fn column<T>(x: &ArrayRef1<T>) -> ArrayView2<'_, T> {
    x.view().insert_axis(Axis(1))
}

#[inline]
pub(crate) fn column_mut<T>(x: &mut ArrayRef1<T>) -> ArrayViewMut2<'_, T> {
    x.view_mut().insert_axis(Axis(1))
}

/// `to = from`, for vectors or matrices of one shape, in code that is optimised even in a debug build.
#[inline]
pub(crate) fn assign<T: Element, D: Dimension>(to: &mut ArrayRef<T, D>, from: &ArrayRef<T, D>) {
    ViewMut::of(to).copy_from(View::of(from));
}

/// A matrix of zeros, likewise.
pub(crate) fn zeros<T: Element>((m, n): (usize, usize), order: Order) -> Array2<T> {
    Array2::from_shape_vec((m, n).set_f(order.is_column_major()), [T::zero()].repeat(m * n))
        .expect("as many entries")
}

/// Where to halve a recursion, so that the first half is whole panels.
pub(crate) fn halfway(n: usize) -> usize {
    (n / 2).next_multiple_of(match n {
        64.. => 32,
        16.. => 8,
        _ => 1,
    })
}
