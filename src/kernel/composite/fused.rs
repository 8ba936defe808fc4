//! The loop of a [`Fused`] step.

use crate::arith::{Backend, Simd, Task};
use crate::math::elementary::fused::Fused;

/// Writes the step's results for each lane of `args`.
#[inline(never)]
pub fn run<F: Fused<K, N, M>, const K: usize, const N: usize, const M: usize>(
    step: F,
    args: [&[f64]; N],
    results: [&mut [f64]; M],
) {
    let (args, results) = (args.map(|x| x.as_chunks().0), results.map(|x| x.as_chunks_mut().0));
    let backend = Backend::current();
    let backend = if args[0].len() < backend.width::<f64>() { Backend::Scalar } else { backend };
    backend.run(Run::<F, K, N, M> { step, args, results });
}

struct Run<'a, F, const K: usize, const N: usize, const M: usize> {
    step: F,
    args: [&'a [[f64; K]]; N],
    results: [&'a mut [[f64; K]]; M],
}

impl<F: Fused<K, N, M>, const K: usize, const N: usize, const M: usize> Task<f64>
    for Run<'_, F, K, N, M>
{
    type Output = ();

    #[inline(always)]
    fn run<A: Simd<Word = f64>>(self, a: A) {
        let len = self.args[0].len();
        for vector in 0..len.div_ceil(A::WIDTH) {
            // The last vector overlaps the one before.
            let at = (vector * A::WIDTH).min(len - A::WIDTH);
            let mut args = [[a.number(0.0); K]; N];
            for i in 0..N {
                args[i] = a.split(&self.args[i][at..]);
            }
            let results = self.step.compute(a, args);
            for i in 0..M {
                a.join(results[i], &mut self.results[i][at..]);
            }
        }
    }
}
