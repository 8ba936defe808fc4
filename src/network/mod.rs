//! The branch-free networks, each written once over [`Arith`].
//!
//! A `K`-word number is the exact sum of its words, largest first. It is *normalised* when adding
//! a word to the one before changes nothing. Networks take normalised inputs, and the order of
//! their gates is part of the algorithm. The fused multiply-add is Kouya's (arXiv:2607.11391);
//! addition and multiplication are Zhang and Aiken's (SC 2025). With `K = 1` each network is the
//! word's own operation.

mod add;
pub mod biased;
mod divide;
mod fma;
pub mod gates;
pub mod levels;
mod mul;

pub use add::add;
pub use divide::{div, sqrt};
pub use fma::fma;
#[cfg(feature = "internals")]
pub use fma::{fma_levels, fma_safe};
pub use mul::mul;

use crate::arith::{Arith, unrolled};

/// The most words that a network handles: four, and one to guard them.
pub const MAX_WORDS: usize = 5;

/// The first `N` words of `x`, padded with zeros.
#[inline(always)]
pub fn resize<A: Arith, const K: usize, const N: usize>(a: A, x: [A::V; K]) -> [A::V; N] {
    let mut words = [a.number(0.0); N];
    unrolled!(I in [0, 1, 2, 3, 4] {
        if const { I < K && I < N } {
            words[I] = x[I];
        }
    });
    words
}

/// `-x`.
#[inline(always)]
pub fn neg<A: Arith, const K: usize>(a: A, mut x: [A::V; K]) -> [A::V; K] {
    for word in 0..K {
        x[word] = a.neg(x[word]);
    }
    x
}

/// `x` times a power of two, word by word.
#[inline(always)]
pub fn scale<A: Arith, const K: usize>(a: A, mut x: [A::V; K], factor: A::V) -> [A::V; K] {
    for word in 0..K {
        x[word] = a.mul(x[word], factor);
    }
    x
}

/// The same number in each lane.
#[inline(always)]
pub fn splat<A: Arith, const K: usize>(a: A, x: [A::Word; K]) -> [A::V; K] {
    let mut words = [a.constant(x[0]); K];
    for word in 1..K {
        words[word] = a.constant(x[word]);
    }
    words
}

/// Calls the network for `K` words, out of those for one, two, three and four.
macro_rules! by_words {
    ($a:ident, $k:ident, [$one:expr, $two:ident, $three:ident, $four:ident]($($argument:ident),*)) => {{
        use $crate::network::resize;
        if const { $k == 1 } {
            resize($a, [$one])
        } else if const { $k == 2 } {
            resize($a, $two($a, $(resize($a, $argument)),*))
        } else if const { $k == 3 } {
            resize($a, $three($a, $(resize($a, $argument)),*))
        } else {
            resize($a, $four($a, $(resize($a, $argument)),*))
        }
    }};
}
use by_words;
