//! Reduction of a tall matrix to real upper bidiagonal form, and the QR iteration on that.

use super::delayed::{DelayedUpdate, Structure};
use super::householder::Reflector;
use super::qr_iteration::{Band, Unreduced};
use super::rotations::{Rotations, givens};
use crate::element::size::{ldexp, leading_abs};
use crate::element::{Element, Real};
use ndarray::{ArrayRef2, s};

/// `A = Q B P^H` (`gebrd`). Returns B, and the `tau` of the reflectors of Q and of P. Those of Q lie as
/// `qr` would leave them, and those of P likewise in the transpose, under its first row.
pub fn reduce<T: Element>(a: &mut ArrayRef2<T>) -> (Band<T::Real>, [Vec<T>; 2]) {
    let n = a.ncols();
    let mut a = DelayedUpdate::new(a.view_mut(), Structure::General);
    let (mut band, mut left, mut right) = (Band::default(), Vec::new(), Vec::new());
    for k in 0..n {
        let down = Reflector::of(a.column(k, k));
        band.diagonal.push(down.beta);
        left.push(down.store(a.stored.slice_mut(s![k.., k])));
        if k + 1 < n {
            a.subtract(&down.v, &a.adjoint_times(down.tau, k + 1, &down.v));
            let across = Reflector::of(a.conjugate_row(k, k + 1));
            band.off_diagonal.push(across.beta);
            right.push(across.store(a.stored.slice_mut(s![k, k + 1..])));
            a.subtract(&a.times(across.tau, k + 1, &across.v), &across.v);
            a.advance(k + 1);
        }
    }
    (band, [left, right])
}

/// One implicit QR step (Golub and Kahan).
pub fn sweep<R: Real>(block: Unreduced<R>, [left, right]: &mut [Rotations<R>; 2]) {
    let Unreduced { first, d, e, negligible } = block;
    if d.iter_mut().filter(|d| leading_abs(**d) <= negligible).map(R::set_zero).count() > 0 {
        return sweep_without_shift(first, d, e, left, right);
    }
    let last = e.len();
    let sigma = smaller_singular_value(d[last - 1], e[last - 1], d[last]);
    let (mut x, mut bulge) = ((d[0].abs() - sigma) * (d[0].signum() + sigma / d[0]), e[0]);
    for k in 0..last {
        let (c, s, r) = givens(x, bulge);
        if k > 0 {
            e[k - 1] = r;
        }
        (x, e[k]) = (c.mul_add(d[k], s * e[k]), c.mul_add(e[k], -s * d[k]));
        (bulge, d[k + 1]) = (s * d[k + 1], c * d[k + 1]);
        right.push(first + k, c, s);

        let (c, s, r) = givens(x, bulge);
        (d[k], x, d[k + 1]) = (r, c.mul_add(e[k], s * d[k + 1]), c.mul_add(d[k + 1], -s * e[k]));
        if k + 1 < last {
            (bulge, e[k + 1]) = (s * e[k + 1], c * e[k + 1]);
        }
        left.push(first + k, c, s);
    }
    e[last - 1] = x;
}

/// The step of Demmel and Kahan, which takes a zero on the diagonal to the corner and splits it off.
fn sweep_without_shift<R: Real>(
    first: usize,
    d: &mut [R],
    e: &mut [R],
    left: &mut Rotations<R>,
    right: &mut Rotations<R>,
) {
    let (mut right_c, mut left_c, mut left_s) = (R::one(), R::one(), R::zero());
    for k in 0..e.len() {
        let (c, s, r) = givens(d[k] * right_c, e[k]);
        if k > 0 {
            e[k - 1] = left_s * r;
        }
        (left_c, left_s, d[k]) = givens(left_c * r, d[k + 1] * s);
        right_c = c;
        right.push(first + k, c, s);
        left.push(first + k, left_c, left_s);
    }
    let corner = d[e.len()] * right_c;
    (d[e.len()], e[e.len() - 1]) = (corner * left_c, corner * left_s);
}

/// Of the matrix `[[f, g], [0, h]]`, without cancellation.
fn smaller_singular_value<R: Real>(f: R, g: R, h: R) -> R {
    let (f, h) = (f.abs(), h.abs());
    f * (h / ldexp((f + h).hypot(g) + (f - h).hypot(g), -1))
}
