//! Eigenvalues and eigenvectors of a generalized Schur form.

use crate::blas::Side;
use crate::element::Element;
use crate::lapack::schur::block::{Roots, Square, blocks, square_at, to_complex};
use crate::lapack::schur::vectors::{Ratio, multiply_by_vectors};
use crate::shape::{require, require_same, require_square};
use ndarray::ArrayRef2;

/// `A B^-1` for the 2 by 2 blocks at `k`, where B is triangular.
pub fn quotient<T: Element>(a: &ArrayRef2<T>, b: &ArrayRef2<T>, k: usize) -> Square<T> {
    let b = square_at(b, k);
    square_at(a, k).map(|[first, second]| {
        let first = first.divide(b[0][0]);
        [first, (second - first * b[0][1]).divide(b[1][1])]
    })
}

/// The eigenvalues of the form that [`qz`](super::qz) leaves in S and P, in the order of the diagonal. A real
/// form gives exact conjugate pairs, with the positive imaginary part first. See the example there.
#[track_caller]
pub fn qz_eigenvalues<T: Element>(s: &ArrayRef2<T>, p: &ArrayRef2<T>) -> Vec<Ratio<T::Real>> {
    require_same("qz_eigenvalues", &[s.shape(), p.shape()]);
    let mut values = Vec::with_capacity(require_square("qz_eigenvalues", s.shape()));
    for block in blocks(s) {
        let k = block.start;
        match block.len() {
            1 => values.push(Ratio { alpha: to_complex(s[[k, k]]), beta: p[[k, k]].real_part() }),
            _ => values.extend(Roots::of(quotient(s, p, k)).values().map(Ratio::finite)),
        }
    }
    values
}

/// [`schur_vectors`](crate::lapack::schur_vectors) for the form that [`qz`](super::qz) leaves in S and P
/// (`tgevc`). Pass its Z for the right eigenvectors of the first pencil, or its Q for the left ones.
///
/// ```
/// # use {multiword::{Dd, blas::Side, lapack}, ndarray::{Array2, array}};
/// let (s, p) = (array![[1, 6], [0, 6]].mapv(Dd::from), array![[1, 0], [0, 2]].mapv(Dd::from));
/// let mut z = Array2::eye(2);
/// lapack::qz_vectors(Side::Right, &s, &p, &mut z);
/// assert_eq!(z[[0, 1]] / z[[1, 1]], 3.0);
/// ```
#[track_caller]
pub fn qz_vectors<T: Element>(
    side: Side,
    s: &ArrayRef2<T>,
    p: &ArrayRef2<T>,
    z: &mut ArrayRef2<T>,
) {
    let values = qz_eigenvalues(s, p);
    require("qz_vectors", z.ncols() == values.len(), &[s.shape(), z.shape()]);
    multiply_by_vectors(side, &[s.view(), p.view()], &values, z.view_mut());
}
