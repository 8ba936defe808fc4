//! Matrix products as a method.

use crate::blas::multiply;
use crate::driver::threads;
use crate::element::Element;
use crate::shape::{self, Multiplies};
use ndarray::{Array, Array3, ArrayRef, Axis, Dimension};

/// Matrix products on the fast kernels. ndarray's own `dot` is a plain triple loop on our types.
pub trait MatMul<T: Element, D: Dimension> {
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

impl<T: Element, D: Dimension> MatMul<T, D> for ArrayRef<T, D> {
    #[track_caller]
    fn matmul<R: Dimension>(&self, right: &ArrayRef<T, R>) -> Array<T, D::Product>
    where
        D: Multiplies<R>,
    {
        shape::product("matmul", self, right, |a, b| {
            let ((batch, m, k), n) = (a.dim(), b.dim().2);
            let mut c = Array3::zeros((batch, m, n));
            let count = threads::count_for(c.len().saturating_mul((k + 2) * T::COST)).min(batch);
            threads::for_each(count, c.outer_iter_mut().enumerate(), |(index, c)| {
                multiply(
                    T::one(),
                    a.index_axis(Axis(0), index),
                    b.index_axis(Axis(0), index),
                    T::zero(),
                    c,
                    None,
                );
            });
            c
        })
    }
}
