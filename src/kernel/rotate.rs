//! Sequences of plane rotations on the rows of a finite matrix.

use super::Stored;
use super::pack::Lines;
use super::scratch::{Scratch, Slot};
use crate::arith::{Backend, Task, Vector};
use crate::kernel::map::Padding;
use crate::math::words::normalise;
use crate::network::levels::{accumulate, product, sweep};
use crate::network::{neg, splat};
use ndarray::ArrayViewMut2;

/// Turns rows `x = row` and `y = row + 1` into `c x + s y` and `c y - s x`.
#[derive(Clone, Copy)]
pub struct Givens<T> {
    pub row: usize,
    pub c: T,
    pub s: T,
}

/// Applies the rotations in order. The rows must be contiguous.
pub fn rotate<T: Stored<K>, const K: usize>(
    backend: Backend,
    turns: &[Givens<T>],
    matrix: ArrayViewMut2<T>,
) {
    backend.run(Rotate::<T, K>(turns, matrix));
}

struct Rotate<'a, 'm, T, const K: usize>(&'a [Givens<T>], ArrayViewMut2<'m, T>);

impl<T: Stored<K>, const K: usize> Task<T::Word> for Rotate<'_, '_, T, K> {
    type Output = ();

    #[inline(always)]
    fn run<A: Vector<Word = T::Word>>(self, a: A) {
        let Self(turns, mut matrix) = self;
        let (m, n) = matrix.dim();
        let (mut scratch, mut padded) = (Scratch::take(Slot::Panel), Padding::default());
        let panel = scratch.slice::<[A::V; K]>(m);
        for left in (0..n).step_by(A::WIDTH) {
            Lines(matrix.t()).pack(a, left, 0..m, panel);
            for turn in turns {
                let (c, s): ([A::V; K], [A::V; K]) =
                    (splat(a, bytemuck::cast(turn.c)), splat(a, bytemuck::cast(turn.s)));
                let (x, y) = (panel[turn.row], panel[turn.row + 1]);
                panel[turn.row] = sweep(a, accumulate(a, product(a, s, y), c, x));
                panel[turn.row + 1] = sweep(a, accumulate(a, product(a, c, y), neg(a, s), x));
            }
            for (row, &words) in matrix.outer_iter_mut().zip(&*panel) {
                let row = T::words_mut(row.into_slice().expect("rows are contiguous"));
                padded.write(a, normalise(a, words), &mut row[left..]);
            }
        }
    }
}
