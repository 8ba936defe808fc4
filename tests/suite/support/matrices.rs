//! Matrices of set spectrum, and LAPACK's scaled residuals to judge a factorization by.

use super::*;
use multiword::dense::Norm;
use multiword::prelude::*;
use ndarray::Array1;
use num_traits::{Float, ToPrimitive};

/// LAPACK's threshold for a residual in units of size, dimension and `epsilon`.
pub const THRESHOLD: f64 = 30.0;

pub fn epsilon<T: Checked>() -> f64 {
    T::Real::epsilon().to_f64().unwrap()
}

pub fn norm<T: Checked>(a: &ArrayRef2<T>) -> f64 {
    a.matrix_norm(Norm::Frobenius).to_f64().unwrap()
}

#[track_caller]
pub fn assert_near<T: Checked>(
    found: &ArrayRef2<T>,
    expected: &ArrayRef2<T>,
    scale: f64,
    what: &str,
) {
    assert_eq!(found.dim(), expected.dim(), "{what}");
    let (error, dimension) = (norm(&(found - expected)), found.nrows().max(found.ncols()) as f64);
    assert!(
        error <= THRESHOLD * dimension.sqrt() * scale * epsilon::<T>(),
        "{what} {:?}: {}",
        found.dim(),
        error / scale / epsilon::<T>()
    );
    assert!(found.iter().all(|x| x.real_part().is_normalised()));
}

#[track_caller]
pub fn assert_orthonormal<T: Checked>(q: &ArrayRef2<T>) {
    assert_near(
        &adjoint(q).matmul(q),
        &Array2::eye(q.ncols()),
        (q.ncols() as f64).sqrt(),
        "orthogonality",
    );
}

/// A product of reflections, made without the code under test.
pub fn orthogonal<T: Checked>(rng: &mut Rng, n: usize) -> Array2<T> {
    (0..3.min(n)).fold(Array2::eye(n), |q, _| {
        let v = random::<T, _>(rng, (n, 1));
        let factor = number::<T>(2).divide(adjoint(&v).matmul(&v)[[0, 0]]);
        &q - &q.matmul(&v).matmul(&adjoint(&v)).mapv(|x| x * factor)
    })
}

/// Falling geometrically from 1 to `2^-bits`.
pub fn spectrum<R: Tested>(n: usize, bits: i32) -> Vec<R> {
    (0..n).map(|i| number((-f64::from(bits) * i as f64 / (n.max(2) - 1) as f64).exp2())).collect()
}

pub fn with_singular_values<T: Checked>(
    rng: &mut Rng,
    (m, n): (usize, usize),
    values: &[T::Real],
) -> Array2<T> {
    let middle =
        Array2::from_shape_fn(
            (m, n),
            |(i, j)| if i == j { T::from_real(values[i]) } else { T::zero() },
        );
    orthogonal(rng, m).matmul(&middle).matmul(&orthogonal(rng, n))
}

pub fn with_eigenvalues<T: Checked>(rng: &mut Rng, values: &[T::Real]) -> Array2<T> {
    let q = orthogonal::<T>(rng, values.len());
    let a = q.matmul(&diagonal(values)).matmul(&adjoint(&q));
    (&a + &adjoint(&a)).mapv(|x| x * number(0.5))
}

pub fn diagonal<T: Checked>(values: &[T::Real]) -> Array2<T> {
    Array2::from_diag(&Array1::from_iter(values.iter().map(|&x| T::from_real(x))))
}

pub fn lower_only<T: Checked>(a: &Array2<T>) -> Array2<T> {
    Array2::from_shape_fn(a.dim(), |(i, j)| if j <= i { a[[i, j]] } else { number(f64::NAN) })
}

pub fn matrix<T: Element, const M: usize, const N: usize>(rows: [[f64; N]; M]) -> Array2<T> {
    ndarray::arr2(&rows).mapv(number)
}

pub const SHAPES: [(usize, usize); 12] = [
    (0, 3),
    (3, 0),
    (1, 1),
    (1, 4),
    (4, 1),
    (2, 2),
    (7, 5),
    (5, 9),
    (40, 12),
    (35, 35),
    (20, 70),
    (170, 165),
];
