//! Elementary functions, their tables and the constants.
//!
//! `cargo test elementary::within -- --nocapture` prints the worst errors.

use crate::scalar::{SPECIALS, assert_like_f64};
use crate::support::functions::{self as exact, PI, int};
use crate::support::{Exact, Rng, Tested, assert_same_bits, everywhere, number};
use multiword::internals::tables;
use multiword::{Dd, Element, Qd, vector};
use ndarray::{Array1, ArrayRef1};
use num_complex::Complex;

/// The interesting arguments of a function.
#[derive(Clone, Copy)]
enum Domain {
    /// Up to where the exponential leaves the range.
    Exponent,
    Any,
    Positive,
    AboveMinusOne,
    AboveOne,
    Unit,
    Angle,
}

impl Domain {
    fn sample<T: Tested>(self, rng: &mut Rng) -> T {
        let x = if rng.bool() { T::uniform(rng) } else { T::awkward(rng) / number(8) };
        let (low, high) = (rng.usize(..3), rng.usize(..3));
        let tiny = x * T::two_to(-rng.i32(0..[12, T::BITS, T::TOP - T::BITS][low]));
        let huge = x * T::two_to(rng.i32(0..[6, 60, T::TOP][high]));
        match (self, rng.u8(..3)) {
            (Self::Exponent, 0) => x * number(f64::from(T::TOP) * 0.69),
            (Self::Exponent, 1) => x * number(2),
            (Self::Any | Self::Angle, 0) => huge,
            (Self::Angle, 1) => {
                T::FRAC_PI_2() * number(rng.i32(-9999..9999) >> rng.u8(..14)) + tiny
            }
            (Self::Positive, 0) => T::one() + tiny,
            (Self::Positive | Self::AboveMinusOne, 1) => huge.abs(),
            (Self::Positive, _) => tiny.abs(),
            (Self::AboveOne, 0) => T::one() + huge.abs(),
            (Self::AboveOne, _) => T::one() + tiny.abs(),
            (Self::Unit | Self::AboveMinusOne, 0) => (T::one() - tiny.abs()).copysign(x),
            (Self::Unit | Self::Any, 1) => x,
            _ => tiny,
        }
    }
}

type Vectorised<T> = fn(&ArrayRef1<T>, &ArrayRef1<T>, &mut ArrayRef1<T>);

struct Case<T> {
    name: &'static str,
    scalar: fn(T, T) -> T,
    double: fn(f64, f64) -> f64,
    vector: Vectorised<T>,
    exact: fn(&Exact, &Exact) -> Exact,
    domain: Domain,
}

fn cases<T: Tested>() -> Vec<Case<T>> {
    macro_rules! cases {
        ($($name:ident($x:ident $(, $y:ident)?) on $domain:ident = $exact:expr;)*) => {
            vec![$(Case {
                name: stringify!($name),
                scalar: |$x, _other| { $(let $y = _other;)? $x.$name($($y)?) },
                double: |$x, _other| { $(let $y = _other;)? $x.$name($($y)?) },
                vector: |$x, _other, z| { $(let $y = _other;)? vector::$name($x, $($y,)? z) },
                exact: |$x, _other| { $(let $y = _other;)? $exact },
                domain: Domain::$domain,
            }),*]
        };
    }
    use exact::{atan2, cos, cosh, exp, exp_m1, hypot, leg, ln, sin, sinh};
    fn odd(x: &Exact, function: fn(&Exact) -> Exact) -> Exact {
        if *x < int(0) { -&function(&-x) } else { function(x) }
    }
    cases! {
        exp(x) on Exponent = exp(x);
        exp2(x) on Exponent = exp(&(x * &ln(&int(2))));
        exp_m1(x) on Exponent = exp_m1(x);
        ln(x) on Positive = ln(x);
        log2(x) on Positive = ln(x).over(&ln(&int(2)));
        log10(x) on Positive = ln(x).over(&ln(&int(10)));
        ln_1p(x) on AboveMinusOne = ln(&(x + &int(1)));
        powf(x, y) on Positive = exp(&(&ln(x) * y));
        cbrt(x) on Any = odd(x, |x| exp(&ln(x).over(&int(3))));
        hypot(x, y) on Any = hypot(x, y);
        sin(x) on Angle = sin(x);
        cos(x) on Angle = cos(x);
        tan(x) on Angle = sin(x).over(&cos(x));
        asin(x) on Unit = atan2(x, &leg(x));
        acos(x) on Unit = atan2(&leg(x), x);
        atan(x) on Any = atan2(x, &int(1));
        atan2(y, x) on Any = atan2(y, x);
        sinh(x) on Exponent = sinh(x);
        cosh(x) on Exponent = cosh(x);
        tanh(x) on Exponent = sinh(x).over(&cosh(x));
        asinh(x) on Any = odd(x, |x| ln(&(x + &hypot(x, &int(1)))));
        acosh(x) on AboveOne = ln(&(x + &leg(x)));
        atanh(x) on Unit = (&ln(&(&int(1) + x)) - &ln(&(&int(1) - x))).shifted(-1);
    }
}

/// Runs the vector function everywhere, and checks that it gives the scalar's bits.
fn evaluate<T: Tested>(case: &Case<T>, x: &Array1<T>, y: &Array1<T>) -> Array1<T> {
    let z = everywhere(|| {
        let mut z = Array1::zeros(x.len());
        (case.vector)(x, y, &mut z);
        z
    });
    assert_same_bits(
        &z,
        &ndarray::Zip::from(x).and(y).map_collect(|&x, &y| (case.scalar)(x, y)),
        case.name,
    );
    z
}

fn within_32_units<T: Tested>() {
    let trials = std::env::var("TRIALS").map_or(403, |trials| trials.parse().unwrap());
    let rng = &mut Rng::with_seed(1);
    for case in cases::<T>() {
        let x = Array1::from_shape_simple_fn(trials, || case.domain.sample::<T>(rng));
        let y = x.mapv(|x| match case.name {
            // As large an exponent as leaves the power in range.
            "powf" if x != T::one() => {
                (Domain::Exponent.sample::<T>(rng) / x.ln()).min(T::max_value()).max(T::min_value())
            }
            _ => case.domain.sample(rng),
        });
        let mut worst = 0f64;
        for ((&x, &y), z) in x.iter().zip(&y).zip(evaluate(&case, &x, &y)) {
            let double = (case.double)(x.to_f64().unwrap(), y.to_f64().unwrap());
            if z.is_infinite() && double.abs() > T::max_value().to_f64().unwrap() {
                assert_eq!(z.is_sign_negative(), double < 0.0, "{}", case.name);
                continue;
            }
            let error = z.relative_error(&(case.exact)(&x.exact(), &y.exact()));
            assert!(error <= 32.0, "{} of {:?}: {error}", case.name, [x, y].map(T::to_words));
            worst = worst.max(error);
        }
        println!("{} {} {worst:.1}", std::any::type_name::<T>(), case.name);
    }
}
for_six!(within_32_units);

fn special_values_behave_as_in_f64<T: Tested>() {
    let n = SPECIALS.len();
    let [x, y] = [1, n].map(|period| Array1::from_shape_fn(n * n, |i| SPECIALS[i / period % n]));
    for case in cases::<T>() {
        for ((&x, &y), z) in x.iter().zip(&y).zip(evaluate(&case, &x.mapv(number), &y.mapv(number)))
        {
            assert_like_f64(z, (case.double)(x, y), &format!("{} of {x}, {y}", case.name));
        }
    }
    for x in SPECIALS {
        for n in [i32::MIN, -3, -2, -1, 0, 1, 2, 3, i32::MAX] {
            assert_like_f64(number::<T>(x).powi(n), x.powf(n.into()), &format!("{x}^{n}"));
        }
    }
    let (above, max, large) = (T::of_words(&[1.0, 1e-30]), T::max_value(), number::<T>(1000));
    assert!(
        [
            above.asin(),
            above.acos(),
            above.atanh(),
            (-above).ln_1p(),
            above.recip().acosh(),
            (-max).acosh()
        ]
        .iter()
        .all(|x| x.is_nan())
    );
    let overflowing = [
        large.exp(),
        max.exp_m1(),
        max.exp2(),
        large.sinh(),
        (-large).cosh(),
        above.powf(T::infinity()),
        max.powf(max),
        max.hypot(max),
    ];
    assert!(overflowing.iter().all(|&x| x == T::infinity() && x.is_normalised()));
    assert!(
        (-large).exp().is_zero()
            && (-max).exp_m1() == -T::one()
            && max.tanh() == T::one()
            && max.powf(-max).is_zero()
    );
    assert!(
        [
            max.ln(),
            max.asinh(),
            max.acosh(),
            max.ln_1p(),
            max.cbrt(),
            (max.ln() + number(0.5)).cosh()
        ]
        .iter()
        .all(|x| x.is_finite())
    );
    let least = T::two_to(T::BOTTOM);
    assert!(
        least.log2() == number(T::BOTTOM)
            && number::<T>(T::BOTTOM).exp2() == least
            && least.sin() == least
            && least.exp_m1() == least
    );
}
for_six!(special_values_behave_as_in_f64);

fn results_that_fit_are_exact<T: Tested>() {
    let n = number::<T>;
    for i in 1..200 {
        assert!(
            n(i * i * i).cbrt() == n(i)
                && n(i * i).powf(number(0.5)) == n(i)
                && n(-i).powf(n(3)) == n(-i * i * i),
            "{i}"
        );
        assert!(
            n(3 * i).hypot(n(4 * i)) == n(5 * i)
                && T::two_to(i - 100).log2() == n(i - 100)
                && n(i - 100).exp2() == T::two_to(i - 100)
        );
    }
    assert!((0..14).all(|i| n(10).powi(i).log10() == n(i)));
    let power = T::BITS * 6 / 10;
    assert!(
        n(3).powi(power).exact() == Exact::integer(dashu_int::IBig::from(3).pow(power as usize))
    );
    let far = T::two_to(T::TOP - 3);
    assert_eq!((n(3) * far).hypot(n(4) * far), n(5) * far);
}
for_six!(results_that_fit_are_exact);

fn the_largest_number_does_not_overflow_on_the_way<T: Tested>() {
    let (one, rng) = (T::one(), &mut Rng::with_seed(3));
    for max in [T::max_value(), T::min_value()] {
        assert!(max.hypot(one) == max.abs() && one.hypot(max) == max.abs());
        assert!(max.powf(one) == max && max.powi(1) == max && max / one == max && max * one == max);
        assert!(Complex::new(max, one).divide(one.into()).re == max);
        assert!(
            max.hypot(max * T::two_to(-10)).is_infinite()
                && max.powf(number(1.001)).is_infinite() == (max > one)
        );
    }
    for _ in 0..300 {
        let x = T::max_value()
            - T::uniform(rng).abs() * T::two_to(T::TOP - rng.i32(T::WORD_BITS..T::BITS));
        assert!(
            [x.hypot(one), x.powf(one), x.powi(1)]
                .iter()
                .all(|z| z.relative_error(&x.exact()) <= 32.0),
            "{x}"
        );
    }
}
for_six!(the_largest_number_does_not_overflow_on_the_way);

#[test]
fn an_odd_exponent_stays_odd_in_single_words() {
    let mut power = Array1::zeros(1);
    vector::powi(&Array1::from_elem(1, -1f32), (1 << 24) + 1, &mut power);
    assert_eq!(power[0], -1.0);
}

fn integer_powers<T: Tested>() {
    let rng = &mut Rng::with_seed(2);
    for _ in 0..300 {
        let n = rng.i32(..) >> rng.u8(..31);
        let x = (Domain::Exponent.sample::<T>(rng) / number(n | 1)).exp();
        let z = (-x).powi(n);
        let expected = &exact::exp(&(&exact::ln(&x.exact()) * &int(n)))
            * &int(if n % 2 == 0 { 1 } else { -1 });
        assert!(z.relative_error(&expected) <= 32.0, "{x}^{n}");
        let mut powers = Array1::zeros(3);
        vector::powi(&Array1::from_elem(3, -x), n, &mut powers);
        assert_same_bits(&powers, &Array1::from_elem(3, z), "powi");
    }
}
for_six!(integer_powers);

#[test]
fn digits_survive_near_zeros() {
    let (pi, tiny, huge) = (Qd::from(std::f64::consts::PI), Qd::from(1e-40), Dd::from(1e22));
    let near_one = Dd::from_words([1.0, 2f64.powi(-70)]);
    assert!(pi.sin().relative_error(&exact::sin(&pi.exact())) <= 32.0);
    assert!(Qd::PI.sin().relative_error(&exact::sin(&Qd::PI.exact())) <= 32.0);
    assert!(tiny.exp_m1().relative_error(&exact::exp_m1(&tiny.exact())) <= 32.0);
    assert!(near_one.ln().relative_error(&exact::ln(&near_one.exact())) <= 32.0);
    assert!(format!("{:.30}", huge.sin()).starts_with("-0.8522008497671888017727"));
}

fn constants_are_derived_again<T: Tested>() {
    let (pi, ln_2, ln_10, root) = (&*PI, &exact::ln(&int(2)), &exact::ln(&int(10)), &int(2).sqrt());
    #[rustfmt::skip]
    let ratios = [
        (T::E(), &exact::exp(&int(1)), &int(1)), (T::PI(), pi, &int(1)), (T::TAU(), pi, &Exact::float(0.5)),
        (T::FRAC_PI_2(), pi, &int(2)), (T::FRAC_PI_3(), pi, &int(3)), (T::FRAC_PI_4(), pi, &int(4)),
        (T::FRAC_PI_6(), pi, &int(6)), (T::FRAC_PI_8(), pi, &int(8)), (T::FRAC_1_PI(), &int(1), pi),
        (T::FRAC_2_PI(), &int(2), pi), (T::FRAC_2_SQRT_PI(), &int(2), &pi.sqrt()), (T::SQRT_2(), root, &int(1)),
        (T::FRAC_1_SQRT_2(), &int(1), root), (T::LN_2(), ln_2, &int(1)), (T::LN_10(), ln_10, &int(1)),
        (T::LOG2_E(), &int(1), ln_2), (T::LOG2_10(), ln_10, ln_2), (T::LOG10_E(), &int(1), ln_10),
        (T::LOG10_2(), ln_2, ln_10), (T::one().to_radians(), pi, &int(180)), (T::one().to_degrees(), &int(180), pi),
    ];
    for (constant, numerator, denominator) in ratios {
        assert!(constant.relative_error(&numerator.over(denominator)) <= 0.5, "{constant}");
    }
}
for_six!(constants_are_derived_again);

#[test]
fn tables_are_derived_again() {
    let check = |table: &[[f64; 5]], first: i32, entry: &dyn Fn(Exact) -> Exact| {
        for (j, words) in (first..).zip(table) {
            let expected = entry(int(j).shifted(-7));
            let error = &words.iter().copied().map(Exact::float).sum::<Exact>() - &expected;
            assert!(error.abs() <= expected.abs().shifted(-265), "entry {j}");
        }
    };
    let ln_2 = exact::ln(&int(2));
    check(&tables::POWERS_LESS_ONE, -128, &|x| exact::exp_m1(&(&x * &ln_2).shifted(-1)));
    check(&tables::SINES, -tables::ANGLE_ORIGIN, &|x| exact::sin(&x));
    check(&tables::COSINES, -tables::ANGLE_ORIGIN, &|x| exact::cos(&x));
    check(&tables::ARCTANGENTS, 0, &|x| exact::atan2(&x, &int(1)));
    let half_pi = Exact::integer(tables::HALF_PI.integer.clone()).shifted(tables::HALF_PI.exponent);
    assert!((&half_pi.shifted(1) - &PI).order() < -2790);
}
