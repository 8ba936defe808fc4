//! A matrix under a sequence of unitary similarity transformations.

use super::block::{Roots, square_at};
use super::transform::{ShortReflector, Transform, annihilate, reflect};
use crate::blas::Side;
use crate::element::Element;
use crate::element::size::ldexp;
use ndarray::{ArrayRef2, ArrayViewMut2};
use num_traits::Float;
use std::ops::Range;

/// How much of a Schur decomposition is kept up to date.
#[derive(Clone, Copy, PartialEq)]
pub enum Wanted {
    /// The diagonal blocks alone.
    Values,
    Form,
    /// The form, and the transformations that the Schur vectors are to receive.
    Vectors,
}

/// `H = U^H H U`, for one U after another.
pub struct Similarity<'a, T> {
    pub h: ArrayViewMut2<'a, T>,
    wanted: Wanted,
    /// What the vectors have yet to receive.
    pub pending: Vec<Transform<T>>,
}

impl<'a, T: Element> Similarity<'a, T> {
    pub fn new(h: ArrayViewMut2<'a, T>, wanted: Wanted) -> Self {
        Self { h, wanted, pending: Vec::new() }
    }

    /// Finishes a transformation that has been applied to the diagonal block `done` of the unreduced
    /// block `active`. That block's share is a call of its own, so its bits do not depend on what is wanted.
    pub fn spread(&mut self, transform: Transform<T>, done: Range<usize>, active: Range<usize>) {
        transform.apply(Side::Left, &mut self.h, done.end..active.end);
        transform.apply(Side::Right, &mut self.h, active.start..done.start);
        if self.wanted != Wanted::Values {
            let n = self.h.ncols();
            transform.apply(Side::Left, &mut self.h, active.end..n);
            transform.apply(Side::Right, &mut self.h, 0..active.start);
        }
        if self.wanted == Wanted::Vectors {
            self.pending.push(transform);
        }
    }

    /// Makes the 2 by 2 block at `k` triangular, or gives a conjugate pair equal diagonal entries (`lanv2`).
    pub fn standardise(&mut self, k: usize) {
        let [[a, b], [c, d]] = square_at(&self.h, k);
        if c.is_zero() {
            return;
        }
        match Roots::of([[a, b], [c, d]]) {
            Roots::Apart([first, second], vector) => {
                self.turn(annihilate(k..k + 2, |i| vector[i - k]).0, k);
                (self.h[[k, k]], self.h[[k + 1, k]], self.h[[k + 1, k + 1]]) =
                    (first, T::zero(), second);
            }
            Roots::Pair(_) if a == d => {}
            Roots::Pair(_) => {
                // The angle has tan 2θ = (d - a) / (b + c), and (cos 2θ + 1, sin 2θ) points along it.
                let (sum, gap) = ((b + c).real_part(), (d - a).real_part());
                let direction = [sum + sum.hypot(gap).copysign(sum), gap].map(T::from_real);
                self.turn(annihilate(k..k + 2, |i| direction[i - k]).0, k);
                let mean = d + ldexp(a - d, -1);
                (self.h[[k, k]], self.h[[k + 1, k + 1]]) = (mean, mean);
                // Rounding may have made the pair real.
                self.standardise(k);
            }
        }
    }

    fn turn(&mut self, reflector: ShortReflector<T>, k: usize) {
        reflect(Side::Left, &[reflector], &mut self.h, k..k + 2);
        reflect(Side::Right, &[reflector], &mut self.h, k..k + 2);
        self.spread(Transform::Reflectors(vec![reflector]), k..k + 2, k..k + 2);
    }
}

/// Multiplies the vectors by each transformation in turn.
pub fn accumulate<T: Element>(transforms: Vec<Transform<T>>, z: &mut ArrayRef2<T>) {
    // Reflectors that follow each other go in one pass, which packs each column once.
    let (rows, mut run) = (0..z.nrows(), Vec::new());
    for transform in transforms {
        if let Transform::Reflectors(reflectors) = transform {
            run.extend(reflectors);
        } else {
            reflect(Side::Right, &std::mem::take(&mut run), z, rows.clone());
            transform.apply(Side::Right, z, rows.clone());
        }
    }
    reflect(Side::Right, &run, z, rows);
}
