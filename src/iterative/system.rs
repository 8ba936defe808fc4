//! The scaled system, and the one place that decides whether an iterate solves it.
//!
//! A computed residual is `b - A x` plus the rounding of the product, which for a nearly singular
//! matrix can be all of it. So the tolerance is met only if it is met in spite of that rounding.

use super::Operator;
use super::operator::EntrySummary;
use super::scaled::{Scaled, full_precision_exponent};
use super::vector::{KrylovVector, clamp_exponent};
use crate::element::Element;
use crate::element::size::{epsilon, exponent, ldexp, max_exponent};
use fastrand::Rng;
use num_traits::One;

/// A generous size for the usual rounding of a product, in `epsilon`s of the size of its terms.
const USUAL_ROUNDING: f64 = 8.0;
/// The products that estimate the size of a closure's terms.
const SAMPLES: usize = 3;

/// How good an iterate is.
#[derive(Clone, Copy)]
pub struct Quality {
    /// The relative residual.
    pub residual: f64,
    /// How far rounding may have moved `residual`.
    pub noise: f64,
    /// The iterate's own norm.
    pub norm: f64,
    /// Whether the residual is known to meet the tolerance.
    pub converged: bool,
}

/// `A x = b`, with both sides scaled by powers of two. Iterates are in the scaled units.
pub struct System<'a, V: KrylovVector> {
    pub a: Scaled<'a, V>,
    pub preconditioner: Option<Scaled<'a, V>>,
    pub tolerance: f64,
    /// The norm of the scaled right-hand side, or 1 if that is zero.
    pub b_norm: f64,
    /// Whether the last iterate measured is below the range of full precision in the user's units.
    pub underflows: bool,
    /// The right-hand side as the user gave it, since scaling could round its small entries.
    b: V,
    /// The power of two that scales it.
    b_exponent: i32,
    knowledge: Knowledge<V>,
    rng: Rng,
}

/// What there is to judge the operator's rounding by.
enum Knowledge<V> {
    Entries(EntrySummary),
    /// Its products alone, with room for a vector and its image.
    Products([V; 2]),
}

impl<'a, V: KrylovVector> System<'a, V> {
    pub fn new(
        a: Box<dyn Operator<V::View> + 'a>,
        preconditioner: Option<Box<dyn Operator<V::View> + 'a>>,
        b: V,
        tolerance: f64,
    ) -> Self {
        let b_exponent = clamp_exponent::<V::Entry>(-exponent(b.norm_f64()));
        let (mut probe, mut image, mut rng) = (b.zeros_like(), b.zeros_like(), Rng::with_seed(1));
        probe.copy_from(&b);
        probe.scale_by_power(b_exponent);
        let b_norm = Some(probe.norm_f64()).filter(|&norm| norm != 0.0).unwrap_or(1.0);

        // Each operator is probed in the units that it will meet. Random weights keep the terms of
        // the product from cancelling, as they would on a null vector.
        let preconditioner = preconditioner.map(|preconditioner| {
            probe.randomize(&mut rng);
            let scaled = Scaled::new(preconditioner, &probe, &mut image);
            probe.copy_from(&image);
            scaled
        });
        probe.randomize(&mut rng);
        let a = Scaled::new(a, &probe, &mut image);
        let knowledge = match a.operator.entry_summary() {
            Some(summary) => Knowledge::Entries(summary),
            None => Knowledge::Products([probe, image]),
        };
        let underflows = false;
        Self { a, preconditioner, tolerance, b_norm, underflows, b, b_exponent, knowledge, rng }
    }

    /// The power of two that takes an iterate to the user's units.
    pub fn solution_exponent(&self) -> i32 {
        self.a.exponent() - self.b_exponent
    }

    /// Rounds `x` to what the user would get, writes its residual to `r`, and judges it.
    pub fn measure(&mut self, x: &mut V, r: &mut V) -> Quality {
        let (norm, to_user) = (x.norm_f64(), self.solution_exponent());
        self.underflows =
            norm > 0.0 && exponent(norm) + to_user < full_precision_exponent::<V::Entry>();
        x.scale_by_power(to_user);
        x.scale_by_power(-to_user);
        let norm = x.norm_f64();
        self.a.apply(x, r);
        r.scal(-V::Entry::one());
        r.axpy(ldexp(One::one(), self.b_exponent), &self.b);

        // A column of zeros would hide an entry of x that is not finite.
        let mut residual = if norm.is_finite() { r.norm_f64() / self.b_norm } else { f64::NAN };
        let (mut noise, bound) = if norm == 0.0 { (0.0, 0.0) } else { self.rounding(norm) };
        let mut converged = self.meets_tolerance(residual + bound);
        let plainly_fails = residual - noise > self.tolerance && residual > 16.0 * noise;
        if residual.is_finite() && !converged && !plainly_fails {
            (residual, noise) = (self.careful_residual(x, r), 0.0);
            converged = self.meets_tolerance(residual);
        }
        Quality { residual, noise, norm, converged }
    }

    /// Leaves a margin for the rounding of the two norms whose quotient is `residual`.
    fn meets_tolerance(&self, residual: f64) -> bool {
        residual * (1.0 + 256.0 * epsilon::<V::Entry>().max(f64::EPSILON)) <= self.tolerance
    }

    /// The usual error of a computed relative residual, and a bound on it, for `x` of this norm.
    fn rounding(&self, x_norm: f64) -> (f64, f64) {
        let relative = |terms: f64| epsilon::<V::Entry>() * (1.0 + terms / self.b_norm);
        let Knowledge::Entries(EntrySummary { frobenius_norm, longest_row }) = self.knowledge
        else {
            return (USUAL_ROUNDING * relative(self.a.norm * x_norm), f64::INFINITY);
        };
        let n = self.b.dimension() as f64;
        let typical_gain = self.a.norm.max(ldexp(frobenius_norm, self.a.exponent()) / n.sqrt());
        // A number below the range of full precision has the error of one at its lower end.
        let floor = ldexp(n, full_precision_exponent::<V::Entry>() + 2);
        let terms = (frobenius_norm + floor) * (x_norm + floor) + floor;
        let bound = worst_rounding::<V::Entry>(longest_row) * relative(terms);
        // The bound does not cover what scaling a product's vectors can lose.
        let bound = if self.a.exponent() == 0 { bound } else { f64::INFINITY };
        (USUAL_ROUNDING * relative(typical_gain * x_norm), bound)
    }

    /// The exact relative residual for a matrix, and an estimate from above for a closure.
    fn careful_residual(&mut self, x: &mut V, r: &mut V) -> f64 {
        let to_user = self.solution_exponent();
        let Knowledge::Products([weighted, image]) = &mut self.knowledge else {
            x.scale_by_power(to_user);
            let (b, exponent) = (self.b.borrow(), self.b_exponent);
            self.a.operator.exact_residual((*x).borrow(), b, exponent, r.borrow_mut());
            x.scale_by_power(-to_user);
            return r.norm_f64() / self.b_norm;
        };
        // With random weights on x, each entry of A x is about as large as its terms, in whatever
        // units the rows and columns are. The norms of A and x would overstate that.
        let mut terms = 0.0f64;
        for _ in 0..SAMPLES {
            weighted.copy_from(x);
            weighted.randomize(&mut self.rng);
            self.a.apply(weighted, image);
            let sample = image.norm_f64();
            terms = terms.max(if sample.is_nan() { f64::INFINITY } else { sample });
        }
        let noise = USUAL_ROUNDING * epsilon::<V::Entry>() * terms.max(self.b_norm);
        (r.norm_f64() + noise) / self.b_norm
    }
}

/// The worst error of a sum of this many products, in `epsilon`s of the sum of their magnitudes.
/// The constants are those of "The worst case of a sum" in `docs/accuracy.md`.
fn worst_rounding<T: Element>(terms: usize) -> f64 {
    let word = if max_exponent::<T::Real>() < f32::MAX_EXP { 4 } else { 8 };
    let per_addition = [1.0, 34.0, 300.0, 8000.0][size_of::<T::Real>() / word - 1];
    let additions = terms as f64 + 80.0;
    per_addition * additions * if T::IS_COMPLEX { 4.0 } else { 1.0 }
}
