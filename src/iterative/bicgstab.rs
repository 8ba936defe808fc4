//! Stabilised biconjugate gradients (van der Vorst), preconditioned on the right.

use super::driver::{Method, Run};
use super::vector::KrylovVector;
use crate::element::Element;
use crate::element::size::{epsilon, leading_abs, phase};
use num_traits::{Float, Zero};
use std::ops::ControlFlow::{self, Break};

pub struct Bicgstab<V> {
    /// The shadow residual, which stays fixed through a cycle.
    shadow: V,
    direction: V,
    /// The preconditioned matrix times the direction.
    image: V,
    preconditioned: V,
    /// The preconditioned matrix times the residual at the half step.
    second_image: V,
}

impl<V: KrylovVector> Method<V> for Bicgstab<V> {
    fn new(like: &V, _restart: usize) -> Self {
        let [shadow, direction, image, preconditioned, second_image] =
            [(); 5].map(|()| like.zeros_like());
        Self { shadow, direction, image, preconditioned, second_image }
    }

    /// A breakdown ends the cycle, and the next one has a fresh shadow vector.
    fn cycle(&mut self, run: &mut Run<V>, x: &mut V, r: &mut V) -> ControlFlow<()> {
        let Self { shadow, direction, image, preconditioned, second_image } = self;
        let real = V::Entry::from_real;
        let is_negligible =
            |product, scale: f64| leading_abs(product) <= epsilon::<V::Entry>() * scale;
        shadow.copy_from(r);
        direction.copy_from(r);
        let (mut rho, mut is_first) = (shadow.dotc(r), true);
        loop {
            run.precondition(direction, preconditioned);
            run.multiply(preconditioned, image);
            let (mut sigma, image_norm) = (shadow.dotc(image), image.nrm2());
            if is_first
                && is_negligible(sigma, 256.0 * leading_abs(image_norm))
                && !image_norm.is_zero()
            {
                // The usual shadow is r, but rᴴ A r is zero for a skew matrix, and the step would
                // divide by it. Adding a multiple of A r to the shadow avoids that.
                shadow.axpy(real(r.nrm2() / image_norm), image);
                (rho, sigma) = (shadow.dotc(r), shadow.dotc(image));
            }
            if sigma.is_zero() {
                return Break(());
            }
            let alpha = rho.divide(sigma);
            run.step(x, alpha, preconditioned);
            r.axpy(-alpha, image);

            run.precondition(r, preconditioned);
            run.multiply(preconditioned, second_image);
            let (half_step_norm, second_norm) = (r.nrm2(), second_image.nrm2());
            if half_step_norm.is_zero() || second_norm.is_zero() {
                run.record(leading_abs(half_step_norm), Some(x))?;
                return Break(());
            }
            second_image.scal(real(second_norm.recip()));
            // The step that minimises the residual is tiny if A r is nearly orthogonal to r, and the
            // next coefficients then lose their digits. Sleijpen and van der Vorst's remedy is to
            // take the cosine of that angle as at least 0.7.
            let projection = second_image.dotc(r);
            let least = half_step_norm * Element::from_double(0.7);
            let projection = if leading_abs(projection) < leading_abs(least) {
                phase(projection).times_real(least)
            } else {
                projection
            };
            let omega = projection.times_real(second_norm.recip());
            run.step(x, omega, preconditioned);
            r.axpy(-projection, second_image);
            let norm = r.norm_f64();
            run.record(norm, Some(x))?;

            // `next_rho` grows with r, and so brings the old direction to the new scale.
            run.rescale(r, norm);
            let next_rho = shadow.dotc(r);
            if next_rho.is_zero() {
                return Break(());
            }
            direction.axpy(-omega, image);
            preconditioned.copy_from(r);
            preconditioned.axpy(next_rho.divide(rho) * alpha.divide(omega), direction);
            std::mem::swap(direction, preconditioned);
            (rho, is_first) = (next_rho, false);
        }
    }
}
