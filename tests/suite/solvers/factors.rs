//! What a factorization offers beside its `solve`, and the routines of `lapack` under it.

use crate::support::matrices::*;
use crate::support::*;
use multiword::blas::Triangle;
use multiword::dense::{Cholesky, Ldl, Lu, Qr, Transpose};
use multiword::prelude::*;
use multiword::{Dd, Error, lapack};
use ndarray::{Array2, Axis, array, s};
use num_complex::Complex;
use num_traits::Float;

fn form<T: Checked>(transpose: Transpose, a: &Array2<T>) -> Array2<T> {
    match transpose {
        Transpose::No => a.clone(),
        Transpose::Yes => a.t().to_owned(),
        Transpose::Adjoint => adjoint(a),
    }
}

/// A Hermitian matrix with the eigenvalues 1 to `n`, of which the first few are negated.
fn hermitian<T: Checked>(rng: &mut Rng, n: usize, negative: usize) -> Array2<T> {
    let value = |k: usize| number(if k < negative { -1.0 - k as f64 } else { 1.0 + k as f64 });
    with_eigenvalues(rng, &Vec::from_iter((0..n).map(value)))
}

fn single_factors<T: Checked>() {
    let (rng, n) = (&mut Rng::with_seed(1), 21);
    // Tiny, so that each factorization is scaled.
    let tiny = |a: Array2<T>| a.mapv(|x| x.times_real(Tested::two_to(-12)));
    let (a, b) = (tiny(random(rng, (n, n))), random::<T, _>(rng, (n, 5)));
    let (definite, indefinite) = (tiny(hermitian(rng, n, 0)), tiny(hermitian(rng, n, 9)));
    let (lu, cholesky, ldl, qr) =
        (a.lu().unwrap(), definite.cholesky().unwrap(), indefinite.ldl().unwrap(), a.qr().unwrap());
    let solves =
        |a: &Array2<T>, x: &Array2<T>, what| assert_near(&a.matmul(x), &b, norm(a) * norm(x), what);
    solves(&form(Transpose::Yes, &a), &lu.solve_transpose(&b), "the transpose");
    for transpose in [Transpose::No, Transpose::Yes, Transpose::Adjoint] {
        solves(&form(transpose, &lu.l()), &lu.solve_l(transpose, &b), "L");
        solves(&form(transpose, &lu.u()), &lu.solve_u(transpose, &b), "U");
        solves(&form(transpose, &cholesky.l()), &cholesky.solve_l(transpose, &b), "Cholesky's L");
        solves(&form(transpose, &ldl.l()), &ldl.solve_l(transpose, &b), "ldl's L");
        solves(&form(transpose, &qr.r()), &qr.solve_r(transpose, &b), "R");
        for width in [1, 5] {
            let mut turned = b.slice(s![.., ..width]).to_owned();
            qr.apply_q(transpose, &mut turned);
            assert_near(
                &turned,
                &form(transpose, &qr.q()).matmul(&b.slice(s![.., ..width])),
                norm(&b),
                "Q",
            );
        }
    }
    solves(&a, &lu.inv().matmul(&b), "the inverse");
    let inverse = cholesky.inv();
    solves(&definite, &inverse.matmul(&b), "Cholesky's inverse");
    assert_eq!(inverse, adjoint(&inverse));

    let ln_abs = (1..=n).map(|k| (k as f64 / 4096.0).ln()).sum::<f64>();
    for (found, sign) in [(cholesky.ln_det(), 1), (ldl.ln_det(), -1)] {
        assert!(
            found.sign == number(sign) && (found.ln_abs.exact().to_f64() - ln_abs).abs() < 1e-10
        );
    }
    assert_eq!((ldl.inertia().positive, ldl.inertia().negative), (12, 9));
}

fn in_place<T: Checked>() {
    let (rng, n) = (&mut Rng::with_seed(2), 37);
    let (a, b) = (hermitian::<T>(rng, n, 0), random::<T, _>(rng, (n, 2)));
    for layout in 0..LAYOUTS {
        let solves = |solve: &dyn Fn(&mut Array2<T>, &mut Array2<T>), mut stored: Array2<T>| {
            let mut x = laid_out(&b, layout + 1);
            solve(&mut stored, &mut x);
            assert_near(&a.matmul(&x), &b, norm(&a) * norm(&x), "in place");
            stored
        };
        let (whole, lower) = (|| laid_out(&a, layout), || laid_out(&lower_only(&a), layout));
        let stored = solves(&|a, x| Lu::in_place(a.view_mut()).unwrap().solve_in_place(x), whole());
        assert_near(
            &stored.slice(s![n - 1.., n - 1..]),
            &a.lu().unwrap().u().slice(s![n - 1.., n - 1..]),
            norm(&a),
            "U",
        );
        solves(&|a, x| *x = Qr::in_place(a.view_mut()).unwrap().solve(x), whole());
        solves(&|a, x| *x = Qr::pivoted_in_place(a.view_mut()).unwrap().solve(x), whole());
        for stored in [
            solves(&|a, x| Cholesky::in_place(a.view_mut()).unwrap().solve_in_place(x), lower()),
            solves(&|a, x| Ldl::in_place(a.view_mut()).unwrap().solve_in_place(x), lower()),
        ] {
            assert!(
                stored.indexed_iter().all(|((i, j), x)| (i < j) == x.real_part().is_nan()),
                "the upper triangle was touched"
            );
        }
    }
    let mut bad = a.mapv(|x| x.times_real(Tested::two_to(-20)));
    bad[[n - 1, 0]] = number(f64::INFINITY);
    let before = bad.clone();
    assert!(
        Lu::in_place(bad.view_mut()).is_err()
            && Ldl::in_place(bad.view_mut()).is_err()
            && bad == before
    );
}

fn partial_forms_leave_the_schur_complement<T: Checked>() {
    let (rng, n) = (&mut Rng::with_seed(3), 45);
    for steps in [0, 1, 20, 45] {
        let (definite, mut hollow) = (hermitian::<T>(rng, n, 0), random::<T, _>(rng, (n, n)));
        hollow = &hollow + &adjoint(&hollow);
        hollow.diag_mut().fill(number(steps == 1));
        let check = |a: &Array2<T>, found: Array2<T>, what| {
            let solved =
                a.slice(s![..steps, ..steps]).solve(&a.slice(s![..steps, steps..])).unwrap();
            let expected =
                &a.slice(s![steps.., steps..]) - &a.slice(s![steps.., ..steps]).matmul(&solved);
            let lower = |a: Array2<T>| {
                Array2::from_shape_fn(a.dim(), |(i, j)| if j <= i { a[[i, j]] } else { T::zero() })
            };
            let scale = norm(a) * (1.0 + norm(&solved)).powi(2);
            assert_near(
                &lower(found.slice_move(s![steps.., steps..])),
                &lower(expected),
                scale,
                what,
            );
        };
        let (mut a, mut pivots) = (hollow.clone(), vec![0; steps]);
        lapack::lu_partial(&mut a, &mut pivots).unwrap();
        check(&hollow, a, "lu");
        let mut a = lower_only(&hollow);
        lapack::ldl_partial(&mut a, &mut vec![T::zero(); steps], &mut pivots).unwrap();
        check(&hollow, a, "ldl");
        let mut a = adjoint(&lower_only(&definite));
        lapack::cholesky_partial(Triangle::Upper, &mut a, steps).unwrap();
        check(&definite, adjoint(&a), "cholesky");
    }
    for (m, n) in [(30, 50), (50, 30)] {
        let (a, mut pivots) = (random::<T, _>(rng, (m, n)), vec![0; 30]);
        let mut packed = a.clone();
        lapack::lu(&mut packed, &mut pivots).unwrap();
        let l = Array2::from_shape_fn(
            (m, 30),
            |(i, j)| if i > j { packed[[i, j]] } else { number(i == j) },
        );
        let u = Array2::from_shape_fn(
            (30, n),
            |(i, j)| if i <= j { packed[[i, j]] } else { T::zero() },
        );
        assert_near(
            &l.matmul(&u),
            &a.select(Axis(0), &lapack::permutation(&pivots, m)),
            norm(&a),
            "any shape",
        );
    }
}

for_types!(single_factors: dd = super::Dd, complex_dd = super::Complex<super::Dd>);
for_types!(in_place: dd = super::Dd, complex_dd = super::Complex<super::Dd>);
for_types!(partial_forms_leave_the_schur_complement: dd = super::Dd, complex_dd = super::Complex<super::Dd>);

#[test]
fn a_diagonal_must_be_real() {
    let z = |re: f64, im: f64| Complex::new(Dd::from(re), Dd::from(im));
    let symmetric = array![[z(3.0, 0.0), z(1.0, 1.0)], [z(1.0, 1.0), z(2.0, 1.0)]];
    for error in [
        symmetric.ldl().err(),
        symmetric.cholesky().err(),
        symmetric.eigh().err(),
        symmetric.eigvalsh().err(),
    ] {
        assert!(matches!(error, Some(Error::NotHermitian { column: 1 })));
    }
    // The rounding of `f64` data is forgiven.
    assert!(array![[z(3.0, 1e-16)]].cholesky().is_ok());

    let v = array![[z(3.0, -2.0)], [z(2.0, 0.0)], [z(0.0, -1.0)]];
    assert!(matches!(v.matmul(&adjoint(&v)).ldl(), Ok(_) | Err(Error::Singular { .. })));
}
