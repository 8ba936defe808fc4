//! Powers and roots.

use super::exponential::{exponential, limited};
use super::logarithm::ln;
use super::steps::{add, constant, div, drop_guard, mul, only_where, snap, sqrt, wide_mul};
use super::{Doubles, Formula, stand_in};
use crate::arith::{Plain, exp2i};
use crate::math::constants::THIRD;
use crate::math::dyadic::Dyadic;
use crate::math::words::{
    choose, magnitude, settle, shift, shift_result, sign, single, true_exponent,
};
use crate::network::{neg, resize, scale};
use dashu_int::ops::UnsignedAbs;

/// A result as its significand and its power of two.
type Scaled<V, const K: usize> = ([V; K], V);

/// The result, or NaN if it is so large that [`near_the_top`] must judge it.
#[inline(always)]
fn below_the_top<A: Doubles, const K: usize>(a: A, (x, exponent): Scaled<A::V, K>) -> [A::V; K] {
    let z = shift_result(a, x, exponent);
    only_where(a, a.less(a.abs(z[0]), a.number(f64::MAX)), z)
}

/// Any result. One that is within its own error of the largest number is that number.
#[inline(never)]
fn near_the_top<const K: usize>((x, exponent): Scaled<f64, K>) -> [f64; K] {
    let z = shift_result(Plain::default(), x, exponent);
    if z[0].abs() < f64::MAX || exponent > 1100.0 {
        return z;
    }
    let max: [f64; K] = std::array::from_fn(|i| f64::MAX.copysign(x[0]) * exp2i(-54 * i as i32));
    let mut value = Dyadic::from_words(&x);
    value.exponent += exponent as isize;
    let error = f64::MAX_EXP as isize + 3 - 53 * K as isize;
    let excess = value.in_units(error) - Dyadic::from_words(&max).in_units(error);
    if excess.unsigned_abs() <= 1u8.into() { max } else { value.to_words() }
}

/// `x^y` for a positive `x`. The logarithm has a guard word, since the exponential magnifies its error.
#[inline(always)]
fn power<A: Doubles, const K: usize, const L: usize>(
    a: A,
    x: [A::V; K],
    y: [A::V; L],
) -> Scaled<A::V, K> {
    let logarithm = ln::<A, L>(a, resize(a, x));
    let power =
        exponential::<A, K, L>(a, limited(a, wide_mul(a, logarithm, y), a.mul(logarithm[0], y[0])));
    (snap(a, power.significand(a)), power.exponent)
}

/// Moves the exponent of `x` into `exponent`, so that a long product cannot leave the range.
#[inline(always)]
fn rescale<A: Doubles, const L: usize>(a: A, x: [A::V; L], exponent: A::V) -> ([A::V; L], A::V) {
    let own = true_exponent(a, x[0]);
    (shift(a, x, a.neg(own)), a.add(exponent, own))
}

pub struct Powf;

impl Formula<2> for Powf {
    #[inline(always)]
    fn common<A: Doubles, const K: usize, const L: usize>(
        a: A,
        [x, y]: [[A::V; K]; 2],
    ) -> [A::V; K] {
        below_the_top(a, power::<A, K, L>(a, x, resize(a, y)))
    }

    fn special<const K: usize, const L: usize>([x, y]: [[f64; K]; 2]) -> Option<[f64; K]> {
        let a = Plain::default();
        let is_integer = y.iter().all(|word| word.fract() == 0.0);
        let is_odd = is_integer && y.iter().filter(|&word| word % 2.0 != 0.0).count() % 2 == 1;
        if x[0].is_finite() && (x[0] > 0.0 && y[0].is_finite() || x[0] < 0.0 && is_integer) {
            let z = near_the_top(power::<_, K, L>(a, magnitude(a, x), resize(a, y)));
            return Some(if is_odd && x[0] < 0.0 { neg(a, z) } else { z });
        }
        // Only the sign and parity of a finite exponent matter now.
        let exponent = match y[0] {
            first if first == 0.0 || !first.is_finite() => first,
            first if !is_integer => 0.5f64.copysign(first),
            first => if is_odd { 1f64 } else { 2f64 }.copysign(first),
        };
        Some(single(a, stand_in(x).powf(exponent)))
    }
}

/// `x^n` by repeated squaring with a guard word, so that powers that fit are exact.
#[inline(always)]
fn integer_power<A: Doubles, const K: usize, const L: usize>(
    a: A,
    [x, n]: [[A::V; K]; 2],
) -> Scaled<A::V, K> {
    let (zero, one) = (a.number(0.0), a.number(1.0));
    let (mut base, mut base_exponent) = rescale::<A, L>(a, resize(a, x), zero);
    let (mut z, mut exponent) = (single::<A, L>(a, one), zero);
    let mut count = a.abs(n[0]);
    loop {
        let half = a.round(a.mul_add(count, a.number(0.5), a.number(-0.25)));
        let odd = a.less(a.add(half, half), count);
        if a.any(odd) {
            z = choose(a, odd, wide_mul(a, z, base), z);
            exponent = a.select(odd, a.add(exponent, base_exponent), exponent);
        }
        count = half;
        if !a.any(a.less(zero, count)) {
            break;
        }
        (base, base_exponent) =
            rescale(a, wide_mul(a, base, base), a.add(base_exponent, base_exponent));
    }
    let mut z = settle(a, drop_guard::<A, K, L>(a, z));
    let inverse = a.less(n[0], zero);
    if a.any(inverse) {
        z = choose(a, inverse, div(a, single(a, one), z), z);
    }
    (z, a.mul(exponent, sign(a, n[0])))
}

pub struct Powi;

impl Formula<2> for Powi {
    #[inline(always)]
    fn common<A: Doubles, const K: usize, const L: usize>(
        a: A,
        [x, n]: [[A::V; K]; 2],
    ) -> [A::V; K] {
        let ordinary = a.and(a.is_finite(x[0]), a.not(a.is_zero(x[0])));
        only_where(a, ordinary, below_the_top(a, integer_power::<A, K, L>(a, [x, n])))
    }

    fn special<const K: usize, const L: usize>([x, n]: [[f64; K]; 2]) -> Option<[f64; K]> {
        let power = || near_the_top(integer_power::<_, K, L>(Plain::default(), [x, n]));
        (x[0].is_finite() && x[0] != 0.0).then(power)
    }
}

pub struct Cbrt;

impl Formula<1> for Cbrt {
    const KEEPS_ZERO: bool = true;

    #[inline(always)]
    fn common<A: Doubles, const K: usize, const L: usize>(a: A, [x]: [[A::V; K]; 1]) -> [A::V; K] {
        let (root, exponent) = power::<A, K, L>(a, magnitude(a, x), constant(a, THIRD));
        scale(a, shift_result(a, root, exponent), sign(a, x[0]))
    }
}

#[inline(always)]
fn hypot<A: Doubles, const K: usize>(a: A, [x, y]: [[A::V; K]; 2]) -> Scaled<A::V, K> {
    let exponent = true_exponent(a, a.max(a.abs(x[0]), a.abs(y[0])));
    let (x, y) = (shift(a, x, a.neg(exponent)), shift(a, y, a.neg(exponent)));
    (sqrt(a, add(a, mul(a, x, x), mul(a, y, y))), exponent)
}

pub struct Hypot;

impl Formula<2> for Hypot {
    #[inline(always)]
    fn common<A: Doubles, const K: usize, const L: usize>(a: A, args: [[A::V; K]; 2]) -> [A::V; K] {
        below_the_top(a, hypot(a, args))
    }

    fn special<const K: usize, const L: usize>([x, y]: [[f64; K]; 2]) -> Option<[f64; K]> {
        (x[0].is_finite() && y[0].is_finite())
            .then(|| near_the_top(hypot(Plain::default(), [x, y])))
    }
}
