//! The values that no formula gives: those of C99's Annex G for a NaN or an infinite angle.
//!
//! Where the standard leaves a sign open, the result has either.

use super::ComplexFunction::{self, *};
use std::f64::consts::FRAC_PI_2;

const INFINITY: f64 = f64::INFINITY;
const NAN: f64 = f64::NAN;

type Parts = (f64, f64);

/// The value for arguments with these leading words, or `None` if the formula holds.
/// `FRAC_PI_2` stands for π/2 to all its digits.
pub fn limit(function: ComplexFunction, z: Parts, w: Parts) -> Option<Parts> {
    let (x, y) = z;
    let has_infinite_angle = matches!(function, Exp | Sinh | Cosh | Tanh) && y.is_infinite();
    Some(match function {
        Div => return quotient(z, w),
        Pow => return power(z, w),
        Powi(n) => return power(z, (n.into(), 0.0)),
        _ if !is_nan(z) && !has_infinite_angle => return None,
        Exp | Sinh | Cosh | Tanh | Asinh if y == 0.0 => (NAN, y),
        Exp if x == -INFINITY => (0.0, 0f64.copysign(y)),
        Exp | Sinh | Asinh if x.is_infinite() => (x, NAN),
        Sinh | Atanh if x == 0.0 => (x, NAN),
        Cosh if x == 0.0 => (NAN, 0.0),
        Cosh if x.is_infinite() => (INFINITY, NAN),
        Tanh if x.is_infinite() => (x.signum(), 0f64.copysign(y)),
        Ln | Asinh | Acosh if is_infinite(z) => (INFINITY, NAN),
        Sqrt if y.is_infinite() => (INFINITY, y),
        Sqrt if x == INFINITY => (INFINITY, NAN),
        Sqrt | Acos if x.is_infinite() => (NAN, INFINITY),
        Acos if x == 0.0 => (FRAC_PI_2, NAN),
        Acos if y.is_infinite() => (NAN, -y),
        Atanh if x.is_infinite() => (0f64.copysign(x), NAN),
        Atanh if y.is_infinite() => (0.0, FRAC_PI_2.copysign(y)),
        _ => (NAN, NAN),
    })
}

fn is_nan((x, y): Parts) -> bool {
    x.is_nan() || y.is_nan()
}

/// A number with an infinite part is infinite, even if its other part is NaN.
fn is_infinite((x, y): Parts) -> bool {
    x.is_infinite() || y.is_infinite()
}

fn is_finite((x, y): Parts) -> bool {
    x.is_finite() && y.is_finite()
}

fn quotient(z: Parts, w: Parts) -> Option<Parts> {
    let direction = |x: f64| f64::from(u8::from(x.is_infinite())).copysign(x);
    let times_conjugate = |scale: f64, (a, b): Parts, (c, d): Parts| {
        Some((scale * (a * c + b * d), scale * (b * c - a * d)))
    };
    if w.1 == 0.0 && w.0.is_finite() {
        None
    } else if is_infinite(z) && is_finite(w) && is_nan(z) {
        times_conjugate(INFINITY, (direction(z.0), direction(z.1)), w)
    } else if is_infinite(w) && is_finite(z) && is_nan(w) {
        times_conjugate(0.0, z, (direction(w.0), direction(w.1)))
    } else {
        (is_nan(z) || is_nan(w) || (is_infinite(z) && is_infinite(w))).then_some((NAN, NAN))
    }
}

/// A power of zero or of an infinity, or an infinite power, has the modulus of the real power.
/// Its angle is known only on the positive real axis.
fn power(z: Parts, w: Parts) -> Option<Parts> {
    if w == (0.0, 0.0) {
        return Some((1.0, 0.0));
    } else if is_finite(z) && is_finite(w) && z != (0.0, 0.0) {
        return None;
    }
    let is_real = z.0 >= 0.0 && z.1 == 0.0 && w.1 == 0.0;
    Some(match z.0.hypot(z.1).powf(w.0) {
        modulus if is_real || (modulus == 0.0 && w.1.is_finite()) => (modulus, 0.0),
        INFINITY if w.1.is_finite() => (INFINITY, NAN),
        _ => (NAN, NAN),
    })
}
