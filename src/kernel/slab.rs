//! Many short sums of products at once, one in each lane: the rows of a sparse matrix.

use super::accumulator::{Accumulator, FLUSH_PERIOD};
use super::gemm::store;
use crate::arith::{Backend, Ieee, Simd, Task};
use crate::network::levels::accumulate;
use bytemuck::{cast_slice, cast_slice_mut};

/// Sums in a slab.
pub const SLAB: usize = crate::arith::MAX_WIDTH;
/// The most terms in each.
pub const SLAB_DEPTH: usize = FLUSH_PERIOD;

/// Given `x`, `y` and `sums`, makes `sums[i]` the sum of `x[step][i] * y[step][i]`, for `i` below
/// [`SLAB`]. The result says whether all are finite.
pub type SlabKernel = fn(&[u8], &[u8], &mut [u8]) -> bool;

/// The [`SlabKernel`] for `K` words.
pub fn sums<W: Ieee, const K: usize>(x: &[u8], y: &[u8], sums: &mut [u8]) -> bool {
    Backend::current().run(&mut Slab::<W, K>(cast_slice(x), cast_slice(y), cast_slice_mut(sums)))
}

struct Slab<'a, W, const K: usize>(&'a [[[W; K]; SLAB]], &'a [[[W; K]; SLAB]], &'a mut [[W; K]]);

impl<W: Ieee, const K: usize> Task<W> for &mut Slab<'_, W, K> {
    type Output = bool;

    #[inline(always)]
    fn run<A: Simd<Word = W>>(self, a: A) -> bool {
        let mut all_finite = true;
        for lane in (0..SLAB).step_by(A::WIDTH) {
            let mut sums = Accumulator::<A, K, 1>::new(a);
            for (step, (x, y)) in self.0.iter().zip(self.1).enumerate() {
                let (x, y) = (a.split(&x[lane..]), a.split(&y[lane..]));
                sums.add(
                    a,
                    step,
                    #[inline(always)]
                    |_, sum| accumulate(a, sum, x, y),
                );
            }
            let totals = sums.0;
            all_finite &= store(a, &totals, &mut self.2[lane..], 0, A::WIDTH);
        }
        all_finite
    }
}
