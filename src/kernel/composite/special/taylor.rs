//! Taylor series about the nodes of a grid, whose coefficients are computed on first use.

use crate::kernel::composite::batch::Batch;
use crate::kernel::composite::{CHUNK, Reals};
use crate::math::constants::Wide;
use crate::math::dyadic::Dyadic;
use dashu_int::IBig;
use std::sync::OnceLock;

/// The terms that a series keeps.
pub const TERMS: usize = 38;
/// Binary places of the fixed-point numbers that coefficients are given in.
pub const PLACES: usize = 448;
/// The nodes are the numbers with this many bits behind the leading one. Every node from 1/2 up is
/// thus a whole number of 64ths.
const NODE_BITS: u32 = 5;

pub struct Coefficients {
    words: [Wide; TERMS],
    /// The leading words again, side by side, for the terms that need no more.
    leading: [f64; TERMS],
}

/// How fast a series falls: term `k` is below `2^(first - k step)` times the size of its sum, or of
/// whatever else its error is held to.
#[derive(Clone, Copy)]
pub struct Decay {
    pub first: i32,
    pub step: i32,
}

/// An argument is within a 64th of its node, and no function here has a singularity nearer than zero.
/// The first terms of `ln_gamma` are large beside its absolute error.
const ON_THE_GRID: Decay = Decay { first: 12, step: NODE_BITS as i32 + 1 };

/// The series about each of the first `NODES` nodes from 1/2 up.
pub struct Table<const NODES: usize> {
    series: [OnceLock<Box<Coefficients>>; NODES],
    /// The coefficients about a node, which is given in 64ths.
    derive: fn(i64) -> Vec<IBig>,
}

/// The nodes in so many doublings from 1/2, both ends included.
pub const fn nodes_in(doublings: usize) -> usize {
    (doublings << NODE_BITS) + 1
}

const DROPPED_BITS: u32 = f64::MANTISSA_DIGITS - 1 - NODE_BITS;

/// The node nearest `x`.
pub fn node(x: f64) -> f64 {
    f64::from_bits((x.to_bits() + (1 << (DROPPED_BITS - 1))) >> DROPPED_BITS << DROPPED_BITS)
}

impl<const NODES: usize> Table<NODES> {
    pub const fn new(derive: fn(i64) -> Vec<IBig>) -> Self {
        Self { series: [const { OnceLock::new() }; NODES], derive }
    }

    #[inline]
    fn about(&self, node: f64) -> &Coefficients {
        let index = (node.to_bits() - 0.5f64.to_bits()) >> DROPPED_BITS;
        self.series[index as usize].get_or_init(|| round(&(self.derive)((64.0 * node) as i64)))
    }

    /// The sums at `h` from these nodes, in `words` words.
    pub fn sum<'a>(&self, nodes: &[f64], h: Batch<'a>, words: usize) -> Batch<'a> {
        let mut series = [self.about(nodes[0]); CHUNK];
        series.iter_mut().zip(nodes).for_each(|(series, &node)| *series = self.about(node));
        sum(h, &series[..h.len()], ON_THE_GRID, words)
    }
}

pub fn round(coefficients: &[IBig]) -> Box<Coefficients> {
    let round = |integer: &IBig| {
        Dyadic { integer: integer.clone(), exponent: -(PLACES as isize) }.to_words()
    };
    let words: [Wide; TERMS] = std::array::from_fn(|k| round(&coefficients[k]));
    Box::new(Coefficients { words, leading: words.map(|words| words[0]) })
}

/// Sums each lane's series at `h` by Horner's rule, for an error that is small in the words of `h`.
/// Each term gets only the words that its size calls for, up to the `words` of the result.
pub fn sum<'a>(h: Batch<'a>, series: &[&Coefficients], decay: Decay, words: usize) -> Batch<'a> {
    let words_of_term = |k: usize| {
        let bits = 53 * h.words() as i32 + decay.first - decay.step * k as i32;
        words.min((bits.max(0) as usize).div_ceil(53))
    };
    let [long, all] =
        [1, 0].map(|words| (0..TERMS).take_while(|&k| words_of_term(k) > words).count());

    // Four lanes in step, since each sum is one chain of operations.
    let mut tails = [0.0; CHUNK];
    for first in (0..h.len()).step_by(4) {
        let lanes = [0, 1, 2, 3].map(|lane| (first + lane).min(h.len() - 1));
        let (steps, series) =
            (lanes.map(|lane| h.leading(lane)), lanes.map(|lane| &series[lane].leading));
        let sums = (long..all.min(TERMS)).rev().fold([0.0; 4], |sums: [f64; 4], k| {
            std::array::from_fn(|i| sums[i] * steps[i] + series[i][k])
        });
        tails[first..first + 4].copy_from_slice(&sums);
    }

    let mut argument = h.with_words(2);
    let mut sum = argument.singles(&tails);
    for k in (0..long.min(TERMS)).rev() {
        let words = words_of_term(k);
        if words > sum.words() {
            (sum, argument) = (sum.with_words(words), h.with_words(words));
        }
        let coefficients =
            h.arena().gather(words, series.iter().map(|series| &series.words[k][..]));
        sum = sum.mul_add(argument, coefficients);
    }
    sum.with_words(words)
}
