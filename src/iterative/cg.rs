//! Conjugate gradients (Hestenes and Stiefel).

use super::driver::{Form, Method, Run};
use super::vector::KrylovVector;
use crate::element::Element;
use crate::element::size::ldexp;
use std::ops::ControlFlow;

pub struct Cg<V> {
    direction: V,
    /// The preconditioned residual, and then the matrix times the direction.
    image: V,
}

impl<V: KrylovVector> Method<V> for Cg<V> {
    fn new(like: &V, _restart: usize) -> Self {
        Self { direction: like.zeros_like(), image: like.zeros_like() }
    }

    fn cycle(&mut self, run: &mut Run<V>, x: &mut V, r: &mut V) -> ControlFlow<()> {
        let Self { direction, image } = self;
        let mut previous_rho = None;
        loop {
            run.precondition(r, image);
            let rho = run.positive(Form::Preconditioner, r.dotc(image))?;
            if let Some(previous_rho) = previous_rho {
                image.axpy(V::Entry::from_real(rho / previous_rho), direction);
            }
            std::mem::swap(direction, image);
            run.multiply(direction, image);
            let curvature = run.positive(Form::Matrix, direction.dotc(image))?;
            let alpha = V::Entry::from_real(rho / curvature);
            run.step(x, alpha, direction);
            r.axpy(-alpha, image);
            let norm = r.norm_f64();
            run.record(norm, Some(x))?;
            // Scaling r by s scales the next rho by s². Scaling this one by s leaves a factor s in
            // their quotient, which brings the old direction to the new scale.
            previous_rho = Some(ldexp(rho, run.rescale(r, norm)));
        }
    }
}
