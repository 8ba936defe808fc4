//! The scalars as a stand-in for `f64`: special values, order, rounding and conversions.

use crate::support::{Exact, Rng, Tested, number};
use half::{bf16, f16};
use multiword::{Dd, Ds, MultiWord, Qd, Qs, Td, Ts, Word};
use num_traits::{Float, FromPrimitive, Pow, ToPrimitive};

pub const SPECIALS: [f64; 13] = [
    0.0,
    -0.0,
    1.0,
    -1.0,
    0.5,
    -0.5,
    2.0,
    -2.0,
    3.0,
    -3.0,
    f64::INFINITY,
    f64::NEG_INFINITY,
    f64::NAN,
];

/// Checks that `found` is `expected`, sign of zero included, or near it where `f64` has rounded.
#[track_caller]
pub fn assert_like_f64<T: Tested>(found: T, expected: f64, context: &str) {
    let value = found.to_f64().unwrap();
    let is_like = match expected {
        _ if expected.is_nan() => value.is_nan(),
        _ if expected == 0.0 || expected.is_infinite() => value.to_bits() == expected.to_bits(),
        _ => (value / expected - 1.0).abs() < 1e-13,
    };
    assert!(is_like && found.is_normalised(), "{context}: {:?}, not {expected}", found.to_words());
}

fn special_values_behave_as_in_f64<T: Tested>() {
    fn results<F: Float>(x: F, y: F, c: F) -> [F; 16] {
        [
            x + y,
            x - y,
            x * y,
            x / y,
            x % y,
            x.mul_add(y, c),
            x.sqrt(),
            -x,
            x.abs(),
            x.signum(),
            x.recip(),
            x.floor(),
            x.ceil(),
            x.round(),
            x.trunc(),
            x.fract(),
        ]
    }
    for x in SPECIALS {
        for y in SPECIALS {
            for c in SPECIALS {
                let found = results::<T>(number(x), number(y), number(c));
                for (index, (found, expected)) in
                    found.into_iter().zip(results(x, y, c)).enumerate()
                {
                    assert_like_f64(
                        found,
                        expected,
                        &format!("operation {index} of {x}, {y}, {c}"),
                    );
                }
            }
            assert_eq!(number::<T>(x).partial_cmp(&number(y)), x.partial_cmp(&y));
            if x != y {
                assert_like_f64(number::<T>(x).max(number(y)), x.max(y), "max");
                assert_like_f64(number::<T>(x).min(number(y)), x.min(y), "min");
            }
        }
    }
}
for_six!(special_values_behave_as_in_f64);

#[allow(clippy::eq_op)]
fn the_ends_of_the_range<T: Tested>() {
    let (max, least, two) = (T::max_value(), T::two_to(T::BOTTOM), number::<T>(2));
    assert!(max.is_normalised() && max * two == T::infinity() && -max - max == T::neg_infinity());
    assert!(max * T::one() == max && max / max == T::one() && (max - max).is_zero());
    assert!((max / two * two).relative_error(&max.exact()) <= 4.0);
    assert!(max.mul_add(two, -max).relative_error(&max.exact()) <= 4.0);
    assert!(max.sqrt().relative_error(&max.exact().sqrt()) <= 16.0);
    assert_eq!(T::two_to(T::BOTTOM / 2 * 2).sqrt(), T::two_to(T::BOTTOM / 2));
    assert_eq!((least * number(2000)) / (least * number(2000)), T::one());
    assert!(
        (-least / number(4)).is_zero()
            && (-least / number(4)).is_sign_negative()
            && (-least * least).is_sign_negative()
    );
    assert_eq!(T::epsilon(), T::two_to(1 - T::BITS));

    let rng = &mut Rng::with_seed(1);
    let anywhere = |rng: &mut Rng| {
        let edge = [T::BOTTOM + 4, T::TOP - 4 - T::BITS, -T::BITS / 2][rng.usize(..3)];
        T::awkward(rng) * T::two_to(edge + rng.i32(0..=T::BITS + 1))
    };
    for _ in 0..20_000 {
        let (x, y) = (anywhere(rng), anywhere(rng));
        if !(x.is_finite() && y.is_finite()) || y.is_zero() {
            continue;
        }
        let (p, q) = (x.exact(), y.exact());
        let cases = [
            (x + y, &p + &q),
            (x * y, &p * &q),
            (x / y, p.over(&q)),
            (x.abs().sqrt(), p.abs().sqrt()),
            (x.mul_add(y, x), &(&p * &q) + &p),
        ];
        for (index, (found, expected)) in cases.into_iter().enumerate() {
            let overflows = expected.abs() > max.exact()
                && found.is_infinite()
                && found.is_normalised()
                && found.is_sign_negative() == (expected < Exact::default());
            let (scale, bound) = if index == 4 {
                (&(&p * &q).abs() + &p.abs(), 812.0)
            } else {
                (expected.clone(), if index == 1 { 256.0 } else { 16.0 })
            };
            assert!(
                overflows || found.error_against(&expected, &scale) <= bound,
                "operation {index} of {:?}",
                [x, y].map(T::to_words)
            );
        }
    }
}
for_six!(the_ends_of_the_range);

#[allow(clippy::eq_op)]
fn exact_quotients_and_roots_are_exact<T: Tested>() {
    let rng = &mut Rng::with_seed(2);
    for n in 1..3000 {
        let (x, m, n) = (T::awkward(rng), number::<T>(rng.u16(1..4000)), number::<T>(n));
        assert!(x / x == T::one() && (m * n) / n == m && (n * n).sqrt() == n, "{x} {m} {n}");
    }
    assert!(
        (T::one() / number(3)).relative_error(&Exact::integer(1).over(&Exact::integer(3))) <= 2.0
    );
}
for_six!(exact_quotients_and_roots_are_exact);

fn order_rounding_and_remainders_read_every_word<T: Tested>() {
    let rng = &mut Rng::with_seed(3);
    for _ in 0..10_000 {
        let x = T::awkward(rng) * T::two_to(rng.i32(-2..T::BITS + 4));
        let y = x + x * T::awkward(rng) * T::two_to(-rng.i32(0..T::BITS + 4));
        let (p, q, half) = (x.exact(), y.exact(), Exact::float(0.5));
        assert_eq!(x.partial_cmp(&y), p.partial_cmp(&q));
        assert!(x.floor().is_normalised() && x.floor().exact() == Exact::integer(p.floor()));
        assert!(x.ceil().exact() == -&Exact::integer((-&p).floor()));
        assert!(
            x.round().abs().exact() == Exact::integer((&p.abs() + &half).floor()),
            "{:?}",
            x.to_words()
        );
        assert_eq!(x.abs().to_u128(), p.abs().floor().try_into().ok());
        let divisor = T::awkward(rng).abs();
        let whole = Exact::integer(p.abs().over(&divisor.exact()).floor());
        assert!(
            (x.abs() % divisor).relative_error(&(&p.abs() - &(&whole * &divisor.exact()))) <= 1.0
        );
    }
    let hair = -(2f64.powi(-80));
    assert!(T::of_words(&[1.0, hair]) < T::one());
    assert_eq!(T::of_words(&[5.0, hair]).floor(), number(4));
    assert_eq!(T::of_words(&[2.5, hair]).round(), number(2));
}
for_six!(order_rounding_and_remainders_read_every_word);

/// Checks that no float of the word type is nearer to `exact`, and that a tie went to the even one.
fn is_nearest<F: Copy + Into<f64>>(
    found: F,
    neighbours: [F; 2],
    is_even: bool,
    exact: &Exact,
) -> bool {
    let distance = |x: F| (&Exact::float(x.into()) - exact).abs();
    neighbours.into_iter().all(|other| {
        distance(found) < distance(other) || (is_even && distance(found) == distance(other))
    })
}

fn narrowing_rounds_once<W: Word, const K: usize>()
where
    MultiWord<W, K>: Tested,
{
    let rng = &mut Rng::with_seed(4);
    for _ in 0..20_000 {
        // Ties of each narrower format, with something far below to break them.
        let tie = 1.0 + f64::from(rng.u8(..4) * 2 + 1) * 2f64.powi(-[8, 11, 24][rng.usize(..3)]);
        let near_tie = number::<MultiWord<W, K>>(tie)
            + MultiWord::<W, K>::awkward(rng) * MultiWord::<W, K>::two_to(-rng.i32(30..90));
        let x = if rng.bool() { near_tie } else { Tested::awkward(rng) };
        let exact = x.exact();
        let (double, single, short, brain): (f64, f32, f16, bf16) =
            (x.into(), x.into(), x.into(), x.into());
        assert!(
            is_nearest(
                double,
                [double.next_up(), double.next_down()],
                double.to_bits() % 2 == 0,
                &exact
            ),
            "{x}"
        );
        assert!(
            is_nearest(
                single,
                [single.next_up(), single.next_down()],
                single.to_bits() % 2 == 0,
                &exact
            ),
            "{x}"
        );
        let around = |bits: u16| [bits + 1, bits - 1];
        assert!(
            is_nearest(
                short,
                around(short.to_bits()).map(f16::from_bits),
                short.to_bits() % 2 == 0,
                &exact
            ),
            "{x}"
        );
        assert!(
            is_nearest(
                brain,
                around(brain.to_bits()).map(bf16::from_bits),
                brain.to_bits() % 2 == 0,
                &exact
            ),
            "{x}"
        );
        let errors = [
            x.cast::<f64, 2>().relative_error(&exact),
            x.cast::<f64, 3>().relative_error(&exact),
            x.cast::<f32, 2>().relative_error(&exact),
            x.cast::<f32, 3>().relative_error(&exact),
            x.cast::<f32, 4>().relative_error(&exact),
        ];
        assert!(
            errors.iter().all(|&error| error <= 1.0) && x.cast::<f64, 4>().exact() == exact,
            "{errors:?} for {x}"
        );
    }
}

fn words_as_operands<W: Word, const K: usize>()
where
    MultiWord<W, K>: Tested
        + std::ops::Add<W, Output = MultiWord<W, K>>
        + std::ops::Mul<W, Output = MultiWord<W, K>>,
{
    let rng = &mut Rng::with_seed(5);
    for _ in 0..20_000 {
        let x = <MultiWord<W, K>>::awkward(rng);
        let word =
            if rng.bool() { -x.words()[0] } else { <MultiWord<W, K>>::awkward(rng).words()[0] };
        let (p, q) = (x.exact(), Exact::float(word.widen()));
        let errors = [(x + word).relative_error(&(&p + &q)), (x * word).relative_error(&(&p * &q))];
        assert!(
            errors.iter().all(|&error| error <= 16.0),
            "{errors:?} for {:?} and {word}",
            x.words()
        );
        assert_eq!(PartialOrd::<W>::partial_cmp(&x, &word), p.partial_cmp(&q));
    }
}

for_words!(narrowing_rounds_once, words_as_operands);

#[test]
fn equal_values_with_different_words() {
    let u = 2f64.powi(-53);
    let (x, y) = (Td::from_words([1.0, u, u * u]), Td::from_words([1.0 + 2.0 * u, u * u - u, 0.0]));
    assert_ne!(x.words(), y.words());
    assert!(x == y && x.total_cmp(&y).is_eq());
    assert_eq!([x.to_f64(), y.to_f64()], [Some(1.0 + 2.0 * u); 2]);
    assert_eq!(x.to_string(), y.to_string());
    let deep = Td::from_words([1.0, 2f64.powi(-60), 2f64.powi(-120)])
        - Td::from_words([1.0, 2f64.powi(-60), 0.0]);
    assert_eq!(deep.words(), [2f64.powi(-120), 0.0, 0.0]);
}

#[test]
fn total_order() {
    let sorted = [
        -Qd::NAN,
        Qd::NEG_INFINITY,
        -Qd::ONE,
        -Qd::ZERO,
        Qd::ZERO,
        Qd::ONE,
        Qd::ONE + 1e-70,
        Qd::INFINITY,
        Qd::NAN,
    ];
    for (i, x) in sorted.iter().enumerate() {
        assert!(sorted.iter().enumerate().all(|(j, y)| x.total_cmp(y) == i.cmp(&j)));
    }
}

#[test]
fn integers_keep_their_bits() {
    assert_eq!(Dd::from(i64::MAX).to_i64(), Some(i64::MAX));
    assert_eq!(Ts::from(u64::MAX).to_u64(), Some(u64::MAX));
    assert_eq!(Td::from(i128::MIN + 1).to_i128(), Some(i128::MIN + 1));
    assert_eq!(Td::from_u128(u128::MAX - 12345).unwrap().to_u128(), Some(u128::MAX - 12345));
    assert_eq!(
        <Dd as num_traits::NumCast>::from(u64::MAX - 1).unwrap().to_u64(),
        Some(u64::MAX - 1)
    );
    assert_eq!(Ds::from(i32::MAX).to_i32(), Some(i32::MAX));
    assert_eq!((Dd::from(i64::MAX) + 1.0).to_i64(), None);
    assert_eq!(
        [Qs::NAN.to_u8(), Qs::from(-1).to_u8(), Qs::from(-0.5).to_u8()],
        [None, None, Some(0)]
    );
    assert_eq!(Qs::from(0.1).to_f64(), Some(0.1));
    assert_eq!([Ds::from(1e300), Ds::from(1e-300)], [Ds::INFINITY, Ds::ZERO]);
}

#[test]
#[allow(clippy::op_ref)]
fn operands_of_every_kind() {
    let (x, y) = (Qd::PI, Dd::E);
    assert!(
        x * y == x * Qd::from(y) && y * x == x * y && y / x == Qd::from(y) / x && x - y == -(y - x)
    );
    assert!(
        2.0 * x == Qd::TAU
            && x / 2.0 == Qd::FRAC_PI_2
            && 1.0 - &x == -(&x - &1.0)
            && 1.0 / x == x.recip()
    );
    assert!(3.0 < x && x < 4.0 && 7.0 % Dd::from(4) == 3.0 && Ts::ONE * 2f32 == 2f32);
    let mut z = x;
    z += 1.0;
    z *= &y;
    z -= Td::ONE;
    z /= x;
    assert_eq!(z, ((x + 1.0) * y - Td::ONE) / x);
    assert!([x, x].iter().sum::<Qd>() == Qd::TAU && [x, x].into_iter().product::<Qd>() == x.pow(2));
    assert_eq!(
        [Dd::from(-7).rem_euclid(Dd::from(4)), Dd::from(-7).div_euclid(Dd::from(4))],
        [1.0, -2.0]
    );
    assert_eq!([0.5, 1.5, 2.5, -2.5].map(|x| Dd::from(x).round_ties_even()), [0.0, 2.0, 2.0, -2.0]);
    let array = ndarray::array![x, x];
    approx::assert_relative_eq!(&array * x / x, x * &array / x);
    approx::assert_relative_ne!(&array + Qd::from(1e-60), array);
    approx::assert_ulps_eq!(Qd::FRAC_PI_3 * 3.0, x);
}

fn num_cast_keeps_every_word<T: Tested>() {
    let x = T::uniform(&mut Rng::with_seed(9));
    let wide: Qd = num_traits::cast(x).unwrap();
    assert!(wide.exact() == x.exact() && T::from(x) == Some(x) && T::from(wide) == Some(x));
    assert_eq!(T::from(Qd::PI), Some(T::PI()));
}
for_six!(num_cast_keeps_every_word);
