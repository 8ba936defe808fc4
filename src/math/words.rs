//! Steps on whole numbers that need a mask: normalising, selecting, scaling.

use crate::arith::{Arith, Ieee, Plain, Select, exp2i};
use crate::network::levels::sweep;
use crate::network::{resize, scale};

/// Normalises any finite words without changing their sum. Normalised lanes keep their bits.
#[inline(always)]
pub fn settle<A: Select, const K: usize>(a: A, x: [A::V; K]) -> [A::V; K] {
    if const { K == 1 } {
        return x;
    }
    a.repeat(
        x,
        #[inline(always)]
        |x| overlaps(a, x),
        #[inline(always)]
        |x| choose(a, overlaps(a, x), sweep(a, x), x),
    )
}

/// False for a NaN, so that [`settle`] ends.
#[inline(always)]
fn overlaps<A: Select, const K: usize>(a: A, x: [A::V; K]) -> A::Mask {
    let mut change = a.number(-0.0);
    for word in 1..K {
        change = a.add(change, a.abs(a.sub(a.add(x[word - 1], x[word]), x[word - 1])));
    }
    a.less(a.number(0.0), change)
}

/// Normalises the levels of a sum.
#[inline(always)]
pub fn normalise<A: Select, const K: usize>(a: A, levels: [A::V; K]) -> [A::V; K] {
    if const { K == 2 } { sweep(a, levels) } else { settle(a, sweep(a, levels)) }
}

/// `yes` where the mask is set, and `no` elsewhere.
#[inline(always)]
pub fn choose<A: Select, const K: usize>(
    a: A,
    mask: A::Mask,
    yes: [A::V; K],
    mut no: [A::V; K],
) -> [A::V; K] {
    for word in 0..K {
        no[word] = a.select(mask, yes[word], no[word]);
    }
    no
}

/// A word as a number.
#[inline(always)]
pub fn single<A: Arith, const K: usize>(a: A, word: A::V) -> [A::V; K] {
    resize(a, [word])
}

/// `|x|`.
#[inline(always)]
pub fn magnitude<A: Select, const K: usize>(a: A, x: [A::V; K]) -> [A::V; K] {
    scale(a, x, sign(a, x[0]))
}

/// -1 below zero, and 1 elsewhere.
#[inline(always)]
pub fn sign<A: Select>(a: A, x: A::V) -> A::V {
    a.select(a.less(x, a.number(0.0)), a.number(-1.0), a.number(1.0))
}

/// Two factors whose product is `2^exponent`, for an integer cut off at twice the normal range.
#[inline(always)]
pub fn power_factors<A: Select>(a: A, exponent: A::V) -> [A::V; 2] {
    let limit = a.number(f64::from(-2 * A::Word::MIN_EXPONENT));
    let exponent = a.min(a.max(exponent, a.neg(limit)), limit);
    let half = a.round(a.mul(exponent, a.number(0.5)));
    [a.power_of_two(half), a.power_of_two(a.sub(exponent, half))]
}

/// `x * 2^exponent`. Words that turn subnormal round, and may then overlap.
#[inline(always)]
pub fn shift<A: Select, const K: usize>(a: A, x: [A::V; K], exponent: A::V) -> [A::V; K] {
    let [first, second] = power_factors(a, exponent);
    scale(a, scale(a, x, first), second)
}

/// [`shift`], normalised, with overflow to a plain infinity.
#[inline(always)]
pub fn shift_result<A: Select, const K: usize>(a: A, x: [A::V; K], exponent: A::V) -> [A::V; K] {
    let shifted = shift(a, x, exponent);
    let ordinary = a.and(a.is_finite(shifted[0]), a.not(a.is_zero(shifted[0])));
    settle(a, choose(a, ordinary, shifted, single(a, shifted[0])))
}

/// One number times any power of two, as C's `ldexp`.
#[inline]
pub fn ldexp<W: Ieee, const K: usize>(x: [W; K], exponent: i32) -> [W; K] {
    #[inline(never)]
    fn with_care<W: Ieee, const K: usize>(x: [W; K], exponent: i32) -> [W; K] {
        let (a, first) = (Plain::default(), exponent / 3);
        shift_result(a, shift(a, x, a.number(first.into())), a.number((exponent - first).into()))
    }
    let factor = W::narrow(exp2i(exponent.clamp(W::MIN_EXPONENT, W::MAX_EXPONENT)));
    let z = x.map(|word| word * factor);
    let is_exact = |word: usize| (z[word].abs() >= W::min_positive_value()) | x[word].is_zero();
    if (0..K).fold(exponent.abs() < W::MAX_EXPONENT, |all, word| all & is_exact(word))
        & z[0].is_finite()
    {
        z
    } else {
        with_care(x, exponent)
    }
}

/// The exponent of a finite word other than zero, subnormals included.
#[inline(always)]
pub fn true_exponent<A: Select>(a: A, x: A::V) -> A::V {
    let bits = A::Word::PRECISION;
    let subnormal = a.less(a.abs(x), a.number(exp2i(A::Word::MIN_EXPONENT)));
    let prescale = a.select(subnormal, a.number(bits.into()), a.number(0.0));
    a.sub(a.exponent(a.mul(x, a.power_of_two(prescale))), prescale)
}
