//! Steps that the functions share. They are compiled once for each type and instruction set.
//!
//! No network has five words, so on those the steps work on levels and take finite arguments only.

use super::Doubles;
use super::series::add_product;
use crate::math::arithmetic::{self, Arithmetic};
use crate::math::words::{choose, normalise, settle, single};
use crate::network::levels::{merge, sweep};
use crate::network::{neg, resize, splat};
use crate::{arith::exp2i, math::constants::Wide};

/// Calls `body`, which must be `#[inline(always)]`, in a function of its own.
#[inline(never)]
pub(super) fn outlined<A: Doubles, R>(a: A, body: impl FnOnce() -> R) -> R {
    a.enabled(body)
}

#[inline(always)]
fn apply<A: Doubles, O: Arithmetic<N>, const K: usize, const N: usize>(
    a: A,
    args: [[A::V; K]; N],
) -> [A::V; K] {
    outlined(
        a,
        #[inline(always)]
        || {
            let (z, holds) = O::common(a, args);
            if a.any(a.not(holds)) { choose(a, holds, z, O::special(a, args)) } else { z }
        },
    )
}

#[inline(always)]
pub(super) fn add<A: Doubles, const K: usize>(a: A, x: [A::V; K], y: [A::V; K]) -> [A::V; K] {
    if const { K > 4 } {
        normalise(a, merge(a, x, y))
    } else {
        apply::<A, arithmetic::Add, K, 2>(a, [x, y])
    }
}

#[inline(always)]
pub(super) fn sub<A: Doubles, const K: usize>(a: A, x: [A::V; K], y: [A::V; K]) -> [A::V; K] {
    add(a, x, neg(a, y))
}

#[inline(always)]
pub(super) fn add_number<A: Doubles, const K: usize>(a: A, x: [A::V; K], y: f64) -> [A::V; K] {
    add(a, x, single(a, a.number(y)))
}

#[inline(always)]
pub(super) fn mul<A: Doubles, const K: usize>(a: A, x: [A::V; K], y: [A::V; K]) -> [A::V; K] {
    if const { K > 4 } {
        normalise(a, wide_mul(a, x, y))
    } else {
        apply::<A, arithmetic::Mul, K, 2>(a, [x, y])
    }
}

#[inline(always)]
pub(super) fn div<A: Doubles, const K: usize>(a: A, x: [A::V; K], y: [A::V; K]) -> [A::V; K] {
    if const { K > 4 } {
        // The quotient in four words, and a fifth from its remainder.
        let mut quotient: [A::V; K] =
            resize(a, apply::<A, arithmetic::Div, 4, 2>(a, [resize(a, x), resize(a, y)]));
        quotient[K - 1] = a.div(normalise(a, add_product(a, x, neg(a, quotient), y))[0], y[0]);
        normalise(a, quotient)
    } else {
        apply::<A, arithmetic::Div, K, 2>(a, [x, y])
    }
}

#[inline(always)]
pub(super) fn sqrt<A: Doubles, const K: usize>(a: A, x: [A::V; K]) -> [A::V; K] {
    apply::<A, arithmetic::Sqrt, K, 1>(a, [x])
}

/// `x * y` as swept levels, for up to five words and with no care for special values.
#[inline(always)]
pub(super) fn wide_mul<A: Doubles, const L: usize>(a: A, x: [A::V; L], y: [A::V; L]) -> [A::V; L] {
    outlined(
        a,
        #[inline(always)]
        || sweep(a, crate::network::levels::product(a, x, y)),
    )
}

#[inline(always)]
pub(super) fn constant<A: Doubles, const K: usize>(a: A, words: Wide) -> [A::V; K] {
    resize(a, splat(a, words))
}

/// Rounds swept levels to one word fewer.
#[inline(always)]
pub(super) fn drop_guard<A: Doubles, const K: usize, const L: usize>(
    a: A,
    x: [A::V; L],
) -> [A::V; K] {
    let mut z: [A::V; K] = resize(a, x);
    z[K - 1] = a.add(z[K - 1], x[K]);
    z
}

/// Drops low words that amount to less than `8 u^K`, so that results such as `9^0.5` are exact.
#[inline(always)]
pub(super) fn snap<A: Doubles, const K: usize>(a: A, x: [A::V; K]) -> [A::V; K] {
    let x = settle(a, x);
    let noise = a.mul(a.abs(x[0]), a.number(exp2i(3 - 53 * K as i32)));
    choose(a, a.less(a.abs(x[1]), noise), single(a, x[0]), x)
}

/// `x` where the mask is set, and NaN elsewhere.
#[inline(always)]
pub(super) fn only_where<A: Doubles, const K: usize>(
    a: A,
    mask: A::Mask,
    mut x: [A::V; K],
) -> [A::V; K] {
    x[0] = a.select(mask, x[0], a.number(f64::NAN));
    x
}

/// The entries at `index`, an integer. Lanes outside the table get any entry.
#[inline(always)]
pub(super) fn look_up<A: Doubles, const K: usize>(a: A, table: &[Wide], index: A::V) -> [A::V; K] {
    use crate::arith::Ieee;
    let shifted = [a.add(index, a.number(f64::SHIFTER))];
    let mut entries = [[0.0; K]; crate::arith::MAX_WIDTH / 2];
    for (entry, &bits) in entries.iter_mut().zip(bytemuck::cast_slice::<_, u64>(&shifted)) {
        entry.copy_from_slice(&table[(bits as u32 as usize).min(table.len() - 1)][..K]);
    }
    a.split(&entries)
}
