//! Conjugate gradients (Hestenes and Stiefel).

use super::driver::{Method, Run};
use super::vector::Vector;
use crate::element::Element;
use crate::element::size::{ldexp, leading_abs};
use num_traits::One;
use std::ops::ControlFlow;

pub struct Cg<V> {
    direction: V,
    image: V,
}

impl<V: Vector> Method<V> for Cg<V> {
    fn new(like: &V, _restart: usize) -> Self {
        Self { direction: like.zeros_like(), image: like.zeros_like() }
    }

    fn cycle(&mut self, run: &mut Run<V>, x: &mut V, r: &mut V) -> ControlFlow<()> {
        let Self { direction, image } = self;
        let mut previous = None;
        loop {
            run.precondition(r, image);
            let rho = run.positive(r.inner(image))?;
            match previous {
                Some(previous) => {
                    direction.scale(V::Entry::from_real(rho / previous));
                    direction.add_scaled(One::one(), image);
                }
                None => direction.set(image),
            }
            run.multiply(direction, image);
            let alpha = V::Entry::from_real(rho / run.positive(direction.inner(image))?);
            run.step(x, alpha, direction);
            r.add_scaled(-alpha, image);
            let length = leading_abs(r.length());
            run.record(length, Some(x))?;
            // The square has grown by twice the lift, and the direction must grow by it once.
            previous = Some(ldexp(rho, run.rescale(r, length)));
        }
    }
}
