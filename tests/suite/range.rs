//! Products whose sums leave the range although their results do not, and sizes near `usize::MAX`.

use crate::support::sums;
use crate::support::*;
use multiword::blas::{self, Conjugate, Diagonal, Side, Triangle};
use multiword::internals::{Route, route};
use multiword::prelude::*;
use multiword::{Dd, Qd, Qs, Td};
use ndarray::{Array2, ArrayRef2, array};
use num_complex::Complex;

/// Exponents from the bottom of full precision to the top of the range.
struct Exponents {
    least: i32,
    small: i32,
    large: i32,
    most: i32,
}

fn exponents<T: Checked>() -> Exponents {
    let (floor, top) = (T::Real::BOTTOM + T::Real::BITS, T::Real::TOP);
    Exponents { least: floor + 8, small: floor * 3 / 4, large: top * 9 / 16, most: top - 2 }
}

/// Exponents of `alpha` and the two factors. Two of the three have a product out of range.
fn triples<T: Checked>() -> [[i32; 3]; 4] {
    let Exponents { least, small, large, most } = exponents::<T>();
    [
        [most, small, small],
        [least, large, large],
        [least, small, most],
        [most, large, T::Real::BOTTOM + 30],
    ]
}

fn times<T: Checked>(a: &ArrayRef2<T>, exponent: i32) -> Array2<T> {
    a.mapv(|x| x.times_real(Tested::two_to(exponent)))
}

fn scaled<T: Checked>(rng: &mut Rng, shape: (usize, usize), exponent: i32) -> Array2<T> {
    laid_out(&times(&random(rng, shape), exponent), rng.usize(..))
}

/// A complex `alpha` is real half of the time, since those take another way.
fn alpha<T: Checked>(rng: &mut Rng, exponent: i32) -> T {
    let alpha = if rng.bool() { entry(rng) } else { T::from_real(Tested::uniform(rng)) };
    alpha.times_real(Tested::two_to(exponent))
}

fn lower<T: Checked>(a: &ArrayRef2<T>) -> Array2<T> {
    Array2::from_shape_fn(a.dim(), |(i, j)| if j <= i { a[[i, j]] } else { T::zero() })
}

fn alpha_in_general_products<T: Checked>() {
    let rng = &mut Rng::with_seed(1);
    let large = if T::IS_COMPLEX { (17, 20, 9) } else { (57, 60, 58) };
    for (index, [of_alpha, of_a, of_b]) in triples::<T>().into_iter().enumerate() {
        let shapes = [
            (1, 1, 1),
            (3, 2, 2),
            (9, 30, 1),
            (2, 120, 2),
            (6, 9, 7),
            (5, 600, 5),
            (1, 8300, 2),
            large,
        ];
        for (m, k, n) in shapes.into_iter().take(if index < 2 { 8 } else { 5 }) {
            let (a, b) = (scaled::<T>(rng, (m, k), of_a), scaled::<T>(rng, (k, n), of_b));
            let (alpha, beta) = (alpha::<T>(rng, of_alpha), number(rng.u8(..2)));
            let mut c = scaled(rng, (m, n), of_alpha + of_a + of_b);
            let conjugated = a.mapv(T::conjugate);
            let expected = sums::gemm(alpha, &conjugated, &b, beta, &c);
            let mut updated = c.clone();
            let outer = sums::gemm(
                alpha,
                &a.slice(ndarray::s![.., ..1]),
                &b.slice(ndarray::s![..1, ..]),
                T::one(),
                &c,
            );
            blas::ger(alpha, &a.column(0), &b.row(0), &mut updated);
            blas::gemm_conj(Conjugate::Yes, Conjugate::No, alpha, &a, &b, beta, &mut c);
            let errors = [sums::worst(&expected, &c), sums::worst(&outer, &updated)];
            assert!(
                errors.iter().all(|&error| error <= 64.0),
                "{m} x {k} x {n}, triple {index}: {errors:?}"
            );
        }
    }
}

fn alpha_in_structured_products<T: Checked>() {
    let (rng, zero, triangle) = (&mut Rng::with_seed(2), T::zero(), Triangle::Lower);
    for [of_alpha, of_a, of_b] in triples::<T>() {
        for (n, columns) in [(3, 1), (35, 3)] {
            let (a, b) = (scaled::<T>(rng, (n, n), of_a), scaled::<T>(rng, (n, columns), of_b));
            let alpha = alpha::<T>(rng, of_alpha);
            let symmetric = Array2::from_shape_fn((n, n), |(i, j)| a[[i.max(j), i.min(j)]]);
            let (mut c, mut d) = (b.clone(), b.clone());
            blas::symm(Side::Left, triangle, alpha, &a, &b, zero, &mut c);
            assert!(sums::worst(&sums::gemm(alpha, &symmetric, &b, zero, &b), &c) <= 64.0, "symm");
            blas::trmm(Side::Left, triangle, Conjugate::No, Diagonal::NonUnit, alpha, &a, &mut d);
            assert!(sums::worst(&sums::gemm(alpha, &lower(&a), &b, zero, &b), &d) <= 64.0, "trmm");

            let (x, mut c) = (scaled::<T>(rng, (n, columns), of_a), Array2::zeros((n, n)));
            let [first, second] =
                [(&x, &b), (&b, &x)].map(|(x, y)| sums::gemm(alpha, x, &y.t(), zero, &c));
            if columns == 1 {
                blas::syr2(triangle, alpha, &x.column(0), &b.column(0), &mut c);
            } else {
                blas::syr2k(triangle, alpha, &x, &b, zero, &mut c);
            }
            for (at, &found) in c.indexed_iter().filter(|((i, j), _)| j <= i) {
                assert!(
                    first[at].plus(&second[at]).error(found) <= 64.0,
                    "syr2k, {columns} columns"
                );
            }
        }
    }
}

fn alpha_in_triangular_solves<T: Checked>() {
    let (rng, Exponents { least, small, large, most }) = (&mut Rng::with_seed(3), exponents::<T>());
    for [of_alpha, of_a, of_b] in
        [[least, least, small], [most, most - 2, large], [most, large, small]]
    {
        for (n, columns) in [(3, 1), (20, 4)] {
            let a = times(&(times(&random::<T, _>(rng, (n, n)), -3) + Array2::<T>::eye(n)), of_a);
            let (alpha, b) = (alpha::<T>(rng, of_alpha), scaled::<T>(rng, (n, columns), of_b));
            let mut x = b.clone();
            blas::trsm(
                Side::Left,
                Triangle::Lower,
                Conjugate::No,
                Diagonal::NonUnit,
                alpha,
                &a,
                &mut x,
            );
            // The residual of the same system in units of 1, where the oracle forgives nothing.
            let (a, b, x) =
                (times(&lower(&a), -of_a), times(&b, -of_b), times(&x, of_a - of_alpha - of_b));
            let residual =
                sums::gemm(T::one(), &a, &x, -alpha.times_real(Tested::two_to(-of_alpha)), &b);
            let error = sums::worst(&residual, &Array2::<T>::zeros(b.dim()));
            assert!(error <= 64.0, "{of_alpha} {of_a} {of_b}, order {n}: {error}");
        }
    }
}

macro_rules! for_elements {
    ($($name:ident),*) => {$(
        for_six!($name, single = f32, double = f64, complex_dd = super::Complex<super::Dd>, complex_qs = super::Complex<super::Qs>);
    )*};
}
for_elements!(alpha_in_general_products, alpha_in_structured_products, alpha_in_triangular_solves);

#[test]
fn a_large_alpha_keeps_the_digits_of_tiny_products() {
    let (a, mut c) = (array![[Qd::from(1e-150) / 3.0]], array![[Qd::NAN]]);
    blas::gemm(Qd::from(1e300), &a, &a, Qd::ZERO, &mut c);
    assert!(sums::worst(&sums::gemm(Qd::from(1e300), &a, &a, Qd::ZERO, &c), &c) <= 16.0);

    // No scaling of a whole factor would do here.
    let [a, b] = [[1e300, 1e-150, 1e-300], [1e-300, 1e-150, 1e300]]
        .map(|diagonal| Array2::from_diag(&array![diagonal].row(0)).mapv(|x| Td::from(x) / 3.0));
    let mut c = Array2::zeros((3, 3));
    blas::gemm(Td::from(1e300), &a, &b, Td::ZERO, &mut c);
    assert!(sums::worst(&sums::gemm(Td::from(1e300), &a, &b, Td::ZERO, &c), &c) <= 16.0);
}

#[test]
fn sums_that_overflow_on_the_way_have_the_right_sign_and_size() {
    let large = Dd::from(3) * 2f64.powi(1022);
    let row = array![[large, large, large, -large, -large]];
    assert_eq!(row.matmul(&Array2::ones((5, 1))), array![[large]]);
    assert_eq!(blas::sum(&row.row(0)), large);
    assert_eq!(
        blas::dot(&array![1e200, 1e200].mapv(Dd::from), &array![1e200, -1e250].mapv(Dd::from)),
        Dd::NEG_INFINITY
    );
}

#[test]
fn an_overflow_is_the_same_beside_a_nan() {
    let (mut a, mut b) = (Array2::<Qs>::ones((128, 128)), Array2::<Qs>::ones((128, 128)));
    [a[[0, 0]], b[[0, 0]], a[[0, 1]], b[[1, 0]]] = [1e20, 1e20, 1e25, -1e25].map(Qs::from);
    a[[127, 5]] = Qs::NAN;
    assert_eq!(everywhere(|| a.matmul(&b))[[0, 0]], Qs::NEG_INFINITY);
}

/// Tiles follow the number of threads, so no entry may depend on which others share its tile.
fn neighbours_do_not_change_an_entry<T: Checked>() {
    let (rng, n) = (&mut Rng::with_seed(4), 128);
    let Exponents { small, large, most, .. } = exponents::<T>();
    for (of_all, of_outliers, of_alpha) in
        [(0, large, 0), (small, small + 20, 0), (small, 0, most), (0, most, -3)]
    {
        let [mut a, mut b] = [(); 2].map(|()| scaled::<T>(rng, (n, n), of_all));
        for line in [1, 2, 3, 100] {
            for step in 0..if line == 3 { 4 } else { 2 } {
                a[[line, step]] = entry::<T>(rng).times_real(Tested::two_to(of_outliers));
                b[[step, line]] = entry::<T>(rng).times_real(Tested::two_to(of_outliers));
            }
        }
        a[[n - 1, 9]] = number(f64::NAN);
        let alpha = T::from_real(Tested::two_to(of_alpha));
        everywhere(|| {
            let mut c = Array2::zeros((n, n));
            blas::gemm(alpha, &a, &b, T::zero(), &mut c);
            c
        });
    }
}
for_six!(neighbours_do_not_change_an_entry, complex_td = super::Complex<super::Td>);

/// On a 32-bit target the same products of sizes overflow from order 1128 on.
#[test]
fn the_route_of_a_huge_product_is_chosen_without_overflow() {
    let side = 1 << (usize::BITS / 2 - 1);
    for shape in [(side, side, side), (1128, 1128, 1128), (128, usize::MAX >> 8, 128)] {
        assert_eq!(
            [route::<f64>(shape), route::<Qs>(shape), route::<Qd>(shape)],
            [Route::Large; 3]
        );
    }
    // Broadcast views reach such sizes without the memory.
    let (one, long) = (array![[Td::ONE]], usize::MAX >> 1);
    let (wide, mut c) = (Array2::zeros((0, 1)), Array2::zeros((0, long)));
    blas::gemm(Td::ONE, &wide, &one.broadcast((1, long)).unwrap(), Td::ONE, &mut c);
    assert_eq!(
        Array2::<Td>::zeros((0, long)).matmul(&one.broadcast((long, 1)).unwrap()).dim(),
        (0, 1)
    );
}
