//! Matrix norms.

use crate::blas;
use crate::element::Element;
use crate::element::size::{leading_abs, leading_modulus};
use ndarray::{Array1, ArrayView1, ArrayView2, Axis};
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

/// The 1-norm of a finite matrix, to a few digits.
pub fn rough_one_norm<T: Element>(a: ArrayView2<T>) -> f64 {
    let sums = if a.is_standard_layout() {
        a.fold_axis(Axis(0), 0.0, |sum, &x| sum + leading_modulus(x))
    } else {
        a.map_axis(Axis(0), |column| column.fold(0.0, |sum, &x| sum + leading_modulus(x)))
    };
    sums.fold(0.0, |largest, &sum| sum.max(largest))
}
