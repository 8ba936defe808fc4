//! Power series of a matrix, and the small steps that its functions share.

use crate::blas;
use crate::element::Element;
use crate::element::size::leading_modulus;
use crate::lapack::product;
use ndarray::{Array2, ArrayRef2};

/// `A + shift I`.
pub fn plus_identity<T: Element>(mut a: Array2<T>, shift: T) -> Array2<T> {
    a.diag_mut().mapv_inplace(|x| x + shift);
    a
}

/// The largest sum of absolute values in a row, to about 16 digits. It is infinite if an entry is NaN.
pub fn row_norm<T: Element>(a: &ArrayRef2<T>) -> f64 {
    let sums = a.outer_iter().map(|row| row.iter().map(|&x| leading_modulus(x)).sum::<f64>());
    sums.fold(0.0, |largest, sum| if sum.is_nan() { f64::INFINITY } else { sum.max(largest) })
}

/// The sum of `coefficients[k] A^(k + 1)`, given the first powers of A. It is Horner's rule in the last of
/// them, so a degree of `m` takes about `2 √m` products in all (Paterson and Stockmeyer).
pub fn sum<T: Element>(coefficients: &[T], powers: &[Array2<T>]) -> Array2<T> {
    let last = &powers[powers.len() - 1];
    let step = |higher: Option<Array2<T>>, coefficients: &[T]| {
        let mut sum = higher.map_or_else(
            || Array2::zeros(last.dim()),
            |higher| product(last.view(), higher.view()),
        );
        coefficients
            .iter()
            .zip(powers)
            .rev()
            .for_each(|(&coefficient, power)| blas::axpy(coefficient, power, &mut sum));
        Some(sum)
    };
    coefficients.chunks(powers.len()).rev().fold(None, step).expect("there is a term")
}
