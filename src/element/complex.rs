//! Entry-by-entry operations on complex numbers, from the real kernels.

use super::Real;
use crate::kernel::map::Source::{self, Output, Slice, Value};
use crate::kernel::scratch::{Scratch, Slot};
use crate::math::Op;
use crate::math::elementary::Function;
use bytemuck::{cast_slice, cast_slice_mut};
use num_complex::Complex;

/// Entries that are copied at a time.
const CHUNK: usize = 128;
/// The most copies that an operation makes.
const COPIES: usize = 6;

/// The [`MapKernel`](crate::kernel::map::MapKernel) of `Complex<T>`.
pub fn map<T: Real>(op: Op, sources: &[Source], out: &mut [u8]) {
    let out = cast_slice_mut::<u8, Complex<T>>(out);
    let source = |index: usize| sources.get(index).copied().unwrap_or(Output);
    match op {
        Op::Sqrt => (0..out.len()).for_each(|i| out[i] = square_root(sources[0].get(out, i))),
        Op::Function(function) => {
            (0..out.len()).for_each(|i| out[i] = evaluate(function, sources[0].get(out, i)));
        }
        _ => {
            let mut scratch = Scratch::take(Slot::Parts);
            for (index, out) in out.chunks_mut(CHUNK).enumerate() {
                let done = index * CHUNK * size_of::<Complex<T>>();
                let [x, y, c] = [0, 1, 2].map(|index| source(index).skip(done));
                let mut copies =
                    Copies { memory: scratch.slice(COPIES * out.len()), len: out.len() };
                match op {
                    Op::Add | Op::Sub => on_parts(op, &[copies.parts(x), copies.parts(y)], out),
                    Op::Div => copies.divide([x, y], out),
                    _ => copies.multiply(op, [x, y, c], out),
                }
            }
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

    /// `x conj(y) / |y|^2`, on numbers that are scaled into range.
    fn divide(&mut self, [x, y]: [Source; 2], out: &mut [Complex<T>]) {
        let mut in_range = |source| self.copy(source, out, |z| shift(z, -excess(z)));
        let (quotients, squares) = (in_range(x), in_range(y));
        squares.iter_mut().for_each(|z| z.im = -z.im);
        self.multiply(Op::Mul, [Output, Slice(cast_slice(squares)), Output], quotients);
        let swapped = Slice(cast_slice(self.copy(Output, squares, |z| Complex::new(z.im, z.re))));
        on_parts(Op::Mul, &[Output; 2], squares);
        on_parts(Op::MulAdd, &[swapped, swapped, Output], squares);
        on_parts(Op::Div, &[Output, Slice(cast_slice(squares))], quotients);
        for (i, &quotient) in quotients.iter().enumerate() {
            out[i] = finish_quotient(x.get(out, i), y.get(out, i), quotient);
        }
    }
}

fn is_finite<T: Real>(z: Complex<T>) -> bool {
    z.re.is_finite() && z.im.is_finite()
}

/// The exponent to take out of `z` so that its square has full precision: zero for most numbers.
fn excess<T: Real>(z: Complex<T>) -> i32 {
    let exponent = |x: f64| (x.abs().to_bits() >> 52) as i32 - 1023;
    let own = exponent(z.re.leading_f64()).max(exponent(z.im.leading_f64()));
    let room = (exponent(T::epsilon().leading_f64())
        - exponent(T::min_positive_value().leading_f64()))
        / 2;
    if own.abs() < room || own == 1024 || (z.re.is_zero() && z.im.is_zero()) { 0 } else { own }
}

fn shift<T: Real>(z: Complex<T>, exponent: i32) -> Complex<T> {
    if exponent == 0 { z } else { Complex::new(z.re.ldexp(exponent), z.im.ldexp(exponent)) }
}

/// Undoes the scaling of `x / y`, and gives the limits for a zero or infinite `y`.
fn finish_quotient<T: Real>(x: Complex<T>, y: Complex<T>, scaled: Complex<T>) -> Complex<T> {
    if y.im.is_zero() && !(is_finite(scaled) && y.re.is_finite()) {
        x.unscale(y.re)
    } else if (y.re.is_infinite() || y.im.is_infinite()) && is_finite(x) {
        Complex::new(T::zero(), T::zero())
    } else {
        shift(scaled, excess(x) - excess(y))
    }
}

/// The principal root, with each part accurate by itself.
fn square_root<T: Real>(z: Complex<T>) -> Complex<T> {
    if !is_finite(z) || (z.re.is_zero() && z.im.is_zero()) {
        return z.sqrt();
    }
    let (half, two) = (excess(z) / 2, T::one() + T::one());
    let z = shift(z, -2 * half);
    let larger = ((z.re.abs() + z.norm()) / two).sqrt();
    let smaller = z.im.abs() / (two * larger);
    let (re, im) = if z.re.is_sign_negative() { (smaller, larger) } else { (larger, smaller) };
    shift(Complex::new(re, im.copysign(z.im)), half)
}

/// num-complex's functions, which `vector` offers for complex entries.
fn evaluate<T: Real>(function: Function, z: Complex<T>) -> Complex<T> {
    match function {
        Function::Exp => z.exp(),
        Function::Ln => z.ln(),
        Function::Sin => z.sin(),
        Function::Cos => z.cos(),
        Function::Tan => z.tan(),
        Function::Sinh => z.sinh(),
        Function::Cosh => z.cosh(),
        Function::Tanh => z.tanh(),
        _ => unreachable!("`vector` takes only real entries for {function:?}"),
    }
}
