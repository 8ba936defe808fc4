//! The sine, cosine and tangent.

use super::series::add_product;
use super::steps::{constant, div, drop_guard, look_up, only_where, outlined, wide_mul};
use super::tables::{ANGLE_ORIGIN, ANGLE_STEPS, COS, COSINES, HALF_PI, SIN, SINES};
use super::{Doubles, Formula};
use crate::arith::{Plain, exp2i};
use crate::math::constants::{FRAC_2_PI, FRAC_PI_2};
use crate::math::dyadic::Dyadic;
use crate::math::words::{choose, normalise, single};
use crate::network::levels::{accumulate, sweep};
use crate::network::{neg, resize, scale};
use dashu_int::ops::DivRemEuclid;

/// An angle as whole quarter turns, a table step and a small rest.
struct Angle<V, const K: usize> {
    quarters: V,
    step_sin: [V; K],
    step_cos: [V; K],
    rest_sin: [V; K],
    rest_cos_less_one: [V; K],
}

impl<V: Copy, const K: usize> Angle<V, K> {
    /// `r` is at most an eighth of a turn.
    #[inline(always)]
    fn new<A: Doubles<V = V>>(a: A, quarters: V, mut r: [V; K]) -> Self {
        let steps = a.round(a.mul(r[0], a.number(ANGLE_STEPS)));
        let index = a.add(steps, a.number(ANGLE_ORIGIN.into()));
        r[0] = a.mul_add(steps, a.number(-1.0 / ANGLE_STEPS), r[0]);
        let r = sweep(a, r);
        let square = wide_mul(a, r, r);
        Self {
            quarters,
            step_sin: look_up(a, &SINES, index),
            step_cos: look_up(a, &COSINES, index),
            rest_sin: SIN.times(a, r, square),
            rest_cos_less_one: COS.sum(a, square),
        }
    }

    /// Holds NaN where `x` is too large, or too near a multiple of a quarter turn, for one guard word.
    #[inline(always)]
    fn reduce<A: Doubles<V = V>, const L: usize>(a: A, x: [V; K]) -> Self {
        outlined(
            a,
            #[inline(always)]
            || {
                let quarters = a.round(a.mul(x[0], a.number(FRAC_2_PI[0])));
                let r =
                    accumulate(a, resize(a, x), constant::<A, L>(a, FRAC_PI_2), [a.neg(quarters)]);
                let r: [V; K] = drop_guard::<A, K, L>(a, sweep(a, sweep(a, r)));
                let cancelled = a.less(a.abs(r[0]), a.mul(a.abs(x[0]), a.number(exp2i(-44))));
                let reliable = a.and(a.not(cancelled), a.less(a.abs(x[0]), a.number(exp2i(40))));
                Self::new(a, quarters, only_where(a, reliable, r))
            },
        )
    }

    /// The sine, `ahead` quarter turns further on.
    #[inline(always)]
    fn sin<A: Doubles<V = V>>(&self, a: A, ahead: f64) -> [V; K] {
        outlined(
            a,
            #[inline(always)]
            || {
                let quarters = a.add(self.quarters, a.number(ahead));
                let halves = a.round(a.mul_add(quarters, a.number(0.5), a.number(-0.25)));
                let even = a.equal(a.add(halves, halves), quarters);
                let turns = a.mul(halves, a.number(0.5));
                let sign = a.select(a.equal(a.round(turns), turns), a.number(1.0), a.number(-1.0));
                let value = choose(a, even, self.step_sin, self.step_cos);
                let slope = choose(a, even, self.step_cos, neg(a, self.step_sin));
                let curved = add_product(a, value, value, self.rest_cos_less_one);
                scale(a, normalise(a, add_product(a, curved, slope, self.rest_sin)), sign)
            },
        )
    }

    #[inline(always)]
    fn tan<A: Doubles<V = V>>(&self, a: A) -> [V; K] {
        div(a, self.sin(a, 0.0), self.sin(a, 1.0))
    }
}

/// Reduces any finite angle in integer arithmetic.
fn reduce_exactly<const K: usize>(x: [f64; K]) -> Option<Angle<f64, K>> {
    x[0].is_finite().then(|| {
        let Dyadic { integer: quarter, exponent } = &*HALF_PI;
        let eighth = quarter >> 1;
        let (quarters, rest) =
            (Dyadic::from_words(&x).in_units(*exponent) + &eighth).div_rem_euclid(quarter);
        let r = Dyadic { integer: rest - eighth, exponent: *exponent };
        Angle::new(Plain::default(), f64::from(quarters & 3u8), r.to_words())
    })
}

/// What [`Sin`] and [`Cos`] give for common arguments.
#[inline(always)]
pub(super) fn sin_cos<A: Doubles, const K: usize, const L: usize>(
    a: A,
    x: [A::V; K],
) -> [[A::V; K]; 2] {
    let angle = Angle::reduce::<A, L>(a, x);
    [choose(a, a.is_zero(x[0]), single(a, x[0]), angle.sin(a, 0.0)), angle.sin(a, 1.0)]
}

pub struct Sin;

impl Formula<1> for Sin {
    const KEEPS_ZERO: bool = true;

    #[inline(always)]
    fn common<A: Doubles, const K: usize, const L: usize>(a: A, [x]: [[A::V; K]; 1]) -> [A::V; K] {
        Angle::reduce::<A, L>(a, x).sin(a, 0.0)
    }

    fn special<const K: usize, const L: usize>([x]: [[f64; K]; 1]) -> Option<[f64; K]> {
        reduce_exactly(x).map(|angle| angle.sin(Plain::default(), 0.0))
    }
}

pub struct Cos;

impl Formula<1> for Cos {
    #[inline(always)]
    fn common<A: Doubles, const K: usize, const L: usize>(a: A, [x]: [[A::V; K]; 1]) -> [A::V; K] {
        Angle::reduce::<A, L>(a, x).sin(a, 1.0)
    }

    fn special<const K: usize, const L: usize>([x]: [[f64; K]; 1]) -> Option<[f64; K]> {
        reduce_exactly(x).map(|angle| angle.sin(Plain::default(), 1.0))
    }
}

pub struct Tan;

impl Formula<1> for Tan {
    const KEEPS_ZERO: bool = true;

    #[inline(always)]
    fn common<A: Doubles, const K: usize, const L: usize>(a: A, [x]: [[A::V; K]; 1]) -> [A::V; K] {
        Angle::reduce::<A, L>(a, x).tan(a)
    }

    fn special<const K: usize, const L: usize>([x]: [[f64; K]; 1]) -> Option<[f64; K]> {
        reduce_exactly(x).map(|angle| angle.tan(Plain::default()))
    }
}
