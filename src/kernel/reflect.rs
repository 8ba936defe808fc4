//! Sequences of short Householder reflectors on the rows of a finite matrix: the steps of a bulge chase.

use super::pack::Lines;
use super::scratch::{Scratch, Slot};
use super::tail::Tail;
use crate::arith::{Backend, Ieee, Simd, Task, unrolled};
use crate::math::words::normalise;
use crate::network::levels::{accumulate, sweep};
use crate::network::{neg, splat};
use crate::view::{View, ViewMut};
use bytemuck::{cast_slice, cast_slice_mut};
use std::marker::PhantomData;

/// The two or three rows that a reflector combines.
#[derive(Clone, Copy, Default)]
pub struct Rows {
    pub indices: [usize; 3],
    pub len: usize,
}

/// Hermitian reflectors `I + t v^H`, where `v` starts with 1 and `t` is a real multiple of it.
#[derive(Clone, Copy)]
pub struct Reflectors<'a> {
    pub rows: &'a [Rows],
    /// Five entries for each: `v` without its 1, and `t`.
    pub factors: &'a [u8],
    /// The index by which `rows` names the matrix's first row.
    pub top: usize,
    /// Whether to apply their conjugates, as a product from the right does to the transpose.
    pub conjugate: bool,
}

/// Applies reflectors in order to a real or complex matrix of any layout.
pub type ReflectKernel = fn(Reflectors, ViewMut);

/// The [`ReflectKernel`] for `K` words.
pub fn reflect<W: Ieee, const K: usize>(reflectors: Reflectors, matrix: ViewMut) {
    if matrix.entry_size() == size_of::<[W; K]>() {
        Backend::current().run(&mut Reflect::<W, K, 1>(reflectors, [matrix], PhantomData));
    } else {
        Backend::current().run(&mut Reflect::<W, K, 2>(reflectors, matrix.parts(), PhantomData));
    }
}

struct Reflect<'a, 'm, W, const K: usize, const PARTS: usize>(
    Reflectors<'a>,
    [ViewMut<'m>; PARTS],
    PhantomData<W>,
);

impl<W: Ieee, const K: usize, const PARTS: usize> Task<W> for &mut Reflect<'_, '_, W, K, PARTS> {
    type Output = ();

    #[inline(always)]
    fn run<A: Simd<Word = W>>(self, a: A) {
        let (Reflectors { rows, factors, top, conjugate }, (m, n)) = (self.0, self.1[0].dim());
        let mut scratch = Scratch::take(Slot::Panel);
        let (panel, mut tail) = (scratch.slice::<[A::V; K]>(m * PARTS), Tail::default());
        for left in (0..n).step_by(A::WIDTH) {
            for part in 0..PARTS {
                Lines(self.1[part].view().transposed()).pack(a, left, 0..m, &mut panel[part * m..]);
            }
            for (rows, factors) in rows.iter().zip(cast_slice::<_, [[[W; K]; PARTS]; 5]>(factors)) {
                for part in 0..PARTS {
                    let place = |row: usize, of_factor: usize| {
                        rows.indices[row] - top + m * (part ^ of_factor)
                    };
                    reflect_part(a, rows.len, factors, (part == 1) != conjugate, place, panel);
                }
            }
            for (part, matrix) in self.1.iter_mut().enumerate() {
                let panel = &mut panel[part * m..][..m];
                if PARTS == 1 && matrix.has_contiguous_rows() {
                    for (row, &words) in matrix.row_slices_mut().zip(&*panel) {
                        tail.write(a, normalise(a, words), &mut row[left..]);
                    }
                    continue;
                }
                for words in &mut *panel {
                    a.join(normalise(a, *words), cast_slice_mut(words));
                }
                let numbers =
                    View::from_bytes(cast_slice(panel), (m, A::WIDTH), size_of::<[W; K]>());
                let lanes = A::WIDTH.min(n - left);
                matrix
                    .view_mut()
                    .column_block(left..left + lanes)
                    .copy_from(numbers.column_block(0..lanes));
            }
        }
    }
}

/// On real and imaginary parts, a complex reflector is two real ones that commute: along `v`, and along
/// `i v`. This applies one of them. `place` finds what a row's factor meets with each of its parts.
#[inline(always)]
fn reflect_part<A: Simd, const K: usize, const PARTS: usize>(
    a: A,
    len: usize,
    factors: &[[[A::Word; K]; PARTS]; 5],
    negates_imaginary: bool,
    place: impl Fn(usize, usize) -> usize,
    panel: &mut [[A::V; K]],
) {
    let mut sum = panel[place(0, 0)];
    for row in 1..len {
        unrolled!(PART in [0, 1] {
            if const { PART < PARTS } {
                let v = splat(a, factors[row - 1][PART]);
                let v = if PART == 1 && negates_imaginary { neg(a, v) } else { v };
                sum = accumulate(a, sum, v, panel[place(row, PART)]);
            }
        });
    }
    let sum = sweep(a, sum);
    for row in 0..len {
        unrolled!(PART in [0, 1] {
            if const { PART < PARTS } && (PART == 0 || row > 0) {
                let t = splat(a, factors[2 + row][PART]);
                let t = if PART == 1 && negates_imaginary { neg(a, t) } else { t };
                panel[place(row, PART)] = sweep(a, accumulate(a, panel[place(row, PART)], t, sum));
            }
        });
    }
}
