//! Preconditioners that are built from the matrix.

use super::Operator;
use crate::element::Element;
use crate::element::size::leading_abs;
use crate::error::{Error, Result};
use crate::shape::require_square;
use crate::vector;
use ndarray::{Array1, ArrayRef1};
use sprs::CsMat;

fn check_pivot<T: Element>(pivot: T, column: usize) -> Result<T> {
    match leading_abs(pivot) {
        0.0 => Err(Error::Singular { column }),
        size if size.is_finite() => Ok(pivot),
        _ => Err(Error::NotFinite { row: column, column }),
    }
}

/// Division by the matrix's diagonal.
#[derive(Clone, Debug)]
pub struct Jacobi<T>(Array1<T>);

impl<T: Element> Jacobi<T> {
    /// From the diagonal of a matrix. It fails if an entry is zero or not finite.
    pub fn new(diagonal: &ArrayRef1<T>) -> Result<Self> {
        diagonal
            .iter()
            .enumerate()
            .map(|(column, &pivot)| check_pivot(pivot, column))
            .collect::<Result<_>>()
            .map(Self)
    }

    /// From a sparse matrix, whose entries may be of a narrower type.
    pub fn of_sparse<S: Element>(a: &CsMat<S>) -> Result<Self> {
        Self::new(&Array1::from_iter(
            a.diag_iter().map(|entry| entry.map_or(T::zero(), |&entry| entry.convert())),
        ))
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
    /// zero or not stored, and panics if the matrix is not square.
    #[track_caller]
    pub fn new<S: Element>(a: &CsMat<S>) -> Result<Self> {
        let n = require_square("Ilu0", &[a.rows(), a.cols()]);
        let (starts, columns, mut entries) =
            a.to_csr().map(|&entry| entry.convert::<T>()).into_raw_storage();
        let (mut diagonal, mut place) = (Vec::<usize>::with_capacity(n), vec![None; n]);
        for row in 0..n {
            let span = starts[row]..starts[row + 1];
            for at in span.clone() {
                if !leading_abs(entries[at]).is_finite() {
                    return Err(Error::NotFinite { row, column: columns[at] });
                }
                place[columns[at]] = Some(at);
            }
            for at in span.clone().take_while(|&at| columns[at] < row) {
                let pivot = diagonal[columns[at]];
                entries[at] = entries[at].divide(entries[pivot]);
                for above in pivot + 1..starts[columns[at] + 1] {
                    if let Some(own) = place[columns[above]] {
                        entries[own] = entries[own] - entries[at] * entries[above];
                    }
                }
            }
            check_pivot(place[row].map_or(T::zero(), |at| entries[at]), row)?;
            diagonal.extend(place[row]);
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
