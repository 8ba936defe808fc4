//! The routines: check the shapes, then launch.
#![allow(unsafe_code)]

use super::device::PARTIALS;
use super::driver::Arguments;
use super::source::{Half, Number, Storable, THREADS};
use super::{Array, Matrix, Vector};
use crate::blas;
use crate::driver::reduce::squares_are_safe;
use crate::element::size::{exponent, ldexp, max_exponent};
use crate::error::Result;
use crate::scalar::Ds;
use crate::shape::{require, require_same};
use ndarray::{Array1, Dimension};

/// The most steps that a thread sums in one launch. Longer sums take several, which keeps them accurate.
const STEPS: usize = 2048;

fn scalars<T: Number>(values: [T; 2]) -> [[u8; 32]; 2] {
    values.map(|value| {
        std::array::from_fn(|i| bytemuck::bytes_of(&value).get(i).copied().unwrap_or(0))
    })
}

#[track_caller]
fn entrywise<T: Number, D: Dimension>(
    name: &str,
    alpha: T,
    inputs: &[&Array<T, D>],
    out: &mut Array<T, D>,
) -> Result<()> {
    let mut arguments =
        Arguments { n: out.len() as u64, scalars: scalars([alpha; 2]), ..Default::default() };
    arguments.addresses[2] = out.address(&out.device)?;
    for (address, input) in arguments.addresses.iter_mut().zip(inputs) {
        require_same(name, &[input.shape(), out.shape()]);
        *address = input.address(&out.device)?;
    }
    // SAFETY: each caller passes the inputs that its kernel reads, and all have `n` entries.
    unsafe {
        out.device.launch::<T>(&format!("{name}_entries"), out.len().div_ceil(THREADS), &arguments)
    }
}

/// `y = x`.
#[track_caller]
pub fn copy<T: Number, D: Dimension>(x: &Array<T, D>, y: &mut Array<T, D>) -> Result<()> {
    entrywise("copy", T::one(), &[x], y)
}

/// `y = alpha x + y`, with the CPU's bits.
#[track_caller]
pub fn axpy<T: Number, D: Dimension>(alpha: T, x: &Array<T, D>, y: &mut Array<T, D>) -> Result<()> {
    entrywise("axpy", alpha, &[x], y)
}

/// `x = alpha x`, with the CPU's bits.
pub fn scal<T: Number, D: Dimension>(alpha: T, x: &mut Array<T, D>) -> Result<()> {
    entrywise("scal", alpha, &[], x)
}

/// `z = x / y`, entry by entry, with the CPU's bits.
#[track_caller]
pub fn div<T: Number, D: Dimension>(
    x: &Array<T, D>,
    y: &Array<T, D>,
    z: &mut Array<T, D>,
) -> Result<()> {
    entrywise("div", T::one(), &[x, y], z)
}

/// The square root, entry by entry, with the CPU's bits.
#[track_caller]
pub fn sqrt<T: Number, D: Dimension>(x: &Array<T, D>, z: &mut Array<T, D>) -> Result<()> {
    entrywise("sqrt", T::one(), &[x], z)
}

/// What each block of a reduction leaves. `T` is the type of `S`'s sums.
#[track_caller]
fn partials<S: Storable, T: Number, D: Dimension>(
    name: &str,
    x: &Array<S, D>,
    y: &Array<S, D>,
) -> Result<Array1<T>> {
    require_same(name, &[x.shape(), y.shape()]);
    let (device, blocks) = (&x.device, x.len().div_ceil(4 * THREADS).min(PARTIALS));
    let (memory, mut values) = (device.partials(), vec![T::zero(); blocks]);
    let addresses = [x.address(device)?, y.address(device)?, memory.address()];
    // SAFETY: both arrays have `n` entries, and the device's own memory has a number for each block.
    unsafe {
        device.launch::<S>(
            &format!("{name}_blocks"),
            blocks,
            &Arguments { addresses, n: x.len() as u64, ..Default::default() },
        )
    }?;
    memory.read(bytemuck::cast_slice_mut(&mut values))?;
    Ok(values.into())
}

/// The dot product.
#[track_caller]
pub fn dot<T: Number>(x: &Vector<T>, y: &Vector<T>) -> Result<T> {
    Ok(blas::sum(&partials("dot", x, y)?))
}

/// The sum of the squares of an array's entries, which may overflow or underflow.
pub(super) fn sum_of_squares<T: Number, D: Dimension>(x: &Array<T, D>) -> Result<T> {
    Ok(blas::sum(&partials("dot", x, x)?))
}

/// The dot product of 16-bit floats, summed in two `f32` words.
#[track_caller]
pub fn accurate_dot<T: Half>(x: &Vector<T>, y: &Vector<T>) -> Result<Ds> {
    Ok(blas::sum(&partials("dot", x, y)?))
}

/// The Euclidean norm, without overflow or underflow on the way.
pub fn nrm2<T: Number>(x: &Vector<T>) -> Result<T> {
    let squares = dot(x, x)?;
    if squares_are_safe(&T::table().format, squares.leading_f64(), x.len()) {
        return Ok(squares.sqrt());
    }
    let candidates: Array1<T> = partials("largest", x, x)?;
    let largest = blas::iamax(&candidates).map_or(T::zero(), |index| candidates[index].abs());
    if largest.is_zero() || !largest.is_finite() {
        return Ok(largest);
    }
    let reach = max_exponent::<T>() - 1;
    let (scale, mut scaled) =
        (exponent(largest.leading_f64()).clamp(-reach, reach), x.device.zeros(x.len())?);
    axpy(ldexp(T::one(), -scale), x, &mut scaled)?;
    Ok(ldexp(dot(&scaled, &scaled)?.sqrt(), scale))
}

/// `y = alpha A x + beta y`.
#[track_caller]
pub fn gemv<T: Number>(
    alpha: T,
    a: &Matrix<T>,
    x: &Vector<T>,
    beta: T,
    y: &mut Vector<T>,
) -> Result<()> {
    let (m, k, device) = (y.len(), x.len() as u64, &y.device);
    require("gemv", a.shape() == [m, x.len()], &[a.shape(), x.shape(), y.shape()]);
    let addresses = [a.address(device)?, x.address(device)?, y.address(device)?];
    let arguments =
        Arguments { addresses, m: m as u64, k, n: 1, stride: k, scalars: scalars([alpha, beta]) };
    // SAFETY: the shapes were checked against these sizes.
    unsafe { device.launch::<T>("gemv_rows", m, &arguments) }
}

/// `C = alpha A B + beta C`.
#[track_caller]
pub fn gemm<T: Number>(
    alpha: T,
    a: &Matrix<T>,
    b: &Matrix<T>,
    beta: T,
    c: &mut Matrix<T>,
) -> Result<()> {
    product(alpha, a, b, beta, c)
}

/// `C = A B` for 16-bit floats, summed in two `f32` words.
#[track_caller]
pub fn accurate_matmul<T: Half>(a: &Matrix<T>, b: &Matrix<T>, c: &mut Matrix<Ds>) -> Result<()> {
    product(Ds::ONE, a, b, Ds::ZERO, c)
}

/// `T` is the type of `S`'s sums.
#[track_caller]
fn product<S: Storable, T: Number>(
    alpha: T,
    a: &Matrix<S>,
    b: &Matrix<S>,
    beta: T,
    c: &mut Matrix<T>,
) -> Result<()> {
    let (m, k, n, device) = (a.shape()[0], a.shape()[1], b.shape()[1], &c.device);
    require("gemm", b.shape()[0] == k && c.shape() == [m, n], &[a.shape(), b.shape(), c.shape()]);
    let (a, b, c) = (a.address(device)?, b.address(device)?, c.address(device)?);
    let blocks = m.div_ceil(S::TILE.0) * n.div_ceil(S::TILE.1);
    (0..k.max(1)).step_by(STEPS).try_for_each(|start| {
        let [m, n, stride, steps, skipped] =
            [m, n, k, STEPS.min(k - start), start * size_of::<S>()].map(|size| size as u64);
        let scalars = scalars([alpha, if start == 0 { beta } else { T::one() }]);
        let arguments = Arguments {
            addresses: [a + skipped, b + skipped * n, c],
            m,
            k: steps,
            n,
            stride,
            scalars,
        };
        // SAFETY: the shapes were checked, and the launch covers the steps from `start` that are left.
        unsafe { device.launch::<S>("gemm_tiles", blocks, &arguments) }
    })
}
