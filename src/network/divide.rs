//! Division and square root, by long division.
//!
//! Each step takes a word of the result from the leading word of the remainder, and subtracts its
//! multiple of the divisor. The remainder needs one word less each time, and one hardware
//! reciprocal serves all steps.

use super::levels::{deposit, merge, product, sweep};
use super::{MAX_WORDS, resize};
use crate::arith::{Select, unrolled};

/// `r - q * y` in `M = N - 1` words, where the leading words cancel. It is the safe fused network,
/// all TwoSums, cut down to a factor of one word.
#[inline(always)]
fn remainder<A: Select, const N: usize, const M: usize, const Y: usize>(
    a: A,
    r: [A::V; N],
    q: A::V,
    y: [A::V; Y],
) -> [A::V; M] {
    let q = a.neg(q);
    if const { M == 1 } {
        let rest = a.add(a.mul_add(q, y[0], r[0]), r[1]);
        return [if const { Y > 1 } { a.mul_add(q, y[1], rest) } else { rest }; M];
    }
    let multiple = product::<A, N, Y, 1>(a, y, [q]);
    let (mut rest, mut lower) = ([r[1]; M], [multiple[1]; M]);
    for word in 1..M {
        (rest[word], lower[word]) = (r[word + 1], multiple[word + 1]);
    }
    rest = if const { Y == 1 } { merge(a, rest, [lower[0]]) } else { merge(a, rest, lower) };
    deposit::<A, M, 0>(a, &mut rest, a.add(r[0], multiple[0]));
    sweep(a, rest)
}

/// Words of the result that are computed. Two suffice for two; three and four need a guard word.
const fn depth(words: usize) -> usize {
    if words <= 2 { words } else { words + 1 }
}

/// `x / y`, almost always normalised.
#[inline(always)]
pub fn div<A: Select, const K: usize>(a: A, x: [A::V; K], y: [A::V; K]) -> [A::V; K] {
    if const { K == 1 } {
        return [a.div(x[0], y[0]); K];
    }
    let reciprocal = a.div(a.number(1.0), y[0]);
    let estimate = a.mul(x[0], reciprocal);
    // One Newton step makes exact quotients exact: 49 * (1 / 49) is not 1.
    let first = a.mul_add(a.mul_add(a.neg(estimate), y[0], x[0]), reciprocal, estimate);
    let mut quotient: [A::V; MAX_WORDS] = resize(a, [first]);
    let mut rest: [A::V; MAX_WORDS] = resize(a, x);
    unrolled!(N in [5, 4, 3, 2] {
        if const { N <= depth(K) } {
            let step = depth(K) - N;
            rest = resize(a, remainder::<A, N, { N - 1 }, K>(a, resize(a, rest), quotient[step], y));
            quotient[step + 1] = a.mul(rest[0], reciprocal);
        }
    });
    shorten(a, quotient)
}

/// The square root of `x`, almost always normalised.
#[inline(always)]
pub fn sqrt<A: Select, const K: usize>(a: A, x: [A::V; K]) -> [A::V; K] {
    let mut root: [A::V; MAX_WORDS] = resize(a, [a.sqrt(x[0])]);
    if const { K == 1 } {
        return resize(a, root);
    }
    let reciprocal = a.div(a.number(0.5), root[0]);
    let mut rest: [A::V; MAX_WORDS] = resize(a, x);
    // With s the root so far, (s + q)^2 = s^2 + q (2 s + q): the divisor of each step is 2 s + q.
    unrolled!(STEP in [0, 1, 2, 3] {
        unrolled!(N in [5, 4, 3, 2] {
            if const { N + STEP == depth(K) } {
                let q = root[STEP];
                let mut divisor = root;
                for word in &mut divisor[..STEP] {
                    *word = a.add(*word, *word);
                }
                let next = remainder::<A, N, { N - 1 }, { STEP + 1 }>(a, resize(a, rest), q, resize(a, divisor));
                rest = resize(a, next);
                root[STEP + 1] = a.mul(rest[0], reciprocal);
            }
        });
    });
    shorten(a, root)
}

#[inline(always)]
fn shorten<A: Select, const K: usize>(a: A, words: [A::V; MAX_WORDS]) -> [A::V; K] {
    if const { K == 2 } {
        let (high, low) = super::gates::fast_two_sum(a, words[0], words[1]);
        return resize(a, [high, low]);
    }
    let mut result = sweep::<A, K>(a, resize(a, words));
    result[K - 1] = a.add(result[K - 1], words[K]);
    result
}
