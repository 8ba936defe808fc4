//! `expm`, `logm` and `sqrtm`.

use super::families::{self, by_formula, mixed};
use super::*;
use multiword::prelude::*;
use multiword::{Dd, Error, Qd};

/// The exponential of a real matrix, by its series in integers of 600 bits.
fn exact_exponential<R: Tested>(a: &Array2<R>) -> Array2<Exact> {
    let (n, a) = (a.nrows(), a.mapv(R::exact));
    let mut term = Array2::from_shape_fn((n, n), |(i, j)| Exact::integer(u8::from(i == j)));
    let mut sum = term.clone();
    for k in 1..200 {
        let entry = |(i, j)| {
            (0..n)
                .map(|l| &term[[i, l]] * &a[[l, j]])
                .sum::<Exact>()
                .over_to(&Exact::integer(k), 600)
        };
        term = Array2::from_shape_fn((n, n), entry);
        sum.zip_mut_with(&term, |sum, term| *sum = (&*sum + term).cut(600));
    }
    sum
}

fn exponential_matches_exact_arithmetic<R: Tested>() {
    let rng = &mut Rng::with_seed(1);
    for exponent in [-30, -9, -3, -1, 0, 3] {
        let a = times_two_to(&random::<R, _>(rng, (4, 4)), |_, _| exponent);
        let (found, expected) = (a.expm().unwrap(), exact_exponential(&a));
        // Near the identity, the small entries are right by their own size.
        let scale =
            |i, j| Exact::float(norm(&found) * if i == j { norm(&a).max(1.0) } else { norm(&a) });
        for ((i, j), x) in found.indexed_iter() {
            assert!(x.error_against(&expected[[i, j]], &scale(i, j)) < 16.0, "2^{exponent}");
        }
    }
}
for_types!(exponential_matches_exact_arithmetic: double = f64, dd = multiword::Dd, qd = multiword::Qd, qs = multiword::Qs);

fn functions_invert_each_other<T: Checked>() {
    let rng = &mut Rng::with_seed(2);
    for n in [0, 1, 2, 3, 8, 33] {
        for exponent in [-12, -2] {
            let x = times_two_to(&random::<T, _>(rng, (n, n)), |_, _| exponent);
            let a = x.expm().unwrap();
            assert_near(
                &a.matmul(&x.mapv(T::neg).expm().unwrap()),
                &Array2::eye(n),
                norm(&a),
                "exp",
            );
            assert_near(&a.logm().unwrap(), &x, 4.0 * norm(&a), "log");
            assert_near(
                &a.sqrtm().unwrap(),
                &times_two_to(&x, |_, _| -1).expm().unwrap(),
                norm(&a),
                "sqrt",
            );
        }
        // Pairs lie in the left half-plane too.
        let skew = random::<T, _>(rng, (n, n));
        let a = (&skew - &adjoint(&skew)).expm().unwrap();
        let (root, log) = (a.sqrtm().unwrap(), a.logm().unwrap());
        assert_near(&root.matmul(&root), &a, norm(&a), "a unitary root");
        assert_near(&log.expm().unwrap(), &a, 4.0 * norm(&a), "a unitary logarithm");
        assert!(root.eigvals().unwrap().iter().all(|z| z.re > Zero::zero()));
    }
}
for_elements!(functions_invert_each_other);

fn known_answers<T: Checked>() {
    // The logarithm of Pascal's triangle is the derivative of a polynomial.
    let derivative = by_formula::<T>(9, |i, j| if j == i + 1 { j as f64 } else { 0.0 });
    let pascal = by_formula::<T>(9, |i, j| {
        (0..i).fold(1.0, |c, k| c * (j as f64 - k as f64) / (k + 1) as f64)
    });
    assert_near(&derivative.expm().unwrap(), &pascal, norm(&pascal), "Pascal");
    assert_near(&pascal.logm().unwrap(), &derivative, norm(&pascal), "its logarithm");

    let (rng, top) = (&mut Rng::with_seed(3), <T::Real>::TOP);
    let root = mixed(rng, &families::jordan::<T>(5, 2.0));
    let a = root.matmul(&root);
    let log = a.logm().unwrap();
    for (exponent, step) in [(0, 0), (top / 2 - 4, 0), (-top / 16, 0), (0, top / 32)] {
        let similar = |a: &Array2<T>, exponent| {
            times_two_to(a, |i, j| exponent + step * (i as i32 - j as i32))
        };
        let back = |a: Array2<T>, exponent: i32| {
            times_two_to(&a, |i, j| step * (j as i32 - i as i32) - exponent)
        };
        let scaled = similar(&a, 2 * exponent);
        assert_near(
            &back(scaled.sqrtm().unwrap(), exponent),
            &root,
            4.0 * norm(&root),
            "a defective root",
        );
        let shift =
            T::from_real(<T::Real as num_traits::FloatConst>::LN_2() * number(2 * exponent));
        let expected = &log + &Array2::from_diag_elem(5, shift);
        assert_near(
            &back(scaled.logm().unwrap(), 0),
            &expected,
            4.0 * norm(&expected),
            "a scaled logarithm",
        );
    }

    // A projector is its own root, though rounding leaves values on both sides of zero.
    let projector = mixed(rng, &by_formula::<T>(8, |i, j| f64::from(i == j && i % 2 == 1)));
    assert_near(&projector.sqrtm().unwrap(), &projector, 2.0, "a projector");
    assert_eq!(Array2::<T>::zeros((3, 3)).sqrtm().unwrap(), Array2::zeros((3, 3)));
}
for_elements!(known_answers);

#[test]
fn stiff_and_far_from_normal_exponentials_keep_their_digits() {
    let e = Qd::ONE.exp();
    for b in [1e10, 1e100, 1e300] {
        let x = matrix::<Qd, 2, 2>([[1.0, b], [0.0, -1.0]]).expm().unwrap();
        assert!((x[[0, 1]] / b - Qd::ONE.sinh()).abs() < 1e-61 && x[[0, 0]] == e, "{b}");
    }
    let x =
        matrix::<Qd, 3, 3>([[-1e40, 0.0, 0.0], [0.0, 0.0, -1.0], [0.0, 1.0, 0.0]]).expm().unwrap();
    assert!(x[[0, 0]] == 0.0 && (x[[2, 1]] - Qd::ONE.sin()).abs() < 1e-61);
    // Moler and Van Loan's matrix, whose values are -1 and -17.
    let x = matrix::<Qd, 2, 2>([[-49.0, 24.0], [-64.0, 31.0]]).expm().unwrap();
    assert!((x[[0, 0]] - (e.powi(-17) * 3.0 - e.recip() * 2.0)).abs() < 1e-60);
    assert!(matches!(Array2::from_elem((2, 2), Qd::from(400)).expm(), Err(Error::Overflow)));
    assert_eq!(
        matrix::<Dd, 2, 2>([[-1e300, 1e299], [1e299, -1e300]]).expm().unwrap(),
        Array2::<Dd>::zeros((2, 2))
    );
}

#[test]
fn the_branch_cut_is_handled() {
    let rng = &mut Rng::with_seed(4);
    let a = mixed(rng, &diagonal::<Dd>(&[-1, 4, -1, -9].map(Dd::from)));
    for error in [a.sqrtm().unwrap_err(), a.logm().unwrap_err()] {
        assert!(
            matches!(error, Error::NegativeEigenvalue { .. })
                && error.to_string().contains("use complex entries")
        );
    }
    let a = complex(&a);
    let roots =
        [(0, 1), (2, 0), (0, 1), (0, 3)].map(|(re, im)| Complex::new(Dd::from(re), Dd::from(im)));
    assert_values(&a.sqrtm().unwrap().eigvals().unwrap(), &roots, |_| 1e-29, "roots");
    assert_near(&a.logm().unwrap().expm().unwrap(), &a, norm(&a), "the logarithm");

    let nilpotent = families::jordan::<Complex<Dd>>(3, 0.0);
    for a in [mixed(rng, &nilpotent), nilpotent] {
        assert!(matches!(a.sqrtm(), Err(Error::DefectiveOnBranchCut { .. })));
        assert!(matches!(a.logm(), Err(Error::NoLogarithm)));
    }
    assert!(matches!(matrix::<Dd, 2, 2>([[1.0, 2.0], [2.0, 4.0]]).logm(), Err(Error::NoLogarithm)));
    // A value that the zeros reveal is exact, however small.
    assert_eq!(
        matrix::<Dd, 2, 2>([[1.0, 1.0], [0.0, 0.5f64.powi(400)]]).sqrtm().unwrap()[[1, 1]],
        0.5f64.powi(200)
    );
}
