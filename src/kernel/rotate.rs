//! Sequences of plane rotations on the rows of a finite matrix.

use super::pack::Lines;
use super::scratch::{Scratch, Slot};
use super::tail::Tail;
use crate::arith::{Backend, Ieee, Simd, Task};
use crate::math::words::normalise;
use crate::network::levels::{accumulate, product, sweep};
use crate::network::{neg, splat};
use crate::view::ViewMut;
use bytemuck::cast_slice;

/// Applies rotations in order, given each one's row, each one's `[c, s]`, and a matrix with
/// contiguous rows. Rows
/// `x = row` and `y = row + 1` become `c x + s y` and `c y - s x`.
pub type RotateKernel = fn(&[usize], &[u8], ViewMut);

/// The [`RotateKernel`] for `K` words.
pub fn rotate<W: Ieee, const K: usize>(rows: &[usize], factors: &[u8], matrix: ViewMut) {
    Backend::current().run(&mut Rotate::<W, K>(rows, cast_slice(factors), matrix));
}

struct Rotate<'a, 'm, W, const K: usize>(&'a [usize], &'a [[[W; K]; 2]], ViewMut<'m>);

impl<W: Ieee, const K: usize> Task<W> for &mut Rotate<'_, '_, W, K> {
    type Output = ();

    #[inline(always)]
    fn run<A: Simd<Word = W>>(self, a: A) {
        let (m, n) = self.2.dim();
        let mut scratch = Scratch::take(Slot::Panel);
        let (panel, mut tail) = (scratch.slice::<[A::V; K]>(m), Tail::default());
        for left in (0..n).step_by(A::WIDTH) {
            Lines(self.2.view().transposed()).pack(a, left, 0..m, panel);
            for (&row, &[c, s]) in self.0.iter().zip(self.1) {
                let (c, s) = (splat(a, c), splat(a, s));
                let (x, y) = (panel[row], panel[row + 1]);
                panel[row] = sweep(a, accumulate(a, product(a, s, y), c, x));
                panel[row + 1] = sweep(a, accumulate(a, product(a, c, y), neg(a, s), x));
            }
            for (row, &words) in self.2.row_slices_mut().zip(&*panel) {
                tail.write(a, normalise(a, words), &mut row[left..]);
            }
        }
    }
}
