//! Complex functions.
//!
//! A formula runs on a whole batch first. An entry for which a step may have left the range is done
//! again with an extended exponent. That choice depends on the entry alone, and so do its bits.

mod formulas;
mod limits;

use super::batch::{Arena, Batch, Mask, padded};
use super::extended::Extended;
use super::{Reals, fixed};
use crate::arith::exp2i;
use crate::math::Op;
use crate::math::constants::{FRAC_PI_2, Wide};
use crate::math::dyadic::Dyadic;
use crate::math::elementary::Function;
use dashu_int::IBig;
use formulas::Parts;

/// Words within `2^±SAFE` have exact products and squares.
const SAFE: i32 = 400;
/// The largest exponent of a power whose angle one guard word gives to full accuracy.
const GUARDED_POWER: f64 = exp2i(24);

/// The functions that have a formula.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ComplexFunction {
    Div,
    Sqrt,
    Exp,
    Ln,
    Pow,
    Powi(i32),
    Sinh,
    Cosh,
    Tanh,
    Asinh,
    Acos,
    Acosh,
    Atanh,
}

/// How an operation follows from a formula. A circular function is a hyperbolic one of `y + i x`.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Relation {
    Same,
    /// Of the swapped parts, and swapped back.
    Swapped,
    /// Of the swapped parts, and conjugated.
    Conjugated,
}

impl Relation {
    /// An argument's parts in the order that the formula takes.
    fn order<R>(self, (x, y): Parts<R>) -> Parts<R> {
        if self == Self::Same { (x, y) } else { (y, x) }
    }
}

/// The words of a number's two parts.
type Words<'a> = Parts<&'a [f64]>;

impl ComplexFunction {
    fn of(op: Op) -> (Self, Relation) {
        use Relation::*;
        match op {
            Op::Div => (Self::Div, Same),
            Op::Sqrt => (Self::Sqrt, Same),
            Op::IntegerPower(n) => (Self::Powi(n), Same),
            Op::Function(Function::Exp) => (Self::Exp, Same),
            Op::Function(Function::Ln) => (Self::Ln, Same),
            Op::Function(Function::Powf) => (Self::Pow, Same),
            Op::Function(Function::Sinh) => (Self::Sinh, Same),
            Op::Function(Function::Sin) => (Self::Sinh, Swapped),
            Op::Function(Function::Cosh) => (Self::Cosh, Same),
            Op::Function(Function::Cos) => (Self::Cosh, Conjugated),
            Op::Function(Function::Tanh) => (Self::Tanh, Same),
            Op::Function(Function::Tan) => (Self::Tanh, Swapped),
            Op::Function(Function::Asinh) => (Self::Asinh, Same),
            Op::Function(Function::Asin) => (Self::Asinh, Swapped),
            Op::Function(Function::Acosh) => (Self::Acosh, Same),
            Op::Function(Function::Acos) => (Self::Acos, Same),
            Op::Function(Function::Atanh) => (Self::Atanh, Same),
            Op::Function(Function::Atan) => (Self::Atanh, Swapped),
            _ => unreachable!("{op:?} takes only real entries"),
        }
    }

    /// The lanes for which the formula in the usual range is right, if its result is finite.
    fn lanes_in_range(self, (x, y): Parts<Batch>, (c, d): Parts<Batch>) -> Mask {
        let is_safe = |x: Batch| {
            x.test_words(|word| {
                (word.abs() < exp2i(SAFE)) & ((word.abs() > exp2i(-SAFE)) | (word == 0.0))
            })
        };
        let is_not_zero = || !(x.test(|x| x == 0.0) & y.test(|y| y == 0.0));
        let is_modest = |w: Batch| w.test(|w| w.abs() <= GUARDED_POWER);
        let z_is_safe = || is_safe(x) & is_safe(y);
        match self {
            // Their only products are the results.
            Self::Exp | Self::Sinh | Self::Cosh => Mask::full(x.len()),
            Self::Div => z_is_safe() & is_safe(c) & is_safe(d),
            Self::Pow => z_is_safe() & is_not_zero() & is_modest(c) & is_modest(d),
            Self::Powi(_) => z_is_safe() & is_not_zero(),
            Self::Tanh => z_is_safe() & x.test(|x| x.abs() < 300.0),
            _ => z_is_safe(),
        }
    }
}

/// Applies `op` to up to a chunk of complex numbers, whose parts have `words` words.
pub fn evaluate<'a>(
    op: Op,
    words: usize,
    arguments: &[&'a [f64]],
    out: &mut [f64],
    memory: &mut [f64],
) {
    let ((function, relation), size) = (ComplexFunction::of(op), 2 * words);
    let store = |(first, second): Parts<Batch>, out: &mut [f64]| match relation {
        Relation::Same => Batch::store_parts((first, second), out),
        Relation::Swapped => Batch::store_parts((second, first), out),
        Relation::Conjugated => Batch::store_parts((first, -second), out),
    };
    let arena = Arena::new(memory);
    let z = relation.order(arena.load_parts(arguments[0], words));
    let w = arguments.get(1).map_or(z, |w| arena.load_parts(w, words));
    let is_in_range = function.lanes_in_range(z, w);
    if is_in_range.any() {
        store(formulas::evaluate(function, z, w), out);
    }
    for (lane, out) in out.chunks_exact_mut(size).enumerate() {
        if !(is_in_range.get(lane) && out[0].is_finite() && out[words].is_finite()) {
            let entry = |numbers: &'a [f64]| numbers[lane * size..][..size].split_at(words);
            let (z, w) =
                (relation.order(entry(arguments[0])), entry(arguments[arguments.len() - 1]));
            store(evaluate_with_care(&Arena::new(memory), function, z, w), out);
        }
    }
}

/// One entry, whatever its size.
#[cold]
fn evaluate_with_care<'a>(
    arena: &'a Arena<'a>,
    function: ComplexFunction,
    z: Words,
    w: Words,
) -> Parts<Batch<'a>> {
    let words = z.0.len();
    let number = |from: &[f64], words: usize| arena.load(from, from.len(), words);
    if let Some((x, y)) = limits::limit(function, (z.0[0], z.1[0]), (w.0[0], w.1[0])) {
        let widen = |x: f64| match x.abs() == FRAC_PI_2[0] {
            true => number(&FRAC_PI_2.map(|word| word * x.signum()), words),
            false => number(&padded(&[x]), words),
        };
        return (widen(x), widen(y));
    }
    let extend =
        |(x, y): Words, words| (Extended::new(number(x, words)), Extended::new(number(y, words)));
    let is_huge_power =
        function == ComplexFunction::Pow && w.0[0].abs().max(w.1[0].abs()) > GUARDED_POWER;
    let (real, imaginary) = if is_huge_power {
        let [x, y] = exact_logarithm_of_power(z, w);
        formulas::guarded_exp(extend((&x, &y), words + 1))
    } else {
        formulas::evaluate(function, extend(z, words), extend(w, words))
    };
    (real.value(), imaginary.value())
}

/// `w ln(z)` with its angle reduced to one turn, in enough places for any finite `w`.
fn exact_logarithm_of_power((x, y): Words, (c, d): Words) -> [Wide; 2] {
    const PLACES: usize = 1408;
    const UNIT: isize = -(PLACES as isize);
    let square = Batch::exact_sum([[(x, 0); 2], [(y, 0); 2]], 0.0);
    let radial = fixed::ln(&square, PLACES) >> 1;
    let angle = fixed::angle(&Dyadic::from_words(y), &Dyadic::from_words(x), PLACES);
    let angle = if y[0].is_sign_negative() { -angle } else { angle };

    let [c, d] = [c, d].map(|part| Dyadic::from_words(part).in_units(UNIT));
    let limit = IBig::from(4096) << PLACES;
    let real = ((&c * &radial - &d * &angle) >> PLACES).clamp(-&limit, limit);
    let imaginary = ((c * angle + d * radial) >> PLACES) % (fixed::pi(PLACES) << 1);
    [real, imaginary].map(|integer| Dyadic { integer, exponent: UNIT }.to_words())
}
