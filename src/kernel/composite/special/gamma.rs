//! The gamma function and its logarithm.
//!
//! `ln Γ` is a Taylor series from 1/2 to 512, Stirling's series above, and reflected below. The
//! zeros at 1 and 2 are nodes of the grid, so it is accurate relative to itself there. It has a
//! guard word, which makes its exponential accurate too.

use super::taylor::{self, Coefficients, Decay, PLACES, TERMS, Table, node, nodes_in};
use crate::arith::exp2i;
use crate::kernel::composite::batch::{Batch, Mask};
use crate::kernel::composite::{CHUNK, Reals, fixed};
use crate::math::Op;
use crate::math::constants::{FRAC_1_PI, LN_2, PI, Wide};
use crate::math::dyadic::Dyadic;
use crate::math::elementary::Function;
use dashu_int::IBig;
use std::sync::LazyLock;

/// Where the table ends. From here on, Γ is out of range on both sides of zero.
const TABLE_END: f64 = 512.0;
/// The least integer whose Γ overflows.
pub const OVERFLOW: f64 = 172.0;

static TABLE: Table<{ nodes_in(10) }> = Table::new(taylor_series);

pub fn gamma(x: Batch) -> Batch {
    let gamma = x.branch(
        &x.test(|x| x >= 0.5),
        |x| direct(x).guarded_exp(),
        |x| {
            // In two halves, since the whole can underflow where the quotient does not.
            let (logarithm, divisor) = reflected(x);
            let half = logarithm.scale(0.5).guarded_exp();
            (half / divisor * half).copysign(divisor)
        },
    );
    let mut is_integer = x.test(|x| (x >= 1.0) & (nearest_integer(x) == x));
    if is_integer.any() {
        is_integer = is_integer & Mask::new((0..x.len()).map(|lane| x.lane(lane)[1] == 0.0));
    }
    gamma.patch(&is_integer, &|lane| FACTORIALS[x.leading(lane) as usize - 1])
}

pub fn ln_gamma(x: Batch) -> Batch {
    x.branch(
        &x.test(|x| x >= 0.5),
        |x| direct(x).with_words(x.words()),
        |x| {
            let (first, divisor) = reflected(x);
            let size = divisor.abs();
            let second = size.function(Function::Ln);
            let difference = first.with_words(x.words()) - second;
            // Near a zero the two logarithms cancel, and need their guard words.
            let sizes = second.leading_words().zip(difference.leading_words());
            let cancels = Mask::new(sizes.map(|(term, sum)| term.abs() > 2.0 * sum.abs().max(1.0)));
            if !cancels.any() {
                return difference;
            }
            let second = size.subset(&cancels).with_words(first.words()).function(Function::Ln);
            difference.replace(&cancels, (first.subset(&cancels) - second).with_words(x.words()))
        },
    )
}

/// With a guard word: `ln Γ(x)` from 1/2 up, and `ln Γ(1 + x)` from -1/2 to there.
fn direct(x: Batch) -> Batch {
    x.branch(&x.test(|x| x < TABLE_END), from_table, stirling)
}

fn from_table(x: Batch) -> Batch {
    let shift = |x: f64| f64::from(u8::from(x < 0.5));
    let h = x + x.singles(x.map_leading(|x| shift(x) - node(x + shift(x))));
    TABLE.sum(x.map_leading(|x| node(x + shift(x))), h, x.words() + 1)
}

/// `(x - 1/2) (ln x - 1) + (ln 2π - 1) / 2 + Σ b_j / x^(2j - 1)`, which overflows only if its sum does.
fn stirling(x: Batch) -> Batch {
    static SERIES: LazyLock<Box<Coefficients>> = LazyLock::new(|| taylor::round(&STIRLING));
    static CONSTANT: LazyLock<Wide> = LazyLock::new(|| {
        let integer = &*LN_TAU - (IBig::ONE << PLACES);
        Dyadic { integer, exponent: -1 - PLACES as isize }.to_words()
    });
    let reciprocal = x.constant(1.0) / x;
    let decay = Decay { first: -20, step: 14 };
    let series =
        taylor::sum(reciprocal * reciprocal, &[&**SERIES; CHUNK][..x.len()], decay, x.words());
    let small_terms = series.mul_add(reciprocal, x.repeat(&CONSTANT));
    let sum = x.plus(-0.5).mul_add(x.function(Function::Ln).plus(-1.0), small_terms);
    sum.with_words(x.words() + 1)
}

/// `Γ(x)` below 1/2, as `e^logarithm / divisor`. The logarithm has a guard word.
///
/// Near zero that is `Γ(1 + x) / x`, and from -1/2 down `(1 / Γ(-x)) / (-x sin(π x) / π)`.
fn reflected(x: Batch) -> (Batch, Batch) {
    let is_far = x.test(|x| x <= -0.5);
    let signs = || x.leading_words().map(|x| if x <= -0.5 { -1.0 } else { 1.0 });
    let logarithm = direct(x.times_signs(signs())).times_signs(signs());
    if !is_far.any() {
        return (logarithm, x);
    }
    let far = x.subset(&is_far);
    let (mut angle, mut logarithm) = (reduce_half_turns(far), logarithm);
    // So near a pole the sine is linear, and is scaled up to keep its digits.
    let is_tiny = angle.test(|angle| angle.abs() < exp2i(-800));
    if is_tiny.any() {
        angle = Batch::select(&is_tiny, angle.ldexp(600), angle);
        let unscaled = logarithm.subset(&is_far);
        let scaled = unscaled + unscaled.repeat(&LN_2).times(600.0);
        logarithm = logarithm.replace(&is_far, Batch::select(&is_tiny, scaled, unscaled));
    }
    let sine = angle.with_value(Op::Mul, &PI).function(Function::Sin);
    (logarithm, x.replace(&is_far, far.with_value(Op::Mul, &FRAC_1_PI.map(|word| -word)) * sine))
}

/// An `r` of at most 3/4 in size for which `sin(π r) = sin(π x)`, exactly.
fn reduce_half_turns(x: Batch) -> Batch {
    let whole = x.map_leading(|x| -nearest_integer(x));
    let parities =
        whole.iter().map(|n| if nearest_integer(0.5 * n) == 0.5 * n { 1.0 } else { -1.0 });
    let rest = (x + x.singles(whole)).times_signs(parities);
    // From here on, the later words can hold integers too.
    let is_large = x.test(|x| x.abs() > exp2i(51));
    if is_large.any() {
        rest.replace(&is_large, reduce_half_turns(rest.subset(&is_large)))
    } else {
        rest
    }
}

/// `x.round_ties_even()`, which without SSE 4.1 would be a call.
pub fn nearest_integer(x: f64) -> f64 {
    let shifter = exp2i(52).copysign(x);
    if x.abs() < exp2i(52) { x + shifter - shifter } else { x }
}

/// The factorials, so that Γ of an integer is exact if it fits.
static FACTORIALS: LazyLock<Vec<Wide>> = LazyLock::new(|| {
    let mut factorial = Dyadic { integer: IBig::ONE, exponent: 0 };
    let next = |n: usize| {
        let words = factorial.to_words();
        factorial.integer *= n;
        words
    };
    (1..=OVERFLOW as usize).map(next).collect()
});

static LN_TAU: LazyLock<IBig> = LazyLock::new(|| {
    fixed::ln(&Dyadic { integer: fixed::pi(PLACES), exponent: 1 - PLACES as isize }, PLACES)
});

/// Stirling's coefficients `b_j = B_2j / (2j (2j - 1))`, from the tangent numbers of Knuth and Buckholtz.
static STIRLING: LazyLock<Vec<IBig>> = LazyLock::new(|| {
    let mut tangent = vec![IBig::ONE; TERMS];
    (1..TERMS).for_each(|k| tangent[k] = &tangent[k - 1] * k);
    for k in 1..TERMS {
        for j in k..TERMS {
            tangent[j] = &tangent[j - 1] * (j - k) + &tangent[j] * (j - k + 2);
        }
    }
    let coefficient = |(k, tangent): (usize, IBig)| {
        let power = IBig::ONE << (2 * k + 2);
        (tangent << PLACES) * IBig::NEG_ONE.pow(k) / ((&power - 1) * power * (2 * k + 1))
    };
    tangent.into_iter().enumerate().map(coefficient).collect()
});

/// The Taylor coefficients of `ln Γ` about `node / 64`: those of Stirling's series at `X = x + n`,
/// far enough out for it to be accurate, less those of `ln(x (x + 1) ⋯ (x + n - 1))`.
fn taylor_series(node: i64) -> Vec<IBig> {
    const FAR: i64 = 64 * 64;
    let one = IBig::ONE << PLACES;
    let factors = (node..FAR).step_by(64);
    let far = node + 64 * factors.clone().count() as i64;
    let ln = |integer: IBig, factors: usize| {
        fixed::ln(&Dyadic { integer, exponent: -6 * factors as isize }, PLACES)
    };
    // The coefficients of `scale / (x + h)^power`, where `x` is in 64ths.
    let reciprocal_power = |scale: &IBig, x: i64, power: usize| {
        let mut next = (scale << (6 * power)) / IBig::from(x).pow(power);
        (1..=TERMS as i64).map(move |k| {
            let following = &next * (-64 * (power as i64 + k - 1)) / (k * x);
            std::mem::replace(&mut next, following)
        })
    };
    // The coefficients of `ln(x + h)` from the first power of `h` on.
    let logarithm = |x: i64| reciprocal_power(&one, x, 1).zip(1..TERMS).map(|(term, k)| term / k);

    // (X + h - 1/2) ln(X + h) - (X + h) + ln(2π) / 2.
    let ln_far: Vec<IBig> = [ln(far.into(), 1)].into_iter().chain(logarithm(far)).collect();
    let mut series: Vec<IBig> = ln_far.iter().map(|term| (term * (far - 32)) >> 6).collect();
    series[1..].iter_mut().zip(&ln_far).for_each(|(sum, term)| *sum += term);
    series[0] += (&*LN_TAU >> 1) - ((&one * far) >> 6);
    series[1] -= &one;
    for (j, b) in STIRLING.iter().enumerate() {
        let terms = reciprocal_power(b, far, 2 * j + 1);
        series.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
    }

    series[0] -= ln(factors.clone().map(IBig::from).product(), factors.clone().count());
    for factor in factors {
        series[1..].iter_mut().zip(logarithm(factor)).for_each(|(sum, term)| *sum -= term);
    }
    if node == 64 || node == 128 {
        series[0] = IBig::ZERO;
    }
    series
}
