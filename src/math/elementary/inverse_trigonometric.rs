//! The inverse trigonometric functions, all from the angle of a point.

use super::steps::{add_number, constant, div, look_up, mul, only_where, outlined, sqrt, wide_mul};
use super::tables::{ANGLE_STEPS, ARCTANGENTS, ATAN};
use super::{Doubles, Formula};
use crate::arith::Plain;
use crate::math::constants::{FRAC_PI_2, FRAC_PI_4};
use crate::math::words::{choose, magnitude, normalise, shift, sign, single, true_exponent};
use crate::network::levels::{accumulate, merge};
use crate::network::{neg, scale};

/// The angle of a finite point other than the origin. A zero counts as positive.
#[inline(always)]
fn angle<A: Doubles, const K: usize>(a: A, y: [A::V; K], x: [A::V; K]) -> [A::V; K] {
    outlined(
        a,
        #[inline(always)]
        || {
            let steep = a.less(a.abs(x[0]), a.abs(y[0]));
            let (long, short) = (choose(a, steep, y, x), choose(a, steep, x, y));
            let down = a.neg(true_exponent(a, long[0]));
            let (long, short) =
                (shift(a, magnitude(a, long), down), shift(a, magnitude(a, short), down));

            // Rotate the point by the nearest tabulated angle: atan(y / x) = atan(m) + atan((y - m x) / (x + m y)).
            let steps = a.round(a.mul(a.div(short[0], long[0]), a.number(ANGLE_STEPS)));
            let slope = a.mul(steps, a.number(1.0 / ANGLE_STEPS));
            let rise = normalise(a, accumulate(a, short, long, [a.neg(slope)]));
            let t = div(a, rise, normalise(a, accumulate(a, long, short, [slope])));
            let octant = merge(
                a,
                look_up::<A, K>(a, &ARCTANGENTS, steps),
                ATAN.times(a, t, wide_mul(a, t, t)),
            );

            let side = sign(a, x[0]);
            let quarters = a.select(steep, a.number(1.0), a.sub(a.number(1.0), side));
            let octant = scale(a, octant, a.select(steep, a.neg(side), side));
            let upper =
                normalise(a, accumulate(a, octant, constant::<A, K>(a, FRAC_PI_2), [quarters]));
            scale(a, upper, sign(a, y[0]))
        },
    )
}

/// The angle of a point on an axis or at infinity: a multiple of an eighth of a turn.
fn limit_angle<const K: usize>(y: f64, x: f64) -> Option<[f64; K]> {
    let (a, eighths) = (Plain::default(), (y.atan2(x) / FRAC_PI_4[0]).round());
    (eighths.abs() > 0.0).then(|| mul(a, constant(a, FRAC_PI_4), single(a, eighths)))
}

/// `sqrt(1 - x^2)`, without cancellation near 1.
#[inline(always)]
fn other_leg<A: Doubles, const K: usize>(a: A, x: [A::V; K]) -> [A::V; K] {
    sqrt(a, mul(a, add_number(a, x, 1.0), add_number(a, neg(a, x), 1.0)))
}

pub struct Asin;

impl Formula<1> for Asin {
    const KEEPS_ZERO: bool = true;

    #[inline(always)]
    fn common<A: Doubles, const K: usize, const L: usize>(a: A, [x]: [[A::V; K]; 1]) -> [A::V; K] {
        angle(a, x, other_leg(a, x))
    }
}

pub struct Acos;

impl Formula<1> for Acos {
    #[inline(always)]
    fn common<A: Doubles, const K: usize, const L: usize>(a: A, [x]: [[A::V; K]; 1]) -> [A::V; K] {
        angle(a, other_leg(a, x), x)
    }
}

pub struct Atan;

impl Formula<1> for Atan {
    const KEEPS_ZERO: bool = true;

    #[inline(always)]
    fn common<A: Doubles, const K: usize, const L: usize>(a: A, [x]: [[A::V; K]; 1]) -> [A::V; K] {
        angle(a, x, single(a, a.number(1.0)))
    }

    fn special<const K: usize, const L: usize>([x]: [[f64; K]; 1]) -> Option<[f64; K]> {
        limit_angle(x[0], 1.0)
    }
}

pub struct Atan2;

impl Formula<2> for Atan2 {
    #[inline(always)]
    fn common<A: Doubles, const K: usize, const L: usize>(
        a: A,
        [y, x]: [[A::V; K]; 2],
    ) -> [A::V; K] {
        only_where(a, a.not(a.is_zero(y[0])), angle(a, y, x))
    }

    fn special<const K: usize, const L: usize>([y, x]: [[f64; K]; 2]) -> Option<[f64; K]> {
        limit_angle(y[0], x[0])
    }
}
