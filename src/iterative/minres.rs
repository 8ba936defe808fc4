//! Minimal residuals (Paige and Saunders).

use super::driver::{Form, Method, Run};
use super::vector::{KrylovVector, RealOf};
use crate::blas::{Rotation, rotg};
use crate::element::Element;
use crate::element::size::{epsilon, exponent, ldexp, leading_abs};
use num_traits::{Float, One, Zero};
use std::mem::swap;
use std::ops::ControlFlow::{self, Break, Continue};

pub struct Minres<V> {
    /// The last two Lanczos vectors, the older first.
    basis: [V; 2],
    /// The newer of them, preconditioned, and room for the next.
    preconditioned: [V; 2],
    /// The last two search directions, the older first.
    directions: [V; 2],
}

impl<V: KrylovVector> Method<V> for Minres<V> {
    fn new(like: &V, _restart: usize) -> Self {
        let pair = || [like.zeros_like(), like.zeros_like()];
        Self { basis: pair(), preconditioned: pair(), directions: pair() }
    }

    fn cycle(&mut self, run: &mut Run<V>, x: &mut V, r: &mut V) -> ControlFlow<()> {
        let Self { basis: [older, newer], preconditioned: [z, next_z], directions: [old_w, new_w] } =
            self;
        let (real, zero) = (V::Entry::from_real, RealOf::<V>::zero());
        let norm = r.norm_f64();
        newer.copy_from(r);
        let first = normalise(run, newer, z)?;
        let (mut beta, mut phi, mut size) = (zero, first, 0.0);
        let mut rotations = [(RealOf::<V>::one(), zero); 2];
        loop {
            run.multiply(z, r);
            r.axpy(real(-beta), older);
            let alpha = z.dotc(r).real_part();
            r.axpy(real(-alpha), newer);
            let next_beta = normalise(run, r, next_z)?;

            // Extends the QR factorization of the Lanczos matrix by its new column, (beta, alpha,
            // next_beta). The column of R is (far, near, pivot), with the pivot on the diagonal.
            let [(older_c, older_s), (last_c, last_s)] = rotations;
            let (far, near) = (older_s * beta, last_c * older_c * beta + last_s * alpha);
            let Rotation { c, s, r: pivot } =
                rotg(last_c * alpha - last_s * older_c * beta, next_beta);
            size = f64::max(size, leading_abs(alpha).max(leading_abs(next_beta)));
            // A negligible pivot means that the matrix is singular on the Krylov space.
            if leading_abs(pivot) <= epsilon::<V::Entry>() * size {
                return Break(());
            }
            z.axpy(real(-far), old_w);
            z.axpy(real(-near), new_w);
            z.scal(real(pivot.recip()));
            swap(z, old_w);
            run.step(x, real(c * phi), old_w);
            (phi, beta, rotations) = (-s * phi, next_beta, [rotations[1], (c, s)]);
            swap(old_w, new_w);
            swap(older, newer);
            swap(newer, r);
            swap(z, next_z);
            run.record(norm * leading_abs(phi / first), Some(x))?;
        }
    }
}

/// Scales `v` to norm 1 in the preconditioner's inner product, and writes its image to `z`.
fn normalise<V: KrylovVector>(
    run: &mut Run<V>,
    v: &mut V,
    z: &mut V,
) -> ControlFlow<(), RealOf<V>> {
    let norm = v.nrm2();
    if norm.is_zero() {
        return Continue(norm);
    }
    let scale = exponent(leading_abs(norm));
    v.scale_by_power(-scale);
    run.precondition(v, z);
    let root = run.positive(Form::Preconditioner, v.dotc(z))?.sqrt();
    v.scal(V::Entry::from_real(root.recip()));
    z.scal(V::Entry::from_real(root.recip()));
    Continue(ldexp(root, scale))
}
