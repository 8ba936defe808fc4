//! An operation's two loops, on SIMD vectors and on scalars, and how a slice is shared between them.

use super::Source;
use crate::arith::{Backend, Ieee, Simd, Task, Twin, unrolled};
use crate::kernel::Format;
use crate::kernel::scratch::{Scratch, Slot};
use crate::math::Operation;
use crate::network::splat;
use crate::view::ViewMut;
use bytemuck::{cast_slice, cast_slice_mut};
use std::marker::PhantomData;

/// Applies `operation` to numbers of `K` words. Arguments that have no source are zero.
#[inline(always)]
pub fn apply<O: Operation<W, K, N>, W: Ieee, const K: usize, const N: usize>(
    operation: O,
    sources: &[Source],
    out: &mut [u8],
) {
    let (compiled, size) = (Compiled(operation, PhantomData), size_of::<[W; K]>());
    if out.len() <= O::FEW * size {
        return compiled.on_scalars(sources, out);
    }
    let vector = Backend::current().width::<W>() * size;
    Loops {
        code: &compiled,
        format: &const { Format::real::<W, K>() },
        vector,
        few: O::FEW * size,
    }
    .cover(sources, out);
}

/// [`apply`] for an operation that has no SIMD loop.
#[inline(never)]
pub fn apply_to_scalars<O: Operation<W, K, N>, W: Ieee, const K: usize, const N: usize>(
    operation: O,
    sources: &[Source],
    out: &mut [u8],
) {
    let out = cast_slice_mut::<u8, [W; K]>(out);
    for index in 0..out.len() {
        let mut args = [[W::ZERO; K]; N];
        for i in 0..N {
            if let Some(source) = sources.get(i) {
                args[i] = source.get(out, index);
            }
        }
        out[index] = operation.evaluate(args);
    }
}

/// The results of the vector at which the SIMD loop stopped, with NaN for the rare arguments: every
/// leading word, then every second word, and so on.
type Stopped = Option<[u64; 64]>;

/// An operation's compiled code.
trait Code {
    /// Computes whole vectors, and returns the bytes that are done. It stops at a vector with
    /// rare arguments, so that its loop makes no calls.
    fn on_vectors(&self, sources: &[Source], out: &mut [u8], stopped: &mut Stopped) -> usize;
    fn on_scalars(&self, sources: &[Source], out: &mut [u8]);
}

struct Compiled<O, W, const K: usize, const N: usize>(O, PhantomData<W>);

impl<O: Operation<W, K, N>, W: Ieee, const K: usize, const N: usize> Code for Compiled<O, W, K, N> {
    fn on_vectors(&self, sources: &[Source], out: &mut [u8], stopped: &mut Stopped) -> usize {
        let (sources, out) = (Typed::all(sources), cast_slice_mut(out));
        let mut run = Run::<O, W, K, N> { operation: self.0, sources, out, stopped };
        Backend::current().run(&mut run) * size_of::<[W; K]>()
    }

    #[inline(always)]
    fn on_scalars(&self, sources: &[Source], out: &mut [u8]) {
        apply_to_scalars(self.0, sources, out);
    }
}

struct Run<'a, O, W, const K: usize, const N: usize> {
    operation: O,
    sources: [Typed<'a, [W; K]>; N],
    out: &'a mut [[W; K]],
    stopped: &'a mut Stopped,
}

impl<O: Operation<W, K, N>, W: Ieee, const K: usize, const N: usize> Task<W>
    for &mut Run<'_, O, W, K, N>
{
    type Output = usize;

    #[inline(always)]
    fn run<A: Simd<Word = W>>(self, a: A) -> usize {
        if const { A::WIDTH == 1 } {
            return 0;
        }
        let mut start = 0;
        // Two registers in step hide too little of such latency, and four do.
        if const { O::IS_ONE_CHAIN && A::REGISTERS >= 16 } {
            start = self.until_rare(Twin::new(a), 0).0;
        }
        let (done, rare) = self.until_rare(a, start);
        if let Some(results) = rare {
            let planes: &mut [W] = cast_slice_mut(self.stopped.insert([0; _]));
            for word in 0..K {
                a.store(results[word], &mut planes[word * A::WIDTH..]);
            }
        }
        done
    }
}

impl<O: Operation<W, K, N>, W: Ieee, const K: usize, const N: usize> Run<'_, O, W, K, N> {
    /// Computes vectors from entry `at` on, and returns where it stopped, with the results there
    /// if that was for rare arguments.
    #[inline(always)]
    fn until_rare<A: Simd<Word = W>>(&mut self, a: A, mut at: usize) -> (usize, Option<[A::V; K]>) {
        let (operation, sources) = (self.operation, self.sources);
        for out in self.out[at..].chunks_exact_mut(A::WIDTH) {
            let mut args = [[a.number(0.0); K]; N];
            unrolled!(I in [0, 1, 2] {
                if const { I < N } {
                    args[I] = match sources[I] {
                        Typed::Value(value) => splat(a, *value),
                        Typed::Slice(slice) => a.split(&slice[at..]),
                        Typed::Output => a.split(out),
                    };
                }
            });
            let (mut result, holds) = operation.ordinary(a, args);
            if a.any(a.not(holds)) {
                result[0] = a.select(holds, result[0], a.number(f64::NAN));
                return (at, Some(result));
            }
            a.join(result, out);
            at += A::WIDTH;
        }
        (at, None)
    }
}

/// A [`Source`] whose bytes have been cast, outside the loop.
#[derive(Clone, Copy)]
enum Typed<'a, T> {
    Slice(&'a [T]),
    Value(&'a T),
    Output,
}

impl<'a, T: bytemuck::Pod> Typed<'a, T> {
    #[inline]
    fn all<const N: usize>(sources: &[Source<'a>]) -> [Self; N] {
        std::array::from_fn(|i| match sources.get(i) {
            Some(Source::Slice(bytes)) => Self::Slice(cast_slice(bytes)),
            Some(Source::Value(bytes)) => Self::Value(bytemuck::from_bytes(bytes)),
            Some(Source::Output) => Self::Output,
            None => Self::Value(bytemuck::from_bytes(&cast_slice(&[0u64; 4])[..size_of::<T>()])),
        })
    }
}

/// An operation with its sizes, all in bytes.
struct Loops<'a> {
    code: &'a dyn Code,
    format: &'static Format,
    vector: usize,
    /// The longest tail that is quicker on scalars.
    few: usize,
}

/// Up to three sources, each passed through `change`.
#[inline(always)]
fn changed<'a, 'b>(
    sources: &[Source<'a>],
    change: impl Fn(Source<'a>) -> Source<'b>,
) -> [Source<'b>; 3] {
    std::array::from_fn(|i| sources.get(i).map_or(Source::Output, |&source| change(source)))
}

impl Loops<'_> {
    fn cover(&self, sources: &[Source], out: &mut [u8]) {
        if self.vector == self.format.size {
            return self.code.on_scalars(sources, out);
        }
        let whole = out.len() - out.len() % self.vector;
        if out.len() - whole <= self.few {
            return self.mostly_on_vectors(sources, out);
        }
        let mut scratch = Scratch::take(Slot::Panel);
        let (last, memory) = scratch.bytes(4 * self.vector).split_at_mut(self.vector);
        // The last vector overlaps the one before, so it is computed while its arguments are intact.
        let start = out.len().saturating_sub(self.vector);
        let mut arguments = changed(sources, |source| source.reading(out).skip(start));
        if whole == 0 {
            for (source, buffer) in
                arguments[..sources.len()].iter_mut().zip(memory.chunks_exact_mut(self.vector))
            {
                if let Source::Slice(entries) = *source {
                    // Repeating an entry cannot make a vector rare, as zeros could.
                    buffer[..out.len()].copy_from_slice(&entries[..out.len()]);
                    ViewMut::from_row(&mut buffer[out.len()..], self.format.size)
                        .fill(&entries[..self.format.size]);
                    *source = Source::Slice(buffer);
                }
            }
        }
        self.mostly_on_vectors(&arguments[..sources.len()], last);
        self.mostly_on_vectors(sources, &mut out[..whole]);
        let rest = &mut out[start..];
        rest.copy_from_slice(&last[..rest.len()]);
    }

    /// Runs the SIMD loop, and sends rare arguments and the tail to the scalar one.
    fn mostly_on_vectors(&self, sources: &[Source], out: &mut [u8]) {
        let from = |start: usize| changed(sources, |source| source.skip(start));
        let (size, mut stopped, mut done) = (self.format.size, None, 0);
        while out.len() - done >= self.vector {
            done +=
                self.code.on_vectors(&from(done)[..sources.len()], &mut out[done..], &mut stopped);
            if let Some(results) = &stopped {
                let (planes, word_size): (&[u8], _) = (cast_slice(results), self.format.word_size);
                let plane = self.vector / self.format.words;
                for lane in (0..plane).step_by(word_size) {
                    let out = &mut out[done..done + size];
                    if self.format.leading(&planes[lane..]).is_nan() {
                        self.code.on_scalars(&from(done)[..sources.len()], out);
                    } else {
                        for (word, out) in out.chunks_exact_mut(word_size).enumerate() {
                            out.copy_from_slice(&planes[word * plane + lane..][..word_size]);
                        }
                    }
                    done += size;
                }
                stopped = None;
            }
        }
        if done < out.len() {
            self.code.on_scalars(&from(done)[..sources.len()], &mut out[done..]);
        }
    }
}
