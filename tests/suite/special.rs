//! The gamma and error functions, against other methods than the library's.
//!
//! `cargo test --test suite special::within -- --nocapture` prints the worst errors.

use crate::support::functions::{self as exact, PI, int, series};
use crate::support::*;
use multiword::{Dd, Qd, Real, vector};
use ndarray::{Array1, ArrayRef1};
use std::sync::LazyLock;

const BITS: usize = 600;

/// From the incomplete gamma function on (1, 2], cut off where the rest is negligible, and the recurrence.
fn gamma(x: &Exact) -> Exact {
    const CUT: i32 = 400;
    static LN_CUT: LazyLock<Exact> = LazyLock::new(|| exact::ln(&int(CUT)));
    let steps = i32::try_from(x.floor()).unwrap() - 1;
    let s = (x - &int(steps)).cut(BITS);
    let sum = series(BITS, int(1).over(&s), |term, n| (term * &int(CUT)).over(&(&s + &int(n))));
    let value = &sum * &exact::exp(&(&(&s * &LN_CUT) - &int(CUT)));
    let product =
        |from: i32, to: i32| (from..to).fold(int(1), |all, i| (&all * &(x + &int(i))).cut(BITS));
    (&value * &product(-steps, 0)).over(&product(0, -steps))
}

fn ln_gamma(x: &Exact) -> Exact {
    if *x == int(1) || *x == int(2) {
        int(0)
    } else if x.order() < 12 {
        exact::ln(&gamma(x).abs())
    } else {
        // Only for an argument so large that two terms of Stirling's series suffice.
        let main = &(&(x - &Exact::float(0.5)) * &exact::ln(x)) - x;
        &(&main + &exact::ln(&PI.clone().shifted(1)).shifted(-1)) + &int(1).over(&(x * &int(12)))
    }
}

/// By the alternating series of the integral, and far out from `erfc`.
fn erf(x: &Exact) -> Exact {
    if x.abs() > int(6) {
        return &int(1) - &erfc(x);
    }
    let square = (x * x).cut(BITS);
    let sum = series(BITS, x.clone(), |term, n| {
        (&(term * &square) * &int(1 - 2 * n)).over(&int(n * (2 * n + 1)))
    });
    sum.over(&PI.sqrt()).shifted(1)
}

/// Far out, by Laplace's continued fraction.
fn erfc(x: &Exact) -> Exact {
    if *x < int(-6) {
        return &int(2) - &erfc(&-x);
    } else if *x <= int(6) {
        return &int(1) - &erf(x);
    }
    let fraction =
        (1..400).rev().fold(x.clone(), |rest, n| (x + &int(n).shifted(-1).over(&rest)).cut(BITS));
    exact::exp(&-&(x * x)).over(&(&fraction * &PI.sqrt()))
}

struct Case<T> {
    name: &'static str,
    scalar: fn(T) -> T,
    vector: fn(&ArrayRef1<T>, &mut ArrayRef1<T>),
    exact: fn(&Exact) -> Exact,
}

fn cases<T: Tested>() -> [Case<T>; 4] {
    macro_rules! cases {
        ($($name:ident),*) => {
            [$(Case { name: stringify!($name), scalar: T::$name, vector: vector::$name, exact: $name }),*]
        };
    }
    cases!(gamma, ln_gamma, erf, erfc)
}

impl<T: Tested> Case<T> {
    /// Runs the vector function everywhere, and checks that it gives the scalar's bits.
    fn evaluate(&self, x: &Array1<T>) -> Array1<T> {
        let values = everywhere(|| {
            let mut values = Array1::zeros(x.len());
            (self.vector)(x, &mut values);
            values
        });
        assert_same_bits(&values, &x.mapv(self.scalar), self.name);
        values
    }

    fn sample(&self, rng: &mut Rng) -> T {
        let x = if rng.bool() { T::uniform(rng) } else { T::awkward(rng) / number(8) };
        let small = x * T::two_to(-rng.i32(1..T::BITS.min(T::TOP - 10)));
        let reach = if self.name.contains("erf") { 28 } else { 190 };
        match rng.u8(..8) {
            0 => x * T::two_to(-rng.i32(0..T::TOP - 4)),
            1 => number::<T>(rng.i32(1..3)) + small,
            2 => number::<T>(rng.i32(-reach..reach) >> rng.u8(..6)) + small,
            // Halfway between two nodes of a table.
            3 => {
                number::<T>((f64::from(rng.u8(32..64)) + 0.5) / f64::from(1 << rng.u8(2..7)))
                    + small
            }
            4 if self.name == "ln_gamma" => x * number(2000),
            5 if self.name == "ln_gamma" => (x.abs() + T::one()) * T::two_to(rng.i32(90..T::TOP)),
            4..7 => x * number(reach),
            _ => x * number(6),
        }
    }

    fn error(&self, x: T, found: T) -> f64 {
        let expected = (self.exact)(&x.exact());
        if found.is_infinite() && expected.abs() > T::max_value().exact() {
            return if (found < T::zero()) == (expected < int(0)) { 0.0 } else { f64::INFINITY };
        }
        let is_near_negative_zero =
            self.name == "ln_gamma" && x < T::zero() && expected.order() < 1;
        found.error_against(
            &expected,
            &if is_near_negative_zero { int(1) } else { expected.clone() },
        )
    }
}

fn within_32_units<T: Tested>() {
    let trials = std::env::var("TRIALS").map_or(200, |trials| trials.parse().unwrap());
    let rng = &mut Rng::with_seed(1);
    for case in cases::<T>() {
        let is_pole = |x: T| x <= T::zero() && x == x.floor();
        let x = std::iter::repeat_with(|| case.sample(rng)).filter(|&x| !is_pole(x));
        let x = Array1::from_iter(x.take(trials));
        let mut worst = 0f64;
        for (&x, found) in x.iter().zip(case.evaluate(&x)) {
            let error = case.error(x, found);
            assert!(error <= 32.0, "{} of {:?}: {error}", case.name, x.to_words());
            worst = worst.max(error);
        }
        println!("{} {} {worst:.1}", std::any::type_name::<T>(), case.name);
    }
}
for_six!(within_32_units, single = f32, double = f64);

/// A series is at its worst where its interval ends, and each is checked there.
#[test]
fn every_series_of_the_tables_holds_to_its_end() {
    let [gamma, ln_gamma, _, erfc] = cases::<Qd>();
    for step in 0..320 {
        let end = Qd::from((f64::from(32 + step % 32) + 0.5) * 2f64.powi(step / 32 - 6)) - 1e-9;
        let of_gamma = if end < 170.0 { &gamma } else { &ln_gamma };
        assert!(of_gamma.error(end, (of_gamma.scalar)(end)) <= 32.0, "{end}");
        assert!(end > 29.0 || erfc.error(end - 1.0, (end - 1.0).erfc()) <= 32.0, "{end}");
    }
}

#[test]
fn a_pole_is_approached_as_closely_as_the_words_allow() {
    let [gamma, ln_gamma, ..] = cases::<Qd>();
    for (pole, distance) in [(-1, -1000), (-3, -1070), (-150, -700), (-170, -900), (-260, -1070)] {
        let x = Qd::from(pole) + Qd::two_to(distance) * 3.0;
        assert!(
            gamma.error(x, x.gamma()) <= 32.0 && ln_gamma.error(x, x.ln_gamma()) <= 32.0,
            "{pole}"
        );
    }
    // Here the leading word is a whole number, and the others hold the fraction and the parity.
    let far = Qd::from(-1e20) - 0.5;
    assert!(far.gamma().is_sign_negative() && (far - 1.0).gamma().is_sign_positive());
    let expected = &exact::ln(&PI) - &self::ln_gamma(&(&int(1) - &far.exact()));
    assert!(far.ln_gamma().relative_error(&expected) <= 32.0);
}

fn special_values_are_those_of_c<T: Tested>() {
    const INF: f64 = f64::INFINITY;
    const NAN: f64 = f64::NAN;
    let rows = [
        (0.0, [INF, INF, 0.0, 1.0]),
        (-0.0, [-INF, INF, -0.0, 1.0]),
        (-40.0, [NAN, INF, -1.0, 2.0]),
        (-1e30, [NAN, INF, -1.0, 2.0]),
        (INF, [INF, INF, 1.0, 0.0]),
        (-INF, [NAN, INF, -1.0, 2.0]),
        (NAN, [NAN; 4]),
    ];
    let x = Array1::from_iter(rows.iter().map(|row| number::<T>(row.0)));
    for (index, case) in cases::<T>().iter().enumerate() {
        let expected = Array1::from_iter(rows.iter().map(|row| number::<T>(row.1[index])));
        let leading = |x: T| number::<T>(x.to_words()[0]);
        assert_same_bits(&case.evaluate(&x).mapv(leading), &expected, case.name);
    }
    let n = number::<T>;
    assert!(n(1).ln_gamma().is_zero() && n(2).ln_gamma().is_zero());
    assert!([n(200).gamma(), T::max_value().ln_gamma()] == [T::infinity(); 2]);
    let mut factorial = T::one();
    for i in 1..T::BITS / 5 {
        assert_eq!(n(i).gamma(), factorial);
        factorial *= n(i);
    }
}
for_six!(special_values_are_those_of_c, single = f32, double = f64);

#[test]
fn known_values() {
    let half = Dd::from(0.5);
    assert!(half.gamma().relative_error(&PI.sqrt()) <= 32.0);
    assert_eq!(format!("{:.20}", Real::erf(Dd::ONE)), "0.84270079294971486934");
}
