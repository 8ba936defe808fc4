//! Matrix products as a method.

use crate::element::Element;
use crate::gemm::multiply_batches;
use crate::shape::{self, Multiplies, require};
use crate::sparse;
use ndarray::{Array, ArrayRef, Axis, Dimension, Ix0, Ix1, Ix2, Zip};
use sprs::{CsMatBase, CsMatView};
use std::ops::Deref;

/// Matrix products on the fast kernels. ndarray's own `dot` is a plain triple loop on our types.
/// The trait is sealed.
#[allow(private_bounds)]
pub trait MatMul<T: Element, D: Dimension>: Sealed<T, D> {
    /// The product of a dense or sparse matrix with a matrix, a vector or a batch: see [`Multiplies`].
    /// That of two vectors is a number, and neither is conjugated.
    ///
    /// # Panics
    /// If the shapes do not fit, or a sparse matrix is complex and `right` is not.
    ///
    /// ```
    /// use multiword::{Td, prelude::*};
    /// use ndarray::array;
    ///
    /// let a = array![[1, 2], [3, 4]].mapv(Td::from);
    /// assert_eq!(a.matmul(&a.row(0)), array![5, 11].mapv(Td::from));
    /// assert_eq!(a.row(1).matmul(&a.row(0)), 11.0);
    /// assert_eq!(sprs::CsMat::<f64>::eye(2).matmul(&a), a);
    /// ```
    fn matmul<R: Dimension>(&self, right: &ArrayRef<T, R>) -> D::Matmul<T>
    where
        D: Factors<R>;
}

trait Sealed<T, D> {}
impl<T, D> Sealed<T, D> for ArrayRef<T, D> {}
impl<S, T, P, I, E> Sealed<T, Ix2> for CsMatBase<S, usize, P, I, E>
where
    P: Deref<Target = [usize]>,
    I: Deref<Target = [usize]>,
    E: Deref<Target = [S]>,
{
}

/// The dimensions that [`MatMul::matmul`] takes: those of [`Multiplies`], and two vectors.
/// The trait is sealed.
#[allow(private_bounds)]
pub trait Factors<Right: Dimension>: Dimension + SealedFactors<Right> {
    /// The product: an array, or for two vectors a number.
    type Matmul<T>;
    #[doc(hidden)]
    type Dim: Dimension;
    #[doc(hidden)]
    fn from_array<T>(product: Array<T, Self::Dim>) -> Self::Matmul<T>;
}

trait SealedFactors<Right> {}

impl<D: Multiplies<R>, R: Dimension> SealedFactors<R> for D {}
impl<D: Multiplies<R>, R: Dimension> Factors<R> for D {
    type Matmul<T> = Array<T, D::Product>;
    type Dim = D::Product;

    fn from_array<T>(product: Array<T, D::Product>) -> Self::Matmul<T> {
        product
    }
}

impl SealedFactors<Ix1> for Ix1 {}
impl Factors<Ix1> for Ix1 {
    type Matmul<T> = T;
    type Dim = Ix0;

    fn from_array<T>(product: Array<T, Ix0>) -> T {
        product.into_scalar()
    }
}

impl<T: Element, D: Dimension> MatMul<T, D> for ArrayRef<T, D> {
    #[track_caller]
    fn matmul<R: Dimension>(&self, right: &ArrayRef<T, R>) -> D::Matmul<T>
    where
        D: Factors<R>,
    {
        D::from_array(shape::product("matmul", self, right, |[a, b], out| {
            multiply_batches(T::table(), a, b, out)
        }))
    }
}

impl<S: Element, T: Element, P, I, E> MatMul<T, Ix2> for CsMatBase<S, usize, P, I, E>
where
    P: Deref<Target = [usize]>,
    I: Deref<Target = [usize]>,
    E: Deref<Target = [S]>,
{
    #[track_caller]
    fn matmul<R: Dimension>(&self, right: &ArrayRef<T, R>) -> <Ix2 as Factors<R>>::Matmul<T>
    where
        Ix2: Factors<R>,
    {
        let by_rows = self.is_csc().then(|| self.to_csr());
        let product = each_column(by_rows.as_ref().map_or(self.view(), |a| a.view()), right);
        Ix2::from_array(product.into_dimensionality().expect("it has the dimension of `right`"))
    }
}

#[track_caller]
fn each_column<S: Element, T: Element, R: Dimension>(
    a: CsMatView<S>,
    b: &ArrayRef<T, R>,
) -> Array<T, R> {
    let (down, mut shape) = (Axis(b.ndim().saturating_sub(2)), b.raw_dim());
    require("matmul", a.cols() == b.len_of(down), &[&[a.rows(), a.cols()], b.shape()]);
    shape[down.index()] = a.rows();
    let mut product = Array::zeros(shape);
    Zip::from(b.lanes(down))
        .and(product.lanes_mut(down))
        .for_each(|x, mut y| sparse::multiply_view(a, &x, &mut y));
    product
}
