//! Matrices that strain the QR iteration.

use super::*;
use multiword::prelude::*;

pub fn by_formula<T: Checked>(n: usize, entry: impl Fn(usize, usize) -> f64) -> Array2<T> {
    Array2::from_shape_fn((n, n), |(i, j)| number(entry(i, j)))
}

/// A unitarily similar matrix.
pub fn mixed<T: Checked>(rng: &mut Rng, a: &Array2<T>) -> Array2<T> {
    let q = orthogonal::<T>(rng, a.nrows());
    q.matmul(a).matmul(&adjoint(&q))
}

pub fn cyclic_shift<T: Checked>(n: usize) -> Array2<T> {
    by_formula(n, |i, j| f64::from(i == (j + 1) % n))
}

pub fn jordan<T: Checked>(n: usize, value: f64) -> Array2<T> {
    by_formula(n, |i, j| if i == j { value } else { f64::from(j == i + 1) })
}

pub fn frank<T: Checked>(n: usize) -> Array2<T> {
    by_formula(n, |i, j| if j + 1 >= i { (n - i.max(j)) as f64 } else { 0.0 })
}

pub fn grcar<T: Checked>(n: usize) -> Array2<T> {
    by_formula(n, |i, j| f64::from((i..=i + 3).contains(&j)) - f64::from(i == j + 1))
}

/// An open chain that hops one way four times as readily as the other. Its values are `2 cos(k π / (n + 1))`.
pub fn hatano_nelson<T: Checked>(n: usize) -> Array2<T> {
    by_formula(n, |i, j| 2.0 * f64::from(j == i + 1) + 0.5 * f64::from(i == j + 1))
}

/// LAPACK's kinds of spectrum, on the diagonal of a random triangle, and the named matrices.
pub fn all<T: Checked>(rng: &mut Rng, n: usize) -> Vec<(&'static str, Array2<T>)> {
    let (eps, dense, half) =
        (epsilon::<T>(), random::<T, _>(rng, (n, n)), random::<T, _>(rng, (n, n / 2)));
    let mut with_diagonal = |value: &dyn Fn(usize) -> T| {
        let upper = |(i, j)| {
            if i == j {
                value(i)
            } else if i < j {
                dense[[i, j]]
            } else {
                T::zero()
            }
        };
        mixed(rng, &Array2::from_shape_fn((n, n), upper))
    };
    let geometric = spectrum::<T::Real>(n, <T::Real>::BITS);
    let spread = <T::Real>::TOP / 4;
    let glued = |i: usize, j: usize| match i.abs_diff(j) {
        0 => (i % 21).abs_diff(10) as f64,
        1 if i.max(j).is_multiple_of(21) => eps.sqrt(),
        distance => f64::from(distance == 1),
    };
    vec![
        ("geometric", with_diagonal(&|i| T::from_real(geometric[i]))),
        ("clustered", with_diagonal(&|i| T::one() + number(i as f64 * eps))),
        ("repeated", with_diagonal(&|i| number((i % 3) as f64))),
        ("nilpotent", mixed(rng, &jordan(n, 0.0))),
        ("identity", mixed(rng, &Array2::eye(n))),
        ("unitary", orthogonal(rng, n)),
        ("sparse", dense.mapv(|x| if rng.usize(..n) < 2 { x } else { T::zero() })),
        ("signs", by_formula(n, |i, j| dense[[i, j]].real_part().to_f64().unwrap().round())),
        ("rank-deficient", half.matmul(&half.t().slice(ndarray::s![..;-1, ..]))),
        ("skew", &dense - &dense.t()),
        ("graded", times_two_to(&dense, |i, j| -spread * (i + j) as i32 / (2 * n as i32))),
        ("badly scaled", times_two_to(&dense, |i, j| spread * (i as i32 - j as i32) / n as i32)),
        (
            "nearly triangular",
            times_two_to(&dense, |i, j| if i > j { -<T::Real>::BITS } else { 0 }),
        ),
        ("glued Wilkinson", by_formula(n, glued)),
        ("zero", Array2::zeros((n, n))),
        ("ones", Array2::ones((n, n))),
        ("Jordan", jordan::<T>(n, 2.0).reversed_axes()),
        ("cyclic", cyclic_shift(n)),
        ("Frank", frank(n)),
        ("Grcar", grcar(n)),
        ("Hatano-Nelson", hatano_nelson(n)),
        ("random", dense),
    ]
}

/// Small matrices on which the usual shifts make no progress (Day; Demmel).
pub fn stalling<T: Checked>() -> Vec<Array2<T>> {
    let mut list = vec![
        matrix([
            [0.0, 90.0, 0.0, 300.0],
            [-4e9, 0.0, -300.0, 0.0],
            [0.0, -300.0, 0.0, 4e9],
            [0.0, 0.0, -90.0, 0.0],
        ]),
        matrix([[0.0, 1.0, 0.0], [1.0, 0.0, 1.0], [0.0, 1.0, 0.0]]),
        matrix([[0.0, 0.0, 1.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]),
    ];
    for bits in (1..<T::Real>::BITS + 10).step_by(3) {
        let h = 0.5f64.powi(bits);
        list.push(matrix([
            [0.0, 1.0, 0.0, 0.0],
            [1.0, 0.0, h, 0.0],
            [0.0, -h, 0.0, 1.0],
            [0.0, 0.0, 1.0, 0.0],
        ]));
        list.push(matrix([
            [0.0, -1.0, 0.0, 0.0],
            [1.0, 0.0, h, 0.0],
            [0.0, h, 0.0, -1.0],
            [0.0, 0.0, 1.0, 0.0],
        ]));
        list.push(by_formula(8, |i, j| {
            f64::from(i ^ 1 == j) + h * f64::from(i % 2 == 0 && i == (j + 1) % 8)
        }));
    }
    list
}
