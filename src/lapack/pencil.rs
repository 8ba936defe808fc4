//! Reduction of a Hermitian-definite pencil to one matrix.

use super::{Transpose, factorization_work, solve_triangular};
use crate::blas::Diagonal::NonUnit;
use crate::blas::Triangle::Lower;
use crate::driver::threads;
use crate::element::Element;
use crate::shape::{require, require_square};
use ndarray::{Array2, ArrayRef2, s};

/// Writes `L^-1 A L^-H` over the lower triangle of a Hermitian A, where L is the lower triangle of
/// `factor` (`hegst`).
///
/// If `B = L L^H`, the result has the eigenvalues of `A v = λ B v`, and its vectors are `L^H v`.
///
/// ```
/// use multiword::{Dd, lapack};
/// use ndarray::array;
///
/// let mut a = array![[4, 0], [2, 10]].mapv(Dd::from);
/// lapack::reduce_pencil(&mut a, &array![[2, 0], [1, 3]].mapv(Dd::from));
/// assert!(a[[0, 0]] == 1.0 && a[[1, 0]] == 0.0 && a[[1, 1]] == 1.0);
/// ```
#[track_caller]
pub fn reduce_pencil<T: Element>(a: &mut ArrayRef2<T>, factor: &ArrayRef2<T>) {
    let n = require_square("reduce_pencil", a.shape());
    require("reduce_pencil", factor.dim() == (n, n), &[a.shape(), factor.shape()]);
    threads::in_pool(factorization_work::<T>(a.dim()), || {
        let mut half = Array2::from_shape_fn((n, n), |(i, j)| match i.cmp(&j) {
            std::cmp::Ordering::Less => a[[j, i]].conjugate(),
            std::cmp::Ordering::Equal => T::from_real(a[[i, i]].real_part()),
            std::cmp::Ordering::Greater => a[[i, j]],
        });
        solve_triangular(Lower, Transpose::No, NonUnit, factor, &mut half);
        // The second solve stops at the diagonal, for a block of rows at a time.
        let height = n.div_ceil(4).next_multiple_of(16).max(16);
        for (top, end) in (0..n).step_by(height).map(|top| (top, n.min(top + height))) {
            let mut rows =
                Array2::from_shape_fn((end, end - top), |(j, i)| half[[top + i, j]].conjugate());
            solve_triangular(
                Lower,
                Transpose::No,
                NonUnit,
                &factor.slice(s![..end, ..end]),
                &mut rows,
            );
            for j in 0..end {
                (top.max(j)..end).for_each(|i| a[[i, j]] = rows[[j, i - top]].conjugate());
            }
        }
        a.diag_mut().mapv_inplace(|x| T::from_real(x.real_part()));
    });
}
