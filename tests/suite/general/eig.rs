//! `eig`, `eigvals` and `schur`.

use super::families::{self, by_formula, mixed};
use super::*;
use multiword::dense::Schur;
use multiword::prelude::*;
use multiword::{Dd, Error, Qd, Td};
use ndarray::{Array1, Axis, s};
use num_traits::One;

/// `A X = B X diag(values)` for each column, which has unit length. An infinite value has `B x = 0`.
#[track_caller]
pub fn assert_vectors<C: Checked>(
    a: &Array2<C>,
    b: Option<&Array2<C>>,
    values: &Array1<C>,
    x: &Array2<C>,
    what: &str,
) {
    let (ax, bx) = (a.matmul(x), b.map_or_else(|| x.clone(), |b| b.matmul(x)));
    let (n, norm_a, norm_b) = (x.nrows() as f64, norm(a), b.map_or(0.0, |b| norm(b)));
    for (k, &value) in values.iter().enumerate() {
        let (column, modulus) = (s![.., k..=k], ToPrimitive::to_f64(&value.modulus()).unwrap());
        assert!((norm(&x.slice(column)) - 1.0).abs() < 1e-6, "{what}");
        let (residual, scale) = match modulus.is_finite() {
            true => (
                norm(&(bx.slice(column).mapv(|x| x * value) - ax.slice(column))),
                norm_a + modulus * norm_b,
            ),
            false => (norm(&bx.slice(column)), norm_b),
        };
        assert!(
            residual <= THRESHOLD * n.sqrt() * epsilon::<C>() * scale,
            "{what}, n = {n}: {}",
            residual / scale / epsilon::<C>()
        );
    }
}

#[track_caller]
fn assert_schur<T: Checked>(a: &Array2<T>, Schur { q, t, .. }: &Schur<T>, what: &str) {
    assert_orthonormal(q);
    assert_near(&q.matmul(t).matmul(&adjoint(q)), a, norm(a), what);
    for ((i, j), &below) in t.indexed_iter().filter(|((i, j), x)| i > j && !x.is_zero()) {
        assert!(!T::IS_COMPLEX && i == j + 1 && t[[i, i]] == t[[j, j]], "{what}");
        assert!(
            below.real_part().signum() == -t[[j, i]].real_part().signum()
                && (j == 0 || t[[j, j - 1]].is_zero())
        );
    }
}

#[track_caller]
pub fn assert_decompositions<T: Checked>(a: &Array2<T>, what: &str) {
    assert_schur(a, &a.schur().expect(what), what);
    let eig = a.eig_two_sided().expect(what);
    assert_vectors(&complex(a), None, &eig.values, &eig.vectors, what);
    assert_vectors(
        &complex(&adjoint(a)),
        None,
        &eig.values.mapv(|z| z.conj()),
        &eig.left_vectors,
        what,
    );
    if !T::IS_COMPLEX {
        for k in conjugate_pairs(&eig.values) {
            assert_eq!(eig.vectors.column(k + 1), eig.vectors.column(k).mapv(|z| z.conj()));
        }
    }
}

fn residuals_are_small<T: Checked>() {
    let rng = &mut Rng::with_seed(1);
    for n in [0, 1, 2, 3, 4, 7, 22] {
        families::all::<T>(rng, n).iter().for_each(|(name, a)| assert_decompositions(a, name));
    }
    families::stalling::<T>().iter().for_each(|a| assert_decompositions(a, "stalling"));
}
for_elements!(residuals_are_small);

/// These sizes cross the panels of the reduction and of the vectors, and take early deflation.
#[test]
fn large_matrices_have_small_residuals() {
    let rng = &mut Rng::with_seed(2);
    families::all::<f64>(rng, 131).iter().for_each(|(name, a)| assert_decompositions(a, name));
    families::all::<Dd>(rng, 70).iter().for_each(|(name, a)| assert_decompositions(a, name));
    assert_decompositions(&random::<Complex<Dd>, _>(rng, (100, 100)), "complex");
}

/// From this size a wide type starts from the form in `Dd`, or falls back on its own iteration.
#[test]
fn refined_forms_have_small_residuals() {
    let rng = &mut Rng::with_seed(9);
    families::all::<Qd>(rng, 26).iter().for_each(|(name, a)| assert_decompositions(a, name));
    let mut bordered = random::<Complex<Td>, _>(rng, (30, 30));
    bordered.slice_mut(s![1.., 0]).fill(Zero::zero());
    bordered.slice_mut(s![29, ..29]).fill(Zero::zero());
    assert_decompositions(&bordered, "bordered");
    assert_eq!(bordered.eigvals().unwrap()[29], bordered[[29, 29]]);
    // Two values that `Dd` barely tells apart, or not at all.
    for bits in [20, 40, 60, 100, 150] {
        let values = Vec::from_iter(
            (0..26).map(|k| Qd::from(k.max(1)) + if k == 0 { 0.5f64.powi(bits) } else { 0.0 }),
        );
        let found = mixed(rng, &diagonal::<Qd>(&values)).eigvals().unwrap();
        assert_values(
            &found,
            &Vec::from_iter(values.into_iter().map(Complex::from)),
            |_| 1e-60,
            "close",
        );
    }
}

fn known_values<T: Checked>() {
    let (eps, rng) = (epsilon::<T>(), &mut Rng::with_seed(3));
    let values = |a: Array2<T>| a.eigvals().unwrap();
    for n in [2, 3, 8, 65] {
        let circle = Vec::from_iter((0..n).map(|k| root_of_unity(k, n)));
        assert_values(&values(families::cyclic_shift(n)), &circle, |_| 100.0 * eps, "cyclic shift");
    }
    // Scaling by 2^k makes the chain symmetric, so its condition numbers are under 2^n.
    let line = Vec::from_iter(
        (1..=20).map(|k| Complex::from(root_of_unity::<T::Real>(k, 42).re * number(2))),
    );
    assert_values(&values(families::hatano_nelson(20)), &line, |_| 1e6 * eps, "Hatano-Nelson");

    // Frank's values come in reciprocal pairs, and the small ones have condition numbers near 4e7.
    let frank = values(families::frank(12));
    assert_values(
        &frank,
        &frank.mapv(|z| z.re.recip().into()).to_vec(),
        |z| 1e10 * eps * size(z).powi(2).max(1.0),
        "Frank",
    );

    let two = [Complex::from(number::<T::Real>(2)); 5];
    assert_values(&values(families::jordan(5, 2.0)), &two, |_| 0.0, "a Jordan block");
    assert_values(
        &values(mixed(rng, &families::jordan(5, 2.0))),
        &two,
        |_| (100.0 * eps).powf(0.2),
        "a mixed one",
    );

    // Balancing finds the circle of a Jordan block whose corner is far below its rounding errors.
    let mut corner = families::jordan::<T>(4, 0.0);
    corner[[3, 0]] = number(0.5f64.powi(120));
    let circle = Vec::from_iter((0..4).map(|k| root_of_unity(k, 4).scale(Tested::two_to(-30))));
    assert_values(&values(corner), &circle, |z| 100.0 * eps * size(z), "a corner");
}
for_elements!(known_values);

fn scaling_changes_no_digit<T: Checked>() {
    let a = random::<T, _>(&mut Rng::with_seed(4), (9, 9));
    let (values, top) = (a.eigvals().unwrap(), <T::Real>::TOP);
    assert_eq!(values, a.eig().unwrap().values);
    let similar = times_two_to(&a, |i, j| top / 5 * (i as i32 % 2 - j as i32 % 2));
    assert_values(
        &similar.eigvals().unwrap(),
        &values.to_vec(),
        |_| 1000.0 * epsilon::<T>(),
        "similar",
    );
    for exponent in [top - 4, <T::Real>::BOTTOM + <T::Real>::BITS + 16] {
        let (scaled, back) = (times_two_to(&a, |_, _| exponent), <T::Real>::two_to(-exponent));
        let (eig, mut schur) = (scaled.eig().unwrap(), scaled.schur().unwrap());
        assert_vectors(
            &complex(&a),
            None,
            &eig.values.mapv(|z| z.scale(back)),
            &eig.vectors,
            "scaled",
        );
        schur.t.mapv_inplace(|x| x.times_real(back));
        assert_schur(&a, &schur, "scaled");
    }
    let huge = Array2::from_elem((3, 3), T::from_real(Float::max_value()));
    assert!(
        matches!(huge.eigvals(), Err(Error::Overflow))
            && matches!(huge.schur(), Err(Error::Overflow))
    );
}
for_elements!(scaling_changes_no_digit);

/// Balancing without the diagonal, or without a check, ruins the vectors of these (Watkins).
#[test]
fn balancing_keeps_the_residual() {
    let rng = &mut Rng::with_seed(5);
    for tiny in [1e-20, 1e-40, 1e-100] {
        let a = matrix([
            [1.0, 1.0, 0.0, 0.0],
            [0.0, 2.0, 1.0, 0.0],
            [0.0, 0.0, 3.0, 1.0],
            [tiny, 0.0, 0.0, 4.0],
        ]);
        assert_decompositions::<Dd>(&a, "Watkins");
    }
    for n in (3..13).cycle().take(200) {
        let exponents = Array2::from_shape_simple_fn((n, n), || -rng.i32(0..300));
        assert_decompositions(
            &times_two_to(&random::<Dd, _>(rng, (n, n)), |i, j| exponents[[i, j]]),
            "scattered",
        );
    }
    let mut h = random::<Dd, _>(rng, (50, 50));
    let values = h.eigvals().unwrap();
    multiword::lapack::hessenberg(&mut h, 0..50, &mut [Dd::ZERO; 49]);
    h.indexed_iter_mut().filter(|((i, j), _)| *i > j + 1).for_each(|(_, x)| *x = Dd::ZERO);
    assert_values(&h.eigvals().unwrap(), &values.to_vec(), |_| 1e-28, "Hessenberg");
}

#[test]
fn conditions_tell_the_error() {
    // The vectors of [[a, b], [c, a]] give (|b| + |c|) / 2 √|b c|, for a real pair or a complex one.
    for c in [1.0, -1.0] {
        let conditions =
            matrix::<Dd, 2, 2>([[3.0, 1e4], [c, 3.0]]).eig_two_sided().unwrap().conditions;
        assert!(
            conditions.iter().all(|condition| (condition - 50.005).abs() < 1e-10),
            "{conditions}"
        );
    }
    let normal = orthogonal::<Complex<Dd>>(&mut Rng::with_seed(6), 2).eig_two_sided().unwrap();
    assert!(normal.conditions.iter().all(|condition| (condition - 1.0).abs() < 1e-10));

    let a = mixed(&mut Rng::with_seed(6), &families::grcar::<f64>(50));
    let (narrow, wide) = (a.eig_two_sided().unwrap(), a.mapv(Dd::from).eigvals().unwrap());
    let error = |z: &Complex<f64>| {
        wide.iter().map(|w| size(w - z.convert::<Complex<Dd>>())).fold(1.0, f64::min)
    };
    let ratios = Vec::from_iter(
        narrow.values.iter().zip(&narrow.errors).map(|(z, estimate)| error(z) / estimate),
    );
    assert!(
        ratios.iter().all(|&ratio| ratio < 1.0) && ratios.iter().any(|&ratio| ratio > 1e-4),
        "{ratios:?}"
    );
}

fn reordering_moves_the_chosen_values<T: Checked>() {
    for (name, a) in families::all::<T>(&mut Rng::with_seed(7), 14) {
        let mut schur = a.schur().unwrap();
        let (before, mut index) = (schur.values(), 0);
        let is_chosen = |z: &Value<T>| z.re < before[9].re;
        let count = schur.reorder(|z| is_chosen(&z)).expect(name);
        assert_schur(&a, &schur, name);
        assert_eq!(count, before.iter().filter(|z| is_chosen(z)).count());
        if name == "random" {
            for value in before
                .iter()
                .filter(|z| is_chosen(z))
                .chain(before.iter().filter(|z| !is_chosen(z)))
            {
                assert!(size(schur.values()[index] - value) < 1e3 * epsilon::<T>());
                index += 1;
            }
        }
    }
}
for_elements!(reordering_moves_the_chosen_values);

#[test]
fn bits_depend_on_neither_layout_nor_threads() {
    let a = random::<Dd, _>(&mut Rng::with_seed(8), (150, 150));
    let vectors = everywhere(|| a.eig().unwrap().vectors);
    let small = a.slice(s![..70, ..70]);
    let (values, (mut form, mut q)) =
        (small.eig().unwrap().values, (families::grcar::<Dd>(70), Array2::eye(70)));
    multiword::lapack::schur(&mut form, Some(&mut q)).unwrap();
    for layout in 0..LAYOUTS {
        assert_same_bits(&laid_out(&small, layout).eigvals().unwrap(), &values, "values");
        let (mut h, mut z) =
            (laid_out(&families::grcar::<Dd>(70), layout), laid_out(&Array2::eye(70), layout + 1));
        multiword::lapack::schur(&mut h, Some(&mut z)).unwrap();
        assert_same_bits(&h, &form, "the form");
        assert_same_bits(&z, &q, "the vectors");
    }
    assert!(
        vectors
            .map_axis(Axis(0), |x| multiword::blas::nrm2(&x))
            .iter()
            .all(|&x| (x - Dd::one()).abs() < 1e-30)
    );
}

#[test]
fn bad_input_is_named() {
    let a = by_formula::<Dd>(3, |i, j| if (i, j) == (1, 2) { f64::NAN } else { 1.0 });
    let errors = [
        a.eig().err(),
        a.eigvals().err(),
        a.schur().err(),
        a.expm().err(),
        a.logm().err(),
        a.sqrtm().err(),
        Array2::eye(3).eig_generalized(&a).err(),
    ];
    assert!(
        errors.iter().all(|error| matches!(error, Some(Error::NotFinite { row: 1, column: 2 })))
    );
    assert!(
        panic_message(|| Array2::<Dd>::zeros((2, 3)).eig())
            .contains("eig: shape [2, 3] is not square")
    );
}
