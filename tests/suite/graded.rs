//! Promise 9: graded matrices keep their small values. The oracle counts eigenvalues by Sylvester's law.

use crate::spectra::{checked_eigh, checked_svd};
use crate::support::matrices::*;
use crate::support::*;
use multiword::prelude::*;
use multiword::{Dd, dense};
use ndarray::{Array1, Array2, Axis, s};
use num_traits::{One, Zero};

/// The relative error that a value may have, in units of `epsilon` times the order.
const TOLERANCE: f64 = 64.0;

/// The matrix in real numbers. A complex one doubles in order, and has each value twice.
fn exact<T: Checked>(a: &Array2<T>) -> Array2<Exact> {
    let parts = 1 + usize::from(T::IS_COMPLEX);
    Array2::from_shape_fn((parts * a.nrows(), parts * a.ncols()), |(i, j)| {
        let x = a[[i / parts, j / parts]];
        [[x.real_part(), -x.imaginary_part()], [x.imaginary_part(), x.real_part()]][i % parts]
            [j % parts]
            .exact()
    })
}

/// The negative pivots of `a - shift I`, in arithmetic of this many bits.
fn count_below(a: &Array2<Exact>, shift: &Exact, bits: usize) -> usize {
    let mut a = a.clone();
    a.diag_mut().map_inplace(|x| *x = &*x - shift);
    for k in 0..a.nrows() {
        for i in k + 1..a.nrows() {
            let factor = a[[i, k]].over_to(&a[[k, k]], bits);
            for j in (k + 1..=i).filter(|_| !factor.is_zero()) {
                a[[i, j]] = (&a[[i, j]] - &(&factor * &a[[j, k]])).cut(bits);
            }
        }
    }
    a.diag().iter().filter(|&pivot| *pivot < Exact::default()).count()
}

/// Each of the ascending `values`, or a few of very many, must be near the eigenvalue of `a` in its place.
#[track_caller]
fn assert_relative(a: &Array2<Exact>, values: &[Exact], epsilon: f64) {
    let (n, copies) = (values.len(), a.nrows() / values.len());
    assert!(values.iter().all(|value| !value.is_zero()), "a value was flushed to zero");
    let orders = || values.iter().map(Exact::order);
    let bits = 600 + orders().max().unwrap().abs_diff(orders().min().unwrap());
    for (i, value) in values.iter().enumerate().step_by(if n > 12 { n / 2 } else { 1 }) {
        let margin = &value.abs() * &Exact::float(TOLERANCE * n as f64 * epsilon);
        let [low, high] =
            [value - &margin, value + &margin].map(|shift| count_below(a, &shift, bits));
        assert!(low <= copies * i && copies * i < high, "value {i} of {n}, {:e}", value.to_f64());
    }
}

#[track_caller]
fn check_eigenvalues<T: Checked>(a: &Array2<T>) {
    assert_relative(
        &exact(a),
        &Vec::from_iter(checked_eigh(a).into_iter().map(Tested::exact)),
        epsilon::<T>(),
    );
}

#[track_caller]
fn check_singular_values<T: Checked>(a: &Array2<T>) {
    let wide = exact(&if a.nrows() > a.ncols() { adjoint(a) } else { a.clone() });
    let product = |(i, j)| wide.row(i).iter().zip(wide.row(j)).map(|(x, y)| x * y).sum();
    let squares = Vec::from_iter(checked_svd(a).into_iter().rev().map(|s| &s.exact() * &s.exact()));
    assert_relative(
        &Array2::from_shape_fn((wide.nrows(), wide.nrows()), product),
        &squares,
        2.0 * epsilon::<T>(),
    );
}

/// The exponents of the range of full precision, less some room.
fn range<R: Tested>() -> (i32, i32) {
    (R::BOTTOM + R::BITS + 24, R::TOP - 12)
}

/// Diagonals, in random order, whose `power`s spread over a little, a lot, and the whole range. The last
/// has a few sizes, each many times.
fn gradings<T: Checked>(rng: &mut Rng, n: usize, power: i32) -> Vec<Vec<T>> {
    let (bottom, top) = range::<T::Real>();
    let spreads =
        [(0, 14, n), (bottom / 5, top / 5, n), (bottom, top, n), (bottom / 2, top / 2, 3)];
    Vec::from_iter(spreads.map(|(low, high, sizes)| {
        let exponent =
            |i: usize| (low + (high - low) * (i % sizes) as i32 / (sizes as i32 - 1)) / power;
        let mut d = Vec::from_iter((0..n).map(|i| T::from_real(Tested::two_to(exponent(i)))));
        rng.shuffle(&mut d);
        d
    }))
}

/// Dense, with singular values between 1/4 and 1.
fn well_conditioned<T: Checked>(rng: &mut Rng, (m, n): (usize, usize)) -> Array2<T> {
    let mut unitary = |n| random::<T, _>(rng, (n, n)).qr().unwrap().q();
    let (left, right) = (unitary(m), unitary(n));
    left.slice(s![.., ..n]).matmul(&diagonal::<T>(&spectrum(n, 2))).matmul(&right)
}

fn both_sides<T: Checked>(a: &Array2<T>, d: &[T]) -> Array2<T> {
    let entry = |i: usize, j: usize| a[[i, j]] * d[i] * d[j];
    Array2::from_shape_fn(a.dim(), |(i, j)| match i.cmp(&j) {
        std::cmp::Ordering::Less => entry(j, i).conjugate(),
        std::cmp::Ordering::Equal => T::from_real(entry(i, i).real_part()),
        std::cmp::Ordering::Greater => entry(i, j),
    })
}

fn graded_hermitian_matrices<T: Checked>() {
    let rng = &mut Rng::with_seed(1);
    for n in [2, 3, 7, 20] {
        for d in gradings::<T>(rng, n, 2) {
            let x = well_conditioned::<T>(rng, (n, n));
            let definite = both_sides(&adjoint(&x).matmul(&x), &d);
            check_eigenvalues(&definite);
            check_eigenvalues(&-definite);
            // An indefinite matrix determines its small values if its diagonal dominates.
            let signs = Vec::from_iter((0..n).map(|_| number(if rng.bool() { 2 } else { -2 })));
            check_eigenvalues(&both_sides(&(adjoint(&x).matmul(&x) + diagonal::<T>(&signs)), &d));
        }
    }
}

fn graded_rows_and_columns<T: Checked>() {
    let rng = &mut Rng::with_seed(2);
    for (m, n) in [(2, 2), (3, 3), (7, 7), (11, 5), (20, 20)] {
        for d in gradings::<T>(rng, n, 1) {
            let a = well_conditioned::<T>(rng, (m, n)) * Array1::from(d);
            check_singular_values(&a);
            if n < 20 {
                check_singular_values(&a.reversed_axes());
            }
        }
    }
}

fn bidiagonal_matrices_in_any_order<T: Checked>() {
    let (rng, (bottom, _)) = (&mut Rng::with_seed(3), range::<T::Real>());
    for (m, n) in [(2, 2), (3, 4), (6, 6), (9, 9), (9, 10), (16, 16)] {
        for spread in [0, 3, -bottom / n as i32] {
            let mut a = Array2::from_shape_fn((m, n), |(i, j)| match j.wrapping_sub(i) {
                // With entries of one size, the least value still falls as 8^-n.
                0 | 1 if spread == 0 => number(if i == j { 1 } else { 8 }),
                0 | 1 => {
                    (entry::<T>(rng) + number(2)).times_real(Tested::two_to(-rng.i32(0..spread)))
                }
                _ => T::zero(),
            });
            for axis in [Axis(0), Axis(1)] {
                check_singular_values(&a);
                let mut order = Vec::from_iter(0..a.len_of(axis));
                rng.shuffle(&mut order);
                a = a.select(axis, &order).reversed_axes();
            }
        }
    }
}

fn graded_tridiagonal_matrices<T: Checked>() {
    let rng = &mut Rng::with_seed(4);
    for n in [2, 9, 30] {
        for scales in gradings::<T>(rng, n, 2) {
            let band = |(i, j): (usize, usize)| {
                if i == j { number(4) } else { entry::<T>(rng) * number(i == j + 1) }
            };
            let a = both_sides(&Array2::from_shape_fn((n, n), band), &scales);
            let (d, e) = (a.diag().mapv(T::real_part), a.slice(s![1.., ..]).diag().to_owned());
            let values = dense::eigvalsh_tridiagonal(&d, &e).unwrap();
            assert_relative(
                &exact(&a),
                &Vec::from_iter(values.iter().map(|x| x.exact())),
                epsilon::<T>(),
            );
        }
    }
}

/// Orders that need many windows and blocks. The product of the values is a known determinant.
fn large_graded_matrices<T: Checked>() {
    let (rng, n) = (&mut Rng::with_seed(5), 70);
    let x = well_conditioned::<T>(rng, (n, n));
    let product = |values: &[T::Real]| {
        values.iter().fold(Exact::integer(1), |all, x| (&all * &x.exact()).cut(600))
    };
    let assert_product = |found: Vec<T::Real>, factors: &[&[T::Real]]| {
        let ratio = product(&found).over(&product(&factors.concat()));
        assert!(
            (&ratio - &Exact::integer(1)).abs().to_f64() < TOLERANCE * n as f64 * epsilon::<T>()
        );
    };
    for d in gradings::<T>(rng, n, 2) {
        let (scales, own) = (Vec::from_iter(d.iter().map(|x| x.real_part())), spectrum(n, 2));
        assert_product(
            checked_eigh(&both_sides(&adjoint(&x).matmul(&x), &d)),
            &[&scales, &scales, &own, &own],
        );
        assert_product(checked_svd(&(&x * Array1::from(d))), &[&scales, &own]);
    }
    // Clusters and repeated values, whose rows have to turn through large angles to the end.
    let unitary = random::<T, _>(rng, (n, n)).qr().unwrap().q();
    let near = |i: usize| {
        T::Real::one()
            + <T::Real>::two_to(-<T::Real>::BITS * (1 + i as i32 % 5) / 5) * number(i as f64)
    };
    let scales = Vec::from_iter((0..n).map(|i| near(i) * Tested::two_to(-15 * (i as i32 % 3))));
    assert_product(checked_svd(&diagonal::<T>(&scales).matmul(&unitary)), &[&scales]);
}

fn singular_graded_matrices<T: Checked>() {
    let rng = &mut Rng::with_seed(6);
    for _ in 0..60 {
        let (n, rank, (bottom, _)) = (rng.usize(2..10), rng.usize(1..6), range::<T::Real>());
        let mut small = |shape| {
            Array2::from_shape_simple_fn(shape, || {
                T::from_parts(number(rng.i8(-1..2)), number(rng.i8(-1..2)))
            })
        };
        let (x, y) = (small((n, rank)), small((rank, n)));
        let d =
            Vec::from_iter((0..n).map(|_| T::from_real(Tested::two_to(rng.i32(bottom / 4..0)))));
        let (product, mut hollow) = (x.matmul(&y), x.matmul(&y) + adjoint(&x.matmul(&y)));
        checked_svd(&(&product * Array1::from(d.clone())));
        checked_eigh(&both_sides(&hollow, &d));
        hollow.diag_mut().fill(Zero::zero());
        checked_eigh(&both_sides(&hollow, &d));
    }
}

/// With A and B graded against each other, the values are those of a graded definite matrix.
fn graded_pencils<T: Checked>() {
    let (rng, n) = (&mut Rng::with_seed(7), 8);
    for d in gradings::<T>(rng, n, 2) {
        let x = well_conditioned::<T>(rng, (n, n));
        let (a, inverse) =
            (adjoint(&x).matmul(&x), Vec::from_iter(d.iter().map(|&d| T::one().divide(d))));
        let (graded, identity) = (both_sides(&a, &d), Array2::eye(n));
        let (bottom, top) = range::<T::Real>();
        let middle = <T::Real>::two_to(bottom + top);
        let reciprocals =
            identity.mapv(|x: T| x.times_real(middle)).eigvalsh_generalized(&graded).unwrap();
        let direct =
            both_sides(&a, &[T::one(); 8]).eigvalsh_generalized(&both_sides(&identity, &inverse));
        assert_relative(
            &exact(&graded),
            &Vec::from_iter(reciprocals.iter().rev().map(|x| middle.exact().over(&x.exact()))),
            epsilon::<T>(),
        );
        assert_relative(
            &exact(&graded),
            &Vec::from_iter(direct.unwrap().iter().map(|x| x.exact())),
            epsilon::<T>(),
        );
    }
}

for_elements!(
    graded_hermitian_matrices,
    graded_rows_and_columns,
    bidiagonal_matrices_in_any_order,
    graded_tridiagonal_matrices,
    large_graded_matrices,
    singular_graded_matrices,
    graded_pencils
);

#[test]
fn small_values_that_lapack_keeps() {
    let a = matrix::<Dd, 3, 3>([[1.0, 1.0, 0.0], [0.0, 1e-20, 1e-20], [0.0, 0.0, 1e-40]]);
    assert_eq!(format!("{:.7e}", checked_svd(&a)[2]), "5.7735027e-41");
    let values = checked_eigh(&matrix::<Dd, 3, 3>([
        [1.0, 1e-21, 0.0],
        [1e-21, 1e-40, 1e-41],
        [0.0, 1e-41, 1e-40],
    ]));
    assert_eq!(format!("{:.7e} {:.7e}", values[0], values[1]), "8.9487508e-41 1.0951249e-40");
}

/// The kinetic energies spread over 34 digits, and the overlap matrix has a condition number near 1e15.
#[test]
fn hydrogen_in_300_gaussians() {
    let mut exponents = Vec::from_iter((0..300).map(|i| Dd::from(1.3).powi(i) * 1e-3));
    for is_shuffled in [false, true] {
        let pair =
            |(i, j): (usize, usize)| (exponents[i] * exponents[j], exponents[i] + exponents[j]);
        let overlap = Array2::from_shape_fn((300, 300), |at| {
            (2.0 * pair(at).0.sqrt() / pair(at).1).sqrt().powi(3)
        });
        let energy = |(product, p): (Dd, Dd)| 3.0 * product / p - 2.0 * (p / Dd::PI).sqrt();
        let h = Array2::from_shape_fn((300, 300), |at| overlap[at] * energy(pair(at)));
        let ground = h.eigh_generalized_range(&overlap, ..1).unwrap();
        let v = ground.vectors.column(0);
        for found in [ground.values[0], multiword::blas::dot(&v, &h.matmul(&v))] {
            assert!((found + 0.5).abs() < 1e-22, "{found}");
        }
        if !is_shuffled {
            let inverse = overlap.cholesky().unwrap().l().inv().unwrap();
            let by_hand = inverse.matmul(&h).matmul(&inverse.t()).eigvalsh().unwrap()[0];
            assert!((by_hand + 0.5).abs() < 1e-14, "{by_hand}");
        }
        Rng::with_seed(8).shuffle(&mut exponents);
    }
}
