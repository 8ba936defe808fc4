//! Reduction of a pencil to Hessenberg-triangular form.

use super::pencil::{A, B, Pencil};
use crate::blas::Side;
use crate::element::Element;
use crate::lapack::schur::transform::{annihilate, reflect};
use ndarray::ArrayRef2;

/// Makes A upper Hessenberg and keeps B upper triangular, by `A = U^H A V` and `B = U^H B V`, with `Q = Q U`
/// and `Z = Z V` (`gghrd`). B must hold zeros under its diagonal.
///
/// ```
/// # use {multiword::{Dd, lapack}, ndarray::{Array2, array}};
/// let (mut a, mut b) = (array![[1, 2, 3], [3, 5, 6], [4, 8, 9]].mapv(Dd::from), Array2::eye(3));
/// lapack::hessenberg_triangular(&mut a, &mut b, None, None);
/// assert!(a[[2, 0]] == 0.0 && b[[2, 1]] == 0.0);
/// ```
#[track_caller]
pub fn hessenberg_triangular<T: Element>(
    a: &mut ArrayRef2<T>,
    b: &mut ArrayRef2<T>,
    q: Option<&mut ArrayRef2<T>>,
    z: Option<&mut ArrayRef2<T>>,
) {
    let n = a.nrows();
    let mut pencil = Pencil::new(
        "hessenberg_triangular",
        [a, b],
        [q.map(|q| q.view_mut()), z.map(|z| z.view_mut())],
    );
    for j in 0..n.saturating_sub(2) {
        // Each reflector that clears an entry of A puts one under B's diagonal, and another takes that away.
        // Neither needs the rest of A, which then takes the whole column's in one pass from each side.
        let (mut lefts, mut rights) = (Vec::new(), Vec::new());
        for i in (j + 2..n).rev() {
            let [a, b] = &mut pencil.matrices;
            if a[[i, j]].is_zero() {
                continue;
            }
            let (left, head) = annihilate(i - 1..=i, |i| a[[i, j]]);
            (a[[i - 1, j]], a[[i, j]]) = (head, T::zero());
            reflect(Side::Left, &[left], b, i - 1..n);
            let (right, head) = annihilate([i, i - 1], |j| b[[i, j]].conjugate());
            (b[[i, i - 1]], b[[i, i]]) = (T::zero(), head.conjugate());
            reflect(Side::Right, &[right], &mut pencil.matrices[B], 0..i);
            pencil.record(Side::Left, left);
            pencil.record(Side::Right, right);
            lefts.push(left);
            rights.push(right);
        }
        reflect(Side::Left, &lefts, &mut pencil.matrices[A], j + 1..n);
        reflect(Side::Right, &rights, &mut pencil.matrices[A], 0..n);
        pencil.flush();
    }
}
