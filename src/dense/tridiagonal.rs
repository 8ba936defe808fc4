//! Reduction of a Hermitian matrix to real tridiagonal form, and the QR iteration on that.

use super::deferred::{Deferred, Structure};
use super::householder::Reflection;
use super::iteration::{Band, Unreduced};
use super::rotations::{Rotations, givens};
use crate::blas;
use crate::element::size::ldexp;
use crate::element::{Element, Real};
use ndarray::{Array2, s};

/// `A = Q T Q^H`: returns T, and the reflections whose product is Q.
pub fn reduce<T: Element>(a: Array2<T>) -> (Band<T::Real>, Vec<Reflection<T>>) {
    let n = a.nrows();
    let mut a = Deferred::new(a, Structure::Hermitian);
    let (mut diagonal, mut reflections) = (Vec::new(), Vec::new());
    for k in 0..n {
        let column = a.column(k, k);
        diagonal.push(column[0].real_part());
        if k + 1 < n {
            let reflection = Reflection::of(column.slice(s![1..]).to_owned());
            let (v, tau) = (&reflection.v, reflection.tau);
            let mut w = a.times(tau, k + 1, v);
            blas::axpy(-ldexp(tau * blas::dotc(&w, v), -1), v, &mut w);
            a.subtract(v, &w);
            a.subtract(&w, v);
            a.advance(k + 1);
            reflections.push(reflection);
        }
    }
    (
        Band { diagonal, beside: reflections.iter().map(|reflection| reflection.beta).collect() },
        reflections,
    )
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
