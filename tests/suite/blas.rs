//! The BLAS, over the grid of the reference tests, against exact arithmetic.

use crate::support::sums::{self, Sum};
use crate::support::*;
use multiword::blas::{self, Conjugate, Diagonal, Side, Triangle};
use multiword::{Dd, Ds, Qd, Td};
use ndarray::{Array1, Array2, ArrayRef2, ArrayViewMut1, Axis, array, s};
use num_complex::Complex;
use num_traits::{Float, One, Zero};

const SIZES: [usize; 7] = [0, 1, 2, 3, 5, 9, 37];
const TRIANGLES: [Triangle; 2] = [Triangle::Lower, Triangle::Upper];

macro_rules! for_elements {
    ($($name:ident),*) => {$(
        for_six!($name, single = f32, double = f64, complex_double = super::Complex<f64>,
            complex_dd = super::Complex<super::Dd>, complex_qd = super::Complex<super::Qd>, complex_ds = super::Complex<super::Ds>);
    )*};
}

fn nan<T: Checked>() -> T {
    T::from_parts(Float::nan(), Float::nan())
}

fn scalars<T: Checked>(rng: &mut Rng) -> [T; 3] {
    [T::zero(), T::one(), entry(rng)]
}

fn holds(triangle: Triangle, (i, j): (usize, usize)) -> bool {
    if triangle == Triangle::Lower { j <= i } else { i <= j }
}

/// One triangle of `a` in some layout, with NaN in the other.
fn stored<T: Checked>(rng: &mut Rng, a: &ArrayRef2<T>, triangle: Triangle) -> Array2<T> {
    laid_out(
        &Array2::from_shape_fn(a.dim(), |at| if holds(triangle, at) { a[at] } else { nan() }),
        rng.usize(..),
    )
}

fn any_layout<T: Checked>(rng: &mut Rng, shape: (usize, usize)) -> Array2<T> {
    laid_out(&random(rng, shape), rng.usize(..))
}

fn mirror<T: Checked>(a: &ArrayRef2<T>, hermitian: bool) -> Array2<T> {
    if hermitian { adjoint(a) } else { a.t().to_owned() }
}

/// Symmetric or Hermitian, and a copy of one triangle whose diagonal has imaginary parts to ignore.
fn mirrored<T: Checked>(
    rng: &mut Rng,
    n: usize,
    triangle: Triangle,
    hermitian: bool,
) -> (Array2<T>, Array2<T>) {
    let a = random::<T, _>(rng, (n, n));
    let full = &a + &mirror(&a, hermitian);
    let mut half = stored(rng, &full, triangle);
    if hermitian {
        half.diag_mut().mapv_inplace(|x| T::from_parts(x.real_part(), Float::nan()));
    }
    (full, half)
}

fn first_column<T>(a: &mut ArrayRef2<T>) -> ArrayViewMut1<'_, T> {
    a.column_mut(0)
}

fn level_1<T: Checked>() {
    let rng = &mut Rng::with_seed(1);
    for n in SIZES.into_iter().chain([16, 33, 1025, 9000]) {
        let (x, y) = (any_layout::<T>(rng, (n, 1)), any_layout::<T>(rng, (n, 1)));
        let (x, y) = (x.column(0), y.column(0));
        let reductions = |x: &Array1<T>, y: &Array1<T>| {
            array![
                blas::dot(x, y),
                blas::dotc(x, y),
                blas::sum(x),
                T::from_real(blas::asum(x)),
                T::from_real(blas::nrm2(x))
            ]
        };
        let found = everywhere(|| {
            reductions(&Array1::from_iter(x.iter().copied()), &Array1::from_iter(y.iter().copied()))
        });
        assert_same_bits(
            &found,
            &array![
                blas::dot(&x, &y),
                blas::dotc(&x, &y),
                blas::sum(&x),
                T::from_real(blas::asum(&x)),
                T::from_real(blas::nrm2(&x))
            ],
            "strides",
        );
        let (exact_x, exact_y, ones) =
            (x.mapv(Sum::of), y.mapv(Sum::of), vec![Sum::of(T::one()); 2 * n]);
        let parts: Vec<T::Real> =
            x.iter().flat_map(|x| [x.real_part(), x.imaginary_part()]).collect();
        let magnitudes: Vec<Sum> = parts.iter().map(|x| Sum::of(x.abs())).collect();
        let expected = [
            sums::dot(&exact_x, &exact_y),
            sums::dot(&x.mapv(|x| Sum::of(x.conjugate())), &exact_y),
            sums::dot(&exact_x, &ones),
            sums::dot(&magnitudes, &ones),
        ];
        assert!(
            expected.iter().zip(&found).all(|(expected, &found)| expected.error(found) <= 64.0),
            "{n}"
        );
        let norm = parts.iter().map(|x| &x.exact() * &x.exact()).sum::<Exact>().sqrt();
        assert!(found[4].real_part().relative_error(&norm) <= 64.0);
        let size = |i: usize| &parts[2 * i].exact().abs() + &parts[2 * i + 1].exact().abs();
        assert_eq!(
            blas::iamax(&x),
            (0..n).reduce(|best, i| if size(i) > size(best) { i } else { best })
        );

        let (rotation, mut u, mut v) =
            (blas::rotg(entry::<T>(rng), entry(rng)), x.to_owned(), y.to_owned());
        blas::swap(&mut u, &mut v);
        assert!(u == y && v == x);
        blas::copy(&x, &mut u);
        blas::copy(&y, &mut v);
        blas::rot(&mut u, &mut v, rotation.c, rotation.s);
        let c = T::from_real(rotation.c);
        let (turn, before, after) = (
            array![[c, rotation.s], [-rotation.s.conjugate(), c]],
            ndarray::stack![Axis(0), x, y],
            ndarray::stack![Axis(0), u, v],
        );
        assert!(sums::product_error(&turn, &before, &after) <= 64.0);
    }
}

fn extreme_vectors<T: Checked>() {
    let rng = &mut Rng::with_seed(2);
    let (top, bottom) = (<T::Real>::TOP, <T::Real>::BOTTOM);
    for exponent in [top - 3, top / 2, 0, bottom / 2, bottom + 60, bottom] {
        let scale = T::from_real(Tested::two_to(exponent));
        let (a, b) = (scale * number(3), scale * number(-4));
        assert_eq!(
            T::from_real(blas::nrm2(&array![a, T::zero(), b])),
            scale * number(5),
            "{exponent}"
        );
        let rotation = blas::rotg(a, b);
        assert!(
            rotation.r == scale * number(5)
                && rotation.c.relative_error(&Exact::integer(3).over(&Exact::integer(5))) <= 16.0
        );
    }
    let (a, b) = (entry::<T>(rng), entry::<T>(rng));
    let blas::Rotation { c, s, r } = blas::rotg(a, b);
    let tolerance = <T::Real>::epsilon() * number(16);
    assert!(
        (a.times_real(c) + s * b - r).modulus() < tolerance
            && (b.times_real(c) - s.conjugate() * a).modulus() < tolerance
    );
    assert_eq!(
        blas::rotg(T::zero(), -T::one()),
        blas::Rotation { c: Zero::zero(), s: -T::one(), r: T::one() }
    );

    let infinity = number::<T>(f64::INFINITY);
    assert_eq!(blas::iamax(&array![T::one(), nan(), number(7), nan()]), Some(1));
    assert_eq!(blas::iamax(&array![T::zero(), -infinity, infinity]), Some(1));
    assert!(
        blas::nrm2(&array![T::one(), -infinity]).is_infinite()
            && blas::nrm2(&array![nan(), infinity, T::one()]).is_nan()
    );
    assert!(
        blas::sum(&array![T::one(), infinity]) == infinity
            && blas::asum(&array![-infinity, infinity]).is_infinite()
    );
    assert!(
        blas::dot(&array![T::zero(), T::one()], &array![infinity, T::one()]).real_part().is_nan()
    );
}

fn general<T: Checked>() {
    let rng = &mut Rng::with_seed(3);
    for (m, n) in SIZES.into_iter().flat_map(|m| SIZES.map(|n| (m, n))) {
        for (alpha, beta) in scalars::<T>(rng)
            .into_iter()
            .flat_map(|alpha| [T::zero(), T::one(), alpha * alpha].map(|beta| (alpha, beta)))
        {
            let (a, x, y) =
                (any_layout::<T>(rng, (m, n)), any_layout(rng, (n, 1)), any_layout(rng, (m, 1)));
            let mut z =
                laid_out(&y.mapv(|y| if beta.is_zero() { nan() } else { y }), rng.usize(..));
            blas::gemv(alpha, &a, &x.column(0), beta, &mut first_column(&mut z));
            assert!(sums::worst(&sums::gemm(alpha, &a, &x, beta, &y), &z) <= 64.0, "gemv");

            let hermitian = rng.bool();
            let mut updated = laid_out(&a, rng.usize(..));
            (if hermitian { blas::gerc } else { blas::ger })(
                alpha,
                &y.column(0),
                &x.column(0),
                &mut updated,
            );
            assert!(
                sums::worst(&sums::gemm(alpha, &y, &mirror(&x, hermitian), T::one(), &a), &updated)
                    <= 64.0,
                "ger"
            );

            let (b, c) = (any_layout(rng, (n, 3)), any_layout(rng, (m, 3)));
            let mut product = c.clone();
            blas::gemm(alpha, &a, &b, beta, &mut product);
            assert!(sums::worst(&sums::gemm(alpha, &a, &b, beta, &c), &product) <= 64.0, "gemm");
        }
    }
}

/// Each size with each number of columns, and one shape that reaches the fast routes.
fn shapes() -> impl Iterator<Item = (usize, usize)> {
    SIZES
        .into_iter()
        .flat_map(|n| [0, 1, 2, 5].map(|columns| (n, columns)))
        .chain([(70, 1), (3, 270)])
}

/// The factors of a product with `a` on `side`.
fn ordered<'a, T>(side: Side, a: &'a Array2<T>, b: &'a Array2<T>) -> [&'a Array2<T>; 2] {
    if side == Side::Left { [a, b] } else { [b, a] }
}

fn symmetric_products_of<T: Checked>(rng: &mut Rng, (n, columns): (usize, usize), repeats: usize) {
    for option in (0..8).cycle().take(repeats) {
        let (triangle, hermitian, side) =
            (TRIANGLES[option & 1], option & 2 > 0, [Side::Left, Side::Right][option >> 2]);
        let (alpha, beta) = (scalars::<T>(rng)[rng.usize(..3)], scalars::<T>(rng)[rng.usize(..3)]);
        let (full, half) = mirrored(rng, n, triangle, hermitian);
        let shape = if side == Side::Left { (n, columns) } else { (columns, n) };
        let (b, mut c) = (any_layout(rng, shape), any_layout(rng, shape));
        let [left, right] = ordered(side, &full, &b);
        let expected = sums::gemm(alpha, left, right, beta, &c);
        if columns == 1 && side == Side::Left {
            (if hermitian { blas::hemv } else { blas::symv })(
                triangle,
                alpha,
                &half,
                &b.column(0),
                beta,
                &mut first_column(&mut c),
            );
        } else {
            (if hermitian { blas::hemm } else { blas::symm })(
                side, triangle, alpha, &half, &b, beta, &mut c,
            );
        }
        assert!(sums::worst(&expected, &c) <= 64.0, "{n} {columns} {option}");
    }
}

fn updates_of<T: Checked>(rng: &mut Rng, (n, k): (usize, usize), repeats: usize) {
    for option in (0..8).cycle().take(repeats) {
        let (triangle, hermitian, two) = (TRIANGLES[option & 1], option & 2 > 0, option & 4 > 0);
        let is_vector = k == 1 && rng.bool();
        let (mut alpha, mut beta) = (
            scalars::<T>(rng)[rng.usize(..3)],
            if is_vector { T::one() } else { scalars::<T>(rng)[rng.usize(..3)] },
        );
        if hermitian {
            (alpha, beta) = (
                if two { alpha } else { T::from_real(alpha.real_part()) },
                T::from_real(beta.real_part()),
            );
        }
        let ((full, mut c), a, b) = (
            mirrored(rng, n, triangle, hermitian),
            any_layout::<T>(rng, (n, k)),
            any_layout::<T>(rng, (n, k)),
        );
        let mut expected =
            sums::gemm(alpha, &a, &mirror(if two { &b } else { &a }, hermitian), beta, &full);
        if two {
            let other = sums::gemm(
                if hermitian { alpha.conjugate() } else { alpha },
                &b,
                &mirror(&a, hermitian),
                T::zero(),
                &full,
            );
            expected.zip_mut_with(&other, |sum, other| *sum = sum.plus(other));
        }
        match (is_vector, hermitian, two) {
            (true, false, false) => blas::syr(triangle, alpha, &a.column(0), &mut c),
            (true, true, false) => blas::her(triangle, alpha.real_part(), &a.column(0), &mut c),
            (true, false, true) => blas::syr2(triangle, alpha, &a.column(0), &b.column(0), &mut c),
            (true, true, true) => blas::her2(triangle, alpha, &a.column(0), &b.column(0), &mut c),
            (false, false, false) => blas::syrk(triangle, alpha, &a, beta, &mut c),
            (false, true, false) => {
                blas::herk(triangle, alpha.real_part(), &a, beta.real_part(), &mut c)
            }
            (false, false, true) => blas::syr2k(triangle, alpha, &a, &b, beta, &mut c),
            (false, true, true) => blas::her2k(triangle, alpha, &a, &b, beta.real_part(), &mut c),
        }
        for (at, &found) in c.indexed_iter() {
            let is_right = if holds(triangle, at) {
                expected[at].error(found) <= 64.0
            } else {
                found.real_part().is_nan()
            };
            assert!(is_right, "{n} {k} {option} at {at:?}");
        }
        assert!(!hermitian || c.diag().iter().all(|x| x.imaginary_part().is_zero()));
    }
}

fn triangular_of<T: Checked>(rng: &mut Rng, (n, columns): (usize, usize), repeats: usize) {
    for option in (0..16).cycle().step_by(5).take(repeats) {
        let (triangle, side) = (TRIANGLES[option & 1], [Side::Left, Side::Right][option >> 1 & 1]);
        let (conjugate, diagonal) = (
            [Conjugate::No, Conjugate::Yes][option >> 2 & 1],
            [Diagonal::NonUnit, Diagonal::Unit][option >> 3],
        );
        let a = random::<T, _>(rng, (n, n)).mapv(|x| x * number(0.25)) + Array2::<T>::eye(n);
        let mut half = stored(rng, &a, triangle);
        let mut full = Array2::from_shape_fn((n, n), |at| {
            if !holds(triangle, at) {
                T::zero()
            } else if conjugate == Conjugate::Yes {
                a[at].conjugate()
            } else {
                a[at]
            }
        });
        if diagonal == Diagonal::Unit {
            half.diag_mut().fill(nan());
            full.diag_mut().fill(T::one());
        }
        let is_vector = columns == 1 && side == Side::Left;
        let alpha = if is_vector { T::one() } else { scalars::<T>(rng)[rng.usize(..3)] };
        let b = any_layout::<T>(rng, if side == Side::Left { (n, columns) } else { (columns, n) });
        let (mut product, mut solution) = (b.clone(), b.clone());
        if is_vector {
            blas::trmv(triangle, conjugate, diagonal, &half, &mut first_column(&mut product));
            blas::trsv(triangle, conjugate, diagonal, &half, &mut first_column(&mut solution));
        } else {
            blas::trmm(side, triangle, conjugate, diagonal, alpha, &half, &mut product);
            blas::trsm(side, triangle, conjugate, diagonal, alpha, &half, &mut solution);
        }
        let [left, right] = ordered(side, &full, &b);
        assert!(
            sums::worst(&sums::gemm(alpha, left, right, T::zero(), &b), &product) <= 64.0,
            "trmm {n} {columns} {option}"
        );
        let [left, right] = ordered(side, &full, &solution);
        let residual = sums::gemm(T::one(), left, right, -alpha, &b);
        assert!(
            sums::worst(&residual, &Array2::<T>::zeros(b.dim())) <= 64.0,
            "trsm {n} {columns} {option}"
        );
    }
}

fn structured<T: Checked>() {
    let rng = &mut Rng::with_seed(4);
    for shape in shapes() {
        symmetric_products_of::<T>(rng, shape, 16);
        updates_of::<T>(rng, shape, 16);
        triangular_of::<T>(rng, shape, 16);
    }
}

for_elements!(level_1, extreme_vectors, general, structured);

fn conjugated_factors<T: Checked>() {
    let rng = &mut Rng::with_seed(7);
    let options = [Conjugate::No, Conjugate::Yes];
    let taken = |a: &Array2<T>, conjugate| {
        if conjugate == Conjugate::Yes { a.mapv(T::conjugate) } else { a.clone() }
    };
    for (m, k, n) in [(0, 2, 2), (1, 1, 1), (30, 7, 1), (2, 9, 30), (3, 600, 1), (18, 20, 19)] {
        for (left, right) in options.into_iter().flat_map(|left| options.map(|right| (left, right)))
        {
            let [a, b, c] = [(m, k), (k, n), (m, n)].map(|shape| any_layout::<T>(rng, shape));
            let (alpha, beta) =
                (scalars::<T>(rng)[rng.usize(1..3)], scalars::<T>(rng)[rng.usize(..3)]);
            let expected = sums::gemm(alpha, &taken(&a, left), &taken(&b, right), beta, &c);
            let mut found = c.clone();
            if n == 1 && right == Conjugate::No {
                blas::gemv_conj(left, alpha, &a, &b.column(0), beta, &mut first_column(&mut found));
            } else {
                blas::gemm_conj(left, right, alpha, &a, &b, beta, &mut found);
            }
            assert!(sums::worst(&expected, &found) <= 64.0, "{m} x {k} x {n}, {left:?} {right:?}");
        }
    }
}
for_types!(conjugated_factors: dd = super::Dd, complex_double = super::Complex<f64>,
    complex_dd = super::Complex<super::Dd>, complex_qd = super::Complex<super::Qd>);

fn structured_on_the_fast_routes<T: Checked>() {
    let rng = &mut Rng::with_seed(5);
    symmetric_products_of::<T>(rng, (70, 66), 2);
    updates_of::<T>(rng, (140, 66), 3);
    triangular_of::<T>(rng, (135, 70), 4);
}
for_types!(structured_on_the_fast_routes: dd = super::Dd, td = super::Td, double = f64, complex_qd = super::Complex<super::Qd>);

#[test]
fn a_triangle_of_a_long_sum() {
    updates_of::<Dd>(&mut Rng::with_seed(6), (5, 9000), 2);
}

#[test]
fn an_infinity_does_not_meet_the_zeros_of_a_triangle() {
    let (a, mut x) = (Array2::<Td>::ones((40, 40)), Array1::<Td>::ones(40));
    x[39] = Td::INFINITY;
    blas::trmv(Triangle::Lower, Conjugate::No, Diagonal::NonUnit, &a, &mut x);
    assert!(x.slice(s![..39]) == Array1::from_iter((1..40).map(Td::from)) && x[39].is_infinite());
}

#[test]
fn an_empty_inner_dimension_still_scales() {
    let mut c = Array2::<Qd>::ones((3, 2));
    blas::gemm(Qd::one(), &Array2::zeros((3, 0)), &Array2::zeros((0, 2)), Qd::from(2), &mut c);
    assert!(c.iter().all(|&x| x == 2.0));
}

#[test]
fn iamax_reads_every_word() {
    assert_eq!(blas::iamax(&array![Qd::ONE, -Qd::ONE - 1e-60, Qd::ONE + 1e-60]), Some(1));
}
