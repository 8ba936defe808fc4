//! Scaling an operator by a power of two, which keeps the iteration in the range of full precision.

use super::Operator;
use super::vector::{KrylovVector, RealOf};
use crate::element::Element;
use crate::element::size::{epsilon, exponent, max_exponent};

/// The exponent below which a number's last words are subnormal.
pub fn full_precision_exponent<T: Element>() -> i32 {
    exponent(epsilon::<T>().recip()) - max_exponent::<T::Real>()
}

/// An operator times the power of two that brings its norm near enough to 1.
///
/// The entries may be out of reach, so the vectors are scaled instead: partly before the product
/// and partly after it, because the product itself must stay in range too.
pub struct Scaled<'a, V: KrylovVector> {
    pub operator: Box<dyn Operator<V::View> + 'a>,
    /// An estimate from below of the scaled operator's norm.
    pub norm: f64,
    exponent_before: i32,
    exponent_after: i32,
    scaled_input: Option<V>,
}

impl<'a, V: KrylovVector> Scaled<'a, V> {
    /// Chooses the scale by what the operator does to `probe`, and leaves that product in `image`.
    pub fn new(operator: Box<dyn Operator<V::View> + 'a>, probe: &V, image: &mut V) -> Self {
        let mut scaled =
            Self { operator, norm: 0.0, exponent_before: 0, exponent_after: 0, scaled_input: None };
        let (bottom, top) = (full_precision_exponent::<V::Entry>(), max_exponent::<RealOf<V>>());
        let probe_norm = probe.norm_f64();
        scaled.sample(probe, image, 0, 0);
        if !scaled.norm.is_normal() && probe_norm.is_normal() {
            // The product may have underflowed or overflowed.
            scaled.sample(probe, image, if scaled.norm < 1.0 { top / 2 } else { -top / 2 }, 0);
        }
        let gain = if scaled.norm.is_normal() {
            exponent(scaled.norm) - scaled.exponent_before
        } else {
            0
        };
        // An inner product can hold three such gains. Within this limit, an operator is left alone.
        let limit = -bottom / 4;
        let total = gain.clamp(-limit, limit) - gain;
        // Puts the input and the product on either side of the middle of the range.
        let centring = (bottom + top - gain) / 2 - exponent(probe_norm);
        let before = if total.abs() > limit { centring } else { 0 };
        if (total, scaled.exponent_before) != (0, 0) {
            scaled.sample(probe, image, before, total - before);
        }
        scaled
    }

    /// Sets the scale, and estimates the norm under it.
    fn sample(&mut self, probe: &V, image: &mut V, before: i32, after: i32) {
        (self.exponent_before, self.exponent_after) = (before, after);
        self.scaled_input = (before != 0).then(|| probe.zeros_like());
        self.apply(probe, image);
        self.norm = image.norm_f64() / probe.norm_f64().max(f64::MIN_POSITIVE);
    }

    /// The power of two that the operator is multiplied by.
    pub fn exponent(&self) -> i32 {
        self.exponent_before + self.exponent_after
    }

    pub fn apply(&mut self, x: &V, y: &mut V) {
        let input = self.scaled_input.as_mut().map_or(x, |input| {
            input.copy_from(x);
            input.scale_by_power(self.exponent_before);
            input
        });
        self.operator.apply(input.borrow(), y.borrow_mut());
        y.scale_by_power(self.exponent_after);
    }
}
