//! Matrix norms.

use super::operand::Part;
use crate::blas;
use crate::driver::sizes::add_row_sums;
use crate::element::Element;
use crate::element::size::leading_abs;
use crate::lapack::{Transpose, norm_estimate};
use crate::view::{Trapezoid, Triangle, View};
use ndarray::{Array1, ArrayRef2, ArrayView1, ArrayView2};
use num_traits::{Float, Zero};

/// A norm of a matrix. The 2-norm is the first of its singular values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Norm {
    /// The largest sum of absolute values in a column.
    One,
    /// The largest sum of absolute values in a row.
    Infinity,
    /// The root of the sum of all squared absolute values.
    Frobenius,
    /// The largest absolute value.
    Max,
}

pub fn norm<T: Element>(a: ArrayView2<T>, norm: Norm) -> T::Real {
    let largest =
        |values: Array1<T::Real>| blas::iamax(&values).map_or(Zero::zero(), |index| values[index]);
    let moduli = |line: ArrayView1<T>| {
        Array1::from_iter(
            line.iter().map(|&x| if leading_abs(x).is_nan() { Float::nan() } else { x.modulus() }),
        )
    };
    let by_rows =
        |each: &dyn Fn(ArrayView1<T>) -> T::Real| Array1::from_iter(a.outer_iter().map(each));
    match norm {
        Norm::One => self::norm(a.t(), Norm::Infinity),
        Norm::Infinity => largest(by_rows(&|row| blas::sum(&moduli(row)))),
        Norm::Frobenius => blas::nrm2(&by_rows(&|row| blas::nrm2(&row))),
        Norm::Max => largest(by_rows(&|row| largest(moduli(row)))),
    }
}

/// The 1-norm of a finite matrix to about 16 digits, kept to estimate a condition number by.
#[derive(Clone, Copy, Debug)]
pub struct OneNorm(pub f64);

impl OneNorm {
    pub fn of<T: Element>(a: ArrayView2<T>, part: Part) -> Self {
        let (format, mut sums) = (&T::table().format, vec![0.0; a.ncols()]);
        add_row_sums(
            format,
            View::of(&a).transposed(),
            part.trapezoid().map(Trapezoid::transposed),
            &mut sums,
        );
        if part == Part::Lower {
            add_row_sums(format, View::of(&a), Some(Trapezoid::strict(Triangle::Lower)), &mut sums);
        }
        Self(sums.into_iter().fold(0.0, f64::max).min(f64::MAX))
    }

    /// An estimate of the condition number, given a way to solve with the matrix and its adjoint.
    pub fn condition<T: Element>(
        self,
        n: usize,
        solve: &dyn Fn(Transpose, &mut ArrayRef2<T>),
    ) -> f64 {
        // Probes no larger than the matrix, nor than 1, overflow only if the result does.
        let scale = self.0.min(1.0);
        (norm_estimate::one_norm(n, scale, solve) * (self.0 / scale)).max(1.0)
    }
}
