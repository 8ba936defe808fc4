//! Logarithms and angles to any number of binary places, in integer arithmetic.

use crate::math::dyadic::Dyadic;
use crate::math::elementary::tables::HALF_PI;
use dashu_int::IBig;
use dashu_int::ops::{Abs, BitTest, SquareRoot, UnsignedAbs};

/// `π 2^places`.
pub fn pi(places: usize) -> IBig {
    HALF_PI.in_units(-1 - places as isize)
}

/// `ln(x) 2^places`, for a positive `x`. The last dozen bits are noise.
pub fn ln(x: &Dyadic, places: usize) -> IBig {
    let (one, exponent) = (IBig::ONE << places, order(x));
    let fraction = x.in_units(exponent - places as isize);
    // ln(m) = -2 atanh((1 - m) / (1 + m)), and ln(2) = 2 atanh(1 / 3).
    let ratio = ((&one - &fraction) << places) / (&one + fraction);
    (odd_series(one / 3, 1, places) * exponent - odd_series(ratio, 1, places)) << 1
}

/// The angle of the point `(x, |y|)`, other than the origin, times `2^places`.
pub fn angle(y: &Dyadic, x: &Dyadic, places: usize) -> IBig {
    let unit = order(x).max(order(y)) - places as isize;
    let (rise, mut run) = (y.in_units(unit).abs(), x.in_units(unit).abs());
    // Adding the point's distance to its abscissa halves the angle.
    for _ in 0..3 {
        run += (run.sqr() + rise.sqr()).sqrt();
    }
    let acute = odd_series((rise << places) / run, -1, places) << 3;
    if x.integer < IBig::ZERO { pi(places) - acute } else { acute }
}

/// The exponent of the least power of two above `|x|`.
fn order(x: &Dyadic) -> isize {
    match (&x.integer).unsigned_abs().bit_len() {
        0 => isize::MIN,
        bits => x.exponent + bits as isize,
    }
}

/// `atanh(t)` if `sign` is 1, and `atan(t)` if it is -1, for a small `t` that is not negative.
fn odd_series(t: IBig, sign: i32, places: usize) -> IBig {
    let square = (&t * &t) >> places;
    let (mut sum, mut power, mut n) = (IBig::ZERO, t, 0);
    while !power.is_zero() {
        sum += &power / (sign.pow(n) * (2 * n as i32 + 1));
        power = (power * &square) >> places;
        n += 1;
    }
    sum
}
