//! Entry-by-entry operations on slices: the entry point of each real type.

mod loops;
mod source;

pub use loops::{apply, apply_to_scalars};
pub use source::Source;

use super::{Format, composite, convert};
use crate::arith::Ieee;
use crate::math::Op;
use crate::math::arithmetic::{Add, AddWord, Div, Mul, MulAdd, MulAddExact, MulWord, Sqrt, Sub};
use crate::math::elementary::{Elementary, FiveWords, Function};
use bytemuck::{bytes_of, cast_slice_mut};

/// Fills a slice with the results of an operation, given a source for each argument.
pub type MapKernel = fn(Op, &[Source], &mut [u8]);

pub const DD: MapKernel = doubles::<2, 3>;
pub const TD: MapKernel = doubles::<3, 4>;
pub const QD: MapKernel = doubles::<4, 5>;
pub const DS: MapKernel = singles::<2, 2, 3>;
pub const TS: MapKernel = singles::<3, 3, 4>;
pub const QS: MapKernel = singles::<4, 3, 4>;

/// The [`MapKernel`] of `f32` and `f64`, whose functions are the standard library's.
pub fn floats<W: Ieee>(op: Op, sources: &[Source], out: &mut [u8]) {
    let each = |out: &mut [u8], function: &dyn Fn([W; 2]) -> W| {
        let (out, last) = (cast_slice_mut::<u8, W>(out), sources[sources.len() - 1]);
        (0..out.len()).for_each(|i| out[i] = function([sources[0].get(out, i), last.get(out, i)]));
    };
    match op {
        Op::Function(function) => each(out, &|args| function.on_floats(args)),
        Op::IntegerPower(n) => each(out, &|[x, _]| W::narrow(x.widen().powf(n.into()))),
        _ => arithmetic::<W, 1>(op, sources, out),
    }
}

/// The [`MapKernel`] of `K` words of `f64`. `L` is `K + 1`.
fn doubles<const K: usize, const L: usize>(op: Op, sources: &[Source], out: &mut [u8]) {
    match op {
        Op::Function(function) => apply::<_, f64, K, 2>(Elementary::<L>(function), sources, out),
        Op::IntegerPower(n) => {
            let mut exponent = [0.0; K];
            exponent[0] = n.into();
            doubles::<K, L>(
                Function::Powi.into(),
                &[sources[0], Source::Value(bytes_of(&exponent))],
                out,
            );
        }
        _ => multi_word::<f64, K>(op, sources, out),
    }
}

/// The [`MapKernel`] of five words of `f64`, for the few steps that guard those of `Qd`.
pub fn five_words(op: Op, sources: &[Source], out: &mut [u8]) {
    let word = |value: &'static [f64; 5]| Source::Value(bytes_of(value));
    let (x, y) = (sources[0], sources[sources.len().min(2) - 1]);
    let (operation, sources) = match op {
        Op::Add => (FiveWords::MulAdd, [x, word(&[1.0, 0.0, 0.0, 0.0, 0.0]), y]),
        Op::Sub => (FiveWords::MulAdd, [y, word(&[-1.0, 0.0, 0.0, 0.0, 0.0]), x]),
        Op::Mul => (FiveWords::MulAdd, [x, y, word(&[-0.0; 5])]),
        Op::MulAdd => (FiveWords::MulAdd, [x, y, sources[2]]),
        Op::Div => (FiveWords::Div, [x, y, y]),
        Op::Function(Function::Ln) => (FiveWords::Ln, [x; 3]),
        Op::Function(Function::Ln1p) => (FiveWords::Ln1p, [x; 3]),
        Op::Function(Function::Atan2) => (FiveWords::Atan2, [x, y, y]),
        _ => unreachable!("five words have no {op:?}"),
    };
    apply::<_, f64, 5, 3>(operation, &sources, out);
}

/// The [`MapKernel`] of `K` words of `f32`, whose functions run in `WIDE` words of `f64`. Two of
/// those would hold the precision of three or four, but not always the gaps between them.
fn singles<const K: usize, const WIDE: usize, const L: usize>(
    op: Op,
    sources: &[Source],
    out: &mut [u8],
) {
    let (Op::Function(_) | Op::IntegerPower(_)) = op else {
        return multi_word::<f32, K>(op, sources, out);
    };
    let (narrow, wide) = (size_of::<[f32; K]>(), size_of::<[f64; WIDE]>());
    let (mut one, mut many);
    let memory: &mut [u8] = if out.len() == narrow {
        one = [[0.0; WIDE]; 2];
        cast_slice_mut(&mut one)
    } else {
        many = [[0.0; WIDE]; 2 * 64];
        cast_slice_mut(&mut many)
    };
    let (first, second) = memory.split_at_mut(memory.len() / 2);
    let chunk = first.len() / wide * narrow;
    for (index, out) in out.chunks_mut(chunk).enumerate() {
        let results = &mut first[..out.len() / narrow * wide];
        for (source, copy) in sources.iter().zip([&mut *results, &mut *second]) {
            match source.skip(index * chunk).reading(out) {
                Source::Slice(entries) => convert::words::<f32, K, f64, WIDE>(entries, copy),
                value => {
                    let value: [f32; K] = value.get(&[], 0);
                    convert::words::<f32, K, f64, WIDE>(bytes_of(&value), copy);
                    let copy = cast_slice_mut::<u8, [f64; WIDE]>(copy);
                    copy.fill(copy[0]);
                }
            }
        }
        doubles::<WIDE, L>(op, &[Source::Output, Source::Slice(second)][..sources.len()], results);
        convert::words::<f64, WIDE, f32, K>(results, out);
    }
}

/// Arithmetic, with the operations that only `MultiWord`'s methods use.
#[inline(always)]
fn multi_word<W: Ieee, const K: usize>(op: Op, sources: &[Source], out: &mut [u8]) {
    match op {
        Op::AddWord => apply_to_scalars::<_, W, K, 2>(AddWord, sources, out),
        Op::MulWord => apply_to_scalars::<_, W, K, 2>(MulWord, sources, out),
        Op::MulAddExact => apply_to_scalars::<_, W, K, 3>(MulAddExact, sources, out),
        _ => arithmetic::<W, K>(op, sources, out),
    }
}

#[inline(always)]
fn arithmetic<W: Ieee, const K: usize>(op: Op, sources: &[Source], out: &mut [u8]) {
    match op {
        Op::Add => apply::<_, W, K, 2>(Add, sources, out),
        Op::Sub => apply::<_, W, K, 2>(Sub, sources, out),
        Op::Mul => apply::<_, W, K, 2>(Mul, sources, out),
        Op::Div => apply::<_, W, K, 2>(Div, sources, out),
        Op::Sqrt => apply::<_, W, K, 1>(Sqrt, sources, out),
        Op::MulAdd => apply::<_, W, K, 3>(MulAdd, sources, out),
        Op::Special(function) => {
            composite::special(Format::real::<W, K>(), function, sources[0], out)
        }
        _ => unreachable!("single words have no {op:?}"),
    }
}
