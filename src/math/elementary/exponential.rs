//! The exponential and the hyperbolic functions.

use super::series::add_product;
use super::steps::{add, add_number, constant, div, drop_guard, look_up, outlined, wide_mul};
use super::tables::{EXP, EXP_STEPS, POWERS_LESS_ONE};
use super::{Doubles, Formula};
use crate::math::constants::LN_2;
use crate::math::words::{choose, magnitude, normalise, shift_result, sign, single};
use crate::network::levels::{accumulate, merge, sweep};
use crate::network::{neg, resize, scale};

/// Past this, every exponential has overflowed or underflowed.
const LIMIT: f64 = 1100.0;

/// `e^x` as `2^exponent (1 + excess)`, where the excess is accurate relative to itself.
pub(super) struct Exponential<V, const K: usize> {
    pub exponent: V,
    excess: [V; K],
}

/// `x` cut off at the limit, which is judged by `estimate`.
#[inline(always)]
pub(super) fn limited<A: Doubles, const L: usize>(a: A, x: [A::V; L], estimate: A::V) -> [A::V; L] {
    let limit = a.number(LIMIT);
    choose(a, a.less(limit, a.abs(estimate)), single(a, a.mul(limit, sign(a, estimate))), x)
}

#[inline(always)]
pub(super) fn exponential<A: Doubles, const K: usize, const L: usize>(
    a: A,
    x: [A::V; L],
) -> Exponential<A::V, K> {
    outlined(
        a,
        #[inline(always)]
        || {
            let x = limited(a, x, x[0]);
            let steps = a.round(a.mul(x[0], a.number(EXP_STEPS / LN_2[0])));
            let doublings = a.mul(steps, a.number(1.0 / EXP_STEPS));
            let exponent = a.round(doublings);
            let index =
                a.mul_add(exponent, a.number(-EXP_STEPS), a.add(steps, a.number(EXP_STEPS / 2.0)));
            let coarse: [A::V; K] = look_up(a, &POWERS_LESS_ONE, index);
            let r = drop_guard(
                a,
                sweep(a, accumulate(a, x, constant::<A, L>(a, LN_2), [a.neg(doublings)])),
            );
            let fine = EXP.times(a, r, r);
            Exponential { exponent, excess: merge(a, coarse, add_product(a, fine, fine, coarse)) }
        },
    )
}

impl<V: Copy, const K: usize> Exponential<V, K> {
    /// `1 + excess`.
    #[inline(always)]
    pub fn significand<A: Doubles<V = V>>(&self, a: A) -> [V; K] {
        normalise(a, merge(a, self.excess, [a.number(1.0)]))
    }

    #[inline(always)]
    fn value<A: Doubles<V = V>>(&self, a: A) -> [V; K] {
        shift_result(a, self.significand(a), self.exponent)
    }

    /// `e^-x / 2^exponent`, times the significand.
    #[inline(always)]
    fn mirror<A: Doubles<V = V>>(&self, a: A) -> [V; K] {
        single(a, a.power_of_two(a.max(a.mul(self.exponent, a.number(-2.0)), a.number(-400.0))))
    }
}

#[inline(always)]
fn exp_m1<A: Doubles, const K: usize, const L: usize>(a: A, x: [A::V; K]) -> [A::V; K] {
    let power = exponential::<A, K, L>(a, resize(a, x));
    choose(
        a,
        a.is_zero(power.exponent),
        normalise(a, power.excess),
        add_number(a, power.value(a), -1.0),
    )
}

pub struct Exp;

impl Formula<1> for Exp {
    #[inline(always)]
    fn common<A: Doubles, const K: usize, const L: usize>(a: A, [x]: [[A::V; K]; 1]) -> [A::V; K] {
        exponential::<A, K, L>(a, resize(a, x)).value(a)
    }
}

pub struct Exp2;

impl Formula<1> for Exp2 {
    #[inline(always)]
    fn common<A: Doubles, const K: usize, const L: usize>(a: A, [x]: [[A::V; K]; 1]) -> [A::V; K] {
        // The whole part goes straight to the exponent, so that powers of two are exact.
        let x = limited(a, x, x[0]);
        let whole = a.round(x[0]);
        let mut fraction: [A::V; L] = resize(a, x);
        fraction[0] = a.sub(x[0], whole);
        let mut power =
            exponential::<A, K, L>(a, wide_mul(a, sweep(a, fraction), constant(a, LN_2)));
        power.exponent = a.add(power.exponent, whole);
        power.value(a)
    }
}

pub struct ExpM1;

impl Formula<1> for ExpM1 {
    const KEEPS_ZERO: bool = true;

    #[inline(always)]
    fn common<A: Doubles, const K: usize, const L: usize>(a: A, [x]: [[A::V; K]; 1]) -> [A::V; K] {
        exp_m1::<A, K, L>(a, x)
    }
}

pub struct Sinh;

impl Formula<1> for Sinh {
    const KEEPS_ZERO: bool = true;

    #[inline(always)]
    fn common<A: Doubles, const K: usize, const L: usize>(a: A, [x]: [[A::V; K]; 1]) -> [A::V; K] {
        let power = exponential::<A, K, L>(a, resize(a, magnitude(a, x)));
        let (significand, excess) = (power.significand(a), normalise(a, power.excess));
        // With e^x = 1 + m, twice the result is m + m / (1 + m), which does not cancel.
        let small = a.is_zero(power.exponent);
        let mirrored = div(a, choose(a, small, excess, neg(a, power.mirror(a))), significand);
        let twice = add(a, choose(a, small, excess, significand), mirrored);
        shift_result(a, scale(a, twice, sign(a, x[0])), a.sub(power.exponent, a.number(1.0)))
    }
}

pub struct Cosh;

impl Formula<1> for Cosh {
    #[inline(always)]
    fn common<A: Doubles, const K: usize, const L: usize>(a: A, [x]: [[A::V; K]; 1]) -> [A::V; K] {
        let power = exponential::<A, K, L>(a, resize(a, magnitude(a, x)));
        let significand = power.significand(a);
        let twice = add(a, significand, div(a, power.mirror(a), significand));
        shift_result(a, twice, a.sub(power.exponent, a.number(1.0)))
    }
}

pub struct Tanh;

impl Formula<1> for Tanh {
    const KEEPS_ZERO: bool = true;

    #[inline(always)]
    fn common<A: Doubles, const K: usize, const L: usize>(a: A, [x]: [[A::V; K]; 1]) -> [A::V; K] {
        let opposite = a.neg(sign(a, x[0]));
        let decay = exp_m1::<A, K, L>(a, scale(a, x, a.add(opposite, opposite)));
        div(a, scale(a, decay, opposite), add_number(a, decay, 2.0))
    }
}
