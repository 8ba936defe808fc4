//! Ordinary floats in and out, twice the precision inside.
//!
//! These routines take `f64`, `f32`, `f16` or `bf16` data, accumulate in two words (or in `f64`,
//! where the narrower types' products are exact), and round once. Each has a `_wide` form that does
//! not round. Results have the same bits on any number of threads and any CPU.
//!
//! ```
//! use multiword::accurate;
//! use ndarray::array;
//!
//! let x = array![1e16, 1.0, -1e16];
//! assert_eq!(x.sum(), 0.0);
//! assert_eq!(accurate::sum(&x), 1.0);
//! ```

mod accumulator;
mod input;
mod product;
mod reduce;

pub use accumulator::Accumulator;
pub use input::Input;

use crate::shape::{self, Multiplies, as_columns, require, require_same};
use crate::view::{Batch, View};
use bytemuck::{Pod, bytes_of, bytes_of_mut};
use ndarray::{Array, ArrayRef, ArrayRef1, ArrayRef2, Dimension, Ix2};
use product::Output;

fn round<T: Input>(wide: T::Wide) -> T {
    let mut rounded = T::default();
    (T::widening().round)(bytes_of(&wide), bytes_of_mut(&mut rounded));
    rounded
}

/// The sum of the entries.
pub fn sum<T: Input>(x: &ArrayRef1<T>) -> T {
    round(sum_wide(x))
}

/// [`sum`], not rounded.
pub fn sum_wide<T: Input>(x: &ArrayRef1<T>) -> T::Wide {
    reduce::sum(T::widening(), View::of(x)).get()
}

/// The dot product. It panics if the lengths differ.
#[track_caller]
pub fn dot<T: Input>(x: &ArrayRef1<T>, y: &ArrayRef1<T>) -> T {
    round(dot_wide(x, y))
}

/// [`dot`], not rounded.
#[track_caller]
pub fn dot_wide<T: Input>(x: &ArrayRef1<T>, y: &ArrayRef1<T>) -> T::Wide {
    require_same("dot", &[x.shape(), y.shape()]);
    reduce::dot(T::widening(), View::of(x), View::of(y)).get()
}

/// The Euclidean norm, without overflow or underflow on the way.
pub fn nrm2<T: Input>(x: &ArrayRef1<T>) -> T {
    round(nrm2_wide(x))
}

/// [`nrm2`], not rounded.
pub fn nrm2_wide<T: Input>(x: &ArrayRef1<T>) -> T::Wide {
    reduce::norm(T::widening(), View::of(x)).get()
}

/// The product of a matrix with a matrix or vector, or of two batches: see [`Multiplies`].
/// It panics if the shapes do not fit.
#[track_caller]
pub fn matmul<T: Input, L: Multiplies<R>, R: Dimension>(
    a: &ArrayRef<T, L>,
    b: &ArrayRef<T, R>,
) -> Array<T, L::Product> {
    multiply("matmul", Output::Rounded, a, b, None)
}

/// [`matmul`], not rounded.
#[track_caller]
pub fn matmul_wide<T: Input, L: Multiplies<R>, R: Dimension>(
    a: &ArrayRef<T, L>,
    b: &ArrayRef<T, R>,
) -> Array<T::Wide, L::Product> {
    multiply("matmul", Output::Wide, a, b, None)
}

/// `b - A x`, for vectors or matrices `x` and `b`. It panics if the shapes do not fit.
#[track_caller]
pub fn residual<T: Input, D: Dimension>(
    a: &ArrayRef2<T>,
    x: &ArrayRef<T, D>,
    b: &ArrayRef<T, D>,
) -> Array<T, D>
where
    Ix2: Multiplies<D, Product = D>,
{
    subtract(Output::Rounded, a, x, b)
}

/// [`residual`], not rounded.
#[track_caller]
pub fn residual_wide<T: Input, D: Dimension>(
    a: &ArrayRef2<T>,
    x: &ArrayRef<T, D>,
    b: &ArrayRef<T, D>,
) -> Array<T::Wide, D>
where
    Ix2: Multiplies<D, Product = D>,
{
    subtract(Output::Wide, a, x, b)
}

#[track_caller]
fn subtract<T: Input, U: Pod, D: Dimension>(
    output: Output,
    a: &ArrayRef2<T>,
    x: &ArrayRef<T, D>,
    b: &ArrayRef<T, D>,
) -> Array<U, D>
where
    Ix2: Multiplies<D, Product = D>,
{
    let mut shape = x.raw_dim();
    shape[x.ndim().saturating_sub(2)] = a.nrows();
    require("residual", b.raw_dim() == shape, &[a.shape(), x.shape(), b.shape()]);
    multiply("residual", output, a, x, Some(as_columns(b)))
}

/// `U` is the type that `output` names.
#[track_caller]
fn multiply<T: Input, U: Pod, L: Multiplies<R>, R: Dimension>(
    routine: &str,
    output: Output,
    a: &ArrayRef<T, L>,
    b: &ArrayRef<T, R>,
    from: Option<Batch>,
) -> Array<U, L::Product> {
    shape::product(routine, a, b, |factors, out| {
        product::multiply(T::widening(), factors, from, output, out)
    })
}
