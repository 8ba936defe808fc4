//! Sums and dot products of slices.

use super::accumulator::{Accumulator, FLUSH_PERIOD};
use super::tail::Tail;
use crate::arith::{Backend, Ieee, MAX_WIDTH, Plain, Select, Simd, Task, unrolled};
use crate::math::words::{magnitude, normalise};
use crate::network::levels::{accumulate, merge};
use bytemuck::{bytes_of, cast_slice};
use std::marker::PhantomData;

/// Reduces two slices of one length into a number. That is anything not finite if a term is, or
/// on overflow.
pub type ReduceKernel = fn(&[u8], &[u8], &mut [u8]);

/// What a reduction adds for each index.
pub trait Term {
    fn add<A: Select, const X: usize, const K: usize>(
        a: A,
        sums: [A::V; K],
        factors: [[A::V; X]; 2],
    ) -> [A::V; K];
}

macro_rules! terms {
    ($($(#[$doc:meta])* $name:ident = |$a:ident, $sums:ident, $factors:pat_param| $next:expr;)*) => {$(
        $(#[$doc])*
        pub struct $name;

        impl Term for $name {
            #[inline(always)]
            fn add<A: Select, const X: usize, const K: usize>(
                $a: A,
                $sums: [A::V; K],
                $factors: [[A::V; X]; 2],
            ) -> [A::V; K] {
                $next
            }
        }
    )*};
}

terms! {
    /// `x * y`.
    DotTerm = |a, sums, [x, y]| accumulate(a, sums, x, y);
    /// `x`.
    SumTerm = |a, sums, [x, _]| merge(a, sums, x);
    /// `|x|`.
    AbsTerm = |a, sums, [x, _]| merge(a, sums, magnitude(a, x));
}

/// The partial sums of a reduction: one word of each, then the next.
type Partials<W, const K: usize> = [[W; MAX_WIDTH]; K];

/// Partial sums in a reduction. They are as many on every CPU, so that the bits are the same.
const fn lanes<W>() -> usize {
    128 / size_of::<W>()
}

/// A [`ReduceKernel`] over the terms `R`, from numbers of `X` words to one of `K`.
pub fn reduce<R: Term, W: Ieee, const X: usize, const K: usize>(
    x: &[u8],
    y: &[u8],
    out: &mut [u8],
) {
    let (x, y, mut partials) = (cast_slice(x), cast_slice(y), [[W::ZERO; MAX_WIDTH]; K]);
    Backend::current().run(&mut Reduction::<R, W, X, K>(x, y, &mut partials, PhantomData));
    add_partials(&mut partials, x.len(), out);
}

struct Reduction<'a, R, W, const X: usize, const K: usize>(
    &'a [[W; X]],
    &'a [[W; X]],
    &'a mut Partials<W, K>,
    PhantomData<R>,
);

impl<R: Term, W: Ieee, const X: usize, const K: usize> Task<W> for &mut Reduction<'_, R, W, X, K> {
    type Output = ();

    /// Term `i` goes to partial sum `i % lanes`.
    #[inline(always)]
    fn run<A: Simd<Word = W>>(self, a: A) {
        let (lanes, len) = (lanes::<W>(), self.0.len());
        let whole = len / lanes * lanes;
        let ((x, x_tail), (y, y_tail)) = (self.0.split_at(whole), self.1[..len].split_at(whole));
        for lane in (0..lanes.min(len)).step_by(A::WIDTH) {
            let mut total = [[a.number(0.0); K]];
            if !x_tail.is_empty() {
                let (mut tail, from) = (Tail::default(), lane.min(x_tail.len()));
                let x = a.split(tail.read::<A>(&x_tail[from..]));
                total[0] = R::add(a, total[0], [x, a.split(tail.read::<A>(&y_tail[from..]))]);
            }
            for (x, y) in x.chunks(lanes * FLUSH_PERIOD).zip(y.chunks(lanes * FLUSH_PERIOD)) {
                let mut sums = Accumulator::new(a);
                for (step, (x, y)) in x.chunks_exact(lanes).zip(y.chunks_exact(lanes)).enumerate() {
                    let factors = [a.split(&x[lane..]), a.split(&y[lane..])];
                    sums.add(
                        a,
                        step,
                        #[inline(always)]
                        |_, sum| R::add(a, sum, factors),
                    );
                }
                sums.flush(a, &mut total);
            }
            for word in 0..K {
                a.store(total[0][word], &mut self.2[word][lane..]);
            }
        }
    }
}

/// Adds the partial sums of so many terms in a tree.
#[inline(never)]
fn add_partials<W: Ieee, const K: usize>(
    partials: &mut Partials<W, K>,
    terms: usize,
    out: &mut [u8],
) {
    let a = Plain::default();
    unrolled!(HALF in [16, 8, 4, 2, 1] {
        if HALF < terms.min(lanes::<W>()) {
            for lane in 0..HALF {
                let (mut low, mut high) = ([W::ZERO; K], [W::ZERO; K]);
                for word in 0..K {
                    (low[word], high[word]) = (partials[word][lane], partials[word][lane + HALF]);
                }
                let sum = merge(a, low, high);
                for word in 0..K {
                    partials[word][lane] = sum[word];
                }
            }
        }
    });
    let mut sum: [W; K] = normalise(a, std::array::from_fn(|word| partials[word][0]));
    // An overflow inside a gate can reach the low words alone.
    if !sum[K - 1].is_finite() {
        sum[0] = sum[K - 1];
    }
    out.copy_from_slice(bytes_of(&sum));
}
