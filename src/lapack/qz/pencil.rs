//! A pencil under unitary transformations from both sides.

use crate::blas::{self, Side};
use crate::element::Element;
use crate::element::size::phase;
use crate::lapack::schur::transform::{ShortReflector, annihilate, reflect};
use crate::shape::{require, require_square};
use ndarray::{ArrayRef2, ArrayViewMut2};
use std::ops::Range;

/// The places of the two matrices in a [`Pencil`].
pub const A: usize = 0;
pub const B: usize = 1;

/// The Q or Z of a pencil if it is wanted, and the reflectors that it has yet to receive.
struct Basis<'a, T> {
    vectors: Option<ArrayViewMut2<'a, T>>,
    pending: Vec<ShortReflector<T>>,
}

/// `A = U^H A V` and `B = U^H B V`, with `Q = Q U` and `Z = Z V`.
pub struct Pencil<'a, T> {
    pub matrices: [ArrayViewMut2<'a, T>; 2],
    bases: [Basis<'a, T>; 2],
}

impl<'a, T: Element> Pencil<'a, T> {
    #[track_caller]
    pub fn new(
        routine: &str,
        matrices: [&'a mut ArrayRef2<T>; 2],
        bases: [Option<ArrayViewMut2<'a, T>>; 2],
    ) -> Self {
        let n = require_square(routine, matrices[A].shape());
        require(routine, matrices[B].dim() == (n, n), &[&[n, n], matrices[B].shape()]);
        for vectors in bases.iter().flatten() {
            require(routine, vectors.ncols() == n, &[&[n, n], vectors.shape()]);
        }
        Self {
            matrices: matrices.map(|a| a.view_mut()),
            bases: bases.map(|vectors| Basis { vectors, pending: Vec::new() }),
        }
    }

    /// Applies a reflector from the left, to the columns from `first` on.
    pub fn reflect_rows(&mut self, reflector: ShortReflector<T>, first: usize) {
        let columns = first..self.matrices[A].ncols();
        self.matrices
            .iter_mut()
            .for_each(|a| reflect(Side::Left, &[reflector], a, columns.clone()));
        self.record(Side::Left, reflector);
    }

    /// Applies a reflector from the right, to the rows before `end`.
    pub fn reflect_columns(&mut self, reflector: ShortReflector<T>, end: usize) {
        self.matrices.iter_mut().for_each(|a| reflect(Side::Right, &[reflector], a, 0..end));
        self.record(Side::Right, reflector);
    }

    /// Keeps a reflector for Q or Z.
    pub fn record(&mut self, side: Side, reflector: ShortReflector<T>) {
        self.bases[usize::from(side == Side::Right)].pending.push(reflector);
    }

    /// Gathers some `rows` of one matrix's column into the first. Both are zero there before the column `first`.
    pub fn clear_column(
        &mut self,
        which: usize,
        rows: impl Iterator<Item = usize> + Clone,
        column: usize,
        first: usize,
    ) {
        let (reflector, head) = annihilate(rows.clone(), |i| self.matrices[which][[i, column]]);
        self.reflect_rows(reflector, first);
        rows.zip([head, T::zero(), T::zero()])
            .for_each(|(i, x)| self.matrices[which][[i, column]] = x);
    }

    /// Gathers some `columns` of one matrix's row into the last. Both are zero there from the row `end` down.
    pub fn clear_row(&mut self, which: usize, row: usize, columns: Range<usize>, end: usize) {
        let (reflector, head) =
            annihilate(columns.clone().rev(), |j| self.matrices[which][[row, j]].conjugate());
        self.reflect_columns(reflector, end);
        columns
            .rev()
            .zip([head.conjugate(), T::zero(), T::zero()])
            .for_each(|(j, x)| self.matrices[which][[row, j]] = x);
    }

    /// Turns column `k` so that B's diagonal entry is real and not negative.
    pub fn make_positive(&mut self, k: usize) {
        self.flush();
        let entry = self.matrices[B][[k, k]];
        let factor = phase(entry).conjugate();
        if !factor.is_one() {
            for a in self.matrices.iter_mut().chain(&mut self.bases[1].vectors) {
                blas::scal(factor, &mut a.column_mut(k));
            }
            self.matrices[B][[k, k]] = T::from_real(entry.modulus());
        }
    }

    /// Brings Q and Z up to date.
    pub fn flush(&mut self) {
        for Basis { vectors, pending } in &mut self.bases {
            if let Some(vectors) = vectors {
                let rows = 0..vectors.nrows();
                reflect(Side::Right, pending, vectors, rows);
            }
            pending.clear();
        }
    }
}
