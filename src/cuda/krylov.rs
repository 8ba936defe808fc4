//! Device arrays in the Krylov methods.

use super::routines::sum_of_squares;
use super::source::Number;
use super::{Device, Matrix, Vector, axpy, copy, dot, gemv, nrm2, scal};
use crate::element::size::leading_abs;
use crate::error::{Error, Result};
use crate::iterative::operator::EntrySummary;
use crate::iterative::vector::KrylovVector;
use crate::iterative::{Operator, RightHandSide};
use fastrand::Rng;
use ndarray::Array1;

impl Device {
    /// Keeps the first failure for the end of the run.
    fn note<R>(&self, result: Result<R>) -> Option<R> {
        let mut failure = self.failure();
        match result {
            Ok(value) => failure.is_none().then_some(value),
            Err(error) => {
                failure.get_or_insert(error);
                None
            }
        }
    }
}

impl<T: Number> Vector<T> {
    /// For the rare steps that have no kernel.
    fn update_on_host(&mut self, update: impl FnOnce(&mut Array1<T>) -> Result<()>) {
        let updated = self.download().and_then(|mut x| {
            update(&mut x)?;
            self.device.upload(&x)
        });
        if let Some(updated) = self.device.note(updated) {
            *self = updated;
        }
    }
}

impl<T: Number> KrylovVector for Vector<T> {
    type Entry = T;
    type View = Self;

    fn dimension(&self) -> usize {
        self.len()
    }
    fn zeros_like(&self) -> Self {
        self.device
            .note(self.device.zeros(self.len()))
            .unwrap_or_else(|| Self::unallocated(&self.device, ndarray::Ix1(self.len())))
    }
    fn copy_from(&mut self, other: &Self) {
        other.device.note(copy(other, self));
    }
    fn scal(&mut self, alpha: T) {
        let result = scal(alpha, self);
        self.device.note(result);
    }
    fn axpy(&mut self, alpha: T, x: &Self) {
        x.device.note(axpy(alpha, x, self));
    }
    fn dotc(&self, other: &Self) -> T {
        self.device.note(dot(self, other)).unwrap_or(T::nan())
    }
    fn nrm2(&self) -> T {
        self.device.note(nrm2(self)).unwrap_or(T::nan())
    }
    fn randomize(&mut self, rng: &mut Rng) {
        self.update_on_host(|x| {
            x.randomize(rng);
            Ok(())
        });
    }
    fn take_failure(&self) -> Option<Error> {
        self.device.failure().take()
    }
}

impl<T: Number> RightHandSide for Vector<T> {
    type Owned = Self;
    type View = Self;

    fn working_copy(&self) -> Self {
        let mut copy = self.zeros_like();
        copy.copy_from(self);
        copy
    }
}

impl<T: Number> Operator<Vector<T>> for Matrix<T> {
    fn apply(&self, x: &Vector<T>, y: &mut Vector<T>) {
        self.device.note(gemv(T::one(), self, x, T::zero(), y));
    }

    fn extent(&self) -> Option<(usize, usize)> {
        Some((self.shape()[0], self.shape()[1]))
    }

    fn entry_summary(&self) -> Option<EntrySummary> {
        let squares = self.device.note(sum_of_squares(self)).map_or(f64::INFINITY, leading_abs);
        // Squares that underflowed are rounded up, so that the norm is not understated.
        let lost = self.len() as f64 * leading_abs(T::min_positive_value());
        Some(EntrySummary { frobenius_norm: (squares + lost).sqrt(), longest_row: self.shape()[1] })
    }

    fn exact_residual(&self, x: &Vector<T>, b: &Vector<T>, exponent: i32, r: &mut Vector<T>) {
        r.update_on_host(|r| {
            self.download()?.exact_residual(&*x.download()?, &*b.download()?, exponent, r);
            Ok(())
        });
    }
}
