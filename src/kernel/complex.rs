//! Entry-by-entry operations on complex numbers, from the real kernels.

use super::map::{Map, Source};
use super::scratch::{Scratch, Slot};
use super::{Entry, Number};
use crate::arith::Backend;
use crate::math::Basic;
use crate::math::elementary::Function;
use Source::{Output, Slice, Value};
use num_complex::Complex;

const CHUNK: usize = 128;
/// The most copies that an operation makes.
const PLANES: usize = 6;

impl<T: Number> Entry for Complex<T> {
    const COST: usize = 4 * T::COST;

    fn apply(backend: Backend, map: Map, sources: [Source<Self>; 3], out: &mut [Self]) {
        match map {
            Map::Basic(Basic::Sqrt) => {
                (0..out.len()).for_each(|i| out[i] = square_root(sources[0].get(out, i)))
            }
            Map::Function(function) => {
                (0..out.len()).for_each(|i| out[i] = evaluate(function, sources[0].get(out, i)));
            }
            Map::Basic(operation) => {
                let mut scratch = Scratch::take(Slot::Parts);
                for (index, out) in out.chunks_mut(CHUNK).enumerate() {
                    let sources = sources.map(|source| source.skip(index * CHUNK));
                    let mut planes = Planes(backend, scratch.slice(PLANES * out.len()), out.len());
                    match operation {
                        Basic::Add | Basic::Sub => planes.add(operation, sources, out),
                        Basic::Div => planes.divide(sources, out),
                        _ => planes.multiply(operation, sources, out),
                    }
                }
            }
        }
    }
}

/// Room for copies of a chunk, and its length. Each step is a real kernel on both parts at once.
struct Planes<'a, T>(Backend, &'a mut [Complex<T>], usize);

impl<'a, T: Number> Planes<'a, T> {
    /// A fresh copy of a source, with `change` applied.
    #[inline(always)]
    fn copy(
        &mut self,
        source: Source<Complex<T>>,
        out: &[Complex<T>],
        change: impl Fn(Complex<T>) -> Complex<T>,
    ) -> &'a mut [Complex<T>] {
        let plane = self.1.split_off_mut(..self.2).expect("the planes were counted");
        match source.reading(out) {
            Slice(entries) => {
                plane.iter_mut().zip(entries).for_each(|(copy, &z)| *copy = change(z))
            }
            value => plane.fill(change(value.get(out, 0))),
        }
        plane
    }

    /// A source as its parts in turn.
    fn parts<'s>(&mut self, source: Source<'s, Complex<T>>, out: &[Complex<T>]) -> Source<'s, T>
    where
        'a: 's,
    {
        if let Value(_) = source { Slice(self.copy(source, out, |z| z)) } else { source }.cast()
    }

    /// One part of a source, in the places of both.
    fn doubled(
        &mut self,
        source: Source<Complex<T>>,
        out: &[Complex<T>],
        part: impl Fn(Complex<T>) -> T,
    ) -> Source<'a, T> {
        match source {
            Value(z) => Value(part(z)),
            _ => Slice(self.copy(source, out, |z| Complex::new(part(z), part(z)))).cast(),
        }
    }

    fn run(&self, operation: Basic, sources: [Source<T>; 3], out: &mut [Complex<T>]) {
        T::apply(self.0, Map::Basic(operation), sources, bytemuck::cast_slice_mut(out));
    }

    fn add(
        &mut self,
        operation: Basic,
        [x, y, _]: [Source<Complex<T>>; 3],
        out: &mut [Complex<T>],
    ) {
        let sources = [self.parts(x, out), self.parts(y, out), Output];
        self.run(operation, sources, out);
    }

    /// `x y + c` is `re(x) y + c`, and then `im(x) (i y)` more.
    fn multiply(
        &mut self,
        operation: Basic,
        [x, y, c]: [Source<Complex<T>>; 3],
        out: &mut [Complex<T>],
    ) {
        let turned = Slice(self.copy(y, out, |z| Complex::new(-z.im, z.re))).cast();
        let second = [self.doubled(x, out, |z| z.im), turned, Output];
        let first = [self.doubled(x, out, |z| z.re), self.parts(y, out), self.parts(c, out)];
        self.run(operation, first, out);
        self.run(Basic::MulAdd, second, out);
    }

    /// `x conj(y) / |y|^2`, on numbers that are scaled into range.
    fn divide(&mut self, [x, y, _]: [Source<Complex<T>>; 3], out: &mut [Complex<T>]) {
        let quotients = self.copy(x, out, |z| shift(z, -excess(z)));
        let squares = self.copy(y, out, |z| shift(z, -excess(z)).conj());
        self.multiply(Basic::Mul, [Output, Slice(squares), Output], quotients);
        let swapped = Slice(self.copy(Output, squares, |z| Complex::new(z.im, z.re))).cast();
        self.run(Basic::Mul, [Output; 3], squares);
        self.run(Basic::MulAdd, [swapped, swapped, Output], squares);
        self.run(Basic::Div, [Output, Slice(squares).cast(), Output], quotients);
        for (i, &quotient) in quotients.iter().enumerate() {
            out[i] = finish_quotient(x.get(out, i), y.get(out, i), quotient);
        }
    }
}

fn is_finite<T: Number>(z: Complex<T>) -> bool {
    z.re.is_finite() && z.im.is_finite()
}

/// The exponent to take out of `z` so that its square has full precision: zero for most numbers.
fn excess<T: Number>(z: Complex<T>) -> i32 {
    let exponent = |x: f64| (x.abs().to_bits() >> 52) as i32 - 1023;
    let own = exponent(z.re.leading_f64()).max(exponent(z.im.leading_f64()));
    let room = (exponent(T::epsilon().leading_f64())
        - exponent(T::min_positive_value().leading_f64()))
        / 2;
    if own.abs() < room || own == 1024 || (z.re.is_zero() && z.im.is_zero()) { 0 } else { own }
}

fn shift<T: Number>(z: Complex<T>, exponent: i32) -> Complex<T> {
    if exponent == 0 { z } else { Complex::new(z.re.ldexp(exponent), z.im.ldexp(exponent)) }
}

/// Undoes the scaling of `x / y`, and gives the limits for a zero or infinite `y`.
fn finish_quotient<T: Number>(x: Complex<T>, y: Complex<T>, scaled: Complex<T>) -> Complex<T> {
    if y.im.is_zero() && !(is_finite(scaled) && y.re.is_finite()) {
        x.unscale(y.re)
    } else if (y.re.is_infinite() || y.im.is_infinite()) && is_finite(x) {
        Complex::new(T::zero(), T::zero())
    } else {
        shift(scaled, excess(x) - excess(y))
    }
}

/// The principal root, with each part accurate by itself.
fn square_root<T: Number>(z: Complex<T>) -> Complex<T> {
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
fn evaluate<T: Number>(function: Function, z: Complex<T>) -> Complex<T> {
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
