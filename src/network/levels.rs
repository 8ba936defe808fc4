//! Sums that are normalised late.
//!
//! *Levels* are words that are not normalised: level `i` sums terms of weight about `u^i` and hands
//! its rounding errors to the next, so only the last level rounds. Inside a long sum the fused
//! network's normalising passes are wasted; gathering alone takes 12, 45 or 112 operations.

use super::gates::{two_product, two_sum};
use crate::arith::{Arith, unrolled};

/// Adds `term` at level `FROM`.
#[inline(always)]
pub fn deposit<A: Arith, const N: usize, const FROM: usize>(
    a: A,
    sums: &mut [A::V; N],
    mut term: A::V,
) {
    unrolled!(LEVEL in [0, 1, 2, 3] {
        if const { FROM <= LEVEL && LEVEL + 1 < N } {
            (sums[LEVEL], term) = two_sum(a, sums[LEVEL], term);
        }
    });
    sums[N - 1] = a.add(sums[N - 1], term);
}

/// `sums + x`, level by level.
#[inline(always)]
pub fn merge<A: Arith, const N: usize, const X: usize>(
    a: A,
    sums: [A::V; N],
    x: [A::V; X],
) -> [A::V; N] {
    // The last level rounds. Its small terms are added to each other first, so that the larger
    // running sum is rounded once.
    let mut merged = sums;
    merged[N - 1] = if const { X >= N } { x[N - 1] } else { a.number(-0.0) };
    unrolled!(LEVEL in [3, 2, 1, 0] {
        if const { LEVEL < X && LEVEL + 1 < N } {
            deposit::<A, N, LEVEL>(a, &mut merged, x[LEVEL]);
        }
    });
    merged[N - 1] = a.add(merged[N - 1], sums[N - 1]);
    merged
}

/// The first `N` levels of `x * y`.
#[inline(always)]
pub fn product<A: Arith, const N: usize, const X: usize, const Y: usize>(
    a: A,
    x: [A::V; X],
    y: [A::V; Y],
) -> [A::V; N] {
    let mut sums = [a.number(-0.0); N];
    // Deepest first, so that a level has its first term before errors arrive from above.
    unrolled!(LEVEL in [3, 2, 1, 0] {
        unrolled!(I in [0, 1, 2, 3] {
            if const { LEVEL + 1 < N && I <= LEVEL && I < X && LEVEL < Y + I } {
                let (p, e) = two_product(a, x[I], y[LEVEL.saturating_sub(I)]);
                if const { I == (LEVEL + 1).saturating_sub(Y) } {
                    sums[LEVEL] = p;
                } else {
                    deposit::<A, N, LEVEL>(a, &mut sums, p);
                }
                deposit::<A, N, { LEVEL + 1 }>(a, &mut sums, e);
            }
        });
    });
    unrolled!(I in [0, 1, 2, 3, 4] {
        if const { I < N && I < X && N <= Y + I } {
            sums[N - 1] = a.mul_add(x[I], y[N - 1 - I], sums[N - 1]);
        }
    });
    sums
}

/// `sums + x * y`.
#[inline(always)]
pub fn accumulate<A: Arith, const N: usize, const X: usize, const Y: usize>(
    a: A,
    sums: [A::V; N],
    x: [A::V; X],
    y: [A::V; Y],
) -> [A::V; N] {
    if const { N == 1 } {
        [a.mul_add(x[0], y[0], sums[0]); N]
    } else {
        merge(a, sums, product::<A, N, X, Y>(a, x, y))
    }
}

/// One pass of TwoSums down the levels. It keeps the value, and leaves normalised words as they are.
#[inline(always)]
pub fn sweep<A: Arith, const N: usize>(a: A, mut sums: [A::V; N]) -> [A::V; N] {
    unrolled!(LEVEL in [0, 1, 2, 3] {
        if const { LEVEL + 1 < N } {
            (sums[LEVEL], sums[LEVEL + 1]) = two_sum(a, sums[LEVEL], sums[LEVEL + 1]);
        }
    });
    sums
}
