//! The table through which generic code reaches compiled routines.

use crate::arith::Backend;
use crate::driver::map::Operand;
use crate::driver::reduce;
use crate::gemm::Product;
use crate::gemm::complex::Conjugate;
use crate::kernel::Number;
use crate::kernel::map::{Map, Source};
use crate::kernel::scratch::{Scratch, Slot};
use crate::kernel::slab::{SLAB, SlabSums};
use ndarray::{ArrayView1, ArrayViewMut2, ArrayViewMutD, Ix2, IxDyn};
use num_complex::Complex;

/// The routines of one element type. Each table is a `static` of a concrete type, so that its code
/// compiles once, here: a `const` or a generic function would compile in the user's crate.
/// Real results come as elements.
pub struct Routines<T> {
    pub map_slices: fn(Map, [Source<T>; 3], &mut [T]),
    pub map_matrices: fn(Map, [Operand<T, Ix2>; 3], ArrayViewMut2<T>),
    pub map_arrays: fn(Map, [Operand<T, IxDyn>; 3], ArrayViewMutD<T>),
    /// With the first vector conjugated or not.
    pub dot: fn(ArrayView1<T>, ArrayView1<T>, Conjugate) -> T,
    pub sum: fn(ArrayView1<T>) -> T,
    pub absolute_sum: fn(ArrayView1<T>) -> T,
    pub norm: fn(ArrayView1<T>) -> T,
    pub slab: SlabSums<T>,
    pub gemm: fn(Product<T, T>, [Conjugate; 2]),
}

pub fn real_dot<T: Number>(x: ArrayView1<T>, y: ArrayView1<T>, _: Conjugate) -> T {
    reduce::dot(T::kernels().dot, x, y)
}

pub fn real_sum<T: Number>(x: ArrayView1<T>) -> T {
    reduce::sum(T::kernels().sum, x)
}

pub fn real_norm<T: Number>(x: ArrayView1<T>) -> T {
    reduce::norm(T::kernels().dot, x)
}

pub fn complex_dot<T: Number>(
    x: ArrayView1<Complex<T>>,
    y: ArrayView1<Complex<T>>,
    conjugate: Conjugate,
) -> Complex<T> {
    let (x, y) = (x.split_complex(), y.split_complex());
    let dot = |x, y| reduce::dot::<T, T>(T::kernels().dot, x, y);
    let with_imaginary = Complex::new(-dot(x.im, y.im), dot(x.im, y.re));
    Complex::new(dot(x.re, y.re), dot(x.re, y.im))
        + if conjugate == Conjugate::Yes { -with_imaginary } else { with_imaginary }
}

pub fn complex_sum<T: Number>(x: ArrayView1<Complex<T>>) -> Complex<T> {
    let x = x.split_complex();
    Complex::new(real_sum(x.re), real_sum(x.im))
}

pub fn complex_absolute_sum<T: Number>(x: ArrayView1<Complex<T>>) -> Complex<T> {
    let x = x.split_complex();
    (reduce::absolute_sum(x.re) + reduce::absolute_sum(x.im)).into()
}

pub fn complex_norm<T: Number>(x: ArrayView1<Complex<T>>) -> Complex<T> {
    let x = x.split_complex();
    let (re, im) = (real_norm(x.re), real_norm(x.im));
    if re.is_nan() || im.is_nan() { T::nan() } else { re.hypot(im) }.into()
}

/// Each part is a real sum of twice as many terms.
pub fn complex_slab<T: Number>(
    backend: Backend,
    x: &[[Complex<T>; SLAB]],
    y: &[[Complex<T>; SLAB]],
    sums: &mut [Complex<T>; SLAB],
) -> bool {
    let mut scratch = Scratch::take(Slot::Parts);
    let (left, right) = scratch.slice::<[[T; SLAB]; 2]>(3 * x.len()).split_at_mut(x.len());
    let (for_real, for_imaginary) = right.split_at_mut(x.len());
    for (step, (x, y)) in x.iter().zip(y).enumerate() {
        left[step] = [x.map(|z| z.re), x.map(|z| z.im)];
        for_real[step] = [y.map(|z| z.re), y.map(|z| -z.im)];
        for_imaginary[step] = [y.map(|z| z.im), y.map(|z| z.re)];
    }
    let [mut re, mut im] = [[T::zero(); SLAB]; 2];
    let run = |right: &[[_; 2]], sums| {
        (T::kernels().slab)(backend, left.as_flattened(), right.as_flattened(), sums)
    };
    let all_finite = run(for_real, &mut re) & run(for_imaginary, &mut im);
    *sums = std::array::from_fn(|i| Complex::new(re[i], im[i]));
    all_finite
}
