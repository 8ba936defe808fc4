//! Householder reflections, singly and in blocks.

use super::multiply;
use super::prepare::shift_all;
use crate::blas::{self, Factor, column, column_mut};
use crate::element::Element;
use crate::element::block_sizes;
use crate::element::size::{exponent, ldexp, leading_abs};
use ndarray::{Array1, Array2, ArrayView2, ArrayViewMut2, Axis, ShapeBuilder, s};
use num_traits::{Float, Zero};

/// `H = I - tau v v^H`, where `H^H x` is `beta` times the first unit vector and `v` starts with 1.
pub struct Reflection<T: Element> {
    pub v: Array1<T>,
    pub tau: T,
    pub beta: T::Real,
}

impl<T: Element> Reflection<T> {
    pub fn of(mut x: Array1<T>) -> Self {
        let mut tail = blas::nrm2(&x.slice(s![1..]));
        if tail.is_zero() && x[0].imaginary_part().is_zero() {
            let beta = std::mem::replace(&mut x[0], T::one()).real_part();
            return Self { v: x, tau: T::zero(), beta };
        }
        // A tiny vector's norm would lack digits, and the reflection would not be orthogonal.
        let scale = Some(exponent(leading_abs(tail).max(leading_abs(x[0]))))
            .filter(|&scale| scale < -16)
            .unwrap_or(0);
        if scale != 0 {
            shift_all(&mut x, -scale);
            tail = blas::nrm2(&x.slice(s![1..]));
        }
        let (alpha, beta) = (x[0], -x[0].modulus().hypot(tail).copysign(x[0].real_part()));
        blas::divide_all(alpha - T::from_real(beta), &mut x);
        x[0] = T::one();
        Self {
            v: x,
            tau: (T::from_real(beta) - alpha).divide(T::from_real(beta)),
            beta: ldexp(beta, scale),
        }
    }

    /// `A = H^H A`.
    pub fn reflect(&self, a: ArrayViewMut2<T>) {
        let mut w = Array1::zeros(a.ncols());
        let v = Factor(column(&self.v), blas::Conjugate::Yes);
        multiply(-self.tau.conjugate(), a.t(), v, T::zero(), column_mut(&mut w));
        blas::add_outer(self.v.view(), w.view(), a);
    }
}

/// Whether an orthogonal factor is applied as it is, or inverted.
#[derive(Clone, Copy, PartialEq)]
pub enum Apply {
    Forward,
    Adjoint,
}

/// A product of reflections as `I - V T V^H`, with an upper triangular T.
#[derive(Clone, Debug)]
pub struct Block<T> {
    v: Array2<T>,
    t: Array2<T>,
}

impl<T: Element> Block<T> {
    /// The most reflections in a block.
    pub fn width() -> usize {
        block_sizes::<T>().reflectors
    }

    /// Gathers reflections, each shorter than the one before.
    pub fn of(reflections: &[Reflection<T>]) -> Self {
        let (m, k) = (reflections[0].v.len(), reflections.len());
        let mut v = Array2::zeros((m, k).f());
        for (mut column, reflection) in v.columns_mut().into_iter().zip(reflections) {
            column.slice_mut(s![m - reflection.v.len()..]).assign(&reflection.v);
        }
        let mut t = Array2::zeros((k, k));
        blas::multiply(
            T::one(),
            Factor::adjoint(v.view()),
            v.view(),
            T::zero(),
            t.view_mut(),
            Some(blas::Triangle::Upper),
        );
        t.diag_mut()
            .assign(&Array1::from_iter(reflections.iter().map(|reflection| reflection.tau)));
        join(t.view_mut());
        Self { v, t }
    }

    /// Applies the block to the last rows of `a`.
    pub fn apply(&self, apply: Apply, a: ArrayViewMut2<T>) {
        let top = a.nrows() - self.v.nrows();
        let (_, a) = a.split_at(Axis(0), top);
        let [mut w, mut tw] =
            [(); 2].map(|()| Array2::zeros((self.t.nrows(), a.ncols()).set_f(a.strides()[0] == 1)));
        let t = if apply == Apply::Adjoint {
            Factor::adjoint(self.t.view())
        } else {
            self.t.view().into()
        };
        multiply(T::one(), Factor::adjoint(self.v.view()), a.view(), T::zero(), w.view_mut());
        multiply(T::one(), t, w.view(), T::zero(), tw.view_mut());
        multiply(-T::one(), self.v.view(), tw.view(), T::one(), a);
    }
}

/// Turns a triangle with the `tau` on its diagonal and `V^H V` above it into T.
fn join<T: Element>(t: ArrayViewMut2<T>) {
    if t.nrows() > 1 {
        let half = t.nrows() / 2;
        let (top, bottom) = t.split_at(Axis(0), half);
        let ((mut t00, t01), (_, mut t11)) =
            (top.split_at(Axis(1), half), bottom.split_at(Axis(1), half));
        join(t00.view_mut());
        join(t11.view_mut());
        let mut partial = Array2::zeros(t01.dim());
        multiply(T::one(), t00.view(), t01.view(), T::zero(), partial.view_mut());
        multiply(-T::one(), partial.view(), t11.view(), T::zero(), t01);
    }
}

/// An orthogonal matrix as a product of blocks.
#[derive(Clone, Debug)]
pub struct Orthogonal<T>(pub Vec<Block<T>>);

impl<T: Element> Orthogonal<T> {
    pub fn of(reflections: &[Reflection<T>]) -> Self {
        Self(reflections.chunks(Block::<T>::width()).map(Block::of).collect())
    }

    pub fn apply(&self, apply: Apply, mut a: ArrayViewMut2<T>) {
        match apply {
            Apply::Forward => {
                self.0.iter().rev().for_each(|block| block.apply(apply, a.view_mut()))
            }
            Apply::Adjoint => self.0.iter().for_each(|block| block.apply(apply, a.view_mut())),
        }
    }

    /// The matrix, of order `m`, times `top` padded with rows of zeros.
    pub fn times_padded<S: Copy>(
        &self,
        m: usize,
        top: ArrayView2<S>,
        convert: fn(S) -> T,
    ) -> Array2<T> {
        let mut a = Array2::zeros((m, top.ncols()));
        a.slice_mut(s![..top.nrows(), ..]).zip_mut_with(&top, |to, &from| *to = convert(from));
        self.apply(Apply::Forward, a.view_mut());
        a
    }
}
