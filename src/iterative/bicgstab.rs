//! Stabilised biconjugate gradients (van der Vorst), preconditioned on the right.

use super::driver::{Method, Run};
use super::vector::Vector;
use crate::element::Element;
use crate::element::size::{epsilon, leading_abs, phase};
use num_traits::{Float, One, Zero};
use std::ops::ControlFlow::{self, Break};

pub struct Bicgstab<V> {
    shadow: V,
    direction: V,
    image: V,
    preconditioned: V,
    second_image: V,
}

impl<V: Vector> Method<V> for Bicgstab<V> {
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
        shadow.set(r);
        direction.set(r);
        let (mut rho, mut is_first) = (shadow.inner(r), true);
        loop {
            run.precondition(direction, preconditioned);
            run.multiply(preconditioned, image);
            let (mut overlap, image_length) = (shadow.inner(image), image.length());
            if is_first
                && is_negligible(overlap, 256.0 * leading_abs(image_length))
                && !image_length.is_zero()
            {
                // The residual is no shadow for a skew matrix. Leaning it toward its image makes one.
                shadow.add_scaled(real(r.length() / image_length), image);
                (rho, overlap) = (shadow.inner(r), shadow.inner(image));
            }
            if overlap.is_zero() {
                return Break(());
            }
            let alpha = rho.divide(overlap);
            run.step(x, alpha, preconditioned);
            r.add_scaled(-alpha, image);

            run.precondition(r, preconditioned);
            run.multiply(preconditioned, second_image);
            let (halfway, second_length) = (r.length(), second_image.length());
            if halfway.is_zero() || second_length.is_zero() {
                run.record(leading_abs(halfway), Some(x))?;
                return Break(());
            }
            second_image.scale(real(second_length.recip()));
            // A step nearly at right angles would leave the next coefficients with no digits
            // (Sleijpen and van der Vorst).
            let along = second_image.inner(r);
            let least = halfway * Element::from_double(0.7);
            let along = if leading_abs(along) < leading_abs(least) {
                phase(along).times_real(least)
            } else {
                along
            };
            let omega = along.times_real(second_length.recip());
            run.step(x, omega, preconditioned);
            r.add_scaled(-along, second_image);
            let length = leading_abs(r.length());
            run.record(length, Some(x))?;

            // The next coefficient takes up any rescaling.
            run.rescale(r, length);
            let next_rho = shadow.inner(r);
            if next_rho.is_zero() {
                return Break(());
            }
            direction.add_scaled(-omega, image);
            direction.scale(next_rho.divide(rho) * alpha.divide(omega));
            direction.add_scaled(One::one(), r);
            (rho, is_first) = (next_rho, false);
        }
    }
}
