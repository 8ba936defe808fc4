//! Special functions of a real argument.

mod erf;
mod gamma;
mod taylor;

use super::Reals;
use super::batch::{Arena, Mask, padded};
use crate::math::SpecialFunction;

impl SpecialFunction {
    /// The value at a pole, at NaN, or where the function has reached its limit. These are C's.
    fn limit(self, words: &[f64]) -> Option<f64> {
        let x = words[0];
        let is_pole = || x <= 0.0 && words.iter().all(|&word| gamma::nearest_integer(word) == word);
        match self {
            _ if x.is_nan() => Some(x),
            Self::Gamma if x == 0.0 => Some(x.recip()),
            Self::Gamma if x > gamma::OVERFLOW => Some(f64::INFINITY),
            Self::Gamma => is_pole().then_some(f64::NAN),
            Self::LnGamma => (x == f64::INFINITY || is_pole()).then_some(f64::INFINITY),
            _ if x.abs() < erf::TABLE_END => None,
            Self::Erf => Some(x.signum()),
            Self::Erfc => Some(1.0 - x.signum()),
        }
    }
}

/// Writes `function(x)` to `out`. Each slice holds up to a chunk of numbers of `words` words.
/// `memory` is for an [`Arena`].
pub fn evaluate(
    function: SpecialFunction,
    words: usize,
    x: &[f64],
    out: &mut [f64],
    memory: &mut [f64],
) {
    let arena = Arena::new(memory);
    let x = arena.load(x, words, words);
    // Most arguments are plainly neither poles nor far out.
    let end = if matches!(function, SpecialFunction::Erf | SpecialFunction::Erfc) {
        erf::TABLE_END
    } else {
        gamma::OVERFLOW
    };
    let mut has_formula =
        x.test(|x| (x.abs() < end) & ((x > 0.0) | (gamma::nearest_integer(x) != x)));
    let limit = |lane: usize| function.limit(x.lane(lane));
    if !has_formula.all() {
        has_formula = Mask::new((0..x.len()).map(|lane| limit(lane).is_none()));
    }
    let formula = match function {
        SpecialFunction::Gamma => gamma::gamma,
        SpecialFunction::LnGamma => gamma::ln_gamma,
        SpecialFunction::Erf => erf::erf,
        SpecialFunction::Erfc => erf::erfc,
    };
    let mut values = x;
    if has_formula.any() {
        values = x.replace(&has_formula, formula(x.subset(&has_formula)));
    }
    let values = values.patch(&!has_formula, &|lane| padded(limit(lane).as_slice()));
    out.copy_from_slice(values.data());
}
