//! Complex and special functions, composed of calls to the real kernels.
//!
//! Nothing here is generic over a type or an instruction set, so it all compiles once. Every type is
//! evaluated in at least two `f64` words, a chunk at a time. A scalar is a chunk of one entry.

mod batch;
mod complex;
mod extended;
mod fixed;
mod fused;
mod reals;
mod special;

use super::Format;
use super::convert::{Convert, words};
use super::map::Source;
use super::scratch::{Scratch, Slot};
use crate::math::{Op, SpecialFunction};
use batch::Arena;
use bytemuck::{cast_slice, cast_slice_mut};
use reals::Reals;

/// The entries that are evaluated together: enough to repay the call of a kernel.
const CHUNK: usize = 128;
/// The words in a chunk of the widest complex type.
const CHUNK_WORDS: usize = CHUNK * 2 * 4;

/// Applies a quotient, root or elementary function to numbers of a complex format.
pub fn complex(format: Format, op: Op, sources: &[Source], out: &mut [u8]) {
    in_chunks(format, sources, out, &|words, arguments, out, memory| {
        complex::evaluate(op, words, arguments, out, memory);
    });
}

/// Applies a special function to numbers of a real format.
pub fn special(format: Format, function: SpecialFunction, source: Source, out: &mut [u8]) {
    in_chunks(format, &[source], out, &|words, arguments, out, memory| {
        special::evaluate(function, words, arguments[0], out, memory);
    });
}

/// Takes the words in a real number, a chunk of each argument, its results, and memory for an [`Arena`].
type Evaluate<'a> = &'a dyn Fn(usize, &[&[f64]], &mut [f64], &mut [f64]);

/// The `f64` words that a format is evaluated in, and the ways there and back unless it has them.
fn working_format(format: Format) -> (usize, Option<[Convert; 2]>) {
    match (format.word_size, format.words) {
        (8, 1) => (2, Some([words::<f64, 1, f64, 2>, words::<f64, 2, f64, 1>])),
        (4, 1) => (2, Some([words::<f32, 1, f64, 2>, words::<f64, 2, f32, 1>])),
        (4, 2) => (2, Some([words::<f32, 2, f64, 2>, words::<f64, 2, f32, 2>])),
        (4, 3) => (3, Some([words::<f32, 3, f64, 3>, words::<f64, 3, f32, 3>])),
        // Four words, so that the conversion is exact whatever gaps they have.
        (4, _) => (4, Some([words::<f32, 4, f64, 4>, words::<f64, 4, f32, 4>])),
        (_, count) => (count, None),
    }
}

fn in_chunks(format: Format, sources: &[Source], out: &mut [u8], evaluate: Evaluate) {
    let (words, conversions) = working_format(format);
    let entry_words = if format.size == format.part_size() { words } else { 2 * words };
    let widen = |from: &[u8], to: &mut [f64]| match conversions {
        Some([widen, _]) => widen(from, cast_slice_mut(to)),
        None => to.copy_from_slice(cast_slice(from)),
    };
    let mut scratch = Scratch::take(Slot::Formula);
    let memory = scratch.slice::<f64>(3 * CHUNK_WORDS + Arena::WORDS);
    let (results, memory) = memory.split_at_mut(CHUNK_WORDS);
    let (copies, memory) = memory.split_at_mut(2 * CHUNK_WORDS);
    for (index, out) in out.chunks_mut(CHUNK * format.size).enumerate() {
        let len = out.len() / format.size * entry_words;
        let mut arguments: [&[f64]; 2] = [&[]; 2];
        for ((argument, source), copy) in
            arguments.iter_mut().zip(sources).zip(copies.chunks_mut(CHUNK_WORDS))
        {
            let copy = &mut copy[..len];
            match source.skip(index * CHUNK * format.size) {
                Source::Slice(entries) if conversions.is_none() => {
                    *argument = cast_slice(&entries[..out.len()]);
                    continue;
                }
                Source::Slice(entries) => widen(&entries[..out.len()], copy),
                Source::Output => widen(out, copy),
                Source::Value(value) => {
                    copy.chunks_mut(entry_words).for_each(|copy| widen(value, copy))
                }
            }
            *argument = copy;
        }
        let arguments = &arguments[..sources.len()];
        match conversions {
            None => evaluate(words, arguments, cast_slice_mut(out), memory),
            Some([_, round]) => {
                evaluate(words, arguments, &mut results[..len], memory);
                round(cast_slice(&results[..len]), out);
            }
        }
    }
}
