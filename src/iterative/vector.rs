//! What a Krylov method needs of a vector, on the host or on a device.

use crate::blas;
use crate::element::Element;
use crate::element::size::{ldexp, leading_abs, max_exponent};
use crate::error::Error;
use fastrand::Rng;
use ndarray::{Array1, ArrayBase, ArrayRef1, Data, Ix1};
use std::borrow::BorrowMut;

pub type RealOf<V> = <<V as KrylovVector>::Entry as Element>::Real;

/// A vector that owns its entries, with the level 1 BLAS.
pub trait KrylovVector: BorrowMut<Self::View> + Sized {
    type Entry: Element;
    /// What operators are given.
    type View: ?Sized + 'static;

    fn dimension(&self) -> usize;
    fn zeros_like(&self) -> Self;
    fn copy_from(&mut self, other: &Self);
    /// `self *= alpha`.
    fn scal(&mut self, alpha: Self::Entry);
    /// `self += alpha x`.
    fn axpy(&mut self, alpha: Self::Entry, x: &Self);
    /// `selfᴴ other`.
    fn dotc(&self, other: &Self) -> Self::Entry;
    fn nrm2(&self) -> RealOf<Self>;
    /// Multiplies each entry by its own random number between -1 and 1.
    fn randomize(&mut self, rng: &mut Rng);

    /// The failure of a device, after which norms are NaN.
    fn take_failure(&self) -> Option<Error> {
        None
    }

    /// The Euclidean norm as an `f64`, for decisions.
    fn norm_f64(&self) -> f64 {
        leading_abs(self.nrm2())
    }

    /// Multiplies by `2^exponent`, in factors that the type can hold.
    fn scale_by_power(&mut self, mut exponent: i32) {
        while exponent != 0 {
            let step = clamp_exponent::<Self::Entry>(exponent);
            self.scal(ldexp(num_traits::one(), step));
            exponent -= step;
        }
    }
}

/// The nearest exponent whose power of two, and its reciprocal, are normal numbers.
pub fn clamp_exponent<T: Element>(exponent: i32) -> i32 {
    let limit = max_exponent::<T::Real>() - 1;
    exponent.clamp(-limit, limit)
}

impl<T: Element> KrylovVector for Array1<T> {
    type Entry = T;
    type View = ArrayRef1<T>;

    fn dimension(&self) -> usize {
        self.len()
    }
    fn zeros_like(&self) -> Self {
        Self::zeros(self.len())
    }
    fn copy_from(&mut self, other: &Self) {
        blas::copy(other, self);
    }
    fn scal(&mut self, alpha: T) {
        blas::scal(alpha, self);
    }
    fn axpy(&mut self, alpha: T, x: &Self) {
        blas::axpy(alpha, x, self);
    }
    fn dotc(&self, other: &Self) -> T {
        blas::dotc(self, other)
    }
    fn nrm2(&self) -> T::Real {
        blas::nrm2(self)
    }
    fn randomize(&mut self, rng: &mut Rng) {
        let mut weight = || T::Real::from_double(f64::from(rng.i16(..)) / 32768.0);
        self.iter_mut().for_each(|x| *x = x.times_real(weight()));
    }
}

/// A vector that a method can solve for: an ndarray vector or view, or a vector on a GPU.
pub trait RightHandSide {
    /// The type of the solution.
    type Owned: KrylovVector<View = Self::View>;
    /// The type that the [`Operator`](super::Operator) acts on.
    type View: ?Sized + 'static;

    /// A copy to work on.
    fn working_copy(&self) -> Self::Owned;
}

impl<T: Element> RightHandSide for ArrayRef1<T> {
    type Owned = Array1<T>;
    type View = Self;

    fn working_copy(&self) -> Array1<T> {
        self.iter().copied().collect()
    }
}

impl<T: Element, S: Data<Elem = T>> RightHandSide for ArrayBase<S, Ix1> {
    type Owned = Array1<T>;
    type View = ArrayRef1<T>;

    fn working_copy(&self) -> Array1<T> {
        (**self).working_copy()
    }
}
