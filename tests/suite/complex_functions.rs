//! Complex functions: each part against the oracle, and the special values of C99's Annex G.
//!
//! `cargo test --test suite complex_functions::each -- --nocapture` prints the worst errors.

use crate::scalar::SPECIALS;
use crate::support::functions::{self as exact, PI, int};
use crate::support::*;
use multiword::{Dd, Element, Qd, complex, vector};
use ndarray::{Array1, ArrayRef1, Zip};
use num_complex::Complex;
use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI as HALF_TURN};

type Parts = [Exact; 2];

fn parts<T: Tested>(z: Complex<T>) -> Parts {
    [z.re.exact(), z.im.exact()]
}

fn swap([x, y]: Parts) -> Parts {
    [y, x]
}

fn with_sign_of(size: Exact, sign: &Exact) -> Exact {
    if *sign < int(0) { -&size } else { size }
}

fn square([x, y]: &Parts) -> Exact {
    &(x * x) + &(y * y)
}

fn times([a, b]: &Parts, [c, d]: &Parts) -> Parts {
    [&(a * c) - &(b * d), &(a * d) + &(b * c)]
}

fn divide(z: &Parts, w: &Parts) -> Parts {
    times(z, &[w[0].clone(), -&w[1]]).map(|part| part.over(&square(w)))
}

fn sqrt([x, y]: Parts) -> Parts {
    let larger = (&exact::hypot(&x, &y) + &x.abs()).shifted(-1).sqrt();
    let smaller = y.abs().over(&larger).shifted(-1);
    let [real, imaginary] = if x < int(0) { [smaller, larger] } else { [larger, smaller] };
    [real, with_sign_of(imaginary, &y)]
}

fn exp([x, y]: Parts) -> Parts {
    [exact::cos(&y), exact::sin(&y)].map(|part| &part * &exact::exp(&x))
}

fn ln(z: Parts) -> Parts {
    [exact::ln(&square(&z)).shifted(-1), exact::atan2(&z[1], &z[0])]
}

fn sinh([x, y]: Parts) -> Parts {
    [&exact::sinh(&x) * &exact::cos(&y), &exact::cosh(&x) * &exact::sin(&y)]
}

fn cosh([x, y]: Parts) -> Parts {
    [&exact::cosh(&x) * &exact::cos(&y), &exact::sinh(&x) * &exact::sin(&y)]
}

fn tanh(z: Parts) -> Parts {
    let divisor = square(&cosh(z.clone())).shifted(1);
    let [x, y] = z.map(|part| part.shifted(1));
    [exact::sinh(&x).over(&divisor), exact::sin(&y).over(&divisor)]
}

/// By the formulas of Hull, Fairgrieve and Tang: the leg that goes with `x` in the real part's
/// angle, and the imaginary part of `asin`.
fn hull([x, y]: &Parts) -> Parts {
    let (size, one) = (x.abs(), int(1));
    // The distances to -1 and 1, less their horizontal parts.
    let excess = |side: Exact| match y.is_zero() {
        true => int(0),
        false => (y * y).over(&(&exact::hypot(&side, y) + &side.abs())),
    };
    let excess = (&excess(&size + &one) + &excess(&size - &one)).shifted(-1);
    let mean = &excess + if size > one { &size } else { &one };
    let leg = (&(&mean - &size) * &(&mean + &size)).sqrt();
    [leg, with_sign_of(exact::ln(&(&mean + &exact::leg(&mean))), y)]
}

fn asin(z: Parts) -> Parts {
    let [leg, imaginary] = hull(&z);
    [exact::atan2(&z[0], &leg), imaginary]
}

fn acos(z: Parts) -> Parts {
    let [leg, imaginary] = hull(&z);
    [exact::atan2(&leg, &z[0]), -&imaginary]
}

fn acosh(z: Parts) -> Parts {
    let [angle, area] = acos(z.clone());
    [area.abs(), with_sign_of(angle, &z[1])]
}

fn atanh([x, y]: Parts) -> Parts {
    let excess = x.abs().shifted(2).over(&square(&[&x.abs() - &int(1), y.clone()]));
    let angle = exact::atan2(&y.clone().shifted(1), &(&int(1) - &square(&[x.clone(), y])));
    [with_sign_of(exact::ln(&(&excess + &int(1))), &x).shifted(-2), angle.shifted(-1)]
}

/// Which part of an argument is an exponent, and so must stay modest.
#[derive(Clone, Copy, PartialEq)]
enum Exponent {
    Neither,
    Real,
    Imaginary,
}

struct Case<T> {
    name: &'static str,
    scalar: fn(Complex<T>) -> Complex<T>,
    vector: fn(&ArrayRef1<Complex<T>>, &mut ArrayRef1<Complex<T>>),
    exact: fn(Parts) -> Parts,
    exponent: Exponent,
}

fn cases<T: Tested>() -> Vec<Case<T>> {
    macro_rules! cases {
        ($($name:ident, $exponent:ident: $exact:expr;)*) => {
            vec![$(Case {
                name: stringify!($name),
                scalar: complex::$name,
                vector: vector::$name,
                exact: $exact,
                exponent: Exponent::$exponent,
            }),*]
        };
    }
    cases! {
        sqrt, Neither: sqrt;
        exp, Real: exp;
        ln, Neither: ln;
        sin, Imaginary: |z| swap(sinh(swap(z)));
        cos, Imaginary: |[x, y]| cosh([-&y, x]);
        tan, Imaginary: |z| swap(tanh(swap(z)));
        sinh, Real: sinh;
        cosh, Real: cosh;
        tanh, Real: tanh;
        asin, Neither: asin;
        acos, Neither: acos;
        atan, Neither: |z| swap(atanh(swap(z)));
        asinh, Neither: |z| swap(asin(swap(z)));
        acosh, Neither: acosh;
        atanh, Neither: atanh;
    }
}

/// A number that is not zero: ordinary, near 1, near a multiple of π/2, or of any size.
fn part<T: Tested>(rng: &mut Rng) -> T {
    let x = if rng.bool() { T::uniform(rng) } else { T::awkward(rng) / number(8) };
    let reach = [8, T::BITS, T::TOP - 8][rng.usize(..3)];
    match rng.u8(..8) {
        0 => (T::one() + x * T::two_to(-rng.i32(0..reach))).copysign(x),
        1 => T::FRAC_PI_2() * number(rng.i32(1..99)) + x * T::two_to(-rng.i32(0..reach)),
        2 | 3 => x * T::two_to(-rng.i32(0..reach)),
        4 => x * T::two_to(rng.i32(0..reach + 8)),
        _ => x * number(4),
    }
}

fn sample<T: Tested>(rng: &mut Rng, exponent: Exponent) -> Complex<T> {
    let (mut x, y) = (part::<T>(rng), part::<T>(rng));
    if exponent == Exponent::Neither && rng.u8(..6) == 0 {
        let radius = T::one() + T::two_to(-rng.i32(1..2 * T::BITS));
        return Complex::new(y.cos() * radius, y.sin() * radius);
    } else if exponent != Exponent::Neither && x.abs() > number(T::TOP) {
        x = T::uniform(rng) * number(T::TOP);
    }
    if exponent == Exponent::Imaginary { Complex::new(y, x) } else { Complex::new(x, y) }
}

fn trials() -> usize {
    std::env::var("TRIALS").map_or(150, |trials| trials.parse().unwrap())
}

/// The larger error of the two parts, each against its `scale`. A part that overflows must be infinite.
fn error<T: Tested>(found: Complex<T>, expected: &Parts, scale: &Parts) -> f64 {
    let error = |found: T, part: usize| {
        let overflows = expected[part].abs() > T::max_value().exact();
        if found.is_infinite() && overflows && (found < T::zero()) == (expected[part] < int(0)) {
            0.0
        } else {
            found.error_against(&expected[part], &scale[part])
        }
    };
    error(found.re, 0).max(error(found.im, 1))
}

/// Runs a vector function everywhere, and checks that it gives the scalar's bits.
fn evaluate<T: Checked>(
    name: &str,
    [z, w]: [&Array1<T>; 2],
    vector: impl Fn(&ArrayRef1<T>, &ArrayRef1<T>, &mut ArrayRef1<T>) + Sync,
    scalar: impl Fn(T, T) -> T,
) -> Array1<T> {
    let values = everywhere(|| {
        let mut values = Array1::zeros(z.len());
        vector(z, w, &mut values);
        values
    });
    assert_same_bits(&values, &Zip::from(z).and(w).map_collect(|&z, &w| scalar(z, w)), name);
    values
}

impl<T: Tested> Case<T> {
    fn evaluate(&self, z: &Array1<Complex<T>>) -> Array1<Complex<T>> {
        evaluate(self.name, [z, z], |z, _, out| (self.vector)(z, out), |z, _| (self.scalar)(z))
    }
}

/// Holds the errors to 64 units, and prints the worst.
fn judge<T: Tested>(name: &str, errors: impl Iterator<Item = (f64, [Complex<T>; 2])>) {
    let worst = errors.fold(0f64, |worst, (error, arguments)| {
        let words = arguments.map(|z| [z.re.to_words(), z.im.to_words()]);
        assert!(error <= 64.0, "{name} of {words:?}: {error}");
        worst.max(error)
    });
    println!("{} {name} {worst:.1}", std::any::type_name::<T>());
}

fn each_part_is_within_64_units<T: Tested>() {
    let rng = &mut Rng::with_seed(1);
    for case in cases::<T>() {
        let z = Array1::from_shape_simple_fn(trials(), || sample::<T>(rng, case.exponent));
        let errors = z.iter().zip(case.evaluate(&z)).map(|(&z, found)| {
            let expected = (case.exact)(parts(z));
            (error(found, &expected, &expected), [z, found])
        });
        judge(case.name, errors);
    }
}

fn each_part_of_a_quotient_is_within_64_units<T: Tested>() {
    let rng = &mut Rng::with_seed(2);
    let w = Array1::from_shape_simple_fn(4 * trials(), || sample::<T>(rng, Exponent::Neither));
    let z = w.mapv(|w| {
        // Nearly a real or an imaginary multiple of the divisor, so that one part cancels.
        let z = w.times_real(T::uniform(rng));
        let nudge = T::one() + T::two_to(-rng.i32(1..2 * T::BITS));
        match rng.u8(..4) {
            0 => Complex::new(z.re, z.im * nudge),
            1 => Complex::new(-z.im, z.re * nudge),
            _ => sample(rng, Exponent::Neither),
        }
    });
    let quotients = evaluate("div", [&z, &w], vector::div, complex::div);
    let errors = (0..z.len()).map(|i| {
        let expected = divide(&parts(z[i]), &parts(w[i]));
        assert!(w[i].divide(w[i]) == Complex::from(T::one()), "{}", w[i]);
        (error(quotients[i], &expected, &expected), [z[i], w[i]])
    });
    judge("div", errors);
}

fn each_power_is_within_64_units_of_its_modulus<T: Tested>() {
    let rng = &mut Rng::with_seed(3);
    let judge_powers = |name, z: &Array1<_>, w: &Array1<_>, powers: Array1<Complex<T>>| {
        let errors = (0..z.len()).map(|i| {
            let expected = exp(times(&parts(w[i]), &ln(parts(z[i]))));
            let modulus = square(&expected).sqrt();
            (error(powers[i], &expected, &[modulus.clone(), modulus]), [z[i], w[i]])
        });
        judge(name, errors);
    };
    // As large an exponent as leaves the modulus in range. Near the unit circle that is huge.
    let z = Array1::from_shape_simple_fn(trials(), || sample::<T>(rng, Exponent::Neither));
    let w = z.mapv(|z| {
        let reach = number::<T>(f64::from(T::TOP) * [0.003, 0.33][rng.usize(..2)]);
        let scale = |part: T| reach / part.abs().max(T::two_to(-T::BITS));
        let logarithm = complex::ln(z);
        Complex::new(T::uniform(rng) * scale(logarithm.re), T::uniform(rng) * scale(logarithm.im))
    });
    judge_powers("pow", &z, &w, evaluate("pow", [&z, &w], vector::powf, complex::pow));

    for n in [i32::MIN, -1000, -3, -1, 1, 2, 7, 1 << 20, i32::MAX] {
        let z = Array1::from_shape_simple_fn(trials() / 10, || {
            let logarithm = T::uniform(rng) * number(f64::from(T::TOP) * 0.69 / f64::from(n));
            complex::exp(Complex::new(logarithm, part(rng)))
        });
        let powers = evaluate(
            "powi",
            [&z, &z],
            |z, _, out| vector::powi(z, n, out),
            |z, _| complex::powi(z, n),
        );
        for (&z, found) in z.iter().zip(powers) {
            let expected = exp(times(&[int(n), int(0)], &ln(parts(z))));
            let modulus = square(&expected).sqrt();
            assert!(error(found, &expected, &[modulus.clone(), modulus]) <= 64.0, "({z})^{n}");
        }
    }
}

macro_rules! for_every_real {
    ($($name:ident),*) => {$(for_six!($name, single = f32, double = f64);)*};
}

for_every_real!(
    each_part_is_within_64_units,
    each_part_of_a_quotient_is_within_64_units,
    each_power_is_within_64_units_of_its_modulus,
    special_values_are_those_of_annex_g,
    results_that_fit_are_exact
);

const INF: f64 = f64::INFINITY;
const NAN: f64 = f64::NAN;

/// Arguments in the upper half-plane, each with its value. The symmetries give the others.
#[rustfmt::skip]
const ANNEX_G: &[(&str, &[[f64; 4]])] = &[
    ("sqrt", &[
        [0.0, 0.0, 0.0, 0.0], [-0.0, 0.0, 0.0, 0.0], [-4.0, 0.0, 0.0, 2.0], [1.0, INF, INF, INF], [-INF, INF, INF, INF],
        [NAN, INF, INF, INF], [1.0, NAN, NAN, NAN], [-INF, 1.0, 0.0, INF], [INF, 1.0, INF, 0.0], [-INF, NAN, NAN, INF],
        [INF, NAN, INF, NAN], [NAN, 0.0, NAN, NAN],
    ]),
    ("exp", &[
        [0.0, 0.0, 1.0, 0.0], [-0.0, 0.0, 1.0, 0.0], [1.0, INF, NAN, NAN], [1.0, NAN, NAN, NAN], [INF, 0.0, INF, 0.0],
        [710.0, 0.0, INF, 0.0], [-INF, 2.0, -0.0, 0.0], [INF, 4.0, -INF, -INF], [-INF, INF, 0.0, 0.0],
        [INF, INF, INF, NAN], [-INF, NAN, 0.0, 0.0], [INF, NAN, INF, NAN], [NAN, 0.0, NAN, 0.0], [NAN, 1.0, NAN, NAN],
    ]),
    ("ln", &[
        [-0.0, 0.0, -INF, HALF_TURN], [0.0, 0.0, -INF, 0.0], [1.0, 0.0, 0.0, 0.0], [-1.0, 0.0, 0.0, HALF_TURN],
        [1.0, INF, INF, FRAC_PI_2], [1.0, NAN, NAN, NAN], [-INF, 1.0, INF, HALF_TURN], [INF, 1.0, INF, 0.0],
        [-INF, INF, INF, 3.0 * FRAC_PI_4], [INF, INF, INF, FRAC_PI_4], [-INF, NAN, INF, NAN], [NAN, INF, INF, NAN],
    ]),
    ("sinh", &[
        [0.0, 0.0, 0.0, 0.0], [0.0, INF, 0.0, NAN], [0.0, NAN, 0.0, NAN], [1.0, INF, NAN, NAN], [INF, 0.0, INF, 0.0],
        [INF, 2.0, -INF, INF], [INF, INF, INF, NAN], [INF, NAN, INF, NAN], [NAN, 0.0, NAN, 0.0], [NAN, 1.0, NAN, NAN],
    ]),
    ("cosh", &[
        [0.0, 0.0, 1.0, 0.0], [0.0, INF, NAN, 0.0], [0.0, NAN, NAN, 0.0], [1.0, INF, NAN, NAN], [INF, 0.0, INF, 0.0],
        [INF, 4.0, -INF, -INF], [INF, INF, INF, NAN], [INF, NAN, INF, NAN], [NAN, 0.0, NAN, 0.0], [NAN, 1.0, NAN, NAN],
    ]),
    ("tanh", &[
        [0.0, 0.0, 0.0, 0.0], [1.0, INF, NAN, NAN], [1.0, NAN, NAN, NAN], [INF, 1.0, 1.0, 0.0], [INF, 2.0, 1.0, -0.0],
        [400.0, 1.0, 1.0, 0.0], [INF, INF, 1.0, 0.0], [INF, NAN, 1.0, 0.0], [NAN, 0.0, NAN, 0.0], [NAN, 1.0, NAN, NAN],
    ]),
    ("asinh", &[
        [0.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, FRAC_PI_2], [1.0, INF, INF, FRAC_PI_2], [1.0, NAN, NAN, NAN],
        [INF, 1.0, INF, 0.0], [INF, INF, INF, FRAC_PI_4], [INF, NAN, INF, NAN], [NAN, 0.0, NAN, 0.0], [NAN, INF, INF, NAN],
    ]),
    ("acos", &[
        [0.0, 0.0, FRAC_PI_2, -0.0], [1.0, 0.0, 0.0, -0.0], [-0.0, NAN, FRAC_PI_2, NAN], [1.0, INF, FRAC_PI_2, -INF],
        [-INF, 1.0, HALF_TURN, -INF], [INF, 1.0, 0.0, -INF], [-INF, INF, 3.0 * FRAC_PI_4, -INF],
        [INF, INF, FRAC_PI_4, -INF], [INF, NAN, NAN, INF], [NAN, INF, NAN, -INF], [NAN, 1.0, NAN, NAN],
    ]),
    ("acosh", &[
        [-0.0, 0.0, 0.0, FRAC_PI_2], [-1.0, 0.0, 0.0, HALF_TURN], [1.0, INF, INF, FRAC_PI_2], [1.0, NAN, NAN, NAN],
        [-INF, 1.0, INF, HALF_TURN], [INF, 1.0, INF, 0.0], [-INF, INF, INF, 3.0 * FRAC_PI_4], [-INF, NAN, INF, NAN],
        [NAN, INF, INF, NAN],
    ]),
    ("atanh", &[
        [0.0, 0.0, 0.0, 0.0], [0.0, NAN, 0.0, NAN], [1.0, 0.0, INF, 0.0], [1.0, INF, 0.0, FRAC_PI_2], [1.0, NAN, NAN, NAN],
        [INF, 0.0, 0.0, FRAC_PI_2], [INF, INF, 0.0, FRAC_PI_2], [INF, NAN, 0.0, NAN], [NAN, INF, 0.0, FRAC_PI_2],
    ]),
];

/// Whether `found` is `expected`, sign included if that is specified. A multiple of π/4 stands for
/// its exact value.
fn matches<T: Tested>(found: T, expected: f64, has_sign: bool) -> bool {
    let (size, eighths) = (found.abs(), expected.abs() / FRAC_PI_4);
    let is_equal = match eighths.fract() == 0.0 && eighths > 0.0 {
        true => size.relative_error(&(&*PI * &Exact::float(eighths / 4.0))) <= 4.0,
        false => size == number(expected.abs()),
    };
    let is_signed_alike = found.is_sign_negative() == expected.is_sign_negative();
    if expected.is_nan() { found.is_nan() } else { is_equal && (is_signed_alike || !has_sign) }
}

fn special_values_are_those_of_annex_g<T: Tested>() {
    let entry = |x: f64, y: f64| Complex::new(number::<T>(x), number(y));
    let n = SPECIALS.len();
    let grid = Array1::from_shape_fn(n * n, |i| entry(SPECIALS[i / n], SPECIALS[i % n]));
    for case in cases::<T>() {
        case.evaluate(&grid);
        let rows = ANNEX_G.iter().filter(|table| table.0 == case.name).flat_map(|table| table.1);
        for &[x, y, re, im] in rows {
            let is_odd = ["sinh", "tanh", "asinh", "atanh"].contains(&case.name);
            let parity = if is_odd { -1.0 } else { 1.0 };
            let mut images = vec![[x, y, re, im], [x, -y, re, -im]];
            if is_odd || case.name == "cosh" {
                images.push([-x, -y, parity * re, parity * im]);
            }
            let has_angle = y.is_finite() || !["exp", "sinh", "cosh", "tanh"].contains(&case.name);
            let has_signs = has_angle && !x.is_nan() && !y.is_nan();
            for [x, y, re, im] in images {
                let found = (case.scalar)(entry(x, y));
                let is_right = matches(found.re, re, has_signs) && matches(found.im, im, has_signs);
                assert!(is_right, "{} of ({x:?}, {y:?}) is {found:?}", case.name);
            }
        }
    }

    let is_infinite = |z: Complex<T>| z.re.is_infinite() || z.im.is_infinite();
    let (finite, zero) = (entry(3.0, -4.0), entry(0.0, 0.0));
    for infinite in [entry(INF, 0.0), entry(1.0, -INF), entry(INF, INF), entry(NAN, INF)] {
        assert!(is_infinite(infinite.divide(finite)) && is_infinite(infinite.divide(zero)));
        assert!(finite.divide(infinite) == zero && infinite.divide(infinite).re.is_nan());
        assert!(complex::pow(infinite, -finite) == zero && is_infinite(complex::powi(infinite, 3)));
    }
    assert!(is_infinite(finite.divide(zero)) && zero.divide(zero).re.is_nan());
    assert!(complex::pow(zero, finite) == zero && is_infinite(complex::powi(zero, -1)));
    assert!(grid.iter().all(|&z| complex::pow(z, zero) == entry(1.0, 0.0)));
    assert!(grid.iter().all(|&z| complex::powi(z, 0) == entry(1.0, 0.0)));
    for shift in [1, n, n + 1] {
        let shifted = Array1::from_shape_fn(n * n, |i| grid[(i + shift) % (n * n)]);
        evaluate("div", [&grid, &shifted], vector::div, complex::div);
        evaluate("pow", [&grid, &shifted], vector::powf, complex::pow);
    }
}

fn results_that_fit_are_exact<T: Tested>() {
    let z = |x: i32, y: i32| Complex::new(number::<T>(x), number(y));
    for (x, y) in (1..12).flat_map(|x| (-11..12).map(move |y| (x, y))) {
        assert_eq!(complex::sqrt(z(x, y) * z(x, y)), z(x, y));
        assert_eq!(complex::div(z(x, y) * z(7, -3), z(x, y)), z(7, -3));
        assert_eq!(complex::powi(z(x, y), 5), z(x, y).powu(5));
    }
    assert_eq!(complex::powi(z(0, 1), i32::MAX), z(0, -1));
    let (numbers, mut moduli, mut angles) =
        (ndarray::array![z(3, 4), z(-1, 0)], Array1::zeros(2), Array1::zeros(2));
    vector::modulus(&numbers, &mut moduli);
    vector::argument(&numbers, &mut angles);
    assert!(moduli[0] == number(5) && matches(angles[1], HALF_TURN, true));
    assert_same_bits(&moduli, &numbers.mapv(complex::modulus), "modulus");
    assert_same_bits(&angles, &numbers.mapv(complex::argument), "argument");
}

#[test]
fn no_step_overflows_cancels_or_drops_a_part() {
    let z = |x: f64, y: f64| Complex::new(Dd::from(x), Dd::from(y));
    let lopsided = z(2f64.powi(600), 2f64.powi(-500));
    type Check = (fn(Complex<Dd>) -> Complex<Dd>, fn(Parts) -> Parts, Complex<Dd>);
    let checks: [Check; 5] = [
        (complex::exp, exp, z(710.0, 0.75)),
        (complex::ln, ln, z(1.5e308, 1.5e308)),
        (complex::ln, ln, Complex::new(Dd::from(28) / 100.0, Dd::from(96) / 100.0)),
        (complex::tan, |z| swap(tanh(swap(z))), z(FRAC_PI_2, 2f64.powi(-60))),
        (complex::sqrt, sqrt, lopsided),
    ];
    for (function, exact, z) in checks {
        let expected = exact(parts(z));
        assert!(error(function(z), &expected, &expected) <= 64.0, "{z}");
    }
    assert_eq!(complex::tan(z(1.0, 400.0)), z(0.0, 1.0));
    assert_eq!(lopsided.divide(z(1.0, 0.0)), lopsided);

    // The quotient's imaginary part comes from a word 2000 bits below the leading one.
    let gapped = Complex::new(Qd::from(2f64.powi(1000)) + 2f64.powi(-1000), 2f64.powi(1000).into());
    let divisor = Complex::new(Qd::ONE, Qd::ONE);
    assert_eq!(gapped.divide(divisor).im, -(2f64.powi(-1001)));
}
