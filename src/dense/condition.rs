//! The condition estimate of Hager and Higham.

use crate::element::Element;
use crate::element::size::{leading_modulus, phase};
use ndarray::Array2;

/// The 1-norm of a matrix of order `n`, times a lower bound on that of its inverse.
pub fn estimate<T: Element>(
    n: usize,
    one_norm: f64,
    solve: impl Fn(Array2<T>) -> Array2<T>,
    solve_adjoint: impl Fn(Array2<T>) -> Array2<T>,
) -> f64 {
    if n == 0 {
        return 1.0;
    }
    // With the matrix's norm in each probe, the solutions have the size of the result.
    let probe = |entry: &dyn Fn(usize) -> f64| {
        Array2::from_shape_fn((n, 1), |(i, _)| T::from_double(entry(i) * one_norm))
    };
    let size = |x: &Array2<T>| match x.iter().map(|&x| leading_modulus(x)).sum::<f64>() {
        sum if sum.is_nan() => f64::INFINITY,
        sum => sum,
    };
    let mut image = solve(probe(&|_| 1.0 / n as f64));
    let (mut best, mut tried) = (size(&image), None);
    for _ in 0..4 {
        let gradient = solve_adjoint(image.mapv(|x| phase(x) * T::from_double(one_norm)));
        let steepest = crate::blas::iamax(&gradient.column(0));
        if steepest == tried {
            break;
        }
        (image, tried) = (solve(probe(&|i| f64::from(Some(i) == steepest))), steepest);
        if size(&image) <= best {
            break;
        }
        best = size(&image);
    }
    // An alternating vector catches the matrices that mislead the ascent.
    let alternating = |i: usize| {
        (1.0 + i as f64 / n as f64) * if i.is_multiple_of(2) { 1.0 } else { -1.0 }
            / (1.5 * n as f64)
    };
    best.max(size(&solve(probe(&alternating))))
}
