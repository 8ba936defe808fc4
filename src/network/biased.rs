//! A two-word sum of products that starts from a bias larger than all its terms.
//!
//! While the running sum is at least twice a product, one multiply-add finds the error of another,
//! and no TwoSum is needed. A first pass over a block of terms finds such a bias. It is a multiple
//! of that block's own sum of magnitudes, so the error stays relative to it.

use super::gates::{fast_two_sum, two_sum};
use crate::arith::Arith;

/// The most terms in a block. The error grows with it.
pub const BLOCK: usize = 32;
/// Terms between calls to [`carry`].
pub const CARRY_PERIOD: usize = 8;

/// First pass: adds to the sum of `|x0 y0|`, and to that of the products with a low word.
#[inline(always)]
pub fn prescan<A: Arith, const X: usize>(
    a: A,
    [magnitude, cross]: [A::V; 2],
    x: [A::V; X],
    y: [A::V; X],
) -> [A::V; 2] {
    let cross =
        if const { X == 1 } { cross } else { a.mul_add(x[0], y[1], a.mul_add(x[1], y[0], cross)) };
    [a.mul_add(a.abs(x[0]), a.abs(y[0]), magnitude), cross]
}

/// Turns the first pass's sum of magnitudes into the bias.
#[inline(always)]
pub fn start<A: Arith>(a: A, [magnitude, cross]: [A::V; 2]) -> [A::V; 2] {
    [a.mul(magnitude, a.number(2.125)), cross]
}

/// Second pass: adds the product of the leading words.
#[inline(always)]
pub fn step<A: Arith>(a: A, [high, low]: [A::V; 2], x: A::V, y: A::V) -> [A::V; 2] {
    let next = a.mul_add(x, y, high);
    [next, a.add(low, a.mul_add(x, y, a.sub(high, next)))]
}

/// Keeps the low word, and with it the rounding errors, small.
#[inline(always)]
pub fn carry<A: Arith>(a: A, [high, low]: [A::V; 2]) -> [A::V; 2] {
    fast_two_sum(a, high, low).into()
}

/// The block's sum, as levels. The cross terms come last, so a lone product by one is exact.
#[inline(always)]
pub fn finish<A: Arith>(a: A, [high, low]: [A::V; 2], [bias, cross]: [A::V; 2]) -> [A::V; 2] {
    let (high, low) = two_sum(a, a.sub(high, bias), low);
    [high, a.add(low, cross)]
}
