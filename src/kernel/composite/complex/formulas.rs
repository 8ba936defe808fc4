//! The complex functions of finite arguments, as if no step could overflow or underflow.
//!
//! No sum below cancels, except in [`Reals::sum_of_products`], so each part is accurate by itself.
//! The square root and the inverse functions are W. Kahan's ("Branch cuts for complex elementary
//! functions", 1987), in which the sign of a zero picks the side of a cut.

use super::ComplexFunction;
use crate::kernel::composite::Reals;

/// A real and an imaginary part.
pub type Parts<R> = (R, R);

/// `function(z)`, or `function(z, w)` if it has two arguments.
pub fn evaluate<R: Reals>(function: ComplexFunction, z: Parts<R>, w: Parts<R>) -> Parts<R> {
    use ComplexFunction::*;
    match function {
        Div => divide(z, w),
        Sqrt => sqrt(z),
        Exp => polar(z.0.exp(), z.1.sin_cos()),
        Ln => ln(z),
        Pow => power(z, w),
        Powi(n) => integer_power(z, n),
        Sinh | Cosh => {
            let ((sinh, cosh), (sin, cos)) = (sinh_cosh(z.0), z.1.sin_cos());
            if function == Sinh { (sinh * cos, cosh * sin) } else { (cosh * cos, sinh * sin) }
        }
        Tanh => tanh(z),
        Asinh | Acos | Acosh => inverse_sine_or_cosine(function, z),
        Atanh => atanh(z),
    }
}

fn divide<R: Reals>((a, b): Parts<R>, (c, d): Parts<R>) -> Parts<R> {
    let is_real = d.test(|d| d == 0.0);
    if is_real.all() {
        return (a / c, b / c);
    }
    // The divisor's square is rounded as the numerators are, so that z / z is 1.
    let square = R::select(&is_real, c, R::sum_of_products([[c, c], [d, d]], 0.0));
    let real = R::select(&is_real, a, R::sum_of_products([[a, c], [b, d]], 0.0));
    let imaginary = R::select(&is_real, b, R::sum_of_products([[b, c], [-a, d]], 0.0));
    (real / square, imaginary / square)
}

fn sqrt<R: Reals>((x, y): Parts<R>) -> Parts<R> {
    let twice_larger = (x.abs() + x.mul_add(x, y * y).sqrt()).scale(2.0).sqrt();
    let is_zero = twice_larger.test(|t| t == 0.0);
    let divisor = if is_zero.any() {
        R::select(&is_zero, x.constant(1.0), twice_larger)
    } else {
        twice_larger
    };
    let (larger, smaller) = (twice_larger.scale(0.5), y.abs() / divisor);
    let is_left = x.test(|x| x < 0.0);
    (R::select(&is_left, smaller, larger), R::select(&is_left, larger, smaller).copysign(y))
}

fn polar<R: Reals>(modulus: R, (sin, cos): (R, R)) -> Parts<R> {
    (modulus * cos, modulus * sin)
}

/// With `s = |z|²`, the real part is half of `ln_1p(s - 1)` outside the unit circle, and of
/// `-ln_1p(1 / s - 1)` inside it.
fn ln<R: Reals>((x, y): Parts<R>) -> Parts<R> {
    let excess = R::sum_of_products([[x, x], [y, y]], -1.0);
    let divisor = R::select(&excess.test(|e| e < 0.0), x.mul_add(x, y * y), x.constant(1.0));
    ((excess.abs() / divisor).ln_1p().times(0.5).copysign(excess), y.atan2(x))
}

fn multiply<R: Reals>((a, b): Parts<R>, (c, d): Parts<R>) -> Parts<R> {
    (a.mul_add(c, -(b * d)), a.mul_add(d, b * c))
}

fn with_words<R: Reals>((x, y): Parts<R>, words: usize) -> Parts<R> {
    (x.with_words(words), y.with_words(words))
}

fn power<R: Reals>(z: Parts<R>, w: Parts<R>) -> Parts<R> {
    let guarded = z.0.words() + 1;
    guarded_exp(multiply(ln(with_words(z, guarded)), with_words(w, guarded)))
}

/// `e^z` in one word fewer than `z` has. The guard word is small enough to count to first order.
pub fn guarded_exp<R: Reals>((x, y): Parts<R>) -> Parts<R> {
    let (angle, rest) = y.split_guard();
    let (sin, cos) = angle.sin_cos();
    let is_exact = rest.test(|rest| rest == 0.0);
    let turned = R::select(&is_exact, sin, cos.mul_add(rest, sin));
    polar(x.guarded_exp(), (turned, cos - sin * rest))
}

/// Repeated squaring with a guard word, so that powers that fit are exact.
fn integer_power<R: Reals>(z: Parts<R>, n: i32) -> Parts<R> {
    let words = z.0.words();
    let wide = with_words(z, words + 1);
    let one = (wide.0.constant(1.0), wide.0.constant(0.0));
    // The reciprocal comes first, so that a step leaves the range only if the result does.
    let base = if n < 0 { divide(one, wide) } else { wide };
    let Some(top) = n.unsigned_abs().checked_ilog2() else {
        return with_words(one, words);
    };
    let power = (0..top).rev().fold(base, |power, bit| {
        let square = multiply(power, power);
        if n.unsigned_abs() >> bit & 1 == 1 { multiply(square, base) } else { square }
    });
    with_words(power, words)
}

fn sinh_cosh<R: Reals>(x: R) -> (R, R) {
    let sinh = x.sinh();
    (sinh, sinh.mul_add(sinh, x.constant(1.0)).sqrt())
}

/// `(sinh x cosh x + i sin y cos y) / (sinh² x + cos² y)`, whose divisor does not cancel at a pole.
fn tanh<R: Reals>((x, y): Parts<R>) -> Parts<R> {
    let ((sinh, cosh), (sin, cos)) = (sinh_cosh(x), y.sin_cos());
    let divisor = sinh.mul_add(sinh, cos * cos);
    let is_saturated = x.test(|x| x.abs() > 100.0);
    let real = R::select(&is_saturated, x.constant(1.0).copysign(x), sinh * cosh / divisor);
    (real, sin * cos / divisor)
}

/// Each comes from the products of `sqrt(1 - z)` and `sqrt(1 + z)`.
fn inverse_sine_or_cosine<R: Reals>(function: ComplexFunction, z: Parts<R>) -> Parts<R> {
    // Swapping the parts turns asinh into asin.
    let (x, y) = if function == ComplexFunction::Asinh { (z.1, z.0) } else { z };
    let ((a, b), (c, d)) = (sqrt((x.constant(1.0) - x, -y)), sqrt((x.plus(1.0), y)));
    let t = (a * d - b * c).abs();
    let area = (t + t * t / t.mul_add(t, x.constant(1.0)).sqrt().plus(1.0)).ln_1p();
    match function {
        ComplexFunction::Asinh => (area.copysign(y), x.atan2(a * c - b * d)),
        ComplexFunction::Acos => (a.atan2(c).times(2.0), area.copysign(-y)),
        _ => (area, a.atan2(c).times(2.0).copysign(y)),
    }
}

fn atanh<R: Reals>((x, y): Parts<R>) -> Parts<R> {
    let gap = x.abs().plus(-1.0);
    let real = (x.abs().scale(4.0) / gap.mul_add(gap, y * y)).ln_1p().times(0.25);
    let shortfall = R::sum_of_products([[-x, x], [-y, y]], 1.0);
    (real.copysign(x), y.scale(2.0).atan2(shortfall).times(0.5))
}
