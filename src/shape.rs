//! Shape checks. A shape that does not fit is a bug in the caller, so it panics with both shapes.

use crate::view::Batch;
use bytemuck::Pod;
use ndarray::{Array, ArrayRef, ArrayView3, Axis, Dimension, Ix1, Ix2, Ix3};

#[cold]
#[inline(never)]
#[track_caller]
fn mismatch(routine: &str, shapes: &[&[usize]]) -> ! {
    let shapes: Vec<String> = shapes.iter().map(|shape| format!("{shape:?}")).collect();
    panic!("{routine}: shapes {} do not fit", shapes.join(" and "))
}

/// Panics unless `fits`.
#[inline]
#[track_caller]
pub fn require(routine: &str, fits: bool, shapes: &[&[usize]]) {
    if !fits {
        mismatch(routine, shapes);
    }
}

/// Panics unless all the shapes are equal.
#[inline]
#[track_caller]
pub fn require_same(routine: &str, shapes: &[&[usize]]) {
    require(routine, shapes.iter().all(|shape| shape.iter().eq(shapes[0])), shapes);
}

/// The order of a square matrix.
#[inline]
#[track_caller]
pub fn require_square(routine: &str, shape: &[usize]) -> usize {
    assert!(shape[0] == shape[1], "{routine}: shape {shape:?} is not square");
    shape[0]
}

/// A dimension that can be multiplied by `Right`.
///
/// A matrix multiplies a matrix or a vector, and a vector multiplies a matrix. A three-dimensional
/// array is a batch of matrices along its first axis, and multiplies a batch, or one matrix on
/// either side.
/// The trait is sealed.
#[allow(private_bounds)]
pub trait Multiplies<Right: Dimension>: Dimension + Sealed<Right> {
    /// The dimension of the product.
    type Product: Dimension;
}

trait Sealed<Right> {}

macro_rules! products {
    ($($left:ty, $right:ty => $product:ty;)*) => {$(
        impl Sealed<$right> for $left {}
        impl Multiplies<$right> for $left {
            type Product = $product;
        }
    )*};
}

products! {
    Ix2, Ix2 => Ix2;
    Ix2, Ix1 => Ix1;
    Ix1, Ix2 => Ix1;
    Ix3, Ix3 => Ix3;
    Ix3, Ix2 => Ix3;
    Ix2, Ix3 => Ix3;
}

/// An array as a batch of matrices, where a vector is a column.
#[inline]
pub fn as_columns<T: Pod, D: Dimension>(array: &ArrayRef<T, D>) -> Batch<'_> {
    if array.ndim() == 1 { Batch::of(array).transposed() } else { Batch::of(array) }
}

/// Checks two factors, and makes an array of what `multiply` writes for them, row by row.
#[track_caller]
pub fn product<S: Pod, T: Pod, L: Dimension, R: Dimension, P: Dimension>(
    routine: &str,
    a: &ArrayRef<S, L>,
    b: &ArrayRef<S, R>,
    multiply: impl FnOnce([Batch; 2], &mut [u8]),
) -> Array<T, P> {
    let (left, right) = (Batch::of(a), as_columns(b));
    let ((m, k), (steps, n)) = (left.dim(), right.dim());
    let fits = k == steps && (left.count() == right.count() || a.ndim().min(b.ndim()) < 3);
    require(routine, fits, &[a.shape(), b.shape()]);
    let mut shape = P::zeros(P::NDIM.expect("a fixed dimension"));
    match shape.slice_mut() {
        [] => {}
        [len] => *len = m * n,
        [rows, columns] => (*rows, *columns) = (m, n),
        lengths => lengths.copy_from_slice(&[
            if a.ndim() == 3 { left.count() } else { right.count() },
            m,
            n,
        ]),
    }
    let mut product = Array::from_elem(shape, T::zeroed());
    multiply([left, right], bytemuck::cast_slice_mut(product.as_slice_mut().expect("it is fresh")));
    product
}

/// An array as a batch of matrices. A vector gains the axis `missing` of a matrix.
pub fn as_batch<T, D: Dimension>(array: &ArrayRef<T, D>, missing: Axis) -> ArrayView3<'_, T> {
    let view = array.view();
    match array.ndim() {
        1 => view
            .into_dimensionality::<Ix1>()
            .map(|view| view.insert_axis(missing).insert_axis(Axis(0))),
        2 => view.into_dimensionality::<Ix2>().map(|view| view.insert_axis(Axis(0))),
        _ => view.into_dimensionality(),
    }
    .expect("one, two or three axes")
}
