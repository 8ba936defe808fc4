//! Tables and series coefficients, computed in integer arithmetic on first use.

use super::series::Series;
use crate::math::constants::Wide;
use crate::math::dyadic::Dyadic;
use dashu_int::IBig;
use std::sync::LazyLock;

/// Binary places of the fixed-point numbers that tables are computed in.
const PLACES: usize = 384;

/// Table steps in a doubling.
pub const EXP_STEPS: f64 = 256.0;
/// Table steps in a radian, and in the tangents from 0 to 1.
pub const ANGLE_STEPS: f64 = 128.0;
/// The index of the angle zero. The table reaches a little past an eighth of a turn each way.
pub const ANGLE_ORIGIN: i32 = 102;

/// `2^(j / 256) - 1`, for `j` from -128 to 128.
pub static POWERS_LESS_ONE: LazyLock<Vec<Wide>> = LazyLock::new(|| {
    let ln_2 = odd_series(1, 3, 1, PLACES) << 1;
    let power = |j| exp_terms(&(&ln_2 * IBig::from(j)) >> 8).skip(1).sum();
    (-128..=128).map(|j| to_wide(power(j))).collect()
});

/// `sin(j / 128)`, from `-ANGLE_ORIGIN` up.
pub static SINES: LazyLock<Vec<Wide>> = LazyLock::new(|| angle_table(1));
/// `cos(j / 128)`, from `-ANGLE_ORIGIN` up.
pub static COSINES: LazyLock<Vec<Wide>> = LazyLock::new(|| angle_table(0));

/// `atan(j / 128)`, for `j` from 0 to 128.
pub static ARCTANGENTS: LazyLock<Vec<Wide>> = LazyLock::new(|| {
    let mut angle = IBig::ZERO;
    let step = |j: i64| {
        let entry = to_wide(angle.clone());
        angle += odd_series(128, 128 * 128 + j * (j + 1), -1, PLACES);
        entry
    };
    (0..=128).map(step).collect()
});

/// Half of pi, to enough places for the remainder of any finite argument.
pub static HALF_PI: LazyLock<Dyadic> = LazyLock::new(|| {
    const PLACES: usize = 2816;
    let integer = odd_series(1, 5, -1, PLACES) * 8 - odd_series(1, 239, -1, PLACES) * 2;
    Dyadic { integer, exponent: -(PLACES as isize) }
});

/// Half a table step, and a margin for the estimate of the index.
const EXP_RADIUS: f64 = 0.00145;
const SQUARED_ANGLE_RADIUS: f64 = 1.0 / 65_000.0;

/// `(e^r - 1) / r`.
pub(super) static EXP: LazyLock<Series> =
    LazyLock::new(|| Series::new(EXP_RADIUS, |i| term(0, factorial(i + 1))));
/// `ln(1 + r) / r`.
pub(super) static LN: LazyLock<Series> =
    LazyLock::new(|| Series::new(EXP_RADIUS, |i| term(i, (i + 1).into())));
/// `sin(r) / r`, in `r^2`.
pub(super) static SIN: LazyLock<Series> =
    LazyLock::new(|| Series::new(SQUARED_ANGLE_RADIUS, |i| term(i, factorial(2 * i + 1))));
/// `cos(r)`, in `r^2`.
pub(super) static COS: LazyLock<Series> =
    LazyLock::new(|| Series::new(SQUARED_ANGLE_RADIUS, |i| term(i, factorial(2 * i))));
/// `atan(r) / r`, in `r^2`.
pub(super) static ATAN: LazyLock<Series> =
    LazyLock::new(|| Series::new(SQUARED_ANGLE_RADIUS, |i| term(i, (2 * i + 1).into())));

fn to_wide(integer: IBig) -> Wide {
    Dyadic { integer, exponent: -(PLACES as isize) }.to_words()
}

fn factorial(n: usize) -> IBig {
    (1..=n).map(IBig::from).product()
}

/// `(-1)^sign_power / denominator`.
fn term(sign_power: usize, denominator: IBig) -> Wide {
    to_wide((IBig::NEG_ONE.pow(sign_power) << PLACES) / denominator)
}

/// `x^n / n!` from `n = 0`, for `|x| < 1`.
fn exp_terms(x: IBig) -> impl Iterator<Item = IBig> {
    (1..80u32).scan(IBig::ONE << PLACES, move |term, n| {
        let next = ((&*term * &x) >> PLACES) / n;
        Some(std::mem::replace(term, next))
    })
}

/// The alternating sum of every second term of the exponential series, from term `first`.
fn angle_table(first: usize) -> Vec<Wide> {
    let entry = |j| {
        let terms = exp_terms(IBig::from(j) << (PLACES - 7)).skip(first).step_by(2);
        to_wide(terms.enumerate().map(|(i, term)| if i % 2 == 0 { term } else { -term }).sum())
    };
    (-ANGLE_ORIGIN..=ANGLE_ORIGIN).map(entry).collect()
}

/// `atanh(p / q)` if `sign` is 1, and `atan(p / q)` if it is -1.
fn odd_series(p: i64, q: i64, sign: i64, places: usize) -> IBig {
    let mut power = (IBig::from(p) << places) / q;
    let (mut sum, mut n) = (IBig::ZERO, 1u32);
    while !power.is_zero() {
        sum += &power / n;
        power = power * (sign * p * p) / (q * q);
        n += 2;
    }
    sum
}
