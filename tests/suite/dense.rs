//! The dense solvers, by LAPACK's scaled residuals on matrices of set condition.

use crate::support::matrices::*;
use crate::support::*;
use multiword::dense::Norm;
use multiword::prelude::*;
use multiword::{Dd, Error, Qd, Td};
use ndarray::{Array1, Array2, Axis, array, s};
use num_traits::{Float, ToPrimitive, Zero};

fn square_systems<T: Checked>() {
    let rng = &mut Rng::with_seed(1);
    for n in [0, 1, 2, 3, 9, 17, 40, 150] {
        for bits in [1, <T::Real>::BITS - 22] {
            let values = spectrum(n, bits);
            let (a, b) =
                (with_singular_values::<T>(rng, (n, n), &values), random::<T, _>(rng, (n, 3)));
            let solves = |a: &Array2<T>, x: &Array2<T>, what| {
                assert_near(&a.matmul(x), &b, norm(a) * norm(x), what)
            };
            let lu = a.lu().unwrap();
            assert_near(
                &lu.l().matmul(&lu.u()),
                &a.select(Axis(0), lu.permutation()),
                norm(&a),
                "lu",
            );
            solves(&a, &lu.solve(&b), "lu's solve");
            solves(&adjoint(&a), &lu.solve_adjoint(&b), "adjoint solve");
            solves(&a, &a.solve(&b).unwrap(), "solve");
            solves(&a, &a.solve_refined(&b).unwrap(), "solve_refined");
            assert_eq!(a.solve(&b.column(0)).unwrap().len(), n);
            let inverse = a.inv().unwrap();
            assert_near(&a.matmul(&inverse), &Array2::eye(n), norm(&a) * norm(&inverse), "inv");
            let condition = (a.matrix_norm(Norm::One) * inverse.matrix_norm(Norm::One))
                .to_f64()
                .unwrap()
                .max(1.0);
            assert!((0.2..1.01).contains(&(a.condition().unwrap() / condition)), "{n}");
            let ln_abs: T::Real = values.iter().map(|x| x.ln()).sum();
            assert!(
                (a.ln_det().unwrap().ln_abs - ln_abs).abs().to_f64().unwrap()
                    <= 100.0 * condition * epsilon::<T>()
            );

            let definite = with_eigenvalues::<T>(rng, &values);
            let cholesky = lower_only(&definite).cholesky().unwrap();
            assert_near(
                &cholesky.l().matmul(&adjoint(&cholesky.l())),
                &definite,
                norm(&definite),
                "cholesky",
            );
            solves(&definite, &cholesky.solve(&b), "cholesky's solve");
            assert!((0.2..5.0).contains(&(cholesky.condition() / definite.condition().unwrap())));

            let signed: Vec<_> = values.iter().map(|&x| if rng.bool() { x } else { -x }).collect();
            let mut hollow = random::<T, _>(rng, (n, n));
            hollow = &hollow + &adjoint(&hollow);
            hollow.diag_mut().fill(number(n == 1));
            for indefinite in [with_eigenvalues::<T>(rng, &signed), hollow] {
                let ldl = lower_only(&indefinite).ldl().unwrap();
                let permuted = indefinite
                    .select(Axis(0), ldl.permutation())
                    .select(Axis(1), ldl.permutation());
                assert_near(
                    &ldl.l().matmul(&ldl.d()).matmul(&adjoint(&ldl.l())),
                    &permuted,
                    norm(&permuted),
                    "ldl",
                );
                solves(&indefinite, &ldl.solve(&b), "ldl's solve");
                assert!((0.2..5.0).contains(&(ldl.condition() / indefinite.condition().unwrap())));
            }
        }
    }
}

fn qr_and_least_squares<T: Checked>() {
    let rng = &mut Rng::with_seed(2);
    for (m, n) in SHAPES {
        for rank in [m.min(n), m.min(n) / 2] {
            let mut values = spectrum(rank, 10);
            values.resize(m.min(n), Zero::zero());
            let (a, b) =
                (with_singular_values::<T>(rng, (m, n), &values), random::<T, _>(rng, (m, 2)));
            let solution = a.lstsq_with_rank(&b).unwrap();
            let (x, pivoted) = (&solution.x, a.qr_pivoted().unwrap());
            for qr in [&a.qr().unwrap(), &pivoted] {
                let (q, r) = (qr.q(), qr.r());
                assert_orthonormal(&q);
                assert_near(&q.matmul(&r), &a.select(Axis(1), qr.permutation()), norm(&a), "qr");
                assert!(r.indexed_iter().all(|((i, j), x)| i <= j || x.is_zero()));
                if rank == m.min(n) {
                    assert_near(&qr.solve(&b), x, 1e6 * norm(x), "qr's solve");
                }
            }
            let falling: Vec<_> = pivoted.r().diag().iter().map(|x| x.modulus()).collect();
            assert!(falling[..rank].windows(2).all(|pair| pair[1] <= pair[0] * number(1.001)));

            assert_eq!(solution.rank, rank, "{m} x {n}");
            let gradient = adjoint(&a).matmul(&(a.matmul(x) - &b));
            assert_near(
                &gradient,
                &Array2::zeros((n, 2)),
                norm(&a) * (norm(&a) * norm(x) + norm(&b)),
                "normal equations",
            );
            // The solution of least norm lies in the row space.
            let rows = a.svd().unwrap().vt.slice_move(s![..rank, ..]);
            assert_near(&adjoint(&rows).matmul(&rows.matmul(x)), x, 1e3 * norm(x), "least norm");
        }
    }
}

fn faults_of_other_libraries<T: Checked>() {
    let two_to = |exponent| T::from_real(Tested::two_to(exponent));
    let (top, bottom) = (<T::Real>::TOP, <T::Real>::BOTTOM);
    let tiny = two_to(bottom + 10);
    let lu = array![[tiny, T::zero()], [tiny, T::one()]].lu().unwrap();
    assert!(lu.l() == matrix::<T, 2, 2>([[1.0, 0.0], [1.0, 1.0]]) && lu.u()[[0, 0]] == tiny);
    let error = matrix::<T, 2, 2>([[4.0, 2.0], [2.0, f64::NAN]]).cholesky().unwrap_err();
    assert!(
        matches!(error, Error::NotFinite { row: 1, column: 1 })
            && error.to_string().contains("column 1")
    );
    assert!(matches!(
        matrix::<T, 2, 2>([[1.0, 2.0], [2.0, 4.0]]).cholesky(),
        Err(Error::NotPositiveDefinite { column: 1 })
    ));
    assert_eq!(
        matrix::<T, 2, 2>([[0.0, 2.0], [3.0, 0.0]]).qr().unwrap().r().mapv(T::modulus),
        matrix([[3.0, 0.0], [0.0, 2.0]])
    );
    for scale in [two_to(top - 3), two_to(bottom * 2 / 3), tiny] {
        let qr = matrix::<T, 2, 1>([[3.0], [4.0]]).mapv(|x| x * scale).qr().unwrap();
        assert_eq!(qr.r()[[0, 0]], scale * number(-5));
        assert_orthonormal(&qr.q());
    }
}

fn bad_input<T: Checked>() {
    let (good, b) = (Array2::<T>::eye(3), Array1::<T>::ones(3));
    for bad in [f64::NAN, f64::NEG_INFINITY] {
        let mut a = good.clone();
        a[[2, 1]] = number(bad);
        #[rustfmt::skip]
        let errors = [
            a.solve(&b).err(), a.solve_refined(&b).err(), a.lstsq(&b).err(), a.inv().err(), a.det().err(), a.ln_det().err(),
            a.condition().err(), a.lu().err(), a.cholesky().err(), a.ldl().err(), a.qr().err(), a.qr_pivoted().err(),
            a.eigh().err(), a.eigvalsh().err(), a.svd().err(), a.singular_values().err(),
        ];
        assert!(
            errors
                .iter()
                .all(|error| matches!(error, Some(Error::NotFinite { row: 2, column: 1 }))),
            "{errors:?}"
        );
        let errors = [good.solve(&a).err(), good.solve_refined(&a).err(), good.lstsq(&a).err()];
        assert!(
            errors
                .iter()
                .all(|error| matches!(error, Some(Error::RightHandSideNotFinite { row: 2 })))
        );
        assert_eq!(
            [Norm::One, Norm::Infinity, Norm::Frobenius, Norm::Max]
                .map(|norm| a.matrix_norm(norm).is_nan()),
            [bad.is_nan(); 4]
        );
    }
    let singular = matrix::<T, 3, 3>([[5.0, 6.0, 9.0], [1.0, 8.0, 4.0], [6.0, 14.0, 13.0]]);
    for error in [singular.solve(&b).err(), singular.inv().err(), singular.solve_refined(&b).err()]
    {
        assert!(error.unwrap().to_string().contains("singular"));
    }
    let zero = Array2::<T>::zeros((3, 3));
    assert!(matches!(
        (zero.lu(), zero.ldl()),
        (Err(Error::Singular { column: 0 }), Err(Error::Singular { column: 0 }))
    ));
    assert!(
        zero.det().unwrap().is_zero()
            && zero.ln_det().unwrap().sign.is_zero()
            && zero.condition().unwrap().is_infinite()
    );
    assert_eq!(zero.lstsq(&b).unwrap(), Array1::zeros(3));
    let huge = T::from_real(Tested::two_to(<T::Real>::TOP));
    assert!(matches!(
        good.mapv(|x| x.divide(huge)).solve(&b.mapv(|x| x * huge)),
        Err(Error::Overflow)
    ));
    assert!(panic_message(|| good.solve(&Array1::ones(4))).contains("[3, 3] and [4]"));
    assert!(panic_message(|| Array2::<T>::ones((2, 3)).lu()).contains("[2, 3]"));
}

fn any_scale<T: Checked>() {
    let rng = &mut Rng::with_seed(5);
    let integers = random::<T, _>(rng, (6, 6)).mapv(|x| {
        T::from_parts((x.real_part() * number(4)).round(), (x.imaginary_part() * number(4)).round())
    });
    let a = integers.matmul(&adjoint(&integers)) + Array2::<T>::eye(6);
    let x = Array2::<T>::ones((6, 1));
    for exponent in [<T::Real>::TOP - 12, <T::Real>::BOTTOM + 4] {
        let scale = T::Real::two_to(exponent);
        let (scaled, b) =
            (a.mapv(|x| x.times_real(scale)), a.matmul(&x).mapv(|x| x.times_real(scale)));
        let solutions = [
            scaled.solve(&b).unwrap(),
            scaled.solve_refined(&b).unwrap(),
            scaled.lstsq(&b).unwrap(),
            scaled.lu().unwrap().solve(&b),
            scaled.cholesky().unwrap().solve(&b),
            scaled.ldl().unwrap().solve(&b),
            scaled.qr().unwrap().solve(&b),
        ];
        solutions.iter().for_each(|found| assert_near(found, &x, 1e3, "scaled"));
        assert!(
            scaled.eigh().unwrap().vectors == a.eigh().unwrap().vectors
                && scaled.svd().unwrap().u == a.svd().unwrap().u
        );
    }
    // Rows and columns in wild units do not make a matrix ill-conditioned.
    let units =
        diagonal::<T>(&[0, 1, -1, 2, -2, 0].map(|step| Tested::two_to(step * <T::Real>::TOP / 10)));
    let found = units.matmul(&a).matmul(&units).solve(&units.matmul(&a).matmul(&x)).unwrap();
    assert_near(&units.matmul(&found), &x, 1e3, "units");
}

for_elements!(
    square_systems,
    qr_and_least_squares,
    faults_of_other_libraries,
    bad_input,
    any_scale
);

#[test]
fn determinants_and_norms() {
    let a = matrix::<Td, 3, 3>([[0.0, 2.0, 1.0], [4.0, -1.0, 0.0], [0.0, 0.0, -2.0]]);
    assert_eq!((a.det().unwrap(), a.ln_det().unwrap().sign), (Td::from(16), Td::ONE));
    assert_eq!(
        [Norm::One, Norm::Infinity, Norm::Max].map(|norm| a.matrix_norm(norm)),
        [4.0, 5.0, 4.0]
    );
    assert!((a.matrix_norm(Norm::Frobenius) - Td::from(26).sqrt()).abs() < 1e-46);
    let spread = diagonal::<Td>(&[600, 600, -600, -600].map(Tested::two_to));
    assert_eq!((spread.det().unwrap(), Array2::<Td>::eye(0).det().unwrap()), (Td::ONE, Td::ONE));
}

#[test]
fn refinement_gives_the_last_bit_of_a_double() {
    // The Pascal matrix and this solution's image are exact in `f64`, and its condition is up to 1e29.
    for n in [5, 14, 20, 26] {
        let mut a = Array2::<f64>::ones((n, n));
        ndarray::indices((n - 1, n - 1))
            .into_iter()
            .for_each(|(i, j)| a[[i + 1, j + 1]] = a[[i, j + 1]] + a[[i + 1, j]]);
        let x = Array1::from_shape_fn(n, |i| [1.0, -2.0, 3.0][i % 3]);
        assert_eq!((&a * 3.0).solve_refined(&a.dot(&x)).unwrap(), x / 3.0, "{n}");
    }
    let fibonacci = array![
        [1_304_969_544_928_657.0, 806_515_533_049_393.0],
        [806_515_533_049_393.0, 498_454_011_879_264.0]
    ];
    assert_eq!(
        fibonacci.solve_refined(&array![1.0, 0.0]).unwrap().mapv(f64::abs),
        array![498_454_011_879_264.0, 806_515_533_049_393.0]
    );
}

#[test]
fn the_same_bits_from_any_view_on_any_machine() {
    let a = random::<Td, _>(&mut Rng::with_seed(6), (170, 170));
    let results = |a: &Array2<Td>| {
        ndarray::concatenate![
            Axis(0),
            a.inv().unwrap(),
            a.qr().unwrap().q(),
            a.eigh().unwrap().vectors,
            a.ldl().unwrap().l(),
            a.svd().unwrap().vt
        ]
    };
    assert_same_bits(&everywhere(|| results(&a)), &results(&laid_out(&a, 1)), "layouts");
}

#[test]
fn the_readme_example() {
    let a = Array2::from_shape_fn((30, 30), |(i, j)| Qd::ONE / Qd::from((i + j + 1) as f64));
    let x = a.solve(&a.matmul(&Array1::<Qd>::ones(30))).unwrap();
    assert!(x.iter().all(|x| (x - 1.0).abs() < 1e-19));
    assert!(a.mapv(Qd::cast::<f64, 2>).solve(&Array1::<Dd>::ones(30)).is_err());
}
