//! Householder reflectors, singly and in blocks.

use super::{Transpose, multiply};
use crate::blas::{self, Conjugate, Factor, Triangle, column, column_mut};
use crate::element::size::{exponent, ldexp, leading_abs};
use crate::element::{Element, block_sizes};
use crate::shape::require;
use ndarray::Order::{ColumnMajor, RowMajor};
use ndarray::{
    Array1, Array2, ArrayRef2, ArrayView2, ArrayViewMut1, ArrayViewMut2, Axis, Order, s,
};
use num_traits::{Float, Zero};

/// The fewest columns that repay gathering reflectors into a block.
const BLOCKED_FROM: usize = 4;

/// `H = I - tau v v^H`, where `v` starts with 1 and `H^H x` is `beta` times the first unit vector (`larfg`).
pub struct Reflector<T: Element> {
    pub v: Array1<T>,
    pub tau: T,
    pub beta: T::Real,
}

impl<T: Element> Reflector<T> {
    pub fn of(mut x: Array1<T>) -> Self {
        let mut tail = blas::nrm2(&x.slice(s![1..]));
        if tail.is_zero() && x[0].imaginary_part().is_zero() {
            let beta = std::mem::replace(&mut x[0], T::one()).real_part();
            return Self { v: x, tau: T::zero(), beta };
        }
        // A tiny vector's norm would lack digits, and the reflector would not be orthogonal.
        // A huge complex one would send the division down its slow path.
        let size = exponent(leading_abs(tail).max(leading_abs(x[0])));
        let scale = if size < -16 || (T::IS_COMPLEX && size > 16) { size } else { 0 };
        if scale != 0 {
            x.mapv_inplace(|x| ldexp(x, -scale));
            tail = blas::nrm2(&x.slice(s![1..]));
        }
        let (alpha, beta) = (x[0], -x[0].modulus().hypot(tail).copysign(x[0].real_part()));
        blas::divide_all(alpha - T::from_real(beta), &mut x);
        x[0] = T::one();
        let tau = (T::from_real(beta) - alpha).divide(T::from_real(beta));
        Self { v: x, tau, beta: ldexp(beta, scale) }
    }

    /// Writes `v` with `beta` in the place of its 1, as LAPACK stores it. Returns `tau`.
    pub fn store(&self, mut line: ArrayViewMut1<T>) -> T {
        blas::assign(&mut line, &self.v);
        line[0] = T::from_real(self.beta);
        self.tau
    }
}

/// `B = (I - tau v v^H) B`.
pub fn reflect<T: Element>(v: &Array1<T>, tau: T, b: ArrayViewMut2<T>) {
    let mut w = Array1::zeros(b.ncols());
    multiply(
        ColumnMajor,
        -tau,
        b.t(),
        Factor(column(v), Conjugate::Yes),
        T::zero(),
        column_mut(&mut w),
    );
    blas::add_outer(v.view(), w.view(), b);
}

/// A product of reflectors as `I - V T V^H`, with an upper triangular T (Schreiber and Van Loan).
pub struct BlockReflector<T> {
    v: Array2<T>,
    t: Array2<T>,
}

impl<T: Element> BlockReflector<T> {
    /// From the reflectors under the diagonal of `packed`.
    pub fn new(packed: ArrayView2<T>, tau: &[T]) -> Self {
        let mut v = blas::zeros((packed.nrows(), tau.len()), ColumnMajor);
        for (j, mut line) in v.columns_mut().into_iter().enumerate() {
            line[j] = T::one();
            blas::assign(&mut line.slice_mut(s![j + 1..]), &packed.slice(s![j + 1.., j]));
        }
        let mut t = Array2::zeros((tau.len(), tau.len()));
        blas::multiply(
            T::one(),
            Factor::adjoint(v.view()),
            v.view(),
            T::zero(),
            t.view_mut(),
            Some(Triangle::Upper),
        );
        t.diag_mut().iter_mut().zip(tau).for_each(|(entry, &tau)| *entry = tau);
        join(t.view_mut());
        Self { v, t }
    }

    /// Multiplies B by the block, or by its adjoint unless `transpose` is `No`. B should be stored in `order`.
    pub fn apply(&self, transpose: Transpose, order: Order, b: ArrayViewMut2<T>) {
        let shape = (self.t.nrows(), b.ncols());
        let (mut w, mut tw) = (blas::zeros(shape, order), blas::zeros(shape, order));
        let t = if transpose == Transpose::No {
            self.t.view().into()
        } else {
            Factor::adjoint(self.t.view())
        };
        multiply(
            order,
            T::one(),
            Factor::adjoint(self.v.view()),
            b.view(),
            T::zero(),
            w.view_mut(),
        );
        multiply(order, T::one(), t, w.view(), T::zero(), tw.view_mut());
        multiply(order, -T::one(), self.v.view(), tw.view(), T::one(), b);
    }
}

/// Turns a triangle with the `tau` on its diagonal and `V^H V` above it into T (Elmroth and Gustavson).
fn join<T: Element>(t: ArrayViewMut2<T>) {
    if t.nrows() > 1 {
        let half = t.nrows() / 2;
        let (top, bottom) = t.split_at(Axis(0), half);
        let ((mut t00, t01), (_, mut t11)) =
            (top.split_at(Axis(1), half), bottom.split_at(Axis(1), half));
        join(t00.view_mut());
        join(t11.view_mut());
        let mut partial = Array2::zeros(t01.dim());
        multiply(RowMajor, T::one(), t00.view(), t01.view(), T::zero(), partial.view_mut());
        multiply(RowMajor, -T::one(), partial.view(), t11.view(), T::zero(), t01);
    }
}

/// Writes `op(Q) B` over B, where Q is the square product of the reflectors that [`qr`](super::qr) left in
/// the first `tau.len()` columns of `factors` (`unmqr`). It is fastest on a B stored by rows.
#[track_caller]
pub fn apply_q<T: Element>(
    transpose: Transpose,
    factors: &ArrayRef2<T>,
    tau: &[T],
    b: &mut ArrayRef2<T>,
) {
    let (m, n) = factors.dim();
    require(
        "apply_q",
        b.nrows() == m && tau.len() <= m.min(n),
        &[&[m, n], &[tau.len()], b.shape()],
    );
    if T::IS_COMPLEX && transpose == Transpose::Yes {
        b.mapv_inplace(T::conjugate);
        apply_q(Transpose::Adjoint, factors, tau, b);
        return b.mapv_inplace(T::conjugate);
    }
    // Forming a block costs as much as applying it to a quarter as many columns as it has reflectors.
    let width = if b.ncols() < BLOCKED_FROM {
        1
    } else {
        // A block also multiplies the zeros above its diagonal, so it stays well under the height.
        let share = if block_sizes::<T>().reflectors > 64 { 4 } else { 8 };
        b.ncols().min(m / share).next_power_of_two().clamp(16, block_sizes::<T>().reflectors)
    };
    let mut starts = Vec::from_iter((0..tau.len()).step_by(width));
    if transpose == Transpose::No {
        starts.reverse();
    }
    for start in starts {
        let (tau, rows) = (&tau[start..tau.len().min(start + width)], b.slice_mut(s![start.., ..]));
        if width > 1 {
            BlockReflector::new(factors.slice(s![start.., start..]), tau)
                .apply(transpose, RowMajor, rows);
        } else {
            let mut v = Array1::from(factors.slice(s![start.., start]).to_vec());
            v[0] = T::one();
            reflect(&v, if transpose == Transpose::No { tau[0] } else { tau[0].conjugate() }, rows);
        }
    }
}
