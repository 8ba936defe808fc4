//! Logarithms and the inverse hyperbolic functions.

use super::series::add_product;
use super::steps::{
    add, add_number, constant, div, drop_guard, look_up, mul, only_where, outlined, snap, sqrt,
    sub, wide_mul,
};
use super::tables::{EXP_STEPS, LN, POWERS_LESS_ONE};
use super::{Doubles, Formula};
use crate::arith::exp2i;
use crate::math::constants::{LN_2, LOG2_E, LOG10_E, SQRT_2};
use crate::math::words::{choose, magnitude, normalise, settle, shift, sign, true_exponent};
use crate::network::levels::{accumulate, merge, sweep};
use crate::network::{neg, resize, scale};

/// Writes `x` as `2^exponent (1 + excess)` with the factor within `sqrt(2)` of 1. The exponent is
/// NaN unless `x` is positive and finite.
#[inline(always)]
fn decompose<A: Doubles, const K: usize>(a: A, x: [A::V; K]) -> (A::V, [A::V; K]) {
    let exponent = true_exponent(a, x[0]);
    let above = a.less(a.number(SQRT_2[0]), shift(a, [x[0]], a.neg(exponent))[0]);
    let exponent = a.select(above, a.add(exponent, a.number(1.0)), exponent);
    let mut excess = shift(a, x, a.neg(exponent));
    excess[0] = a.sub(excess[0], a.number(1.0));
    let in_domain = a.and(a.less(a.number(0.0), x[0]), a.is_finite(x[0]));
    (only_where(a, in_domain, [exponent])[0], sweep(a, excess))
}

/// The logarithm of `2^exponent (1 + excess)`.
#[inline(always)]
fn logarithm<A: Doubles, const K: usize>(a: A, exponent: A::V, excess: [A::V; K]) -> [A::V; K] {
    outlined(
        a,
        #[inline(always)]
        || {
            // ln(1 + e) = 2 atanh(s) with s = e / (2 + e). Two terms of that series choose the table entry.
            let s = a.div(excess[0], a.add(excess[0], a.number(2.0)));
            let estimate = a.mul_add(a.mul(s, s), a.mul(s, a.number(1.0 / 3.0)), s);
            let steps = a.round(a.mul(estimate, a.number(2.0 * EXP_STEPS / LN_2[0])));
            let coarse: [A::V; K] =
                look_up(a, &POWERS_LESS_ONE, a.sub(a.number(EXP_STEPS / 2.0), steps));
            let r = sweep(a, add_product(a, sweep(a, merge(a, excess, coarse)), excess, coarse));
            let doublings = a.mul_add(steps, a.number(1.0 / EXP_STEPS), exponent);
            normalise(a, accumulate(a, LN.times(a, r, r), constant::<A, K>(a, LN_2), [doublings]))
        },
    )
}

#[inline(always)]
pub(super) fn ln<A: Doubles, const K: usize>(a: A, x: [A::V; K]) -> [A::V; K] {
    let (exponent, excess) = decompose(a, x);
    logarithm(a, exponent, excess)
}

/// `ln(1 + x) + doublings * ln(2)`.
#[inline(always)]
fn ln_1p<A: Doubles, const K: usize>(a: A, x: [A::V; K], doublings: A::V) -> [A::V; K] {
    let (exponent, excess) = decompose(a, add_number(a, x, 1.0));
    logarithm(a, a.add(exponent, doublings), choose(a, a.is_zero(exponent), x, excess))
}

/// `ln(1 + t + rest)`, or `ln(2 t)` for a `t` so large that its square, inside `rest`, may overflow.
#[inline(always)]
fn inverse_hyperbolic<A: Doubles, const K: usize>(
    a: A,
    t: [A::V; K],
    rest: [A::V; K],
) -> [A::V; K] {
    let large = a.less(a.number(exp2i(250)), t[0]);
    ln_1p(a, choose(a, large, t, add(a, t, rest)), a.select(large, a.number(1.0), a.number(0.0)))
}

pub struct Ln;

impl Formula<1> for Ln {
    #[inline(always)]
    fn common<A: Doubles, const K: usize, const L: usize>(a: A, [x]: [[A::V; K]; 1]) -> [A::V; K] {
        ln(a, x)
    }
}

pub struct Log2;

impl Formula<1> for Log2 {
    #[inline(always)]
    fn common<A: Doubles, const K: usize, const L: usize>(a: A, [x]: [[A::V; K]; 1]) -> [A::V; K] {
        let (exponent, excess) = decompose(a, x);
        let fraction = mul(a, logarithm(a, a.number(0.0), excess), constant(a, LOG2_E));
        normalise(a, merge(a, fraction, [exponent]))
    }
}

pub struct Log10;

impl Formula<1> for Log10 {
    #[inline(always)]
    fn common<A: Doubles, const K: usize, const L: usize>(a: A, [x]: [[A::V; K]; 1]) -> [A::V; K] {
        snap(a, drop_guard(a, wide_mul(a, ln::<A, L>(a, resize(a, x)), constant(a, LOG10_E))))
    }
}

pub struct Ln1p;

impl Formula<1> for Ln1p {
    const KEEPS_ZERO: bool = true;

    #[inline(always)]
    fn common<A: Doubles, const K: usize, const L: usize>(a: A, [x]: [[A::V; K]; 1]) -> [A::V; K] {
        ln_1p(a, x, a.number(0.0))
    }
}

pub struct Asinh;

impl Formula<1> for Asinh {
    const KEEPS_ZERO: bool = true;

    #[inline(always)]
    fn common<A: Doubles, const K: usize, const L: usize>(a: A, [x]: [[A::V; K]; 1]) -> [A::V; K] {
        let square = mul(a, x, x);
        let rest = div(a, square, add_number(a, sqrt(a, add_number(a, square, 1.0)), 1.0));
        scale(a, inverse_hyperbolic(a, magnitude(a, x), rest), sign(a, x[0]))
    }
}

pub struct Acosh;

impl Formula<1> for Acosh {
    #[inline(always)]
    fn common<A: Doubles, const K: usize, const L: usize>(a: A, [x]: [[A::V; K]; 1]) -> [A::V; K] {
        let t = add_number(a, x, -1.0);
        let z = inverse_hyperbolic(a, t, sqrt(a, mul(a, t, add_number(a, x, 1.0))));
        only_where(a, a.less(a.number(0.0), x[0]), z)
    }
}

pub struct Atanh;

impl Formula<1> for Atanh {
    const KEEPS_ZERO: bool = true;

    #[inline(always)]
    fn common<A: Doubles, const K: usize, const L: usize>(a: A, [x]: [[A::V; K]; 1]) -> [A::V; K] {
        let zero = a.number(0.0);
        settle(a, scale(a, sub(a, ln_1p(a, x, zero), ln_1p(a, neg(a, x), zero)), a.number(0.5)))
    }
}
