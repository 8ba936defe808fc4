//! The accumulate-and-carry loop that every long sum runs.

use crate::arith::Arith;
use crate::network::levels::{merge, sweep};

/// Steps between carries down the levels.
pub const CARRY_PERIOD: usize = 8;
/// Steps before a sum is added to its total and started afresh. On constant data, whose roundings
/// all lean one way, the error grows with this.
pub const FLUSH_PERIOD: usize = 64;

/// `R` running sums of at most [`FLUSH_PERIOD`] terms, each as `K` [levels](crate::network::levels).
pub struct Accumulator<A: Arith, const K: usize, const R: usize>(pub [[A::V; K]; R]);

impl<A: Arith, const K: usize, const R: usize> Accumulator<A, K, R> {
    #[inline(always)]
    pub fn new(a: A) -> Self {
        Self([[a.number(0.0); K]; R])
    }

    /// Takes step number `step`, in which `add_term(row, sum)` gives each row's next sum.
    #[inline(always)]
    pub fn add(&mut self, a: A, step: usize, add_term: impl Fn(usize, [A::V; K]) -> [A::V; K]) {
        for row in 0..R {
            self.0[row] = add_term(row, self.0[row]);
        }
        if step % CARRY_PERIOD == CARRY_PERIOD - 1 {
            for row in 0..R {
                self.0[row] = sweep(a, self.0[row]);
            }
        }
    }

    /// Adds the sums to their totals.
    #[inline(always)]
    pub fn flush(self, a: A, totals: &mut [[A::V; K]; R]) {
        for row in 0..R {
            totals[row] = sweep(a, merge(a, totals[row], self.0[row]));
        }
    }
}
