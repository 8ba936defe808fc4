//! Hermitian eigenvalues and singular values, by LAPACK's scaled residuals on its families of matrices.

use crate::support::matrices::*;
use crate::support::*;
use multiword::dense::{self, Eigh};
use multiword::prelude::*;
use multiword::{Dd, Element, Error, Qs, Td, lapack};
use ndarray::{Array1, Array2, Axis, array, concatenate, s};
use num_complex::Complex;
use num_traits::{Float, One, Zero};

#[track_caller]
pub fn check_pairs<T: Checked>(a: &Array2<T>, eigh: &Eigh<T>) {
    let values = diagonal::<T>(eigh.values.as_slice().unwrap());
    assert_orthonormal(&eigh.vectors);
    assert_near(&a.matmul(&eigh.vectors), &eigh.vectors.matmul(&values), norm(a), "eigenvectors");
    assert!(eigh.values.iter().is_sorted());
}

/// The eigenvalues, once the decomposition has passed.
#[track_caller]
pub fn checked_eigh<T: Checked>(a: &Array2<T>) -> Vec<T::Real> {
    let eigh = lower_only(a).eigh().unwrap();
    check_pairs(a, &eigh);
    assert!(eigh.values.len() == a.nrows() && eigh.values == a.eigvalsh().unwrap());
    eigh.values.to_vec()
}

/// The singular values, once the decomposition has passed.
#[track_caller]
pub fn checked_svd<T: Checked>(a: &Array2<T>) -> Vec<T::Real> {
    let svd = a.svd().unwrap();
    assert_orthonormal(&svd.u);
    assert_orthonormal(&adjoint(&svd.vt));
    assert_near(
        &svd.u.matmul(&diagonal::<T>(svd.s.as_slice().unwrap())).matmul(&svd.vt),
        a,
        norm(a),
        "svd",
    );
    assert!(svd.s.iter().rev().is_sorted() && svd.s.iter().all(|s| s.is_sign_positive()));
    assert_eq!(svd.s, a.singular_values().unwrap());
    svd.s.to_vec()
}

#[track_caller]
fn assert_same_values<R: Tested>(found: &[R], expected: &[R], scale: f64) {
    let [found, expected] = [found, expected].map(|values| {
        let mut values = values.to_vec();
        values.sort_by(|x, y| x.partial_cmp(y).unwrap());
        Array1::from(values).insert_axis(Axis(1))
    });
    assert_near(&found, &expected, scale, "values");
}

#[track_caller]
fn check_eigh<T: Checked>(a: &Array2<T>, expected: &[T::Real]) {
    assert_same_values(&checked_eigh(a), expected, norm(a));
}

#[track_caller]
fn check_svd<T: Checked>(a: &Array2<T>, expected: &[T::Real]) {
    assert_same_values(&checked_svd(a), expected, norm(a));
}

fn hermitian<T: Checked>(rng: &mut Rng, n: usize) -> Array2<T> {
    let a = random::<T, _>(rng, (n, n));
    &a + &adjoint(&a)
}

fn spectra<T: Checked>() {
    let rng = &mut Rng::with_seed(3);
    // Between them, the orders cross the blocks of the secular equation, the panels and the reflectors.
    for (m, n) in SHAPES.into_iter().chain([(3, 3), (17, 17), (48, 49), (50, 50)]) {
        let k = m.min(n);
        let cluster = |step: T::Real| {
            (0..k).map(|i| T::Real::one() + step * number((i * i) as f64)).collect()
        };
        let repeated = (0..k).map(|i| number((i % 3) as f64)).collect();
        let rank_two = (0..k).map(|i| number(i < 2)).collect();
        let geometric = spectrum(k, <T::Real>::BITS + 20);
        let (tight, loose) =
            (cluster(T::Real::epsilon()), cluster(Tested::two_to(-<T::Real>::BITS * 2 / 3)));
        let families = [spectrum(k, 4), geometric, tight, loose, repeated, rank_two];
        for values in families.into_iter().step_by(if k < 100 { 1 } else { 3 }) {
            // Reflections of a diagonal matrix would leave it nearly diagonal, and so graded.
            let a = with_singular_values::<T>(rng, (m, n), &values);
            check_svd(&mixing(m).matmul(&a).matmul(&mixing(n)), &values);
            let signed =
                Vec::from_iter(values.iter().map(|&x| if rng.u8(..4) == 0 { -x } else { x }));
            let a = with_eigenvalues::<T>(rng, &signed);
            check_eigh(&mixing(k).matmul(&a).matmul(&mixing(k)), &signed);
            if k < 100 {
                check_eigh(&a, &signed);
            }
        }
    }
}

/// The sine transform: symmetric, orthogonal and dense.
fn mixing<T: Checked>(n: usize) -> Array2<T> {
    let (angle, period) =
        (<T::Real as num_traits::FloatConst>::PI() / number((n + 1) as f64), 2 * n + 2);
    let factor = (number::<T::Real>(2) / number((n + 1) as f64)).sqrt();
    let sines = Vec::from_iter(
        (0..period).map(|k| T::from_real((angle * number(k as f64)).sin() * factor)),
    );
    Array2::from_shape_fn((n, n), |(i, j)| sines[(i + 1) * (j + 1) % period])
}

/// Checks the tridiagonal and the dense routines on one matrix, and `bidiagonal_svd` on its entries' sizes.
#[track_caller]
fn check_band<T: Checked>(d: &Array1<T::Real>, e: &Array1<T>) -> Vec<T::Real> {
    let (n, mut a) = (d.len(), Array2::from_diag(&d.mapv(T::from_real)));
    a.slice_mut(s![.., 1..]).diag_mut().assign(&e.mapv(T::conjugate));
    let bidiagonal = a.mapv(T::modulus);
    let (mut values, [mut u, mut vt]) =
        (bidiagonal.diag().to_vec(), [(); 2].map(|()| Array2::zeros((n, n))));
    lapack::bidiagonal_svd(&mut values, &e.mapv(T::modulus).to_vec(), Some([&mut u, &mut vt]));
    assert_orthonormal(&u);
    assert_orthonormal(&vt);
    assert_near(
        &u.matmul(&diagonal::<T::Real>(&values)).matmul(&vt),
        &bidiagonal,
        norm(&a),
        "bidiagonal",
    );
    check_svd(&a, &values);

    a.slice_mut(s![1.., ..]).diag_mut().assign(e);
    let eigh = dense::eigh_tridiagonal(d, e).unwrap();
    check_pairs(&a, &eigh);
    assert_eq!(eigh.values, dense::eigvalsh_tridiagonal(d, e).unwrap());
    check_eigh(&a, eigh.values.as_slice().unwrap());
    eigh.values.to_vec()
}

fn glued_wilkinson_matrices<T: Checked>() {
    let bits = <T::Real>::BITS;
    // Roots that fall on a nearly deflated pole are what defeats a first guess in `f64`.
    for (half, copies, glue) in [
        (10, 1, 0),
        (30, 1, 0),
        (10, 4, bits / 4),
        (10, 4, bits / 2),
        (2, 13, bits - 6),
        (0, 40, bits - 9),
    ] {
        let order: usize = 2 * half + 1;
        let d = Array1::from_shape_fn(order * copies, |i| {
            number(1.0 + (i % order).abs_diff(half) as f64)
        });
        let beside = |i: usize| {
            T::from_real(Tested::two_to(if (i + 1).is_multiple_of(order) { -glue } else { 0 }))
        };
        check_band(&d, &Array1::from_shape_fn(d.len() - 1, beside));
    }
}

fn bands_with_known_values<T: Checked>() {
    let turn = T::from_parts(number(f64::from(!T::IS_COMPLEX)), -T::Real::one());
    for n in [1, 2, 3, 4, 5, 6, 7, 8, 11, 66] {
        // Clement's matrix.
        let e = Array1::from_shape_fn(n - 1, |i| {
            turn.times_real(number::<T::Real>(((i + 1) * (n - 1 - i)) as f64).sqrt())
        });
        let expected = Vec::from_iter((0..n).map(|i| number(2.0 * i as f64 + 1.0 - n as f64)));
        assert_same_values(&check_band(&Array1::zeros(n), &e), &expected, n as f64);
    }
}

fn spectra_of_awkward_bands<T: Checked>() {
    let rng = &mut Rng::with_seed(4);
    for _ in 0..200 {
        let (n, spread) =
            (rng.usize(2..12), [1, <T::Real>::BITS, -<T::Real>::BOTTOM][rng.usize(..3)]);
        let mut entry = || <T::Real>::two_to(-rng.i32(0..spread)) * number(rng.i8(-2..3));
        let mut d = Array1::from_shape_simple_fn(n, &mut entry);
        d[n / 2] = d[n / 2].abs() + One::one();
        check_band(&d, &Array1::from_shape_simple_fn(n - 1, || T::from_parts(entry(), entry())));
    }
}

fn spectra_near_overflow_and_underflow<T: Checked>() {
    let (rng, bits) = (&mut Rng::with_seed(5), <T::Real>::BITS);
    let (a, b) = (hermitian::<T>(rng, 9), with_eigenvalues::<T>(rng, &spectrum(9, 2)));
    // Few bits, so that the scaling is exact.
    let [a, b] = [a, b].map(|x| x.mapv(|x| x.convert::<Complex<f32>>().convert::<T>()));
    let (d, e) = (a.diag().mapv(T::real_part), a.slice(s![1.., 0]).to_owned());
    let values = |a: &Array2<T>, d: &Array1<T::Real>, e: &Array1<T>| {
        let pencil = a.eigvalsh_generalized(&b).unwrap();
        concatenate![
            Axis(0),
            a.eigvalsh().unwrap(),
            a.singular_values().unwrap(),
            pencil,
            dense::eigvalsh_tridiagonal(d, e).unwrap()
        ]
    };
    for exponent in [<T::Real>::TOP - 7, <T::Real>::BOTTOM + bits + 40] {
        let factor = <T::Real>::two_to(exponent);
        let scaled = |x: T| x.times_real(factor);
        let found = values(&a.mapv(scaled), &d.mapv(|x| x * factor), &e.mapv(scaled));
        assert_same_values(&found.mapv(|x| x / factor).to_vec(), &values(&a, &d, &e).to_vec(), 1.0);
    }
    let huge = Array2::from_elem((3, 3), T::from_real(Float::max_value()));
    let tridiagonal =
        dense::eigvalsh_tridiagonal(&huge.diag().mapv(T::real_part), &huge.slice(s![1.., 0]));
    let errors = [
        huge.eigh().err(),
        huge.svd().err(),
        huge.eigh_generalized(&Array2::eye(3)).err(),
        tridiagonal.err(),
    ];
    assert!(errors.iter().all(|error| matches!(error, Some(Error::Overflow))));
}

fn faults_of_other_libraries<T: Checked>() {
    let two_to = |exponent| T::from_real(Tested::two_to(exponent));
    let reals = |values: &[i32]| values.iter().map(|&x| number(x)).collect::<Vec<T::Real>>();
    let bottom = <T::Real>::BOTTOM;
    check_svd::<T>(
        &matrix([
            [2.0, 0.0, 0.0, 0.0],
            [0.0, 5.0, 3.0, 0.0],
            [0.0, 3.0, 5.0, 0.0],
            [0.0, 0.0, 0.0, -2.0],
        ]),
        &reals(&[8, 2, 2, 2]),
    );
    let mut nearly_zero = matrix([[3.0, 0.0, 0.0], [0.0, 0.0, 4.0], [0.0; 3]]);
    nearly_zero[[1, 1]] = two_to(bottom + 4);
    check_svd(&nearly_zero, &reals(&[4, 3, 0]));
    check_svd::<T>(&Array2::ones((4, 9)), &reals(&[6, 0, 0, 0]));
    check_svd::<T>(&matrix([[3.0, 4.0]]), &reals(&[5]));
    check_eigh::<T>(
        &Array2::from_shape_fn((10, 10), |(i, j)| number((i == 0) != (j == 0))),
        &reals(&[-3, 0, 0, 0, 0, 0, 0, 0, 0, 3]),
    );
    checked_eigh(&array![[number(4), two_to(-70)], [two_to(-70), T::one()]]);
    assert_eq!(
        [checked_eigh::<T>(&Array2::zeros((3, 3))), checked_svd::<T>(&Array2::zeros((5, 3)))],
        [[Zero::zero(); 3]; 2]
    );

    let third = T::Real::one() / number(3);
    let values =
        [third * Tested::two_to(bottom + 3), third, third * Tested::two_to(<T::Real>::TOP)];
    let a = diagonal::<T>(&[values[1], values[2], values[0]]);
    assert!(
        a.eigvalsh().unwrap().iter().eq(&values)
            && a.singular_values().unwrap().iter().rev().eq(&values)
    );
}

fn ranges_by_index<T: Checked>() {
    let rng = &mut Rng::with_seed(6);
    // Separated values take inverse iteration, however near they lie. Clusters and a zero pivot do not.
    let mut paired = |gap: f64| {
        let a = with_eigenvalues::<T>(
            rng,
            &Vec::from_iter((0..40).map(|i| number(f64::from(i / 2) + gap * f64::from(i % 2)))),
        );
        mixing(40).matmul(&a).matmul(&mixing(40))
    };
    let (near, repeated) = (paired(1e-7), paired(0.0));
    let path = Array2::from_shape_fn((33, 33), |(i, j)| number(i.abs_diff(j) == 1));
    let graded = with_eigenvalues::<T>(rng, &spectrum(12, 60));
    for a in
        [hermitian(rng, 1), hermitian(rng, 2), hermitian(rng, 55), near, repeated, path, graded]
    {
        let (n, all) = (a.nrows(), a.eigvalsh().unwrap());
        for range in [0..0, 0..1, n - 1..n, n / 3..n / 2 + 1, n / 3..n, n..n] {
            let part = a.eigh_range(range.clone()).unwrap();
            assert_same_values(&part.values.to_vec(), &all.to_vec()[range], norm(&a));
            check_pairs(&a, &part);
        }
        assert_eq!(a.eigh_range(..=n - 1).unwrap().vectors, a.eigh().unwrap().vectors);
    }
    let message = panic_message(|| Array2::<T>::eye(3).eigh_range(2..4));
    assert_eq!(message, "eigh_range: the range 2..4 does not fit 3 eigenvalues");
}

fn definite_pencils<T: Checked>() {
    let rng = &mut Rng::with_seed(7);
    for (n, bits) in [(0, 0), (1, 0), (2, 3), (7, 3), (70, 3), (20, <T::Real>::BITS / 3)] {
        // With B = X^H X and A = X^H D X, the values are those of D.
        let x = mixing(n)
            .matmul(&with_singular_values::<T>(rng, (n, n), &spectrum(n, bits)))
            .matmul(&mixing(n));
        let expected = Vec::from_iter((0..n).map(|i| number((i / 2) as f64 - 3.0)));
        let (a, b) = (adjoint(&x).matmul(&diagonal(&expected)).matmul(&x), adjoint(&x).matmul(&x));
        let found = lower_only(&a).eigh_generalized(&lower_only(&b)).unwrap();
        assert_eq!(found.values, a.eigvalsh_generalized(&b).unwrap());
        let condition = f64::from(2 * bits).exp2();
        assert_same_values(&found.values.to_vec(), &expected, condition * (n + 3) as f64);

        let part = a.eigh_generalized_range(&b, n / 4..n / 2).unwrap();
        assert_same_values(&part.values.to_vec(), &found.values.to_vec()[n / 4..n / 2], n as f64);
        for Eigh { values, vectors: v } in [found, part] {
            let (bv, values) = (b.matmul(&v), diagonal::<T>(&values.to_vec()));
            assert_near(
                &adjoint(&v).matmul(&bv),
                &Array2::eye(v.ncols()),
                norm(&v).powi(2),
                "B-orthonormality",
            );
            assert_near(
                &a.matmul(&v),
                &bv.matmul(&values),
                (norm(&a) + norm(&b)) * norm(&v),
                "pencil",
            );
        }
    }
    let a = Array2::<T>::eye(2);
    for b in [
        [[1.0, 0.0], [0.0, -1.0]],
        [[2.0, 2.0], [2.0, 2.0]],
        [[3.0, 3.0], [3.0, 3.0]],
        [[1.0, 1.5], [1.5, 1.0]],
        [[1e-30, 1e30], [1e30, 1e-30]],
    ] {
        assert!(matches!(a.eigh_generalized(&matrix(b)), Err(Error::NotPositiveDefinite { .. })));
    }
    let error = a.eigh_generalized(&matrix([[1.0, 0.0], [f64::NAN, 1.0]]));
    assert!(matches!(error, Err(Error::NotFinite { row: 1, column: 0 })));
    assert_eq!(
        checked_eigh::<T>(&Array2::zeros((2, 2))),
        Array2::zeros((2, 2)).eigvalsh_generalized(&a).unwrap().to_vec()
    );
}

for_elements!(
    spectra,
    glued_wilkinson_matrices,
    bands_with_known_values,
    spectra_of_awkward_bands,
    spectra_near_overflow_and_underflow,
    faults_of_other_libraries,
    ranges_by_index,
    definite_pencils
);

/// Past the last size of block in the secular equation. The nodes are `2 cos(k pi / (n + 1))`.
#[test]
fn long_tridiagonal_matrices() {
    let n = 701;
    let (d, e) = (Array1::zeros(n), Array1::from_elem(n - 1, Td::ONE));
    let angle = |k: usize| Td::PI * Td::from(k) / Td::from(n + 1);
    let expected = Vec::from_iter((1..=n).map(|k| 2.0 * angle(k).cos()));
    assert_same_values(&dense::eigvalsh_tridiagonal(&d, &e).unwrap().to_vec(), &expected, 2.0);

    // Legendre's rule integrates x^1000 exactly.
    let e = Array1::from_iter((1..n).map(|k| Dd::from(k) / Dd::from(4 * k * k - 1).sqrt()));
    let rule = dense::eigh_tridiagonal(&Array1::zeros(n), &e).unwrap();
    let mean: Dd =
        rule.values.iter().zip(rule.vectors.row(0)).map(|(x, &v)| x.powi(1000) * v * v).sum();
    assert!((mean * 1001.0 - 1.0).abs() < 1e-27);
}

#[test]
fn tridiagonal_input_is_checked() {
    let (ones, nan) = (Array1::<Dd>::ones(3), array![Dd::ONE, Dd::NAN]);
    assert!(matches!(
        dense::eigh_tridiagonal(&ones, &nan),
        Err(Error::NotFinite { row: 2, column: 1 })
    ));
    assert!(matches!(
        dense::eigvalsh_tridiagonal(&nan, &array![Dd::ONE]),
        Err(Error::NotFinite { row: 1, column: 1 })
    ));
    assert!(panic_message(|| dense::eigh_tridiagonal(&ones, &ones)).contains("[3] and [3]"));
    let empty = Array1::<Dd>::zeros(0);
    assert_eq!(dense::eigh_tridiagonal(&empty, &empty).unwrap().vectors.dim(), (0, 0));
}

#[test]
fn computational_routines_take_any_layout() {
    let a = hermitian::<Complex<Dd>>(&mut Rng::with_seed(8), 40);
    let reduced = |layout| {
        let (mut d, mut e, mut tau) = ([Dd::ZERO; 40], [Dd::ZERO; 39], [Complex::zero(); 40]);
        let (mut lower, mut whole) = (laid_out(&lower_only(&a), layout), laid_out(&a, layout));
        lapack::reduce_pencil(
            &mut lower,
            &laid_out(&lower_only(&(&a + diagonal::<Complex<Dd>>(&[Dd::from(30); 40]))), layout),
        );
        lapack::tridiagonalize(&mut lower, &mut d, &mut e, &mut tau[1..]);
        assert!(d.iter().all(|x| x.is_finite()) && lower[[0, 1]].re.is_nan());
        lapack::bidiagonalize(&mut whole, &mut d, &mut e, &mut tau, &mut [Complex::zero(); 39]);
        concatenate![Axis(0), lower, whole]
    };
    (1..LAYOUTS).for_each(|layout| assert_same_bits(&reduced(0), &reduced(layout), "layouts"));

    // A type of `f32` words is widened for the range that the secular equation needs.
    let (mut d, mut vectors) = ([Qs::ZERO; 30], Array2::zeros((30, 30)));
    lapack::tridiagonal_eigen(&mut d, &[Qs::ONE; 29], Some(&mut vectors));
    check_pairs(
        &Array2::from_shape_fn((30, 30), |(i, j)| number(i.abs_diff(j) == 1)),
        &Eigh { values: d.to_vec().into(), vectors },
    );
}

#[test]
fn spectra_have_the_same_bits_everywhere() {
    let rng = &mut Rng::with_seed(9);
    let (a, b) = (hermitian::<Td>(rng, 70), with_eigenvalues::<Td>(rng, &spectrum(70, 3)));
    let scales = spectrum::<Td>(70, 100);
    let graded = Array2::from_shape_fn((70, 70), |(i, j)| a[[i, j]] * scales[i] * scales[j]);
    let results = |layout| {
        let [a, b, graded] = [&a, &b, &graded].map(|x| laid_out(x, layout));
        let vectors = [a.eigh_generalized(&b).unwrap().vectors, graded.eigh().unwrap().vectors];
        concatenate![Axis(0), vectors[0], vectors[1], a.svd().unwrap().u, graded.svd().unwrap().vt]
    };
    assert_same_bits(&everywhere(|| results(0)), &results(2), "layouts");
}
