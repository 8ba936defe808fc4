//! `dense::roots`.

use super::*;
use multiword::dense::roots;
use multiword::{Dd, Error, Qd};
use ndarray::{Array1, array};

/// The monic polynomial with these roots.
fn expanded<T: Checked>(roots: impl IntoIterator<Item = T>) -> Array1<T> {
    roots.into_iter().fold(array![T::one()], |p, root| {
        let term = |k: usize| p.get(k).copied().unwrap_or_default();
        (0..=p.len()).map(|k| term(k) - root * term(k.wrapping_sub(1))).collect()
    })
}

#[test]
fn wilkinsons_polynomial() {
    let expected = Vec::from_iter((1..=20).map(|k| Qd::from(k).into()));
    assert_values(&roots(&expanded((1..=20).map(Qd::from))).unwrap(), &expected, |_| 1e-47, "Qd");
    let expected = Vec::from_iter((1..=20).map(|k| Dd::from(k).into()));
    assert_values(&roots(&expanded((1..=20).map(Dd::from))).unwrap(), &expected, |_| 1e-15, "Dd");
}

fn small_roots_keep_their_digits<T: Checked>() {
    let (rng, eps) = (&mut Rng::with_seed(1), epsilon::<T>());
    for step in [2, <T::Real>::TOP / 100, <T::Real>::TOP / 20].into_iter().filter(|&step| step > 1)
    {
        let expected = Vec::from_iter(
            (-3..=3).map(|k| (entry::<T>(rng) + number(3)).times_real(Tested::two_to(k * step))),
        );
        let found = roots(&expanded(expected.clone())).unwrap();
        let expected = Vec::from_iter(
            expected.iter().map(|x| Complex::new(x.real_part(), x.imaginary_part())),
        );
        assert_values(&found, &expected, |z| 1000.0 * eps * size(z), "graded roots");
    }
    let circle = Array1::from_shape_fn(41, |k| number::<T>(i32::from(k == 0) - i32::from(k == 40)));
    assert_values(
        &roots(&circle).unwrap(),
        &Vec::from_iter((0..40).map(|k| root_of_unity(k, 40))),
        |_| 100.0 * eps,
        "circle",
    );
}
for_elements!(small_roots_keep_their_digits);

/// Coefficients of wildly different sizes defeat the companion matrix. The residual is taken in a wider type.
#[test]
fn each_root_has_a_small_backward_error() {
    let rng = &mut Rng::with_seed(2);
    for degree in (1..16).cycle().take(300) {
        let p = Array1::from_shape_simple_fn(degree + 1, || {
            (rng.f64() - 0.5) * 2f64.powi(rng.i32(-30..30) * (1 + degree as i32 % 2))
        });
        let found = roots(&p).unwrap();
        conjugate_pairs(&found);
        // The product of the moduli shows a root that was found twice in place of another.
        let logs = found.iter().map(|z| z.norm().log2()).sum::<f64>();
        assert!((logs - (p[degree] / p[0]).abs().log2()).abs() < 1e-6, "{p}");
        for z in found {
            let (z, terms) = (z.convert::<Complex<Dd>>(), p.iter().map(|&x| Dd::from(x)));
            let terms = if size(z) > 1.0 { Vec::from_iter(terms.rev()) } else { terms.collect() };
            let z = if size(z) > 1.0 { Complex::from(Dd::ONE).divide(z) } else { z };
            let (value, bound) =
                terms.iter().fold((Complex::<Dd>::zero(), 0.0), |(value, bound), &x| {
                    (value * z + x, bound * size(z) + f64::from(x.abs()))
                });
            assert!(size(value) <= 20.0 * p.len() as f64 * f64::EPSILON * bound, "{p}");
        }
    }
}

#[test]
fn zeros_and_extremes() {
    let of = |p: &[f64]| roots(&p.iter().map(|&x| Dd::from(x)).collect::<Array1<_>>());
    assert_eq!(
        of(&[0.0, 0.0, 2.0, -6.0, 0.0, 0.0]).unwrap(),
        array![3, 0, 0].mapv(|x| Complex::from(Dd::from(x)))
    );
    assert!(of(&[0.0, 5.0]).unwrap().is_empty());
    assert!(
        matches!(of(&[0.0, 0.0]), Err(Error::ZeroPolynomial))
            && matches!(of(&[]), Err(Error::ZeroPolynomial))
    );
    assert!(matches!(of(&[1.0, f64::NAN]), Err(Error::NotFinite { column: 1, .. })));
    assert!(matches!(of(&[1e-300, 1e300]), Err(Error::Overflow)));
    let (big, small) = (2f64.powi(900), 2f64.powi(-900));
    assert_eq!(of(&[small, 0.0, big]).unwrap()[0].im, big);
    assert_values(
        &of(&[1.0, -big, 1.0]).unwrap(),
        &[big, small].map(|x| Dd::from(x).into()),
        |z| 1e-30 * size(z),
        "extremes",
    );
}
