//! Entry-by-entry sums and products of complex numbers, from the real kernels.

use super::Real;
use crate::kernel::composite;
use crate::kernel::map::Source::{self, Output, Slice, Value};
use crate::kernel::scratch::{Scratch, Slot};
use crate::math::Op;
use bytemuck::{cast_slice, cast_slice_mut};
use num_complex::Complex;

/// Entries that are copied at a time.
const CHUNK: usize = 128;
/// The most copies that an operation makes.
const COPIES: usize = 5;

/// The [`MapKernel`](crate::kernel::map::MapKernel) of `Complex<T>`.
pub fn map<T: Real>(op: Op, sources: &[Source], out: &mut [u8]) {
    if !matches!(op, Op::Add | Op::Sub | Op::Mul | Op::MulAdd) {
        return composite::complex(T::complex_table().format, op, sources, out);
    }
    let mut scratch = Scratch::take(Slot::Parts);
    for (index, out) in cast_slice_mut::<u8, Complex<T>>(out).chunks_mut(CHUNK).enumerate() {
        let done = index * CHUNK * size_of::<Complex<T>>();
        let [x, y, c] =
            [0, 1, 2].map(|at| sources.get(at).map_or(Output, |source| source.skip(done)));
        let mut copies = Copies { memory: scratch.slice(COPIES * out.len()), len: out.len() };
        match op {
            Op::Add | Op::Sub => on_parts(op, &[copies.parts(x), copies.parts(y)], out),
            _ => copies.multiply(op, [x, y, c], out),
        }
    }
}

/// Runs a real kernel on both parts at once.
fn on_parts<T: Real>(op: Op, sources: &[Source], out: &mut [Complex<T>]) {
    (T::table().map)(op, sources, cast_slice_mut(out));
}

/// Room for copies of a chunk of `len` entries.
struct Copies<'a, T> {
    memory: &'a mut [Complex<T>],
    len: usize,
}

impl<'a, T: Real> Copies<'a, T> {
    /// A fresh copy of a source, with `change` applied.
    #[inline(always)]
    fn copy(
        &mut self,
        source: Source,
        out: &[Complex<T>],
        change: impl Fn(Complex<T>) -> Complex<T>,
    ) -> &'a mut [Complex<T>] {
        let copy = self.memory.split_off_mut(..self.len).expect("the copies were counted");
        match source.reading(cast_slice(out)) {
            Slice(entries) => {
                copy.iter_mut().zip(cast_slice(entries)).for_each(|(copy, &z)| *copy = change(z))
            }
            value => copy.fill(change(value.get(out, 0))),
        }
        copy
    }

    /// A source as its parts in turn.
    fn parts<'s>(&mut self, source: Source<'s>) -> Source<'s>
    where
        'a: 's,
    {
        if let Value(_) = source {
            Slice(cast_slice(self.copy(source, &[], |z| z)))
        } else {
            source
        }
    }

    /// Part 0 or 1 of a source, in the places of both.
    fn doubled<'s>(&mut self, source: Source<'s>, out: &[Complex<T>], part: usize) -> Source<'s>
    where
        'a: 's,
    {
        if let Value(z) = source {
            return Value(&z[part * size_of::<T>()..][..size_of::<T>()]);
        }
        let double = |z: Complex<T>| Complex::new([z.re, z.im][part], [z.re, z.im][part]);
        Slice(cast_slice(self.copy(source, out, double)))
    }

    /// `x y + c` is `re(x) y + c`, and then `im(x) (i y)` more. `Op::Mul` has no `c`.
    fn multiply(&mut self, op: Op, [x, y, c]: [Source; 3], out: &mut [Complex<T>]) {
        let turned = Slice(cast_slice(self.copy(y, out, |z| Complex::new(-z.im, z.re))));
        let second = [self.doubled(x, out, 1), turned, Output];
        on_parts(op, &[self.doubled(x, out, 0), self.parts(y), self.parts(c)], out);
        on_parts(Op::MulAdd, &second, out);
    }
}
