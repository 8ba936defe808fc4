//! Preconditioners that are built from the matrix.

use super::Operator;
use crate::element::Element;
use crate::element::size::leading_abs;
use crate::error::{Error, Result};
use crate::shape::require_square;
use crate::vector;
use ndarray::{Array1, ArrayRef1};
use num_traits::Zero;
use sprs::CsMat;

fn is_finite(x: impl Element) -> bool {
    leading_abs(x).is_finite()
}

/// An entry of the matrix, in the preconditioner's type.
fn convert_entry<S: Element, T: Element>(entry: S, (row, column): (usize, usize)) -> Result<T> {
    if !is_finite(entry) {
        Err(Error::NotFinite { row, column })
    } else if !T::IS_COMPLEX && !entry.imaginary_part().is_zero() {
        Err(Error::NotReal { row, column })
    } else {
        Some(entry.convert()).filter(|&converted| is_finite(converted)).ok_or(Error::Overflow)
    }
}

/// Division by the matrix's diagonal.
#[derive(Clone, Debug)]
pub struct Jacobi<T>(Array1<T>);

impl<T: Element> Jacobi<T> {
    /// From the diagonal of a matrix. It fails if an entry is zero or not finite.
    pub fn new(diagonal: &ArrayRef1<T>) -> Result<Self> {
        let entries = diagonal.iter().enumerate().map(|(row, &entry)| {
            if entry.is_zero() {
                Err(Error::ZeroDiagonal { row })
            } else {
                convert_entry(entry, (row, row))
            }
        });
        entries.collect::<Result<_>>().map(Self)
    }

    /// From a sparse matrix, whose entries may be of a narrower type. It also fails if they are
    /// complex and `T` is real.
    pub fn of_sparse<S: Element>(a: &CsMat<S>) -> Result<Self> {
        let mut diagonal = Array1::zeros(a.rows().min(a.cols()));
        for (&entry, (row, column)) in a {
            if row == column {
                diagonal[row] = convert_entry(entry, (row, column))?;
            } else if !T::IS_COMPLEX && !entry.imaginary_part().is_zero() {
                return Err(Error::NotReal { row, column });
            }
        }
        Self::new(&diagonal)
    }
}

impl<T: Element> Operator<ArrayRef1<T>> for Jacobi<T> {
    fn apply(&self, x: &ArrayRef1<T>, y: &mut ArrayRef1<T>) {
        vector::div(x, &self.0, y);
    }

    fn extent(&self) -> Option<(usize, usize)> {
        Some((self.0.len(), self.0.len()))
    }
}

/// The incomplete LU factorization that keeps to the matrix's own entries.
#[derive(Clone, Debug)]
pub struct Ilu0<T> {
    /// L below the diagonal and U from it on, by rows.
    factors: CsMat<T>,
    /// Where each row's diagonal entry is stored.
    diagonal: Vec<usize>,
}

impl<T: Element> Ilu0<T> {
    /// From a sparse matrix, whose entries may be of a narrower type. It fails on a pivot that is
    /// zero or not stored, or if the entries are complex and `T` is real. It panics if the matrix is
    /// not square.
    #[track_caller]
    pub fn new<S: Element>(a: &CsMat<S>) -> Result<Self> {
        let n = require_square("Ilu0", &[a.rows(), a.cols()]);
        let a = a.to_csr();
        // The row pointers of a sliced matrix need not start at zero.
        let (starts, columns) = (a.proper_indptr().into_owned(), a.indices().to_vec());
        let entries = a.iter().map(|(&entry, position)| convert_entry(entry, position));
        let mut entries = entries.collect::<Result<Vec<T>>>()?;
        // Where the current row stores each column.
        let mut place = vec![None; n];
        let mut diagonal = Vec::<usize>::with_capacity(n);
        for row in 0..n {
            let span = starts[row]..starts[row + 1];
            span.clone().for_each(|at| place[columns[at]] = Some(at));
            for at in span.clone().take_while(|&at| columns[at] < row) {
                let pivot = diagonal[columns[at]];
                entries[at] = entries[at].divide(entries[pivot]);
                for above in pivot + 1..starts[columns[at] + 1] {
                    if let Some(own) = place[columns[above]] {
                        entries[own] = entries[own] - entries[at] * entries[above];
                    }
                }
            }
            if !span.clone().all(|at| is_finite(entries[at])) {
                return Err(Error::Overflow);
            }
            match place[row] {
                Some(at) if !entries[at].is_zero() => diagonal.push(at),
                Some(at) if !a.data()[at].is_zero() => return Err(Error::IluBreakdown { row }),
                _ => return Err(Error::ZeroDiagonal { row }),
            }
            span.for_each(|at| place[columns[at]] = None);
        }
        Ok(Self { factors: CsMat::new((n, n), starts, columns, entries), diagonal })
    }
}

impl<T: Element> Operator<ArrayRef1<T>> for Ilu0<T> {
    fn apply(&self, x: &ArrayRef1<T>, y: &mut ArrayRef1<T>) {
        let (starts, columns, entries) =
            (self.factors.indptr(), self.factors.indices(), self.factors.data());
        for (row, &diagonal) in self.diagonal.iter().enumerate() {
            y[row] = (starts.index(row)..diagonal)
                .fold(x[row], |rest, at| rest - entries[at] * y[columns[at]]);
        }
        for (row, &diagonal) in self.diagonal.iter().enumerate().rev() {
            let rest = (diagonal + 1..starts.index(row + 1))
                .fold(y[row], |rest, at| rest - entries[at] * y[columns[at]]);
            y[row] = rest.divide(entries[diagonal]);
        }
    }

    fn extent(&self) -> Option<(usize, usize)> {
        Some(self.factors.shape())
    }
}
