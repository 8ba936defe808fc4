//! Reduction of a Hermitian matrix to real tridiagonal form, and the QR iteration on that.

use super::delayed::{DelayedUpdate, Structure};
use super::householder::Reflector;
use super::qr_iteration::{Band, Unreduced};
use super::rotations::{Rotations, givens};
use crate::blas;
use crate::element::size::ldexp;
use crate::element::{Element, Real};
use ndarray::{ArrayRef2, s};

/// `A = Q T Q^H`, over the lower triangle (`hetrd`). Returns T, and the `tau` of the reflectors of Q,
/// which lie under the first row as `qr` would leave them.
pub fn reduce<T: Element>(a: &mut ArrayRef2<T>) -> (Band<T::Real>, Vec<T>) {
    let n = a.nrows();
    let mut a = DelayedUpdate::new(a.view_mut(), Structure::Hermitian);
    let (mut band, mut taus) = (Band::default(), Vec::new());
    for k in 0..n {
        let column = a.column(k, k);
        band.diagonal.push(column[0].real_part());
        if k + 1 < n {
            let reflector = Reflector::of(column.slice(s![1..]).to_owned());
            let (v, tau) = (&reflector.v, reflector.tau);
            let mut w = a.times(tau, k + 1, v);
            blas::axpy(-ldexp(tau * blas::dotc(&w, v), -1), v, &mut w);
            a.subtract(v, &w);
            a.subtract(&w, v);
            a.advance(k + 1);
            band.off_diagonal.push(reflector.beta);
            taus.push(reflector.store(a.stored.slice_mut(s![k + 1.., k])));
        }
    }
    (band, taus)
}

/// One implicit QR step with Wilkinson's shift.
pub fn sweep<R: Real>(Unreduced { first, d, e, .. }: Unreduced<R>, rotations: &mut Rotations<R>) {
    let last = e.len();
    let gap = ldexp(d[last - 1] - d[last], -1);
    let wilkinson =
        d[last] - e[last - 1] * (e[last - 1] / (gap + gap.hypot(e[last - 1]).copysign(gap)));
    let (mut x, mut bulge) = (d[0] - wilkinson, e[0]);
    for k in 0..last {
        let (c, s, r) = givens(x, bulge);
        if k > 0 {
            e[k - 1] = r;
        }
        let mixed = (d[k + 1] - d[k]).mul_add(s, ldexp(c, 1) * e[k]);
        let moved = s * mixed;
        (d[k], d[k + 1], e[k]) = (d[k] + moved, d[k + 1] - moved, c.mul_add(mixed, -e[k]));
        if k + 1 < last {
            (x, bulge, e[k + 1]) = (e[k], s * e[k + 1], c * e[k + 1]);
        }
        rotations.push(first + k, c, s);
    }
}
