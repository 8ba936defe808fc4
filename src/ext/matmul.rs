//! Matrix products as a method.

use crate::element::Element;
use crate::gemm::multiply_batches;
use crate::shape::{self, Multiplies};
use ndarray::{Array, ArrayRef, Dimension};

/// Matrix products on the fast kernels. ndarray's own `dot` is a plain triple loop on our types.
/// The trait is sealed.
#[allow(private_bounds)]
pub trait MatMul<T: Element, D: Dimension>: Sealed<T, D> {
    /// The product with a matrix or vector, or of two batches: see [`Multiplies`].
    ///
    /// # Panics
    /// If the shapes do not fit.
    ///
    /// ```
    /// use multiword::{Td, prelude::*};
    /// use ndarray::array;
    ///
    /// let a = array![[1, 2], [3, 4]].mapv(Td::from);
    /// assert_eq!(a.matmul(&a.row(0)), array![5, 11].mapv(Td::from));
    /// ```
    fn matmul<R: Dimension>(&self, right: &ArrayRef<T, R>) -> Array<T, D::Product>
    where
        D: Multiplies<R>;
}

trait Sealed<T, D> {}
impl<T, D> Sealed<T, D> for ArrayRef<T, D> {}

impl<T: Element, D: Dimension> MatMul<T, D> for ArrayRef<T, D> {
    #[track_caller]
    fn matmul<R: Dimension>(&self, right: &ArrayRef<T, R>) -> Array<T, D::Product>
    where
        D: Multiplies<R>,
    {
        shape::product("matmul", self, right, |[a, b], out| multiply_batches(T::table(), a, b, out))
    }
}
