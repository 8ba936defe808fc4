//! The basic operations with IEEE special values.
//!
//! A network turns an infinity into NaN and loses the sign of a zero. Each operation therefore
//! checks its leading word, and has a slower form for the arguments that fail.

use super::Operation;
use super::exact::fma_exact;
use super::words::{choose, normalise, settle, shift, shift_result, single, true_exponent};
use crate::arith::{Ieee, Plain, Select, Simd, exp2i};
use crate::network::{self, levels, scale};

/// An `Operation` whose rare path is free of branches too, so that the tape can record it.
pub trait Arithmetic<const N: usize>: Copy {
    /// Whether it waits for a hardware division.
    const DIVIDES: bool = false;

    /// The result, and where it holds.
    fn common<A: Select, const K: usize>(a: A, args: [[A::V; K]; N]) -> ([A::V; K], A::Mask);
    /// The result where that of `common` does not hold.
    fn special<A: Select, const K: usize>(a: A, args: [[A::V; K]; N]) -> [A::V; K];
}

impl<O: Arithmetic<N>, W: Ieee, const K: usize, const N: usize> Operation<W, K, N> for O {
    const FEW: usize = 1 + 32 / (K * K);
    const IS_ONE_CHAIN: bool = K == 2 && O::DIVIDES;

    #[inline(always)]
    fn ordinary<A: Simd<Word = W>>(self, a: A, args: [[A::V; K]; N]) -> ([A::V; K], A::Mask) {
        let (result, holds) = O::common(a, args);
        (result, if const { K == 1 } { a.or(holds, a.not(holds)) } else { holds })
    }

    #[cold]
    #[inline(never)]
    fn rare(self, args: [[W; K]; N]) -> [W; K] {
        // A single word's own operation always holds.
        if const { K == 1 } {
            O::common(Plain::default(), args).0
        } else {
            O::special(Plain::default(), args)
        }
    }
}

/// Checks the result `z` of a network that adds and multiplies, and gives a zero the sign that
/// `on_words`, the same operation on the leading words, gives it. It holds unless it overflowed.
#[inline(always)]
pub fn check<A: Select, const K: usize>(
    a: A,
    mut z: [A::V; K],
    on_words: impl FnOnce() -> A::V,
) -> ([A::V; K], A::Mask) {
    // An overflow inside a gate can reach the low words alone.
    let ends = a.add(z[0], z[K - 1]);
    if const { K == 2 } {
        // Two words that overflow sum to NaN, so one comparison finds that and zero.
        let is_ordinary = a.less(a.number(0.0), a.abs(ends));
        if !a.any(a.not(is_ordinary)) {
            return (z, is_ordinary);
        }
        unlikely();
    }
    let zero = a.is_zero(z[0]);
    if const { K > 1 } && a.any(zero) {
        unlikely();
        let plain = on_words();
        z[0] = a.select(zero, a.select(a.is_zero(plain), plain, a.number(0.0)), z[0]);
    }
    (z, a.is_finite(ends))
}

/// Four times `quarter`, or else the infinity or NaN that goes with the result `on_words`.
#[inline(always)]
pub fn from_quarter<A: Select, const K: usize>(
    a: A,
    quarter: [A::V; K],
    on_words: A::V,
) -> [A::V; K] {
    let z = scale(a, quarter, a.number(4.0));
    choose(a, a.is_finite(z[0]), z, single(a, a.mul(on_words, a.number(f64::INFINITY))))
}

/// Keeps a branch a branch: as a select, it would lengthen every chain of operations.
#[cold]
#[inline]
fn unlikely() {}

/// Defines operations that only add and multiply, each by its network and its form on single words.
///
/// Only an infinite argument or an overflow can spoil such a network. The rare path runs it again
/// with each argument times its factor, which together divide the result by four.
macro_rules! polynomials {
    ($($(#[$doc:meta])* $name:ident($a:ident; $($x:ident * $factor:literal),*; $n:literal) = $network:expr, $on_words:expr;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub struct $name;

        impl Arithmetic<$n> for $name {
            #[inline(always)]
            fn common<A: Select, const K: usize>($a: A, [$($x),*]: [[A::V; K]; $n]) -> ([A::V; K], A::Mask) {
                check($a, $network, #[inline(always)] || {
                    $(let $x = $x[0];)*
                    $on_words
                })
            }

            #[inline(always)]
            fn special<A: Select, const K: usize>($a: A, [$($x),*]: [[A::V; K]; $n]) -> [A::V; K] {
                let quarter = {
                    $(let $x = scale($a, $x, $a.number($factor));)*
                    $network
                };
                $(let $x = $x[0];)*
                from_quarter($a, quarter, $on_words)
            }
        }
    )*};
}

polynomials! {
    /// `x + y`.
    Add(a; x * 0.25, y * 0.25; 2) = network::add(a, x, y), a.add(x, y);
    /// `x - y`.
    Sub(a; x * 0.25, y * 0.25; 2) = network::add(a, x, network::neg(a, y)), a.sub(x, y);
    /// `x * y`.
    Mul(a; x * 0.5, y * 0.5; 2) = network::mul(a, x, y), a.mul(x, y);
    /// `x * y + c`.
    MulAdd(a; x * 0.5, y * 0.5, c * 0.25; 3) = network::fma(a, x, y, c), a.mul_add(x, y, c);
    /// `x * y + c`, with an error relative to the result.
    MulAddExact(a; x * 0.5, y * 0.5, c * 0.25; 3) = fma_exact(a, x, y, c), a.mul_add(x, y, c);
    /// `x + y`, where `y` has one word.
    AddWord(a; x * 0.25, y * 0.25; 2) = normalise(a, levels::merge(a, x, [y[0]])), a.add(x, y);
    /// `x * y`, where `y` has one word.
    MulWord(a; x * 0.5, y * 0.5; 2) = normalise(a, levels::product(a, x, [y[0]])), a.mul(x, y);
}

/// Whether `K` words from `x` on are well above the subnormals.
#[inline(always)]
fn is_above_bottom<A: Select, const K: usize>(a: A, x: A::V) -> A::Mask {
    let low = exp2i(A::Word::MIN_EXPONENT + A::Word::PRECISION * (K as i32 - 1) + 6);
    a.less(a.number(low), x)
}

/// Whether `x` has a normal reciprocal, and room for the gates.
#[inline(always)]
fn is_below_top<A: Select>(a: A, x: A::V) -> A::Mask {
    a.less(x, a.number(exp2i(A::Word::MAX_EXPONENT - 2)))
}

#[inline(always)]
fn is_finite_and_not_zero<A: Select>(a: A, x: A::V) -> A::Mask {
    a.and(a.is_finite(x), a.not(a.is_zero(x)))
}

/// Normalises a quotient or root, and keeps zero arguments off the rare path, since they are common.
/// `zeros` gives the lanes whose result is a zero, and that zero.
#[inline(always)]
fn pass_zeros<A: Select, const K: usize>(
    a: A,
    (z, holds): ([A::V; K], A::Mask),
    zeros: impl FnOnce() -> (A::Mask, A::V),
) -> ([A::V; K], A::Mask) {
    let z = if const { K > 2 } { settle(a, z) } else { z };
    if const { K > 1 } && a.any(a.not(holds)) {
        unlikely();
        let (is_zero, zero) = zeros();
        (choose(a, is_zero, single(a, zero), z), a.or(holds, is_zero))
    } else {
        (z, holds)
    }
}

/// `x / y`.
#[derive(Clone, Copy)]
pub struct Div;

impl Arithmetic<2> for Div {
    const DIVIDES: bool = true;

    #[inline(always)]
    fn common<A: Select, const K: usize>(a: A, [x, y]: [[A::V; K]; 2]) -> ([A::V; K], A::Mask) {
        let z = network::div(a, x, y);
        // A huge dividend or a tiny divisor needs no test of its own: if a gate overflows, the
        // quotient is not finite.
        let arguments_fit =
            a.and(is_above_bottom::<A, K>(a, a.abs(x[0])), is_below_top(a, a.abs(y[0])));
        let quotient_fits =
            a.and(is_above_bottom::<A, 1>(a, a.abs(z[0])), is_below_top(a, a.abs(z[0])));
        pass_zeros(
            a,
            (z, a.and(arguments_fit, quotient_fits)),
            #[inline(always)]
            || (a.and(a.is_zero(x[0]), is_finite_and_not_zero(a, y[0])), a.mul(x[0], y[0])),
        )
    }

    #[inline(always)]
    fn special<A: Select, const K: usize>(a: A, [x, y]: [[A::V; K]; 2]) -> [A::V; K] {
        let (above, below) = (true_exponent(a, x[0]), true_exponent(a, y[0]));
        let z = network::div(a, shift(a, x, a.neg(above)), shift(a, y, a.neg(below)));
        let ordinary = a.and(is_finite_and_not_zero(a, x[0]), is_finite_and_not_zero(a, y[0]));
        choose(
            a,
            ordinary,
            shift_result(a, settle(a, z), a.sub(above, below)),
            single(a, a.div(x[0], y[0])),
        )
    }
}

/// The square root.
#[derive(Clone, Copy)]
pub struct Sqrt;

impl Arithmetic<1> for Sqrt {
    const DIVIDES: bool = true;

    #[inline(always)]
    fn common<A: Select, const K: usize>(a: A, [x]: [[A::V; K]; 1]) -> ([A::V; K], A::Mask) {
        let holds = a.and(is_above_bottom::<A, K>(a, x[0]), is_below_top(a, x[0]));
        pass_zeros(
            a,
            (network::sqrt(a, x), holds),
            #[inline(always)]
            || (a.is_zero(x[0]), x[0]),
        )
    }

    #[inline(always)]
    fn special<A: Select, const K: usize>(a: A, [x]: [[A::V; K]; 1]) -> [A::V; K] {
        let half = a.round(a.mul(true_exponent(a, x[0]), a.number(0.5)));
        let z = network::sqrt(a, shift(a, x, a.mul(half, a.number(-2.0))));
        let ordinary = a.and(a.is_finite(x[0]), a.less(a.number(0.0), x[0]));
        choose(a, ordinary, shift_result(a, z, half), single(a, a.sqrt(x[0])))
    }
}
