//! `eig_generalized`.

use super::eig::assert_vectors;
use super::families::{self, by_formula};
use super::*;
use multiword::blas::Side;
use multiword::prelude::*;
use multiword::{Dd, Error, lapack};
use ndarray::Array1;

#[track_caller]
pub fn solved<T: Checked>(a: &Array2<T>, b: &Array2<T>, what: &str) -> Array1<Value<T>> {
    let eig = a.eig_generalized(b).expect(what);
    assert_vectors(&complex(a), Some(&complex(b)), &eig.values, &eig.vectors, what);
    if !T::IS_COMPLEX {
        conjugate_pairs(&eig.values);
    }
    eig.values
}

fn residuals_are_small<T: Checked>() {
    let rng = &mut Rng::with_seed(1);
    for n in [0, 1, 2, 3, 5, 12] {
        for (name, a) in families::all::<T>(rng, n) {
            solved(&a, &Array2::eye(n), name);
            solved(&orthogonal(rng, n), &a, name);
        }
    }
    for a in families::stalling::<T>() {
        solved(&a, &Array2::eye(a.nrows()), "stalling");
    }
    solved::<T>(&random(rng, (55, 55)), &random(rng, (55, 55)), "random");
}
for_elements!(residuals_are_small);

/// Weierstrass's form with the values 1 to 6, and Jordan chains at infinity, between two unitary matrices.
fn infinite_values_are_counted<T: Checked>() {
    let (rng, spread) = (&mut Rng::with_seed(2), <T::Real>::TOP / 40);
    for (chains, length) in [(0, 1), (1, 1), (4, 1), (2, 2), (2, 3)] {
        let n = 6 + chains * length;
        let a = by_formula::<T>(n, |i, j| {
            if i != j {
                0.0
            } else if i < 6 {
                i as f64 + 1.0
            } else {
                1.0
            }
        });
        let b = by_formula::<T>(n, |i, j| {
            f64::from(if i < 6 { i == j } else { j == i + 1 && (j - 6) % length != 0 })
        });
        let (left, right) = (orthogonal::<T>(rng, n), orthogonal::<T>(rng, n));
        for scale in [0, spread] {
            let scaled = |a: &Array2<T>| {
                times_two_to(&left.matmul(a).matmul(&right), |i, j| {
                    scale * (i as i32 - j as i32 % 4)
                })
            };
            let values = solved(&scaled(&a), &scaled(&b), "Weierstrass");
            let finite = Array1::from_iter(
                values.into_iter().filter(|z| *z != Complex::from(T::Real::infinity())),
            );
            let expected = Vec::from_iter((1..=6).map(|k| number::<T::Real>(k).into()));
            assert_values(&finite, &expected, |_| 1e4 * epsilon::<T>(), "the finite values");
        }
    }
}
for_elements!(infinite_values_are_counted);

#[test]
fn a_singular_pencil_is_refused() {
    let rng = &mut Rng::with_seed(3);
    let (thin, wide) =
        (random::<Dd, _>(rng, (6, 5)), [(); 2].map(|()| random::<Dd, _>(rng, (5, 6))));
    let [a, b] = wide.map(|wide| thin.matmul(&wide));
    for (a, b) in [(a.view(), b.view()), (a.t(), b.t()), (a.view(), a.view())] {
        assert!(matches!(a.eig_generalized(&b), Err(Error::SingularPencil)));
    }
}

#[test]
fn each_matrix_has_a_scale_of_its_own() {
    let (a, b) = (
        matrix::<Dd, 2, 2>([[0.0, -1e150], [1e150, 0.0]]),
        Array2::eye(2).mapv(|x: Dd| x * 0.5f64.powi(500)),
    );
    assert_eq!(a.eig_generalized(&b).unwrap().values[0].im, 1e150 * 2f64.powi(500));
    assert!(matches!(a.eig_generalized(&(&b * &b)), Err(Error::Overflow)));
}

/// The iteration meets the zeros of B itself here, and keeps Q too.
#[test]
fn the_computational_routines_give_both_sides() {
    let rng = &mut Rng::with_seed(4);
    for zero in 0..7 {
        let [a, mut b] = [(); 2].map(|()| random::<Complex<Dd>, _>(rng, (7, 7)));
        b.indexed_iter_mut()
            .filter(|((i, j), _)| i > j || i + j == 2 * zero)
            .for_each(|(_, x)| x.set_zero());
        let (mut s, mut p, mut q, mut z) = (a.clone(), b.clone(), Array2::eye(7), Array2::eye(7));
        lapack::hessenberg_triangular(&mut s, &mut p, Some(&mut q), Some(&mut z));
        lapack::qz(&mut s, &mut p, Some(&mut q), Some(&mut z)).unwrap();
        assert_near(&q.matmul(&s), &a.matmul(&z), norm(&a), "A");
        assert_near(&q.matmul(&p), &b.matmul(&z), norm(&b), "B");
        lapack::qz_vectors(Side::Left, &s, &p, &mut q);
        let (ya, yb) = (adjoint(&q).matmul(&a), adjoint(&q).matmul(&b));
        let values = lapack::qz_eigenvalues(&s, &p);
        let scaled = |rows: &Array2<_>, factor: &dyn Fn(usize) -> Complex<Dd>| {
            Array2::from_shape_fn((7, 7), |(i, j)| factor(i) * rows[[i, j]])
        };
        assert_near(
            &scaled(&ya, &|i| values[i].beta.into()),
            &scaled(&yb, &|i| values[i].alpha),
            norm(&a) * norm(&b) * norm(&q),
            "left vectors",
        );
    }
}
