//! The floats that the accurate routines take, and how each is widened.

use super::product::{self, Output};
use crate::arith::{Backend, Task, Vector};
use crate::driver::reduce as stream;
use crate::element::Real;
use crate::gemm::{Product, direct};
use crate::kernel::Number;
use crate::kernel::reduce::{Product as Products, Value, reduce};
use crate::kernel::scratch::{Scratch, Slot};
use crate::kernel::summation::{Biased, Stepwise};
use crate::kernel::tile;
use crate::scalar::Dd;
use half::{bf16, f16};
use ndarray::{ArrayView1, ArrayView2, Axis, ShapeBuilder};

/// `f64`, `f32`, `f16` or `bf16`. The trait is sealed.
pub trait Input: Sealed<Self::Wide> {
    /// The type that sums are held in: [`Dd`] for `f64`, and `f64` for the others.
    type Wide: Real;
}

pub trait Sealed<W>: Copy + Default + Send + Sync + 'static {
    fn routines() -> &'static Routines<Self, W>;
    fn widen(self) -> W;
    fn round(wide: W) -> Self;
    /// One block of a product. `is_thin` describes the whole product, so that all tiles agree.
    fn multiply_block(block: Product<Self, W>, is_thin: bool);
}

pub struct Routines<T, W> {
    pub sum: fn(ArrayView1<T>) -> W,
    pub dot: fn(ArrayView1<T>, ArrayView1<T>) -> W,
    pub norm: fn(ArrayView1<T>) -> W,
    pub product: Output<T, T>,
    pub wide_product: Output<T, W>,
}

impl Input for f64 {
    type Wide = Dd;
}

impl Sealed<Dd> for f64 {
    fn routines() -> &'static Routines<f64, Dd> {
        static TABLE: Routines<f64, Dd> = Routines {
            sum: |x| stream::sum(reduce::<Value, f64, Dd, 1, 2>, x),
            dot: |x, y| stream::dot(reduce::<Products, f64, Dd, 1, 2>, x, y),
            norm: |x| stream::norm(reduce::<Products, f64, Dd, 1, 2>, x),
            product: |a, b, from| product::multiply(a, b, from, f64::from),
            wide_product: |a, b, from| product::multiply(a, b, from, |wide| wide),
        };
        &TABLE
    }

    fn widen(self) -> Dd {
        self.into()
    }

    fn round(wide: Dd) -> f64 {
        wide.into()
    }

    fn multiply_block(block: Product<f64, Dd>, is_thin: bool) {
        let kernel = if is_thin {
            tile::sums::<Stepwise, f64, Dd, 1, 2>
        } else {
            tile::sums::<Biased, f64, Dd, 1, 2>
        };
        direct::multiply_block(kernel, block);
    }
}

macro_rules! narrow {
    ($($type:ty: $widen:expr, $round:expr;)*) => {$(
        impl Input for $type {
            type Wide = f64;
        }

        impl Sealed<f64> for $type {
            fn routines() -> &'static Routines<Self, f64> {
                static TABLE: Routines<$type, f64> = Routines {
                    sum: |x| reduce_widened(f64::kernels().sum, x, None),
                    dot: |x, y| reduce_widened(f64::kernels().dot, x, Some(y)),
                    norm: |x| reduce_widened(f64::kernels().dot, x, None).sqrt(),
                    product: |a, b, from| product::multiply(a, b, from, Sealed::round),
                    wide_product: |a, b, from| product::multiply(a, b, from, |wide| wide),
                };
                &TABLE
            }

            #[inline(always)]
            fn widen(self) -> f64 {
                $widen(self)
            }

            #[inline]
            fn round(wide: f64) -> Self {
                $round(wide)
            }

            fn multiply_block(block: Product<Self, f64>, _: bool) {
                multiply_widened(block);
            }
        }
    )*};
}

// half's own `from_f64` rounds twice.
narrow! {
    f32: f64::from, |wide| wide as f32;
    f16: widen_f16, |wide| Dd::from(wide).into();
    bf16: |x: bf16| f64::from(f32::from_bits(u32::from(x.to_bits()) << 16)), |wide| Dd::from(wide).into();
}

/// Unlike half's conversion this has no branch, so that loops over it vectorise.
#[inline(always)]
fn widen_f16(x: f16) -> f64 {
    let bits = u64::from(x.to_bits());
    let exponent_fill = if x.is_finite() { 0 } else { 0x7ff << 52 };
    f64::from_bits((bits >> 15) << 63 | (bits & 0x7fff) << 42 | exponent_fill)
        * crate::arith::exp2i(1008)
}

/// Widens a vector, with the instruction set enabled.
struct Widen<'a, T>(ArrayView1<'a, T>, &'a mut [f64]);

impl<T: Sealed<f64>> Task<f64> for Widen<'_, T> {
    type Output = ();

    #[inline(always)]
    fn run<A: Vector<Word = f64>>(self, _: A) {
        if let Some(narrow) = self.0.to_slice() {
            for (wide, narrow) in self.1.iter_mut().zip(narrow) {
                *wide = narrow.widen();
            }
        } else {
            for (wide, narrow) in self.1.iter_mut().zip(self.0) {
                *wide = narrow.widen();
            }
        }
    }
}

fn reduce_widened<T: Sealed<f64>>(
    kernel: crate::kernel::reduce::Reduce<f64, f64>,
    x: ArrayView1<T>,
    y: Option<ArrayView1<T>>,
) -> f64 {
    let (backend, has_second) = (Backend::current(), y.is_some());
    stream::in_tree(x.view(), y.as_ref().map_or(x.view(), |y| y.view()), &|x, y| {
        let mut scratch = Scratch::take(Slot::Widened);
        let (first, second) = scratch.slice(2 * x.len()).split_at_mut(x.len());
        backend.run(Widen(x.view(), first));
        if has_second {
            backend.run(Widen(y.view(), second));
        }
        kernel(backend, first, if has_second { second } else { first })
    })
}

fn multiply_widened<T: Sealed<f64>>(Product { backend, a, b, c, update, part }: Product<T, f64>) {
    let mut scratch = Scratch::take(Slot::Widened);
    let (first, second) = scratch.slice(a.len() + b.len()).split_at_mut(a.len());
    let (a, b) = (widen_matrix(backend, a, first), widen_matrix(backend, b, second));
    direct::multiply_block(
        f64::kernels().fused,
        Product { backend, a, b, c: c.reborrow(), update, part },
    );
}

fn widen_matrix<'a, T: Sealed<f64>>(
    backend: Backend,
    matrix: ArrayView2<T>,
    memory: &'a mut [f64],
) -> ArrayView2<'a, f64> {
    let by_columns = matrix.ncols() == 1
        || (matrix.nrows() > 1 && matrix.strides()[0].abs() < matrix.strides()[1].abs());
    let axis = Axis(by_columns.into());
    for (line, wide) in
        matrix.axis_iter(axis).zip(memory.chunks_mut(matrix.len() / matrix.len_of(axis)))
    {
        backend.run(Widen(line, wide));
    }
    ArrayView2::from_shape(matrix.dim().set_f(by_columns), memory).expect("the same size")
}
